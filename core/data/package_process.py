"""The program that opens the files of SPSS, Stata, SAS and R. See `apart`.

Scripts hold the source of its public functions, so those use nothing else of this file.
"""

import io
import pickle
import sys
import warnings

import pandas as pd
import pyreadstat
import rdata


def with_labels(codes: pd.Series, labels: dict) -> pd.Series:
    """If every code has a value label: the labels, in the order of their codes."""
    used = sorted(codes.dropna().unique())
    if not used or not all(code in labels for code in used):
        return codes
    order = list(dict.fromkeys(labels[code] for code in used))
    return codes.map(labels).astype(pd.CategoricalDtype(order, ordered=True))


def read_stat(data: bytes, ending: str) -> tuple:
    """The table, with its declared missing values missing, and each column's value labels."""
    table, about = getattr(pyreadstat, f"read_{ending}")(io.BytesIO(data), dates_as_pandas_datetime=True)
    return table, about.variable_value_labels


def read_r(data: bytes) -> tuple:
    """The file's one data frame, or None. Factors carry their own labels."""
    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s"),
        "haven_labelled": lambda codes, about: (
            with_labels(pd.Series(codes), dict(zip(about["labels"].values, about["labels"].indexes["dim_0"]))).array
        ),
    }
    with warnings.catch_warnings(action="ignore"):  # about classes that it reads as their parents, such as tibbles
        found = rdata.read_rds(io.BytesIO(data), constructor_dict=classes)
    objects = found.values() if data.startswith(b"RDX") else [found]  # an .RData file holds objects by name
    tables = [each for each in objects if isinstance(each, pd.DataFrame)]
    return (tables[0] if len(tables) == 1 else None), {}


def _answer(data: bytes, ending: str, as_codes: list[str]) -> dict:
    try:
        table, labels = read_r(data) if ending == "rds" else read_stat(data, ending)
    except MemoryError:
        return {"fault": "memory"}
    except Exception as error:  # rdata has no error of its own
        return {"fault": "damage", "reason": str(error)}
    for name in labels.keys() - as_codes:
        table[name] = with_labels(table[name], labels[name])
    return {"table": table, "labels": labels}


if __name__ == "__main__":
    pickle.dump(_answer(**pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
