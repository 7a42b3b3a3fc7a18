"""The sessions that the README and docs/commands.md show are what the commands print."""

import re

import pytest

from e2e.commands.sites import answering_503
from e2e.commands.terminal import MANUAL
from tooling.markdown import CODE_BLOCK


def without_ids(text):
    return re.sub(r"d-[0-9A-Z]{9}", "d-XXXXXXXXX", text)


@pytest.mark.parametrize("page", [MANUAL], ids=lambda page: page.name)
def test_the_output_that_is_shown_is_real(account, terminal, page):
    answering_503(account)
    blocks = [code for language, code in CODE_BLOCK.findall(page.read_text()) if language == "console"]
    sessions = [code for code in blocks if code.startswith("$ cfn-bluegreen ")]
    assert sessions
    for session in sessions:
        line, _, shown = session.removeprefix("$ ").partition("\n")
        assert without_ids(terminal.run(line).out) == without_ids(shown)
