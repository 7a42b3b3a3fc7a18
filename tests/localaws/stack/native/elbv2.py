"""AWS::ElasticLoadBalancingV2::*."""

from localaws.stack.native.base import NativeType
from localaws.stack.resource import Resource
from localaws.stack.template import Json


class LoadBalancer(NativeType):
    service, name_property, name_limit = "elbv2", "Name", 32

    def make(self, resource: Resource) -> None:
        (made,) = self.call("CreateLoadBalancer", resource.properties, Name=self.name(resource))[
            "LoadBalancers"
        ]
        resource.physical_id = arn = made["LoadBalancerArn"]
        resource.attributes = {
            "LoadBalancerArn": arn,
            "LoadBalancerName": made["LoadBalancerName"],
            "LoadBalancerFullName": arn.partition(":loadbalancer/")[2],
            "DNSName": made["DNSName"],
            "CanonicalHostedZoneID": made.get("CanonicalHostedZoneId", ""),
            "SecurityGroups": resource.properties.get("SecurityGroups", []),
        }

    def remove(self, resource: Resource) -> None:
        self.call("DeleteLoadBalancer", LoadBalancerArn=resource.physical_id)


class TargetGroup(NativeType):
    service, name_property, name_limit = "elbv2", "Name", 32

    def make(self, resource: Resource) -> None:
        (made,) = self.call("CreateTargetGroup", resource.properties, Name=self.name(resource))[
            "TargetGroups"
        ]
        resource.physical_id = arn = made["TargetGroupArn"]
        resource.attributes = {
            "TargetGroupArn": arn,
            "TargetGroupName": made["TargetGroupName"],
            "TargetGroupFullName": arn.rpartition(":")[2],
            "LoadBalancerArns": [],
        }
        self._configure(arn, resource.properties, {})

    def change(self, resource: Resource, old: Resource) -> None:
        self.call("ModifyTargetGroup", resource.properties, TargetGroupArn=resource.physical_id)
        self._configure(resource.physical_id, resource.properties, old.applied)

    def remove(self, resource: Resource) -> None:
        self.call("DeleteTargetGroup", TargetGroupArn=resource.physical_id)

    def _configure(self, arn: str, new: Json, old: Json) -> None:
        if attributes := new.get("TargetGroupAttributes"):
            self.call("ModifyTargetGroupAttributes", TargetGroupArn=arn, Attributes=attributes)
        for operation, these, those in (("RegisterTargets", new, old), ("DeregisterTargets", old, new)):
            if targets := [each for each in these.get("Targets", []) if each not in those.get("Targets", [])]:
                self.call(operation, TargetGroupArn=arn, Targets=targets)


class Listener(NativeType):
    service = "elbv2"

    def make(self, resource: Resource) -> None:
        (made,) = self.call("CreateListener", resource.properties)["Listeners"]
        resource.physical_id = made["ListenerArn"]
        resource.attributes = {"ListenerArn": resource.physical_id}
        self._set_attributes(resource)

    def change(self, resource: Resource, old: Resource) -> None:
        # Whatever was edited, the template's action is written back over what CodeDeploy left.
        self.call("ModifyListener", resource.properties, ListenerArn=resource.physical_id)
        self._set_attributes(resource)

    def remove(self, resource: Resource) -> None:
        self.call("DeleteListener", ListenerArn=resource.physical_id)

    def _set_attributes(self, resource: Resource) -> None:
        if attributes := resource.properties.get("ListenerAttributes"):
            self.call("ModifyListenerAttributes", ListenerArn=resource.physical_id, Attributes=attributes)


class ListenerRule(NativeType):
    service = "elbv2"

    def make(self, resource: Resource) -> None:
        (made,) = self.call("CreateRule", resource.properties)["Rules"]
        resource.physical_id = made["RuleArn"]
        resource.attributes = {"RuleArn": resource.physical_id, "IsDefault": "false"}

    def change(self, resource: Resource, old: Resource) -> None:
        arn, priority = resource.physical_id, resource.properties["Priority"]
        if priority != old.properties.get("Priority"):
            self.call("SetRulePriorities", RulePriorities=[{"RuleArn": arn, "Priority": priority}])
        self.call("ModifyRule", resource.properties, RuleArn=arn)  # The action too, as for a listener.

    def remove(self, resource: Resource) -> None:
        self.call("DeleteRule", RuleArn=resource.physical_id)
