"""Borrowing instances for a deployment, and giving them back."""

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
from localaws.errors import AwsError

ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


@pytest.fixture
def aws(make_aws, switches):
    """For AWS's default deregistration delay, a stopped task keeps its room and its requests."""
    account = make_aws(switches, provider_parameters={"AllowSurge": "true"})
    account.cloud.ecs.scheduler.deactivation_seconds = 300
    return account


@pytest.mark.parametrize("duplicates", [None, "at once", "in turn"])
def test_surge_borrows_instances_and_gives_them_back(aws, duplicates):
    site = Releases(aws, EXAMPLE)
    aws.cloudformation.custom.duplicates = duplicates
    for image in ("web:2", "web:3"):
        assert (site.update(Image=image), site.serving) == ("UPDATE_COMPLETE", {image})
        assert "given back" not in site.attribute("Warnings")
        assert_given_back(site)
    assert {call.params["DesiredCapacity"] for call in aws.gateway.calls("SetDesiredCapacity")} == {4}
    aws.slow_down()  # The service is gone only when its tasks have stopped, and polls alone pass no time.
    assert site.stack.delete().status == "DELETE_COMPLETE"
    assert aws.cloud.leftovers() == []


@pytest.mark.parametrize("failure", ["crash", "later resource", "cancel", "killed"])
def test_surge_gives_them_back_after_a_failure_too(aws, failure):
    site = Releases(aws, EXAMPLE)
    if failure == "crash":
        aws.cloud.ecs.crash_image("web:2")
    elif failure == "later resource":
        aws.cloudformation.fail_after("Deployment")
    elif failure == "cancel":
        aws.clock.when(lambda: bool(aws.gateway.calls("SetDesiredCapacity")), site.stack.cancel)
    else:
        aws.gateway.inject("after", "SetDesiredCapacity", run=lambda _: aws.function.kill_worker())
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    assert_given_back(site)


def test_a_daemon_does_not_keep_an_instance(aws):
    site = Releases(aws, EXAMPLE)
    agent = [{"name": "agent", "image": "agent:1", "memory": 64}]
    aws.cloud.call("ecs", "RegisterTaskDefinition", family="agent", containerDefinitions=agent)
    daemon = {
        "serviceName": "agent",
        "taskDefinition": "agent:1",
        "schedulingStrategy": "DAEMON",
        "launchType": "EC2",
    }
    aws.cloud.call("ecs", "CreateService", cluster=site.stack.ref("Cluster"), **daemon)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert_given_back(site)


def test_tasks_that_have_spread_are_moved_only_where_there_is_room(aws):
    site = Releases(aws, EXAMPLE, {"Service": {"DesiredCount": 5}}, TaskMemory=600)
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})
    assert_given_back(site)
    assert site.service.count("RUNNING") == 5


def test_an_instance_with_somebody_elses_task_is_kept_with_a_warning(aws):
    site = Releases(aws, EXAMPLE)
    job = [{"name": "job", "image": "job:1", "memory": 300}]
    aws.cloud.call("ecs", "RegisterTaskDefinition", family="job", containerDefinitions=job)
    aws.cloud.call(
        "ecs", "RunTask", cluster=site.stack.ref("Cluster"), taskDefinition="job:1", launchType="EC2"
    )
    assert site.update(Image="web:2", TaskMemory=1800) == "UPDATE_COMPLETE"  # too large to join the job
    assert "1 borrowed instance" in site.attribute("Warnings")
    assert_given_back(site, size=3)


