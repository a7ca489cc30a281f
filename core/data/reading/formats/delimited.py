"""Read CSV and its relatives: judge the first rows, then let pandas parse."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from .... import limits
from ....notices import InputError, Notice, counted, quoted
from ...columns.kinds.cells import Row
from ...table import SEPARATORS, Reading, ReadOptions
from ..layout.body import NO_ROWS, cut_out
from ..layout.header import HEAD_ROWS, find_top
from ..text import Text, as_text
from .delimited_rows import parse_rows, too_wide
from .orange import orange_top
from .separator import HINT, choose_separator, row_reader, split_rows

_SAMPLE_CHARACTERS = 2_000_000
_FEWEST_LINES = 3  # in the sample, however long they are
_NAMES = {character: name for name, character in SEPARATORS.items()}
_R_ROW_NUMBER = re.compile(rb'"\d+"')


def _first_lines(text: Text) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in text.lines():
        size += len(line)
        if size > _SAMPLE_CHARACTERS and len(lines) >= _FEWEST_LINES:
            break
        lines.append(line)
    return lines


def _first_rows(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """Return the rows that show the file's layout, and the line on which each one starts."""
    try:
        rows, starts = split_rows(lines, separator, HEAD_ROWS)
    except csv.Error:  # its one complaint about whole lines is a cell that is too long
        raise InputError(
            f"A cell near the top is longer than the limit of {limits.CELL_CHARACTERS:,} characters. "
            "Shorten it, or look for a quotation mark that is not closed."
        ) from None
    limits.require_shape(0, max(map(len, rows), default=0))
    if lines and HINT.match(lines[0]):
        rows[0] = [lines[0].strip()]
    return rows, starts


def _may_have_short_rows(text: Text, frame: pd.DataFrame, reading: Reading) -> bool:
    """Return whether any row may be short, by two quick tests that spare most files a second pass."""
    last = frame.iloc[:, -1]
    if not (last.isna() | (last == "")).any():
        return False
    if reading.separator == " " or text.holds('"') or reading.dropped_rows:
        return True
    return text.count(reading.separator) < len(frame) * (reading.width - 1)


def _note_short_rows(text: Text, frame: pd.DataFrame, reading: Reading) -> None:
    """Add a notice about short rows.

    Pandas pads a short row in silence, though its cells may have slipped one column to the left.
    """
    if not _may_have_short_rows(text, frame, reading):
        return
    needed = reading.kept_columns[-1] + 1
    dropped = set(reading.dropped_rows)
    reader = row_reader(text.lines(), reading.separator)
    short = []
    with suppress(csv.Error):  # a cell too long for the csv module, which pandas has read all the same
        short = [reader.line_num for index, row in enumerate(reader) if len(row) < needed and index not in dropped]
    if short:
        message = (
            f"{counted(len(short), 'row has', 'rows have')} fewer than {needed} cells, first on line "
            f"{short[0] + reading.skipped:,}. The last cells were read as missing; check that none has shifted."
        )
        reading.notices.append(Notice("short-rows", message, serious=True))


def _note_swallowed_rows(frame: pd.DataFrame, reading: Reading) -> None:
    """Add a notice about swallowed rows. Two stray quotation marks make one cell of all the rows between them."""
    if reading.separator == " ":
        return
    for name, column in frame.select_dtypes("str").items():
        for cell in column[column.str.contains("\n", regex=False)].head(1000):
            whole_rows = cell.split("\n")[1:-1]
            are_rows = all(line.count(reading.separator) == reading.width - 1 for line in whole_rows)
            if are_rows and cell.count(reading.separator) == cell.count("\n") * (reading.width - 1):
                message = (
                    f"A cell of {quoted(name)} that starts {quoted(cell[:30])} seems to hold whole rows. "
                    "Look for a stray quotation mark there, and remove it."
                )
                reading.notices.append(Notice("stray-quote", message, name, serious=True))
                return


def _first_filled(column: pd.Series) -> int:
    return int(column.replace("", None).notna().argmax())


def read_delimited(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Return the named columns of a text table. Plain numbers are typed, and all else is still text."""
    whole = as_text(data, options, reading)
    lines = _first_lines(whole)
    reading.separator = choose_separator(lines, options)
    separator_name = _NAMES.get(reading.separator, quoted(reading.separator))
    reading.assumed.insert(0, f"{separator_name.removesuffix('s')}-separated text")

    rows, starts = _first_rows(lines, reading.separator)
    top = orange_top(rows, options, reading) or find_top(rows, options, reading)
    options = replace(options, kinds=reading.declared_kinds | options.kinds)
    reading.skipped = starts[top.first_data]
    text = Text(whole.utf8, start=len("".join(lines[: reading.skipped]).encode()))
    sample = rows[top.first_data :]

    widths = Counter(len(row) for row in sample if any(row))
    if not widths:
        raise InputError(NO_ROWS)
    usual = max(len(top.names), widths.most_common(1)[0][0])
    width = max(usual, *map(len, sample))
    line_count = text.line_count()
    limits.require_lines(line_count, width, limits.CELLS)

    body = parse_rows(text, sample, top.names, width, options, reading)
    like_r = reading.separator == " " or bool(_R_ROW_NUMBER.match(text.utf8, text.start))
    frame = cut_out(body, top.names, options, reading, like_r)
    last_column = reading.kept_columns[-1]
    if last_column >= usual:
        row = _first_filled(body[last_column])
        line = reading.skipped + row
        if row < len(sample):
            line = starts[top.first_data + row]  # which allows for cells of several lines
        raise too_wide(line + 1, last_column + 1, usual)
    _note_short_rows(text, frame, reading)
    if line_count > len(body):
        _note_swallowed_rows(frame, reading)
    return frame
