"""Hand the rows of a text table to pandas, which types the columns that the first rows show to be safe."""

import csv
import re
import warnings
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from .... import limits
from ....notices import InputError, counted, quoted
from ...columns.kinds.cells import MISSING, Row, cell_at
from ...columns.kinds.numbering import are_numbered_labels, may_be_numbered, twins
from ...columns.kinds.numbers import marks_shown
from ...table import Reading, ReadOptions, in_blocks
from ..text import Text
from .separator import row_reader

_SURELY_TEXT = re.compile(r"(?!true|false|inf|nan)[^\W\d]|\d+[-/]\d|.*([$€£%]|,\d+\.|\.\d+,)", re.IGNORECASE)
_CLOSING_ZERO = re.compile(rb"\.[1-9]00?\b")
_END = "\ue000"  # a character that means nothing, and so is no separator


def too_wide(line: int, cells: int, usual: int) -> InputError:
    """Return the refusal of a line with more cells than the table has columns."""
    return InputError(
        f"Line {line:,} has {cells:,} cells, but the table has {counted(usual, 'column')}. "
        "Put quotation marks around values that hold the separator, or choose another separator."
    )


def _retyped(names: Row, width: int, options: ReadOptions) -> set[int]:
    """Return the columns whose type the user chose, which must arrive as written."""
    if not options.kinds:
        return set()
    named = [name or f"column_{column}" for column, name in enumerate(names or [""] * width)]
    if len(named) == width and set(options.kinds) <= set(named):
        return {column for column, name in enumerate(named) if name in options.kinds}
    return set(range(width))


def _decimal_mark(shown: list[set[str]], options: ReadOptions, reading: Reading) -> str:
    if options.decimal:
        return options.decimal
    if reading.separator != "," and {","} in shown:
        return ","
    return "."


def _plain_columns(sample: list[Row], options: ReadOptions, reading: Reading) -> set[int]:
    """Return the columns of numbers that pandas can type, which is quick."""
    columns = [[cell for cell in cells if cell not in MISSING] for cells in zip_longest(*sample, fillvalue="")]
    shown = [marks_shown(cells) for cells in columns]
    decimal = _decimal_mark(shown, options, reading)
    if decimal == reading.separator:
        return set()
    plain = re.compile(rf"-?(0|[1-9][0-9]{{0,14}})([{decimal}][0-9]+)?([eE][+-]?[0-9]+)?")
    numeric = {column for column, cells in enumerate(columns) if cells and all(map(plain.fullmatch, cells))}
    if set().union(*shown) - {decimal}:  # where both marks are in use, each column must show its own
        numeric = {column for column in numeric if shown[column] or decimal not in "".join(columns[column])}
    reading.parsed_decimal = decimal
    if options.decimal or any(shown[column] for column in numeric):
        reading.decimal_marks = (decimal,)
    return numeric


def _first_broken_row(text: Text, width: int, reading: Reading) -> InputError | None:
    """Go through the rows that pandas gave up on. A quotation mark that is never closed swallows an added last line."""
    reader = row_reader(chain(text.lines(), [_END]), reading.separator)
    line = reading.skipped + 1  # on which the row at hand starts
    try:
        for row in reader:
            if row == [_END]:
                return None
            if _END in "".join(row[-1:]):
                break
            if len(row) > width:
                return too_wide(line, len(row), width)
            line = reading.skipped + reader.line_num + 1
    except csv.Error:  # its one complaint about whole lines is a cell that is too long
        return InputError(
            f"The row on line {line:,} has a quotation mark that is never closed, or a cell longer than the limit of "
            f"{limits.CELL_CHARACTERS:,} characters. Correct it, and try again."
        )
    return InputError(
        f"A quotation mark in the row on line {line:,} is opened and never closed. Close or remove it, and try again."
    )


def _parse(text: Text, width: int, numeric: set[int], as_text: set[int], reading: Reading) -> pd.DataFrame:
    separator = r"\s+" if reading.separator == " " else reading.separator
    # One set of markers for all columns is quicker than one for each.
    markers = MISSING if len(numeric) == width else dict.fromkeys(numeric, MISSING)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body = pd.read_csv(
                text.open(),
                sep=separator,
                header=None,
                names=range(width),
                dtype=dict.fromkeys(as_text, "str") or None,
                decimal=reading.parsed_decimal,
                keep_default_na=False,
                na_values=markers,
                skipinitialspace=text.holds(" "),  # it slows the parser
                skip_blank_lines=False,
            )
    except pd.errors.ParserError as error:
        unexplained = InputError(f"The parser stopped with {quoted(error)}. Save the table again, or a part of it.")
        raise _first_broken_row(text, width, reading) or unexplained from error
    return in_blocks(body)


def _has_fraction_below_one(column: pd.Series) -> bool:
    sizes = np.abs(column.to_numpy())
    return bool(((sizes > 0) & (sizes < 1)).any())


def _mistyped(body: pd.DataFrame, text: Text, numeric: set[int], reading: Reading) -> set[int]:
    """Return the columns that the sample misled pandas about."""
    not_text = {column for column, dtype in enumerate(body.dtypes) if dtype != "str"}
    numbers = {column for column, dtype in enumerate(body.dtypes) if dtype.kind in "iuf"}
    wrong = not_text - (numbers & numeric)
    if reading.decimal_marks:
        return wrong
    floats = list(body.select_dtypes("float"))
    like_thousands = re.compile(rf"[{reading.parsed_decimal}]\d{{3}}\b".encode())
    if any(_has_fraction_below_one(body[column]) for column in floats):
        reading.decimal_marks = (reading.parsed_decimal,)  # 0.125 cannot be a number of thousands
    elif floats and like_thousands.search(text.utf8, text.start):
        wrong.update(floats)
    return wrong


def _numbered(body: pd.DataFrame, text: Text, sample: list[Row], reading: Reading) -> set[int]:
    """Return the columns of numbers in which pandas has dropped a zero that may matter, as that of 2.10."""

    def is_suspect(column: int) -> bool:
        cells = (cell for row in sample if (cell := cell_at(row, column)) not in MISSING)
        return may_be_numbered(cells) and bool((np.modf(body[column].to_numpy())[0] > 0).any())

    floats = body.select_dtypes("float") if reading.parsed_decimal == "." else ()
    suspects = list(filter(is_suspect, floats))
    if not suspects or not _CLOSING_ZERO.search(text.utf8, text.start):
        return set()
    texts = _parse(text, body.shape[1], set(suspects), set(suspects), reading)
    distinct = {column: [cell.strip() for cell in texts[column].dropna().unique().tolist()] for column in suspects}
    return {column for column, cells in distinct.items() if are_numbered_labels(cells) or twins(cells)}


def parse_rows(
    text: Text, sample: list[Row], names: Row, width: int, options: ReadOptions, reading: Reading
) -> pd.DataFrame:
    """Return all rows. Columns other than those of plain numbers stay text, for `type_columns` to judge."""
    numeric = _plain_columns(sample, options, reading) - _retyped(names, width, options)
    others = set(range(width)) - numeric
    # Naming a column as text slows pandas, so only those it could take for numbers are named.
    as_text = {column for column in others if not any(_SURELY_TEXT.match(cell_at(row, column)) for row in sample[:20])}
    body = _parse(text, width, numeric, as_text, reading)
    if wrong := _mistyped(body, text, numeric, reading) | _numbered(body, text, sample, reading):
        del body
        body = _parse(text, width, numeric - wrong, others | wrong, reading)
    return body
