"""What reaches people outside the stack's events: the provider's SNS topic, and the log."""

import json

import pytest

from e2e.deployment.releases import APPROVAL, Releases
from e2e.registration_site import TYPE, A, Group, LambdaInvocation

TOPIC = "arn:aws:sns:us-east-1:111122223333:on-call"


@pytest.fixture
def aws(make_aws):
    return make_aws(provider_parameters={"NotificationTopicArn": TOPIC})


def subjects(aws):
    aws.settle()
    return [each["Subject"] for each in aws.cloud.sns.messages]


def test_a_quiet_success_sends_nothing_and_a_failure_sends_its_reason(aws):
    site = Releases(aws)
    assert (site.update(Image="web:2"), subjects(aws)) == ("UPDATE_COMPLETE", [])

    aws.cloud.ecs.crash_image("web:3")
    assert site.update(Image="web:3") == "UPDATE_ROLLBACK_COMPLETE"
    assert subjects(aws) == ["Deployment in app failed"]
    (sent,) = aws.cloud.sns.messages
    assert sent["TopicArn"] == TOPIC and site.stack.id in sent["Message"]
    assert sent["Message"].partition("\n")[0] in site.reason


def test_a_success_with_warnings_sends_them_even_from_a_delete(aws):
    group = Group(aws)
    stack = group.stack(A)
    group.tags.clear()
    stack.delete()
    assert subjects(aws) == ["Targets in app succeeded with warnings"]
    assert f"Target {A}:80 stays registered" in aws.cloud.sns.messages[0]["Message"]


def test_a_deployment_that_waits_for_approval_asks_once_with_a_command_that_gives_it(aws):
    site = Releases(aws, edits=APPROVAL)

    def approve_as_told():
        words = aws.cloud.sns.messages[0]["Message"].split()
        given = {flag: words[words.index(flag) + 1] for flag in ("--deployment-id", "--deployment-wait-type")}
        aws.cloud.call(
            "codedeploy",
            "ContinueDeployment",
            deploymentId=given["--deployment-id"],
            deploymentWaitType=given["--deployment-wait-type"],
        )

    aws.clock.after(1000, approve_as_told)  # By then the wait has gone on in a second invocation.
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})
    assert subjects(aws) == ["Deployment in app waits for approval"]


@pytest.mark.parametrize("fault", ["deny", "server_error", "throttle"])
def test_a_topic_that_refuses_changes_no_answer(aws, fault):
    aws.gateway.inject(fault, "Publish", always=True)
    answer = aws.send("Create", TYPE, {"Targets": []})
    assert "TargetGroupArn is required" in answer.reason and subjects(aws) == []
    assert all(answer.time <= call.time < answer.time + 5 for call in aws.gateway.calls("Publish"))
    assert "No notification was sent" in aws.function.log


def test_any_name_makes_a_subject_that_sns_takes(aws):
    aws.send("Create", TYPE, {}, logical_id="é\n" * 100)
    LambdaInvocation(aws, "web").apply({})
    assert [each.endswith(" failed") for each in subjects(aws)] == [True, True]


def test_without_a_topic_the_role_may_not_publish_and_nothing_is_tried(make_aws):
    aws = make_aws()
    assert aws.send("Create", TYPE, {}).status == "FAILED"
    aws.settle()
    assert "sns:" not in json.dumps(aws.gateway.policy) and aws.gateway.calls("Publish") == []


def test_every_line_of_the_log_names_its_stack(make_aws):
    text, structured = make_aws(), make_aws(variables={"AWS_LAMBDA_LOG_FORMAT": "JSON"})
    for aws in (text, structured):
        Group(aws).stack(A)
        Group(aws, "other").stack(A)
    assert {line.split()[3] for line in text.function.log.splitlines()} == {"[app]", "[app2]"}
    assert {json.loads(line)["stack"] for line in structured.function.log.splitlines()} == {"app", "app2"}
