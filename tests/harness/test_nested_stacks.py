"""A child stack follows its parent forward, back and through cleanup."""

import pytest

from harness.scripted_provider import SILENCE, TEMPLATE, ScriptedProvider, failed, succeeded
from localaws.account import RELEASED_EXAMPLES
from localaws.stack.options import EXPRESS

CHILD = TEMPLATE + "Outputs: {Id: {Value: !Ref Thing}}\n"


@pytest.fixture
def aws(make_aws):
    return make_aws()


@pytest.fixture
def provider(aws):
    return ScriptedProvider(aws)


def around(aws, child=CHILD):
    """A parent that passes its Value down, with a resource that comes after the child."""
    return {
        "Parameters": {"Value": {"Type": "String", "Default": "P0"}},
        "Resources": {
            "Child": aws.nested(child, Value={"Ref": "Value"}),
            "After": {
                "Type": "AWS::Logs::LogGroup",
                "DependsOn": "Child",
                "Properties": {"Tags": [{"Key": "value", "Value": {"Ref": "Value"}}]},
            },
        },
        "Outputs": {"Id": {"Value": {"Fn::GetAtt": "Child.Outputs.Id"}}},
    }


@pytest.fixture(params=["child", "grandchild"])
def root(request, aws, provider):
    return aws.create_stack(around(aws) if request.param == "child" else around(aws, around(aws)))


def leaf(root):
    return leaf(root.child("Child")) if "Child" in root.resources else root


def statuses(stack):
    return [each.status for each in stack.latest_events if each.physical_id == stack.id]


def test_a_child_names_its_parent_and_root_and_passes_outputs_up(aws, provider):
    root = aws.create_stack(around(aws, around(aws)))
    ids = [root.id, root.ref("Child"), provider.events[0]["StackId"]]
    stacks = [aws.cloud.call("cloudformation", "DescribeStacks", StackName=each)["Stacks"][0] for each in ids]
    family = [(each.get("ParentId"), each.get("RootId")) for each in stacks]
    assert family == [(None, None), (ids[0], ids[0]), (ids[1], ids[0])]
    assert root.outputs == {"Id": "A"}


def test_a_child_cleans_up_only_when_its_root_does(aws, provider, root):
    provider.script = [succeeded("B")]
    aws.cloudformation.delay("After", 60, 60)
    root.start_update(Value="P1")
    aws.clock.advance(30)
    assert (leaf(root).status, provider.seen(2)) == ("UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", [])
    assert root.wait().status == leaf(root).status == "UPDATE_COMPLETE"
    assert (provider.seen(2), root.outputs) == (["Delete A P0"], {"Id": "B"})


@pytest.mark.parametrize(("new_id", "sequel"), [("A", "Update A P0 P1"), ("B", "Delete B P1")])
def test_a_parent_rolls_back_a_child_that_has_updated(aws, provider, root, new_id, sequel):
    provider.script = [succeeded(new_id)]
    aws.cloudformation.fail("After")
    assert root.update(Value="P1").status == "UPDATE_ROLLBACK_COMPLETE"
    assert (provider.seen(2), root.outputs) == ([sequel], {"Id": "A"})
    assert statuses(leaf(root)) == [
        "UPDATE_IN_PROGRESS",
        "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS",
        "UPDATE_ROLLBACK_IN_PROGRESS",
        "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS",
        "UPDATE_ROLLBACK_COMPLETE",
    ]


@pytest.mark.parametrize("reply", [failed("A"), SILENCE], ids=["failed", "cancelled"])
def test_a_child_that_fails_or_is_cancelled_goes_back_once(aws, provider, root, reply):
    provider.script = [reply]
    aws.clock.after(90, root.cancel)
    assert root.update(Value="P1").status == leaf(root).status == "UPDATE_ROLLBACK_COMPLETE"
    assert provider.seen(1) == ["Update A P1 P0", "Update A P0 P1"]
    assert provider.statuses[-1] == "UPDATE_ROLLBACK_IN_PROGRESS"


