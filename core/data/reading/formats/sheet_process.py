"""This program opens a workbook. It takes a request on standard input, and answers on standard output.

It runs in a process of its own, because calamine writes out every repeated cell and text before anything can be
counted, and ends its process when it cannot have the memory. It imports nothing of Foldwise, and so starts quickly.
"""

import io
import pickle
import sys
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)


def _size(sheet: CalamineSheet) -> int:
    """Count a sheet's cells, or return 0 for a single column, which is no table."""
    if sheet.width < 2:
        return 0
    return sheet.height * sheet.width


def _first_table(sizes: dict[str, int], visible: list[str]) -> str:
    """Return the first visible sheet, unless it is a cover note: small beside the largest."""
    names = [name for name in visible if sizes[name]] or list(sizes)
    largest = max((sizes[name] for name in names), default=0)
    return next((name for name in names if sizes[name] >= largest / 5), "")


def _content(sheet: CalamineSheet, most_cells: int, most_text: int) -> dict[str, Any]:
    """Return a sheet's measures, and its cells if those are within the limits."""
    if sheet.end is None:
        return {"shape": (0, 0), "text": 0, "rows": []}
    last_row, last_column = sheet.end
    content: dict[str, Any] = {"shape": (last_row + 1, last_column + 1)}
    if (last_row + 1) * (last_column + 1) > most_cells:
        return content
    content["text"] = 0
    for row in sheet.iter_rows():
        content["text"] += sum(len(cell.encode()) for cell in row if isinstance(cell, str))
        if content["text"] > most_text:
            return content
    content["rows"] = sheet.to_python(skip_empty_area=False)
    return content


def _with_merged(workbook: CalamineWorkbook, name: str, most_cells: int, most_text: int) -> dict[str, Any]:
    """Return a sheet's content, and the corners of its merged cells."""
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in an .ods file
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        merged = []
    return _content(sheet, most_cells, most_text) | {"merged": merged}


def _read(data: bytes, wanted: str | None, most_cells: int, most_text: int) -> dict[str, Any]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    sizes = {sheet.name: _size(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)) for sheet in worksheets}
    name = wanted or _first_table(sizes, visible)
    found: dict[str, Any] = {"sizes": sizes, "sheet": name}
    if name in sizes:
        found |= _with_merged(workbook, name, most_cells, most_text)
    return found


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """Return the sheet that was asked for, or the name of the fault.

    Any other error ends the process with a traceback.
    """
    try:
        return _read(**request)
    except PasswordError:
        return {"fault": "password"}
    except CalamineError:
        return {"fault": "damage"}
    except MemoryError:
        return {"fault": "memory"}
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # how Rust rejects an impossible position; it cannot be imported
            return {"fault": "damage"}
        raise


if __name__ == "__main__":
    pickle.dump(answer(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
