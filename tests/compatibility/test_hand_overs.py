"""A request that the release handed over just as the provider was upgraded ends as it would have."""

import pytest

from compatibility import recordings
from compatibility.cases import CASES

# A wait can end up to one pause between polls away from its deadline.
SECONDS_OF_LEEWAY = 35
ATTRIBUTES_ADDED_SINCE = ("DefaultRuleArn",)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_released_hand_over_has_the_same_outcome(aws, case):
    released = recordings.hand_over(case.name)
    found = case.run(aws, released["HandOver"])
    for name in ATTRIBUTES_ADDED_SINCE:
        found["Outcome"].get("Data", {}).pop(name, None)
    assert found["Outcome"] == released["Outcome"]
    if case.has_deadline:
        patience = pytest.approx(released["GivesUpAfterSeconds"], abs=SECONDS_OF_LEEWAY)
        assert found["GivesUpAfterSeconds"] == patience


def test_every_captured_hand_over_is_played_once():
    files = (recordings.FOLDER / "hand-overs").iterdir()
    captured = [f"{file.stem}/{title}" for file in files for title in recordings.read(file)]
    assert sorted(captured) == sorted(case.name for case in CASES)
