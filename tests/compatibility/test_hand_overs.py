"""A request that the release handed over just as the provider was upgraded ends as it would have."""

import json

import pytest

from compatibility import recordings
from compatibility.cases import CASES

# A wait can end up to one pause between polls away from its deadline.
SECONDS_OF_LEEWAY = 35
ATTRIBUTES_ADDED_SINCE = ("DefaultRuleArn",)
RELEASED_WORDS = {
    "forwards to blue only": "forwards to the live group only",
    "after the swap; make it a redirect to the production listener.": "after the swap.",
    " If a native resource of this stack has it, first give that DeletionPolicy: Retain in an update of its "
    "own, or the cleanup deletes it. With the CDK, see docs/cdk.md: a first move needs Migration.RETAIN, "
    "and a renamed construct needs its id back.": "",
}


def in_the_words_of_the_release(outcome):
    for name in ATTRIBUTES_ADDED_SINCE:
        outcome.get("Data", {}).pop(name, None)
    text = json.dumps(outcome)
    for today, released in RELEASED_WORDS.items():
        text = text.replace(today, released)
    return json.loads(text)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_released_hand_over_has_the_same_outcome(aws, case):
    released = recordings.hand_over(case.name)
    found = case.run(aws, released["HandOver"])
    assert in_the_words_of_the_release(found["Outcome"]) == released["Outcome"]
    if case.has_deadline:
        patience = pytest.approx(released["GivesUpAfterSeconds"], abs=SECONDS_OF_LEEWAY)
        assert found["GivesUpAfterSeconds"] == patience


def test_every_captured_hand_over_is_played_once():
    files = (recordings.FOLDER / "hand-overs").iterdir()
    captured = [f"{file.stem}/{title}" for file in files for title in recordings.read(file)]
    assert sorted(captured) == sorted(case.name for case in CASES)
