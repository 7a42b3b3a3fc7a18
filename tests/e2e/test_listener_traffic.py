"""Listeners and rules follow the live group, and no stack update moves traffic."""

import pytest

from e2e.routed_service import (
    ACTIONS,
    EDITS,
    KINDS,
    NOT_FOUND,
    TEMPLATE,
    RoutedService,
    edited,
    forward,
    made_native,
    ref,
    renamed,
    weighted,
    with_login,
)

each_kind = pytest.mark.parametrize("kind", KINDS)
STICKY = {"TargetGroupAttributes": [{"Key": "stickiness.enabled", "Value": "true"}]}


def with_another_rule(template, **properties):
    template["Resources"]["Another"] = dict(template["Resources"]["Rule"])
    return edited(template, Another={"Priority": 20, **properties})


@each_kind
def test_the_native_type_breaks_the_invariant_and_every_later_deployment(aws, kind):
    aws.expect_breaches = True
    site = RoutedService(aws, made_native(edited(), *KINDS)).swap()
    site.edit(kind, **EDITS[kind])
    assert [(each.route, each.target_group) for each in aws.cloud.breaches] == [
        (site.stack.ref(kind), "blue")
    ]
    assert aws.cloud.serving(site.stack.ref(kind)) == set()
    assert site.finish(site.start_deployment()) == "Failed"


@each_kind
def test_after_a_swap_edits_and_their_rollback_leave_traffic_on_the_live_group(aws, kind):
    site = RoutedService(aws).swap()
    before = site.weights(kind)
    site.edit(kind, **EDITS[kind])
    assert site.weights(kind) == before
    assert site.stack.attribute(kind, "LiveTargetGroupArn") == site.stack.ref("Green")
    assert site.stack.attribute(kind, "IdleTargetGroupArn") == site.stack.ref("Blue")

    aws.cloudformation.fail_after(kind)
    assert site.failed_edit(kind, **with_login(kind)) == [f"Modify{kind} {ACTIONS[kind]}"] * 2
    assert site.weights(kind) == {"green": before["green"], "blue": 0}
    assert [action["Type"] for action in site.route(kind).actions] == ["forward"]
    site.swap().delete()


@pytest.mark.parametrize(
    "action",
    [
        forward("Blue"),
        forward("Green"),
        weighted(Blue=30, Green=70),
        {"Type": "FORWARD", "targetgrouparn": "blue"},
    ],
    ids=["first", "second", "both", "by name"],
)
def test_a_forward_to_either_group_is_written_as_live_1_and_idle_0(make_aws, action):
    site = RoutedService(make_aws()).swap()
    site.update(with_another_rule(site.stack.template, Actions=action))
    assert site.weights("Another") == {"green": 1, "blue": 0}


@pytest.mark.parametrize("first", ["Listener", "Test", "together"])
def test_a_new_stack_serves_whichever_listener_comes_first(aws, first):
    template = edited()
    resources = template["Resources"]
    resources["Test"] = dict(resources["Listener"])
    resources["Service"]["DependsOn"].append("Test")
    if first == "together":
        aws.cloudformation.parallel = True
    else:
        resources["Test" if first == "Listener" else "Listener"]["DependsOn"] = first
    del resources["Group"]  # Creating it could put the listeners right, and hide a mistake.
    site = RoutedService(aws, template, Test={"Port": 8443, "DefaultActions": [forward("Green")]})
    for route in ("Listener", "Test", "Rule"):
        assert site.weights(route) == {"blue": 1, "green": 0}
        assert aws.cloud.serving(site.stack.ref(route)) == {"web:1"}


@each_kind
def test_an_update_repairs_an_action_that_points_at_the_empty_group(aws, kind):
    aws.expect_breaches = True
    site = RoutedService(aws).swap()
    site.set_weights(kind, Blue=1)
    assert site.edit(kind, ServiceTimeout=600) == [f"Modify{kind} {ACTIONS[kind]}"]
    assert site.weights(kind) == {"green": 1, "blue": 0}
    assert [breach.actor for breach in aws.cloud.breaches] == ["user"]
    assert "went from blue 1 to green 1, blue 0" in aws.function.log


