"""Ids, tags and markers that the release left are understood. Each is planted from its fixture."""

from string import Template

import pytest

from compatibility import recordings
from compatibility.cases.capacity import SURGING, UNRELATED
from compatibility.cases.deployment import RELEASE
from compatibility.cases.obstacles import BLUE_WITH_GREEN
from compatibility.histories import (
    DESCRIBED,
    MANY_TARGETS,
    OWNED,
    STRANGER,
    add_unowned,
    deploy_a_hooked_release,
)
from compatibility.names import routes
from compatibility.stage import Stage
from compatibility.summary import summarise, tags_by_resource
from contract.scenarios import ADOPT
from contract.subjects import ASSOCIATION, GROUP, INITIAL_VALUE, REGISTRATION, RULE
from e2e.registration_site import LambdaInvocation

OWNER = "cfn-bluegreen:owner"
REVERTING_A_CREATE = {"stack_status": "ROLLBACK_IN_PROGRESS"}
each_owned_type = pytest.mark.parametrize("subject", OWNED, ids=lambda subject: subject.name)


def plant(stage, history, edit=None):
    """Puts the history's tags on resources that exist, and gives the stack its id. Returns their names."""
    stored = stage.names.fill(recordings.stored(f"{stage.subject.name}/{history}"))
    cloud = stage.cloud
    tags = {name: cloud.elbv2.tags[route.arn] for name, route in routes(cloud)}
    tags |= {group.name: cloud.elbv2.tags[group.arn] for group in cloud.elbv2.target_groups.values()}
    tags |= {
        f"group {each.name}": cloud.codedeploy.tags[each.arn] for each in cloud.codedeploy.groups.values()
    }
    for name, planted in stored.get("Tags", {}).items():
        tags[name].update(planted)
    stage.assume_created(stored.get("PhysicalResourceId", ""), edit)
    return list(stored.get("Tags", {}))


def plant_owned(aws, subject, history, edit=None):
    stage = Stage(aws, subject)
    add_unowned(stage)
    (name,) = plant(stage, history, edit)
    return stage, name


def exists(stage, name):
    return name in summarise(stage.cloud)


def our_tags(stage, name):
    tags = tags_by_resource(stage.cloud).get(name, {})
    return {key: value for key, value in tags.items() if key.startswith("cfn-bluegreen:")}


@each_owned_type
@pytest.mark.parametrize("history", ["created", "adopted_and_kept"])
def test_what_the_release_owned_is_updated_and_deleted(aws, subject, history):
    stage, name = plant_owned(aws, subject, history)
    planted = stage.id, our_tags(stage, name)
    stage.succeed(stage.update({"Tags": None}))
    assert (stage.id, our_tags(stage, name)) == planted
    stage.succeed(stage.delete())
    assert not exists(stage, name)


@each_owned_type
def test_what_it_adopted_is_only_released(aws, subject):
    stage, name = plant_owned(aws, subject, "adopted", ADOPT)
    stage.succeed(stage.delete())
    assert exists(stage, name) and our_tags(stage, name) == {}


@each_owned_type
def test_what_it_took_from_a_neighbour_goes_back(aws, subject):
    stage, name = plant_owned(aws, subject, "adopted_twice", ADOPT)
    neighbour = our_tags(stage, name)["cfn-bluegreen:adopted-from"].split()[-1]
    stage.succeed(stage.delete())
    assert our_tags(stage, name) == {OWNER: neighbour, "cfn-bluegreen:adopted-from": "nobody"}


@each_owned_type
@pytest.mark.parametrize("is_duplicate", [True, False], ids=["its own request", "a later one"])
def test_a_create_is_taken_back_only_if_that_request_made_the_resource(aws, subject, is_duplicate):
    stage, name = plant_owned(aws, subject, "created")
    request = stage.create()
    if not is_duplicate:
        request.event["RequestId"] = "later"
    stage.succeed(request)
    stage.succeed(stage.delete(**REVERTING_A_CREATE))
    assert exists(stage, name) != is_duplicate


def test_a_group_keeps_the_name_that_the_release_derived(aws):
    stage, unnamed = Stage(aws, GROUP), {"DeploymentGroupName": None}
    name = recordings.stored("EcsDeploymentGroup/created_without_a_name")["PhysicalResourceId"]
    add_unowned(stage)
    settings = stage.cloud.codedeploy.group("shop", "web").settings
    stage.site.call("codedeploy", "DeleteDeploymentGroup", applicationName="shop", deploymentGroupName="web")
    stage.site.call(
        "codedeploy", "CreateDeploymentGroup", applicationName="shop", deploymentGroupName=name, **settings
    )
    plant(stage, "created_without_a_name", unnamed)
    stage.succeed(stage.update(unnamed | {"Tags": None}))
    assert stage.id == name and not aws.gateway.calls("CreateDeploymentGroup")


@pytest.mark.parametrize(("history", "is_cleared"), [("failed", True), ("refused", False)])
def test_the_id_of_a_failed_create_says_whether_to_clear_up(aws, history, is_cleared):
    stage, name = plant_owned(aws, RULE, "created")
    plant(stage, history)
    stage.succeed(stage.delete(**REVERTING_A_CREATE))
    assert exists(stage, name) != is_cleared


def plant_association(aws, history):
    stage = Stage(aws, ASSOCIATION)
    conditions = recordings.stored(f"TargetGroupAssociation/{history}")["AnchorConditions"]
    anchor = {"ListenerArn": "$Closed", "Priority": 100, "Conditions": conditions}
    stage.site.call("elbv2", "ModifyListener", ListenerArn="$Production", DefaultActions=BLUE_WITH_GREEN)
    stage.site.call("elbv2", "CreateRule", Actions=BLUE_WITH_GREEN, **anchor)
    plant(stage, history)
    return stage


