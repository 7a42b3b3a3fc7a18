"""Late events, and rollbacks of the group and the association that meet something in their way."""

import pytest

from e2e.existing_stack import CANARY, ExistingStack, balancing, forward, like, ref, refs, rule

GROUP = "Custom::EcsDeploymentGroup"
ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


def deployment(token):
    release = {"TaskDefinition": ref("TaskDefinition"), "ForceToken": token}
    names = {"ApplicationName": ref("Application"), "DeploymentGroupName": ref("Group")}
    properties = {"ServiceToken": like("Group")["Properties"]["ServiceToken"], **names, **release}
    return {"Type": "Custom::EcsDeployment", "DependsOn": ["Association"], "Properties": properties}


def test_a_new_pair_and_a_release_roll_back_together(aws):
    listeners = {"Production": like("Production", ["Green", "Red"]), "Test": like("Test", ["Blue", "Red"])}
    site = ExistingStack(aws, Red=like("Blue", Name="red"), Deployment=deployment("1"), **listeners)
    aws.cloudformation.fail_after("Deployment")
    site.start_update(
        Group={"LoadBalancerInfo": balancing("blue", "red")},
        Association={"TargetGroupArns": refs("Blue", "Red")},
        Deployment=deployment("2"),
    )
    assert site.stack.wait().status == ROLLED_BACK
    assert (site.traffic(), set(site.weights("Production"))) == ({"blue": 100}, {"blue", "green"})
    site.deploy()
    assert site.traffic() == {"green": 100}


def test_a_late_duplicate_delete_leaves_the_successor_alone(aws):
    site = ExistingStack(aws, Association=None)
    site.update(Group=None)
    delete = aws.requests[-1]
    aws.clock.advance(120)
    site.update(Group=like("Group"))
    assert (aws.deliver(delete).status, len(site.groups)) == ("SUCCESS", 1)


@pytest.mark.parametrize(
    "status", ["UPDATE_IN_PROGRESS", "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", "UPDATE_COMPLETE", "unreadable"]
)
def test_the_delete_of_a_refused_create_leaves_a_later_creates_group(aws, status):
    site = ExistingStack(aws, Association=None)
    if status == "unreadable":
        aws.gateway.inject("deny", "DescribeStacks", always=True)
        status = "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS"
    event = {"physical_id": "cfn-bluegreen:refused:x", "logical_id": "Group", "stack": site.stack}
    answer = aws.send("Delete", GROUP, site.stack.resources["Group"].properties, stack_status=status, **event)
    assert (answer.status, len(site.groups)) == ("SUCCESS", 1)


@pytest.mark.parametrize("fault", ["throttle", "server_error"])
@pytest.mark.parametrize("operation", ["DescribeStacks", "GetDeploymentGroup"])
def test_a_rollback_outlasts_an_outage_of_a_minute(aws, operation, fault):
    site = ExistingStack(aws)

    def disrupt(_):
        for nth in range(1, 15):
            aws.gateway.inject(fault, operation, nth=nth)

    aws.gateway.inject("after", "UpdateDeploymentGroup", run=disrupt)
    aws.cloudformation.fail_after("Group")
    site.failed_update(Group={"DeploymentConfigName": CANARY})
    assert site.group.settings["deploymentConfigName"] == "CodeDeployDefault.ECSAllAtOnce"


def test_a_rollback_under_a_pipelines_termination_wait_warns(aws):
    site = ExistingStack(aws)
    aws.gateway.inject("after", "UpdateDeploymentGroup", run=lambda _: site.start_deployment())
    aws.cloudformation.fail_after("Group")
    site.failed_update(Group={"LoadBalancerInfo": balancing(test=None)})
    assert "is in its termination wait" in site.warnings("Group")


def test_a_rollback_that_a_pipelines_approval_outlasts_warns(aws):
    ready = {"ActionOnTimeout": "STOP_DEPLOYMENT", "WaitTimeInMinutes": 600}
    site = ExistingStack(aws, Group={"BlueGreenDeploymentConfiguration": {"DeploymentReadyOption": ready}})
    aws.gateway.inject("after", "UpdateDeploymentGroup", run=lambda _: site.start_deployment())
    aws.cloudformation.fail_after("Group")
    site.failed_update(Group={"LoadBalancerInfo": balancing(test=None), "DeploymentConfigName": CANARY})
    assert "Time ran out waiting for deployment d-" in site.warnings("Group")
    assert site.group.settings["deploymentConfigName"] == "CodeDeployDefault.ECSAllAtOnce"
    assert site.traffic() == {"blue": 100}


def test_the_rollback_of_a_refused_update_leaves_a_foreign_tag(aws):
    site = ExistingStack(aws)
    site.group_tags["team"] = "payments"
    site.failed_update(Group={"Tags": [{"Key": "team", "Value": "web"}], "Typo": "1"})
    assert site.group_tags["team"] == "payments"


def test_a_healthy_canary_is_not_reported_as_a_fault(aws):
    site = ExistingStack(aws)
    site.start_deployment(deploymentConfigName=CANARY)
    site.update(Group={"Tags": [{"Key": "team", "Value": "web"}]})
    assert site.warnings("Group") == ""


def test_a_failed_association_leaves_the_users_own_entry(aws):
    listeners = {
        "Test": {"DefaultActions": forward(Blue=1)},
        "Production": {"DefaultActions": forward(Blue=1, Green=0)},
    }
    site = ExistingStack(
        aws, Association=None, Group=None, Rule=rule("Production", 1, forward(Blue=1)), **listeners
    )
    aws.gateway.inject("deny", "ModifyRule", always=True)
    site.failed_update(Association=like("Association"))
    assert site.weights("Production") == {"blue": 1, "green": 0}


def test_a_miscounted_list_does_not_hide_the_mistakes_in_its_items(make_aws):
    services = [{"ClusterName": "main", "ServiceName": "web"}, {"ClusterName": "main", "ServiceNam": "api"}]
    reason = make_aws().send("Create", GROUP, {"ECSServices": services}).reason
    assert "must have exactly 1 item" in reason
    assert "ECSServices[1].ServiceNam is not a known property" in reason
