"""Custom::EcsDeploymentGroup."""

from compatibility.case import Cases
from compatibility.cases.obstacles import (
    NEW_PAIR,
    delay_stops,
    hide_listeners,
    let_stops_through,
    refuse_the_role,
)
from compatibility.play import Play
from contract.subjects import GROUP

cases = Cases()
FREE_LISTENERS = "to end before LoadBalancerInfo changes"


@cases.of(GROUP)
def create_awaits_its_role(play: Play) -> None:
    refuse_the_role(play)
    play.swap_at(play.create(), "IAM to propagate")
    play.mend()


@cases.of(GROUP, has_deadline=True)
def update_gives_up_on_its_role(play: Play) -> None:
    play.succeed(play.create())
    play.swap_at(play.update({"ServiceRoleArn": _unassumable_role(play)}), "IAM to propagate", late=260)


@cases.of(GROUP)
def create_awaits_a_new_listener(play: Play) -> None:
    hide_listeners(play)
    play.swap_at(play.create(), "a new listener or rule to show")
    play.mend()


@cases.of(GROUP)
def create_found_its_name_taken(play: Play) -> None:
    def take_the_name(_: object) -> None:
        play.site.add_group()
        play.obstruct("throttle", "GetDeploymentGroup")

    play.gateway.inject("before", "CreateDeploymentGroup", run=take_the_name)
    play.swap_at(play.create(), "^AWS to answer$|the deployment group$")
    play.mend()


@cases.of(GROUP)
def update_awaits_a_pipeline(play: Play) -> None:
    play.succeed(play.create())
    play.site.start_canary()
    play.swap_at(play.update(GROUP.change), FREE_LISTENERS)
    play.sit_out()


@cases.of(GROUP)
def update_ends_its_stacks_termination_wait(play: Play) -> None:
    play.succeed(play.create({"DeploymentConfigName": None}))
    play.release_from_same_stack()
    play.swap_at(play.update(GROUP.change), FREE_LISTENERS)


@cases.of(GROUP)
def rollback_awaits_a_pipeline(play: Play) -> None:
    play.succeed(play.create())
    play.succeed(play.update(GROUP.change))
    play.site.start_canary()
    play.swap_at(play.rollback(), FREE_LISTENERS)
    play.sit_out()


@cases.of(GROUP)
def rollback_awaits_the_return_to_its_pair(play: Play) -> None:
    play.succeed(play.create())
    play.succeed(play.update({"LoadBalancerInfo": NEW_PAIR, "DeploymentConfigName": None}))
    play.release_from_same_stack()
    delay_stops(play)
    play.swap_at(play.rollback(), r"^deployment \S+ to end$")
    let_stops_through(play)


@cases.of(GROUP)
def delete_stops_a_deployment(play: Play) -> None:
    play.succeed(play.create())
    play.site.start_canary()
    play.swap_at(play.delete(), r"^deployment \S+ to end$")


def _unassumable_role(play: Play) -> str:
    role = "arn:aws:iam::111122223333:role/untrusting"
    play.cloud.codedeploy.unassumable_roles.add(role)
    return role
