"""Somebody writes an old copy of the production route while the old tasks wait to end."""

import copy

import pytest

from e2e.deployment.releases import Releases


@pytest.fixture
def site(aws):
    return Releases(aws, edits={"Deployment": {"WaitFor": "Succeeded"}}, TerminationWaitMinutes=5)


def write_old_copy_after_the_shift(site):
    listener = site.stack.ref("ProductionListener")
    old_copy = copy.deepcopy(site.cloud.elbv2.route(listener).actions)

    def write_it():
        site.cloud.call("elbv2", "ModifyListener", ListenerArn=listener, DefaultActions=old_copy)

    site.when_shifted(100, lambda: site.aws.clock.after(60, write_it))


def test_the_release_is_rolled_back_so_that_the_old_tasks_stay(site):
    write_old_copy_after_the_shift(site)
    assert site.update(Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"
    assert "somebody has sent it back" in site.reason
    site.sit_out()
    assert site.serving == {"web:1"}


def test_preflight_warn_overrides_that(site):
    site.aws.expect_breaches = True
    write_old_copy_after_the_shift(site)
    assert site.update({"Deployment": {"Preflight": "Warn"}}, Image="web:2") == "UPDATE_COMPLETE"


def test_a_picture_from_before_the_shift_is_not_taken_for_that(site):
    site.aws.gateway.lag(65, "DescribeRules")
    site.aws.clock.advance(100)
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})
    assert any(call.was_stale for call in site.aws.gateway.journal)
