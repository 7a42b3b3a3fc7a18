"""What CodeDeploy demands of a group's listeners, and what it writes to them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from localaws.services.api import Json
from localaws.services.elbv2.resources import Route

if TYPE_CHECKING:
    from localaws.cloud import Cloud


class Listeners:
    """Looks everything up afresh, since listeners and rules come and go during a deployment."""

    def __init__(self, cloud: Cloud, settings: Json) -> None:
        pair = settings["loadBalancerInfo"]["targetGroupPairInfoList"][0]
        self._cloud = cloud
        self._names = [group["name"] for group in pair["targetGroups"]]
        self.production: str = pair["prodTrafficRoute"]["listenerArns"][0]
        self.test: list[str] = pair.get("testTrafficRoute", {}).get("listenerArns", [])

    @property
    def pair(self) -> list[str]:
        groups = map(self._cloud.elbv2.target_group_named, self._names)
        return [group.arn for group in groups if group]

    @property
    def on_network_balancer(self) -> bool:
        return ":listener/net/" in self.production

    def other(self, group: str) -> str | None:
        pair = set(self.pair)
        return (pair - {group}).pop() if len(pair) == 2 and group in pair else None

    def _routes(self, listener_arns: list[str]) -> list[Route]:
        listeners, pair = self._cloud.elbv2.listeners, set(self.pair)
        routes = (route for arn in listener_arns if arn in listeners for route in listeners[arn].routes())
        return [route for route in routes if pair & route.weights().keys()]

    def objection(self, live: str, idle: str, *, idle_has_task_set: bool) -> str | None:
        """CodeDeploy ignores conditions, so a rule that can never match counts like any other."""
        for listener in (self.production, *self.test):
            routes = self._routes([listener])
            if not routes:
                return f"Primary taskset target group must be behind listener {listener}."
            for route in routes:
                weights = route.weights()
                if weights.keys() - {live, idle}:
                    return (
                        f"Only target group in ECS deployment group ({live}, {idle}) "
                        f"can be set on listener {listener}."
                    )
                if not weights.get(live) and idle_has_task_set and listener == self.production:
                    return "The replacement TaskSet is behind prod listener."
                judge = _weights_objection if listener == self.production else self._test_route_objection
                if objection := judge(route, live, idle):
                    return objection
        return None

    def _test_route_objection(self, route: Route, live: str, idle: str) -> str | None:
        if len(route.weights()) > 1 and not self._cloud.switches.test_listener_may_name_both:
            return f"Only one target group can be set on test listener {route.listener.arn}."
        if route.shares().keys() == {idle} and self._cloud.switches.test_listener_may_be_idle:
            return None
        return _weights_objection(route, live, idle)

    def point_production_at(self, live: str, idle: str) -> None:
        weights = {live: 100, idle: 0} if self._can_name_both() else {live: 1}
        for route in self._routes([self.production]):
            if route.weights().keys() <= {live, idle}:
                self._cloud.elbv2.set_weights(route, weights)

    def routes_still_naming(self, departed: set[str]) -> list[Route]:
        """Those of the pair that have one of these groups at weight 0."""
        routes = self._routes([self.production, *self.test])
        return [route for route in routes if any(route.weights().get(arn) == 0 for arn in departed)]

    def drop_entries(self, departed: set[str]) -> None:
        for route in self.routes_still_naming(departed):
            kept = {arn: weight for arn, weight in route.weights().items() if weight or arn not in departed}
            self._cloud.elbv2.set_weights(route, kept)

    def shift_test(self, source: str, destination: str) -> None:
        self._shift(self.test, source, destination, 100)

    def shift_production(self, source: str, destination: str, percent: int) -> None:
        arns = [self.production]
        if not self._cloud.switches.undeclared_listeners_ignored:
            arns = [arn for arn in self._cloud.elbv2.listeners if arn not in self.test]
        self._shift(arns, source, destination, percent)

    def drop_authentication(self) -> None:
        for route in self._routes([self.production, *self.test]):
            route.actions = [each for each in route.actions if not each["Type"].startswith("authenticate-")]

    def _shift(self, listener_arns: list[str], source: str, destination: str, percent: int) -> None:
        for route in self._routes(listener_arns):
            if source in route.shares() and route.weights().keys() <= {source, destination}:
                weights = {source: 100 - percent, destination: percent}
                alone = percent == 100 and not self._keeps_weights(route)
                self._cloud.elbv2.set_weights(route, {destination: 1} if alone else weights)

    def _keeps_weights(self, route: Route) -> bool:
        switches = self._cloud.switches
        if route.listener.arn in self.test and not switches.test_listener_may_name_both:
            return False
        return switches.weighted_after_shift and self._can_name_both()

    def _can_name_both(self) -> bool:
        sticky = any(self._cloud.elbv2.target_groups[arn].is_sticky for arn in self.pair)
        return not sticky and not self.on_network_balancer


def _weights_objection(route: Route, live: str, idle: str) -> str | None:
    if not route.weights().get(live):
        return f"Primary taskset target group must be behind listener {route.arn}."
    if route.weights().get(idle):
        return "Green taskset target group cannot have non-zero weight prior to traffic shifting."
    return None
