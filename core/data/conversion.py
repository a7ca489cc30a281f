"""Turn one column's text into dates, numbers or labels, and say where that took a guess."""

import re
import unicodedata
from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from ..notices import Notice, Remedy, counted, listed, quoted
from .cells import DATE, MISSING, NO_NUMBER, tidy
from .dates import Dates, parse_dates
from .numbers import Numbers, is_measure, parse_column, parse_numbers
from .slips import slips_among
from .table import Conversion, Reading, ReadOptions, as_label, as_labels, label_kind

_MOSTLY = 0.8
_DOUBTFUL_YEAR = 2030
_EXACT_DIGITS = 15  # a float holds no more
_SUBTOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)


class TextColumn:
    """One column's distinct cells, which are all that typing needs to look at."""

    def __init__(self, name: str, raw: pd.Series, options: ReadOptions, reading: Reading) -> None:
        self.name = name
        self.options = options
        self.reading = reading
        self.wanted = options.kinds.get(name)
        self.stored = {as_label(cell) for cell in raw if isinstance(cell, float)} if raw.dtype == object else set()
        self.codes, distinct = pd.factorize(as_labels(raw), use_na_sentinel=False)
        written = tidied = distinct.fillna("").str.strip()
        if (unusual := ~written.str.isascii()).any():
            cells = written.array.copy()
            cells[unusual] = [tidy(cell) for cell in written[unusual]]
            tidied = pd.Index(cells)
        # Formats with their own mark for "missing" leave every label a label.
        markers = ({""} if reading.format == "arff" else set(MISSING)) | set(options.missing)
        if self._na_is_a_code(tidied):
            markers.remove("NA")
            self.note("na-label", "holds two-letter codes, so its `NA` was kept as a label.", "Read as missing",
                      missing=(*options.missing, "NA"))  # fmt: skip
        self.present = ~tidied.isin(markers)
        self.markers = tuple(dict.fromkeys(tidied[~self.present]))
        self.written = written[self.present]
        self.tidied = tidied[self.present]
        self.first: list[str] = self.tidied[:300].tolist()
        self.counts = np.bincount(self.codes, minlength=len(tidied))[self.present]

    @cached_property
    def cells(self) -> list[str]:
        """The distinct cells that are not missing, tidied, in order of first appearance."""
        return self.tidied.tolist()

    def _na_is_a_code(self, cells: pd.Index) -> bool:
        if len(cells) > 300 or "NA" not in cells or "NA" in self.options.missing or self.reading.format == "arff":
            return False
        others = [cell for cell in cells if cell not in MISSING]
        return len(others) > 1 and sum(bool(re.fullmatch("[A-Z]{2}", cell)) for cell in others) >= len(others) / 2

    def note(self, code: str, text: str, label: str = "", serious: bool = False, **changes: object) -> None:
        """Add a notice about this column. With a `label`, it offers a button that reads again with `changes`."""
        remedy = Remedy(label, reading=changes) if label else None
        self.reading.notices.append(Notice(code, f"{quoted(self.name)} {text}", self.name, remedy, serious))

    def offer_kind(self, code: str, text: str, kind: str, serious: bool = False) -> None:
        """Add a notice whose button reads this column as another kind."""
        label = "Read as numbers" if kind == "numeric" else "Read as labels"
        self.note(code, text, label, serious, kinds={**self.options.kinds, self.name: kind})

    def spread(self, values: pd.Index) -> pd.Series:
        """From one value for each distinct cell back to one for each row."""
        positions = np.where(self.present, np.cumsum(self.present) - 1, -1)[self.codes]
        return pd.Series(values.array.take(positions, allow_fill=True))

    def strays(self, readable: np.ndarray, gaps: frozenset[str] = NO_NUMBER) -> tuple[list[str], int, float]:
        """The cells that could not be read, the rows that hold them, and the share of rows that could."""
        unread = zip(self.tidied[~readable].tolist(), self.counts[~readable].tolist())
        stray = [(cell, count) for cell, count in unread if cell.lower() not in gaps]
        rows = sum(count for _, count in stray)
        good = int(self.counts[readable].sum())
        return [cell for cell, _ in stray], rows, good / max(good + rows, 1)

    def as_dates(self) -> tuple[pd.Series, Conversion] | None:
        """None unless the column was asked to be dates, or most of its rows read as such. The rest become missing."""
        alike = [cell for cell in self.first if DATE.fullmatch(cell)]
        declared = self.reading.declared_dates.get(self.name, "")
        if self.wanted != "date" and not declared and len(alike) <= len(self.first) / 2:
            return None
        dates = parse_dates(self.cells, self.options.day_first, declared) if self.cells else None
        if dates is None:
            return None
        words, rows, share = self.strays(np.asarray(dates.values.notna()))
        if share == 0 or (share < _MOSTLY and not self.wanted):
            if share and (odd := [word for word in words if DATE.fullmatch(word) and word[:5].count(".") < 1]):
                text = f"mixes spellings of dates, such as {quoted(odd[0])}, and was read as labels."
                self.note("mixed-dates", f"{text} Spell them all one way.")
            return None
        if words:
            text = f"holds dates, but {counted(rows, 'cell')} spelled otherwise became missing: {listed(words, 3)}."
            self.offer_kind("words-in-dates", text, "categorical", serious=True)
        if dates.either_way and not dates.format.startswith("%y"):
            day_first = dates.format.startswith("%d")
            taken, other = ("day", "month") if day_first else ("month", "day")
            text = f"could put the day or the month first. {quoted(dates.either_way)} was read with the {taken} first."
            self.note("ambiguous-date", text, f"Put the {other} first", day_first=not day_first)
        self._note_short_years(dates)
        return self.spread(dates.values), Conversion("date", date_format=dates.format, markers=self.markers)

    def _note_short_years(self, dates: Dates) -> None:
        if dates.format.startswith("%y") and self.name not in self.reading.declared_dates:
            text = f"is in order only with the year first, so {quoted(self.first[0])} was read that way."
            self.note("ambiguous-date", text, "Put the day first", day_first=True)
        elif "%y" in dates.format and (years := dates.values.dropna().year).max() >= _DOUBTFUL_YEAR:
            text = f"has years of two digits, read as {years.min()} to {years.max()}. If that is wrong, write four."
            self.note("short-years", text)
        elif dates.format == "%b-%y" and years.min() > 2000 and not dates.in_order:
            text = f"could hold days or years. {quoted(self.first[0])} was read as a month and a year."
            self.note("short-years", f"{text} If that is wrong, add the year to each date.", serious=True)
        elif dates.may_start_with_year:
            text = f"could start with the year, but {quoted(self.first[0])} was read with the year last."
            self.note("short-years", f"{text} If that is wrong, write years with four digits.")

    def as_numbers(self, file_marks: set[str]) -> tuple[pd.Series, Conversion] | None:
        """None if the column is better read as labels. `file_marks` are the decimal marks that the file shows."""
        if not self.wanted and not self._may_be_numbers():
            return None
        usual = "," if file_marks == {","} else "."
        if not file_marks and self.reading.separator == ";" and any("," in cell for cell in self.first):
            usual = ","
        is_stored = self.tidied.isin(self.stored)
        numbers = parse_column(self.tidied.where(~is_stored, "0"), self.options.decimal, usual)
        numbers.values[is_stored] = self.tidied[is_stored].astype(float)
        readable = ~np.isnan(numbers.values)
        # Beside 1, 2 and 3, "None" is a step of the scale; among measurements it is a gap.
        gaps = NO_NUMBER - {"none"} if readable.sum() <= 10 else NO_NUMBER
        words, rows, share = self.strays(readable, gaps)
        # 0, 1, 2, 3+ is a set of labels, not a measure with slips in it.
        is_scale = readable.sum() <= 10 and rows > 2 * len(words) and share < 0.98
        if not self.wanted and (share < _MOSTLY or is_scale):
            if share >= 0.5:
                text = f"mixes numbers with words such as {listed(words, 3)}, and was read as labels."
                self.offer_kind("numbers-as-labels", text, "numeric")
            return None
        if share == 0 and self.first:
            return None
        if nones := [cell for cell in self.tidied[~readable] if cell.lower() == "none" and cell not in words]:
            self.offer_kind(
                "none-in-numbers", f"holds numbers, so its {quoted(nones[0])} became missing.", "categorical"
            )
        if words:
            text = f"holds numbers, but {counted(rows, 'cell')} with other text became missing: {listed(words, 3)}."
            self.offer_kind("words-in-numbers", text, "categorical", serious=True)
        if numbers.unit == "%" and is_stored.any():
            text = f"mixes percentages typed as text with fractions such as {quoted(self.tidied[is_stored][0])}."
            self.note("mixed-units", f"{text} Both were read as they stand; write them all one way.", serious=True)
        self._note_guesses(numbers, file_marks)
        conversion = Conversion("numeric", numbers.decimal, numbers.decorated, numbers.unit, markers=self.markers)
        return self.spread(pd.Index(numbers.values)), conversion

    def _note_guesses(self, numbers: Numbers, file_marks: set[str]) -> None:
        if numbers.unit:
            example = next((cell for cell in self.first if numbers.unit in cell), self.first[0])
            text = f"was read as numbers, without the {quoted(numbers.unit)} in cells such as {quoted(example)}."
            self.offer_kind("unit", text, "categorical")
        if numbers.either_way and not (file_marks == {numbers.decimal} and numbers.decimal in numbers.either_way):
            value = parse_numbers([numbers.either_way], numbers.decimal, ".").values[0]
            other, word = (",", "comma") if numbers.decimal == "." else (".", "point")
            text = f"could hold decimals or thousands. {quoted(numbers.either_way)} was read as {value:g}."
            self.note("ambiguous-number", text, f"Use a decimal {word}", serious=True, decimal=other)

    def _may_be_numbers(self) -> bool:
        first = self.first
        if self.reading.format == "arff" or not any(re.search(r"\d", cell) for cell in first):
            return False
        if all(map(str.isdecimal, first)):
            padded = len({*map(len, first)}) == 1 and any(re.match("0..", cell) for cell in first)
            if padded or min(map(len, first)) > _EXACT_DIGITS:
                text = f"holds codes such as {quoted(min(first))}, and was read as labels to keep every digit."
                self.offer_kind("codes", text, "numeric")
                return False
        return len(self.counts) <= 300 or bool(np.isfinite(parse_numbers(first, None, ".").values).mean() > 0.3)

    def _note_odd_labels(self) -> None:
        first = self.first
        measures = [cell for cell in first if is_measure(cell)]
        if len(first) > 10 and len(measures) > len(first) / 2:
            text = f"has numbers whose units differ, such as {listed(measures, 3)}, and was read as labels."
            self.note("mixed-units", f"{text} Give them all one unit.")
        if not self.options.keep_footer and (totals := list(filter(_SUBTOTAL.fullmatch, first))):
            text = f"has the label {quoted(totals[0])}. Its rows were kept; remove them if they sum up other rows."
            self.note("total-rows", text)

    def _set_slips_aside(self) -> None:
        """As with a stray word among numbers, they become missing. In the target, each would be a class."""
        slips = slips_among(dict(zip(self.first, self.counts.tolist())))
        if not slips:
            return
        is_slip = self.tidied.isin(slips)
        text = (
            f"has {listed(slips, 3)} in {counted(int(self.counts[is_slip].sum()), 'row')}, probably mistyped for "
            f"{listed(dict.fromkeys(slips.values()), 3)}. Such cells were read as missing. Correct them or, if they "
            "are meant, read the column as categorical."
        )
        kinds = {**self.options.kinds, self.name: "categorical"}
        self.note("mistyped-label", text, "Keep them as written", serious=True, kinds=kinds)
        self.present[np.flatnonzero(self.present)[is_slip]] = False
        self.markers += tuple(slips)
        self.written, self.tidied, self.counts = self.written[~is_slip], self.tidied[~is_slip], self.counts[~is_slip]

    def as_labels(self) -> tuple[pd.Series, Conversion]:
        """The reading that always succeeds. Spellings that nearly match are merged only on request."""
        if not self.wanted and self.reading.format != "arff":
            self._note_odd_labels()
            self._set_slips_aside()
        labels = self.tidied
        kind = self.wanted or label_kind(len(labels), int(self.counts.sum()))
        if len(labels) <= 6 and {label.lower() for label in labels} <= {"true", "false"}:
            labels = labels.str.capitalize()
        elif kind == "categorical":
            labels = pd.Index(self._reconcile_spellings(labels.tolist()), dtype="str")
        changed = self.written != labels
        renamed = dict(zip(self.written[changed], labels[changed]))
        return self.spread(labels), Conversion(kind, renamed=renamed, markers=self.markers)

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
            merged = (*self.options.merge_labels, self.name)
            self.note("similar-labels", text, "Merge them", serious=True, merge_labels=merged)
        return labels
