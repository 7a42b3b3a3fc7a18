"""The events that the stack engine sends, checked against what CloudFormation is known to send."""

import pytest

from harness.scripted_provider import SILENCE, TEMPLATE, ScriptedProvider, failed, succeeded
from localaws.stack.template import ValidationError
from localaws.switches import Switches


@pytest.fixture
def aws(make_aws):
    return make_aws()


@pytest.fixture
def provider(aws):
    return ScriptedProvider(aws)


@pytest.fixture
def stack(aws, provider):
    return aws.create_stack(TEMPLATE)


UPDATES = {
    "in place": ([succeeded("A")], False, [], "UPDATE_COMPLETE", "A"),
    "replacement": ([succeeded("B")], False, ["Delete A P0"], "UPDATE_COMPLETE", "B"),
    "failure": ([failed("A")], False, ["Update A P0 P1"], "UPDATE_ROLLBACK_COMPLETE", "A"),
    "no answer": ([SILENCE], False, ["Update A P0 P1"], "UPDATE_ROLLBACK_COMPLETE", "A"),
    "later failure": ([succeeded("A")], True, ["Update A P0 P1"], "UPDATE_ROLLBACK_COMPLETE", "A"),
    "replacement, later failure": ([succeeded("B")], True, ["Delete B P1"], "UPDATE_ROLLBACK_COMPLETE", "A"),
    "failure with a new id": ([failed("B")], False, ["Delete B P1"], "UPDATE_ROLLBACK_COMPLETE", "A"),
    "failed rollback": ([failed("A")] * 2, False, ["Update A P0 P1"], "UPDATE_ROLLBACK_FAILED", "A"),
    "failed cleanup": (
        [succeeded("B"), *[failed("A")] * 3],
        False,
        ["Delete A P0"] * 3,
        "UPDATE_COMPLETE",
        "B",
    ),
}


@pytest.mark.parametrize(("script", "later_fails", "sequel", "status", "kept"), UPDATES.values(), ids=UPDATES)
def test_what_follows_an_update(aws, provider, stack, script, later_fails, sequel, status, kept):
    provider.script = list(script)
    if later_fails:
        aws.cloudformation.fail("Later")
    stack.update(Value="P1")
    assert provider.seen() == ["Create P0", "Update A P1 P0", *sequel]
    assert (stack.status, stack.ref("Thing")) == (status, kept)


def test_a_replaced_resource_is_deleted_only_in_cleanup(provider, stack):
    provider.script = [succeeded("B")]
    stack.update(Value="P1")
    assert provider.statuses[1:] == ["UPDATE_IN_PROGRESS", "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS"]


def test_a_failed_create_is_deleted_by_its_id(aws, provider):
    provider.script = [failed("X")]
    stack = aws.create_stack(TEMPLATE)
    assert provider.seen() == ["Create P0", "Delete X P0"]
    assert stack.status == "ROLLBACK_COMPLETE"
    assert "[FAILED] from custom resource. Message returned: it broke (RequestId: " in stack.reason("Thing")


def test_an_unanswered_create_times_out_and_is_deleted_by_a_made_up_id(aws, provider):
    provider.script = [SILENCE]
    stack = aws.create_stack(TEMPLATE)
    assert aws.clock.now() - stack.created == pytest.approx(3600, abs=60)
    assert stack.reason().startswith("CloudFormation did not receive a response")
    assert provider.seen()[1].startswith("Delete app-Thing-")


def test_on_a_real_clock_an_idle_provider_times_out_at_once(make_aws):
    aws = make_aws(real_clock=True)
    ScriptedProvider(aws).script = [SILENCE]
    assert aws.create_stack(TEMPLATE).reason().startswith("CloudFormation did not receive a response")


def test_a_create_is_cancelled_when_its_neighbour_fails(aws, provider):
    provider.script = [SILENCE]
    aws.cloudformation.parallel = True
    aws.cloudformation.fail("Later", after=5)
    stack = aws.create_stack(TEMPLATE.replace("DependsOn: Thing", ""))
    assert (stack.status, stack.reason("Thing")) == ("ROLLBACK_COMPLETE", "Resource creation cancelled")
    assert provider.seen()[1].startswith("Delete app-Thing-")


def test_a_failed_delete_stops_the_stack_and_can_be_retried(provider, stack):
    provider.script = [failed("A")]
    assert stack.delete().status == "DELETE_FAILED"
    assert list(stack.resources) == ["Thing"]
    assert stack.delete().status == "DELETE_COMPLETE"


def test_a_failed_delete_fails_the_rollback_of_a_create(aws, provider):
    provider.script = [failed("X"), failed("X")]
    assert aws.create_stack(TEMPLATE).status == "ROLLBACK_FAILED"


def test_a_cancelled_update_is_rolled_back_and_its_late_answer_ignored(aws, provider, stack):
    provider.script = [SILENCE]
    aws.clock.after(90, stack.cancel)
    stack.update(Value="P1")
    provider.answer(provider.events[1], succeeded("B"))
    assert provider.seen(1) == ["Update A P1 P0", "Update A P0 P1"]
    assert provider.statuses[-1] == "UPDATE_ROLLBACK_IN_PROGRESS"
    assert (stack.status, stack.ref("Thing")) == ("UPDATE_ROLLBACK_COMPLETE", "A")
    assert stack.parameters == {"Value": "P0"}


def test_a_later_failure_needs_no_later_resource(aws, provider, stack):
    aws.cloudformation.fail_after("Later")
    assert stack.update(Value="P1").status == "UPDATE_ROLLBACK_COMPLETE"
    assert provider.seen(1) == ["Update A P1 P0", "Update A P0 P1"]


