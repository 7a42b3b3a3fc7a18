"""Somebody else who edits routes while the provider works: another resource, or a person at the console."""

from contract.site import Site
from localaws.gateway.journal import Call
from localaws.services.api import Json, clone
from localaws.services.elbv2.resources import Route

STICKINESS = "TargetGroupStickinessConfig"
STICKY = {"Enabled": True, "DurationSeconds": 77}


class OtherWriter:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._before_edit: dict[str, Json | None] = {}
        self._old_copy: tuple[Route, list[Json]] | None = None

    def edit_foreign_routes(self) -> None:
        """Makes the production listener sticky. No template here says so, so only an old copy can undo it."""
        with self._site.cloud.lock:
            route = self._site.cloud.elbv2.route(self._site.foundation.ref("Production"))
            self._before_edit[route.arn] = _forward(route).get(STICKINESS)
            _forward(route)[STICKINESS] = dict(STICKY)

    def take_edits_back(self) -> list[str]:
        """So that the state can be compared with another run's. Returns the routes that lost the edit."""
        lost = []
        for arn, before in self._before_edit.items():
            forward = _forward(self._site.cloud.elbv2.route(arn))
            if forward.pop(STICKINESS, None) != STICKY:
                lost.append(arn)
            if before:
                forward[STICKINESS] = before
        return lost

    def read(self, write: Call) -> None:
        """Reads the route that the provider is about to write."""
        with self._site.cloud.lock:
            route = self._site.cloud.elbv2.route(write.params.get("RuleArn") or write.params["ListenerArn"])
            self._old_copy = route, clone(route.actions)

    def write_old_copy(self) -> None:
        assert self._old_copy
        route, actions = self._old_copy
        if route.listener is route:
            self._site.cloud.call("elbv2", "ModifyListener", ListenerArn=route.arn, DefaultActions=actions)
        else:
            self._site.cloud.call("elbv2", "ModifyRule", RuleArn=route.arn, Actions=actions)


def _forward(route: Route) -> Json:
    config: Json = next(action["ForwardConfig"] for action in route.actions if "ForwardConfig" in action)
    return config
