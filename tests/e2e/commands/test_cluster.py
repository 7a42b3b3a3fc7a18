"""status for a whole cluster."""

from collections import Counter

from e2e.commands.sites import overwrite, settled
from e2e.commands.terminal import Terminal

CLUSTER = "cfn-bluegreen status --cluster main"


def add_service(site, number, application):
    """One more service like `web`, behind a rule of its own on the same listener."""
    call, name = site.aws.cloud.call, f"shop-{number:02}"
    blue, green = (
        call(
            "elbv2",
            "CreateTargetGroup",
            Name=f"{name}-{side}",
            VpcId="vpc-1",
            TargetType="ip",
            Protocol="HTTP",
            Port=80,
        )["TargetGroups"][0]["TargetGroupArn"]
        for side in "ab"
    )
    groups = [{"TargetGroupArn": blue, "Weight": 1}, {"TargetGroupArn": green, "Weight": 0}]
    call(
        "elbv2",
        "CreateRule",
        ListenerArn=site.stack.ref("Listener"),
        Priority=100 + number,
        Conditions=[{"Field": "path-pattern", "Values": [f"/{name}"]}],
        Actions=[{"Type": "forward", "ForwardConfig": {"TargetGroups": groups}}],
    )
    call(
        "ecs",
        "CreateService",
        cluster="main",
        serviceName=name,
        desiredCount=1,
        launchType="FARGATE",
        taskDefinition=site.stack.ref("TaskDefinition"),
        deploymentController={"type": "CODE_DEPLOY"},
        networkConfiguration={"awsvpcConfiguration": {"subnets": ["subnet-1"]}},
        loadBalancers=[{"targetGroupArn": blue, "containerName": "web", "containerPort": 80}],
    )
    model = site.aws.cloud.codedeploy.group("app", "web").settings
    pair = model["loadBalancerInfo"]["targetGroupPairInfoList"][0] | {
        "targetGroups": [{"name": f"{name}-a"}, {"name": f"{name}-b"}]
    }
    call(
        "codedeploy",
        "CreateDeploymentGroup",
        applicationName=application,
        deploymentGroupName=name,
        ecsServices=[{"clusterName": "main", "serviceName": name}],
        loadBalancerInfo={"targetGroupPairInfoList": [pair]},
        **{
            key: model[key]
            for key in ("serviceRoleArn", "deploymentStyle", "blueGreenDeploymentConfiguration")
        },
    )


def test_a_hundred_services_are_read_in_batches_under_rate_limits(make_aws, tmp_path):
    aws = make_aws(page_size=100)
    terminal, site = Terminal(aws, tmp_path), settled(aws).swap()
    aws.cloud.call("codedeploy", "CreateApplication", applicationName="shop", computePlatform="ECS")
    for number in range(1, 100):
        add_service(site, number, "shop")
    overwrite(site, "Rule")
    aws.slow_down()
    aws.gateway.limit_rates()

    result = terminal.run(CLUSTER)
    verdict, _, _, *lines = result.out.splitlines()
    assert (result.status, verdict) == (
        1,
        "FAIL  main has 100 blue/green services: 1 failing, 0 with warnings",
    )
    assert [line.split()[:2] for line in lines[:100]] == [["FAIL", "web"]] + [
        ["OK", f"shop-{n:02}"] for n in range(1, 100)
    ]
    assert "Read 50 of 100 services\n" in result.err and any(call.was_throttled for call in result.calls)
    served = Counter(call.operation for call in result.calls if not call.was_throttled)
    assert served.pop("DescribeTargetHealth") == 200 and served.pop("DescribeTaskDefinition") == 100
    assert served.total() <= 35, served


def test_the_list_holds_the_blue_green_services_that_were_asked_for(account, terminal):
    account.cloud.call("ecs", "CreateCluster", clusterName="empty")
    nothing = terminal.run("cfn-bluegreen status --cluster empty")
    assert nothing.status == 0 and "No blue/green service" in nothing.out
    assert terminal.run("cfn-bluegreen status --cluster empty --json").json == []

    site = settled(account)
    account.cloud.call("codedeploy", "CreateApplication", applicationName="shop", computePlatform="ECS")
    add_service(site, 1, "shop")
    account.cloud.settle()
    both = terminal.run(f"{CLUSTER} --json")
    assert (both.status, both.err, [each["Service"] for each in both.json]) == (0, "", ["shop-01", "web"])
    assert both.json[1] == terminal.status("--json").json
    assert [each["Service"] for each in terminal.run(f"{CLUSTER} --application app --json").json] == ["web"]

    for logical_id in ("Listener", "Rule"):
        site.set_weights(logical_id, Blue=1)
    account.cloud.call("elbv2", "DeleteTargetGroup", TargetGroupArn=site.stack.ref("Green"))
    broken = terminal.run(CLUSTER)
    assert (
        "1 failing" in broken.out
        and "Target group green does not exist" in terminal.run(broken.suggested_command).out
    )


def test_progress_on_a_terminal_leaves_nothing_above_the_verdict(account, terminal):
    site = settled(account)
    for number in range(1, 11):
        add_service(site, number, "app")
    account.cloud.settle()
    *notes, report = terminal.run(CLUSTER, {"NO_COLOR": "1"}, tty=True).out.split("\r\x1b[K")
    assert notes == ["status: Read 0 of 11 services", "status: Read 10 of 11 services"]
    assert report.startswith("OK  main has 11 blue/green services")
