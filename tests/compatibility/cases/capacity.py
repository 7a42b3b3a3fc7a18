"""Custom::EcsDeployment on EC2: making room, borrowing instances and giving them back."""

from dataclasses import replace

from compatibility.case import Cases
from compatibility.cases.deployment import AT_THE_HOOK, ENDING, HOOKED, NEXT
from compatibility.cases.obstacles import delay_stops, let_stops_through, silence_hooks, with_termination_wait
from compatibility.names import LOAN_TAG
from compatibility.play import Play
from contract.scenarios import SURGE
from contract.subjects import DEPLOYMENT

cases = Cases()
SURGING = with_termination_wait(replace(DEPLOYMENT, properties=DEPLOYMENT.properties | SURGE), minutes=0)
BAKING = with_termination_wait(SURGING, minutes=12)
UNRELATED = {"Description": "no new release"}
JOINING = "2 instances of instances to join the cluster"


def keep_instances_out(play: Play) -> None:
    play.override(play.cloud.autoscaling, "launches", {})


def keep_stopped_tasks(play: Play) -> None:
    play.override(play.cloud.ecs.scheduler, "deactivation_seconds", 86_400)


def leave_a_loan(play: Play, instances: int = 1) -> None:
    """As a request that crashed would have."""
    play.succeed(play.create())
    play.tag_instances(
        LOAN_TAG + play.id.removeprefix("deployment-"), f"{int(play.clock.now())} 2 {instances}"
    )
    play.resize(2 + instances)
    play.sit_out()


@cases.of(SURGING, LaunchType="EC2")
def update_awaits_borrowed_instances(play: Play) -> None:
    play.succeed(play.create())
    keep_instances_out(play)
    play.swap_at(play.update(NEXT), JOINING)
    play.mend()


@cases.of(SURGING, LaunchType="EC2")
def update_gives_up_on_borrowed_instances(play: Play) -> None:
    play.succeed(play.create())
    keep_instances_out(play)
    play.swap_at(play.update(NEXT), JOINING, late=600)
    overdue = play.clock.now()
    play.run_to("so that they can be drained", undoing=True)
    assert play.clock.now() - overdue < 300, "the ten minutes for joining began again"
    play.mend()


@cases.of(SURGING, LaunchType="EC2")
def update_has_recorded_a_loan_and_not_raised_it(play: Play) -> None:
    play.succeed(play.create())
    play.obstruct("throttle", "SetDesiredCapacity")
    play.swap_at(play.update(NEXT), "^AWS to answer$|needs room in instances")
    play.mend()


@cases.of(SURGING, LaunchType="EC2")
def update_awaits_anothers_loan(play: Play) -> None:
    play.succeed(play.create())
    play.tag_instances(LOAN_TAG + "other", f"{int(play.clock.now())} 2 2")
    play.swap_at(play.update(NEXT), "another deployment to give back")
    del play.cloud.autoscaling.group("instances").tags[LOAN_TAG + "other"]


@cases.of(SURGING, has_deadline=True, LaunchType="EC2")
def update_gives_up_on_the_previous_tasks(play: Play) -> None:
    play.succeed(play.create({"Capacity": None}))
    play.resize(4)
    play.sit_out()
    keep_stopped_tasks(play)
    play.site.swap()
    play.swap_at(play.update(NEXT | {"Capacity": None}), "the tasks of the previous release", late=400)


@cases.of(SURGING, has_deadline=True, LaunchType="EC2")
def update_gives_up_on_tasks_that_cannot_be_placed(play: Play) -> None:
    def take_the_room(_: object) -> None:
        play.site.call("ecs", "RunTask", cluster="main", taskDefinition="web:1", launchType="EC2", count=2)

    play.succeed(play.create({"Capacity": None}))
    play.resize(4)
    play.sit_out()
    play.gateway.inject("before", "CreateDeployment", run=take_the_room)
    play.swap_at(play.update(NEXT | {"Capacity": None}), r"\(Install, 0 of 2", late=20)


@cases.of(BAKING, LaunchType="EC2")
def update_awaits_the_termination_for_its_loan(play: Play) -> None:
    """That takes longer than giving back would wait for an instance to be free."""
    play.succeed(play.create())
    play.swap_at(play.update(NEXT), "to end its termination wait")


