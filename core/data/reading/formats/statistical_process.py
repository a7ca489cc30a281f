"""This program opens the files of SPSS, Stata, SAS and R, in a process of its own; see `isolation`.

Scripts hold the source of its public functions, so those use only one another.
"""

import io
import pickle
import re
import sys
import warnings
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat
import rdata


def with_labels(codes: pd.Series, labels: dict) -> pd.Series:
    """Return the value labels in the order of their codes, if every code has one."""
    used = sorted(codes.dropna().unique())
    if not used or not all(code in labels for code in used):
        return codes
    order = list(dict.fromkeys(labels[code] for code in used))
    return codes.map(labels).astype(pd.CategoricalDtype(order, ordered=True))


def stata_dates(counts: pd.Series, form: str) -> pd.Series:
    """Turn Stata's counts into dates. They run from 1960, in the unit that the start of a display format names."""
    unit = re.sub(r"%-?(d|t.).*", r"\1", form)
    start = pd.Timestamp("1960")
    if unit in ("tc", "tC"):
        return start + pd.to_timedelta(counts.round(), unit="ms")
    if unit in ("d", "td"):
        return start + pd.to_timedelta(counts // 1, unit="D")
    in_a_year = {"tw": 52, "tm": 12, "tq": 4, "th": 2, "ty": 1}.get(unit)
    if in_a_year is None:
        return counts
    years, steps = divmod(counts // 1, in_a_year)
    parts = {"year": years + 1960 * (unit != "ty"), "month": 1 + steps * (12 // in_a_year), "day": 1}
    first = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    return first + pd.to_timedelta(7 * steps * (unit == "tw"), unit="D")


def with_dates(counts: pd.Series, form: str, ending: str) -> pd.Series:
    """Return a column as dates if its display format shows dates. A time of day or a duration stays a number."""
    if ending == "dta":
        return stata_dates(counts, form)
    form = form.upper()
    if ending in ("sav", "por"):
        is_date = re.match("[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR", form)
        return pd.to_datetime((counts - 12_219_379_200).round(), unit="s") if is_date else counts  # from 1582
    if re.match("DATETIME|DATEAMPM|MDYAMPM|NLDATM|DT|([BE]|IS)8601D[NTXZ]", form):
        return pd.to_datetime(counts.round(), unit="s", origin="1960")
    if re.match(
        "DATE|DDMMYY|MMDDYY|MMYY|MONYY|YY|YEAR|JULIAN|WEEK(DAT|[UVW])|WORDDAT|NLDATE|EURDF|([BE]|IS)8601DA", form
    ):
        return pd.to_datetime(counts // 1, unit="D", origin="1960")
    return counts


def read_stat(data: bytes, ending: str, **options: str) -> tuple:
    """Return the table, with its declared missing values missing, and each column's value labels."""
    read = getattr(pyreadstat, f"read_{ending}")
    table, about = read(io.BytesIO(data), disable_datetime_conversion=True, **options)
    for name, form in about.original_variable_types.items():
        if form and about.readstat_variable_types[name] != "string":
            table[name] = with_dates(pd.to_numeric(table[name]), form, ending)
    table.attrs["encoding"] = about.file_encoding
    return table, about.variable_value_labels


def r_column(values: Any) -> pd.Series:
    """Return an R vector, with its NA missing. Its names and its times, if it has any, are dropped."""
    if isinstance(values, pd.Series):
        return values.reset_index(drop=True)
    if isinstance(values, list | dict):  # a list in each row
        return pd.Series([str(each) for each in (values.values() if isinstance(values, dict) else values)])
    if isinstance(values, np.ma.MaskedArray):
        return pd.Series(values.data).convert_dtypes().mask(np.ma.getmaskarray(values))
    return pd.Series(values if isinstance(values, pd.Categorical) else np.asarray(values))


def r_frame(columns: Any, about: dict) -> pd.DataFrame:
    """Convert an R data frame.

    A matrix or a data frame inside it gives a column for each of its own, as in `write.csv`.
    """
    found = {}
    for name, values in columns.items() if isinstance(columns, dict) else enumerate(columns):
        if getattr(values, "ndim", 1) == 1:
            found[name] = r_column(values)
            continue
        inner = values.to_pandas() if hasattr(values, "dims") else pd.DataFrame(values)
        for part, column in inner.items():
            suffix = part if isinstance(part, str) else part + 1
            found[f"{name}.{suffix}" if inner.shape[1] > 1 else name] = r_column(column)
    table = pd.DataFrame({name: column.array for name, column in found.items()})
    table.attrs["labels"] = {name: column.attrs["labels"] for name, column in found.items() if column.attrs}
    table.attrs["names"] = list(about.get("names", []))
    return table


def r_labelled(codes: Any, about: dict) -> pd.Series:
    """Return a column of haven's without its declared missing values. Its value labels travel with it."""
    column = r_column(codes)
    column = column.mask(column.isin(list(about.get("na_values", []))))
    if "na_range" in about:
        column = column.mask(column.between(*about["na_range"]).fillna(False))
    labels = about.get("labels", ())
    if hasattr(labels, "indexes"):  # rdata keeps the names of numbers only
        column.attrs["labels"] = dict(zip(labels.values.tolist(), labels.indexes["dim_0"]))
    return column


def r_factor(codes: Any, about: dict) -> pd.Categorical:
    """Convert an R factor. `addNA` makes NA a level, whose rows are missing all the same."""
    levels = dict(enumerate(about["levels"].tolist(), start=1))
    known = dict.fromkeys(level for level in levels.values() if level is not None)
    return pd.Categorical(r_column(codes).map(levels), list(known), ordered="ordered" in about["class"])


def read_r(data: bytes) -> dict:
    """Return the file's objects by name. No code in it is run."""

    def moments(unit: str) -> Any:
        return lambda counts, _: pd.to_datetime(finite(counts), unit=unit)

    def finite(counts: Any) -> pd.Series:
        return r_column(counts).astype(float).replace([np.inf, -np.inf], np.nan)

    def months(years: Any, _: dict) -> pd.Series:
        return stata_dates((12 * (finite(years) - 1960)).round(), "%tm")

    def clock_times(parts: dict, _: dict) -> pd.Series:
        names = {"year": "year", "mon": "month", "mday": "day", "hour": "hour", "min": "minute", "sec": "second"}
        fields = pd.DataFrame({name: finite(parts[part]) for part, name in names.items()})
        return pd.to_datetime(fields.assign(year=fields.year + 1900, month=fields.month + 1), errors="coerce")

    def long_numbers(bits: Any, _: dict) -> pd.Series:
        whole = np.asarray(bits, dtype=float).view(np.int64)  # bit64 keeps them in the bits of floats
        return pd.Series(whole, dtype="Int64").mask(whole == np.iinfo(np.int64).min)

    classes: dict = {
        "data.frame": r_frame, "factor": r_factor, "haven_labelled": r_labelled, "integer64": long_numbers,
        "Date": moments("D"), "POSIXct": moments("s"), "POSIXlt": clock_times, "yearmon": months, "yearqtr": months,
    }  # fmt: skip
    with warnings.catch_warnings(action="ignore"):  # about classes that it reads as their parents, such as tibbles
        found = rdata.read_rds(io.BytesIO(data), constructor_dict=classes)
    return found if isinstance(found, dict) else {"": found}


def _from_r(data: bytes) -> dict:
    objects = read_r(data)
    tables = {str(name): each for name, each in objects.items() if isinstance(each, pd.DataFrame)}
    # A list in an .rds file, such as a fitted model, may hold a data frame without being one.
    if len(tables) != 1 or not (data.startswith(b"RDX") or "" in tables):
        return {"tables": list(tables), "objects": list(map(str, objects))}
    [table] = tables.values()
    about, table.attrs = table.attrs, {}
    repeated = [str(name) for name, count in Counter(about["names"]).items() if count > 1]
    return {"table": table, "labels": about["labels"], "repeated": repeated}


def _from_stat(data: bytes, ending: str, options: dict[str, str]) -> dict:
    table, labels = read_stat(data, ending, **options)
    return {"table": table, "labels": labels, "encoding": table.attrs.pop("encoding")}


def _answer(data: bytes, ending: str, as_codes: list[str], options: dict[str, str]) -> dict:
    try:
        answer = _from_r(data) if ending == "rds" else _from_stat(data, ending, options)
    except MemoryError:
        return {"fault": "memory"}
    except Exception as error:  # rdata has no error of its own
        is_encoding = isinstance(error, UnicodeError) or re.search("encoding|character set", str(error))
        return {"fault": "encoding" if is_encoding else "damage", "reason": str(error)}
    for name in answer.get("labels", {}).keys() - as_codes:
        answer["table"][name] = with_labels(answer["table"][name], answer["labels"][name])
    return answer


if __name__ == "__main__":
    pickle.dump(_answer(**pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
