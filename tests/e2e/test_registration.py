"""Custom::TargetRegistration, from CloudFormation."""

import pytest

from e2e.registration_site import TYPE, A, B, C, Group, deregistered, listing, template

OLD_FUNCTION, NEW_FUNCTION = (f"arn:aws:lambda:us-east-1:111122223333:function:{n}" for n in ("old", "new"))
BALANCER = "arn:aws:elasticloadbalancing:us-east-1:111122223333:loadbalancer/app/inner/0123456789abcdef"
ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


@pytest.fixture
def aws(make_aws):
    """No switch bears on targets, so one preset is enough."""
    return make_aws()


@pytest.fixture
def group(aws):
    return Group(aws)


@pytest.mark.parametrize(
    ("kind", "target"), [("instance", A), ("ip", "10.0.0.1"), ("lambda", OLD_FUNCTION), ("alb", BALANCER)]
)
def test_every_kind_of_target_is_registered_and_deleted_without_a_trace(aws, kind, target):
    group = Group(aws, kind=kind)
    stack = group.stack(target, WaitFor="Healthy")
    assert (stack.status, group.targets) == ("CREATE_COMPLETE", {target})
    assert stack.resources["Targets"].attributes == {"TargetGroupArn": group.arn, "Warnings": ""}
    assert (stack.delete().status, group.targets, group.tags) == ("DELETE_COMPLETE", set(), {})


def test_the_id_and_the_claims_keep_their_stored_form(aws, group):
    group.by_hand("RegisterTargets", B)
    aws.bare_stack.id = "arn:aws:cloudformation:us-east-1:111122223333:stack/bare/golden"
    answer = aws.send("Create", TYPE, group.holding(A, B))
    assert answer.physical_id == f"targets:772db090a6e2-eb7a842ff958:{group.arn}"
    assert group.tags == {"cfn-bluegreen:claims:772db090a6e2-eb7a842ff958:0": "+1gxnkp=OH4C6O"}


def test_input_is_taken_as_people_write_it(aws):
    group = Group(aws, kind="ip")
    target = {"id": " 192.168.0.1 ", "PORT": "8080 ", "availabilityZone": "all"}
    answer = aws.send("Create", TYPE, {"targetgrouparn": " web", "Targets": target, "WaitFor": ""})
    assert (answer.data["TargetGroupArn"], group.targets) == (group.arn, {"192.168.0.1:8080"})


def test_all_mistakes_are_reported_before_any_change(aws, group):
    stack = aws.create_stack(template(aws, Targets=group.holding(A, "web-1", Waitfr="Healthy")))
    assert stack.status == "ROLLBACK_COMPLETE" and not aws.gateway.writes()
    assert "Targets[1].Id must be" in stack.reason() and "Did you mean WaitFor?" in stack.reason()


@pytest.mark.parametrize(
    "edit",
    [
        {"Targets": [{"Id": B, "Port": 80}, {"Id": A}, {"Id": A}]},
        {"TargetGroupArn": "web"},
        {"ServiceTimeout": 600},
        {"WaitFor": "Healthy"},
    ],
)
def test_an_update_whose_targets_are_unchanged_makes_no_write(aws, group, edit):
    stack = group.stack(A, B)
    before, physical_id = len(aws.gateway.journal), stack.ref("Targets")
    assert stack.edit("Targets", **edit).status == "UPDATE_COMPLETE"
    assert not aws.gateway.writes(before) and stack.ref("Targets") == physical_id


def test_another_port_is_another_target(group):
    group.stack(A).edit("Targets", Targets=[{"Id": A, "Port": 81}])
    assert group.targets == {f"{A}:81"}


def test_a_draining_target_counts_as_absent(group):
    stack = group.stack(A)
    group.by_hand("DeregisterTargets", A)
    stack.edit("Targets", TimeoutMinutes=5)
    assert group.targets == {A}


@pytest.mark.parametrize("duplicates", [None, "in turn", "at once"])
def test_a_new_target_is_healthy_before_the_old_one_leaves(aws, group, duplicates):
    aws.cloudformation.custom.duplicates = duplicates
    stack = group.stack(A, B)
    aws.cloud.elbv2.unhealthy_targets.add(C)
    aws.clock.after(20, aws.cloud.elbv2.unhealthy_targets.clear)
    healthy_then = []
    aws.gateway.inject("before", "DeregisterTargets", run=lambda _: healthy_then.extend(group.healthy))
    assert stack.edit("Targets", Targets=listing(B, C)).status == "UPDATE_COMPLETE"
    aws.settle()
    assert C in healthy_then and set(deregistered(aws)) == {A} and group.targets == {B, C}


