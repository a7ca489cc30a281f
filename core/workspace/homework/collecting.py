"""Collect handed-in workspaces into one table of marks.

Each file is opened and refitted in another process, which is ended if it takes too long or too much memory. So no
file can stop the marking, whatever its settings are.
"""

import multiprocessing
import signal
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path

import pandas as pd
import psutil

from ... import limits
from ...files import FileKind, opening_of
from ...notices import InputError, quoted
from ...reporting.documents.tables import safe_csv
from .marks import COLUMNS, NOT_CHECKED, Row, named_briefly, rows_of

SECONDS = 120.0  # for one file

_WATCH_SECONDS = 0.1
_LONGEST_CELL = 2_000  # characters
_TOO_LARGE = "It needs more memory than the marking may use."
_UNREADABLE = "Foldwise could not make sense of it, which suggests that it was edited."


def _holds_only_our_columns(path: Path) -> bool:
    """Tell an earlier collection from any other file, and from one to which its lecturer has added the marks."""
    header = opening_of(path).decode("utf_8_sig", errors="replace").splitlines()[:1]
    names = "".join(header).split(",")
    return names[:3] == list(COLUMNS[:3]) and set(names) <= set(COLUMNS)


MARKS = FileKind("collection", (".csv",), _holds_only_our_columns)


def files_among(paths: Iterable[Path]) -> list[Path]:
    """Return each file once. A folder stands for the zips in it and below it, without macOS's `._` companions."""
    files: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
        elif zips := sorted(each for each in path.rglob("*.[zZ][iI][pP]") if not each.name.startswith("._")):
            files += zips
        else:
            raise InputError(f"The folder {quoted(path)} holds no `.zip` file. Name the one with the workspaces.")
    return list(dict.fromkeys(files))


def _serve(pipe: Connection, every_result: bool) -> None:
    """Answer each path with ever more complete rows, and then with why there are no more, which may be nothing."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the marking process, which ends this one
    with suppress(EOFError, ConnectionError):
        pipe.send("")
        while path := pipe.recv():
            try:
                for rows in rows_of(path, every_result):
                    pipe.send(rows)
                pipe.send("")
            except InputError as error:
                pipe.send(str(error))
            except MemoryError:
                pipe.send(_TOO_LARGE)
            except Exception:
                pipe.send(_UNREADABLE)


class _Reader:
    """A reader is the other process. It takes one file after another, until one of them costs it its life."""

    def __init__(self, every_result: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, every_result), daemon=True)
        with theirs:
            self.process.start()
        self._pipe.recv()  # loading the libraries does not count against the first file

    def read(self, path: Path, seconds: float) -> tuple[list[Row], str]:
        """Return a file's rows as far as they came, and why they came no further."""
        rows: list[Row] = []
        deadline = time.monotonic() + seconds
        obstacle = ""
        with suppress(EOFError, ConnectionError, psutil.NoSuchProcess):
            self._pipe.send(path)
            while not (obstacle := self._overrun(deadline, seconds)):
                if self._pipe.poll(_WATCH_SECONDS):
                    if isinstance(answer := self._pipe.recv(), str):
                        return rows, answer
                    rows = answer
        self.close()
        return rows, obstacle or _UNREADABLE

    def _overrun(self, deadline: float, seconds: float) -> str:
        if time.monotonic() > deadline:
            return f"It takes over {seconds:g} s. Look at its settings, or allow more with --seconds."
        return _TOO_LARGE if psutil.Process(self.process.pid).memory_info().rss > limits.WORKER_BYTES else ""

    def close(self) -> None:
        """End the process."""
        self.process.kill()
        self.process.join()
        self._pipe.close()


def collect(files: Iterable[Path], seconds: float = SECONDS, every_result: bool = False) -> Iterator[Row]:
    """Yield the rows of each file. One that cannot be read has a single row, whose note says why."""
    waiting = iter(files)
    path = next(waiting, None)
    while path:
        with closing(_Reader(every_result)) as reader:
            while path and reader.process.is_alive():
                rows, obstacle = reader.read(path, seconds)
                for row in rows or [{}]:
                    yield {"file": str(path), "reproduces": NOT_CHECKED, "note": obstacle} | row
                path = next(waiting, None)


def _cell(value: object) -> str:
    """Write a value as short text, without the half characters that a file's name may hold."""
    text = f"{value:.8g}" if isinstance(value, float) else str("" if value is None else value)
    return text[:_LONGEST_CELL].encode(errors="replace").decode()


def marks_csv(rows: list[Row]) -> bytes:
    """Return the rows as CSV, without the columns that no row fills. Files that share a seed name one another."""
    files_by_seed = defaultdict(list)
    for row in rows:
        if "seed" in row:
            files_by_seed[row["seed"]].append(row["file"])
    filled = []
    for row in rows:
        others = dict.fromkeys(file for file in files_by_seed[row.get("seed")] if file != row["file"])
        filled.append(row | {"same seed as": named_briefly(list(others))})
    used = [name for name in COLUMNS if name == "result" or any(row.get(name) is not None for row in filled)]
    return safe_csv(pd.DataFrame([[_cell(row.get(name)) for name in used] for row in filled], columns=used))
