"""What repair writes, and when it refuses."""

import copy

from e2e.commands.sites import (
    ATTACHED,
    answering_503,
    overwrite,
    settled,
    unhealthy,
    with_listener,
    with_test_listener,
)
from e2e.commands.terminal import Terminal
from e2e.routed_service import CANARY, SECRET, forward, login, start_release, weighted
from localaws.switches import Switches

STICKY = {"Enabled": True, "DurationSeconds": 600}
BOTH_WRITES = ["ModifyRule", "ModifyListener"]


def without_weights(route):
    actions = copy.deepcopy(route.actions)
    for entry in actions[-1]["ForwardConfig"]["TargetGroups"]:
        del entry["Weight"]
    return actions, route.conditions


def test_the_remedy_that_status_prints_ends_the_outage_and_changes_nothing_else(aws, tmp_path):
    terminal = Terminal(aws, tmp_path)
    site = answering_503(
        aws, Rule={"Actions": [login() | {"Order": 1}, weighted(STICKY, Blue=1, Green=0) | {"Order": 2}]}
    )
    rule_before = without_weights(site.route("Rule"))
    assert aws.cloud.serving(site.stack.ref("Listener")) == set()
    assert site.finish(site.start_deployment()) == "Failed"

    plan = terminal.repair("--json")
    assert (plan.status, plan.json["Outcome"], plan.writes) == (1, "Planned", [])
    assert [each["IsDone"] for each in plan.json["Repairs"]] == [False, False]

    result = terminal.run(terminal.status().suggested_command)
    assert (result.status, result.writes) == (0, BOTH_WRITES)
    assert result.out.startswith("REPAIRED  main/web had 2 routes pointed at green\n")
    assert result.err.count("went from blue 1, green 0 to blue 0, green 1") == 2
    assert site.traffic("Listener") == site.traffic("Rule") == {"green": 100}
    assert without_weights(site.route("Rule")) == rule_before and site.secret("Rule") == SECRET

    again = terminal.repair("--yes --json")
    assert (again.status, again.json["Outcome"], again.writes) == (0, "NothingToRepair", [])
    assert terminal.status().status == terminal.repair().status == 0
    site.swap()


def test_a_live_group_that_no_listener_uses_any_more_gets_its_traffic_back(account, terminal):
    site = settled(account).swap()
    overwrite(site, "Listener", "Rule", Blue=1)
    assert "2 unchecked, since no listener uses the group" in terminal.status().out
    account.slow_down()
    account.gateway.inject("server_error", "ModifyListener")
    assert terminal.repair("--yes").status == 0
    assert site.weights("Listener") == site.weights("Rule") == {"green": 1}


def test_it_mends_production_in_the_termination_wait_and_any_other_route_once_that_is_empty(
    account, terminal
):
    template = with_listener(with_test_listener(ATTACHED, forward()), "Extra", 444, forward())
    site = settled(account, template)
    deployment = site.start_deployment()
    overwrite(site, "Rule", "Test")
    assert terminal.repair("--yes").writes == ["ModifyRule"]
    site.finish(deployment)
    assert terminal.repair("--yes").writes == ["ModifyListener"]
    assert site.traffic("Rule") == site.traffic("Extra") == {"green": 100}
    assert site.traffic("Test") == {"blue": 100}


def test_a_route_with_a_third_group_is_only_reported(account, terminal):
    site = settled(account).swap()
    overwrite(site, "Rule", Blue=1, Spare=1)
    assert terminal.repair().status == 1
    result = terminal.repair("--yes --json")
    assert (result.status, result.writes, "RepairCommand" in result.json) == (0, [], False)
    assert result.findings == ["Fail RouteToEmptyGroup"] * 2 + ["Fail ThirdTargetGroup"]


def refusal(terminal):
    result = terminal.repair("--yes --json")
    assert (result.status, result.json["Outcome"], result.writes) == (1, "Refused", [])
    assert "RepairCommand" not in result.json
    return result.json["Reason"]


