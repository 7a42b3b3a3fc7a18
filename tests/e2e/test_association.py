"""Custom::TargetGroupAssociation."""

import base64
import dataclasses
import hashlib

import pytest

from e2e.existing_stack import (
    CANARY,
    NATIVE_GROUP,
    NOT_FOUND,
    ExistingStack,
    forward,
    like,
    ref,
    refs,
    rule,
    second_service,
)
from e2e.routed_service import start_release
from localaws.switches import USUAL

TYPE = "Custom::TargetGroupAssociation"
ATTACHED = {"blue": 1, "green": 0}
PLAIN = like("Production", ["Blue", "Green"], Port=444, DefaultActions=NOT_FOUND)
ON_PLAIN = {"ListenerArns": refs("Plain")}
STICKY = {"TargetGroupAttributes": [{"Key": "stickiness.enabled", "Value": "true"}]}
STICKINESS = {"TargetGroupStickinessConfig": {"Enabled": True, "DurationSeconds": 60}}
SIGN_IN = {
    "Type": "authenticate-oidc",
    "Order": 1,
    "AuthenticateOidcConfig": {
        **dict.fromkeys(["Issuer", "AuthorizationEndpoint", "TokenEndpoint"], "https://id.example"),
        "UserInfoEndpoint": "https://id.example/me",
        "ClientId": "shop",
        "ClientSecret": "not-for-logs",
        "AuthenticationRequestExtraParams": {"prompt": "login"},
    },
}


@pytest.fixture
def bare(make_aws):
    """Makes the stack without the association. Its listeners name the live group alone."""

    def make(aws=None, **resources):
        sound = {"Association": None, "Plain": PLAIN, "Test": {"DefaultActions": forward(Blue=1)}}
        site = ExistingStack(aws or make_aws(), **sound | resources)
        if (
            site.groups
        ):  # Creating the group may have added the idle entry, which is the association's job here.
            elbv2 = site.aws.cloud.elbv2
            elbv2.set_weights(elbv2.route(site.stack.ref("Production")), {site.stack.ref("Blue"): 1})
        return site

    return make


@pytest.fixture
def unaided(make_aws):
    """Makes an account in which CodeDeploy leaves every idle entry to the association."""
    return lambda switches=USUAL: make_aws(
        dataclasses.replace(switches, group_write_rewrites="on_gradual_create")
    )


def test_both_groups_list_the_load_balancer_by_the_time_it_succeeds(aws, bare):
    site = bare(aws)
    site.update(Association=like("Association"))
    balancer, blue, green = map(site.stack.ref, ["LoadBalancer", "Blue", "Green"])
    assert aws.cloud.elbv2.target_groups[green].balancer_arns() == [balancer]
    assert site.stack.resources["Association"].attributes == {
        "LoadBalancerArn": balancer,
        "LiveTargetGroupArn": blue,
        "IdleTargetGroupArn": green,
        "TargetGroup1Arn": blue,
        "TargetGroup2Arn": green,
        "Warnings": "",
    }


def test_only_the_idle_entry_is_added_and_only_it_is_removed(bare):
    (sticky,) = forward(Blue=7)
    sticky = sticky | {"Order": 2, "ForwardConfig": sticky["ForwardConfig"] | STICKINESS}
    rules = {
        "Ours": rule("Production", 1, [SIGN_IN, sticky]),
        "Theirs": rule("Production", 2, forward(Red=1)),
    }
    site = bare(**rules, **second_service())
    before = site.aws.cloud.snapshot()
    site.update(Association=like("Association"))
    assert site.weights("Ours") == {"blue": 7, "green": 0} and site.weights("Production") == ATTACHED
    assert site.weights("Theirs") == {"red": 1}
    site.update(Association=None)
    assert site.aws.cloud.snapshot() == before


def test_an_action_for_the_empty_idle_group_goes_to_the_live_one_with_a_warning(bare):
    site = bare(Test={}, Group=None)
    site.update(Association=like("Association"))
    assert site.weights("Test") == ATTACHED
    assert "forwarded only to the idle group green" in site.warnings("Association")


def test_the_live_group_comes_from_the_service_and_not_from_the_order_of_the_pair(aws, bare):
    site = bare(aws)
    site.deploy()
    site.update(Association=like("Association", ListenerArns=refs("Production", "Plain")))
    assert site.traffic() == {"green": 100} and site.weights("Production")["blue"] == 0
    assert site.weights(site.rules("Plain")[50000]) == {"green": 1, "blue": 0}
    assert site.stack.attribute("Association", "LiveTargetGroupArn") == site.stack.ref("Green")


