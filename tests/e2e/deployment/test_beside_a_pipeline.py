"""A pipeline's deployment is waited for and never stopped, and its release survives the stack's updates."""

import pytest
import yaml

from e2e.deployment.releases import CANARY, TWO_DAYS, Releases

ROLLED_BACK = "UPDATE_ROLLBACK_COMPLETE"


def test_its_deployment_is_waited_for(aws):
    site = Releases(aws)
    theirs = site.start_pipeline("web:9", deploymentConfigName=CANARY)
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert (theirs.status, site.serving) == ("Succeeded", {"web:2"})
    assert not aws.gateway.calls("StopDeployment", "ContinueDeployment")


@pytest.mark.parametrize("setting", [{"OnActiveDeployment": "Fail"}, {"TimeoutMinutes": 2}], ids=str)
def test_a_wait_that_is_not_wanted_or_too_long_names_the_deployment(aws, setting):
    site = Releases(aws, TerminationWaitMinutes=TWO_DAYS)
    theirs = site.start_pipeline("web:9")
    aws.cloud.settle()
    assert site.update({"Deployment": setting}, Image="web:2") == ROLLED_BACK
    assert theirs.id in site.reason
    assert (theirs.status, site.serving, len(site.deployments)) == ("InProgress", {"web:9"}, 1)


def test_its_release_survives_an_unrelated_update(aws):
    site = Releases(aws)
    site.run_pipeline("web:9")
    writes = len(aws.gateway.journal)
    assert site.update({"Deployment": {"Description": "new", "Preflight": "Warn"}}) == "UPDATE_COMPLETE"
    assert (site.serving, aws.gateway.writes(writes)) == ({"web:9"}, [])


@pytest.mark.parametrize("minutes", [0, 60])
@pytest.mark.parametrize("failure", ["crash", "later resource", "before deploying"])
def test_its_release_survives_a_rollback(aws, failure, minutes):
    site = Releases(aws, TerminationWaitMinutes=minutes)
    site.run_pipeline("web:9")
    if failure == "crash":
        aws.cloud.ecs.crash_image("web:2")
    elif failure == "later resource":
        aws.cloudformation.fail_after("Deployment")
    edits = {"Deployment": {"ContainerPort": 81}} if failure == "before deploying" else {}
    assert (site.update(edits, Image="web:2"), site.serving) == (ROLLED_BACK, {"web:9"})
    assert site.attribute("TaskDefinitionArn") == site.service.primary.definition.arn


def test_a_rollback_leaves_a_release_that_has_superseded_the_reverted_one(aws):
    site = Releases(aws, TerminationWaitMinutes=0)
    aws.cloudformation.fail_after("Deployment")

    def deploy_before_the_rollback(event):
        if (event.logical_id, event.status) == (site.stack.name, "UPDATE_ROLLBACK_IN_PROGRESS"):
            aws.cloud.settle()
            site.start_pipeline("web:9")

    aws.cloudformation.on_event = deploy_before_the_rollback
    assert site.update({"Deployment": {"WaitFor": "Succeeded"}}, Image="web:2") == ROLLED_BACK
    assert (site.serving, len(site.deployments)) == ({"web:9"}, 2)


@pytest.mark.parametrize("seconds", [20, 295, 590])
def test_an_update_cancelled_while_it_waits_its_turn_never_deploys(aws, seconds):
    site = Releases(aws)
    theirs = site.start_pipeline("web:9", deploymentConfigName=CANARY)
    aws.clock.after(seconds, site.stack.cancel)
    assert site.update(Image="web:2") == ROLLED_BACK
    site.sit_out()
    assert (site.deployments, theirs.status, site.serving) == ([theirs], "Succeeded", {"web:9"})


def test_the_pipeline_example_deploys_through_its_group_and_keeps_the_release(aws):
    source = {
        "RepositoryUrl": "https://example.com/team/web.git",
        "ConnectionArn": aws.cloud.arn("codeconnections", "connection/1"),
    }
    site = Releases(aws, "pipeline", **source)
    other_branch = Releases(aws, "pipeline", Branch="next", **source)
    site.run_pipeline("web:9")
    assert site.update(Image="web:2") == "UPDATE_COMPLETE"
    assert (site.serving, other_branch.serving) == ({"web:9"}, {"web:1"})
    assert [each.stack.delete().status for each in (site, other_branch)] == ["DELETE_COMPLETE"] * 2
    assert aws.cloud.leftovers() == []


def test_a_rollback_does_not_sit_out_the_termination_wait_of_what_superseded_it(aws):
    site = Releases(aws, TerminationWaitMinutes=TWO_DAYS)
    aws.cloudformation.fail_after("Deployment")

    def deploy_before_the_rollback(event):
        if (event.logical_id, event.status) == (site.stack.name, "UPDATE_ROLLBACK_IN_PROGRESS"):
            ending = {"deploymentId": site.deployments[0].id, "deploymentWaitType": "TERMINATION_WAIT"}
            aws.cloud.call("codedeploy", "ContinueDeployment", **ending)
            aws.cloud.settle()
            site.start_pipeline("web:9")

    aws.cloudformation.on_event = deploy_before_the_rollback
    assert (site.update(Image="web:2"), site.serving) == (ROLLED_BACK, {"web:9"})


def test_a_release_that_is_restored_without_its_yaml_appspec_is_warned_of(aws, monkeypatch):
    site, as_json = Releases(aws, TerminationWaitMinutes=0), aws.cloud.codedeploy.revision_for

    def as_yaml(*arguments):
        content = yaml.safe_dump(yaml.safe_load(as_json(*arguments)["appSpecContent"]["content"]))
        return {"revisionType": "AppSpecContent", "appSpecContent": {"content": content}}

    monkeypatch.setattr(aws.cloud.codedeploy, "revision_for", as_yaml)
    site.run_pipeline("web:9")
    aws.cloudformation.fail_after("Deployment")
    edits = {"Deployment": {"WaitFor": "Succeeded"}}
    assert (site.update(edits, Image="web:2"), site.serving) == (ROLLED_BACK, {"web:9"})
    assert "AppSpec is YAML or in S3" in site.attribute("Warnings")


def test_a_timeout_behind_a_pipelines_termination_wait_says_how_to_end_that(make_aws):
    site = Releases(make_aws(), edits={"Deployment": {"TimeoutMinutes": 2}}, TerminationWaitMinutes=60)
    pipeline = site.start_pipeline("web:5")
    site.cloud.settle()
    assert site.update(Image="web:2") == "UPDATE_ROLLBACK_COMPLETE"
    assert f"--deployment-id {pipeline.id} --deployment-wait-type TERMINATION_WAIT" in site.reason
    site.cloud.call(
        "codedeploy", "ContinueDeployment", deploymentId=pipeline.id, deploymentWaitType="TERMINATION_WAIT"
    )
    assert (site.update(Image="web:2"), site.serving) == ("UPDATE_COMPLETE", {"web:2"})
