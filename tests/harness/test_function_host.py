"""The Lambda host and the clock, with a scripted runtime in place of the binary."""

import json
import sys
from pathlib import Path

import botocore.session
import pytest

from localaws.clock import Stalled

RUNTIME = [sys.executable, "-IS", Path(__file__).with_name("scripted_runtime.py")]


@pytest.fixture
def aws(make_aws):
    return make_aws(command=RUNTIME)


@pytest.fixture
def client(aws):
    variables = aws.gateway.environment(aws.gateway.administrator)
    return botocore.session.get_session().create_client(
        "lambda",
        region_name=aws.cloud.region,
        endpoint_url=aws.gateway.url,
        aws_access_key_id=variables["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=variables["AWS_SECRET_ACCESS_KEY"],
    )


def minutes_of_waking(invocation):
    return [
        round((json.loads(line)["woke"] - invocation.started) / 60) for line in invocation.log.splitlines()
    ]


def test_an_environment_is_reused_and_sees_nothing_of_the_machine(aws, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "production")
    first, second = aws.function.invoke({}), aws.function.invoke({})
    assert (first.outcome, first.pid) == ("response", second.pid)
    assert "AWS_PROFILE" not in first.result["variables"]
    assert first.result["variables"]["AWS_ENDPOINT_URL"] == aws.gateway.url


def test_concurrent_invocations_share_one_time(aws):
    slow = aws.function.invoke_async({"sleeps": [300, 300]})
    quick = aws.function.invoke_async({"sleeps": [120] * 4})
    aws.settle()
    assert slow.pid != quick.pid
    assert (minutes_of_waking(slow), minutes_of_waking(quick)) == ([5, 10], [2, 4, 6, 8])


def test_timers_fire_in_the_middle_of_a_sleep(aws):
    invocation, seen = aws.function.invoke_async({"sleeps": [600]}), []
    aws.clock.after(120, lambda: seen.append(invocation.outcome))
    aws.clock.after(60, lambda: seen.append("cancelled")).cancel()
    aws.clock.when(lambda: invocation.ended, lambda: seen.append(invocation.outcome))
    aws.clock.advance(700)
    assert seen == [None, "response"]


def test_a_wait_that_cannot_end_fails(aws):
    with pytest.raises(Stalled):
        aws.clock.run_until(lambda: False)


def test_time_does_not_jump_for_a_killed_sleeper(aws):
    aws.clock.after(60, aws.function.kill_worker)
    invocation = aws.function.invoke({"sleeps": [800]})
    assert invocation.outcome == "error"
    assert round((invocation.ended - invocation.started) / 60) == 1


@pytest.mark.parametrize(
    ("event", "outcome", "starts"),
    [
        ({"error": True}, "error", [0, 1, 3]),
        ({"crash": True}, "crash", [0, 1, 3]),
        ({"sleeps": [1000]}, "timeout", [0, 16, 33]),
    ],
)
def test_an_asynchronous_failure_is_retried_twice(aws, event, outcome, starts):
    first = aws.function.invoke_async(event)
    aws.settle()
    assert [each.outcome for each in aws.function.invocations] == [outcome] * 3
    assert [round((each.started - first.started) / 60) for each in aws.function.invocations] == starts


def test_a_real_clock_enforces_the_timeout_too(make_aws):
    aws = make_aws(command=RUNTIME, real_clock=True, function_timeout=0.2)
    assert aws.function.invoke({"sleeps": [60]}).outcome == "timeout"


def test_a_chain_ends_after_sixteen_invocations(aws, client):
    def pass_the_trace_on(request, **_):
        request.headers["X-Amzn-Trace-Id"] = aws.function.invocations[-1].result["trace"]

    client.meta.events.register("before-send", pass_the_trace_on)
    aws.function.invoke({})
    for _ in range(16):
        client.invoke(FunctionName=aws.service_token, InvocationType="Event")
        aws.settle()
    assert [each.outcome for each in aws.function.invocations] == ["response"] * 16 + ["dropped"]


def test_a_synchronous_invoke_gives_the_result_or_the_error(aws, client):
    good = client.invoke(FunctionName=aws.service_token, Payload=b'{"sleeps": [5]}')
    assert "trace" in json.load(good["Payload"]) and "FunctionError" not in good
    bad = client.invoke(FunctionName=aws.function.name, Payload=b'{"crash": true}')
    assert (bad["FunctionError"], json.load(bad["Payload"])["errorType"]) == (
        "Unhandled",
        "Runtime.ExitError",
    )
    assert len(aws.function.invocations) == 2


def test_a_hand_over_can_run_twice(aws, client):
    aws.function.repeat_hand_overs = True
    assert client.invoke(FunctionName=aws.service_token, InvocationType="Event")["StatusCode"] == 202
    aws.settle()
    assert [each.outcome for each in aws.function.invocations] == ["response"] * 2
