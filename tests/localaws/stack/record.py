"""What CloudFormation has on record of a stack: its status, its operations and its events."""

import copy
import uuid
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import TYPE_CHECKING

from localaws.stack.options import Options
from localaws.stack.resource import STACK_TYPE, Resource
from localaws.stack.template import Json

if TYPE_CHECKING:
    from localaws.stack.engine import CloudFormation

OPERATION_BEGUN_BY = {
    "CREATE_IN_PROGRESS": "CREATE_STACK",
    "UPDATE_IN_PROGRESS": "UPDATE_STACK",
    "DELETE_IN_PROGRESS": "DELETE_STACK",
    "ROLLBACK_IN_PROGRESS": "ROLLBACK",
    "UPDATE_ROLLBACK_IN_PROGRESS": "ROLLBACK",
}


@dataclass(frozen=True)
class StackEvent:
    time: float
    logical_id: str
    type: str
    physical_id: str
    status: str
    reason: str
    operation_id: str | None = None

    def __str__(self) -> str:
        moment = datetime.fromtimestamp(self.time, timezone.utc)
        return f"{moment:%H:%M:%S}  {self.logical_id:<24} {self.status:<20} {self.reason}".rstrip()


@dataclass(frozen=True)
class OperationEntry:
    type: str
    id: str


class StackRecord:
    def __init__(self, engine: "CloudFormation", name: str, parent: "StackRecord | None") -> None:
        self.engine = engine
        self.name = name
        self.id: str = engine.cloud.arn("cloudformation", f"stack/{name}/{uuid.uuid4()}")
        self.parent_id: str | None = parent.id if parent else None
        self.root_id: str | None = (parent.root_id or parent.id) if parent else None
        self.options: Options = engine.options
        """For the next create or update."""
        self.options_in_force = Options()
        """Those of the latest create or update."""
        self.status = "REVIEW_IN_PROGRESS"
        self.status_reason = ""
        self.created = engine.clock.now()
        self.last_updated: float | None = None
        self.last_operations: list[OperationEntry] = []
        """Newest first: the latest operation and, if that is a rollback, the one that it takes back."""
        self.outputs: Json = {}
        self.exports: dict[str, str] = {}
        self.imports: set[str] = set()
        self.events: list[StackEvent] = []
        self.shown: dict[str, StackEvent] = {}
        """What DescribeStackResource says, by logical id."""
        self._first_event = 0

    def __repr__(self) -> str:
        failures = "".join(f"; {event.logical_id}: {event.reason}" for event in self.failures)
        return f"<Stack {self.name} {self.status} {self.status_reason}{failures}>"

    @property
    def is_going_forward(self) -> bool:
        return self.status in ("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS")

    @property
    def latest_events(self) -> list[StackEvent]:
        """Those of the last thing that the user started."""
        return self.events[self._first_event :]

    @property
    def failures(self) -> list[StackEvent]:
        failed = (event for event in self.latest_events if event.status.endswith("_FAILED"))
        return [event for event in failed if event.physical_id != self.id]

    def reason(self, logical_id: str | None = None) -> str:
        """Why the resource first failed in the last operation, or "". Without a name, any resource."""
        return next((event.reason for event in self.failures if logical_id in (None, event.logical_id)), "")

    def resource_status(self, logical_id: str) -> str:
        return self.shown[logical_id].status if logical_id in self.shown else ""

    def enter(self, status: str, reason: str = "") -> None:
        """Sets what DescribeStacks says."""
        with self.engine.cloud.changing("cloudformation"):
            if self._moves_last_updated(status):
                # AWS reports milliseconds, and two updates never share one.
                self.last_updated = round(max(self.engine.clock.now(), (self.last_updated or 0) + 0.001), 3)
            if status == "UPDATE_IN_PROGRESS" or (status in OPERATION_BEGUN_BY and status != self.status):
                self._begin_operation(OPERATION_BEGUN_BY[status])
            if status in ("DELETE_COMPLETE", "ROLLBACK_COMPLETE"):
                self.outputs, self.exports, self.imports = {}, {}, set()
            self.status, self.status_reason = status, reason
            event = self._event(Resource(self.id, self.name, STACK_TYPE, {}, {}, self.id), status, reason)
            self.events.append(event)
        self.engine.on_event(event)

    def record(self, resource: Resource, status: str, reason: str = "", *, replaced: bool = False) -> None:
        """Adds an event. It is the resource's status too, unless another has taken the logical id."""
        event = self._event(resource, status, reason)
        with self.engine.cloud.changing("cloudformation"):
            self.events.append(event)
            if not replaced:
                self.shown[resource.logical_id] = event
        self.engine.on_event(event)

    def show(self, resource: Resource, status: str, reason: str = "") -> None:
        """Sets what DescribeStackResource says, without an event."""
        with self.engine.cloud.changing("cloudformation"):
            self.shown[resource.logical_id] = self._event(resource, status, reason)

    def show_only(self, logical_ids: set[str]) -> None:
        """Forgets the resources that have left the stack."""
        with self.engine.cloud.changing("cloudformation"):
            self.shown = {name: event for name, event in self.shown.items() if name in logical_ids}

    def picture(self) -> "StackRecord":
        """A copy that later events leave alone."""
        then = copy.copy(self)
        then.events, then.shown = list(self.events), dict(self.shown)
        return then

    def _event(self, resource: Resource, status: str, reason: str) -> StackEvent:
        operation_id = self.last_operations[0].id if self.last_operations else None
        identity = resource.logical_id, resource.type, resource.physical_id
        return StackEvent(self.engine.clock.now(), *identity, status, reason, operation_id)

    def _moves_last_updated(self, status: str) -> bool:
        if status == "CREATE_IN_PROGRESS":
            return self.options.change_set and self.status == "REVIEW_IN_PROGRESS"
        if status == "UPDATE_ROLLBACK_IN_PROGRESS":
            return self.engine.cloud.switches.rollback_changes_last_updated_time
        return status == "UPDATE_IN_PROGRESS"

    def _begin_operation(self, kind: str) -> None:
        taken_back = self.last_operations[-1:] if kind == "ROLLBACK" else []
        if kind == "ROLLBACK" and self.status == "UPDATE_ROLLBACK_FAILED":
            kind = "CONTINUE_ROLLBACK"
        if kind in ("CREATE_STACK", "UPDATE_STACK"):
            self.options_in_force = self.options
        self.last_operations = [OperationEntry(kind, str(uuid.uuid4())), *taken_back]
