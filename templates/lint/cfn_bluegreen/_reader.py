"""Reads a template's resources as they are under one outcome of its conditions."""

import copy
from typing import Any, TypeVar

from cfnlint.template import Template

from ._conditions import Choices, Conditions, UndecidedError
from ._intrinsics import (
    NO_VALUE,
    Json,
    branches,
    direct_references,
    is_function,
    logical_id,
    references,
    trimmed,
)
from ._ours import TYPES, our_resources

UNKNOWN = {"Fn::Unknown": "a member of what an intrinsic function returns"}
Self = TypeVar("Self", bound="Reader")


class Reader:
    """A new reader sees every branch at once. One from `under` sees only those that its choices select, and
    raises UndecidedError at any other condition, for Conditions.explore to decide."""

    def __init__(self, cfn: Template) -> None:
        self.resources: dict[str, Json] = cfn.get_resources()
        self.parameters: dict[str, Json] = cfn.get_parameters_valid()
        self.conditions = Conditions(cfn)
        self._choices: Choices | None = None
        ours = our_resources(cfn)
        self._types = {
            name: str(each["Type"])
            for name, each in self.resources.items()
            if str(each["Type"]).lower() not in TYPES
        } | {name: described["name"] for name, described in ours.items()}

    def under(self: Self, choices: Choices) -> Self:
        reader = copy.copy(self)
        reader._choices = choices
        return reader

    def type_of(self, name: str) -> str | None:
        """None for what is no resource, and for another provider's type that has the name of one of ours."""
        return self._types.get(name)

    def of_type(self, *types: str) -> list[str]:
        """Whether they exist or not."""
        return [name for name, kind in self._types.items() if kind in types]

    def exists(self, name: str) -> bool:
        condition = self.resources[name].get("Condition")
        return condition is None or True in self._outcomes(str(condition))

    def values(self, name: str, path: str) -> list[Any]:
        return self.at(self.resources[name], f"Properties.{path}")

    def literal(self, name: str, path: str, default: str = "") -> str:
        """A property's text, or "" when that is not known before deploying."""
        values = self.values(name, path) or [default]
        return trimmed(values[0]) if len(values) == 1 and isinstance(values[0], str) else ""

    def at(self, start: Any, path: str) -> list[Any]:
        """All that lies at a dotted path, whose names match in any letter case. Lists are flattened."""
        found = self._items(start)
        for name in path.lower().split("."):
            members = []
            for holder in (each for each in found if isinstance(each, dict)):
                members += [value for key, value in holder.items() if trimmed(str(key)).lower() == name]
                if "Ref" in holder or any(map(is_function, holder)):
                    members.append(UNKNOWN)
            found = self._items(members)
        return found

    def inputs(self, value: Any) -> set[str]:
        """The resources and parameters that a value is made from, and those that choose its branch."""
        if choice := branches(value):
            condition, if_true, if_false = choice
            outcomes = self.conditions.values(condition, self._choices or {})
            choosers = self.conditions.inputs(condition) if len(outcomes) > 1 else set()
            return choosers | self.inputs([if_true if outcome else if_false for outcome in outcomes])
        if isinstance(value, dict):
            return {*map(logical_id, direct_references(value))} | self.inputs(list(value.values()))
        if isinstance(value, list):
            return set().union(*map(self.inputs, value))
        return set()

    def depends_on(self, name: str) -> set[str]:
        return {str(each) for each in self.at(self.resources[name], "DependsOn")}

    def prerequisites(self, name: str) -> set[str]:
        """What a resource waits for, directly or not. A reference in any branch counts."""
        found: set[str] = set()
        pending = {name}
        while pending:
            resource = self.resources[each := pending.pop()]
            direct = references([resource.get("Properties"), resource.get("Metadata")])
            direct |= self.depends_on(each)
            pending |= (direct & self.resources.keys()) - found
            found |= direct
        return found

    def _outcomes(self, condition: str) -> list[bool]:
        if self._choices is None:
            return [True, False]
        if condition not in self._choices:
            raise UndecidedError(condition)
        return [self._choices[condition]]

    def _items(self, value: Any) -> list[Any]:
        """The items of a list or the selected branches of an Fn::If, or else the value itself."""
        if choice := branches(value):
            condition, if_true, if_false = choice
            value = [if_true if outcome else if_false for outcome in self._outcomes(condition)]
        if isinstance(value, list):
            return [each for item in value for each in self._items(item)]
        is_blank = value in (None, NO_VALUE) or (isinstance(value, str) and not trimmed(value))
        return [] if is_blank else [value]
