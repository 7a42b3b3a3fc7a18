"""Custom::InitialValue."""

import pytest

TYPE = "Custom::InitialValue"


@pytest.fixture
def aws(make_aws):
    """No switch bears on a type that calls nothing."""
    return make_aws()


def create(aws, value):
    properties = {"ServiceToken": aws.service_token, "Value": value}
    return aws.create_stack({"Resources": {"Initial": {"Type": TYPE, "Properties": properties}}})


def returned(stack):
    return stack.ref("Initial"), stack.attribute("Initial", "Value")


def test_the_first_value_outlasts_updates_and_rollbacks_without_a_call_to_aws(aws):
    stack = create(aws, "web:1")
    for value in ("web:2", "", "x" * 2000):
        assert stack.edit("Initial", Value=value).status == "UPDATE_COMPLETE"
        assert returned(stack) == ("web:1", "web:1")
    assert stack.edit("Initial", Value=["a", "list"]).status == "UPDATE_ROLLBACK_COMPLETE"
    assert returned(stack) == ("web:1", "web:1")
    assert stack.delete().status == "DELETE_COMPLETE" and not aws.gateway.journal


def test_the_value_is_kept_exactly(aws):
    for value in (" ", " padded\n", 'a"b\\c\t', "é☃𝄞", "007", "x" * 1000, '"' * 500, "é" * 500, "\t" * 500):
        assert returned(create(aws, value).edit("Initial", Value="later")) == (value, value)


def test_a_value_outside_the_limits_is_refused_with_its_size(aws):
    for value, size in (("", 0), ("x" * 1001, 1001), ('"' * 501, 1002), ("\x01" * 167, 1002)):
        stack = create(aws, value)
        assert stack.status == "ROLLBACK_COMPLETE" and f"it has {size}." in stack.reason()


def test_a_control_character_is_refused_since_it_would_break_the_stacks_events(aws):
    assert "Value has a control character" in create(aws, "red\x1b[31m").reason()


def test_a_list_or_a_secret_is_refused(aws):
    assert "must be a single value, not a list" in create(aws, ["a", "b"]).reason()
    assert "does not resolve" in aws.send("Create", TYPE, {"Value": "{{resolve:ssm-secure:x}}"}).reason


def test_a_new_logical_id_takes_a_new_value(aws):
    stack = create(aws, "web:1")
    template = stack.template
    renamed = template["Resources"]["Renamed"] = template["Resources"].pop("Initial")
    renamed["Properties"]["Value"] = "web:2"
    assert stack.update(template).ref("Renamed") == "web:2"
