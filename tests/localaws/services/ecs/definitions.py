"""Task definitions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json
from localaws.services.ecs.resources import TaskDefinition, short_name

if TYPE_CHECKING:
    from localaws.cloud import Cloud


def invalid(message: str) -> AwsError:
    return AwsError("InvalidParameterException", message)


def _in_units(size: str) -> str:
    """Registration turns "1 vCPU" and "2GB" into CPU units and MiB."""
    parts = re.fullmatch(r"([\d.]+) ?(vcpu|gb)?", size.lower())
    if not parts:
        raise invalid(f"Invalid 'cpu' or 'memory' setting for task: {size}")
    return str(int(float(parts[1]) * (1024 if parts[2] else 1)))


def _complete_container(container: Json, spec: Json) -> None:
    if "name" not in container or "image" not in container:
        raise AwsError("ClientException", "Container.name and Container.image should not be null or empty.")
    if not (spec.get("memory") or container.get("memory") or container.get("memoryReservation")):
        message = "At least one of 'memory' or 'memoryReservation' must be specified."
        raise AwsError("ClientException", f"Invalid setting for container '{container['name']}'. {message}")
    container.setdefault("cpu", 0)
    container.setdefault("essential", True)
    mode = spec.get("networkMode", "bridge")
    for mapping in container.setdefault("portMappings", []):
        mapping.setdefault("protocol", "tcp")
        if "containerPort" not in mapping:
            continue
        mapping["hostPort"] = mapping.get("hostPort") or (0 if mode == "bridge" else mapping["containerPort"])
        if mode != "bridge" and mapping["hostPort"] != mapping["containerPort"]:
            message = (
                f"When networkMode={mode}, the host ports and container ports in port mappings must match."
            )
            raise AwsError("ClientException", message)


def _checked_tags(request: Json) -> list[Json]:
    if request.get("tags") == []:
        raise AwsError("ClientException", "Tags can not be empty.")
    tags: list[Json] = request.get("tags", [])
    if any(tag["key"].lower().startswith("aws:") for tag in tags):
        raise invalid("Tag keys may not start with the reserved prefix 'aws:'.")
    return tags


class Definitions:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.families: dict[str, list[TaskDefinition]] = {}
        self.definition_tags: dict[str, list[Json]] = {}

    def definition(self, reference: str) -> TaskDefinition:
        family, _, revision = short_name(reference).partition(":")
        if revision and not revision.isdigit():
            raise invalid(f"Invalid revision number. Number: {revision}")
        for each in reversed(self.families.get(family, [])):
            if each.spec["revision"] == int(revision) if revision else each.spec["status"] == "ACTIVE":
                return each
        raise AwsError("ClientException", "Unable to describe task definition.")

    def register_task_definition(self, request: Json) -> Json:
        spec = api.members_of("ecs", "TaskDefinition", request)
        spec |= {name: _in_units(size) for name, size in api.pick(spec, ("cpu", "memory")).items()}
        for container in spec["containerDefinitions"]:
            _complete_container(container, spec)
        if "FARGATE" in spec.get("requiresCompatibilities", []) and spec.get("networkMode") != "awsvpc":
            raise AwsError("ClientException", "Fargate only supports network mode 'awsvpc'.")
        tags = _checked_tags(request)
        revisions = self.families.setdefault(spec["family"], [])
        arn = self.cloud.arn("ecs", f"task-definition/{spec['family']}:{len(revisions) + 1}")
        spec |= {"taskDefinitionArn": arn, "revision": len(revisions) + 1, "status": "ACTIVE"}
        spec |= self._added_by_ecs(spec)
        revisions.append(TaskDefinition(arn, spec))
        self.definition_tags[arn] = tags
        return {"taskDefinition": spec, "tags": tags}

    def _added_by_ecs(self, spec: Json) -> Json:
        """Members that a description has, and that RegisterTaskDefinition does not take."""
        return {
            "compatibilities": sorted({"EC2", *spec.get("requiresCompatibilities", [])}),
            "requiresAttributes": [{"name": "com.amazonaws.ecs.capability.docker-remote-api.1.18"}],
            "registeredAt": self.cloud.now(),
            "registeredBy": f"arn:{self.cloud.partition}:iam::{self.cloud.account}:role/{self.cloud.actor}",
        }

    def describe_task_definition(self, request: Json) -> Json:
        definition = self.definition(request["taskDefinition"])
        tags = self.definition_tags[definition.arn] if "TAGS" in request.get("include", []) else []
        return {"taskDefinition": definition.spec, "tags": tags}

    def deregister_task_definition(self, request: Json) -> Json:
        spec = self.definition(request["taskDefinition"]).spec
        spec["status"] = "INACTIVE"
        return {"taskDefinition": spec}

    def list_task_definitions(self, request: Json) -> Json:
        """In spite of its name, familyPrefix is a whole family."""
        families = [request["familyPrefix"]] if "familyPrefix" in request else sorted(self.families)
        revisions = [each for family in families for each in self.families.get(family, [])]
        status = request.get("status", "ACTIVE")
        return {"taskDefinitionArns": [each.arn for each in revisions if each.spec["status"] == status]}

    def delete_task_definitions(self, request: Json) -> Json:
        deleted, failures = [], []
        for definition in map(self.definition, request["taskDefinitions"]):
            if definition.spec["status"] == "ACTIVE":
                failures.append({"arn": definition.arn, "reason": "The task definition is still ACTIVE."})
                continue
            definition.spec["status"] = "DELETE_IN_PROGRESS"
            deleted.append(definition.spec)
        return {"taskDefinitions": deleted, "failures": failures}
