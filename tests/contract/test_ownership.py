"""Ownership and adoption."""

import json
import re

import pytest

from contract.site import LOGICAL_ID
from contract.states import differences
from contract.subjects import REGISTRATION, each_type

ADOPT = {"AdoptExisting": True}
STRANGE_IDS = (
    "app-Subject-1A2B3C4D5E6F",
    "arn:aws:elasticloadbalancing:eu-west-1:444455556666:listener/app/theirs/1/2",
    'é "/:*',
    "x" * 1024,
)


def owners(site):
    return set(re.findall(r'"cfn-bluegreen:owner": "(.*?)"', json.dumps(site.state())))


def untagged(state):
    if not isinstance(state, dict):
        return state
    return {key: untagged(value) for key, value in state.items() if key != "tags"}


def traffic(site):
    routes = (*site.cloud.elbv2.listeners, *site.cloud.elbv2.rules)
    return {route: site.cloud.traffic(route) for route in routes}


@each_type("tagged")
def test_the_owner_tag_comes_from_the_stack_and_the_logical_id(site):
    seen = []
    other_stack = site.new_stack("other")
    for place in ({}, {"logical_id": "Other"}, {"stack": other_stack}, {}):
        created = site.send("Create", site.properties(), **place)
        seen += owners(site)
        site.send("Delete", site.properties(), physical_id=created.physical_id, **place)
    assert len(seen) == 4 and len(set(seen)) == 3 and seen[0] == seen[3]


@each_type("creates")
def test_delete_takes_away_what_create_and_update_made(site, subject):
    before = site.state()
    site.apply()
    assert site.state() != before
    site.apply(subject.change)
    assert site.delete() == "DELETE_COMPLETE"
    assert differences(site.state(), before) == []


@each_type("vanish")
def test_delete_succeeds_when_the_resource_is_gone(site, subject):
    site.apply()
    subject.vanish(site)
    assert site.delete() == "DELETE_COMPLETE"


@each_type()
def test_delete_of_what_was_never_made_succeeds_whatever_it_carries(site, subject):
    if subject.has("adoptable"):
        subject.adoptable(site)
    nonsense = {name: [{"Not": ["valid"]}] for name in site.properties()}
    for physical_id in STRANGE_IDS:
        for properties in (site.properties(), nonsense, {}):
            answer = site.send("Delete", properties, physical_id=physical_id)
            assert answer.status == "SUCCESS", answer.reason
    assert site.gateway.writes() == []


@each_type("creates")
def test_delete_leaves_what_another_stack_made_even_given_its_id(site):
    site.apply()
    before = site.state()
    answer = site.send("Delete", site.properties(), physical_id=site.id, stack=site.new_stack("other"))
    assert answer.status == "SUCCESS"
    assert differences(site.state(), before) == []


@each_type("misfit")
def test_a_create_that_meets_a_foreign_resource_fails_and_leaves_it(site, subject):
    subject.misfit(site)
    before = site.state()
    assert site.attempt() == "ROLLBACK_COMPLETE"
    assert re.search("already exists|is taken", site.reason)
    assert differences(site.state(), before) == []


@each_type("adoptable")
def test_a_foreign_resource_that_fits_is_not_adopted_unasked(site, subject):
    subject.adoptable(site)
    before = site.state()
    assert site.attempt() == "ROLLBACK_COMPLETE"
    assert "AdoptExisting" in site.reason
    assert differences(site.state(), before) == []


@each_type("creates")
@pytest.mark.parametrize("mishap", ["in turn", "at once", "lost reply"])
def test_a_create_that_runs_twice_makes_one_resource(make_aws, switches, subject, mishap):
    clean, site = (subject.site(make_aws(switches)) for _ in range(2))
    clean.apply()
    if mishap == "lost reply":
        for operation in {call.operation for call in clean.gateway.writes()}:
            site.gateway.inject("drop_reply", operation)
    else:
        site.aws.cloudformation.custom.duplicates = mishap
    site.apply()
    assert differences(site.state(), clean.state()) == []


