"""Which of a template's custom resources cfn-bluegreen serves.

A type's name does not settle that: other providers have a Custom::EcsDeployment and a
Custom::EcsDeploymentGroup too.
"""

import json
from pathlib import Path
from typing import Any

from cfnlint.template import Template

from ._intrinsics import Json, is_function, references, trimmed
from ._spelling import suggestion

TYPES = {
    each["name"].lower(): each for each in json.loads((Path(__file__).parents[1] / "types.json").read_text())
}
CLOUDFORMATIONS_OWN = ("servicetoken", "servicetimeout")
FUNCTIONS = ("AWS::Lambda::Function", "AWS::Serverless::Function")
QUALIFIERS = ("AWS::Lambda::Alias", "AWS::Lambda::Version")


def our_resources(cfn: Template) -> dict[str, Json]:
    """The description of its type, from types.json, for each resource that can be ours."""
    resources = cfn.get_resources()
    named_alike = {name: each for name, each in resources.items() if _described(each)}
    # One provider serves all the resources with its token, so one that is ours speaks for the rest.
    tokens = [service_token(each) for each in named_alike.values() if _can_be_ours(each, resources)]
    return {name: _described(each) for name, each in named_alike.items() if service_token(each) in tokens}


def properties_of(resource: Json) -> Json:
    properties = resource.get("Properties")
    return properties if isinstance(properties, dict) else {}


def service_token(resource: Json) -> Any:
    return properties_of(resource).get("ServiceToken")


def _described(resource: Json) -> Json:
    return TYPES.get(str(resource["Type"]).lower(), {})


def _can_be_ours(resource: Json, resources: dict[str, Json]) -> bool:
    token = service_token(resource)
    if any(_is_another_provider(resources[name], resources) for name in references(token) & resources.keys()):
        return False
    return not token or "cfn-bluegreen" in str(token) or not _has_another_shape(resource)


def _is_another_provider(server: Json, resources: dict[str, Json]) -> bool:
    """Ours is a function with a custom runtime."""
    properties = properties_of(server)
    if server["Type"] in QUALIFIERS:
        named = [resources[name] for name in references(properties.get("FunctionName")) & resources.keys()]
        return any(_is_another_provider(each, resources) for each in named if each["Type"] in FUNCTIONS)
    if server["Type"] in FUNCTIONS:
        return "provided" not in str(properties.get("Runtime"))
    return server["Type"] == "AWS::SNS::Topic"


def _has_another_shape(resource: Json) -> bool:
    """Whether it lacks a property that ours requires, and has one that is not even a misspelling of ours."""
    rows = {row["name"].lower(): row for row in _described(resource)["properties"]}
    given = {trimmed(str(key)).lower() for key in properties_of(resource) if not is_function(key)}
    lacks_one = any(row.get("required") and name not in given for name, row in rows.items())
    unknown = given - {*rows, *CLOUDFORMATIONS_OWN}
    return lacks_one and any(not suggestion(name, rows) for name in unknown)
