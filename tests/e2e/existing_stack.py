"""A user's stack with native listeners, and short ways to vary it and to look at it."""

from pathlib import Path
from typing import Any

from localaws.account import LocalAws
from localaws.services.codedeploy.deployment import Deployment
from localaws.services.codedeploy.group import Group
from localaws.stack.template import Json, load_template

TEMPLATE = load_template(Path(__file__).parent / "templates/existing_stack.yaml")
CANARY = "CodeDeployDefault.ECSCanary10Percent15Minutes"
NOT_FOUND = [{"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": "404"}}]


def ref(logical_id: str) -> Json:
    return {"Ref": logical_id}


def refs(*logical_ids: str) -> list[Json]:
    return [ref(each) for each in logical_ids]


def like(logical_id: str, depends_on: str | list[str] | None = None, /, **properties: Any) -> Json:
    """A resource of the template, with other properties."""
    resource = _with_properties(TEMPLATE["Resources"][logical_id], properties)
    return resource if depends_on is None else resource | {"DependsOn": depends_on}


def forward(**weights: int) -> list[Json]:
    groups = [{"TargetGroupArn": ref(name), "Weight": weight} for name, weight in weights.items()]
    return [{"Type": "forward", "ForwardConfig": {"TargetGroups": groups}}]


def rule(listener: str, priority: int, actions: list[Json]) -> Json:
    conditions = [{"Field": "path-pattern", "Values": [f"/{priority}"]}]
    return {
        "Type": "AWS::ElasticLoadBalancingV2::ListenerRule",
        "DependsOn": ["Blue", "Green"],
        "Properties": {
            "ListenerArn": ref(listener),
            "Priority": priority,
            "Conditions": conditions,
            "Actions": actions,
        },
    }


def balancing(*pair: str, production: str = "Production", test: str | None = "Test") -> Json:
    """A group's LoadBalancerInfo, from target group names and the listeners' logical ids."""
    info: Json = {
        "TargetGroups": [{"Name": name} for name in pair or ("blue", "green")],
        "ProdTrafficRoute": {"ListenerArns": refs(production)},
    }
    if test:
        info["TestTrafficRoute"] = {"ListenerArns": refs(test)}
    return {"TargetGroupPairInfoList": [info]}


def second_service() -> Json:
    """The resources of a service named api, on the pair red and amber and the listener Side."""
    balancers = [{"TargetGroupArn": ref("Red"), "ContainerName": "web", "ContainerPort": 3000}]
    return {
        "Red": like("Blue", Name="red"),
        "Amber": like("Blue", Name="amber"),
        "Side": like("Production", "Amber", Port=445, DefaultActions=forward(Red=1)),
        "Api": like("Service", "Side", ServiceName="api", LoadBalancers=balancers),
    }


FOR_SECOND_SERVICE = {
    "ECSServices": [{"ClusterName": "main", "ServiceName": ref("Api")}],
    "LoadBalancerInfo": balancing("red", "amber", production="Side", test=None),
}


def _with_properties(resource: Json, properties: Json) -> Json:
    merged = resource["Properties"] | properties
    return resource | {"Properties": {name: value for name, value in merged.items() if value is not None}}


STYLE = {"DeploymentType": "BLUE_GREEN", "DeploymentOption": "WITH_TRAFFIC_CONTROL"}
NATIVE_GROUP = like("Group", ServiceToken=None, DeploymentGroupName="web", DeploymentStyle=STYLE) | {
    "Type": "AWS::CodeDeploy::DeploymentGroup",
    "DeletionPolicy": "Retain",
}


def _changed(template: Json, changes: Json) -> Json:
    resources = dict(template["Resources"])
    for name, change in changes.items():
        if change is None:
            del resources[name]
        else:
            resources[name] = change if "Properties" in change else _with_properties(resources[name], change)
    if "Association" in resources and "Group" not in resources:
        resources["Association"] = resources["Association"] | {"DependsOn": []}
    return template | {"Resources": resources}


class ExistingStack:
    """Changes are by logical id: some properties, a whole resource, or None to leave the resource out."""

    def __init__(self, aws: LocalAws, **changes: Json | None) -> None:
        self.aws = aws
        self.stack = aws.create_stack(_changed(TEMPLATE, changes), "shop")
        assert self.stack.status == "CREATE_COMPLETE", self.stack
        self._journal_length = 0

    def start_update(self, **changes: Json | None) -> None:
        self._journal_length = len(self.aws.gateway.journal)
        self.stack.start_update(_changed(self.stack.template, changes))

    def update(self, **changes: Json | None) -> None:
        self.start_update(**changes)
        assert self.stack.wait().status == "UPDATE_COMPLETE", self.stack
        assert not self.stack.failures, self.stack

    def failed_update(self, **changes: Json | None) -> str:
        """The reason, after a rollback in which nothing else has failed."""
        self.start_update(**changes)
        assert self.stack.wait().status == "UPDATE_ROLLBACK_COMPLETE", self.stack
        assert len(self.stack.failures) <= 1, self.stack
        return self.stack.reason()

    def delete(self) -> None:
        assert self.stack.delete().status == "DELETE_COMPLETE", self.stack
        assert self.aws.cloud.leftovers() == []

    @property
    def writes(self) -> list[str]:
        """The operations with which the provider has changed anything since the last update began."""
        calls = self.aws.gateway.writes(self._journal_length)
        return [call.operation for call in calls if call.service != "lambda"]

    @property
    def groups(self) -> list[Group]:
        return list(self.aws.cloud.codedeploy.groups.values())

    @property
    def group(self) -> Group:
        (only,) = self.groups
        return only

    @property
    def group_tags(self) -> dict[str, str]:
        return self.aws.cloud.codedeploy.tags[self.group.arn]

    def tags(self, logical_id: str) -> dict[str, str]:
        return self.aws.cloud.elbv2.tags[self.stack.ref(logical_id)]

    def warnings(self, logical_id: str) -> str:
        return str(self.stack.attribute(logical_id, "Warnings"))

    def weights(self, logical_id_or_arn: str) -> dict[str, int]:
        """By target group name."""
        arn = logical_id_or_arn if ":" in logical_id_or_arn else self.stack.ref(logical_id_or_arn)
        weights = self.aws.cloud.elbv2.route(arn).weights()
        return {group.split("/")[1]: weight for group, weight in weights.items()}

    def traffic(self, logical_id: str = "Production") -> dict[str, float]:
        return self.aws.cloud.traffic(self.stack.ref(logical_id))

    def rules(self, listener: str) -> dict[int, str]:
        """ARNs by priority."""
        rules = self.aws.cloud.elbv2.listeners[self.stack.ref(listener)].rules
        return {priority: each.arn for priority, each in rules.items()}

    def start_deployment(self, **request: Any) -> Deployment:
        """A pipeline's deployment, taken as far as its first wait: a canary's, or the termination wait."""
        cloud, definition = self.aws.cloud, self.stack.ref("TaskDefinition")
        started = cloud.start_deployment(self.group.application, self.group.name, definition, **request)
        cloud.settle()
        return cloud.codedeploy.deployments[started]

    def deploy(self) -> None:
        deployment = self.start_deployment()
        self.aws.cloud.settle(self.aws.clock.advance)
        assert deployment.status == "Succeeded", deployment.error
