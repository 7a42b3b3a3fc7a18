"""A JSON Schema for a type's Properties, from its table.

It accepts whatever the runtime does, and intrinsic functions. What a schema cannot say, such as the range of
a number that is written as a string, it lets pass.
"""

import re
from typing import Any

Json = dict[str, Any]

SPACE = "[\\s\u200b\ufeff]*"
BLANK = {"$ref": "#/$defs/blank"}
INTRINSIC = {"$ref": "#/$defs/intrinsic"}
SCALAR = {"$ref": "#/$defs/scalar"}
UNSET = {"$ref": "#/$defs/unset"}
SHARED = {
    "blank": {
        "description": "Counts as absent",
        "type": ["null", "string", "array", "object"],
        "pattern": f"^{SPACE}$",
        "items": BLANK,
        "additionalProperties": BLANK,
    },
    "intrinsic": {
        "description": "An intrinsic function or a plain SSM reference, which CloudFormation resolves",
        "type": ["object", "string"],
        "pattern": r"\{\{resolve:ssm:",
        "minProperties": 1,
        "maxProperties": 1,
        "propertyNames": {"pattern": "^(Ref$|Fn::)"},
    },
    "scalar": {
        "type": ["string", "number", "boolean"],
        "not": {"type": "string", "pattern": r"\{\{resolve:"},
    },
    "unset": {
        "description": "Blank, or may turn out so",
        "anyOf": [
            BLANK,
            INTRINSIC,
            {"type": ["array", "object"], "items": UNSET, "additionalProperties": UNSET},
        ],
    },
}


def schema_of(described: Json) -> Json:
    definitions: Json = {}
    properties = _object(described["properties"], "", definitions)
    properties["patternProperties"][_any_case("ServiceToken", "ServiceTimeout")] = True
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": "Made by ./build.sh generate",
        "title": f"Properties of {described['name']}",
        **properties,
        "$defs": {**definitions, **SHARED},
    }


def _padded(pattern: str) -> str:
    return f"^{SPACE}({pattern}){SPACE}$"


def _any_case(*words: str) -> str:
    """JSON Schema's patterns have no flags."""

    def either(character: str) -> str:
        if character.isalpha():
            return f"[{character.upper()}{character.lower()}]"
        return re.sub(r"[{}.]", r"\\\g<0>", character)

    return _padded("|".join("".join(map(either, word)) for word in words))


def _has_member(pattern: str) -> Json:
    return {"not": {"propertyNames": {"not": {"pattern": pattern}}}}


def _object(rows: list[Json], path: str, definitions: Json) -> Json:
    """`properties` is for an editor to complete names from; `patternProperties` takes the other spellings."""
    schema: Json = {"type": "object", "properties": {}, "patternProperties": {"^Fn::": True}}
    for row in rows:
        name = path + row["name"]
        definitions[name] = _property(row, name, definitions)
        reference = {"$ref": f"#/$defs/{name}"}
        schema["patternProperties"][_any_case(row["name"])] = reference
        if row["type"] != "refused":
            schema["properties"][row["name"]] = reference
    if required := [_has_member(_any_case(row["name"])) for row in rows if row["required"]]:
        schema["anyOf"] = [{"allOf": required}, _has_member("^Fn::")]
    return {**schema, "additionalProperties": False}


def _property(row: Json, name: str, definitions: Json) -> Json:
    if row["type"] == "refused":
        harmless = [UNSET, {"const": False}, {"type": "string", "pattern": _any_case("false")}]
        return {"description": f"Cannot be used: {row['doc']}", "anyOf": harmless}

    forms = [_one(row, name, definitions)]
    if row["list"]:
        definitions[f"{name}.item"] = forms[0]
        item = {"$ref": f"#/$defs/{name}.item"}
        forms = [_list(row, item)] + ([item] if row["minItems"] <= 1 else [])
    schema: Json = {"description": row["doc"], "anyOf": [*forms, INTRINSIC]}
    if not row["required"] or row["mayBeEmpty"]:
        schema["anyOf"].append(BLANK)
    else:
        schema["not"] = {"enum": ["", None]} if row["verbatim"] else BLANK
    return schema


def _list(row: Json, item: Json) -> Json:
    schema: Json = {"type": "array", "items": {"anyOf": [item, INTRINSIC, BLANK]}}
    if row["minItems"] > 1:
        schema["allOf"] = [{"contains": {"not": BLANK}, "minContains": row["minItems"]}]
    if row["maxItems"]:
        schema |= {"contains": {"not": UNSET}, "minContains": 0, "maxContains": row["maxItems"]}
    return schema


def _one(row: Json, name: str, definitions: Json) -> Json:
    if row["type"] == "object":
        return _object(row["members"], f"{name}.", definitions)
    if row["type"] == "map":
        return {"type": "object", "additionalProperties": {"anyOf": [SCALAR, INTRINSIC, BLANK]}}
    if row["type"] == "boolean":
        return {"type": ["boolean", "string"], "pattern": _any_case("true", "false")}
    if row["type"] == "integer":
        limits = {"minimum": row["min"]} | ({"maximum": row["max"]} if row["max"] else {})
        return {"type": ["integer", "string"], "pattern": _padded(r"[-+]?[0-9]+(\.0)?"), **limits}
    return _text(row)


def _text(row: Json) -> Json:
    if choices := row.get("choices"):
        # YAML reads an unquoted Off or On as a boolean.
        booleans = [each.lower() == "on" for each in choices if each.lower() in ("off", "on")]
        spelled = {"type": "string", "pattern": _any_case(*choices, *map(str, booleans))}
        return {"anyOf": [{"enum": choices + booleans}, spelled]}
    if "format" in row:
        return {**SCALAR, "pattern": _padded(row["format"]["pattern"].removeprefix("^").removesuffix("$"))}
    if row["max"] and row["verbatim"]:
        return {**SCALAR, "maxLength": row["max"]}
    return {**SCALAR, "pattern": _padded(rf"[\s\S]{{0,{row['max']}}}")} if row["max"] else SCALAR
