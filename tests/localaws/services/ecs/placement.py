"""Chooses the container instance for a task, by what each one has left."""

import re
from fnmatch import fnmatchcase

from localaws.errors import BadRequest
from localaws.services.api import Json
from localaws.services.ecs.resources import Instance, Service, TaskDefinition, short_name

EXPRESSION = re.compile(r"(?:attribute:)?(\S+) (==|!=|=~|in|exists) ?(.*)")


class NoRoom(Exception):
    """Its text completes "was unable to place a task because"."""


def choose(
    instances: list[Instance], definition: TaskDefinition, constraints: list[Json], service: Service | None
) -> Instance:
    """Spread a service's tasks, as ECS does by default."""
    if not instances:
        raise NoRoom(
            "no container instance met all of its requirements. "
            "Reason: No Container Instances were found in your cluster."
        )
    constraints = [*constraints, *definition.spec.get("placementConstraints", [])]
    obstacles = {each: _obstacle(each, definition, constraints, service) for each in instances}
    if fitting := [each for each, obstacle in obstacles.items() if not obstacle]:
        return min(fitting, key=lambda each: _tasks_of(service, each))
    closest = max(instances, key=lambda each: each.free_memory)
    raise NoRoom(
        "no container instance met all of its requirements. "
        f"The closest matching (container-instance {short_name(closest.arn)}) {obstacles[closest]}."
    )


def _tasks_of(service: Service | None, instance: Instance) -> int:
    return sum(task.service is service for task in instance.tasks)


def _obstacle(
    instance: Instance, definition: TaskDefinition, constraints: list[Json], service: Service | None
) -> str | None:
    if not instance.agent_connected:
        return 'encountered error "AGENT"'
    if not all(matches(instance, each["expression"]) for each in constraints if each["type"] == "memberOf"):
        return "is missing an attribute required by your task"
    if any(each["type"] == "distinctInstance" for each in constraints) and _tasks_of(service, instance):
        return 'encountered error "DistinctInstance"'
    if definition.host_ports & instance.taken_ports:
        return "is already using a port required by your task"
    if definition.cpu > instance.free_cpu:
        return "has insufficient CPU units available"
    if definition.memory > instance.free_memory:
        return "has insufficient memory available"
    return None


def matches(instance: Instance, expression: str) -> bool:
    """The part of the cluster query language that compares subjects and joins the results with `and`."""
    return all(_holds(instance, clause.strip("() ")) for clause in re.split(r" and | && ", expression))


def _holds(instance: Instance, clause: str) -> bool:
    parts = EXPRESSION.fullmatch(clause)
    if not parts or re.search(r" or |\|\|", clause):
        raise BadRequest(
            "InvalidParameterException", f"The local AWS has no model of the expression {clause!r}"
        )
    subject, test, argument = parts.groups()
    built_in = {"ec2InstanceId": instance.ec2_id, "agentConnected": str(instance.agent_connected).lower()}
    value = (instance.attributes | built_in).get(subject)
    if value is None or test == "exists":
        return value is not None or test == "!="
    if test == "=~":
        return fnmatchcase(value, argument.replace(".*", "*"))
    return (value in [each.strip("' ") for each in argument.strip("[]").split(",")]) != (test == "!=")