@pytest.mark.parametrize("failing", ["After", "Later"], ids=["in the parent", "in the child"])
@pytest.mark.parametrize("root_is_new", [True, False])
def test_a_rollback_deletes_a_new_child(aws, provider, failing, root_is_new):
    root = aws.cloudformation.new_stack()
    if not root_is_new:
        root.create({"Resources": {"Logs": {"Type": "AWS::Logs::LogGroup"}}})
    seen = []
    aws.cloudformation.on_event = lambda event: event.logical_id == "Thing" and seen.append(root.status)
    aws.cloudformation.fail(failing)
    (root.create if root_is_new else root.update)(around(aws))
    assert provider.seen() == ["Create P0", "Delete A P0"]
    assert (provider.statuses[-1], root.child("Child").status) == ("DELETE_IN_PROGRESS", "DELETE_COMPLETE")
    assert seen[-1] == (
        "ROLLBACK_IN_PROGRESS" if root_is_new else "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS"
    )


def test_a_child_that_is_still_being_created_is_cancelled_and_deleted(aws, provider):
    provider.script = [SILENCE]
    root = aws.start_stack(around(aws))
    aws.clock.after(90, root.interrupt)
    assert root.wait().status == "ROLLBACK_COMPLETE"
    assert statuses(root.child("Child")) == ["DELETE_IN_PROGRESS", "DELETE_COMPLETE"]
    assert provider.seen()[1].startswith("Delete app-Child-")


@pytest.mark.parametrize("skip", [False, True])
def test_a_failed_rollback_is_continued_from_the_root(provider, root, skip):
    provider.script = [failed("A"), failed("A")]
    assert root.update(Value="P1").status == leaf(root).status == "UPDATE_ROLLBACK_FAILED"
    path = "Child.Thing" if leaf(root).parent_id == root.id else "Child.Child.Thing"
    root.continue_rollback(*([path] if skip else []))
    assert root.status == leaf(root).status == "UPDATE_ROLLBACK_COMPLETE"
    assert provider.seen(3) == ([] if skip else ["Update A P0 P1"])


@pytest.mark.parametrize(
    ("ending", "status", "sequel"),
    [("update", "UPDATE_COMPLETE", ["Update A P1 P0"]), ("roll_back", "UPDATE_ROLLBACK_COMPLETE", [])],
)
def test_a_child_inherits_disabled_rollback(provider, root, ending, status, sequel):
    root.options = EXPRESS
    provider.script = [failed("A")]
    assert root.update(Value="P1").status == leaf(root).status == "UPDATE_FAILED"
    assert provider.resource_statuses[-1] == "UPDATE_ROLLBACK_IN_PROGRESS"
    assert getattr(root, ending)().status == leaf(root).status == status
    assert provider.seen(3) == sequel


def test_a_retry_keeps_what_a_new_child_has_made(aws, provider):
    aws.cloudformation.options = EXPRESS
    aws.cloudformation.fail("Later")
    root = aws.create_stack(around(aws))
    assert root.status == leaf(root).status == "CREATE_FAILED"
    assert (root.update().status, provider.seen()) == ("UPDATE_COMPLETE", ["Create P0"])


def test_a_child_with_a_wrong_parameter_fails_its_parent(aws, provider, root):
    assert root.edit("Child", Parameters={"Typo": "x"}).status == "UPDATE_ROLLBACK_COMPLETE"
    assert "[Typo] do not exist" in root.reason("Child")


def test_an_example_releases_and_is_deleted_as_a_child(aws):
    def parent(image):
        return {"Resources": {"App": aws.nested(RELEASED_EXAMPLES / "fargate.yaml", Image=image)}}

    root = aws.create_stack(parent("web:1")).update(parent("web:2"))
    assert root.status == "UPDATE_COMPLETE", root
    (serving,) = aws.cloud.serving(root.child("App").ref("ProductionListener"))
    assert aws.cloud.ecs.definition(serving).containers[0]["image"] == "web:2"
    assert (root.delete().status, aws.cloud.leftovers()) == ("DELETE_COMPLETE", [])
