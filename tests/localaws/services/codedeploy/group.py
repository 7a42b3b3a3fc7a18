"""A deployment group, and what CodeDeploy refuses in its settings."""

from dataclasses import dataclass

from localaws.errors import AwsError
from localaws.services.api import Json
from localaws.services.ecs.resources import short_name

BLUE_GREEN = {"deploymentType": "BLUE_GREEN", "deploymentOption": "WITH_TRAFFIC_CONTROL"}
MAX_TERMINATION_MINUTES = 2880
MAX_READY_MINUTES = 120 * 60


@dataclass(eq=False)
class Group:
    id: str
    arn: str
    application: str
    name: str
    settings: Json


def service_of(settings: Json) -> tuple[str, str]:
    """The names of the cluster and the service, which may have been given as ARNs."""
    service = settings["ecsServices"][0]
    return short_name(service.get("clusterName", "default")), short_name(service.get("serviceName", ""))


def check_settings(settings: Json, region: str) -> None:
    """Also fills in the waits, which read back as 0 when omitted."""
    if settings.get("deploymentStyle") != BLUE_GREEN:
        raise AwsError(
            "InvalidDeploymentStyleException",
            "For ECS deployment, the deployment type must be BLUE_GREEN, "
            "and deployment option must be WITH_TRAFFIC_CONTROL.",
        )
    if "autoScalingGroups" in settings:
        message = "For ECS deployment group, autoScalingGroups can not be specified"
        raise AwsError("InvalidAutoScalingGroupException", message)
    _check_load_balancer(settings.get("loadBalancerInfo"))
    _check_blue_green(settings.get("blueGreenDeploymentConfiguration"))
    if len(settings.get("ecsServices", [])) != 1:
        raise AwsError(
            "InvalidECSServiceException",
            "For ECS deployment group, exactly one ECS service must be specified",
        )
    _check_triggers(settings.get("triggerConfigurations", []), region)
    check_alarms(settings.get("alarmConfiguration"))
    check_rollback(settings.get("autoRollbackConfiguration"))


def _check_load_balancer(info: Json | None) -> None:
    code = "InvalidLoadBalancerInfoException"
    for kind in ("elbInfo", "targetGroupInfo"):
        if info and info.get(f"{kind}List"):
            raise AwsError(code, f"For ECS deployment group, loadBalancerInfo must not contain {kind} list")
    if not info or len(info.get("targetGroupPairInfoList", [])) != 1:
        raise AwsError(code, "For ECS deployment group, loadBalancerInfo must be specified")
    pair = info["targetGroupPairInfoList"][0]
    names = [group.get("name", "") for group in pair.get("targetGroups", [])]
    if len(names) != 2 or not all(0 < len(name) <= 32 for name in names):
        raise AwsError(
            "InvalidTargetGroupPairException", "A target group pair must have two target group names"
        )
    code = "InvalidTrafficRoutingConfigurationException"
    if len(pair.get("prodTrafficRoute", {}).get("listenerArns", [])) != 1:
        raise AwsError(code, "Production traffic route must have exactly one listener Arn")
    if len(pair.get("testTrafficRoute", {}).get("listenerArns", [])) > 1:
        raise AwsError(code, "Test traffic route must have at most one listener Arn")


def _check_blue_green(config: Json | None) -> None:
    code = "InvalidBlueGreenDeploymentConfigurationException"
    if not config or not {"deploymentReadyOption", "terminateBlueInstancesOnDeploymentSuccess"} <= set(
        config
    ):
        raise AwsError(code, "For ECS deployment group, blueGreenDeploymentConfiguration must be specified")
    ready, termination = config["deploymentReadyOption"], config["terminateBlueInstancesOnDeploymentSuccess"]
    ready_minutes = ready.setdefault("waitTimeInMinutes", 0)
    if ready.setdefault("actionOnTimeout", "CONTINUE_DEPLOYMENT") == "CONTINUE_DEPLOYMENT" and ready_minutes:
        message = "Deployment ready action cannot be set to 'CONTINUE_DEPLOYMENT' when timeout is specified"
        raise AwsError(code, message)
    if ready["actionOnTimeout"] == "STOP_DEPLOYMENT" and not ready_minutes:
        message = "Deployment ready action cannot be set to STOP_DEPLOYMENT when timeout is set to 0 minutes."
        raise AwsError(code, message)
    if termination.get("action") != "TERMINATE":
        raise AwsError(code, "For ECS deployment group, the original task set's action must be TERMINATE")
    termination_minutes = termination.setdefault("terminationWaitTimeInMinutes", 0)
    if not (0 <= termination_minutes <= MAX_TERMINATION_MINUTES and 0 <= ready_minutes <= MAX_READY_MINUTES):
        raise AwsError(code, "A wait time is out of range")


def _check_triggers(triggers: list[Json], region: str) -> None:
    if len(triggers) > 10:
        raise AwsError(
            "TriggerTargetsLimitExceededException", "A deployment group can have up to 10 triggers"
        )
    code = "InvalidTriggerConfigException"
    for member, noun in (("triggerName", "name"), ("triggerTargetArn", "arn")):
        if len({each.get(member) for each in triggers}) < len(triggers):
            raise AwsError(code, f"Duplicate Trigger target {noun} detected")
    for arn in (each.get("triggerTargetArn", "") for each in triggers):
        if f":sns:{region}:" not in arn:
            raise AwsError(code, f"Topic ARN {arn} is not valid")


def check_alarms(config: Json | None) -> None:
    code = "InvalidAlarmConfigException"
    if config is None:
        return
    if "alarms" not in config:
        raise AwsError(code, "Alarm list cannot be null")
    names = [alarm.get("name") for alarm in config["alarms"]]
    if config.setdefault("enabled", False) and not names:
        raise AwsError(
            code, "Deployment Groups need to have at least one alarms attached if they are monitored."
        )
    for index, name in enumerate(names):
        if name in names[:index]:
            raise AwsError(code, f"Name {name} of Alarm {index + 1} already exists.")
    if len(names) > 50:
        raise AwsError("AlarmsLimitExceededException", "A deployment group can have up to 50 alarms")
    config.setdefault("ignorePollAlarmFailure", False)


def check_rollback(config: Json | None) -> None:
    if config and config.get("enabled") and not config.get("events"):
        message = "Deployment Groups need to have at least one event specified when auto rollback is enabled"
        raise AwsError("InvalidAutoRollbackConfigException", message)
