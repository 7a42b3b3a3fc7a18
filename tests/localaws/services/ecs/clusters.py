"""Clusters, their capacity providers, container instances and tasks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json
from localaws.services.ecs import placement, views
from localaws.services.ecs.definitions import Definitions, invalid
from localaws.services.ecs.resources import Cluster, Instance, Task, short_name
from localaws.services.ecs.scheduler import Scheduler, runs_on_instances

if TYPE_CHECKING:
    from localaws.cloud import Cloud

Resource = TypeVar("Resource")

# A t3.medium registers less memory than its 4,096 MiB.
DEFAULT_CPU, DEFAULT_MEMORY = 2048, 3840


def check_batch(names: list[str], member: str, limit: int) -> None:
    if not 1 <= len(names) <= limit:
        raise invalid(f"{member} must have between 1 and {limit} items.")


def look_up(
    member: str, keys: dict[str, str], resources: Mapping[str, Resource], view: Callable[[Resource], Json]
) -> Json:
    """ECS answers 200 for what is missing, and lists it under failures. `keys` maps ARNs to keys."""
    return {
        member: [view(resources[key]) for key in keys.values() if key in resources],
        "failures": [{"arn": arn, "reason": "MISSING"} for arn, key in keys.items() if key not in resources],
    }


class Clusters(Definitions):
    def __init__(self, cloud: Cloud) -> None:
        super().__init__(cloud)
        self.scheduler = Scheduler(cloud)
        self.clusters: dict[str, Cluster] = {}
        self.capacity_providers: dict[str, Json] = {}
        for name in ("FARGATE", "FARGATE_SPOT"):
            self._add_capacity_provider({"name": name, "type": name})

    def cluster(self, reference: str | None) -> Cluster:
        name = short_name(reference or "default")
        if name not in self.clusters:
            raise AwsError("ClusterNotFoundException", "Cluster not found.")
        return self.clusters[name]

    def _names_by_arn(self, prefix: str, references: list[str]) -> dict[str, str]:
        return {self.cloud.arn("ecs", f"{prefix}/{name}"): name for name in map(short_name, references)}

    def create_cluster(self, request: Json) -> Json:
        name = request.pop("clusterName", "default")
        settings: Json = {"capacityProviders": [], "defaultCapacityProviderStrategy": []}
        settings |= api.pick(request, (*settings, "settings", "configuration"))
        cluster = Cluster(self.cloud.arn("ecs", f"cluster/{name}"), name, settings)
        return {"cluster": views.cluster(self.clusters.setdefault(name, cluster))}

    def update_cluster(self, request: Json) -> Json:
        cluster = self.cluster(request.pop("cluster"))
        cluster.settings |= request
        return {"cluster": views.cluster(cluster)}

    put_cluster_capacity_providers = update_cluster

    def delete_cluster(self, request: Json) -> Json:
        cluster = self.cluster(request["cluster"])
        if any(service.status == "ACTIVE" for service in cluster.services.values()):
            message = "The Cluster cannot be deleted while Services are active."
            raise AwsError("ClusterContainsServicesException", message)
        if cluster.instances:
            message = "The Cluster cannot be deleted while Container Instances are active or draining."
            raise AwsError("ClusterContainsContainerInstancesException", message)
        del self.clusters[cluster.name]
        return {"cluster": views.cluster(cluster) | {"status": "INACTIVE"}}

    def describe_clusters(self, request: Json) -> Json:
        names = self._names_by_arn("cluster", request.get("clusters", ["default"]))
        return look_up("clusters", names, self.clusters, views.cluster)

    def _add_capacity_provider(self, provider: Json) -> Json:
        arn = self.cloud.arn("ecs", f"capacity-provider/{provider['name']}")
        self.capacity_providers[provider["name"]] = provider | {
            "capacityProviderArn": arn,
            "status": "ACTIVE",
        }
        return {"capacityProvider": self.capacity_providers[provider["name"]]}

    def create_capacity_provider(self, request: Json) -> Json:
        if request["name"] in self.capacity_providers:
            raise AwsError("ClientException", "The specified capacity provider already exists.")
        if scaled := request.get("autoScalingGroupProvider"):
            scaled["autoScalingGroupArn"] = self.cloud.autoscaling.group_arn(
                short_name(scaled["autoScalingGroupArn"])
            )
            scaled["managedScaling"] = {"status": "DISABLED"} | scaled.get("managedScaling", {})
        kind = "EC2_AUTOSCALING" if scaled else "MANAGED_INSTANCES"
        return self._add_capacity_provider(
            api.pick(request, ("name", "autoScalingGroupProvider")) | {"type": kind}
        )

    def _capacity_provider(self, reference: str) -> Json:
        if short_name(reference) not in self.capacity_providers:
            raise invalid(f"The specified capacity provider {reference} does not exist.")
        return self.capacity_providers[short_name(reference)]

    def update_capacity_provider(self, request: Json) -> Json:
        provider = self._capacity_provider(request["name"])
        provider.get("autoScalingGroupProvider", {}).update(request.get("autoScalingGroupProvider", {}))
        return {"capacityProvider": provider}

    def delete_capacity_provider(self, request: Json) -> Json:
        name = self._capacity_provider(request["capacityProvider"])["name"]
        return {"capacityProvider": self.capacity_providers.pop(name)}

    def describe_capacity_providers(self, request: Json) -> Json:
        references = request.get("capacityProviders", list(self.capacity_providers))
        names = self._names_by_arn("capacity-provider", references)
        return look_up("capacityProviders", names, self.capacity_providers, dict)

    def add_instance(
        self, cluster: str, cpu: int = DEFAULT_CPU, memory: int = DEFAULT_MEMORY, ec2_id: str | None = None
    ) -> Instance:
        """Do what an instance's agent does when it starts."""
        owner = self.cluster(cluster)
        arn = self.cloud.arn("ecs", f"container-instance/{owner.name}/{self.cloud.new_id(32)}")
        attributes = {"ecs.os-type": "linux", "ecs.availability-zone": f"{self.cloud.region}a"}
        ec2_id = ec2_id or f"i-{self.cloud.new_id(17)}"
        owner.instances[arn] = Instance(
            arn, ec2_id, owner, cpu, memory, attributes=attributes, registered_at=self.cloud.now()
        )
        return owner.instances[arn]

    def remove_instance(self, instance: Instance) -> None:
        for task in list(instance.tasks):
            self.scheduler.stop(
                task, "TerminationNotice", f"Host EC2 (instance {instance.ec2_id}) terminated."
            )
        del instance.cluster.instances[instance.arn]

    def list_container_instances(self, request: Json) -> Json:
        instances = self.cluster(request.get("cluster")).instances.values()
        chosen = (each for each in instances if request.get("status") in (None, each.status))
        if "filter" in request:
            chosen = (each for each in chosen if placement.matches(each, request["filter"]))
        return {"containerInstanceArns": [each.arn for each in chosen]}

    def _instance_arns(self, request: Json, limit: int) -> tuple[Cluster, dict[str, str]]:
        cluster = self.cluster(request.get("cluster"))
        check_batch(request["containerInstances"], "containerInstances", limit)
        arns = self._names_by_arn(f"container-instance/{cluster.name}", request["containerInstances"])
        return cluster, {arn: arn for arn in arns}

    def describe_container_instances(self, request: Json) -> Json:
        cluster, arns = self._instance_arns(request, 100)
        return look_up("containerInstances", arns, cluster.instances, self._describe_instance)

    def update_container_instances_state(self, request: Json) -> Json:
        cluster, arns = self._instance_arns(request, 10)
        if request["status"] not in ("ACTIVE", "DRAINING"):
            raise invalid("Container instances status should be one of [ACTIVE,DRAINING]")
        for arn in arns.keys() & cluster.instances.keys():
            cluster.instances[arn].status = request["status"]
        return look_up("containerInstances", arns, cluster.instances, self._describe_instance)

    def _describe_instance(self, instance: Instance) -> Json:
        for name, provider in self.capacity_providers.items():
            group = provider.get("autoScalingGroupProvider", {}).get("autoScalingGroupArn", "")
            if short_name(group) == instance.auto_scaling_group:
                return views.instance(instance, name)
        return views.instance(instance, None)

    def run_task(self, request: Json) -> Json:
        cluster, definition = self.cluster(request.get("cluster")), self.definition(request["taskDefinition"])
        active = [each for each in cluster.instances.values() if each.status == "ACTIVE"]
        constraints, tasks = request.get("placementConstraints", []), []
        try:
            for _ in range(request.get("count", 1)):
                host = (
                    placement.choose(active, definition, constraints, None)
                    if runs_on_instances(request)
                    else None
                )
                tasks.append(
                    views.task(self.scheduler.launch(cluster, definition, host, request.get("startedBy")))
                )
        except placement.NoRoom as reason:
            return {"tasks": tasks, "failures": [{"reason": str(reason)}]}
        return {"tasks": tasks, "failures": []}

    def list_tasks(self, request: Json) -> Json:
        cluster = self.cluster(request.get("cluster"))
        # The API reference says that startedBy must be the only filter; desiredStatus always applies.
        if "startedBy" in request and api.pick(request, ("serviceName", "family", "containerInstance")):
            raise invalid("cannot specify startedBy with other arguments")
        if "serviceName" in request and short_name(request["serviceName"]) not in cluster.services:
            raise AwsError("ServiceNotFoundException", "Service not found.")
        return {"taskArns": [task.arn for task in cluster.tasks.values() if _is_listed(task, request)]}

    def describe_tasks(self, request: Json) -> Json:
        cluster = self.cluster(request.get("cluster"))
        check_batch(request["tasks"], "tasks", 100)
        arns = self._names_by_arn(f"task/{cluster.name}", request["tasks"])
        return look_up("tasks", {arn: arn for arn in arns}, cluster.tasks, views.task)


def _is_listed(task: Task, request: Json) -> bool:
    facts = {
        "desiredStatus": "STOPPED" if task.status == "STOPPED" else "RUNNING",
        "startedBy": task.started_by,
        "family": task.definition.spec["family"],
        "serviceName": task.service and task.service.name,
        "containerInstance": task.instance and short_name(task.instance.arn),
        "launchType": "EC2" if task.instance else "FARGATE",
    }
    filters = {"desiredStatus": "RUNNING"} | api.pick(request, facts)
    return all(
        facts[name] == (value if name == "startedBy" else short_name(value))
        for name, value in filters.items()
    )
