"""What the rules for wiring that fails late have in common."""

import functools
from collections.abc import Iterator

from cfnlint.rules import CloudFormationLintRule, RuleMatch
from cfnlint.template import Template

from ._conditions import Choices
from ._wiring import Wiring

# A place under Resources, and the message.
Finding = tuple[tuple[str, ...], str]
Findings = Iterator[Finding]

MOVING = "To change the type of a deployed resource, follow docs/how-to/move-a-native-stack.md"


class Trap(CloudFormationLintRule):
    """Checks each resource of some types, under each outcome of the conditions that bear on it.

    So a finding holds for at least one stack that the template can make. What is not known before
    deploying, a rule lets pass.
    """

    tags = ("resources", "ecs", "cfn-bluegreen")
    types: tuple[str, ...]

    def check(self, wiring: Wiring, name: str) -> Findings:
        raise NotImplementedError

    def match(self, cfn: Template) -> list[RuleMatch]:
        wiring = _wiring_of(cfn)
        found: list[Finding] = []
        for name in wiring.of_type(*self.types):
            for findings in wiring.conditions.explore(functools.partial(self._attempt, wiring, name)):
                found += findings
        return [RuleMatch(["Resources", *place], message) for place, message in dict.fromkeys(found)]

    def _attempt(self, wiring: Wiring, name: str, choices: Choices) -> list[Finding]:
        chosen = wiring.under(choices)
        return list(self.check(chosen, name)) if chosen.exists(name) else []


@functools.lru_cache(maxsize=1)
def _wiring_of(cfn: Template) -> Wiring:
    """cfn-lint runs every rule on one template before it goes on to the next."""
    return Wiring(cfn)
