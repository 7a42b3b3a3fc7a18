"""The local AWS as its user reaches it: with the AWS CLI or an SDK."""

from localaws.user.endpoint import UserEndpoint

__all__ = ["UserEndpoint"]
