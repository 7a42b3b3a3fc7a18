"""An instance that was drained is terminated once it is empty, or takes tasks again."""

import pytest

from e2e.deployment.loans import (
    EXAMPLE,
    assert_given_back,
    group_of,
    leave_a_loan,
    loan_key,
    resize,
    tag_group,
)
from e2e.deployment.releases import Releases

DRAIN = "UpdateContainerInstancesState"


@pytest.fixture
def aws(make_aws):
    account = make_aws(provider_parameters={"AllowSurge": "true"})
    account.cloud.ecs.scheduler.deactivation_seconds = 60
    return account


@pytest.fixture
def site(aws):
    """One of two empty instances is owed."""
    site = Releases(aws, EXAMPLE)
    leave_a_loan(site)
    resize(site, 4)
    aws.cloud.settle()
    return site


def give_back(site):
    assert site.update({"Deployment": {"Description": "unrelated"}}) == "UPDATE_COMPLETE"


def instances(site):
    return list(site.cloud.ecs.cluster(site.stack.ref("Cluster")).instances.values())


def drained(site):
    (instance,) = (each for each in instances(site) if each.status == "DRAINING")
    return instance


def another_empty_one(site):
    return next(each for each in instances(site) if each.status == "ACTIVE" and not each.tasks)


def list_stopped_tasks_late(aws):
    def set_lag(call):
        aws.gateway.lag(14 if call.params.get("desiredStatus") == "STOPPED" else 0, "ListTasks")

    aws.gateway.remember()
    aws.gateway.inject("before", "ListTasks", always=True, run=set_lag)


def test_a_drained_instance_is_not_lost_between_two_pages_of_the_cluster(aws):
    site = Releases(aws, EXAMPLE)
    departing = aws.cloud.ecs.add_instance(site.stack.ref("Cluster"))
    leave_a_loan(site)
    resize(site, 4)
    aws.cloud.settle()

    def put_it_first_on_the_second_page(_):
        aws.gateway.page_size = instances(site).index(drained(site))
        aws.gateway.inject(
            "after", "ListContainerInstances", run=lambda _: aws.cloud.ecs.remove_instance(departing)
        )

    aws.gateway.inject("after", DRAIN, run=put_it_first_on_the_second_page)
    give_back(site)
    assert departing not in instances(site)
    assert_given_back(site, size=3)


def test_a_chosen_instance_that_has_really_left_the_cluster_is_not_waited_for_long(aws, site):
    leaving = another_empty_one(site)
    leave_a_loan(site, draining=leaving.ec2_id)
    del leaving.cluster.instances[leaving.arn]
    began = aws.clock.now()
    give_back(site)
    assert group_of(site).settings["DesiredCapacity"] == 3
    assert aws.clock.now() - began < 90


@pytest.mark.parametrize("choice", ["another instance", "none"])
def test_a_duplicate_that_overwrites_the_choice_leaves_none_draining(aws, site, choice):
    def overwrite(_):
        leave_a_loan(site, draining="" if choice == "none" else another_empty_one(site).ec2_id)

    aws.gateway.inject("after", DRAIN, run=overwrite)
    give_back(site)
    assert_given_back(site, size=3)


def test_a_duplicate_that_closes_the_loan_leaves_none_draining(aws, site):
    aws.gateway.inject("after", DRAIN, run=lambda _: group_of(site).tags.pop(loan_key(site)))
    give_back(site)
    assert_given_back(site, size=4)


def test_an_instance_that_another_loan_returns_too_is_left_draining(aws, site):
    contested = another_empty_one(site)
    contested.status = "DRAINING"
    leave_a_loan(site, draining=contested.ec2_id)
    leave_a_loan(site, draining=contested.ec2_id, owner="0-goes-first")
    give_back(site)
    assert (contested.status, group_of(site).settings["DesiredCapacity"]) == ("DRAINING", 3)


def test_an_instance_that_stays_takes_tasks_again_though_a_late_read_shows_it_active(aws, site):
    def raise_the_base(_):
        leave_a_loan(site, draining=drained(site).ec2_id, base=4)
        aws.gateway.lag(10, "DescribeContainerInstances")

    aws.gateway.remember()
    aws.gateway.inject("after", DRAIN, run=raise_the_base)
    give_back(site)
    assert_given_back(site, size=4)


@pytest.mark.parametrize("timeout", [20, 25])
def test_an_instance_that_there_is_no_time_for_takes_tasks_until_the_next_update(site, timeout):
    assert site.update({"Deployment": {"ServiceTimeout": timeout}}) == "UPDATE_COMPLETE"
    assert "ServiceTimeout left no time for 1 instance" in site.attribute("Warnings")
    assert {each.status for each in instances(site)} == {"ACTIVE"}
    assert site.update({"Deployment": {"ServiceTimeout": 600}}) == "UPDATE_COMPLETE"
    assert_given_back(site, size=3)


