"""Which group is taken to be live when nothing shows it, or when a read that shows it is old."""

import dataclasses

import pytest

from e2e.commands.terminal import Terminal
from e2e.deployment.releases import Releases
from e2e.existing_stack import ExistingStack, like, second_service
from e2e.routed_service import EDITS, KINDS, RoutedService, edited, with_login
from localaws.switches import USUAL


def scale(site, count):
    cloud = site.aws.cloud
    cloud.call("ecs", "UpdateService", cluster="main", service=site.stack.ref("Service"), desiredCount=count)


def add_rule(site):
    template = site.stack.template
    template["Resources"]["New"] = edited(template, Rule={"Priority": 30})["Resources"]["Rule"]
    site.update(template)


def idle_after_a_swap(aws, **changes):
    site = ExistingStack(aws, **changes)
    site.deploy()
    scale(site, 0)
    aws.cloud.settle(aws.clock.advance)
    aws.clock.advance(600)
    return site


def without_task_sets(aws, count):
    """A service without task sets, whose routes have been moved to the second group."""
    template = edited(Service={"DeploymentController": {"Type": "ECS"}, "DesiredCount": count})
    del template["Resources"]["Group"]
    site = RoutedService(aws, template)
    for group in aws.cloud.elbv2.target_groups.values():
        group.targets.clear()
    aws.expect_breaches = count > 0
    for kind in KINDS:
        site.set_weights(kind, Blue=0, Green=100)
    return site


@pytest.mark.parametrize("request_type", ["Create", "Update"])
def test_a_mistyped_service_that_is_scaled_to_zero_keeps_its_traffic(make_aws, request_type):
    site = idle_after_a_swap(make_aws())
    mistyped = like("Association", ECSService={"ClusterName": "main", "ServiceName": "wbe"})
    if request_type == "Create":
        site.update(Association=None)
        site.update(Association=mistyped)
    else:
        assert "Keep the service's name" in site.failed_update(Association=mistyped)
    assert site.traffic() == {"green": 100}


def test_a_service_whose_tasks_all_crash_keeps_its_traffic(make_aws):
    aws = make_aws(dataclasses.replace(USUAL, task_sets_reported="never"))
    site = idle_after_a_swap(aws)
    aws.cloud.ecs.crash_image("web:1")
    scale(site, 1)
    site.update(Association={"ServiceTimeout": 900})
    assert site.traffic() == {"green": 100}


@pytest.mark.parametrize("count", [0, 2])
def test_the_weights_are_kept_while_both_groups_are_empty(aws, count):
    site = without_task_sets(aws, count)

    def lose_the_tasks(_):
        for group in aws.cloud.elbv2.target_groups.values():
            group.targets.clear()

    aws.gateway.inject("before", "DescribeTargetHealth", always=True, run=lose_the_tasks)
    site.edit("Listener", **EDITS["Listener"])
    assert site.weights("Listener") == {"blue": 0, "green": 100}


def test_a_new_rule_of_a_service_without_tasks_follows_the_other_routes(aws):
    site = without_task_sets(aws, 0)
    add_rule(site)
    assert site.traffic("New") == {"green": 100}
    assert "rests on the guess that it is green" in site.warnings("New")


def test_another_services_name_is_warned_of(make_aws):
    site = ExistingStack(make_aws(), **second_service())
    site.update(Association={"ECSService": {"ClusterName": "main", "ServiceName": "api"}})
    assert "main/api is in target group red, which is not of the pair" in site.warnings("Association")


def test_under_code_deploy_only_a_write_on_a_guess_warns(make_aws, tmp_path):
    site = RoutedService(
        make_aws(dataclasses.replace(USUAL, task_sets_reported="never")), Service={"DesiredCount": 0}
    )
    assert site.warnings("Rule") == "", "the service did not exist yet"
    site.edit("Rule", **EDITS["Rule"])
    assert site.warnings("Rule") == "", "no action was written"
    site.edit("Rule", **with_login("Rule"))
    assert "rests on the guess that it is blue" in site.warnings("Rule")

    scale(site, 1)
    site.aws.cloud.settle()
    advised = site.warnings("Rule").rpartition("check with: ")[2]
    assert Terminal(site.aws, tmp_path).run(advised).status == 0
    site.edit("Rule", **with_login("Rule", "second"))
    assert site.warnings("Rule") == ""

    site.aws.cloud.call(
        "elbv2", "RegisterTargets", TargetGroupArn=site.stack.ref("Green"), Targets=[{"Id": "10.0.0.9"}]
    )
    site.edit("Rule", **with_login("Rule", "third"))
    assert "rests on the guess that it is blue" in site.warnings("Rule"), "both groups have targets"


@pytest.mark.parametrize(
    ("read", "task_sets", "old_tasks_remain"),
    [
        ("DescribeServices", "always", True),
        ("DescribeServices", "always", False),
        ("DescribeTargetHealth", "never", False),
    ],
)
def test_a_read_from_before_a_deployment_sends_no_traffic_back(make_aws, read, task_sets, old_tasks_remain):
    site = RoutedService(make_aws(dataclasses.replace(USUAL, task_sets_reported=task_sets)))
    aws = site.aws
    aws.cloud.settle()
    aws.gateway.lag(10, read)
    aws.clock.advance(60)
    deployment = site.start_deployment()
    if not old_tasks_remain:
        aws.cloud.call(
            "codedeploy", "ContinueDeployment", deploymentId=deployment, deploymentWaitType="TERMINATION_WAIT"
        )
        aws.cloud.settle()

    add_rule(site)
    assert any(call.was_stale for call in aws.gateway.calls(read))
    groups = aws.gateway.calls("CreateRule")[-1].params["Actions"][0]["ForwardConfig"]["TargetGroups"]
    assert [each["TargetGroupArn"] for each in groups if each["Weight"]] == [site.stack.ref("Green")]


def test_a_read_from_before_a_deployment_does_not_fail_the_next_ones_checks(make_aws):
    releases = Releases(make_aws(), TerminationWaitMinutes=0)
    releases.aws.gateway.lag(10, "DescribeServices")
    releases.aws.clock.advance(60)
    (group,) = releases.cloud.codedeploy.groups
    releases.cloud.start_deployment(*group, releases.stack.ref("TaskDefinition"))
    releases.cloud.settle()
    assert releases.update(Image="web:2") == "UPDATE_COMPLETE"


def test_targets_of_somebody_elses_in_the_idle_group_only_delay_a_write(make_aws):
    site = RoutedService(make_aws())
    site.aws.cloud.call(
        "elbv2", "RegisterTargets", TargetGroupArn=site.stack.ref("Green"), Targets=[{"Id": "10.0.0.9"}]
    )
    add_rule(site)
    assert (site.traffic("New"), site.warnings("New")) == ({"blue": 100}, "")
