"""Whose a listener or rule is: collisions, duplicates, adoption, renames and replacement."""

import pytest

from e2e.routed_service import (
    ACTIONS,
    EDITS,
    KINDS,
    NATIVE_TYPES,
    NOT_FOUND,
    OWNER,
    RoutedService,
    edited,
    forward,
    ref,
    renamed,
    with_login,
)

each_kind = pytest.mark.parametrize("kind", KINDS)
FREE_SLOT = {"Listener": {"Port": 8443}, "Rule": {"Priority": 20}}


def with_newcomer(site, kind, **properties):
    """Adds a resource like the stack's own, on a free port or priority unless told otherwise."""
    template = site.stack.template
    template["Resources"]["New"] = dict(template["Resources"][kind])
    return edited(template, New=FREE_SLOT[kind] | properties)


def make_foreign(site, kind, action=None):
    """Fills the free port or priority, by default with exactly what the provider would write."""
    groups = [
        {"TargetGroupArn": site.stack.ref(name), "Weight": w} for name, w in (("Blue", 1), ("Green", 0))
    ]
    names = ("LoadBalancerArn", "Protocol", "Certificates", "ListenerArn", "Conditions")
    request = {name: value for name, value in site.properties(kind).items() if name in names}
    request[ACTIONS[kind]] = [action or {"Type": "forward", "ForwardConfig": {"TargetGroups": groups}}]
    reply = site.aws.cloud.call("elbv2", f"Create{kind}", **request, **FREE_SLOT[kind])
    return reply[f"{kind}s"][0][f"{kind}Arn"]


def with_second_balancer(template):
    resources = template["Resources"]
    for new, old in (("Balancer2", "LoadBalancer"), ("Blue2", "Blue"), ("Green2", "Green")):
        resources[new] = {
            **resources[old],
            "Properties": resources[old]["Properties"] | {"Name": new.lower()},
        }
    pair = {"TargetGroupArns": [ref("Blue2"), ref("Green2")], "DefaultActions": [forward("Green2")]}
    return template, {"LoadBalancerArn": ref("Balancer2"), **pair}


@pytest.fixture
def site(make_aws):
    return RoutedService(make_aws())


@each_kind
@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_someone_elses_is_left_alone_even_with_identical_settings(site, kind, when):
    made = []
    if when == "before":
        made.append(make_foreign(site, kind))
    else:
        site.aws.gateway.inject(
            "before", f"Create{kind}", run=lambda _: made.append(make_foreign(site, kind))
        )
    writes = site.update(with_newcomer(site, kind), "UPDATE_ROLLBACK_COMPLETE")
    assert "already exists" in site.stack.reason("New") and "AdoptExisting" in site.stack.reason("New")
    assert [write.split()[0] for write in writes] == ([] if when == "before" else [f"Create{kind}"])
    assert site.aws.cloud.elbv2.tags[made[0]] == {}


@each_kind
def test_an_update_cannot_move_onto_someone_elses_port_or_priority(site, kind):
    make_foreign(site, kind)
    before = site.aws.cloud.snapshot()
    site.failed_edit(kind, **FREE_SLOT[kind], **EDITS[kind])
    assert {"Listener": "DuplicateListener", "Rule": "Priority 20 is taken"}[kind] in site.stack.reason(kind)
    assert site.aws.cloud.snapshot() == before


@pytest.mark.parametrize("trouble", ["in turn", "at once", "lost replies"])
def test_duplicate_events_and_lost_replies_make_one_of_each(make_aws, trouble):
    aws = make_aws()
    if trouble == "lost replies":
        for verb in ("Create", "Modify", "Delete"):
            for kind in KINDS:
                aws.gateway.inject("drop_reply", verb + kind)
    else:
        aws.cloudformation.custom.duplicates = trouble
    site = RoutedService(aws)
    site.update(edited(**{kind: with_login(kind) for kind in KINDS}))
    aws.settle()
    assert [arn for arn in aws.cloud.leftovers() if ":listener" in arn] == [site.stack.ref(k) for k in KINDS]
    site.delete()


@each_kind
def test_the_delete_after_a_cancelled_create_finds_what_it_made(site, kind):
    aws, before = site.aws, site.aws.cloud.snapshot()
    properties, resource_type = site.properties(kind, **FREE_SLOT[kind]), site.stack.resources[kind].type
    assert aws.send("Create", resource_type, properties).status == "SUCCESS"
    answer = aws.send("Delete", resource_type, properties, physical_id="app-Resource-1A2B3C4D5E6F")
    assert answer.status == "SUCCESS" and aws.cloud.snapshot() == before


