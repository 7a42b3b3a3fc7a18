"""The CodeDeploy model really deploys, and the traffic invariant can fail."""

from contextlib import suppress
from dataclasses import replace

import pytest

from harness.small_world import GROUP, World, forward
from localaws.errors import AwsError
from localaws.switches import FLIPPED, PRESETS, USUAL, Switches

ALL_AT_ONCE = "CodeDeployDefault.ECSAllAtOnce"
CANARY = "CodeDeployDefault.ECSCanary10Percent5Minutes"


@pytest.fixture(params=PRESETS)
def world(request):
    world = World(PRESETS[request.param])
    yield world
    assert world.cloud.breaches == []


def test_deployments_alternate_the_groups_and_move_rules_too(world):
    rule = world.rule(1, forward({world.blue: 1}))
    world.create_group()
    for revision, name in ((2, "green"), (3, "blue"), (4, "green")):
        deployment = world.deploy(f"v{revision}")
        assert world.deployment(deployment)["status"] == "Succeeded"
        assert world.cloud.traffic(world.production) == world.cloud.traffic(rule) == {name: 100}
        assert world.cloud.serving(world.production) == {f"web:{revision}"}
        assert [each["externalId"] for each in world.service()["taskSets"]] == [deployment]
    old_group_stays = world.blue in world.cloud.elbv2.route(rule).weights()
    assert old_group_stays == world.cloud.switches.weighted_after_shift


def test_an_ordinary_deployment_takes_five_polls(world):
    world.create_group().rule(1, forward({world.blue: 1, world.green: 0}))
    deployment = world.cloud.start_deployment("app", "web", world.task_definition("v2"))
    statuses = []
    for _ in range(6):
        statuses.append(world.deployment(deployment)["status"])
        world.cloud.tick()
    assert statuses == ["Created", *["InProgress"] * 4, "Succeeded"]


def test_the_group_is_busy_through_the_termination_wait(world):
    deployment = world.create_group(wait=2880).deploy("v2")
    info = world.deployment(deployment)
    target = world.codedeploy("GetDeploymentTarget", deploymentId=deployment, targetId="main:web")
    assert (info["status"], target["deploymentTarget"]["ecsTarget"]["status"]) == ("InProgress", "Succeeded")
    assert info["instanceTerminationWaitTimeStarted"] == world.cloud.switches.termination_flag_turns_true
    with pytest.raises(AwsError, match=f"already has an active Deployment '{deployment}'"):
        world.deploy("v3")
    world.codedeploy("ContinueDeployment", deploymentId=deployment, deploymentWaitType="TERMINATION_WAIT")
    world.cloud.settle()
    assert world.deployment(deployment)["status"] == "Succeeded"


def test_a_canary_follows_the_clock(world):
    world.create_group().deploy("v2", deploymentConfigName=CANARY)
    world.advance(299)
    world.cloud.settle()
    assert world.cloud.traffic(world.production) == {"blue": 90, "green": 10}
    world.advance(1)
    world.cloud.settle()
    assert world.cloud.traffic(world.production) == {"green": 100}


def test_test_traffic_moves_before_approval_and_an_unapproved_deployment_stops(world):
    test = world.listener(8080, world.blue)
    deployment = world.create_group(approval=30, test=test).deploy("v2")
    assert world.deployment(deployment)["status"] == "Ready"
    assert (world.cloud.serving(test), world.cloud.serving(world.production)) == ({"web:2"}, {"web:1"})
    world.cloud.settle(world.advance)
    assert world.deployment(deployment)["status"] == "Stopped"


@pytest.mark.parametrize("timing", ["at_once", "late", "never"])
def test_a_stop_with_rollback_restores_blue(timing):
    world = World(replace(FLIPPED, rollback_appears=timing, task_sets_reported="always")).create_group(
        wait=60
    )
    before = world.cloud.snapshot()
    deployment = world.deploy("v2")
    assert world.cloud.snapshot() != before
    world.codedeploy("StopDeployment", deploymentId=deployment, autoRollbackEnabled=True)
    world.cloud.settle()
    assert (world.cloud.snapshot(), world.cloud.breaches) == (before, [])
    rollback = world.deployment(deployment)["rollbackInfo"].get("rollbackDeploymentId")
    assert (rollback and world.deployment(rollback)["creator"]) == (
        None if timing == "never" else "codeDeployRollback"
    )
    with pytest.raises(AwsError, match="already in state ABORTED"):
        world.codedeploy("StopDeployment", deploymentId=deployment)


def test_a_crashing_image_hangs_for_an_hour_and_leaves_stopped_tasks(world):
    world.cloud.ecs.crash_image("bad", exit_code=137)
    deployment = world.create_group().deploy("bad")
    assert world.deployment(deployment)["status"] == "InProgress"
    green = world.service()["taskSets"][0]["id"]
    stopped = world.ecs("ListTasks", cluster="main", startedBy=green, desiredStatus="STOPPED")["taskArns"]
    task = world.ecs("DescribeTasks", cluster="main", tasks=stopped)["tasks"][0]
    assert (task["stopCode"], task["containers"][0]["exitCode"]) == ("EssentialContainerExited", 137)
    world.cloud.settle(world.advance)
    assert world.deployment(deployment)["errorInformation"]["code"] == "TIMEOUT"
    assert world.cloud.serving(world.production) == {"web:1"}


