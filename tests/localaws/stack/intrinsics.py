"""Evaluates a template: conditions, intrinsic functions and the dependencies that they imply."""

import base64
import graphlib
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from localaws.stack.resource import Resource, ResourceFailed
from localaws.stack.template import Json, ValidationError, stringify

PLACEHOLDER = re.compile(r"\$\{([^}]+)\}")
NO_VALUE = object()


class Scope:
    """A template with its parameters bound. `resources` is the stack's own, and changes under it."""

    def __init__(
        self,
        template: Json,
        parameters: Json,
        resources: Mapping[str, Resource],
        import_value: Callable[[str], str],
    ) -> None:
        self.template = template
        self.parameters = {**parameters, "AWS::NoValue": NO_VALUE}
        self._resources = resources
        self._import_value = import_value
        self.definitions = self.enabled("Resources")
        self.dependencies = self._all_dependencies()
        """For each resource, all that it waits for, directly or not."""

    def enabled(self, section: str) -> dict[str, Json]:
        return {
            name: entry
            for name, entry in self.template.get(section, {}).items()
            if "Condition" not in entry or self._condition(entry["Condition"])
        }

    def resolve(self, value: Any) -> Any:
        if isinstance(value, list):
            return [item for item in map(self.resolve, value) if item is not NO_VALUE]
        if not isinstance(value, dict):
            return stringify(value)
        if call := _as_call(value):
            return self._call(*call)
        resolved = {key: self.resolve(item) for key, item in value.items()}
        return {key: item for key, item in resolved.items() if item is not NO_VALUE}

    def _call(self, function: str, argument: Any) -> Any:
        match function, argument:
            case "Fn::If", [condition, if_true, if_false]:
                return self.resolve(if_true if self._condition(condition) else if_false)
            case "Fn::And" | "Fn::Or" | "Fn::Not" | "Fn::Equals", _:
                return self._holds({function: argument})

        match function, self.resolve(argument):
            case "Ref", str(name):
                return self._lookup(name)
            case "Fn::GetAtt", str(path):
                return self._lookup(path)
            case "Fn::GetAtt", [name, attribute]:
                return self._lookup(f"{name}.{attribute}")
            case "Fn::Sub", str(text):
                return self._substitute(text, {})
            case "Fn::Sub", [str(text), dict(variables)]:
                return self._substitute(text, variables)
            case "Fn::Join", [str(separator), list(items)] if all(isinstance(item, str) for item in items):
                return separator.join(items)
            case "Fn::Split", [str(separator), str(text)]:
                return text.split(separator)
            case "Fn::Select", [str(index), list(items)] if 0 <= int(index) < len(items):
                return items[int(index)]
            case "Fn::FindInMap", [name, first, second]:
                return self._find_in_map(name, first, second)
            case "Fn::ImportValue", str(name):
                return self._import_value(name)
            case "Fn::Base64", str(text):
                return base64.b64encode(text.encode()).decode()
            case "Fn::GetAZs", str(region):
                return [f"{region or self.parameters['AWS::Region']}{zone}" for zone in "abc"]
        raise ResourceFailed(f"Template error: {function} cannot be evaluated with {argument}")

    def _lookup(self, path: str) -> Any:
        if path in self.parameters:
            return self.parameters[path]
        name, _, attribute = path.partition(".")
        resource = self._resources[name]
        return resource.attribute(attribute) if attribute else resource.physical_id

    def _substitute(self, text: str, variables: Json) -> str:
        def value_of(placeholder: re.Match[str]) -> str:
            name = placeholder[1].strip()
            if name.startswith("!"):
                return "${" + name[1:] + "}"
            value = variables[name] if name in variables else self._lookup(name)
            if not isinstance(value, str):
                raise ResourceFailed(f"Template error: variable {name} in Fn::Sub is not a string")
            return value

        return PLACEHOLDER.sub(value_of, text)

    def _find_in_map(self, name: str, first: str, second: str) -> Any:
        try:
            return stringify(self.template["Mappings"][name][first][second])
        except KeyError:
            raise ResourceFailed(
                f"Template error: Unable to get mapping for {name}::{first}::{second}"
            ) from None

    def _condition(self, name: str) -> bool:
        if name not in self.template.get("Conditions", {}):
            raise ValidationError(f"Template format error: Unresolved condition dependency {name}")
        return self._holds(self.template["Conditions"][name])

    def _holds(self, expression: Any) -> bool:
        match expression:
            case {"Condition": name}:
                return self._condition(name)
            case {"Fn::Equals": [left, right]}:
                return bool(self.resolve(left) == self.resolve(right))
            case {"Fn::Not": [operand]}:
                return not self._holds(operand)
            case {"Fn::And": operands}:
                return all(map(self._holds, operands))
            case {"Fn::Or": operands}:
                return any(map(self._holds, operands))
        raise ValidationError(f"Template format error: {expression} is not a condition")

    def _all_dependencies(self) -> dict[str, set[str]]:
        direct = {name: self._needs(entry, "Resources") for name, entry in self.definitions.items()}
        for output in self.enabled("Outputs").values():
            self._needs(output, "Outputs")
        try:
            order = list(graphlib.TopologicalSorter(direct).static_order())
        except graphlib.CycleError as error:
            cycle = ", ".join(error.args[1][1:])
            raise ValidationError(f"Circular dependency between resources: [{cycle}]") from None
        closure: dict[str, set[str]] = {}
        for name in order:
            closure[name] = direct[name].union(*(closure[other] for other in direct[name]))
        return {name: closure[name] for name in direct}

    def _needs(self, entry: Json, section: str) -> set[str]:
        explicit = entry.get("DependsOn", [])
        names = {explicit} if isinstance(explicit, str) else set(explicit)
        names |= {path.partition(".")[0] for path in self._references(entry)} - self.parameters.keys()
        if unknown := sorted(names - self.definitions.keys()):
            raise ValidationError(
                f"Template format error: Unresolved resource dependencies [{', '.join(unknown)}] "
                f"in the {section} block of the template"
            )
        return names

    def _references(self, value: Any) -> Iterator[str]:
        if isinstance(value, list):
            for item in value:
                yield from self._references(item)
        elif isinstance(value, dict):
            match _as_call(value):
                case ("Ref" | "Fn::GetAtt", str(name)) | ("Fn::GetAtt", [name, _]):
                    yield name
                case "Fn::If", [condition, if_true, if_false]:
                    yield from self._references(if_true if self._condition(condition) else if_false)
                case "Fn::Sub", argument:
                    text, variables = (argument, {}) if isinstance(argument, str) else argument
                    names = (name.strip() for name in PLACEHOLDER.findall(text))
                    yield from (name for name in names if name[0] != "!" and name not in variables)
                    yield from self._references(list(variables.values()))
                case _:
                    yield from self._references(list(value.values()))


def _as_call(value: Json) -> tuple[str, Any] | None:
    if len(value) != 1:
        return None
    ((name, argument),) = value.items()
    return (name, argument) if name == "Ref" or name.startswith("Fn::") else None
