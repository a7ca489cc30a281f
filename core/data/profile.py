"""A caller's DataFrame made safe to work on, and a description of its columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from .. import limits
from ..notices import InputError, listed
from .problem import Problem
from .roles import unfit_columns
from .table import Table, as_labels, kind_of

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def _is_plain(dtype: Any) -> bool:
    return dtype == "str" or (isinstance(dtype, np.dtype) and dtype.kind in "iufM" and dtype != np.float16)


def plain_column(column: pd.Series) -> pd.Series:
    """NumPy numbers, dates with no time zone, or text."""
    if _is_plain(column.dtype):
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        return as_labels(column)
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    content = types.infer_dtype(column.dropna())
    if content in _NUMBERS:
        return pd.Series(column.astype(object).where(column.notna(), np.nan), dtype=float)
    if content in ("datetime", "datetime64", "date"):
        return pd.to_datetime(column, utc=True, errors="coerce").dt.tz_localize(None)
    return as_labels(column)


def as_frame(data: pd.DataFrame | Table) -> pd.DataFrame:
    """Text names, rows numbered from 0 and plain column types. The caller's frame is not changed."""
    if isinstance(data, Table):
        return data.frame
    if not isinstance(data, pd.DataFrame):
        raise InputError(
            f"The data must be a pandas DataFrame, not a {type(data).__name__}. Use read_table for a file."
        )
    limits.require_shape(*data.shape)
    if data.shape[1] < 2:
        raise InputError("The table needs at least two columns: a target and a feature.")
    if data.empty:
        raise InputError("The table has no rows. Pass one with rows in it.")
    names = pd.Index([" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in data])
    if names.has_duplicates:
        repeated = listed(names[names.duplicated()].unique())
        raise InputError(f"More than one column is named {repeated}. Give each column its own name.")
    frame = data.set_axis(names, axis=1).reset_index(drop=True)
    if all(map(_is_plain, set(frame.dtypes))):
        return frame
    return pd.DataFrame({name: plain_column(frame[name]) for name in names}, copy=False)


def describe_columns(
    frame: pd.DataFrame, problem: Problem | None, kinds: Mapping[str, str] | None = None
) -> list[dict[str, Any]]:
    """With no problem yet, every column that would do as a feature is called one."""
    if problem is None:
        unfit = unfit_columns(frame)
        roles = {name: "feature" for name in frame if name not in unfit}
    else:
        spec = problem.spec
        named = ((spec.group, "group"), (spec.time, "time"), (spec.target, "target"))
        roles = dict.fromkeys(problem.features, "feature") | {name: role for name, role in named if name}
    return [
        {
            "name": name,
            "kind": (kinds or {}).get(name) or kind_of(frame[name]),
            "missing": int(missing),
            "role": roles.get(name, "ignored"),
        }
        for name, missing in frame.isna().sum().items()
    ]
