"""What ECS accepts as a service's settings and tags. Refusals that no record shows are in our own words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from localaws.services import api
from localaws.services.api import Json
from localaws.services.ecs.definitions import invalid
from localaws.services.ecs.resources import Cluster, Service, TaskDefinition
from localaws.services.ecs.scheduler import runs_on_instances
from localaws.switches import Switches

if TYPE_CHECKING:
    from localaws.cloud import Cloud

MOST_TAGS = 50
UPDATABLE = (
    "desiredCount",
    "deploymentConfiguration",
    "healthCheckGracePeriodSeconds",
    "availabilityZoneRebalancing",
    "placementConstraints",
    "placementStrategy",
    "propagateTags",
    "enableECSManagedTags",
    "enableExecuteCommand",
)
NEEDS_CODE_DEPLOY = {
    "taskDefinition": "Unable to update task definition",
    "networkConfiguration": "Unable to update network parameters",
    "platformVersion": "Unable to update platform version",
    "loadBalancers": "Unable to update load balancers",
    "serviceRegistries": "Unable to update service registries",
    "capacityProviderStrategy": "Unable to update capacity provider strategy",
    "forceNewDeployment": "Cannot force a new deployment",
}
NOT_UNDER_CODE_DEPLOY = ("serviceConnectConfiguration", "volumeConfigurations", "vpcLatticeConfigurations")


def _defaults() -> Json:
    return {
        "deploymentController": {"type": "ECS"},
        "deploymentConfiguration": {"maximumPercent": 200, "minimumHealthyPercent": 100},
        "schedulingStrategy": "REPLICA",
        "desiredCount": 1,
        "healthCheckGracePeriodSeconds": 0,
        "availabilityZoneRebalancing": "ENABLED",
        "loadBalancers": [],
        "serviceRegistries": [],
        "placementConstraints": [],
        "placementStrategy": [],
        "propagateTags": "NONE",
        "enableECSManagedTags": False,
        "enableExecuteCommand": False,
    }


def _merged(settings: Json, request: Json) -> Json:
    configuration = settings["deploymentConfiguration"] | request.get("deploymentConfiguration", {})
    merged = settings | api.members_of("ecs", "Service", request) | {"deploymentConfiguration": configuration}
    merged.pop("tags", None)
    return merged


def _check(settings: Json, request: Json) -> None:
    is_placed = settings["placementConstraints"] or settings["placementStrategy"]
    if is_placed and not runs_on_instances(settings):
        raise invalid("Placement constraints and strategies are not supported with FARGATE launch type.")
    if settings["deploymentController"]["type"] != "CODE_DEPLOY":
        return
    if settings["schedulingStrategy"] == "DAEMON" or len(settings["loadBalancers"]) != 1:
        raise invalid("A service with the CODE_DEPLOY controller must be a replica with one target group.")
    configuration = request.get("deploymentConfiguration", {})
    refused = [name for name in NOT_UNDER_CODE_DEPLOY if request.get(name)]
    refused += [
        name for name in ("deploymentCircuitBreaker", "alarms") if configuration.get(name, {}).get("enable")
    ]
    if refused:
        raise invalid(f"{refused[0]} is only supported with the ECS deployment controller.")


def check_repeats_creation(earlier: Service, request: Json) -> None:
    """A name that is taken can be asked for only by the request that took it, with its client token."""
    if earlier.status == "DRAINING":
        raise invalid("Unable to Start a service that is still Draining.")
    if "clientToken" not in request or request != earlier.made_from:
        raise invalid("Creation of service was not idempotent.")


def new_settings(cloud: Cloud, cluster: Cluster, definition: TaskDefinition, request: Json) -> Json:
    settings: Json = _merged(_defaults(), api.clone(request)) | {"taskDefinition": definition.arn}
    if "launchType" in settings and settings.get("capacityProviderStrategy"):
        raise invalid("Specifying both a launch type and capacity provider strategy is not supported.")
    if "launchType" not in settings and not settings.get("capacityProviderStrategy"):
        strategy = cluster.settings["defaultCapacityProviderStrategy"]
        settings |= {"capacityProviderStrategy": strategy} if strategy else {"launchType": "EC2"}

    if "role" in request and definition.network_mode == "awsvpc":
        raise invalid("You cannot specify an IAM role for services that require a service linked role.")
    role = request.get("role", "aws-service-role/ecs.amazonaws.com/AWSServiceRoleForECS")
    prefix = "" if role.startswith("arn:") else f"arn:{cloud.partition}:iam::{cloud.account}:role/"
    settings["roleArn"] = prefix + role

    _check(settings, request)
    for arn in (entry.get("targetGroupArn", "") for entry in settings["loadBalancers"]):
        if arn in cloud.elbv2.target_groups and not cloud.elbv2.target_groups[arn].used_by:
            raise invalid(
                f"The target group with targetGroupArn {arn} does not have an associated load balancer."
            )
    return settings


def _check_update_under_code_deploy(request: Json, switches: Switches) -> None:
    refusals = dict(NEEDS_CODE_DEPLOY)
    if not switches.execute_command_is_updatable:
        refusals["enableExecuteCommand"] = "Unable to update execute command"
    if not switches.rebalancing_is_updatable:
        refusals["availabilityZoneRebalancing"] = "Unable to update Availability Zone rebalancing"
    for name, refusal in refusals.items():
        if name in request and (request[name] or name != "forceNewDeployment"):
            raise invalid(
                f"{refusal} on services with a CODE_DEPLOY deployment controller. "
                "Use AWS CodeDeploy to trigger a new deployment."
            )


def updated_settings(service: Service, request: Json, switches: Switches) -> Json:
    settings = _merged(service.settings, request)
    if settings["deploymentController"]["type"] == "CODE_DEPLOY":
        _check_update_under_code_deploy(request, switches)
    _check(settings, request)
    return settings


def _check_keys(keys: list[str]) -> None:
    if any(key.lower().startswith("aws:") for key in keys):
        raise invalid("Tag keys must not start with the reserved prefix aws:.")


def tagged(tags: dict[str, str], added: list[Json]) -> dict[str, str]:
    _check_keys([tag["key"] for tag in added])
    tags = tags | {tag["key"]: tag.get("value", "") for tag in added}
    if sum(not key.startswith("aws:") for key in tags) > MOST_TAGS:
        raise invalid(f"A resource can have at most {MOST_TAGS} tags.")
    return tags


def untagged(tags: dict[str, str], keys: list[str]) -> dict[str, str]:
    _check_keys(keys)
    return {key: value for key, value in tags.items() if key not in keys}
