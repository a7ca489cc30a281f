"""Give each column its type, and say where that took a guess."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ..notices import InputError, Notice, Remedy, counted, listed, look_up, quoted
from .cells import DATE, MISSING, NO_NUMBER, tidy
from .dates import parse_dates
from .numbers import marks_shown, parse_numbers
from .table import Conversion, Reading, ReadOptions, as_labels, kind_of, label_kind

_SENTINELS = (-9999, -999, -200, -99, -9, 999, 9999, 99999)
_MOSTLY = 0.8


class _Column:
    """One column's distinct cells, which are all that typing needs to look at."""

    def __init__(self, name: str, raw: pd.Series, options: ReadOptions, reading: Reading) -> None:
        self.name, self.options, self.reading = name, options, reading
        self.wanted = options.kinds.get(name)
        codes, distinct = pd.factorize(as_labels(raw), use_na_sentinel=False)
        self.raw = distinct.fillna("").tolist()
        tidied = [cell.strip() if cell.isascii() else tidy(cell) for cell in self.raw]
        # Formats with their own mark for "missing" leave every label a label.
        markers = ({""} if reading.format == "arff" else set(MISSING)) | set(options.missing)
        if self._na_is_a_code(tidied):
            markers.remove("NA")
            self.note("na-label", "holds two-letter codes, so its `NA` was kept as a label.", "Read as missing",
                      missing=(*options.missing, "NA"))  # fmt: skip
        self.codes = codes
        self.present = np.array([cell not in markers for cell in tidied], dtype=bool)
        self.markers = tuple(cell for cell, present in zip(tidied, self.present) if not present)
        self.cells = [cell for cell, present in zip(tidied, self.present) if present]
        self.counts = np.bincount(codes, minlength=len(tidied))[self.present]

    def _na_is_a_code(self, cells: list[str]) -> bool:
        if len(cells) > 300 or "NA" not in cells or "NA" in self.options.missing or self.reading.format == "arff":
            return False
        others = [cell for cell in cells if cell not in MISSING]
        return len(others) > 1 and sum(bool(re.fullmatch("[A-Z]{2}", cell)) for cell in others) >= len(others) / 2

    def note(self, code: str, text: str, label: str = "", serious: bool = False, **changes: object) -> None:
        remedy = Remedy(label, reading=changes) if label else None
        self.reading.notices.append(Notice(code, f"{quoted(self.name)} {text}", self.name, remedy, serious))

    def offer_kind(self, code: str, text: str, kind: str) -> None:
        label = "Read as numbers" if kind == "numeric" else "Read as labels"
        self.note(code, text, label, serious=True, kinds={**self.options.kinds, self.name: kind})

    def spread(self, values: pd.Index) -> pd.Series:
        """From one value for each distinct cell back to one for each row."""
        positions = np.where(self.present, np.cumsum(self.present) - 1, -1)[self.codes]
        return pd.Series(values.array.take(positions, allow_fill=True))

    def strays(self, readable: np.ndarray) -> tuple[list[str], int, float]:
        """The cells that could not be read, the rows that hold them, and the share of rows that could."""
        stray = [index for index in np.flatnonzero(~readable) if self.cells[index].lower() not in NO_NUMBER]
        rows, good = int(self.counts[stray].sum()), int(self.counts[readable].sum())
        return [self.cells[index] for index in stray], rows, good / max(good + rows, 1)

    def as_dates(self) -> tuple[pd.Series, Conversion] | None:
        alike = [cell for cell in self.cells[:50] if DATE.fullmatch(cell)]
        if self.wanted != "date" and len(alike) <= len(self.cells[:50]) / 2:
            return None
        dates = parse_dates(self.cells, self.options.day_first) if self.cells else None
        if dates is None:
            return None
        words, rows, share = self.strays(np.asarray(dates.values.notna()))
        if share == 0 or (share < _MOSTLY and not self.wanted):
            return None
        if words:
            text = f"holds dates, but {counted(rows, 'cell')} did not fit their spelling and became missing: {listed(words, 3)}."
            self.offer_kind("words-in-dates", text, "categorical")
        if dates.either_way:
            day_first = dates.format.startswith("%d")
            taken, other = ("day", "month") if day_first else ("month", "day")
            text = f"could put the day or the month first. {quoted(dates.either_way)} was read with the {taken} first."
            self.note("ambiguous-date", text, f"Put the {other} first", day_first=not day_first)
        return self.spread(dates.values), Conversion("date", date_format=dates.format, markers=self.markers)

    def as_numbers(self, file_marks: set[str]) -> tuple[pd.Series, Conversion] | None:
        if not self.wanted and not self._may_be_numbers():
            return None
        usual = "," if file_marks == {","} else "."
        if not file_marks and self.reading.separator == ";" and any("," in cell for cell in self.cells[:300]):
            usual = ","
        numbers = parse_numbers(self.cells, self.options.decimal, usual)
        readable = ~np.isnan(numbers.values)
        words, rows, share = self.strays(readable)
        # 0, 1, 2, 3+ is a set of labels, not a measure with slips in it.
        is_scale = readable.sum() <= 10 and rows > 2 * len(words) and share < 0.98
        if not self.wanted and (share < _MOSTLY or is_scale):
            if share >= 0.5:
                text = f"mixes numbers with words such as {listed(words, 3)}, and was read as labels."
                self.note(
                    "numbers-as-labels", text, "Read as numbers", kinds={**self.options.kinds, self.name: "numeric"}
                )
            return None
        if share == 0 and self.cells:
            return None
        if words:
            text = f"holds numbers, but {counted(rows, 'cell')} with other text became missing: {listed(words, 3)}."
            self.offer_kind("words-in-numbers", text, "categorical")
        if numbers.unit:
            self.note(
                "unit",
                f"was read as numbers, without the {quoted(numbers.unit)} in cells such as {quoted(self.cells[0])}.",
            )
        if numbers.either_way and not (file_marks == {numbers.decimal} and numbers.decimal in numbers.either_way):
            value = parse_numbers([numbers.either_way], numbers.decimal, usual).values[0]
            other = "," if numbers.decimal == "." else "."
            text = f"could hold decimals or thousands. {quoted(numbers.either_way)} was read as {value:g}."
            self.note(
                "ambiguous-number", text, f"Use a decimal {'comma' if other == ',' else 'point'}", True, decimal=other
            )
        conversion = Conversion("numeric", numbers.decimal, numbers.decorated, numbers.unit, markers=self.markers)
        return self.spread(pd.Index(numbers.values)), conversion

    def _may_be_numbers(self) -> bool:
        first = self.cells[:300]
        if self.reading.format == "arff" or not any(re.search(r"\d", cell) for cell in first):
            return False
        if (
            all(map(str.isdecimal, first))
            and len({*map(len, first)}) == 1
            and any(re.match("0..", cell) for cell in first)
        ):
            self.note("codes", f"has leading zeros, as in {quoted(min(first))}, and was read as labels.", "Read as numbers",
                      kinds={**self.options.kinds, self.name: "numeric"})  # fmt: skip
            return False
        return len(self.cells) <= 300 or bool(np.isfinite(parse_numbers(first, None, ".").values).mean() > 0.3)

    def as_labels(self) -> tuple[pd.Series, Conversion]:
        labels = list(self.cells)
        kind = self.wanted or label_kind(len(labels), int(self.counts.sum()))
        if len(labels) <= 6 and {label.lower() for label in labels} <= {"true", "false"}:
            labels = [label.capitalize() for label in labels]
        elif kind == "categorical":
            labels = self._reconcile_spellings(labels)
        written = (cell.strip() for cell, present in zip(self.raw, self.present) if present)
        renamed = {old: new for old, new in zip(written, labels) if old != new}
        return self.spread(pd.Index(labels, dtype="str")), Conversion(kind, renamed=renamed, markers=self.markers)

    def _reconcile_spellings(self, labels: list[str]) -> list[str]:
        def essence(label: str) -> str:
            plain = unicodedata.normalize("NFKC", label).casefold().translate(str.maketrans("’–", "'-"))
            return " ".join(plain.split()).removesuffix(".")

        spellings: dict[str, list[str]] = defaultdict(list)
        for index in np.argsort(-self.counts, kind="stable"):
            if labels[index] not in spellings[key := essence(labels[index])]:
                spellings[key].append(labels[index])
        if self.name in self.options.merge_labels:
            return [spellings[essence(label)][0] for label in labels]
        if clash := next((forms for forms in spellings.values() if len(forms) > 1), None):
            text = f"has labels that differ only in case or spelling, such as {listed(clash, 3)}. They were kept apart."
            self.note("similar-labels", text, "Merge them", True, merge_labels=(*self.options.merge_labels, self.name))
        return labels


