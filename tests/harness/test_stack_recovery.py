"""Disabled rollback, retries, RollbackStack, ContinueUpdateRollback and OnFailure=DELETE."""

import pytest

from harness.scripted_provider import SILENCE, TEMPLATE, ScriptedProvider, failed, succeeded
from localaws.stack.options import EXPRESS, Options
from localaws.stack.template import ValidationError
from localaws.switches import Switches

NO_ROLLBACK = Options(disable_rollback=True)


@pytest.fixture
def aws(make_aws):
    return make_aws()


@pytest.fixture
def provider(aws):
    return ScriptedProvider(aws)


@pytest.fixture
def stack(aws, provider):
    return without_rollback(aws)


def without_rollback(aws, template=TEMPLATE):
    aws.cloudformation.options = NO_ROLLBACK
    return aws.create_stack(template)


@pytest.mark.parametrize(("early", "shown"), [(False, "UPDATE_IN_PROGRESS"), (True, "UPDATE_FAILED")])
def test_the_failed_resource_goes_back_while_the_stack_shows_no_rollback(make_aws, early, shown):
    aws = make_aws(Switches(stack_fails_before_resource_rollback=early))
    provider, stack = ScriptedProvider(aws), without_rollback(aws)
    provider.script = [failed("A")]
    assert stack.update(Value="P1").status == "UPDATE_FAILED"
    assert provider.seen(1) == ["Update A P1 P0", "Update A P0 P1"]
    assert (provider.statuses[-1], provider.resource_statuses[-1]) == (shown, "UPDATE_ROLLBACK_IN_PROGRESS")
    assert [(each.logical_id, each.reason) for each in stack.events if "ROLLBACK" in each.status] == [
        ("Thing", "Rolling back the failed resource only."),
        ("Thing", "Rollback succeeded for the failed resources."),
    ]
    assert [each.type for each in stack.last_operations] == ["UPDATE_STACK"]


@pytest.mark.parametrize("parallel", [False, True])
def test_independent_resources_go_on_and_keep_their_changes(aws, provider, parallel):
    aws.cloudformation.parallel = parallel
    stack = without_rollback(aws, TEMPLATE.replace("DependsOn: Thing", ""))
    aws.cloudformation.order = "reversed"
    aws.cloudformation.fail("Later")
    aws.cloudformation.delay("Thing", 30)
    assert stack.update(Value="P1").status == "UPDATE_FAILED"
    assert stack.update().status == "UPDATE_COMPLETE"
    assert provider.seen(1) == ["Update A P1 P0"]


@pytest.mark.parametrize(
    ("goes_back", "sequel"), [(True, ["Update A P0 P1", "Update A P1 P0"]), (False, ["Update A P1 P1"])]
)
def test_a_retry_sends_the_failed_update_again(make_aws, goes_back, sequel):
    aws = make_aws(Switches(failed_custom_resource_rolls_back=goes_back))
    provider, stack = ScriptedProvider(aws), without_rollback(aws)
    provider.script = [failed("A")]
    assert stack.update(Value="P1").update().status == "UPDATE_COMPLETE"
    assert provider.seen(2) == sequel


def test_a_retry_must_disable_rollback_too(aws, stack):
    aws.cloudformation.fail("Later")
    stack.update(Value="P1").options = Options()
    with pytest.raises(ValidationError, match="is in UPDATE_FAILED state"):
        stack.update()


def test_a_rollback_goes_back_over_several_updates(aws, provider, stack):
    for value in ("P1", "P2"):
        aws.cloudformation.fail_after("Thing")
        assert stack.update(Value=value).status == "UPDATE_FAILED"
    assert (stack.roll_back().status, stack.parameters) == ("UPDATE_ROLLBACK_COMPLETE", {"Value": "P0"})
    assert provider.seen(1) == ["Update A P1 P0", "Update A P2 P1", "Update A P0 P2"]
    assert provider.statuses[-1] == "UPDATE_ROLLBACK_IN_PROGRESS"
    with pytest.raises(ValidationError, match="RollbackStack cannot be called"):
        stack.roll_back()


@pytest.mark.parametrize(
    ("own_rollback", "sequel"), [(succeeded("A"), []), (failed("A"), ["Update A P0 P1"])]
)
def test_a_rollback_skips_a_resource_that_has_gone_back(provider, stack, own_rollback, sequel):
    provider.script = [failed("A"), own_rollback]
    assert stack.update(Value="P1").roll_back().status == "UPDATE_ROLLBACK_COMPLETE"
    assert provider.seen(3) == sequel


