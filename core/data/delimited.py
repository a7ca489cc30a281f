"""CSV and its relatives: judge the first rows, then let pandas parse."""

import csv
import io
import os
import re
import sys
import warnings
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest
from typing import cast

import charset_normalizer
import numpy as np
import pandas as pd

from .. import limits
from ..notices import InputError, Notice, counted, quoted
from .cells import MISSING, Row, cell_at
from .header import HEAD_ROWS, find_top
from .layout import NO_ROWS, cut_out
from .numbers import marks_shown
from .separator import HINT, choose_separator, row_reader, split_rows
from .table import SEPARATORS, Reading, ReadOptions

_SAMPLE_BYTES = 2_000_000
_SURELY_TEXT = re.compile(r"(?!true|false|inf|nan)[^\W\d]|\d+[-/]\d|.*([$€£%]|,\d+\.|\.\d+,)", re.IGNORECASE)
_NAMES = {character: name for name, character in SEPARATORS.items()}
_ENCODING_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def as_utf8(data: bytes, options: ReadOptions, reading: Reading) -> bytes:
    if options.encoding:
        try:
            text, reading.encoding = data.decode(options.encoding), options.encoding
        except (UnicodeError, LookupError):
            raise InputError(f"The file is not text in {quoted(options.encoding)}. Choose another encoding.") from None
    elif match := charset_normalizer.from_bytes(data, cp_isolation=list(_ENCODING_NAMES), threshold=1).best():
        text, reading.encoding = str(match), match.encoding
    else:
        raise InputError(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Choose its encoding, or save it as CSV in UTF-8."
        )
    reading.assumed.append(_ENCODING_NAMES.get(reading.encoding, reading.encoding))
    utf8 = (data if reading.encoding == "utf_8" else text.encode(errors="replace")).removeprefix(BOM_UTF8)
    return utf8.replace(b"\0", b"") if b"\0" in utf8 else utf8


def _first_lines(text: bytes) -> list[str]:
    lines = text[:_SAMPLE_BYTES].splitlines(keepends=True)
    whole = lines[:-1] if len(text) > _SAMPLE_BYTES and len(lines) > 1 else lines
    return [line.decode(errors="ignore") for line in whole]


def _line_count(text: memoryview) -> int:
    pieces = np.array_split(np.frombuffer(text, np.uint8), 200)  # several times quicker than bytes.count
    counts = (sum(int(np.count_nonzero(piece == end)) for piece in pieces) for end in b"\n\r")
    return next(filter(None, counts), 0) + (text[-1] not in b"\n\r")


def _too_wide(line: int, cells: int, usual: int) -> InputError:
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


def _parse(text: memoryview, width: int, numeric: set[int], as_text: set[int], reading: Reading) -> pd.DataFrame:
    try:
        with _in_memory(text) as source, warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                source,
                sep=r"\s+" if reading.separator == " " else reading.separator,
                header=None,
                names=range(width),
                dtype=dict.fromkeys(as_text, "str") or None,
                decimal=reading.parsed_decimal,
                keep_default_na=False,
                na_values=MISSING if len(numeric) == width else dict.fromkeys(numeric, MISSING),
                skipinitialspace=b" " in cast(bytes, text.obj),  # it slows the parser
                skip_blank_lines=False,
            )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise _too_wide(int(found[1]) + reading.skipped, int(found[2]), width) from None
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


def _read_body(text: memoryview, sample: list[Row], width: int, numeric: set[int], reading: Reading) -> pd.DataFrame:
    """Columns other than the `numeric` ones stay text, for `columns` to judge."""
    # Naming a column as text slows pandas, so only those it could take for numbers are named.
    others = set(range(width)) - numeric
    as_text = {c for c in others if not any(_SURELY_TEXT.match(cell_at(row, c)) for row in sample[:20])}
    body = _parse(text, width, numeric, as_text, reading)
    if wrong := _mistyped(body, text, numeric, reading):
        del body
        body = _parse(text, width, numeric - wrong, others | wrong, reading)
    return body


def _note_short_rows(rows: memoryview, frame: pd.DataFrame, reading: Reading) -> None:
    """Pandas pads a short row in silence, though its cells may have slipped one column to the left."""
    last, needed, separator = frame.iloc[:, -1], reading.kept_columns[-1] + 1, reading.separator
    if not (last.isna() | (last == "")).any():
        return
    text = bytes(rows)
    countable = separator != " " and b'"' not in text and not reading.dropped_rows
    if countable and text.count(separator.encode()) >= len(frame) * (reading.width - 1):
        return
    reader = row_reader(io.TextIOWrapper(io.BytesIO(text), "utf_8", newline=""), separator)
    dropped, short = set(reading.dropped_rows), []
    with suppress(csv.Error):  # a cell too long for the csv module, which pandas has read all the same
        short = [reader.line_num for index, row in enumerate(reader) if len(row) < needed and index not in dropped]
    if short:
        message = (
            f"{counted(len(short), 'row has', 'rows have')} fewer than {needed} cells, first on line "
            f"{short[0] + reading.skipped:,}. The last cells were read as missing; check that none has shifted."
        )
        reading.notices.append(Notice("short-rows", message, serious=True))


def _note_swallowed_rows(frame: pd.DataFrame, reading: Reading) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    if reading.separator == " ":
        return
    for name, column in frame.select_dtypes("str").items():
        for cell in column[column.str.contains("\n", regex=False)].head(1000):
            if cell.count(reading.separator) == cell.count("\n") * (reading.width - 1):
                message = (
                    f"A cell of {quoted(name)} that starts {quoted(cell[:30])} seems to hold whole rows. "
                    "Look for a stray quotation mark there, and remove it."
                )
                reading.notices.append(Notice("stray-quote", message, name, serious=True))
                return


def read_delimited(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    whole = as_utf8(data, options, reading)
    lines = _first_lines(whole)
    reading.separator = separator = choose_separator(lines, options)
    reading.assumed.insert(0, f"{_NAMES.get(separator, quoted(separator)).removesuffix('s')}-separated text")
    try:
        rows, starts = split_rows(lines, separator, HEAD_ROWS)
    except csv.Error:
        raise InputError("A cell near the top never ends. Look for a quotation mark that is not closed.") from None
    limits.require_shape(0, max(map(len, rows), default=0))
    if lines and HINT.match(lines[0]):
        rows[0] = [lines[0].strip()]
    top = find_top(rows, options, reading)
    reading.skipped = starts[top.first_data]
    text, sample = memoryview(whole)[len("".join(lines[: reading.skipped]).encode()) :], rows[top.first_data :]
    widths = Counter(len(row) for row in sample if any(row))
    if not widths:
        raise InputError(NO_ROWS)
    usual = max(len(top.names), widths.most_common(1)[0][0])
    width = max(usual, *map(len, sample))
    line_count = _line_count(text)
    limits.require_shape(line_count, width)

    numeric = _plain_columns(sample, options, reading) - _retyped(top.names, width, options)
    body = _read_body(text, sample, width, numeric, reading)
    frame = cut_out(body, top.names, options, reading)
    if reading.kept_columns[-1] >= usual:
        row = int(body[reading.kept_columns[-1]].replace("", None).notna().argmax())
        line = starts[top.first_data + row] if row < len(sample) else reading.skipped + row
        raise _too_wide(line + 1, reading.kept_columns[-1] + 1, usual)
    _note_short_rows(text, frame, reading)
    if line_count > len(body):
        _note_swallowed_rows(frame, reading)
    return frame
