"""Evaluates IAM identity policies: actions, resources and the common condition operators."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from localaws.errors import BadRequest
from localaws.services.api import Json


@dataclass
class Permission:
    action: str
    resource: str
    context: Json = field(default_factory=dict)


def allows(policy: Json | list[Json], permission: Permission) -> bool:
    statements = (each for document in _listed(policy) for each in _listed(document["Statement"]))
    effects = {statement["Effect"] for statement in statements if _applies(statement, permission)}
    return effects == {"Allow"}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@cache
def _wildcard(pattern: str) -> re.Pattern[str]:
    return re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."))


def _like(value: str, pattern: str) -> bool:
    return bool(_wildcard(pattern).fullmatch(value))


def _same_but_for_case(value: str, expected: str) -> bool:
    return value.lower() == expected.lower()


COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "StringEquals": operator.eq,
    "StringEqualsIgnoreCase": _same_but_for_case,
    "StringLike": _like,
    "ArnEquals": _like,
    "ArnLike": _like,
    "Bool": _same_but_for_case,
}


def _applies(statement: Json, permission: Permission) -> bool:
    return (
        _covers_action(statement, permission.action)
        and _covers(statement, "Resource", lambda pattern: _like(permission.resource, pattern))
        and all(
            _holds(test, [str(each) for each in _listed(expected)], _lookup(permission.context, key))
            for test, keys in statement.get("Condition", {}).items()
            for key, expected in keys.items()
        )
    )


def _covers_action(statement: Json, action: str) -> bool:
    if "Action" in statement:
        return _is_among(action, *_listed(statement["Action"]))
    return not _is_among(action, *_listed(statement["NotAction"]))


@cache
def _is_among(action: str, *patterns: str) -> bool:
    """Asked of every statement at every call, with few different answers."""
    return any(_like(action.lower(), pattern.lower()) for pattern in patterns)


def _covers(statement: Json, element: str, matches: Callable[[str], bool]) -> bool:
    if element in statement:
        return any(map(matches, _listed(statement[element])))
    return not any(map(matches, _listed(statement[f"Not{element}"])))


def _lookup(context: Json, key: str) -> list[str]:
    return next((_listed(value) for name, value in context.items() if name.lower() == key.lower()), [])


def _holds(test: str, expected: list[str], values: list[str]) -> bool:
    if test == "Null":
        return (expected[0].lower() == "true") == (not values)
    quantifier, _, name = test.rpartition(":")
    negated = "Not" in name
    compare = COMPARISONS.get(name.removesuffix("IfExists").replace("Not", ""))
    if compare is None:
        raise BadRequest("MalformedPolicyDocument", f"The local AWS has no model of the condition {test}")
    if not values and not quantifier:
        return negated or name.endswith("IfExists")
    results = (any(compare(value, each) for each in expected) != negated for value in values)
    return all(results) if quantifier == "ForAllValues" else any(results)
