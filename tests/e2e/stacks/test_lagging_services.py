"""A request follows other writes by seconds, and the services' reads may not show those yet."""

import pytest

from contract.subjects import ASSOCIATION, RULE, SERVICE
from e2e.deployment.loans import EXAMPLE, assert_given_back
from e2e.deployment.releases import Releases
from e2e.routed_service import SECRET, RoutedService, forward, with_login
from e2e.stacks.test_stale_pictures import when_rollback_begins

LAG = 14
STACK_READS = ("DescribeStacks", "DescribeStackEvents", "DescribeStackResource")
ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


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
def test_a_healthy_release_does_not_run_out_of_time_waiting_for_its_service_to_show_it(make_aws, timeout):
    aws = make_aws()
    site = Releases(aws)
    aws.gateway.lag(LAG, "DescribeServices")
    status = site.update({"Deployment": {"ServiceTimeout": timeout}}, Image="web:2")
    assert (status, site.serving) == ("UPDATE_COMPLETE", {"web:2"})
    assert "does not show deployment" in site.attribute("Warnings")


def test_a_release_that_is_stopped_while_its_service_is_yet_to_show_it_fails(make_aws):
    aws = make_aws()
    site = Releases(aws)
    aws.gateway.lag(LAG, "DescribeServices")

    def stop():
        aws.cloud.call(
            "codedeploy", "StopDeployment", deploymentId=site.deployments[-1].id, autoRollbackEnabled=True
        )

    site.when_shifted(100, lambda: aws.clock.after(6, stop))
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    assert "was stopped" in site.reason


def test_a_rollback_deploys_nothing_while_the_service_is_yet_to_show_codedeploys_rollback(aws):
    site = Releases(aws)
    aws.cloudformation.fail_after("Deployment")
    when_rollback_begins(aws, lambda: aws.gateway.lag(LAG, "DescribeServices"))
    assert (site.update(Image="web:2"), site.serving, len(site.deployments)) == (ROLLED_BACK, {"web:1"}, 1)


def test_a_rollback_fails_if_its_own_deployment_is_stopped_before_the_service_shows_it(make_aws):
    aws = make_aws()
    site = Releases(aws)
    aws.cloudformation.fail_after("Deployment")

    def stop():
        aws.cloud.call(
            "codedeploy", "StopDeployment", deploymentId=site.deployments[-1].id, autoRollbackEnabled=True
        )

    def disturb_the_restoration(_):
        aws.gateway.lag(LAG, "DescribeServices")
        site.when_shifted(100, lambda: aws.clock.after(4, stop))

    aws.gateway.inject("before", "CreateDeployment", nth=2, run=disturb_the_restoration)
    waiting = {"Deployment": {"WaitFor": "Succeeded"}}
    assert (site.update(waiting, Image="web:2"), site.serving) == ("UPDATE_ROLLBACK_FAILED", {"web:2"})


def test_a_delete_that_cannot_read_its_stack_removes_what_a_killed_create_has_just_made(aws):
    site = RULE.site(aws)
    earlier = aws.cloud.snapshot()
    aws.gateway.inject("deny", "DescribeStacks", always=True)
    aws.gateway.lag(LAG, "DescribeRules")
    aws.gateway.inject("after", "CreateRule", run=lambda _: aws.function.kill_worker())
    assert site.attempt() == "ROLLBACK_COMPLETE"
    assert aws.cloud.snapshot()["elbv2"] == earlier["elbv2"]


@pytest.mark.parametrize("cancel_after", [45, 135])
def test_a_rollback_that_first_misjudges_its_stack_still_gives_instances_back(make_aws, cancel_after):
    aws = make_aws(provider_parameters={"AllowSurge": "true"})
    site = Releases(aws, EXAMPLE)
    aws.slow_down()
    aws.gateway.lag(LAG, *STACK_READS, "DescribeAutoScalingGroups")
    aws.clock.after(cancel_after, site.stack.cancel)
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    site.sit_out()
    assert_given_back(site)


