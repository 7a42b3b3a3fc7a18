"""The strict HTTP front of the local AWS."""

from localaws.gateway.gateway import Gateway
from localaws.gateway.journal import Call
from localaws.gateway.server import NoResponse, Request, Response
from localaws.gateway.signature import Credentials

__all__ = ["Call", "Credentials", "Gateway", "NoResponse", "Request", "Response"]
