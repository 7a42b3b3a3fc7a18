"""Custom::EcsDeploymentGroup: names, ownership, adoption and replacement."""

import hashlib

import pytest

from e2e.existing_stack import (
    CANARY,
    FOR_SECOND_SERVICE,
    NATIVE_GROUP,
    ExistingStack,
    balancing,
    like,
    ref,
    second_service,
)

TYPE = "Custom::EcsDeploymentGroup"
OWNER, ADOPTED_FROM, KEPT_BY = (f"cfn-bluegreen:{name}" for name in ("owner", "adopted-from", "kept-by"))
OTHER_APPLICATION = like("Application", ApplicationName="other")


@pytest.fixture
def aws(make_aws):
    """Nothing here depends on what is uncertain about AWS."""
    return make_aws()


@pytest.fixture
def site(aws):
    return ExistingStack(aws, Association=None, **second_service())


@pytest.fixture
def native(aws):
    """The first step of a move from the native type is done."""
    return ExistingStack(aws, Association=None, Group=None, Native=NATIVE_GROUP, **second_service())


def test_the_derived_name_and_the_tags_are_pinned(site):
    """Stacks outlive releases: if this fails, change the code and not the test."""
    aws = site.aws
    aws.bare_stack.id = aws.cloud.arn("cloudformation", "stack/bare/00000000-0000-0000-0000-000000000000")
    site.update(Group=FOR_SECOND_SERVICE)
    properties = site.stack.resources["Group"].properties
    site.update(Group=None)

    name = aws.send("Create", TYPE, properties, logical_id="Old").physical_id
    assert name == "bare-Old-0d86ac79b067"
    request = hashlib.sha256(aws.requests[-1].event["RequestId"].encode()).hexdigest()[:12]
    assert site.group_tags == {OWNER: "e2a3598f267f-bca97160f4e1", "cfn-bluegreen:created-by": request}
    adopting = properties | {"AdoptExisting": True}
    aws.send("Create", TYPE, adopting, logical_id="New")
    aws.send("Update", TYPE, properties, logical_id="New", physical_id=name, old=adopting)
    new = "e2a3598f267f-18fdd549b2ed"
    assert site.group_tags == {OWNER: new, ADOPTED_FROM: "e2a3598f267f-bca97160f4e1", KEPT_BY: new}


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"DeploymentGroupName": "web"}, "web already exists and is not this resource's"),
        ({}, "already has a deployment group"),
        ({"DeploymentGroupName": "new", "AdoptExisting": True}, "already has a deployment group"),
        ({"DeploymentGroupName": "web", "AdoptExisting": True, **FOR_SECOND_SERVICE}, "for another service"),
        ({"DeploymentGroupName": "web", "ServiceRoleArn": "role"}, "ServiceRoleArn must be an ARN"),
    ],
)
def test_a_create_that_meets_the_group_of_another_fails_and_leaves_it_alone(native, properties, cause):
    before = native.aws.cloud.snapshot()
    assert cause in native.failed_update(Group=like("Group", **properties))
    assert native.aws.cloud.snapshot() == before


def test_the_group_of_another_stack_is_neither_adopted_nor_deleted(site):
    before, properties = site.aws.cloud.snapshot(), site.stack.resources["Group"].properties
    properties = properties | {"AdoptExisting": True}
    answer = site.aws.send("Create", TYPE, properties)
    assert answer.status == "FAILED" and "belongs to another stack" in answer.reason
    for physical_id in (answer.physical_id, site.group.name):
        assert site.aws.send("Delete", TYPE, properties, physical_id=physical_id).status == "SUCCESS"
    assert site.aws.cloud.snapshot() == before


@pytest.mark.parametrize("properties", [{}, {"ApplicationName": "gone"}, {"ApplicationName": {"a": "b"}}])
def test_delete_succeeds_whatever_the_properties_and_the_id(aws, properties):
    for physical_id in ("web", "not a name", "x" * 500):
        assert aws.send("Delete", TYPE, properties, physical_id=physical_id).status == "SUCCESS"
    assert aws.gateway.writes() == []


