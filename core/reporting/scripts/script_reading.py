"""Writes the part of a script that reads the user's file as Foldwise read it."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.columns.kinds.periods import PERIODS
from ...data.dataset import Source
from ...data.problem import Problem
from ...data.reading.formats.statistical import PACKAGES, package_options
from ...data.reading.formats.workbook import MERGED
from ...data.table import Conversion, Reading, Table, as_labels
from .linking import Parts, defined_in
from .parts import reading as readers
from .source_code import call, lines, literal, wrapped

_CHECKED_BYTES = 20_000_000  # a larger file is not read a second time just to shorten its script


def _used_columns(table: Table, problem: Problem) -> list[str]:
    spec = problem.spec
    wanted = {*spec.role_columns, *problem.features, *problem.given_names}
    return [name for name in table.frame.columns if name in wanted]


def _same(read: pd.Series, ours: pd.Series) -> bool:
    if ours.dtype.kind in "iuf":
        return read.dtype.kind in "iuf" and np.allclose(read, ours, rtol=1e-14, atol=0, equal_nan=True)
    return read.dtype in ("str", bool) and as_labels(read).equals(ours)


def _plain_options(table: Table, names: list[str], source: bytes | None) -> dict[str, Any] | None:
    """Return arguments with which read_csv alone gives the same columns, found by trying them on the file."""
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
    """Return the call that gives a column of text its type."""
    if conversion.date_format in PERIODS:
        return call("periods", "table[name]", pattern=PERIODS[conversion.date_format])
    if conversion.kind == "date":
        return call("dates", "table[name]", format=conversion.date_format or "ISO8601")
    if conversion.kind != "numeric":
        kept = markers & {*column.dropna().unique(), *conversion.renamed}
        renamed: dict[str, Any] = {"renamed": conversion.renamed} if conversion.renamed else {}
        return call("labels", "table[name]", indent=4, missing=sorted(markers - kept), **renamed)
    given: dict[str, Any] = {
        "decimal": conversion.decimal.replace(".", ""),
        "unit": conversion.unit,
        "missing": [*conversion.missing_values, *(cell for cell in conversion.markers if re.search(r"\d", cell))],
    }
    name = "numbers"
    if conversion.decorated:
        name = "multiples" if conversion.multiples else "amounts"
    return call(name, "table[name]", indent=4, **{key: value for key, value in given.items() if value})


def stretches(positions: Iterable[int]) -> str:
    """Return source for these sorted positions, with each unbroken run of them as a slice."""
    runs = ([row for _, row in run] for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]))
    return wrapped("np.r_[", (f"{run[0]}:{run[-1] + 1}" if len(run) > 1 else str(run[0]) for run in runs), "]")


def _cells(reading: Reading, labelled: list[int]) -> str:
    """Return the call that turns the file's bytes into cells."""
    if reading.format == "text":
        separator = r"\s+" if reading.separator == " " else reading.separator
        layout: dict[str, Any] = {"separator": separator, "width": reading.width, "skipped": reading.skipped}
        return call("text_cells", "data", encoding=reading.encoding, **layout)
    if reading.format == "workbook":
        merged = MERGED in reading.assumed
        return call("sheet_cells", "data", literal(reading.sheet), skipped=reading.skipped, merged=merged)
    if reading.format == "arff":
        return call("arff_cells", "data", encoding=reading.encoding)
    if reading.format == "rds":
        return call("r_cells", "data", labelled=labelled)
    if reading.format in PACKAGES:
        options: dict[str, Any] = package_options(reading.format, reading.encoding)
        return call("package_cells", "data", format=reading.format, labelled=labelled, **options)
    if reading.format in ("parquet", "frame"):  # a table in memory is handed over as Parquet
        return "parquet_cells(data)"
    raise NotImplementedError(f"Scripts have no function that reads the format {reading.format}.")


def reading_parts(*tables: Table) -> Parts:
    """Return the functions that a script may need to read these tables."""
    if not any(table.reading.format in PACKAGES for table in tables):
        return defined_in(readers)
    from .parts import packages

    return defined_in(readers, packages)


def file_of(source: Source, path: str | Path | None) -> bytes | None:
    """Return the content of the file that the script will read, if it is at hand."""
    return Path(path).read_bytes() if path and Path(path).is_file() else source.file


def reading_code(table: Table, problem: Problem, path: str, source: bytes | None) -> str:
    """Return code that leaves the columns in use in `table`, with one row for each row of the table as read."""
    reading = table.reading
    names = _used_columns(table, problem)
    if (options := _plain_options(table, names, source)) is not None:
        return f"table = {call('pd.read_csv', literal(path), **options)}"
    conversions = {name: reading.conversions[name] for name in names}
    positions = dict(zip(table.frame.columns, reading.kept_columns))
    code = [
        f"FILE = {literal(path)}",
        f"COLUMNS = {literal({positions[name]: name for name in names})}",
        'with open(FILE, "rb") as file:\n    data = file.read()',
    ]
    for module in reading.packing:
        if module == "zipfile":
            code.append(f"data = zipfile.ZipFile(io.BytesIO(data)).read({literal(reading.member)})")
        else:
            code.append(f"data = {module}.decompress(data)")
    code.append(f"cells = {_cells(reading, [positions[name] for name in names if name in reading.orders])}")
    if reading.format == "arff" and reading.weight:
        code.append(f"cells[cells.shape[1]] = {call('arff_weights', 'data', encoding=reading.encoding)}")
    if reading.dropped_rows:
        code.append(f"cells = cells.drop(index={stretches(reading.dropped_rows)})  # empty rows, comments, totals")
    with_commas = [positions[name] for name, how in conversions.items() if how.decimal == ","]
    if reading.format == "workbook" and with_commas:
        code.append(f"for column in {literal(with_commas)}:")
        code.append("    cells[column] = [with_decimal_comma(cell) for cell in cells[column]]")
    code.append("table = cells[list(COLUMNS)].rename(columns=COLUMNS)")
    if reading.format != "text":
        code.append('table = table.map(as_text, na_action="ignore")')
    code.append('table = table.astype("str").apply(lambda column: column.str.strip())')

    markers = {""}.union(*(how.markers for how in conversions.values() if how.kind not in ("numeric", "date")))
    converted = defaultdict(list)
    for name, conversion in conversions.items():
        converted[_converter(conversion, table.frame[name], markers)].append(name)
    code += [f"for name in {literal(alike)}:\n    table[name] = {converter}" for converter, alike in converted.items()]
    return lines(*code)
