"""Give each column its type."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ....notices import InputError, Notice, counted, listed, look_up, quoted
from ...table import Conversion, Reading, ReadOptions, as_label, as_labels, in_blocks, kind_of
from .conversion import TextColumn
from .numbering import exceeds_floats
from .numbers import marks_shown
from .periods import in_time_order, may_be_periods, period_form
from .quick_cases import grouped_numbers, plain_labels
from .survey_codes import CODES, code_notices, codes_in


def _may_be_no_amounts(raw: pd.Series, options: ReadOptions) -> bool:
    """Return whether numbers need a look at their digits: as periods, or as codes that a gap would turn into floats."""
    if raw.dtype.kind == "f" and may_be_periods(pd.Series([raw.min()]), pd.Series([raw.max()])).item():
        return period_form(as_labels(raw.dropna().drop_duplicates()).tolist()) is not None
    return raw.dtype.kind in "iu" and bool(options.missing) and exceeds_floats(raw)


def _convert(
    name: str, raw: pd.Series, marks: set[str], options: ReadOptions, reading: Reading, has_na: bool = False
) -> tuple[pd.Series, Conversion]:
    wanted = options.kinds.get(name, reading.declared_kinds.get(name))
    if raw.dtype.kind in "iufM" and wanted in (None, kind_of(raw)) and (wanted or not _may_be_no_amounts(raw, options)):
        return raw, Conversion(kind_of(raw), reading.parsed_decimal)
    if raw.dtype.kind in "iuf":
        reading = replace(reading, format="text")  # shares its notices; declared numbers can still be labels
    if wanted is None and (plain := plain_labels(raw, options) or grouped_numbers(raw, options, reading)):
        return plain
    column = TextColumn(name, raw, options, reading, has_na)
    converted = column.as_dates() if wanted in (None, "date") else None
    if converted is None and wanted in (None, "numeric"):
        converted = column.as_numbers(marks)
    if converted is None and wanted in ("date", "numeric"):
        raise InputError(
            f"{quoted(name)} cannot be read as {wanted}: it holds {listed(column.cells, 3)}. Choose another type."
        )
    return converted or column.as_labels()


def _options_for(name: str, options: ReadOptions, reading: Reading) -> ReadOptions:
    """Return the options with the markers that the user gave for this one column."""
    if name in options.missing_in:
        options = replace(options, missing=(*options.missing, *options.missing_in[name]))
    if labels := reading.value_labels.get(name):  # a marker may name a label by its code
        coded = (labels[code] for code in map(as_label, _missing_values(options)) if code in labels)
        options = replace(options, missing=(*options.missing, *coded))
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
    """Pool the notices of one kind beyond the first few, since a wide table can raise the same a thousand times."""
    by_code = defaultdict(list)
    for notice in reading.notices:
        by_code[notice.code].append(notice)
    reading.notices[:] = [notice for alike in by_code.values() for notice in alike[:most]]
    for code, alike in by_code.items():
        if names := [notice.column for notice in alike[most:] if notice.column]:
            message = f"The same goes for {listed(names)}."
            reading.notices.insert(reading.notices.index(alike[most - 1]) + 1, Notice(code, message, names[0]))


def _finished_numbers(raw: pd.DataFrame, options: ReadOptions) -> set[str]:
    """Return the columns of numbers that need no closer look: their extremes are not infinite, codes or periods."""
    if options.missing:
        return set()
    numbers = raw.select_dtypes(["integer", "floating"], exclude="timedelta")
    suspects = [*CODES, np.inf, -np.inf]
    lowest, highest = numbers.min(), numbers.max()
    is_suspect = lowest.isin(suspects) | highest.isin(suspects) | may_be_periods(lowest, highest)
    return set(numbers.columns[~is_suspect]) - {*options.kinds, *options.missing_in}


def _lost_their_na(columns: dict[str, pd.Series], reading: Reading) -> list[str]:
    """Return the columns with `NA` that hold only labels of one in which `NA` is a label, as its predictions would."""
    coded = [set(columns[str(each.column)].dropna()) for each in reading.notices if each.code == "na-label"]
    if not coded:
        return []
    with_na = [name for name in columns if "NA" in reading.conversions[name].markers and columns[name].dtype == "str"]
    return [name for name in with_na if any(set(columns[name].dropna()) <= labels for labels in coded)]


def _note_codes(numbers: dict[str, pd.Series], options: ReadOptions, reading: Reading) -> None:
    codes = {name: codes_in(column.to_numpy()) for name, column in numbers.items()}
    reading.notices += code_notices(codes, options)
    for name, found in codes.items():
        if found and name not in options.kinds:
            how = reading.conversions[name]
            reading.conversions[name] = replace(how, doubts=how.doubts | {"missing-code": found})


def type_columns(raw: pd.DataFrame, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Return each column as numbers, dates or labels. `reading` records how, and any doubt."""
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
        elif name in reading.declared_kinds and (order := in_time_order(column.dropna().unique().tolist())):
            reading.orders.setdefault(name, order)  # a category of quarters can then be the time
        columns[name] = column
        reading.conversions[name] = conversion
    for name in _lost_their_na(columns, reading):
        reading.notices[:] = [notice for notice in reading.notices if notice.column != name]
        own = _options_for(name, options, reading)
        columns[name], reading.conversions[name] = _convert(name, raw[name], marks, own, reading, has_na=True)
    _note_codes(numbers, options, reading)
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
