"""The account as a few readable lines, free of whatever depends on timing."""

import re
from collections.abc import Iterator
from typing import Any

from compatibility.names import routes
from localaws.cloud import Cloud
from localaws.services.elbv2.resources import Route
from localaws.stack.template import Json

Lines = Iterator[tuple[str, Any]]


def summarise(cloud: Cloud) -> Json:
    with cloud.lock:
        lines = (*_routes(cloud), *_targets(cloud), *_deployments(cloud), *_instances(cloud), *_tags(cloud))
    return {name: value for name, value in lines if value}


def changes(before: Json, after: Json) -> Json:
    """What is gone is None."""
    names = sorted(before.keys() | after.keys())
    return {name: after.get(name) for name in names if before.get(name) != after.get(name)}


def tags_by_resource(cloud: Cloud) -> dict[str, dict[str, str]]:
    tags = {name: cloud.elbv2.tags[route.arn] for name, route in routes(cloud)}
    tags |= {group.name: cloud.elbv2.tags[group.arn] for group in cloud.elbv2.target_groups.values()}
    tags |= {
        f"group {each.name}": cloud.codedeploy.tags[each.arn] for each in cloud.codedeploy.groups.values()
    }
    tags |= {group.name: group.tag_values() for group in cloud.autoscaling.groups.values()}
    return {name: dict(sorted(found.items())) for name, found in tags.items() if found}


def _routes(cloud: Cloud) -> Lines:
    for name, route in routes(cloud):
        yield name, _destinations(cloud, route) or "no forward"


def _destinations(cloud: Cloud, route: Route) -> str:
    """Weights of 1 and 100 mean the same, so only a weight of 0 is shown."""
    weights = {cloud.elbv2.target_groups[arn].name: weight for arn, weight in route.weights().items()}
    serving = sorted(name for name, weight in weights.items() if weight)
    spare = sorted(f"{name} at weight 0" for name, weight in weights.items() if not weight)
    is_sticky = any(_has_stickiness(action) for action in route.actions)
    return ", ".join(serving + spare + ["sticky"] * is_sticky)


def _has_stickiness(action: Json) -> bool:
    return bool(action.get("ForwardConfig", {}).get("TargetGroupStickinessConfig", {}).get("Enabled"))


def _targets(cloud: Cloud) -> Lines:
    for group in cloud.elbv2.target_groups.values():
        registered = [name for (name, _), target in group.registered().items() if not target.of_ecs]
        yield f"targets of {group.name}", ", ".join(sorted(registered))


def _deployments(cloud: Cloud) -> Lines:
    for group in cloud.codedeploy.groups.values():
        (pair,) = group.settings["loadBalancerInfo"]["targetGroupPairInfoList"]
        members = ", ".join(each["name"] for each in pair["targetGroups"])
        yield f"group {group.name}", members + ", with a test route" * ("testTrafficRoute" in pair)
    for service in cloud.ecs.services():
        yield f"service {service.name}", service.primary.definition.name
    started = [each for each in cloud.codedeploy.deployments.values() if not each.rolls_back]
    for number, deployment in enumerate(started, 1):
        kind = re.search(r"kind=(\w+)", deployment.request.get("description", ""))
        yield f"deployment {number}", f"{kind[1] if kind else 'pipeline'}, {deployment.status}"


def _instances(cloud: Cloud) -> Lines:
    for group in cloud.autoscaling.groups.values():
        joined = [each.container_instance for each in group.alive() if each.container_instance]
        draining = sum(each.status == "DRAINING" for each in joined)
        yield group.name, f"{group.settings['DesiredCapacity']} desired, {draining} draining"
    yield "instances terminated under a task", len(cloud.autoscaling.casualties)


def _tags(cloud: Cloud) -> Lines:
    """Only their keys, and with no owner in them: the values have golden tests of their own."""
    for name, tags in tags_by_resource(cloud).items():
        ours = {key.split(":")[1] for key in tags if key.startswith("cfn-bluegreen:")}
        yield f"tags of {name}", ", ".join(sorted(ours))
