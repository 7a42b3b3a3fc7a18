"""CloudFormation's Describe calls."""

from collections.abc import Sequence

from localaws.errors import AwsError
from localaws.services.api import Json
from localaws.stack.record import StackEvent, StackRecord


class StackReads:
    def __init__(self, stacks: Sequence[StackRecord]) -> None:
        self._records = stacks

    def picture(self) -> "StackReads":
        """Serves reads as of now. A stack without an event is one that nobody has asked for yet."""
        return StackReads([stack.picture() for stack in self._records if stack.events])

    def describe_stacks(self, request: Json) -> Json:
        if "StackName" in request:
            return {"Stacks": [_stack(self._find(request["StackName"]))]}
        return {"Stacks": [_stack(each) for each in self._records if each.status != "DELETE_COMPLETE"]}

    def list_stacks(self, request: Json) -> Json:
        wanted = request.get("StackStatusFilter")
        members = ("StackId", "StackName", "StackStatus", "CreationTime")
        stacks = [_stack(each) for each in self._records if not wanted or each.status in wanted]
        return {"StackSummaries": [{name: stack[name] for name in members} for stack in stacks]}

    def describe_stack_resource(self, request: Json) -> Json:
        stack, name = self._find(request["StackName"]), request["LogicalResourceId"]
        if name not in stack.shown:
            message = f"Resource {name} does not exist for stack {request['StackName']}"
            raise AwsError("ValidationError", message)
        event = stack.shown[name]
        return {"StackResourceDetail": {**_resource(stack, event), "LastUpdatedTimestamp": event.time}}

    def describe_stack_events(self, request: Json) -> Json:
        stack = self._find(request.get("StackName", ""))
        events = [
            {
                **_resource(stack, event),
                "EventId": f"{event.logical_id}-{event.status}-{number}",
                "OperationId": event.operation_id,
                "Timestamp": event.time,
            }
            for number, event in enumerate(stack.events)
        ]
        return {"StackEvents": events[::-1]}

    def _find(self, wanted: str) -> StackRecord:
        """A deleted stack is found only by its id."""
        for stack in self._records:
            if wanted == stack.id or (wanted == stack.name and stack.status != "DELETE_COMPLETE"):
                return stack
        raise AwsError("ValidationError", f"Stack with id {wanted} does not exist")


def _stack(stack: StackRecord) -> Json:
    options = stack.options_in_force
    operations = [{"OperationType": each.type, "OperationId": each.id} for each in stack.last_operations]
    reports_operations = operations and stack.engine.cloud.switches.last_operations_reported
    return {
        "StackId": stack.id,
        "StackName": stack.name,
        "ParentId": stack.parent_id,
        "RootId": stack.root_id,
        "StackStatus": stack.status,
        "StackStatusReason": stack.status_reason or None,
        "CreationTime": stack.created,
        "LastUpdatedTime": stack.last_updated,
        "LastOperations": operations if reports_operations else None,
        "DisableRollback": options.disable_rollback,
        "DeploymentConfig": {
            "Mode": "EXPRESS" if options.express else "STANDARD",
            "DisableRollback": options.disable_rollback,
        },
        "Tags": [{"Key": key, "Value": value} for key, value in options.tags.items()],
        "Outputs": [{"OutputKey": name, "OutputValue": value} for name, value in stack.outputs.items()],
    }


def _resource(stack: StackRecord, event: StackEvent) -> Json:
    return {
        "StackId": stack.id,
        "StackName": stack.name,
        "LogicalResourceId": event.logical_id,
        "PhysicalResourceId": event.physical_id or None,
        "ResourceType": event.type,
        "ResourceStatus": event.status,
        "ResourceStatusReason": event.reason or None,
    }
