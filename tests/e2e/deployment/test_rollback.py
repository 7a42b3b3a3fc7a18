"""Whatever goes wrong, the stack ends rolled back with the earlier release serving, and says why."""

from dataclasses import replace

import pytest

from e2e.deployment.releases import APPROVAL, CANARY, Releases
from localaws.switches import FLIPPED, USUAL

ALARMED = {"AlarmConfiguration": {"Enabled": True, "Alarms": [{"Name": "errors"}]}}
ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


@pytest.fixture(params=["careful group", "bare group"])
def site(aws, request):
    """The bare group has no auto-rollback and no termination wait."""
    bare = request.param == "bare group"
    group = ALARMED | ({"AutoRollbackConfiguration": None} if bare else {})
    return Releases(aws, edits={"DeploymentGroup": group}, TerminationWaitMinutes=0 if bare else 60)


def assert_restored(site, image="web:1"):
    assert (site.stack.status, site.serving) == (ROLLED_BACK, {image})
    site.sit_out()
    assert site.serving == {image}
    assert site.update(Image="web:good") == "UPDATE_COMPLETE"


def test_a_crashing_image_is_reported_with_its_exit_code_without_a_timeout(aws, site):
    aws.cloud.ecs.crash_image("web:2", exit_code=137)
    began = aws.clock.now()
    site.update(Image="web:2")
    assert "container web ended with exit code 137" in site.reason
    assert aws.clock.now() - began < 60
    assert_restored(site)


def test_an_alarm_in_mid_canary(aws, site):
    site.when_shifted(10, lambda: aws.cloud.codedeploy.firing_alarms.add("errors"))
    site.update({"Deployment": {"DeploymentConfigName": CANARY}}, Image="web:2")
    assert "Activated alarms: <errors>" in site.reason
    aws.cloud.codedeploy.firing_alarms.clear()
    assert_restored(site)


@pytest.mark.parametrize("event", ["BeforeInstall", "AfterAllowTestTraffic", "AfterAllowTraffic"])
def test_a_failed_hook(aws, site, event):
    aws.cloud.codedeploy.failing_hooks.add("smoke-test")
    site.update({"Deployment": {"Hooks": {event: "smoke-test"}}}, Image="web:2")
    assert f"The {event} hook smoke-test failed" in site.reason
    assert_restored(site)


def detach_green(site):
    """It is then checked only after the shift."""
    actions = [{"Type": "forward", "TargetGroupArn": site.stack.ref("BlueTargetGroup")}]
    for listener in ("ProductionListener", "TestListener"):
        site.cloud.call(
            "elbv2", "ModifyListener", ListenerArn=site.stack.ref(listener), DefaultActions=actions
        )


def test_unhealthy_targets_after_an_all_at_once_shift(aws, site):
    detach_green(site)
    aws.cloud.ecs.fail_health_checks("web:2")
    site.update(Image="web:2")
    assert "health check" in site.reason
    assert site.deployments[0].termination_wait_started
    assert_restored(site)


def test_a_timeout(aws, site):
    aws.cloud.codedeploy.silent_hooks.add("slow")
    site.update({"Deployment": {"Hooks": {"AfterInstall": "slow"}, "TimeoutMinutes": 3}}, Image="web:2")
    assert "Timed out after 3 minutes" in site.reason
    assert "AfterInstall" in site.reason
    assert_restored(site)


def test_without_a_limit_on_failed_tasks_the_timeout_still_names_the_crash(aws, site):
    aws.cloud.ecs.crash_image("web:2", exit_code=3)
    site.update({"Deployment": {"MaxFailedTasks": 0, "TimeoutMinutes": 1}}, Image="web:2")
    assert "exit code 3" in site.reason
    assert "Timed out" in site.reason
    assert_restored(site)


def test_a_cancelled_update(site):
    site.when_shifted(10, site.stack.cancel)
    site.update({"Deployment": {"DeploymentConfigName": CANARY}}, Image="web:2")
    assert len(site.deployments) == 1
    assert_restored(site)


