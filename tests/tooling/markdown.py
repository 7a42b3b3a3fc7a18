"""Reads as much of the docs' Markdown as their tests need."""

import re
from pathlib import Path

CODE_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)\)")


def first_code_block(page: Path, language: str) -> str:
    return next(code for name, code in CODE_BLOCK.findall(page.read_text()) if name == language)


def relative_links(page: Path) -> list[str]:
    return [target for target in LINK.findall(_prose(page)) if "://" not in target]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings: lower case, no punctuation, and hyphens for spaces."""
    headings = HEADING.findall(_prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def _prose(page: Path) -> str:
    return CODE_BLOCK.sub("", page.read_text())
