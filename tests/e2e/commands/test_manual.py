"""The sessions that the README and docs/commands.md show are what the commands print."""

import re

import pytest

from e2e.commands.sites import answering_503
from e2e.commands.terminal import MANUAL
from localaws.account import BOOTSTRAP, ROOT
from tooling.markdown import CODE_BLOCK


def without_ids(text):
    return re.sub(r"d-[0-9A-Z]{9}", "d-XXXXXXXXX", text)


@pytest.mark.parametrize("page", [MANUAL, ROOT / "README.md"], ids=lambda page: page.name)
def test_the_output_that_is_shown_is_real(account, terminal, page):
    answering_503(account)
    blocks = [code for language, code in CODE_BLOCK.findall(page.read_text()) if language == "console"]
    sessions = [code for code in blocks if code.startswith("$ cfn-bluegreen ")]
    assert sessions
    for session in sessions:
        line, _, shown = session.removeprefix("$ ").partition("\n")
        assert without_ids(terminal.run(line).out) == without_ids(shown)


def test_the_reasons_that_troubleshooting_quotes_are_still_the_products():
    page = (ROOT / "docs/troubleshooting.md").read_text()
    tables = re.findall(r"^\| The reason says .*?\n\n", page, re.MULTILINE | re.DOTALL)
    first_cells = [row.split("|")[1] for table in tables for row in table.strip().splitlines()]
    quotes = {
        part for cell in first_cells for quote in re.findall("`(.*?)`", cell) for part in quote.split(" … ")
    }
    binary = BOOTSTRAP.read_bytes()
    missing = {quote for quote in quotes if quote.encode() not in binary}
    assert len(quotes) > 30 and missing <= {"SSL certificate problem"}  # That one is libcurl's.
