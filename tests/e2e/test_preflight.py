"""The pre-flight checks of a deployment group, row by row."""

import pytest

from e2e.existing_stack import (
    CANARY,
    FOR_SECOND_SERVICE,
    ExistingStack,
    balancing,
    forward,
    like,
    ref,
    rule,
    second_service,
)

RED = like("Blue", Name="red")
ELSEWHERE = {
    "Back": like("LoadBalancer", Name="back"),
    "Red": RED,
    "Far": like("Test", LoadBalancerArn=ref("Back"), DefaultActions=forward(Red=1)),
}
TCP = {"Protocol": "TCP", "Certificates": None}
NETWORK = {"LoadBalancer": {"Type": "network"}, "Blue": TCP, "Green": TCP, "Production": TCP, "Test": TCP}
ATTACHED = {"DefaultActions": forward(Blue=1, Green=0)}
TO_IDLE = {"Rule": rule("Production", 1, forward(Green=1))}
SHARED = {"Red": RED, "Rule": rule("Production", 1, forward(Blue=1, Red=1))}


def on_ec2(host_port, mode=None, **green):
    mapping = {"ContainerPort": 3000, "HostPort": host_port}
    container = {"Name": "web", "Image": "web:1", "PortMappings": [mapping]}
    return {
        "TaskDefinition": {
            "NetworkMode": mode,
            "RequiresCompatibilities": None,
            "ContainerDefinitions": [container],
        },
        "Service": {"LaunchType": "EC2", "NetworkConfiguration": None, "DesiredCount": 0},
        "Blue": {"TargetType": "instance"},
        "Green": {"TargetType": "instance", **green},
    }


@pytest.fixture
def without_group(make_aws):
    def make(resources):
        sound = {"Association": None, "Group": None, "Test": ATTACHED}
        return ExistingStack(make_aws(), **sound | resources)

    return make


FAILURES = {
    "it needs ComputePlatform: ECS": ({"Application": {"ComputePlatform": "Server"}}, {}),
    "Service main/gone is missing": ({}, {"ECSServices": {"ClusterName": "main", "ServiceName": "gone"}}),
    "has the ECS deployment controller": ({"Service": {"DeploymentController": None}}, {}),
    "Target group gone does not exist": ({}, {"LoadBalancerInfo": balancing("blue", "gone")}),
    "Both target groups are blue": ({}, {"LoadBalancerInfo": balancing("blue", "blue")}),
    "blue, which is neither of the pair": ({"Red": RED}, {"LoadBalancerInfo": balancing("red", "green")}),
    "red belongs to loadbalancer/app/back": (ELSEWHERE, {"LoadBalancerInfo": balancing("blue", "red")}),
    "belong to different load balancers": (ELSEWHERE, {"LoadBalancerInfo": balancing(test="Far")}),
    "cannot do on a Network Load Balancer": (NETWORK, {"DeploymentConfigName": CANARY}),
    "awsvpc needs TargetType: ip": ({"Green": {"TargetType": "instance"}}, {}),
    "bridge needs TargetType: instance": (on_ec2(0, TargetType="ip"), {}),
    "host needs TargetType: instance": (on_ec2(3000, "host", TargetType="ip"), {}),
}
WARNINGS = {
    "idle group green is attached to no listener": {"Test": {"DefaultActions": forward(Blue=1)}},
    "the test listener, forwards to the idle group green": {"Test": {}},
    "it will answer 503 after the swap": {"Plain": like("Production", Port=444)},
    "Host port 8000 is fixed": on_ec2(8000),
    "Host port 3000 is fixed": on_ec2(3000, "host"),
    "green checks health on port 3000": on_ec2(0, HealthCheckPort="3000"),
    "sends traffic to the idle group green": TO_IDLE,
    "shares the pair with a third target group": SHARED,
}


@pytest.mark.parametrize("finding", FAILURES)
def test_what_cannot_work_fails_before_any_write(without_group, finding):
    resources, properties = FAILURES[finding]
    site = without_group(resources)
    reason = site.failed_update(Group=like("Group", **properties))
    assert finding in reason and "Preflight: Warn" in reason and site.writes == []


@pytest.mark.parametrize("finding", WARNINGS)
def test_what_may_be_meant_only_warns(without_group, finding):
    site = without_group(WARNINGS[finding])
    site.aws.expect_breaches = WARNINGS[finding] in (TO_IDLE, SHARED)  # by the template's own rule
    site.update(Group=like("Group"))
    assert finding in site.warnings("Group") and " | " not in site.warnings("Group")
    assert finding in site.aws.function.log


