"""A stack around one Custom::BlueGreenService: what it is asked, what it writes, and what serves."""

from pathlib import Path
from typing import Any

from localaws.account import LocalAws
from localaws.gateway.journal import Call
from localaws.services import api
from localaws.services.codedeploy.deployment import Deployment
from localaws.services.ecs.resources import Service, Task
from localaws.stack.stack import Stack
from localaws.stack.template import Json, load_template

TEMPLATE = Path(__file__).with_name("stack.yaml")
TASK_ROLES = {"TaskRoleArns": "arn:aws:iam::111122223333:role/tasks/*"}
CANARY = "CodeDeployDefault.ECSCanary10Percent15Minutes"
DONE, ROLLED_BACK = "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE"


def ref(name: str) -> Json:
    return {"Ref": name}


def starts_in(group: str, port: int = 80) -> Json:
    return {"LoadBalancers": [{"TargetGroupArn": ref(group), "ContainerName": "web", "ContainerPort": port}]}


def deployment(**properties: Any) -> Json:
    return {"Deployment": {"ApplicationName": ref("Application"), **properties}}


def tags(**values: str) -> Json:
    return {"Tags": [{"Key": key, "Value": value} for key, value in values.items()]}


class Shop:
    """`template` is what the next operation sends. An edit replaces properties, and None removes one."""

    def __init__(self, aws: LocalAws) -> None:
        self.aws, self.cloud = aws, aws.cloud
        self.stack = aws.cloudformation.new_stack("shop")
        self.template = load_template(TEMPLATE)
        self._first_call = 0

    @property
    def resources(self) -> Json:
        resources: Json = self.template["Resources"]
        return resources

    def edit(self, logical_id: str, edit: Json) -> None:
        merged = self.resources[logical_id]["Properties"] | edit
        self.resources[logical_id]["Properties"] = {k: v for k, v in merged.items() if v is not None}

    def move_to_ec2(self, instances: int) -> None:
        """Each instance has room for one task."""
        data = {"InstanceType": "t3.small", "UserData": {"Fn::Base64": "ECS_CLUSTER=main"}}
        self.resources["Hosts"] = {
            "Type": "AWS::EC2::LaunchTemplate",
            "Properties": {"LaunchTemplateData": data},
        }
        self.resources["Instances"] = {
            "Type": "AWS::AutoScaling::AutoScalingGroup",
            "DependsOn": "Cluster",
            "Properties": {
                "AutoScalingGroupName": "instances",
                "MinSize": instances,
                "MaxSize": 2 * instances,
                "VPCZoneIdentifier": ref("SubnetIds"),
                "LaunchTemplate": {"LaunchTemplateId": ref("Hosts"), "Version": "1"},
            },
        }
        self.resources["Service"]["DependsOn"] = ["Listener", "Instances"]
        self.edit("Service", {"LaunchType": "EC2"})

    def start(self, edit: Json | None = None, **parameters: Any) -> Stack:
        """Begins to create the stack or to update it, with an edit of the service."""
        if edit:
            self.edit("Service", edit)
        self._first_call = len(self.aws.gateway.journal)
        if self.stack.status != "REVIEW_IN_PROGRESS":
            return self.stack.start_update(self.template, **parameters)
        surroundings = {"VpcId": "vpc-0a1b2c3d", "SubnetIds": "subnet-0a1b2c01,subnet-0a1b2c02"}
        return self.stack.start_create(self.template, **surroundings, **parameters)

    def finish(self) -> str:
        """The stack's status, once every request has ended."""
        self.stack.wait()
        self.aws.settle()
        if self.stack.status == ROLLED_BACK:
            self.template = self.stack.template
        return self.stack.status

    def attempt(self, edit: Json | None = None, **parameters: Any) -> str:
        self.start(edit, **parameters)
        return self.finish()

    def apply(self, edit: Json | None = None, **parameters: Any) -> "Shop":
        assert self.attempt(edit, **parameters) in ("CREATE_COMPLETE", DONE), self.stack
        self.cloud.settle()
        return self

    def roll_back(self, edit: Json | None = None, **parameters: Any) -> None:
        """The service's Update succeeds, and then a later resource fails."""
        self.aws.cloudformation.fail_after("Service")
        assert self.attempt(edit, **parameters) == ROLLED_BACK and not self.reason, self.stack

    def refusal(self, edit: Json | None = None, **parameters: Any) -> str:
        """Why an update failed, which it must do before any write to ECS or CodeDeploy."""
        assert self.attempt(edit, **parameters) == ROLLED_BACK, self.stack
        assert self.writes == []
        return self.reason

    def sit_out(self) -> None:
        self.cloud.settle(self.aws.clock.advance)

    def start_pipeline(self, image: str, **request: Any) -> Deployment:
        """Releases a copy of the live task definition with another image."""
        spec = api.clone(self.service.primary.definition.spec)
        spec["containerDefinitions"][0]["image"] = image
        copy = api.members_of("ecs", "RegisterTaskDefinitionRequest", spec)
        arn = self.cloud.call("ecs", "RegisterTaskDefinition", **copy)["taskDefinition"]["taskDefinitionArn"]
        started = self.cloud.start_deployment("shop", self.stack.ref("Group"), arn, **request)
        self.cloud.settle()
        return self.cloud.codedeploy.deployment(started)

    def run_pipeline(self, image: str) -> None:
        self.sit_out()
        started = self.start_pipeline(image)
        self.sit_out()
        assert started.status == "Succeeded", started.error

    def scale(self, count: int) -> None:
        """As auto scaling does."""
        self.cloud.call("ecs", "UpdateService", cluster="main", service="web", desiredCount=count)

    @property
    def service(self) -> Service:
        return self.cloud.ecs.service("main", "web")

    @property
    def tasks(self) -> list[Task]:
        return list(self.service.primary.tasks)

    def images_behind(self, listener: str) -> set[str]:
        definitions = map(self.cloud.ecs.definition, self.cloud.serving(self.stack.ref(listener)))
        return {each.containers[0]["image"] for each in definitions}

    @property
    def serving(self) -> set[str]:
        return self.images_behind("Listener")

    @property
    def deployments(self) -> list[Deployment]:
        """Oldest first, without CodeDeploy's own rollbacks."""
        return [each for each in self.cloud.codedeploy.deployments.values() if not each.rolls_back]

    @property
    def calls(self) -> list[Call]:
        """Those of the latest operation."""
        return self.aws.gateway.journal[self._first_call :]

    @property
    def writes(self) -> list[str]:
        return [
            each.operation for each in self.calls if each.is_write and each.service in ("ecs", "codedeploy")
        ]

    @property
    def updates(self) -> list[Json]:
        """What each UpdateService of the latest operation was to change."""
        sent = (each.params for each in self.calls if each.operation == "UpdateService")
        return [{k: v for k, v in each.items() if k not in ("cluster", "service")} for each in sent]

    @property
    def reason(self) -> str:
        return self.stack.reason("Service")

    @property
    def attributes(self) -> Json:
        return self.stack.resources["Service"].attributes

    @property
    def warnings(self) -> str:
        return str(self.attributes["Warnings"])
