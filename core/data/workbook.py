"""Excel and OpenDocument sheets, through calamine."""

import io
import re
import zipfile
from typing import Any
from xml.etree.ElementTree import iterparse

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .. import limits
from ..notices import Notice, listed, look_up, quoted
from .cells import tidy
from .header import HEAD_ROWS, find_top
from .layout import cut_out
from .table import Reading, ReadOptions, as_label

MERGED = "merged cells repeated in each of their rows"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def _xlsx_extent(sheet: bytes) -> tuple[int, int]:
    # A formatted but empty cell closes itself, and costs calamine nothing.
    cells = re.finditer(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>', sheet)
    rows, letters = 0, set()
    for cell in cells:
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    last = max(letters, key=lambda name: (len(name), name), default=b"")
    return rows, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))


def _ods_extent(content: bytes) -> tuple[int, int]:
    rows = columns = row = 0
    for _, element in iterparse(io.BytesIO(content)):
        if element.tag == _TABLE + "table":
            row = 0
        elif element.tag == _TABLE + "table-row":
            row += int(element.get(_TABLE + "number-rows-repeated", 1))
            column = 0
            for cell in element:
                column += int(cell.get(_TABLE + "number-columns-repeated", 1))
                if len(cell) or any(key.endswith("value-type") for key in cell.attrib):
                    rows, columns = max(rows, row), max(columns, column)
            element.clear()
    return rows, columns


def _refuse_if_huge(data: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, so one stray cell in a far corner would take all memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.require_unpacked(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name == "content.xml":
                limits.require_shape(*_ods_extent(archive.read(name)), limits.SHEET_CELLS)
            elif "worksheets/" in name:
                limits.require_shape(*_xlsx_extent(archive.read(name)), limits.SHEET_CELLS)


def _column(cells: pd.Series) -> pd.Series:
    filled = cells[cells != ""]
    if len(filled) and set(map(type, filled)) <= {int, float}:
        return cells.where(cells != "").astype(float)
    return cells.map(as_label).astype("str")


def _fill_merged(sheet: CalamineSheet, rows: list[list[Any]], reading: Reading) -> None:
    """A cell merged over several rows is stored in the first of them only."""
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right < len(rows[0]) and reading.skipped <= top < min(bottom, len(rows)):
            for row in rows[top : bottom + 1]:
                row[left] = rows[top][left]
            if MERGED not in reading.assumed:
                reading.assumed.append(MERGED)


def _with_fractions(texts: pd.Series, stored: list[object]) -> pd.Series:
    """Among text, a cell that holds the number 1.125 stays a number: no decimal mark can make it 1,125."""
    is_fraction = [isinstance(cell, float) and not cell.is_integer() for cell in stored]
    return texts.astype(object).mask(is_fraction, pd.Series(stored, dtype=object)) if any(is_fraction) else texts


def read_workbook(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    if data.startswith(b"PK"):
        _refuse_if_huge(data)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sizes, shown = {}, {}
    for metadata in workbook.sheets_metadata:
        if metadata.typ == SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(metadata.name)
            sizes[metadata.name] = (sheet.width > 1) * sheet.height * sheet.width
            if metadata.visible == SheetVisibleEnum.Visible and sizes[metadata.name]:
                shown[metadata.name] = sizes[metadata.name]
    reading.sheets, shown = tuple(sizes), shown or sizes
    # The first visible sheet, unless it is a cover note: small beside the largest.
    tables = [name for name, size in shown.items() if size >= max(shown.values()) / 5]
    reading.sheet = options.sheet or tables[0]
    look_up(sizes, reading.sheet, "sheet")
    reading.assumed.append(f"sheet {quoted(reading.sheet)} of a workbook")
    if not options.sheet and (others := [name for name, size in sizes.items() if size and name != reading.sheet]):
        message = f"The sheet {quoted(reading.sheet)} was read. Choose another sheet to read {listed(others)}."
        reading.notices.append(Notice("other-sheets", message))
    sheet = workbook.get_sheet_by_name(reading.sheet)
    rows = sheet.to_python(skip_empty_area=False)
    top = find_top([[tidy(as_label(cell)) for cell in row] for row in rows[:HEAD_ROWS]], options, reading)
    reading.skipped = top.first_data
    _fill_merged(sheet, rows, reading)
    cells = pd.DataFrame(rows[top.first_data :], columns=range(len(rows[0])), dtype=object)
    frame = cut_out(pd.DataFrame({column: _column(cells[column]) for column in cells}), top.names, options, reading)
    for name, (_, stored) in zip(frame.columns, cells[reading.kept_columns].drop(index=reading.dropped_rows).items()):
        if frame[name].dtype == "str":
            frame[name] = _with_fractions(frame[name], stored.tolist())
    return frame