def test_a_later_resource_that_fails(aws, site):
    aws.cloudformation.fail_after("Deployment")
    site.update(Image="web:2")
    assert site.attribute("TaskDefinitionArn") == site.stack.ref("TaskDefinition")
    assert_restored(site)


def test_a_killed_worker(aws, site):
    aws.gateway.inject("after", "GetDeploymentTarget", run=lambda _: aws.function.kill_worker())
    site.update(Image="web:2")
    assert "killed by signal 9" in site.reason
    assert_restored(site)


@pytest.mark.parametrize("operation", ["CreateDeployment", "ListDeployments", "GetDeploymentTarget"])
def test_a_missing_permission(aws, operation):
    site = Releases(aws)
    aws.gateway.inject("deny", operation, always=True)
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    assert f"codedeploy:{operation}" in site.reason


def test_a_firing_alarm_does_not_block_the_restoring_deployment(aws):
    site = Releases(aws, edits={"DeploymentGroup": ALARMED}, TerminationWaitMinutes=0)
    aws.cloudformation.fail_after("Deployment")
    aws.clock.when(
        lambda: any(each.status == "Succeeded" for each in site.deployments),
        lambda: aws.cloud.codedeploy.firing_alarms.add("errors"),
    )
    assert (site.update({"Deployment": {"WaitFor": "Succeeded"}}, Image="web:2"), site.serving) == (
        ROLLED_BACK,
        {"web:1"},
    )
    assert len(site.deployments) == 2


def test_the_restored_release_has_the_settings_of_its_own_appspec(aws):
    site = Releases(aws, TerminationWaitMinutes=0)
    site.update(Image="web:2", ExtraSecurityGroupId="sg-0aaa")
    site.update({"Deployment": {"NetworkConfiguration": None}})
    network = {"AwsvpcConfiguration": {"Subnets": ["subnet-0bbb"], "SecurityGroups": ["sg-0bbb"]}}
    aws.cloudformation.fail_after("Deployment")
    assert (
        site.update({"Deployment": {"NetworkConfiguration": network, "WaitFor": "Succeeded"}}) == ROLLED_BACK
    )
    assert (
        "sg-0aaa"
        in site.service.primary.settings["networkConfiguration"]["awsvpcConfiguration"]["securityGroups"]
    )


@pytest.mark.parametrize("duplicates", ["in turn", "at once"])
def test_duplicates_of_a_failing_update_deploy_nothing_more(aws, duplicates):
    site = Releases(aws)
    aws.cloudformation.custom.duplicates = duplicates
    aws.cloud.ecs.crash_image("web:2")
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    assert len(site.deployments) == 1


@pytest.mark.parametrize("base", [USUAL, FLIPPED], ids=["usual", "flipped"])
@pytest.mark.parametrize("oddity", [{"rollback_appears": "never"}, {"task_sets_reported": "never"}], ids=str)
@pytest.mark.parametrize("minutes", [0, 60])
def test_the_rarer_answers_of_aws(make_aws, base, oddity, minutes):
    aws = make_aws(replace(base, **oddity))
    site = Releases(aws, TerminationWaitMinutes=minutes)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    aws.cloud.ecs.crash_image("web:3")
    assert (site.update(Image="web:3"), site.serving) == (ROLLED_BACK, {"web:2"})
    aws.cloudformation.fail_after("Deployment")
    site.update(Image="web:4")
    assert_restored(site, "web:2")


def test_a_port_that_the_reverted_update_added_goes_back_too(aws):
    site = Releases(aws, TerminationWaitMinutes=0)
    moved = [{"Name": "app", "Image": "web:2", "PortMappings": [{"ContainerPort": 8080}]}]
    release = {"ContainerName": "app", "ContainerPort": 8080, "WaitFor": "Succeeded"}
    aws.cloudformation.fail_after("Deployment")
    site.update({"TaskDefinition": {"ContainerDefinitions": moved}, "Deployment": release})
    assert_restored(site)