@pytest.mark.parametrize(("attached", "status"), [(False, "Succeeded"), (True, "InProgress")])
def test_only_an_attached_green_is_health_checked_before_the_shift(world, attached, status):
    world.create_group().cloud.ecs.fail_health_checks("sick")
    weights = {world.blue: 1, world.green: 0} if attached else {world.blue: 1}
    world.elbv2("ModifyListener", ListenerArn=world.production, DefaultActions=[forward(weights)])
    assert world.deployment(world.deploy("sick"))["status"] == status


def test_an_alarm_stops_a_deployment_unless_it_is_overridden(world):
    world.create_group().cloud.codedeploy.firing_alarms.add("errors")
    assert "<errors>" in world.deployment(world.deploy("v2"))["errorInformation"]["message"]
    overridden = world.deploy("v3", overrideAlarmConfiguration={"enabled": False, "alarms": []})
    assert world.deployment(overridden)["status"] == "Succeeded"


def test_a_failed_hook_rolls_back(world):
    model = world.create_group().cloud.codedeploy
    model.failing_hooks.add("check")
    revision = model.revision_for("app", "web", world.task_definition("v2"), {"AfterAllowTraffic": "check"})
    deployment = world.codedeploy("CreateDeployment", **GROUP, revision=revision)["deploymentId"]
    world.cloud.settle()
    info = world.deployment(deployment)
    assert info["errorInformation"]["code"] == "HOOK_EXECUTION_FAILURE"
    assert world.cloud.serving(world.production) == {"web:1"}
    stored = world.codedeploy("GetApplicationRevision", applicationName="app", revision=info["revision"])
    assert stored["revision"]["appSpecContent"]["content"] == revision["appSpecContent"]["content"]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"green": 1}, "Primary taskset target group must be behind listener .*listener-rule"),
        ({"blue": 1, "green": 1}, "cannot have non-zero weight"),
        ({"blue": 1, "third": 0}, "Only target group in ECS deployment group"),
    ],
)
def test_one_bad_rule_fails_a_deployment(weights, message):
    world = World().create_group()
    world.rule(1, forward({world.target_group(name, "ip"): weight for name, weight in weights.items()}))
    error = world.deployment(world.deploy("v2"))["errorInformation"]
    assert error["code"] == "ELASTIC_LOAD_BALANCING_INVALID"
    assert all(part in error["message"] for part in message.split(".*"))


def update_group(world, **members):
    world.codedeploy(
        "UpdateDeploymentGroup", applicationName="app", currentDeploymentGroupName="web", **members
    )


@pytest.mark.parametrize(
    ("rewrites", "config", "on_create", "on_update"),
    [
        ("always", ALL_AT_ONCE, True, True),
        ("on_create", ALL_AT_ONCE, True, False),
        ("on_gradual_create", ALL_AT_ONCE, False, False),
        ("on_gradual_create", CANARY, True, False),
    ],
)
def test_writing_the_group_adds_the_idle_group_to_production_routes(rewrites, config, on_create, on_update):
    world = World(Switches(group_write_rewrites=rewrites))
    shapes = {True: {world.blue: 100, world.green: 0}, False: {world.blue: 1}}
    world.create_service()
    world.codedeploy("CreateApplication", applicationName="app", computePlatform="ECS")
    world.codedeploy("CreateDeploymentGroup", **world.group_request(), deploymentConfigName=config)
    assert world.cloud.elbv2.route(world.production).weights() == shapes[on_create]
    rule = world.cloud.elbv2.route(world.rule(1, forward({world.blue: 1})))
    update_group(world, loadBalancerInfo=world.group_request()["loadBalancerInfo"])
    assert rule.weights() == shapes[on_update]


@pytest.mark.parametrize(
    ("switches", "weights", "status"),
    [
        (USUAL, {"green": 1}, "Succeeded"),
        (FLIPPED, {"green": 1}, "Failed"),
        (USUAL, {"blue": 1, "green": 0}, "Succeeded"),
        (Switches(test_listener_may_name_both=False), {"blue": 1, "green": 0}, "Failed"),
        (Switches(test_listener_may_name_both=False), {"blue": 1}, "Succeeded"),
    ],
)
def test_creating_the_group_leaves_the_test_listener_for_a_deployment_to_judge(switches, weights, status):
    world = World(switches)
    world.create_service()
    by_arn = {getattr(world, name): weight for name, weight in weights.items()}
    test = world.listener(8080, world.green, DefaultActions=[forward(by_arn)])
    world.create_group(test=test)
    assert world.cloud.elbv2.route(test).weights() == by_arn
    assert [world.deployment(world.deploy(image))["status"] for image in ("v2", "v3")] == [status] * 2
    assert world.cloud.breaches == []


