"""A stand-in for AWS on loopback: service models, a strict gateway, Lambda and CloudFormation."""
