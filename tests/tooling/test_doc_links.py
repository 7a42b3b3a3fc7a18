"""Relative links in the README and the docs."""

from localaws.account import ROOT
from tooling.markdown import anchors, relative_links

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def destination(page, link):
    path, _, anchor = link.partition("#")
    return (page.parent / (path or page.name)).resolve(), anchor


def resolves(page, link):
    path, anchor = destination(page, link)
    return path.exists() and (not anchor or anchor in anchors(path))


def broken_links(page):
    return [link for link in relative_links(page) if not resolves(page, link)]


def test_every_link_leads_to_a_file_and_heading_that_exist():
    assert [f"{page.relative_to(ROOT)}: {link}" for page in PAGES for link in broken_links(page)] == []


def test_every_page_is_linked_to():
    linked = {destination(page, link)[0] for page in PAGES for link in relative_links(page) if link[0] != "#"}
    assert set(PAGES) - linked <= {ROOT / "README.md"}


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `Ref`, here\n[a](#the-ref-here) [b](gone.md) [c](page.md#code)\n```sh\n# Code\n```\n"
    )
    assert broken_links(page) == ["gone.md", "page.md#code"]
