"""Find the column names and the first row of data among titles, metadata and units."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median

from ....notices import InputError, Notice, Remedy, counted, listed, quoted
from ...columns.kinds.cells import MISSING, NO_NUMBER, PLAIN_NUMBER, Row, cell_at, filled, is_value, is_word
from ...table import Reading, ReadOptions

HEAD_ROWS = 300
_TOP_ROWS = 30  # of rows as wide as the table, the header is among this many
_UNIT_ROWS = 3  # surveys and loggers put several rows below the names
_JUDGED_COLUMNS = 300
_NO_ANSWER = (NO_NUMBER - {"-"}) | {"unknown", "nd", "n.d.", "refused"}
_UNIT = re.compile(r"|-+|[(\[].*[)\]]")


@dataclass(frozen=True)
class Top:
    """This says where a table starts. `first_data` counts the file's rows from 0."""

    names: Row  # empty in a file with no header
    first_data: int


class _Head:
    """This judges the first rows of a file against the pattern of their later half."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        used = [row for row in rows if any(row)]
        self.body = used[len(used) // 2 :] if len(used) > 6 else used[1:] or used
        self.width = Counter(map(len, self.body)).most_common(1)[0][0]
        self.usual_fill = median(map(filled, self.body))
        self.value_columns = [c for c in range(min(self.width, _JUDGED_COLUMNS)) if self._holds_values(c)]
        self.full = [index for index, row in enumerate(rows) if self._is_full(row)][:_TOP_ROWS] or [rows.index(used[0])]

    def _holds_values(self, column: int) -> bool:
        cells = [cell for row in self.body[:40] if (cell := cell_at(row, column)) not in MISSING]
        return sum(map(is_value, cells)) > 0.6 * len(cells)

    def _is_full(self, row: Row) -> bool:
        # R's write.table and trailing separators both leave the header one cell short.
        wide_enough = len(row) >= min(self.width - 1, self.usual_fill)
        remark = bool(row) and row[0].startswith(("# ", "```")) and filled(row) < self.usual_fill
        return wide_enough and not remark and filled(row) >= max(min(2, self.usual_fill), 0.5 * self.usual_fill)

    def words_and_values(self, index: int) -> tuple[int, int]:
        """Count a row's words and values in the columns that hold numbers or dates further down."""
        cells = [cell_at(self.rows[index], column) for column in self.value_columns]
        return sum(map(is_word, cells)), sum(map(is_value, cells))

    def has_names(self, index: int) -> bool:
        words, values = self.words_and_values(index)
        return words > values

    def is_data(self, index: int) -> bool:
        row = self.rows[index]
        (words, values) = self.words_and_values(index)
        return values > words and filled(row) >= 0.75 * self.usual_fill and len(row) >= self.width - 1

    def is_sparse_data(self, index: int) -> bool:
        """Return whether a row with many gaps still has its values and labels where the table has them."""
        words, values = self.words_and_values(index)
        return len(self.rows[index]) == self.width and not words and (values > 0 or any(self.recurring(index)))

    def recurring(self, index: int) -> list[bool]:
        """Return, for each word in a row, whether it turns up again further down its column."""
        return [
            any(cell_at(later, column) == cell for later in self.rows[index + 1 :])
            for column, cell in enumerate(self.rows[index][:_JUDGED_COLUMNS])
            if is_word(cell)
        ]

    def naming_merit(self, index: int) -> tuple[int, bool, int]:
        row = self.rows[index][: self.width]
        names = {cell for cell in row if cell and cell.lower() not in NO_NUMBER}
        return len(names), not row[0].startswith("#"), sum(map(is_word, names))

    def has_numbered_names(self, index: int) -> bool:
        """Return whether the names are years, wavelengths, or the 0, 1, 2 that pandas writes for unnamed columns."""

        def numbers(row: Row) -> dict[int, float]:
            return {c: float(row[c]) for c in self.value_columns if PLAIN_NUMBER.fullmatch(cell_at(row, c))}

        def even_steps(row: dict[int, float]) -> bool:
            steps = {round(after - before, 6) for before, after in pairwise(row.values())}
            years = all(1800 < number < 2200 and number.is_integer() for number in row.values())
            return len(steps) == 1 and steps != {0} and (years or (len(row) > 2 and steps == {1}))

        first = numbers(self.rows[index])
        later = [numbers(row) for row in self.rows[index + 1 : index + _TOP_ROWS]]
        if not later or len(first) < max(2, len(self.value_columns) - 1):
            return False
        highest = max((abs(value) for row in later for column, value in row.items() if column in first), default=0)
        scale = list(first.values())
        far_above = len(scale) > 2 and min(scale) > 2 * highest and sorted(set(scale)) in (scale, scale[::-1])
        return far_above or (even_steps(first) and not any(map(even_steps, later)))

    def is_units(self, index: int) -> bool:
        row = self.rows[index]
        (words, values) = self.words_and_values(index)
        if values or not words or any(cell.lower() in _NO_ANSWER for cell in row) or any(self.recurring(index)):
            return False
        others = [cell for column, cell in enumerate(row[:_JUDGED_COLUMNS]) if column not in self.value_columns]
        return words > 1 or all(map(_UNIT.fullmatch, others))


