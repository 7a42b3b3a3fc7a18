"""Custom::TargetRegistration."""

from dataclasses import replace

from compatibility.case import Cases
from compatibility.play import Play
from contract.scenarios import FUNCTION
from contract.subjects import REGISTRATION

cases = Cases()
ACCEPTANCE = "the load balancer to accept the targets"
HEALTH = "new targets to be healthy"
OF_A_FUNCTION = replace(
    REGISTRATION, properties={"TargetGroupArn": "$Functions", "Targets": [{"Id": FUNCTION + "old"}]}
)


def sicken(play: Play, target: str) -> None:
    play.override(play.cloud.elbv2, "unhealthy_targets", {target})


def stop(play: Play, target: str) -> None:
    play.override(play.cloud.elbv2, "stopped_instances", {target})


@cases.of(REGISTRATION)
def create_awaits_acceptance(play: Play) -> None:
    stop(play, "10.0.0.2")
    play.swap_at(play.create(), ACCEPTANCE)
    play.mend()


@cases.of(REGISTRATION)
def create_awaits_health(play: Play) -> None:
    sicken(play, "10.0.0.2")
    play.swap_at(play.create(), HEALTH)
    play.mend()


@cases.of(REGISTRATION)
def update_awaits_health(play: Play) -> None:
    play.succeed(play.create())
    sicken(play, "10.0.0.3")
    play.swap_at(play.update(REGISTRATION.change), HEALTH)
    play.mend()


@cases.of(REGISTRATION, has_deadline=True)
def update_times_out_and_takes_back_what_it_added(play: Play) -> None:
    play.succeed(play.create())
    sicken(play, "10.0.0.3")
    play.swap_at(play.update(REGISTRATION.change), HEALTH + ".*unhealthy", late=830)


@cases.of(OF_A_FUNCTION, has_deadline=True)
def update_gives_up_and_puts_back_what_it_displaced(play: Play) -> None:
    def withdraw_the_permission(_: object) -> None:
        play.cloud.elbv2.functions_without_permission.add(FUNCTION + "new")

    play.succeed(play.create())
    play.gateway.inject("after", "DeregisterTargets", run=withdraw_the_permission)
    play.swap_at(play.update({"Targets": [{"Id": FUNCTION + "new"}]}), ACCEPTANCE, late=85)


@cases.of(REGISTRATION)
def update_fails_after_old_targets_may_be_gone(play: Play) -> None:
    play.succeed(play.create())
    play.gateway.inject("drop_reply", "DeregisterTargets")
    play.gateway.inject("after", "DeregisterTargets", run=lambda _: play.obstruct("throttle", "DescribeTags"))
    play.start(play.update(REGISTRATION.change))
    play.run_to("", when=lambda: play.gateway.calls("DeregisterTargets"))
    play.mend()
    play.gateway.inject("deny", "DescribeTargetHealth")
    play.swap()


@cases.of(REGISTRATION)
def undoing_is_throttled(play: Play) -> None:
    play.succeed(play.create())
    sicken(play, "10.0.0.3")
    play.start(play.update(REGISTRATION.change))
    play.run_to(HEALTH)
    play.obstruct("throttle", "DeregisterTargets")
    play.cancel()
    play.run_to(HEALTH, undoing=True)
    play.swap()
    play.mend()


@cases.of(REGISTRATION)
def rollback_awaits_health_without_a_refused_target(play: Play) -> None:
    play.succeed(play.create())
    play.succeed(play.update({"Targets": [{"Id": "10.0.0.3"}]}))
    sicken(play, "10.0.0.1")
    play.cloud.elbv2.stopped_instances.add("10.0.0.2")  # For good: a rollback tries once more at its end.
    play.swap_at(play.rollback(), HEALTH)
    play.mend()


@cases.of(REGISTRATION)
def rollback_outlasts_a_denial(play: Play) -> None:
    play.succeed(play.create())
    play.succeed(play.update(REGISTRATION.change))
    play.obstruct("deny", "RegisterTargets")
    play.start(play.rollback())
    play.run_to("AWS to allow")
    play.mend()
    play.swap()


@cases.of(REGISTRATION)
def delete_sits_out_an_outage(play: Play) -> None:
    play.succeed(play.create())
    play.obstruct("server_error", "DescribeTargetHealth")
    play.swap_at(play.delete(), "^AWS to answer$")
    play.mend()


@cases.of(REGISTRATION, has_deadline=True)
def delete_gives_up_on_an_outage(play: Play) -> None:
    play.succeed(play.create())
    play.obstruct("server_error", "DescribeTargetHealth")
    play.swap_at(play.delete(), "^AWS to answer$", late=280)
