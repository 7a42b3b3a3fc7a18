"""Updates that deploy, those that leave that to a pipeline, and their rollbacks."""

import pytest

from e2e.service.shop import DONE, ROLLED_BACK, deployment, ref, starts_in

SPOT = {"LaunchType": None, "CapacityProviderStrategy": [{"CapacityProvider": "FARGATE_SPOT", "Weight": 1}]}


def network(group):
    return {
        "NetworkConfiguration": {
            "AwsvpcConfiguration": {"Subnets": ref("SubnetIds"), "SecurityGroups": [group]}
        }
    }


def nonce(value, enabled=True):
    return {"ForceNewDeployment": {"EnableForceNewDeployment": enabled, "ForceNewDeploymentNonce": value}}


def test_each_part_of_the_release_is_deployed_and_keeps_a_pipelines_image(either_shop):
    shop = either_shop.apply()
    shop.run_pipeline("web:pipeline")
    for edit, shown in (
        (network("sg-0b"), "sg-0b"),
        ({"PlatformVersion": "1.3.0"}, "1.3.0"),
        ({"PlatformVersion": None}, "1.4.0"),
        (starts_in("Blue", port=8080), "8080"),
        (SPOT, "FARGATE_SPOT"),
        (nonce("first"), "FARGATE_SPOT"),
    ):
        earlier = len(shop.deployments)
        shop.apply(edit).sit_out()
        assert (len(shop.deployments), shop.updates) == (earlier + 1, []), edit
        assert shown in str(shop.service.primary.settings)
        assert shop.serving == {"web:pipeline"}

    assert "LaunchType" in shop.refusal({"LaunchType": "FARGATE", "CapacityProviderStrategy": None})
    assert "the live one stays" in shop.apply({"CapacityProviderStrategy": None}).warnings


def test_a_nonce_that_is_switched_off_deploys_nothing(shop):
    shop.apply(nonce("first", enabled=False)).apply(nonce("second", enabled=False))
    assert shop.writes == []


def test_an_edited_task_definition_keeps_the_live_image_unless_told_otherwise(shop):
    shop.apply().run_pipeline("web:pipeline")
    shop.apply(LogLevel="debug")
    assert (shop.serving, shop.warnings) == ({"web:pipeline"}, "")
    assert shop.service.primary.definition.containers[0]["environment"][0]["value"] == "debug"
    assert shop.apply(deployment(LiveImages="Replace"), LogLevel="info").serving == {"web:1"}


def test_settings_for_new_tasks_and_a_release_make_one_deployment_after_the_settings(shop):
    shop.apply().apply({"EnableExecuteCommand": True} | network("sg-0b") | nonce("first"), Image="web:2")
    assert (shop.writes, shop.serving) == (["UpdateService", "CreateDeployment"], {"web:2"})


def test_a_release_that_cannot_work_is_refused_before_the_settings_are_written(shop):
    shop.apply()
    for edit, cause in (({"TaskDefinition": "web:99"}, "web:99"), (starts_in("Blue", port=81), "port 81")):
        assert cause in shop.refusal(edit | {"DesiredCount": 3})


def test_a_deployment_needs_its_group_from_an_earlier_update(shop):
    group = shop.resources.pop("Group")
    shop.apply().apply({"DesiredCount": 3})
    shop.resources["Group"] = group
    assert "add it in an update of its own" in shop.refusal({"DesiredCount": 4}, Image="web:2")

    shop.resources["Group"] = group
    name = shop.apply().stack.ref("Group")
    assert "no deployment group other" in shop.refusal(deployment(DeploymentGroupName="other"), Image="web:2")
    assert shop.apply(deployment(DeploymentGroupName=name), Image="web:2").serving == {"web:2"}


def test_without_deployment_nothing_is_deployed_and_a_warning_says_so(either_shop):
    shop = either_shop.apply({"Deployment": None})
    shop.apply(Image="web:2")
    assert (shop.writes, shop.serving) == ([], {"web:1"}) and "It is not live" in shop.warnings
    shop.apply({"EnableExecuteCommand": True})
    assert shop.writes == ["UpdateService"] and "from the next release" in shop.warnings

    shop.run_pipeline("web:pipeline")
    shop.apply({"DesiredCount": 3})
    assert (shop.warnings, shop.attributes["LiveTargetGroupArn"]) == ("", shop.stack.ref("Green"))
    assert all(task.service_settings["enableExecuteCommand"] for task in shop.tasks)


def test_a_separate_deployment_resource_can_make_the_releases(shop):
    properties = {
        "ServiceToken": shop.aws.service_token,
        "ApplicationName": ref("Application"),
        "DeploymentGroupName": ref("Group"),
        "TaskDefinition": ref("TaskDefinition"),
    }
    shop.resources["Release"] = {"Type": "Custom::EcsDeployment", "Properties": properties}
    shop.apply({"Deployment": None}).apply({"DesiredCount": 3}, Image="web:2")
    assert (shop.serving, len(shop.tasks), len(shop.deployments)) == ({"web:2"}, 3, 1)


def test_a_release_that_crashes_fails_with_its_cause_and_the_settings_go_back(either_shop):
    shop = either_shop.apply()
    shop.cloud.ecs.crash_image("web:2", exit_code=137)
    assert shop.attempt({"DesiredCount": 3, "EnableExecuteCommand": True}, Image="web:2") == ROLLED_BACK
    assert "exit code 137" in shop.reason
    assert shop.updates[1:] == [{"desiredCount": 2, "enableExecuteCommand": False}]
    assert (shop.serving, len(shop.deployments)) == ({"web:1"}, 1)


@pytest.mark.parametrize(("minutes", "last_write"), [(5, "StopDeployment"), (0, "CreateDeployment")])
def test_a_rollback_restores_the_settings_and_then_what_ran_before(either_shop, minutes, last_write):
    shop = either_shop.apply(TerminationWaitMinutes=minutes)
    shop.run_pipeline("web:pipeline")
    for parameters in ({"Image": "web:2"}, {}):
        shop.roll_back({"EnableExecuteCommand": True}, **parameters)
        assert shop.writes[-2:] == ["UpdateService", last_write]
        shop.sit_out()
        assert shop.serving == {"web:pipeline"}
        assert not any(task.service_settings["enableExecuteCommand"] for task in shop.tasks)


def test_the_rollback_of_a_setting_leaves_a_pipelines_release(shop):
    shop.apply().run_pipeline("web:pipeline")
    shop.roll_back({"DesiredCount": 3})
    assert (shop.writes, shop.serving) == (["UpdateService"] * 2, {"web:pipeline"})


def test_a_rollback_cannot_go_back_to_a_launch_type_and_says_so(either_shop):
    shop = either_shop.apply(TerminationWaitMinutes=0)
    shop.roll_back(SPOT, Image="web:2")
    assert "CapacityProviderStrategy" in shop.aws.requests[-1].answer.data["Warnings"]
    assert shop.serving == {"web:1"} and "FARGATE_SPOT" in str(shop.service.primary.settings)
    assert shop.attempt({"DesiredCount": 3}, Image="web:3") == DONE


@pytest.mark.parametrize("minutes", [5, 0])
def test_the_rollback_of_the_update_that_added_deployment_takes_its_release_back(shop, minutes):
    shop.apply({"Deployment": None}, TerminationWaitMinutes=minutes).run_pipeline("web:pipeline")
    shop.roll_back(deployment(), Image="web:2")
    assert "CreateDeployment" in shop.writes and shop.serving == {"web:pipeline"}
