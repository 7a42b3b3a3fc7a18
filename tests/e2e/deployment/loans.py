"""The Auto Scaling group of the EC2 example, and the loans on it."""

EXAMPLE = "ec2-dynamic-ports"


def group_of(site):
    return site.cloud.autoscaling.group(site.stack.ref("AutoScalingGroup"))


def assert_given_back(site, size=2):
    site.cloud.settle()
    group = group_of(site)
    assert (group.settings["DesiredCapacity"], len(group.alive())) == (size, size)
    assert {machine.container_instance.status for machine in group.alive()} == {"ACTIVE"}
    assert not [key for key in group.tags if key.startswith("cfn-bluegreen")]
    assert site.cloud.autoscaling.casualties == []


def loan_key(site, owner=None):
    return "cfn-bluegreen:surge:" + (owner or site.stack.ref("Deployment").removeprefix("deployment-"))


def leave_a_loan(site, draining="", owner=None, base=2):
    name = group_of(site).name
    stored = {
        "Key": loan_key(site, owner),
        "Value": f"{int(site.cloud.now())} {base} 1 {draining}".strip(),
    }
    tag = {"ResourceId": name, "ResourceType": "auto-scaling-group", "PropagateAtLaunch": False}
    site.cloud.call("autoscaling", "CreateOrUpdateTags", Tags=[tag | stored])


def resize(site, size):
    site.cloud.call(
        "autoscaling", "SetDesiredCapacity", AutoScalingGroupName=group_of(site).name, DesiredCapacity=size
    )
