"""Reads and writes the AppSpec of an ECS deployment."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import yaml

from localaws.services.api import Json

HOOKS = ("BeforeInstall", "AfterInstall", "AfterAllowTestTraffic", "BeforeAllowTraffic", "AfterAllowTraffic")
PROPERTIES = {
    "taskDefinition",
    "loadBalancerInfo",
    "platformVersion",
    "networkConfiguration",
    "capacityProviderStrategy",
}


class InvalidAppSpec(Exception):
    pass


@dataclass(frozen=True)
class AppSpec:
    task_definition: str
    container: Json  # containerName and containerPort
    settings: Json  # what overrides the PRIMARY task set's settings, under ECS's names
    hooks: dict[str, str]


def digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


def revision(task_definition: str, container: str, port: int, hooks: dict[str, str]) -> Json:
    properties = {
        "TaskDefinition": task_definition,
        "LoadBalancerInfo": {"ContainerName": container, "ContainerPort": port},
    }
    document = {
        "version": 0.0,
        "Resources": [{"TargetService": {"Type": "AWS::ECS::Service", "Properties": properties}}],
        "Hooks": [{event: function} for event, function in hooks.items()],
    }
    return {"revisionType": "AppSpecContent", "appSpecContent": {"content": json.dumps(document)}}


def parse(content: str) -> AppSpec:
    try:
        document = json.loads(content) if content.lstrip().startswith("{") else yaml.safe_load(content)
        return _read(_lower_initials(document))
    except KeyError as error:
        raise InvalidAppSpec(f"{error} is missing") from error
    except (ValueError, TypeError, AttributeError, yaml.YAMLError) as error:
        raise InvalidAppSpec(str(error)) from error


def _lower_initials(value: Any) -> Any:
    """Working clients differ in the case of the keys."""
    if isinstance(value, dict):
        return {key[:1].lower() + key[1:]: _lower_initials(member) for key, member in value.items()}
    return [_lower_initials(item) for item in value] if isinstance(value, list) else value


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InvalidAppSpec(message)


def _read(document: Json) -> AppSpec:
    _require(str(document["version"]) == "0.0", "version must be 0.0")
    (resource,) = document["resources"]
    (target,) = resource.values()
    _require(target["type"] == "AWS::ECS::Service", "Type must be AWS::ECS::Service")
    properties = target["properties"]
    _require(set(properties) <= PROPERTIES, f"unknown properties {set(properties) - PROPERTIES}")
    definition, balancer = properties.pop("taskDefinition"), properties.pop("loadBalancerInfo")
    _require(isinstance(definition, str), "TaskDefinition must be a string")
    _require(type(balancer["containerPort"]) is int, "ContainerPort must be a number")
    if "networkConfiguration" in properties:
        network = set(properties["networkConfiguration"]["awsvpcConfiguration"])
        complete = network == {"subnets", "securityGroups", "assignPublicIp"}
        _require(complete, "Subnets, SecurityGroups and AssignPublicIp must be given together")
    for entry in properties.get("capacityProviderStrategy", []):
        numbers = (entry.get("base", 0), entry.get("weight", 0))
        _require(
            bool(entry["capacityProvider"]) and all(type(n) is int for n in numbers),
            "Base and Weight must be numbers",
        )
    hooks = {
        event[:1].upper() + event[1:]: name
        for each in document.get("hooks", [])
        for event, name in each.items()
    }
    _require(set(hooks) <= set(HOOKS), f"unknown hooks {set(hooks) - set(HOOKS)}")
    container = {"containerName": balancer["containerName"], "containerPort": balancer["containerPort"]}
    return AppSpec(definition, container, properties, hooks)
