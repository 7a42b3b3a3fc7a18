"""Whole trials. The report's answers follow the switches, and however a trial ends, nothing stays."""

import re
import signal
from dataclasses import replace

import pytest
from botocore.exceptions import ClientError

from localaws.switches import FLIPPED, Switches
from trial.answers import Topic
from trial.console import Failure
from trial.report import Report, open_questions

OTHER_WAY = replace(
    FLIPPED,
    execute_command_is_updatable=False,
    rebalancing_is_updatable=False,
    failed_custom_resource_rolls_back=False,
)
# With the usual switches, and with the others.
ANSWERS = [
    ("stays at weight 0: yes", "stays at weight 0: no"),
    ("rewrites it: yes", "rewrites it: no"),
    ("another listener alone: yes", "another listener alone: no"),
    ("The deployment shifted its traffic", "The deployment failed: The ELB could not be updated"),
    ("s of the shift: no", "s of the shift: yes"),
    ("Listed at once: yes", "Listed at once: no"),
    ("Group 'web' already has", "Group 'web (id="),
    ("`rollbackInfo` is absent", "`rollbackInfo` is empty"),
    ("It appears at once", "It appears late"),
    ("Task sets when new: yes", "Task sets when new: no"),
    ("Its task definition follows: yes", "Its task definition follows: no"),
    ("`enableExecuteCommand`: yes", "`enableExecuteCommand`: no. (`InvalidParameterException"),
    ("`availabilityZoneRebalancing`: yes", "`availabilityZoneRebalancing`: no. (`InvalidParameterException"),
    ("`LoadBalancerArns` lags: no", "`LoadBalancerArns` lags: yes"),
    ("A new role made the provider wait: no", "A new role made the provider wait: yes"),
    ("A new listener made the provider wait: yes", "A new listener made the provider wait: no"),
    ("the time changed: no", "the time changed: yes"),
    ("It is taken back, while the stack is UPDATE_IN_PROGRESS", "No event shows it taken back"),
]


def check_passed(rehearsal, column):
    report = rehearsal.saved()
    observed, _, unobserved = report.partition("## Not observed")
    assert report.startswith("# The trial passed") and rehearsal.leftovers() == []
    assert [pair[column] for pair in ANSWERS if pair[column] not in observed] == []
    assert [pair[1 - column] for pair in ANSWERS if pair[1 - column] in observed] == []
    assert re.search(r"name both groups.*\n  \*\*It may", observed)
    assert "broke off" not in report and "Not all was observed" not in report
    assert "Under ECS's own blue/green" in unobserved
    assert all(question in report for question in open_questions())
    for words in (topic.value for topic in Topic):
        assert [words in question for question in open_questions()].count(True) == 1, words
        assert words in observed


def test_a_trial_at_the_pace_of_an_account_passes_and_says_what_it_ran_against(rehearse, capsys):
    rehearsal = rehearse()
    rehearsal.aws.slow_down(task_start=15, task_boot=10, first_health_check=10, task_stop=15)
    assert rehearsal.trial().run(), capsys.readouterr().out
    check_passed(rehearsal, 0)

    report = rehearsal.saved()
    assert report in capsys.readouterr().out
    assert f"run against {rehearsal.stand_in.url}, which is not an address of AWS's." in report
    assert re.search(r"blue/green\n  Apache \(\d\d+\), nginx \(\d+\)\n", report)
    assert "Started deployment" in rehearsal.saved("log")
    assert rehearsal.aws.cloud.account not in report + rehearsal.saved("log")
    assert rehearsal.aws.provider.parameters["TaskRoleArns"] == [
        f"arn:aws:iam::111122223333:role/{rehearsal.name}-*"
    ]


def test_the_answers_flip_with_the_switches(rehearse, capsys):
    rehearsal = rehearse(OTHER_WAY, region="eu-west-1")
    assert rehearsal.trial().run(), capsys.readouterr().out
    check_passed(rehearsal, 1)


def test_without_a_yes_it_only_asks_who_the_user_is(rehearse, capsys):
    rehearsal = rehearse()
    for reply in ("n\n", "\n", "yes please no\n", ""):
        with pytest.raises(Failure, match="Nothing was changed"):
            rehearsal.trial(reply).run()
    assert {call.operation for call in rehearsal.aws.gateway.journal} == {"GetCallerIdentity"}
    assert rehearsal.leftovers() == []
    shown = capsys.readouterr().out
    assert all(words in shown for words in ("111122223333", f"{rehearsal.name}-provider", "US dollars"))


