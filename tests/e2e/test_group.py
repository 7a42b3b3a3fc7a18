"""Custom::EcsDeploymentGroup: its settings, and how it lives beside deployments."""

import pytest

from e2e.existing_stack import CANARY, ExistingStack, balancing, like, ref

ROLE = "arn:aws:iam::111122223333:role/codedeploy"
EXTRAS = {
    "DeploymentConfigName": CANARY,
    "AlarmConfiguration": {"Enabled": True, "Alarms": [{"Name": "errors"}, {"Name": "latency"}]},
    "AutoRollbackConfiguration": {"Enabled": True, "Events": ["DEPLOYMENT_FAILURE"]},
    "TriggerConfigurations": [
        {
            "TriggerName": "chat",
            "TriggerTargetArn": "arn:aws:sns:us-east-1:111122223333:chat",
            "TriggerEvents": ["DeploymentFailure"],
        }
    ],
    "BlueGreenDeploymentConfiguration": {
        "DeploymentReadyOption": {"ActionOnTimeout": "STOP_DEPLOYMENT", "WaitTimeInMinutes": 10}
    },
    "Tags": [{"Key": "team.name", "Value": "web"}],
}
WITHOUT_TEST_LISTENER = {"LoadBalancerInfo": balancing(test=None)}


@pytest.fixture
def site(make_aws):
    return ExistingStack(make_aws(), Association=None)


def test_defaults_and_attributes(aws):
    site = ExistingStack(aws, Association=None, Group={"BlueGreenDeploymentConfiguration": None})
    stack, group = site.stack, site.group
    assert group.settings["deploymentConfigName"] == "CodeDeployDefault.ECSAllAtOnce"
    assert group.settings["blueGreenDeploymentConfiguration"] == {
        "deploymentReadyOption": {"actionOnTimeout": "CONTINUE_DEPLOYMENT", "waitTimeInMinutes": 0},
        "terminateBlueInstancesOnDeploymentSuccess": {
            "action": "TERMINATE",
            "terminationWaitTimeInMinutes": 5,
        },
    }
    assert not group.settings["alarmConfiguration"]["enabled"] and not group.settings["triggerConfigurations"]
    assert "autoRollbackConfiguration" not in group.settings
    assert stack.ref("Group") == group.name
    assert stack.resources["Group"].attributes == {
        "Name": group.name,
        "Arn": group.arn,
        "Id": group.id,
        "LiveTargetGroupArn": stack.ref("Blue"),
        "IdleTargetGroupArn": stack.ref("Green"),
        "TargetGroup1FullName": stack.attribute("Blue", "TargetGroupFullName"),
        "TargetGroup2FullName": stack.attribute("Green", "TargetGroupFullName"),
        "Warnings": site.warnings("Group"),
    }


def test_settings_are_applied_once_and_reset_when_removed(site):
    site.update(Group={"BlueGreenDeploymentConfiguration": None})
    before = site.aws.cloud.snapshot()
    site.update(Group=EXTRAS)
    assert site.group.settings["alarmConfiguration"]["alarms"] == [{"name": "errors"}, {"name": "latency"}]
    assert site.group.settings["triggerConfigurations"][0]["triggerName"] == "chat"
    assert site.group_tags["team.name"] == "web"
    site.update(Group={"ServiceTimeout": 600})
    assert site.writes == []
    site.update(Group=dict.fromkeys(EXTRAS))
    assert site.aws.cloud.snapshot() == before
    assert not any(
        "loadBalancerInfo" in call.params for call in site.aws.gateway.calls("UpdateDeploymentGroup")
    )