def _convert(
    name: str, raw: pd.Series, marks: set[str], options: ReadOptions, reading: Reading
) -> tuple[pd.Series, Conversion]:
    wanted = options.kinds.get(name)
    if raw.dtype.kind in "iufM" and wanted in (None, kind_of(raw)):
        return raw, Conversion(kind_of(raw), "," if marks == {","} and reading.format == "text" else ".")
    if raw.dtype.kind in "iuf":
        reading = replace(reading, format="text")  # shares its notices; declared numbers can still be labels
    column = _Column(name, raw, options, reading)
    converted = column.as_dates() if wanted in (None, "date") else None
    if converted is None and wanted in (None, "numeric"):
        converted = column.as_numbers(marks)
    if converted is None and wanted in ("date", "numeric"):
        raise InputError(
            f"{quoted(name)} cannot be read as {wanted}: it holds {listed(column.cells, 3)}. Choose another type."
        )
    return converted or column.as_labels()


def _clear_non_values(name: str, column: pd.Series, options: ReadOptions, reading: Reading) -> pd.Series:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    unusable = np.isinf(values)
    if unusable.any():
        message = f"{quoted(name)} has {counted(int(unusable.sum()), 'infinite value')}, read as missing."
        reading.notices.append(Notice("infinite", message, name))
    for marker in options.missing:
        with suppress(ValueError):
            unusable |= values == float(marker.replace(",", "."))
    if unusable.any():
        return pd.Series(np.where(unusable, np.nan, values))
    return column if isinstance(column.dtype, np.dtype) else pd.Series(values)


