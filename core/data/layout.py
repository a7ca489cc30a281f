"""Find the table among titles, notes, units and totals."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np
import pandas as pd

from ..notices import InputError, Notice, Remedy, counted, listed, quoted
from .cells import MISSING, is_value, is_word, tidy
from .table import Reading, ReadOptions, as_label

HEAD_ROWS = 300
_FOOTER_ROWS = 20
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|totaal|totale|mean|average|合計|合计)\s*:?", re.IGNORECASE
)
_NOTE = re.compile(r"#|```|\*|©|(sources?|notes?|quelle|exported|generated)\b.*[: ]|\(\d+ rows?", re.IGNORECASE)
_UNIT = re.compile(r"|-|[(\[].*[)\]]")

Row = list[str]


@dataclass(frozen=True)
class Top:
    names: Row  # empty in a file with no header
    first_data: int


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


class _Head:
    """The first rows of a file, judged against the pattern of their later half."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        used = [row for row in rows if _filled(row)]
        self.body = used[len(used) // 2 :] if len(used) > 6 else used[1:] or used
        self.width = Counter(map(len, self.body)).most_common(1)[0][0]
        self.usual_fill = median(map(_filled, self.body))
        self.value_columns = [column for column in range(self.width) if self._holds_values(column)]

    def _holds_values(self, column: int) -> bool:
        cells = [cell for row in self.body[:40] if (cell := _cell(row, column)) not in MISSING]
        return sum(map(is_value, cells)) > 0.6 * len(cells)

    def is_full(self, row: Row) -> bool:
        # R's write.table and trailing separators both leave the header one cell short.
        wide_enough = len(row) >= min(self.width - 1, self.usual_fill)
        remark = bool(row) and row[0].startswith(("# ", "```")) and _filled(row) < self.usual_fill
        return wide_enough and not remark and _filled(row) >= max(min(2, self.usual_fill), 0.5 * self.usual_fill)

    def words_and_values(self, row: Row) -> tuple[int, int]:
        cells = [_cell(row, column) for column in self.value_columns]
        return sum(map(is_word, cells)), sum(map(is_value, cells))

    def has_names(self, row: Row) -> bool:
        words, values = self.words_and_values(row)
        return words > values

    def recurring(self, index: int) -> list[bool]:
        """For each word in a row, whether it turns up again further down its column."""
        return [
            any(_cell(later, column) == cell for later in self.rows[index + 1 :])
            for column, cell in enumerate(self.rows[index][:200])
            if is_word(cell)
        ]

    def has_numbered_names(self, index: int) -> bool:
        """Years, or the 0, 1, 2 that pandas writes for unnamed columns."""

        def counts_up(row: Row) -> bool:
            numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 5]
            steps = {after - before for before, after in pairwise(numbers)}
            years = len(numbers) > 1 and all(1800 < number < 2200 for number in numbers)
            regular = (len(numbers) > 2 and steps == {1}) or (years and len(steps) == 1 and steps != {0})
            return regular and len(numbers) >= len(self.value_columns) - 1

        return counts_up(self.rows[index]) and not any(map(counts_up, self.rows[index + 1 : index + 30]))

    def is_units(self, index: int) -> bool:
        row = self.rows[index]
        words, values = self.words_and_values(row)
        others = [cell for column, cell in enumerate(row) if column not in self.value_columns]
        only_units = all(map(_UNIT.fullmatch, others)) or (words > 1 and not any(self.recurring(index)))
        return words > 0 and values == 0 and only_units


def _doubt(reading: Reading, index: int, row: Row, is_header: bool, why: str) -> None:
    taken, other = ("column names", "data") if is_header else ("data", "column names")
    reading.notices.append(
        Notice(
            "header-unsure",
            f"{why} Row {index + 1} ({listed(row, 4)}) was taken as {taken}; set the header row if it holds {other}.",
            remedy=Remedy(f"Read it as {other}", reading={"header": 0 if is_header else index + 1}),
        )
    )


def _find_header(head: _Head, full: list[int], reading: Reading) -> int | None:
    rows, start = head.rows, full[0]
    if not head.value_columns:
        start = max(
            full[:2], key=lambda index: len(rows[index]) == head.width and _filled(rows[index]) >= head.usual_fill
        )
        recurring = head.recurring(start)
        is_header = sum(recurring) < len(recurring) / 2 or len(full) == 1
        _doubt(reading, start, rows[start], is_header, "Every column is text, so a header cannot be told by its type.")
        return start if is_header else None
    named = []
    for index in full[:30]:
        if head.has_names(rows[index]):
            named.append(index)
        elif (
            _filled(rows[index]) >= head.usual_fill and len(rows[index]) == head.width and (named or index > start + 3)
        ):
            break
    # A row of words far below the top is a header only if what stands above it is not data.
    named = [index for index in named if index == start or _filled(rows[index]) > _filled(rows[start])] or [
        index for index in named if not all(_filled(row) for row in rows[start:index])
    ]
    if named:
        return max(named, key=lambda index: len(set(rows[index]) - {""}))
    if head.has_numbered_names(start):
        _doubt(reading, start, rows[start], True, "The first row holds numbers that count upwards.")
        return start
    if head.words_and_values(rows[start])[0] and not any(head.recurring(start)):
        _doubt(reading, start, rows[start], True, "The first row mixes words and numbers.")
        return start
    return None


