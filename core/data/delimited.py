"""CSV and its relatives: judge the first rows, then let pandas parse."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from contextlib import suppress

import charset_normalizer
import numpy as np
import pandas as pd

from .. import limits
from ..notices import InputError, Notice, counted, quoted
from .header import HEAD_ROWS, find_top
from .layout import NO_ROWS, cut_out
from .parsing import parse_rows, too_wide
from .separator import HINT, choose_separator, row_reader, split_rows
from .table import SEPARATORS, Conversion, Reading, ReadOptions

_SAMPLE_BYTES = 2_000_000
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

    body, has_marks = parse_rows(text, sample, top.names, width, options, reading)
    like_r = separator == " " or bool(re.match(rb'"\d+"', text))  # it quotes its row numbers
    frame = cut_out(body, top.names, options, reading, like_r)
    for name in frame.select_dtypes("number") if has_marks else ():
        reading.conversions[name] = Conversion("numeric", reading.parsed_decimal, decorated=True)
    if reading.kept_columns[-1] >= usual:
        row = int(body[reading.kept_columns[-1]].replace("", None).notna().argmax())
        line = starts[top.first_data + row] if row < len(sample) else reading.skipped + row
        raise too_wide(line + 1, reading.kept_columns[-1] + 1, usual)
    _note_short_rows(text, frame, reading)
    if line_count > len(body):
        _note_swallowed_rows(frame, reading)
    return frame