def test_the_same_settings_in_other_words_write_nothing(site):
    pair = {
        "targetgroups": [{"name": ref("Green")}, {"Name": " blue "}],
        "ProdTrafficRoute": {"ListenerArns": ref("Production")},
        "TestTrafficRoute": {"ListenerArns": ["", ref("Test")]},
    }
    site.update(
        Group={
            "ApplicationName": site.aws.cloud.codedeploy.application_arn("shop"),
            "ECSServices": {"ClusterName": {"Fn::GetAtt": "Cluster.Arn"}, "ServiceName": ref("Service")},
            "LoadBalancerInfo": {"TargetGroupPairInfoList": pair, "ElbInfoList": []},
            "DeploymentGroupName": "",
            "DeploymentStyle": {"DeploymentType": "blue_green"},
            "AutoScalingGroups": [],
            "TerminationHookEnabled": False,
            "OutdatedInstancesStrategy": "UPDATE",
            "Preflight": "warn",
        }
    )
    assert site.writes == []


def test_an_update_repairs_drift_keeps_other_tags_and_tells_the_live_group(site):
    site.deploy()
    site.group.settings["deploymentConfigName"] = CANARY
    site.group_tags["added-by"] = "hand"
    site.update(Group={"Preflight": "Warn"})
    assert site.writes == ["UpdateDeploymentGroup"] and site.group_tags["added-by"] == "hand"
    assert site.group.settings["deploymentConfigName"] == "CodeDeployDefault.ECSAllAtOnce"
    assert site.stack.attribute("Group", "LiveTargetGroupArn") == site.stack.ref("Green")


def test_a_full_set_of_tags_can_be_replaced_by_another(site):
    for prefix in ("old", "new"):
        site.update(Group={"Tags": [{"Key": f"{prefix}{number}"} for number in range(47)]})
    assert {key[:3] for key in site.group_tags} == {"cfn", "new"} and len(site.group_tags) == 49


def test_an_update_makes_a_deleted_group_again(site):
    name = site.group.name
    site.aws.cloud.call(
        "codedeploy", "DeleteDeploymentGroup", applicationName="shop", deploymentGroupName=name
    )
    site.update(Group={"Preflight": "Warn"})
    assert site.group.name == site.stack.ref("Group") == name


def test_all_mistakes_are_reported_together_and_the_rollback_succeeds(site):
    mistakes = {
        "ServiceRoleArn": None,
        "AlarmConfigurations": {"Enabled": True},
        "AlarmConfiguration": "yes",
        "Ec2TagFilters": [{"Key": "web"}],
        "DeploymentConfigName": "{{resolve:ssm:config}}",
        "AutoRollbackConfiguration": {"Enabled": True},
        "BlueGreenDeploymentConfiguration": {"DeploymentReadyOption": {"WaitTimeInMinutes": 5}},
        "Tags": [{"Key": "cfn-bluegreen:owner", "Value": "me"}],
    }
    reason = site.failed_update(Group=mistakes)
    assert [name for name in mistakes if name not in reason] == []
    assert site.writes == []


def test_a_later_failure_takes_the_settings_back(site):
    before = site.aws.cloud.snapshot()["codedeploy"]
    site.aws.cloudformation.fail_after("Group")
    site.failed_update(Group=EXTRAS | WITHOUT_TEST_LISTENER)
    assert site.writes.count("UpdateDeploymentGroup") == 2
    assert site.aws.cloud.snapshot()["codedeploy"] == before


@pytest.mark.parametrize("operation", ["GetDeploymentGroup", "ListTagsForResource", "UpdateDeploymentGroup"])
def test_drift_that_cannot_be_repaired_does_not_fail_the_rollback_too(site, operation):
    site.group.settings["deploymentConfigName"] = CANARY
    site.aws.gateway.inject("deny", operation, always=True)
    assert f"codedeploy:{operation}" in site.failed_update(Group={"Preflight": "Warn"})


def test_a_deleted_group_that_cannot_be_made_again_does_not_fail_the_rollback_too(site):
    site.aws.cloud.call("codedeploy", "DeleteApplication", applicationName="shop")
    assert "No application found" in site.failed_update(Group={"ServiceTimeout": 600})
    site.delete()


