"""With rollback disabled, a stack goes on after a failure: it is retried, or several updates go back."""

import pytest

from e2e.deployment.releases import CANARY, TYPE, Releases

ROLLBACK = "UPDATE_ROLLBACK_IN_PROGRESS"


class Updates:
    """Sends the deployment's Updates one by one, as such a stack would."""

    def __init__(self, aws, **parameters):
        self.aws, self.site = aws, Releases(aws, **parameters)
        self.resource = self.site.stack.resources["Deployment"]
        self.first = self.resource.properties

    def release(self, image):
        return self.first | {"TaskDefinition": self.site.register(image)}

    def send(self, new, old, status="UPDATE_IN_PROGRESS"):
        where = {
            "physical_id": self.resource.physical_id,
            "logical_id": "Deployment",
            "stack": self.site.stack,
        }
        answer = self.aws.send("Update", TYPE, new, old=old, stack_status=status, **where)
        self.site.stack.enter("UPDATE_FAILED")
        return answer


@pytest.mark.parametrize("pause", [0, 600, 86400], ids=["at once", "old tasks gone", "next day"])
def test_a_rollback_over_several_updates_brings_back_the_named_release(aws, pause):
    updates = Updates(aws)
    old = updates.first
    for image in ("web:2", "web:3", "web:4"):
        new = updates.release(image)
        assert updates.send(new, old).status == "SUCCESS"
        aws.clock.advance(pause)
        aws.cloud.settle()
        old = new
    answer = updates.send(updates.first, old, ROLLBACK)
    assert (answer.status, updates.site.serving, answer.data["Warnings"]) == ("SUCCESS", {"web:1"}, "")


def test_so_does_one_whose_last_update_failed_and_was_taken_back_alone(aws):
    updates = Updates(aws)
    second, third = updates.release("web:2"), updates.release("web:3")
    updates.send(second, updates.first)
    aws.cloud.ecs.crash_image("web:3")
    assert updates.send(third, second).status == "FAILED"
    assert (updates.send(updates.first, second, ROLLBACK).status, updates.site.serving) == (
        "SUCCESS",
        {"web:1"},
    )


@pytest.mark.parametrize(("live_images", "warning"), [(None, "differs"), ("Keep", "no further than")])
def test_it_goes_back_no_further_than_a_pipelines_release_in_between(aws, live_images, warning):
    updates = Updates(aws, edits={"Deployment": {"LiveImages": live_images}})
    second, third = updates.release("web:2"), updates.release("web:3")
    updates.send(second, updates.first)
    updates.site.sit_out()
    updates.site.run_pipeline("web:9")
    updates.send(third, second)
    updates.site.sit_out()
    answer = updates.send(updates.first, third, ROLLBACK)
    assert (answer.status, updates.site.serving) == ("SUCCESS", {"web:9"})
    assert warning in answer.data["Warnings"]


def test_a_pipelines_release_that_is_stopped_meanwhile_does_not_count(aws):
    updates = Updates(aws)
    second = updates.release("web:2")
    updates.send(second, updates.first)
    updates.site.sit_out()
    theirs = updates.site.start_pipeline("web:9", deploymentConfigName=CANARY)
    stop = {"deploymentId": theirs.id, "autoRollbackEnabled": True}
    aws.clock.after(60, lambda: aws.cloud.call("codedeploy", "StopDeployment", **stop))
    answer = updates.send(updates.first, second, ROLLBACK)
    assert (answer.status, updates.site.serving, answer.data["Warnings"]) == ("SUCCESS", {"web:1"}, "")


def test_a_release_that_an_earlier_stack_update_finished_is_not_taken_back(aws):
    updates = Updates(aws)
    second = updates.release("web:2")
    spelled_out = second | {"ContainerPort": 80}
    for new, old in [(second, updates.first), (spelled_out, second), (second, spelled_out)]:
        updates.send(new, old)
    assert updates.send(spelled_out, second, ROLLBACK).status == "SUCCESS"
    assert (updates.site.serving, len(updates.site.deployments)) == ({"web:2"}, 1)


@pytest.mark.parametrize("failure", ["crash", "denial"])
@pytest.mark.parametrize("old", ["last good", "the failed one"])
def test_a_retry_deploys_what_the_failed_update_did_not(aws, failure, old):
    updates = Updates(aws)
    second = updates.release("web:2")
    if failure == "crash":
        aws.cloud.ecs.crash_image("web:2")
    else:
        aws.gateway.inject("deny", "ListDeployments")
    assert updates.send(second, updates.first).status == "FAILED"
    aws.clock.advance(86400)
    aws.cloud.ecs.scheduler.image_faults.clear()
    answer = updates.send(second, updates.first if old == "last good" else second)
    assert (answer.status, updates.site.serving) == ("SUCCESS", {"web:2"})


def test_a_retry_does_not_undo_a_pipelines_later_release_and_says_so(aws):
    updates = Updates(aws)
    second = updates.release("web:2")
    aws.cloud.ecs.crash_image("web:2")
    updates.send(second, updates.first)
    updates.site.run_pipeline("web:9")
    answer = updates.send(second, second)
    assert (answer.status, updates.site.serving) == ("SUCCESS", {"web:9"})
    assert "differs" in answer.data["Warnings"]
