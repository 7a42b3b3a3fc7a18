"""The CloudFormation stack engine."""
