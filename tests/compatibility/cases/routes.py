"""The types that write actions: the association, the listener and the rule."""

from dataclasses import replace

from compatibility.case import Cases
from compatibility.cases.obstacles import (
    change_group,
    delay_stops,
    hide_listeners,
    let_stops_through,
    start_stuck_pipeline,
    switch,
    with_termination_wait,
)
from compatibility.play import Play
from contract.subject import Inapplicable
from contract.subjects import ASSOCIATION, LISTENER, RULE, forward
from localaws.gateway.journal import Call

cases = Cases()
SHIFT = "to finish shifting traffic"
# CodeDeploy does not move this rule, so only the provider can correct it.
UNMOVED_RULE = replace(RULE, properties=RULE.properties | {"ListenerArn": "$Closed"})
EACH = (ASSOCIATION, LISTENER, RULE)
EACH_UNMOVED = (ASSOCIATION, LISTENER, UNMOVED_RULE)


def overtake_the_next_write(play: Play) -> None:
    """A deployment begins between the provider's read and its write of an action."""
    overtaken: list[str] = []

    def deploy_first(call: Call) -> None:
        if {"Actions", "DefaultActions"} & call.params.keys() and not overtaken:
            overtaken.append(play.site.start_canary())

    play.aws.expect_breaches = True  # The write cannot know, and is wrong until it is corrected.
    play.gateway.inject("before", always=True, run=deploy_first)


@cases.of(*EACH)
def create_awaits_a_shift(play: Play) -> None:
    play.site.start_canary()
    play.swap_at(play.create(), SHIFT)
    play.sit_out()


@cases.of(*EACH)
def update_awaits_a_shift(play: Play) -> None:
    play.succeed(play.create())
    play.site.start_canary()
    play.swap_at(play.update(play.subject.change), SHIFT)
    play.sit_out()


@cases.of(*EACH)
def rollback_awaits_a_shift(play: Play) -> None:
    play.succeed(play.create())
    play.succeed(play.update(play.subject.change))
    play.site.start_canary()
    play.swap_at(play.rollback(), SHIFT)
    play.sit_out()


@cases.of(*EACH)
def delete_awaits_a_shift(play: Play) -> None:
    play.succeed(play.create())
    play.site.start_canary()
    play.swap_at(play.delete(), SHIFT)
    play.sit_out()


@cases.of(RULE)
def update_awaits_a_service_without_task_sets(play: Play) -> None:
    play.succeed(play.create())
    switch(play, task_sets_reported="never")
    play.site.start_canary()
    play.swap_at(play.update(RULE.change), "the deployment of .* to move its traffic")
    play.sit_out()


@cases.of(RULE, has_deadline=True)
def update_runs_into_its_service_timeout(play: Play) -> None:
    play.succeed(play.create())
    start_stuck_pipeline(play)
    play.swap_at(play.update(RULE.change | {"ServiceTimeout": 1150}), SHIFT, late=550)


@cases.of(RULE, has_deadline=True)
def rollback_runs_into_its_service_timeout(play: Play) -> None:
    play.succeed(play.create({"ServiceTimeout": 1150}))
    play.succeed(play.update(RULE.change))
    start_stuck_pipeline(play)
    play.swap_at(play.rollback(), SHIFT, late=550)


@cases.of(*EACH_UNMOVED)
def create_corrects_an_overtaken_write(play: Play) -> None:
    overtake_the_next_write(play)
    play.swap_at(play.create(), SHIFT)
    play.sit_out()


@cases.of(*EACH_UNMOVED)
def update_corrects_an_overtaken_write(play: Play) -> None:
    play.succeed(play.create())
    overtake_the_next_write(play)
    play.swap_at(play.update(play.subject.change), SHIFT)
    play.sit_out()


@cases.of(*EACH_UNMOVED)
def undoing_corrects_an_overtaken_write(play: Play) -> None:
    overtake_the_next_write(play)
    play.start(play.create())
    play.run_to(SHIFT)
    play.cancel()
    play.run_to(SHIFT, undoing=True)
    play.swap()
    play.sit_out()


