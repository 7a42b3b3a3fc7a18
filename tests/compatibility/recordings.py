"""The fixtures: one file for each type's hand-overs, and one for what is stored in AWS."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from localaws.stack.template import Json

FOLDER = Path(__file__).with_name("fixtures")
STORED = FOLDER / "stored.json"
LINE_LENGTH = 110


def hand_overs_file(type_name: str) -> Path:
    return FOLDER / "hand-overs" / f"{type_name}.json"


def hand_over(case_name: str) -> Json:
    type_name, title = case_name.split("/")
    return dict(read(hand_overs_file(type_name))[title])


def stored(history_name: str) -> Json:
    return dict(read(STORED)[history_name])


@cache
def read(path: Path) -> Json:
    return dict(json.loads(path.read_text()))


def write(path: Path, content: Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_printed(content, "") + "\n")


def _printed(value: Any, indent: str) -> str:
    """What fits on one line stays on one."""
    flat, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if len(inner + flat) <= LINE_LENGTH or not isinstance(value, dict | list):
        return flat
    if isinstance(value, list):
        items = [inner + _printed(item, inner) for item in value]
    else:
        items = [f"{inner}{json.dumps(name)}: {_printed(member, inner)}" for name, member in value.items()]
    return flat[0] + "\n" + ",\n".join(items) + "\n" + indent + flat[-1]