def test_an_added_network_goes_back_or_the_rollback_says_that_it_could_not(aws, switches):
    site = Releases(aws, edits={"Deployment": {"NetworkConfiguration": None}}, TerminationWaitMinutes=0)
    release = {
        "NetworkConfiguration": {
            "AwsvpcConfiguration": {"Subnets": "subnet-0bad", "SecurityGroups": "sg-0bad"}
        }
    }
    aws.cloudformation.fail_after("Deployment")
    assert site.update({"Deployment": release | {"WaitFor": "Succeeded"}}) == ROLLED_BACK
    stays = "subnet-0bad" in str(site.service.primary.settings)
    assert stays == switches.service_follows_primary
    assert stays == ("NetworkConfiguration is not recorded" in site.attribute("Warnings"))


def test_a_restoring_deployment_needs_no_approval(aws):
    site = Releases(aws, edits=APPROVAL)
    aws.clock.after(
        60, lambda: aws.cloud.call("codedeploy", "ContinueDeployment", deploymentId=site.deployments[0].id)
    )
    aws.cloudformation.fail_after("Deployment")
    assert site.update({"Deployment": {"WaitFor": "Succeeded"}}, Image="web:2") == ROLLED_BACK
    assert (site.serving, len(site.deployments)) == ({"web:1"}, 2)


def test_the_rollback_succeeds_when_the_group_has_been_deleted(aws):
    site = Releases(aws)
    names = {
        "applicationName": site.stack.ref("Application"),
        "deploymentGroupName": site.stack.ref("DeploymentGroup"),
    }
    aws.cloud.call("codedeploy", "DeleteDeploymentGroup", **names)
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})


def test_a_refused_update_leaves_the_earlier_deployment_running(aws):
    site = Releases(aws, edits={"Deployment": {"WaitFor": "None"}}, DeploymentConfigName=CANARY)
    site.update(Image="web:2")
    aws.cloud.settle()
    assert site.update({"Deployment": {"ContainerPort": 81}}, Image="web:3") == ROLLED_BACK
    site.sit_out()
    assert site.serving == {"web:2"}


def test_a_duplicates_own_trouble_does_not_take_back_a_finished_release(aws):
    site = Releases(aws, TerminationWaitMinutes=60)
    site.update(Image="web:2")
    request = aws.requests[-1]
    site.stack.status = "UPDATE_IN_PROGRESS"  # Other resources are still being updated.
    aws.gateway.inject("deny", "DescribeTargetHealth", always=True)
    assert aws.deliver(request).status == "FAILED"
    site.sit_out()
    assert site.serving == {"web:2"}


def test_a_duplicate_of_an_earlier_update_does_nothing_during_the_next(aws):
    site = Releases(aws, DeploymentConfigName=CANARY)
    site.update(Image="web:2")
    earlier = aws.requests[-1]
    site.when_shifted(10, lambda: aws.function.invoke_async(earlier.event))
    assert (site.update(Image="web:3"), site.serving) == ("UPDATE_COMPLETE", {"web:3"})
    assert (len(earlier.answers), len(site.deployments)) == (2, 2)


def test_a_duplicates_outage_does_not_take_back_a_finished_release_either(aws):
    site = Releases(aws, TerminationWaitMinutes=60)
    site.update(Image="web:2")
    request = aws.requests[-1]
    site.stack.status = "UPDATE_IN_PROGRESS"
    for nth in range(1, 21):  # It lasts into the undo, whose first look fails too.
        aws.gateway.inject("server_error", "GetDeployment", nth=nth)
    assert aws.deliver(request).status == "FAILED"
    site.sit_out()
    assert site.serving == {"web:2"}


