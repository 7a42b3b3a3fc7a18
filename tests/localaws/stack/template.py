"""Reads templates, in YAML with short-form intrinsics or in JSON."""

import functools
import json
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]
TemplateSource = Path | str | Json


class ValidationError(Exception):
    """CloudFormation refuses the call itself, and the stack stays as it was."""


def load_template(source: TemplateSource) -> Json:
    """A private copy of the template, from a path, from its text or from a dict."""
    if isinstance(source, str) and "\n" not in source and source.endswith((".yaml", ".yml", ".json")):
        source = Path(source)
    if isinstance(source, Path):
        source = source.read_text()
    template: Json = json.loads(_as_json(source) if isinstance(source, str) else json.dumps(source))
    return template


def stringify(value: Any) -> Any:
    """Turns every scalar into a string, which is how CloudFormation passes values around."""
    if isinstance(value, dict):
        return {key: stringify(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [stringify(item) for item in value]
    return json.dumps(value) if isinstance(value, bool | int | float) else value


def bind_parameters(template: Json, given: Json) -> Json:
    declared = template.get("Parameters", {})
    if unknown := [name for name in given if name not in declared]:
        raise ValidationError(f"Parameters: [{', '.join(unknown)}] do not exist in the template")
    if missing := [name for name, rules in declared.items() if name not in given and "Default" not in rules]:
        raise ValidationError(f"Parameters: [{', '.join(missing)}] must have values")
    return {
        name: _bind(name, rules, stringify(given.get(name, rules.get("Default"))))
        for name, rules in declared.items()
    }


def _bind(name: str, rules: Json, value: str | list[str]) -> str | list[str]:
    if "List" in rules["Type"] and isinstance(value, str):
        value = [item.strip() for item in value.split(",")]
    allowed = stringify(rules.get("AllowedValues"))
    if allowed and not set(value if isinstance(value, list) else [value]) <= set(allowed):
        raise ValidationError(f"Parameter '{name}' must be one of AllowedValues")
    return value


class _Loader(yaml.CSafeLoader):
    pass


def _intrinsic(loader: _Loader, name: str, node: yaml.Node) -> Json:
    value: Any
    if isinstance(node, yaml.SequenceNode):
        value = loader.construct_sequence(node, deep=True)
    elif isinstance(node, yaml.MappingNode):
        value = loader.construct_mapping(node, deep=True)
    else:
        value = node.value
    return {name if name in ("Ref", "Condition") else f"Fn::{name}": value}


_Loader.add_multi_constructor("!", _intrinsic)  # type: ignore[no-untyped-call, unused-ignore]
# To CloudFormation, a policy's "Version: 2012-10-17" is not a date.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


@functools.cache
def _as_json(text: str) -> str:
    return text if text.lstrip().startswith('{"') else json.dumps(yaml.load(text, _Loader))
