"""Accounts with many rules, targets or instances, and the events that have to read all of them.

A workload builds its account, and returns a function that sends the events and checks what came of them.
"""

from collections.abc import Callable

from localaws.account import RELEASED_EXAMPLES, LocalAws
from localaws.stack.template import Json, load_template

Events = Callable[[], None]
SERVICE = {"ClusterName": "main", "ServiceName": "web"}
CAPABILITIES = 70  # An ECS-optimized instance describes itself with about this many attributes.


def target_group(aws: LocalAws, name: str) -> str:
    settings = {"Name": name, "TargetType": "ip", "Protocol": "HTTP", "Port": 80, "VpcId": "vpc-1"}
    return str(aws.cloud.call("elbv2", "CreateTargetGroup", **settings)["TargetGroups"][0]["TargetGroupArn"])


def listener_properties(aws: LocalAws) -> Json:
    """For a listener on a new load balancer, with a new pair."""
    (balancer,) = aws.cloud.call("elbv2", "CreateLoadBalancer", Name="front")["LoadBalancers"]
    pair = [target_group(aws, "blue"), target_group(aws, "green")]
    return {
        "LoadBalancerArn": balancer["LoadBalancerArn"],
        "Protocol": "HTTP",
        "Port": 80,
        "DefaultActions": [{"Type": "forward", "TargetGroupArn": pair[0]}],
        "TargetGroupArns": pair,
        "ECSService": SERVICE,
    }


def rules(aws: LocalAws, count: int) -> Events:
    """An association's Create and Delete, on a listener whose rules all forward to the pair."""
    given = listener_properties(aws)
    actions, pair = given["DefaultActions"], given["TargetGroupArns"]
    native = {name: given[name] for name in ("LoadBalancerArn", "Protocol", "Port", "DefaultActions")}
    listener = aws.cloud.call("elbv2", "CreateListener", **native)["Listeners"][0]["ListenerArn"]
    aws.cloud.elbv2.max_rules = count  # AWS raises this quota on request.
    for priority in range(1, count + 1):
        conditions = [
            {"Field": "host-header", "Values": [f"tenant-{priority}.example.com"]},
            {"Field": "path-pattern", "Values": ["/api/*", "/static/*"]},
        ]
        aws.cloud.call(
            "elbv2",
            "CreateRule",
            ListenerArn=listener,
            Priority=priority,
            Conditions=conditions,
            Actions=actions,
        )
    properties = {"ListenerArns": [listener], "TargetGroupArns": pair, "ECSService": SERVICE}

    def events() -> None:
        idle = aws.cloud.elbv2.target_groups[pair[1]]
        physical_id = _succeed(aws, "Create", "Custom::TargetGroupAssociation", properties)
        assert len(idle.used_by) == count + 1
        _succeed(aws, "Delete", "Custom::TargetGroupAssociation", properties, physical_id=physical_id)
        assert not idle.used_by

    return events


def targets(aws: LocalAws, count: int) -> Events:
    """A registration's Create and Delete."""
    arn = target_group(aws, "fleet")
    addresses = [{"Id": f"10.0.{each // 250}.{each % 250 + 1}", "Port": 8080} for each in range(count)]
    properties = {"TargetGroupArn": arn, "Targets": addresses}

    def events() -> None:
        group = aws.cloud.elbv2.target_groups[arn]
        physical_id = _succeed(aws, "Create", "Custom::TargetRegistration", properties)
        assert len(group.registered()) == count
        _succeed(aws, "Delete", "Custom::TargetRegistration", properties, physical_id=physical_id)
        assert not group.registered()

    return events


def instances(aws: LocalAws, count: int) -> Events:
    """A deployment whose capacity check finds room only on the last two instances of the cluster."""
    template = load_template(RELEASED_EXAMPLES / "ec2-dynamic-ports.yaml")
    deployment = template["Resources"]["Deployment"]["Properties"]
    del deployment["Capacity"]
    deployment["WaitFor"] = "None"
    stack = aws.create_stack(template, Image="web:1")
    assert stack.status == "CREATE_COMPLETE", stack
    aws.cloud.settle()
    capabilities = {
        f"com.amazonaws.ecs.capability.docker-remote-api.1.{each}": "" for each in range(CAPABILITIES)
    }
    cluster = aws.cloud.ecs.cluster(stack.ref("Cluster"))
    while (missing := count - len(cluster.instances)) > 0:
        added = aws.cloud.ecs.add_instance(cluster.name, memory=2048 if missing <= 2 else 512)
        added.attributes |= capabilities

    def events() -> None:
        assert stack.update(Image="web:2").status == "UPDATE_COMPLETE", stack
        assert stack.attribute("Deployment", "DeploymentId")
        calls = aws.gateway.calls("DescribeContainerInstances")
        assert len({arn for call in calls for arn in call.params["containerInstances"]}) == count

    return events


def _succeed(
    aws: LocalAws, request_type: str, resource_type: str, properties: Json, physical_id: str = ""
) -> str:
    answer = aws.send(request_type, resource_type, properties, physical_id=physical_id)
    assert answer.status == "SUCCESS", answer.reason
    aws.settle()  # or the next event could start a second process
    return answer.physical_id


LARGEST = {rules: 1000, targets: 1000, instances: 5000}
"""Ten times the usual size."""
