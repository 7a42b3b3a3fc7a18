"""Applications, deployment configurations, deployment groups and their tags."""

from __future__ import annotations

import re
import uuid
from collections import Counter
from typing import TYPE_CHECKING

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json, clone
from localaws.services.codedeploy.deployment import traffic_steps
from localaws.services.codedeploy.group import Group, check_settings, service_of
from localaws.services.codedeploy.listeners import Listeners

if TYPE_CHECKING:
    from localaws.cloud import Cloud

GROUP_SETTINGS = (
    "serviceRoleArn",
    "deploymentConfigName",
    "deploymentStyle",
    "ecsServices",
    "loadBalancerInfo",
    "blueGreenDeploymentConfiguration",
    "alarmConfiguration",
    "autoRollbackConfiguration",
    "triggerConfigurations",
    "autoScalingGroups",
)
MAX_TAGS = 50
MAX_GROUPS_IN_A_BATCH = 100


def _linear(minutes: int) -> Json:
    return {"type": "TimeBasedLinear", "timeBasedLinear": {"linearPercentage": 10, "linearInterval": minutes}}


def _canary(minutes: int) -> Json:
    return {"type": "TimeBasedCanary", "timeBasedCanary": {"canaryPercentage": 10, "canaryInterval": minutes}}


PREDEFINED_CONFIGS: dict[str, Json] = {
    f"CodeDeployDefault.{platform}{name}": {"computePlatform": platform, "trafficRoutingConfig": routing}
    for platform, name, routing in [
        ("ECS", "AllAtOnce", {"type": "AllAtOnce"}),
        ("ECS", "Linear10PercentEvery1Minutes", _linear(1)),
        ("ECS", "Linear10PercentEvery3Minutes", _linear(3)),
        ("ECS", "Canary10Percent5Minutes", _canary(5)),
        ("ECS", "Canary10Percent15Minutes", _canary(15)),
        ("Lambda", "AllAtOnce", {"type": "AllAtOnce"}),
    ]
} | {f"CodeDeployDefault.{name}": {"computePlatform": "Server"} for name in ("OneAtATime", "AllAtOnce")}


def _merged_tags(existing: dict[str, str], pairs: list[Json]) -> dict[str, str]:
    tags = existing | {pair.get("Key", ""): pair.get("Value", "") for pair in pairs}
    valid = all(
        0 < len(key) <= 128 and len(value) <= 256 and not key.startswith("aws:")
        for key, value in tags.items()
    )
    if len(tags) > MAX_TAGS or not valid:
        raise AwsError("InvalidTagsToAddException", "The specified tags are not valid.")
    return tags