def test_it_refuses_from_the_start_of_a_deployment_to_the_end_of_its_shift(account, terminal):
    site = settled(account)
    start_release(account, "app", "web", "web:next", deploymentConfigName=CANARY)
    assert "shifting" in refusal(terminal)
    account.cloud.settle()
    assert site.traffic("Listener") == {"blue": 90, "green": 10}
    assert "shifting" in refusal(terminal)
    assert terminal.repair().out.startswith("REFUSED  main/web was left as it is.")


def test_it_refuses_when_the_live_group_has_no_healthy_target(account, terminal):
    overwrite(unhealthy(account), "Rule", Blue=0, Green=1)
    assert "blue has no healthy target" in refusal(terminal)


def test_it_refuses_when_the_live_group_is_a_guess(make_aws, tmp_path):
    aws = make_aws(Switches(task_sets_reported="never"))
    terminal = Terminal(aws, tmp_path)
    settled(aws, Service={"DesiredCount": 0})
    assert "is a guess" in refusal(terminal)
    assert terminal.status("--json").findings == ["Warn LiveGroupIsAGuess"]


def test_one_refused_write_does_not_hold_up_the_others(account, terminal):
    site = answering_503(account)
    account.gateway.inject("deny", "ModifyRule", always=True)
    result = terminal.repair("--yes")
    assert result.status == 1 and "elasticloadbalancing:ModifyRule" in result.out.splitlines()[0]
    assert result.out.count("(not done)") == 1 and site.traffic("Listener") == {"green": 100}


def test_a_lost_reply_or_a_late_read_does_not_make_it_write_twice(account, terminal):
    site = answering_503(account)
    account.gateway.inject("drop_reply", "ModifyRule")
    result = terminal.repair("--yes")
    assert (result.status, result.writes) == (0, BOTH_WRITES)

    overwrite(site, "Listener", "Rule")
    account.gateway.lag(3, "DescribeRules")
    account.clock.advance(5)
    result = terminal.repair("--yes")
    assert (result.status, result.writes) == (0, BOTH_WRITES)


def test_a_login_that_is_added_meanwhile_is_kept(account, terminal):
    site = answering_503(account)
    blue = {"Type": "forward", "TargetGroupArn": site.stack.ref("Blue"), "Order": 2}

    def add_login(call):
        actions = [login() | {"Order": 1}, blue]
        account.cloud.call("elbv2", "ModifyRule", RuleArn=site.stack.ref("Rule"), Actions=actions)

    account.gateway.inject("after", "DescribeTaskDefinition", run=add_login)
    assert terminal.repair("--yes").status == 0
    assert site.secret("Rule") == SECRET and site.traffic("Rule") == {"green": 100}


def test_a_stale_picture_of_the_service_does_not_put_old_code_back(account, terminal):
    site = settled(account)
    account.gateway.remember()
    site.start_deployment()
    for changes in range(1, 7):
        account.gateway.inject("stale", "DescribeServices", changes=changes)
        assert terminal.repair("--yes").writes == []
    assert any(call.was_stale for call in account.gateway.journal)


def test_a_route_that_somebody_points_back_is_reported(account, terminal):
    site = answering_503(account)
    account.expect_breaches = True
    account.gateway.inject(
        "after", "ModifyRule", always=True, run=lambda _: site.set_weights("Rule", Blue=1, Green=0)
    )
    result = terminal.repair("--yes --json")
    assert (result.status, result.json["Outcome"]) == (1, "Unfinished") and len(result.writes) <= 4


def test_traffic_is_not_taken_from_healthy_old_tasks_for_new_ones_whose_health_is_unknown(make_aws, tmp_path):
    aws = make_aws()
    site = settled(aws)
    site.start_deployment()
    aws.cloud.settle()
    overwrite(site, "Listener", "Rule", Blue=1)
    result = Terminal(aws, tmp_path).repair("--yes --json")
    assert (result.status, result.json["Outcome"], result.writes) == (1, "Refused", [])


def test_a_deployment_that_begins_during_the_reads_is_left_alone(make_aws, tmp_path):
    aws = make_aws()
    site = settled(aws)
    aws.gateway.inject("before", "DescribeRules", run=lambda _: site.start_deployment())
    result = Terminal(aws, tmp_path).repair("--yes --json")
    assert (result.json["Outcome"], result.writes) == ("Refused", [])