@each_kind
@pytest.mark.parametrize(("blue", "green", "live"), [(0, 100, "Green"), (80, 20, "Blue")])
def test_weights_that_ecs_set_for_a_service_without_task_sets_are_kept(make_aws, kind, blue, green, live):
    template = edited(Service={"DeploymentController": {"Type": "ECS"}})
    del template["Resources"]["Group"]
    site = RoutedService(make_aws(), template)
    targets = [{"Id": "10.0.9.9", "Port": 80}]
    site.aws.cloud.call("elbv2", "RegisterTargets", TargetGroupArn=site.stack.ref("Green"), Targets=targets)
    for each in KINDS:
        site.set_weights(each, Blue=blue, Green=green)

    assert site.edit(kind, **with_login(kind)) == [f"Modify{kind} {ACTIONS[kind]}"]
    assert site.weights(kind) == {"blue": blue, "green": green}
    assert site.stack.attribute(kind, "LiveTargetGroupArn") == site.stack.ref(live)


def test_a_target_group_with_its_own_stickiness_gets_the_live_group_alone(aws):
    site = RoutedService(aws, Blue=STICKY, Green=STICKY).swap()
    site.update(with_another_rule(edited(site.stack.template, Listener=with_login("Listener"))))
    assert site.weights("Listener") == site.weights("Another") == {"green": 1}
    assert "'Enabled': True" not in str(site.route("Listener").actions)


@pytest.mark.parametrize(("groups", "weights"), [({}, {"blue": 1, "green": 0}), (STICKY, {"blue": 1})])
def test_an_adoption_writes_the_actions_only_to_attach_the_idle_group(make_aws, groups, weights):
    site = RoutedService(make_aws(), Blue=groups, Green=groups)
    site.set_weights("Rule", Blue=1)
    writes = site.update(renamed(site.stack.template, "Rule", "New", AdoptExisting=True))
    assert site.weights("New") == weights
    assert ("ModifyRule Actions" in writes) == ("green" in weights)


def test_group_stickiness_allows_weights_and_is_reset_when_removed(make_aws):
    stickiness = {"Enabled": True, "DurationSeconds": 60}
    site = RoutedService(make_aws(), Blue=STICKY, Green=STICKY)
    site.edit("Rule", Actions=[weighted(stickiness, Blue=1)])
    assert site.weights("Rule") == {"blue": 1, "green": 0}
    assert site.route("Rule").actions[0]["ForwardConfig"]["TargetGroupStickinessConfig"] == stickiness
    assert site.edit("Rule", ServiceTimeout=600) == []

    site.edit("Rule", Actions=[forward()])
    assert site.weights("Rule") == {"blue": 1}
    assert not site.route("Rule").actions[0]["ForwardConfig"]["TargetGroupStickinessConfig"]["Enabled"]


def test_beside_a_third_group_the_live_one_gets_the_whole_share_of_the_pair(make_aws):
    site = RoutedService(make_aws()).swap()
    groups = [{"TargetGroupArn": "blue", "Weight": 9}, {"TargetGroupArn": "spare", "Weight": 1}]
    site.edit("Rule", Actions=[{"Type": "forward", "ForwardConfig": {"TargetGroups": groups}}])
    assert site.weights("Rule") == {"green": 9, "blue": 0, "spare": 1}
    assert site.edit("Rule", ServiceTimeout=600) == []

    site.edit("Rule", Actions=[weighted(Blue=600, Green=600, Spare=100)])
    assert site.weights("Rule") == {"green": 999, "blue": 0, "spare": 83}
    assert site.edit("Rule", ServiceTimeout=700) == []


@each_kind
def test_a_maintenance_page_goes_back_to_whichever_group_is_live_by_then(aws, kind):
    site = RoutedService(aws)
    site.edit(kind, **{ACTIONS[kind]: [NOT_FOUND]})
    assert site.traffic(kind) == {}
    site.swap().edit(kind, **{ACTIONS[kind]: [forward("Blue")]})
    assert site.weights(kind) == {"green": 1, "blue": 0}


@each_kind
def test_a_new_pair_may_replace_the_idle_group_but_never_the_live_one(aws, kind):
    site = RoutedService(aws).swap()
    assert site.failed_edit(kind, TargetGroupArns=[ref("Blue"), ref("Spare")]) == []
    assert "green has both traffic and targets" in site.stack.reason(kind)

    site.edit(kind, TargetGroupArns=[ref("Spare"), ref("Green")], **{ACTIONS[kind]: [forward("Spare")]})
    assert site.traffic(kind) == {"green": 100} and site.weights(kind).keys() == {"green", "spare"}


