"""EC2 Auto Scaling groups, whose instances join an ECS cluster a while after they launch."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from localaws.errors import AwsError
from localaws.services import api
from localaws.services.api import Json
from localaws.services.ecs.clusters import DEFAULT_CPU, DEFAULT_MEMORY
from localaws.services.ecs.resources import Instance, short_name

if TYPE_CHECKING:
    from localaws.cloud import Cloud

POLLS_TO_SERVICE = 2
POLLS_TO_JOIN = 3
MAX_TAGS = 50


def _invalid(message: str) -> AwsError:
    return AwsError("ValidationError", message)


@dataclass(frozen=True)
class Launch:
    """What a launch template decides: the cluster in its user data, and the size of its instance type."""

    cluster: str
    cpu: int
    memory: int


@dataclass(frozen=True)
class Casualty:
    """An instance that was terminated while it ran a task other than a daemon's."""

    actor: str
    instance_id: str
    tasks: tuple[str, ...]


@dataclass(eq=False)
class Machine:
    id: str
    in_service_at: float
    joins_at: float
    polls: int = 0
    is_in_service: bool = False
    has_booted: bool = False
    terminating: bool = False
    container_instance: Instance | None = None

    @property
    def state(self) -> str:
        if self.terminating:
            return "Terminating"
        return "InService" if self.is_in_service else "Pending"


@dataclass(eq=False)
class Group:
    name: str
    settings: Json
    tags: dict[str, Json] = field(default_factory=dict)
    machines: list[Machine] = field(default_factory=list)

    def tag_values(self) -> dict[str, str]:
        return {key: tag["Value"] for key, tag in self.tags.items()}

    def alive(self) -> list[Machine]:
        return [machine for machine in self.machines if not machine.terminating]


def _check_sizes(settings: Json) -> None:
    desired, least, most = settings["DesiredCapacity"], settings["MinSize"], settings["MaxSize"]
    if not least <= desired <= most:
        raise _invalid(
            f"Desired capacity:{desired} must be between the specified min size:{least} and max size:{most}"
        )