def test_a_create_whose_reply_is_lost_makes_one_group(aws):
    aws.gateway.inject("drop_reply", "CreateDeploymentGroup")
    site = ExistingStack(aws, Association=None)
    assert site.writes == ["CreateDeploymentGroup"] and site.stack.attribute("Group", "Id") == site.group.id


def test_the_delete_after_a_cancelled_create_cleans_up(aws):
    site = ExistingStack(aws, Association=None, Group=None)
    aws.gateway.inject("drop_reply", "CreateDeploymentGroup")
    aws.clock.when(lambda: bool(site.groups), site.stack.cancel)
    site.failed_update(Group=like("Group"))
    aws.settle()
    assert aws.requests[-1].event["PhysicalResourceId"] != aws.requests[-2].answer.physical_id
    assert site.writes == ["CreateDeploymentGroup", "DeleteDeploymentGroup"]


@pytest.mark.parametrize("name", ["web", None])
def test_an_adopted_group_is_only_released(native, name):
    group, before = native.group, native.aws.cloud.snapshot()
    native.update(Native=None, Group=like("Group", AdoptExisting=True, DeploymentGroupName=name))
    assert native.stack.ref("Group") == "web" and native.writes == ["TagResource"]
    assert "DeletionPolicy: Retain" in native.warnings("Group")
    assert native.group_tags[ADOPTED_FROM] == "nobody"
    native.update(Group=None)
    assert native.group is group and native.aws.cloud.snapshot() == before


@pytest.mark.parametrize("name", ["web", None])
def test_an_adopted_group_is_deleted_once_the_property_is_dropped(native, name):
    adopting = like("Group", AdoptExisting=True, DeploymentGroupName=name, DeploymentConfigName=CANARY)
    native.update(Native=None, Group=adopting)
    native.update(Group={"AdoptExisting": None})
    assert native.stack.ref("Group") == "web" and native.group.settings["deploymentConfigName"] == CANARY
    native.update(Group=None)
    assert native.groups == []


def test_a_group_that_names_its_service_by_arn_can_be_adopted(native):
    service = {
        "clusterName": native.stack.attribute("Cluster", "Arn"),
        "serviceName": native.stack.ref("Service"),
    }
    native.group.settings["ecsServices"] = [service]
    native.update(Native=None, Group=like("Group", AdoptExisting=True))
    assert native.writes == ["TagResource"]


def test_an_adoption_that_fails_its_checks_does_not_claim_to_have_happened(native):
    adopting = like("Group", AdoptExisting=True, LoadBalancerInfo=balancing("blue", "gone"))
    assert "was adopted" not in native.failed_update(Native=None, Group=adopting)
    assert native.writes == []


def test_an_adoption_that_is_killed_half_way_is_released(native):
    before = native.aws.cloud.snapshot()
    native.aws.gateway.inject("after", "TagResource", run=lambda _: native.aws.function.kill_worker())
    native.failed_update(Native=None, Group=like("Group", AdoptExisting=True))
    assert native.aws.cloud.snapshot() == before


def test_a_renamed_logical_id_needs_adoption_and_then_keeps_the_group(site):
    group, tags = site.group, dict(site.group_tags)
    assert "AdoptExisting: true" in site.failed_update(Group=None, Renamed=like("Group"))

    site.aws.cloudformation.fail_after("Renamed")
    site.failed_update(Group=None, Renamed=like("Group", AdoptExisting=True))
    assert site.group_tags == tags

    site.update(Group=None, Renamed=like("Group", AdoptExisting=True))
    assert site.group is group and site.stack.ref("Renamed") == group.name
    site.update(Renamed=None)
    assert site.group_tags == {}


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (None, {"DeploymentGroupName": "new"}),
        ("web", {"DeploymentGroupName": "new"}),
        ("web", {"DeploymentGroupName": None}),
        (None, {"ApplicationName": ref("Other")}),
        ("web", {"ApplicationName": ref("Other")}),
        ("web", {"ApplicationName": ref("Other"), **FOR_SECOND_SERVICE}),
    ],
)
def test_a_new_name_or_application_alone_is_refused_with_the_way_to_do_it(aws, name, change):
    named = {"DeploymentGroupName": name}
    site = ExistingStack(aws, Association=None, Group=named, Other=OTHER_APPLICATION, **second_service())
    assert "Remove the group from the template in one update" in site.failed_update(Group=change)
    assert site.writes == []
    site.update(Group=None)
    site.update(Group=like("Group", **named | change))
    assert site.traffic() == {"blue": 100}