@cases.of(BAKING, LaunchType="EC2")
def update_has_cut_the_termination_wait_short(play: Play) -> None:
    """From then on TimeoutMinutes no longer applies."""
    play.succeed(play.create())
    play.start(play.update(NEXT | {"TimeoutMinutes": 25}))
    play.run_to("to end its termination wait")
    play.override(play.cloud.codedeploy, "tick", lambda: False)
    play.clock.advance(play.seconds_until(minutes=25) - 70)
    play.run_to("to end its termination wait", when=lambda: play.gateway.calls("ContinueDeployment"))
    play.swap(late=60)
    play.mend()


@cases.of(SURGING, LaunchType="EC2")
def update_awaits_a_draining_instance(play: Play) -> None:
    """TimeoutMinutes has passed by then, and is only for the deployment."""
    play.succeed(play.create())
    keep_stopped_tasks(play)
    play.swap_at(play.update(NEXT | {"TimeoutMinutes": 25}), r"instance \S+ to drain", late=1000)
    play.mend()


@cases.of(SURGING, LaunchType="EC2")
def update_has_returned_one_of_two_instances(play: Play) -> None:
    """Somebody scales up meanwhile, and only one more may go."""

    def stay_busy(_: object) -> None:
        play.refuse(
            play.cloud.autoscaling, "terminate_instance_in_auto_scaling_group", "ScalingActivityInProgress"
        )

    leave_a_loan(play, instances=2)
    play.gateway.inject("after", "TerminateInstanceInAutoScalingGroup", run=stay_busy)
    play.swap_at(play.update(UNRELATED), "to finish a scaling activity")
    play.resize(4)
    play.sit_out()
    play.mend()


@cases.of(SURGING, LaunchType="EC2")
def update_was_refused_a_termination(play: Play) -> None:
    leave_a_loan(play)
    play.refuse(play.cloud.autoscaling, "terminate_instance_in_auto_scaling_group", "ValidationError")
    play.swap_at(play.update(UNRELATED), r"instance \S+ to be terminated")


@cases.of(SURGING, has_deadline=True, LaunchType="EC2")
def update_gives_up_on_instances_that_it_cannot_drain(play: Play) -> None:
    keep_instances_out(play)
    leave_a_loan(play)
    play.swap_at(play.update(UNRELATED), "so that they can be drained", late=460)


@cases.of(SURGING, LaunchType="EC2")
def update_finds_no_free_instance(play: Play) -> None:
    leave_a_loan(play)
    play.site.call("ecs", "RunTask", cluster="main", taskDefinition="web:1", launchType="EC2")
    play.sit_out()
    play.swap_at(play.update(UNRELATED), "an instance of instances to be free")


@cases.of(SURGING, LaunchType="EC2")
def update_has_given_everything_back(play: Play) -> None:
    leave_a_loan(play)
    play.gateway.inject("after", "DeleteTags", run=lambda _: play.obstruct("throttle", "DescribeServices"))
    play.start(play.update(UNRELATED))
    play.run_to("^AWS to answer$|to drain$", when=lambda: play.gateway.calls("DeleteTags"))
    play.swap()
    play.mend()


@cases.of(SURGING, LaunchType="EC2")
def undoing_gives_instances_back(play: Play) -> None:
    play.succeed(play.create())
    play.cloud.codedeploy.failing_hooks.add("slow")
    keep_stopped_tasks(play)
    play.start(play.update(HOOKED))
    play.run_to(r"instance \S+ to drain", undoing=True)
    play.swap()
    play.mend()


@cases.of(BAKING, LaunchType="EC2")
def undoing_has_stopped_what_then_moves_its_traffic(play: Play) -> None:
    """Judged afresh, the deployment would be spared, and the loan left open."""
    play.succeed(play.create())
    silence_hooks(play)
    play.start(play.update(HOOKED))
    play.run_to(AT_THE_HOOK)
    delay_stops(play)
    play.gateway.inject("deny", "GetDeploymentTarget")
    play.run_to(ENDING, undoing=True)
    play.cloud.codedeploy.silent_hooks.clear()
    play.cloud.settle()
    play.swap()
    let_stops_through(play)


@cases.of(SURGING, LaunchType="EC2")
def rollback_awaits_borrowed_instances(play: Play) -> None:
    play.succeed(play.create())
    play.succeed(play.update(NEXT))
    keep_instances_out(play)
    play.swap_at(play.rollback(), JOINING)
    play.mend()


@cases.of(SURGING, LaunchType="EC2")
def delete_sits_out_an_outage_to_give_back(play: Play) -> None:
    leave_a_loan(play)
    play.obstruct("throttle", "UpdateContainerInstancesState")
    play.swap_at(play.delete(), "so that instances can be given back")
    play.mend()
