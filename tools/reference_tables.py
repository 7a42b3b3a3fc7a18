"""The property and attribute tables of docs/resources.md, which go between markers."""

import json
import re
from typing import Any

Json = dict[str, Any]

MARKED = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_tables(page: str, types: list[Json]) -> str:
    by_name = {each["name"]: each for each in types}
    if unmatched := by_name.keys() ^ {match[2] for match in MARKED.finditer(page)}:
        raise ValueError(f"The types and the page's markers differ in {', '.join(sorted(unmatched))}")
    tables = Tables()
    return MARKED.sub(lambda match: f"{match[1]}{tables.of_type(by_name[match[2]])}\n{match[3]}", page)


class Tables:
    """Members are indented under their object. A set of them that comes again is referred to."""

    def __init__(self) -> None:
        self._first_seen: dict[str, tuple[str, str]] = {}
        self._type = ""

    def of_type(self, described: Json) -> str:
        self._type = described["name"]
        rows = described["properties"]
        lines = ["| Property | Value | Notes |", "|---|---|---|", *self._rows(rows, 0), ""]
        if refused := _refused(rows, ""):
            lines += [f"Refused unless empty or false: {', '.join(refused)}.", ""]
        lines += [f"`Ref` returns {described['ref']}.", "", "| Attribute | Value |", "|---|---|"]
        lines += [f"| `{each['name']}` | {each['doc']} |" for each in described["attributes"]]
        return "\n".join(lines)

    def _rows(self, rows: list[Json], depth: int) -> list[str]:
        lines = []
        for row in rows:
            if row["type"] == "refused":
                continue
            earlier = self._earlier(row)
            notes = f"{row['doc']}. Members as in {earlier}" if earlier else row["doc"]
            lines.append(f"| {'&emsp;' * depth}`{row['name']}` | {_value(row)} | {notes} |")
            if not earlier:
                lines += self._rows(row.get("members", []), depth + 1)
        return lines

    def _earlier(self, row: Json) -> str | None:
        if "members" not in row:
            return None
        key = json.dumps(row["members"])
        if key not in self._first_seen:
            self._first_seen[key] = self._type, row["name"]
            return None
        owner, name = self._first_seen[key]
        anchor = owner.replace(":", "").lower()
        return f"`{name}` above" if owner == self._type else f"[`{name}`](#{anchor})"


def _refused(rows: list[Json], path: str) -> list[str]:
    names = [f"`{path}{row['name']}`" for row in rows if row["type"] == "refused"]
    return names + [
        name for row in rows for name in _refused(row.get("members", []), f"{path}{row['name']}.")
    ]


def _value(row: Json) -> str:
    parts = ["**required**"] if row["required"] else []
    parts.append(f"{_list(row)}: {_one(row)}" if row["list"] else _one(row))
    if row.get("default", "") not in ("", "{}"):
        parts.append(f"default `{row['default']}`")
    return "; ".join(parts)


def _list(row: Json) -> str:
    if not row["maxItems"]:
        return "list"
    return f"list of {'' if row['minItems'] == row['maxItems'] else 'up to '}{row['maxItems']:,}"


def _one(row: Json) -> str:
    if "choices" in row:
        return ", ".join(f"`{choice}`" for choice in row["choices"])
    if "format" in row:
        return str(row["format"]["expected"])
    if row["type"] == "integer":
        return f"{row['min']:,} to {row['max']:,}" if row["max"] else f"{row['min']:,} or more"
    if row["type"] == "text" and row["max"]:
        return f"up to {row['max']:,} characters"
    return str(row["type"])
