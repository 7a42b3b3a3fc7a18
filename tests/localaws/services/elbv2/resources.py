"""What ELBv2 holds, and how each thing reads back."""

from __future__ import annotations

from dataclasses import dataclass, field

from localaws.services.api import Json, clone

TargetKey = tuple[str, int | None]

HEALTH_REASONS = {
    "initial": ("Elb.RegistrationInProgress", "Target registration is in progress"),
    "unhealthy": ("Target.ResponseCodeMismatch", "Health checks failed with these codes: [500]"),
    "unused": ("Target.NotInUse", "Target group is not configured to receive traffic from the load balancer"),
    "draining": ("Target.DeregistrationInProgress", "Target deregistration is in progress"),
    "unavailable": ("Target.HealthCheckDisabled", "Health checks are not enabled for this target"),
}


@dataclass(eq=False)
class LoadBalancer:
    arn: str
    name: str
    settings: Json
    attributes: dict[str, str] = field(default_factory=dict)
    listeners: list[Listener] = field(default_factory=list)

    @property
    def is_network(self) -> bool:
        return bool(self.settings["Type"] == "network")

    def routes(self) -> list[Route]:
        return [route for listener in self.listeners for route in listener.routes()]

    def describe(self) -> Json:
        return {"LoadBalancerArn": self.arn, "LoadBalancerName": self.name, **self.settings}


@dataclass(eq=False)
class Target:
    description: Json
    fails_checks: bool = False
    checked: str | None = None  # the latest health check's verdict
    first_check_at: float | None = None  # known once the group is on a listener
    answers_from: float = 0  # when its task has booted
    draining_until: float | None = None
    of_ecs: bool = False


@dataclass(eq=False)
class TargetGroup:
    arn: str
    name: str
    settings: Json
    attributes: dict[str, str]
    targets: dict[TargetKey, Target] = field(default_factory=dict)
    used_by: dict[str, Route] = field(default_factory=dict)
    # What LoadBalancerArns shows while it lags, and for how many more reads.
    stale_balancers: list[str] = field(default_factory=list)
    stale_reads: int = 0

    @property
    def balancer(self) -> LoadBalancer | None:
        return next((route.listener.balancer for route in self.used_by.values()), None)

    @property
    def is_sticky(self) -> bool:
        return self.attributes.get("stickiness.enabled") == "true"

    def balancer_arns(self) -> list[str]:
        if self.stale_reads:
            return self.stale_balancers
        return [self.balancer.arn] if self.balancer else []

    def registered(self) -> dict[TargetKey, Target]:
        return {key: target for key, target in self.targets.items() if target.draining_until is None}

    def state_of(self, target: Target) -> str:
        if target.draining_until is not None:
            return "draining"
        if not self.used_by:
            return "unused"
        if not self.settings["HealthCheckEnabled"]:
            return "unavailable"
        return target.checked or "initial"

    def describe_health(self, target: Target) -> Json:
        state = self.state_of(target)
        reason, description = HEALTH_REASONS.get(state, (None, None))
        port = self.settings.get("HealthCheckPort")
        return {
            "Target": target.description,
            "HealthCheckPort": str(target.description["Port"]) if port == "traffic-port" else port,
            "TargetHealth": {"State": state, "Reason": reason, "Description": description},
        }

    def describe(self) -> Json:
        identity = {"TargetGroupArn": self.arn, "TargetGroupName": self.name}
        return {**identity, **self.settings, "LoadBalancerArns": self.balancer_arns()}


class Route:
    """A list of actions: a listener's default one, or a rule's."""

    listener: Listener

    def __init__(self, arn: str) -> None:
        self.arn = arn
        self.actions: list[Json] = []

    def weights(self) -> dict[str, int]:
        return weights_of(self.actions)

    def shares(self) -> dict[str, float]:
        weights = self.weights()
        return {arn: 100 * weight / sum(weights.values()) for arn, weight in weights.items() if weight}

    def describe_actions(self) -> list[Json]:
        described: list[Json] = clone(self.actions)
        for action in described:
            action.get("AuthenticateOidcConfig", {}).pop("ClientSecret", None)
            groups = action.get("ForwardConfig", {}).get("TargetGroups", [])
            if len(groups) == 1:
                action["TargetGroupArn"] = groups[0]["TargetGroupArn"]
        return described

    def comparable_actions(self) -> list[Json]:
        """Weights of 1 and 0 mean the same as 0 and 100 the other way round."""
        actions: list[Json] = clone(self.actions)
        shares = self.shares()
        for action in actions:
            if forward := action.get("ForwardConfig"):
                forward["TargetGroups"] = {arn: shares.get(arn, 0) for arn in self.weights()}
        return actions


class Listener(Route):
    def __init__(self, arn: str, balancer: LoadBalancer, settings: Json, default_rule_id: str) -> None:
        super().__init__(arn)
        self.listener = self
        self.balancer = balancer
        self.settings = settings
        self.attributes: dict[str, str] = {}
        self.rules: dict[int, Rule] = {}
        self.default_rule_arn = self.rule_arn(default_rule_id)

    def rule_arn(self, rule_id: str) -> str:
        return f"{self.arn.replace(':listener/', ':listener-rule/')}/{rule_id}"

    def routes(self) -> list[Route]:
        """In the order in which they are tried."""
        return [*(self.rules[priority] for priority in sorted(self.rules)), self]

    def describe(self) -> Json:
        identity = {"ListenerArn": self.arn, "LoadBalancerArn": self.balancer.arn}
        return {**identity, **self.settings, "DefaultActions": self.describe_actions()}


class Rule(Route):
    def __init__(self, arn: str, listener: Listener, priority: int) -> None:
        super().__init__(arn)
        self.listener = listener
        self.priority = priority
        self.conditions: list[Json] = []
        self.transforms: list[Json] = []


def describe_as_rule(route: Route) -> Json:
    if isinstance(route, Rule):
        arn, priority, conditions, transforms = (
            route.arn,
            str(route.priority),
            route.conditions,
            route.transforms,
        )
    else:
        arn, priority, conditions, transforms = route.listener.default_rule_arn, "default", [], []
    return {
        "RuleArn": arn,
        "Priority": priority,
        "Conditions": conditions,
        "Actions": route.describe_actions(),
        "IsDefault": priority == "default",
        "Transforms": transforms,
    }


def weights_of(actions: list[Json]) -> dict[str, int]:
    groups = (
        group for action in actions for group in action.get("ForwardConfig", {}).get("TargetGroups", [])
    )
    return {group["TargetGroupArn"]: group.get("Weight", 1) for group in groups}
