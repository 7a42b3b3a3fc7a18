"""Several services that borrow from one Auto Scaling group at the same time."""

import random
import threading
import time

import pytest

from e2e.fleet import SURGE, Fleet
from e2e.routed_service import edited

ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


@pytest.fixture
def aws(make_aws):
    account = make_aws(provider_parameters=SURGE)
    account.cloud.ecs.scheduler.deactivation_seconds = 60
    return account


def capacities(aws):
    return [call.params["DesiredCapacity"] for call in aws.gateway.calls("SetDesiredCapacity")]


def assert_released(fleet):
    assert fleet.release("web:2") == "UPDATE_COMPLETE", fleet.stack
    fleet.assert_all_serve("web:2")
    fleet.assert_given_back()


def tag_at_the_same_moment(aws, count):
    """Each has read the group before any of them tags it."""
    everyone = threading.Barrier(count)
    for nth in range(1, count + 1):
        aws.gateway.inject("before", "CreateOrUpdateTags", nth=nth, run=lambda _: everyone.wait(30))


def test_five_release_side_by_side_with_slow_instances_and_tasks(aws):
    fleet = Fleet(aws, "ABCDE")
    aws.slow_down()
    assert_released(fleet)
    created = [call.time for call in aws.gateway.calls("CreateDeployment")]
    assert max(created) - min(created) < 60
    assert max(capacities(aws)) == 20


def test_two_that_tag_at_the_same_moment_both_get_their_instances(aws):
    fleet = Fleet(aws, "AB")
    tag_at_the_same_moment(aws, 2)
    for nth in (2, 3):
        aws.gateway.inject("throttle", "CreateOrUpdateTags", nth=nth)
    assert_released(fleet)
    assert set(capacities(aws)) == {8}


def test_so_do_two_whose_calls_overlap_as_on_a_network(aws):
    fleet, chance = Fleet(aws, "AB"), random.Random(0)
    for nth in range(1, 60):
        aws.gateway.inject("before", nth=nth, run=lambda _: time.sleep(chance.uniform(0.03, 0.12)))
    assert_released(fleet)


def test_two_roll_back_together(aws):
    fleet = Fleet(aws, "AB")
    fleet.stack.update(fleet.fail_after_the_deployments(fleet.stack.template), **fleet.images("web:2"))
    assert fleet.stack.status == ROLLED_BACK, fleet.stack
    assert len(aws.gateway.calls("CreateDeployment")) == 4
    fleet.assert_all_serve("web:1")
    fleet.assert_given_back()


@pytest.mark.parametrize(
    ("operation", "nth"), [("UpdateContainerInstancesState", 2), ("TerminateInstanceInAutoScalingGroup", 1)]
)
def test_two_roll_back_together_while_they_are_giving_instances_back(aws, operation, nth):
    fleet = Fleet(aws, "AB")
    aws.gateway.inject("after", operation, nth=nth, run=lambda _: fleet.stack.interrupt())
    assert fleet.release("web:2") == ROLLED_BACK, fleet.stack
    fleet.assert_all_serve("web:1")
    fleet.assert_given_back()


@pytest.mark.parametrize("headroom", [2, 3])
def test_those_that_the_maximum_has_no_room_for_wait_their_turn(aws, headroom):
    fleet = Fleet(aws, "AB", headroom=headroom)
    tag_at_the_same_moment(aws, 2)
    assert_released(fleet)
    first, second = aws.gateway.calls("CreateDeployment")
    assert second.time - first.time > 300


@pytest.mark.parametrize(("spare", "most"), [(1, 8), (2, 8)])
def test_free_room_is_counted_once(aws, spare, most):
    fleet = Fleet(aws, "AB", size=4 + spare)
    tag_at_the_same_moment(aws, 2)
    assert_released(fleet)
    assert max(capacities(aws), default=None) == most


def test_small_services_that_all_fit_borrow_nothing(aws):
    fleet = Fleet(aws, "ABC", size=2, TaskMemory=128)
    assert_released(fleet)
    assert not capacities(aws)


def test_tasks_of_several_services_are_moved_off_an_instance_that_is_owed(aws):
    fleet = Fleet(aws, "AB", size=2, TaskMemory=450)
    assert [
        len({task.service for task in each.container_instance.tasks}) for each in fleet.group.alive()
    ] == [2, 2]
    key = "cfn-bluegreen:surge:" + fleet.stack.ref("ADeployment").removeprefix("deployment-")
    tag = {"ResourceId": fleet.group.name, "ResourceType": "auto-scaling-group", "PropagateAtLaunch": False}
    loan = {"Key": key, "Value": f"{int(aws.clock.now())} 1 1"}
    aws.cloud.call("autoscaling", "CreateOrUpdateTags", Tags=[tag | loan])

    fleet.stack.update(edited(fleet.stack.template, ADeployment={"Description": "unrelated"}))
    fleet.size = 1
    fleet.assert_given_back()
    assert len(fleet.group.alive()[0].container_instance.tasks) == 4


@pytest.mark.parametrize("staleness", ["every fifth read", "lag"])
def test_late_reads_of_the_group_lose_no_instance(aws, staleness):
    fleet = Fleet(aws, "AB")
    if staleness == "lag":
        aws.gateway.lag(10, "DescribeAutoScalingGroups")
    else:
        for nth in range(1, 200, 5):
            aws.gateway.inject("stale", "DescribeAutoScalingGroups", nth=nth, within=20)
    assert_released(fleet)
    assert any(call.was_stale for call in aws.gateway.journal)
    assert max(capacities(aws)) == 8


def test_one_borrows_while_another_gives_back(aws):
    fleet = Fleet(aws, "AB")
    aws.cloudformation.delay("BDeployment", 400)
    assert_released(fleet)
    raised = aws.gateway.calls("SetDesiredCapacity")[-1]
    first_drain = aws.gateway.calls("UpdateContainerInstancesState")[0]
    assert first_drain.time < raised.time < aws.gateway.calls("DeleteTags")[0].time


def test_instances_that_a_neighbours_deployment_has_taken_go_back_when_that_ends(aws):
    fleet = Fleet(aws, "AB")
    group = fleet.stack.ref("Application"), fleet.stack.ref("ADeploymentGroup")
    definition = fleet.stack.ref("ATaskDefinition")
    aws.cloud.ecs.crash_image("web:2")
    aws.gateway.inject(
        "after", "StopDeployment", run=lambda _: aws.cloud.start_deployment(*group, definition)
    )
    assert fleet.stack.update(fleet.stack.template, BImage="web:2").status == ROLLED_BACK
    aws.cloud.settle(aws.clock.advance)
    fleet.assert_given_back()
