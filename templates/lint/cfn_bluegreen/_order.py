"""Rules for resources that CloudFormation would create or delete in the wrong order."""

from ._trap import Findings, Trap
from ._wiring import (
    ASSOCIATION,
    LISTENERS,
    NATIVE_LISTENER,
    NATIVE_RULE,
    ROUTES,
    RULES,
    SERVICES,
    TARGET_GROUP,
    Wiring,
)


class ServiceBeforeListener(Trap):
    id = "W9505"
    shortdesc = "A blue/green service does not wait for its listener"
    description = "ECS refuses a target group that no listener or rule uses yet"
    types = SERVICES

    def check(self, wiring: Wiring, name: str) -> Findings:
        if not wiring.is_blue_green(name):
            return
        awaited = wiring.prerequisites(name)
        for group in sorted(wiring.starts_in(name)):
            if awaited.intersection(wiring.naming({group}, ASSOCIATION)):
                continue
            routes = [each for each in wiring.naming({group}, *ROUTES) if _attaches(wiring, each, group)]
            if routes and not awaited.intersection(routes):
                route = min(routes, key=lambda each: name in wiring.prerequisites(each))
                advice = _advice_to_wait(wiring, name, route)
                yield (name,), f"{name} may be created before {group} has a load balancer. {advice}"


class RouteOutlivesGroup(Trap):
    id = "W9511"
    shortdesc = "A native listener or rule does not depend on both groups of its pair"
    description = "After a deployment it uses the other group, which cannot be deleted before it"
    types = (NATIVE_LISTENER, NATIVE_RULE)

    def check(self, wiring: Wiring, name: str) -> Findings:
        pair = wiring.paired_with(wiring.forwarded_to(name))
        for group in sorted(pair - wiring.prerequisites(name)):
            if wiring.type_of(group) == TARGET_GROUP:
                advice = _advice_to_wait(wiring, name, group)
                yield (
                    (name,),
                    f"After a deployment {name} can forward to {group}, and deleting the stack then fails "
                    f"because that group is in use. If it stays native: {advice}",
                )


class AssociationBeforeRule(Trap):
    id = "W9513"
    shortdesc = "An association does not wait for a rule on its listeners"
    description = "It adds the idle group only to the actions that it finds, and a later write can drop it"
    types = (ASSOCIATION,)

    def check(self, wiring: Wiring, name: str) -> Findings:
        pair = wiring.pair_of(name)
        listeners = wiring.identities(wiring.values(name, "ListenerArns"), *LISTENERS)
        awaited = wiring.prerequisites(name)
        for rule in wiring.naming(pair, *RULES):
            # A rule that waits for the association has been put after it on purpose.
            if rule in awaited or name in wiring.prerequisites(rule):
                continue
            if wiring.listeners_of(rule) & listeners and wiring.forwarded_to(rule) & pair:
                yield (
                    (name,),
                    f"{name} may run before {rule} is written, and so miss its forward to the pair. "
                    f"{_advice_to_wait(wiring, name, rule)}",
                )


def _attaches(wiring: Wiring, route: str, group: str) -> bool:
    """For one of our routes, a forward to either group of its pair is a forward to the live one."""
    forwarded = wiring.forwarded_to(route)
    pair = wiring.pair_of(route)
    return group in forwarded or (group in pair and bool(pair & forwarded))


def _advice_to_wait(wiring: Wiring, name: str, other: str) -> str:
    """Steps that cfn-lint's own rules accept: it refuses a cycle, and a DependsOn on what may not exist."""
    step = f"DependsOn: {other}"
    if _may_exist_without(wiring, name, other):
        condition = wiring.resources[other]["Condition"]
        step = f'Metadata: {{After{other}: !If [{condition}, !Ref {other}, ""]}}'
    if name in wiring.prerequisites(other):
        return f"Stop {other} from depending on {name}, then add {step}"
    return f"Add {step}"


def _may_exist_without(wiring: Wiring, name: str, other: str) -> bool:
    own, others = (wiring.resources[each].get("Condition") for each in (name, other))
    if others is None:
        return False
    return False in wiring.conditions.values(str(others), {str(own): True} if own else {})
