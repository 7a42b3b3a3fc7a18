"""Other ways to write the same properties, derived from a type's table."""

from collections.abc import Callable
from typing import Any

from contract.site import Site
from localaws.stack.template import Json, stringify

Spelling = Callable[[Json, Any], tuple[str, Any]]
"""From a row and its value, None if absent, to a name and a value."""


def respell(rows: list[Json], given: Json, spelling: Spelling) -> Json:
    """Applies the spelling to every row of the table, innermost first."""
    by_name = {name.lower(): (name, value) for name, value in given.items()}
    respelled = {}
    for row in rows:
        name, value = by_name.get(row["name"].lower(), (row["name"], None))
        value = _each(value, lambda item, row=row: _respell_members(row, item, spelling))  # type: ignore[misc]
        name, value = spelling(row | {"name": name}, value)
        if value is not None:
            respelled[name] = value
    return respelled


def _respell_members(row: Json, item: Any, spelling: Spelling) -> Any:
    return respell(row["members"], item, spelling) if row["type"] == "object" and item else item


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, list):
        return [change(item) for item in value]
    return None if value is None else change(value)


def _of_scalars(applies: Callable[[Json], object], change: Callable[[str], Any]) -> Spelling:
    def spelling(row: Json, value: Any) -> tuple[str, Any]:
        is_scalar = row["type"] in ("text", "integer", "boolean")
        return row["name"], _each(stringify(value), change) if is_scalar and applies(row) else value

    return spelling


def _as_json_value(row: Json, value: Any) -> tuple[str, Any]:
    readers: dict[str, Callable[[Any], Any]] = {"integer": int, "boolean": lambda text: text == "true"}
    return row["name"], _each(stringify(value), readers[row["type"]]) if row["type"] in readers else value


def _empty_if_absent(row: Json, value: Any) -> tuple[str, Any]:
    return row["name"], "" if value is None and not row["required"] else value


def _among_empty_items(row: Json, value: Any) -> tuple[str, Any]:
    return row["name"], ["", *value, ""] if isinstance(value, list) else value


def _item_for_list(row: Json, value: Any) -> tuple[str, Any]:
    return row["name"], value[0] if isinstance(value, list) and len(value) == 1 else value


SPELLINGS: dict[str, Spelling] = {
    "JSON values": _as_json_value,
    "strings": _of_scalars(lambda row: True, str),
    "upper-case names": lambda row, value: (row["name"].upper(), value),
    "lower-case names": lambda row, value: (row["name"].lower(), value),
    "other case in values": _of_scalars(
        lambda row: "choices" in row or row["type"] == "boolean", str.swapcase
    ),
    "space around values": _of_scalars(lambda row: not row["verbatim"], lambda text: f" {text}\t\n"),
    "one item for a list": _item_for_list,
    "empty list items": _among_empty_items,
    "empty strings": _empty_if_absent,
}


def names_for_arns(site: Site) -> Spelling:
    """Names for ARNs, and ARNs for names, wherever the table takes both."""
    arn = site.cloud.arn
    groups = site.cloud.elbv2.target_groups.values()
    others: dict[str, Callable[[str], str]] = {
        "a cluster": lambda name: arn("ecs", f"cluster/{name}"),
        "a service": lambda name: arn("ecs", f"service/main/{name}"),
        "an application": lambda name: arn("codedeploy", f"application:{name}"),
        "a deployment group": lambda name: arn("codedeploy", f"deploymentgroup:shop/{name}"),
        "a deployment configuration": lambda name: arn("codedeploy", f"deploymentconfig:{name}"),
        "a target group": ({g.name: g.arn for g in groups} | {g.arn: g.name for g in groups}).__getitem__,
    }

    def spelling(row: Json, value: Any) -> tuple[str, Any]:
        kind, takes_both, _ = row.get("format", {}).get("expected", "").partition("'s name or ARN")
        return row["name"], _each(value, others[kind]) if takes_both and value else value

    return spelling
