"""A stack's way from one stable state to the next: forward, perhaps back, and through cleanup.

It can rest on the way: in CREATE_FAILED or UPDATE_FAILED when rollback is disabled, in
UPDATE_ROLLBACK_FAILED, and before cleanup while a child stack waits for its parent.
"""

from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING

from localaws.clock import Condition, Process
from localaws.stack.changes import Changes
from localaws.stack.intrinsics import Scope
from localaws.stack.resource import Resource, ResourceFailed
from localaws.stack.walk import Walk

if TYPE_CHECKING:
    from localaws.stack.stack import Stack


class Operation:
    def __init__(self, stack: "Stack", stable: Scope | None) -> None:
        self.stable = stable
        """What a rollback returns to. A stack that was never complete has nothing."""
        self.led_by_parent = False
        self._stack = stack
        self._engine = stack.engine
        self._resources = stack.resources
        self._stable_options = stack.options_in_force
        self._changes = Changes(stack)
        self._interrupted = False
        self._failure_elsewhere = ""

    def create(self, scope: Scope) -> Process:
        if (yield from self._go_forward(scope)):
            self._stack.enter("CREATE_COMPLETE")
        elif self._stack.status != "CREATE_FAILED":
            yield from self.delete(rolling_back=True)

    def update(self, scope: Scope) -> Process:
        if (yield from self._go_forward(scope)):
            yield from self._await_cleanup("UPDATE_COMPLETE_CLEANUP_IN_PROGRESS")
        elif self._stack.status != "UPDATE_FAILED":
            yield from self.roll_back()

    def roll_back(self) -> Process:
        if not self.stable:
            yield from self.delete(rolling_back=True)
            return
        self._changes.begin_rollback()
        yield from self.continue_rollback()

    def continue_rollback(self) -> Process:
        stable = self.stable
        assert stable
        walk = self._walk(stable.dependencies, lambda name: self._changes.apply(stable, name))
        yield from walk.run()
        if walk.failed:
            self._stack.enter("UPDATE_ROLLBACK_FAILED", self._summary(walk.failed))
            return
        self._stack.adopt(stable)
        self._stack.restore_tags(self._stable_options)
        yield from self._await_cleanup("UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS")

    def clean_up(self) -> Process:
        wanted = self._stack.logical_ids
        removed = [self._resources.pop(name) for name in list(self._resources) if name not in wanted]
        for resource in [each for each in self._resources.values() if each.is_stack]:
            yield from self._engine.nested.clean_up(resource)
        yield from self._try_to_delete(self._changes.unwanted, rolling_back=True)
        yield from self._try_to_delete([*removed, *self._changes.replaced])
        self._stack.show_only(wanted)
        self._stack.enter(self._stack.status.removesuffix("_CLEANUP_IN_PROGRESS"))

    def delete(self, rolling_back: bool = False) -> Process:
        def remove(resource: Resource) -> Process:
            yield from self._changes.delete(resource, rolling_back)
            del self._resources[resource.logical_id]

        verb = "DELETE" if self._stack.status == "DELETE_IN_PROGRESS" else "ROLLBACK"
        yield from self._try_to_delete([*self._changes.unwanted, *self._changes.replaced])
        if failed := (yield from self._walk_backwards(self._resources.values(), remove)):
            names = ", ".join(failed)
            self._stack.enter(f"{verb}_FAILED", f"The following resource(s) failed to delete: [{names}].")
        else:
            self._stack.enter(f"{verb}_COMPLETE")

    def cancel(self, reason: str) -> None:
        """Stops going forward now, and stops waiting for the resources that are running."""
        self._interrupted = True
        self._stack.enter(self._status_after_failure(), reason)
        self._engine.clock.notify()

    def fail_elsewhere(self, reason: str) -> None:
        """Acts as if a resource beside the running ones failed. With rollback disabled, they go on."""
        if self._stack.options_in_force.disable_rollback:
            self._failure_elsewhere = reason
        else:
            self.cancel(reason)

    def _go_forward(self, scope: Scope) -> Generator[Condition, None, bool]:
        self._changes.begin_attempt()
        earlier, goes_on = dict(self._resources), self._stack.options_in_force.disable_rollback
        walk = self._walk(scope.dependencies, lambda name: self._apply(scope, name))
        yield from walk.run(stop=lambda: self._interrupted or (walk.failed and not goes_on))
        if self._interrupted:
            return False
        failure = self._summary(walk.failed) or self._failure_elsewhere or self._adopt(scope)
        if not failure:
            return True
        if goes_on:
            yield from self._stop_short(scope, [earlier[n] for n in walk.failed if n in earlier], failure)
        else:
            self._stack.enter(self._status_after_failure(), failure)
        return False

    def _apply(self, scope: Scope, name: str) -> Process:
        yield from self._changes.apply(scope, name)
        if self._stack.is_going_forward and self._engine.fails_after(name):
            self.fail_elsewhere(f"A resource that depends on {name} failed.")

    def _adopt(self, scope: Scope) -> str:
        """Gives the reason if the outputs are refused."""
        try:
            self._stack.adopt(scope)
        except ResourceFailed as failure:
            return str(failure)
        return ""

    def _status_after_failure(self) -> str:
        if self._stack.status == "UPDATE_IN_PROGRESS":
            return "UPDATE_ROLLBACK_IN_PROGRESS"
        if self.led_by_parent:
            return "CREATE_FAILED"  # The parent's rollback deletes it.
        if self._stack.options_in_force.delete_on_failure:
            return "DELETE_IN_PROGRESS"
        return "ROLLBACK_IN_PROGRESS"

    def _stop_short(self, scope: Scope, before_failing: list[Resource], reason: str) -> Process:
        """With rollback disabled, only the resources that failed to update go back."""
        status = self._stack.status.replace("_IN_PROGRESS", "_FAILED")
        self._stack.keep_for_retry(scope)
        if self._engine.cloud.switches.stack_fails_before_resource_rollback:
            self._stack.enter(status, reason)
        by_name = {each.logical_id: each for each in before_failing if self._goes_back_alone(each)}
        independent: dict[str, set[str]] = {name: set() for name in by_name}
        yield from self._walk(independent, lambda name: self._changes.roll_back_alone(by_name[name])).run()
        self._failure_elsewhere = ""
        if self._stack.is_going_forward:
            self._stack.enter(status, reason)

    def _goes_back_alone(self, earlier: Resource) -> bool:
        name = earlier.logical_id
        if earlier.is_stack or self._stack.resource_status(name) != "UPDATE_FAILED":
            return False
        if earlier.is_custom and not self._engine.cloud.switches.failed_custom_resource_rolls_back:
            return False
        return self._resources[name] is not earlier  # Otherwise the update failed before it was sent.

    def _await_cleanup(self, status: str) -> Process:
        self._stack.enter(status)
        if not self.led_by_parent:
            yield from self.clean_up()

    def _try_to_delete(self, resources: Iterable[Resource], rolling_back: bool = False) -> Process:
        yield from self._walk_backwards(
            resources, lambda resource: self._changes.try_to_delete(resource, rolling_back)
        )

    def _walk(self, waits_for: dict[str, set[str]], visit: Callable[[str], Process]) -> Walk:
        return Walk(waits_for, visit, self._engine.order, self._engine.parallel)

    def _walk_backwards(
        self, resources: Iterable[Resource], visit: Callable[[Resource], Process]
    ) -> Generator[Condition, None, list[str]]:
        """Gives the logical ids that failed. After several updates, one id can have several resources."""
        by_identity = {resource.identity: resource for resource in resources}
        dependents = {
            identity: {key for key, other in by_identity.items() if resource.logical_id in other.depends_on}
            for identity, resource in reversed(by_identity.items())
        }
        walk = self._walk(dependents, lambda identity: visit(by_identity[identity]))
        yield from walk.run()
        return [by_identity[identity].logical_id for identity in walk.failed]

    def _summary(self, failed: list[str]) -> str:
        new = [name for name in failed if self._stack.resource_status(name) == "CREATE_FAILED"]
        groups = {"create": new, "update": [name for name in failed if name not in new]}
        return " ".join(
            f"The following resource(s) failed to {verb}: [{', '.join(names)}]."
            for verb, names in groups.items()
            if names
        )