def test_instances_on_their_way_are_counted(aws):
    site = Releases(aws, EXAMPLE)
    aws.gateway.inject(
        "before",
        "DescribeAutoScalingGroups",
        run=lambda _: aws.cloud.call(
            "autoscaling", "SetDesiredCapacity", AutoScalingGroupName=group_of(site).name, DesiredCapacity=3
        ),
    )
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert_given_back(site, size=3)


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"AutoScalingGroup": {"MaxSize": "3"}}, "raise it to 4"),
        (
            {
                "Deployment": {
                    "Capacity": {
                        "SurgeAutoScalingGroupName": {"Ref": "AutoScalingGroup"},
                        "MaxSurgeInstances": 1,
                    }
                }
            },
            "raise it to 2",
        ),
        ({"Deployment": {"TimeoutMinutes": 4}}, "which surge waits for"),
    ],
    ids=["MaxSize", "MaxSurgeInstances", "time"],
)
def test_a_surge_that_cannot_be_enough_adds_nothing(aws, edits, cause):
    site = Releases(aws, EXAMPLE, edits)
    assert site.update(Image="web:2") == ROLLED_BACK
    assert cause in site.reason
    assert not aws.gateway.calls("SetDesiredCapacity", "CreateDeployment")


def test_surge_names_the_parameter_that_it_lacks(aws):
    site = Releases(aws, EXAMPLE)
    aws.gateway.inject("deny", "DescribeAutoScalingGroups", always=True)
    assert site.update(Image="web:2") == ROLLED_BACK
    assert "AllowSurge=true" in site.reason


@pytest.mark.parametrize("managed", ["ENABLED", "DISABLED"])
def test_managed_scaling_is_left_to_itself(aws, managed):
    provider = {"AutoScalingGroupArn": {"Ref": "AutoScalingGroup"}, "ManagedScaling": {"Status": managed}}
    edits = {
        "Provider": {
            "Type": "AWS::ECS::CapacityProvider",
            "Properties": {"AutoScalingGroupProvider": provider},
        },
        "Service": {
            "LaunchType": None,
            "CapacityProviderStrategy": [{"CapacityProvider": {"Ref": "Provider"}, "Weight": 1}],
        },
        "Deployment": {"Capacity": None, "WaitFor": "None"},
    }
    site = Releases(aws, EXAMPLE, edits)
    assert site.update(Image="web:2") == ("UPDATE_COMPLETE" if managed == "ENABLED" else ROLLED_BACK)
    assert bool(aws.gateway.calls("ListContainerInstances")) == (managed == "DISABLED")


def test_a_loan_that_an_earlier_release_left_is_given_back(aws):
    site = Releases(aws, EXAMPLE)
    leave_a_loan(site)
    resize(site, 3)
    assert site.update({"Deployment": {"Description": "unrelated"}}) == "UPDATE_COMPLETE"
    assert_given_back(site)


def test_so_is_one_from_a_group_that_the_update_no_longer_names(make_aws):
    site = Releases(make_aws(provider_parameters={"AllowSurge": "true"}), EXAMPLE)
    site.aws.gateway.inject("deny", "UpdateContainerInstancesState", always=True)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert "may not have been given back" in site.attribute("Warnings")
    site.aws.gateway.faults.clear()
    assert site.update({"Deployment": {"Capacity": None}}) == "UPDATE_COMPLETE"
    assert_given_back(site)


def test_an_instance_that_an_old_loan_chose_is_not_drained_under_another_service(aws):
    site = Releases(aws, EXAMPLE)
    resize(site, 3)
    aws.cloud.settle()
    chosen = group_of(site).alive()[-1]
    leave_a_loan(site, draining=chosen.id)
    containers = [{"name": "other", "image": "other:1", "memory": 1500}]
    aws.cloud.call("ecs", "RegisterTaskDefinition", family="other", containerDefinitions=containers)
    other = {"serviceName": "other", "taskDefinition": "other:1", "desiredCount": 1, "launchType": "EC2"}
    aws.cloud.call("ecs", "CreateService", cluster=site.stack.ref("Cluster"), **other)
    aws.cloud.settle()
    assert chosen.container_instance.tasks
    site.update({"Deployment": {"Description": "unrelated"}})
    assert "DRAINING" not in [
        call.params["status"] for call in aws.gateway.calls("UpdateContainerInstancesState")
    ]
    assert chosen.container_instance.tasks