class Applications:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.applications: dict[str, Json] = {}
        self.configs: dict[str, Json] = {}
        self.groups: dict[tuple[str, str], Group] = {}
        self.tags: dict[str, dict[str, str]] = {}
        self.unassumable_roles: set[str] = set()  # for tests to set
        self._role_refusals: Counter[str] = Counter()

    def application_arn(self, name: str) -> str:
        return self.cloud.arn("codedeploy", f"application:{name}")

    def group_arn(self, application: str, name: str) -> str:
        return self.cloud.arn("codedeploy", f"deploymentgroup:{application}/{name}")

    def application(self, name: str) -> Json:
        if name not in self.applications:
            raise AwsError("ApplicationDoesNotExistException", f"No application found for name: {name}")
        return self.applications[name]

    def group(self, application: str, name: str) -> Group:
        self.application(application)
        if (application, name) not in self.groups:
            raise AwsError(
                "DeploymentGroupDoesNotExistException", f"No Deployment Group found for name: {name}"
            )
        return self.groups[application, name]

    def config(self, name: str) -> Json:
        config = self.configs.get(name) or PREDEFINED_CONFIGS.get(name)
        if not config:
            message = f"No deployment configuration found for name: {name}"
            raise AwsError("DeploymentConfigDoesNotExistException", message)
        return config

    def _new_uuid(self) -> str:
        return str(uuid.UUID(self.cloud.new_id(32)))

    def create_application(self, request: Json) -> Json:
        name = request["applicationName"]
        if name in self.applications:
            raise AwsError("ApplicationAlreadyExistsException", f"Application {name} already exists")
        self.tags[self.application_arn(name)] = _merged_tags({}, request.pop("tags", []))
        identity = {"applicationId": self._new_uuid()}
        self.applications[name] = {
            "computePlatform": "Server",
            "createTime": self.cloud.now(),
            **identity,
            **request,
        }
        return identity

    def get_application(self, request: Json) -> Json:
        return {"application": self.application(request["applicationName"])}

    def list_applications(self, request: Json) -> Json:
        return {"applications": list(self.applications)}

    def delete_application(self, request: Json) -> None:
        name = request["applicationName"]
        for group in [each for each in self.groups.values() if each.application == name]:
            self.delete_deployment_group({"applicationName": name, "deploymentGroupName": group.name})
        self.applications.pop(name, None)
        self.tags.pop(self.application_arn(name), None)

    def create_deployment_config(self, request: Json) -> Json:
        name = request["deploymentConfigName"]
        if name in self.configs or name in PREDEFINED_CONFIGS:
            raise AwsError(
                "DeploymentConfigAlreadyExistsException", f"Deployment configuration {name} already exists"
            )
        identity = {"deploymentConfigId": self._new_uuid()}
        self.configs[name] = {"computePlatform": "Server", **identity, **request}
        return identity

    def get_deployment_config(self, request: Json) -> Json:
        return {"deploymentConfigInfo": self.config(request["deploymentConfigName"]) | request}

    def delete_deployment_config(self, request: Json) -> None:
        name = request["deploymentConfigName"]
        if any(group.settings["deploymentConfigName"] == name for group in self.groups.values()):
            raise AwsError(
                "DeploymentConfigInUseException", f"Deployment configuration {name} is still in use"
            )
        self.configs.pop(name, None)

    def create_deployment_group(self, request: Json) -> Json:
        application, name = request["applicationName"], request["deploymentGroupName"]
        if self.application(application)["computePlatform"] != "ECS":
            raise AwsError(
                "InvalidLoadBalancerInfoException",
                "The specification for load balancing in the deployment group is invalid. The "
                "deploymentOption value is set to WITH_TRAFFIC_CONTROL, but either no load balancer was "
                "specified in elbInfoList or no target group was specified in targetGroupInfoList.",
            )
        self._check_name_is_free(application, name)
        tags = _merged_tags({}, request.get("tags", []))
        defaults = {"deploymentConfigName": "CodeDeployDefault.ECSAllAtOnce", "triggerConfigurations": []}
        group = Group(self._new_uuid(), self.group_arn(application, name), application, name, defaults)
        self._apply(group, request)
        self.groups[application, name], self.tags[group.arn] = group, tags
        return {"deploymentGroupId": group.id}

    def list_deployment_groups(self, request: Json) -> Json:
        application = self.application(request["applicationName"])["applicationName"]
        names = [name for owner, name in self.groups if owner == application]
        return {"applicationName": application, "deploymentGroups": names}

    def batch_get_deployment_groups(self, request: Json) -> Json:
        names, application = request["deploymentGroupNames"], request["applicationName"]
        self.application(application)
        if not names:
            raise AwsError("DeploymentGroupNameRequiredException", "At least one name must be specified")
        if len(names) > MAX_GROUPS_IN_A_BATCH:
            message = f"Up to {MAX_GROUPS_IN_A_BATCH} names can be specified"
            raise AwsError("BatchLimitExceededException", message)
        replies = (
            self.cloud.codedeploy.get_deployment_group(
                {"applicationName": application, "deploymentGroupName": name}
            )
            for name in names
            if (application, name) in self.groups
        )
        return {"deploymentGroupsInfo": [reply["deploymentGroupInfo"] for reply in replies]}

    def update_deployment_group(self, request: Json) -> Json:
        group = self.group(request["applicationName"], request["currentDeploymentGroupName"])
        name = request.get("newDeploymentGroupName", group.name)
        if name != group.name:
            self._check_name_is_free(group.application, name)
        self._apply(group, request)
        arn = self.group_arn(group.application, name)
        self.groups[group.application, name] = self.groups.pop((group.application, group.name))
        self.tags[arn] = self.tags.pop(group.arn)
        group.name, group.arn = name, arn
        return {"hooksNotCleanedUp": []}

    def delete_deployment_group(self, request: Json) -> Json:
        if group := self.groups.pop((request["applicationName"], request["deploymentGroupName"]), None):
            del self.tags[group.arn]
        return {"hooksNotCleanedUp": []}

    def _check_name_is_free(self, application: str, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9+=,.@_-]+", name):
            raise AwsError(
                "InvalidDeploymentGroupNameException", f"The deployment group name {name} is not valid"
            )
        if (application, name) in self.groups:
            message = f"A deployment group with the name {name} already exists in application {application}"
            raise AwsError("DeploymentGroupAlreadyExistsException", message)

    def _apply(self, group: Group, request: Json) -> None:
        """An omitted member keeps its value, and a refused request changes nothing."""
        settings = clone(group.settings) | api.pick(request, GROUP_SETTINGS)
        check_settings(settings, self.cloud.region)
        listeners = Listeners(self.cloud, settings)
        self.check_config(settings["deploymentConfigName"], listeners)
        self.check_role(settings["serviceRoleArn"])
        self._check_service(group, settings)
        is_new = "loadBalancerInfo" not in group.settings
        departed = set() if is_new else set(Listeners(self.cloud, group.settings).pair) - set(listeners.pair)
        if self.cloud.switches.departed_group == "refused" and listeners.routes_still_naming(departed):
            message = "A listener names a target group that is not in the deployment group's pair."
            raise AwsError("InvalidLoadBalancerInfoException", message)
        if not any(settings.get("autoRollbackConfiguration", {}).values()):
            settings.pop("autoRollbackConfiguration", None)
        group.settings = settings
        service = self.cloud.ecs.service(*service_of(settings))
        service.target_groups.update(listeners.pair)
        service.production_listener, service.test_listeners = listeners.production, set(listeners.test)
        live = service.primary.target_groups[0]
        idle = listeners.other(live)
        with self.cloud.acting_as("codedeploy"):
            if self.cloud.switches.departed_group == "dropped":
                listeners.drop_entries(departed)
            if idle and "loadBalancerInfo" in request and self._write_rewrites(settings, is_new=is_new):
                listeners.point_production_at(live, idle)

    def _write_rewrites(self, settings: Json, *, is_new: bool) -> bool:
        is_gradual = bool(traffic_steps(self.config(settings["deploymentConfigName"])))
        answers = {"always": True, "on_create": is_new, "on_gradual_create": is_new and is_gradual}
        return answers[self.cloud.switches.group_write_rewrites]

    def check_config(self, name: str, listeners: Listeners) -> None:
        config = self.config(name)
        if config["computePlatform"] != "ECS":
            message = f"Compute platform of deployment config {name} does not match the application's, ECS"
            raise AwsError("InvalidDeploymentConfigNameException", message)
        if listeners.on_network_balancer and traffic_steps(config):
            raise AwsError(
                "InvalidTrafficRoutingConfigurationException",
                "Only ALB supports gradual traffic routing, use AllAtOnce Traffic routing instead when you "
                "create/update Deployment group.",
            )

    def check_role(self, arn: str) -> None:
        # CloudFormation waits for IAM by itself, so only the provider meets a role that has not propagated.
        lagging = (
            self.cloud.actor == "provider" and self._role_refusals[arn] < self.cloud.switches.role_refusals
        )
        self._role_refusals[arn] += 1 if lagging else self.cloud.switches.role_refusals
        if (
            lagging
            or arn in self.unassumable_roles
            or not re.fullmatch(r"arn:[\w-]+:iam::\d{12}:role/.+", arn)
        ):
            message = f"AWS CodeDeploy does not have the permissions required to assume the role {arn}."
            raise AwsError("InvalidRoleException", message)

    def _check_service(self, group: Group, settings: Json) -> None:
        cluster, name = service_of(settings)
        service = self.cloud.ecs.find_service(cluster, name)
        if not service:
            message = f"Could not load ECS service information for cluster: {cluster}, service: {name}."
            raise AwsError("InvalidECSServiceException", message)
        if service.controller != "CODE_DEPLOY":
            message = (
                "Deployment group's ECS service must be configured for a CODE_DEPLOY deployment controller."
            )
            raise AwsError("InvalidECSServiceException", message)
        if any(
            each is not group and service_of(each.settings) == (cluster, name)
            for each in self.groups.values()
        ):
            message = f"The ECS service {name} is already associated with a deployment group."
            raise AwsError("ECSServiceMappingLimitExceededException", message)

    def _tags_of(self, arn: str) -> dict[str, str]:
        if arn in self.tags:
            return self.tags[arn]
        if ":deploymentgroup:" in arn:
            message = f"No Deployment Group found for name: {arn.rpartition('/')[2]}"
            raise AwsError("DeploymentGroupDoesNotExistException", message)
        raise AwsError("InvalidArnException", f"The ARN {arn} is not valid")

    def list_tags_for_resource(self, request: Json) -> Json:
        return {
            "Tags": [
                {"Key": key, "Value": value} for key, value in self._tags_of(request["ResourceArn"]).items()
            ]
        }

    def tag_resource(self, request: Json) -> None:
        self.tags[request["ResourceArn"]] = _merged_tags(
            self._tags_of(request["ResourceArn"]), request["Tags"]
        )

    def untag_resource(self, request: Json) -> None:
        tags = self._tags_of(request["ResourceArn"])
        for key in request["TagKeys"]:
            tags.pop(key, None)