def test_new_targets_that_never_become_healthy_are_taken_out_and_the_old_stay(aws, group):
    stack = group.stack(A)
    before, physical_id = aws.cloud.snapshot(), stack.ref("Targets")
    aws.cloud.elbv2.unhealthy_targets.add(B)
    assert stack.edit("Targets", Targets=listing(B), TimeoutMinutes=1).status == ROLLED_BACK
    assert "Timed out after 60 seconds" in stack.reason() and f"{B}:80 is unhealthy" in stack.reason()
    assert (deregistered(aws), aws.cloud.snapshot(), stack.ref("Targets")) == ([B], before, physical_id)


@pytest.mark.parametrize(("targets", "wait_for"), [((A, B), None), ((B,), "Registered")])
def test_health_is_awaited_by_default_only_when_a_target_is_removed(aws, group, targets, wait_for):
    aws.cloud.elbv2.unhealthy_targets |= {A, B}
    stack = group.stack(A).edit("Targets", Targets=listing(*targets), WaitFor=wait_for)
    assert (stack.status, group.targets) == ("UPDATE_COMPLETE", set(targets))


def test_an_ill_target_that_stays_does_not_block_a_removal(aws, group):
    aws.cloud.elbv2.unhealthy_targets.add(A)
    assert group.stack(A, B, C).edit("Targets", Targets=listing(A, C)).status == "UPDATE_COMPLETE"
    assert group.targets == {A, C}


def test_an_empty_list_removes_every_target(group):
    group.stack(A, B).edit("Targets", Targets=[])
    assert (group.targets, group.tags) == (set(), {})


def test_an_instance_that_is_still_starting_is_waited_for(aws, group):
    aws.cloud.elbv2.stopped_instances.add(A)
    aws.clock.after(20, aws.cloud.elbv2.stopped_instances.clear)
    assert (group.stack(A).status, group.targets) == ("CREATE_COMPLETE", {A})


def test_a_lambda_group_loses_its_old_function_first_but_only_once_the_new_one_is_allowed(aws):
    group = Group(aws, kind="lambda")
    stack = group.stack(OLD_FUNCTION)
    aws.cloud.elbv2.functions_without_permission.add(NEW_FUNCTION)
    assert stack.edit("Targets", Targets=listing(NEW_FUNCTION), TimeoutMinutes=1).status == ROLLED_BACK
    assert "does not have permission to invoke" in stack.reason() and not deregistered(aws)
    assert "AWS::Lambda::Permission" in stack.reason() and "provider function's role" not in stack.reason()

    aws.cloud.elbv2.functions_without_permission.clear()
    assert stack.edit("Targets", Targets=listing(NEW_FUNCTION)).status == "UPDATE_COMPLETE"
    assert group.targets == {NEW_FUNCTION}


def test_a_lambda_group_refuses_two_functions_and_keeps_a_foreign_one(aws):
    group = Group(aws, kind="lambda")
    group.by_hand("RegisterTargets", OLD_FUNCTION)
    assert "a Lambda target group holds one" in group.stack(OLD_FUNCTION, NEW_FUNCTION).reason()
    assert "TooManyTargets" in group.stack(NEW_FUNCTION).reason()
    assert (group.targets, group.tags) == ({OLD_FUNCTION}, {})


def test_a_rollback_restores_the_old_targets_and_spares_one_that_the_update_only_found(aws, group):
    stack = group.stack(A)
    group.by_hand("RegisterTargets", C)
    aws.cloudformation.fail_after("Targets")
    assert stack.edit("Targets", Targets=listing(B, C)).status == ROLLED_BACK
    assert group.targets == {A, C}