def test_an_instance_takes_tasks_again_when_the_deployment_group_goes_while_it_drains(aws, site):
    group = {
        "applicationName": site.stack.ref("Application"),
        "deploymentGroupName": site.stack.ref("DeploymentGroup"),
    }
    aws.gateway.inject(
        "after", DRAIN, run=lambda _: aws.cloud.call("codedeploy", "DeleteDeploymentGroup", **group)
    )
    site.update({"Deployment": {"Description": "unrelated"}})
    assert site.stack.status == "UPDATE_ROLLBACK_COMPLETE" and "does not exist" in site.reason
    assert_given_back(site, size=4)


def test_an_instance_takes_tasks_again_when_an_error_ends_the_repayment(aws, site):
    aws.gateway.inject("after", DRAIN, run=lambda _: aws.gateway.inject("deny", "ListTasks", always=True))
    give_back(site)
    assert "may not have been given back" in site.attribute("Warnings")
    assert {each.status for each in instances(site)} == {"ACTIVE"}


def test_an_error_does_not_end_the_draining_of_an_instance_that_another_loan_returns(aws, site):
    def contest(_):
        leave_a_loan(site, draining=drained(site).ec2_id, owner="z-goes-last")
        aws.gateway.inject("deny", "ListTasks", always=True)

    aws.gateway.inject("after", DRAIN, run=contest)
    give_back(site)
    assert "may not have been given back" in site.attribute("Warnings")
    assert drained(site)


def test_an_instance_that_may_not_be_drained_still_has_room_for_the_next_release(aws):
    site = Releases(aws, EXAMPLE)
    aws.gateway.inject("deny", DRAIN, always=True)
    for image in ("web:2", "web:3"):
        assert (site.update(Image=image), site.serving) == ("UPDATE_COMPLETE", {image})
        assert "DRAINING" not in site.attribute("Warnings")


def test_a_late_list_does_not_end_a_task_that_was_placed_just_before_the_draining(aws):
    site = Releases(aws, EXAMPLE)
    tag_group(site, loan_key(site), f"{int(aws.clock.now())} 2 2")
    resize(site, 4)
    aws.cloud.settle()
    job = [{"name": "job", "image": "job:1", "memory": 1500}]
    aws.cloud.call("ecs", "RegisterTaskDefinition", family="job", containerDefinitions=job)
    aws.gateway.lag(5, "ListTasks")

    def run_job(_):
        aws.cloud.call(
            "ecs", "RunTask", cluster=site.stack.ref("Cluster"), taskDefinition="job:1", launchType="EC2"
        )

    aws.gateway.inject("before", DRAIN, nth=2, run=run_job)
    give_back(site)
    assert "did not drain in time" in site.attribute("Warnings")
    assert_given_back(site, size=3)


def test_a_late_read_does_not_hide_what_an_earlier_request_drained(aws, site):
    last_choice = max((each for each in instances(site) if not each.tasks), key=lambda each: each.ec2_id)
    aws.gateway.lag(10, "DescribeContainerInstances")
    leave_a_loan(site, draining=last_choice.ec2_id)
    last_choice.status = "DRAINING"
    give_back(site)
    assert_given_back(site, size=3)


def test_a_late_read_of_the_group_does_not_add_a_returned_instance_to_the_next_loans_base(aws):
    site = Releases(aws, EXAMPLE, {"AutoScalingGroup": {"MaxSize": 6}})
    resize(site, 3)
    aws.cloud.settle()
    leave_a_loan(site, draining=another_empty_one(site).ec2_id)
    aws.gateway.lag(7, "DescribeAutoScalingGroups")
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert any(call.was_stale for call in aws.gateway.journal)
    assert_given_back(site)


@pytest.mark.parametrize("repays_first", [False, True])
def test_late_lists_of_tasks_do_not_end_one_that_has_just_been_told_to_stop(aws, repays_first):
    """For a moment, such a task is in neither the list of running tasks nor that of stopped ones."""
    site = Releases(aws, EXAMPLE)
    if repays_first:
        resize(site, 3)
        aws.cloud.settle()
        leave_a_loan(site, draining=another_empty_one(site).ec2_id)
    list_stopped_tasks_late(aws)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert any(call.was_stale for call in aws.gateway.calls("ListTasks"))
    assert_given_back(site)


def test_late_lists_of_tasks_do_not_end_one_that_the_draining_has_moved(aws):
    site = Releases(aws, EXAMPLE, TaskMemory=450)
    group_of(site).settings["MinSize"] = 0
    leave_a_loan(site, base=1)
    list_stopped_tasks_late(aws)
    give_back(site)
    assert any(call.was_stale for call in aws.gateway.calls("ListTasks"))
    assert_given_back(site, size=1)
