"""Choose the separator of a text table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from ....notices import InputError
from ...columns.kinds.cells import Row, is_value, tidy
from ...table import SEPARATORS, ReadOptions

HINT = re.compile(r'"?sep=([,;\t| ])"?[,;\t ]*[\r\n]*$', re.IGNORECASE)


def row_reader(lines: Iterable[str], separator: str) -> Any:
    """Return a `csv.reader`. With a space as the separator, any run of spaces and tabs counts as one."""
    source = (line.replace("\t", " ").strip() + "\n" for line in lines) if separator == " " else lines
    return csv.reader(source, delimiter=separator, skipinitialspace=True)


def split_rows(lines: Iterable[str], separator: str, most: int) -> tuple[list[Row], list[int]]:
    """Return the first rows, and the line on which each one starts."""
    reader = row_reader(lines, separator)
    rows = []
    starts = [0]
    for row in islice(reader, most):
        rows.append([cell.strip() if cell.isascii() else tidy(cell) for cell in row])
        starts.append(reader.line_num)
    return rows, starts


def _is_one_column(rows: list[Row], separator: str, cells: Row) -> bool:
    """Return whether the rows are one name above cells such as `New York` or `1,5`."""
    if len(rows[0]) > 1:
        return False
    if separator == " ":
        return not any(map(is_value, cells))
    return separator == "," and all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row)) for row in rows[1:])


def _merit(lines: list[str], separator: str) -> float:
    """Rate a separator: highly, if it gives rows of one width whose cells hold no other separator."""
    try:
        rows = [row for row in split_rows(lines, separator, 60)[0] if any(row)]
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    cells = [cell for row in rows if len(row) == width for cell in row[:50]]
    if _is_one_column(rows, separator, cells):
        return -1
    clean = sum(
        not re.search(r"\d\s+[-\d]", cell) and (is_value(cell) or not re.search(r"[,;|\t]", cell)) for cell in cells
    )
    # Text is full of spaces and commas; it seldom holds the other separators by chance.
    prior = {" ": 0.6, ",": 0.95}.get(separator, 1)
    if count == 1 and len(rows) > 1:
        return 0
    return prior * (count / len(rows)) * (0.25 + 0.75 * (clean / len(cells)) ** 2)


def choose_separator(lines: list[str], options: ReadOptions) -> str:
    """Return the user's choice, else the one that a first line `sep=;` names, else the one that splits most evenly."""
    if options.separator:
        separator = SEPARATORS.get(options.separator, options.separator.replace("\\t", "\t"))
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(f"The separator must be one plain character or one of: {', '.join(SEPARATORS)}.")
        return separator
    if lines and (hint := HINT.match(lines[0])):
        return hint[1]
    return max(SEPARATORS.values(), key=lambda separator: _merit(lines, separator))
