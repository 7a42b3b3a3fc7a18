"""One deployment of ECS's own blue/green, which goes through a stage at each poll or beat.

The stages and the refusals follow the ECS guide. That the production rule's weights decide where the new
tasks go is inferred from reports, in which a rewritten rule broke the alternation.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from localaws.errors import AwsError
from localaws.services.api import Json
from localaws.services.ecs.resources import Service, TaskSet
from localaws.services.elbv2.resources import Route
from localaws.services.traffic_watch import Breach

if TYPE_CHECKING:
    from localaws.cloud import Cloud

STAGES = (
    "RECONCILE_SERVICE",
    "PRE_SCALE_UP",
    "SCALE_UP",
    "POST_SCALE_UP",
    "TEST_TRAFFIC_SHIFT",
    "POST_TEST_TRAFFIC_SHIFT",
    "PRODUCTION_TRAFFIC_SHIFT",
    "POST_PRODUCTION_TRAFFIC_SHIFT",
    "BAKE_TIME",
    "CLEAN_UP",
)
ACTIVE = ("PENDING", "IN_PROGRESS", "ROLLBACK_REQUESTED", "ROLLBACK_IN_PROGRESS")
PRODUCTION, TEST = "productionListenerRule", "testListenerRule"
FAILURES_THAT_TRIP_THE_BREAKER = 3


def pair_of(entry: Json) -> tuple[str, str]:
    return entry["targetGroupArn"], entry["advancedConfiguration"]["alternateTargetGroupArn"]


def route_of(cloud: Cloud, entry: Json, role: str) -> Route | None:
    arn = entry["advancedConfiguration"].get(role)
    return cloud.elbv2.rules.get(arn) or cloud.elbv2.listeners.get(arn)


def _objection(cloud: Cloud, entry: Json) -> str | None:
    production, test = route_of(cloud, entry, PRODUCTION), route_of(cloud, entry, TEST)
    if not production:
        return "One or more rules not found"
    if len(production.shares()) != 1:
        return (
            f"{PRODUCTION} {production.arn} should have exactly one target group serving traffic but found "
            f"{len(production.shares())} target groups which are serving traffic"
        )
    for group in production.shares().keys() - pair_of(entry):
        return f"Production listener rule is forwarding traffic to unexpected target group {group}."
    attached = {*production.weights(), *(test.weights() if test else ())}
    if not production.listener.balancer.is_network and not attached.issuperset(pair_of(entry)):
        return (
            f"Both targetGroup and alternateTargetGroup must be associated with the {PRODUCTION} or {TEST}."
        )
    return None


def _production_steps(configuration: Json) -> list[tuple[float, float]]:
    """The percentages short of 100, each with the minutes for which it is held."""
    if configuration.get("strategy") == "CANARY":
        canary = configuration.get("canaryConfiguration", {})
        return [(canary.get("canaryPercent", 5), canary.get("canaryBakeTimeInMinutes", 10))]
    if configuration.get("strategy") == "LINEAR":
        linear = configuration.get("linearConfiguration", {})
        step, minutes = linear.get("stepPercent", 10), linear.get("stepBakeTimeInMinutes", 6)
        return [(step * count, minutes) for count in range(1, math.ceil(100 / step))]
    return []


@dataclass(eq=False)
class ServiceDeployment:
    cloud: Cloud
    arn: str
    source: TaskSet | None  # None for a service's first
    target: TaskSet
    configuration: Json
    created_at: float
    status: str = "PENDING"
    stage: str | None = None
    reason: str | None = None
    deadline: float | None = None
    steps_taken: int = 0

    @property
    def service(self) -> Service:
        return self.target.service

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    def lets_stack_go_on(self) -> bool:
        """CloudFormation would also sit out a canary and the bake time. Here that is left to the test."""
        if self.status in ("ROLLBACK_SUCCESSFUL", "ROLLBACK_FAILED"):
            raise AwsError("GeneralServiceException", self.reason or "")
        return not self.is_active or self.deadline is not None

    def roll_back(self, reason: str) -> None:
        self.status, self.reason, self.deadline = "ROLLBACK_REQUESTED", reason, None

    def end(self, status: str) -> None:
        self.status, self.stage, self.deadline = status, None, None

    def advance(self) -> bool:
        if self.deadline is not None and self.cloud.now() < self.deadline:
            return False
        self.deadline = None
        match self.status:
            case "PENDING":
                self._begin()
            case "IN_PROGRESS":
                return self._go_on()
            case "ROLLBACK_REQUESTED":
                self._send_traffic_back()
            case "ROLLBACK_IN_PROGRESS":
                self._retire(self.target)
                self.end("ROLLBACK_SUCCESSFUL")
            case _:
                return False
        return True

    @property
    def _entries(self) -> list[Json]:
        return list(self.target.settings["loadBalancers"])

    def _begin(self) -> None:
        self.status, self.stage = "IN_PROGRESS", STAGES[0]
        for entry in self._entries:
            if objection := _objection(self.cloud, entry):
                self.roll_back(
                    f"Service deployment rolled back because of invalid networking configuration. {objection}"
                )
                return
        for abandoned in [each for each in self.service.task_sets if each not in (self.source, self.target)]:
            self._retire(abandoned)

    def _go_on(self) -> bool:
        breaker = self.configuration.get("deploymentCircuitBreaker", {})
        if breaker.get("rollback") and self.target.failures >= FAILURES_THAT_TRIP_THE_BREAKER:
            self.roll_back(
                "Service deployment rolled back because the circuit breaker threshold was exceeded."
            )
        elif self.stage == "SCALE_UP" and not self.target.is_steady:
            return False
        elif self.stage == "PRODUCTION_TRAFFIC_SHIFT" and self._take_production_step():
            pass
        elif self.stage == STAGES[-1]:
            self.end("SUCCESSFUL")
        else:
            self._enter(STAGES[STAGES.index(self.stage or "") + 1])
        return True

    def _enter(self, stage: str) -> None:
        self.stage = stage
        if stage == "TEST_TRAFFIC_SHIFT":
            self._shift(TEST, 100)
        elif stage == "BAKE_TIME" and self.source:
            self._wait(self.configuration.get("bakeTimeInMinutes", 0))
        elif stage == "CLEAN_UP" and self.source:
            self._retire(self.source)

    def _take_production_step(self) -> bool:
        steps = [*(_production_steps(self.configuration) if self.source else []), (100, 0)]
        if self.steps_taken == len(steps):
            return False
        percent, minutes = steps[self.steps_taken]
        self._shift(PRODUCTION, round(percent))
        self.steps_taken += 1
        self._wait(minutes)
        return True

    def _wait(self, minutes: float) -> None:
        self.deadline = self.cloud.now() + 60 * minutes if minutes else None

    def _send_traffic_back(self) -> None:
        if not self.source or self.source not in self.service.task_sets:
            self.end("ROLLBACK_FAILED")
            return
        self.status = "ROLLBACK_IN_PROGRESS"
        self.cloud.ecs.promote(self.source)
        self.service.settings["taskDefinition"] = self.source.definition.arn
        if STAGES.index(self.stage or STAGES[0]) >= STAGES.index("TEST_TRAFFIC_SHIFT"):
            self._shift(TEST, 0)
            self._shift(PRODUCTION, 0)

    def _shift(self, role: str, percent: int) -> None:
        """Gives the new tasks so much of a rule's traffic."""
        for entry in self._entries:
            route, (new, old) = route_of(self.cloud, entry, role), pair_of(entry)
            if not route:
                continue
            weights = {old: 100 - percent, new: percent}
            if route.listener.balancer.is_network and percent in (0, 100):
                weights = {new if percent else old: 1}
            self.cloud.elbv2.set_weights(route, weights)

    def _retire(self, task_set: TaskSet) -> None:
        """ECS does not look at the weights first, so whoever has rewritten the rule loses its traffic."""
        self.cloud.ecs.remove_task_set(task_set)
        for entry in self._entries:
            route = route_of(self.cloud, entry, PRODUCTION)
            for arn in task_set.target_groups:
                group = self.cloud.elbv2.target_groups[arn]
                if (
                    route
                    and arn in route.shares()
                    and not group.registered()
                    and self.service.count("RUNNING")
                ):
                    breach = Breach("ecs", route.arn, group.name, self.service.name, self.cloud.now())
                    self.cloud.breaches.append(breach)
