"""What AWS's resource schemas, as shipped with cfn-lint, say about a native type."""

import functools
from dataclasses import dataclass

from localaws.stack.resource import ResourceFailed
from localaws.stack.template import Json


@dataclass(frozen=True)
class Schema:
    properties: frozenset[str]
    required: frozenset[str]
    create_only: frozenset[str]
    attributes: tuple[str, ...]
    identifier: str

    def check(self, properties: Json) -> None:
        # Tags reached some types after the schemas that cfn-lint ships.
        extra = sorted(properties.keys() - self.properties - {"Tags"})
        mistakes = [f"extraneous key [{name}] is not permitted" for name in extra]
        mistakes += [f"required key [{name}] not found" for name in sorted(self.required - properties.keys())]
        if mistakes:
            raise ResourceFailed(f"Properties validation failed with message: [#: {', '.join(mistakes)}]")

    def needs_replacement(self, old: Json, new: Json) -> bool:
        return any(old.get(name) != new.get(name) for name in self.create_only)


@functools.cache
def schema_of(type_name: str) -> Schema:
    # Imported late because it takes most of a second, which tests without a native type can skip.
    from cfnlint.schema import PROVIDER_SCHEMA_MANAGER, ResourceNotFoundError

    try:
        found = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", type_name)
    except ResourceNotFoundError:
        raise ResourceFailed(f"Unrecognized resource types: [{type_name}]") from None

    def names(key: str) -> list[str]:
        return [pointer.removeprefix("/properties/") for pointer in found.schema.get(key, [])]

    return Schema(
        properties=frozenset(found.schema["properties"]),
        required=frozenset(found.schema.get("required", [])),
        create_only=frozenset(names("createOnlyProperties")),
        attributes=tuple(found.get_atts),
        identifier=names("primaryIdentifier")[0],
    )