def test_a_create_that_fails_after_making_its_listener_leaves_nothing(site):
    before = site.aws.cloud.snapshot()
    template = with_newcomer(site, "Listener", ListenerAttributes=[{"Key": "unknown", "Value": "1"}])
    assert site.update(template, "UPDATE_ROLLBACK_COMPLETE")[-1] == "DeleteListener"
    assert site.aws.cloud.snapshot() == before


@each_kind
def test_a_delete_succeeds_and_writes_nothing_when_there_is_nothing_of_its_own(site, kind):
    arn, since = site.stack.ref(kind), len(site.aws.gateway.journal)
    gone = arn[:-16] + "0" * 16
    for physical_id in (arn, gone, arn.replace("111122223333", "444455556666"), "made-up"):
        for properties in (site.properties(kind), {"Port": "x", "Priority": [], "ListenerArn": "?"}):
            answer = site.aws.send(
                "Delete", site.stack.resources[kind].type, properties, physical_id=physical_id
            )
            assert answer.status == "SUCCESS", answer.reason
    assert site.aws.gateway.writes(since) == []


@each_kind
def test_an_adopted_one_is_only_released_until_an_update_drops_the_property(site, kind):
    arn, without = make_foreign(site, kind), site.stack.template
    before = site.aws.cloud.snapshot()
    assert site.update(with_newcomer(site, kind, AdoptExisting=True)) == ["AddTags Tags"]
    assert site.stack.ref("New") == arn and "DeletionPolicy: Retain" in site.warnings("New")
    site.update(without)
    assert site.aws.cloud.snapshot() == before

    site.update(with_newcomer(site, kind, AdoptExisting=True, **with_login(kind)))
    assert site.secret("New") and site.traffic("New") == {"blue": 100}
    site.edit("New", AdoptExisting=None)
    assert site.update(without) == [f"Delete{kind}"]


@each_kind
def test_one_that_does_not_forward_to_the_pair_cannot_be_adopted(site, kind):
    make_foreign(site, kind, NOT_FOUND)
    assert site.update(with_newcomer(site, kind, AdoptExisting=True), "UPDATE_ROLLBACK_COMPLETE") == []
    assert "does not forward to the pair" in site.stack.reason("New")


def test_a_listener_that_reaches_the_pair_through_a_rule_can_be_adopted(site):
    site.edit("Listener", DefaultActions=[NOT_FOUND])
    arn = site.stack.ref("Listener")
    site.update(renamed(site.stack.template, "Listener", "Front", AdoptExisting=True))
    assert site.route("Front").arn == arn


@each_kind
def test_one_that_another_stack_owns_cannot_be_adopted(site, kind):
    before = site.aws.cloud.snapshot()
    resource = {
        "Type": site.stack.resources[kind].type,
        "Properties": site.properties(kind, AdoptExisting=True),
    }
    other = site.aws.create_stack({"Resources": {kind: resource}})
    assert other.status == "ROLLBACK_COMPLETE" and "belongs to another stack" in other.reason()
    assert site.aws.cloud.snapshot() == before


@each_kind
def test_a_rename_needs_adoption_and_never_takes_the_resource_away(aws, kind):
    site = RoutedService(aws).swap()
    arn, tags, template = site.stack.ref(kind), site.tags(kind), site.stack.template
    assert site.update(renamed(template, kind, "New"), "UPDATE_ROLLBACK_COMPLETE") == []
    assert "AdoptExisting" in site.stack.reason("New")

    aws.cloudformation.fail_after("New")
    site.update(renamed(template, kind, "New", AdoptExisting=True), "UPDATE_ROLLBACK_COMPLETE")
    assert site.tags(kind) == tags

    site.update(renamed(template, kind, "New", AdoptExisting=True))
    assert site.stack.ref("New") == arn and site.tags("New")[OWNER] != tags[OWNER]
    assert site.traffic("New") == {"green": 100}
    site.edit("New", AdoptExisting=None)
    site.swap().delete()


