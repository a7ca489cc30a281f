"""Every relative link in the Markdown files leads to a file, and to a heading if it names one."""

import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links_in(page):
    """Return the addresses of the page's links and pictures."""
    inline = [child for token in tokens_of(page) for child in token.children or []]
    return [token.attrs[name] for token in inline for name in ("href", "src") if name in token.attrs]


def anchors_in(page):
    """Return the anchors that GitHub makes of the headings: lower case, no punctuation, and hyphens for spaces."""
    headings = [text.content for opening, text in pairwise(tokens_of(page)) if opening.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links_in(page):
    broken = []
    for link in links_in(page):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = page.parent / unquote(address.path or page.name)
        if not target.exists() or (address.fragment and unquote(address.fragment) not in anchors_in(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    assert broken_links_in(page) == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `score`, again\n\n"
        "[sound](#the-score-again) [sound](page.md#the-score-again) [outside](https://example.org/gone.md)\n"
        "[file](gone.md) ![picture](gone.png) [heading](page.md#gone)\n"
    )
    assert broken_links_in(page) == ["gone.md", "gone.png", "page.md#gone"]
