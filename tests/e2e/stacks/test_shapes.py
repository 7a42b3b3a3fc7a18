"""Stacks that are nested, have rollback disabled, or are deleted and made again."""

import json

import pytest

from e2e.deployment.releases import Releases
from e2e.registration_site import A, B, Group, template
from localaws.stack.options import EXPRESS, Options
from localaws.switches import Switches

SIBLING = {"Type": "AWS::Logs::LogGroup"}


@pytest.fixture
def group(aws):
    """A target serves in it before any stack lists it."""
    made = Group(aws)
    made.by_hand("RegisterTargets", A)
    return made


def with_child(aws, group, depth=1):
    body = template(aws, Targets=group.holding(A, B))
    for _ in range(depth):
        body = {"Resources": {"Child": aws.nested(body)}}
    body["Resources"]["Sibling"] = SIBLING
    return body


@pytest.mark.parametrize("depth", [1, 2])
def test_a_parents_rollback_of_a_new_child_leaves_the_targets_that_served_before(aws, group, depth):
    parent = aws.create_stack({"Resources": {"Sibling": SIBLING}})
    aws.cloudformation.fail_after("Child")
    assert parent.update(with_child(aws, group, depth)).status == "UPDATE_ROLLBACK_COMPLETE"
    assert group.targets == {A}


def test_so_does_the_rollback_of_a_parents_create(aws, group):
    aws.cloudformation.fail_after("Child")
    assert aws.create_stack(with_child(aws, group)).status == "ROLLBACK_COMPLETE"
    assert group.targets == {A}


def test_so_does_a_failed_create_that_goes_straight_to_deletion(aws, group):
    aws.cloudformation.options = Options(delete_on_failure=True)
    aws.cloudformation.fail_after("Targets")
    assert (group.stack(A, B).status, group.targets) == ("DELETE_COMPLETE", {A})


@pytest.mark.parametrize("how", ["the parent is deleted", "the parent drops the child"])
def test_a_child_that_was_in_use_takes_all_its_targets_along(aws, group, how):
    parent = aws.create_stack(with_child(aws, group))
    if how == "the parent is deleted":
        parent.delete()
    else:
        parent.update({"Resources": {"Sibling": SIBLING}})
    assert (parent.failures, group.targets) == ([], set())


@pytest.mark.parametrize("stack_fails_first", [False, True])
@pytest.mark.parametrize("gets_the_rollback", [True, False])
def test_with_rollback_disabled_a_failed_release_leaves_a_pipelines_image(
    make_aws, stack_fails_first, gets_the_rollback
):
    aws = make_aws(
        Switches(
            stack_fails_before_resource_rollback=stack_fails_first,
            failed_custom_resource_rolls_back=gets_the_rollback,
        )
    )
    aws.cloudformation.options = EXPRESS
    site = Releases(aws)
    site.run_pipeline("web:5")
    aws.cloud.ecs.crash_image("web:2")
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_FAILED", {"web:5"})
    assert aws.requests[-1].answer.status == ("SUCCESS" if gets_the_rollback else "FAILED")
    assert (site.update(Image="web:3"), site.serving) == ("UPDATE_COMPLETE", {"web:3"})


def test_the_claim_of_a_deleted_stack_does_not_keep_a_target(aws):
    group = Group(aws)
    retained = template(aws, Targets=group.holding(A))
    retained["Resources"]["Targets"]["DeletionPolicy"] = "Retain"
    aws.create_stack(retained, "web").delete()
    stack = aws.create_stack(retained, "web")
    stack.update(template(aws, Targets=group.holding(B)))
    assert (stack.status, group.targets, len(group.tags)) == ("UPDATE_COMPLETE", {B}, 1)


def test_the_claim_of_a_living_stack_does_even_if_stacks_may_not_be_listed(aws):
    group = Group(aws)
    group.stack(A)
    assert group.stack(A).delete().status == "DELETE_COMPLETE"
    aws.gateway.inject("deny", "ListStacks", always=True)
    assert (group.stack(A).delete().status, group.targets) == ("DELETE_COMPLETE", {A})


def test_a_renamed_deployment_ends_the_termination_wait_of_its_earlier_name(aws):
    site = Releases(aws, TerminationWaitMinutes=60)
    site.update(Image="web:2")
    text = json.dumps(site.stack.template)
    site.stack.update(
        json.loads(text.replace('"Deployment"', '"Release"').replace('"Deployment.', '"Release.'))
    )
    began = aws.clock.now()
    assert (site.update(Image="web:3"), site.serving) == ("UPDATE_COMPLETE", {"web:3"})
    assert aws.clock.now() - began < 600


def test_a_control_character_reaches_no_stack_event(aws):
    site = Releases(aws)
    assert site.update({"Deployment": {"Wait\x1bFor": "Complete"}}) == "UPDATE_ROLLBACK_COMPLETE"
    assert "Wait\\x1bFor is not a known property" in site.reason
