"""AWS::CodeDeploy::*."""

from localaws.stack.native.base import NativeType
from localaws.stack.resource import Resource


class Application(NativeType):
    service, name_property = "codedeploy", "ApplicationName"

    def make(self, resource: Resource) -> None:
        name = self.name(resource)
        self.call("CreateApplication", resource.properties, ApplicationName=name)
        resource.physical_id = name

    def remove(self, resource: Resource) -> None:
        self.call("DeleteApplication", ApplicationName=resource.physical_id)


class DeploymentConfig(NativeType):
    service, name_property = "codedeploy", "DeploymentConfigName"

    def make(self, resource: Resource) -> None:
        name = self.name(resource)
        self.call("CreateDeploymentConfig", resource.properties, DeploymentConfigName=name)
        resource.physical_id = name

    def remove(self, resource: Resource) -> None:
        self.call("DeleteDeploymentConfig", DeploymentConfigName=resource.physical_id)


class DeploymentGroup(NativeType):
    service, name_property = "codedeploy", "DeploymentGroupName"

    def make(self, resource: Resource) -> None:
        name = self.name(resource)
        self.call("CreateDeploymentGroup", resource.properties, DeploymentGroupName=name)
        resource.physical_id = name

    def change(self, resource: Resource, old: Resource) -> None:
        self.call(
            "UpdateDeploymentGroup", resource.properties, CurrentDeploymentGroupName=resource.physical_id
        )

    def remove(self, resource: Resource) -> None:
        self.call("DeleteDeploymentGroup", resource.applied, DeploymentGroupName=resource.physical_id)
