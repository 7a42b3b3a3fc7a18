"""Requests that wait: cancelling, traffic during a deployment, and time."""

from itertools import pairwise

import pytest

from contract.states import differences
from contract.subjects import each_type

# The interval between two looks at the stack, and the longest pause between two polls.
SECONDS_TO_NOTICE = 30 + 4


def start_held_update(site, subject, **edit):
    site.apply()
    held_by = subject.hold(site)
    site.start(subject.change | edit)
    return held_by


def action_writes(site, since):
    members = {"Actions", "DefaultActions"}
    return [call for call in site.writes_after(since) if members & call.params.keys()]


@each_type("hold")
@pytest.mark.parametrize("status", ["UPDATE_ROLLBACK_IN_PROGRESS", "UPDATE_FAILED", "UPDATE_IN_PROGRESS"])
def test_a_waiting_request_ends_when_its_stack_has_moved_on(site, subject, status):
    site.apply()
    subject.hold(site)
    site.cloud.settle()
    before, clock = site.cloud.snapshot(), site.aws.clock
    moved_on = clock.after(100, lambda: site.stack.enter(status))
    answer = site.send("Update", site.properties(subject.change), old=site.properties(), physical_id=site.id)
    assert (answer.status, answer.physical_id) == ("FAILED", site.id)
    assert "cancelled" in answer.reason
    assert 0 < answer.time - moved_on.when < SECONDS_TO_NOTICE + 5
    assert differences(site.cloud.snapshot(), before) == []


@each_type("route")
def test_a_request_that_waited_looks_at_its_stack_before_it_writes(site, subject):
    site.apply()
    deployment = site.cloud.codedeploy.deployment(subject.hold(site))
    held = site.aws.clock.now()

    def cancel_as_the_way_clears():
        site.stack.enter("UPDATE_ROLLBACK_IN_PROGRESS")
        site.call("codedeploy", "StopDeployment", deploymentId=deployment.id, autoRollbackEnabled=True)
        site.cloud.settle()

    site.aws.clock.after(40, cancel_as_the_way_clears)
    answer = site.send("Update", site.properties(subject.change), old=site.properties(), physical_id=site.id)
    assert answer.status == "FAILED" and answer.time - held < 60
    assert site.writes_after(held) == []


@each_type()
def test_a_late_duplicate_undoes_nothing(site, subject):
    site.apply()
    site.apply(subject.change)
    wanted, finished = site.state(), site.aws.clock.now()
    for request in reversed(site.aws.requests):
        site.aws.deliver(request)
    assert site.writes_after(finished) == []
    assert differences(site.state(), wanted) == []


@each_type("route")
def test_no_action_is_written_while_a_deployment_is_shifting(site, subject):
    start_held_update(site, subject)
    held = site.aws.clock.now()
    site.aws.clock.advance(14 * 60)
    assert (site.stack.status, action_writes(site, held)) == ("UPDATE_IN_PROGRESS", [])
    assert site.finish() == "UPDATE_COMPLETE"
    assert action_writes(site, held)
    site.state()
    assert site.cloud.serving(subject.route(site)) == {"web:1"}


@each_type("route")
def test_at_its_deadline_it_names_the_deployment(site, subject):
    deployment_id = start_held_update(site, subject, ServiceTimeout=120)
    assert site.finish() == "UPDATE_ROLLBACK_COMPLETE"
    assert deployment_id in site.reason


@each_type("route")
def test_a_write_that_a_deployment_overtook_is_corrected(site, subject):
    def deploy_first(call):
        if call.is_write and {"Actions", "DefaultActions"} & call.params.keys() and not overtaken:
            overtaken.append(site.start_pipeline())
            site.cloud.settle()

    overtaken = []
    site.apply()
    site.aws.expect_breaches = True  # The write cannot know, and is wrong until it is corrected.
    site.gateway.inject("before", always=True, run=deploy_first)
    site.apply(subject.change)
    site.state()
    assert site.cloud.codedeploy.deployment(*overtaken).status == "Succeeded"
    assert site.cloud.serving(subject.route(site)) == {"web:1"}


@each_type("hold")
def test_polling_starts_fast_and_backs_off(site, subject):
    start_held_update(site, subject)
    began = site.aws.clock.now()
    site.aws.clock.advance(120)
    times = [call.time for call in site.gateway.journal if call.time > began]
    # Simulated time is real time plus the pauses, so on a busy machine a gap is only ever longer.
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert sum(0.2 <= gap < 4 for gap in gaps) >= 6
    assert 20 <= sum(gap >= 4 for gap in gaps) <= 30


@each_type()
@pytest.mark.parametrize("limit", ["ServiceTimeout", "function timeout"])
def test_twenty_seconds_are_enough(make_aws, switches, subject, limit):
    site = subject.site(make_aws(switches, function_timeout=20 if limit == "function timeout" else None))
    edit = {"ServiceTimeout": 20} if limit == "ServiceTimeout" else {}
    site.apply(edit)
    site.apply(edit | subject.change)
    assert site.delete() == "DELETE_COMPLETE"


@each_type("hold")
def test_a_wait_that_outlasts_twenty_seconds_is_answered_within_them(site, subject):
    start_held_update(site, subject, ServiceTimeout=20)
    assert site.finish() == "UPDATE_ROLLBACK_COMPLETE"
    assert "Timed out" in site.reason and "waiting for" in site.reason
