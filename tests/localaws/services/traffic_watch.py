"""The invariant: no production action sends traffic to a group without targets while its service has tasks.

Only a write can breach it. Tasks that crash, start late or go with their service are nobody's mistake.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from localaws.cloud import Cloud
    from localaws.services.ecs.resources import Service
    from localaws.services.elbv2.resources import Route


@dataclass(frozen=True)
class Breach:
    actor: str  # who wrote: "provider", "codedeploy", "user", or a name given to Cloud.acting_as
    route: str  # the listener's or the rule's ARN
    target_group: str
    service: str
    time: float


class TrafficWatch:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud

    @contextmanager
    def rewriting(self, route: Route) -> Iterator[None]:
        """Judge the groups to which a write newly sends traffic."""
        had_traffic, is_new = route.shares(), not route.actions
        known_partners = route.weights()
        yield
        # Templates start a test listener on the second group, before a deployment group names it as one.
        if is_new and route is route.listener and self._cloud.actor != "provider":
            return
        partners = {*known_partners, *route.weights()}
        for group in route.shares().keys() - had_traffic.keys():
            for service in self._services_stranded_by(group, partners):
                if route.listener.arn not in service.test_listeners and not self._awaits_tasks(
                    service, group
                ):
                    self._record(route, group, service)

    @contextmanager
    def removing_targets(self, groups: Iterable[str]) -> Iterator[None]:
        """Judge the groups that a write empties. A deployment strands unnamed listeners by design."""
        existing = self._cloud.elbv2.target_groups
        occupied = [existing[arn] for arn in groups if arn in existing and existing[arn].registered()]
        yield
        for group in occupied:
            for service in self._services_stranded_by(group.arn, set()):
                for route in group.used_by.values():
                    if route.listener.arn == service.production_listener and group.arn in route.shares():
                        self._record(route, group.arn, service)

    def _services_stranded_by(self, group: str, partners: set[str]) -> list[Service]:
        """Before a deployment group names the pair, a group belongs to the service whose place it takes."""
        if self._cloud.elbv2.target_groups[group].registered():
            return []
        services = [each for each in self._cloud.ecs.services() if each.status == "ACTIVE"]
        owners = [each for each in services if group in each.target_groups]
        unpaired = [
            each for each in services if len(each.target_groups) == 1 and each.target_groups & partners
        ]
        return [service for service in owners or unpaired if service.count("RUNNING")]

    def _awaits_tasks(self, service: Service, group: str) -> bool:
        """The right group can be empty for a moment, when its tasks have crashed and are being replaced."""
        chosen = service.task_sets if self._cloud.actor == "codedeploy" else [service.primary]
        return any(group in task_set.target_groups for task_set in chosen)

    def _record(self, route: Route, group: str, service: Service) -> None:
        name = self._cloud.elbv2.target_groups[group].name
        self._cloud.breaches.append(
            Breach(self._cloud.actor, route.arn, name, service.name, self._cloud.now())
        )
