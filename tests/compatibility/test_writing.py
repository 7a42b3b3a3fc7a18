"""Ids, tags and markers are written as the release wrote them."""

import pytest

from compatibility import recordings
from compatibility.histories import HISTORIES


@pytest.mark.parametrize("history", HISTORIES, ids=lambda history: history.name)
def test_a_history_leaves_what_it_left_under_the_release(aws, history):
    assert history.run(aws) == recordings.stored(history.name)
