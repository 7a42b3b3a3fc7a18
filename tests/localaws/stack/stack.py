"""A stack, as a test sees it."""

import dataclasses
from typing import TYPE_CHECKING, Any

from localaws.clock import Process
from localaws.stack.intrinsics import Scope
from localaws.stack.operation import Operation
from localaws.stack.options import Options
from localaws.stack.record import StackEvent, StackRecord
from localaws.stack.resource import Resource, ResourceFailed
from localaws.stack.template import Json, TemplateSource, ValidationError, bind_parameters, load_template

if TYPE_CHECKING:
    from localaws.stack.engine import CloudFormation

__all__ = ["BY_PARENT", "Stack", "StackEvent"]

UPDATABLE = ("CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "IMPORT_COMPLETE")
STOPPED_SHORT = ("CREATE_FAILED", "UPDATE_FAILED")
BY_USER = "User Initiated"
BY_PARENT = "Initiated by parent stack"


class Stack(StackRecord):
    """`create`, `update`, `delete` and the rollbacks wait for the end. Their `start_` forms do not."""

    def __init__(self, engine: "CloudFormation", name: str, parent: "Stack | None" = None) -> None:
        super().__init__(engine, name, parent)
        self.resources: dict[str, Resource] = {}
        self.abandoned: list[Resource] = []
        """What cleanup failed to delete."""
        self.resources_to_skip: tuple[str, ...] = ()
        self.logical_id_in_parent = ""
        self.is_busy = False
        self._scope = Scope({}, {}, self.resources, self._import_value)
        self._operation = Operation(self, None)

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

    def roll_back(self) -> "Stack":
        """RollbackStack: from CREATE_FAILED or UPDATE_FAILED to the last stable state, however far back."""
        return self.start_rollback().wait()

    def continue_rollback(self, *resources_to_skip: str) -> "Stack":
        """ContinueUpdateRollback. A resource in a child stack is named "Child.Resource"."""
        return self.start_continue_rollback(*resources_to_skip).wait()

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
            self.show(self.resources[name], "IMPORT_COMPLETE")
        self.adopt(scope)
        self.enter("IMPORT_COMPLETE")
        return self

    def start_create(self, template: TemplateSource, /, **parameters: Any) -> "Stack":
        if self.status != "REVIEW_IN_PROGRESS":
            raise ValidationError(f"Stack [{self.name}] already exists")
        scope = self._bind(load_template(template), parameters)
        if self.options.change_set:
            self.enter("REVIEW_IN_PROGRESS", BY_USER)
        return self._start_forward(scope, led_by_parent=False)

    def start_update(self, template: TemplateSource | None = None, /, **parameters: Any) -> "Stack":
        """After CREATE_FAILED or UPDATE_FAILED this is a retry, which need not change anything."""
        self._check_is_updatable()
        body = self._scope.template if template is None else load_template(template)
        kept = {name: value for name, value in self.parameters.items() if name in body.get("Parameters", {})}
        scope = self._bind(body, {**kept, **parameters})
        self._check_types(scope)
        if self.status not in STOPPED_SHORT and self._is_unchanged(scope):
            raise ValidationError("No updates are to be performed.")
        return self._start_forward(scope, led_by_parent=False)

    def start_delete(self) -> "Stack":
        if self.is_busy:
            raise ValidationError(f"Stack [{self.name}] cannot be deleted while in status {self.status}")
        for other in self.engine.stacks:
            if used := sorted(other.imports & self.exports.keys()):
                raise ValidationError(f"Export {used[0]} cannot be deleted as it is in use by {other.name}")
        if not self._is_midway:
            self._operation = Operation(self, self._scope)
        return self._start("DELETE_IN_PROGRESS", self._operation.delete())

    def start_rollback(self) -> "Stack":
        if self.is_busy or self.status not in STOPPED_SHORT:
            raise ValidationError(f"RollbackStack cannot be called from current stack status {self.status}")
        status = "UPDATE_ROLLBACK_IN_PROGRESS" if self._operation.stable else "ROLLBACK_IN_PROGRESS"
        return self._start(status, self._operation.roll_back())

    def start_continue_rollback(self, *resources_to_skip: str) -> "Stack":
        if self.status != "UPDATE_ROLLBACK_FAILED":
            raise ValidationError("ContinueUpdateRollback cannot be called from current stack status")
        for path in resources_to_skip:
            if not self.resource_status(path.partition(".")[0]).endswith("_FAILED"):
                raise ValidationError(f"Only a resource that failed can be skipped, and {path} did not")
        self.resources_to_skip = resources_to_skip
        return self._start("UPDATE_ROLLBACK_IN_PROGRESS", self._operation.continue_rollback())

    def start_for_parent(self, template: Json, parameters: Json) -> None:
        """Creates or updates a child stack. An update stops before cleanup, until the parent's outcome."""
        if self.status != "REVIEW_IN_PROGRESS" and not self.awaits_cleanup:
            self._check_is_updatable()
        scope = self._bind(template, parameters)
        self._check_types(scope)
        self._start_forward(scope, led_by_parent=True)

    def start_rollback_for_parent(self) -> None:
        self.enter("UPDATE_ROLLBACK_IN_PROGRESS", BY_PARENT)
        self._run(self._operation.roll_back())

    def start_cleanup(self) -> None:
        self._run(self._operation.clean_up())

    def wait(self) -> "Stack":
        self.engine.clock.run_until(lambda: not self.is_busy)
        return self

    def cancel(self) -> None:
        """CancelUpdateStack. The provider is not told, so its request runs on beside the rollback."""
        if self.status != "UPDATE_IN_PROGRESS":
            raise ValidationError("CancelUpdateStack cannot be called from current stack status")
        self.abandon(BY_USER)

    def abandon(self, reason: str) -> None:
        """Gives up a create or an update now, even if rollback is disabled."""
        assert self.is_busy and self.is_going_forward, f"nothing to abandon in {self.status}"
        self._operation.cancel(reason)

    def interrupt(self, reason: str = "Another resource failed.") -> None:
        """Acts as when a resource beside the running ones fails: unless it is disabled, rolls back now."""
        assert self.is_busy and self.is_going_forward, f"nothing to interrupt in {self.status}"
        self._operation.fail_elsewhere(reason)

    def child(self, logical_id: str) -> "Stack":
        """The stack behind an AWS::CloudFormation::Stack. The latest, if it has left this one."""
        children = [each for each in self.engine.stacks if each.parent_id == self.id]
        return [each for each in children if each.logical_id_in_parent == logical_id][-1]

    @property
    def awaits_cleanup(self) -> bool:
        return self.status.endswith("_CLEANUP_IN_PROGRESS") and not self.is_busy

    @property
    def logical_ids(self) -> set[str]:
        return set(self._scope.definitions)

    @property
    def template(self) -> Json:
        """A copy, to edit and pass to `update`."""
        return load_template(self._scope.template)

    @property
    def parameters(self) -> Json:
        return {name: self._scope.parameters[name] for name in self._scope.template.get("Parameters", {})}

    def ref(self, logical_id: str) -> str:
        return self.resources[logical_id].physical_id

    def attribute(self, logical_id: str, name: str) -> Any:
        return self.resources[logical_id].attribute(name)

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

    def keep_for_retry(self, scope: Scope) -> None:
        """With rollback disabled, the template that failed stays the stack's."""
        self._scope = scope

    def restore_tags(self, stable: Options) -> None:
        self.options_in_force = dataclasses.replace(self.options_in_force, tags=stable.tags)

    @property
    def _is_midway(self) -> bool:
        """Whether the latest operation rests short of a stable state."""
        return self.status in (*STOPPED_SHORT, "UPDATE_ROLLBACK_FAILED") or self.awaits_cleanup

    def _start_forward(self, scope: Scope, *, led_by_parent: bool) -> "Stack":
        is_new = self.status == "REVIEW_IN_PROGRESS"
        if not self._is_midway:
            self._operation = Operation(self, None if is_new else self._scope)
        self._operation.led_by_parent = led_by_parent
        if is_new:
            return self._start("CREATE_IN_PROGRESS", self._operation.create(scope))
        return self._start("UPDATE_IN_PROGRESS", self._operation.update(scope))

    def _start(self, status: str, work: Process) -> "Stack":
        self._first_event = len(self.events)
        self.enter(status, BY_USER)
        self._run(work)
        return self

    def _run(self, work: Process) -> None:
        def run() -> Process:
            try:
                yield from work
            finally:
                self.is_busy, self.resources_to_skip = False, ()

        self.is_busy = True
        self.engine.clock.spawn(run())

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

    def _check_is_updatable(self) -> None:
        is_a_retry = self.status in STOPPED_SHORT and self.options.disable_rollback
        if self.is_busy or not (self.status in UPDATABLE or is_a_retry):
            raise ValidationError(f"Stack:{self.id} is in {self.status} state and can not be updated.")

    def _is_unchanged(self, scope: Scope) -> bool:
        wanted = scope.template, scope.parameters, self.options.tags
        return wanted == (self._scope.template, self._scope.parameters, self.options_in_force.tags)

    def _check_types(self, scope: Scope) -> None:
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

    def _import_value(self, name: str) -> str:
        for other in self.engine.stacks:
            if name in other.exports:
                self.imports.add(name)
                return other.exports[name]
        raise ResourceFailed(f"No export named {name} found")
