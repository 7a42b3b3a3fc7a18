"""What status says of one service."""

import pytest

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
from e2e.routed_service import CANARY, edited, forward, start_release, weighted

REDIRECT = {"Type": "redirect", "RedirectConfig": {"Port": "443", "StatusCode": "HTTP_301"}}


def test_it_follows_a_service_through_a_release_and_an_outage(aws, tmp_path):
    terminal, site = Terminal(aws, tmp_path), settled(aws)
    blue, green = site.stack.ref("Blue"), site.stack.ref("Green")
    before = terminal.status("--json")
    assert (before.status, before.err, before.findings, before.json["Deployment"]) == (0, "", [], None)
    assert (before.json["LiveTargetGroupArn"], before.json["IdleTargetGroupArn"]) == (blue, green)
    assert before.json["TaskDefinitionArn"] == site.stack.ref("TaskDefinition")
    assert {route["Arn"]: route["Weights"] for route in before.json["Routes"]} == {
        site.stack.ref(name): site.route(name).weights() for name in ("Listener", "Rule")
    }

    deployment = site.start_canary()
    during = terminal.status("--json")
    assert (during.status, during.findings, during.json["IsShifting"]) == (0, [], True)
    assert during.json["Deployment"].items() >= {"Id": deployment, "Status": "InProgress"}.items()
    assert during.json["Routes"][0]["Weights"] == {blue: 90, green: 10}
    assert during.json["Images"] == {"web": "web:1"}

    site.finish(deployment)
    overwrite(site, "Rule")
    after = terminal.status("--json")
    assert (after.status, after.json["LiveTargetGroupArn"]) == (1, green)
    assert after.json["Images"] == {"web": "web:next"}
    (finding,) = (each for each in after.json["Findings"] if each["Severity"] == "Fail")
    assert (finding["Code"], finding["Resource"]) == ("RouteToEmptyGroup", site.stack.ref("Rule"))
    assert "503" in finding["Message"] and "Primary taskset target group" in finding["Message"]
    assert before.writes + during.writes + after.writes == []


def test_one_service_takes_at_most_20_calls_and_a_failure_is_shown_with_its_cause(make_aws, tmp_path):
    aws = make_aws(page_size=100)
    template = with_test_listener(ATTACHED, weighted(Blue=1, Green=0))
    for port in (81, 82):
        template = with_listener(template, f"Redirect{port}", port, REDIRECT)
    terminal, site = Terminal(aws, tmp_path), settled(aws, template)

    def calls_once_the_group_is_known():
        operations = [call.operation for call in terminal.status("--application app").calls]
        return len(operations) - sum("DeploymentGroups" in each for each in operations)

    counts = [calls_once_the_group_is_known()]
    canary = site.start_canary()
    counts.append(calls_once_the_group_is_known())
    site.finish(canary)
    aws.cloud.ecs.crash_image("web:bad", exit_code=137)
    failed = start_release(aws, "app", "web", "web:bad")
    assert site.finish(failed) == "Failed" and list(aws.cloud.codedeploy.deployments)[-1] != failed
    counts.append(calls_once_the_group_is_known())
    assert max(counts) <= 20, counts

    result = terminal.status()
    assert result.status == 0 and "its last deployment failed" in result.out.splitlines()[0]
    assert f"{failed}  Failed" in result.out and "exit code 137" in result.out
    assert "ListApplications" not in [call.operation for call in result.calls]


def test_a_listener_that_no_deployment_moves_is_followed_to_its_outage_and_its_remedy(account, terminal):
    site = settled(account, with_listener(ATTACHED, "Extra", 444, forward()))
    before = terminal.status("--json")
    assert (before.status, before.findings) == (0, ["Warn RouteNotShifted"])
    deployment = site.start_deployment()
    assert terminal.status("--json").findings == ["Warn RouteToOldTasks"]
    site.finish(deployment)
    after = terminal.status("--json")
    assert (after.status, after.findings) == (1, ["Fail RouteToEmptyGroup"])
    assert "Primary taskset" not in after.out

    assert "make it a redirect" in before.out
    site.edit("Extra", DefaultActions=[REDIRECT])
    assert terminal.status("--json").findings == []


