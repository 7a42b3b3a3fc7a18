"""The steps of docs/how-to/move-a-native-stack.md, for a stack with a login that keeps its native service."""

import pytest

from e2e.routed_service import (
    ACTIONS,
    EDITS,
    KINDS,
    SECRET,
    RoutedService,
    edited,
    forward,
    login,
    made_native,
    renamed,
)

MOVED = (*KINDS, "Group")
OURS = edited()["Resources"]


def ordered_login(secret=SECRET):
    """The native type insists on an Order."""
    return {"Actions": [login(secret) | {"Order": 1}, forward() | {"Order": 2}]}


def with_policy(template, policy, names):
    for name in names:
        template["Resources"][name]["DeletionPolicy"] = policy
    return template


def adopting(template):
    """Step 2: each native resource X gives way to a custom OurX."""
    for name in MOVED:
        extra = ("TargetGroupArns", "ECSService") if name in KINDS else ()
        properties = template["Resources"][name]["Properties"]
        properties |= {each: OURS[name]["Properties"][each] for each in extra}
        properties |= {"ServiceToken": OURS["Rule"]["Properties"]["ServiceToken"], "AdoptExisting": True}
        custom_type = OURS[name]["Type"] if name in KINDS else "Custom::EcsDeploymentGroup"
        template["Resources"][name] = {"Type": custom_type, "Properties": properties}
        template = renamed(template, name, f"Our{name}")
    return edited(template, OurRule=ordered_login(None))


def edit_ours(site, **properties):
    site.update(edited(site.stack.template, **{f"Our{name}": properties for name in MOVED}))


@pytest.fixture
def site(aws):
    """All native, and swapped, so that the template names the empty group."""
    return RoutedService(aws, made_native(edited(Rule=ordered_login()), *KINDS)).swap()


def test_to_the_custom_types_and_back_without_downtime(aws, site):
    stack, native = site.stack, site.stack.template
    ids = {name: stack.ref(name) for name in MOVED}

    def step(template, ending="UPDATE_COMPLETE"):
        site.update(template, ending)
        assert all(aws.cloud.traffic(ids[kind]) == {"green": 100} for kind in KINDS)

    step(with_policy(stack.template, "Retain", MOVED))
    aws.cloudformation.fail_after("OurGroup")
    step(adopting(stack.template), "UPDATE_ROLLBACK_COMPLETE")
    assert site.tags("Listener") == site.tags("Rule") == {}
    step(adopting(stack.template))
    assert {name: stack.ref(f"Our{name}") for name in MOVED} == ids
    assert site.secret("OurRule") == SECRET
    edit_ours(site, AdoptExisting=None)
    step(edited(stack.template, OurListener=EDITS["Listener"]))
    site.swap().swap()

    step(with_policy(stack.template, "Retain", ["OurListener", "OurRule"]))
    template = stack.template
    for name in MOVED:
        del template["Resources"][f"Our{name}"]
    del template["Resources"]["Service"]["DependsOn"]
    step(template)
    native = edited(native, Listener=EDITS["Listener"])
    for kind in KINDS:
        native["Resources"][kind]["Properties"][ACTIONS[kind]][-1] |= forward("Green")
        template["Resources"][kind] = native["Resources"][kind] | {"DeletionPolicy": "Retain"}
    stack.import_resources(template, **{kind: ids[kind] for kind in KINDS})
    step(native)
    site.swap().delete()


def test_a_migrated_stack_deletes_everything_once_it_has_dropped_the_property(site):
    site.update(with_policy(site.stack.template, "Retain", MOVED))
    site.update(adopting(site.stack.template))
    edit_ours(site, AdoptExisting=None)
    site.delete()


def test_whoever_skips_retain_is_warned_loses_the_listener_and_recovers_with_an_update(aws, site):
    site.update(adopting(site.stack.template))
    for name in MOVED:
        assert "DeletionPolicy: Retain" in site.warnings(f"Our{name}")
    assert aws.cloud.elbv2.listeners == {} and aws.cloud.codedeploy.groups == {}

    site.update(edited(site.stack.template, OurRule=ordered_login(), OurListener={"ServiceTimeout": 600}))
    assert site.traffic("OurListener") == site.traffic("OurRule") == {"green": 100}
    site.swap().delete()
