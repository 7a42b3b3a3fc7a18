"""The cfn-lint rules of cfn-bluegreen, which ../bluegreen_rules.py hands to cfn-lint."""
