"""cfn-lint rules for wiring that fails late. What is not known before deploying, they let pass."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from cfnlint.rules import CloudFormationLintRule, RuleMatch
from cfnlint.template import Template

CUSTOM_FOR_NATIVE = {
    "AWS::ElasticLoadBalancingV2::Listener": "Custom::BlueGreenListener",
    "AWS::ElasticLoadBalancingV2::ListenerRule": "Custom::BlueGreenListenerRule",
}
ASSOCIATION = "Custom::TargetGroupAssociation"
DEPLOYMENT_GROUPS = ("AWS::CodeDeploy::DeploymentGroup", "Custom::EcsDeploymentGroup")
INITIAL_VALUE = "Custom::InitialValue"
TARGET_GROUP = "AWS::ElasticLoadBalancingV2::TargetGroup"
TASK_DEFINITION = "AWS::ECS::TaskDefinition"
TARGET_TYPES = {"awsvpc": "ip", "bridge": "instance", "host": "instance"}
UNKNOWN = {"Fn::Unknown": "a member of what an intrinsic function returns"}
TAGS = ("resources", "ecs", "cfn-bluegreen")


class NativeForward(CloudFormationLintRule):
    id = "W9503"
    shortdesc = "A native listener or rule forwards to a blue/green target group"
    description = "An update writes the template's target group back, though a deployment may have emptied it"
    tags = TAGS

    def match(self, cfn: Template) -> list[RuleMatch]:
        wiring = Wiring(cfn)
        paired = set().union(*wiring.pairs(), *map(wiring.served_by, wiring.services()))
        return [
            RuleMatch(
                ["Resources", name, "Type"],
                f"{name} forwards to {min(groups)}, one of a blue/green pair. Editing it after a deployment "
                f"can send all traffic to the empty group. Use {custom}",
            )
            for native, custom in CUSTOM_FOR_NATIVE.items()
            for name in wiring.of_type(native)
            if (groups := wiring.forwarded_to(name) & paired)
        ]


class ChangingTaskDefinition(CloudFormationLintRule):
    id = "W9504"
    shortdesc = "A CODE_DEPLOY service's task definition can change"
    description = "CloudFormation cannot update the task definition of a service that CodeDeploy controls"
    tags = TAGS

    def match(self, cfn: Template) -> list[RuleMatch]:
        wiring = Wiring(cfn)
        changing = {*wiring.of_type(TASK_DEFINITION), *cfn.get_parameters_valid()}
        return [
            RuleMatch(
                ["Resources", service, "Properties", "TaskDefinition"],
                f"A change of {min(sources)} will fail the update of {service}. Pass it through a "
                f"{INITIAL_VALUE}, and release with Custom::EcsDeployment",
            )
            for service in wiring.services()
            if (sources := wiring.sources_under_codedeploy(service, changing))
        ]


class ServiceBeforeListener(CloudFormationLintRule):
    id = "W9505"
    shortdesc = "A CODE_DEPLOY service does not wait for its listener"
    description = "ECS refuses a target group that no listener or rule uses yet"
    tags = TAGS

    def match(self, cfn: Template) -> list[RuleMatch]:
        wiring = Wiring(cfn)
        return [
            RuleMatch(
                ["Resources", service],
                f"{service} may be created before {group} has a load balancer. Add DependsOn: {routes[0]}",
            )
            for service in wiring.services()
            for group in sorted(wiring.served_by(service))
            if (routes := wiring.attaching(group)) and not wiring.prerequisites(service) & set(routes)
        ]


class TargetType(CloudFormationLintRule):
    id = "W9506"
    shortdesc = "A target type does not fit the network mode"
    description = "awsvpc needs target groups of type ip; bridge and host need instance"
    tags = TAGS

    def match(self, cfn: Template) -> list[RuleMatch]:
        wiring = Wiring(cfn)
        return [match for service in wiring.services() for match in self._misfits(wiring, service)]

    def _misfits(self, wiring: "Wiring", service: str) -> Iterator[RuleMatch]:
        mode = wiring.network_mode(service)
        if mode not in TARGET_TYPES:
            return
        for group in sorted(
            wiring.with_partners(wiring.served_by(service)) & {*wiring.of_type(TARGET_GROUP)}
        ):
            kind = wiring.literal(group, "TargetType", "instance")
            if kind and kind != TARGET_TYPES[mode]:
                yield RuleMatch(
                    ["Resources", group],
                    f"{group} has TargetType {kind}, but {service} uses network mode {mode}, which needs "
                    f"{TARGET_TYPES[mode]}",
                )


class Wiring:
    """How a template's resources refer to each other."""

    def __init__(self, cfn: Template) -> None:
        self._resources: dict[str, Any] = cfn.get_resources()

    def of_type(self, *types: str) -> list[str]:
        wanted = {each.lower() for each in types}
        return [name for name, each in self._resources.items() if str(each.get("Type")).lower() in wanted]

    def values(self, name: str, path: str) -> list[Any]:
        return _values(self._resources[name], f"Properties.{path}")

    def literal(self, name: str, path: str, default: str = "") -> str:
        """A property's text, or "" when that is not known before deploying."""
        values = self.values(name, path) or [default]
        return values[0] if len(values) == 1 and isinstance(values[0], str) else ""

    def services(self) -> list[str]:
        services = self.of_type("AWS::ECS::Service")
        return [each for each in services if "CODE_DEPLOY" in self.values(each, "DeploymentController.Type")]

    def sources_under_codedeploy(self, service: str, among: set[str]) -> set[str]:
        """What its task definition is made from. One condition may choose both that and the controller."""
        branches = [_references(each) & among for each in self.values(service, "TaskDefinition")]
        is_conditional = "Fn::If" in str(self._resources[service]["Properties"].get("DeploymentController"))
        return set() if is_conditional and not all(branches) else set().union(*branches)

    def network_mode(self, service: str) -> str:
        sources = _references(self.values(service, "TaskDefinition"))
        for initial in sources & {*self.of_type(INITIAL_VALUE)}:
            sources |= _references(self.values(initial, "Value"))
        definitions = sources & {*self.of_type(TASK_DEFINITION)}
        modes = {self.literal(each, "NetworkMode", "bridge") for each in definitions}
        return modes.pop() if len(modes) == 1 else ""

    def served_by(self, service: str) -> set[str]:
        return self._groups(self.values(service, "LoadBalancers.TargetGroupArn"))

    def forwarded_to(self, route: str) -> set[str]:
        actions = self.values(route, "DefaultActions") + self.values(route, "Actions")
        weighted = _values(actions, "ForwardConfig.TargetGroups")
        return self._groups(_values(actions + weighted, "TargetGroupArn"))

    def pairs(self) -> list[set[str]]:
        in_group = "LoadBalancerInfo.TargetGroupPairInfoList.TargetGroups.Name"
        holders = self.of_type(ASSOCIATION, *CUSTOM_FOR_NATIVE.values(), *DEPLOYMENT_GROUPS)
        return [
            self._groups(self.values(each, "TargetGroupArns") + self.values(each, in_group))
            for each in holders
        ]

    def with_partners(self, groups: set[str]) -> set[str]:
        return groups.union(*(pair for pair in self.pairs() if pair & groups))

    def attaching(self, group: str) -> list[str]:
        """The resources that put a group behind a load balancer."""
        pair = self.with_partners({group})
        return [
            *(each for each in self.of_type(*CUSTOM_FOR_NATIVE) if group in self.forwarded_to(each)),
            *(each for each in self.of_type(*CUSTOM_FOR_NATIVE.values()) if pair & self.forwarded_to(each)),
        ]

    def prerequisites(self, name: str) -> set[str]:
        found: set[str] = set()
        pending = {name}
        while pending:
            resource = self._resources[pending.pop()]
            direct = _references([resource.get("Properties"), resource.get("Metadata")])
            direct |= {*map(str, _values(resource, "DependsOn"))}
            pending |= (direct & self._resources.keys()) - found
            found |= direct
        return found

    def _groups(self, values: Iterable[Any]) -> set[str]:
        """A group is known by its logical id or its parameter, or failing those by its name or its export."""
        by_name = {
            str(name): each for each in self.of_type(TARGET_GROUP) for name in self.values(each, "Name")
        }
        groups = set()
        for value in values:
            if isinstance(value, str):
                if name := re.sub(r".*targetgroup/([^/]+).*", r"\1", value.strip()):
                    groups.add(by_name.get(name, name))
            elif value is not UNKNOWN:
                groups.add(by_name.get(str(value)) or _sole_reference(value) or str(value))
        return groups


