"""Get a sheet's cells from `sheet_process`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .... import limits
from ....notices import InputError, look_up
from ..isolation import ask
from ..refusals import LOCKED, Damaged

_PROGRAM = Path(__file__).with_name("sheet_process.py")


@dataclass(frozen=True)
class Sheet:
    """This is one sheet of a workbook, with the sizes of all."""

    name: str
    rows: list[list[Any]]
    merged: list[tuple[tuple[int, int], tuple[int, int]]]  # the corners of each merged cell, as (row, column)
    sizes: dict[str, int]  # the cells of every sheet; 0 for one that holds no table


def _too_large() -> InputError:
    return InputError(
        "The workbook could not be opened in the memory at hand; the limit is "
        f"{limits.WORKBOOK_BYTES // limits.MB:,} MB. Look for a stray cell far from the table, or a long text that "
        "many cells repeat, or save the sheet as CSV."
    )


def open_sheet(data: bytes, wanted: str | None) -> Sheet:
    """Return the sheet of that name, or else the first one that holds a table."""
    request = {"data": data, "wanted": wanted, "most_cells": limits.SHEET_CELLS, "most_text": limits.TEXT_BYTES}
    answer = ask(_PROGRAM, request)
    match answer.get("fault"):
        case "password":
            raise InputError(LOCKED)
        case "damage":
            raise Damaged("it starts like a workbook, but its sheets are missing, cut short or garbled")
        case "memory" | "crash":  # calamine ends its process when it cannot have the memory
            raise _too_large()
    if not answer["sizes"]:
        raise InputError("The workbook has no sheet of cells. Choose a file with a table in it.")
    look_up(answer["sizes"], answer["sheet"], "sheet")
    rows, columns = answer["shape"]
    limits.require_lines(rows, columns, limits.SHEET_CELLS)
    limits.require_text(answer["text"])
    return Sheet(answer["sheet"], answer["rows"], answer["merged"], answer["sizes"])