def find_top(rows: list[Row], options: ReadOptions, reading: Reading) -> Top:
    """The column names and the first row of data, given the file's first rows."""
    if not any(map(_filled, rows)):
        raise InputError("The file holds no values. Choose a file with a table in it.")
    head = _Head(rows)
    full = [index for index, row in enumerate(rows) if head.is_full(row)] or [0]
    if options.header is None:
        header = _find_header(head, full, reading)
    elif options.header > len(rows):
        raise InputError(f"The header row must be one of the first {len(rows)} rows, not row {options.header}.")
    else:
        header = options.header - 1 if options.header else None

    first = full[0] if header is None else header + 1
    while header is None and first and len(rows[first - 1]) == head.width and head.words_and_values(rows[first - 1])[1]:
        first -= 1
    above = [row for row in rows[: first if header is None else header] if _filled(row)]
    if above:
        example = quoted(next(filter(None, above[0]))[:60])
        reading.left_out.append(f"{counted(len(above), 'line')} above the table ({example})")
    if header is not None and first < len(rows) - 1 and head.is_units(first):
        reading.left_out.append(f"a row of units below the header ({listed(filter(None, rows[first]), 3)})")
        first += 1
    reading.header = 0 if header is None else header + 1
    reading.assumed.append("no header row" if header is None else f"names in row {reading.header}")
    return Top([] if header is None else rows[header], first)


def _row_text(body: pd.DataFrame, position: int) -> Row:
    return ["" if pd.isna(value) else tidy(as_label(value)) for value in body.iloc[position]]


def _sums_its_columns(body: pd.DataFrame) -> bool:
    numbers = body.select_dtypes("number")
    numbers = numbers.loc[:, numbers.iloc[-1].notna() & (numbers.iloc[:-1].count() > 0)]
    last = numbers.iloc[-1]
    if len(body) < 6 or (last.abs() > numbers.iloc[:-1].abs().max()).sum() < 2:
        return False
    return bool(np.isclose(numbers.iloc[:-1].sum(), last, rtol=1e-6).sum() >= max(2, len(last) / 2))


def _is_footer(body: pd.DataFrame, usual_fill: float) -> bool:
    row = _row_text(body, -1)
    column, first = next((column, cell) for column, cell in enumerate(row) if cell)
    earlier = [tidy(as_label(value)) for value in body.iloc[-HEAD_ROWS:-1, column].dropna()]
    if first in earlier or first in MISSING:
        return False
    out_of_place = is_word(first) and sum(map(is_value, earlier)) > 0.6 * len(earlier)
    if _filled(row) == 1 < usual_fill:
        return bool(_NOTE.match(first) or _SUMMARY.fullmatch(first)) or out_of_place or first.count(" ") > 3
    is_note = bool(_NOTE.match(first)) and _filled(row) < usual_fill and not any(map(_NOTE.match, earlier[:5]))
    return is_note or bool(_SUMMARY.fullmatch(first)) or _sums_its_columns(body)


def _blank_cells(column: pd.Series) -> np.ndarray:
    blank = column.isna()
    return (blank | (column.str.strip() == "") if column.dtype == "str" else blank).to_numpy()


def unique_names(names: Row, reading: Reading) -> Row:
    taken, result = set(names), list[str]()
    seen: set[str] = set()
    for position, name in enumerate(names):
        new, copy = name or f"column_{position}", 1
        while new in seen or (new != name and new in taken):
            copy += 1
            new = f"{name or f'column_{position}'}_{copy}"
        if name and new != name:
            message = f"More than one column is named {quoted(name)}; the later one is now {quoted(new)}."
            reading.notices.append(Notice("duplicate-name", message, new))
        seen.add(new)
        result.append(new)
    return result


def cut_out(body: pd.DataFrame, names: Row, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Name the columns, and drop the empty edges, repeated headers and closing lines of the rows below the header."""
    reading.width, rows = body.shape[1], len(body)
    blank = np.array([_blank_cells(body[column]) for column in body]).reshape(body.shape[::-1])
    if names and len(names) == reading.width - 1 and not blank[-1].all() and body[0].dropna().is_unique:
        names = ["", *names]  # R's write.table gives its row names no header cell
    names = [" ".join(_cell(names, column).split()) for column in range(reading.width)]

    reading.kept_columns = [column for column, name in enumerate(names) if name or not blank[column].all()]
    if unused := reading.width - len(reading.kept_columns):
        reading.left_out.append(counted(unused, "empty column"))
    keep = ~blank.all(axis=0)
    if not keep.any():
        raise InputError("The file has a header but no rows of data. Choose a file with rows below the column names.")
    if not keep.all():
        reading.left_out.append(counted(int((~keep).sum()), "empty row"))
    named = [column for column, name in enumerate(names) if name]
    if len(named) > 1 and all(body[column].dtype == "str" for column in named):
        repeats = np.all([body[column].str.strip() == names[column] for column in named], axis=0)
        if repeats.any():
            reading.left_out.append(counted(int(repeats.sum()), "repeated header row"))
            keep &= ~repeats
    if unused or not keep.all():
        body = body.loc[keep, reading.kept_columns]

    usual_fill = float(np.median((~blank[:, keep][:, :HEAD_ROWS]).sum(axis=0))) if keep.any() else 0
    for _ in range(0 if options.keep_footer else _FOOTER_ROWS):
        if len(body) < 2 or not any(_row_text(body, -1)) or not _is_footer(body, usual_fill):
            break
        line = quoted(" ".join(filter(None, _row_text(body, -1)))[:60])
        reading.left_out.append(f"a closing line ({line})")
        message = f"The closing line {line} looks like a total or a note, and was left out."
        reading.notices.append(Notice("footer", message, remedy=Remedy("Keep it", reading={"keep_footer": True})))
        body = body.iloc[:-1]

    if len(body) < rows:
        reading.dropped_rows = np.setdiff1d(np.arange(rows), body.index, assume_unique=True).tolist()
    columns = unique_names([names[column] for column in reading.kept_columns], reading)
    return body.set_axis(columns, axis=1).reset_index(drop=True)
