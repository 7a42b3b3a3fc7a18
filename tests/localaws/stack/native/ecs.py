"""AWS::ECS::*."""

from localaws.clock import Condition
from localaws.errors import AwsError
from localaws.stack.native.base import NativeType
from localaws.stack.resource import Resource
from localaws.stack.template import Json


class Cluster(NativeType):
    service, name_property = "ecs", "ClusterName"

    def make(self, resource: Resource) -> None:
        made = self.call("CreateCluster", resource.properties, ClusterName=self.name(resource))["cluster"]
        resource.physical_id, resource.attributes = made["clusterName"], {"Arn": made["clusterArn"]}

    def remove(self, resource: Resource) -> None:
        self.call("DeleteCluster", Cluster=resource.physical_id)


class TaskDefinition(NativeType):
    service = "ecs"

    def make(self, resource: Resource) -> None:
        made = self.call("RegisterTaskDefinition", {"Family": self.name(resource), **resource.properties})
        resource.physical_id = made["taskDefinition"]["taskDefinitionArn"]
        resource.attributes = {"TaskDefinitionArn": resource.physical_id}

    def remove(self, resource: Resource) -> None:
        self.call("DeregisterTaskDefinition", TaskDefinition=resource.physical_id)


class Service(NativeType):
    service, name_property = "ecs", "ServiceName"
    code_deploy_updates_fail = True
    """As users report it. Turned off, only what UpdateService itself refuses fails."""

    def make(self, resource: Resource) -> Condition:
        properties = {"DesiredCount": 1, **resource.properties, "ServiceName": self.name(resource)}
        made = self.call("CreateService", properties)["service"]
        resource.physical_id = made["serviceArn"]
        resource.attributes = {"Name": made["serviceName"], "ServiceArn": made["serviceArn"]}
        return self._stability(resource)

    def change(self, resource: Resource, old: Resource) -> Condition | None:
        changed = {
            name: value for name, value in resource.properties.items() if value != old.applied.get(name)
        }
        if resource.properties == old.applied:
            return None  # The rollback of an update that was refused.
        controller = old.applied.get("DeploymentController", {}).get("Type")
        if controller == "CODE_DEPLOY" and self.code_deploy_updates_fail:
            raise AwsError(
                "InvalidRequest",
                "Invalid request provided: Unable to update task definition on services with a CODE_DEPLOY "
                "deployment controller. Use AWS CodeDeploy to trigger a new deployment.",
            )
        self.call("UpdateService", changed, Cluster=_cluster(resource), Service=resource.physical_id)
        return self._stability(resource)

    def remove(self, resource: Resource) -> Condition:
        self.call("DeleteService", Cluster=_cluster(resource), Service=resource.physical_id, Force=True)
        return lambda: self._describe(resource).get("status", "INACTIVE") == "INACTIVE"

    def _describe(self, resource: Resource) -> Json:
        reply = self.call("DescribeServices", Cluster=_cluster(resource), Services=[resource.physical_id])
        return next(iter(reply["services"]), {})

    def _stability(self, resource: Resource) -> Condition:
        service = self.cloud.ecs.service(_cluster(resource), resource.physical_id)
        if service.is_deploying:
            return service.deployments[-1].lets_stack_go_on
        return lambda: self._is_steady(resource)

    def _is_steady(self, resource: Resource) -> bool:
        service = self._describe(resource)
        return service["runningCount"] >= service["desiredCount"] and not any(
            target["TargetHealth"]["State"] == "initial"
            for balancer in service.get("loadBalancers", [])
            for target in self._targets(balancer["targetGroupArn"])
        )

    def _targets(self, group: str) -> list[Json]:
        reply = self.cloud.call("elbv2", "DescribeTargetHealth", TargetGroupArn=group)
        return list(reply["TargetHealthDescriptions"])


class CapacityProvider(NativeType):
    service, name_property = "ecs", "Name"

    def make(self, resource: Resource) -> None:
        made = self.call("CreateCapacityProvider", resource.properties, Name=self.name(resource))
        resource.physical_id = made["capacityProvider"]["name"]

    def remove(self, resource: Resource) -> None:
        self.call("DeleteCapacityProvider", CapacityProvider=resource.physical_id)


def _cluster(service: Resource) -> str:
    return str(service.properties.get("Cluster", "default"))