def _note_sentinels(frame: pd.DataFrame, options: ReadOptions, reading: Reading) -> None:
    """A round number that repeats, far outside the rest of its column, is usually a code for "missing"."""
    suspects: dict[int, list[str]] = defaultdict(list)
    numbers = frame.select_dtypes("number")
    for extremes in (numbers.min(), numbers.max()):
        for name, extreme in extremes[extremes.isin(_SENTINELS)].items():
            rest = numbers[name][numbers[name] != extreme].dropna()
            if len(rest) and numbers[name].count() - len(rest) > 1:
                gap = (rest - extreme).abs().min()
                if gap > rest.max() - rest.min() or (extreme < 0 <= rest.min()):
                    suspects[int(extreme)].append(name)
    for code, names in suspects.items():
        message = (
            f"{code} repeats in {listed(names, 3)}, far from the other values. It may be a code for a missing value."
        )
        remedy = Remedy(f"Read {code} as missing", reading={"missing": (*options.missing, str(code))})
        reading.notices.append(Notice("missing-code", message, names[0], remedy, serious=True))


def type_columns(raw: pd.DataFrame, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    for name in (*options.kinds, *options.merge_labels):
        look_up(dict.fromkeys(raw.columns), name, "column")
    marks: set[str] = set(raw.attrs.pop("marks", ()))
    for name in raw.columns[raw.dtypes == "str"]:
        marks |= marks_shown(raw[name].head(100).dropna().str.strip().tolist())
    if options.decimal:
        marks = {options.decimal}
    columns = {}
    for name in raw.columns:
        column, reading.conversions[name] = _convert(name, raw[name], marks, options, reading)
        numeric = reading.conversions[name].kind == "numeric"
        columns[name] = _clear_non_values(name, column, options, reading) if numeric else column
    frame = pd.DataFrame(columns, copy=False)
    if any(conversion.decimal == "," for conversion in reading.conversions.values()):
        reading.assumed.append("decimal comma")
    if options.missing:
        reading.assumed.append(f"{listed(options.missing)} as missing")
    _note_sentinels(frame, options, reading)
    return frame
