"""Read Excel and OpenDocument sheets through calamine."""

from typing import Any

import pandas as pd

from .... import limits
from ....notices import Notice, counted, listed, quoted
from ...columns.kinds.cells import tidy
from ...table import Reading, ReadOptions, as_label
from ..layout.body import cut_out
from ..layout.header import HEAD_ROWS, find_top
from .sheets import Sheet, open_sheet
from .workbook_size import bare_formulas, require_openable

MERGED = "merged cells repeated in each of their rows"


def _column(cells: pd.Series) -> pd.Series:
    filled = cells[cells != ""]
    if len(filled) and set(map(type, filled)) <= {int, float}:
        return cells.where(cells != "").astype(float)
    return cells.map(as_label).astype("str")


def _fill_merged(sheet: Sheet, reading: Reading) -> None:
    """Repeat a merged cell in each of its rows, since it is stored in the first of them only."""
    rows = sheet.rows
    size = 0
    for (top, left), (bottom, right) in sheet.merged:
        if left == right < len(rows[0]) and reading.skipped <= top < min(bottom, len(rows)):
            below = rows[top + 1 : bottom + 1]
            size += len(below) * len(str(rows[top][left]).encode())
            limits.require_text(size)
            for row in below:
                row[left] = rows[top][left]
            if MERGED not in reading.assumed:
                reading.assumed.append(MERGED)


def _with_fractions(texts: pd.Series, stored: list[object]) -> pd.Series:
    """Keep stored fractions as numbers among text, so that no decimal mark can make 1,125 of 1.125."""
    is_fraction = [isinstance(cell, float) and not cell.is_integer() for cell in stored]
    if not any(is_fraction):
        return texts
    return texts.astype(object).mask(is_fraction, pd.Series(stored, dtype=object))


def _note_sheet(sheet: Sheet, options: ReadOptions, reading: Reading) -> None:
    reading.sheet = sheet.name
    reading.sheets = tuple(sheet.sizes)
    reading.assumed.append(f"sheet {quoted(sheet.name)} of a workbook")
    others = [name for name, size in sheet.sizes.items() if size and name != sheet.name]
    if others and not options.sheet:
        message = f"The sheet {quoted(sheet.name)} was read. Choose another sheet to read {listed(others)}."
        reading.notices.append(Notice("other-sheets", message))


def _note_bare_formulas(data: bytes, frame: pd.DataFrame, rows: int, reading: Reading) -> None:
    """Add a notice about formulas with no result.

    A program that writes one often leaves it to a spreadsheet to work out.
    """
    names = dict(zip(reading.kept_columns, frame.columns))
    used = set(range(rows)) - set(reading.dropped_rows)
    cells = bare_formulas(data, reading.sheet)
    if columns := [names[column] for row, column in cells if row - reading.skipped in used and column in names]:
        message = (
            f"{counted(len(columns), 'formula')} in {listed(dict.fromkeys(columns), 3)} had no stored result, and "
            "counted as missing. Open the workbook in a spreadsheet program and save it, which stores the results."
        )
        reading.notices.append(Notice("bare-formulas", message, columns[0], serious=True))


def _as_text(row: list[Any]) -> list[str]:
    texts = [as_label(cell) for cell in row]
    limits.require_cell(max(texts, key=len))
    return [tidy(text) for text in texts]


def read_workbook(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Return the named columns of one sheet. Columns that hold only numbers are typed, and all else is text."""
    if data.startswith(b"PK"):
        require_openable(data)
    sheet = open_sheet(data, options.sheet)
    _note_sheet(sheet, options, reading)
    top = find_top([_as_text(row) for row in sheet.rows[:HEAD_ROWS]], options, reading)
    reading.skipped = top.first_data
    _fill_merged(sheet, reading)

    cells = pd.DataFrame(sheet.rows[top.first_data :], columns=range(len(sheet.rows[0])), dtype=object)
    body = pd.DataFrame({column: _column(cells[column]) for column in cells})
    frame = cut_out(body, top.names, options, reading)
    kept = cells[reading.kept_columns].drop(index=reading.dropped_rows)
    for name, (_, stored) in zip(frame.columns, kept.items()):
        if frame[name].dtype == "str":
            frame[name] = _with_fractions(frame[name], stored.tolist())
    if data.startswith(b"PK"):
        _note_bare_formulas(data, frame, len(cells), reading)
    return frame
