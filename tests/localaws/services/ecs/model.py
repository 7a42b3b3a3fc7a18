"""Services and their task sets, and ECS as a whole."""

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json, clone
from localaws.services.ecs import service_rules, views
from localaws.services.ecs.blue_green import BlueGreen, is_blue_green
from localaws.services.ecs.clusters import check_batch, look_up
from localaws.services.ecs.definitions import invalid
from localaws.services.ecs.resources import ImageFault, Service, Task, TaskDefinition, TaskSet, short_name
from localaws.services.ecs.scheduler import runs_on_instances

TASK_SET_SETTINGS = (
    "loadBalancers",
    "launchType",
    "capacityProviderStrategy",
    "platformVersion",
    "networkConfiguration",
)
LATEST_PLATFORM_VERSION = "1.4.0"


def _checked_launch_settings(definition: TaskDefinition, wanted: Json) -> Json:
    settings: Json = clone(api.pick(wanted, TASK_SET_SETTINGS))
    if definition.spec["status"] != "ACTIVE":
        raise invalid("TaskDefinition is inactive")
    if definition.network_mode == "awsvpc" and "networkConfiguration" not in settings:
        raise invalid("Network Configuration must be provided when networkMode 'awsvpc' is specified.")
    if definition.network_mode != "awsvpc" and "networkConfiguration" in settings:
        raise invalid("Network Configuration is not valid for the given networkMode of this task definition.")
    if network := settings.get("networkConfiguration", {}).get("awsvpcConfiguration"):
        network.setdefault("securityGroups", [])
        network.setdefault("assignPublicIp", "DISABLED")
    for entry in settings.get("capacityProviderStrategy", []):
        entry.setdefault("weight", 0)
        entry.setdefault("base", 0)
    if runs_on_instances(settings):
        if "platformVersion" in settings:
            raise invalid("The platform version must be null when specifying an EC2 launch type.")
    elif definition.network_mode != "awsvpc":
        raise invalid("Task definition does not support launch_type FARGATE.")
    elif settings.get("platformVersion", "LATEST") == "LATEST":
        settings["platformVersion"] = LATEST_PLATFORM_VERSION
    return settings


