"""AWS::CloudFormation::Stack: a child stack, which goes back and cleans up when its parent does."""

import dataclasses
import hashlib
import json
from typing import TYPE_CHECKING

from localaws.clock import Condition, Process
from localaws.stack.resource import STACK_TYPE, Cancelled, Resource, ResourceFailed
from localaws.stack.stack import BY_PARENT, Stack
from localaws.stack.template import Json, TemplateSource, ValidationError, load_template

if TYPE_CHECKING:
    from localaws.stack.engine import CloudFormation


class NestedStacks:
    def __init__(self, engine: "CloudFormation") -> None:
        self._engine = engine
        self._templates: dict[str, Json] = {}

    def definition(self, template: TemplateSource, parameters: Json) -> Json:
        """A resource for a parent's template. As with a packaged template, the URL follows the content."""
        body = load_template(template)
        url = f"https://templates.example/{hashlib.sha256(json.dumps(body).encode()).hexdigest()[:32]}"
        self._templates[url] = body
        return {"Type": STACK_TYPE, "Properties": {"TemplateURL": url, "Parameters": parameters}}

    def create(self, resource: Resource) -> Process:
        parent = self._engine.stack(resource.stack_id)
        child = self._engine.new_stack(resource.invent_name(), parent=parent)
        child.logical_id_in_parent = resource.logical_id
        try:
            self._start(child, resource)
        except ResourceFailed:
            self._engine.stacks.remove(child)
            raise
        resource.physical_id = child.id
        yield from _follow(child, lambda: not child.is_busy)
        _conclude(resource, child, "created", "CREATE_COMPLETE")

    def update(self, resource: Resource, old: Resource) -> Process:
        parent, child = self._engine.stack(resource.stack_id), self._engine.stack(resource.physical_id)
        yield lambda: not child.is_busy
        if parent.status == "UPDATE_ROLLBACK_IN_PROGRESS":
            yield from self._roll_back(resource, parent, child)
            return
        self._start(child, resource)
        # A child that fails starts back by itself, and its parent follows without waiting.
        yield from _follow(child, lambda: not child.is_busy or child.status == "UPDATE_ROLLBACK_IN_PROGRESS")
        _conclude(resource, child, "updated", "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS")

    def delete(self, resource: Resource) -> Process:
        child = self._engine.stack(resource.physical_id)
        yield lambda: not child.is_busy
        try:
            child.start_delete()
        except ValidationError as error:
            raise ResourceFailed(str(error)) from error
        yield lambda: not child.is_busy
        _conclude(resource, child, "deleted", "DELETE_COMPLETE")

    def clean_up(self, resource: Resource) -> Process:
        child = self._engine.stack(resource.physical_id)
        if child.awaits_cleanup:
            child.start_cleanup()
            yield lambda: not child.is_busy

    def _start(self, child: Stack, resource: Resource) -> None:
        template = self._templates.get(resource.properties.get("TemplateURL", ""))
        if template is None:
            raise ResourceFailed("S3 error: The specified key does not exist.")
        inherited = self._engine.stack(resource.stack_id).options_in_force
        child.options = dataclasses.replace(inherited, change_set=False, delete_on_failure=False)
        try:
            child.start_for_parent(template, resource.properties.get("Parameters", {}))
        except ValidationError as error:
            raise ResourceFailed(str(error)) from error

    def _roll_back(self, resource: Resource, parent: Stack, child: Stack) -> Process:
        is_continued = parent.last_operations[0].type == "CONTINUE_ROLLBACK"
        if child.status == "UPDATE_ROLLBACK_FAILED" and is_continued:
            paths = (path.partition(".") for path in parent.resources_to_skip)
            child.start_continue_rollback(*(rest for name, _, rest in paths if name == resource.logical_id))
        elif child.status in ("UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", "UPDATE_FAILED"):
            child.start_rollback_for_parent()
        yield lambda: not child.is_busy
        # A child whose update was refused is still as it was.
        _conclude(resource, child, "updated", "_COMPLETE", "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS")


def _follow(child: Stack, is_over: Condition) -> Process:
    try:
        yield is_over
    except Cancelled:
        if child.is_going_forward:
            child.abandon(BY_PARENT)
        raise


def _conclude(resource: Resource, child: Stack, verb: str, *good_endings: str) -> None:
    if not child.status.endswith(good_endings):
        raise ResourceFailed(
            f"Embedded stack {child.id} was not successfully {verb}. "
            f"Currently in {child.status} with reason: {child.reason() or child.status_reason}"
        )
    resource.attributes = {f"Outputs.{name}": value for name, value in child.outputs.items()}