@each_type("creates")
def test_a_renamed_logical_id_keeps_the_resource_and_then_removes_it(site, subject):
    before = site.state()
    site.apply()
    made = untagged(site.state())
    site.declare(Renamed=ADOPT if subject.has("adoptable") else {})
    assert differences(untagged(site.state()), made) == []

    site.declare(Renamed={"ServiceTimeout": 600})
    assert site.delete() == "DELETE_COMPLETE"
    assert differences(site.state(), before) == []


@each_type("adoptable")
def test_a_rename_without_adoption_fails_and_changes_nothing(site):
    site.apply()
    before = site.state()
    site.stack.start_update(site.template(Renamed={}))
    assert site.finish() == "UPDATE_ROLLBACK_COMPLETE"
    assert "AdoptExisting" in site.reason
    assert differences(site.state(), before) == []


@each_type("shared")
@pytest.mark.parametrize("last", [LOGICAL_ID, "Second"])
def test_the_last_claimant_cleans_up(site, last):
    before = site.state()
    site.apply()
    made = untagged(site.state())
    site.declare(Subject={}, Second={})
    site.declare(**{last: {}})
    assert differences(untagged(site.state()), made) == []
    assert site.delete() == "DELETE_COMPLETE"
    assert differences(site.state(), before) == []


def test_one_resource_can_claim_a_hundred_targets(aws):
    site = REGISTRATION.site(aws)
    before = site.state()
    site.apply({"Targets": [{"Id": f"10.0.1.{host}"} for host in range(1, 101)]})
    assert len(site.state()["elbv2"]["target_groups"]["fleet"]["targets"]) == 101
    assert site.delete() == "DELETE_COMPLETE"
    assert differences(site.state(), before) == []


@each_type("adoptable")
def test_adoption_updates_the_resource_and_moves_no_traffic(make_aws, switches, subject):
    fresh, site = (subject.site(make_aws(switches)) for _ in range(2))
    fresh.apply()
    subject.adoptable(site)
    before = traffic(site)
    site.apply(ADOPT)
    assert "DeletionPolicy: Retain" in site.attributes["Warnings"]
    assert traffic(site) == before
    assert differences(untagged(site.state()), untagged(fresh.state())) == []


@each_type("adoptable", "misfit")
def test_what_does_not_fit_is_not_adopted(site, subject):
    subject.misfit(site)
    before = site.state()
    assert site.attempt(ADOPT) == "ROLLBACK_COMPLETE"
    assert "cannot be adopted" in site.reason
    assert differences(site.state(), before) == []


@each_type("adoptable")
def test_what_another_stack_owns_is_not_adopted(site):
    site.apply()
    before = site.state()
    site.stack = site.new_stack("other")
    assert site.attempt(ADOPT) == "ROLLBACK_COMPLETE"
    assert "another stack" in site.reason
    assert differences(site.state(), before) == []


@each_type("adoptable")
def test_deleting_an_adopted_resource_only_releases_it(site, subject):
    subject.adoptable(site)
    site.apply(ADOPT)
    adopted = untagged(site.state())
    assert site.delete() == "DELETE_COMPLETE"
    assert differences(untagged(site.state()), adopted) == []
    assert "cfn-bluegreen:" not in json.dumps(site.state())


@each_type("adoptable")
def test_an_adopted_resource_is_deleted_once_the_property_was_dropped(site, subject):
    before = site.state()
    subject.adoptable(site)
    site.apply(ADOPT)
    site.apply()
    assert site.delete() == "DELETE_COMPLETE"
    assert differences(site.state(), before) == []


@each_type("adoptable")
@pytest.mark.parametrize("earlier_owner", ["exists", "deleted"])
def test_a_released_resource_goes_back_to_its_earlier_owner(site, earlier_owner):
    site.apply()
    first = owners(site)
    site.declare(Subject={}, Second=ADOPT)
    assert owners(site) != first
    if earlier_owner == "exists":
        site.declare(Subject={})
        assert owners(site) == first
    else:
        site.declare(Second=ADOPT)
        assert site.delete() == "DELETE_COMPLETE"
        assert owners(site) == set()
