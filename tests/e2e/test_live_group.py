"""Traffic stays where it is when neither a task set nor a target shows which group is live."""

import dataclasses

import pytest

from e2e.existing_stack import ExistingStack, like, second_service
from e2e.routed_service import EDITS, KINDS, RoutedService, edited
from localaws.switches import USUAL


def scale(site, count):
    cloud = site.aws.cloud
    cloud.call("ecs", "UpdateService", cluster="main", service=site.stack.ref("Service"), desiredCount=count)


def idle_after_a_swap(aws, **changes):
    site = ExistingStack(aws, **changes)
    site.deploy()
    scale(site, 0)
    aws.cloud.settle(aws.clock.advance)
    aws.clock.advance(600)
    return site


def under_ecs_blue_green(aws, count):
    """A service without task sets, which ECS has moved to the second group."""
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
def test_the_weights_that_ecs_set_are_kept_while_both_groups_are_empty(aws, count):
    site = under_ecs_blue_green(aws, count)

    def lose_the_tasks(_):
        for group in aws.cloud.elbv2.target_groups.values():
            group.targets.clear()

    aws.gateway.inject("before", "DescribeTargetHealth", always=True, run=lose_the_tasks)
    site.edit("Listener", **EDITS["Listener"])
    assert site.weights("Listener") == {"blue": 0, "green": 100}


def test_a_new_rule_of_a_service_without_tasks_follows_the_other_routes(aws):
    site = under_ecs_blue_green(aws, 0)
    template = site.stack.template
    template["Resources"]["New"] = edited(template, Rule={"Priority": 30})["Resources"]["Rule"]
    site.update(template)
    assert site.traffic("New") == {"green": 100}


def test_another_services_name_is_warned_of(make_aws):
    site = ExistingStack(make_aws(), **second_service())
    site.update(Association={"ECSService": {"ClusterName": "main", "ServiceName": "api"}})
    assert "main/api is in target group red, which is not of the pair" in site.warnings("Association")