@each_kind
def test_during_a_canary_only_a_write_of_the_actions_waits(aws, kind):
    site = RoutedService(aws)
    deployment = site.start_canary()
    site.edit(kind, **EDITS[kind])
    assert site.traffic(kind) == {"blue": 90, "green": 10}

    site.edit(kind, **with_login(kind))
    assert f"Waiting for deployment {deployment}" in aws.function.log
    assert site.traffic(kind) == {"green": 100}
    assert aws.cloud.codedeploy.deployment(deployment).waiting_for == "TERMINATION_WAIT"


def test_a_rule_is_made_or_deleted_only_after_the_shift(aws):
    site = RoutedService(aws)
    deployment = site.start_canary()
    site.update(with_another_rule(site.stack.template))
    assert site.weights("Another") == {"green": 1, "blue": 0}

    site.finish(deployment)
    site.start_canary()
    assert site.update(edited(TEMPLATE)) == ["DeleteRule"]
    assert site.traffic("Rule") == {"blue": 100}


def test_an_action_that_leaves_the_pair_alone_never_waits(make_aws):
    site = RoutedService(make_aws())
    site.start_canary()
    site.update(with_another_rule(site.stack.template, Actions=[NOT_FOUND]))
    site.edit("Another", Actions=[forward("Spare")])
    site.update(edited(TEMPLATE))
    assert site.traffic("Rule") == {"blue": 90, "green": 10}


@each_kind
@pytest.mark.parametrize("before", [None, "old-s3cret"], ids=["new login", "new secret"])
def test_at_its_deadline_the_wait_fails_names_the_deployment_and_rolls_back(make_aws, kind, before):
    site = RoutedService(
        make_aws(), **{kind: {"ServiceTimeout": 20, **(with_login(kind, before) if before else {})}}
    )
    deployment = site.start_canary()
    assert site.failed_edit(kind, **with_login(kind)) == []
    assert deployment in site.stack.reason(kind)
    assert site.traffic(kind) == {"blue": 90, "green": 10}


def test_an_update_that_is_cancelled_while_it_waits_never_writes(aws):
    site = RoutedService(aws)
    deployment = site.start_canary()
    aws.clock.after(10, site.stack.cancel)
    site.failed_edit("Rule", **with_login("Rule"))
    aws.settle()
    assert site.finish(deployment) == "Succeeded"
    assert aws.gateway.calls("ModifyRule") == []


@pytest.mark.parametrize("operation", ["ModifyListener", "ModifyRule", "CreateRule"])
def test_a_write_that_a_deployment_overtakes_is_corrected(aws, operation):
    site = RoutedService(aws)
    aws.gateway.inject("before", operation, run=lambda _: site.start_deployment())
    if operation == "CreateRule":
        route = "Another"
        site.update(with_another_rule(site.stack.template))
    else:
        route = operation.removeprefix("Modify")
        site.edit(route, **with_login(route))
        assert site.secret(route)
    assert site.weights(route) == {"green": 1, "blue": 0}
    assert "is corrected" in aws.function.log
    aws.cloud.settle(aws.clock.advance)
    site.swap()


def test_an_overtaken_write_is_corrected_even_if_the_update_then_fails(aws):
    site = RoutedService(aws)

    def overtake(_):
        site.start_deployment()
        aws.gateway.inject("deny", "DescribeServices")

    aws.gateway.inject("before", "ModifyRule", run=overtake)
    site.failed_edit("Rule", **with_login("Rule"))
    assert site.traffic("Rule") == {"green": 100}


@pytest.mark.parametrize("outcome", ["green", "blue"])
def test_a_write_into_a_canary_that_has_just_begun_ends_where_the_deployment_does(aws, outcome):
    site = RoutedService(aws)

    def begin(_):
        deployment = site.start_canary()
        if outcome == "blue":
            aws.cloud.call("codedeploy", "StopDeployment", deploymentId=deployment, autoRollbackEnabled=True)

    aws.gateway.inject("before", "ModifyRule", run=begin)
    site.edit("Rule", **with_login("Rule"))
    assert site.traffic("Rule") == site.traffic("Listener") == {outcome: 100}
