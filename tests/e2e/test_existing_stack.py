"""The group and the association, added to a stack that a user already has."""

import pytest

from e2e.existing_stack import ExistingStack, forward, like

OURS = {"Group": like("Group"), "Association": like("Association")}


def attached_in_production(aws):
    """CodeDeploy writes 100 if it comes first, and the association otherwise writes 1."""
    return {"blue": 1 if aws.cloud.switches.group_write_rewrites == "on_gradual_create" else 100, "green": 0}


def test_the_stack_deploys_once_the_two_resources_are_added(aws):
    site = ExistingStack(aws, Group=None, Association=None)
    site.update(**OURS)
    assert site.weights("Production") == attached_in_production(aws)
    assert site.weights("Test") == {"blue": 1, "green": 0}
    site.deploy()
    assert site.traffic("Production") == site.traffic("Test") == {"green": 100}


@pytest.mark.parametrize("deployments", [0, 1, 2, 3])
def test_deleting_after_any_deployment_leaves_nothing_and_never_moves_traffic(aws, deployments):
    site = ExistingStack(aws)
    for _ in range(deployments):
        site.deploy()
    seen = [site.traffic()]
    aws.gateway.inject("after", always=True, run=lambda _: seen.append(site.traffic()))
    site.delete()
    assert len(seen) > 1 and seen == [{["blue", "green"][deployments % 2]: 100}] * len(seen)


@pytest.mark.parametrize("duplicates", ["in turn", "at once"])
def test_events_that_arrive_twice_do_their_work_once(aws, duplicates):
    aws.cloudformation.custom.duplicates = duplicates
    site = ExistingStack(aws)
    aws.settle()
    assert len(site.groups) == 1 and site.weights("Production") == attached_in_production(aws)
    site.delete()


@pytest.mark.parametrize(
    ("logical_id", "fault", "operation", "cause"),
    [
        ("Group", "deny", "GetDeploymentGroup", "codedeploy:GetDeploymentGroup"),
        ("Group", "deny", "CreateDeploymentGroup", "codedeploy:CreateDeploymentGroup"),
        ("Group", "kill", "CreateDeploymentGroup", "signal 9"),
        ("Group", "silence", "CreateDeploymentGroup", "CreateDeploymentGroup"),
        ("Association", "deny", "DescribeRules", "elasticloadbalancing:DescribeRules"),
        ("Association", "deny", "AddTags", "elasticloadbalancing:AddTags"),
        ("Association", "deny", "ModifyListener", "elasticloadbalancing:ModifyListener"),
        ("Association", "kill", "ModifyListener", "signal 9"),
        ("Association", "silence", "ModifyListener", "ModifyListener"),
    ],
)
def test_a_fault_ends_in_a_failure_that_names_it_and_a_clean_rollback(
    make_aws, logical_id, fault, operation, cause
):
    aws = make_aws()
    edits = {"Test": {"DefaultActions": forward(Blue=1)}}
    if logical_id == "Group":
        # CodeDeploy itself writes this shape as it makes a group, and no rollback takes that back.
        edits["Production"] = {"DefaultActions": forward(Blue=1, Green=0)}
    site = ExistingStack(aws, Group=None, Association=None, **edits)
    aws.cloud.settle()
    before = aws.cloud.snapshot()
    if fault == "kill":
        aws.gateway.inject("after", operation, run=lambda _: aws.function.kill_worker())
    else:
        aws.gateway.inject(fault, operation, always=True)
    timeout = 3 if fault == "silence" else None  # Silence takes real time.
    assert cause in site.failed_update(**{logical_id: like(logical_id, [], ServiceTimeout=timeout)})
    assert aws.cloud.snapshot() == before
