"""When a stack update deploys, how often, and how long it waits."""

import hashlib
import json
import re

import pytest

from e2e.deployment.releases import APPROVAL, CANARY, TWO_DAYS, Releases
from e2e.routed_service import renamed

FORTY_MINUTE_CANARY = {
    "Type": "AWS::CodeDeploy::DeploymentConfig",
    "Properties": {
        "ComputePlatform": "ECS",
        "TrafficRoutingConfig": {
            "Type": "TimeBasedCanary",
            "TimeBasedCanary": {"CanaryPercentage": 10, "CanaryInterval": 40},
        },
    },
}
SLOW = {"Slow": FORTY_MINUTE_CANARY, "Deployment": {"DeploymentConfigName": {"Ref": "Slow"}}}


def appspec(deployment):
    return json.loads(deployment.request["revision"]["appSpecContent"]["content"])


def test_creating_the_stack_makes_no_deployment(aws):
    site = Releases(aws)
    assert (site.deployments, site.serving) == ([], {"web:1"})
    assert (site.attribute("DeploymentId"), site.attribute("Warnings")) == ("", "")
    assert site.attribute("TaskDefinitionArn") == site.stack.ref("TaskDefinition")


@pytest.mark.parametrize(
    "change", [{"Image": "web:2"}, {"LogLevel": "debug"}, {"ExtraSecurityGroupId": "sg-0123abcd"}]
)
def test_a_new_image_environment_or_security_group_is_deployed(aws, change):
    site = Releases(aws)
    assert site.update(**change) == "UPDATE_COMPLETE"
    [deployment] = site.deployments
    primary = site.service.primary
    assert site.attribute("DeploymentId") == deployment.id == primary.external_id
    assert site.attribute("TaskDefinitionArn") == site.stack.ref("TaskDefinition") == primary.definition.arn
    assert site.attribute("LiveTargetGroupArn") == site.stack.ref("GreenTargetGroup")
    groups = primary.settings["networkConfiguration"]["awsvpcConfiguration"]["securityGroups"]
    assert ("sg-0123abcd" in groups) == ("ExtraSecurityGroupId" in change)
    assert site.stack.delete().status == "DELETE_COMPLETE"
    assert aws.cloud.leftovers() == []


@pytest.mark.parametrize("mishap", ["at once", "in turn", "lost reply", "500", "hand-over twice"])
def test_one_request_makes_one_deployment(aws, mishap):
    site = Releases(aws, DeploymentConfigName=CANARY)
    if mishap in ("at once", "in turn"):
        aws.cloudformation.custom.duplicates = mishap
    elif mishap == "hand-over twice":
        aws.function.timeout, aws.function.repeat_hand_overs = 200, True
    else:
        aws.gateway.inject("drop_reply" if mishap == "lost reply" else "server_error", "CreateDeployment")
    assert site.update({"Deployment": {"ForceToken": "1"}}, Image="web:2") == "UPDATE_COMPLETE"
    assert (len(site.deployments), site.serving) == (1, {"web:2"})
    assert {answer.status for answer in aws.requests[-1].answers} == {"SUCCESS"}
    assert not aws.gateway.calls("StopDeployment")


def test_a_retried_update_that_reuses_its_request_id_deploys_again(aws):
    site = Releases(aws)
    aws.cloudformation.custom.reuse_request_ids = True
    release = {"Deployment": {"ForceToken": "1", "Hooks": {"AfterInstall": "check"}}}
    aws.cloud.codedeploy.failing_hooks.add("check")
    assert site.update(release) == "UPDATE_ROLLBACK_COMPLETE"
    aws.cloud.codedeploy.failing_hooks.clear()
    assert site.update(release) == "UPDATE_COMPLETE"
    assert [each.status for each in site.deployments] == ["Failed", "InProgress"]


def test_nobody_waits_for_a_48_hour_termination_wait(aws):
    site = Releases(aws, TerminationWaitMinutes=TWO_DAYS)
    began = aws.clock.now()
    for image in ("web:2", "web:3"):
        assert site.update(Image=image) == "UPDATE_COMPLETE"
        assert site.serving == {image}
    assert [each.status for each in site.deployments] == ["Succeeded", "InProgress"]
    assert aws.clock.now() - began < 300


def test_a_40_minute_canary_spans_invocations_cheaply_and_is_answered_promptly(aws):
    site = Releases(aws)
    calls, began = len(aws.gateway.journal), aws.clock.now()
    assert site.update(SLOW, Image="web:2") == "UPDATE_COMPLETE"
    assert (len(site.deployments), site.serving) == (1, {"web:2"})
    assert len(aws.gateway.calls("Invoke")) == 2
    answered = next(
        each.time
        for each in site.stack.latest_events
        if (each.logical_id, each.status) == ("Deployment", "UPDATE_COMPLETE")
    )
    assert answered - began > 2400
    assert answered - site.deployments[0].events["AllowTraffic"]["endTime"] <= 5
    assert len(aws.gateway.journal) - calls <= answered - began


