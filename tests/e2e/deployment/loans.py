"""The Auto Scaling group of the EC2 example, and the loans on it."""

from e2e.deployment.releases import Releases
from localaws.services.autoscaling import Group

EXAMPLE = "ec2-dynamic-ports"


def group_of(site: Releases) -> Group:
    return site.cloud.autoscaling.group(site.stack.ref("AutoScalingGroup"))


def assert_given_back(site: Releases, size: int = 2) -> None:
    site.cloud.settle()
    group = group_of(site)
    assert (group.settings["DesiredCapacity"], len(group.alive())) == (size, size)
    instances = [machine.container_instance for machine in group.alive()]
    assert {instance and instance.status for instance in instances} == {"ACTIVE"}
    assert not [key for key in group.tags if key.startswith("cfn-bluegreen")]
    assert site.cloud.autoscaling.casualties == []


def loan_key(site: Releases, owner: str = "") -> str:
    return "cfn-bluegreen:surge:" + (owner or site.stack.ref("Deployment").removeprefix("deployment-"))


def tag_group(site: Releases, key: str, value: str) -> None:
    tag = {
        "ResourceId": group_of(site).name,
        "ResourceType": "auto-scaling-group",
        "PropagateAtLaunch": False,
    }
    site.cloud.call("autoscaling", "CreateOrUpdateTags", Tags=[tag | {"Key": key, "Value": value}])


def leave_a_loan(site: Releases, draining: str = "", owner: str = "", base: int = 2) -> None:
    tag_group(site, loan_key(site, owner), f"{int(site.cloud.now())} {base} 1 {draining}".strip())


def resize(site: Releases, size: int) -> None:
    site.cloud.call(
        "autoscaling", "SetDesiredCapacity", AutoScalingGroupName=group_of(site).name, DesiredCapacity=size
    )
