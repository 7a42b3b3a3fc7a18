"""Starts and stops tasks, one step for each poll or beat."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from localaws.services.api import Json
from localaws.services.ecs import placement
from localaws.services.ecs.resources import (
    Cluster,
    ImageFault,
    Instance,
    Service,
    Task,
    TaskDefinition,
    TaskSet,
)

if TYPE_CHECKING:
    from localaws.cloud import Cloud

FIRST_EPHEMERAL_PORT = 32768
# ECS relaunches ever more slowly while tasks keep failing.
FAILURES_BEFORE_THROTTLING = 10
THROTTLED_LAUNCH_SECONDS = 300
MAX_EVENTS = 100


def runs_on_instances(settings: Json) -> bool:
    providers = [each["capacityProvider"] for each in settings.get("capacityProviderStrategy", [])]
    return settings.get("launchType") != "FARGATE" and not any(
        name.startswith("FARGATE") for name in providers
    )


class Scheduler:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.image_faults: dict[str, ImageFault] = {}
        self._numbers = itertools.count(1)
        # For tests to set: how long a serving task that ECS stops on purpose goes on finishing requests.
        self.deactivation_seconds: float = 0
        self._deactivating: list[Task] = []

    def advance(self, task: Task) -> bool:
        if self.cloud.now() < task.starts_at:
            return True
        faults = {
            c["name"]: self.image_faults[c["image"]]
            for c in task.definition.containers
            if c["image"] in self.image_faults
        }
        crashes = {name: fault for name, fault in faults.items() if fault.exit_code is not None}
        due = {name: each.exit_code or 0 for name, each in crashes.items() if self._is_due(task, each)}
        failing = [group.arn for group, target in task.targets if group.state_of(target) == "unhealthy"]
        if due:
            self._fail(task, "EssentialContainerExited", "Essential container in task exited")
            task.exit_codes |= due
        elif failing and not self._is_in_grace_period(task):
            reason = f"Task failed ELB health checks in (target-group {failing[0]})"
            self._fail(task, "ServiceSchedulerInitiated", reason)
        elif task.status == "PENDING":
            self._start(task, fails_checks=len(faults) > len(crashes))
        elif not crashes:
            return False
        task.polls_running += 1
        return True

    def _is_due(self, task: Task, crash: ImageFault) -> bool:
        seconds_running = self.cloud.now() - task.started_at if task.started_at else 0
        return task.polls_running >= crash.after_polls and seconds_running >= crash.after_seconds

    def _is_in_grace_period(self, task: Task) -> bool:
        grace: int = task.service.settings.get("healthCheckGracePeriodSeconds", 0) if task.service else 0
        return self.cloud.now() < (task.started_at or task.created_at) + grace

    def reconcile(self, task_set: TaskSet) -> bool:
        """A task on a draining instance stops only once its replacement is ready."""
        before, service = list(task_set.tasks), task_set.service
        staying = [task for task in before if not task.is_leaving]
        for task in staying[service.desired_count :]:
            self.stop(
                task, "ServiceSchedulerInitiated", f"Scaling activity initiated by (deployment {task_set.id})"
            )
        if sum(task.is_ready for task in staying) >= service.desired_count:
            for task in before:
                if task.is_leaving:
                    self.stop(
                        task, "ServiceSchedulerInitiated", "Container instance is in the DRAINING state"
                    )
        scaling_out = False
        if self.cloud.now() >= task_set.next_launch_at:
            scaling_out = self._launch_missing(task_set, service.desired_count - len(staying))
        return scaling_out or task_set.tasks != before

    def _launch_missing(self, task_set: TaskSet, missing: int) -> bool:
        """Says whether managed scaling was asked for another instance."""
        service = task_set.service
        try:
            for _ in range(missing):
                instance = self._instance_for(task_set) if runs_on_instances(task_set.settings) else None
                self.launch(service.cluster, task_set.definition, instance, task_set.id, task_set)
        except placement.NoRoom as reason:
            if self._scale_out(task_set):
                return True
            advice = (
                "For more information, see the Troubleshooting section of the Amazon ECS Developer Guide."
            )
            self.report(service, f"was unable to place a task because {reason} {advice}")
        return False

    def _instance_for(self, task_set: TaskSet) -> Instance:
        service = task_set.service
        groups = {each["autoScalingGroupArn"].rpartition("/")[2] for each in self._providers(task_set)}
        instances = [
            each
            for each in service.cluster.instances.values()
            if each.status == "ACTIVE" and (not groups or each.auto_scaling_group in groups)
        ]
        constraints = (
            [{"type": "distinctInstance"}] if service.is_daemon else service.settings["placementConstraints"]
        )
        return placement.choose(instances, task_set.definition, constraints, service)

    def _providers(self, task_set: TaskSet) -> list[Json]:
        names = (each["capacityProvider"] for each in task_set.settings.get("capacityProviderStrategy", []))
        providers = (self.cloud.ecs.capacity_providers.get(name, {}) for name in names)
        return [each["autoScalingGroupProvider"] for each in providers if "autoScalingGroupProvider" in each]

    def _scale_out(self, task_set: TaskSet) -> bool:
        return any(
            self.cloud.autoscaling.scale_out(each["autoScalingGroupArn"].rpartition("/")[2])
            for each in self._providers(task_set)
            if each.get("managedScaling", {}).get("status") == "ENABLED"
        )

    def launch(
        self,
        cluster: Cluster,
        definition: TaskDefinition,
        instance: Instance | None,
        started_by: str | None,
        task_set: TaskSet | None = None,
    ) -> Task:
        arn = self.cloud.arn("ecs", f"task/{cluster.name}/{self.cloud.new_id(32)}")
        number, now = next(self._numbers), self.cloud.now()
        starts_at = now + self.cloud.timing.task_start
        task = Task(arn, number, cluster, definition, task_set, instance, started_by, now, starts_at)
        task.service_settings = dict(task_set.service.settings) if task_set else {}
        cluster.tasks[arn] = task
        for holder in (task_set, instance):
            if holder:
                holder.tasks.append(task)
        return task

    def _start(self, task: Task, *, fails_checks: bool) -> None:
        task.status, task.started_at = "RUNNING", self.cloud.now()
        for entry in task.task_set.settings["loadBalancers"] if task.task_set else []:
            if group := self.cloud.elbv2.target_groups.get(entry["targetGroupArn"]):
                target = self.cloud.elbv2.add_target(group, _address(task, entry))
                target.of_ecs, target.fails_checks = True, fails_checks
                target.answers_from = self.cloud.now() + self.cloud.timing.task_boot
                task.targets.append((group, target))

    def _fail(self, task: Task, code: str, reason: str) -> None:
        self.stop(task, code, reason)
        if task_set := task.task_set:
            task_set.failures += 1
            if task_set.failures >= FAILURES_BEFORE_THROTTLING:
                task_set.next_launch_at = self.cloud.now() + THROTTLED_LAUNCH_SECONDS
                self.report(task_set.service, "is unable to consistently start tasks successfully.")

    def stop(self, task: Task, code: str, reason: str) -> None:
        now = self.cloud.now()
        if task.status == "RUNNING":
            task.exit_codes = {container["name"]: 0 for container in task.definition.containers}
        task.status = "STOPPED"
        task.ending = {"stopCode": code, "stoppedReason": reason, "stoppingAt": now, "stoppedAt": now}
        for group, target in task.targets:
            self.cloud.elbv2.drain(group, target)
        for holder in (task.task_set, task.instance):
            if holder:
                holder.tasks.remove(task)
        if self.deactivation_seconds and task.targets and code == "ServiceSchedulerInitiated":
            task.is_deactivating = True
            del task.ending["stoppedAt"]
            self._deactivating.append(task)
            if task.instance:
                task.instance.stopping.append(task)

    def finish_deactivations(self) -> None:
        for task in list(self._deactivating):
            if self.cloud.now() >= task.ending["stoppingAt"] + self.deactivation_seconds:
                task.is_deactivating, task.ending["stoppedAt"] = False, self.cloud.now()
                self._deactivating.remove(task)
                if task.instance:
                    task.instance.stopping.remove(task)

    def is_draining(self, task_set: TaskSet) -> bool:
        return any(task.task_set is task_set for task in self._deactivating)

    def report(self, service: Service, text: str) -> None:
        """ECS repeats an event only after hours, so a stuck service has one copy."""
        message = f"(service {service.name}) {text}"
        newest_set = max((each.created_at for each in service.task_sets), default=0)
        if not any(each["message"] == message and each["createdAt"] >= newest_set for each in service.events):
            event = {"id": self.cloud.new_id(32), "createdAt": self.cloud.now(), "message": message}
            service.events = [event, *service.events][:MAX_EVENTS]


def _address(task: Task, entry: Json) -> Json:
    if task.instance is None or task.definition.network_mode == "awsvpc":
        return {
            "Id": f"10.0.{128 + task.number // 250}.{4 + task.number % 250}",
            "Port": entry["containerPort"],
        }
    mapping = task.definition.port_mapping(entry["containerName"], entry["containerPort"]) or {}
    return {"Id": task.instance.ec2_id, "Port": mapping.get("hostPort") or FIRST_EPHEMERAL_PORT + task.number}
