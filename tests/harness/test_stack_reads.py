"""What the Describe calls say of a stack, by how it was deployed."""

import pytest

from harness.scripted_provider import SILENCE, TEMPLATE, ScriptedProvider, failed, succeeded
from localaws.errors import AwsError
from localaws.stack.options import EXPRESS, Options
from localaws.switches import Switches


@pytest.fixture
def aws(make_aws):
    return make_aws()


@pytest.fixture
def provider(aws):
    return ScriptedProvider(aws)


def described(stack):
    return stack.engine.cloud.call("cloudformation", "DescribeStacks", StackName=stack.id)["Stacks"][0]


def resource(stack, logical_id):
    names = {"StackName": stack.id, "LogicalResourceId": logical_id}
    detail = stack.engine.cloud.call("cloudformation", "DescribeStackResource", **names)[
        "StackResourceDetail"
    ]
    return detail["ResourceStatus"], detail.get("PhysicalResourceId")


def operations(stack):
    return [each["OperationType"] for each in described(stack)["LastOperations"]]


@pytest.mark.parametrize("change_set", [False, True])
def test_only_a_change_set_gives_a_new_stack_a_review_and_a_last_updated_time(aws, provider, change_set):
    aws.cloudformation.options = Options(change_set=change_set)
    seen = []
    aws.cloudformation.on_event = lambda _: seen.append(described(aws.cloudformation.stacks[-1]))
    aws.create_stack(TEMPLATE)
    pictures = [(each["StackStatus"], "LastUpdatedTime" in each) for each in seen]
    review = [("REVIEW_IN_PROGRESS", False)] if change_set else []
    assert list(dict.fromkeys(pictures)) == [
        *review,
        ("CREATE_IN_PROGRESS", change_set),
        ("CREATE_COMPLETE", change_set),
    ]


def test_a_rollback_is_an_operation_of_its_own(aws, provider):
    stack = aws.create_stack(TEMPLATE)
    assert operations(stack) == ["CREATE_STACK"]
    provider.script = [failed("A"), failed("A")]
    (update,) = described(stack.start_update(Value="P1"))["LastOperations"]
    assert operations(stack.wait()) == ["ROLLBACK", "UPDATE_STACK"]
    assert operations(stack.continue_rollback()) == ["CONTINUE_ROLLBACK", "UPDATE_STACK"]
    assert described(stack)["LastOperations"][1] == update
    assert described(stack.update(Value="P1"))["LastOperations"][0] != update
    assert operations(stack.delete()) == ["DELETE_STACK"]


def test_operations_may_go_unreported(make_aws):
    assert "LastOperations" not in described(make_aws(Switches(last_operations_reported=False)).provider)


def test_options_show_once_an_operation_has_used_them(aws, provider):
    stack = aws.create_stack(TEMPLATE)
    stack.options = EXPRESS
    assert described(stack)["DisableRollback"] is False
    shown = described(stack.update(Value="P1"))
    assert shown["DisableRollback"] is True
    assert shown["DeploymentConfig"] == {"Mode": "EXPRESS", "DisableRollback": True}


def test_tags_alone_are_an_update_that_sends_nothing_and_a_rollback_restores_them(aws, provider):
    stack = aws.create_stack(TEMPLATE)
    stack.options = Options(tags={"team": "web"})
    assert described(stack.update())["Tags"] == [{"Key": "team", "Value": "web"}]
    assert provider.seen(1) == []
    stack.options = Options(tags={"team": "api"})
    aws.cloudformation.fail_after("Thing")
    assert described(stack.update())["Tags"] == [{"Key": "team", "Value": "web"}]


def test_a_resource_shows_no_rollback_in_an_ordinary_one(aws, provider):
    stack = aws.create_stack(TEMPLATE)
    provider.script = [failed("A")]
    stack.update(Value="P1").delete()
    verbs = ("CREATE", "UPDATE", "UPDATE", "DELETE")
    assert provider.resource_statuses == [f"{verb}_IN_PROGRESS" for verb in verbs]
    assert resource(stack, "Thing") == ("DELETE_COMPLETE", "A")


@pytest.mark.parametrize(("later_fails", "kept"), [(False, "B"), (True, "A")])
def test_cleanup_does_not_show_on_the_resource_that_stays(aws, provider, later_fails, kept):
    stack = aws.create_stack(TEMPLATE)
    provider.script = [succeeded("B")]
    if later_fails:
        aws.cloudformation.fail("Later")
    assert resource(stack.update(Value="P1"), "Thing") == ("UPDATE_COMPLETE", kept)
    assert provider.resource_statuses[-1] == "UPDATE_COMPLETE"


def test_a_removed_resource_is_not_found(aws, provider):
    stack = aws.create_stack(TEMPLATE)
    template = stack.template
    del template["Resources"]["Later"]
    with pytest.raises(AwsError, match="Resource Later does not exist"):
        resource(stack.update(template), "Later")


def test_events_come_newest_first_with_their_operation(aws, provider):
    stack = aws.create_stack(TEMPLATE).update(Value="P1")
    events = aws.cloud.call("cloudformation", "DescribeStackEvents", StackName=stack.name)["StackEvents"]
    assert [each["ResourceStatus"] for each in events] == [each.status for each in reversed(stack.events)]
    assert events[0]["OperationId"] == stack.last_operations[0].id != events[-1]["OperationId"]


def test_an_event_sent_without_a_template_has_a_status_too(aws, provider):
    request = aws.request("Update", "Custom::Thing", {}, resource_status="UPDATE_ROLLBACK_IN_PROGRESS")
    assert resource(aws.bare_stack, "Resource") == ("UPDATE_ROLLBACK_IN_PROGRESS", None)
    provider.answer(request.event, succeeded("A"))
    assert resource(aws.bare_stack, "Resource") == ("UPDATE_ROLLBACK_COMPLETE", "A")


def test_each_operation_on_a_resource_can_be_sent_late(aws, provider):
    stack = aws.create_stack(TEMPLATE)
    provider.script = [SILENCE]
    aws.cloudformation.delay("Thing", 100, 200)
    aws.clock.after(150, stack.cancel)
    started = aws.clock.now()
    stack.update(Value="P1")
    assert [each.issued - started for each in aws.requests[1:]] == pytest.approx([100, 350], abs=20)