def test_another_load_balancer_needs_another_pair(site):
    template, _ = with_second_balancer(site.stack.template)
    moved = edited(template, Listener={"LoadBalancerArn": ref("Balancer2")})
    assert site.update(moved, "UPDATE_ROLLBACK_COMPLETE") == []
    assert "Use a new pair" in site.stack.reason("Listener")


@each_kind
@pytest.mark.parametrize("failure", [None, "a later resource", "itself"])
def test_another_parent_is_a_replacement_whose_rollback_leaves_the_old_one(site, kind, failure):
    template, move = with_second_balancer(with_newcomer(site, kind))
    if kind == "Rule":
        template["Resources"]["Listener2"] = dict(template["Resources"]["Listener"])
        template, move = edited(template, Listener2=FREE_SLOT["Listener"]), {"ListenerArn": ref("Listener2")}
    site.update(template)
    old, before = site.stack.ref("New"), site.aws.cloud.snapshot()

    if not failure:
        assert [write.split()[0] for write in site.edit("New", **move)] == [f"Create{kind}", f"Delete{kind}"]
        assert site.stack.ref("New") != old and old not in site.aws.cloud.leftovers()
        assert site.traffic("New") == {"blue2" if kind == "Listener" else "blue": 100}
        return
    if failure == "itself":
        site.aws.gateway.inject("deny", "DescribeTags")
    else:
        site.aws.cloudformation.fail_after("New")
    assert [write.split()[0] for write in site.failed_edit("New", **move)] == [
        f"Create{kind}",
        f"Delete{kind}",
    ]
    assert site.stack.ref("New") == old and site.aws.cloud.snapshot() == before


def test_a_rule_that_was_deleted_by_hand_comes_back_on_the_live_group(site):
    site.aws.cloud.call("elbv2", "DeleteRule", RuleArn=site.stack.ref("Rule"))
    site.swap().edit("Rule", **EDITS["Rule"])
    assert site.weights("Rule") == {"green": 1, "blue": 0}
    site.delete()


def prepare_swap_for_native(aws):
    """Returns the site, the ARN of a listener of ours, and a template with a native one in its place."""
    site = RoutedService(aws)
    template = site.stack.template
    ours = template["Resources"]["Listener"]["Properties"]
    shared = {
        name: ours[name] for name in ("LoadBalancerArn", "TargetGroupArns", "ECSService", "ServiceToken")
    }
    closed = {"Port": 8443, "Protocol": "HTTP", "DefaultActions": [NOT_FOUND]}
    template["Resources"]["Ours"] = {"Type": "Custom::BlueGreenListener", "Properties": shared | closed}
    arn = site.stack.update(template).ref("Ours")

    del template["Resources"]["Ours"]
    native = {"LoadBalancerArn": ours["LoadBalancerArn"], **closed}
    native["DefaultActions"] = aws.cloud.elbv2.listeners[arn].actions
    template["Resources"]["Native"] = {"Type": NATIVE_TYPES["Listener"], "Properties": native}
    return site, arn, template


@pytest.mark.parametrize("fault", [None, ("throttle", "DescribeStacks"), ("deny", "DescribeStacks")], ids=str)
def test_a_listener_that_a_native_resource_was_given_in_the_same_update_is_not_deleted(aws, fault):
    site, arn, template = prepare_swap_for_native(aws)
    if fault:
        aws.gateway.inject(*fault, always=True)
    assert site.stack.update(template).ref("Native") == arn
    assert arn in aws.cloud.elbv2.listeners and aws.cloud.elbv2.tags[arn] == {}


def test_nor_is_it_when_the_events_that_would_show_that_cannot_be_read(aws):
    site, arn, template = prepare_swap_for_native(aws)
    aws.gateway.inject("deny", "DescribeStackEvents", always=True)
    assert site.stack.update(template).ref("Native") == arn
    assert arn in aws.cloud.elbv2.listeners
    assert "It is left in place" in site.stack.reason("Ours")


@pytest.mark.parametrize(("policy", "survives"), [("Delete", False), ("Retain", True)])
def test_only_retain_keeps_such_an_updates_rollback_from_deleting_it(make_aws, policy, survives):
    site, arn, template = prepare_swap_for_native(make_aws())
    template["Resources"]["Native"]["DeletionPolicy"] = policy
    site.aws.cloudformation.fail_after("Native")
    assert site.stack.update(template).status == "UPDATE_ROLLBACK_COMPLETE"
    assert (arn in site.aws.cloud.elbv2.listeners) == survives
