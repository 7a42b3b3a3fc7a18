"""Models of the AWS services, which take and return botocore's shapes."""
