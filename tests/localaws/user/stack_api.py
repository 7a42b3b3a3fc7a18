"""CloudFormation's calls that start an operation, directly or through a change set."""

import dataclasses
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from localaws.errors import AwsError
from localaws.services.api import Json
from localaws.stack.engine import CloudFormation
from localaws.stack.reads import StackReads
from localaws.stack.stack import UPDATABLE, Stack
from localaws.stack.template import ValidationError
from localaws.user.submission import NOTHING, Submission, read_submission

NO_CHANGES = (
    "The submitted information didn't contain changes. Submit different information to create a change set."
)


@dataclass
class ChangeSet:
    id: str
    name: str
    stack: Stack
    submission: Submission
    is_empty: bool
    was_executed: bool = False


class StackApi(StackReads):
    """A change set is ready at once, and does not list its changes."""

    def __init__(self, engine: CloudFormation) -> None:
        super().__init__(engine.stacks)
        self.written: list[Stack] = []
        """The stack of each create and update, oldest first."""
        self._engine = engine
        self._change_sets: list[ChangeSet] = []
        self._created_with: dict[str, Submission] = {}

    def create_stack(self, request: Json) -> Json:
        with _refusals():
            submission = read_submission(request, NOTHING)
            stack = self._new_stack(request["StackName"])
            self._start(stack, submission, request, change_set=False)
        return {"StackId": stack.id}

    def update_stack(self, request: Json) -> Json:
        stack = self._stack(request["StackName"])
        with _refusals():
            self._start(stack, read_submission(request, self._current(stack)), request, change_set=False)
        return {"StackId": stack.id}

    def cancel_update_stack(self, request: Json) -> None:
        with _refusals():
            self._stack(request["StackName"]).cancel()

    def delete_stack(self, request: Json) -> None:
        """Deleting what does not exist succeeds."""
        if stack := self._live_stack(request["StackName"]):
            with _refusals():
                stack.start_delete()

    def create_change_set(self, request: Json) -> Json:
        with _refusals():
            if request.get("ChangeSetType") == "CREATE":
                submission = read_submission(request, NOTHING)
                stack = self._stack_in_review(request["StackName"])
            else:
                stack = self._updatable_stack(request["StackName"])
                submission = read_submission(request, self._current(stack))
        name = request["ChangeSetName"]
        arn = self._engine.cloud.arn("cloudformation", f"changeSet/{name}/{uuid.uuid4()}")
        is_empty = stack.status in UPDATABLE and submission == self._current(stack)
        self._change_sets.append(ChangeSet(arn, name, stack, submission, is_empty))
        return {"Id": arn, "StackId": stack.id}

    def describe_change_set(self, request: Json) -> Json:
        change_set = self._change_set(request)
        return {
            "ChangeSetId": change_set.id,
            "ChangeSetName": change_set.name,
            "StackId": change_set.stack.id,
            "StackName": change_set.stack.name,
            "Parameters": change_set.submission.described_parameters(),
            "Status": "FAILED" if change_set.is_empty else "CREATE_COMPLETE",
            "StatusReason": NO_CHANGES if change_set.is_empty else None,
            "ExecutionStatus": _execution_status(change_set),
        }

    def execute_change_set(self, request: Json) -> None:
        change_set = self._change_set(request)
        if _execution_status(change_set) != "AVAILABLE":
            message = f"ChangeSet [{change_set.id}] cannot be executed in its current status"
            raise AwsError("InvalidChangeSetStatus", message)
        with _refusals():
            self._start(change_set.stack, change_set.submission, request, change_set=True)
        change_set.was_executed = True

    def get_template_summary(self, request: Json) -> Json:
        declared = self._current(self._stack(request["StackName"])).template.get("Parameters", {})
        parameters = [
            {"ParameterKey": name, "ParameterType": each["Type"]} for name, each in declared.items()
        ]
        return {"Parameters": parameters}

    def describe_stacks(self, request: Json) -> Json:
        reply = super().describe_stacks(request)
        for described in reply["Stacks"]:
            current = self._current(self._engine.stack(described["StackId"]))
            described["Parameters"] = current.described_parameters() or None
        return reply

    def list_imports(self, request: Json) -> Json:
        export = request["ExportName"]
        importers = [stack.name for stack in self._engine.stacks if export in stack.imports]
        if not importers:
            raise AwsError("ValidationError", f"Export '{export}' is not imported by any stack.")
        return {"Imports": importers}

    def _start(self, stack: Stack, submission: Submission, request: Json, *, change_set: bool) -> None:
        on_failure = request.get("OnFailure")
        stack.options = dataclasses.replace(
            stack.options,
            change_set=change_set,
            disable_rollback=request.get("DisableRollback", on_failure == "DO_NOTHING"),
            delete_on_failure=on_failure == "DELETE",
            tags=submission.tags,
        )
        if stack.status == "REVIEW_IN_PROGRESS":
            stack.start_create(submission.template, **submission.parameters)
            self._created_with[stack.id] = submission
        else:
            stack.start_update(submission.template, **submission.parameters)
        self.written.append(stack)

    def _current(self, stack: Stack) -> Submission:
        """The engine keeps a template only once its resources are in place, and AWS does from the start."""
        if not stack.template:
            return self._created_with.get(stack.id, NOTHING)
        return Submission(stack.template, stack.parameters, dict(stack.options_in_force.tags))

    def _stack(self, name_or_id: str) -> Stack:
        return self._engine.stack(self._find(name_or_id).id)

    def _live_stack(self, name_or_id: str) -> Stack | None:
        live = (stack for stack in self._engine.stacks if stack.status != "DELETE_COMPLETE")
        return next((stack for stack in live if name_or_id in (stack.name, stack.id)), None)

    def _new_stack(self, name: str) -> Stack:
        if self._live_stack(name):
            raise AwsError("AlreadyExistsException", f"Stack [{name}] already exists")
        return self._engine.new_stack(name)

    def _stack_in_review(self, name: str) -> Stack:
        stack = self._live_stack(name)
        return stack if stack and stack.status == "REVIEW_IN_PROGRESS" else self._new_stack(name)

    def _updatable_stack(self, name: str) -> Stack:
        stack = self._stack(name)
        if stack.status not in (*UPDATABLE, "CREATE_FAILED", "UPDATE_FAILED"):
            raise ValidationError(f"Stack:{stack.id} is in {stack.status} state and can not be updated.")
        return stack

    def _change_set(self, request: Json) -> ChangeSet:
        wanted, stack = request["ChangeSetName"], request.get("StackName")
        for each in reversed(self._change_sets):
            if wanted == each.id or (wanted == each.name and stack in (each.stack.name, each.stack.id)):
                return each
        raise AwsError("ChangeSetNotFound", f"ChangeSet [{wanted}] does not exist", 404)


def _execution_status(change_set: ChangeSet) -> str:
    if change_set.is_empty:
        return "UNAVAILABLE"
    if not change_set.was_executed:
        return "AVAILABLE"
    return "EXECUTE_IN_PROGRESS" if change_set.stack.is_busy else "EXECUTE_COMPLETE"


@contextmanager
def _refusals() -> Iterator[None]:
    """Turns the engine's refusal into the API's."""
    try:
        yield
    except ValidationError as error:
        raise AwsError("ValidationError", str(error)) from error
