"""What a stack knows of one resource, and what it asks of the code behind a resource type."""

import random
import string
from dataclasses import dataclass, field
from typing import Any, Protocol

from localaws.clock import Process
from localaws.stack.template import Json

STACK_TYPE = "AWS::CloudFormation::Stack"


class ResourceFailed(Exception):
    """Its text becomes the reason in a stack event."""


class Cancelled(Exception):
    """Thrown into an operation that the stack has stopped waiting for."""


@dataclass(eq=False)
class Resource:
    stack_id: str
    logical_id: str
    type: str
    properties: Json
    """As last sent, even if that operation failed."""
    applied: Json = field(default_factory=dict)
    """The properties of the last operation that succeeded."""
    physical_id: str = ""
    attributes: Json = field(default_factory=dict)
    depends_on: set[str] = field(default_factory=set)
    deletion_policy: str = "Delete"
    replace_policy: str = "Delete"

    @property
    def stack_name(self) -> str:
        return self.stack_id.split("/")[1]

    @property
    def identity(self) -> str:
        return f"{self.logical_id} {self.physical_id}"

    @property
    def is_stack(self) -> bool:
        return self.type == STACK_TYPE

    @property
    def is_custom(self) -> bool:
        return self.type.startswith("Custom::") or self.type == "AWS::CloudFormation::CustomResource"

    def attribute(self, name: str) -> Any:
        if name in self.attributes:
            return self.attributes[name]
        if self.is_custom:
            raise ResourceFailed(
                f"CustomResource attribute error: Vendor response doesn't contain {name} attribute "
                f"in object {self.stack_id}|{self.logical_id}"
            )
        raise ResourceFailed(f"Requested attribute {name} does not exist in schema for {self.type}")

    def invent_name(self, limit: int = 128) -> str:
        """A name of the kind that CloudFormation makes up: stack, logical id and a random ending."""
        ending = "".join(random.SystemRandom().choices(string.ascii_uppercase + string.digits, k=12))
        room = (limit - len(ending) - 2) // 2
        return f"{self.stack_name[:room]}-{self.logical_id[:room]}-{ending}"


class Handler(Protocol):
    """Each operation edits `resource` in place, and may raise ResourceFailed.

    A physical id means that there is something to delete, also after a failure. An update that changes
    it is a replacement.
    """

    def create(self, resource: Resource) -> Process: ...

    def update(self, resource: Resource, old: Resource) -> Process: ...

    def delete(self, resource: Resource) -> Process: ...
