"""How ECS's resources read back."""

from localaws.services import api
from localaws.services.api import Json
from localaws.services.ecs import revision_views
from localaws.services.ecs.resources import Cluster, Instance, Port, Service, Task, TaskSet
from localaws.services.ecs.scheduler import runs_on_instances
from localaws.switches import Switches


def cluster(subject: Cluster) -> Json:
    return {
        **subject.settings,
        "clusterArn": subject.arn,
        "clusterName": subject.name,
        "status": "ACTIVE",
        "registeredContainerInstancesCount": len(subject.instances),
        "runningTasksCount": sum(each.status == "RUNNING" for each in subject.tasks.values()),
        "pendingTasksCount": sum(each.status == "PENDING" for each in subject.tasks.values()),
        "activeServicesCount": sum(each.status == "ACTIVE" for each in subject.services.values()),
    }


def service(subject: Service, switches: Switches) -> Json:
    reported = {"always": True, "once_deployed": subject.has_been_deployed, "never": False}
    has_task_sets = subject.controller != "ECS" and reported[switches.task_sets_reported]
    newest_first = subject.task_sets[::-1] + subject.draining_task_sets
    return {
        **subject.settings,
        **revision_views.members_of_service(subject, switches),
        "serviceArn": subject.arn,
        "serviceName": subject.name,
        "clusterArn": subject.cluster.arn,
        "createdAt": subject.created_at,
        "status": subject.status,
        "desiredCount": subject.desired_count,
        "runningCount": subject.count("RUNNING"),
        "pendingCount": subject.count("PENDING"),
        "events": subject.events,
        "taskSets": [_task_set(each) for each in newest_first] if has_task_sets else None,
        "deployments": None if has_task_sets else [_deployment(each) for each in newest_first],
    }


def tags(values: dict[str, str]) -> list[Json]:
    return [{"key": key, "value": value} for key, value in values.items()]


def _tasks_in_common(subject: TaskSet) -> Json:
    return {
        "id": subject.id,
        "status": subject.status,
        "taskDefinition": subject.definition.arn,
        "runningCount": subject.count("RUNNING"),
        "pendingCount": subject.count("PENDING"),
        "createdAt": subject.created_at,
    }


def _task_set(subject: TaskSet) -> Json:
    owner = subject.service
    return {
        **subject.settings,
        **_tasks_in_common(subject),
        "taskSetArn": f"{owner.arn.replace(':service/', ':task-set/')}/{subject.id}",
        "serviceArn": owner.arn,
        "clusterArn": owner.cluster.arn,
        "startedBy": "CodeDeploy" if subject.external_id else None,
        "externalId": subject.external_id,
        "computedDesiredCount": owner.desired_count,
        "scale": {"value": 100.0, "unit": "PERCENT"},
        "stabilityStatus": "STEADY_STATE" if subject.is_steady else "STABILIZING",
    }


def _deployment(subject: TaskSet) -> Json:
    return {
        **api.members_of("ecs", "Deployment", subject.settings),
        **_tasks_in_common(subject),
        "desiredCount": subject.service.desired_count,
        "failedTasks": subject.failures,
        "rolloutState": "COMPLETED"
        if subject.is_steady and not subject.service.is_deploying
        else "IN_PROGRESS",
    }


def task(subject: Task) -> Json:
    definition = subject.definition
    on_instance = runs_on_instances(subject.task_set.settings) if subject.task_set else subject.instance
    return {
        "taskArn": subject.arn,
        "clusterArn": subject.cluster.arn,
        "taskDefinitionArn": definition.arn,
        "containerInstanceArn": subject.instance.arn if subject.instance else None,
        "group": f"service:{subject.service.name}"
        if subject.service
        else f"family:{definition.spec['family']}",
        "startedBy": subject.started_by,
        "launchType": "EC2" if on_instance else "FARGATE",
        "lastStatus": "DEACTIVATING" if subject.is_deactivating else subject.status,
        "desiredStatus": "STOPPED" if subject.status == "STOPPED" else "RUNNING",
        "cpu": str(definition.cpu),
        "memory": str(definition.memory),
        "createdAt": subject.created_at,
        "startedAt": subject.started_at,
        "containers": [
            {
                "name": each["name"],
                "image": each["image"],
                "lastStatus": subject.status,
                "exitCode": subject.exit_codes.get(each["name"]),
            }
            for each in definition.containers
        ],
        **subject.ending,
    }


def instance(subject: Instance, capacity_provider: str | None) -> Json:
    unused = Instance(subject.arn, subject.ec2_id, subject.cluster, subject.cpu, subject.memory)
    return {
        "containerInstanceArn": subject.arn,
        "ec2InstanceId": subject.ec2_id,
        "capacityProviderName": capacity_provider,
        "status": subject.status,
        "agentConnected": subject.agent_connected,
        "registeredAt": subject.registered_at,
        "runningTasksCount": sum(each.status == "RUNNING" for each in subject.tasks),
        "pendingTasksCount": sum(each.status == "PENDING" for each in subject.tasks),
        "registeredResources": _resources(unused),
        "remainingResources": _resources(subject),
        "attributes": [{"name": name, "value": value} for name, value in subject.attributes.items()],
    }


def _resources(subject: Instance) -> list[Json]:
    """CPU and memory are what is free; the ports are what is taken."""
    zeroes = {"doubleValue": 0.0, "longValue": 0, "integerValue": 0}
    ports = subject.taken_ports
    return [
        {**zeroes, "name": "CPU", "type": "INTEGER", "integerValue": subject.free_cpu},
        {**zeroes, "name": "MEMORY", "type": "INTEGER", "integerValue": subject.free_memory},
        {**zeroes, "name": "PORTS", "type": "STRINGSET", "stringSetValue": _numbers(ports, "tcp")},
        {**zeroes, "name": "PORTS_UDP", "type": "STRINGSET", "stringSetValue": _numbers(ports, "udp")},
    ]


def _numbers(ports: set[Port], protocol: str) -> list[str]:
    return sorted(str(number) for kind, number in ports if kind == protocol)