class Ecs(BlueGreen):
    def crash_image(
        self, image: str, exit_code: int = 1, after_polls: int = 0, after_seconds: float = 0
    ) -> None:
        """Make containers of this image exit: at once, or after they have run for some polls or seconds."""
        self.scheduler.image_faults[image] = ImageFault(exit_code, after_polls, after_seconds)

    def fail_health_checks(self, image: str) -> None:
        """Make new tasks with this image run, but fail the load balancer's health check."""
        self.scheduler.image_faults[image] = ImageFault()

    def mend_image(self, image: str) -> None:
        del self.scheduler.image_faults[image]

    def services(self) -> list[Service]:
        return [service for cluster in self.clusters.values() for service in cluster.services.values()]

    def find_service(self, cluster: str, name: str) -> Service | None:
        owner = self.clusters.get(short_name(cluster))
        service = owner.services.get(short_name(name)) if owner else None
        return service if service and service.status == "ACTIVE" else None

    def service(self, cluster: str | None, name: str) -> Service:
        service = self.find_service(self.cluster(cluster).name, name)
        if not service:
            raise AwsError("ServiceNotFoundException", "Service not found.")
        return service

    def tasks_behind(self, target_group_arn: str) -> list[Task]:
        tasks = (task for service in self.services() for each in service.task_sets for task in each.tasks)
        return [
            task
            for task in tasks
            if any(
                group.arn == target_group_arn and target.draining_until is None
                for group, target in task.targets
            )
        ]

    def create_service(self, request: Json) -> Json:
        cluster, name = self.cluster(request.get("cluster")), request["serviceName"]
        if (earlier := cluster.services.get(name)) and earlier.status != "INACTIVE":
            service_rules.check_repeats_creation(earlier, request)
            return self._reply(earlier)
        definition = self.definition(request.get("taskDefinition", ""))
        settings = service_rules.new_settings(self.cloud, cluster, definition, request)
        service = Service(
            self.cloud.arn("ecs", f"service/{cluster.name}/{name}"), name, cluster, settings, self.cloud.now()
        )
        service.made_from, service.tags = clone(request), service_rules.tagged({}, request.get("tags", []))
        if is_blue_green(settings):
            self.start_blue_green(service, settings)
        else:
            self.add_task_set(service, definition, settings).status = "PRIMARY"
        cluster.services[name] = service
        return self._reply(service)

    def update_service(self, request: Json) -> Json:
        service = self._active_service(request)
        settings = service_rules.updated_settings(service, request, self.cloud.switches)
        if any(request.get(name) for name in service_rules.NEEDS_CODE_DEPLOY):
            settings["taskDefinition"] = self.definition(settings["taskDefinition"]).arn
            if settings != service.settings or request.get("forceNewDeployment"):
                self._start_own_deployment(service, settings)
        service.settings = settings
        return self._reply(service)

    def delete_service(self, request: Json) -> Json:
        service = self._active_service(request)
        if service.desired_count and not service.is_daemon and not request.get("force"):
            raise invalid("The service cannot be stopped while it is scaled above 0.")
        service.status = "DRAINING" if service.count("RUNNING") else "INACTIVE"
        for task_set in list(service.task_sets):
            self.remove_task_set(task_set)
        return self._reply(service)

    def list_services(self, request: Json) -> Json:
        services = self.cluster(request.get("cluster")).services.values()
        return {"serviceArns": [each.arn for each in services if each.status != "INACTIVE"]}

    def describe_services(self, request: Json) -> Json:
        def view(service: Service) -> Json:
            described = views.service(service, self.cloud.switches)
            if "TAGS" in request.get("include", []):
                described["tags"] = views.tags(service.tags)
            return described

        cluster = self.cluster(request.get("cluster"))
        check_batch(request["services"], "services", 10)
        names = self._names_by_arn(f"service/{cluster.name}", request["services"])
        return look_up("services", names, cluster.services, view)

    def list_tags_for_resource(self, request: Json) -> Json:
        return {"tags": views.tags(self._taggable(request["resourceArn"]).tags)}

    def tag_resource(self, request: Json) -> None:
        service = self._taggable(request["resourceArn"])
        service.tags = service_rules.tagged(service.tags, request["tags"])

    def untag_resource(self, request: Json) -> None:
        service = self._taggable(request["resourceArn"])
        service.tags = service_rules.untagged(service.tags, request["tagKeys"])

    def _reply(self, service: Service) -> Json:
        return {"service": views.service(service, self.cloud.switches)}

    def _active_service(self, request: Json) -> Service:
        cluster = self.cluster(request.get("cluster"))
        service = cluster.services.get(short_name(request["service"]))
        if service and service.status != "ACTIVE":
            raise AwsError("ServiceNotActiveException", "Service was not ACTIVE.")
        return self.service(cluster.name, request["service"])

    def _taggable(self, arn: str) -> Service:
        for service in self.services():
            if service.arn == arn and service.status != "INACTIVE":
                return service
        raise invalid("The specified service is inactive. Specify an active service and try again.")

    def add_task_set(
        self, service: Service, definition: TaskDefinition, wanted: Json, external_id: str | None = None
    ) -> TaskSet:
        settings = _checked_launch_settings(definition, wanted)
        for entry in settings["loadBalancers"]:
            self._check_load_balancer(definition, entry)
        for entry in settings.get("capacityProviderStrategy", []):
            self._capacity_provider(entry["capacityProvider"])
        name = f"ecs-svc/{int(self.cloud.new_id(15), 16):019}"
        task_set = TaskSet(name, service, definition, settings, "ACTIVE", self.cloud.now(), external_id)
        service.task_sets.append(task_set)
        service.target_groups.update(task_set.target_groups)
        service.has_been_deployed |= external_id is not None
        self.scheduler.reconcile(task_set)
        return task_set

    def _check_load_balancer(self, definition: TaskDefinition, entry: Json) -> None:
        arn, name, port = (
            entry.get("targetGroupArn"),
            entry.get("containerName", ""),
            entry.get("containerPort", 0),
        )
        if arn not in self.cloud.elbv2.target_groups:
            raise invalid(f"Unable to assume role and validate the specified targetGroupArn {arn}.")
        if all(container["name"] != name for container in definition.containers):
            raise invalid(f"The container {name} does not exist in the task definition.")
        if not definition.port_mapping(name, port):
            raise invalid(f"The container {name} did not have a container port {port} defined.")
        kind, mode = self.cloud.elbv2.target_groups[arn].settings["TargetType"], definition.network_mode
        if kind != ("ip" if mode == "awsvpc" else "instance"):
            raise invalid(
                f"The provided target group {arn} has target type {kind}, which is incompatible with "
                f"the {mode} network mode specified in the task definition."
            )

    def promote(self, task_set: TaskSet) -> None:
        service = task_set.service
        service.primary.status, task_set.status = "ACTIVE", "PRIMARY"
        if self.cloud.switches.service_follows_primary and service.controller != "ECS":
            service.settings |= task_set.settings | {"taskDefinition": task_set.definition.arn}

    def remove_task_set(self, task_set: TaskSet) -> None:
        reason = f"Scaling activity initiated by (deployment {task_set.id})"
        with self.cloud.watch.removing_targets(task_set.target_groups):
            for task in list(task_set.tasks):
                self.scheduler.stop(task, "ServiceSchedulerInitiated", reason)
        task_set.service.task_sets.remove(task_set)
        if self.scheduler.is_draining(task_set):
            task_set.status = "DRAINING"
            task_set.service.draining_task_sets.append(task_set)

    def _start_own_deployment(self, service: Service, settings: Json) -> None:
        if is_blue_green(settings):
            self.start_blue_green(service, settings)
        else:
            self.promote(self.add_task_set(service, self.definition(settings["taskDefinition"]), settings))

    def _finish_rolling_update(self, service: Service) -> bool:
        replaced = [each for each in service.task_sets if each.status != "PRIMARY"]
        if not replaced or not service.primary.is_steady:
            return False
        for task_set in replaced:
            self.remove_task_set(task_set)
        return True

    def tick(self) -> bool:
        tasks = [
            task
            for each in self.clusters.values()
            for task in each.tasks.values()
            if task.status != "STOPPED"
        ]
        moves = [self.scheduler.advance(task) for task in tasks]
        self.scheduler.finish_deactivations()
        for service in self.services():
            service.draining_task_sets = list(filter(self.scheduler.is_draining, service.draining_task_sets))
            if service.status == "DRAINING" and not service.draining_task_sets:
                service.status = "INACTIVE"
            moves += [self.scheduler.reconcile(task_set) for task_set in service.task_sets]
            if service.is_deploying:
                moves.append(service.deployments[-1].advance())
            elif service.controller == "ECS" and not is_blue_green(service.settings):
                moves.append(self._finish_rolling_update(service))
        return any(moves)

    def snapshot(self) -> Json:
        return {
            "instances": {
                name: sorted(each.status for each in cluster.instances.values())
                for name, cluster in self.clusters.items()
            },
            "services": {
                service.arn: [
                    {
                        "status": each.status,
                        "runs": each.definition.name,
                        "tasks": len(each.tasks),
                        **each.settings,
                    }
                    for each in service.task_sets
                ]
                for service in self.services()
                if service.status == "ACTIVE"
            },
            "settings": {
                service.arn: api.pick(service.settings, service_rules.UPDATABLE) | {"tags": service.tags}
                for service in self.services()
                if service.status == "ACTIVE"
            },
        }

    def leftovers(self) -> list[str]:
        providers = [
            each for each in self.capacity_providers.values() if not each["type"].startswith("FARGATE")
        ]
        return [
            *(cluster.arn for cluster in self.clusters.values()),
            *(service.arn for service in self.services() if service.status == "ACTIVE"),
            *(provider["capacityProviderArn"] for provider in providers),
        ]
