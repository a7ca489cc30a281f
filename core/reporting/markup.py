"""Converts Foldwise's Markdown for places that do not render it."""

from markdown_it import MarkdownIt

# With no HTML, pictures or links, nothing in a text can fetch or run anything.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "link", "autolink", "reference"])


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
