"""The sequences of events that CloudFormation sends, one test for each."""

import pytest

from contract.site import LOGICAL_ID
from contract.states import differences
from contract.subjects import SERVICE, each_type

INVALID = {"Colour": "red"}


def events(site, since=0):
    """Each event's type and id, and how it was answered."""
    return [
        (request.type, request.event.get("PhysicalResourceId"), request.answer and request.answer.status)
        for request in site.aws.requests[since:]
    ]


def created(site):
    site.apply()
    return site.id, site.state()


def deny_during(site, status):
    """Denies every call for as long as the stack has that status."""

    def toggle(event):
        if event.physical_id == site.stack.id:
            site.gateway.faults.clear()
            if event.status == status:
                site.gateway.inject("deny", always=True)

    site.aws.cloudformation.on_event = toggle


@each_type()
def test_an_update_that_keeps_its_id_is_followed_by_nothing(site, subject):
    first, _ = created(site)
    site.apply(subject.change)
    assert (site.id, events(site, 1)) == (first, [("Update", first, "SUCCESS")])


@each_type("replacement")
def test_after_a_replacement_the_old_resource_is_deleted(make_aws, switches, subject):
    fresh, site = (subject.site(make_aws(switches)) for _ in range(2))
    fresh.apply(subject.replacement)
    first, _ = created(site)
    if subject is SERVICE:
        fresh.send_traffic_elsewhere()
        site.send_traffic_elsewhere()
    site.apply(subject.replacement)
    assert events(site, 1) == [("Update", first, "SUCCESS"), ("Delete", first, "SUCCESS")]
    assert differences(site.state(), fresh.state()) == []


@each_type()
@pytest.mark.parametrize("cause", ["invalid", "impossible"])
def test_the_delete_after_a_failed_create_leaves_nothing(site, subject, cause):
    before = site.state()
    edit = subject.failing[0] if cause == "impossible" and subject.has("failing") else INVALID
    assert site.attempt(edit) == "ROLLBACK_COMPLETE"
    marker = site.requests("Create")[0].answer.physical_id
    assert events(site) == [("Create", None, "FAILED"), ("Delete", marker, "SUCCESS")]
    assert differences(site.state(), before) == []


@each_type()
def test_the_delete_after_an_unanswered_create_cleans_up_with_a_made_up_id(site):
    before = site.state()
    site.rewrite_answers(lambda answer: answer if site.requests("Delete") else None)
    assert site.attempt() == "ROLLBACK_COMPLETE"
    assert site.requests("Delete")[0].event["PhysicalResourceId"].startswith("app-Subject-")
    assert differences(site.state(), before) == []


@each_type("creates")
@pytest.mark.parametrize("overtaken", [False, True], ids=["after it", "overtaking it"])
def test_the_delete_after_a_cancelled_create_cleans_up(site, overtaken):
    before = site.state()
    # The first call looks at the stack, so from the second on the Create believes that it may write.
    site.gateway.inject("before", nth=2, run=lambda _: site.stack.interrupt())
    if overtaken:
        site.gateway.inject("throttle", nth=2)
    assert site.attempt() == "ROLLBACK_COMPLETE"
    assert site.requests("Delete")[0].event["PhysicalResourceId"].startswith("app-Subject-")
    assert differences(site.state(), before) == []


@each_type("failing")
def test_a_failed_update_keeps_its_id_and_is_rolled_back(site, subject):
    first, before = created(site)
    assert site.attempt(subject.failing[0]) == "UPDATE_ROLLBACK_COMPLETE"
    assert events(site, 1) == [("Update", first, "FAILED"), ("Update", first, "SUCCESS")]
    assert differences(site.state(), before) == []


@each_type()
def test_an_update_that_succeeded_is_rolled_back(site, subject):
    first, before = created(site)
    site.aws.cloudformation.fail_after(LOGICAL_ID)
    assert site.attempt(subject.change) == "UPDATE_ROLLBACK_COMPLETE"
    assert events(site, 1) == [("Update", first, "SUCCESS")] * 2
    assert differences(site.state(), before) == []


@each_type("replacement")
def test_a_replacement_that_is_rolled_back_is_deleted(site, subject):
    first, before = created(site)
    site.aws.cloudformation.fail_after(LOGICAL_ID)
    assert site.attempt(subject.replacement) == "UPDATE_ROLLBACK_COMPLETE"
    second = site.requests("Update")[0].answer.physical_id
    assert events(site, 1) == [("Update", first, "SUCCESS"), ("Delete", second, "SUCCESS")]
    assert site.id == first != second
    assert differences(site.state(), before) == []


@each_type("replacement")
def test_a_failed_replacement_never_answers_with_the_new_id(site, subject):
    def crash_after_a_write(call):
        if call.is_write and call.outcome == "ok" and site.stack.is_going_forward:
            site.aws.function.kill_worker()

    first, before = created(site)
    site.gateway.inject("after", always=True, run=crash_after_a_write)
    assert site.attempt(subject.replacement) == "UPDATE_ROLLBACK_COMPLETE"
    assert events(site, 1) == [("Update", first, "FAILED"), ("Update", first, "SUCCESS")]
    assert differences(site.state(), before) == []


@each_type()
def test_the_rollback_succeeds_with_invalid_old_properties(site):
    first, before = created(site)
    names = list(site.properties())
    for edit in (INVALID, *({name: [[name]]} for name in names), dict.fromkeys(names)):
        assert site.attempt(edit) == "UPDATE_ROLLBACK_COMPLETE", edit
        assert site.id == first
    assert differences(site.state(), before) == []


@each_type("replacement")
def test_a_cleanup_that_is_abandoned_says_why_and_spares_the_new_resource(site, subject):
    first, _ = created(site)
    deny_during(site, "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS")
    site.apply(subject.replacement)
    assert events(site, 2) == [("Delete", first, "FAILED")] * 3
    assert "AccessDenied" in site.reason
    abandoned = site.aws.clock.now()
    site.apply(subject.replacement | {"ServiceTimeout": 600})
    assert site.writes_after(abandoned) == []


@each_type("creates")
def test_a_delete_that_fails_says_why_and_can_be_retried(site):
    before = site.state()
    site.apply()
    site.gateway.inject("deny", always=True)
    assert site.delete() == "DELETE_FAILED"
    assert "AccessDenied" in site.reason
    site.gateway.faults.clear()
    assert site.delete() == "DELETE_COMPLETE"
    assert differences(site.state(), before) == []


@each_type("calls_aws")
def test_a_role_that_may_do_nothing_does_not_fail_the_rollback_of_a_create(site):
    site.gateway.inject("deny", always=True)
    assert site.attempt() == "ROLLBACK_COMPLETE"


@each_type("hold")
def test_a_cancelled_update_ends_and_leaves_the_earlier_state(make_aws, switches, subject):
    untouched, site = (subject.site(make_aws(switches)) for _ in range(2))
    for each in (untouched, site):
        each.apply()
        subject.hold(each)
    site.aws.clock.after(60, site.stack.cancel)
    assert site.attempt(subject.change) == "UPDATE_ROLLBACK_COMPLETE"
    assert "cancelled" in site.requests("Update")[0].answer.reason
    assert differences(site.state(), untouched.state()) == []
