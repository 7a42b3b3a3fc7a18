"""The routed service under ECS's own blue/green, with its two routes as the production and test rules."""

from typing import Any

from e2e.routed_service import KINDS, RoutedService, edited, ref
from localaws.account import LocalAws
from localaws.services.ecs.service_deployment import ServiceDeployment
from localaws.stack.template import Json

RULE_ARNS = {"Listener": {"Fn::GetAtt": "Listener.DefaultRuleArn"}, "Rule": ref("Rule")}
PAIR = {
    "ServiceToken": {"Fn::ImportValue": "cfn-bluegreen-ServiceToken"},
    "TargetGroupArns": [ref("Blue"), ref("Green")],
    "ECSService": {"ClusterName": "main", "ServiceName": "web"},
}
CONFIGURATION = {
    "Strategy": "CANARY",
    "CanaryConfiguration": {"CanaryPercent": 10, "CanaryBakeTimeInMinutes": 3},
    "BakeTimeInMinutes": 30,
    "DeploymentCircuitBreaker": {"Enable": True, "Rollback": True},
}


def under_ecs(production: str = "Rule", **changes: Json) -> Json:
    (test,) = set(KINDS) - {production}
    advanced = {
        "AlternateTargetGroupArn": ref("Green"),
        "ProductionListenerRule": RULE_ARNS[production],
        "TestListenerRule": RULE_ARNS[test],
        "RoleArn": "arn:aws:iam::111122223333:role/ecs",
    }
    entry = {"TargetGroupArn": ref("Blue"), "ContainerName": "web", "ContainerPort": 80}
    service = {
        "DeploymentController": {"Type": "ECS"},
        "DeploymentConfiguration": CONFIGURATION,
        "LoadBalancers": [entry | {"AdvancedConfiguration": advanced}],
    }
    template = edited(edited(Service=service), **changes)
    del template["Resources"]["Group"], template["Resources"]["Application"]
    return template


class EcsService(RoutedService):
    def __init__(self, aws: LocalAws, production: str = "Rule", /, **changes: Json) -> None:
        super().__init__(aws, under_ecs(production, **changes))
        self.production = production
        self.sit_out()

    @property
    def deployment(self) -> ServiceDeployment:
        return self.aws.cloud.ecs.service("main", "web").deployments[-1]

    @property
    def live(self) -> str:
        (name,) = self.traffic(self.production)
        return name

    @property
    def idle(self) -> str:
        return {"blue": "green", "green": "blue"}[self.live]

    def call_service(self, **members: Any) -> None:
        self.aws.cloud.call("ecs", "UpdateService", cluster="main", service="web", **members)

    def release(self, image: str = "web:2") -> None:
        """Starts a deployment, as a pipeline does."""
        container = {"name": "web", "image": image, "memory": 512, "portMappings": [{"containerPort": 80}]}
        made = self.aws.cloud.call(
            "ecs",
            "RegisterTaskDefinition",
            family="web",
            networkMode="awsvpc",
            containerDefinitions=[container],
        )
        self.call_service(taskDefinition=made["taskDefinition"]["taskDefinitionArn"])

    def release_to_canary(self) -> None:
        self.release()
        self.aws.cloud.settle()
        assert sorted(self.traffic(self.production).values()) == [10, 90]

    def release_to_bake_time(self) -> None:
        self.release_to_canary()
        self.aws.clock.advance(181)
        self.aws.cloud.settle()
        assert self.deployment.stage == "BAKE_TIME"

    def stop_deployment(self) -> None:
        self.aws.cloud.call(
            "ecs", "StopServiceDeployment", serviceDeploymentArn=self.deployment.arn, stopType="ROLLBACK"
        )

    def sit_out(self) -> str:
        self.aws.cloud.settle(self.aws.clock.advance)
        return self.deployment.status

    def swap(self) -> "EcsService":
        self.release()
        assert self.sit_out() == "SUCCESSFUL"
        return self

    def images(self, logical_id: str) -> set[str]:
        cloud = self.aws.cloud
        names = cloud.serving(self.stack.ref(logical_id))
        return {cloud.ecs.definition(name).containers[0]["image"] for name in names}

    def add(self, logical_id: str, type_name: str, **properties: Any) -> None:
        template = self.stack.template
        template["Resources"][logical_id] = {"Type": type_name, "Properties": PAIR | properties}
        self.update(template)
