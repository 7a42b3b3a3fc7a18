"""status and repair, for a service that ECS itself deploys blue/green."""

import pytest

from e2e.commands.terminal import Terminal
from e2e.ecs_blue_green.ecs_service import EcsService
from e2e.routed_service import forward, ref


@pytest.fixture
def site(make_aws):
    """The template names blue, and the first deployment has landed in green."""
    return EcsService(make_aws())


@pytest.fixture
def terminal(site, tmp_path):
    return Terminal(site.aws, tmp_path)


def test_status_follows_a_deployment_and_repair_keeps_out_of_it(aws, tmp_path):
    site, terminal = EcsService(aws), Terminal(aws, tmp_path)
    old, new = (site.stack.ref(name.title()) for name in (site.live, site.idle))

    def seen():
        result = terminal.status("--json")
        assert (result.status, result.findings) == (0, [])
        assert len(result.calls) <= 20 and "codedeploy" not in {call.service for call in result.calls}
        report = result.json
        return report["LiveTargetGroupArn"], report["TaskDefinitionArn"][-5:], report["Deployment"]["Status"]

    assert seen() == (old, "web:1", "SUCCESSFUL")
    site.release_to_canary()
    assert seen() == (old, "web:1", "IN_PROGRESS")
    assert "PRODUCTION_TRAFFIC_SHIFT" in terminal.status().out
    refused = terminal.repair("--yes --json")
    assert (refused.status, refused.json["Outcome"], refused.writes) == (1, "Refused", [])

    aws.clock.advance(181)
    aws.cloud.settle()
    assert seen() == (new, "web:2", "IN_PROGRESS")
    (listed,) = terminal.run("cfn-bluegreen status --cluster main --json").json
    assert (listed["Service"], listed["LiveTargetGroupArn"]) == ("web", new)


def test_status_gives_the_cause_of_a_rollback(site, terminal):
    site.aws.cloud.ecs.crash_image("web:2", exit_code=3)
    site.release()
    assert site.sit_out() == "ROLLBACK_SUCCESSFUL"
    shown = " ".join(terminal.status().out.split())
    assert "exit code 3" in shown and "circuit breaker" in shown
    assert terminal.status("--json").json["LiveTargetGroupArn"] == site.stack.ref("Green")


@pytest.mark.parametrize(
    ("weights", "code"),
    [
        ({"Blue": 1}, "RouteToEmptyGroup"),
        ({"Blue": 95, "Green": 5}, "ProductionRuleRefused"),
        ({"Green": 1}, "ProductionRuleRefused"),
    ],
    ids=["overwritten", "left split", "one group"],
)
def test_repair_mends_the_production_rule_so_that_ecs_deploys_again(site, terminal, weights, code):
    site.aws.expect_breaches = True
    site.set_weights("Listener", Green=1)
    site.set_weights("Rule", **weights)
    found = terminal.status("--json")
    assert found.status == 1 and f"Fail {code}" in found.findings

    repaired = terminal.run(terminal.status().suggested_command)
    assert (repaired.status, repaired.writes) == (0, ["ModifyRule"])
    assert (site.weights("Rule"), terminal.status("--json").findings) == ({"green": 1, "blue": 0}, [])
    assert site.swap().images("Rule") == {"web:2"}


def test_repair_rescues_a_route_that_ecs_left_behind_but_not_the_test_rule(site, terminal):
    conditions = [{"Field": "path-pattern", "Values": ["/admin/*"]}]
    site.add(
        "Admin",
        "Custom::BlueGreenListenerRule",
        ListenerArn=ref("Listener"),
        Priority=30,
        Conditions=conditions,
        Actions=[forward()],
    )
    assert terminal.status("--json").findings == ["Warn RouteNotShifted"]
    site.swap()
    site.aws.expect_breaches = True
    site.set_weights("Listener", Green=1)
    assert terminal.status("--json").findings == ["Fail RouteToEmptyGroup", "Warn RouteNotShifted"]
    assert terminal.repair("--yes").writes == ["ModifyRule"]
    assert (site.images("Admin"), site.traffic("Listener")) == ({"web:2"}, {"green": 100})


def overwrite_rule(site, **weights):
    site.aws.expect_breaches = True
    site.set_weights("Rule", **weights)


def test_a_production_rule_that_an_edit_has_sent_back_to_the_old_tasks_is_repaired(site, terminal):
    site.release_to_bake_time()
    overwrite_rule(site, **{site.idle.title(): 1, site.live.title(): 0})
    assert terminal.status().status == 1
    assert (terminal.repair("--yes").status, site.images("Rule")) == (0, {"web:2"})


@pytest.mark.parametrize(
    ("weights", "code"),
    [({"Spare": 1}, "ProductionRuleWithoutPair"), ({"Blue": 0, "Green": 0}, "RouteWithoutWeight")],
)
def test_a_production_rule_that_reaches_no_task_fails(site, terminal, weights, code):
    overwrite_rule(site, **weights)
    result = terminal.status("--json")
    assert result.status == 1 and code in {each["Code"] for each in result.json["Findings"]}


def test_beside_a_sticky_group_repair_still_ends_the_outage(site, terminal):
    live, idle = site.live.title(), site.idle.title()
    overwrite_rule(site, **{idle: 1})
    site.set_weights("Listener", **{live: 1})
    sticky = [{"Key": "stickiness.enabled", "Value": "true"}]
    for group in (live, idle):
        site.aws.cloud.call(
            "elbv2", "ModifyTargetGroupAttributes", TargetGroupArn=site.stack.ref(group), Attributes=sticky
        )
    result = terminal.repair("--yes --json")
    assert (result.status, result.json["Outcome"], site.images("Rule")) == (1, "Unfinished", {"web:1"})
