"""Updates of listeners and rules that could lose traffic, and rollbacks that cannot put everything back."""

import pytest

from e2e.existing_stack import ExistingStack
from e2e.routed_service import (
    ACTIONS,
    EDITS,
    KINDS,
    NATIVE_TYPES,
    NOT_FOUND,
    SECRET,
    RoutedService,
    edited,
    forward,
    made_native,
    ref,
    with_login,
)
from localaws.account import RELEASED_EXAMPLES
from localaws.switches import Switches

ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


def test_a_forward_to_a_group_that_leaves_the_pair_is_refused(aws):
    site = RoutedService(aws).swap()
    stack = site.stack.edit("Listener", TargetGroupArns=[ref("Spare"), ref("Green")])
    assert stack.status == ROLLED_BACK
    assert "still forwards to" in stack.reason("Listener")


def test_a_mistyped_service_is_refused_in_an_update_and_warned_of_in_a_new_rule(aws):
    site = RoutedService(aws)
    mistyped = {"ECSService": {"ClusterName": "main", "ServiceName": "wbe"}}
    assert site.failed_edit("Rule", **mistyped) == []
    assert "gives that pair to main/wbe" in site.stack.reason("Rule")

    resources = site.stack.template["Resources"]
    template = site.stack.template | {"Resources": resources | {"Another": dict(resources["Rule"])}}
    site.update(edited(template, Another={"Priority": 20, **mistyped}))
    assert "main/wbe was not found" in site.warnings("Another")


def remove_rule(stack, policy):
    template = stack.template
    template["Resources"]["Rule"]["DeletionPolicy"] = policy
    stack.update(template)
    del template["Resources"]["Rule"]
    template["Resources"]["Service"]["DependsOn"] = ["Listener"]
    stack.update(template)


@pytest.mark.parametrize("cut_short_by", ["a cancel", "a denial"])
def test_a_retained_rule_outlives_an_unfinished_create_of_its_logical_id(aws, cut_short_by):
    site = RoutedService(aws)
    stack, original = site.stack, site.stack.template
    remove_rule(stack, "Retain")
    if cut_short_by == "a cancel":
        site.start_canary()
        aws.clock.after(60, stack.cancel)
    else:
        aws.gateway.inject("deny", "AddTags", always=True)
    assert stack.update(edited(original, Rule=with_login("Rule"))).status == ROLLED_BACK
    aws.settle()
    assert not aws.gateway.calls("DeleteRule")


def test_new_conditions_are_not_written_when_the_new_priority_is_taken(make_aws):
    template = edited()
    template["Resources"]["Other"] = edited(Rule={"Priority": 20})["Resources"]["Rule"]
    site = RoutedService(make_aws(), template)
    assert site.failed_edit("Rule", Priority=20, **EDITS["Rule"]) == ["SetRulePriorities RulePriorities"]


def test_a_login_that_was_never_written_does_not_hold_up_an_unrecognised_rollback(make_aws):
    site = RoutedService(make_aws())
    site.aws.gateway.inject("deny", "DescribeStacks", always=True)
    assert site.stack.edit("Rule", **with_login("Rule", None)).status == ROLLED_BACK


@pytest.mark.parametrize("mistake", [{}, {"Typo": 1}], ids=["valid", "refused"])
@pytest.mark.parametrize("retained", [True, False])
@pytest.mark.parametrize("adopts", [True, False])
def test_a_rollback_deletes_a_rule_only_if_it_made_it(aws, adopts, retained, mistake):
    site = RoutedService(aws)
    stack, original = site.stack, site.stack.template
    remove_rule(stack, "Retain" if retained else "Delete")
    before = set(aws.cloud.elbv2.rules)
    aws.cloudformation.fail_after("Rule")
    assert stack.update(edited(original, Rule={"AdoptExisting": adopts, **mistake})).status == ROLLED_BACK
    assert set(aws.cloud.elbv2.rules) == before


@pytest.mark.parametrize("kind", KINDS)
def test_a_denied_read_does_not_fail_the_rollback_too(aws, kind):
    site = RoutedService(aws)
    aws.gateway.inject("deny", "DescribeServices", always=True)
    assert site.stack.edit(kind, **EDITS[kind]).status == ROLLED_BACK
    assert "ecs:DescribeServices" in site.warnings(kind)


@pytest.mark.parametrize("kind", KINDS)
def test_one_denied_call_does_not_keep_a_rollback_from_bringing_the_login_back(aws, kind):
    site = RoutedService(aws, **{kind: with_login(kind)})
    aws.cloudformation.fail_after(kind)
    denial = aws.gateway.inject("deny", f"Modify{kind}", nth=2)
    site.failed_edit(kind, **{ACTIONS[kind]: [forward()]})
    assert [action["Type"] for action in site.route(kind).actions] == ["authenticate-oidc", "forward"]
    assert denial.fired and site.warnings(kind) == ""


def test_a_rollback_that_cannot_bring_the_login_back_fails(make_aws):
    site = RoutedService(make_aws(), Rule=with_login("Rule"))
    site.aws.cloudformation.fail_after("Rule")
    site.aws.gateway.inject("deny", "ModifyRule", nth=2, always=True)
    assert site.stack.edit("Rule", Actions=[forward()]).status == "UPDATE_ROLLBACK_FAILED"
    assert "ModifyRule" in site.stack.failures[-1].reason