def test_the_log_has_one_line_for_each_change(aws):
    site = Releases(aws, DeploymentConfigName=CANARY)
    site.update(Image="web:2")
    lines = re.findall(r"Deployment: Waiting for deployment \S+ \((.*)\)", aws.function.log)
    assert len(lines) == len(set(lines))
    assert "AllowTraffic, 2 of 2 new tasks running, 10% of traffic" in lines


@pytest.mark.parametrize(
    ("wait_for", "status", "serving"), [("None", "InProgress", "web:1"), ("Succeeded", "Succeeded", "web:2")]
)
def test_wait_for_says_when_the_update_goes_on(aws, wait_for, status, serving):
    site = Releases(aws)
    assert site.update({"Deployment": {"WaitFor": wait_for}}, Image="web:2") == "UPDATE_COMPLETE"
    assert ([each.status for each in site.deployments], site.serving) == ([status], {serving})


def test_an_own_deployment_that_has_not_shifted_is_superseded(aws):
    site = Releases(aws, edits={"Deployment": {"WaitFor": "None"}}, DeploymentConfigName=CANARY)
    site.update(Image="web:2")
    aws.cloud.settle()
    assert site.update({"Deployment": {"WaitFor": "TrafficShifted"}}, Image="web:3") == "UPDATE_COMPLETE"
    assert ([each.status for each in site.deployments], site.serving) == (
        ["Stopped", "InProgress"],
        {"web:3"},
    )