def _alternatives(value: Any) -> list[Any]:
    """The items of a list and the branches of an Fn::If; or else the value itself."""
    if isinstance(value, dict) and isinstance(value.get("Fn::If"), list):
        value = value["Fn::If"][1:]
    if isinstance(value, list):
        return [each for item in value for each in _alternatives(item)]
    return [] if value in (None, {"Ref": "AWS::NoValue"}) else [value]


def _values(start: Any, path: str) -> list[Any]:
    """All that lies at a dotted path, whose names match in any letter case."""
    found = _alternatives(start)
    for name in path.lower().split("."):
        members = []
        for holder in (each for each in found if isinstance(each, dict)):
            members += [value for key, value in holder.items() if str(key).strip().lower() == name]
            if "Ref" in holder or any(str(key).startswith("Fn::") for key in holder):
                members.append(UNKNOWN)
        found = _alternatives(members)
    return found


def _sole_reference(value: Any) -> str | None:
    """The name behind a Ref, a GetAtt or a Sub of nothing else."""
    if not isinstance(value, dict):
        return None
    is_sole = (
        "Ref" in value or "Fn::GetAtt" in value or re.fullmatch(r"\$\{[^}]+\}", str(value.get("Fn::Sub")))
    )
    return min(_references(value), default=None) if is_sole else None


def _references(value: Any) -> set[str]:
    """The resources and parameters that a value is made from."""
    if isinstance(value, list):
        return set().union(*map(_references, value))
    if not isinstance(value, dict):
        return set()
    names = [*_alternatives(value.get("Ref")), *_alternatives(value.get("Fn::GetAtt"))[:1]]
    for text in _alternatives(value.get("Fn::Sub"))[:1]:
        names += re.findall(r"\$\{([^!}]+)\}", str(text))
    return {str(name).partition(".")[0] for name in names} | _references(list(value.values()))
