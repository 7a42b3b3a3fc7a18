"""Runs a scenario with one fault, and then does what a user would."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from contract import lags
from contract.other_writer import OtherWriter
from contract.scenarios import Scenario
from contract.site import LOGICAL_ID, Site
from e2e.lagging_reads import LAG_SECONDS
from localaws.account import LocalAws
from localaws.cloud import GENERATED_ID
from localaws.gateway.journal import Call
from localaws.stack.responses import Answer, Request
from localaws.stack.stack import StackEvent
from localaws.stack.template import Json
from localaws.switches import Switches

Kind = Literal[
    "throttle", "server_error", "drop_reply", "stale", "lag", "edit", "overwrite",
    "deny", "kill", "cancel", "in turn", "at once",
]  # fmt: skip
PASSING: tuple[Kind, ...] = ("throttle", "server_error", "drop_reply")
FATAL: tuple[Kind, ...] = ("deny", "kill", "cancel")
DUPLICATES: tuple[Kind, ...] = ("in turn", "at once")
ROUTE_WRITES = ("ModifyListener", "ModifyRule")
STALE_SECONDS = 20
"""A stale reply misses the last change to it, if that is no older than this."""
STACK_HAS_FINISHED = re.compile(r"its stack is no longer waiting for it \(\w+_COMPLETE\)")
VARYING = ("Id", "DeploymentId", "Warnings")


@dataclass(frozen=True)
class Fault:
    kind: Kind
    operation: str = ""
    nth: int = 0
    lasts: bool = False
    lagging: tuple[str, ...] = ()
    """The reads that lag throughout, by `seconds`."""
    seconds: int = 0

    def __str__(self) -> str:
        if self.kind in DUPLICATES:
            return f"twice {self.kind}"
        place = f" at {self.operation} #{self.nth}" if self.operation else ""
        lag = f" with {' '.join(self.lagging)} {self.seconds} s late" if self.lagging else ""
        return self.kind + place + lag


@dataclass
class Outcome:
    status: str
    reason: str
    was_stuck: bool
    earlier: Json
    state: Json
    calls: list[Call]
    deployments: int
    attributes: list[Json]
    """Of each answer to the last Create or Update."""
    warnings: str
    problems: list[str]
    """What is wrong whatever the state."""


def run(scenario: Scenario, switches: Switches, fault: Fault | None = None) -> Outcome:
    options = {"AllowSurge": "true"}
    with LocalAws(switches, function_timeout=scenario.function_timeout, provider_parameters=options) as aws:
        site = scenario.subject.site(aws, **scenario.parameters)
        scenario.arrange(site)
        outcome = disturb(site, scenario, fault)
    # How many polls fit in a long wait varies with the machine's load. The fault then goes to the last one.
    made = sum(call.operation == fault.operation for call in outcome.calls) if fault else 0
    if fault and scenario.function_timeout and 0 < made < fault.nth:
        return run(scenario, switches, replace(fault, nth=made))
    return outcome


def disturb(site: Site, scenario: Scenario, fault: Fault | None) -> Outcome:
    site.cloud.settle()
    earlier = site.cloud.snapshot()
    if fault and (fault.kind == "stale" or fault.lagging):
        site.gateway.remember()
    writer = OtherWriter(site)
    only_the_rollback = scenario.ends_in == "UPDATE_ROLLBACK_COMPLETE"
    calls: list[Call] = []

    def begin(event: StackEvent) -> None:
        if not only_the_rollback or event.status == "UPDATE_ROLLBACK_IN_PROGRESS":
            site.aws.cloudformation.on_event = lambda _: None
            site.gateway.inject("before", always=True, run=calls.append)
            if fault:
                _plan(site, fault, writer)

    site.aws.cloudformation.on_event = begin
    scenario.start(site)
    status, reason = site.finish(), site.reason
    if status == "DELETE_FAILED":
        site.delete()
    elif status == "UPDATE_ROLLBACK_FAILED" and only_the_rollback:
        _continue_rollback(site)
    lost_edits = writer.take_edits_back()
    return Outcome(
        status=site.stack.status,
        reason=reason,
        was_stuck=status.endswith("_FAILED"),
        earlier=earlier,
        state=site.state(),
        calls=calls,
        deployments=sum(not each.rolls_back for each in site.cloud.codedeploy.deployments.values()),
        attributes=_last_attributes(site),
        warnings=" ".join(each.attributes.get("Warnings", "") for each in site.stack.resources.values()),
        problems=_broken_rules(site) + [f"somebody else's edit of {arn} was lost" for arn in lost_edits],
    )


def faults_of(clean: Outcome) -> list[Fault]:
    writes_routes = any(_writes_actions(call) for call in clean.calls)
    at_calls = [
        Fault(kind, call.operation, nth)
        for call, nth in _places(clean.calls)
        for kind in _kinds_at(call, writes_routes)
    ]
    return [*map(Fault, DUPLICATES), *at_calls, *_faults_with_lags(clean)]


def _faults_with_lags(clean: Outcome) -> Iterator[Fault]:
    for reads in lags.groups_of_reads(clean.calls):
        yield from (Fault("lag", lagging=reads, seconds=seconds) for seconds in LAG_SECONDS)
    if clean.status not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
        return
    writes = [(call.operation, nth) for call, nth in _places(clean.calls) if call.is_write]
    for (operation, nth), reads in itertools.product(writes, lags.widest_groups(clean.calls)):
        yield Fault("cancel", operation, nth, lagging=reads, seconds=max(LAG_SECONDS))
        yield Fault("kill", operation, nth, lagging=reads, seconds=max(LAG_SECONDS))


def _writes_actions(call: Call) -> bool:
    return call.operation in ROUTE_WRITES and bool({"Actions", "DefaultActions"} & call.params.keys())


def _kinds_at(call: Call, writes_routes: bool) -> Iterator[Kind]:
    yield from (*PASSING, *FATAL)
    if not call.is_write:
        yield "stale"
    # Nothing can save an edit that comes between the last read and the write itself.
    if _writes_actions(call):
        yield "overwrite"
    elif writes_routes:
        yield "edit"


def _places(calls: list[Call]) -> Iterator[tuple[Call, int]]:
    """Every call, except that a read which repeats with no write in between counts only twice."""
    made: Counter[str] = Counter()
    repeats: Counter[str] = Counter()
    for call in calls:
        if call.is_write:
            repeats.clear()
        made[call.operation] += 1
        repeats[key := f"{call.operation} {call.params}"] += 1
        if repeats[key] <= 2:
            yield call, made[call.operation]


def _plan(site: Site, fault: Fault, writer: OtherWriter) -> None:
    def cancel(_: Call) -> None:
        if (fault.operation, fault.nth) == ("DescribeStacks", 1) or "DescribeStacks" in fault.lagging:
            # Only their dates tell this request from its rollback. docs/testing.md lists the assumed gap.
            site.aws.cloudformation.start_late(LOGICAL_ID, 2)
        if site.stack.is_going_forward:
            site.stack.interrupt()

    inject = functools.partial(site.gateway.inject, operation=fault.operation, nth=fault.nth)
    site.gateway.lag(fault.seconds, *fault.lagging)
    match fault.kind:
        case "in turn" | "at once":
            site.aws.cloudformation.custom.duplicates = fault.kind
        case "kill":
            # After the call has had its effect. To die before it is to die after the previous one.
            inject("after", run=lambda _: site.aws.function.kill_worker())
        case "cancel" if fault.lagging:
            # After the write, which the rollback then cannot see yet.
            inject("after", run=cancel)
        case "cancel":
            # Throttled too, so that the rollback overtakes the request while that backs off.
            inject("before", run=cancel)
            inject("throttle")
        case "stale":
            inject("stale", within=STALE_SECONDS)
        case "lag":
            if "DescribeStackEvents" in fault.lagging and "ROLLBACK" in site.stack.status:
                # Only their dates tell the events of this rollback from those of the Update.
                site.aws.cloudformation.start_late(LOGICAL_ID, 2)
        case "edit":
            inject("before", run=lambda _: writer.edit_foreign_routes())
        case "overwrite":
            inject("before", run=writer.read)
            inject("after", run=lambda _: writer.write_old_copy())
        case _:
            inject(fault.kind, always=fault.lasts)


def _continue_rollback(site: Site) -> None:
    """ContinueUpdateRollback, which sends the same Update as a new request."""
    event = site.requests("Update")[-1].event
    answer = site.send(
        "Update",
        event["ResourceProperties"],
        old=event["OldResourceProperties"],
        physical_id=event["PhysicalResourceId"],
        stack_status="UPDATE_ROLLBACK_IN_PROGRESS",
    )
    site.stack.enter("UPDATE_ROLLBACK_COMPLETE" if answer.status == "SUCCESS" else "UPDATE_ROLLBACK_FAILED")


def _answers_to(request: Request) -> list[Answer]:
    """A duplicate that waited may find that its stack has finished with the first answer."""
    later = (each for each in request.answers[1:] if not STACK_HAS_FINISHED.search(each.reason))
    return [*request.answers[:1], *later]


def _last_attributes(site: Site) -> list[Json]:
    """Without what differs between any two runs."""
    *_, last = (request for request in site.aws.requests if request.type != "Delete")
    return [
        {name: "" if name in VARYING else GENERATED_ID.sub("", value) for name, value in answer.data.items()}
        for answer in _answers_to(last)
    ]


def _broken_rules(site: Site) -> list[str]:
    requests = site.aws.requests
    disputed = [each for each in requests if len({(a.status, a.physical_id) for a in _answers_to(each)}) > 1]
    return [
        *site.aws.violations,
        *(
            f"{each.operation} #{each.nth} was never called"
            for each in site.gateway.faults
            if each.operation and not each.fired
        ),
        *map(str, site.cloud.breaches),
        *(f"{each.type} got no answer" for each in requests if not each.answers),
        *(f"the answers to one {each.type} disagree: {each.answers}" for each in disputed),
        *(f"cleanup gave up on {each.physical_id}" for each in site.stack.abandoned),
        *(
            f"an instance was terminated under its tasks: {each}"
            for each in site.cloud.autoscaling.casualties
        ),
    ]
