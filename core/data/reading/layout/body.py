"""Cut the table out of the rows below its header."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .... import limits
from ....notices import InputError, Notice, counted, listed, quoted
from ...columns.kinds.cells import Row, cell_at, tidy, unquoted
from ...table import Reading, ReadOptions, arrow_text, as_label
from .footer import without_footer

NO_ROWS = "The file has a header but no rows of data. Choose a file with rows below the column names."


def unique_names(names: Row, reading: Reading) -> Row:
    """Name the unnamed columns by position, and number the repeats of a name."""
    taken = set(names)
    result: Row = []
    seen: set[str] = set()
    repeats: Counter[str] = Counter()
    for position, name in enumerate(names):
        limits.require_name(name)
        stem = name or f"column_{position}"
        new = stem
        while new in seen or (new != name and new in taken):
            repeats[stem] += 1
            new = f"{stem}_{repeats[stem] + 1}"
        if name and new != name:
            message = f"More than one column is named {quoted(name)}; the later one is now {quoted(new)}."
            reading.notices.append(Notice("duplicate-name", message, new))
        seen.add(new)
        result.append(new)
    return result


def named(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Return all columns of a format that declares them, under tidy and unique names."""
    reading.width = frame.shape[1]
    reading.kept_columns = list(range(reading.width))
    return frame.set_axis(unique_names([tidy(str(name)) for name in frame.columns], reading), axis=1)


def _texts(body: pd.DataFrame) -> Iterator[tuple[int, pa.Array | pa.ChunkedArray]]:
    """Yield each column of text, with its position."""
    for position, dtype in enumerate(body.dtypes):
        if dtype == "str":
            yield position, arrow_text(body[body.columns[position]])


def require_short_cells(body: pd.DataFrame) -> None:
    """Refuse a table with a huge cell, before anything looks into its cells."""
    for _, cells in _texts(body):
        sizes = np.asarray(pc.binary_length(cells))  # in bytes, of which a character has at least one
        for row in np.flatnonzero(sizes > limits.CELL_CHARACTERS):
            limits.require_cell(cells[row].as_py())


def _blank_cells(body: pd.DataFrame) -> np.ndarray:
    blank = body.isna().to_numpy(copy=True)
    for position, cells in _texts(body):
        is_empty = np.asarray(pc.binary_length(cells)) == 0
        is_space = np.asarray(pc.utf8_is_space(cells), dtype=bool)
        blank[:, position] |= is_empty | is_space
    return blank


def _repeated_headers(body: pd.DataFrame, names: Row) -> np.ndarray:
    """Flag the rows that repeat the header, as left behind when files are joined end to end."""
    named = [column for column, name in enumerate(names) if name]
    repeats = np.full(len(body), len(named) > 1)
    for column in named:
        if not repeats.any() or body[column].dtype != "str":
            return np.zeros(len(body), dtype=bool)
        repeats &= (body[column].str.strip() == names[column]).to_numpy()
    return repeats


def _comments(body: pd.DataFrame, blank: np.ndarray) -> np.ndarray:
    lone = ~blank[:, 0] & blank[:, 1:].all(axis=1)
    if body[0].dtype != "str" or not lone.any():
        return np.zeros(len(body), dtype=bool)
    marked = body[0].str.startswith("#").to_numpy()
    return lone & marked & (not (marked & ~lone).any())


def _has_row_names(body: pd.DataFrame, names: Row, blank: np.ndarray, like_r: bool) -> bool:
    """Return whether the first column holds row names, to which R's write.table gives no header cell.

    Rows that end in a separator are one cell longer too.
    """
    if not names or len(names) != body.shape[1] - 1:
        return False
    last_is_used = blank[:, -1].mean() < (1 if like_r else 0.5)
    return bool(last_is_used and body[0][~blank[:, 0]].is_unique)


def _note_overflow(body: pd.DataFrame, names: Row, blank: np.ndarray, reading: Reading) -> None:
    """Add a notice about cells beyond the header.

    A few cells to the right of the last name may have been pushed there by a separator inside a value.
    """
    named = [column for column, name in enumerate(names) if name]
    if reading.format != "text" or not named:
        return
    rows = np.flatnonzero(~blank[:, named[-1] + 1 :].all(axis=1))
    if 0 < len(rows) < len(body) / 2:
        cells = listed(map(as_label, body.iloc[rows[0]].dropna().tolist()[-3:]))
        message = (
            f"{counted(len(rows), 'row has', 'rows have')} a cell beyond the last named column; the first ends in "
            f"{cells}. If a value holds the separator, its row has shifted: put that value in quotation marks."
        )
        reading.notices.append(Notice("long-rows", message, serious=True))


def cut_out(
    body: pd.DataFrame, names: Row, options: ReadOptions, reading: Reading, like_r: bool = False
) -> pd.DataFrame:
    """Name the columns, and drop what is not data: empty rows and columns, repeated headers, comments and totals."""
    require_short_cells(body)
    rows = len(body)
    reading.width = body.shape[1]
    blank = _blank_cells(body)
    if blank.all():
        raise InputError(NO_ROWS)
    if _has_row_names(body, names, blank, like_r):
        names = ["", *names]
        reading.assumed.append("row names in the first column")
    names = [" ".join(unquoted(cell_at(names, column)).split()) for column in range(reading.width)]

    keep = np.ones(rows, dtype=bool)
    for what, found in (
        ("empty row", blank.all(axis=1)),
        ("repeated header row", _repeated_headers(body, names)),
        ("comment line", _comments(body, blank) & (not options.keep_footer)),
    ):
        if found.any():
            reading.left_out.append(counted(int(found.sum()), what))
            keep &= ~found
    if not keep.any():
        raise InputError(NO_ROWS)
    body = body if keep.all() else body[keep]
    if not options.keep_footer:
        body = without_footer(body, float(np.median((~blank[body.index[:300]]).sum(axis=1))), reading)
    if len(body) < rows:
        reading.dropped_rows = np.setdiff1d(np.arange(rows), body.index, assume_unique=True).tolist()

    blank = blank[body.index] if len(body) < rows else blank
    _note_overflow(body, names, blank, reading)
    empty = np.asarray(blank.all(axis=0))
    reading.kept_columns = [column for column, name in enumerate(names) if name or not empty[column]]
    if unused := reading.width - len(reading.kept_columns):
        reading.left_out.append(counted(unused, "empty column"))
        body = body[reading.kept_columns]
    columns = unique_names([names[column] for column in reading.kept_columns], reading)
    return body.set_axis(columns, axis=1).reset_index(drop=True)