def _named_row(head: _Head) -> int | None:
    """Return the row above the data that has words where the data have numbers."""
    named = [index for index in head.full if head.has_names(index)]
    # Metadata can look like a few rows of data, but an empty row parts it from the table.
    top = head.full[0]
    rows = head.rows
    after_gap = (index for index in named if top < index <= len(rows) / 2 and not any(rows[index - 1]))
    rivals = (index for index in after_gap if rows[index] != rows[top] and not any(head.recurring(index)))
    start = next((index for index in rivals if head.naming_merit(index)[0] >= head.naming_merit(top)[0]), top)
    above_data = takewhile(lambda index: not head.is_data(index), (index for index in head.full if index >= start))
    return max((index for index in above_data if index in named), key=head.naming_merit, default=None)


def _guess_header(head: _Head) -> tuple[int, bool, str]:
    """Return the deciding row, whether it holds names, and the reason if that is in doubt."""
    start = head.full[0]
    rows = head.rows
    if not head.value_columns:
        start = max(head.full[:2], key=lambda i: len(rows[i]) == head.width and filled(rows[i]) >= head.usual_fill)
        recurring = head.recurring(start)
        is_header = sum(recurring) < len(recurring) / 2 or len(head.full) == 1
        return start, is_header, "Every column is text, so a header cannot be told by its type."
    if (named := _named_row(head)) is not None:
        recurring = head.recurring(named)
        # One name may recur by chance, as `y` does above y and n.
        mostly_recur = sum(recurring) >= max(head.words_and_values(named)[0], len(recurring) / 2)
        if named == start and mostly_recur and rows.count(rows[named]) == 1:
            return named, False, "The first row has words among the numbers, but so do later rows."
        doubt = "Rows above it look like data." if sum(map(head.is_data, range(named))) > 2 else ""
        return named, True, doubt
    if head.has_numbered_names(start):
        return start, True, "The first row holds a run of numbers unlike the rows below."
    if head.words_and_values(start)[0] and not any(head.recurring(start)):
        return start, True, "The first row mixes words and numbers."
    doubt = "The line above it has fewer values." if start and any(rows[start - 1]) else ""
    return start, False, doubt


def _header_row(head: _Head, options: ReadOptions, reading: Reading) -> int | None:
    if options.header is not None:
        if options.header > len(head.rows):
            raise InputError(
                f"The header row must be one of the first {len(head.rows)} rows, not row {options.header}."
            )
        return options.header - 1 if options.header else None
    index, is_header, doubt = _guess_header(head)
    if doubt:
        taken, other = ("column names", "data") if is_header else ("data", "column names")
        message = (
            f"Row {index + 1} ({listed(head.rows[index], 4)}) was taken as {taken}. {doubt} "
            f"Set the header row if it holds {other}."
        )
        remedy = Remedy(f"Read it as {other}", reading={"header": 0 if is_header else index + 1})
        reading.notices.append(Notice("header-unsure", message, remedy=remedy))
    return index if is_header else None


def find_top(rows: list[Row], options: ReadOptions, reading: Reading) -> Top:
    """Return the column names and the first row of data, given the file's first rows."""
    if not any(map(any, rows)):
        raise InputError("The file holds no values. Choose a file with a table in it.")
    head = _Head(rows)
    header = _header_row(head, options, reading)
    first = head.full[0] if header is None else header + 1
    while header is None and first and head.is_sparse_data(first - 1):
        first -= 1
    if above := [row for row in rows[: first if header is None else header] if any(row)]:
        example = quoted(next(filter(None, above[0]))[:60])
        reading.left_out.append(f"{counted(len(above), 'line')} above the table ({example})")
    last = 0 if header is None or options.keep_footer else min(first + _UNIT_ROWS, len(rows) - 1)
    while first < last and head.is_units(first):
        units = listed(filter(None, rows[first]), 3)
        reading.left_out.append(f"a row of units below the header ({units})")
        message = f"Row {first + 1} ({units}) looks like units or a second header, and was left out."
        reading.notices.append(Notice("units-row", message, remedy=Remedy("Keep it", reading={"keep_footer": True})))
        first += 1
    reading.header = 0 if header is None else header + 1
    reading.assumed.append("no header row" if header is None else f"names in row {reading.header}")
    names = [] if header is None else rows[header]
    if names[:1] == ["#"] and len(names) > head.width:  # as NumPy writes it
        names = names[1:]
    return Top(names, first)
