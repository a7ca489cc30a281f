"""Turn one column's text into dates, numbers or labels, and say where that took a guess."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ....notices import Notice, Remedy, counted, listed, quoted
from ...table import Conversion, Reading, ReadOptions, as_label, as_labels, label_kind
from ..roles import names_a_subject
from .cells import DATE, MISSING, NO_NUMBER, tidy, unquoted
from .dates import Dates, parse_dates
from .numbering import are_long_codes, are_numbered_labels, twins
from .numbers import (
    OTHER_MARK,
    Numbers,
    has_multiples,
    is_measure,
    mark_of_thousands,
    parse_column,
    parse_numbers,
    without_multiples,
)
from .periods import period_form
from .slips import are_plain_answers, slips_among
from .spellings import by_essence, differ_by_chance, na_is_a_code

_MOSTLY = 0.8
_NEARLY_ALL = 0.98
_DOUBTFUL_YEAR = 2030
_MOST_LABELS = 20_000  # a column with more different cells is not searched for labels that look like numbers
_SUBTOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)
# Unlike "unknown", such a cell tells something of its amount.
BOUND = re.compile(r"[\d<>≤≥]|\b(b?lo[dq]|bdl|trace|high|low|above|below|over|under|more|less|max)\b", re.IGNORECASE)


class TextColumn:
    """A text column is held as its distinct cells, which are all that typing needs to look at."""

    def __init__(self, name: str, raw: pd.Series, options: ReadOptions, reading: Reading, has_na: bool = False) -> None:
        """Collect the distinct cells. With `has_na`, the rest of the table has shown that `NA` is a label here."""
        self.name = name
        self.options = options
        self.reading = reading
        self.is_chosen = name in options.kinds
        self.wanted = options.kinds.get(name, reading.declared_kinds.get(name))
        self.doubts: dict[str, tuple[str, ...]] = {}
        self.stored = (
            {as_label(cell) for cell in raw.dropna() if isinstance(cell, float)} if raw.dtype == object else set()
        )
        self.codes, distinct = pd.factorize(as_labels(raw), use_na_sentinel=False)
        written = tidied = distinct.fillna("").str.strip()
        is_quoted = written.str.startswith("'") & (reading.format != "arff")
        if (unusual := ~written.str.isascii() | is_quoted).any():
            cells = written.array.copy()
            cells[unusual] = [unquoted(tidy(cell)) for cell in written[unusual]]
            tidied = pd.Index(cells)
        self.has_quotes = bool(is_quoted.any())
        self.present = ~tidied.isin(self._markers(tidied, has_na)) & ~written.isin(options.missing)
        self.markers = tuple(dict.fromkeys([*tidied[~self.present], *written[~self.present & is_quoted]]))
        self.written = written[self.present]
        self.tidied = tidied[self.present]
        self.first: list[str] = self.tidied[:300].tolist()
        self.counts = np.bincount(self.codes, minlength=len(tidied))[self.present]

    @cached_property
    def cells(self) -> list[str]:
        """Return the distinct cells that are not missing, tidied, in order of first appearance."""
        return self.tidied.tolist()

    def _markers(self, cells: pd.Index, has_na: bool) -> set[str]:
        chosen = {"", *self.options.missing}
        # Formats with their own mark for "missing" leave every label a label.
        if self.reading.format == "arff" or self.name in self.reading.value_labels:
            return chosen
        if "NA" not in chosen and len(cells) <= 300 and "NA" in cells and (has_na or na_is_a_code(cells)):
            marked = {self.name: (*self.options.missing_in.get(self.name, ()), "NA")}
            text = "holds codes, so its `NA` was kept as a label."
            self.note("na-label", text, "Read as missing", missing_in=self.options.missing_in | marked)
            return chosen | MISSING - {"NA"}
        return chosen | MISSING

    def doubt(self, code: str, cells: list[str]) -> None:
        """Keep cells to ask about if this column becomes the target. Whoever chose its type has answered."""
        if cells and not self.is_chosen:
            self.doubts[code] = tuple(cells[:6])

    def note(self, code: str, text: str, label: str = "", serious: bool = False, **changes: object) -> None:
        """Add a notice about this column. With a `label`, it offers a button that reads again with `changes`."""
        remedy = Remedy(label, reading=changes) if label else None
        self.reading.notices.append(Notice(code, f"{quoted(self.name)} {text}", self.name, remedy, serious))

    def offer_kind(self, code: str, text: str, kind: str, serious: bool = False) -> None:
        """Add a notice whose button reads this column as another kind."""
        label = "Read as numbers" if kind == "numeric" else "Read as labels"
        self.note(code, text, label, serious, kinds={**self.options.kinds, self.name: kind})

    def spread(self, values: pd.Index) -> pd.Series:
        """Turn one value for each distinct cell back into one for each row."""
        positions = np.where(self.present, np.cumsum(self.present) - 1, -1)[self.codes]
        return pd.Series(values.array.take(positions, allow_fill=True))

    def strays(self, readable: np.ndarray, gaps: frozenset[str] = NO_NUMBER) -> tuple[list[str], int, float]:
        """Return the cells that could not be read, the rows that hold them, and the share of rows that could."""
        unread = zip(self.tidied[~readable].tolist(), self.counts[~readable].tolist())
        stray = [(cell, count) for cell, count in unread if cell.lower() not in gaps]
        rows = sum(count for _, count in stray)
        good = int(self.counts[readable].sum())
        return [cell for cell, _ in stray], rows, good / max(good + rows, 1)

    def _period_form(self) -> str:
        if not period_form([cell for cell in self.first if cell.lower() not in NO_NUMBER]):
            return ""
        return period_form([cell for cell in self.cells if cell.lower() not in NO_NUMBER]) or ""

    def _is_european(self) -> bool:
        """Return whether the file's decimal mark is a comma, where the day comes first.

        Semicolons hint at such a comma.
        """
        marks = self.reading.decimal_marks
        return marks == (",",) or (not marks and self.reading.separator == ";")

    def as_dates(self) -> tuple[pd.Series, Conversion] | None:
        """Read the column as dates, if it was asked to be or most of its rows are, and otherwise return None.

        The other rows become missing.
        """
        alike = [cell for cell in self.first if DATE.fullmatch(cell)]
        declared = self.reading.declared_dates.get(self.name) or self._period_form()
        if self.wanted != "date" and not declared and len(alike) <= len(self.first) / 2:
            return None
        dates = parse_dates(self.cells, self.options.day_first, declared, self._is_european()) if self.cells else None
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
            self.offer_kind("words-in-dates", text, "categorical", serious=share < _NEARLY_ALL)
        if dates.either_way and not dates.format.startswith("%y"):
            day_first = dates.format.startswith("%d")
            taken, other = ("day", "month") if day_first else ("month", "day")
            text = f"could put the day or the month first. {quoted(dates.either_way)} was read with the {taken} first."
            self.note("ambiguous-date", text, f"Put the {other} first", day_first=not day_first)
        self._note_order_kept(dates)
        self._note_short_years(dates)
        return self.spread(dates.values), Conversion("date", date_format=dates.format, markers=self.markers)

    def _note_order_kept(self, dates: Dates) -> None:
        """Say so if the order of day and month that the user chose is impossible, and the other one was taken."""
        if self.options.day_first is None or not dates.format.startswith("%m" if self.options.day_first else "%d"):
            return
        if (is_no_month := dates.values.day > 12).any():
            wanted, taken = ("day", "month") if self.options.day_first else ("month", "day")
            example = quoted(self.cells[is_no_month.argmax()])
            self.note(
                "date-order-kept", f"keeps the {taken} first, since {example} is no date with the {wanted} first."
            )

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

    def _usual_mark(self, file_marks: set[str]) -> str:
        """Return the decimal mark, if this column's cells should not show one."""
        if len(file_marks) == 1:
            return next(iter(file_marks))
        has_commas = any("," in cell for cell in self.first)
        return "," if not file_marks and self.reading.separator == ";" and has_commas else "."

    def _parse_numbers(self, file_marks: set[str], multiples: bool) -> Numbers:
        is_stored = self.tidied.isin(self.stored)
        cells = self.tidied.where(~is_stored, "0")
        factors = np.ones(len(cells))
        if multiples:
            cells, factors = without_multiples(cells)
        numbers = parse_column(cells, self.options.decimal, self._usual_mark(file_marks))
        is_open = numbers.either_way and not multiples and numbers.decimal not in file_marks
        if is_open and mark_of_thousands(self.cells) == numbers.decimal:
            numbers = parse_column(cells, OTHER_MARK[numbers.decimal], ".")
        values = numbers.values * factors
        values[is_stored] = self.tidied[is_stored].astype(float)
        return replace(numbers, values=values, decorated=numbers.decorated or multiples or self.has_quotes)

    def as_numbers(self, file_marks: set[str]) -> tuple[pd.Series, Conversion] | None:
        """Read the column as numbers, or return None if it is better read as labels.

        `file_marks` are the decimal marks that the file shows.
        """
        if not self.wanted and not self._may_be_numbers():
            return None
        multiples = has_multiples(self.first)
        numbers = self._parse_numbers(file_marks, multiples)
        readable = ~np.isnan(numbers.values)
        has_few = readable.sum() <= 10
        # Beside 1, 2 and 3, "None" is a step of the scale; among measurements it is a gap.
        words, rows, share = self.strays(readable, NO_NUMBER - {"none"} if has_few else NO_NUMBER)
        if not self.wanted and names_a_subject(self.name) and (multiples or any(map(BOUND.search, words))):
            return None  # patient 207a is a patient too
        # 0, 1, 2, 3+ is a set of labels, not a measure with slips in it.
        is_scale = has_few and rows > 2 * len(words) and share < _NEARLY_ALL
        if not self.wanted and (share < _MOSTLY or is_scale):
            if share >= 0.5:
                text = f"mixes numbers with words such as {listed(words, 3)}, and was read as labels."
                self.offer_kind("numbers-as-labels", text, "numeric")
            if not has_few and readable.mean() > 0.5 and (share >= 0.5 or any(map(BOUND.search, words))):
                self.doubt("words-in-numbers", words)
            return None
        if share == 0 and self.first:
            return None
        if nones := [cell for cell in self.tidied[~readable] if cell.lower() == "none" and cell not in words]:
            self.offer_kind(
                "none-in-numbers", f"holds numbers, so its {quoted(nones[0])} became missing.", "categorical"
            )
        if words:
            text = f"holds numbers, but {counted(rows, 'cell')} with other text became missing: {listed(words, 3)}."
            self.offer_kind("words-in-numbers", text, "categorical", serious=share < _NEARLY_ALL)
            self.doubt("words-in-numbers", list(filter(BOUND.search, words)))
        if multiples:
            text = "was read as numbers, with `k` for thousands, `M` for millions and `B` for billions."
            self.offer_kind("multiples", text, "categorical")
        self._note_guesses(numbers, file_marks)
        how = Conversion("numeric", numbers.decimal, numbers.decorated, numbers.unit, markers=self.markers)
        return self.spread(pd.Index(numbers.values)), replace(how, multiples=multiples, doubts=self.doubts)

    def _note_guesses(self, numbers: Numbers, file_marks: set[str]) -> None:
        if numbers.unit == "%" and self.stored:
            text = f"mixes percentages typed as text with fractions such as {quoted(min(self.stored))}."
            self.note("mixed-units", f"{text} Both were read as they stand; write them all one way.", serious=True)
            self.doubt("mixed-units", [min(self.stored), *(cell for cell in self.first if "%" in cell)])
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
        if self._are_codes():
            return False
        return (
            len(self.counts) <= 300
            or has_multiples(first)
            or bool(np.isfinite(parse_numbers(first, None, ".").values).mean() > 0.3)
        )

    def _are_codes(self) -> bool:
        """Return whether cells that look like numbers would lose a digit, or merge, if they were read as such."""
        first = self.first
        is_padded = all(map(str.isdecimal, first)) and len({*map(len, first)}) == 1
        is_padded = is_padded and any(re.match("0..", cell) for cell in first)
        cells = self.cells if len(self.counts) <= _MOST_LABELS else first
        cells = [cell for cell in cells if cell.lower() not in NO_NUMBER]
        if is_padded or are_long_codes(cells):
            example = min(first, key=lambda cell: (-len(cell), cell))
        elif are_numbered_labels(cells):
            example = next((cell for cell in cells if re.search(r"^0\d|\.\d+0$", cell)), cells[0])
        else:
            if (alike := twins(cells)) and label_kind(len(cells), int(self.counts.sum())) == "categorical":
                self.doubt("equal-as-numbers", alike[0])
                text = f"was read as numbers, so {listed(alike[0], 3)} are the same."
                self.offer_kind("equal-as-numbers", text, "categorical")
            return False
        text = f"holds codes such as {quoted(example)}, and was read as labels to keep every digit."
        self.offer_kind("codes", text, "numeric")
        return True

    def _note_odd_labels(self) -> None:
        first = self.first
        measures = [cell for cell in first if is_measure(cell)]
        if len(first) > 10 and len(measures) > len(first) / 2:
            text = f"has numbers whose units differ, such as {listed(measures, 3)}, and was read as labels."
            self.note("mixed-units", f"{text} Give them all one unit.")
            self.doubt("mixed-units", measures)
        if not self.options.keep_footer and (totals := list(filter(_SUBTOTAL.fullmatch, first))):
            text = f"has the label {quoted(totals[0])}. Its rows were kept; remove them if they sum up other rows."
            self.note("total-rows", text)

    def _without_slips(self, labels: pd.Index) -> pd.Index:
        """Make typing slips missing.

        Beside yes and no, `noo` is a slip and becomes missing. Beside Iran, Iraq is not.
        """
        counts = pd.Series(self.counts).groupby(labels, sort=False).sum()
        if not (slips := slips_among(counts.to_dict())):
            return labels
        is_slip = labels.isin(slips)
        text = (
            f"has {listed(slips, 3)} in {counted(int(self.counts[is_slip].sum()), 'row')}, one keystroke from "
            f"{listed(dict.fromkeys(slips.values()), 3)}."
        )
        if not are_plain_answers(labels[~is_slip]):
            self.doubt("mistyped-label", list(slips))
            marked = {self.name: (*self.options.missing_in.get(self.name, ()), *slips)}
            text += " Such cells were kept as written."
            self.note("mistyped-label", text, "Read as missing", missing_in=self.options.missing_in | marked)
            return labels
        kinds = {**self.options.kinds, self.name: "categorical"}
        self.note("mistyped-label", f"{text} Such cells were read as missing.", "Keep them as written", kinds=kinds)
        self.present[np.flatnonzero(self.present)[is_slip]] = False
        self.markers += tuple(self.written[is_slip])
        self.written, self.tidied, self.counts = self.written[~is_slip], self.tidied[~is_slip], self.counts[~is_slip]
        return labels[~is_slip]

    def as_labels(self) -> tuple[pd.Series, Conversion]:
        """Read the column as labels, which always succeeds."""
        is_undeclared = not self.wanted and self.reading.format != "arff"
        labels = self.tidied
        kind = self.wanted or label_kind(len(labels), int(self.counts.sum()))
        if len(labels) <= 6 and {label.lower() for label in labels} <= {"true", "false"}:
            labels = labels.str.capitalize()
        elif kind == "categorical":
            labels = pd.Index(self._reconcile_spellings(labels.tolist()), dtype="str")
        if is_undeclared:
            self._note_odd_labels()
        if is_undeclared and kind == "categorical":
            labels = self._without_slips(labels)
        changed = self.written != labels
        renamed = dict(zip(self.written[changed], labels[changed]))
        return self.spread(labels), Conversion(kind, renamed=renamed, markers=self.markers, doubts=self.doubts)

    def _reconcile_spellings(self, labels: list[str]) -> list[str]:
        """Spellings that surely mean the same become the commonest one, unless the user chose to read labels."""
        spellings = by_essence(labels[index] for index in np.argsort(-self.counts, kind="stable"))
        clash = next((forms for forms in spellings.values() if len(forms) > 1), None)
        if clash is None:
            return labels
        commonest = {form: forms[0] for forms in spellings.values() for form in forms}
        merged = [commonest[label] for label in labels]
        if self.name in self.options.merge_labels:
            return merged
        text = f"has labels that differ only in case or spelling, such as {listed(clash, 3)}."
        if not self.is_chosen and self.name not in self.reading.orders and differ_by_chance(spellings):
            kinds = {**self.options.kinds, self.name: "categorical"}
            self.note("similar-labels", f"{text} They were read as one.", "Keep them apart", kinds=kinds)
            return merged
        self.doubt("similar-labels", clash)
        to_merge = (*self.options.merge_labels, self.name)
        self.note("similar-labels", f"{text} They were kept apart.", "Merge them", merge_labels=to_merge)
        return labels