def test_a_rollback_succeeds_when_a_deleted_rule_cannot_be_made_again(aws):
    site = RoutedService(aws, Rule=with_login("Rule"))
    site.edit("Rule", **with_login("Rule", None))
    aws.cloud.call("elbv2", "DeleteRule", RuleArn=site.stack.ref("Rule"))
    assert site.stack.edit("Rule", **EDITS["Rule"]).status == ROLLED_BACK
    assert "ClientSecret" in site.warnings("Rule")


def test_a_rollback_succeeds_when_a_new_rule_has_the_old_priority(aws):
    site = RoutedService(aws)
    before = site.route("Rule").conditions
    template = edited(site.stack.template, Rule={"Priority": 20, "Actions": [NOT_FOUND], **EDITS["Rule"]})
    template["Resources"]["New"] = site.stack.template["Resources"]["Rule"] | {"DependsOn": "Rule"}
    aws.cloudformation.fail_after("New")
    assert site.stack.update(template).status == ROLLED_BACK
    assert "Priority 10 is taken" in site.warnings("Rule")
    assert (site.route("Rule").conditions, site.traffic("Rule")) == (before, {"blue": 100})


def test_a_rollback_restores_the_actions_when_the_old_certificate_is_gone(aws):
    site = RoutedService(aws)
    aws.cloud.elbv2.missing_certificates.add("arn:aws:acm:us-east-1:111122223333:certificate/first")
    aws.cloudformation.fail_after("Listener")
    site.failed_edit("Listener", DefaultActions=[NOT_FOUND], **EDITS["Listener"])
    assert site.traffic("Listener") == {"blue": 100}
    assert "CertificateNotFound" in site.warnings("Listener")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("login", ["removed", "replaced"])
def test_a_login_that_no_rollback_could_bring_back_stays_until_its_secret_is_given(make_aws, kind, login):
    site = RoutedService(make_aws(), **{kind: with_login(kind)})
    site.edit(kind, **with_login(kind, None))
    edit = (
        {ACTIONS[kind]: [forward()]} if login == "removed" else with_login(kind, "new-s3cret", ClientId="new")
    )
    assert site.failed_edit(kind, **edit) == []
    assert "Give its ClientSecret" in site.stack.reason(kind) and site.secret(kind) == SECRET

    site.edit(kind, **with_login(kind))
    assert site.edit(kind, **edit)


@pytest.mark.parametrize("native", [(), ("Listener",)], ids=["ours", "native"])
def test_a_new_listener_or_rule_that_is_not_found_at_first_is_waited_for(make_aws, native):
    aws = make_aws(Switches(new_route_lag_seconds=15))
    site = RoutedService(aws, made_native(edited(), *native))
    assert site.traffic("Rule") == {"blue": 100}
    assert {"ListenerNotFound", "RuleNotFound"} <= {call.outcome for call in aws.gateway.journal}


def test_so_is_one_that_a_group_or_an_association_names(make_aws):
    site = ExistingStack(make_aws(Switches(new_route_lag_seconds=15)))
    assert site.weights("Production") == {"blue": 100, "green": 0}
    assert site.weights("Test") == {"blue": 1, "green": 0}


def test_and_one_that_is_added_while_the_last_release_is_in_its_termination_wait(make_aws):
    aws = make_aws(Switches(new_route_lag_seconds=10))
    stack = aws.create_stack(RELEASED_EXAMPLES / "fargate.yaml", Image="web:1", TerminationWaitMinutes=30)
    aws.cloud.settle()
    template = stack.update(Image="web:2").template
    closed = {
        "LoadBalancerArn": ref("LoadBalancer"),
        "Port": 81,
        "Protocol": "HTTP",
        "DefaultActions": [NOT_FOUND],
    }
    template["Resources"]["Extra"] = {"Type": NATIVE_TYPES["Listener"], "Properties": closed}
    template["Resources"]["Deployment"]["DependsOn"] = ["Extra"]
    assert stack.update(template, Image="web:3").status == "UPDATE_COMPLETE", stack


def test_a_new_idle_group_and_a_release_roll_back_together_without_losing_traffic(aws):
    stack = aws.create_stack(RELEASED_EXAMPLES / "fargate.yaml", Image="web:1")
    aws.cloud.settle()
    serving = aws.cloud.serving(stack.ref("ProductionListener"))
    aws.cloudformation.fail_after("Deployment")
    assert (
        stack.update(edited(stack.template, GreenTargetGroup={"Port": 81}), Image="web:2").status
        == ROLLED_BACK
    )
    assert aws.cloud.serving(stack.ref("ProductionListener")) == serving
    assert stack.update(Image="web:3").status == "UPDATE_COMPLETE"


def test_the_role_covers_a_rule_on_a_network_load_balancer(aws):
    stack = aws.create_stack(RELEASED_EXAMPLES / "nlb.yaml", Image="web:1")
    template = stack.template
    listener = template["Resources"]["ProductionListener"]["Properties"]
    rule = {name: listener[name] for name in ("ServiceToken", "TargetGroupArns", "ECSService")} | {
        "ListenerArn": ref("ProductionListener"),
        "Priority": 1,
        "Conditions": [{"Field": "source-ip", "SourceIpConfig": {"IpAddressType": "ipv4"}}],
        "Actions": [forward("BlueTargetGroup")],
    }
    template["Resources"]["Rule"] = {"Type": "Custom::BlueGreenListenerRule", "Properties": rule}
    assert stack.update(template).status == "UPDATE_COMPLETE"
    assert stack.delete().status == "DELETE_COMPLETE"
