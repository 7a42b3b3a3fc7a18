"""Target groups, their targets and health checks."""

import ipaddress
import re

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json
from localaws.services.elbv2.actions import invalid
from localaws.services.elbv2.resources import Target, TargetGroup, TargetKey
from localaws.services.elbv2.state import State, as_pairs, checked_tags, from_pairs, not_found

MAX_TARGETS = {"instance": 1000, "ip": 1000, "lambda": 1, "alb": 1}
ID_PATTERNS = {
    "instance": r"i-([0-9a-f]{8}|[0-9a-f]{17})",
    "lambda": r"arn:[\w-]+:lambda:[\w-]+:\d{12}:function:.+",
    "alb": r"arn:[\w-]+:elasticloadbalancing:[\w-]+:\d{12}:loadbalancer/app/.+",
}
PRIVATE_NETWORKS = [
    ipaddress.ip_network(cidr) for cidr in ("10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16")
]
VPC_NETWORK = ipaddress.ip_network("10.0.0.0/16")
ZONE = "a"
DEFAULT_ATTRIBUTES = {"stickiness.enabled": "false", "deregistration_delay.timeout_seconds": "300"}


def _default_settings(request: Json) -> Json:
    settings: Json = {"TargetType": "instance", "IpAddressType": "ipv4", "HealthCheckIntervalSeconds": 30}
    if request.get("TargetType") == "lambda":
        return settings | {"HealthCheckEnabled": False}
    for name in ("Protocol", "Port", "VpcId"):
        if name not in request:
            raise invalid(f"A {name} must be specified")
    protocol = request["Protocol"] if request["Protocol"] in ("HTTP", "HTTPS") else "TCP"
    return settings | {
        "HealthCheckEnabled": True,
        "HealthCheckPort": "traffic-port",
        "HealthCheckProtocol": protocol,
    }


def _key(group: TargetGroup, target: Json) -> TargetKey:
    return target["Id"], target.get("Port", group.settings.get("Port"))


def _checked_address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        raise invalid(f"The IP address '{text}' is not a valid IP address") from None
    if address.version == 4 and not any(address in network for network in PRIVATE_NETWORKS):
        raise invalid(f"The IP address '{text}' is not in a private range")
    return address


def _check_id(group: TargetGroup, target: Json) -> None:
    kind = group.settings["TargetType"]
    if kind == "ip":
        _checked_address(target["Id"])
    elif not re.fullmatch(ID_PATTERNS[kind], target["Id"]):
        noun = {"instance": "instances", "lambda": "functions", "alb": "Application Load Balancers"}[kind]
        raise invalid(f"The following targets are not valid {noun}: '{target['Id']}'")
    if kind == "lambda" and "Port" in target:
        raise invalid("A port cannot be specified for a target of type 'lambda'")


