"""What every resource type must do, checked for each type in the registry."""
