"""A request follows other writes by seconds, and the services' reads may not show those yet."""

import pytest

from contract.subjects import ASSOCIATION, SERVICE
from e2e.deployment.releases import Releases

LAG = 14


def hold_up(aws, operation):
    """Until the request is too old to have missed what came before it."""
    throttling = aws.gateway.inject("throttle", operation, always=True)
    aws.clock.after(LAG + 10, lambda: aws.gateway.faults.remove(throttling))


@pytest.mark.parametrize(
    "read",
    ["DescribeTargetGroups", "DescribeTargetHealth", "DescribeServices", "GetApplication"],
)
def test_a_stack_is_created_though_what_it_has_just_made_does_not_show(aws, read):
    aws.gateway.lag(LAG, read)
    assert Releases(aws).serving == {"web:1"}
    assert any(call.was_stale for call in aws.gateway.calls(read))


def test_a_new_service_that_one_call_finds_and_another_does_not_is_waited_for(aws):
    site = SERVICE.site(aws)
    aws.slow_down()
    hold_up(aws, "CreateService")
    aws.gateway.lag(LAG, "ListTasks")
    site.apply({"ServiceName": "new", "Deployment": None})
    assert any(call.was_stale for call in aws.gateway.journal)


def test_a_task_definition_that_does_not_show_yet_is_released(aws):
    site = Releases(aws)
    aws.gateway.lag(LAG, "DescribeTaskDefinition")
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})
    assert any(call.was_stale for call in aws.gateway.journal)


def test_a_deployment_that_has_ended_before_its_tasks_show_is_not_rolled_back(aws):
    site = Releases(aws, TerminationWaitMinutes=0)
    aws.gateway.inject(
        "before",
        "CreateDeployment",
        run=lambda _: aws.gateway.lag(LAG, "DescribeServices", "GetDeploymentTarget"),
    )
    hold_up(aws, "CreateDeployment")
    aws.gateway.inject("after", "CreateDeployment", run=lambda _: aws.cloud.settle())
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})
    assert "the new tasks' target group" in aws.function.log


@pytest.mark.parametrize("timeout", [20, 25])
def test_a_healthy_release_does_not_run_out_of_time_waiting_for_its_service_to_show_it(aws, timeout):
    site = Releases(aws)
    aws.gateway.lag(LAG, "DescribeServices")
    status = site.update({"Deployment": {"ServiceTimeout": timeout}}, Image="web:2")
    assert (status, site.serving) == ("UPDATE_COMPLETE", {"web:2"})


def test_a_parents_rollback_removes_the_rule_that_its_new_child_has_just_made(aws):
    child = aws.nested(ASSOCIATION.site(aws).template(Subject={}))
    resources = {"Logs": {"Type": "AWS::Logs::LogGroup"}}
    parent = aws.create_stack({"Resources": resources}, "parent")
    earlier = aws.cloud.snapshot()
    aws.gateway.remember()
    aws.cloudformation.fail_after("Child")

    def lag_from_the_rollback_on(event):
        if event.status == "UPDATE_ROLLBACK_IN_PROGRESS":
            aws.gateway.lag(LAG, "DescribeRules")

    aws.cloudformation.on_event = lag_from_the_rollback_on
    assert parent.update({"Resources": resources | {"Child": child}}).status == "UPDATE_ROLLBACK_COMPLETE"
    assert aws.gateway.calls("CreateRule")
    assert aws.cloud.snapshot()["elbv2"] == earlier["elbv2"]


def test_an_associations_rollback_restores_the_old_rule_before_it_waits(aws):
    site = ASSOCIATION.site(aws)
    site.apply({"ListenerArns": ["$Closed"]})
    aws.cloudformation.fail_after("Subject")
    assert site.attempt({"ListenerArns": ["$Test"]}) == "UPDATE_ROLLBACK_COMPLETE"
    rollback = site.requests("Update")[-1]
    assert aws.gateway.calls("CreateRule")[-1].time - rollback.issued < 10
