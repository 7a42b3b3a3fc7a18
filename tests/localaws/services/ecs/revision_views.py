"""How the deployments and revisions of ECS's own blue/green read back. A task set stands for a revision."""

from localaws.services.api import Json
from localaws.services.ecs.resources import Service, TaskSet
from localaws.services.ecs.service_deployment import PRODUCTION, ServiceDeployment
from localaws.switches import Switches


def revision_arn(subject: TaskSet) -> str:
    """In the recorded replies, a revision's number is that of its entry in the service's `deployments`."""
    number = subject.id.removeprefix("ecs-svc/")
    return f"{subject.service.arn.replace(':service/', ':service-revision/')}/{number}"


def _summary(subject: TaskSet) -> Json:
    return {
        "arn": revision_arn(subject),
        "requestedTaskCount": len(subject.tasks),
        "runningTaskCount": subject.count("RUNNING"),
        "pendingTaskCount": subject.count("PENDING"),
    }


def members_of_service(subject: Service, switches: Switches) -> Json:
    if not subject.deployments:
        return {}
    return {
        "currentServiceRevisions": [_summary(each) for each in subject.task_sets[::-1]],
        "currentServiceDeployment": subject.deployments[-1].arn
        if switches.current_deployment_reported
        else None,
    }


def revision(subject: TaskSet) -> Json:
    """One that began under CodeDeploy has no resolved configuration."""
    resolved = [
        {"targetGroupArn": entry["targetGroupArn"], PRODUCTION: entry["advancedConfiguration"][PRODUCTION]}
        for entry in subject.settings["loadBalancers"]
        if "advancedConfiguration" in entry
    ]
    return {
        "serviceRevisionArn": revision_arn(subject),
        "serviceArn": subject.service.arn,
        "clusterArn": subject.service.cluster.arn,
        "taskDefinition": subject.definition.arn,
        "loadBalancers": subject.service.settings["loadBalancers"],
        "resolvedConfiguration": {"loadBalancers": resolved} if resolved else None,
        "createdAt": subject.created_at,
    }


def _in_common(subject: ServiceDeployment) -> Json:
    return {
        "serviceDeploymentArn": subject.arn,
        "serviceArn": subject.service.arn,
        "clusterArn": subject.service.cluster.arn,
        "createdAt": subject.created_at,
        "status": subject.status,
        "statusReason": subject.reason,
    }


def brief(subject: ServiceDeployment) -> Json:
    return {**_in_common(subject), "targetServiceRevisionArn": revision_arn(subject.target)}


def deployment(subject: ServiceDeployment) -> Json:
    source, rollback = subject.source, None
    if source and subject.status.startswith("ROLLBACK"):
        rollback = {"reason": subject.reason, "serviceRevisionArn": revision_arn(source)}
    return {
        **_in_common(subject),
        "lifecycleStage": subject.stage,
        "sourceServiceRevisions": [_summary(source)] if source else [],
        "targetServiceRevision": _summary(subject.target),
        "deploymentConfiguration": subject.configuration,
        "rollback": rollback,
    }