def test_what_is_no_outage_does_not_fail(account, terminal):
    site = settled(account, with_test_listener(ATTACHED, forward("Green")))
    result = terminal.status("--json")
    assert (result.status, result.findings) == (0, ["Warn TestRouteToIdleGroup"])

    account.cloud.call("ecs", "UpdateService", cluster="main", service="web", desiredCount=0)
    account.cloud.settle()
    site.set_weights("Test", Blue=1, Green=0)
    result = terminal.status()
    assert result.status == 0 and result.out.startswith("OK  main/web is scaled to zero\n")


def test_a_service_with_no_healthy_target_or_no_group_fails(account, terminal):
    unhealthy(account)
    assert terminal.status("--json").findings == ["Fail LiveGroupUnhealthy"]

    account.cloud.call(
        "codedeploy", "DeleteDeploymentGroup", applicationName="app", deploymentGroupName="web"
    )
    result = terminal.status("--json")
    assert result.status == 1 and "Fail DeploymentGroupMissing" in result.findings
    assert "/blue/" in result.json["LiveTargetGroupArn"] and len(result.json["Routes"]) == 2
    assert "Idle         unknown\n" in terminal.status().out
    assert "has no deployment group for service web" in terminal.status("--application app").complaint(3)


def test_the_preflight_checks_are_made_on_a_network_load_balancer_too(account, terminal):
    tcp = {"Protocol": "TCP", "Certificates": None}
    template = edited(
        ATTACHED, LoadBalancer={"Type": "network"}, Blue=tcp, Green=tcp | {"TargetType": "instance"}
    )
    del template["Resources"]["Rule"]
    template["Resources"]["Service"]["DependsOn"] = ["Listener"]
    site = settled(account, template, Listener=tcp | {"DefaultActions": [forward()]})
    account.cloud.codedeploy.group("app", "web").settings["deploymentConfigName"] = CANARY
    overwrite(site, "Listener", Green=1)
    result = terminal.status("--json")
    assert result.findings == [
        "Fail RouteToEmptyGroup",
        "Fail GradualShiftOnNetworkLoadBalancer",
        "Fail WrongTargetType",
    ]
    assert "The default action of TCP:443" in result.out and "drops connections" in result.out


def test_the_command_to_approve_a_deployment_can_be_pasted(account, terminal):
    approval = {
        "DeploymentReadyOption": {"ActionOnTimeout": "STOP_DEPLOYMENT", "WaitTimeInMinutes": 60},
        "TerminateBlueInstancesOnDeploymentSuccess": {
            "Action": "TERMINATE",
            "TerminationWaitTimeInMinutes": 5,
        },
    }
    site = settled(account, Group={"BlueGreenDeploymentConfiguration": approval})
    deployment = site.start_deployment()
    result = terminal.status()
    assert result.status == 0 and "Ready (waiting for approval)" in result.out

    words = result.suggested_command.split()
    options = dict(zip(words[3::2], words[4::2], strict=True))
    assert words[:3] == ["aws", "deploy", "continue-deployment"] and options.pop("--region") == "us-east-1"
    request = {
        "deploymentId": options.pop("--deployment-id"),
        "deploymentWaitType": options.pop("--deployment-wait-type"),
    }
    account.cloud.call("codedeploy", "ContinueDeployment", **request)
    assert not options and site.finish(deployment) == "Succeeded"


def test_the_group_is_found_in_any_application_and_by_the_services_arn(account, terminal):
    for name in ("a", "b", "c", "d"):
        account.cloud.call("codedeploy", "CreateApplication", applicationName=name, computePlatform="ECS")
    site = settled(account)
    cluster, service = site.stack.attribute("Cluster", "Arn"), site.stack.ref("Service")
    report = terminal.run(f"cfn-bluegreen status --cluster={cluster} --service ' {service} ' --json").json
    assert (report["Cluster"], report["Service"], report["ApplicationName"]) == ("main", "web", "app")


@pytest.mark.parametrize("fault", ["throttle", "server_error", "drop_reply"])
def test_a_call_that_fails_once_changes_nothing(account, terminal, fault):
    answering_503(account)
    expected = terminal.status()
    for nth in (1, 7, len(expected.calls)):
        account.gateway.inject(fault, nth=nth)
        result = terminal.status()
        assert (result.status, result.out, result.err) == (1, expected.out, "")
