"""AWS CodeDeploy, for the ECS platform."""