def test_a_renamed_resource_is_created_before_the_old_one_is_deleted(provider, stack):
    provider.script = [succeeded("B")]
    stack.update(TEMPLATE.replace("  Thing:", "  Renamed:").replace("On: Thing", "On: Renamed"))
    assert provider.seen(1) == ["Create P0", "Delete A P0"]


def test_retained_resources_get_no_delete(aws, provider):
    policies = "Custom::Thing\n    DeletionPolicy: Retain\n    UpdateReplacePolicy: Retain"
    provider.script = [succeeded("A"), succeeded("B")]
    aws.create_stack(TEMPLATE.replace("Custom::Thing", policies)).update(Value="P1").delete()
    assert provider.seen() == ["Create P0", "Update A P1 P0"]


def test_an_attribute_left_out_of_an_update_fails_its_reader(aws, provider):
    provider.script = [succeeded("A", Key="first"), succeeded("A"), succeeded("A", Key="first")]
    stack = aws.create_stack(TEMPLATE.replace("!Ref Value}]", "!GetAtt Thing.Key}]")).update(Value="P1")
    assert stack.status == "UPDATE_ROLLBACK_COMPLETE"
    assert "Vendor response doesn't contain Key attribute" in stack.reason("Later")


def test_type_and_service_token_cannot_change(provider, stack):
    with pytest.raises(ValidationError, match="Update of resource type is not permitted"):
        stack.update(TEMPLATE.replace("Custom::Thing", "Custom::Other"))
    stack.edit("Thing", ServiceToken="another")
    assert stack.reason() == "Modifying service token is not allowed."
    assert (stack.status, provider.seen(1)) == ("UPDATE_ROLLBACK_COMPLETE", [])


@pytest.mark.parametrize("reuse", [False, True])
def test_a_retried_update_may_reuse_its_request_id(aws, provider, stack, reuse):
    aws.cloudformation.custom.reuse_request_ids = reuse
    provider.script = [failed("A")]
    first_time = stack.update(Value="P1").last_updated
    assert stack.update(Value="P1").last_updated > first_time
    assert (provider.events[1]["RequestId"] == provider.events[3]["RequestId"]) == reuse


@pytest.mark.parametrize("manner", ["in turn", "at once"])
def test_the_first_answer_to_a_duplicate_counts(aws, provider, manner):
    aws.cloudformation.custom.duplicates = manner
    provider.script = [succeeded("A"), succeeded("B")]
    assert aws.create_stack(TEMPLATE).ref("Thing") == "A"
    assert [answer.physical_id for answer in aws.requests[0].answers] == ["A", "B"]


@pytest.mark.parametrize("changes", [False, True])
def test_a_rollback_may_change_last_updated_time(make_aws, changes):
    aws = make_aws(Switches(rollback_changes_last_updated_time=changes))
    ScriptedProvider(aws).script = [succeeded("A"), failed("A")]
    stack = aws.create_stack(TEMPLATE).start_update(Value="P1")
    at_the_start = stack.last_updated
    assert (stack.wait().last_updated != at_the_start) == changes


def test_independent_resources_can_go_in_another_order(aws, provider):
    aws.cloudformation.order = "reversed"
    assert list(aws.create_stack(TEMPLATE.replace("DependsOn: Thing", "")).resources) == ["Later", "Thing"]
    assert list(aws.create_stack(TEMPLATE).resources) == ["Thing", "Later"]


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ({"PhysicalResourceId": ""}, "Invalid PhysicalResourceId"),
        ({"PhysicalResourceId": "é" * 513}, "Invalid PhysicalResourceId"),
        ({"Status": "FAILED"}, "FAILED needs a Reason"),
        ({"Status": "OK"}, "Status must be"),
        ({"Reason": "x" * 4000}, "too long"),
        ({"Reason": "\ud800"}, "not JSON in UTF-8"),
        ({"RequestId": "another"}, "RequestId must be copied"),
        ({"Data": {"Port": 80}}, "Data must be an object of strings"),
    ],
)
def test_an_invalid_answer_is_a_violation_and_does_not_count(aws, provider, reply, complaint):
    provider.script = [reply]
    assert aws.create_stack(TEMPLATE).status == "ROLLBACK_COMPLETE"
    assert complaint in aws.responses.violations.pop()


def test_a_control_character_in_a_reason_is_a_violation_though_the_answer_counts(aws, provider):
    provider.script = [{"Reason": "\x1b[31mred"}]
    assert aws.create_stack(TEMPLATE).status == "CREATE_COMPLETE"
    assert "control character" in aws.responses.violations.pop()


def test_a_delete_must_answer_with_its_own_id(aws, provider, stack):
    provider.script = [succeeded("B")]
    assert stack.delete().status == "DELETE_FAILED"
    assert "must repeat its PhysicalResourceId" in aws.responses.violations.pop()


@pytest.mark.parametrize(
    ("method", "headers", "escape"),
    [("POST", {}, "%7C"), ("PUT", {"Content-Type": "application/json"}, "%7C"), ("PUT", {}, "%7c")],
)
def test_the_bucket_refuses_what_the_signature_does_not_cover(aws, method, headers, escape):
    url = aws.request("Create", "Custom::Thing", {}).event["ResponseURL"]
    target = url.removeprefix(aws.gateway.url).replace("%7C", escape)
    assert aws.responses.receive(method, target, {"Content-Length": "2", **headers}, b"{}") == 403
    assert aws.responses.violations.pop()
