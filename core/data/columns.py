"""Give each column its type."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ..notices import InputError, Notice, counted, listed, look_up, quoted
from .conversion import TextColumn
from .numbers import marks_shown
from .plain import grouped_numbers, plain_labels
from .survey_codes import CODES, code_notices
from .table import Conversion, Reading, ReadOptions, as_label, in_blocks, kind_of


def _convert(
    name: str, raw: pd.Series, marks: set[str], options: ReadOptions, reading: Reading
) -> tuple[pd.Series, Conversion]:
    wanted = options.kinds.get(name)
    if raw.dtype.kind in "iufM" and wanted in (None, kind_of(raw)):
        return raw, Conversion(kind_of(raw), reading.parsed_decimal)
    if raw.dtype.kind in "iuf":
        reading = replace(reading, format="text")  # shares its notices; declared numbers can still be labels
    if wanted is None and (plain := plain_labels(raw, options) or grouped_numbers(raw, options, reading)):
        return plain
    column = TextColumn(name, raw, options, reading)
    converted = column.as_dates() if wanted in (None, "date") else None
    if converted is None and wanted in (None, "numeric"):
        converted = column.as_numbers(marks)
    if converted is None and wanted in ("date", "numeric"):
        raise InputError(
            f"{quoted(name)} cannot be read as {wanted}: it holds {listed(column.cells, 3)}. Choose another type."
        )
    return converted or column.as_labels()


def _options_for(name: str, options: ReadOptions, reading: Reading) -> ReadOptions:
    """With what was said of this one column, by the user or else by its file."""
    if name in options.missing_in:
        options = replace(options, missing=(*options.missing, *options.missing_in[name]))
    if labels := reading.value_labels.get(name):  # a marker may name a label by its code
        coded = (labels[code] for code in map(as_label, _missing_values(options)) if code in labels)
        options = replace(options, missing=(*options.missing, *coded))
    if name in reading.declared_kinds and name not in options.kinds:
        options = replace(options, kinds={**options.kinds, name: reading.declared_kinds[name]})
    return options


def _missing_values(options: ReadOptions) -> tuple[float, ...]:
    values = []
    for marker in options.missing:
        with suppress(ValueError):
            values.append(float(marker.replace(",", ".")))
    return tuple(value for value in values if np.isfinite(value))


def _without_non_values(name: str, column: pd.Series, missing: tuple[float, ...], reading: Reading) -> pd.Series:
    values = column.to_numpy()
    unusable = np.isinf(values)
    if unusable.any():
        message = f"{quoted(name)} has {counted(int(unusable.sum()), 'infinite value')}, read as missing."
        reading.notices.append(Notice("infinite", message, name))
    for value in missing:
        unusable |= values == value
    return pd.Series(np.where(unusable, np.nan, values)) if unusable.any() else column


def _pool_notices(reading: Reading, most: int = 8) -> None:
    """A wide table can raise the same doubt a thousand times."""
    by_code = defaultdict(list)
    for notice in reading.notices:
        by_code[notice.code].append(notice)
    reading.notices[:] = [notice for alike in by_code.values() for notice in alike[:most]]
    for code, alike in by_code.items():
        if names := [notice.column for notice in alike[most:] if notice.column]:
            message = f"The same goes for {listed(names)}."
            reading.notices.insert(reading.notices.index(alike[most - 1]) + 1, Notice(code, message, names[0]))


def _finished_numbers(raw: pd.DataFrame, options: ReadOptions) -> set[str]:
    """The columns of numbers that need no closer look: their extremes are neither infinite nor a code for "missing"."""
    if options.missing:
        return set()
    numbers = raw.select_dtypes(["integer", "floating"], exclude="timedelta")
    suspects = [*CODES, np.inf, -np.inf]
    is_suspect = numbers.min().isin(suspects) | numbers.max().isin(suspects)
    return set(numbers.columns[~is_suspect]) - {*options.kinds, *options.missing_in}


def type_columns(raw: pd.DataFrame, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Each column as numbers, dates or labels. `reading` records how, and any doubt."""
    for name in (*options.kinds, *options.merge_labels, *options.missing_in):
        look_up(dict.fromkeys(raw.columns), name, "column")
    marks = set(reading.decimal_marks)
    for _, texts in raw.select_dtypes("str").items():
        marks |= marks_shown([cell.strip() for cell in texts.array[:100].tolist() if isinstance(cell, str)])
    marks = {options.decimal} if options.decimal else marks
    reading.decimal_marks = tuple(sorted(marks))

    columns = {}
    numbers = {}
    finished = _finished_numbers(raw, options) - set(reading.declared_kinds)
    for name in raw:
        if name in finished:
            reading.conversions[name] = Conversion("numeric", reading.parsed_decimal)
            continue
        own = _options_for(name, options, reading)
        missing = _missing_values(own)
        column, conversion = _convert(name, raw[name], marks, own, reading)
        if conversion.kind == "numeric":
            column = _without_non_values(name, column, missing, reading)
            conversion = replace(conversion, missing_values=missing) if missing else conversion
            numbers[name] = column
        elif labels := reading.value_labels.get(name):
            numbers[name] = column.map({label: float(code) for code, label in labels.items()}).astype(float)
        columns[name] = column
        reading.conversions[name] = conversion
    reading.notices += code_notices(numbers, options)
    if any(conversion.decimal == "," for conversion in reading.conversions.values()):
        reading.assumed.append("decimal comma")
    if options.missing:
        reading.assumed.append(f"{listed(options.missing)} as missing")
    if options.missing_in:
        markers = dict.fromkeys(marker for markers in options.missing_in.values() for marker in markers)
        reading.assumed.append(f"{listed(markers)} as missing in {listed(options.missing_in)}")
    _pool_notices(reading)
    parts = [raw.drop(columns=list(columns)), pd.DataFrame(columns, index=raw.index, copy=False)]
    return in_blocks(pd.concat(parts, axis=1)[list(raw.columns)])
