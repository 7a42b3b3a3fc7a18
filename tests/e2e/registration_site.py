"""Target groups that ECS does not manage, and both ways of asking for a Custom::TargetRegistration."""

from typing import Any

from localaws.account import LocalAws
from localaws.function.invocation import Invocation
from localaws.services.api import Json
from localaws.stack.stack import Stack

TYPE = "Custom::TargetRegistration"
A, B, C = (f"i-{letter * 17}" for letter in "abc")


class Group:
    """A target group behind a listener of its own, so that its targets' health is checked."""

    def __init__(self, aws: LocalAws, name: str = "web", kind: str = "instance") -> None:
        self.aws = aws
        protocol, balancer_type = ("TCP", "network") if kind == "alb" else ("HTTP", "application")
        network = {} if kind == "lambda" else {"Protocol": protocol, "Port": 80, "VpcId": "vpc-1"}
        (made,) = self._call("CreateTargetGroup", Name=name, TargetType=kind, **network)["TargetGroups"]
        self.arn: str = made["TargetGroupArn"]
        (balancer,) = self._call("CreateLoadBalancer", Name=name, Type=balancer_type)["LoadBalancers"]
        self._call(
            "CreateListener",
            LoadBalancerArn=balancer["LoadBalancerArn"],
            Protocol=protocol,
            Port=80,
            DefaultActions=[{"Type": "forward", "TargetGroupArn": self.arn}],
        )

    @property
    def targets(self) -> set[str]:
        """The ids of those that are registered, with the port where it is not the group's."""
        registered = self.aws.cloud.elbv2.target_groups[self.arn].registered()
        return {name if port in (80, None) else f"{name}:{port}" for name, port in registered}

    @property
    def healthy(self) -> set[str]:
        health = self._call("DescribeTargetHealth", TargetGroupArn=self.arn)["TargetHealthDescriptions"]
        return {each["Target"]["Id"] for each in health if each["TargetHealth"]["State"] == "healthy"}

    @property
    def tags(self) -> dict[str, str]:
        return self.aws.cloud.elbv2.tags[self.arn]

    def by_hand(self, operation: str, *ids: str) -> None:
        self._call(operation, TargetGroupArn=self.arn, Targets=listing(*ids))

    def holding(self, *ids: str, **more: Any) -> Json:
        """A registration's properties."""
        return {"TargetGroupArn": self.arn, "Targets": listing(*ids), **more}

    def stack(self, *ids: str, **more: Any) -> Stack:
        """Creates a stack whose one resource, Targets, registers the ids."""
        return self.aws.create_stack(template(self.aws, Targets=self.holding(*ids, **more)))

    def _call(self, operation: str, **request: Any) -> Json:
        return self.aws.cloud.call("elbv2", operation, **request)


def listing(*ids: str) -> list[Json]:
    return [{"Id": each} for each in ids]


def template(aws: LocalAws, **registrations: Json) -> Json:
    return {
        "Resources": {
            name: {"Type": TYPE, "Properties": {"ServiceToken": aws.service_token, **properties}}
            for name, properties in registrations.items()
        }
    }


def deregistered(aws: LocalAws) -> list[str]:
    """Every id that a DeregisterTargets call has named so far."""
    return [each["Id"] for call in aws.gateway.calls("DeregisterTargets") for each in call.params["Targets"]]


class LambdaInvocation:
    """Calls the function as Terraform's aws_lambda_invocation does, saving even a failed update's input."""

    def __init__(self, aws: LocalAws, owner: str | None) -> None:
        self.owner = owner
        self._aws = aws
        self._state: Json | None = None

    def apply(self, properties: Json, resource_type: str = TYPE) -> Invocation:
        given = {"ResourceType": resource_type, "ResourceProperties": properties}
        if self.owner:
            given["Owner"] = self.owner
        invocation = self._invoke("update" if self._state else "create", given)
        if self._state or not invocation.failed:
            self._state = given
        return invocation

    def destroy(self) -> Invocation:
        assert self._state
        return self._invoke("delete", self._state)

    def _invoke(self, action: str, given: Json) -> Invocation:
        return self._aws.function.invoke({**given, "tf": {"action": action, "prev_input": self._state}})
