"""Rules for listeners and listener rules that end up forwarding to an empty target group."""

from typing import Any

from ._trap import MOVING, Findings, Trap
from ._wiring import (
    DEPLOYMENT_GROUPS,
    LISTENER,
    LISTENERS,
    NATIVE_LISTENER,
    NATIVE_RULE,
    NATIVE_SERVICE,
    PAIR_INFO,
    ROUTES,
    RULE,
    RULES,
    Wiring,
)

OUTAGE = "so it will answer 503 whenever its target group is the idle one"


class NativeForward(Trap):
    id = "W9503"
    shortdesc = "A native listener or rule forwards to a blue/green target group"
    description = "An update writes the template's target group back, though a deployment may have emptied it"
    types = (NATIVE_LISTENER, NATIVE_RULE)

    def check(self, wiring: Wiring, name: str) -> Findings:
        groups = wiring.forwarded_to(name)
        pair = wiring.paired_with(groups)
        if not pair:
            return
        advice = f"Use {LISTENER if wiring.type_of(name) == NATIVE_LISTENER else RULE}"
        # Our types refer to both groups, and cfn-lint's W3005 objects to a DependsOn beside a reference.
        if needless := sorted(wiring.depends_on(name) & pair):
            advice += f", without DependsOn: {', '.join(needless)}"
        yield (
            (name, "Type"),
            f"{name} forwards to {min(groups & pair)}, one of a blue/green pair. Editing it after a "
            f"deployment can send all traffic to the empty group. {advice}. {MOVING}",
        )


class UnmovedRoute(Trap):
    id = "W9510"
    shortdesc = "No deployment moves a listener or rule that forwards to a blue/green pair"
    description = "CodeDeploy moves only its production and test listeners, and ECS only its two rules"
    types = ROUTES

    def check(self, wiring: Wiring, name: str) -> Findings:
        groups = wiring.gets_traffic_from(name)
        for group in wiring.naming(groups, *DEPLOYMENT_GROUPS):
            yield from self._under_codedeploy(wiring, name, group)
        for service in wiring.naming(groups, NATIVE_SERVICE):
            yield from self._under_ecs(wiring, name, service)

    def _under_codedeploy(self, wiring: Wiring, route: str, group: str) -> Findings:
        production = wiring.values(group, f"{PAIR_INFO}.ProdTrafficRoute.ListenerArns")
        test = wiring.values(group, f"{PAIR_INFO}.TestTrafficRoute.ListenerArns")
        if wiring.listeners_of(route) & wiring.identities(production[1:], *LISTENERS):
            yield (
                (route,),
                f"{group} lists several production listeners, but CodeDeploy moves only one. List the HTTPS "
                "one, and give the other a redirect action to it in place of its forward",
            )
        moved = wiring.identities(production + test, *LISTENERS)
        if not any(_is_none_of(wiring, listener, moved) for listener in wiring.listeners_of(route)):
            return
        advice = "Make it redirect to the production listener, or remove it"
        if not test:
            advice += f". If it is for tests, name its listener in the TestTrafficRoute of {group}"
        is_strict = wiring.literal(group, "Preflight").lower() == "strict"
        refusal = ", which Preflight: Strict refuses" if is_strict else ""
        yield (route,), f"{group} does not move {route}, {OUTAGE}{refusal}. {advice}"

    def _under_ecs(self, wiring: Wiring, route: str, service: str) -> Findings:
        groups = wiring.forwarded_to(route)
        balancers = [each for each in wiring.ecs_balancers(service) if wiring.balanced_by(each) & groups]
        production = wiring.at(balancers, "AdvancedConfiguration.ProductionListenerRule")
        test = wiring.at(balancers, "AdvancedConfiguration.TestListenerRule")
        moved = wiring.identities(production + test, *ROUTES)
        if _is_none_of(wiring, route, moved) and not any(_hides(wiring, rule, route) for rule in moved):
            yield (
                (route,),
                f"ECS does not move {route} when it deploys {service}, {OUTAGE}. Remove this forward, and "
                "let the ProductionListenerRule match its requests",
            )


def _hides(wiring: Wiring, rule: str, listener: str) -> bool:
    """Whether a rule matches every request, so that none reaches the listener's default action."""
    if wiring.type_of(rule) not in RULES or listener not in wiring.listeners_of(rule):
        return False
    return all(_matches_any_path(wiring, each) for each in wiring.values(rule, "Conditions"))


def _matches_any_path(wiring: Wiring, condition: Any) -> bool:
    patterns = wiring.at(condition, "Values") + wiring.at(condition, "PathPatternConfig.Values")
    return "path-pattern" in wiring.at(condition, "Field") and ("*" in patterns or "/*" in patterns)


def _is_none_of(wiring: Wiring, route: str, others: set[str]) -> bool:
    """Whether that is certain. Two parameters may hold one ARN, but not that of what the stack makes."""

    def differs(other: str) -> bool:
        made = [each for each in {route, other} if wiring.type_of(each) in ROUTES]
        given = [each for each in (route, other) if each in wiring.parameters or "Fn::ImportValue" in each]
        return bool(made) and len(made) + len(given) == 2

    return bool(others) and all(map(differs, others))
