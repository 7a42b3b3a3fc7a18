"""The EC2 example with several services, each behind a rule of one listener, on one Auto Scaling group."""

import json

from e2e.routed_service import NOT_FOUND, forward, ref
from localaws.account import RELEASED_EXAMPLES, LocalAws
from localaws.services.autoscaling import Group
from localaws.stack.template import Json, load_template

SURGE = {"AllowSurge": "true"}
"""The provider's parameters."""
OF_EACH_SERVICE = (
    "BlueTargetGroup",
    "GreenTargetGroup",
    "Rule",
    "TaskDefinition",
    "InitialTaskDefinition",
    "Service",
    "DeploymentGroup",
    "Deployment",
)
TASKS_OF_A_SERVICE = 2
CERTIFICATE = "arn:aws:acm:us-east-1:111122223333:certificate/first"


class Fleet:
    """Service `A` has the resources `ARule`, `ADeployment` and so on, and the parameter `AImage`.

    Unless `parameters` say otherwise, a task fills an instance. The group has `size` instances, by default
    one for each task, and may grow by `headroom`, by default to twice that.
    """

    def __init__(
        self,
        aws: LocalAws,
        names: str,
        size: int | None = None,
        headroom: int | None = None,
        **parameters: object,
    ) -> None:
        self.aws, self.names = aws, names
        self.size = size or TASKS_OF_A_SERVICE * len(names)
        most = self.size + (self.size if headroom is None else headroom)
        template = _template(names)
        template["Resources"]["AutoScalingGroup"]["Properties"] |= {"MinSize": self.size, "MaxSize": most}
        aws.cloudformation.parallel = True
        self.stack = aws.create_stack(template, **self.images("web:1"), **parameters)
        assert self.stack.status == "CREATE_COMPLETE", self.stack
        aws.cloud.settle()
        # With the minimum out of the way, Auto Scaling would not refuse one termination too many.
        self.group.settings["MinSize"] = 0

    def images(self, image: str) -> Json:
        return {f"{name}Image": image for name in self.names}

    def release(self, image: str) -> str:
        """Of every service, in one update. Returns the stack's status."""
        self.stack.update(self.stack.template, **self.images(image))
        self.aws.settle()
        return self.stack.status

    def fail_after_the_deployments(self, template: Json) -> Json:
        self.aws.cloudformation.fail("Later", on="Create")
        later = {"Type": "AWS::Logs::LogGroup", "DependsOn": [f"{name}Deployment" for name in self.names]}
        return template | {"Resources": template["Resources"] | {"Later": later}}

    @property
    def group(self) -> Group:
        return self.aws.cloud.autoscaling.group(self.stack.ref("AutoScalingGroup"))

    def serving(self, name: str) -> set[str]:
        cloud = self.aws.cloud
        definitions = map(cloud.ecs.definition, cloud.serving(self.stack.ref(f"{name}Rule")))
        return {definition.spec["containerDefinitions"][0]["image"] for definition in definitions}

    def assert_all_serve(self, image: str) -> None:
        assert [self.serving(name) for name in self.names] == [{image}] * len(self.names)

    def assert_given_back(self) -> None:
        self.aws.cloud.settle()
        machines = self.group.alive()
        assert (self.group.settings["DesiredCapacity"], len(machines)) == (self.size, self.size)
        assert all(
            each.container_instance and each.container_instance.status == "ACTIVE" for each in machines
        )
        assert not [key for key in self.group.tags if key.startswith("cfn-bluegreen")]
        assert self.aws.cloud.autoscaling.casualties == []


def path_condition(path: str) -> Json:
    return {"Conditions": [{"Field": "path-pattern", "Values": [path]}]}


def _template(names: str) -> Json:
    template = load_template(RELEASED_EXAMPLES / "ec2-dynamic-ports.yaml")
    resources = template["Resources"]
    del template["Outputs"], resources["ScalableTarget"], resources["Association"]
    _put_behind_a_rule(resources)

    image = template["Parameters"].pop("Image")
    service = json.dumps({key: resources.pop(key) for key in OF_EACH_SERVICE})
    for priority, name in enumerate(names, 1):
        template["Parameters"][f"{name}Image"] = image
        resources |= _named(json.loads(service), name)
        resources[f"{name}Rule"]["Properties"] |= {"Priority": priority, **path_condition(f"/{name}/*")}
    return template


def _put_behind_a_rule(resources: Json) -> None:
    listener = resources["ProductionListener"]["Properties"]
    rule = {key: listener[key] for key in ("ServiceToken", "TargetGroupArns", "ECSService")}
    rule |= {"ListenerArn": ref("ProductionListener"), "Actions": [forward("BlueTargetGroup")]}
    resources["Rule"] = {"Type": "Custom::BlueGreenListenerRule", "Properties": rule}
    resources["ProductionListener"] = {
        "Type": "AWS::ElasticLoadBalancingV2::Listener",
        "Properties": {
            "LoadBalancerArn": ref("LoadBalancer"),
            "Protocol": "HTTPS",
            "Port": 443,
            "Certificates": [{"CertificateArn": CERTIFICATE}],
            "DefaultActions": [NOT_FOUND],
        },
    }
    resources["Service"]["DependsOn"] = ["Rule", "AutoScalingGroup"]
    del resources["Deployment"]["DependsOn"]


def _named(resources: Json, name: str) -> Json:
    def renamed(value: object, key: str = "") -> object:
        if isinstance(value, dict):
            return {member: renamed(each, member) for member, each in value.items()}
        if isinstance(value, list):
            return [renamed(each, key) for each in value]
        is_reference = key in ("Ref", "DependsOn", "Fn::GetAtt")
        if is_reference and str(value).split(".")[0] in (*OF_EACH_SERVICE, "Image"):
            return f"{name}{value}"
        return f"{value}-{name}" if key == "ServiceName" and value == "web" else value

    named: Json = {f"{name}{key}": renamed(resource) for key, resource in resources.items()}
    named[f"{name}TaskDefinition"]["Properties"]["Family"] = f"web-{name}"
    return named
