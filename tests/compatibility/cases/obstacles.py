"""Ways to keep a request waiting, which several types share. `Play.mend` ends those that do not end."""

from dataclasses import replace
from typing import Any

from compatibility.play import Play
from contract.site import ROLE, Site
from contract.subject import Subject
from contract.subjects import pair_info
from localaws.stack.template import Json

NEW_PAIR = pair_info("blue", "other-fleet", "$Production")
BOTH_GROUPS = [{"TargetGroupArn": "$Blue", "Weight": 1}, {"TargetGroupArn": "$Green", "Weight": 0}]
BLUE_WITH_GREEN = [{"Type": "forward", "ForwardConfig": {"TargetGroups": BOTH_GROUPS}}]


def with_termination_wait(subject: Subject, minutes: int) -> Subject:
    """On a foundation about which the pre-flight checks have nothing to say."""

    def prepare(site: Site) -> None:
        site.call("elbv2", "DeleteListener", ListenerArn="$Test")
        site.add_group(termination_wait=minutes)
        site.call("elbv2", "ModifyListener", ListenerArn="$Production", DefaultActions=BLUE_WITH_GREEN)

    return replace(subject, prepare=prepare)


def switch(play: Play, **switches: Any) -> None:
    play.override(play.cloud, "switches", replace(play.cloud.switches, **switches))


def hide_listeners(play: Play) -> None:
    elbv2 = play.cloud.elbv2
    elbv2.made_at |= dict.fromkeys(elbv2.listeners, play.clock.now())
    switch(play, new_route_lag_seconds=86_400)


def refuse_the_role(play: Play) -> None:
    play.override(play.cloud.codedeploy, "unassumable_roles", {ROLE})


def silence_hooks(play: Play) -> None:
    play.override(play.cloud.codedeploy, "silent_hooks", {"slow"})


def delay_stops(play: Play) -> None:
    """StopDeployment is accepted, and takes effect only with `let_stops_through`."""
    play.override(play.cloud.codedeploy, "stop_deployment", lambda _: {"status": "Pending"})


def let_stops_through(play: Play) -> None:
    play.mend()
    for call in play.gateway.calls("StopDeployment")[:1]:
        play.cloud.call("codedeploy", "StopDeployment", **call.params)


def change_group(play: Play, **settings: Json) -> None:
    play.site.call(
        "codedeploy",
        "UpdateDeploymentGroup",
        applicationName="shop",
        currentDeploymentGroupName="web",
        **settings,
    )


def start_stuck_pipeline(play: Play) -> None:
    """Its new tasks are up, and it moves no traffic."""
    silence_hooks(play)
    definition = play.site.foundation.ref("TaskDefinition")
    revision = play.cloud.codedeploy.revision_for("shop", "web", definition, {"AfterInstall": "slow"})
    with play.cloud.acting_as("pipeline"):
        play.cloud.call(
            "codedeploy",
            "CreateDeployment",
            applicationName="shop",
            deploymentGroupName="web",
            revision=revision,
        )
    play.cloud.settle()
