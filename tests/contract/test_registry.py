"""The suite covers whatever the binary serves."""

from contract.catalogue import attribute_names, catalogue
from contract.subjects import SUBJECTS, each_type


def test_every_type_has_fixtures():
    assert sorted(subject.type for subject in SUBJECTS) == sorted(catalogue())


@each_type()
def test_no_type_is_excused_from_a_rule_that_its_table_calls_for(subject):
    properties = {row["name"] for row in catalogue()[subject.type]["properties"]}
    assert subject.has("adoptable") == ("AdoptExisting" in properties)
    assert subject.has("route", "other_pair") == ("TargetGroupArns" in properties)
    assert subject.has("calls_aws") == ("Warnings" in attribute_names(subject.type))
    assert subject.has("settings") or "Preflight" not in properties
    assert subject.has("adoptable") or subject.has("shared") or not subject.has("creates")