def test_a_failure_midway_is_explained_and_what_cannot_be_removed_is_named(rehearse, capsys):
    rehearsal = rehearse(Switches(test_listener_may_name_both=False))
    denial = rehearsal.aws.gateway.inject("deny", "DeleteDeploymentGroup", always=True)
    assert not rehearsal.trial().run()

    report = rehearsal.saved()
    assert "should be UPDATE_COMPLETE, but is UPDATE_ROLLBACK_COMPLETE.\nService: " in report
    assert re.search(
        r"name both groups.*\n.*CodeDeploy refused the listeners: .*Only one target group", report
    )
    assert f"- the stack {rehearsal.name}: it is DELETE_FAILED" in report
    assert "arn:aws:sts::ACCOUNT:assumed-role/provider/function is not authorized" in report
    assert f"- the stack {rehearsal.name}-provider: it is needed" in report
    assert "Does a shift leave" in report.partition("## Not observed")[2]
    assert rehearsal.stand_in.s3.buckets == {}
    assert f"./build.sh trial --clean-up {rehearsal.name} --region us-east-1\n" in capsys.readouterr().out

    rehearsal.aws.gateway.faults.remove(denial)
    assert rehearsal.trial().clean_up() and rehearsal.leftovers() == []
    assert "It had no stack" not in capsys.readouterr().out
    assert rehearsal.trial().clean_up()
    assert "It had no stack in us-east-1" in capsys.readouterr().out


def test_a_clean_up_that_cannot_read_the_stacks_names_them_and_removes_the_rest(
    rehearse, capsys, monkeypatch
):
    def deny(_):
        raise ClientError({"Error": {"Code": "AccessDenied"}}, "DescribeStacks")

    rehearsal = rehearse()
    rehearsal.stand_in.s3.buckets[rehearsal.name] = {}
    monkeypatch.setattr("trial.stack.Stack.describe", deny)
    assert not rehearsal.trial().clean_up()
    assert f"the stack {rehearsal.name}: " in capsys.readouterr().out
    assert rehearsal.name not in rehearsal.stand_in.s3.buckets


def test_ctrl_c_in_a_deployment_cleans_up_however_often_it_is_pressed(rehearse):
    rehearsal = rehearse()
    rehearsal.aws.slow_down(task_start=15, task_boot=10, first_health_check=10, task_stop=15)

    def press_ctrl_c():
        if rehearsal.aws.cloud.codedeploy.deployments:
            signal.raise_signal(signal.SIGINT)

    rehearsal.meanwhile = press_ctrl_c
    assert not rehearsal.trial().run()
    assert "It was interrupted." in rehearsal.saved() and rehearsal.leftovers() == []
    assert rehearsal.aws.gateway.calls("CancelUpdateStack")


def test_a_request_that_fails_keeps_the_trial_from_passing(rehearse):
    rehearsal = rehearse()
    cloud, outage = rehearsal.aws.cloud, iter([set(), set()])
    serving = cloud.serving

    def fail_twice_in_the_release():
        if cloud.codedeploy.deployments:
            cloud.serving = lambda listener: next(outage, serving(listener))
        if rehearsal.stack.parameters.get("FrameOptions") == "DENY":
            signal.raise_signal(signal.SIGINT)

    rehearsal.meanwhile = fail_twice_in_the_release
    rehearsal.trial().run()
    assert re.search(
        r"## What went wrong\n\n- 2 of \d+ requests went wrong: HTTP 503 \(2\)", rehearsal.saved()
    )
    assert not Report("", faults=["2 of 9 requests went wrong"]).has_passed


def test_a_signal_ends_the_installer_too(rehearse):
    rehearsal = rehearse()
    (rehearsal.bundle / "install.sh").write_text("#!/bin/sh\nsleep 1\nkill -TERM $PPID\nsleep 600\n")
    assert not rehearsal.trial().run()
    assert "It was interrupted." in rehearsal.saved() and rehearsal.leftovers() == []
    assert "## Warnings" not in rehearsal.saved()


def test_a_failed_install_is_explained(rehearse):
    rehearsal = rehearse()
    (rehearsal.bundle / "lambda/cfn-bluegreen-function.zip").unlink()
    assert not rehearsal.trial().run()
    assert "could not be installed:\ninstall.sh: " in rehearsal.saved() and rehearsal.leftovers() == []
