"""A route has no conditional write, and others write it too. A login must outlast that."""

import pytest

from e2e.routed_service import (
    ACTIONS,
    COGNITO,
    KINDS,
    NOT_FOUND,
    SECRET,
    RoutedService,
    edited,
    forward,
    login,
    made_native,
    ref,
    renamed,
    with_login,
)

WITH_LOGIN = ["authenticate-oidc", "forward"]
ASSOCIATION = {
    "Type": "Custom::TargetGroupAssociation",
    "Properties": {
        "ServiceToken": {"Fn::ImportValue": "cfn-bluegreen-ServiceToken"},
        "ListenerArns": [ref("Listener")],
        "TargetGroupArns": [ref("Blue"), ref("Green")],
        "ECSService": {"ClusterName": "main", "ServiceName": "web"},
    },
}


def types(site, kind="Rule"):
    return [action["Type"] for action in site.route(kind).actions]


def write_by_hand(site, kind, *before_forward, group="Blue"):
    actions = [*before_forward, forward() | {"TargetGroupArn": site.stack.ref(group)}]
    ordered = [action | {"Order": order} for order, action in enumerate(actions, 1)]
    site.aws.cloud.call(
        "elbv2", f"Modify{kind}", **{f"{kind}Arn": site.stack.ref(kind), ACTIONS[kind]: ordered}
    )


def with_association(template):
    return template | {"Resources": template["Resources"] | {"Association": ASSOCIATION}}


@pytest.fixture
def native(make_aws):
    """A native rule that an association will have to write."""
    site = RoutedService(make_aws(), made_native(edited(), *KINDS))
    site.set_weights("Rule", Blue=1)
    return site


@pytest.mark.parametrize("during", ["AddTags", "ModifyRule"], ids=["its claim", "a throttled write"])
def test_an_association_keeps_a_login_that_is_added_during(native, during):
    native.aws.gateway.inject("throttle", during)
    native.aws.gateway.inject("before", during, run=lambda _: write_by_hand(native, "Rule", login()))
    native.update(with_association(native.stack.template))
    assert types(native) == WITH_LOGIN and native.weights("Rule") == {"blue": 1, "green": 0}


def test_no_call_comes_between_the_read_and_the_write(native):
    native.aws.gateway.inject("server_error", "ModifyRule")
    native.update(with_association(native.stack.template))
    journal = native.aws.gateway.journal
    reads = [journal[at - 1].params for at, call in enumerate(journal) if call.operation == "ModifyRule"]
    assert reads and all(read == {"RuleArns": [native.stack.ref("Rule")]} for read in reads)


def test_a_login_that_showed_too_late_to_be_kept_fails_the_association(native):
    native.aws.clock.advance(5)
    native.aws.gateway.lag(10, "DescribeRules")
    write_by_hand(native, "Rule", login())
    native.aws.clock.advance(5)
    native.update(with_association(native.stack.template), "UPDATE_ROLLBACK_COMPLETE")
    assert "A LOGIN IS GONE" in native.stack.reason("Association")


@pytest.mark.parametrize("kind", KINDS)
def test_a_login_that_somebody_writes_over_is_written_again(make_aws, kind):
    site = RoutedService(make_aws())

    def write_old_copy_soon(_):
        site.aws.clock.after(1, lambda: write_by_hand(site, kind))

    site.aws.gateway.inject("after", f"Modify{kind}", run=write_old_copy_soon)
    assert len(site.edit(kind, **with_login(kind))) == 2
    assert types(site, kind) == WITH_LOGIN


def test_after_three_writes_the_update_fails(make_aws):
    site = RoutedService(make_aws())
    site.aws.gateway.inject("after", "ModifyRule", always=True, run=lambda _: write_by_hand(site, "Rule"))
    assert site.failed_edit("Rule", **with_login("Rule")) == ["ModifyRule Actions"] * 3
    assert "Something else keeps writing them" in site.stack.reason("Rule")


def test_one_update_may_add_both_a_login_and_an_association(make_aws):
    site = RoutedService(make_aws())
    site.set_weights("Rule", Blue=1)
    site.aws.cloudformation.parallel = True
    site.update(with_association(edited(site.stack.template, Rule=with_login("Rule"))))
    assert types(site) == WITH_LOGIN and site.weights("Rule") == {"blue": 1, "green": 0}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("way_out", ["add it to the template", "remove it by hand"])
