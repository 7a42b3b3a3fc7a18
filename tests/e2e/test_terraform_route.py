"""Custom::TargetRegistration, called with the payloads of Terraform's aws_lambda_invocation."""

import pytest

from e2e.registration_site import A, B, C, Group, LambdaInvocation, deregistered

with_and_without_owner = pytest.mark.parametrize("owner", ["server", None])


@pytest.fixture
def aws(make_aws):
    """The function's timeout is below TimeoutMinutes, so it is what ends a wait."""
    return make_aws(function_timeout=40)


@pytest.fixture
def group(aws):
    return Group(aws)


@with_and_without_owner
def test_create_update_and_destroy(aws, group, owner):
    resource = LambdaInvocation(aws, owner)
    assert resource.apply(group.holding(A, B)).result == {"TargetGroupArn": group.arn, "Warnings": ""}
    assert bool(group.tags) == bool(owner)
    resource.apply(group.holding(B, C))
    assert (group.targets, deregistered(aws)) == ({B, C}, [A])
    assert not resource.destroy().failed and (group.targets, group.tags) == (set(), {})


@with_and_without_owner
def test_the_claims_of_others_are_respected(aws, group, owner):
    group.stack(A)
    resource = LambdaInvocation(aws, owner)
    resource.apply(group.holding(A, B))
    resource.destroy()
    assert group.targets == {A}


@pytest.mark.parametrize(("before", "after"), [("one", "two"), ("one", "one"), (None, "two"), ("one", None)])
@pytest.mark.parametrize("moves", [False, True])
def test_an_update_may_change_the_owner_and_the_group(aws, group, before, after, moves):
    resource, destination = LambdaInvocation(aws, before), Group(aws, "other") if moves else group
    resource.apply(group.holding(A, B))
    resource.owner = after
    assert not resource.apply(destination.holding(B, C)).failed
    assert destination.targets == {B, C} and deregistered(aws) == ([A, B] if moves else [A])
    resource.destroy()
    assert not any((group.targets, group.tags, destination.targets, destination.tags))


@with_and_without_owner
def test_a_failure_is_a_function_error_within_one_invocation(aws, group, owner):
    resource = LambdaInvocation(aws, owner)
    resource.apply(group.holding(A))
    aws.cloud.elbv2.unhealthy_targets.add(B)
    failure = resource.apply(group.holding(B))
    assert failure.outcome == "error" and f"{B}:80 is unhealthy" in failure.result["errorMessage"]
    assert group.targets == {A} and not aws.gateway.calls("Invoke")


@pytest.mark.parametrize("then", ["retry", "revert", "destroy"])
def test_an_owner_still_knows_its_targets_after_a_failed_update_was_saved_to_state(aws, group, then):
    resource = LambdaInvocation(aws, "server")
    resource.apply(group.holding(A))
    aws.cloud.elbv2.unhealthy_targets.add(B)
    assert resource.apply(group.holding(B)).failed
    if then == "retry":
        assert resource.apply(group.holding(B, TimeoutMinutes=9)).failed and group.targets == {A}
        assert not resource.apply(group.holding(C)).failed and group.targets == {C}
    if then == "revert":
        assert not resource.apply(group.holding(A)).failed and A not in deregistered(aws)
    resource.destroy()
    assert (group.targets, group.tags) == (set(), {})


def test_a_foreign_target_that_a_failed_update_listed_is_not_destroyed(aws, group):
    group.by_hand("RegisterTargets", B)
    aws.cloud.elbv2.unhealthy_targets.add(B)
    resource = LambdaInvocation(aws, "server")
    resource.apply(group.holding(A))
    assert resource.apply(group.holding(B)).failed
    resource.destroy()
    assert group.targets == {B}


@with_and_without_owner
def test_a_displaced_function_is_put_back_although_no_rollback_comes(aws, owner):
    old, new = (f"arn:aws:lambda:us-east-1:111122223333:function:{name}" for name in ("old", "new"))
    group, resource = Group(aws, kind="lambda"), LambdaInvocation(aws, owner)
    resource.apply(group.holding(old))
    aws.gateway.inject("deny", "RegisterTargets", nth=2)
    assert resource.apply(group.holding(new)).failed
    assert (deregistered(aws), group.targets) == ([old], {old})


def test_other_types_are_refused(aws):
    refusal = LambdaInvocation(aws, "server").apply({"Value": "x"}, "Custom::InitialValue")
    assert refusal.failed and "works only from CloudFormation" in refusal.result["errorMessage"]
