"""A deployment in an account that moves by time: how often it is read, and how long its tasks are given."""

import pytest

from e2e.deployment.pace import answered_at, calls_a_minute_in_a_canary, seconds_to_report_crash
from e2e.deployment.releases import CANARY, Releases

PAGE_SIZE = 400  # As on AWS, a short list takes one call.


@pytest.fixture
def aws(make_aws):
    return make_aws(page_size=PAGE_SIZE)


def test_a_canary_is_sat_out_with_few_calls(aws):
    assert calls_a_minute_in_a_canary(aws) <= 15


@pytest.mark.parametrize("lifetime", [0, 41, 48])
def test_a_crashing_release_is_reported_within_30_seconds(aws, lifetime):
    assert 0 < seconds_to_report_crash(aws, lifetime) <= 30


def test_the_last_step_of_a_linear_shift_is_expected(aws):
    site = Releases(aws, DeploymentConfigName="CodeDeployDefault.ECSLinear10PercentEvery1Minutes")
    aws.slow_down()
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    shifted_at = site.deployments[0].shifted_at
    polls = [call.time for call in aws.gateway.calls("DescribeServices")]
    assert not [time for time in polls if shifted_at - 480 < time < shifted_at - 30]
    assert answered_at(aws) - shifted_at < 10


def test_an_alarm_in_a_canary_is_reported_within_30_seconds(aws):
    alarms = {"AlarmConfiguration": {"Enabled": True, "Alarms": [{"Name": "errors"}]}}
    site = Releases(aws, edits={"DeploymentGroup": alarms}, DeploymentConfigName=CANARY)
    aws.slow_down()
    site.when_shifted(
        10, lambda: aws.clock.after(100, lambda: aws.cloud.codedeploy.firing_alarms.add("errors"))
    )
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_ROLLBACK_COMPLETE", {"web:1"})
    assert answered_at(aws) - site.deployments[0].times["completeTime"] <= 30


def scaling_out_at_the_shift(aws):
    """Its tasks need 110 of their 120 seconds of grace, and it goes from 2 to 6 as its canary ends."""
    site = Releases(
        aws, edits={"Service": {"HealthCheckGracePeriodSeconds": 120}}, DeploymentConfigName=CANARY
    )
    aws.slow_down(task_boot=110)

    def plan():
        aws.clock.after(230, lambda: site.service.settings.update(desiredCount=4))
        aws.clock.after(292, lambda: site.service.settings.update(desiredCount=6))

    site.when_shifted(10, plan)
    return site


def test_tasks_that_start_after_the_shift_get_their_own_grace_period(aws):
    site = scaling_out_at_the_shift(aws)
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})
    assert answered_at(aws) - site.deployments[0].shifted_at > 120


def test_young_tasks_do_not_excuse_a_release_without_a_healthy_target(aws):
    site = scaling_out_at_the_shift(aws)
    site.when_shifted(
        100, lambda: aws.cloud.elbv2.unhealthy_targets.update(f"10.0.128.{n}" for n in range(7, 99))
    )
    assert site.update({"Deployment": {"MaxFailedTasks": 0}}, Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"
    assert ("whose targets are not healthy" in site.reason, site.serving) == (True, {"web:1"})


@pytest.mark.parametrize(("minutes", "warns"), [(5, True), (15, False)])
def test_a_network_load_balancer_may_take_five_minutes_to_register_targets(aws, minutes, warns):
    termination = {"Action": "TERMINATE", "TerminationWaitTimeInMinutes": minutes}
    wait = {"BlueGreenDeploymentConfiguration": {"TerminateBlueInstancesOnDeploymentSuccess": termination}}
    site = Releases(aws, "nlb", edits={"DeploymentGroup": wait})
    aws.slow_down(nlb_registration=290)
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})
    assert ("A longer TerminationWaitTimeInMinutes" in site.attribute("Warnings")) == warns
