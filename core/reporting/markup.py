"""Converts Foldwise's Markdown for places that do not render it."""

import re

from markdown_it import MarkdownIt

# With no HTML, pictures or links, nothing in a text can fetch or run anything.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "autolink", "reference"])

# A sign is escaped only where it could be markup, so that the Markdown also reads well as plain text.
_SIGN = re.compile(r"[\\`*\[\]$~|]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?]|.*>)|&(?=#?\w+;)")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#>]|[-+]\s|[-+=\s]+$))")


def escaped(text: str) -> str:
    """Return plain text as Markdown that can stand within a line or a table's cell."""
    return _SIGN.sub(r"\\\g<0>", " ".join(text.split()))


def escaped_lines(text: str) -> str:
    """Return plain text as Markdown that keeps its lines, none of which becomes a heading or a list."""
    return "  \n".join(_OPENS_A_BLOCK.sub(r"\1\\", escaped(line)) for line in text.strip().splitlines())


def as_html(sentence: str) -> str:
    """Return a sentence of Markdown as HTML, with no paragraph around it."""
    return str(MARKDOWN.renderInline(sentence))


def as_plain_text(sentence: str, quotes: str = "`{}`") -> str:
    """Return a sentence without bold. What a user wrote keeps its backticks, or gets other `quotes`."""
    (line,) = MARKDOWN.parseInline(sentence)
    parts = line.children or ()
    return "".join(quotes.format(part.content) if part.type == "code_inline" else part.content for part in parts)


def in_prose(sentence: str) -> str:
    """Return a sentence as plain text for a paper, where names stand in quotation marks."""
    return as_plain_text(sentence, "“{}”")
