"""A load balancer, a service and its deployment group, built by direct calls, for tests of the models."""

from typing import Any

from localaws.cloud import Cloud
from localaws.services.api import Json
from localaws.services.codedeploy.group import BLUE_GREEN
from localaws.switches import USUAL, Switches

ROLE = "arn:aws:iam::111122223333:role/codedeploy"
GROUP = {"applicationName": "app", "deploymentGroupName": "web"}


def forward(weights: dict[str, int]) -> Json:
    groups = [{"TargetGroupArn": arn, "Weight": weight} for arn, weight in weights.items()]
    return {"Type": "forward", "ForwardConfig": {"TargetGroups": groups}}


class World:
    def __init__(self, switches: Switches = USUAL, *, on_ec2: bool = False) -> None:
        self.time = 1_800_000_000.0
        self.cloud = Cloud(lambda: self.time, switches)
        self.on_ec2 = on_ec2
        self.balancer = self.elbv2("CreateLoadBalancer", Name="front")["LoadBalancers"][0]["LoadBalancerArn"]
        kind = "instance" if on_ec2 else "ip"
        self.blue, self.green = self.target_group("blue", kind), self.target_group("green", kind)
        self.production = self.listener(80, self.blue)
        self.ecs("CreateCluster", clusterName="main")

    def advance(self, seconds: float) -> None:
        self.time += seconds

    def elbv2(self, operation: str, **params: Any) -> Json:
        return self.cloud.call("elbv2", operation, **params)

    def ecs(self, operation: str, **params: Any) -> Json:
        return self.cloud.call("ecs", operation, **params)

    def codedeploy(self, operation: str, **params: Any) -> Json:
        return self.cloud.call("codedeploy", operation, **params)

    def target_group(self, name: str, kind: str) -> str:
        network = {} if kind == "lambda" else {"Protocol": "HTTP", "Port": 80, "VpcId": "vpc-1"}
        reply = self.elbv2("CreateTargetGroup", Name=name, TargetType=kind, **network)
        return str(reply["TargetGroups"][0]["TargetGroupArn"])

    def use_network_balancer(self) -> str:
        """Later listeners go on a Network Load Balancer. Gives a target group that suits it."""
        made = self.elbv2("CreateLoadBalancer", Name="net", Type="network")
        self.balancer = made["LoadBalancers"][0]["LoadBalancerArn"]
        made = self.elbv2(
            "CreateTargetGroup", Name="tcp", TargetType="ip", Protocol="TCP", Port=80, VpcId="vpc-1"
        )
        return str(made["TargetGroups"][0]["TargetGroupArn"])

    def listener(self, port: int, group: str, **settings: Any) -> str:
        settings = {"Port": port, "Protocol": "HTTP", "DefaultActions": [forward({group: 1})], **settings}
        reply = self.elbv2("CreateListener", LoadBalancerArn=self.balancer, **settings)
        return str(reply["Listeners"][0]["ListenerArn"])

    def rule(self, priority: int, *actions: Json, listener: str | None = None) -> str:
        reply = self.elbv2(
            "CreateRule",
            ListenerArn=listener or self.production,
            Priority=priority,
            Conditions=[{"Field": "path-pattern", "Values": ["/a&b/*"]}],
            Actions=list(actions),
        )
        return str(reply["Rules"][0]["RuleArn"])

    def task_definition(self, image: str, family: str = "web", memory: int = 512, host_port: int = 0) -> str:
        ports = [{"containerPort": 8080, "hostPort": host_port}]
        reply = self.ecs(
            "RegisterTaskDefinition",
            family=family,
            networkMode="bridge" if self.on_ec2 else "awsvpc",
            containerDefinitions=[{"name": "web", "image": image, "memory": memory, "portMappings": ports}],
        )
        return str(reply["taskDefinition"]["taskDefinitionArn"])

    def create_service(self, definition: str | None = None, **settings: Any) -> None:
        network = {"awsvpcConfiguration": {"subnets": ["subnet-1"]}}
        defaults: Json = {
            "serviceName": "web",
            "taskDefinition": definition or self.task_definition("v1"),
            "desiredCount": 2,
            "deploymentController": {"type": "CODE_DEPLOY"},
            "loadBalancers": [{"targetGroupArn": self.blue, "containerName": "web", "containerPort": 8080}],
            **({} if self.on_ec2 else {"launchType": "FARGATE", "networkConfiguration": network}),
        }
        self.ecs("CreateService", cluster="main", **defaults | settings)
        self.cloud.settle()

    def group_request(self, wait: int = 0, approval: int = 0, test: str | None = None) -> Json:
        pair = {
            "targetGroups": [{"name": "blue"}, {"name": "green"}],
            "prodTrafficRoute": {"listenerArns": [self.production]},
            **({"testTrafficRoute": {"listenerArns": [test]}} if test else {}),
        }
        on_timeout = "STOP_DEPLOYMENT" if approval else "CONTINUE_DEPLOYMENT"
        termination = {"action": "TERMINATE", "terminationWaitTimeInMinutes": wait}
        return {
            **GROUP,
            "serviceRoleArn": ROLE,
            "deploymentStyle": BLUE_GREEN,
            "ecsServices": [{"clusterName": "main", "serviceName": "web"}],
            "loadBalancerInfo": {"targetGroupPairInfoList": [pair]},
            "blueGreenDeploymentConfiguration": {
                "deploymentReadyOption": {"actionOnTimeout": on_timeout, "waitTimeInMinutes": approval},
                "terminateBlueInstancesOnDeploymentSuccess": termination,
            },
            "alarmConfiguration": {"enabled": True, "alarms": [{"name": "errors"}]},
            "autoRollbackConfiguration": {
                "enabled": True,
                "events": ["DEPLOYMENT_FAILURE", "DEPLOYMENT_STOP_ON_ALARM"],
            },
        }

    def create_group(self, **options: Any) -> "World":
        if not self.cloud.ecs.find_service("main", "web"):
            self.create_service()
        self.codedeploy("CreateApplication", applicationName="app", computePlatform="ECS")
        self.codedeploy("CreateDeploymentGroup", **self.group_request(**options))
        return self

    def deploy(self, image: str, memory: int = 512, **request: Any) -> str:
        """Runs until only the clock could move it further."""
        definition = self.task_definition(image, memory=memory)
        deployment_id = self.cloud.start_deployment("app", "web", definition, **request)
        self.cloud.settle()
        return deployment_id

    def deployment(self, deployment_id: str) -> Json:
        return dict(self.codedeploy("GetDeployment", deploymentId=deployment_id)["deploymentInfo"])

    def service(self) -> Json:
        return dict(self.ecs("DescribeServices", cluster="main", services=["web"])["services"][0])

    def health(self, group: str) -> list[str]:
        targets = self.elbv2("DescribeTargetHealth", TargetGroupArn=group)["TargetHealthDescriptions"]
        return [each["TargetHealth"]["State"] for each in targets]