@cases.of(*(with_termination_wait(each, minutes=30) for each in EACH))
def rollback_awaits_the_return_to_its_pair(play: Play) -> None:
    pair = {
        "targetGroups": [{"name": "blue"}, {"name": "other-fleet"}],
        "prodTrafficRoute": {"listenerArns": ["$Production"]},
    }
    play.succeed(play.create())
    play.succeed(play.update({"TargetGroupArns": ["$Blue", "$OtherFleet"]}))
    play.site.call("elbv2", "ModifyListener", ListenerArn="$Production", DefaultActions=forward("$Blue"))
    change_group(play, loadBalancerInfo={"targetGroupPairInfoList": [pair]})
    play.release_from_same_stack()
    delay_stops(play)
    play.swap_at(play.rollback(), r"^deployment \S+ to end$")
    let_stops_through(play)


@cases.of(*EACH)
def create_awaits_a_new_listener(play: Play) -> None:
    hide_listeners(play)
    play.swap_at(play.create(), "a new listener or rule to show")
    play.mend()


@cases.of(RULE, has_deadline=True)
def create_gives_up_on_a_new_listener(play: Play) -> None:
    hide_listeners(play)
    play.swap_at(play.create(), "a new listener or rule to show", late=30)


@cases.of(LISTENER, RULE)
def create_awaits_its_listing(play: Play) -> None:
    noun = "Rule" if play.subject is RULE else "Listener"

    def empty_the_list(_: Call) -> None:
        play.override(play.cloud.elbv2, f"describe_{noun.lower()}s", lambda _: {f"{noun}s": []})

    play.gateway.inject("after", f"Create{noun}", run=empty_the_list)
    play.swap_at(play.create(), f"the new {noun.lower()} to be listed")
    assert len(play.gateway.calls(f"Create{noun}")) == 1
    play.mend()


@cases.of(LISTENER, RULE)
def adoption_is_throttled_after_its_tags(play: Play) -> None:
    """The tags no longer tell that the entry is being adopted, and so needs its idle group added."""
    assert not isinstance(play.subject.adoptable, Inapplicable)
    play.subject.adoptable(play.site)
    write = "ModifyRule" if play.subject is RULE else "ModifyListener"
    play.obstruct("throttle", write)
    play.start(play.create({"AdoptExisting": True}))
    play.run_to("^AWS to ", when=lambda: play.gateway.calls(write))
    play.swap()
    play.mend()


@cases.of(LISTENER)
def create_runs_out_of_its_invocation_in_an_outage(play: Play) -> None:
    play.gateway.inject(
        "after", "CreateListener", run=lambda _: play.obstruct("server_error", "DescribeRules")
    )
    play.start(play.create(), slow_call="DescribeRules")
    play.run_to(r"^AWS to answer \(")
    play.swap()
    play.mend()


@cases.of(ASSOCIATION)
def create_awaits_the_load_balancer(play: Play) -> None:
    switch(play, load_balancer_arns_lag=12)
    play.swap_at(play.create(), "to list the load balancer")


@cases.of(ASSOCIATION)
def rollback_outlasts_a_denial(play: Play) -> None:
    play.succeed(play.create())
    play.succeed(play.update(ASSOCIATION.change))
    play.obstruct("deny", "DeleteRule")
    play.start(play.rollback())
    play.run_to("AWS to allow")
    play.mend()
    play.swap()


@cases.of(ASSOCIATION, has_deadline=True)
def delete_stops_a_stuck_deployment(play: Play) -> None:
    play.succeed(play.create())
    start_stuck_pipeline(play)
    owner = {"Key": "cfn-bluegreen:owner", "Value": play.id.removeprefix("association-")}
    play.site.call("codedeploy", "TagResource", ResourceArn=_group_arn(play), Tags=[owner])
    play.swap_at(play.delete(), SHIFT, late=260)


@cases.of(ASSOCIATION)
def delete_looks_again_at_what_it_shared(play: Play) -> None:
    """The other claimant leaves at the same time, and so neither would remove the entries."""
    play.succeed(play.create())
    tags = [play.cloud.elbv2.tags[play.site.foundation.ref(name)] for name in ("Blue", "Green")]
    theirs = "cfn-bluegreen:claims:other:0"
    for each in tags:
        (each[theirs],) = each.values()
    play.gateway.inject("after", "RemoveTags", run=lambda _: play.obstruct("throttle", "DescribeTags"))
    play.swap_at(play.delete(), "^AWS to answer$")
    for each in tags:
        del each[theirs]
    play.mend()


def _group_arn(play: Play) -> str:
    return play.cloud.codedeploy.group("shop", "web").arn
