"""CodeDeploy's rollback may write a route back without its login. That must never pass in silence."""

from dataclasses import replace

import pytest

from e2e.deployment.releases import CANARY, Releases, edited
from e2e.routed_service import forward, login
from localaws.stack.options import EXPRESS

WITH_LOGIN = {"ProductionListener": {"DefaultActions": [login(), forward("BlueTargetGroup")]}}
ALARM = "A LOGIN IS GONE"


def action_types(site):
    return [action["Type"] for action in site.cloud.elbv2.route(site.stack.ref("ProductionListener")).actions]


@pytest.fixture
def site(make_aws, switches):
    aws = make_aws(replace(switches, rollback_drops_authentication=True))
    aws.expect_breaches = True
    return Releases(aws, edits=WITH_LOGIN, TerminationWaitMinutes=60)


def assert_the_advice_brings_it_back(site):
    assert action_types(site) == ["forward"]
    tags = {"ProductionListener": {"Tags": [{"Key": "login", "Value": "again"}]}}
    assert site.stack.update(edited(site.stack.template, tags)).status == "UPDATE_COMPLETE"
    assert action_types(site) == ["authenticate-oidc", "forward"]


def test_a_failed_release_says_so_first_and_keeps_its_cause(site):
    site.cloud.codedeploy.failing_hooks.add("smoke-test")
    site.update({"Deployment": {"Hooks": {"AfterAllowTraffic": "smoke-test"}}}, Image="web:2")
    assert site.reason.index(ALARM) < site.reason.index("hook smoke-test failed")
    assert "The default action of listener/" in site.reason
    assert_the_advice_brings_it_back(site)


def test_a_stacks_rollback_fails_rather_than_complete_with_the_route_open(site):
    site.aws.cloudformation.fail_after("Deployment")
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_ROLLBACK_FAILED", {"web:1"})
    assert ALARM in site.aws.requests[-1].answer.reason
    assert site.stack.continue_rollback().status == "UPDATE_ROLLBACK_COMPLETE"
    assert_the_advice_brings_it_back(site)


def cancel_while_the_tasks_start(site, rollback_comes_after):
    site.aws.slow_down(task_start=200)
    site.aws.cloudformation.delay("Deployment", 0, rollback_comes_after)
    site.aws.clock.after(20, site.stack.interrupt)
    return site.update(Image="web:2"), site.serving


@pytest.mark.parametrize("seconds", [0, 45])
def test_so_does_one_that_comes_after_the_update_has_seen_its_cancel(site, seconds):
    assert cancel_while_the_tasks_start(site, seconds) == ("UPDATE_ROLLBACK_FAILED", {"web:1"})
    assert any(ALARM in event.reason for event in site.stack.latest_events)


def test_if_the_rollback_is_minutes_late_the_cancelled_update_stops_its_release_and_logs_the_loss(site):
    assert cancel_while_the_tasks_start(site, 180) == ("UPDATE_ROLLBACK_COMPLETE", {"web:1"})
    assert ALARM in site.aws.function.log
    assert "also removes any login that the cancelled update had added" in site.aws.function.log


def test_a_cancelled_canary_does_not_wait_for_the_rollback(site):
    site.aws.cloudformation.delay("Deployment", 0, 180)
    site.when_shifted(10, lambda: site.aws.clock.after(240, site.stack.interrupt))
    site.when_shifted(100, lambda: pytest.fail("The cancelled release took all the traffic"))
    site.update({"Deployment": {"DeploymentConfigName": CANARY}}, Image="web:2")
    assert site.serving == {"web:1"} and ALARM in site.aws.function.log


def test_with_rollback_disabled_the_advice_begins_with_rollback_stack(site):
    site.stack.options = EXPRESS
    site.cloud.ecs.crash_image("web:2")
    assert site.update(Image="web:2") == "UPDATE_FAILED"
    assert "rollback-stack" in site.reason
    assert site.stack.roll_back().status == "UPDATE_ROLLBACK_COMPLETE"
    assert_the_advice_brings_it_back(site)


def test_a_rollback_that_keeps_the_login_says_nothing_of_it(aws):
    site = Releases(aws, edits=WITH_LOGIN, TerminationWaitMinutes=60)
    aws.cloud.ecs.crash_image("web:2")
    assert site.update(Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"
    assert ALARM not in site.reason
    aws.cloudformation.fail_after("Deployment")
    assert site.update(Image="web:3") == "UPDATE_ROLLBACK_COMPLETE"


def test_a_picture_from_before_the_rollback_does_not_hide_the_loss(site):
    site.aws.gateway.lag(10, "DescribeRules")
    site.aws.clock.advance(60)
    site.aws.cloudformation.fail_after("Deployment")
    assert site.update(Image="web:2") == "UPDATE_ROLLBACK_FAILED"
    assert "continue-update-rollback" in site.aws.requests[-1].answer.reason
