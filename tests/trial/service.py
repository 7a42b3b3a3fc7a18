"""The example's service as AWS describes it, and releases made as a pipeline makes them."""

import json

from trial.account import Account, Json, every
from trial.stack import Stack
from trial.steps import REGISTRY, State

NAME = "web"
"""Of the service, its container and its group. The cluster and the application have the stack's name."""
ENDED = ("Succeeded", "Failed", "Stopped")
COPIED = ("family", "requiresCompatibilities", "networkMode", "cpu", "memory", "taskRoleArn")


class Service:
    def __init__(self, account: Account, stack: Stack) -> None:
        self.group = {"applicationName": stack.name, "deploymentGroupName": NAME}
        self._account = account
        self._stack = stack

    def describe(self) -> Json:
        return dict(
            self._account.ecs.describe_services(cluster=self._stack.name, services=[NAME])["services"][0]
        )

    def primary(self) -> Json:
        """The live task set. A service that reports none has a deployment in its place."""
        service = self.describe()
        candidates = service.get("taskSets") or service.get("deployments", [])
        return next((each for each in candidates if each["status"] == "PRIMARY"), service)

    def weights(self, listener: str = "ProductionListener") -> dict[str, int]:
        """By colour, for the groups that the listener names."""
        reply = self._account.elbv2.describe_listeners(ListenerArns=[self._stack.physical_id(listener)])
        action = reply["Listeners"][0]["DefaultActions"][-1]
        groups = action.get("ForwardConfig", {}).get("TargetGroups") or [action]
        colours = {self.target_group(colour): colour for colour in ("blue", "green")}
        return {colours[each["TargetGroupArn"]]: each.get("Weight", 1) for each in groups}

    def live_colour(self, listener: str = "ProductionListener") -> str:
        return " and ".join(colour for colour, weight in self.weights(listener).items() if weight)

    def target_group(self, colour: str) -> str:
        return self._stack.physical_id(f"{colour.title()}TargetGroup")

    def state(self) -> State:
        primary = self.primary()
        (container,) = self._definition(primary)["containerDefinitions"]
        image, log_level = container["image"].removeprefix(REGISTRY), container["environment"][0]["value"]
        return State(self.live_colour(), image, primary["runningCount"], log_level)

    def describe_group(self) -> Json:
        return dict(self._account.codedeploy.get_deployment_group(**self.group)["deploymentGroupInfo"])

    def is_idle(self) -> bool:
        latest = self.describe_group().get("lastAttemptedDeployment")
        return not latest or latest["status"] in ENDED

    def deployment(self, deployment_id: str) -> Json:
        return dict(self._account.codedeploy.get_deployment(deploymentId=deployment_id)["deploymentInfo"])

    def deployment_errors(self) -> list[Json]:
        ids = every(self._account.codedeploy, "list_deployments", "deployments", **self.group)
        return [self.deployment(each).get("errorInformation", {}) for each in ids]

    def register(self, image: str) -> str:
        """A copy of the live task definition with another image."""
        live = self._definition(self.primary())
        containers = [live["containerDefinitions"][0] | {"image": REGISTRY + image}]
        copied = {name: live[name] for name in COPIED}
        reply = self._account.ecs.register_task_definition(containerDefinitions=containers, **copied)
        return str(reply["taskDefinition"]["taskDefinitionArn"])

    def deploy(self, task_definition: str) -> str:
        properties = {
            "TaskDefinition": task_definition,
            "LoadBalancerInfo": {"ContainerName": NAME, "ContainerPort": 80},
        }
        target = {"TargetService": {"Type": "AWS::ECS::Service", "Properties": properties}}
        appspec = json.dumps({"version": 0.0, "Resources": [target]})
        revision = {"revisionType": "AppSpecContent", "appSpecContent": {"content": appspec}}
        return str(
            self._account.codedeploy.create_deployment(**self.group, revision=revision)["deploymentId"]
        )

    def _definition(self, task_set: Json) -> Json:
        reply = self._account.ecs.describe_task_definition(taskDefinition=task_set["taskDefinition"])
        return dict(reply["taskDefinition"])
