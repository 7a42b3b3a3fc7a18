"""The parts of the local AWS together, around the real binary and its simplest type."""

import pytest

TYPE = "Custom::InitialValue"
TEMPLATE = """
Parameters:
  Value: {Type: String}
Resources:
  Initial:
    Type: Custom::InitialValue
    Properties:
      ServiceToken: !ImportValue cfn-bluegreen-ServiceToken
      Value: !Ref Value
"""


@pytest.mark.parametrize("real_clock", [False, True])
def test_a_stack_lives_its_life_in_one_warm_environment(make_aws, real_clock):
    aws = make_aws(real_clock=real_clock)
    stack = aws.create_stack(TEMPLATE, Value="first").update(Value="second")
    assert (stack.status, stack.attribute("Initial", "Value")) == ("UPDATE_COMPLETE", "first")
    assert stack.delete().status == "DELETE_COMPLETE"
    assert [each.outcome for each in aws.function.invocations] == ["response"] * 3
    assert len(aws.function.environments) == 1


def test_one_event_can_be_sent_without_a_template(aws):
    created = aws.send("Create", TYPE, {"Value": 1})
    updated = aws.send(
        "Update",
        TYPE,
        {"Value": 2},
        old={"Value": 1},
        physical_id=created.physical_id,
        stack_status="UPDATE_ROLLBACK_IN_PROGRESS",
    )
    assert (updated.status, updated.data["Value"]) == ("SUCCESS", "1")
    described = aws.cloud.call("cloudformation", "DescribeStacks", StackName=aws.requests[1].event["StackId"])
    assert described["Stacks"][0]["StackStatus"] == "UPDATE_ROLLBACK_IN_PROGRESS"


def test_the_bucket_can_refuse_the_first_puts(aws):
    aws.responses.fail_next(3)
    assert aws.send("Create", TYPE, {"Value": "x"}).status == "SUCCESS"
    assert aws.requests[0].puts == 4


def test_duplicates_at_once_all_get_answered(aws):
    aws.cloudformation.custom.duplicates = "at once"
    aws.create_stack(TEMPLATE, Value="x")
    assert [answer.status for answer in aws.requests[0].answers] == ["SUCCESS"] * 2