class TargetGroups(State):
    def create_target_group(self, request: Json) -> Json:
        name = request["Name"]
        if not re.fullmatch(r"(?!-)[A-Za-z0-9-]{1,32}(?<!-)", name):
            raise invalid(f"Target group name '{name}' must be 1 to 32 letters, digits or inner hyphens")
        settings = _default_settings(request) | api.members_of("elbv2", "TargetGroup", request)
        group = self.target_group_named(name)
        if group and group.settings != settings:
            message = f"A target group with the same name '{name}' exists, but with different settings"
            raise AwsError("DuplicateTargetGroupName", message)
        if not group:
            group = TargetGroup(
                self._new_arn(f"targetgroup/{name}"), name, settings, dict(DEFAULT_ATTRIBUTES)
            )
            self.tags[group.arn] = checked_tags(request.get("Tags", []))
            self.target_groups[group.arn] = group
        return {"TargetGroups": [group.describe()]}

    def modify_target_group(self, request: Json) -> Json:
        group = self.target_group(request.pop("TargetGroupArn"))
        group.settings |= request
        return {"TargetGroups": [group.describe()]}

    def delete_target_group(self, request: Json) -> None:
        arn = request["TargetGroupArn"]
        if arn in self.target_groups and self.target_groups[arn].used_by:
            raise AwsError(
                "ResourceInUse", f"Target group '{arn}' is currently in use by a listener or a rule"
            )
        self.target_groups.pop(arn, None)
        self.tags.pop(arn, None)

    def describe_target_groups(self, request: Json) -> Json:
        groups = self._selected_groups(request)
        described = [group.describe() for group in groups]
        for group in groups:
            group.stale_reads = max(group.stale_reads - 1, 0)
        return {"TargetGroups": described}

    def _selected_groups(self, request: Json) -> list[TargetGroup]:
        if len(api.pick(request, ("LoadBalancerArn", "TargetGroupArns", "Names"))) > 1:
            raise invalid("Only one of a load balancer ARN, target group ARNs and names can be specified")
        if "LoadBalancerArn" in request:
            balancer = self.balancer(request["LoadBalancerArn"])
            return [group for group in self.target_groups.values() if group.balancer is balancer]
        wanted = {self.target_group(arn) for arn in request.get("TargetGroupArns", [])}
        for name in request.get("Names", []):
            group = self.target_group_named(name)
            if not group:
                raise not_found("targetgroup")
            wanted.add(group)
        # AWS does not promise the order of the request.
        return [group for group in reversed(self.target_groups.values()) if group in wanted or not wanted]

    def describe_target_group_attributes(self, request: Json) -> Json:
        return {"Attributes": as_pairs(self.target_group(request["TargetGroupArn"]).attributes)}

    def modify_target_group_attributes(self, request: Json) -> Json:
        self.target_group(request["TargetGroupArn"]).attributes |= from_pairs(request["Attributes"])
        return self.describe_target_group_attributes(request)

    def register_targets(self, request: Json) -> None:
        group = self.target_group(request["TargetGroupArn"])
        if not request["Targets"]:
            raise invalid("At least one target must be specified")
        for target in request["Targets"]:
            _check_id(group, target)
            self._check_reachable(group, target)
        keys = {_key(group, target) for target in request["Targets"]} | set(group.registered())
        if len(keys) > (limit := MAX_TARGETS[group.settings["TargetType"]]):
            raise AwsError("TooManyTargets", f"Up to '{limit}' targets can be registered in '{group.arn}'")
        for target in request["Targets"]:
            self.add_target(group, target)

    def _check_reachable(self, group: TargetGroup, target: Json) -> None:
        kind, name = group.settings["TargetType"], target["Id"]
        if kind in ("instance", "alb") and "AvailabilityZone" in target:
            raise invalid(f"An Availability Zone cannot be specified for a target of type '{kind}'")
        if kind == "ip" and "AvailabilityZone" not in target:
            address = _checked_address(name)
            if address.version == 4 and address not in VPC_NETWORK:
                raise invalid(
                    f"The Availability Zone is required for IP address '{name}', which is outside the VPC"
                )
        if name in self.stopped_instances:
            message = f"The following targets are not in a running state and cannot be registered: '{name}'"
            raise AwsError("InvalidTarget", message)
        if name in self.functions_without_permission:
            message = f"elasticloadbalancing principal does not have permission to invoke {name}"
            raise AwsError("AccessDenied", f"{message} from target group {group.arn}", 403)

    def add_target(self, group: TargetGroup, description: Json) -> Target:
        key = _key(group, description)
        if key not in group.targets or group.targets[key].draining_until is not None:
            zone = {"ip": self.cloud.region + ZONE, "lambda": "all"}.get(group.settings["TargetType"])
            group.targets[key] = Target({"AvailabilityZone": zone, **description, "Port": key[1]})
        return group.targets[key]

    def deregister_targets(self, request: Json) -> None:
        group = self.target_group(request["TargetGroupArn"])
        if not request["Targets"]:
            raise invalid("At least one target must be specified")
        for target in request["Targets"]:
            _check_id(group, target)
        with self.cloud.watch.removing_targets([group.arn]):
            for target in request["Targets"]:
                if registered := group.targets.get(_key(group, target)):
                    self.drain(group, registered)

    def drain(self, group: TargetGroup, target: Target) -> None:
        delay = int(group.attributes["deregistration_delay.timeout_seconds"])
        if target.draining_until is None:
            target.draining_until = self.cloud.now() + (
                0 if group.settings["TargetType"] == "lambda" else delay
            )

    def describe_target_health(self, request: Json) -> Json:
        group = self.target_group(request["TargetGroupArn"])
        self._forget_drained(group)
        keys = [_key(group, target) for target in request.get("Targets", [])] or list(group.targets)
        return {"TargetHealthDescriptions": [self._health(group, key) for key in keys]}

    def _health(self, group: TargetGroup, key: TargetKey) -> Json:
        if key in group.targets:
            return group.describe_health(group.targets[key])
        description = "Target is not registered to the target group"
        health = {"State": "unused", "Reason": "Target.NotRegistered", "Description": description}
        return {"Target": {"Id": key[0], "Port": key[1]}, "TargetHealth": health}

    def _forget_drained(self, group: TargetGroup) -> None:
        now = self.cloud.now()
        for key, target in list(group.targets.items()):
            if target.draining_until is not None and target.draining_until <= now:
                del group.targets[key]

    def tick(self) -> bool:
        moved = False
        for group in self.target_groups.values():
            moved |= group.stale_reads > 0
            group.stale_reads = max(group.stale_reads - 1, 0)
            for (name, _), target in group.registered().items():
                moved |= self._check_health(group, name, target)
        return moved

    def _check_health(self, group: TargetGroup, name: str, target: Target) -> bool:
        """Says whether the verdict has changed, or will with time."""
        before, now = target.checked, self.cloud.now()
        if not group.used_by:
            target.checked = target.first_check_at = None
            return before is not None
        if target.first_check_at is None:
            target.first_check_at = now + self._seconds_to_first_check(group)
        if now < target.first_check_at:
            return True
        is_booting = now < target.answers_from
        is_failing = is_booting or target.fails_checks or name in self.unhealthy_targets
        target.checked = "unhealthy" if is_failing else "healthy"
        return is_booting or target.checked != before

    def _seconds_to_first_check(self, group: TargetGroup) -> float:
        timing = self.cloud.timing
        if group.balancer and group.balancer.is_network:
            return timing.nlb_registration + timing.first_health_check
        return timing.first_health_check
