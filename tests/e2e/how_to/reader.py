"""Somebody who follows a how-to page on a running stack, whose traffic is checked after every change."""

import json
from collections.abc import Callable
from typing import Any

from e2e.deployment.releases import edited
from localaws.account import LocalAws
from localaws.stack.template import Json, TemplateSource, load_template

MAY_WRITE_SERVICES = {"TaskRoleArns": "arn:aws:iam::111122223333:role/*"}
ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"
OURS = {"ServiceToken": {"Fn::ImportValue": "cfn-bluegreen-ServiceToken"}}


def ref(logical_id: str) -> Json:
    return {"Ref": logical_id}


def replaced(template: Json, **words: str) -> Json:
    """With other logical ids, or other texts, wherever one is a whole value or starts a Sub's variable."""
    text = json.dumps(template)
    for old, new in words.items():
        for form in ('"{}"', '"{}.', "${{{}.", "${{{}}}"):
            text = text.replace(form.format(old), form.format(new))
    return load_template(text)


def with_attributes(template: Json, *logical_ids: str, **attributes: Any) -> Json:
    """Attributes such as DeletionPolicy or DependsOn. None removes one."""
    body = load_template(template)
    for name in logical_ids:
        merged = body["Resources"][name] | attributes
        body["Resources"][name] = {key: value for key, value in merged.items() if value is not None}
    return body


class Reader:
    """From the start, the production listener must always reach tasks, and only those of `allowed` images."""

    def __init__(self, aws: LocalAws, template: TemplateSource, **parameters: Any) -> None:
        self.aws, self.cloud = aws, aws.cloud
        self.stack = aws.create_stack(template, "shop", Image="web:1", **parameters)
        assert self.stack.status == "CREATE_COMPLETE", self.stack
        self.cloud.settle()
        self.listener = self.stack.ref("ProductionListener")
        self.allowed = {"web:1"}
        self._mishaps: list[str] = []
        aws.gateway.inject("after", always=True, run=lambda call: self._look(call.operation))
        aws.cloudformation.on_event = self._look

    @property
    def template(self) -> Json:
        return self.stack.template

    @property
    def serving(self) -> set[str]:
        return self.images_behind(self.listener)

    @property
    def live_group(self) -> str:
        (name,) = self.cloud.traffic(self.listener)
        return name

    @property
    def tasks(self) -> set[str]:
        services = self.cloud.ecs.services()
        return {task.arn for service in services for each in service.task_sets for task in each.tasks}

    def images_behind(self, listener: str) -> set[str]:
        return {
            self.cloud.ecs.definition(name).containers[0]["image"] for name in self.cloud.serving(listener)
        }

    def update(self, template: Json | None = None, **parameters: Any) -> None:
        self._update(template, parameters, "UPDATE_COMPLETE")
        assert not self.stack.failures and not self.stack.abandoned, self.stack

    def edit(self, **edits: Json | None) -> None:
        self.update(edited(self.template, edits))

    def refused(self, template: Json | None = None, **parameters: Any) -> str:
        self._update(template, parameters, ROLLED_BACK)
        return self.stack.reason()

    def release(self, image: str) -> None:
        """Through the stack."""
        self.moves_to(image, lambda: self.update(Image=image))

    def run_pipeline(self, image: str, original: str = "") -> None:
        """Releases a copy of a task definition, by default the template's, and sits out the deployment."""
        spec = self.cloud.ecs.definition(original or self.stack.ref("TaskDefinition")).spec
        copy = {name: spec[name] for name in ("family", "networkMode", "cpu", "memory")}
        containers = [spec["containerDefinitions"][0] | {"image": image}]
        made = self.cloud.call("ecs", "RegisterTaskDefinition", containerDefinitions=containers, **copy)
        (group,) = self.cloud.codedeploy.groups

        def deploy() -> None:
            self.sit_out()
            self.cloud.start_deployment(*group, made["taskDefinition"]["taskDefinitionArn"])
            self.sit_out()

        self.moves_to(image, deploy)

    def make_live(self, colour: str) -> None:
        """Leaves web:7, which only the pipeline knows, in the blue or the green group."""
        for image in {"blue": ["web:6", "web:7"], "green": ["web:7"]}[colour]:
            self.run_pipeline(image)
        assert colour in self.live_group.lower()

    def moves_to(self, image: str, act: Callable[[], object]) -> None:
        self.allowed.add(image)
        act()
        self.allowed = {image}
        assert self.serving == {image}

    def sit_out(self) -> None:
        self.cloud.settle(self.aws.clock.advance)

    def delete(self) -> None:
        """Nothing may stay behind, which shows that the stack owns all that it should."""
        self.allowed = set()
        assert self.stack.delete().status == "DELETE_COMPLETE", self.stack
        assert self.cloud.leftovers() == []

    def _update(self, template: Json | None, parameters: Json, ending: str) -> None:
        self.stack.update(template, **parameters)
        self.aws.settle()
        assert self.stack.status == ending, self.stack
        assert self._mishaps == []

    def _look(self, occasion: object) -> None:
        if not self.allowed:
            return
        serving = self.serving if self.listener in self.cloud.elbv2.listeners else set()
        if not serving or not serving <= self.allowed:
            self._mishaps.append(f"{sorted(serving)} served at {occasion}")
