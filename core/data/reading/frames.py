"""Read a caller's DataFrame as a file with the same cells would be read. The frame itself is never changed."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from ... import limits
from ...notices import InputError, listed
from ..columns.kinds.assignment import type_columns
from ..columns.kinds.cells import tidy
from ..columns.kinds.numbering import exceeds_floats
from ..table import Reading, ReadOptions, Table, as_label, as_labels

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def with_long_numbers(frame: pd.DataFrame, table: Any) -> pd.DataFrame:
    """Give whole numbers that are too long for a float their digits back. Arrow makes floats of any with gaps."""
    for name, column in zip(table.column_names, table.columns):
        is_lossy = column.null_count and str(column.type) in ("int64", "uint64")
        if is_lossy and list(frame).count(name) == 1 and frame[name].abs().max() >= 2**53:
            frame[name] = pd.array(column.to_pylist(), dtype="Int64" if str(column.type) == "int64" else "UInt64")
    return frame


def in_pandas(data: Any) -> Any:
    """Return a table of Arrow, Polars or any library that speaks Arrow, as a DataFrame. All else stays as it is."""
    is_table = hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema")
    if not is_table or isinstance(data, pd.DataFrame):
        return data
    table = pa.table(data)
    return with_long_numbers(table.to_pandas(), table)


def _is_plain(dtype: Any) -> bool:
    return dtype == "str" or (isinstance(dtype, np.dtype) and dtype.kind in "iufM" and dtype != np.float16)


def _has_long_numbers(values: pd.Series, content: str) -> bool:
    is_whole = content == "integer" or (
        content == "decimal" and all(str(value).lstrip("-").isdigit() for value in values)
    )
    return is_whole and exceeds_floats(values)


def _plain_column(column: pd.Series, reading: Reading) -> pd.Series:
    if _is_plain(column.dtype):
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        reading.declared_kinds[str(column.name)] = "categorical"
        if column.dtype.ordered:
            order = (tidy(as_label(label)) for label in column.dtype.categories.tolist())
            reading.orders[str(column.name)] = tuple(dict.fromkeys(order))
        return as_labels(column)
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    content = types.infer_dtype(column.dropna())
    if content in _NUMBERS and _has_long_numbers(column.dropna(), content):
        return as_labels(column)  # and from there typed like the same digits in a file
    if content in _NUMBERS:
        return pd.Series(column.astype(object).where(column.notna(), np.nan), dtype=float)
    if content in ("datetime", "datetime64", "date"):
        return pd.to_datetime(column, utc=True, errors="coerce").dt.tz_localize(None)
    return as_labels(column)


def plain_frame(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Return a frame of NumPy numbers, dates with no time zone, or text, with its rows numbered from 0.

    `reading` keeps the categories.
    """
    frame = frame.reset_index(drop=True)
    if all(map(_is_plain, set(frame.dtypes))):
        return frame
    return pd.DataFrame({name: _plain_column(frame[name], reading) for name in frame}, copy=False)


def _as_text(name: Any) -> str:
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def _names(data: pd.DataFrame) -> pd.Index:
    names = pd.Index(map(_as_text, data.columns))
    if names.has_duplicates:
        repeated = listed(names[names.duplicated()].unique())
        raise InputError(f"More than one column is named {repeated}. Give each column its own name.")
    tidied = names.map(tidy)
    return names if tidied.has_duplicates else tidied


def _with_named_dates(data: pd.DataFrame) -> pd.DataFrame:
    is_unnamed_dates = isinstance(data.index, pd.DatetimeIndex | pd.PeriodIndex) and data.index.name is None
    return data.rename_axis("index") if is_unnamed_dates else data


def index_names(data: Any) -> list[str]:
    """Return the named levels of a DataFrame's index, which can then be the group or the time.

    Dates are called `index`.
    """
    if not isinstance(data, pd.DataFrame):
        return []
    data = _with_named_dates(data)
    levels = [name for name in data.index.names if isinstance(name, str) and data.index.names.count(name) == 1]
    taken = {tidy(_as_text(name)) for name in data.columns} if levels else set()
    return [name for name in levels if tidy(name) not in taken]


def with_index(data: Any) -> Any:
    """Return a DataFrame with the named levels of its index as its last columns."""
    if not (levels := index_names(data)):
        return data
    index = _with_named_dates(data).index
    return data.assign(**{name: index.get_level_values(name) for name in levels})


def untyped_table(data: Any, name: str = "data") -> Table:
    """Return a table whose text stays text, so that a second table can be typed like the first."""
    if not isinstance(data, pd.DataFrame):
        raise InputError(
            f"The data must be a table of pandas, Polars or Arrow, not a {type(data).__name__}. "
            "Make a DataFrame of it or, for a file, give its path to read_table."
        )
    limits.require_shape(*data.shape)
    if data.shape[1] < 2:
        raise InputError("The table needs at least two columns: a target and a feature.")
    if data.empty:
        raise InputError("The table has no rows. Pass one with rows in it.")
    reading = Reading("frame", assumed=["a table in memory"])
    return Table(plain_frame(data.set_axis(_names(data), axis=1), reading), name, "", reading)


def read_frame(data: Any, options: ReadOptions, index: list[str]) -> Table:
    """Type and check a DataFrame as a file is. The columns that came from its `index` are no features unless named."""
    table = untyped_table(data)
    table.reading.set_aside = tuple(map(tidy, index))
    return Table(type_columns(table.frame, options, table.reading), table.name, "", table.reading)
