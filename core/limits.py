"""Every stated limit. docs/files-and-limits.md lists them for users."""

from numbers import Integral

from .notices import InputError, quoted

MB = 1024 * 1024

FILE_BYTES = 200 * MB
UNPACKED_BYTES = 1024 * MB
ROWS = 2_000_000
COLUMNS = 20_000
CELLS = 100_000_000
SHEET_CELLS = 20_000_000
SPARE_LINES = 1_000  # beyond a file's rows: for titles, empty lines, comments and totals
LINE_BYTES = 5 * MB
CELL_CHARACTERS = 100_000
NAME_CHARACTERS = 2_000
TEXT_BYTES = 512 * MB  # in all cells together; a file may store a repeated text only once
WORKBOOK_BYTES = 2048 * MB  # of memory, for the process that opens a workbook
ENCODED_CELLS = 200_000_000
CLASSES = 200
LARGEST_VALUE = 1e30  # trees work in 32-bit floats, and scaling squares its input

TRIALS = 2_000
ROUNDS = 10_000
REPEATS = 1_000
SAMPLES = 2_000
FITS = 500_000
POLYNOMIAL_TERMS = 5_000
SVM_ROWS = 50_000
PREDICTION_BYTES = 2048 * MB

FIT_SECONDS = 600.0
WORKER_BYTES = 6144 * MB

IDLE_HOURS = 4
WORKSPACES_BYTES = 4096 * MB


def require_whole(value: object, name: str, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {quoted(value)}.")


def require_seed(seed: object) -> None:
    require_whole(seed, "The seed", 0, 2**32 - 1)


def require_shape(rows: int, columns: int, most_cells: int = CELLS) -> None:
    for count, most, noun in (
        (rows, ROWS, "rows"),
        (columns, COLUMNS, "columns"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > most:
            raise InputError(f"The table has {count:,} {noun}; the limit is {most:,}. Save a part of it and use that.")


def require_unpacked(size: int) -> None:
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