@pytest.mark.parametrize(
    "resources",
    [{}, on_ec2(0), NETWORK | {"Test": TCP | {"DefaultActions": forward(Blue=1)}}],
    ids=["fargate", "dynamic ports", "network load balancer"],
)
def test_a_template_that_works_has_no_finding(without_group, resources):
    site = without_group(resources)
    site.update(Group=like("Group"))
    assert site.warnings("Group") == ""


def test_wrong_production_traffic_fails_a_group_whose_service_changes(without_group):
    site = without_group(second_service() | {"Rule": rule("Side", 1, forward(Amber=1))})
    site.update(Group=like("Group"))
    assert "sends traffic to the idle group amber" in site.failed_update(Group=FOR_SECOND_SERVICE)
    assert site.writes == []


def test_warn_and_off_let_a_failure_pass_and_no_rollback_or_delete_is_blocked(without_group):
    site = without_group({"Green": {"TargetType": "instance"}})
    site.update(Group=like("Group", Preflight="Warn"))
    assert "needs TargetType: ip" in site.warnings("Group")
    site.update(Group={"Preflight": "Off"})
    assert site.warnings("Group") == ""
    assert "needs TargetType: ip" in site.failed_update(Group={"Preflight": None})
    site.delete()


def test_a_failing_check_does_not_block_the_rollback_or_the_delete(without_group):
    site = without_group({})
    site.update(Group=like("Group"))
    site.aws.cloud.codedeploy.applications["shop"]["computePlatform"] = "Server"
    assert "ComputePlatform: ECS" in site.failed_update(Group={"DeploymentConfigName": CANARY})
    site.delete()


@pytest.mark.parametrize(
    "operation",
    ["GetApplication", "DescribeServices", "DescribeTaskDefinition", "DescribeTargetGroups", "DescribeRules"],
)
def test_a_check_that_lacks_a_permission_becomes_a_warning(without_group, operation):
    site = without_group({})
    site.aws.gateway.inject("deny", operation, always=True)
    site.update(Group=like("Group"))
    assert "A check was skipped" in site.warnings("Group") and f":{operation}" in site.warnings("Group")


OUTAGES = [
    "it will answer 503 after the swap",
    "green checks health on port 3000",
    "sends traffic to the idle group green",
]


@pytest.mark.parametrize("finding", OUTAGES)
def test_strict_fails_on_a_warning_that_predicts_an_outage(without_group, finding):
    site = without_group(WARNINGS[finding])
    site.aws.expect_breaches = WARNINGS[finding] is TO_IDLE
    reason = site.failed_update(Group=like("Group", Preflight="Strict"))
    assert finding in reason and "Preflight: Fail overrides it" in reason and site.writes == []


def strict_deployment():
    given = {
        "ServiceToken": like("Group")["Properties"]["ServiceToken"],
        "ApplicationName": ref("Application"),
        "DeploymentGroupName": ref("Group"),
        "TaskDefinition": ref("TaskDefinition"),
        "Preflight": "Strict",
    }
    return {"Type": "Custom::EcsDeployment", "Properties": given}


def test_strict_stops_a_release_until_the_stranded_listener_is_a_redirect(without_group):
    site = without_group({"Plain": like("Production", Port=444), "Group": like("Group")})
    site.aws.cloud.settle()
    site.update(Deployment=strict_deployment())
    reason = site.failed_update(Deployment={"ForceToken": "1"})
    assert "503 after the swap; make it a redirect" in reason and site.writes == []

    redirect = {"Type": "redirect", "RedirectConfig": {"Port": "443", "StatusCode": "HTTP_301"}}
    site.update(Plain={"DefaultActions": [redirect]})
    site.update(Deployment={"ForceToken": "1"})
    assert site.traffic() == {"green": 100} and site.warnings("Deployment") == ""


@pytest.mark.parametrize(
    ("test_listener", "warning"),
    [
        (forward(Blue=1), "Target group green was attached to no listener before this release"),
        (forward(Green=1), "forwarded to green before this release had tasks there"),
    ],
)
def test_strict_lets_other_warnings_pass_and_a_release_does_not_call_its_group_idle(
    without_group, test_listener, warning
):
    site = without_group({"Test": {"DefaultActions": test_listener}})
    site.update(Group=like("Group", Preflight="Strict"), Deployment=strict_deployment())
    elbv2 = site.aws.cloud.elbv2
    elbv2.set_weights(elbv2.route(site.stack.ref("Production")), {site.stack.ref("Blue"): 1})
    site.update(Deployment={"ForceToken": "1"})
    assert warning in site.warnings("Deployment") and "idle" not in site.warnings("Deployment")