@pytest.mark.parametrize("own_loan", ["none", "older, and just repaid"])
def test_room_that_another_service_has_borrowed_is_not_counted_on(aws, own_loan):
    site = Releases(aws, EXAMPLE)
    if own_loan != "none":
        leave_a_loan(site, draining="i-terminated")
        aws.clock.advance(60)
    resize(site, 4)
    aws.cloud.settle()
    tag_group(site, loan_key(site, "other"), f"{int(aws.clock.now())} 2 2")
    returned = aws.clock.now() + 300
    aws.clock.at(returned, lambda: group_of(site).tags.pop(loan_key(site, "other")))
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert aws.gateway.calls("SetDesiredCapacity", "CreateDeployment")[0].time >= returned


def test_a_loan_that_has_just_been_closed_is_not_raised_on_a_late_read(aws):
    site = Releases(aws, EXAMPLE)
    tag_group(site, loan_key(site), f"{int(aws.clock.now())} 2 2")
    aws.gateway.lag(14, "DescribeAutoScalingGroups")
    aws.clock.advance(60)
    tag = {"ResourceId": group_of(site).name, "ResourceType": "auto-scaling-group", "Key": loan_key(site)}
    aws.cloud.call("autoscaling", "DeleteTags", Tags=[tag])
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert any(call.was_stale for call in aws.gateway.journal)
    assert_given_back(site)


def test_a_reservation_without_room_does_not_take_what_a_later_loan_has_borrowed(aws):
    site = Releases(aws, EXAMPLE)
    now, tags = int(aws.clock.now()), group_of(site).tags
    tag_group(site, loan_key(site), f"{now - 10} 2 0 room=200")
    tag_group(site, loan_key(site, "other"), f"{now} 2 2")
    aws.clock.after(50, lambda: resize(site, 4))
    aws.clock.at(now + 300, lambda: tags.pop(loan_key(site, "other")))
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert aws.gateway.calls("CreateDeployment")[0].time >= now + 300


@pytest.mark.parametrize("seconds", [1, 100, 310])
def test_a_cancel_while_instances_are_being_given_back(aws, seconds):
    site = Releases(aws, EXAMPLE)
    aws.gateway.inject(
        "after", "UpdateContainerInstancesState", run=lambda _: aws.clock.after(seconds, cancel)
    )

    def cancel():
        if site.stack.is_going_forward:
            site.stack.cancel()

    site.update(Image="web:2")
    assert site.serving == {"web:1" if site.stack.status == ROLLED_BACK else "web:2"}
    assert site.stack.status in (ROLLED_BACK, "UPDATE_COMPLETE")
    assert_given_back(site)


def test_an_instance_that_cannot_be_terminated_takes_tasks_again(aws):
    site = Releases(aws, EXAMPLE)
    aws.gateway.inject("deny", "TerminateInstanceInAutoScalingGroup", always=True)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert "2 borrowed instances" in site.attribute("Warnings")
    assert_given_back(site, size=4)


def test_a_healthy_release_is_not_rolled_back_for_the_time_that_surge_waits(aws):
    site = Releases(aws, EXAMPLE)
    aws.gateway.inject("after", "SetDesiredCapacity", run=lambda _: aws.clock.skip(120))
    assert site.update({"Deployment": {"TimeoutMinutes": 7}}, Image="web:2") == "UPDATE_COMPLETE"
    assert "ended early" in site.attribute("Warnings")
    assert_given_back(site)


def test_instances_that_never_join_are_waited_for_cheaply_and_not_for_long(aws):
    site = Releases(aws, EXAMPLE)
    del aws.cloud.autoscaling.launches[group_of(site).name]
    calls, began = len(aws.gateway.journal), aws.clock.now()
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    assert "did not join cluster" in site.reason
    assert len(aws.gateway.journal) - calls <= aws.clock.now() - began < 1200


def surge_of(most):
    capacity = {"SurgeAutoScalingGroupName": {"Ref": "AutoScalingGroup"}, "MaxSurgeInstances": most}
    return {"Deployment": {"Capacity": capacity}}


