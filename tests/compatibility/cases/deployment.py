"""Custom::EcsDeployment, where there is room."""

from compatibility.case import Cases
from compatibility.cases.obstacles import (
    change_group,
    delay_stops,
    let_stops_through,
    refuse_the_role,
    silence_hooks,
    with_termination_wait,
)
from compatibility.play import Play
from contract.site import CANARY
from contract.subjects import DEPLOYMENT

cases = Cases()
RELEASE = with_termination_wait(DEPLOYMENT, minutes=30)
NEXT = DEPLOYMENT.change
HOOKED = NEXT | {"Hooks": {"AfterInstall": "slow"}}
AT_THE_HOOK = r"\(AfterInstall, 2 of 2"
ENDING = r"^deployment \S+ to end$"
HEALTH = "the targets in green to be healthy"


def require_approval(play: Play) -> None:
    settings = play.cloud.codedeploy.group("shop", "web").settings["blueGreenDeploymentConfiguration"]
    option = {"actionOnTimeout": "STOP_DEPLOYMENT", "waitTimeInMinutes": 60}
    change_group(play, blueGreenDeploymentConfiguration=settings | {"deploymentReadyOption": option})


def end_wait(play: Play, kind: str) -> None:
    *_, latest = play.cloud.codedeploy.deployments
    play.site.call("codedeploy", "ContinueDeployment", deploymentId=latest, deploymentWaitType=kind)


def report_green_as(play: Play, state: str) -> None:
    """The tasks are not touched, so that ECS replaces none of them."""
    targets = [
        {"Target": {"Id": f"10.0.1.{n}", "Port": 80}, "TargetHealth": {"State": state}} for n in (1, 2)
    ]
    describe = play.cloud.elbv2.describe_target_health
    green = play.site.foundation.ref("Green")
    play.override(
        play.cloud.elbv2,
        "describe_target_health",
        lambda request: (
            {"TargetHealthDescriptions": targets} if request["TargetGroupArn"] == green else describe(request)
        ),
    )


def roll_back_at_last(play: Play) -> None:
    play.mend()
    (deployment,) = play.cloud.codedeploy.deployments.values()
    play.cloud.codedeploy.roll_back(deployment)


def deploy_for_good(play: Play) -> None:
    """With the old tasks gone, stopping the deployment no longer brings them back."""
    play.succeed(play.create())
    play.succeed(play.update(NEXT | {"WaitFor": "None"}))
    play.sit_out()


@cases.of(RELEASE)
def update_awaits_a_pipeline(play: Play) -> None:
    play.succeed(play.create())
    play.site.start_canary()
    play.swap_at(play.update(NEXT), ENDING)
    play.cloud.settle()
    play.site.call("codedeploy", "StopDeployment", **_first_deployment(play), autoRollbackEnabled=True)


@cases.of(RELEASE)
def update_ends_its_earlier_deployment(play: Play) -> None:
    play.succeed(play.create(NEXT | {"DeployOnCreate": True}))
    play.swap_at(play.update({}), "this resource's earlier deployment")


@cases.of(RELEASE)
def update_lost_the_race_for_the_group(play: Play) -> None:
    play.succeed(play.create())
    play.gateway.inject("before", "CreateDeployment", run=lambda _: play.site.start_canary())
    play.swap_at(play.update(NEXT), "CodeDeploy to accept another deployment")
    play.site.call("codedeploy", "StopDeployment", **_first_deployment(play), autoRollbackEnabled=True)


@cases.of(RELEASE)
def update_awaits_the_groups_role(play: Play) -> None:
    play.succeed(play.create())
    refuse_the_role(play)
    play.swap_at(play.update(NEXT), "IAM to propagate")
    play.mend()


@cases.of(RELEASE)
def update_confirms_a_failed_check(play: Play) -> None:
    play.succeed(play.create())
    play.gateway.inject(
        "after", "DescribeTaskDefinition", run=lambda _: play.obstruct("throttle", "GetDeploymentGroup")
    )
    play.swap_at(play.update({"TaskDefinition": "web:99"}), "^AWS to answer$|^a second look")
    play.mend()


@cases.of(RELEASE)
def update_lost_the_reply_to_its_launch(play: Play) -> None:
    play.succeed(play.create())
    play.gateway.inject("drop_reply", "CreateDeployment")
    play.swap_at(play.update(NEXT), "the outcome of a call")