@pytest.mark.parametrize("cancel_after", [3, 8])
def test_a_rollback_takes_back_what_a_request_wrote_before_it_learned_of_the_cancel(aws, cancel_after):
    site = RULE.site(aws)
    site.apply()
    earlier = site.state()
    aws.clock.advance(60)
    aws.gateway.lag(LAG, *STACK_READS, "DescribeRules", "DescribeTags")
    aws.clock.after(cancel_after, site.stack.cancel)
    assert site.attempt(RULE.change) == ROLLED_BACK
    assert aws.gateway.calls("ModifyRule")
    assert site.state() == earlier


def test_a_rollback_that_is_slow_to_verify_a_login_still_looks_at_the_conditions_again(aws):
    site = RoutedService(aws, Rule=with_login("Rule"))
    conditions = site.route("Rule").conditions
    aws.clock.advance(60)
    aws.gateway.lag(LAG, "DescribeRules")
    aws.clock.after(8, site.stack.cancel)
    site.failed_edit("Rule", Actions=[forward()], Conditions=RULE.change["Conditions"])
    assert (site.route("Rule").conditions, site.secret("Rule")) == (conditions, SECRET)


def test_a_create_waits_for_its_new_stack_to_be_found(aws):
    site = RULE.site(aws)
    aws.gateway.lag(LAG, *STACK_READS)
    site.apply()
    assert "cannot be recognised" not in site.attributes["Warnings"]


def test_a_short_lag_holds_a_rollback_up_only_briefly(aws):
    site = RULE.site(aws)
    site.apply()
    aws.clock.advance(60)
    aws.gateway.lag(2, "DescribeRules")
    aws.cloudformation.fail_after("Subject")
    assert site.attempt({"Conditions": RULE.change["Conditions"]}) == ROLLED_BACK
    assert aws.gateway.calls("ModifyRule")[1].time - site.requests("Update")[-1].issued < 5


def test_a_parents_rollback_removes_the_rule_that_its_new_child_has_just_made(aws):
    child = aws.nested(ASSOCIATION.site(aws).template(Subject={}))
    resources = {"Logs": {"Type": "AWS::Logs::LogGroup"}}
    parent = aws.create_stack({"Resources": resources}, "parent")
    earlier = aws.cloud.snapshot()
    aws.gateway.remember()
    aws.cloudformation.fail_after("Child")
    when_rollback_begins(aws, lambda: aws.gateway.lag(LAG, "DescribeRules"))
    assert parent.update({"Resources": resources | {"Child": child}}).status == ROLLED_BACK
    assert aws.gateway.calls("CreateRule")
    assert aws.cloud.snapshot()["elbv2"] == earlier["elbv2"]


def test_an_associations_rollback_restores_the_old_rule_before_it_waits(aws):
    site = ASSOCIATION.site(aws)
    site.apply({"ListenerArns": ["$Closed"]})
    aws.cloudformation.fail_after("Subject")
    assert site.attempt({"ListenerArns": ["$Test"]}) == ROLLED_BACK
    rollback = site.requests("Update")[-1]
    assert aws.gateway.calls("CreateRule")[-1].time - rollback.issued < 10


def test_an_associations_rollback_that_gives_up_still_drops_the_reverted_claims(aws):
    site = ASSOCIATION.site(aws)
    site.apply({"ListenerArns": ["$Closed"]})
    aws.cloudformation.fail_after("Subject")
    when_rollback_begins(aws, lambda: aws.gateway.inject("deny", "CreateRule", always=True))
    assert site.attempt({"ListenerArns": ["$Test"]}) == ROLLED_BACK
    assert "could not restore" in site.attributes["Warnings"]
    assert site.delete() == "DELETE_COMPLETE"
    assert not [key for tags in aws.cloud.elbv2.tags.values() for key in tags if ":claims:" in key]