@pytest.mark.parametrize(
    ("departed", "pair", "status"),
    [("kept", "red", "Failed"), ("dropped", "red", "Succeeded"), ("refused", "green", "Succeeded")],
)
def test_a_group_that_leaves_the_pair_may_stay_behind_and_fail_the_next_deployment(departed, pair, status):
    world = World(Switches(departed_group=departed)).create_group()
    world.target_group("red", "ip")
    info = world.group_request()["loadBalancerInfo"]
    info["targetGroupPairInfoList"][0]["targetGroups"][1] = {"name": "red"}
    with suppress(AwsError):
        update_group(world, loadBalancerInfo=info)
    held = world.codedeploy("GetDeploymentGroup", **GROUP)["deploymentGroupInfo"]["loadBalancerInfo"]
    assert held["targetGroupPairInfoList"][0]["targetGroups"][1] == {"name": pair}
    assert world.deployment(world.deploy("v2"))["status"] == status


def test_a_service_has_one_group(world):
    world.create_group()
    with pytest.raises(AwsError, match="ECSServiceMappingLimitExceededException"):
        world.codedeploy("CreateDeploymentGroup", **world.group_request() | {"deploymentGroupName": "second"})


def test_writing_the_old_group_back_is_a_breach():
    world = World().create_group()
    world.deploy("v2")
    with world.cloud.acting_as("cloudformation"):
        world.elbv2("ModifyListener", ListenerArn=world.production, DefaultActions=[forward({world.blue: 1})])
    assert [(each.actor, each.target_group) for each in world.cloud.breaches] == [("cloudformation", "blue")]
    assert world.cloud.serving(world.production) == set()


def test_emptying_the_live_group_is_a_breach_but_deleting_the_service_is_not():
    world = World().create_group()
    described = world.elbv2("DescribeTargetHealth", TargetGroupArn=world.blue)["TargetHealthDescriptions"]
    world.elbv2(
        "DeregisterTargets", TargetGroupArn=world.blue, Targets=[each["Target"] for each in described]
    )
    assert len(world.cloud.breaches) == 1

    world = World().create_group()
    world.codedeploy("DeleteApplication", applicationName="app")
    world.ecs("DeleteService", cluster="main", service="web", force=True)
    world.ecs("DeleteCluster", cluster="main")
    world.elbv2("DeleteLoadBalancer", LoadBalancerArn=world.balancer)
    world.elbv2("DeleteTargetGroup", TargetGroupArn=world.blue)
    assert (world.cloud.breaches, world.cloud.leftovers()) == ([], [world.green])


@pytest.mark.parametrize(
    ("drops", "left"), [(False, ["authenticate-cognito", "forward"]), (True, ["forward"])]
)
def test_a_rollback_may_drop_a_rules_authentication(drops, left):
    world = World(Switches(rollback_drops_authentication=drops))
    world.production = world.listener(
        443, world.blue, Protocol="HTTPS", Certificates=[{"CertificateArn": "arn:cert"}]
    )
    pool = dict.fromkeys(("UserPoolArn", "UserPoolClientId", "UserPoolDomain"), "pool")
    login = {"Type": "authenticate-cognito", "Order": 1, "AuthenticateCognitoConfig": pool}
    rule = world.cloud.elbv2.route(world.rule(1, login, forward({world.blue: 1}) | {"Order": 2}))
    deployment = world.create_group(wait=60).deploy("v2")
    assert len(rule.actions) == 2
    world.codedeploy("StopDeployment", deploymentId=deployment, autoRollbackEnabled=True)
    world.cloud.settle()
    assert ([each["Type"] for each in rule.actions], world.cloud.traffic(rule.arn)) == (left, {"blue": 100})


def trigger(name, topic, region="us-east-1"):
    arn = f"arn:aws:sns:{region}:111122223333:{topic}"
    return {"triggerName": name, "triggerTargetArn": arn, "triggerEvents": ["DeploymentFailure"]}


@pytest.mark.parametrize(
    ("triggers", "message"),
    [
        ([trigger("chat", "a"), trigger("chat", "b")], "Duplicate Trigger target name"),
        ([trigger("chat", "a"), trigger("mail", "a")], "Duplicate Trigger target arn"),
        ([trigger("chat", "a", "eu-west-1")], "Topic ARN .* is not valid"),
    ],
)
def test_triggers_must_differ_and_be_in_the_region(triggers, message):
    world = World().create_group()
    update_group(world, triggerConfigurations=[trigger("a", "a"), trigger("b", "b")])
    with pytest.raises(AwsError, match=message):
        update_group(world, triggerConfigurations=triggers)


def test_an_approval_needs_time():
    world = World().create_group(approval=30)
    config = world.group_request(approval=30)["blueGreenDeploymentConfiguration"]
    del config["deploymentReadyOption"]["waitTimeInMinutes"]
    with pytest.raises(AwsError, match="STOP_DEPLOYMENT when timeout is set to 0 minutes"):
        update_group(world, blueGreenDeploymentConfiguration=config)


def test_a_service_with_task_sets_has_no_deployments_key():
    assert {"taskSets", "deployments"} & World().create_group().service().keys() == {"taskSets"}