@cases.of(RELEASE)
def update_fails_before_it_has_seen_its_launch(play: Play) -> None:
    play.succeed(play.create())
    silence_hooks(play)
    play.gateway.inject("drop_reply", "CreateDeployment")
    play.start(play.update(HOOKED))
    play.run_to("the outcome of a call")
    play.gateway.inject("deny", "GetDeploymentGroup")
    play.swap()


@cases.of(RELEASE)
def update_awaits_its_deployments_listing(play: Play) -> None:
    """Only the hand-over knows of the deployment."""
    play.succeed(play.create())
    play.refuse(play.cloud.codedeploy, "get_deployment", "DeploymentDoesNotExistException")
    play.override(play.cloud.codedeploy, "batch_get_deployments", lambda _: {"deploymentsInfo": []})
    play.swap_at(play.update(NEXT), "to be listed")
    assert len(play.gateway.calls("CreateDeployment")) == 1
    play.mend()


@cases.of(RELEASE)
def create_awaits_its_first_hook(play: Play) -> None:
    silence_hooks(play)
    edit = NEXT | {"DeployOnCreate": True, "Hooks": {"BeforeInstall": "slow"}}
    play.swap_at(play.create(edit), r"\(BeforeInstall\)")
    play.mend()


@cases.of(RELEASE)
def update_may_not_list_tasks(play: Play) -> None:
    play.succeed(play.create())
    silence_hooks(play)
    play.obstruct("deny", "ListTasks")
    play.swap_at(play.update(HOOKED), AT_THE_HOOK)
    play.mend()


@cases.of(RELEASE)
def update_awaits_approval(play: Play) -> None:
    play.succeed(play.create())
    require_approval(play)
    play.swap_at(play.update(NEXT), "approval of deployment")
    end_wait(play, "READY_WAIT")


@cases.of(RELEASE)
def update_is_cancelled_in_mid_canary(play: Play) -> None:
    play.succeed(play.create())
    play.swap_at(play.update(NEXT | {"DeploymentConfigName": CANARY}), " 10% of traffic")
    play.cancel()


@cases.of(RELEASE, has_deadline=True)
def update_times_out_at_a_hook(play: Play) -> None:
    play.succeed(play.create())
    silence_hooks(play)
    play.swap_at(play.update(HOOKED | {"TimeoutMinutes": 20}), AT_THE_HOOK, late=780)


@cases.of(RELEASE)
def update_has_counted_stopped_tasks(play: Play) -> None:
    """They are the previous release's, and no reason to give up."""
    deploy_for_good(play)
    silence_hooks(play)
    edit = HOOKED | {"TaskDefinition": "$TaskDefinition", "MaxFailedTasks": 1}
    play.swap_at(play.update(edit), AT_THE_HOOK)
    play.mend()


@cases.of(RELEASE)
def update_awaits_health(play: Play) -> None:
    play.succeed(play.create())
    report_green_as(play, "initial")
    play.swap_at(play.update(NEXT), HEALTH)
    play.mend()


@cases.of(RELEASE, has_deadline=True)
def update_gives_up_on_health(play: Play) -> None:
    play.succeed(play.create())
    report_green_as(play, "unhealthy")
    play.swap_at(play.update(NEXT), HEALTH, late=30)


@cases.of(with_termination_wait(DEPLOYMENT, minutes=5), has_deadline=True)
def update_grants_grace_while_the_old_tasks_last(play: Play) -> None:
    play.cloud.ecs.service("main", "web").settings["healthCheckGracePeriodSeconds"] = 900
    play.succeed(play.create())
    report_green_as(play, "unhealthy")
    play.swap_at(play.update(NEXT), HEALTH, late=170)


@cases.of(RELEASE)
def update_awaits_the_termination(play: Play) -> None:
    """Targets that have been healthy once are not judged again."""
    play.succeed(play.create())
    play.start(play.update(NEXT | {"WaitFor": "Succeeded"}))
    play.run_to("to end its termination wait")
    report_green_as(play, "unhealthy")
    play.swap()
    end_wait(play, "TERMINATION_WAIT")


@cases.of(RELEASE)
def update_awaits_the_promotion(play: Play) -> None:
    promote = play.cloud.ecs.promote
    play.succeed(play.create())
    play.override(play.cloud.ecs, "promote", lambda _: None)
    play.start(play.update(NEXT))
    play.run_to("the service to show deployment")
    play.mend()
    (deployment,) = play.cloud.codedeploy.deployments.values()
    assert deployment.green
    promote(deployment.green)
    play.swap()


