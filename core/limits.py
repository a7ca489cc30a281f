"""Every stated limit is set and checked here."""

from numbers import Integral

from . import machine
from .notices import InputError, described, quoted

MB = 1024 * 1024

# A limit that guards memory is its stated value, or a share of the memory of a machine too small for that.
MEMORY = machine.memory()

FILE_BYTES = min(200 * MB, MEMORY // 16)
UNPACKED_BYTES = min(1024 * MB, MEMORY // 4)
ROWS = 2_000_000
COLUMNS = 20_000
CELLS = min(100_000_000, MEMORY // 64)
SHEET_CELLS = min(20_000_000, MEMORY // 200)
SPARE_LINES = 1_000  # beyond a file's rows: for titles, empty lines, comments and totals
LINE_BYTES = 5 * MB
CELL_CHARACTERS = 100_000
NAME_CHARACTERS = 2_000
TEXT_BYTES = min(512 * MB, MEMORY // 8)  # in all cells together; a file may store a repeated text only once
WORKBOOK_BYTES = min(2048 * MB, MEMORY // 2)  # of memory, for the process that opens a workbook
ENCODED_CELLS = min(200_000_000, MEMORY // 36)
CLASSES = 200
LARGEST_VALUE = 1e30  # trees work in 32-bit floats, and scaling squares its input

TRIALS = 2_000
ROUNDS = 10_000
REPEATS = 1_000
SAMPLES = 2_000
FITS = 500_000
POLYNOMIAL_TERMS = 5_000
SVM_ROWS = 50_000
PREDICTION_BYTES = min(2048 * MB, MEMORY // 3)

FIT_SECONDS = 600.0
WORKER_BYTES = min(6144 * MB, MEMORY * 2 // 3)
TOTAL_BYTES = MEMORY * 4 // 5  # of the program and its workers; past it, a job runs fewer fits at once

IDLE_HOURS = 4  # after which a workspace leaves the memory
KEPT_DAYS = 30  # on the disk of a server for others
KEPT_MB = 10_000
COOKIE_DAYS = 400  # the most that browsers allow
WORKSPACES_BYTES = min(4096 * MB, MEMORY // 2)


def require_whole(value: object, name: str, low: int, high: int) -> None:
    """Refuse all but an integer from `low` to `high`, ends included. True and False do not count."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {described(value)}.")


def require_share(value: object, name: str) -> None:
    """Refuse all but a float strictly between 0 and 1."""
    if not isinstance(value, float) or not 0 < value < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {quoted(value)}.")


def require_seed(seed: object) -> None:
    """Refuse what scikit-learn would not take as a `random_state`."""
    require_whole(seed, "The seed", 0, 2**32 - 1)


def require_shape(rows: int, columns: int, most_cells: int = CELLS) -> None:
    """Refuse a table with too many rows, columns or cells, and say which."""
    for count, most, noun in (
        (rows, ROWS, "rows"),
        (columns, COLUMNS, "columns"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > most:
            raise InputError(f"The table has {count:,} {noun}; the limit is {most:,}. Save a part of it and use that.")


def require_unpacked(size: int) -> None:
    """Refuse a compressed file that would grow to too many bytes."""
    if size > UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to {size / MB:,.0f} MB; the limit is {UNPACKED_BYTES // MB:,} MB. "
            "Save fewer rows or columns and use that."
        )


def require_text(size: int) -> None:
    """Refuse a table whose cells together hold too many bytes of text."""
    if size > TEXT_BYTES:
        raise InputError(
            f"With its repeats written out, the table's text is over the limit of {TEXT_BYTES // MB:,} MB. "
            "Remove or shorten the columns of long text."
        )


def require_cell(text: str) -> None:
    """Refuse a cell that is too long."""
    if len(text) > CELL_CHARACTERS:
        raise InputError(
            f"The cell that starts {quoted(text[:30])} has {len(text):,} characters; the limit is "
            f"{CELL_CHARACTERS:,}. Shorten it, or remove its column."
        )


def require_name(name: str) -> None:
    """Refuse a column name that is too long."""
    if len(name) > NAME_CHARACTERS:
        raise InputError(
            f"The column name that starts {quoted(name[:30])} has {len(name):,} characters; the limit is "
            f"{NAME_CHARACTERS:,}. Shorten it, or choose another header row."
        )


def require_lines(lines: int, columns: int, most_cells: int) -> None:
    """Refuse a table before it is parsed, if its lines are too many even with some to spare for what is not data."""
    rows = lines
    if ROWS < lines <= ROWS + SPARE_LINES:
        rows = ROWS
    require_shape(rows, columns, most_cells)
