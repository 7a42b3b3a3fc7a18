"""Checks a request against botocore's model. botocore's own validator skips enums, maxima and patterns."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import regex  # type: ignore[import-untyped]
from botocore.model import OperationModel

from localaws.errors import BadRequest
from localaws.services.api import Json

TYPES: dict[str, tuple[type, ...]] = {
    "structure": (dict,),
    "map": (dict,),
    "list": (list,),
    "string": (str,),
    "blob": (bytes, str),
    "boolean": (bool,),
    "integer": (int,),
    "long": (int,),
    "float": (int, float),
    "double": (int, float),
    "timestamp": (int, float),
}


def validate(operation: OperationModel, params: Json) -> None:
    mistakes = list(_mistakes(operation.input_shape, params, operation.name)) if operation.input_shape else []
    if mistakes:
        code = "ValidationError" if operation.metadata["protocol"] == "query" else "ValidationException"
        raise BadRequest(code, f"{len(mistakes)} validation error(s) detected: {'; '.join(mistakes)}")


def _mistakes(shape: Any, value: Any, path: str) -> Iterator[str]:
    if getattr(shape, "is_document_type", False):
        return
    if type(value) not in TYPES[shape.type_name]:
        yield f"{path} must be of type {shape.type_name}, not {value!r}"
    elif shape.type_name == "structure":
        yield from _member_mistakes(shape, value, path)
    else:
        yield from _broken_constraints(shape.metadata, value, path)
        if shape.type_name == "list":
            for index, item in enumerate(value):
                yield from _mistakes(shape.member, item, f"{path}[{index}]")
        elif shape.type_name == "map":
            for key, item in value.items():
                yield from _mistakes(shape.key, key, f"{path} key")
                yield from _mistakes(shape.value, item, f"{path}.{key}")


def _member_mistakes(shape: Any, value: Json, path: str) -> Iterator[str]:
    for name in shape.required_members:
        if name not in value:
            yield f"{path}.{name} is required"
    for name, member in value.items():
        if name in shape.members:
            yield from _mistakes(shape.members[name], member, f"{path}.{name}")
        else:
            yield f"{path}.{name} is not a known member"


def _broken_constraints(constraints: Json, value: Any, path: str) -> Iterator[str]:
    measure, size = ("value", value) if isinstance(value, int | float) else ("length", len(value))
    if size < constraints.get("min", size):
        yield f"{path} must have {measure} greater than or equal to {constraints['min']}"
    if size > constraints.get("max", size):
        yield f"{path} must have {measure} less than or equal to {constraints['max']}"
    if "enum" in constraints and value not in constraints["enum"]:
        yield f"{path} must be one of {constraints['enum']}, not {value!r}"
    if "pattern" in constraints and not _compile(constraints["pattern"]).fullmatch(value):
        yield f"{path} must satisfy regular expression pattern {constraints['pattern']}"


@cache
def _compile(pattern: str) -> Any:
    """The patterns are Java's: they use \\p{L}, which `re` lacks, and spell code points as surrogates."""
    return regex.compile(pattern.replace(r"\uD800\uDC00-\uDBFF\uDFFF", r"\U00010000-\U0010FFFF"))
