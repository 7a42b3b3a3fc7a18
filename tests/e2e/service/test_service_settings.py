"""Updates that write settings: what is sent, what is left alone, and what a rollback restores."""

import pytest

from e2e.service.shop import CANARY, DONE, ROLLED_BACK, deployment, starts_in, tags
from localaws.stack.options import Options
from localaws.switches import Switches

SPREAD = {"Type": "spread", "Field": "instanceId"}
BINPACK = {"Type": "binpack", "Field": "memory"}
SETTINGS = [
    ({"DesiredCount": 3}, {"desiredCount": 3}),
    ({"HealthCheckGracePeriodSeconds": 90}, {"healthCheckGracePeriodSeconds": 90}),
    ({"HealthCheckGracePeriodSeconds": None}, {"healthCheckGracePeriodSeconds": 0}),
    (
        {"DeploymentConfiguration": {"MinimumHealthyPercent": 50}},
        {"deploymentConfiguration": {"maximumPercent": 200, "minimumHealthyPercent": 50}},
    ),
    ({"AvailabilityZoneRebalancing": "DISABLED"}, {"availabilityZoneRebalancing": "DISABLED"}),
]
FOR_NEW_TASKS = [
    ({"EnableExecuteCommand": True}, {"enableExecuteCommand": True}),
    ({"EnableECSManagedTags": True}, {"enableECSManagedTags": True}),
    ({"PropagateTags": "SERVICE"}, {"propagateTags": "SERVICE"}),
    (
        {"PlacementConstraints": [{"Type": "distinctInstance"}]},
        {"placementConstraints": [{"type": "distinctInstance"}]},
    ),
    ({"PlacementConstraints": None}, {"placementConstraints": []}),
    (
        {"PlacementStrategies": [SPREAD, BINPACK]},
        {
            "placementStrategy": [
                {"type": "spread", "field": "instanceId"},
                {"type": "binpack", "field": "memory"},
            ]
        },
    ),
    (
        {"PlacementStrategies": [BINPACK, SPREAD]},
        {
            "placementStrategy": [
                {"type": "binpack", "field": "memory"},
                {"type": "spread", "field": "instanceId"},
            ]
        },
    ),
]


def test_a_setting_is_written_alone_in_at_most_ten_calls_and_restarts_nothing(either_shop):
    shop = either_shop.apply(tags(stage="test"))
    shop.run_pipeline("web:pipeline")
    tasks = shop.tasks
    for edit, sent in SETTINGS:
        shop.apply(edit)
        assert (shop.updates, shop.writes, shop.warnings) == ([sent], ["UpdateService"], "")
        assert len(shop.calls) <= 10

    shop.apply(tags(team="shop") | {"DesiredCount": 4})
    assert shop.writes == ["TagResource", "UntagResource", "UpdateService"] and len(shop.calls) <= 10
    assert (shop.tasks[:2], shop.serving) == (tasks, {"web:pipeline"})


def test_a_setting_for_new_tasks_is_written_and_then_deployed_with_what_is_live(shop):
    shop.move_to_ec2(instances=2)
    shop.apply({"DesiredCount": 1}).run_pipeline("web:pipeline")
    for edit, sent in FOR_NEW_TASKS:
        shop.apply(edit)
        assert (shop.updates, shop.writes) == ([sent], ["UpdateService", "CreateDeployment"])
        assert sent.items() <= shop.tasks[0].service_settings.items()
        assert shop.serving == {"web:pipeline"}
        shop.sit_out()


@pytest.mark.parametrize(
    "edit",
    [{"EnableExecuteCommand": True}, {"AvailabilityZoneRebalancing": "DISABLED"}],
    ids=lambda edit: next(iter(edit)),
)
def test_a_setting_that_ecs_may_refuse_is_explained_and_holds_up_no_other(make_shop, edit):
    shop = make_shop(Switches(execute_command_is_updatable=False, rebalancing_is_updatable=False)).apply()
    assert shop.attempt(edit) == ROLLED_BACK
    assert f"ECS may not allow {next(iter(edit))} to change" in shop.reason
    assert shop.writes == ["UpdateService"]
    assert len(shop.apply({"DesiredCount": 3}).tasks) == 3


def test_where_it_started_changes_nothing(shop):
    shop.apply().apply(starts_in("Green"))
    assert (shop.writes, shop.warnings, shop.serving) == ([], "", {"web:1"})


