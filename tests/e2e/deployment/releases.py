"""An example stack, seen as its releases: what is deployed, what serves, and who else deploys."""

from collections.abc import Callable
from typing import Any

from localaws.account import RELEASED_EXAMPLES, LocalAws
from localaws.services.codedeploy.deployment import Deployment
from localaws.stack.stack import Stack
from localaws.stack.template import Json, load_template

TYPE = "Custom::EcsDeployment"
CANARY = "CodeDeployDefault.ECSCanary10Percent5Minutes"
TWO_DAYS = 2880
APPROVAL = {
    "DeploymentGroup": {
        "BlueGreenDeploymentConfiguration": {
            "DeploymentReadyOption": {"ActionOnTimeout": "STOP_DEPLOYMENT", "WaitTimeInMinutes": 600}
        }
    }
}


class Releases:
    """`edits` maps logical ids to properties that replace the example's; None removes one."""

    def __init__(
        self, aws: LocalAws, example: str = "fargate", edits: Json | None = None, **parameters: Any
    ) -> None:
        self.aws, self.cloud = aws, aws.cloud
        template = edited(load_template(RELEASED_EXAMPLES / f"{example}.yaml"), edits or {})
        self.stack = aws.create_stack(template, Image="web:1", **parameters)
        assert self.stack.status == "CREATE_COMPLETE", self.stack
        self.cloud.settle()

    def start(self, edits: Json | None = None, **parameters: Any) -> Stack:
        return self.stack.start_update(edited(self.stack.template, edits or {}), **parameters)

    def update(self, edits: Json | None = None, **parameters: Any) -> str:
        """Returns the stack's status, once every request that the update caused has ended."""
        self.start(edits, **parameters)
        return self.finish()

    def finish(self) -> str:
        self.stack.wait()
        self.aws.settle()
        return self.stack.status

    @property
    def reason(self) -> str:
        return self.stack.reason("Deployment")

    def attribute(self, name: str) -> Any:
        return self.stack.attribute("Deployment", name)

    @property
    def deployments(self) -> list[Deployment]:
        """Oldest first, without CodeDeploy's own rollbacks."""
        return [each for each in self.cloud.codedeploy.deployments.values() if not each.rolls_back]

    @property
    def serving(self) -> set[str]:
        """The images that get production traffic."""
        names = self.cloud.serving(self.stack.ref("ProductionListener"))
        return {self.cloud.ecs.definition(name).spec["containerDefinitions"][0]["image"] for name in names}

    @property
    def service(self) -> Any:
        return self.cloud.ecs.service(self.stack.ref("Cluster"), "web")

    def register(self, image: str) -> str:
        """A new revision with another image, as a pipeline registers it."""
        spec = self.stack.resources["TaskDefinition"].properties
        container = {"name": "web", "image": image, "memory": 256, "portMappings": [{"containerPort": 80}]}
        reply = self.cloud.call(
            "ecs",
            "RegisterTaskDefinition",
            family=spec["Family"],
            networkMode=spec["NetworkMode"],
            containerDefinitions=[container],
        )
        return str(reply["taskDefinition"]["taskDefinitionArn"])

    def start_pipeline(self, image: str, **request: Any) -> Deployment:
        group = self.stack.ref("Application"), self.stack.ref("DeploymentGroup")
        return self.cloud.codedeploy.deployment(
            self.cloud.start_deployment(*group, self.register(image), **request)
        )

    def run_pipeline(self, image: str) -> None:
        deployment = self.start_pipeline(image)
        self.sit_out()
        assert deployment.status == "Succeeded", deployment.error

    def sit_out(self) -> None:
        self.cloud.settle(self.aws.clock.advance)

    def when_shifted(self, percent: int, act: Callable[[], object]) -> None:
        """Acts once the next deployment has moved so much of the traffic."""
        known = len(self.deployments)
        self.aws.clock.when(
            lambda: any(each.green_percent >= percent for each in self.deployments[known:]), act
        )


def edited(template: Json, edits: Json) -> Json:
    resources = dict(template["Resources"])
    for logical_id, changes in edits.items():
        if changes is None:
            del resources[logical_id]
        elif logical_id in resources:
            merged = resources[logical_id].get("Properties", {}) | changes
            resources[logical_id] = resources[logical_id] | {
                "Properties": {k: v for k, v in merged.items() if v is not None}
            }
        else:
            resources[logical_id] = changes
    return template | {"Resources": resources}