def test_an_update_does_not_remove_a_login_that_was_added_by_hand(make_aws, kind, way_out):
    site = RoutedService(make_aws())
    write_by_hand(site, kind, login())
    tags = {"Tags": [{"Key": "team", "Value": "shop"}]}
    assert (site.failed_edit(kind, **tags), types(site, kind)) == ([], WITH_LOGIN)
    assert "has a login that the template does not" in site.stack.reason(kind)

    if way_out == "add it to the template":
        site.edit(kind, **with_login(kind, secret=None))
        site.edit(kind, **tags, **with_login(kind))
        assert types(site, kind) == WITH_LOGIN
    else:
        write_by_hand(site, kind)
        site.edit(kind, **tags)
    assert site.tags(kind)["team"] == "shop"


def test_nor_does_its_rollback_close_a_route_that_was_opened_by_hand(make_aws):
    site = RoutedService(make_aws())
    site.edit("Rule", Actions=[NOT_FOUND])
    write_by_hand(site, "Rule", login())
    assert (site.failed_edit("Rule", Tags=[{"Key": "team", "Value": "shop"}]), types(site)) == (
        [],
        WITH_LOGIN,
    )


def test_nor_by_closing_the_route_since_a_rollback_would_open_it_again(make_aws):
    site = RoutedService(make_aws())
    write_by_hand(site, "Rule", login())
    site.aws.cloudformation.fail_after("Rule")
    assert (site.failed_edit("Rule", Actions=[NOT_FOUND]), types(site)) == ([], WITH_LOGIN)


def test_such_a_route_is_closed_with_its_login_in_front(make_aws):
    site = RoutedService(make_aws())
    write_by_hand(site, "Rule", login())
    site.edit("Rule", Actions=[login(), NOT_FOUND])
    assert types(site) == ["authenticate-oidc", "fixed-response"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "mistake", [{"secret": "{{resolve:secretsmanager:web}}"}, {"Scopes": "openid"}], ids=str
)
def test_a_mistake_in_copying_that_login_to_the_template_leaves_it(make_aws, kind, mistake):
    site = RoutedService(make_aws())
    write_by_hand(site, kind, login())
    assert (site.failed_edit(kind, **with_login(kind, **mistake)), types(site, kind)) == ([], WITH_LOGIN)


def test_so_does_another_login_that_could_not_be_written(make_aws):
    site = RoutedService(make_aws())
    write_by_hand(site, "Rule", COGNITO)
    in_use = site.route("Rule").priority + 1
    site.aws.cloud.call(
        "elbv2",
        "CreateRule",
        ListenerArn=site.stack.ref("Listener"),
        Priority=in_use,
        Conditions=[{"Field": "path-pattern", "Values": ["/other"]}],
        Actions=[NOT_FOUND],
    )
    site.failed_edit("Rule", Priority=in_use, **with_login("Rule"))
    assert types(site) == ["authenticate-cognito", "forward"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_rollback_opens_the_route_again_behind_that_login(make_aws, kind):
    site = RoutedService(make_aws()).swap()
    write_by_hand(site, kind, login(), group="Green")
    site.aws.cloudformation.fail_after(kind)
    site.failed_edit(kind, **{ACTIONS[kind]: [login(secret=None), NOT_FOUND]})
    assert (types(site, kind), site.secret(kind), site.traffic(kind)) == (WITH_LOGIN, SECRET, {"green": 100})
    assert "kept a login that the template does not have" in site.warnings(kind)


def test_a_copy_without_the_secret_outlasts_its_rollback(make_aws):
    site = RoutedService(make_aws())
    write_by_hand(site, "Rule", login())
    site.aws.cloudformation.fail_after("Rule")
    site.failed_edit("Rule", **with_login("Rule", secret=None))
    assert types(site) == WITH_LOGIN
    site.edit("Rule", **with_login("Rule", secret=None))
    assert site.secret("Rule") == SECRET


@pytest.mark.parametrize("was_added_by_hand", [False, True])
def test_a_rollback_removes_the_very_login_that_its_update_gave(make_aws, was_added_by_hand):
    """It cannot tell that the update only copied it, which the listener's page says."""
    site = RoutedService(make_aws())
    if was_added_by_hand:
        write_by_hand(site, "Rule", login())
    site.aws.cloudformation.fail_after("Rule")
    site.failed_edit("Rule", **with_login("Rule"))
    assert types(site) == ["forward"]


def test_an_adoption_does_not_remove_a_login_either(make_aws):
    site = RoutedService(make_aws(), Rule=with_login("Rule"))
    without_login = renamed(site.stack.template, "Rule", "Next", AdoptExisting=True, Actions=[forward()])
    assert (site.update(without_login, "UPDATE_ROLLBACK_COMPLETE"), types(site)) == ([], WITH_LOGIN)
