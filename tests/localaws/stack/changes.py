"""Changes a stack's resources one at a time, and remembers what it takes to finish or to go back."""

import dataclasses
from typing import TYPE_CHECKING

from localaws.clock import Process
from localaws.stack.intrinsics import Scope
from localaws.stack.native.schemas import schema_of
from localaws.stack.resource import Cancelled, Resource, ResourceFailed
from localaws.stack.template import Json

if TYPE_CHECKING:
    from localaws.stack.stack import Stack

CLEANUP_ATTEMPTS = 3
REPLACING = "Requested update requires the creation of a new physical resource; hence creating one."


class Changes:
    """All that was done since the stack's last stable state, which may be several updates ago."""

    def __init__(self, stack: "Stack") -> None:
        self.stable = dict(stack.resources)
        self.replaced: list[Resource] = []
        """Physical resources that lost their logical id to another, and that cleanup deletes."""
        self.unwanted: list[Resource] = []
        """Physical resources that a rollback took out of the stack, and that its cleanup deletes."""
        self._stack = stack
        self._engine = stack.engine
        self._resources = stack.resources
        self._owed: set[str] = set()
        """The resources that get an Update even if their properties are as last sent."""
        self._not_reverted: dict[str, Json] = {}
        """The properties from which a resource failed to go back."""

    def begin_attempt(self) -> None:
        """A retry repeats only what has failed."""
        self._owed = {name for name in self._owed if self._stack.resource_status(name).endswith("_FAILED")}

    def begin_rollback(self) -> None:
        """Takes out what is new. A replaced resource is still there, so it gets no swapped Update."""
        for name, resource in list(self._resources.items()):
            if name not in self.stable:
                self.unwanted.append(self._resources.pop(name))
            elif resource.physical_id != self.stable[name].physical_id:
                self.unwanted.append(self._reinstate(self.stable[name]))
                self._stack.show(self._resources[name], "UPDATE_COMPLETE")
        self.unwanted += self.replaced
        self.replaced = []

    def apply(self, scope: Scope, name: str) -> Process:
        """Creates or updates a resource, unless it is as the template wants it."""
        if self._must_be_created_again(name):
            yield from self._drop_failed_create(name)
        old = self._resources.get(name)
        resource = self._as_defined(scope, name)
        verb = "UPDATE" if old else "CREATE"
        try:
            resource.properties = scope.resolve(scope.definitions[name].get("Properties") or {})
            if old and resource.properties == old.properties and name not in self._owed:
                self._resources[name] = resource
            elif name in self._stack.resources_to_skip:
                self._resources[name] = resource
                self._note_success(resource, "UPDATE_COMPLETE", "Resource skipped during UpdateRollback")
            else:
                yield from self._engine.await_start(name)
                self._stack.record(resource, f"{verb}_IN_PROGRESS")
                yield from self._engine.injected_failure(name, verb)
                yield from self._update(resource, old) if old else self._create(resource)
                self._note_success(resource, f"{verb}_COMPLETE")
        except ResourceFailed as failure:
            self._stack.record(resource, f"{verb}_FAILED", str(failure))
            raise
        except Cancelled:
            self._stack.record(
                resource, f"{verb}_FAILED", f"Resource {'update' if old else 'creation'} cancelled"
            )
            raise

    def roll_back_alone(self, earlier: Resource) -> Process:
        """Returns a resource that failed to update to how it was, while the others keep their changes."""
        name, failed = earlier.logical_id, self._resources[earlier.logical_id]
        resource = dataclasses.replace(earlier)
        yield from self._engine.clock.sleep(1)  # The failure is an event of its own, and shows first.
        self._stack.record(resource, "UPDATE_ROLLBACK_IN_PROGRESS", "Rolling back the failed resource only.")
        try:
            yield from self._engine.injected_failure(name, "UPDATE")
            if failed.physical_id == earlier.physical_id:
                yield from self._send_update(resource, failed, backward=True)
            else:
                abandoned = self._reinstate(earlier)
                self.replaced.append(abandoned)
        except (ResourceFailed, Cancelled) as failure:
            self._stack.record(resource, "UPDATE_ROLLBACK_FAILED", str(failure))
            raise
        self._owed.discard(name)
        reason = "Rollback succeeded for the failed resources."
        self._note_success(resource, "UPDATE_ROLLBACK_COMPLETE", reason)

    def delete(self, resource: Resource, rolling_back: bool) -> Process:
        current = self._resources.get(resource.logical_id, resource)

        def record(status: str, reason: str = "") -> None:
            self._stack.record(resource, status, reason, replaced=current is not resource)

        if self._is_retained(resource, rolling_back):
            record("DELETE_SKIPPED")
            return
        record("DELETE_IN_PROGRESS")
        try:
            yield from self._engine.injected_failure(resource.logical_id, "DELETE")
            yield from self._engine.handler(resource).delete(resource)
        except ResourceFailed as failure:
            record("DELETE_FAILED", str(failure))
            raise
        record("DELETE_COMPLETE")

    def try_to_delete(self, resource: Resource, rolling_back: bool = False) -> Process:
        """As in cleanup, where a failure does not stop the stack."""
        for _ in range(CLEANUP_ATTEMPTS):
            try:
                yield from self.delete(resource, rolling_back)
            except ResourceFailed:
                continue
            return
        self._stack.abandoned.append(resource)

    def _as_defined(self, scope: Scope, name: str) -> Resource:
        definition = scope.definitions[name]
        return dataclasses.replace(
            self._resources.get(name) or Resource(self._stack.id, name, definition["Type"], {}),
            depends_on=scope.dependencies[name],
            deletion_policy=scope.resolve(definition.get("DeletionPolicy", "Delete")),
            replace_policy=scope.resolve(definition.get("UpdateReplacePolicy", "Delete")),
        )

    def _note_success(self, resource: Resource, status: str, reason: str = "") -> None:
        resource.applied = resource.properties
        self._not_reverted.pop(resource.logical_id, None)
        if not self._stack.is_going_forward:
            self._owed.discard(resource.logical_id)
        self._stack.record(resource, status, reason)

    def _must_be_created_again(self, name: str) -> bool:
        """A child stack that failed is updated instead, and so keeps what it has made."""
        if name not in self._resources or name in self.stable or self._resources[name].is_stack:
            return False
        return self._stack.resource_status(name) == "CREATE_FAILED"

    def _drop_failed_create(self, name: str) -> Process:
        failed = self._resources.pop(name)
        if self._engine.cloud.switches.failed_create_deleted_before_retry:
            yield from self.try_to_delete(failed)
        else:
            self.replaced.append(failed)

    def _create(self, resource: Resource) -> Process:
        self._owed.add(resource.logical_id)
        try:
            yield from self._engine.handler(resource).create(resource)
        finally:
            if resource.physical_id:
                self._put_in_place(resource)

    def _update(self, resource: Resource, old: Resource) -> Process:
        if resource.is_custom and resource.properties.get("ServiceToken") != old.properties["ServiceToken"]:
            raise ResourceFailed("Modifying service token is not allowed.")
        if self._is_forbidden_replacement(resource, old):
            raise ResourceFailed("Replacement type updates not supported on stack with disable-rollback.")
        yield from self._send_update(resource, old, backward=not self._stack.is_going_forward)

    def _is_forbidden_replacement(self, resource: Resource, old: Resource) -> bool:
        options = self._stack.options_in_force
        if not options.disable_rollback or options.express or not self._stack.is_going_forward:
            return False
        if resource.is_custom or resource.is_stack:
            return False
        return schema_of(resource.type).needs_replacement(old.applied, resource.properties)

    def _send_update(self, resource: Resource, old: Resource, *, backward: bool) -> Process:
        name = resource.logical_id
        if backward:  # A rollback that is tried again sends the same event again.
            old = dataclasses.replace(old, properties=self._not_reverted.setdefault(name, old.properties))
        else:
            self._not_reverted.pop(name, None)
        self._owed.add(name)
        self._resources[name] = resource
        try:
            yield from self._engine.handler(resource).update(resource, old)
        finally:
            if resource.physical_id != old.physical_id:
                self._stack.record(resource, "UPDATE_IN_PROGRESS", REPLACING)
                self.replaced.append(dataclasses.replace(old, deletion_policy=resource.replace_policy))
                self._put_in_place(resource)

    def _put_in_place(self, resource: Resource) -> None:
        """An id that has come back must not be cleaned up."""
        self._resources[resource.logical_id] = resource
        self.replaced = [each for each in self.replaced if each.identity != resource.identity]

    def _reinstate(self, earlier: Resource) -> Resource:
        """Puts a replaced resource back, with the properties last sent to it, and gives its replacement."""
        replacement = self._resources[earlier.logical_id]
        kept = next(each for each in self.replaced if each.identity == earlier.identity)
        self._put_in_place(dataclasses.replace(kept, deletion_policy=earlier.deletion_policy))
        self._owed.discard(earlier.logical_id)
        return replacement

    def _is_retained(self, resource: Resource, rolling_back: bool) -> bool:
        if not rolling_back:
            return resource.deletion_policy in ("Retain", "RetainExceptOnCreate")
        is_a_replacement = resource.logical_id in self.stable
        return resource.deletion_policy == "Retain" and not is_a_replacement
