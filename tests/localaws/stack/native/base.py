"""What all native types share: schema checks, replacement, and mapping properties to API calls."""

import contextlib
from collections.abc import Iterator
from typing import Any, ClassVar

from localaws.clock import Condition, Process
from localaws.cloud import Cloud
from localaws.errors import AwsError
from localaws.services import api
from localaws.stack.native.schemas import schema_of
from localaws.stack.resource import Resource, ResourceFailed
from localaws.stack.template import Json

MAX_POLLS = 200
POLL_SECONDS = 5  # when the account moves by time


class NativeType:
    """A Handler whose subclasses fill in `make`, `change` and `remove`.

    Each may return what must hold before the resource is stable. Only that takes simulated time, and only
    in an account that moves by time.
    """

    service: ClassVar[str] = ""
    name_property: ClassVar[str] = ""
    name_limit: ClassVar[int] = 100

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud

    def make(self, resource: Resource) -> Condition | None:
        raise NotImplementedError

    def change(self, resource: Resource, old: Resource) -> Condition | None:
        """For properties that need no replacement. By default they are ones that no model looks at."""
        return None

    def remove(self, resource: Resource) -> Condition | None:
        raise NotImplementedError

    def create(self, resource: Resource) -> Process:
        schema_of(resource.type).check(resource.properties)
        with self._acting():
            is_stable = self.make(resource)
        yield from self._stabilize(resource, is_stable)

    def update(self, resource: Resource, old: Resource) -> Process:
        schema = schema_of(resource.type)
        schema.check(resource.properties)
        with self._acting():
            if not schema.needs_replacement(old.applied, resource.properties):
                is_stable = self.change(resource, old)
            elif (name := self._custom_name(resource)) and name == old.applied.get(self.name_property):
                raise ResourceFailed(
                    "CloudFormation cannot update a stack when a custom-named resource requires replacing. "
                    f"Rename {name} and update the stack again."
                )
            else:
                is_stable = self.make(resource)
        yield from self._stabilize(resource, is_stable)

    def delete(self, resource: Resource) -> Process:
        with self._acting():
            try:
                is_stable = self.remove(resource)
            except AwsError as error:
                if "NotFound" not in error.code and "DoesNotExist" not in error.code:
                    raise
                return
        yield from self._stabilize(resource, is_stable)

    def name(self, resource: Resource) -> str:
        return self._custom_name(resource) or resource.invent_name(self.name_limit)

    def call(self, operation: str, properties: Json | None = None, /, **more: Any) -> Json:
        """Calls the API with those of the properties that the operation has a member for."""
        shape = api.operation(self.service, operation).input_shape
        return self.cloud.call(self.service, operation, **_fit(shape, {**(properties or {}), **more}))

    def _stabilize(self, resource: Resource, is_stable: Condition | None) -> Process:
        for _ in range(MAX_POLLS):
            with self._acting():
                if not is_stable or is_stable():
                    return
            yield from self._await_next_poll()
        raise ResourceFailed(f"Resource of type '{resource.type}' did not stabilize.")

    def _await_next_poll(self) -> Process:
        if not self.cloud.moves_by_time:
            self.cloud.tick()
            return
        next_poll = self.cloud.now() + POLL_SECONDS
        yield lambda: self.cloud.now() >= next_poll

    def _custom_name(self, resource: Resource) -> str:
        return str(resource.properties.get(self.name_property, ""))

    @contextlib.contextmanager
    def _acting(self) -> Iterator[None]:
        try:
            with self.cloud.acting_as("cloudformation"):
                yield
        except AwsError as error:
            raise ResourceFailed(
                f'Resource handler returned message: "{error.message}" (Error Code: {error.code})'
            ) from error


def _fit(shape: Any, value: Any) -> Any:
    """Properties differ from API members only in letter case, and in being strings."""
    match shape.type_name, value:
        case "structure", dict():
            names = {name.lower(): name for name in shape.members}
            known = {names[key.lower()]: item for key, item in value.items() if key.lower() in names}
            return {name: _fit(shape.members[name], item) for name, item in known.items()}
        case "list", list():
            return [_fit(shape.member, item) for item in value]
        case "integer" | "long", str() if value.removeprefix("-").isdecimal():
            return int(value)
        case "double", str():
            return float(value)
        case "boolean", str():
            return {"true": True, "false": False}.get(value.lower(), value)
    return value