@pytest.mark.parametrize("event", ["Create", "Update"])
def test_a_new_role_is_retried_for_five_minutes(site, event):
    if event == "Create":
        site.update(Group=None)
    clock, roles = site.aws.clock, site.aws.cloud.codedeploy.unassumable_roles
    group = like("Group", ServiceRoleArn=f"{ROLE}-new")
    roles.add(f"{ROLE}-new")
    began = clock.now()
    reason = site.failed_update(Group=group)
    assert "must trust codedeploy.amazonaws.com" in reason and "InvalidRoleException" in reason
    assert 295 < clock.now() - began < 330
    clock.after(20, roles.clear)
    site.update(Group=group)
    assert site.group.settings["serviceRoleArn"] == f"{ROLE}-new"


def test_a_new_pair_must_keep_the_group_that_serves(site):
    site.update(Red=like("Blue", Name="red"))
    reason = site.failed_update(Group={"LoadBalancerInfo": balancing("red", "green"), "Preflight": "Off"})
    assert "blue has both traffic and targets" in reason and site.writes == []


def test_other_settings_change_during_a_deployment(site):
    deployment = site.start_deployment(deploymentConfigName=CANARY)
    site.update(Group={"AlarmConfiguration": EXTRAS["AlarmConfiguration"]})
    assert deployment.is_active and site.traffic() == {"blue": 90, "green": 10}


def test_load_balancer_info_waits_for_a_deployment_that_is_shifting(aws):
    site = ExistingStack(aws)
    deployment = site.start_deployment(deploymentConfigName=CANARY)
    reason = site.failed_update(Group=WITHOUT_TEST_LISTENER | {"ServiceTimeout": 30})
    assert "Timed out" in reason and deployment.id in reason and site.writes == []

    stop = {"deploymentId": deployment.id, "autoRollbackEnabled": True}
    aws.clock.after(10, lambda: aws.cloud.call("codedeploy", "StopDeployment", **stop))
    site.update(Group=WITHOUT_TEST_LISTENER)
    ended = max(each.times["completeTime"] for each in aws.cloud.codedeploy.deployments.values())
    assert aws.gateway.calls("UpdateDeploymentGroup")[0].time >= ended


def test_load_balancer_info_fails_at_once_on_the_termination_wait_of_another(aws):
    site = ExistingStack(aws)
    deployment, began = site.start_deployment(), aws.clock.now()
    reason = site.failed_update(Group=WITHOUT_TEST_LISTENER)
    assert f"--deployment-id {deployment.id} --deployment-wait-type TERMINATION_WAIT" in reason
    assert deployment.is_active and site.writes == [] and aws.clock.now() - began < 60


def test_load_balancer_info_ends_a_termination_wait_of_its_own_stack(aws):
    site = ExistingStack(aws)
    release = {
        "ServiceToken": aws.service_token,
        "ApplicationName": "shop",
        "DeploymentGroupName": ref("Group"),
        "TaskDefinition": ref("Next"),
        "DeployOnCreate": True,
    }
    site.update(Next=like("TaskDefinition"), Release={"Type": "Custom::EcsDeployment", "Properties": release})
    site.update(Group=WITHOUT_TEST_LISTENER)
    assert site.writes == ["ContinueDeployment", "UpdateDeploymentGroup"] and site.traffic() == {"green": 100}


def test_an_update_that_is_cancelled_while_it_waits_never_writes(site):
    site.start_deployment(deploymentConfigName=CANARY)
    site.aws.clock.after(10, site.stack.cancel)
    site.failed_update(Group=WITHOUT_TEST_LISTENER)
    site.aws.settle()
    assert site.writes == [] and "cancelled" in site.aws.requests[-2].answer.reason


@pytest.mark.parametrize(
    ("config", "call", "status", "live"),
    [
        (CANARY, "StopDeployment", "Stopped", "blue"),
        ("CodeDeployDefault.ECSAllAtOnce", "ContinueDeployment", "Succeeded", "green"),
    ],
)
def test_delete_first_brings_a_deployment_to_its_end(aws, config, call, status, live):
    site = ExistingStack(aws)
    deployment = site.start_deployment(deploymentConfigName=config)
    site.update(Group=None)
    assert site.writes == [call, "DeleteDeploymentGroup"]
    assert deployment.status == status and site.traffic() == {live: 100}
    assert not any(each.is_active for each in aws.cloud.codedeploy.deployments.values())
