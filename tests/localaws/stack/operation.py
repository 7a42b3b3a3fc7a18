"""One create, update or delete of a stack, with its rollback and its cleanup."""

import dataclasses
from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING

from localaws.clock import Condition, Process
from localaws.stack.intrinsics import Scope
from localaws.stack.resource import Cancelled, Resource, ResourceFailed
from localaws.stack.walk import Walk

if TYPE_CHECKING:
    from localaws.stack.stack import Stack

CLEANUP_ATTEMPTS = 3
REPLACING = "Requested update requires the creation of a new physical resource; hence creating one."


class Operation:
    def __init__(self, stack: "Stack") -> None:
        self.interrupted = False
        self._stack = stack
        self._engine = stack.engine
        self._resources = stack.resources
        self._before = dict(stack.resources)
        self._attempted: set[str] = set()
        self._made: dict[str, Resource] = {}
        """Physical resources that a rollback must delete."""
        self._superseded: dict[str, Resource] = {}
        """Physical resources that were replaced, and that cleanup deletes."""

    def create(self, scope: Scope) -> Process:
        if (yield from self._go_forward(scope, "ROLLBACK_IN_PROGRESS")):
            self._stack.enter("CREATE_COMPLETE")
            return
        yield from self._delete_all("ROLLBACK", self._made.values(), rolling_back=True)

    def update(self, scope: Scope, previous: Scope) -> Process:
        if not (yield from self._go_forward(scope, "UPDATE_ROLLBACK_IN_PROGRESS")):
            yield from self._roll_back(previous)
            return
        self._stack.enter("UPDATE_COMPLETE_CLEANUP_IN_PROGRESS")
        removed = [self._resources.pop(name) for name in self._before if name not in scope.definitions]
        yield from self._clean_up([*removed, *self._superseded.values()])
        self._stack.enter("UPDATE_COMPLETE")

    def delete(self) -> Process:
        yield from self._delete_all("DELETE", self._resources.values())

    def _go_forward(self, scope: Scope, rollback_status: str) -> Generator[Condition, None, bool]:
        walk = self._walk(scope.dependencies, lambda name: self._apply(scope, name))
        yield from walk.run(stop=lambda: self.interrupted or walk.failed)
        if self.interrupted:
            return False
        try:
            if walk.failed:
                raise ResourceFailed(self._summary(walk.failed))
            self._stack.adopt(scope)
        except ResourceFailed as failure:
            self._stack.enter(rollback_status, str(failure))
            return False
        return True

    def _roll_back(self, previous: Scope) -> Process:
        # A replaced resource is still there, so it gets no swapped Update.
        made, self._made = self._made, {}
        for name in made:
            self._resources.pop(name, None)
        self._resources.update(self._superseded)
        self._attempted -= made.keys()
        self._superseded = {}

        walk = self._walk(previous.dependencies, lambda name: self._apply(previous, name))
        yield from walk.run()
        if walk.failed:
            self._stack.stranded += [*made.values(), *self._superseded.values()]
            self._stack.enter("UPDATE_ROLLBACK_FAILED", self._summary(walk.failed))
            return
        self._stack.adopt(previous)
        self._stack.enter("UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS")
        yield from self._clean_up(made.values(), rolling_back=True)
        yield from self._clean_up(self._superseded.values())
        self._stack.enter("UPDATE_ROLLBACK_COMPLETE")

    def _apply(self, scope: Scope, name: str) -> Process:
        definition, old = scope.definitions[name], self._resources.get(name)
        blank = Resource(self._stack.id, name, definition["Type"], {})
        resource = dataclasses.replace(
            old or blank,
            depends_on=scope.dependencies[name],
            deletion_policy=scope.resolve(definition.get("DeletionPolicy", "Delete")),
            replace_policy=scope.resolve(definition.get("UpdateReplacePolicy", "Delete")),
        )
        verb = "UPDATE" if old else "CREATE"
        try:
            resource.properties = scope.resolve(definition.get("Properties") or {})
            if old and resource.properties == old.properties and name not in self._attempted:
                self._resources[name] = resource
            else:
                self._stack.record(resource, f"{verb}_IN_PROGRESS")
                yield from self._engine.injected_failure(name, verb)
                yield from self._update(resource, old) if old else self._create(resource)
                resource.applied = resource.properties
                self._stack.record(resource, f"{verb}_COMPLETE")
        except ResourceFailed as failure:
            self._stack.record(resource, f"{verb}_FAILED", str(failure))
            raise
        except Cancelled:
            self._stack.record(
                resource, f"{verb}_FAILED", f"Resource {'update' if old else 'creation'} cancelled"
            )
            raise
        if self._stack.is_going_forward and self._engine.fails_after(name):
            self._stack.interrupt(f"A resource that depends on {name} failed.")

    def _create(self, resource: Resource) -> Process:
        try:
            yield from self._engine.handler(resource).create(resource)
        finally:
            if resource.physical_id:
                self._resources[resource.logical_id] = self._made[resource.logical_id] = resource

    def _update(self, resource: Resource, old: Resource) -> Process:
        name = resource.logical_id
        if resource.is_custom and resource.properties.get("ServiceToken") != old.properties["ServiceToken"]:
            raise ResourceFailed("Modifying service token is not allowed.")
        self._attempted.add(name)
        self._resources[name] = resource
        try:
            yield from self._engine.handler(resource).update(resource, old)
        finally:
            if resource.physical_id != old.physical_id:
                self._stack.record(resource, "UPDATE_IN_PROGRESS", REPLACING)
                self._superseded[name] = dataclasses.replace(old, deletion_policy=resource.replace_policy)
                self._made[name] = resource

    def _delete_all(self, verb: str, resources: Iterable[Resource], rolling_back: bool = False) -> Process:
        def remove(resource: Resource) -> Process:
            yield from self._delete(resource, rolling_back)
            del self._resources[resource.logical_id]

        walk = self._walk_backwards(resources, remove)
        stranded, self._stack.stranded = self._stack.stranded, []
        for resource in stranded:
            yield from self._clean_up([resource])
        yield from walk.run()
        if walk.failed:
            names = ", ".join(walk.failed)
            self._stack.enter(f"{verb}_FAILED", f"The following resource(s) failed to delete: [{names}].")
        else:
            self._stack.enter(f"{verb}_COMPLETE")

    def _clean_up(self, resources: Iterable[Resource], rolling_back: bool = False) -> Process:
        def try_to_delete(resource: Resource) -> Process:
            for _ in range(CLEANUP_ATTEMPTS):
                try:
                    yield from self._delete(resource, rolling_back)
                except ResourceFailed:
                    continue
                return
            self._stack.abandoned.append(resource)

        yield from self._walk_backwards(resources, try_to_delete).run()

    def _delete(self, resource: Resource, rolling_back: bool) -> Process:
        if self._is_retained(resource, rolling_back):
            self._stack.record(resource, "DELETE_SKIPPED")
            return
        self._stack.record(resource, "DELETE_IN_PROGRESS")
        try:
            yield from self._engine.injected_failure(resource.logical_id, "DELETE")
            yield from self._engine.handler(resource).delete(resource)
        except ResourceFailed as failure:
            self._stack.record(resource, "DELETE_FAILED", str(failure))
            raise
        self._stack.record(resource, "DELETE_COMPLETE")

    def _is_retained(self, resource: Resource, rolling_back: bool) -> bool:
        if not rolling_back:
            return resource.deletion_policy in ("Retain", "RetainExceptOnCreate")
        is_a_replacement = resource.logical_id in self._before
        return resource.deletion_policy == "Retain" and not is_a_replacement

    def _walk(self, waits_for: dict[str, set[str]], visit: Callable[[str], Process]) -> Walk:
        return Walk(waits_for, visit, self._engine.order, self._engine.parallel)

    def _walk_backwards(self, resources: Iterable[Resource], visit: Callable[[Resource], Process]) -> Walk:
        by_name = {resource.logical_id: resource for resource in resources}
        dependents = {
            name: {other for other, resource in by_name.items() if name in resource.depends_on}
            for name in reversed(by_name)
        }
        return self._walk(dependents, lambda name: visit(by_name[name]))

    def _summary(self, failed: list[str]) -> str:
        groups = {
            "create": [name for name in failed if name not in self._before],
            "update": [name for name in failed if name in self._before],
        }
        return " ".join(
            f"The following resource(s) failed to {verb}: [{', '.join(names)}]."
            for verb, names in groups.items()
            if names
        )
