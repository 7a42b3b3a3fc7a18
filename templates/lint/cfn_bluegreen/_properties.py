"""The rule that checks the properties of cfn-bluegreen's types against types.json, as the runtime does."""

import re
from collections.abc import Iterator
from typing import Any

from cfnlint.rules import CloudFormationLintRule, RuleMatch
from cfnlint.template import Template

from ._conditions import Conditions
from ._intrinsics import NO_VALUE, Json, Place, is_function, is_intrinsic, trimmed
from ._ours import CLOUDFORMATIONS_OWN, our_resources
from ._spelling import suggestion

Mistakes = Iterator[tuple[Place, str]]

UNRESOLVED = "holds {{resolve:...}}, which CloudFormation does not resolve for custom resources"


class Properties(CloudFormationLintRule):
    id = "E9501"
    shortdesc = "Properties of cfn-bluegreen's types"
    description = "The names and values of properties must be ones that the provider accepts"
    tags = ("resources", "cfn-bluegreen")

    def match(self, cfn: Template) -> list[RuleMatch]:
        conditions, matches = Conditions(cfn), []
        for name, described in our_resources(cfn).items():
            given = cfn.template["Resources"][name].get("Properties", {})
            if not isinstance(given, dict):
                continue
            ours = {key: value for key, value in given.items() if str(key).lower() not in CLOUDFORMATIONS_OWN}
            for place, mistake in _object(described["properties"], ours, []):
                if conditions.can_reach(name, ["Properties", *place]):
                    message = f"{_spelled(place) or name} {mistake}"
                    matches.append(RuleMatch(["Resources", name, "Properties", *place], message))
        return matches


def _spelled(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def _builds_secret_reference(value: Any) -> bool:
    is_text = is_intrinsic(value) and ("Fn::Sub" in value or "Fn::Join" in value)
    return is_text and bool(re.search(r"\{\{resolve:(secretsmanager|ssm-secure):", str(value)))


def _is_blank(value: Any, *, perhaps: bool = False) -> bool:
    """Whether it counts as absent; or, with `perhaps`, whether it may once its intrinsics are resolved."""
    if is_intrinsic(value):
        return perhaps or value == NO_VALUE
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return all(_is_blank(item, perhaps=perhaps) for item in items)
    return value is None or not trimmed(str(value))


def _is_absent(row: Json, value: Any) -> bool:
    if row.get("mayBeEmpty"):
        return value is None
    return not value if row.get("verbatim") and isinstance(value, str) else _is_blank(value)


def _outcomes(value: Any, place: Place) -> Iterator[tuple[Any, Place]]:
    """The literals that a value may turn out to be: itself, or the branches of its Fn::If."""
    if not is_intrinsic(value):
        yield value, place
    elif isinstance(branches := value.get("Fn::If"), list):
        for position, branch in enumerate(branches[1:], 1):
            yield from _outcomes(branch, [*place, "Fn::If", position])


def _object(rows: list[Json], given: Json, place: Place) -> Mistakes:
    by_name = {row["name"].lower(): row for row in rows}
    seen, present = set(), set()
    for key, value in given.items():
        if row := by_name.get(trimmed(str(key)).lower()):
            if row["name"] in seen and not _is_blank(value, perhaps=True):
                yield [*place, key], "is given twice"
            seen.add(row["name"])
            if not _is_absent(row, value):
                present.add(row["name"])
            yield from _property(row, value, [*place, key])
        elif not is_function(key):
            usable = (each["name"] for each in rows if each["type"] != "refused")
            yield [*place, key], f"is not a known property{suggestion(str(key), usable)}"
    if not any(map(is_function, given)):  # A transform or a loop may add any member.
        missing = (row["name"] for row in rows if row.get("required") and row["name"] not in present)
        yield from ((place, f"needs {name}") for name in missing)


def _property(row: Json, given: Any, start: Place) -> Mistakes:
    if _builds_secret_reference(given):
        yield start, UNRESOLVED
    for value, place in _outcomes(given, start):
        if _is_absent(row, value):
            continue
        if row["type"] == "refused":
            if not _is_blank(value, perhaps=True) and trimmed(str(value)).lower() != "false":
                yield place, f"cannot be used: {row['doc']}"
        elif row.get("list"):
            yield from _list(row, value, place)
        else:
            yield from _one(row, value, place)


def _list(row: Json, given: Any, start: Place) -> Mistakes:
    items = [(given, start)]
    if isinstance(given, list):
        items = [(item, [*start, position]) for position, item in enumerate(given)]
    if sum(not _is_blank(item) for item, _ in items) < row.get("minItems", 0):
        yield start, f"needs at least {row['minItems']} items"
    if sum(not _is_blank(item, perhaps=True) for item, _ in items) > row.get("maxItems", len(items)):
        yield start, f"has more items than the limit of {row['maxItems']}"
    for item in items:
        for value, place in _outcomes(*item):
            if not _is_blank(value):
                yield from _one(row, value, place)


def _one(row: Json, value: Any, place: Place) -> Mistakes:
    if row["type"] not in ("object", "map"):
        if mistake := _scalar_mistake(row, value):
            yield place, mistake
    elif not isinstance(value, dict):
        yield place, "must be an object with named members"
    elif row["type"] == "object":
        yield from _object(row["members"], value, place)
    else:
        for key, entry in value.items():
            yield from _property({**row, "type": "text"}, entry, [*place, key])


def _scalar_mistake(row: Json, value: Any) -> str | None:
    if isinstance(value, dict | list):
        return "must be a single value"
    text = str(value) if row.get("verbatim") else trimmed(str(value))
    if "{{resolve:ssm:" in text:  # CloudFormation resolves this one kind before it sends the event.
        return None
    if "{{resolve:" in text:
        return UNRESOLVED
    expected = _unmet_expectation(row, text)
    return expected and f"must be {expected}"


def _unmet_expectation(row: Json, text: str) -> str | None:
    least, most = row.get("min", 0), row.get("max", float("inf"))
    if row["type"] == "integer":
        fits = re.fullmatch(r"[-+]?[0-9]+(\.0)?", text) and least <= float(text) <= most
        return None if fits else f"a whole number from {least} " + (f"to {most}" if "max" in row else "up")
    if choices := ["true", "false"] if row["type"] == "boolean" else row.get("choices"):
        # YAML reads an unquoted Off or On as a boolean.
        spellings = {text.lower(), {"false": "off", "true": "on"}.get(text.lower())}
        return None if spellings & set(map(str.lower, choices)) else f"one of {', '.join(choices)}"
    if "format" in row and not re.search(row["format"]["pattern"], text):
        return str(row["format"]["expected"])
    is_cut_to_a_name = "format" in row and ("/" in text or text.startswith("arn:"))
    return None if is_cut_to_a_name or len(text) <= most else f"at most {most} characters long"