@pytest.mark.parametrize("limit", [3, 0])
def test_traffic_goes_back_within_a_minute_when_the_new_tasks_die_at_the_shift(aws, limit):
    site, times = Releases(aws), {}

    def crash():
        aws.cloud.ecs.crash_image("web:2")
        site.deployments[0].green.next_launch_at = aws.clock.now() + 330
        times["crash"] = aws.clock.now()

    site.when_shifted(100, crash)
    assert site.update({"Deployment": {"MaxFailedTasks": limit}}, Image="web:2") == ROLLED_BACK
    assert site.serving == {"web:1"} and "which has no targets" in site.reason
    assert aws.gateway.calls("StopDeployment")[0].time - times["crash"] < 60


def test_a_long_grace_period_does_not_outlast_the_old_tasks(aws):
    edits = {"Service": {"HealthCheckGracePeriodSeconds": 900}}
    site = Releases(aws, edits=edits, TerminationWaitMinutes=5)
    detach_green(site)
    green = aws.cloud.elbv2.target_groups[site.stack.ref("GreenTargetGroup")]

    def fail_checks(_):
        aws.cloud.elbv2.unhealthy_targets |= {address for address, _ in green.registered()}

    aws.gateway.inject("after", always=True, run=fail_checks)
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})
    assert "longer TerminationWaitTimeInMinutes" in site.reason
    assert [each.status for each in site.deployments] == ["Stopped"]


def test_a_rollback_does_not_take_an_older_deployment_for_that_of_its_update(aws):
    site = Releases(aws, edits={"DeploymentGroup": ALARMED})
    first, second = ({"Deployment": {"TaskDefinition": site.register(each)}} for each in ("web:a", "web:b"))
    for release in (first, second):
        site.update(release)
        site.sit_out()
    aws.clock.advance(86400)
    site.update(first)
    aws.cloud.codedeploy.firing_alarms.add("errors")
    site.sit_out()
    aws.cloud.codedeploy.firing_alarms.clear()
    aws.cloudformation.fail_after("Deployment")
    assert (site.update(second), site.serving, len(site.deployments)) == (ROLLED_BACK, {"web:b"}, 3)


def test_a_rollback_that_codedeploy_starts_late_is_waited_for(make_aws, monkeypatch):
    aws = make_aws(FLIPPED)
    site = Releases(aws, edits={"DeploymentGroup": ALARMED}, DeploymentConfigName=CANARY)
    roll_back = aws.cloud.codedeploy.roll_back
    monkeypatch.setattr(
        aws.cloud.codedeploy, "roll_back", lambda it: aws.clock.after(20, lambda: roll_back(it))
    )
    site.when_shifted(10, lambda: aws.cloud.codedeploy.firing_alarms.add("errors"))
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:1"})


@pytest.mark.parametrize("operation", ["GetDeploymentGroup", "DescribeTargetGroups", "DescribeServices"])
def test_a_read_that_stays_denied_does_not_fail_the_rollback_of_an_update_that_it_stopped(aws, operation):
    site = Releases(aws)
    aws.gateway.inject("deny", operation, always=True)
    assert (site.update(Image="web:2"), site.deployments) == (ROLLED_BACK, [])
    assert operation in site.attribute("Warnings")


def test_a_rollback_that_may_not_take_a_release_back_does_not_claim_to_have(aws):
    site = Releases(aws)
    aws.cloudformation.fail_after("Deployment")

    def deny(event):
        if event.status == "UPDATE_ROLLBACK_IN_PROGRESS":
            aws.gateway.inject("deny", "DescribeServices", always=True)

    aws.cloudformation.on_event = deny
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_ROLLBACK_FAILED", {"web:2"})


def test_a_release_that_crashes_in_the_termination_wait_goes_back_while_the_old_tasks_run(make_aws):
    aws = make_aws()
    site = Releases(aws, edits={"Deployment": {"WaitFor": "Succeeded"}}, TerminationWaitMinutes=15)
    aws.slow_down()
    aws.expect_breaches = True
    aws.cloud.ecs.crash_image("web:2", after_seconds=100)
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_ROLLBACK_COMPLETE", {"web:1"})
    assert "MaxFailedTasks is 3" in site.reason and site.deployments[0].shifted_at