def test_an_association_takes_away_its_anchor_and_its_entry(aws):
    stage = plant_association(aws, "created")
    stage.succeed(stage.delete())
    assert summarise(stage.cloud)["main:80"] == "blue"
    assert not exists(stage, "main:8081 rule 100") and tags_by_resource(stage.cloud) == {}


def test_an_association_leaves_what_another_claims(aws):
    stage = plant_association(aws, "joined_another")
    stage.succeed(stage.delete())
    assert summarise(stage.cloud)["main:80"] == "blue, green at weight 0"
    assert exists(stage, "main:8081 rule 100") and len(our_tags(stage, "green")) == 1


@pytest.mark.parametrize(
    ("details", "left"), [({}, None), (REVERTING_A_CREATE, STRANGER)], ids=["a delete", "a rollback"]
)
def test_claims_say_which_targets_were_registered_and_which_found(aws, details, left):
    stage = Stage(aws, REGISTRATION)
    stage.site.call("elbv2", "RegisterTargets", TargetGroupArn="$Fleet", **MANY_TARGETS)
    plant(stage, "registered_many", MANY_TARGETS)
    stage.site.stack.enter("CREATE_COMPLETE")
    stage.succeed(stage.delete(**details))
    assert summarise(stage.cloud).get("targets of fleet") == left
    assert tags_by_resource(stage.cloud) == {}


def test_terraforms_claims_hold_too(aws):
    stage = Stage(aws, REGISTRATION)
    properties = stage.site.properties()
    stage.site.call("elbv2", "RegisterTargets", TargetGroupArn="$Fleet", Targets=properties["Targets"])
    plant(stage, "registered_from_terraform")
    planted, invocation = tags_by_resource(stage.cloud), LambdaInvocation(aws, "shop")
    assert not invocation.apply(properties).failed and tags_by_resource(stage.cloud) == planted
    assert not invocation.destroy().failed
    assert summarise(stage.cloud)["targets of fleet"] == STRANGER


def test_an_initial_value_is_read_from_its_id(aws):
    stage = Stage(aws, INITIAL_VALUE)
    plant(stage, "created")
    assert stage.send(stage.update({"Value": "second"})).data == {"Value": "first"}


def deploy_with_marker(stage, number, task_definition):
    marker = stage.names.fill(recordings.stored("EcsDeployment/released_and_restored")["Markers"][number])
    definition = stage.site.foundation.ref(task_definition)
    deployment_id = stage.cloud.start_deployment("shop", "web", definition, description=marker)
    stage.cloud.settle()
    return stage.cloud.codedeploy.deployment(deployment_id)


def plant_release(aws):
    """Gives the Update that made it, which has not been sent."""
    stage = Stage(aws, RELEASE)
    deploy_a_hooked_release(stage)
    stage.create()
    stage.assume_created(recordings.stored("EcsDeployment/released_and_restored")["PhysicalResourceId"])
    return stage, stage.update(DESCRIBED), deploy_with_marker(stage, 0, "NextTaskDefinition")


def test_a_duplicate_follows_the_deployment_that_the_release_began(aws):
    stage, update, deployment = plant_release(aws)
    assert stage.send(update).data["DeploymentId"] == deployment.id
    assert not aws.gateway.writes()


def test_a_rollback_stops_it(aws):
    stage, _, deployment = plant_release(aws)
    stage.succeed(stage.rollback())
    assert (deployment.status, summarise(stage.cloud)["service web"]) == ("Stopped", "web:1")
    assert not aws.gateway.calls("CreateDeployment")


def test_once_it_has_ended_a_rollback_deploys_what_its_marker_names(aws):
    stage, _, _ = plant_release(aws)
    stage.sit_out()
    stage.succeed(stage.rollback())
    (restoration,) = aws.gateway.calls("CreateDeployment")
    assert "smoke-test" in restoration.params["revision"]["appSpecContent"]["content"]
    assert summarise(stage.cloud)["service web"] == "web:1"


def test_a_duplicate_rollback_follows_the_restoration_that_the_release_began(aws):
    stage, _, _ = plant_release(aws)
    stage.sit_out()
    restoration = deploy_with_marker(stage, 1, "TaskDefinition")
    assert stage.send(stage.rollback()).data["DeploymentId"] == restoration.id
    assert not aws.gateway.writes()


@pytest.mark.parametrize("form", [0, 1], ids=["open", "draining"])
@pytest.mark.parametrize("event", ["Update", "Delete"])
def test_a_loan_is_repaid(aws, form, event):
    stage = Stage(aws, SURGING, LaunchType="EC2")
    stage.resize(4)
    stage.sit_out()
    chosen = stage.cloud.autoscaling.group("instances").alive()[-1]
    loan = recordings.stored("EcsDeployment/borrowed")["Loans"][form]
    value = Template(loan["Value"]).substitute(since=int(stage.clock.now()), instance=chosen.id)
    if chosen.id in value:
        chosen.container_instance.status = "DRAINING"
    stage.tag_instances(loan["Key"], value)
    stage.assume_created(recordings.stored("EcsDeployment/borrowed")["PhysicalResourceId"])

    stage.succeed(stage.update(UNRELATED) if event == "Update" else stage.delete())
    assert (summarise(stage.cloud)["instances"], stage.loans) == ("3 desired, 0 draining", {})
    assert stage.cloud.autoscaling.casualties == []
    if chosen.id in value:
        assert aws.gateway.calls("TerminateInstanceInAutoScalingGroup")[0].params["InstanceId"] == chosen.id
