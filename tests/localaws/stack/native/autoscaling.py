"""AWS::AutoScaling::AutoScalingGroup, whose instances join the cluster that their user data names."""

import base64
import re
from collections.abc import Callable

from localaws.clock import Condition
from localaws.cloud import Cloud
from localaws.stack.native.base import NativeType
from localaws.stack.resource import Resource
from localaws.stack.template import Json

SIZES = ("MinSize", "MaxSize", "DesiredCapacity")
# CPU units, and roughly the MiB that is left for tasks. Any other type has the model's default size.
INSTANCE_SIZES = {"t3.micro": (2048, 950), "t3.small": (2048, 1900), "t3.medium": (2048, 3800)}


class AutoScalingGroup(NativeType):
    service, name_property = "autoscaling", "AutoScalingGroupName"

    def __init__(self, cloud: Cloud, find_resource: Callable[[str], Resource | None]) -> None:
        super().__init__(cloud)
        self._find_resource = find_resource

    def make(self, resource: Resource) -> Condition:
        name = self.name(resource)
        zones = ",".join(resource.properties.get("VPCZoneIdentifier", [])) or None
        properties = {**resource.properties, **({"VPCZoneIdentifier": zones} if zones else {})}
        self.call("CreateAutoScalingGroup", properties, AutoScalingGroupName=name)
        resource.physical_id = name
        resource.attributes = {"AutoScalingGroupARN": self._describe(name)["AutoScalingGroupARN"]}
        return self._converge(resource)

    def change(self, resource: Resource, old: Resource) -> Condition:
        sizes = {name: resource.properties[name] for name in SIZES if name in resource.properties}
        self.call("UpdateAutoScalingGroup", sizes, AutoScalingGroupName=resource.physical_id)
        return self._converge(resource)

    def remove(self, resource: Resource) -> Condition:
        if self._describe(resource.physical_id):
            self.call("DeleteAutoScalingGroup", AutoScalingGroupName=resource.physical_id, ForceDelete=True)
        return lambda: not self._describe(resource.physical_id)

    def _converge(self, resource: Resource) -> Condition:
        launch = self._launch_data(resource)
        if cluster := _cluster_in(launch):
            size = INSTANCE_SIZES.get(launch.get("InstanceType", ""), ())
            self.cloud.autoscaling.join_cluster(resource.physical_id, cluster, *size)
        return lambda: self._is_at_capacity(resource.physical_id)

    def _launch_data(self, resource: Resource) -> Json:
        template = self._find_resource(resource.properties.get("LaunchTemplate", {}).get("LaunchTemplateId"))
        return dict(template.properties["LaunchTemplateData"]) if template else {}

    def _describe(self, name: str) -> Json:
        reply = self.call("DescribeAutoScalingGroups", AutoScalingGroupNames=[name])
        return next(iter(reply["AutoScalingGroups"]), {})

    def _is_at_capacity(self, name: str) -> bool:
        group = self._describe(name)
        states = [instance["LifecycleState"] for instance in group["Instances"]]
        return bool(states == ["InService"] * group["DesiredCapacity"])


def _cluster_in(launch: Json) -> str | None:
    setting = re.search(r"ECS_CLUSTER=[\"']?([\w-]+)", base64.b64decode(launch.get("UserData", "")).decode())
    return setting[1] if setting else None
