"""Counts the AWS calls for each event of each type, in the plain lives of two stacks on the local AWS."""

import json
from collections import defaultdict

from bench.recording import PAGE_SIZE
from bench.table import print_table
from localaws.account import EXAMPLES, RELEASED_EXAMPLES, SURROUNDINGS, LocalAws
from localaws.gateway.journal import Call
from localaws.stack.responses import Request
from localaws.stack.template import Json, load_template

EVENTS = ("Create", "Update", "Delete")


def count_calls() -> None:
    calls: dict[Request, list[Call]] = defaultdict(list)

    def note(call: Call) -> None:
        calls[aws.requests[-1]].append(call)  # The stack engine sends one event at a time.

    with LocalAws(page_size=PAGE_SIZE, provider_parameters={"TaskRoleArns": "*"}) as aws:
        aws.gateway.inject("before", always=True, run=note)
        _live_and_die(aws)
        _release_a_service(aws)
        aws.verify()

    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for request in aws.requests:
        cells[request.event["ResourceType"]].setdefault(request.type, _summary(calls[request]))
    print("AWS calls for each event: all (writes, repeated reads).")
    print_table(
        ("Type", *EVENTS), [[name, *(cells[name][each] for each in EVENTS)] for name in sorted(cells)]
    )


def _live_and_die(aws: LocalAws) -> None:
    stack = aws.create_stack(_native_service_template(aws.service_token), Image="web:1")
    assert stack.status == "CREATE_COMPLETE", stack
    for change in (
        lambda: stack.update(CertificateArn=SURROUNDINGS["CertificateArn"] + "-renewed"),
        lambda: stack.update(TerminationWaitMinutes=10),
        lambda: stack.edit("Rule", Priority=20),
        lambda: stack.edit("Association", ListenerArns=[{"Ref": "ProductionListener"}]),
        lambda: stack.edit("Registration", Targets=[{"Id": "10.0.0.2"}]),
        lambda: stack.update(Image="web:2"),
    ):
        assert change().status == "UPDATE_COMPLETE", stack
    aws.cloud.settle(aws.clock.advance)
    assert stack.delete().status == "DELETE_COMPLETE", stack


def _release_a_service(aws: LocalAws) -> None:
    stack = aws.create_stack(EXAMPLES / "fargate.yaml", Image="web:1")
    assert stack.update(Image="web:2").status == "UPDATE_COMPLETE", stack
    aws.cloud.settle(aws.clock.advance)
    assert stack.delete().status == "DELETE_COMPLETE", stack


def _native_service_template(token: str) -> Json:
    """The Fargate example on a native service, with a rule and a registration."""
    template = load_template(RELEASED_EXAMPLES / "fargate.yaml")
    resources = template["Resources"]
    listener = resources["ProductionListener"]["Properties"]
    rule = {
        **{name: listener[name] for name in ("ServiceToken", "TargetGroupArns", "ECSService")},
        "ListenerArn": {"Ref": "ProductionListener"},
        "Priority": 10,
        "Conditions": [{"Field": "path-pattern", "Values": ["/api/*"]}],
        "Actions": listener["DefaultActions"],
    }
    registration = {
        "ServiceToken": token,
        "TargetGroupArn": {"Ref": "Spare"},
        "Targets": [{"Id": "10.0.0.1"}],
    }
    resources["Rule"] = {"Type": "Custom::BlueGreenListenerRule", "Properties": rule}
    resources["Spare"] = resources["GreenTargetGroup"]
    resources["Registration"] = {"Type": "Custom::TargetRegistration", "Properties": registration}
    return template


def _summary(calls: list[Call]) -> str:
    reads = [(call.operation, json.dumps(call.params)) for call in calls if not call.is_write]
    return f"{len(calls)} ({len(calls) - len(reads)}, {len(reads) - len(set(reads))})"