@pytest.mark.parametrize(
    ("ill", "left"), [({A}, {A, B}), ({A, B}, {A})], ids=["newer is healthy", "neither is"]
)
def test_a_rollback_neither_fails_for_want_of_health_nor_removes_the_last_healthy_target(
    aws, group, ill, left
):
    aws.cloud.elbv2.unhealthy_targets |= ill
    stack = group.stack(A, TimeoutMinutes=1)
    aws.cloudformation.fail_after("Targets")
    assert (stack.edit("Targets", Targets=listing(B)).status, group.targets) == (ROLLED_BACK, left)
    assert ("the newer ones stay" in stack.attribute("Targets", "Warnings")) == (B in left)
    stack.delete()
    assert (group.targets, group.tags) == (set(), {})


@pytest.mark.parametrize(
    "operation", ["DescribeTargetGroups", "DescribeTargetHealth", "DescribeTags", "DeregisterTargets"]
)
def test_a_permission_that_stays_missing_does_not_fail_the_rollback_too(aws, group, operation):
    stack = group.stack(A)
    physical_id = stack.ref("Targets")
    aws.gateway.inject("deny", operation, always=True)
    assert (stack.edit("Targets", Targets=listing(B)).status, stack.ref("Targets")) == (
        ROLLED_BACK,
        physical_id,
    )
    assert operation in stack.attribute("Targets", "Warnings") and A in group.targets
    assert stack.attribute("Targets", "TargetGroupArn") == group.arn


@pytest.mark.parametrize(("kind", "old", "new"), [("instance", A, B), ("lambda", OLD_FUNCTION, NEW_FUNCTION)])
@pytest.mark.parametrize("lasts", [False, True])
def test_a_rollback_that_may_not_put_targets_back_tries_again_and_then_fails(aws, kind, old, new, lasts):
    group = Group(aws, kind=kind)
    stack = group.stack(old)
    aws.cloudformation.fail_after("Targets")

    def deny(event):
        if event.status == "UPDATE_ROLLBACK_IN_PROGRESS":
            aws.gateway.inject("deny", "RegisterTargets", always=lasts)

    aws.cloudformation.on_event = deny
    stack.edit("Targets", Targets=listing(new))
    assert (stack.status, group.targets) == (
        ("UPDATE_ROLLBACK_FAILED", {new}) if lasts else (ROLLED_BACK, {old})
    )


def test_a_group_that_is_gone_does_not_fail_the_rollback(aws, group):
    stack = group.stack(A)
    del aws.cloud.elbv2.target_groups[group.arn]
    assert stack.edit("Targets", Targets=listing(B)).status == ROLLED_BACK


@pytest.mark.parametrize("refused", ["at once", "once the group is empty"])
def test_a_rollback_keeps_the_new_function_when_the_old_one_is_refused(aws, refused):
    group = Group(aws, kind="lambda")
    stack = group.stack(OLD_FUNCTION)
    aws.gateway.inject(
        "after",
        "DeregisterTargets",
        nth=1 if refused == "at once" else 2,
        run=lambda _: aws.cloud.elbv2.functions_without_permission.add(OLD_FUNCTION),
    )
    aws.cloudformation.fail_after("Targets")
    assert stack.edit("Targets", Targets=listing(NEW_FUNCTION)).status == ROLLED_BACK
    assert group.targets == {NEW_FUNCTION}


def test_swapping_a_load_balancer_is_refused_with_the_way_round(aws):
    group = Group(aws, kind="alb")
    stack = group.stack(BALANCER).edit("Targets", Targets=listing(BALANCER.replace("inner", "other")))
    assert (stack.status, group.targets) == (ROLLED_BACK, {BALANCER})
    assert "in a new target group" in stack.reason()


def test_a_target_whose_claim_was_removed_stays_with_a_warning(group):
    stack = group.stack(A)
    group.tags.clear()
    assert f"{A}:80 stays registered" in stack.edit("Targets", Targets=listing(B)).attribute(
        "Targets", "Warnings"
    )


@pytest.mark.parametrize("mistake", ["10.0.0.1:8080", "10.0.0.300", "db", ""])
def test_an_id_that_is_blank_or_no_address_is_refused_and_the_targets_stay(aws, mistake):
    group = Group(aws, kind="ip")
    stack = group.stack("10.0.0.1").edit("Targets", Targets=listing(mistake))
    assert (stack.status, group.targets) == (ROLLED_BACK, {"10.0.0.1"})
    assert "Targets[0].Id" in stack.reason()


