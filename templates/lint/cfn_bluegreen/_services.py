"""Rules for a blue/green service's own values, and for those who name it."""

import re
from typing import Any

from ._intrinsics import PLACEHOLDER, logical_id, sole_reference, trimmed
from ._ours import properties_of
from ._trap import MOVING, Findings, Trap
from ._wiring import (
    ASSOCIATION,
    DEPLOYMENT,
    DEPLOYMENT_GROUPS,
    INITIAL_VALUE,
    LISTENER,
    NATIVE_SERVICE,
    RULE,
    SERVICE,
    SERVICES,
    TARGET_GROUP,
    TASK_DEFINITION,
    Wiring,
)

TARGET_TYPES = {"awsvpc": "ip", "bridge": "instance", "host": "instance"}
# A change to one of these replaces the service, or takes it away from CodeDeploy.
NOT_UPDATED = ("Cluster", "DeploymentController", "LaunchType", "Role", "SchedulingStrategy", "ServiceName")
# A change to one of these gives the resource a new id. So does VpcId, but that makes another stack of it.
REPLACED_BY = {
    TARGET_GROUP: ("IpAddressType", "Name", "Port", "Protocol", "ProtocolVersion", "TargetType"),
    "AWS::EC2::SecurityGroup": ("GroupDescription", "GroupName"),
}
UNVERSIONED_SSM_REFERENCE = re.compile(r"\{\{resolve:ssm:[^:{}]+\}\}")


class ChangingTaskDefinition(Trap):
    id = "W9504"
    shortdesc = "A CODE_DEPLOY service's task definition can change"
    description = "CloudFormation cannot update the task definition of a service that CodeDeploy controls"
    types = (NATIVE_SERVICE,)

    def check(self, wiring: Wiring, name: str) -> Findings:
        if not wiring.is_under_codedeploy(name):
            return
        if sources := _changing(wiring, properties_of(wiring.resources[name]).get("TaskDefinition")):
            yield (
                (name, "Properties", "TaskDefinition"),
                f"A change of {sources} will fail the update of {name}. Pass it through a {INITIAL_VALUE} "
                f"and release with {DEPLOYMENT} (with LiveImages: Keep if a pipeline releases the images), "
                f"or use {SERVICE}. {MOVING}",
            )


class ChangingSetting(Trap):
    id = "W9508"
    shortdesc = "Another value of a CODE_DEPLOY service can change"
    description = "CloudFormation is reported to fail every update of a service that CodeDeploy controls"
    types = (NATIVE_SERVICE,)

    def check(self, wiring: Wiring, name: str) -> Findings:
        if not wiring.is_under_codedeploy(name):
            return
        for key, value in properties_of(wiring.resources[name]).items():
            if key not in ("TaskDefinition", *NOT_UPDATED) and (sources := _changing(wiring, value)):
                yield (
                    (name, "Properties", key),
                    f"A change of {sources} can fail the update of {name}, through its {key}. Pass the value "
                    f"through a {INITIAL_VALUE} (a list with Fn::Join and Fn::Split), or use {SERVICE}. "
                    f"{MOVING}",
                )


class TargetType(Trap):
    id = "W9506"
    shortdesc = "A target type does not fit the network mode"
    description = "awsvpc needs target groups of type ip; bridge and host need instance"
    types = SERVICES

    def check(self, wiring: Wiring, name: str) -> Findings:
        if not wiring.is_blue_green(name):
            return
        modes = {wiring.literal(each, "NetworkMode", "bridge") for each in wiring.task_definitions(name)}
        for mode in modes & TARGET_TYPES.keys():
            pair = wiring.paired_with(wiring.starts_in(name))
            for group in sorted(pair.intersection(wiring.of_type(TARGET_GROUP))):
                kind = wiring.literal(group, "TargetType", "instance")
                if kind and kind != TARGET_TYPES[mode]:
                    yield (
                        (group,),
                        f"{group} has TargetType {kind}, but {name} uses network mode {mode}, which needs "
                        f"{TARGET_TYPES[mode]}",
                    )