@pytest.mark.parametrize("name", ["api", None])
def test_a_new_name_with_another_service_is_a_replacement(site, name):
    old, change = site.group, FOR_SECOND_SERVICE | {"DeploymentGroupName": name}
    site.aws.cloudformation.fail_after("Group")
    site.failed_update(Group=change)
    assert site.group is old and site.writes == ["CreateDeploymentGroup", "DeleteDeploymentGroup"]
    site.update(Group=change)
    assert site.stack.ref("Group") == site.group.name != old.name


def test_another_service_under_the_same_name_is_an_update(aws):
    site = ExistingStack(aws, Association=None, Group={"DeploymentGroupName": "web"})
    group = site.group
    site.update(Service={"ServiceName": "successor"})
    assert site.group is group and group.settings["ecsServices"][0]["serviceName"] == "successor"
    site.deploy()


@pytest.mark.parametrize("change", [{"DeploymentGroupName": "new"}, {"ApplicationName": "other"}])
def test_a_refusal_is_rolled_back_even_when_a_rollback_cannot_be_recognised(site, change):
    site.aws.gateway.inject("deny", "DescribeStacks", always=True)
    assert "cannot take a new" in site.failed_update(Group=change)
    assert site.writes == [] and "cloudformation:DescribeStacks" in site.warnings("Group")


def test_a_replacement_that_fails_after_making_its_group_leaves_only_the_old_one(site):
    old = site.group
    site.aws.gateway.inject("after", "CreateDeploymentGroup", run=lambda _: site.aws.function.kill_worker())
    site.failed_update(Group=FOR_SECOND_SERVICE)
    assert site.group is old and site.stack.ref("Group") == old.name


def test_a_replacement_never_takes_a_name_that_is_taken(native):
    native.update(Group=like("Group", **FOR_SECOND_SERVICE))
    before = native.aws.cloud.snapshot()
    assert "already exists" in native.failed_update(Group=like("Group", DeploymentGroupName="web"))
    assert native.aws.cloud.snapshot() == before


def test_a_retained_group_that_is_added_back_outlives_a_rollback_but_not_its_stack(aws):
    site = ExistingStack(aws, Association=None, Group=like("Group") | {"DeletionPolicy": "Retain"})
    site.update(Group=None)
    aws.cloudformation.fail_after("Group")
    site.failed_update(Group=like("Group"))
    assert len(site.groups) == 1

    site.update(Group=like("Group", AdoptExisting=True) | {"DeletionPolicy": "Retain"})
    site.update(Group=None)
    site.update(Group=like("Group"))
    site.update(Group=None)
    assert not site.groups


@pytest.mark.parametrize("stack_is_readable", [True, False])
def test_an_adopted_group_that_has_gone_comes_back_under_its_name(aws, stack_is_readable):
    site = ExistingStack(aws, Association=None, Group=None, Native=NATIVE_GROUP)
    site.update(Native=None, Group=like("Group", AdoptExisting=True))
    aws.cloud.call("codedeploy", "DeleteDeploymentGroup", applicationName="shop", deploymentGroupName="web")
    if stack_is_readable:
        site.failed_update(Group={"Typo": 1})
    else:
        aws.gateway.inject("deny", "DescribeStacks", always=True)
        site.update(Group={"ServiceTimeout": 900})
    assert site.group.name == site.stack.ref("Group") == "web"


def test_a_replacement_that_lacked_a_permission_rolls_back(aws):
    site = ExistingStack(aws, Association=None, Group={"DeploymentGroupName": "one"}, **second_service())
    site.update(Native=NATIVE_GROUP | {"Properties": NATIVE_GROUP["Properties"] | FOR_SECOND_SERVICE})
    aws.gateway.inject("deny", "ListTagsForResource", always=True)
    assert "ListTagsForResource" in site.failed_update(
        Group=FOR_SECOND_SERVICE | {"DeploymentGroupName": "web"}
    )
    assert len(site.groups) == 2
