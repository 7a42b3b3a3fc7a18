"""The ways in which a template's conditions can turn out together."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

from cfnlint.template import Template

from ._intrinsics import Place, branches, references

Choices = dict[str, bool]
Result = TypeVar("Result")

# Their number can double with each condition. Stopping early can miss a finding, but never invents one.
MOST_ATTEMPTS = 512


class UndecidedError(Exception):
    """The answer depends on a condition that has no value yet."""

    def __init__(self, condition: str) -> None:
        self.condition = condition


class Conditions:
    def __init__(self, cfn: Template) -> None:
        self._cfn = cfn
        defined = cfn.template.get("Conditions")
        self._defined = defined if isinstance(defined, dict) else {}
        self._verdicts: dict[frozenset[tuple[str, bool]], bool] = {}

    def are_possible(self, choices: Choices) -> bool:
        known = frozenset(choice for choice in choices.items() if choice[0] in self._defined)
        if known and known not in self._verdicts:
            scenarios = self._cfn.conditions.build_scenarios({name: {value} for name, value in known})
            self._verdicts[known] = any(scenarios)
        return self._verdicts.get(known, True)

    def values(self, condition: str, choices: Choices) -> list[bool]:
        """What a condition can still be, once those choices are made."""
        if condition in choices:
            return [choices[condition]]
        return [value for value in (True, False) if self.are_possible({**choices, condition: value})]

    def explore(self, attempt: Callable[[Choices], Result]) -> Iterator[Result]:
        """Makes the attempt once for each possible outcome of the conditions that it asks about."""
        pending: list[Choices] = [{}]
        for _ in range(MOST_ATTEMPTS):
            if not pending:
                return
            choices = pending.pop()
            try:
                yield attempt(choices)
            except UndecidedError as undecided:
                values = reversed(self.values(undecided.condition, choices))
                pending += [{**choices, undecided.condition: value} for value in values]

    def can_reach(self, name: str, place: Place) -> bool:
        """Whether a resource can exist while each Fn::If on the way to a place in it takes that branch."""
        value: Any = self._cfn.template["Resources"][name]
        choices = {str(value["Condition"]): True} if "Condition" in value else {}
        for step, following in pairwise(place):
            if step == "Fn::If" and (choice := branches(value)):
                is_true = following == 1
                if choices.setdefault(choice[0], is_true) != is_true:
                    return False
            value = value[step]
        return self.are_possible(choices)

    def inputs(self, condition: str) -> set[str]:
        """The parameters that decide a condition, directly or through other conditions."""
        found, pending = set(), {condition}
        while pending:
            found.add(name := pending.pop())
            pending |= _nested_conditions(self._defined.get(name)) - found
        return references([self._defined.get(name) for name in found])


def _nested_conditions(value: Any) -> set[str]:
    if isinstance(value, dict) and "Condition" in value:
        return {str(value["Condition"])}
    if isinstance(value, dict):
        return _nested_conditions(list(value.values()))
    if isinstance(value, list):
        return set().union(*map(_nested_conditions, value))
    return set()
