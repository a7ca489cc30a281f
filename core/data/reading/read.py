"""Turn a file into a table: recognise the format by its content, and hand it to its reader."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from ... import limits
from ...notices import InputError, quoted, refuses_unknown_options
from ..columns.kinds.assignment import type_columns
from ..table import Reading, ReadOptions, Table
from .compressed import unpacked
from .formats.catalogue import FORMATS, format_of
from .frames import in_pandas, index_names, read_frame, with_index
from .refusals import Damaged, OutOfMemory


def takes_options(data: bytes, name: str) -> bool:
    """Return whether a file that was refused might be read with another separator, encoding or header row."""
    try:
        _require_size(len(data), name)
        data = unpacked(data, Reading(""))
        return bool(data.strip()) and FORMATS[format_of(data, name)].takes_options
    except InputError:
        return False


def _require_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(
            f"{quoted(name)} is {size / limits.MB:,.0f} MB; the limit is {limits.FILE_BYTES // limits.MB} MB. "
            "Save a part of it and use that."
        )


def _require_table(raw: pd.DataFrame, name: str, as_new_rows: bool) -> None:
    limits.require_shape(*raw.shape)
    if raw.empty:
        raise InputError(f"{quoted(name)} has a header but no rows of data. Choose a file with rows in it.")
    if raw.shape[1] < 2 and not as_new_rows:
        raise InputError(
            f"{quoted(name)} has only one column, and a model needs a target and at least one feature. "
            "If the file has more columns, choose its separator."
        )


def _read(data: bytes, name: str, options: ReadOptions, reading: Reading, as_new_rows: bool) -> pd.DataFrame:
    data = unpacked(data, reading)
    if not data or data.isspace():
        raise InputError(f"{quoted(name)} is empty. Choose a file with a table in it.")
    reading.format = format_of(data, reading.member or name)
    raw = FORMATS[reading.format].read(data, options, reading)
    if reading.member:
        reading.assumed.append(f"from {quoted(reading.member)} in the archive")
    _require_table(raw, name, as_new_rows)
    if as_new_rows:
        if reading.format == "text":
            return raw
        options = replace(options, kinds={column: kind for column, kind in options.kinds.items() if column in raw})
    return type_columns(raw, options, reading)


def read_bytes(data: bytes, name: str, options: ReadOptions, as_new_rows: bool = False) -> Table:
    """Read a file's content. `name` is what messages call the file.

    New rows for a fitted model may have a single column. They are too few to guess types from, so text stays untyped.
    """
    _require_size(len(data), name)
    reading = Reading("")
    try:
        frame = _read(data, name, options, reading, as_new_rows)
    except Damaged as error:
        raise InputError(
            f"{quoted(name)} is damaged: {error}. Download or save it again, and use that copy."
        ) from error
    except MemoryError as error:
        raise OutOfMemory(
            f"The machine ran out of memory while reading {quoted(name)}. Free some memory, or use a part of the table."
        ) from error
    return Table(frame, name, hashlib.sha256(data).hexdigest(), reading)


def content_of(path: Path) -> bytes:
    """Return a file's bytes, and refuse one that is too large or cannot be opened."""
    try:
        _require_size(path.stat().st_size, path.name)
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as error:
        raise InputError(f"{quoted(path)} cannot be opened: {error.strerror}. Check the path.") from None


def _texts(values: Any) -> tuple[str, ...]:
    """Return one value, or several, as a tuple of texts."""
    if is_list_like(values):
        return tuple(map(str, values))
    return (str(values),)


@refuses_unknown_options
def read_table(
    source: Any,
    *,
    separator: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    day_first: bool | None = None,
    missing: Any = (),
    missing_in: Mapping[str, Any] | None = None,
    kinds: Mapping[str, str] | None = None,
    merge_labels: Sequence[str] = (),
    keep_footer: bool = False,
) -> Table:
    """Read a table, and give each column a type.

    The format is recognised by the file's content: delimited text, Excel, OpenDocument, ARFF, Parquet, SPSS, Stata,
    SAS or R, compressed or not. An option that is None is worked out from the file.

    Parameters
    ----------
    source : str, path, bytes, file or DataFrame
        A file's path, its content, an open file, or a table of pandas, Polars or Arrow.
    separator : str, default=None
        What stands between the cells of a text file: one character, or "comma", "semicolon", "tab", "pipe" or "spaces".
    header : int, default=None
        The row that holds the columns' names, counted from 1. Give 0 if there is none.
    decimal : {".", ","}, default=None
        The decimal mark.
    encoding : str, default=None
        The encoding of the file's text, such as "cp1252".
    sheet : str, default=None
        The name of the workbook's sheet to read. None takes the first that holds a table.
    day_first : bool, default=None
        Whether 01/02/2024 is the first of February.
    missing : str, number, list or dict, default=()
        Further markers of a missing value, such as `[-200]`. A dictionary gives them by column, as `missing_in` does.
    missing_in : dict, default=None
        Further markers of a missing value in single columns, as in `{"trust": [98, 99]}`.
    kinds : dict, default=None
        The types of single columns, as in `{"zip": "categorical"}`: "numeric", "categorical", "date" or "text".
    merge_labels : list of str, default=()
        The columns in which labels that differ only in case or spacing become one, also where case could matter.
    keep_footer : bool, default=False
        Whether to keep closing lines such as a total, comment lines and a row of units.

    Returns
    -------
    Table
        Its `frame` is a pandas DataFrame, `kinds` gives each column's type, and `reading.summary()` says what was
        assumed. `evaluate`, `tune`, `compare` and `score` take it as it is.

    Raises
    ------
    InputError
        If the input cannot be used. The message names the cause and the remedy.

    Examples
    --------
    >>> from foldwise import read_table
    >>> content = b"town;rain\\nOslo;1,5\\nRome;-99\\nLima;0,25\\n"
    >>> table = read_table(content, missing=[-99])
    >>> table.frame
       town  rain
    0  Oslo  1.50
    1  Rome   NaN
    2  Lima  0.25
    >>> table.kinds
    {'town': 'categorical', 'rain': 'numeric'}
    """
    by_column = dict(missing_in or {})
    if isinstance(missing, Mapping):
        by_column |= missing
        missing = ()
    options = ReadOptions(
        separator=separator,
        header=header,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        day_first=day_first,
        missing=_texts(missing),
        missing_in={name: _texts(markers) for name, markers in by_column.items()},
        kinds=dict(kinds or {}),
        merge_labels=_texts(merge_labels),
        keep_footer=keep_footer,
    )
    return _read_source(source, options)


def _read_source(source: Any, options: ReadOptions) -> Table:
    if isinstance(source, bytes):
        return read_bytes(source, "data", options)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        return read_bytes(content_of(path), path.name, options)
    if isinstance(source, pd.DataFrame) or not hasattr(source, "read"):
        source = in_pandas(source)
        return read_frame(with_index(source), options, index_names(source))
    name = Path(str(getattr(source, "name", "data"))).name
    content = source.read(limits.FILE_BYTES + 1)
    if isinstance(content, str):
        return read_bytes(content.encode(), name, replace(options, encoding=None))  # whoever opened it has decoded it
    return read_bytes(content, name, options)