class AutoScaling:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self.groups: dict[str, Group] = {}
        self.launches: dict[str, Launch] = {}
        self.casualties: list[Casualty] = []

    def join_cluster(
        self, group: str, cluster: str, cpu: int = DEFAULT_CPU, memory: int = DEFAULT_MEMORY
    ) -> None:
        """Say where a group's instances register, before or after it is created. Otherwise they never do."""
        self.launches[group] = Launch(short_name(cluster), cpu, memory)

    def group_arn(self, name: str) -> str:
        unique = "00000000-0000-4000-8000-000000000000"
        return self.cloud.arn("autoscaling", f"autoScalingGroup:{unique}:autoScalingGroupName/{name}")

    def group(self, name: str) -> Group:
        if name not in self.groups:
            raise _invalid(f"AutoScalingGroup name not found - AutoScalingGroup '{name}' not found")
        return self.groups[name]

    def group_of(self, instance_id: str) -> Group | None:
        return next(
            (g for g in self.groups.values() if any(each.id == instance_id for each in g.alive())), None
        )

    def create_auto_scaling_group(self, request: Json) -> None:
        name, tags = request["AutoScalingGroupName"], request.pop("Tags", [])
        if name in self.groups:
            raise AwsError("AlreadyExists", f"AutoScalingGroup by this name already exists - {name}")
        settings = {
            "AutoScalingGroupARN": self.group_arn(name),
            "DesiredCapacity": request["MinSize"],
            "DefaultCooldown": 300,
            "AvailabilityZones": [f"{self.cloud.region}a"],
            "HealthCheckType": "EC2",
            "CreatedTime": self.cloud.now(),
        } | api.members_of("autoscaling", "AutoScalingGroup", request)
        _check_sizes(settings)
        self.groups[name] = Group(name, settings)
        self.create_or_update_tags(
            {
                "Tags": [
                    tag
                    | {
                        "ResourceId": name,
                        "ResourceType": "auto-scaling-group",
                        "PropagateAtLaunch": tag.get("PropagateAtLaunch", True),
                    }
                    for tag in tags
                ]
            }
        )

    def update_auto_scaling_group(self, request: Json) -> None:
        group = self.group(request["AutoScalingGroupName"])
        settings = group.settings | api.members_of("autoscaling", "AutoScalingGroup", request)
        if "DesiredCapacity" not in request:
            settings["DesiredCapacity"] = min(
                max(settings["DesiredCapacity"], settings["MinSize"]), settings["MaxSize"]
            )
        _check_sizes(settings)
        group.settings = settings

    def delete_auto_scaling_group(self, request: Json) -> None:
        group = self.group(request["AutoScalingGroupName"])
        if group.alive() and not request.get("ForceDelete"):
            message = "You cannot delete an AutoScalingGroup while there are instances still in the group."
            raise AwsError("ResourceInUse", message)
        for machine in group.alive():
            self._terminate(machine)
        del self.groups[group.name]

    def describe_auto_scaling_groups(self, request: Json) -> Json:
        names = request.get("AutoScalingGroupNames") or self.groups
        return {
            "AutoScalingGroups": [self._describe(self.groups[name]) for name in names if name in self.groups]
        }

    def _describe(self, group: Group) -> Json:
        instances = [
            {
                "InstanceId": machine.id,
                "AvailabilityZone": group.settings["AvailabilityZones"][0],
                "LifecycleState": machine.state,
                "HealthStatus": "Healthy",
                "ProtectedFromScaleIn": group.settings.get("NewInstancesProtectedFromScaleIn", False),
            }
            for machine in group.machines
        ]
        return {**group.settings, "Instances": instances, "Tags": list(group.tags.values())}

    def set_desired_capacity(self, request: Json) -> None:
        settings, desired = self.group(request["AutoScalingGroupName"]).settings, request["DesiredCapacity"]
        if desired > settings["MaxSize"]:
            limit = f"above max value {settings['MaxSize']}"
        elif desired < settings["MinSize"]:
            limit = f"below min value {settings['MinSize']}"
        else:
            settings["DesiredCapacity"] = desired
            return
        raise _invalid(f"New SetDesiredCapacity value {desired} is {limit} for the AutoScalingGroup.")

    def terminate_instance_in_auto_scaling_group(self, request: Json) -> Json:
        instance_id = request.get("InstanceId", "")
        group = self.group_of(instance_id)
        if not group:
            raise _invalid(
                f"Instance Id not found - No managed instance found for instance ID: {instance_id}"
            )
        if request["ShouldDecrementDesiredCapacity"]:
            if group.settings["DesiredCapacity"] == group.settings["MinSize"]:
                raise _invalid(
                    f"Currently, desiredSize equals minSize ({group.settings['MinSize']}). "
                    "Terminating instance without replacement will violate group's min size constraint."
                )
            group.settings["DesiredCapacity"] -= 1
        self._terminate(next(machine for machine in group.machines if machine.id == instance_id))
        activity = {
            "ActivityId": self.cloud.new_id(32),
            "AutoScalingGroupName": group.name,
            "Cause": f"Instance {instance_id} was taken out of service in response to a user request.",
            "StartTime": self.cloud.now(),
            "StatusCode": "InProgress",
        }
        return {"Activity": activity}

    def _tagged_group(self, tag: Json) -> Group:
        if tag.get("ResourceType") != "auto-scaling-group":
            raise _invalid("The only supported resource type is auto-scaling-group")
        return self.group(tag.get("ResourceId", ""))

    def create_or_update_tags(self, request: Json) -> None:
        for tag in request["Tags"]:
            group = self._tagged_group(tag)
            if "PropagateAtLaunch" not in tag:
                raise _invalid("Incomplete tags information: PropagateAtLaunch is missing")
            if len(group.tags.keys() | {tag["Key"]}) > MAX_TAGS:
                raise AwsError("LimitExceeded", f"A group cannot have more than {MAX_TAGS} tags")
            group.tags[tag["Key"]] = {"Value": ""} | tag

    def delete_tags(self, request: Json) -> None:
        for tag in request["Tags"]:
            self._tagged_group(tag).tags.pop(tag["Key"], None)

    def scale_out(self, name: str) -> bool:
        """ECS's managed scaling: one more instance unless one is coming. Says whether one now is."""
        if name not in self.groups:
            return False
        group = self.groups[name]
        if sum(machine.has_booted for machine in group.alive()) < group.settings["DesiredCapacity"]:
            return True
        if group.settings["DesiredCapacity"] == group.settings["MaxSize"]:
            return False
        group.settings["DesiredCapacity"] += 1
        return True

    def _terminate(self, machine: Machine) -> None:
        machine.terminating = True
        if instance := machine.container_instance:
            if tasks := tuple(task.arn for task in instance.tasks + instance.stopping if not task.is_daemon):
                self.casualties.append(Casualty(self.cloud.actor, machine.id, tasks))
            self.cloud.ecs.remove_instance(instance)

    def tick(self) -> bool:
        moves = [self._resize(group) for group in self.groups.values()]
        moves += [self._boot(group, machine) for group in self.groups.values() for machine in group.alive()]
        return any(moves)

    def _resize(self, group: Group) -> bool:
        before, group.machines = len(group.machines), group.alive()
        desired = group.settings["DesiredCapacity"]
        moved = not before == len(group.machines) == desired
        while len(group.machines) < desired:
            group.machines.append(self._launch())
        # Scale-in knows nothing of tasks. Taking the busiest instances exposes a client that trusts to luck.
        for machine in sorted(group.machines, key=_task_count)[desired:]:
            self._terminate(machine)
        return moved

    def _launch(self) -> Machine:
        in_service_at = self.cloud.now() + self.cloud.timing.instance_start
        joins_at = in_service_at + self.cloud.timing.instance_join
        return Machine(f"i-{self.cloud.new_id(17)}", in_service_at, joins_at)

    def _boot(self, group: Group, machine: Machine) -> bool:
        machine.polls += 1
        machine.is_in_service = (
            machine.polls >= POLLS_TO_SERVICE and self.cloud.now() >= machine.in_service_at
        )
        machine.has_booted = machine.polls >= POLLS_TO_JOIN and self.cloud.now() >= machine.joins_at
        launch = self.launches.get(group.name)
        if not machine.has_booted:
            return True
        if machine.container_instance or not launch or launch.cluster not in self.cloud.ecs.clusters:
            return False
        machine.container_instance = self.cloud.ecs.add_instance(
            launch.cluster, launch.cpu, launch.memory, machine.id
        )
        machine.container_instance.auto_scaling_group = group.name
        return True

    def snapshot(self) -> Json:
        sizes = ("MinSize", "MaxSize", "DesiredCapacity")
        return {
            name: {**api.pick(g.settings, sizes), "tags": g.tag_values()} for name, g in self.groups.items()
        }

    def leftovers(self) -> list[str]:
        return [self.group_arn(name) for name in self.groups]


def _task_count(machine: Machine) -> int:
    return len(machine.container_instance.tasks) if machine.container_instance else 0
