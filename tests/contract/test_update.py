"""Update converges."""

from contract.catalogue import attribute_names
from contract.states import differences
from contract.subjects import each_type

ONLY_THE_TIMEOUT = {"ServiceTimeout": 600}


@each_type()
def test_create_and_update_return_every_attribute(site, subject):
    for edit in ({}, ONLY_THE_TIMEOUT, subject.change):
        site.apply(edit)
        assert site.attributes.keys() == attribute_names(subject.type)
        assert {name for name, value in site.attributes.items() if not value} <= {"Warnings", "DeploymentId"}


@each_type()
def test_nothing_is_written_when_nothing_differs(site, subject):
    site.apply()
    created = site.aws.clock.now()
    site.apply(ONLY_THE_TIMEOUT)
    if subject.has("settings"):
        site.apply(subject.settings)
    assert site.writes_after(created) == []


@each_type("creates")
def test_an_update_ends_where_a_create_would(make_aws, switches, subject):
    fresh, site = (subject.site(make_aws(switches)) for _ in range(2))
    fresh.apply(subject.change)
    site.apply()
    site.apply(subject.change)
    assert differences(site.state(), fresh.state()) == []


@each_type("drift")
def test_an_update_starts_from_what_aws_holds(site, subject):
    site.apply()
    wanted = site.state()
    subject.drift(site)
    assert site.state() != wanted
    site.apply(ONLY_THE_TIMEOUT)
    assert differences(site.state(), wanted) == []


@each_type("optional")
def test_a_removed_property_is_reset(make_aws, switches, subject):
    fresh, site = (subject.site(make_aws(switches)) for _ in range(2))
    fresh.apply(dict.fromkeys(subject.optional))
    site.apply()
    for count, name in enumerate(subject.optional, 1):
        before = site.state()
        site.apply(dict.fromkeys(subject.optional[:count]))
        assert site.state() != before, name
    assert differences(site.state(), fresh.state()) == []


@each_type("other_pair")
def test_a_pair_without_the_live_group_is_refused_before_any_write(site, subject):
    site.apply()
    created, live = site.aws.clock.now(), site.attributes["LiveTargetGroupArn"]
    assert site.attempt(subject.other_pair) == "UPDATE_ROLLBACK_COMPLETE"
    assert live.split("/")[1] in site.reason and "traffic" in site.reason
    assert site.writes_after(created) == []
