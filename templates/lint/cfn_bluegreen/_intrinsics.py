"""What can be told from a value as it is written."""

import re
from typing import Any

Json = dict[str, Any]
Place = list[str | int]

NO_VALUE = {"Ref": "AWS::NoValue"}
PLACEHOLDER = re.compile(r"\$\{([^!}]+)\}")


def trimmed(text: str) -> str:
    return re.sub(r"^[\s\u200b\ufeff]+|[\s\u200b\ufeff]+$", "", text)


def is_function(name: Any) -> bool:
    return str(name).startswith("Fn::")


def is_intrinsic(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and ("Ref" in value or is_function(*value))


def branches(value: Any) -> tuple[str, Any, Any] | None:
    """The condition of a well-formed Fn::If, its value if true, and its value if false."""
    given = value.get("Fn::If") if isinstance(value, dict) else None
    if not isinstance(given, list) or len(given) != 3:
        return None
    return str(given[0]), given[1], given[2]


def direct_references(value: Any) -> list[str]:
    """What a Ref, a GetAtt or the text of a Sub names, each as Name or Name.Attribute."""
    if not isinstance(value, dict):
        return []
    if given := value.get("Ref") or value.get("Fn::GetAtt"):
        parts = given if isinstance(given, list) else [given]
        return [".".join(part for part in parts if isinstance(part, str))]
    given = value.get("Fn::Sub")
    text, *variables = given if isinstance(given, list) and given else [given]
    own = {name for each in variables if isinstance(each, dict) for name in each}
    return [name.strip() for name in PLACEHOLDER.findall(str(text)) if name not in own]


def sole_reference(value: Any) -> str | None:
    """What a Ref, a GetAtt or a Sub of nothing else names."""
    named = direct_references(value)
    if not named or ("Fn::Sub" in value and not PLACEHOLDER.fullmatch(str(value["Fn::Sub"]))):
        return None
    return named[0]


def logical_id(reference: str) -> str:
    return reference.partition(".")[0]


def references(value: Any) -> set[str]:
    """The resources and parameters that a value names, at any depth and in any branch."""
    if isinstance(value, list):
        return set().union(*map(references, value))
    if isinstance(value, dict):
        return {*map(logical_id, direct_references(value))} | references(list(value.values()))
    return set()