@pytest.mark.parametrize(
    "edit", [{"Targets": "nonsense"}, {"Targets": ""}, {"TargetGroupArn": "gone"}, {"TargetGroupArn": "?"}]
)
def test_the_rollback_of_a_refused_update_succeeds_without_a_write(aws, group, edit):
    stack = group.stack(A)
    before = len(aws.gateway.journal)
    assert stack.edit("Targets", **edit).status == ROLLED_BACK and not aws.gateway.writes(before)


def test_a_cancelled_update_stops_and_never_removes_the_old_target(aws, group):
    stack = group.stack(A)
    aws.cloud.elbv2.unhealthy_targets.add(B)
    stack.start_update(template(aws, Targets=group.holding(B)))
    aws.clock.advance(10)
    stack.cancel()
    aws.cloud.elbv2.unhealthy_targets.clear()
    assert stack.wait().status == ROLLED_BACK
    aws.settle()
    assert group.targets == {A} and A not in deregistered(aws)


def test_another_group_is_a_replacement(aws, group):
    other, stack = Group(aws, "other"), group.stack(A)
    physical_id = stack.ref("Targets")
    assert stack.edit("Targets", TargetGroupArn=other.arn).ref("Targets") != physical_id
    assert (group.targets, group.tags, other.healthy) == (set(), {}, {A})


@pytest.mark.parametrize("failure", ["its own", "a later resource's"])
def test_a_replacement_that_is_rolled_back_leaves_both_groups_as_they_were(aws, group, failure):
    other, stack = Group(aws, "other"), group.stack(A, TimeoutMinutes=1)
    before = aws.cloud.snapshot()
    if failure == "its own":
        aws.cloud.elbv2.unhealthy_targets.add(B)
    else:
        aws.cloudformation.fail_after("Targets")
    assert stack.edit("Targets", **other.holding(B)).status == ROLLED_BACK
    assert aws.cloud.snapshot() == before and A not in deregistered(aws)


def test_a_target_that_it_does_not_list_is_never_deregistered(group):
    group.by_hand("RegisterTargets", C)
    group.stack(A).edit("Targets", Targets=listing(B)).delete()
    assert group.targets == {C}


def test_a_shared_target_leaves_with_its_last_claimant(group):
    first, second, third = group.stack(A), group.stack(A), group.stack(A)
    first.delete()
    second.edit("Targets", Targets=listing(B))
    assert group.targets == {A, B}
    third.delete()
    assert group.targets == {B}


def test_of_two_claimants_that_leave_together_one_cleans_up(aws, group):
    first = group.stack(A)
    own_tags = set(group.tags)
    group.stack(A)
    (others_tag,) = set(group.tags) - own_tags
    aws.gateway.inject("before", "RemoveTags", run=lambda _: group.tags.pop(others_tag))
    first.delete()
    assert (group.targets, group.tags) == (set(), {})


@pytest.mark.parametrize("rolled_back", [False, True])
def test_renaming_the_logical_id_leaves_the_targets_registered(aws, group, rolled_back):
    stack = group.stack(A, B)
    if rolled_back:
        aws.cloudformation.fail_after("Renamed")
    stack.update(template(aws, Renamed=group.holding(A, B)))
    assert stack.status == (ROLLED_BACK if rolled_back else "UPDATE_COMPLETE") and not deregistered(aws)
    stack.delete()
    assert (group.targets, group.tags) == (set(), {})


@pytest.mark.parametrize("cause", ["health", "crash", "cancel"])
def test_the_delete_after_a_failed_create_removes_only_what_that_registered(aws, group, cause):
    group.by_hand("RegisterTargets", A)
    aws.cloud.elbv2.unhealthy_targets.add(B)
    if cause == "crash":
        aws.gateway.inject("after", "RegisterTargets", run=lambda _: aws.function.kill_worker())
    stack = aws.start_stack(template(aws, Targets=group.holding(A, B, WaitFor="Healthy", TimeoutMinutes=1)))
    if cause == "cancel":
        aws.clock.after(5, stack.interrupt)
    assert stack.wait().status == "ROLLBACK_COMPLETE"
    aws.settle()
    assert (group.targets, group.tags) == ({A}, {}) and B in deregistered(aws)


