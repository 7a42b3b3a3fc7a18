"""Removes whatever exists of a trial. It needs only the trial's name, so it can be run again later."""

from collections.abc import Callable

from botocore.exceptions import ClientError

from trial.account import every
from trial.console import Failure, show
from trial.player import MINUTES_FOR_A_STACK, Player
from trial.stack import Stack
from trial.visitor import POLL_SECONDS

DELETE_ATTEMPTS = 2


class CleanUp:
    def __init__(self, player: Player) -> None:
        self.left: list[str] = []
        """What could not be removed, and why."""
        self.has_found_a_stack = False
        self._player = player
        self._account, self._visitor = player.account, player.visitor
        self._name = player.stack.name

    def run(self, before_the_provider_goes: Callable[[], object] = lambda: None) -> None:
        stack, provider = self._player.stack, self._player.provider
        self._visitor.stop()
        self._visitor.wait(POLL_SECONDS)  # What was asked for just before an interruption may not show yet.
        self._remove(f"the stack {stack.name}", lambda: self._delete_stack(stack))
        before_the_provider_goes()
        if self.left:
            self.left.append(f"the stack {provider.name}: it is needed to delete the other one")
        else:
            self._remove(f"the stack {provider.name}", lambda: self._delete_stack(provider))
        self._remove(f"the task definitions {self._name}", self._delete_task_definitions)
        self._remove(f"the bucket {self._name}", self._delete_bucket)

    def _remove(self, what: str, delete: Callable[[], bool]) -> None:
        """`delete` says whether there was anything. No error of any kind may keep the rest from going."""
        try:
            if delete():
                show("Removed", what)
        except Exception as error:
            self.left.append(f"{what}: {error}")
            show("NOT REMOVED", self.left[-1])

    def _delete_stack(self, stack: Stack) -> bool:
        if not stack.describe():
            return False
        self.has_found_a_stack = True
        show("Deleting", f"the stack {stack.name}")
        # A network interface that is slow to go can fail a first attempt.
        for _ in range(DELETE_ATTEMPTS):
            self._visitor.wait_for(
                "a chance to delete it", lambda: _starts_deleting(stack), MINUTES_FOR_A_STACK
            )
            self._visitor.wait_for("its deletion", lambda: _has_ended_deleting(stack), MINUTES_FOR_A_STACK)
            if stack.describe()["StackStatus"] == "DELETE_COMPLETE":
                return True
        raise Failure(f"it is DELETE_FAILED.{stack.failures}")

    def _delete_task_definitions(self) -> bool:
        """The stack retains the revisions that it replaces, and those of the pipeline were never its own."""
        ecs = self._account.ecs

        def revisions(status: str) -> list[str]:
            return every(
                ecs, "list_task_definitions", "taskDefinitionArns", familyPrefix=self._name, status=status
            )

        inactive, active = revisions("INACTIVE"), revisions("ACTIVE")
        for arn in active:
            ecs.deregister_task_definition(taskDefinition=arn)
        for arn in {*inactive, *active}:
            if failures := ecs.delete_task_definitions(taskDefinitions=[arn]).get("failures"):
                raise Failure(f"{arn}: {failures[0].get('reason')}")
        return bool(inactive or active)

    def _delete_bucket(self) -> bool:
        s3, bucket = self._account.s3, {"Bucket": self._name, "ExpectedBucketOwner": self._account.id}
        try:
            objects = s3.list_objects_v2(**bucket).get("Contents", [])
        except s3.exceptions.NoSuchBucket:
            return False
        for each in objects:
            s3.delete_object(**bucket, Key=each["Key"])
        s3.delete_bucket(**bucket)
        return True


def _starts_deleting(stack: Stack) -> bool:
    """An update has to be cancelled and to roll back first."""
    status = stack.describe()["StackStatus"]
    if status in ("DELETE_IN_PROGRESS", "DELETE_COMPLETE"):
        return True
    try:
        if status == "UPDATE_IN_PROGRESS":
            stack.cancel()
            return False
        stack.delete()
    except ClientError as error:
        is_busy = status.endswith("_IN_PROGRESS") or "_IN_PROGRESS" in str(error)
        if is_busy and error.response["Error"]["Code"] == "ValidationError":
            return False
        raise
    return True


def _has_ended_deleting(stack: Stack) -> bool:
    return stack.look() == "DELETE_FAILED" or stack.descriptions[-1]["StackStatus"] == "DELETE_COMPLETE"
