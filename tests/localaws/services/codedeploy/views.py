"""How a deployment reads back."""

from localaws.services import api
from localaws.services.api import Json
from localaws.services.codedeploy import appspec
from localaws.services.codedeploy.deployment import Deployment
from localaws.services.codedeploy.group import service_of
from localaws.services.ecs.resources import TaskSet


def revision(location: Json | None) -> Json | None:
    """Only GetApplicationRevision returns an AppSpec's text."""
    if location is None:
        return None
    digest = appspec.digest(location["appSpecContent"]["content"])
    return {"revisionType": "AppSpecContent", "appSpecContent": {"sha256": digest}}


def summary(subject: Deployment | None) -> Json | None:
    if subject is None:
        return None
    times = {"createTime": subject.times["createTime"], "endTime": subject.times.get("completeTime")}
    return {"deploymentId": subject.id, "status": subject.status, **times}


def deployment(subject: Deployment) -> Json:
    flag_works = subject.cloud.switches.termination_flag_turns_true
    no_rollback_info: Json | None = {} if subject.cloud.switches.empty_rollback_info else None
    return {
        **api.members_of("codedeploy", "DeploymentInfo", subject.settings),
        **api.pick(subject.request, ("description", "overrideAlarmConfiguration")),
        **subject.times,
        "applicationName": subject.group.application,
        "deploymentGroupName": subject.group.name,
        "deploymentId": subject.id,
        "computePlatform": "ECS",
        "status": subject.status,
        "creator": "codeDeployRollback" if subject.rolls_back else "user",
        "revision": revision(subject.request.get("revision")),
        "errorInformation": subject.error,
        "rollbackInfo": subject.rollback_info or no_rollback_info,
        "instanceTerminationWaitTimeStarted": subject.termination_wait_started and flag_works,
    }


def target_id(subject: Deployment) -> str:
    return ":".join(service_of(subject.settings))


def target(subject: Deployment) -> Json:
    if subject.status in ("Failed", "Stopped"):
        status = "Failed"
    else:
        status = "Succeeded" if subject.termination_wait_started else subject.status
    task_sets = (
        ("Blue", subject.blue, 100 - subject.green_percent),
        ("Green", subject.green, subject.green_percent),
    )
    return {
        "deploymentId": subject.id,
        "targetId": target_id(subject),
        "targetArn": subject.blue.service.arn if subject.blue else None,
        "status": status,
        "lifecycleEvents": [{"lifecycleEventName": name, **event} for name, event in subject.events.items()],
        "taskSetsInfo": [_task_set(label, each, weight) for label, each, weight in task_sets if each],
    }


def _task_set(label: str, task_set: TaskSet, weight: int) -> Json:
    exists = task_set in task_set.service.task_sets
    return {
        "identifer": task_set.id,  # sic
        "taskSetLabel": label,
        "status": task_set.status if exists else "DRAINING",
        "desiredCount": task_set.service.desired_count if exists else 0,
        "pendingCount": task_set.count("PENDING"),
        "runningCount": task_set.count("RUNNING"),
        "trafficWeight": float(weight),
        "targetGroup": {"name": task_set.target_groups[0].split("/")[1]},
    }
