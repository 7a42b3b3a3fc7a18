"""A stack, as a test sees it."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any

from localaws.clock import Process
from localaws.stack.intrinsics import Scope
from localaws.stack.operation import Operation
from localaws.stack.resource import Resource, ResourceFailed
from localaws.stack.template import Json, TemplateSource, ValidationError, bind_parameters, load_template

if TYPE_CHECKING:
    from localaws.stack.engine import CloudFormation

UPDATABLE = ("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "IMPORT_COMPLETE")


@dataclass(frozen=True)
class StackEvent:
    time: float
    logical_id: str
    type: str
    physical_id: str
    status: str
    reason: str

    def __str__(self) -> str:
        moment = datetime.fromtimestamp(self.time, timezone.utc)
        return f"{moment:%H:%M:%S}  {self.logical_id:<24} {self.status:<20} {self.reason}".rstrip()


class Stack:
    """`create`, `update` and `delete` wait for the end. Their `start_` forms return at once."""

    def __init__(self, engine: "CloudFormation", name: str) -> None:
        self.engine = engine
        self.name = name
        self.id = engine.cloud.arn("cloudformation", f"stack/{name}/{uuid.uuid4()}")
        self.status = "REVIEW_IN_PROGRESS"
        self.status_reason = ""
        self.created = engine.clock.now()
        self.last_updated: float | None = None
        self.resources: dict[str, Resource] = {}
        self.events: list[StackEvent] = []
        self.outputs: Json = {}
        self.exports: dict[str, str] = {}
        self.imports: set[str] = set()
        self.abandoned: list[Resource] = []
        """What cleanup failed to delete."""
        self.stranded: list[Resource] = []
        """What a failed rollback never got to clean up."""
        self._scope = Scope({}, {}, self.resources, self._import_value)
        self._operation: Operation | None = None
        self._first_event = 0

    def __repr__(self) -> str:
        failures = "".join(f"; {event.logical_id}: {event.reason}" for event in self.failures)
        return f"<Stack {self.name} {self.status} {self.status_reason}{failures}>"

    def create(self, template: TemplateSource, /, **parameters: Any) -> "Stack":
        return self.start_create(template, **parameters).wait()

    def update(self, template: TemplateSource | None = None, /, **parameters: Any) -> "Stack":
        """Keeps the template, and the value of every parameter, unless given another."""
        return self.start_update(template, **parameters).wait()

    def edit(self, logical_id: str, /, **properties: Any) -> "Stack":
        """Updates the stack with some properties of one resource changed. None removes a property."""
        template = self.template
        definition = template["Resources"][logical_id]
        merged = {**definition.get("Properties", {}), **properties}
        definition["Properties"] = {name: value for name, value in merged.items() if value is not None}
        return self.update(template)

    def delete(self) -> "Stack":
        return self.start_delete().wait()

    def import_resources(self, template: TemplateSource, /, **physical_ids: str) -> "Stack":
        """An IMPORT change set: takes in existing resources, by logical id, and writes nothing to them."""
        scope = self._bind(load_template(template), self.parameters)
        others = {name: each for name, each in scope.definitions.items() if name not in physical_ids}
        if others != self._scope.definitions:
            raise ValidationError("You cannot modify or add resources during an import operation.")
        for name, physical_id in physical_ids.items():
            definition = scope.definitions[name]
            if definition["Type"].startswith("Custom::") or "DeletionPolicy" not in definition:
                raise ValidationError(f"To be imported, {name} needs a native type and a DeletionPolicy.")
            properties = scope.resolve(definition["Properties"])
            self.resources[name] = Resource(
                self.id,
                name,
                definition["Type"],
                properties,
                applied=properties,
                physical_id=physical_id,
                depends_on=scope.dependencies[name],
                deletion_policy=definition["DeletionPolicy"],
            )
        self.adopt(scope)
        self.enter("IMPORT_COMPLETE")
        return self

    def start_create(self, template: TemplateSource, /, **parameters: Any) -> "Stack":
        if self.status != "REVIEW_IN_PROGRESS":
            raise ValidationError(f"Stack [{self.name}] already exists")
        scope = self._bind(load_template(template), parameters)
        self._start("CREATE_IN_PROGRESS", lambda operation: operation.create(scope))
        return self

    def start_update(self, template: TemplateSource | None = None, /, **parameters: Any) -> "Stack":
        if self.status not in UPDATABLE:
            raise ValidationError(f"Stack:{self.id} is in {self.status} state and can not be updated.")
        previous = self._scope
        body = previous.template if template is None else load_template(template)
        kept = {name: value for name, value in self.parameters.items() if name in body.get("Parameters", {})}
        scope = self._bind(body, {**kept, **parameters})
        self._check_update(scope)
        self._start("UPDATE_IN_PROGRESS", lambda operation: operation.update(scope, previous))
        return self

    def start_delete(self) -> "Stack":
        if self._operation:
            raise ValidationError(f"Stack [{self.name}] cannot be deleted while in status {self.status}")
        for other in self.engine.stacks:
            if used := sorted(other.imports & self.exports.keys()):
                raise ValidationError(f"Export {used[0]} cannot be deleted as it is in use by {other.name}")
        self._start("DELETE_IN_PROGRESS", lambda operation: operation.delete())
        return self

    def wait(self) -> "Stack":
        self.engine.clock.run_until(lambda: not self._operation)
        return self

    def cancel(self) -> None:
        """CancelUpdateStack. The provider is not told, so its request runs on beside the rollback."""
        if self.status != "UPDATE_IN_PROGRESS":
            raise ValidationError("CancelUpdateStack cannot be called from current stack status")
        self.interrupt("User Initiated")

    def interrupt(self, reason: str = "Another resource failed.") -> None:
        """Rolls a create or an update back now, as when a resource beside the running ones fails."""
        assert self._operation and self.is_going_forward, f"nothing to interrupt in {self.status}"
        self._operation.interrupted = True
        prefix = "UPDATE_" if self.status == "UPDATE_IN_PROGRESS" else ""
        self.enter(f"{prefix}ROLLBACK_IN_PROGRESS", reason)
        self.engine.clock.notify()

    @property
    def is_going_forward(self) -> bool:
        return self.status in ("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS")

    @property
    def template(self) -> Json:
        """A copy, to edit and pass to `update`."""
        return load_template(self._scope.template)

    @property
    def parameters(self) -> Json:
        return {name: self._scope.parameters[name] for name in self._scope.template.get("Parameters", {})}

    @property
    def latest_events(self) -> list[StackEvent]:
        """Those of the last create, update or delete."""
        return self.events[self._first_event :]

    @property
    def failures(self) -> list[StackEvent]:
        failed = (event for event in self.latest_events if event.status.endswith("_FAILED"))
        return [event for event in failed if event.physical_id != self.id]

    def reason(self, logical_id: str | None = None) -> str:
        """Why the resource first failed in the last operation, or "". Without a name, any resource."""
        return next((event.reason for event in self.failures if logical_id in (None, event.logical_id)), "")

    def ref(self, logical_id: str) -> str:
        return self.resources[logical_id].physical_id

    def attribute(self, logical_id: str, name: str) -> Any:
        return self.resources[logical_id].attribute(name)

    def enter(self, status: str, reason: str = "") -> None:
        """Sets what DescribeStacks says."""
        switches = self.engine.cloud.switches
        rolling_back = status == "UPDATE_ROLLBACK_IN_PROGRESS"
        if status == "UPDATE_IN_PROGRESS" or (rolling_back and switches.rollback_changes_last_updated_time):
            # AWS reports milliseconds, and two updates never share one.
            self.last_updated = round(max(self.engine.clock.now(), (self.last_updated or 0) + 0.001), 3)
        if status in ("DELETE_COMPLETE", "ROLLBACK_COMPLETE"):
            self.outputs, self.exports, self.imports = {}, {}, set()
        self.status, self.status_reason = status, reason
        self.record(
            Resource(self.id, self.name, "AWS::CloudFormation::Stack", {}, {}, self.id), status, reason
        )

    def record(self, resource: Resource, status: str, reason: str = "") -> None:
        now = self.engine.clock.now()
        event = StackEvent(now, resource.logical_id, resource.type, resource.physical_id, status, reason)
        self.events.append(event)
        self.engine.on_event(event)

    def adopt(self, scope: Scope) -> None:
        """Makes this the stack's template, once all its resources are in place."""
        outputs = scope.resolve(scope.enabled("Outputs"))
        exports = {each["Export"]["Name"]: each["Value"] for each in outputs.values() if "Export" in each}
        for other in self.engine.stacks:
            if other is not self and (taken := sorted(exports.keys() & other.exports.keys())):
                raise ResourceFailed(f"Export with name {taken[0]} is already exported by stack {other.name}")
            for name in other.imports & self.exports.keys():
                if exports.get(name) != self.exports[name]:
                    raise ResourceFailed(f"Export {name} cannot be updated as it is in use by {other.name}")
        self.outputs = {name: output["Value"] for name, output in outputs.items()}
        self.exports, self._scope = exports, scope

    def _start(self, status: str, work: Callable[[Operation], Process]) -> None:
        def run(operation: Operation) -> Process:
            try:
                yield from work(operation)
            finally:
                self._operation = None

        self._first_event = len(self.events)
        self._operation = Operation(self)
        self.enter(status, "User Initiated")
        self.engine.clock.spawn(run(self._operation))

    def _bind(self, template: Json, parameters: Json) -> Scope:
        cloud = self.engine.cloud
        pseudo_parameters = {
            "AWS::AccountId": cloud.account,
            "AWS::NotificationARNs": [],
            "AWS::Partition": cloud.partition,
            "AWS::Region": cloud.region,
            "AWS::StackId": self.id,
            "AWS::StackName": self.name,
            "AWS::URLSuffix": "amazonaws.com",
        }
        values = {**bind_parameters(template, parameters), **pseudo_parameters}
        return Scope(template, values, self.resources, self._import_value)

    def _check_update(self, scope: Scope) -> None:
        retyped = [
            name
            for name, definition in scope.definitions.items()
            if name in self.resources and definition["Type"] != self.resources[name].type
        ]
        if retyped:
            raise ValidationError(
                "Update of resource type is not permitted. The new template modifies resource type "
                f"of the following resources: [{', '.join(retyped)}]"
            )
        if (scope.template, scope.parameters) == (self._scope.template, self._scope.parameters):
            raise ValidationError("No updates are to be performed.")

    def _import_value(self, name: str) -> str:
        for other in self.engine.stacks:
            if name in other.exports:
                self.imports.add(name)
                return other.exports[name]
        raise ResourceFailed(f"No export named {name} found")