class ServiceName(Trap):
    id = "W9509"
    shortdesc = "A service name is not that of the pair's service"
    description = "The live group and the deployments would be looked up on another service, or on none"
    types = (LISTENER, RULE, ASSOCIATION, *DEPLOYMENT_GROUPS)

    def check(self, wiring: Wiring, name: str) -> Findings:
        services = wiring.naming(wiring.pair_of(name), *SERVICES)
        if not services:
            return
        given = wiring.values(name, "ECSService.ServiceName") + wiring.values(name, "ECSServices.ServiceName")
        for value in given:
            if all(_names_another(wiring, value, each) for each in services):
                yield (
                    (name,),
                    f"{name} names the service {_pattern(value) or sole_reference(value)}, but its target "
                    f"groups belong to {services[0]}. {_advice_to_name(wiring, services[0])}",
                )


def _changing(wiring: Wiring, value: Any) -> str:
    """What can give the value a new result with no edit to it, as words for a message."""
    inputs = wiring.inputs(value)
    for name in inputs.intersection(wiring.of_type(*REPLACED_BY)):
        resource = wiring.resources[name]
        inputs |= wiring.inputs([properties_of(resource).get(key) for key in REPLACED_BY[resource["Type"]]])
    sources = [each for each in sorted(inputs) if _can_change(wiring, each)]
    return " or ".join(sources + UNVERSIONED_SSM_REFERENCE.findall(str(value)))


def _can_change(wiring: Wiring, name: str) -> bool:
    """Other resources are left out, since an ordinary update keeps their ids."""
    if name not in wiring.parameters:
        return wiring.type_of(name) in (TASK_DEFINITION, "AWS::CloudFormation::Stack")
    parameter = wiring.parameters[name]
    is_looked_up = str(parameter.get("Type")).startswith("AWS::SSM::Parameter::Value")
    return is_looked_up or len(wiring.at(parameter, "AllowedValues")) != 1


def _pattern(value: Any) -> str:
    """A name as it is written, with the placeholders of its Sub; "" for any other function."""
    if value == {"Ref": "AWS::StackName"}:
        return "${AWS::StackName}"
    text = value.get("Fn::Sub") if isinstance(value, dict) else value
    if not isinstance(text, str) or "{{resolve:" in text:
        return ""
    return trimmed(text).rpartition("/")[2]


def _names_another(wiring: Wiring, value: Any, service: str) -> bool:
    """Whether that is certain."""
    referred = logical_id(sole_reference(value) or "")
    if wiring.type_of(referred) in SERVICES:
        return referred != service
    given = _pattern(value)
    own = wiring.values(service, "ServiceName")
    if not own:  # CloudFormation then makes one up, as STACK-LOGICALID-RANDOM.
        return bool(given) and not PLACEHOLDER.search(given) and f"-{service}-" not in given
    actual = _pattern(own[0])
    if not given or not actual:
        return False
    if PLACEHOLDER.findall(given) == PLACEHOLDER.findall(actual):
        return given != actual
    return _cannot_become(given, actual) or _cannot_become(actual, given)


def _cannot_become(pattern: str, literal: str) -> bool:
    """Whatever the pattern's placeholders stand for."""
    if PLACEHOLDER.search(literal):
        return False
    fixed_parts = PLACEHOLDER.split(pattern)[::2]
    return not re.fullmatch(".*".join(map(re.escape, fixed_parts)), literal)


def _advice_to_name(wiring: Wiring, service: str) -> str:
    if wiring.values(service, "ServiceName"):
        return f"Write the ServiceName that {service} has"
    return (
        f"If {service} is running, write the name that CloudFormation gave it. Otherwise give it this "
        "ServiceName, which would replace a running service"
    )