@pytest.mark.parametrize(
    ("edits", "parameters", "cause"),
    [
        (
            {"Deployment": {"TimeoutMinutes": 4}},
            {"DeploymentConfigName": CANARY},
            "shifting traffic takes 5 minutes",
        ),
        (
            {"Deployment": {"ServiceTimeout": 300}},
            {"DeploymentConfigName": CANARY},
            "shifting traffic takes 5 minutes",
        ),
        (
            {"Deployment": {"TimeoutMinutes": 9}},
            {"DeploymentConfigName": "CodeDeployDefault.ECSLinear10PercentEvery1Minutes"},
            "takes 9 minutes",
        ),
        (
            {"Deployment": {"WaitFor": "Succeeded"}},
            {"TerminationWaitMinutes": 60},
            "termination wait 60 minutes",
        ),
        ({"Deployment": {"ContainerName": "app"}}, {}, "no container named app, only web"),
        ({"Deployment": {"ContainerPort": 81}}, {}, "no mapping for port 81"),
        ({"Deployment": {"TaskDefinition": "web"}}, {}, "a bare family would never send an update"),
        ({"Deployment": {"TaskDefinition": "absent:7"}}, {}, "DescribeTaskDefinition"),
        ({"Deployment": {"DeploymentGroupName": "absent"}}, {}, "Deployment group absent does not exist"),
    ],
)
def test_what_cannot_work_is_refused_before_it_starts(aws, edits, parameters, cause):
    site = Releases(aws, **parameters)
    assert site.update(edits, Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"
    assert cause in site.reason
    assert (site.deployments, site.serving) == ([], {"web:1"})


def test_an_inactive_task_definition_is_refused(aws):
    site = Releases(aws)
    definition = site.register("web:2")
    aws.cloud.call("ecs", "DeregisterTaskDefinition", taskDefinition=definition)
    assert site.update({"Deployment": {"TaskDefinition": definition}}) == "UPDATE_ROLLBACK_COMPLETE"
    assert "is inactive" in site.reason


def test_an_approval_is_waited_for_and_its_command_logged(aws):
    site = Releases(aws, edits=APPROVAL)
    aws.clock.after(
        600, lambda: aws.cloud.call("codedeploy", "ContinueDeployment", deploymentId=site.deployments[0].id)
    )
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert f"aws deploy continue-deployment --deployment-id {site.deployments[0].id}" in aws.function.log


def test_an_approval_that_times_out_is_not_asked_for_once_more(make_aws):
    aws = make_aws()
    site = Releases(aws, edits=APPROVAL)
    assert site.update({"Deployment": {"TimeoutMinutes": 3}}, Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"
    assert f"waiting for approval of deployment {site.deployments[0].id}." in site.reason
    assert "continue-deployment" not in site.reason
    assert aws.function.log.count("continue-deployment") == 1


def test_a_name_and_its_arn_are_the_same_release(aws):
    site = Releases(aws)
    site.run_pipeline("web:9")
    name = site.stack.ref("TaskDefinition").rpartition("/")[2]
    assert site.update({"Deployment": {"TaskDefinition": name, "Description": "same"}}) == "UPDATE_COMPLETE"
    assert (len(site.deployments), site.serving) == (1, {"web:9"})


def test_a_release_that_is_live_already_is_not_deployed(aws):
    site = Releases(aws)
    site.run_pipeline("web:9")
    live = {
        "TaskDefinition": site.service.primary.definition.arn,
        "PlatformVersion": "LATEST",
        "ContainerPort": 80,
    }
    assert site.update({"Deployment": live}) == "UPDATE_COMPLETE"
    assert (len(site.deployments), site.attribute("DeploymentId")) == (1, "")


@pytest.mark.parametrize(("deploy", "serving"), [(True, "web:1"), (False, "web:9")])
def test_create_deploys_only_when_asked_and_otherwise_warns(aws, deploy, serving):
    site = Releases(aws)
    site.run_pipeline("web:9")
    second = site.stack.template["Resources"]["Deployment"]
    second["Properties"]["DeployOnCreate"] = deploy
    assert site.update({"Second": second}) == "UPDATE_COMPLETE"
    assert site.serving == {serving}
    assert ("Nothing was deployed" in site.stack.attribute("Second", "Warnings")) != deploy


def test_a_service_with_no_desired_tasks_needs_no_healthy_target(aws):
    site = Releases(aws, edits={"Service": {"DesiredCount": 0}})
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert site.service.primary.definition.arn == site.stack.ref("TaskDefinition")


def test_hooks_and_the_description_reach_codedeploy_as_text(aws):
    site = Releases(aws)
    text = 'say "hi" | owner=someone\n' + "é" * 300
    site.update({"Deployment": {"Hooks": {"afterinstall": "check"}, "Description": text}}, Image="web:2")
    [deployment] = site.deployments
    assert appspec(deployment)["Hooks"] == [{"AfterInstall": "check"}]
    assert '| say "hi" | owner=someone\né' in deployment.request["description"]
    assert len(deployment.request["autoRollbackConfiguration"]["events"]) == 3


@pytest.mark.parametrize(
    ("percent", "status", "serving"), [(10, "Stopped", "web:1"), (100, "InProgress", "web:2")]
)
def test_delete_stops_only_a_deployment_whose_traffic_has_not_moved(aws, percent, status, serving):
    config = {"DeploymentConfigName": CANARY} if percent == 10 else {}
    site = Releases(aws, edits={"Deployment": {"WaitFor": "None"}}, **config)
    site.update(Image="web:2")
    aws.cloud.settle()
    template = site.stack.template
    del template["Resources"]["Deployment"], template["Outputs"]
    assert site.stack.update(template).status == "UPDATE_COMPLETE"
    assert ([each.status for each in site.deployments], site.serving) == ([status], {serving})


def test_the_id_and_the_marker_keep_their_stored_form(aws):
    site = Releases(aws)
    site.update(Image="web:2")
    owner = "-".join(hashlib.sha256(part.encode()).hexdigest()[:12] for part in (site.stack.id, "Deployment"))
    assert site.stack.ref("Deployment") == f"deployment-{owner}"
    hashes = r"request=\w{8} operation=\w{8} from=\w{12} to=\w{12}"
    description = site.deployments[0].request["description"]
    assert re.fullmatch(
        rf"cfn-bluegreen:1 owner={owner} kind=release {hashes} was=\S+-web:1 at=80:web by=", description
    )


def test_security_groups_that_are_left_out_stay_as_they_are(aws):
    site = Releases(aws)
    network = {"AwsvpcConfiguration": {"Subnets": ["subnet-0bbb"]}}
    assert site.update({"Deployment": {"NetworkConfiguration": network}}) == "UPDATE_COMPLETE"
    live = site.service.primary.settings["networkConfiguration"]["awsvpcConfiguration"]
    assert (live["subnets"], live["securityGroups"]) == (
        ["subnet-0bbb"],
        [site.stack.ref("TaskSecurityGroup")],
    )


def test_a_service_without_security_groups_is_deployed(aws):
    network = {"AwsvpcConfiguration": {"Subnets": ["subnet-0bbb"]}}
    site = Releases(
        aws, edits={name: {"NetworkConfiguration": network} for name in ("Service", "Deployment")}
    )
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})


def test_moving_to_a_group_that_runs_something_else_is_warned_of(aws):
    site = Releases(aws)
    other = aws.create_stack(site.stack.template, Image="web:0")
    names = {"ApplicationName": other.ref("Application"), "DeploymentGroupName": other.ref("DeploymentGroup")}
    assert (site.update({"Deployment": names}), site.deployments) == ("UPDATE_COMPLETE", [])
    assert "Nothing was deployed. A new ForceToken would" in site.attribute("Warnings")


def test_a_renamed_resource_does_not_sit_out_its_own_termination_wait(aws):
    site = Releases(aws, TerminationWaitMinutes=600)
    site.update(Image="web:2")
    assert (
        site.stack.update(renamed(site.stack.template | {"Outputs": {}}, "Deployment", "Release")).status
        == "UPDATE_COMPLETE"
    )
    assert (site.update(Image="web:3"), site.serving) == ("UPDATE_COMPLETE", {"web:3"})