def test_a_service_can_be_created_behind_a_rule_that_it_waits_for(aws):
    reference = {"ClusterName": "main", "ServiceName": "web"}
    site = ExistingStack(
        aws,
        Production={"DefaultActions": NOT_FOUND},
        Test={"DefaultActions": NOT_FOUND},
        Association=like("Association", [], ECSService=reference),
        Service=like("Service", "Association", ServiceName="web"),
    )
    site.deploy()
    site.deploy()
    site.delete()


def test_the_id_the_rule_and_the_claims_are_pinned(bare):
    """Stacks outlive releases: if this fails, change the code and not the test."""
    site = bare()
    aws, listener = site.aws, site.stack.ref("Plain")
    aws.bare_stack.id = aws.cloud.arn("cloudformation", "stack/bare/00000000-0000-0000-0000-000000000000")
    properties = {
        "ListenerArns": listener,
        "TargetGroupArns": ["blue", "green"],
        "ECSService": {"ClusterName": "main", "ServiceName": site.stack.ref("Service")},
    }
    owner = "e2a3598f267f-bca97160f4e1"
    assert aws.send("Create", TYPE, properties, logical_id="Old").physical_id == f"association-{owner}"
    (anchor,) = site.rules("Plain").values()
    assert aws.cloud.elbv2.tags[anchor] == {"cfn-bluegreen:owner": owner, "cfn-bluegreen:anchor": "true"}
    assert aws.cloud.elbv2.route(anchor).conditions == [
        {"Field": "source-ip", "SourceIpConfig": {"Values": ["192.0.2.0/32"]}}
    ]
    digest = base64.urlsafe_b64encode(hashlib.sha256(listener.encode()).digest()).decode()
    assert site.tags("Blue") == site.tags("Green") == {f"cfn-bluegreen:claims:{owner}:0": f"+{digest[:6]}"}


def test_the_rule_has_the_highest_free_priority_unless_one_is_given(aws, bare):
    site = bare(aws, Last=rule("Plain", 50000, NOT_FOUND))
    before, last = aws.cloud.snapshot(), site.stack.ref("Last")
    assert "50000 is taken" in site.failed_update(Association=like("Association", Priority=50000, **ON_PLAIN))
    site.update(Association=like("Association", **ON_PLAIN))
    anchor = site.rules("Plain")[49999]
    site.update(Association={"Priority": 7})
    assert site.rules("Plain") == {7: anchor, 50000: last}
    assert "50000 is taken" in site.failed_update(Association={"Priority": 50000})

    aws.cloud.call("elbv2", "SetRulePriorities", RulePriorities=[{"RuleArn": anchor, "Priority": 8}])
    site.update(Association={"ServiceTimeout": 600})
    assert site.rules("Plain") == {7: anchor, 50000: last}
    site.update(Association={"Priority": None})
    assert site.rules("Plain") == {49999: anchor, 50000: last}
    site.update(Association=None)
    assert aws.cloud.snapshot() == before


