"""Input as people write it, and failures that explain themselves."""

import re

import pytest

from contract.catalogue import catalogue, check, creation_event, tables
from contract.spellings import SPELLINGS, names_for_arns, respell
from contract.subjects import each_type


def table_of(subject):
    return catalogue()[subject.type]["properties"]


def shaped_for(row, value):
    if row["list"]:
        return [value] * max(row["minItems"], 1)
    return {"key": value} if row["type"] == "map" else value


def complaint_about(subject, path, members):
    """What the binary says of these members at that depth, and how it should write their path."""
    for row in reversed(path):
        members = {row["name"]: shaped_for(row, members)}
    prefix = "".join(row["name"] + ("[0]." if row["list"] else ".") for row in path)
    return check(creation_event(subject.type, members)), prefix


@each_type()
@pytest.mark.parametrize("edit", ["as created", "changed"])
def test_every_spelling_reads_the_same(make_aws, subject, edit):
    tidy = subject.site(make_aws()).properties(subject.change if edit == "changed" else {})
    wanted = check(creation_event(subject.type, tidy))
    assert isinstance(wanted, dict), wanted
    for name, spelling in SPELLINGS.items():
        assert check(creation_event(subject.type, respell(table_of(subject), tidy, spelling))) == wanted, name


@each_type()
def test_untidy_properties_make_the_same_resource(site, subject):
    untidy = site.properties()
    for spelling in (names_for_arns(site), *SPELLINGS.values()):
        untidy = respell(table_of(subject), untidy, spelling)
    created = site.send("Create", untidy)
    assert created.status == "SUCCESS", created.reason

    for new, old in ((site.properties(), untidy), (untidy, site.properties())):
        tidied = site.send("Update", new, old=old, physical_id=created.physical_id)
        assert (tidied.status, tidied.physical_id) == ("SUCCESS", created.physical_id)
        assert tidied.data | {"Warnings": ""} == created.data | {"Warnings": ""}
    assert site.writes_after(created.time) == []


@each_type()
def test_an_unknown_property_is_refused_with_the_nearest_name(subject):
    for path, rows in tables(table_of(subject)):
        names = [row["name"] for row in rows if row["type"] != "refused"]
        complaint, prefix = complaint_about(subject, path, {f"{name[0]}{name}": "1" for name in names})
        for name in names:
            assert f"{prefix}{name[0]}{name} is not a known property. Did you mean {name}?" in complaint


@each_type()
def test_a_dynamic_reference_is_refused_wherever_it_stands(subject):
    secret = "{{resolve:secretsmanager:shop}}"
    for path, rows in tables(table_of(subject)):
        given = {
            row["name"]: shaped_for(row, secret) for row in rows if row["type"] not in ("object", "refused")
        }
        complaint, prefix = complaint_about(subject, path, given)
        for name in given:
            assert re.search(re.escape(prefix + name) + r"(\[0]|\.key)? holds {{resolve:", complaint)


@each_type()
def test_all_mistakes_are_reported_together_before_anything_changes(site, subject):
    required = [row["name"] for row in table_of(subject) if row["required"]]
    assert site.attempt(dict.fromkeys(required) | {"Colour": "red"}) == "ROLLBACK_COMPLETE"
    for mistake in ("Colour is not a known property", *(f"{name} is required" for name in required)):
        assert mistake in site.reason
    assert site.gateway.writes() == []


@each_type("failing")
def test_a_failure_names_its_cause(site, subject):
    edit, cause = subject.failing
    assert site.attempt(edit) == "ROLLBACK_COMPLETE"
    assert cause in site.reason


@each_type("calls_aws")
def test_an_aws_error_keeps_its_operation_code_message_and_request_id(site):
    site.gateway.inject("deny", always=True)
    answer = site.send("Create", site.properties())
    assert answer.status == "FAILED"
    assert re.search(
        r"\w+:\w+ failed: AccessDenied\w*: User: \S+ is not authorized .*? \(request \S*\s?[0-9a-f-]{36}\)",
        answer.reason,
    )
    assert "Check the provider function's role" in answer.reason


@each_type("calls_aws")
def test_a_warning_goes_to_the_log_and_to_the_attribute(site):
    site.gateway.inject("deny", "DescribeStacks", always=True)
    site.apply()
    assert "cancel cannot be recognised" in site.attributes["Warnings"]
    assert "cancel cannot be recognised" in site.aws.function.log


@each_type("calls_aws")
def test_without_a_warning_the_attribute_is_empty(site, subject):
    site.apply({"Preflight": "Off"} if subject.has("settings") and "Preflight" in subject.settings else {})
    assert site.attributes["Warnings"] == ""
