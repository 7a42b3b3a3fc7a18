"""The stack's own tags, on each type that has tags."""

import pytest

from e2e.service.shop import ROLLED_BACK, ref, tags
from localaws.stack.options import Options

TAGGED = ("Group", "Listener", "Rule", "Service")


@pytest.fixture
def shop(shop):
    listener = shop.resources["Listener"]["Properties"]
    properties = {
        **{name: listener[name] for name in ("ServiceToken", "TargetGroupArns", "ECSService")},
        "ListenerArn": ref("Listener"),
        "Priority": 1,
        "Conditions": [{"Field": "path-pattern", "Values": ["/api/*"]}],
        "Actions": listener["DefaultActions"],
    }
    shop.resources["Rule"] = {"Type": "Custom::BlueGreenListenerRule", "Properties": properties}
    return shop


def held(shop):
    """The tags themselves, which a test may edit as somebody at the console would."""
    group = shop.cloud.codedeploy.group_arn("shop", shop.stack.ref("Group"))
    routes = [shop.cloud.elbv2.tags[shop.stack.ref(name)] for name in ("Listener", "Rule")]
    return [shop.cloud.codedeploy.tags[group], *routes, shop.service.tags]


def shown(shop):
    return [{k: v for k, v in each.items() if not k.startswith("cfn-bluegreen:")} for each in held(shop)]


def prepare(shop, stack_tags, **own):
    """Only a change in its properties sends a resource an Update."""
    shop.stack.options = Options(tags=stack_tags)
    for name in TAGGED:
        shop.edit(name, tags(**own) | {"ServiceTimeout": 3600 - len(shop.aws.requests)})
    return shop


def test_they_are_copied_changed_and_removed_and_no_other_tag_is(shop):
    prepare(shop, {"team": "shop", "cost.centre": "7", "stage": "test", "site": "a"}, stage="live").apply()
    assert shown(shop) == [{"team": "shop", "cost.centre": "7", "stage": "live", "site": "a"}] * 4

    for each in held(shop):
        each |= {"scanned": "yes", "site": "edited"}
    prepare(shop, {"team": "payments", "stage": "test"}).apply()
    assert shown(shop) == [{"team": "payments", "stage": "test", "scanned": "yes", "site": "edited"}] * 4

    prepare(shop, {}).apply()
    assert shown(shop) == [{"scanned": "yes", "site": "edited"}] * 4
    assert not any("cfn-bluegreen:stack-tags" in each for each in held(shop))


def test_those_of_an_update_that_was_rolled_back_leave_by_the_next_one(shop):
    prepare(shop, {"team": "shop"}).apply()
    shop.aws.cloudformation.fail_after("Group")
    assert prepare(shop, {"stage": "test"}).attempt() == ROLLED_BACK
    prepare(shop, {"team": "shop"}).apply()
    assert shown(shop) == [{"team": "shop"}] * 4


def test_they_stay_when_the_stack_cannot_be_read(shop):
    prepare(shop, {"team": "shop"}).apply()
    shop.aws.gateway.inject("deny", "DescribeStacks", always=True)
    prepare(shop, {"team": "shop"}, stage="live").apply()
    assert shown(shop) == [{"team": "shop", "stage": "live"}] * 4


def test_one_that_does_not_fit_is_left_out_with_a_warning(shop):
    unfit = {"cfn-bluegreen:owner": "somebody", "department": "R&D", "mood": "🙂"}
    fit = {"équipe": "Straße 1", "команда": "東京のチーム", "empty": ""}
    own = {f"own{number}": "x" for number in range(42)}
    prepare(shop, unfit | fit | {"last": "x"}, **own).apply()
    assert shown(shop) == [own | fit] * 4
    for name in TAGGED:
        warnings = shop.stack.attribute(name, "Warnings")
        assert "characters: cfn-bluegreen:owner, department, mood." in warnings and "more: last." in warnings

    own = {f"other{number}": "x" for number in range(46)}
    prepare(shop, fit, **own).apply()
    assert shown(shop) == [own] * 4
    assert shop.stack.delete().status == "DELETE_COMPLETE" and shop.cloud.leftovers() == []
