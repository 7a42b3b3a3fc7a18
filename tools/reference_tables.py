"""The property and attribute tables of the pages in docs/resources/, which go between markers."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

END_MARKER = "<!-- end -->"


def pages_with_tables(folder: Path, types: list[Json]) -> dict[Path, str]:
    """The new text of each type's page. Members that several types share are listed for the first of them."""
    tables = Tables()
    pages = {}
    for described in types:
        path = folder / page_name(described["name"])
        before, after = _text_around_tables(path, described["name"])
        pages[path] = f"{before}\n{tables.of_type(described)}\n{after}"
    return pages


def page_name(type_name: str) -> str:
    return f"{type_name.removeprefix('Custom::')}.md"


def _text_around_tables(path: Path, type_name: str) -> tuple[str, str]:
    if not path.exists():
        raise ValueError(f"{type_name} has no page: write {path}")
    start_marker = f"<!-- generated: {type_name} -->"
    before, _, rest = path.read_text().partition(start_marker)
    _, end_marker, after = rest.partition(END_MARKER)
    if not end_marker:
        raise ValueError(f"{path} needs the lines {start_marker} and {END_MARKER} where its tables go")
    return before + start_marker, end_marker + after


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
        lines += ["## Return values", "", f"`Ref` returns {described['ref']}.", ""]
        lines += ["| Attribute | Value |", "|---|---|"]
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
        if owner == self._type:
            return f"`{name}` above"
        return f"[`{name}`]({page_name(owner)}#properties)"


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