@pytest.mark.parametrize(
    ("ending", "deleted"), [("update", {"A", "B"}), ("roll_back", {"B", "C"}), ("delete", {"A", "B", "C"})]
)
def test_every_replacement_of_several_updates_is_cleaned_up(aws, provider, stack, ending, deleted):
    provider.script = [succeeded("B"), succeeded("C")]
    aws.cloudformation.fail("Later", times=2)
    stack.update(Value="P1").update(Value="P2")
    assert getattr(stack, ending)().status.endswith("_COMPLETE")
    assert sorted(each.split()[:2] for each in provider.seen(3)) == [["Delete", n] for n in sorted(deleted)]


def test_a_failed_replacement_gives_way_to_the_original(provider, stack):
    provider.script = [failed("B")]
    assert stack.update(Value="P1").ref("Thing") == "A"
    assert stack.update().status == "UPDATE_COMPLETE"
    assert provider.seen(2) == ["Update A P1 P0", "Delete B P1"]


@pytest.mark.parametrize(
    ("options", "status"), [(NO_ROLLBACK, "UPDATE_FAILED"), (EXPRESS, "UPDATE_COMPLETE")]
)
def test_a_native_replacement_needs_express_mode(stack, options, status):
    stack.options = options
    assert stack.edit("Later", LogGroupName="another").status == status
    assert ("Replacement type updates not supported" in stack.reason()) == (status == "UPDATE_FAILED")


def test_a_cancel_rolls_back_although_rollback_is_disabled(aws, provider, stack):
    provider.script = [SILENCE]
    aws.clock.after(90, stack.cancel)
    assert stack.update(Value="P1").status == "UPDATE_ROLLBACK_COMPLETE"


@pytest.mark.parametrize(
    ("first", "sequel"), [(True, ["Delete X P0", "Create P0"]), (False, ["Create P0", "Delete X P0"])]
)
def test_a_failed_create_stays_until_the_retry(make_aws, first, sequel):
    aws = make_aws(Switches(failed_create_deleted_before_retry=first))
    provider = ScriptedProvider(aws)
    provider.script = [failed("X")]
    stack = without_rollback(aws)
    assert (stack.status, provider.seen()) == ("CREATE_FAILED", ["Create P0"])
    assert (stack.update().status, provider.seen(1)) == ("UPDATE_COMPLETE", sequel)


def test_a_stack_that_was_never_complete_rolls_back_to_nothing(aws, provider):
    aws.cloudformation.fail("Later", times=2)
    stack = without_rollback(aws).update(Value="P1").roll_back()
    assert (stack.status, stack.resources) == ("ROLLBACK_COMPLETE", {})
    assert provider.seen() == ["Create P0", "Update A P1 P0", "Delete A P1"]


def test_a_failed_create_can_delete_its_stack(aws, provider):
    aws.cloudformation.options = Options(delete_on_failure=True)
    aws.cloudformation.fail("Later")
    assert aws.create_stack(TEMPLATE).status == "DELETE_COMPLETE"
    assert provider.statuses == ["CREATE_IN_PROGRESS", "DELETE_IN_PROGRESS"]


@pytest.mark.parametrize(("skipped", "sequel"), [((), ["Update A P0 P1"]), (("Thing",), [])])
def test_a_continued_rollback_repeats_or_skips_what_failed(aws, provider, skipped, sequel):
    stack = aws.create_stack(TEMPLATE)
    template = stack.template
    template["Resources"] = {"New": {"Type": "AWS::Logs::LogGroup"}, **template["Resources"]}
    provider.script = [failed("A"), failed("A")]
    assert stack.update(template, Value="P1").status == "UPDATE_ROLLBACK_FAILED"
    with pytest.raises(ValidationError, match="Only a resource that failed"):
        stack.continue_rollback("Later")
    assert stack.continue_rollback(*skipped).status == "UPDATE_ROLLBACK_COMPLETE"
    assert provider.seen(3) == sequel
    assert ("New", "DELETE_COMPLETE") in [(each.logical_id, each.status) for each in stack.latest_events]
    assert stack.update(Value="P2").status == "UPDATE_COMPLETE"
    assert provider.seen()[-1] == "Update A P2 P0"
