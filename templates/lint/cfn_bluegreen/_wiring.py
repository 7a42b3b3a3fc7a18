"""How a template's services, target groups, listeners and deployment groups refer to each other."""

import re
from typing import Any

from cfnlint.template import Template

from ._intrinsics import logical_id, sole_reference, trimmed
from ._reader import UNKNOWN, Reader

NATIVE_LISTENER = "AWS::ElasticLoadBalancingV2::Listener"
NATIVE_RULE = "AWS::ElasticLoadBalancingV2::ListenerRule"
NATIVE_SERVICE = "AWS::ECS::Service"
TARGET_GROUP = "AWS::ElasticLoadBalancingV2::TargetGroup"
TASK_DEFINITION = "AWS::ECS::TaskDefinition"

ASSOCIATION = "Custom::TargetGroupAssociation"
DEPLOYMENT = "Custom::EcsDeployment"
INITIAL_VALUE = "Custom::InitialValue"
LISTENER = "Custom::BlueGreenListener"
RULE = "Custom::BlueGreenListenerRule"
SERVICE = "Custom::BlueGreenService"

DEPLOYMENT_GROUPS = ("AWS::CodeDeploy::DeploymentGroup", "Custom::EcsDeploymentGroup")
LISTENERS = (NATIVE_LISTENER, LISTENER)
RULES = (NATIVE_RULE, RULE)
ROUTES = (*LISTENERS, *RULES)
SERVICES = (NATIVE_SERVICE, SERVICE)
PAIR_HOLDERS = (LISTENER, RULE, ASSOCIATION, *DEPLOYMENT_GROUPS, *SERVICES)

ANCHOR_ADDRESS = "192.0.2.0/32"
PAIR_INFO = "LoadBalancerInfo.TargetGroupPairInfoList"


class Wiring(Reader):
    """A thing is known by its logical id, or failing that by its parameter, its name or its expression."""

    def __init__(self, cfn: Template) -> None:
        super().__init__(cfn)
        self._groups_by_name = {
            str(name): each for each in self.of_type(TARGET_GROUP) for name in self.values(each, "Name")
        }
        # Read across every branch, so that a search need not decide the conditions of unrelated resources.
        self._mentioned = {name: self._groups_of(name) for name in self.of_type(*ROUTES, *PAIR_HOLDERS)}

    def identities(self, values: list[Any], *types: str) -> set[str]:
        """What values stand for. A resource of one of those types is the same by any of its attributes."""
        return {self._identity(value, types) for value in self._unwrapped(values)}

    def _unwrapped(self, values: list[Any]) -> list[Any]:
        """With each reference to a Custom::InitialValue replaced by that resource's Value."""
        found = []
        for value in values:
            name = logical_id(sole_reference(value) or "")
            found += self.values(name, "Value") if self.type_of(name) == INITIAL_VALUE else [value]
        return found

    def is_under_codedeploy(self, service: str) -> bool:
        controllers = self.values(service, "DeploymentController.Type")
        return self.type_of(service) == SERVICE or "CODE_DEPLOY" in controllers

    def ecs_balancers(self, service: str) -> list[Any]:
        """The items of LoadBalancers that ECS's own blue/green shifts."""
        if self.is_under_codedeploy(service):
            return []
        balancers = self.values(service, "LoadBalancers")
        shifted = [each for each in balancers if self._groups(self._alternates(each))]
        if shifted and self.literal(service, "DeploymentConfiguration.Strategy", "ROLLING") == "ROLLING":
            return []
        return shifted

    def is_blue_green(self, service: str) -> bool:
        return self.is_under_codedeploy(service) or bool(self.ecs_balancers(service))

    def starts_in(self, service: str) -> set[str]:
        return self._groups(self.values(service, "LoadBalancers.TargetGroupArn"))

    def balanced_by(self, balancer: Any) -> set[str]:
        """The groups in one item of a service's LoadBalancers."""
        return self._groups(self.at(balancer, "TargetGroupArn") + self._alternates(balancer))

    def forwarded_to(self, route: str) -> set[str]:
        actions = self.values(route, "DefaultActions") + self.values(route, "Actions")
        weighted = self.at(actions, "ForwardConfig.TargetGroups")
        return self._groups(self.at(actions + weighted, "TargetGroupArn"))

    def gets_traffic_from(self, route: str) -> set[str]:
        """Not a group at weight 0, and none behind a rule that is there only to attach it."""
        if self.values(route, "Conditions.SourceIpConfig.Values") == [ANCHOR_ADDRESS]:
            return set()
        actions = self.values(route, "DefaultActions") + self.values(route, "Actions")
        weighted = self.at(actions, "ForwardConfig.TargetGroups")
        with_weight = [each for each in weighted if self.at(each, "Weight") not in ([0], ["0"])]
        return self._groups(self.at(actions + with_weight, "TargetGroupArn"))

    def listeners_of(self, route: str) -> set[str]:
        if self.type_of(route) in LISTENERS:
            return {route}
        return self.identities(self.values(route, "ListenerArn"), *LISTENERS)

    def pair_of(self, holder: str) -> set[str]:
        """The pair that one of our routes, an association or a deployment group names."""
        names = self.values(holder, f"{PAIR_INFO}.TargetGroups.Name")
        return self._groups(self.values(holder, "TargetGroupArns") + names)

    def paired_with(self, groups: set[str]) -> set[str]:
        """All that is known of the blue/green pairs that those groups are in."""
        pairs = [pair for holder in self.naming(groups, *PAIR_HOLDERS) for pair in self._pairs_in(holder)]
        return set().union(*(pair for pair in pairs if pair & groups))

    def naming(self, groups: set[str], *types: str) -> list[str]:
        """The resources of those types that exist and name one of the groups."""
        candidates = [each for each in self.of_type(*types) if self._mentioned[each] & groups]
        return [each for each in candidates if self.exists(each) and self._groups_of(each) & groups]

    def task_definitions(self, name: str) -> set[str]:
        """Those of this template that a service or a deployment runs."""
        named = self.identities(self.values(name, "TaskDefinition"), TASK_DEFINITION)
        return {each for each in named if self.type_of(each) == TASK_DEFINITION}

    def _pairs_in(self, holder: str) -> list[set[str]]:
        if self.type_of(holder) not in SERVICES:
            return [self.pair_of(holder)]
        if self.is_under_codedeploy(holder):
            return [{group} for group in self.starts_in(holder)]
        return [self.balanced_by(each) for each in self.ecs_balancers(holder)]

    def _groups_of(self, name: str) -> set[str]:
        if self.type_of(name) in SERVICES:
            return self.balanced_by(self.values(name, "LoadBalancers"))
        return self.pair_of(name) | self.forwarded_to(name)

    def _alternates(self, balancer: Any) -> list[Any]:
        return self.at(balancer, "AdvancedConfiguration.AlternateTargetGroupArn")

    def _groups(self, values: list[Any]) -> set[str]:
        groups = set()
        for value in self._unwrapped(values):
            if isinstance(value, str):
                name = re.sub(r".*targetgroup/([^/]+).*", r"\1", trimmed(value))
                groups.add(self._groups_by_name.get(name, name))
            elif value is not UNKNOWN:
                groups.add(self._groups_by_name.get(str(value)) or self._identity(value, (TARGET_GROUP,)))
        return groups

    def _identity(self, value: Any, types: tuple[str, ...]) -> str:
        reference = sole_reference(value)
        if not reference:
            return trimmed(str(value))
        return logical_id(reference) if self.type_of(logical_id(reference)) in types else reference
