"""The part of a script that reads the user's file as Foldwise read it."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from inspect import getsource
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from ...data.columns.kinds.dates import FIRST_SHORT_YEAR, ZONE
from ...data.columns.kinds.numbers import MULTIPLE, MULTIPLES
from ...data.columns.kinds.periods import PERIODS, period_starts
from ...data.problem import Problem
from ...data.reading.formats.declared import ARFF_REPAIRS, plain_arff_line, with_text_gaps
from ...data.reading.formats.parquet import as_written
from ...data.reading.formats.statistical import PACKAGES, package_options
from ...data.reading.formats.workbook import MERGED
from ...data.reading.frames import with_long_numbers
from ...data.table import Conversion, Table, as_labels
from .source_code import call, literal, render, wrapped

_CHECKED_BYTES = 20_000_000  # a larger file is not read a second time just to shorten its script


def _used_columns(table: Table, problem: Problem) -> list[str]:
    spec = problem.spec
    wanted = {spec.target, spec.group, spec.time, *problem.features, *problem.given_names}
    return [name for name in table.frame.columns if name in wanted]


def _same(read: pd.Series, ours: pd.Series) -> bool:
    if ours.dtype.kind in "iuf":
        return read.dtype.kind in "iuf" and np.allclose(read, ours, rtol=1e-14, atol=0, equal_nan=True)
    return read.dtype in ("str", bool) and as_labels(read).equals(ours)


def _plain_options(table: Table, names: list[str], source: bytes | None) -> dict[str, Any] | None:
    """Arguments with which read_csv alone gives the same columns, found by trying them on the file."""
    reading = table.reading
    if source is None or reading.format != "text" or reading.packing or len(source) > _CHECKED_BYTES:
        return None
    usual = {"sep": ",", "encoding": "utf_8", "decimal": "."}
    found = {"sep": reading.separator, "encoding": reading.encoding, "decimal": reading.parsed_decimal}
    options: dict[str, Any] = {name: value for name, value in found.items() if value != usual[name]}
    markers = sorted({marker for name in names for marker in reading.conversions[name].markers} | {"", "NA"})
    for attempt in (options, options | {"keep_default_na": False, "na_values": markers}):
        try:
            frame = pd.read_csv(io.BytesIO(source), low_memory=False, **attempt)
        except ValueError:
            return None
        if len(frame) == len(table.frame) and all(
            name in frame and _same(frame[name], table.frame[name]) for name in names
        ):
            # In pieces, pandas may type the top of a long column differently from its end.
            if frame.size > 200_000:
                return attempt | {"low_memory": False}
            return attempt
    return None


def _converter(conversion: Conversion, column: pd.Series, markers: set[str]) -> str:
    if conversion.date_format in PERIODS:
        pattern = literal(PERIODS[conversion.date_format])
        return f"period_starts(table[name].str.strip(\"'\"), {pattern}).dt.tz_localize('UTC')"
    if conversion.kind == "date":
        return call("dates", "table[name]", format=conversion.date_format or "ISO8601")
    if conversion.kind == "numeric":
        given: dict[str, Any] = {
            "decimal": conversion.decimal.replace(".", ""),
            "unit": conversion.unit,
            "multiples": MULTIPLES if conversion.multiples else None,
            "missing": [*conversion.missing_values, *(cell for cell in conversion.markers if re.search(r"\d", cell))],
        }
        name = "amounts" if conversion.decorated else "numbers"
    else:
        kept = markers & {*column.dropna().unique(), *conversion.renamed}
        name = "labels"
        given = {"missing": sorted(markers - kept) if kept else None, "renamed": conversion.renamed}
    return call(name, "table[name]", indent=4, **{key: value for key, value in given.items() if value})


def _stretches(positions: list[int]) -> str:
    runs = ([row for _, row in run] for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]))
    return wrapped("[", (f"*range({run[0]}, {run[-1] + 1})" if len(run) > 1 else str(run[0]) for run in runs), "]")


def _readers(format_name: str) -> list[Callable[..., Any]]:
    if format_name == "arff":
        return [plain_arff_line, with_text_gaps]
    if format_name == "parquet":
        return [with_long_numbers, as_written]
    if format_name not in PACKAGES:
        return []
    from ...data.reading.formats import statistical_process as package

    shared: list[Callable[..., Any]] = [package.with_labels, package.stata_dates]
    if format_name == "rds":
        return [*shared, package.r_column, package.r_frame, package.r_labelled, package.r_factor, package.read_r]
    return [*shared, package.with_dates, package.read_stat]


def _functions(format_name: str, conversions: Iterable[Conversion]) -> list[str]:
    """The source of those that Foldwise itself reads this format and these columns with."""
    functions = _readers(format_name)
    if any(how.date_format in PERIODS for how in conversions):
        functions.append(period_starts)
    # A script does not import `Any`.
    return [getsource(function).replace(": Any", "").replace(" -> Any", "") for function in functions]


def reading_code(table: Table, problem: Problem, path: str, source: bytes | None) -> str:
    """Code that leaves the columns in use in `table`, with one row for each row of the table as read."""
    reading = table.reading
    names = _used_columns(table, problem)
    if (options := _plain_options(table, names, source)) is not None:
        return f"table = {call('pd.read_csv', literal(path), **options)}\n"
    conversions = {name: reading.conversions[name] for name in names}
    markers = {""}.union(*(how.markers for how in conversions.values() if how.kind not in ("numeric", "date")))
    converted = defaultdict(list)
    for name, conversion in conversions.items():
        converted[_converter(conversion, table.frame[name], markers)].append(name)
    positions = dict(zip(table.frame.columns, reading.kept_columns))
    return render(
        "read.py.jinja", path=path, reading=reading, columns={positions[name]: name for name in names},
        converted=converted, helpers={code.split("(")[0] for code in converted}, markers=sorted(markers),
        dropped=_stretches(reading.dropped_rows), arff_repairs=ARFF_REPAIRS, zone=ZONE,
        first_short_year=FIRST_SHORT_YEAR, merged=MERGED in reading.assumed,
        multiple=MULTIPLE, functions=_functions(reading.format, conversions.values()),
        stat_options=package_options(reading.format, reading.encoding), is_package=reading.format in PACKAGES,
        labelled=[positions[name] for name in names if name in reading.orders],
        with_commas=[positions[name] for name, how in conversions.items() if how.decimal == ","],
    )  # fmt: skip
