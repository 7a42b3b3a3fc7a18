"""DescribeStacks may answer with an old picture, and an Update may arrive after its rollback has begun."""

import pytest

from e2e.deployment.releases import CANARY, Releases
from e2e.registration_site import TYPE, A, B, Group, template
from localaws.stack.options import EXPRESS, Options

SLOW_RELEASE = {"Deployment": {"DeploymentConfigName": CANARY}}


def stale_read(aws, nth=1):
    return aws.gateway.inject("stale", "DescribeStacks", nth=nth)


def had_stale_read(aws):
    return any(call.was_stale for call in aws.gateway.journal)


def when_rollback_begins(aws, act):
    def on_event(event):
        if event.status == "UPDATE_ROLLBACK_IN_PROGRESS":
            aws.cloudformation.on_event = lambda _: None
            act()

    aws.cloudformation.on_event = on_event


@pytest.mark.parametrize("nth", [1, 2, 4])
def test_an_old_picture_neither_refuses_nor_abandons_a_release(aws, nth):
    site = Releases(aws)
    stale_read(aws, nth)
    assert site.update(SLOW_RELEASE, Image="web:2") == "UPDATE_COMPLETE"
    assert (site.serving, len(site.deployments), had_stale_read(aws)) == ({"web:2"}, 1, True)


def test_nor_does_a_picture_that_lags_for_some_seconds(aws):
    site = Releases(aws)
    aws.gateway.lag(8, "DescribeStacks")
    aws.clock.advance(60)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert (site.serving, had_stale_read(aws)) == ({"web:2"}, True)


def test_a_stack_that_still_seems_to_be_in_review_is_being_created(aws):
    aws.cloudformation.options = Options(change_set=True)
    group = Group(aws)
    aws.cloud.elbv2.unhealthy_targets.add(A)
    aws.clock.after(50, aws.cloud.elbv2.unhealthy_targets.clear)
    stale_read(aws)
    assert (group.stack(A, WaitFor="Healthy").status, had_stale_read(aws)) == ("CREATE_COMPLETE", True)


@pytest.mark.parametrize("earlier", ["web:1", "web:5"], ids=["the template's", "a pipeline's"])
def test_a_rollback_that_first_sees_its_stack_going_forward_still_rolls_back(aws, earlier):
    site = Releases(aws)
    if earlier != "web:1":
        site.run_pipeline(earlier)
    aws.gateway.remember()
    aws.cloudformation.fail_after("Deployment")
    when_rollback_begins(aws, lambda: stale_read(aws))
    assert site.update(Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"
    assert (site.serving, had_stale_read(aws)) == ({earlier}, True)


@pytest.mark.parametrize(
    "reads",
    [["DescribeStacks"], ["DescribeStacks", "DescribeStackEvents"], ["DescribeServices"]],
    ids=" and ".join,
)
@pytest.mark.parametrize("wait", [0, 5])
def test_a_rollback_brings_back_a_pipelines_release_while_reads_lag(make_aws, reads, wait):
    aws = make_aws()
    site = Releases(aws, TerminationWaitMinutes=wait)
    site.run_pipeline("web:5")
    aws.gateway.lag(10, *reads)
    aws.clock.advance(60)
    aws.cloudformation.fail_after("Deployment")
    aws.cloudformation.delay("Deployment", 3, 3)
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_ROLLBACK_COMPLETE", {"web:5"})


def test_the_rollback_of_a_refused_update_is_not_refused_too_while_the_stack_lags(aws):
    site = Releases(aws, edits={"Deployment": {"OnActiveDeployment": "Fail"}})
    aws.slow_down()
    aws.gateway.lag(8, "DescribeStacks")
    aws.clock.advance(60)
    site.start_pipeline("web:5")
    assert site.update(Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"


@pytest.mark.parametrize("lag", [2, 4, 5, 8])
def test_with_rollback_disabled_a_resources_status_and_its_events_may_lag_too(aws, lag):
    aws.cloudformation.options = EXPRESS
    site = Releases(aws)
    site.run_pipeline("web:5")
    aws.cloud.ecs.crash_image("web:2")
    aws.gateway.lag(lag, "DescribeStackResource", "DescribeStackEvents")
    aws.clock.advance(60)
    assert (site.update(Image="web:2"), site.serving, len(site.deployments)) == (
        "UPDATE_FAILED",
        {"web:5"},
        2,
    )


@pytest.mark.parametrize("rollback_is_sent_after", [0, 5, 30])
@pytest.mark.parametrize("throttled_reads", [4, 5, 6])
def test_an_update_that_first_sees_its_stack_after_the_rollback_began_does_not_win(
    aws, throttled_reads, rollback_is_sent_after
):
    group = Group(aws)
    stack = group.stack(A)
    for nth in range(1, throttled_reads + 1):
        aws.gateway.inject("throttle", "DescribeStacks", nth=nth)
    edited = template(aws, Targets=group.holding(B))
    edited["Resources"]["Sibling"] = {"Type": "AWS::Logs::LogGroup"}
    aws.cloudformation.fail("Sibling", after=3)
    aws.cloudformation.delay("Targets", 0, rollback_is_sent_after)
    stack.update(edited)
    writes = len(aws.gateway.writes())
    aws.settle()
    assert (stack.status, group.targets) == ("UPDATE_ROLLBACK_COMPLETE", {A})
    assert len(aws.gateway.writes()) == writes


def test_a_rollback_writes_nothing_once_its_stack_has_ended(aws):
    group = Group(aws)
    made = aws.send("Create", TYPE, group.holding(B))
    aws.gateway.inject("throttle", "DescribeTargetHealth")
    aws.gateway.inject(
        "before", "DescribeTargetHealth", run=lambda _: aws.bare_stack.enter("UPDATE_ROLLBACK_COMPLETE")
    )
    before = len(aws.gateway.journal)
    answer = aws.send(
        "Update",
        TYPE,
        group.holding(A),
        old=group.holding(B),
        physical_id=made.physical_id,
        stack_status="UPDATE_ROLLBACK_IN_PROGRESS",
    )
    assert "no longer waiting" in answer.reason and aws.gateway.writes(before) == []


def test_a_prompt_retry_is_not_taken_for_the_rollback_that_has_just_ended(aws):
    aws.cloudformation.options = EXPRESS
    site = Releases(aws)
    aws.gateway.lag(8, "DescribeStacks", "DescribeStackResource", "DescribeStackEvents")
    aws.clock.advance(60)
    aws.cloud.ecs.crash_image("web:2")
    assert site.update(Image="web:2") == "UPDATE_FAILED"
    aws.clock.advance(3)
    assert (site.update(Image="web:3"), site.serving) == ("UPDATE_COMPLETE", {"web:3"})


def test_a_deployment_group_that_shows_late_does_not_fail_a_new_stack(aws):
    aws.gateway.lag(10, "GetDeploymentGroup")
    assert (Releases(aws).serving, had_stale_read(aws)) == ({"web:1"}, True)
