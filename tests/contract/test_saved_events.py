"""Events as editors save them and people paste into them."""

import json

import pytest

from contract.catalogue import check, creation_event

REGISTRATION = "Custom::TargetRegistration"
VALUE = "café 👩‍🔧"
TEXT = json.dumps(creation_event("Custom::InitialValue", {"Value": VALUE}), indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(TEXT.replace("\n", "\r\n"), id="Windows line ends"),
        pytest.param(TEXT.replace("\n", "\r"), id="old Mac line ends"),
        pytest.param("\ufeff" + TEXT, id="byte-order mark"),
        pytest.param(TEXT + "\n  \n\n", id="blank lines"),
        pytest.param(json.dumps(json.loads(TEXT), sort_keys=True), id="escaped and reordered"),
        pytest.param(TEXT.replace('"Create"', '" CREATE "'), id="untidy request type"),
    ],
)
def test_the_value_is_read_exactly(saved):
    assert check(saved.encode()) == {"Value": VALUE}


@pytest.mark.parametrize(
    ("saved", "line"),
    [
        pytest.param(TEXT.replace("\n  }", ",\n  }"), 10, id="trailing comma"),
        pytest.param(TEXT.replace('  "StackId"', '  // ours\n  "StackId"'), 4, id="comment"),
        pytest.param(f"```json\n{TEXT}\n```", 1, id="code fence"),
    ],
)
def test_broken_json_is_refused_with_its_line(saved, line):
    assert f"is not valid JSON near line {line} " in check(saved.encode())


@pytest.mark.parametrize(
    ("pasted", "shown"),
    [
        ("\x1b[32mfleet\x1b[0m", r"\u001b[32mfleet\u001b[0m"),
        ("fleet\nmore", r"fleet\nmore"),
        ("флот", "флот"),
    ],
    ids=["colour codes", "line break", "another script"],
)
def test_a_refused_value_shows_what_was_pasted(pasted, shown):
    complaint = check(creation_event(REGISTRATION, {"TargetGroupArn": pasted, "Targets": []}))
    assert f"TargetGroupArn must be a target group's name or ARN, not '{shown}'." in complaint
