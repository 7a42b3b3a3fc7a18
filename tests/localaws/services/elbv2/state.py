"""ELBv2's resources by ARN, and their tags."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

from localaws.errors import AwsError
from localaws.services.api import Json
from localaws.services.elbv2.actions import invalid
from localaws.services.elbv2.resources import Listener, LoadBalancer, Route, TargetGroup

if TYPE_CHECKING:
    from localaws.cloud import Cloud

Resource = TypeVar("Resource")

MAX_TAGS = 50
NOT_FOUND = {
    "loadbalancer": ("LoadBalancerNotFound", "load balancer"),
    "targetgroup": ("TargetGroupNotFound", "target group"),
    "listener": ("ListenerNotFound", "listener"),
    "listener-rule": ("RuleNotFound", "rule"),
}


def not_found(kind: str) -> AwsError:
    code, noun = NOT_FOUND[kind]
    return AwsError(code, f"One or more {noun}s not found")


def kind_of(arn: str) -> str:
    parts = arn.split(":", 5)
    return parts[5].partition("/")[0] if len(parts) == 6 and parts[2] == "elasticloadbalancing" else ""


def _find(resources: Mapping[str, Resource], kind: str, arn: str) -> Resource:
    if kind_of(arn) != kind:
        raise invalid(f"'{arn}' is not a valid {NOT_FOUND[kind][1]} ARN")
    if arn not in resources:
        raise not_found(kind)
    return resources[arn]


def as_pairs(values: dict[str, str]) -> list[Json]:
    return [{"Key": key, "Value": value} for key, value in values.items()]


def from_pairs(pairs: list[Json]) -> dict[str, str]:
    return {pair["Key"]: pair.get("Value", "") for pair in pairs}


def checked_tags(pairs: list[Json], existing: dict[str, str] | None = None) -> dict[str, str]:
    added = from_pairs(pairs)
    if len(added) < len(pairs):
        raise AwsError("DuplicateTagKeys", "A tag key was specified more than once")
    if any(key.lower().startswith("aws:") for key in added):
        raise invalid("Tag keys starting with 'aws:' are reserved for internal use")
    tags = (existing or {}) | added
    if len(tags) > MAX_TAGS:
        raise AwsError("TooManyTags", f"A resource cannot have more than {MAX_TAGS} tags")
    return tags


class State:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.balancers: dict[str, LoadBalancer] = {}
        self.target_groups: dict[str, TargetGroup] = {}
        self.listeners: dict[str, Listener] = {}
        self.rules: dict[str, Route] = {}  # a default rule's ARN gives its listener
        self.tags: dict[str, dict[str, str]] = {}
        self.made_at: dict[str, float] = {}  # of listeners and rules
        self.certificates_known_from: dict[str, float] = {}

        # For tests to set.
        self.unhealthy_targets: set[str] = set()
        self.stopped_instances: set[str] = set()
        self.functions_without_permission: set[str] = set()
        self.missing_certificates: set[str] = set()
        self.max_rules = 100

    def balancer(self, arn: str) -> LoadBalancer:
        return _find(self.balancers, "loadbalancer", arn)

    def target_group(self, arn: str) -> TargetGroup:
        return _find(self.target_groups, "targetgroup", arn)

    def target_group_named(self, name: str) -> TargetGroup | None:
        return next((group for group in self.target_groups.values() if group.name == name), None)

    def listener(self, arn: str) -> Listener:
        return _find(self.listeners, "listener", self._shown(arn))

    def rule(self, arn: str) -> Route:
        return _find(self.rules, "listener-rule", self._shown(arn))

    def route(self, arn: str) -> Route:
        return self.listener(arn) if kind_of(arn) == "listener" else self.rule(arn)

    def _shown(self, arn: str) -> str:
        shows_at = self.made_at.get(arn, 0) + self.cloud.switches.new_route_lag_seconds
        if self.cloud.actor == "provider" and self.cloud.now() < shows_at:
            raise not_found(kind_of(arn))
        return arn

    def _new_arn(self, path: str) -> str:
        return self.cloud.arn("elasticloadbalancing", f"{path}/{self.cloud.new_id()}")

    def _tags_of(self, arn: str) -> dict[str, str]:
        if kind_of(arn) not in NOT_FOUND:
            raise invalid(f"'{arn}' is not a valid resource ARN")
        return _find(self.tags, kind_of(arn), self._shown(arn))

    def describe_tags(self, request: Json) -> Json:
        arns = request["ResourceArns"]
        if not 1 <= len(arns) <= 20:
            raise invalid("Between 1 and 20 resource ARNs must be specified")
        return {
            "TagDescriptions": [{"ResourceArn": arn, "Tags": as_pairs(self._tags_of(arn))} for arn in arns]
        }

    def add_tags(self, request: Json) -> None:
        self.tags |= {
            arn: checked_tags(request["Tags"], self._tags_of(arn)) for arn in request["ResourceArns"]
        }

    def remove_tags(self, request: Json) -> None:
        if not request["TagKeys"]:
            raise invalid("A tag key must be specified")
        for tags in [self._tags_of(arn) for arn in request["ResourceArns"]]:
            for key in request["TagKeys"]:
                tags.pop(key, None)
