"""Does on the local AWS what `cdk deploy` does, and watches the traffic meanwhile."""

import copy
import re

from cdk.project import Project
from localaws.account import LocalAws
from localaws.stack.options import Options
from localaws.stack.record import StackEvent
from localaws.stack.resource import Resource
from localaws.stack.stack import Stack


def _find(stack: Stack, name: str) -> Resource:
    """By its logical id, less the hash that the CDK adds and the ending that BlueGreen adds."""
    pattern = re.compile(f"{name}[0-9A-F]{{8}}(BlueGreen)?")
    (found,) = (each for each in stack.resources.values() if pattern.fullmatch(each.logical_id))
    return found


class Deployer:
    """Each route that `watch` names must always reach tasks, and only those of `allowed` images."""

    def __init__(self, aws: LocalAws, project: Project) -> None:
        self.aws, self.cloud, self.project = aws, aws.cloud, project
        self.stacks: dict[str, Stack] = {}
        self.allowed: set[str] = set()
        self._watched: list[str] = []
        self._mishaps: list[str] = []
        aws.cloudformation.options = Options(change_set=True)
        aws.cloudformation.on_event = self._on_event
        aws.gateway.inject("after", always=True, run=lambda call: self._look(call.operation))

    def __getitem__(self, name: str) -> Resource:
        return _find(self.stack, name)

    @property
    def stack(self) -> Stack:
        return self.stacks["shop"]

    @property
    def tasks(self) -> set[str]:
        services = self.cloud.ecs.services()
        return {task.arn for service in services for each in service.task_sets for task in each.tasks}

    @property
    def warnings(self) -> str:
        return "".join(value for name, value in self.stack.outputs.items() if "Warnings" in name).strip()

    def create(self, app: str, name: str = "shop", **parameters: str) -> Stack:
        stack = self.stacks[name] = self.aws.cloudformation.new_stack(name)
        stack.create(self.project.template(app, name), **parameters)
        assert stack.status == "CREATE_COMPLETE", stack
        self.cloud.settle()
        return stack

    def watch(self, image: str, *routes: str) -> None:
        self._watched = [self[each].physical_id for each in routes]
        self.expect(image)

    def update(self, app: str) -> None:
        self._update(app, "UPDATE_COMPLETE")
        assert not self.stack.failures and not self.stack.abandoned, self.stack

    def refused(self, app: str) -> str:
        self._update(app, "UPDATE_ROLLBACK_COMPLETE")
        return self.stack.reason()

    def release(self, app: str, image: str) -> None:
        self.allowed.add(image)
        self.update(app)
        self.expect(image)

    def expect(self, image: str) -> None:
        self.allowed = {image}
        assert all(self.images_behind(route) == {image} for route in self._watched)

    def images_behind(self, route: str) -> set[str]:
        return {self.cloud.ecs.definition(name).containers[0]["image"] for name in self.cloud.serving(route)}

    def sit_out(self) -> None:
        self.cloud.settle(self.aws.clock.advance)

    def destroy(self) -> None:
        """Nothing may stay behind, which shows that the stack owns all that it should."""
        self._watched = []
        assert self.stack.delete().status == "DELETE_COMPLETE", self.stack
        assert self.cloud.leftovers() == []

    def _update(self, app: str, ending: str) -> None:
        self.stack.update(self.project.template(app))
        self.aws.settle()
        assert self.stack.status == ending, self.stack
        assert self._mishaps == []

    def _on_event(self, event: StackEvent) -> None:
        self._look(event)
        for stack in self.stacks.values():
            if stack.is_busy and event.status in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
                self._follow_provider(stack, event)
        if (event.type, event.status) == ("AWS::Lambda::Function", "DELETE_COMPLETE"):
            self.aws.cloudformation.custom.providers = {}

    def _follow_provider(self, stack: Stack, event: StackEvent) -> None:
        """A provider in an app's stack runs from when its function exists, under its role as it is then."""
        if (event.type, event.status) == ("AWS::Lambda::Function", "CREATE_COMPLETE"):
            function = stack.resources[event.logical_id]
            provider = copy.copy(stack)
            provider.outputs = {"ServiceToken": function.attribute("Arn")}
            provider.resources = {"Function": function, "Role": _find(stack, r"\w*ProviderRole")}
            self.aws.function.close()
            self.aws.run_provider(provider)
        elif "ProviderRole" in event.logical_id:
            policies = stack.resources[event.logical_id].properties["Policies"]
            self.aws.gateway.policy = [each["PolicyDocument"] for each in policies]

    def _look(self, occasion: object) -> None:
        existing = self.cloud.elbv2.listeners.keys() | self.cloud.elbv2.rules.keys()
        for route in self._watched:
            serving = self.images_behind(route) if route in existing else set()
            if not serving or not serving <= self.allowed:
                self._mishaps.append(f"{route} served {sorted(serving)} at {occasion}")