def test_the_rollback_of_an_update_that_raised_the_surge_limit_may_use_it_too(aws):
    site = Releases(aws, EXAMPLE, surge_of(1))
    aws.cloudformation.fail_after("Deployment")
    assert (site.update(surge_of(2), Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    assert_given_back(site)


def test_a_rollback_that_the_groups_maximum_leaves_no_room_says_how_to_go_on(aws):
    site = Releases(aws, EXAMPLE, {"AutoScalingGroup": {"MaxSize": "3"}})
    aws.cloudformation.fail_after("Deployment")
    assert site.update({"AutoScalingGroup": {"MaxSize": "4"}}, Image="web:2") == "UPDATE_ROLLBACK_FAILED"
    assert site.serving == {"web:2"} and "continue-update-rollback" in site.reason


def test_a_new_instance_whose_agent_is_slow_to_connect_is_waited_for(aws, monkeypatch):
    site, add_instance = Releases(aws, EXAMPLE), aws.cloud.ecs.add_instance

    def add_disconnected(*arguments, **options):
        instance = add_instance(*arguments, **options)
        instance.agent_connected = False
        aws.clock.after(20, lambda: setattr(instance, "agent_connected", True))
        return instance

    monkeypatch.setattr(aws.cloud.ecs, "add_instance", add_disconnected)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert_given_back(site)


def test_no_more_go_back_than_were_borrowed_when_somebody_scales_up_meanwhile(aws):
    site = Releases(aws, EXAMPLE, {"AutoScalingGroup": {"MaxSize": "8"}})
    aws.gateway.inject("after", "TerminateInstanceInAutoScalingGroup", run=lambda _: resize(site, 5))
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert_given_back(site, size=4)


def test_a_long_deregistration_delay_is_sat_out(aws):
    aws.cloud.ecs.scheduler.deactivation_seconds = 600
    site = Releases(aws, EXAMPLE)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert_given_back(site)


def test_so_is_a_scaling_activity(aws, monkeypatch):
    site, attempts = Releases(aws, EXAMPLE), []
    terminate = aws.cloud.autoscaling.terminate_instance_in_auto_scaling_group

    def busy_at_first(request):
        attempts.append(aws.clock.now())
        if attempts[-1] < attempts[0] + 30:
            raise AwsError("ScalingActivityInProgress", "A scaling activity is in progress")
        return terminate(request)

    monkeypatch.setattr(aws.cloud.autoscaling, "terminate_instance_in_auto_scaling_group", busy_at_first)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert_given_back(site)


def test_so_is_an_outage_while_giving_back(aws):
    site = Releases(aws, EXAMPLE)

    def outage(_):
        fault = aws.gateway.inject("throttle", "ListTasks", always=True)
        aws.clock.after(90, lambda: aws.gateway.faults.remove(fault))

    aws.gateway.inject("after", "UpdateContainerInstancesState", run=outage)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert_given_back(site)


def test_a_task_that_never_stops_does_not_hold_the_stack_for_the_hour(aws):
    site = Releases(aws, EXAMPLE)
    aws.cloud.ecs.scheduler.deactivation_seconds = 100_000
    began = aws.clock.now()
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert aws.clock.now() - began < 1800 and "could not be given back" in site.attribute("Warnings")


def test_another_services_loan_holds_up_no_deployment_that_has_room_without_it(aws):
    site = Releases(aws, EXAMPLE, {"AutoScalingGroup": {"MaxSize": "8"}})
    resize(site, 5)
    aws.cloud.settle()
    leave_a_loan(site, owner="other")
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"


def test_an_edit_returns_what_a_throttled_release_could_not(make_aws):
    aws = make_aws(provider_parameters={"AllowSurge": "true"})
    site = Releases(aws, "ec2-dynamic-ports")
    group = aws.cloud.autoscaling.group(site.stack.ref("AutoScalingGroup"))
    usual = group.settings["DesiredCapacity"]
    aws.gateway.inject("throttle", "TerminateInstanceInAutoScalingGroup", always=True)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert "any edit of this resource tries again" in site.attribute("Warnings")
    aws.gateway.faults.clear()
    assert site.update({"Deployment": {"Description": "again"}}) == "UPDATE_COMPLETE"
    assert (group.settings["DesiredCapacity"], aws.cloud.autoscaling.casualties) == (usual, [])
