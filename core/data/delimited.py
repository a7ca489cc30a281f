"""CSV and its relatives: find the separator, then let pandas parse."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import charset_normalizer
import pandas as pd

from .. import limits
from ..notices import InputError, Notice, counted, quoted
from .cells import MISSING, is_value, tidy
from .layout import HEAD_ROWS, Row, cut_out, find_top
from .numbers import marks_shown
from .table import SEPARATORS, Reading, ReadOptions

_SAMPLE_CHARACTERS = 2_000_000
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE)
_NAMES = {character: name for name, character in SEPARATORS.items()}
_ENCODING_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def decode(data: bytes, options: ReadOptions, reading: Reading) -> str:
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
    return text.removeprefix("\ufeff").replace("\0", "")


def _split(lines: list[str], separator: str, most: int) -> tuple[list[Row], list[int]]:
    """The first rows, and the line on which each one starts."""
    source = (line.replace("\t", " ").strip() + "\n" for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, starts = [], [0]
    for row in islice(reader, most):
        rows.append([tidy(cell) for cell in row])
        starts.append(reader.line_num)
    return rows, starts


def _merit(lines: list[str], separator: str) -> float:
    """High when a separator gives rows of one width whose cells hold no other separator."""
    try:
        rows = [row for row in _split(lines, separator, 60)[0] if any(row)]
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    cells = [cell for row in rows if len(row) == width for cell in row[:50]]
    clean = sum(
        not re.search(r"\d\s+[-\d]", cell) and (is_value(cell) or not re.search(r"[,;|\t]", cell)) for cell in cells
    )
    # Text is full of spaces and commas; it seldom holds the other separators by chance.
    prior = {" ": 0.6, ",": 0.95}.get(separator, 1)
    return prior * (count / len(rows)) * (0.25 + 0.75 * (clean / len(cells)) ** 2) * (count > 1 or len(rows) == 1)


def _choose_separator(lines: list[str], options: ReadOptions) -> str:
    if options.separator:
        separator = SEPARATORS.get(options.separator, options.separator.replace("\\t", "\t"))
        if len(separator.encode()) != 1 or separator in '"\r\n':
            raise InputError(f"The separator must be one character or one of: {', '.join(SEPARATORS)}.")
        return separator
    if lines and (hint := _SEPARATOR_HINT.match(lines[0].rstrip("\r\n"))) and hint[1] in _NAMES:
        return hint[1]
    merits = {separator: _merit(lines, separator) for separator in SEPARATORS.values()}
    return max(merits, key=merits.__getitem__)


def _parse(text: str, separator: str, sample: list[Row], width: int, options: ReadOptions) -> pd.DataFrame:
    """Pandas types the columns whose numbers are plain, which is quick; the rest stay text for `columns` to judge."""
    columns = [
        [row[column] for row in sample if column < len(row) and row[column] not in MISSING] for column in range(width)
    ]
    shown = [marks_shown(cells) for cells in columns]
    decimal = options.decimal or ("," if separator != "," and any("," in marks for marks in shown) else ".")
    plain = re.compile(rf"-?(0|[1-9][0-9]*)([{decimal}][0-9]+)?([eE][+-]?[0-9]+)?")
    numeric = {
        column
        for column, cells in enumerate(columns)
        if cells and all(map(plain.fullmatch, cells)) and (decimal in shown[column] or decimal not in "".join(cells))
    }
    if options.kinds or decimal == separator:
        numeric = set()
    body = pd.read_csv(
        io.BytesIO(text.encode(errors="replace")),
        sep=r"\s+" if separator == " " else separator,
        header=None,
        names=range(width),
        dtype={column: "str" for column in range(width) if column not in numeric},
        decimal=decimal if numeric else ".",
        keep_default_na=False,
        na_values={column: list(MISSING) for column in numeric},
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
    )
    body.attrs["marks"] = {decimal for column in numeric if shown[column]}
    return body


def read_delimited(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    text = decode(data, options, reading)
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="").readlines()
    if len(text) > _SAMPLE_CHARACTERS and len(lines) > 1:
        lines.pop()
    reading.separator = separator = _choose_separator(lines, options)
    reading.assumed.insert(0, f"{_NAMES.get(separator, quoted(separator)).removesuffix('s')}-separated text")
    try:
        rows, starts = _split(lines, separator, HEAD_ROWS)
    except csv.Error:
        raise InputError("A cell near the top never ends. Look for a quotation mark that is not closed.") from None
    limits.require_shape(0, max(map(len, rows), default=0))
    if lines and _SEPARATOR_HINT.match(lines[0].rstrip("\r\n")):
        rows[0] = [lines[0].strip()]
    top = find_top(rows, options, reading)
    reading.skipped = starts[top.first_data]
    text = text[sum(map(len, lines[: reading.skipped])) :]
    sample = rows[top.first_data :]
    widths = Counter(len(row) for row in sample if any(row))
    if not widths:
        raise InputError("The file has a header but no rows of data. Choose a file with rows below the column names.")
    usual = max(len(top.names), widths.most_common(1)[0][0])
    for row, start in zip(sample[:-3] or sample, starts[top.first_data :]):
        if any(row[usual:]):
            raise _too_wide(start + 1, len(row), usual)
    width = max(usual, *map(len, sample))
    limits.require_shape(max(text.count("\n"), text.count("\r")), width)
    try:
        body = _parse(text, separator, sample, width, options)
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise _too_wide(int(found[1]) + reading.skipped, int(found[2]), usual) from None
        raise InputError("A quotation mark is opened and never closed. Close or remove it, and try again.") from None
    marks = body.attrs.pop("marks")
    frame = cut_out(body, top.names, options, reading)
    if width > usual and reading.kept_columns[-1] >= usual:
        position = int(body[reading.kept_columns[-1]].fillna("").ne("").argmax())
        if position not in reading.dropped_rows:
            raise _too_wide(reading.skipped + position + 1, reading.kept_columns[-1] + 1, usual)
        spare = sum(column >= usual for column in reading.kept_columns)
        frame, reading.kept_columns = frame.iloc[:, :-spare], reading.kept_columns[:-spare]
    _note_short_rows(text, separator, frame, reading)
    frame.attrs["marks"] = marks
    return frame


def _note_short_rows(text: str, separator: str, frame: pd.DataFrame, reading: Reading) -> None:
    """Pandas pads a short row in silence, though its cells may have slipped one column to the left."""
    last = frame.iloc[:, -1]
    padded = last.isna() | (last == "")
    needed = reading.kept_columns[-1] + 1
    if not padded.any() or (
        separator != " " and '"' not in text and text.count(separator) >= len(frame) * (reading.width - 1)
    ):
        return
    lines = io.StringIO(text[: 10 * _SAMPLE_CHARACTERS], newline="").readlines()
    dropped = set(reading.dropped_rows)
    try:
        rows, starts = _split(lines, separator, 20_000)
    except csv.Error:
        return
    short = [starts[index] for index, row in enumerate(rows) if len(row) < needed and index not in dropped]
    if short := [line for line in short if line < len(lines) - 1 or len(text) <= 10 * _SAMPLE_CHARACTERS]:
        message = (
            f"{counted(len(short), 'row has', 'rows have')} fewer than {needed} cells, first on line "
            f"{short[0] + reading.skipped + 1}. The last cells were read as missing; check that none has shifted."
        )
        reading.notices.append(Notice("short-rows", message, serious=True))


def _too_wide(line: int, cells: int, usual: int) -> InputError:
    return InputError(
        f"Line {line:,} has {cells} cells, but the table has {counted(usual, 'column')}. "
        "Put quotation marks around values that hold the separator, or choose another separator."
    )
