"""Hold a table as read, with the record of how it was read."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from ..notices import InputError, Notice, look_up

_WIDE_COLUMNS = 500
KINDS = ("numeric", "categorical", "date", "text")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": " "}
ENCODINGS = (
    "utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman",
    "cp932", "gb18030", "big5", "cp949",
)  # fmt: skip


@dataclass(frozen=True)
class ReadOptions:
    """These are the user's choices for reading a file. None leaves a choice to the reader."""

    separator: str | None = None
    header: int | None = None  # 1-based row of the names; 0 for none
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    missing_in: dict[str, tuple[str, ...]] = field(default_factory=dict)  # further markers, for single columns
    kinds: dict[str, str] = field(default_factory=dict)
    merge_labels: tuple[str, ...] = ()  # columns in which labels that differ only in spelling are one
    keep_footer: bool = False  # also keeps comment lines and a row of units

    def __post_init__(self) -> None:
        """Refuse an unknown column type, decimal mark or header row."""
        for kind in self.kinds.values():
            look_up(dict.fromkeys(KINDS), kind, "column type")
        if self.decimal not in (None, ".", ","):
            raise InputError("The decimal mark must be `.` or `,`.")
        if self.header is not None and self.header < 0:
            raise InputError("The header row counts from 1; give 0 for a file with no header.")


@dataclass(frozen=True)
class Conversion:
    """A conversion says how one column's text became values, in enough detail for a script to repeat it."""

    kind: str
    decimal: str = "."
    decorated: bool = False  # thousands marks, units or unusual signs had to be removed
    unit: str = ""
    date_format: str = ""  # a format of `pd.to_datetime`, or one of PERIODS
    renamed: dict[str, str] = field(default_factory=dict)
    markers: tuple[str, ...] = ()  # the cells that were read as missing
    missing_values: tuple[float, ...] = ()  # numbers made missing after conversion, as infinite ones always are
    multiples: bool = False  # a closing k, M or B stood for thousands, millions or billions
    doubts: dict[str, tuple[str, ...]] = field(default_factory=dict)  # cells to ask about in a target, by notice


@dataclass
class Reading:
    """A reading records where the table lay in its file. Readers fill it in as they go."""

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
    declared_kinds: dict[str, str] = field(default_factory=dict)  # and types
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of the labels of ordered categories
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # that took the place of their codes
    target: str = ""  # the column that the file marks as the one to predict
    set_aside: tuple[str, ...] = ()  # columns that are no features unless they are asked for
    packing: tuple[str, ...] = ()  # the modules that unpack the file, the outermost first
    member: str = ""  # of a zip archive
    conversions: dict[str, Conversion] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    weight: str = ""  # the column that the file marks as the weights of its rows

    def summary(self) -> str:
        """Return one line on what was assumed and what was left out."""
        left_out = f" Left out: {', '.join(self.left_out)}." if self.left_out else ""
        return f"Read as {', '.join(self.assumed)}.{left_out}"


@dataclass(frozen=True, eq=False)
class Table:
    """A table holds typed columns, and names the file that they came from."""

    frame: pd.DataFrame
    name: str
    sha256: str
    reading: Reading

    @property
    def notices(self) -> list[Notice]:
        """Return the notices that reading raised."""
        return self.reading.notices

    @property
    def kinds(self) -> dict[str, str]:
        """Return each column's type, which is one of KINDS."""
        return {name: conversion.kind for name, conversion in self.reading.conversions.items()}


def label_kind(distinct: int, filled: int) -> str:
    """Return "categorical", or "text" for labels that hardly repeat: a model could only memorise those."""
    if distinct > max(30, filled / 2) or distinct == filled >= 10:
        return "text"
    return "categorical"


def in_blocks(frame: pd.DataFrame) -> pd.DataFrame:
    """Copy a wide table, so that all columns of one type lie in one array. That makes each later step quick."""
    if frame.shape[1] > _WIDE_COLUMNS:
        return frame.copy()
    return frame


def is_numeric(column: pd.Series) -> bool:
    """Return whether a column holds amounts. Unlike `kind_of`, this never counts its labels."""
    return column.dtype.kind in "iuf"


def is_date(column: pd.Series) -> bool:
    """Return whether a column holds dates."""
    return column.dtype.kind == "M"


def arrow_text(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    """Return a column of text as Arrow holds it. Each step in pandas has a fixed cost, which a wide table feels."""
    return pa.array(column.array)


def kind_of(column: pd.Series) -> str:
    """Return a column's type, which is one of KINDS."""
    if is_date(column):
        return "date"
    if is_numeric(column):
        return "numeric"
    return label_kind(column.nunique(), column.count())


def as_label(value: Any) -> str:
    """Return a value as a label, so that 12.0 and 12 are the same."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def as_labels(column: pd.Series) -> pd.Series:
    """Return a column as text, in which missing values stay missing."""
    if column.dtype == "str":
        return column
    return column.astype(object).map(as_label, na_action="ignore").astype("str")