def test_what_ecs_cannot_change_is_refused_with_the_way_to_do_it(shop):
    shop.apply()
    registry = {"RegistryArn": "arn:aws:servicediscovery:us-east-1:111122223333:service/srv-1"}
    for edit in (
        {"ServiceRegistries": [registry]},
        {"Role": "ecs"},
        {"LaunchType": "EC2"},
        {"LaunchType": None},
    ):
        reason = shop.refusal(edit | {"DesiredCount": 3})
        assert f"ECS cannot change the {next(iter(edit))}" in reason and "another ServiceName" in reason
    assert "SchedulingStrategy" in shop.refusal({"SchedulingStrategy": "DAEMON"})


def test_the_count_is_sent_only_when_the_template_changes_it(shop):
    shop.apply().scale(5)
    for edit in (
        {"HealthCheckGracePeriodSeconds": 30},
        {"EnableExecuteCommand": True},
        {"DesiredCount": None},
    ):
        assert len(shop.apply(edit).tasks) == 5
    assert len(shop.apply({"DesiredCount": 3}).tasks) == 3


def test_the_count_waits_for_a_shift_to_end_but_other_settings_do_not(either_shop):
    shop = either_shop.apply()
    canary = shop.start_pipeline("web:pipeline", deploymentConfigName=CANARY)
    shop.apply({"HealthCheckGracePeriodSeconds": 30})
    assert canary.green_percent == 10

    shifted = []
    shop.aws.gateway.inject("before", "UpdateService", run=lambda _: shifted.append(canary.green_percent))
    assert shop.attempt({"DesiredCount": 3}) == DONE
    assert shifted == [100]


def test_a_rollback_restores_only_the_settings_that_the_update_changed(shop):
    def at_the_console(event):
        if event.status == "UPDATE_ROLLBACK_IN_PROGRESS":
            shop.cloud.call("ecs", "UpdateService", cluster="main", service="web", propagateTags="SERVICE")

    before = dict(shop.apply(tags(stage="test")).service.tags)
    shop.aws.cloudformation.on_event = at_the_console
    shop.roll_back({"DesiredCount": 3, "HealthCheckGracePeriodSeconds": 30} | tags(team="shop"))
    assert shop.updates[1:] == [{"desiredCount": 2, "healthCheckGracePeriodSeconds": 0}]
    assert shop.service.tags == before


def test_a_rollback_leaves_a_count_that_auto_scaling_has_changed_since(shop):
    shop.apply()
    shop.aws.gateway.inject("after", "UpdateService", run=lambda _: shop.scale(7))
    shop.roll_back({"DesiredCount": 3})
    assert shop.service.desired_count == 7


def test_a_rollback_says_that_it_has_no_earlier_count_to_go_back_to(shop):
    shop.apply({"DesiredCount": None}).roll_back({"DesiredCount": 3})
    assert "no DesiredCount" in shop.aws.requests[-1].answer.data["Warnings"]


def test_a_rollback_stops_its_canary_before_it_restores_the_count(either_shop):
    shop, shifted = either_shop.apply(), []
    shop.start({"DesiredCount": 3} | deployment(DeploymentConfigName=CANARY, WaitFor="None"), Image="web:2")
    shop.aws.cloudformation.fail_after("Service")
    shop.aws.gateway.inject(
        "before", "UpdateService", nth=2, run=lambda _: shifted.append(shop.deployments[0].status)
    )
    assert shop.finish() == ROLLED_BACK
    assert (shifted, shop.service.desired_count, shop.serving) == (["Stopped"], 2, {"web:1"})


def test_the_retry_of_an_update_that_was_not_rolled_back_says_what_it_leaves(make_shop):
    shop = make_shop(Switches(failed_custom_resource_rolls_back=False))
    shop.stack.options = Options(disable_rollback=True)
    assert shop.apply().attempt({"DesiredCount": 3, "LaunchType": "EC2"}) == "UPDATE_FAILED"
    event = shop.aws.requests[-1].event
    properties = event["ResourceProperties"]
    details = {
        "old": properties,
        "physical_id": shop.service.arn,
        "logical_id": "Service",
        "stack": shop.stack,
    }
    warnings = shop.aws.send("Update", event["ResourceType"], properties, **details).data["Warnings"]
    assert "keeps its count of 2" in warnings and "cannot change: LaunchType" in warnings


def test_a_rollback_is_not_fooled_by_a_read_from_before_the_update(shop):
    def lag(event):
        if event.status == "UPDATE_ROLLBACK_IN_PROGRESS":
            shop.aws.gateway.lag(10, "DescribeServices")

    shop.apply().aws.gateway.remember()
    shop.aws.cloudformation.on_event = lag
    shop.roll_back({"DesiredCount": 3})
    assert any(call.was_stale for call in shop.calls) and shop.service.desired_count == 2
