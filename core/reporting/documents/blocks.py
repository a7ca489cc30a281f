"""A report is a list of these blocks. It is built once, and each kind of file has a writer that only lays them out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import pandas as pd
import plotly.graph_objects as go
from markdown_it.tree import SyntaxTreeNode

from ..markup import MARKDOWN, as_plain_text
from .latex import latex_table
from .tables import safe_csv

# XML forbids most of these, and the rest would turn the text after them around.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(value: object) -> str:
    """Return a value as one line of text, with a visible mark in place of each control character."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", re.sub(r"[\t\r\n]+", " ", str(value)))


@dataclass(frozen=True)
class Heading:
    """A heading is plain text. Level 1 opens a section, and level 2 a part of one."""

    text: str
    level: Literal[1, 2] = 1
    on_new_page: bool = False
    answers: tuple[
        str, ...
    ] = ()  # the numbers of the items of TRIPOD+AI that its section answers, as in `tripod.ITEMS`


@dataclass(frozen=True)
class Paragraph:
    """A paragraph is Markdown, in which a user's text is `quoted` or `escaped`."""

    text: str
    style: Literal["body", "answer", "warning", "note", "reference"] = "body"


@dataclass(frozen=True)
class Bullets:
    """These are the items of a list, each in Markdown."""

    items: Sequence[str]


@dataclass(frozen=True, eq=False)
class Table:
    """A table has a caption and cells of plain text, and can also be had as a file of its own."""

    caption: str
    frame: pd.DataFrame
    number: int = 0  # which `Report.of` gives it

    @property
    def title(self) -> str:
        """Return the caption after the table's number."""
        return printable(f"Table {self.number}. {self.caption}")

    @property
    def lines(self) -> list[list[str]]:
        """Return the cells as text, line by line, the header first."""
        return [[*map(printable, line)] for line in [self.frame.columns, *self.frame.to_numpy(dtype="object")]]

    @property
    def shares(self) -> list[float]:
        """Return each column's share of the width. Short cells get room for one line, and long ones wrap."""
        lengths = []
        for header, *cells in zip(*self.lines):
            longest_word = max(map(len, header.split()), default=0)
            lengths.append(min(max(longest_word, len(header) // 2, *map(len, cells), 0), 34) + 6)
        return [length / sum(lengths) for length in lengths]

    def to_csv(self) -> bytes:
        """Return the table as a CSV file, which is safe to open in a spreadsheet."""
        return safe_csv(self.frame)

    def to_latex(self) -> str:
        """Return the table as LaTeX, which needs only the package booktabs."""
        return latex_table(printable(self.caption), self.lines)


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure is a chart with a caption, and a description for those who cannot see it. Both are plain text."""

    caption: str
    chart: go.Figure
    description: str = ""
    number: int = 0  # which `Report.of` gives it
    may_fill_a_page: bool = False  # if its text would be too small at the usual height

    @property
    def title(self) -> str:
        """Return the caption after the figure's number."""
        return printable(f"Figure {self.number}. {self.caption}")

    @property
    def alt_text(self) -> str:
        """Return what a screen reader says in place of the picture."""
        return printable(self.description or self.caption)


Block = Heading | Paragraph | Bullets | Table | Figure


@dataclass(frozen=True)
class Report:
    """A report is a title in plain text, and the blocks below it."""

    title: str
    blocks: Sequence[Block]

    @classmethod
    def of(cls, title: str, blocks: Iterable[Block]) -> "Report":
        """Make a report, with its tables and its figures numbered, and without any block that is empty."""
        kept: list[Block] = []
        for block in filter(_has_content, blocks):
            if isinstance(block, Table | Figure):
                block = replace(block, number=1 + sum(type(earlier) is type(block) for earlier in kept))
            kept.append(block)
        return cls(printable(title), kept)

    @property
    def tables(self) -> list[Table]:
        """Return the tables, in their order."""
        return [block for block in self.blocks if isinstance(block, Table)]


def _has_content(block: Block) -> bool:
    match block:
        case Paragraph():
            return bool(block.text.strip())
        case Bullets():
            return bool(block.items)
        case Table():
            return not block.frame.empty
    return True


class Span(NamedTuple):
    """A span is a stretch of text in one style. A line break is a span of its own."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False


def spans(markdown: str) -> Iterator[Span]:
    """Yield the stretches of a paragraph. Both writers read Markdown through this, so they show the same text."""
    (line,) = MARKDOWN.parseInline(markdown.strip())
    depth = {"strong": 0, "em": 0}
    for token in line.children or ():
        if token.tag in depth:
            depth[token.tag] += token.nesting
        elif token.type.endswith("break"):
            yield Span("\n" if token.type == "hardbreak" else " ")
        elif token.content:
            yield Span(printable(token.content), depth["strong"] > 0, depth["em"] > 0, token.type == "code_inline")


def _inline(node: SyntaxTreeNode) -> list[str]:
    """Return the Markdown of every paragraph, item or cell under a node."""
    return [each.content for each in node.walk() if each.type == "inline"]


def blocks_of(markdown: str, name: str) -> Iterator[Block]:
    """Yield the blocks of a Markdown document, without its title. `name` opens the caption of each of its tables."""
    for node in SyntaxTreeNode(MARKDOWN.parse(markdown)).children:
        if node.type == "table":
            rows = [_inline(row) for row in node.walk() if row.type == "tr"]
            header, *body = [[as_plain_text(cell, "{}") for cell in row] for row in rows]
            yield Table(f"{name}: {header[0]}", pd.DataFrame(body, columns=header))
        elif node.type == "bullet_list":
            yield Bullets(_inline(node))
        elif node.type != "heading":
            yield from map(Paragraph, _inline(node))
        elif node.tag != "h1":
            yield Heading(as_plain_text(_inline(node)[0], "{}"), 2)