NETWORK = {
    "Net": like("LoadBalancer", Name="net", Type="network"),
    "Red": like("Blue", Name="red", Protocol="TCP"),
    "Far": like(
        "Test", LoadBalancerArn=ref("Net"), Protocol="TCP", Certificates=None, DefaultActions=forward(Red=1)
    ),
}
ELSEWHERE = {
    "Back": like("LoadBalancer", Name="back"),
    "Far": like("Test", LoadBalancerArn=ref("Back"), DefaultActions=NOT_FOUND),
}
GONE = {"Fn::Sub": "${Production}0"}
REFUSALS = {
    "Turn stickiness.enabled off": ({"Green": STICKY}, {}),
    "does not need the association": (NETWORK, {"ListenerArns": refs("Far")}),
    "must all be of one load balancer": (ELSEWHERE, {"ListenerArns": refs("Production", "Far")}),
    "attached to another load balancer": (ELSEWHERE, {"ListenerArns": refs("Far")}),
    "two different target groups": ({}, {"TargetGroupArns": ["blue", ref("Blue")]}),
    "Target group gone does not exist": ({}, {"TargetGroupArns": ["blue", "gone"]}),
    "ListenerNotFound": ({}, {"ListenerArns": [ref("Production"), GONE]}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_what_cannot_work_is_refused_before_any_write(bare, cause):
    resources, properties = REFUSALS[cause]
    site = bare(**resources)
    assert cause in site.failed_update(Association=like("Association", **properties))
    assert site.writes == []


@pytest.mark.parametrize(
    "change", [{"ListenerArns": [GONE]}, {"TargetGroupArns": ["blue", "gone"]}, {"TargetGroupArns": "blue"}]
)
def test_the_rollback_of_a_failed_update_restores_everything(unaided, change):
    site = ExistingStack(unaided())
    before = site.aws.cloud.snapshot()
    site.failed_update(Association=change)
    assert site.aws.cloud.snapshot() == before


def test_an_update_writes_only_to_put_back_a_dropped_entry(unaided):
    site = ExistingStack(unaided())
    site.update(
        Association={"TargetGroupArns": ["green", "blue"], "ListenerArns": refs("Test", "Production")}
    )
    assert site.writes == []
    site.update(Production={"Port": 444})
    assert site.weights("Production") == {"blue": 1}
    site.update(Association={"ServiceTimeout": 600})
    assert site.writes == ["ModifyListener"] and site.weights("Production") == ATTACHED


@pytest.mark.parametrize("operation", ["DescribeTargetGroups", "DescribeRules", "ModifyListener"])
def test_an_entry_that_cannot_be_put_back_does_not_fail_the_rollback_too(make_aws, operation):
    site = ExistingStack(make_aws())
    site.update(Production={"Port": 444})
    site.aws.gateway.inject("deny", operation, always=True)
    assert operation in site.failed_update(Association={"ServiceTimeout": 600})
    assert operation in site.warnings("Association")


def test_an_update_converges_on_new_listeners_and_a_new_pair_under_the_same_id(unaided, switches):
    aws = unaided(switches)
    site = ExistingStack(aws, Plain=PLAIN, Red=like("Blue", Name="red"))
    before, physical_id = aws.cloud.snapshot(), site.stack.ref("Association")
    change = {"ListenerArns": refs("Production", "Plain"), "TargetGroupArns": refs("Blue", "Red")}
    aws.cloudformation.fail_after("Association")
    site.failed_update(Association=change)
    assert aws.cloud.snapshot() == before

    site.update(Association=change)
    assert site.weights("Production") == site.weights(site.rules("Plain")[50000]) == {"blue": 1, "red": 0}
    assert site.weights("Test") == {"blue": 1} and site.tags("Green") == {}
    assert site.stack.ref("Association") == physical_id

    reason = site.failed_update(Association={"TargetGroupArns": refs("Green", "Red")})
    assert "blue has both traffic and targets" in reason and site.writes == []


def test_a_renamed_logical_id_keeps_everything_and_the_last_claimant_cleans_up(bare):
    site = bare()
    before = site.aws.cloud.snapshot()
    association = like("Association", ListenerArns=refs("Production", "Plain"))
    site.update(Association=association)
    site.aws.cloudformation.fail_after("Renamed")
    site.failed_update(Association=None, Renamed=association)
    assert set(site.writes) == {"AddTags", "RemoveTags"}
    site.update(Association=None, Renamed=association)
    assert set(site.writes) == {"AddTags", "RemoveTags"}
    site.update(Renamed=None)
    assert site.aws.cloud.snapshot() == before


def test_two_claimants_that_leave_together_leave_nothing(bare):
    site = bare()
    before = site.aws.cloud.snapshot()
    site.aws.cloudformation.parallel = True
    association = like("Association", ListenerArns=refs("Production", "Plain"))
    site.update(One=association, Two=association)
    assert len(site.rules("Plain")) == 1
    site.update(One=None, Two=None)
    assert site.aws.cloud.snapshot() == before


def test_delete_leaves_the_entries_of_an_owned_listener_and_of_a_stranger(make_aws):
    site = ExistingStack(make_aws())
    stranger = site.stack.resources["Association"].properties
    assert (
        site.aws.send("Delete", TYPE, stranger, physical_id=site.stack.ref("Association")).status == "SUCCESS"
    )
    assert site.weights("Test") == ATTACHED
    site.tags("Production")["cfn-bluegreen:owner"] = "a-listener"
    site.update(Association=None)
    assert site.weights("Production") == {"blue": 100, "green": 0} and site.weights("Test") == {"blue": 1}


@pytest.mark.parametrize("operation", ["DescribeRules", "ModifyListener"])
def test_delete_puts_up_with_a_listener_that_goes_meanwhile(make_aws, operation):
    site = ExistingStack(make_aws())
    cloud, listener = site.aws.cloud, site.stack.ref("Production")
    gone = site.aws.gateway.inject(
        "before", operation, run=lambda _: cloud.call("elbv2", "DeleteListener", ListenerArn=listener)
    )
    site.update(Association=None)
    assert gone.fired and site.weights("Test") == {"blue": 1} and site.tags("Green") == {}


def test_the_delete_after_a_cancelled_create_removes_only_what_it_made(bare):
    site = bare(Group=None, Production={"DefaultActions": forward(Blue=1, Green=0)})
    aws, before = site.aws, site.aws.cloud.snapshot()
    aws.gateway.inject("drop_reply", "CreateRule")
    aws.clock.when(lambda: bool(site.rules("Plain")), site.stack.cancel)
    site.failed_update(Association=like("Association", [], ListenerArns=refs("Production", "Test", "Plain")))
    aws.settle()
    assert "DeleteRule" in site.writes and aws.cloud.snapshot() == before


def test_it_waits_for_a_shifting_deployment_and_at_its_deadline_names_it(aws, bare):
    site = bare(aws)
    deployment = site.start_deployment(deploymentConfigName=CANARY)
    assert deployment.id in site.failed_update(Association=like("Association", ServiceTimeout=30, **ON_PLAIN))
    assert site.writes == []

    aws.clock.advance(14 * 60)
    site.update(Association=like("Association", **ON_PLAIN))
    assert deployment.waiting_for == "TERMINATION_WAIT"
    assert site.weights(site.rules("Plain")[50000]) == {"green": 1, "blue": 0}


def test_delete_waits_for_a_shifting_deployment(aws, bare):
    site = bare(aws)
    site.update(Association=like("Association", ListenerArns=refs("Plain", "Production")))
    deployment = site.start_deployment(deploymentConfigName=CANARY)
    aws.clock.advance(14 * 60)
    waits = []
    for operation in ("DeleteRule", "ModifyRule", "ModifyListener"):
        aws.gateway.inject(
            "before", operation, always=True, run=lambda _: waits.append(deployment.waiting_for)
        )
    site.update(Association=None)
    assert set(waits) == {"TERMINATION_WAIT"}
    assert list(site.weights("Production")) == ["green"] and site.rules("Plain") == {}


def test_a_rollback_does_not_fail_for_a_deployment_that_outlasts_it(bare):
    site = bare()
    site.update(Association=like("Association", ServiceTimeout=30, **ON_PLAIN))
    deployment = site.start_deployment(deploymentConfigName=CANARY)
    site.aws.cloud.call("elbv2", "DeleteRule", RuleArn=site.rules("Plain")[50000])
    assert deployment.id in site.failed_update(Association={"Priority": 7})
    assert deployment.id in site.warnings("Association")


@pytest.mark.parametrize("event", ["Create", "Delete"])
def test_a_write_that_undoes_a_deployment_is_corrected(aws, bare, event):
    site = bare(aws)
    if event == "Delete":
        site.update(Association=like("Association"))
    aws.gateway.inject("before", "ModifyListener", run=lambda _: site.start_deployment())
    site.update(Association=like("Association") if event == "Create" else None)
    assert site.traffic("Production") == site.traffic("Test") == {"green": 100}
    aws.cloud.settle(aws.clock.advance)
    site.deploy()


@pytest.mark.parametrize("event", ["Create", "Delete"])
def test_such_a_write_is_corrected_even_when_the_request_then_fails(bare, event):
    site = bare(Rule=rule("Production", 1, forward(Blue=1)))
    if event == "Delete":
        site.update(Association=like("Association"))
    denials = []

    def overtake(_):
        site.start_deployment()
        denials.append(site.aws.gateway.inject("deny", "DescribeRules"))

    site.aws.gateway.inject("before", "ModifyRule", run=overtake)
    site.start_update(Association=like("Association") if event == "Create" else None)
    site.stack.wait()
    assert denials[0].fired and site.traffic("Rule") == site.traffic() == {"green": 100}


def test_the_rollback_of_a_create_leaves_the_templates_own_idle_entry(make_aws):
    both = {"DefaultActions": forward(Blue=1, Green=0)}
    site = ExistingStack(make_aws(), Association=None, Group=None, Production=both, Test=both)
    site.aws.cloudformation.fail_after("Association")
    site.failed_update(Association=like("Association"))
    assert site.weights("Production") == ATTACHED


@pytest.mark.parametrize("held_by", ["approval", "health checks"])
def test_deleting_the_stack_stops_a_deployment_that_would_hold_it_for_hours(aws, held_by):
    ready = {"DeploymentReadyOption": {"ActionOnTimeout": "STOP_DEPLOYMENT", "WaitTimeInMinutes": 240}}
    site = ExistingStack(aws, Group={"BlueGreenDeploymentConfiguration": ready})
    if held_by == "health checks":
        aws.cloud.ecs.fail_health_checks("web:2")
    deployment = start_release(aws, "shop", site.group.name, "web:2", port=3000)
    for _ in range(12):
        aws.cloud.tick()
    began = aws.clock.now()
    site.delete()
    assert aws.cloud.codedeploy.deployments[deployment].status == "Stopped"
    assert aws.clock.now() - began < 600


@pytest.mark.parametrize(
    "group", [NATIVE_GROUP, like("Group") | {"DeletionPolicy": "Retain"}], ids=["native", "ours"]
)
def test_deleting_the_stack_lets_the_canary_of_a_retained_group_finish(make_aws, group):
    aws = make_aws()
    site = ExistingStack(aws, Group=group)
    site.start_deployment(deploymentConfigName=CANARY)
    site.stack.delete()
    assert not aws.gateway.calls("StopDeployment")