@cases.of(RELEASE)
def undoing_awaits_the_stop(play: Play) -> None:
    play.succeed(play.create())
    play.cloud.ecs.crash_image("web:2")
    delay_stops(play)
    play.start(play.update(NEXT))
    play.run_to(ENDING, undoing=True)
    play.swap()
    let_stops_through(play)


@cases.of(RELEASE)
def undoing_is_throttled_after_its_diagnosis(play: Play) -> None:
    play.succeed(play.create())
    play.cloud.ecs.crash_image("web:2")
    play.obstruct("throttle", "StopDeployment")
    play.start(play.update(NEXT))
    play.run_to("", undoing=True)
    play.swap()
    play.mend()


@cases.of(RELEASE)
def undoing_a_create_awaits_the_rollback(play: Play) -> None:
    play.cloud.codedeploy.failing_hooks.add("slow")
    play.override(play.cloud.codedeploy, "roll_back", lambda _: None)
    play.start(play.create(HOOKED | {"DeployOnCreate": True}))
    play.run_to("the rollback of deployment", undoing=True)
    roll_back_at_last(play)
    play.swap()


@cases.of(RELEASE)
def undoing_a_cancel_spares_moved_traffic(play: Play) -> None:
    play.succeed(play.create())
    report_green_as(play, "initial")
    play.start(play.update(NEXT))
    play.run_to(HEALTH)
    play.obstruct("throttle", "GetDeployment")
    play.cancel()
    play.run_to(HEALTH, undoing=True)
    play.mend()
    play.swap()


@cases.of(RELEASE)
def undoing_a_denial_spares_moved_traffic(play: Play) -> None:
    play.succeed(play.create())
    report_green_as(play, "initial")
    play.start(play.update(NEXT))
    play.run_to(HEALTH)
    play.obstruct("deny", "DescribeTargetHealth")
    play.gateway.inject(
        "after", "DescribeTargetHealth", run=lambda _: play.obstruct("throttle", "GetDeployment")
    )
    play.run_to(HEALTH, undoing=True)
    play.mend()
    play.swap()


@cases.of(RELEASE)
def rollback_stops_the_reverted_deployment(play: Play) -> None:
    play.succeed(play.create())
    play.succeed(play.update(NEXT))
    play.swap_at(play.rollback(), "to be rolled back")


@cases.of(RELEASE)
def rollback_awaits_the_service(play: Play) -> None:
    """Somebody has stopped the deployment without a rollback, so its tasks stay live."""
    play.succeed(play.create())
    play.succeed(play.update(NEXT))
    play.site.call("codedeploy", "StopDeployment", **_first_deployment(play), autoRollbackEnabled=False)
    play.cloud.settle()
    play.swap_at(play.rollback(), "the service to show the rollback")


@cases.of(RELEASE)
def rollback_awaits_a_pipeline(play: Play) -> None:
    deploy_for_good(play)
    pipeline = play.site.start_canary()
    play.swap_at(play.rollback(), ENDING)
    play.site.call("codedeploy", "StopDeployment", deploymentId=pipeline, autoRollbackEnabled=True)


@cases.of(RELEASE)
def rollback_has_approved_its_restoration(play: Play) -> None:
    deploy_for_good(play)
    require_approval(play)
    play.swap_at(play.rollback(), "approval of deployment")


@cases.of(RELEASE)
def rollback_outlasts_a_denial(play: Play) -> None:
    deploy_for_good(play)
    play.obstruct("deny", "DescribeServices")
    play.start(play.rollback())
    play.run_to("AWS to allow")
    play.mend()
    play.swap()


@cases.of(RELEASE)
def delete_stops_its_deployment(play: Play) -> None:
    silence_hooks(play)
    play.succeed(play.create(HOOKED | {"DeployOnCreate": True, "WaitFor": "None"}))
    play.cloud.settle()
    delay_stops(play)
    play.swap_at(play.delete(), ENDING)
    let_stops_through(play)


@cases.of(RELEASE)
def delete_awaits_the_rollback(play: Play) -> None:
    silence_hooks(play)
    play.succeed(play.create(HOOKED | {"DeployOnCreate": True, "WaitFor": "None"}))
    play.cloud.settle()
    play.override(play.cloud.codedeploy, "roll_back", lambda _: None)
    play.start(play.delete())
    play.run_to("the rollback of deployment")
    roll_back_at_last(play)
    play.override(play.cloud.codedeploy, "tick", lambda: False)
    play.swap()
    assert play.is_waiting
    play.mend()


def _first_deployment(play: Play) -> dict[str, str]:
    return {"deploymentId": next(iter(play.cloud.codedeploy.deployments))}
