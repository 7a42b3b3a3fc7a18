"""One stack, followed through its events."""

import re
from collections.abc import Callable
from pathlib import Path

from botocore.exceptions import ClientError

from trial.account import Account, Json

PROVIDERS_REASON = re.compile(r"Message returned: (.*) \(RequestId: ", re.DOTALL)


def is_about_the_stack(event: Json) -> bool:
    return bool(event["LogicalResourceId"] == event["StackName"])


def reason_of(event: Json) -> str:
    reason: str = event.get("ResourceStatusReason", "")
    ours = PROVIDERS_REASON.search(reason)
    return ours[1] if ours else reason


class Stack:
    def __init__(self, account: Account, name: str) -> None:
        self.name = name
        self.events: list[Json] = []
        """Of the latest operation, oldest first."""
        self.descriptions: list[Json] = []
        """What DescribeStacks said at each look during the latest operation."""
        self._client = account.cloudformation
        self._id = name
        self._seen_events: set[str] = set()
        self._physical_ids: dict[str, str] = {}

    def describe(self) -> Json:
        """Empty if there is no such stack."""
        try:
            description: Json = self._client.describe_stacks(StackName=self._id)["Stacks"][0]
        except ClientError as error:
            if "does not exist" in str(error):
                return {}
            raise
        self._id = description["StackId"]  # A deleted stack is found only by its id.
        return description

    def output(self, name: str) -> str:
        outputs = {each["OutputKey"]: each["OutputValue"] for each in self.describe().get("Outputs", [])}
        return str(outputs.get(name, "")).strip()

    def physical_id(self, logical_id: str) -> str:
        if logical_id not in self._physical_ids:
            reply = self._client.describe_stack_resource(StackName=self._id, LogicalResourceId=logical_id)
            self._physical_ids[logical_id] = reply["StackResourceDetail"]["PhysicalResourceId"]
        return self._physical_ids[logical_id]

    def create(self, template: Path, parameters: dict[str, str]) -> None:
        self._id = self._client.create_stack(
            StackName=self.name,
            TemplateBody=template.read_text(),
            Parameters=[
                {"ParameterKey": name, "ParameterValue": value} for name, value in parameters.items()
            ],
            Capabilities=["CAPABILITY_IAM"],
        )["StackId"]

    def update(self, changes: dict[str, str], *, disable_rollback: bool = False) -> None:
        kept = [each["ParameterKey"] for each in self.describe()["Parameters"]]
        parameters: list[Json] = [
            *({"ParameterKey": name, "UsePreviousValue": True} for name in kept if name not in changes),
            *({"ParameterKey": name, "ParameterValue": value} for name, value in changes.items()),
        ]
        self.forget_operation()
        self._client.update_stack(
            StackName=self._id,
            UsePreviousTemplate=True,
            Parameters=parameters,
            Capabilities=["CAPABILITY_IAM"],
            DisableRollback=disable_rollback,
        )

    def cancel(self) -> None:
        self._client.cancel_update_stack(StackName=self._id)

    def delete(self) -> None:
        self.forget_operation()
        self._client.delete_stack(StackName=self._id)

    def forget_operation(self) -> None:
        self._read_new_events()
        self.events, self.descriptions = [], []

    def look(self, on_event: Callable[[Json], object] = lambda event: None) -> str:
        """The status in which the operation has ended, or nothing yet.

        DescribeStacks may still show how the operation before it ended, so a new event has to agree.
        """
        self.descriptions.append(self.describe())
        for event in self._read_new_events():
            self.events.append(event)
            on_event(event)
        status: str = self.descriptions[-1].get("StackStatus", "")
        reported = [event["ResourceStatus"] for event in self.events if is_about_the_stack(event)]
        return status if reported[-1:] == [status] and not status.endswith("_IN_PROGRESS") else ""

    @property
    def failures(self) -> str:
        """Of the latest operation. The first is the cause, and it makes CloudFormation cancel the others."""
        failed = [event for event in self.events if event["ResourceStatus"].endswith("_FAILED")]
        causes = [event for event in failed if not reason_of(event).endswith(" cancelled")]
        return "".join(f"\n{event['LogicalResourceId']}: {reason_of(event)}" for event in causes)

    def _read_new_events(self) -> list[Json]:
        new: list[Json] = []
        for page in self._client.get_paginator("describe_stack_events").paginate(StackName=self._id):
            unseen = [each for each in page["StackEvents"] if each["EventId"] not in self._seen_events]
            self._seen_events.update(each["EventId"] for each in unseen)
            new += unseen
            if len(unseen) < len(page["StackEvents"]):
                break
        return new[::-1]