def test_lost_replies_change_nothing(aws, group):
    for operation in ("AddTags", "RegisterTargets", "DeregisterTargets", "RemoveTags"):
        aws.gateway.inject("drop_reply", operation)
    stack = group.stack(A).edit("Targets", Targets=listing(B))
    assert (stack.status, group.targets) == ("UPDATE_COMPLETE", {B})
    assert (stack.delete().status, group.targets, group.tags) == ("DELETE_COMPLETE", set(), {})


def test_a_missing_permission_is_named_and_rolls_back_cleanly(aws, group):
    aws.gateway.inject("deny", "RegisterTargets", always=True)
    stack = group.stack(A)
    assert (stack.status, group.tags) == ("ROLLBACK_COMPLETE", {})
    assert "RegisterTargets" in stack.reason() and "AccessDenied" in stack.reason()


def test_delete_goes_by_the_id_and_the_claims_whatever_the_properties(aws, group):
    physical_id = aws.send("Create", TYPE, group.holding(A)).physical_id
    foreign = aws.send("Delete", TYPE, group.holding(A), physical_id=physical_id, logical_id="Other")
    assert (foreign.status, group.targets) == ("SUCCESS", {A})
    own = aws.send("Delete", TYPE, {"Targets": 7}, physical_id=physical_id)
    assert (own.status, group.targets, group.tags) == ("SUCCESS", set(), {})


def test_delete_succeeds_when_the_group_is_gone(aws, group):
    stack = group.stack(A)
    del aws.cloud.elbv2.target_groups[group.arn]
    assert stack.delete().status == "DELETE_COMPLETE"


def test_a_thousand_targets_fit_and_one_more_is_refused(aws):
    group = Group(aws, kind="ip")
    addresses = [f"10.0.{number // 250}.{number % 250 + 1}" for number in range(1001)]
    assert "the limit is 1000" in group.stack(*addresses).reason()
    stack = group.stack(*addresses[:1000])
    assert (group.targets, len(group.tags)) == (set(addresses[:1000]), 28)
    stack.delete()
    assert (group.targets, group.tags) == (set(), {})


def test_a_group_without_room_for_the_claims_is_left_unchanged(aws):
    group = Group(aws, kind="ip")
    group.tags.update({f"tag{number}": "" for number in range(49)})
    addresses = [f"10.0.0.{number + 1}" for number in range(37)]
    assert "it would need 51 tags" in group.stack(*addresses).reason() and not aws.gateway.writes()
    assert group.stack(*addresses[:36]).status == "CREATE_COMPLETE"


def test_the_last_healthy_target_stays_for_an_ill_one_that_is_already_in(aws, group):
    stack = group.stack(A, WaitFor="Healthy")
    aws.cloud.elbv2.unhealthy_targets.add(B)
    stack.edit("Targets", Targets=listing(A, B), WaitFor=None)
    assert stack.edit("Targets", Targets=listing(B), TimeoutMinutes=1).status == ROLLED_BACK
    assert group.healthy == {A}


def test_the_rollback_of_a_create_leaves_a_target_that_was_there_before(aws, group):
    group.by_hand("RegisterTargets", A)
    other = group.holding(C)
    stack = aws.create_stack(template(aws, Other=other))
    aws.cloudformation.fail_after("Targets")
    assert stack.update(template(aws, Other=other, Targets=group.holding(A, B))).status == ROLLED_BACK
    assert group.targets == {A, C}


def test_a_rollback_keeps_the_new_instance_when_the_old_one_has_stopped(aws, group):
    stack = group.stack(A)
    aws.cloud.elbv2.stopped_instances.add(A)
    aws.cloudformation.fail_after("Targets")
    assert (stack.edit("Targets", Targets=listing(B)).status, group.targets) == (ROLLED_BACK, {B})
    assert "could not be put back" in stack.attribute("Targets", "Warnings")
    stack.delete()
    assert group.targets == set()


def test_a_target_that_moves_between_registrations_in_one_update_is_not_lost(aws, group):
    lists = [
        {"X": group.holding(A, B), "Y": group.holding(C)},
        {"X": group.holding(B), "Y": group.holding(A, C)},
    ]
    stack = aws.create_stack(template(aws, **lists[0]))
    aws.cloudformation.parallel = True
    for turn in range(1, 11):
        assert stack.update(template(aws, **lists[turn % 2])).status == "UPDATE_COMPLETE"
        assert group.targets == {A, B, C}
