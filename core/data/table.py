"""A table as read, with the record of how it was read."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from pandas.api import types

from ..notices import InputError, Notice, look_up

KINDS = ("numeric", "categorical", "date", "text")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": " "}
ENCODINGS = (
    "utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman",
    "cp932", "gb18030", "big5", "cp949",
)  # fmt: skip


@dataclass(frozen=True)
class ReadOptions:
    """The user's overrides. None leaves a choice to the reader."""

    separator: str | None = None
    header: int | None = None  # 1-based row of the names; 0 for none
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    kinds: dict[str, str] = field(default_factory=dict)
    merge_labels: tuple[str, ...] = ()  # columns in which labels that differ only in spelling are one
    keep_footer: bool = False  # also keeps comment lines and a row of units

    def __post_init__(self) -> None:
        for kind in self.kinds.values():
            look_up(dict.fromkeys(KINDS), kind, "column type")
        if self.decimal not in (None, ".", ","):
            raise InputError("The decimal mark must be `.` or `,`.")
        if self.header is not None and self.header < 0:
            raise InputError("The header row counts from 1; give 0 for a file with no header.")


@dataclass(frozen=True)
class Conversion:
    """How one column's text became values, in enough detail for a script to repeat it."""

    kind: str
    decimal: str = "."
    decorated: bool = False  # thousands marks, units or unusual signs had to be removed
    unit: str = ""
    date_format: str = ""
    renamed: dict[str, str] = field(default_factory=dict)
    markers: tuple[str, ...] = ()  # the cells that were read as missing
    missing_values: tuple[float, ...] = ()  # numbers made missing after conversion, as infinite ones always are


@dataclass
class Reading:
    """Where the table lay in its file. Readers fill it in as they go."""

    format: str
    encoding: str = ""
    separator: str = ""
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    header: int = 0
    skipped: int = 0  # lines (rows, in a sheet) above the first row of data
    width: int = 0
    kept_columns: list[int] = field(default_factory=list)
    dropped_rows: list[int] = field(default_factory=list)  # counted from the first row of data
    decimal_marks: tuple[str, ...] = ()  # those without which some number in the file makes no sense
    parsed_decimal: str = "."  # the mark of the columns that pandas typed itself
    declared_dates: dict[str, str] = field(default_factory=dict)  # formats that the file gives for its columns
    conversions: dict[str, Conversion] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    def summary(self) -> str:
        left_out = f" Left out: {', '.join(self.left_out)}." if self.left_out else ""
        return f"Read as {', '.join(self.assumed)}.{left_out}"


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    name: str
    sha256: str
    reading: Reading

    @property
    def notices(self) -> list[Notice]:
        return self.reading.notices

    @property
    def kinds(self) -> dict[str, str]:
        return {name: conversion.kind for name, conversion in self.reading.conversions.items()}


def label_kind(distinct: int, filled: int) -> str:
    """Labels that hardly repeat are text: a model could only memorise them."""
    return "text" if (distinct > 30 and distinct > filled / 2) or distinct == filled >= 10 else "categorical"


def kind_of(column: pd.Series) -> str:
    if types.is_datetime64_any_dtype(column):
        return "date"
    if types.is_any_real_numeric_dtype(column):
        return "numeric"
    return label_kind(column.nunique(), column.count())


def as_label(value: Any) -> str:
    """12.0 and 12 are the same label."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e16 else str(value)


def as_labels(column: pd.Series) -> pd.Series:
    return column if column.dtype == "str" else column.astype(object).map(as_label, na_action="ignore").astype("str")
