"""What ECS holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from localaws.services.api import Json
from localaws.services.elbv2.resources import Target, TargetGroup

if TYPE_CHECKING:
    from localaws.services.ecs.service_deployment import ServiceDeployment

ALWAYS_RESERVED_PORTS = {22, 2375, 2376, 51678, 51679, 51680}

Port = tuple[str, int]  # protocol and number


@dataclass(frozen=True)
class ImageFault:
    exit_code: int | None = None  # None for an image that runs, but fails its health checks
    after_polls: int = 0
    after_seconds: float = 0


@dataclass(eq=False)
class TaskDefinition:
    arn: str
    spec: Json

    @property
    def name(self) -> str:
        return self.arn.rpartition("/")[2]

    @property
    def containers(self) -> list[Json]:
        return list(self.spec["containerDefinitions"])

    @property
    def network_mode(self) -> str:
        return str(self.spec.get("networkMode", "bridge"))

    @cached_property
    def cpu(self) -> int:
        return int(self.spec.get("cpu") or sum(each["cpu"] for each in self.containers))

    @cached_property
    def memory(self) -> int:
        reserved = (each.get("memoryReservation") or each.get("memory", 0) for each in self.containers)
        return int(self.spec.get("memory") or sum(reserved))

    @cached_property
    def host_ports(self) -> set[Port]:
        mappings = (mapping for each in self.containers for mapping in each["portMappings"])
        fixed = {(each["protocol"], each["hostPort"]) for each in mappings if each.get("hostPort")}
        return set() if self.network_mode == "awsvpc" else fixed

    def port_mapping(self, container: str, port: int) -> Json | None:
        mappings = (m for each in self.containers if each["name"] == container for m in each["portMappings"])
        return next((mapping for mapping in mappings if mapping.get("containerPort") == port), None)


@dataclass(eq=False)
class Instance:
    arn: str
    ec2_id: str
    cluster: Cluster
    cpu: int
    memory: int
    auto_scaling_group: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    status: str = "ACTIVE"
    agent_connected: bool = True
    registered_at: float = 0
    tasks: list[Task] = field(default_factory=list)
    stopping: list[Task] = field(default_factory=list)  # They keep their reservations.

    @property
    def free_cpu(self) -> int:
        return self.cpu - sum(task.definition.cpu for task in self.tasks + self.stopping)

    @property
    def free_memory(self) -> int:
        return self.memory - sum(task.definition.memory for task in self.tasks + self.stopping)

    @property
    def taken_ports(self) -> set[Port]:
        reserved = {("tcp", number) for number in ALWAYS_RESERVED_PORTS}
        return reserved.union(*(task.definition.host_ports for task in self.tasks))


@dataclass(eq=False)
class Task:
    arn: str
    number: int
    cluster: Cluster
    definition: TaskDefinition
    task_set: TaskSet | None
    instance: Instance | None
    started_by: str | None
    created_at: float
    starts_at: float
    status: str = "PENDING"
    started_at: float | None = None
    polls_running: int = 0
    targets: list[tuple[TargetGroup, Target]] = field(default_factory=list)
    ending: Json = field(default_factory=dict)  # stopCode, stoppedReason and the times
    service_settings: Json = field(default_factory=dict)  # As they were at its launch.
    exit_codes: dict[str, int] = field(default_factory=dict)
    is_deactivating: bool = False  # Told to stop, and waiting for its connections to drain.

    @property
    def service(self) -> Service | None:
        return self.task_set.service if self.task_set else None

    @property
    def is_daemon(self) -> bool:
        return bool(self.service and self.service.is_daemon)

    @property
    def is_leaving(self) -> bool:
        return bool(self.instance and self.instance.status == "DRAINING" and not self.is_daemon)

    @property
    def is_ready(self) -> bool:
        """A group that no listener uses runs no health checks, so it holds nothing up."""
        states = (group.state_of(target) for group, target in self.targets)
        return self.status == "RUNNING" and all(state not in ("initial", "unhealthy") for state in states)


@dataclass(eq=False)
class TaskSet:
    """Also stands for a deployment of a service under the ECS controller."""

    id: str
    service: Service
    definition: TaskDefinition
    settings: Json  # loadBalancers, and where and how the tasks run
    status: str
    created_at: float
    external_id: str | None = None
    tasks: list[Task] = field(default_factory=list)
    failures: int = 0
    next_launch_at: float = 0

    @property
    def target_groups(self) -> list[str]:
        return [each["targetGroupArn"] for each in self.settings["loadBalancers"]]

    @property
    def is_steady(self) -> bool:
        return len(self.tasks) == self.service.desired_count and all(task.is_ready for task in self.tasks)

    def count(self, status: str) -> int:
        return sum(task.status == status for task in self.tasks)


@dataclass(eq=False)
class Service:
    arn: str
    name: str
    cluster: Cluster
    settings: Json
    created_at: float
    status: str = "ACTIVE"
    task_sets: list[TaskSet] = field(default_factory=list)
    events: list[Json] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    made_from: Json = field(default_factory=dict)  # The request, by which a repeat of it is recognised.
    has_been_deployed: bool = False
    draining_task_sets: list[TaskSet] = field(default_factory=list)
    deployments: list[ServiceDeployment] = field(default_factory=list)  # Of ECS's own blue/green.
    # What the traffic invariant needs, which stays known after the deployment group is deleted.
    target_groups: set[str] = field(default_factory=set)
    production_listener: str | None = None
    test_listeners: set[str] = field(default_factory=set)

    @property
    def controller(self) -> str:
        return str(self.settings["deploymentController"]["type"])

    @property
    def is_daemon(self) -> bool:
        return bool(self.settings["schedulingStrategy"] == "DAEMON")

    @property
    def is_deploying(self) -> bool:
        return self.status == "ACTIVE" and any(each.is_active for each in self.deployments[-1:])

    @property
    def desired_count(self) -> int:
        return len(self.cluster.instances) if self.is_daemon else int(self.settings["desiredCount"])

    @property
    def primary(self) -> TaskSet:
        return next(each for each in self.task_sets if each.status == "PRIMARY")

    def count(self, status: str) -> int:
        return sum(task_set.count(status) for task_set in self.task_sets)


@dataclass(eq=False)
class Cluster:
    arn: str
    name: str
    settings: Json
    services: dict[str, Service] = field(default_factory=dict)
    instances: dict[str, Instance] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)  # stopped ones too


def short_name(name_or_arn: str) -> str:
    return name_or_arn.rpartition("/")[2]
