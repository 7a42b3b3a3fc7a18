"""The suite can fail. Each case wraps the real provider in one fault, and names the rule that catches it."""

import dataclasses
import inspect

import pytest

from contract import sweep, test_input, test_ownership, test_sequences, test_update, test_waiting
from contract.judgement import judge
from contract.scenarios import SCENARIOS
from contract.subjects import RULE
from localaws.switches import USUAL


def rewrite_events(site, request_type, rewrite):
    """`rewrite` gives the members to replace."""
    invoke = site.aws.function.invoke_async

    def invoke_rewritten(event, *trace):
        is_chosen = isinstance(event, dict) and event["RequestType"] == request_type
        return invoke(event | rewrite(event) if is_chosen else event, *trace)

    site.aws.function.invoke_async = invoke_rewritten


def with_properties(event, **properties):
    return {"ResourceProperties": event["ResourceProperties"] | properties}


def deletes_whatever_has_its_priority(site):
    def delete(event):
        listener = site.cloud.elbv2.listeners[event["ResourceProperties"]["ListenerArn"]]
        site.call("elbv2", "DeleteRule", RuleArn=listener.rules[10].arn)
        return {}

    rewrite_events(site, "Delete", delete)


def adopts_unasked(site):
    rewrite_events(site, "Create", lambda event: with_properties(event, AdoptExisting="true"))


def deletes_only_by_a_real_id(site):
    def skip_others(event):
        return {} if event["PhysicalResourceId"].startswith("arn:") else {"ResourceProperties": {}}

    rewrite_events(site, "Delete", skip_others)


def writes_on_every_update(site):
    rewrite_events(
        site,
        "Update",
        lambda event: with_properties(event, Tags=[{"Key": "at", "Value": event["RequestId"]}]),
    )


def keeps_removed_properties(site):
    rewrite_events(
        site,
        "Update",
        lambda event: {"ResourceProperties": event["OldResourceProperties"] | event["ResourceProperties"]},
    )


def validates_old_properties(site):
    def refuse(event):
        return with_properties(event, Colour="red") if "Colour" in event["OldResourceProperties"] else {}

    rewrite_events(site, "Update", refuse)


def never_looks_at_its_stack(site):
    site.gateway.inject("deny", "DescribeStacks", always=True)


def changes_its_id(site):
    def rename(answer):
        is_update = site.aws.requests[-1].type == "Update"
        return answer | {"PhysicalResourceId": answer["RequestId"]} if is_update else answer

    site.rewrite_answers(rename)


def drops_an_attribute(site):
    def drop(answer):
        if site.requests("Update"):
            answer["Data"].pop("IsDefault")
        return answer

    site.rewrite_answers(drop)


def hides_the_cause(site):
    site.rewrite_answers(lambda answer: answer | {"Reason": "See the log."})


CAUGHT_BY = {
    deletes_whatever_has_its_priority: (
        test_ownership.test_a_create_that_meets_a_foreign_resource_fails_and_leaves_it
    ),
    adopts_unasked: test_ownership.test_a_foreign_resource_that_fits_is_not_adopted_unasked,
    deletes_only_by_a_real_id: test_sequences.test_the_delete_after_a_cancelled_create_cleans_up,
    writes_on_every_update: test_update.test_nothing_is_written_when_nothing_differs,
    keeps_removed_properties: test_update.test_a_removed_property_is_reset,
    validates_old_properties: test_sequences.test_the_rollback_succeeds_with_invalid_old_properties,
    never_looks_at_its_stack: test_waiting.test_a_request_that_waited_looks_at_its_stack_before_it_writes,
    changes_its_id: test_sequences.test_an_update_that_keeps_its_id_is_followed_by_nothing,
    drops_an_attribute: test_update.test_create_and_update_return_every_attribute,
    hides_the_cause: test_input.test_a_failure_names_its_cause,
}


def broken_by(breakage):
    return dataclasses.replace(RULE, prepare=lambda site: (RULE.prepare(site), breakage(site)))


def check_rule(rule, subject, make_aws):
    fixtures = {"subject": subject, "make_aws": make_aws, "switches": USUAL, "overtaken": False}
    fixtures["site"] = subject.site(make_aws())
    rule(*(fixtures[name] for name in inspect.signature(rule).parameters))


@pytest.mark.parametrize("breakage", CAUGHT_BY)
def test_a_broken_handler_fails_a_rule_that_the_real_one_passes(make_aws, breakage):
    check_rule(CAUGHT_BY[breakage], RULE, make_aws)
    with pytest.raises(AssertionError):
        check_rule(CAUGHT_BY[breakage], broken_by(breakage), make_aws)


def test_the_sweep_finds_what_a_broken_handler_orphans():
    scenario = SCENARIOS["BlueGreenListenerRule-create"]
    broken = dataclasses.replace(scenario, subject=broken_by(deletes_only_by_a_real_id))
    fault = sweep.Fault("kill", "CreateRule", 1)
    (finding,) = judge(broken, fault, sweep.run(broken, USUAL, fault), sweep.run(broken, USUAL))
    assert finding.startswith("/elbv2/balancers/main/80/rules/10 is {")
