"""Get a sheet's cells from `sheet_process`, and stop that process if it takes too much memory."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from .. import limits
from ..notices import InputError, look_up
from .refusals import LOCKED, Damaged

_PROGRAM = Path(__file__).with_name("sheet_process.py")
_WATCH_SECONDS = 0.02
_PYTHON_ERROR = 1  # the exit code after a traceback


@dataclass(frozen=True)
class Sheet:
    """One sheet of a workbook."""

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


def _memory(process: psutil.Process) -> int:
    """With its children: on Windows, a virtual environment's Python only launches the real one."""
    size = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children()):
            size += member.memory_info().rss
    return size


def _stop(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in (*process.children(), process):
            member.kill()


def _watched_output(process: psutil.Popen, request: bytes) -> tuple[bytes, bytes]:
    """What the process writes to standard output and standard error, once it has ended."""
    with ThreadPoolExecutor(1) as thread:
        output = thread.submit(process.communicate, request)
        try:
            while wait([output], _WATCH_SECONDS).not_done:
                if _memory(process) > limits.WORKBOOK_BYTES:
                    raise _too_large()
        finally:
            _stop(process)
    return output.result()


def _ask(request: dict[str, Any]) -> dict[str, Any]:
    # Without -P, our numbers.py would hide the standard library's from the program beside it.
    command = [sys.executable, "-P", str(_PROGRAM)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
    pipe = subprocess.PIPE
    with psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as process:
        output, errors = _watched_output(process, pickle.dumps(request))
    if process.returncode == _PYTHON_ERROR:
        raise RuntimeError(f"The program that opens workbooks failed:\n{errors.decode(errors='replace')}")
    if process.returncode:  # calamine or the system ended it, for want of memory
        raise _too_large()
    answer: dict[str, Any] = pickle.loads(output)
    return answer


def open_sheet(data: bytes, wanted: str | None) -> Sheet:
    """The sheet of that name, or else the first one that holds a table."""
    answer = _ask({"data": data, "wanted": wanted, "most_cells": limits.SHEET_CELLS, "most_text": limits.TEXT_BYTES})
    match answer.get("fault"):
        case "password":
            raise InputError(LOCKED)
        case "damage":
            raise Damaged("it starts like a workbook, but its sheets are missing, cut short or garbled")
        case "memory":
            raise _too_large()
    if not answer["sizes"]:
        raise InputError("The workbook has no sheet of cells. Choose a file with a table in it.")
    look_up(answer["sizes"], answer["sheet"], "sheet")
    rows, columns = answer["shape"]
    limits.require_lines(rows, columns, limits.SHEET_CELLS)
    limits.require_text(answer["text"])
    return Sheet(answer["sheet"], answer["rows"], answer["merged"], answer["sizes"])
