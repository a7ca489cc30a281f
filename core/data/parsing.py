"""Hand the rows of a text table to pandas, which types the columns that the first rows show to be safe."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from typing import cast

import pandas as pd

from ..notices import InputError, counted
from .cells import MISSING, Row, cell_at
from .numbers import OTHER_MARK, marks_shown, simple_number
from .table import Reading, ReadOptions
from .thousands import misplaced_in_labels, misplaced_in_text

_LONG_BYTES = 1_000_000
_SURELY_TEXT = re.compile(r"(?!true|false|inf|nan)[^\W\d]|\d+[-/]\d|.*([$€£%]|,\d+\.|\.\d+,)", re.IGNORECASE)


def too_wide(line: int, cells: int, usual: int) -> InputError:
    return InputError(
        f"Line {line:,} has {cells} cells, but the table has {counted(usual, 'column')}. "
        "Put quotation marks around values that hold the separator, or choose another separator."
    )


def _retyped(names: Row, width: int, options: ReadOptions) -> set[int]:
    """The columns whose type the user chose, which must arrive as written."""
    named = [name or f"column_{column}" for column, name in enumerate(names or [""] * width)]
    if len(named) == width and set(options.kinds) <= set(named):
        return {column for column, name in enumerate(named) if name in options.kinds}
    return set(range(width if options.kinds else 0))


def _plain_columns(sample: list[Row], options: ReadOptions, reading: Reading) -> set[int]:
    """The columns of numbers that pandas can type, which is quick."""
    columns = [[cell for cell in cells if cell not in MISSING] for cells in zip_longest(*sample, fillvalue="")]
    shown = [marks_shown(cells) for cells in columns]
    decimal = options.decimal or ("," if reading.separator != "," and {","} in shown else ".")
    if decimal == reading.separator:
        return set()
    plain = re.compile(rf"-?(0|[1-9][0-9]{{0,14}})([{decimal}][0-9]+)?([eE][+-]?[0-9]+)?")
    numeric = {column for column, cells in enumerate(columns) if cells and all(map(plain.fullmatch, cells))}
    if set().union(*shown) - {decimal}:  # where both marks are in use, each column must show its own
        numeric = {column for column in numeric if shown[column] or decimal not in "".join(columns[column])}
    reading.parsed_decimal = decimal
    reading.decimal_marks = (decimal,) if options.decimal or any(shown[column] for column in numeric) else ()
    return numeric


def _grouped_columns(sample: list[Row], reading: Reading) -> set[int]:
    """Those with thousands marks, if their cells leave no doubt which mark is which."""
    number, grouped, shown = re.compile(simple_number(reading.parsed_decimal)), set(), set(reading.decimal_marks)
    for column, written in enumerate(zip_longest(*sample, fillvalue="")):
        cells = [cell for cell in written if cell not in MISSING]
        if OTHER_MARK[reading.parsed_decimal] in "".join(cells) and all(map(number.fullmatch, cells)):
            grouped.add(column)
            shown |= marks_shown(cells)
        elif marks_shown(cells) - {reading.parsed_decimal}:
            return set()
    return grouped if shown == {reading.parsed_decimal} else set()


@contextmanager
def _in_memory(text: memoryview) -> Iterator[str | io.BytesIO]:
    """Pandas uses every core only on a path, and uploads must stay off the disk. Linux has paths into memory."""
    if sys.platform == "linux":
        with open(os.memfd_create("rows"), "wb") as file:
            file.write(text)
            file.flush()
            yield f"/proc/self/fd/{file.fileno()}"
    else:
        yield io.BytesIO(text)


def _parse(
    text: memoryview, width: int, numeric: set[int], as_text: set[int], reading: Reading, thousands: str | None
) -> pd.DataFrame:
    try:
        with _in_memory(text) as source, warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                source,
                sep=r"\s+" if reading.separator == " " else reading.separator,
                header=None,
                names=range(width),
                dtype=dict.fromkeys(as_text, "str") or None,
                decimal=reading.parsed_decimal,
                thousands=thousands,
                keep_default_na=False,
                na_values=MISSING if len(numeric) == width else dict.fromkeys(numeric, MISSING),
                skipinitialspace=b" " in cast(bytes, text.obj),  # it slows the parser
                skip_blank_lines=False,
            )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise too_wide(int(found[1]) + reading.skipped, int(found[2]), width) from None
        raise InputError("A quotation mark is opened and never closed. Close or remove it, and try again.") from None


def _mistyped(body: pd.DataFrame, text: memoryview, numeric: set[int], reading: Reading) -> set[int]:
    """The columns that the sample misled pandas about."""
    wrong = {c for c, dtype in enumerate(body.dtypes) if dtype != "str" and not (c in numeric and dtype.kind in "iuf")}
    floats = [] if reading.decimal_marks else list(body.select_dtypes("float"))
    if any((body[column].abs().between(0, 1, inclusive="neither")).any() for column in floats):
        reading.decimal_marks = (reading.parsed_decimal,)  # 0.125 cannot be a number of thousands
    elif floats and re.search(rf"[{reading.parsed_decimal}]\d{{3}}\b".encode(), text):
        wrong.update(floats)
    return wrong


def _read_body(
    text: memoryview, sample: list[Row], width: int, numeric: set[int], reading: Reading, thousands: str | None = None
) -> pd.DataFrame:
    """Columns other than the `numeric` ones stay text, for `columns` to judge."""
    # Naming a column as text slows pandas, so only those it could take for numbers are named.
    others = set(range(width)) - numeric
    as_text = {c for c in others if not any(_SURELY_TEXT.match(cell_at(row, c)) for row in sample[:20])}
    body = _parse(text, width, numeric, as_text, reading, thousands)
    if wrong := _mistyped(body, text, numeric, reading):
        del body
        body = _parse(text, width, numeric - wrong, others | wrong, reading, thousands)
    return body


def _read_grouped(
    text: memoryview, sample: list[Row], width: int, numeric: set[int], reading: Reading
) -> pd.DataFrame | None:
    """Many times quicker than converting the text afterwards; None if pandas may have misread a cell."""
    mark, settled = OTHER_MARK[reading.parsed_decimal], replace(reading, decimal_marks=(reading.parsed_decimal,))
    with ThreadPoolExecutor(1) as meanwhile:
        misplaced = meanwhile.submit(misplaced_in_text, text, mark, only_in_quotes=mark == reading.separator)
        body = _read_body(text, sample, width, numeric, settled, mark)
    if misplaced.result() and misplaced.result() != misplaced_in_labels(body, mark):
        return None
    reading.decimal_marks = settled.decimal_marks
    return body


def parse_rows(
    text: memoryview, sample: list[Row], names: Row, width: int, options: ReadOptions, reading: Reading
) -> tuple[pd.DataFrame, bool]:
    """The rows, and whether pandas removed thousands marks from their numbers."""
    retyped = _retyped(names, width, options)
    numeric = _plain_columns(sample, options, reading) - retyped
    grouped = _grouped_columns(sample, reading) - retyped if len(text) > _LONG_BYTES else set()
    if grouped and (body := _read_grouped(text, sample, width, numeric | grouped, reading)) is not None:
        return body, True
    return _read_body(text, sample, width, numeric, reading), False
