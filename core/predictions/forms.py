"""Work out what a column of predictions holds: amounts, labels, probabilities or ranking scores, and its spelling."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..data.columns.positive import plain_yes
from ..data.columns.words import words_in
from ..data.problem import Problem
from ..data.table import Reading, as_labels, is_date, is_numeric
from ..notices import InputError, counted, listed, quoted
from .risk_bands import bands_in_order

AMOUNTS, CLASSES, CHANCES, SCORES = "amounts", "labels", "probabilities", "ranking scores"
BY_CLASS = "class probabilities"  # which take a column for each class

_TRUTH_VALUES = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_CODES_FOR_MISSING = (-9999, -999, -99, -9, -1, 9, 99, 999, 9999)
_FEWEST_RENAMED = 5  # rows of a class that is never predicted, before a stray label is taken for its other name


@dataclass(frozen=True)
class Form:
    """A form says how one column's cells are read."""

    kind: str
    in_percent: bool = False  # its probabilities run from 0 to 100
    bands: tuple[str, ...] = ()  # its labels are bands of risk, which count as the scores 1, 2, 3 and so on
    renamed: dict[str, str] = field(default_factory=dict)  # its labels that spell a class in another way
    strays: tuple[str, ...] = ()  # its labels that the truth lacks
    class_columns: tuple[str, ...] = ()  # the table's columns that hold its probabilities, in the order of the classes
    is_by_place: bool = False  # nothing but the order of those columns told their classes

    @property
    def is_graded(self) -> bool:
        """Return whether the column holds probabilities or scores, which speak for one class and can be cut at a
        threshold.
        """
        return self.kind in (CHANCES, SCORES)

    def values(self, cells: pd.Series) -> pd.Series:
        """Return the cells as labels in the truth's spelling, or as numbers."""
        if self.kind == CLASSES:
            return as_labels(cells).replace(self.renamed)
        if self.bands:
            return cells.map({band: rank for rank, band in enumerate(self.bands, 1)})
        numbers = pd.to_numeric(cells)
        return numbers / 100 if self.in_percent else numbers


def filled_cells(problem: Problem, frame: pd.DataFrame, name: str) -> pd.Series:
    """Return a column's predictions without its gaps, indexed by their positions among the problem's rows."""
    cells = frame[name].iloc[problem.rows].reset_index(drop=True)
    return cells.replace([np.inf, -np.inf], np.nan).dropna()


def has_percent_sign(reading: Reading, name: str) -> bool:
    """Return whether a column's cells were written with a % sign."""
    return name in reading.conversions and reading.conversions[name].unit == "%"


def other_spellings(classes: tuple[str, ...], labels: list[str]) -> dict[str, str]:
    """Return the class that each label plainly means: `yes` for `Yes`, and `1` for `True`."""
    meant = {label.casefold(): label for label in classes}
    if len(meant) < len(classes):
        return {}
    if len(classes) == 2 and (yes := plain_yes(classes)):
        no = classes[1 - classes.index(yes)]
        meant = {word: yes if is_yes else no for word, is_yes in _TRUTH_VALUES.items()} | meant
    return {label: meant[label.casefold()] for label in labels if label not in classes and label.casefold() in meant}


def _are_labels(problem: Problem, numbers: pd.Series, share_of_classes: float) -> bool:
    """Return whether numbers are predicted classes. A few may be classes that the truth lacks."""
    if share_of_classes == 1:
        return True
    is_yes_or_no = len(problem.classes) == 2 and plain_yes(problem.classes)
    if is_yes_or_no or (numbers % 1 != 0).any():
        return False  # beside 0 and 1, a 2 is a point of a score
    return share_of_classes > (0.5 if problem.positive is None else 0.8)


def _lacked(problem: Problem, cells: pd.Series, strays: tuple[str, ...]) -> str:
    return (
        f"{quoted(cells.name)} holds {listed(strays, 4)}, which {quoted(problem.spec.target)} lacks: its labels are "
        f"{listed(problem.classes)}."
    )


def _require_same_names(problem: Problem, cells: pd.Series, form: Form) -> None:
    """Refuse a stray label that has taken the place of a class. Any other is just a wrong prediction."""
    labels = form.values(cells)
    is_stray = labels.isin(form.strays).to_numpy()
    actual = problem.y[cells.index]
    unpredicted = np.flatnonzero(~pd.Index(problem.classes).isin(labels))
    of_unpredicted = [is_stray[actual == position] for position in unpredicted]
    if any(len(strayed) >= _FEWEST_RENAMED and strayed.mean() > 0.5 for strayed in of_unpredicted):
        raise InputError(f"{_lacked(problem, cells, form.strays)} Spell the classes alike.")


def _require_no_code(numbers: pd.Series) -> None:
    """Refuse a code for a gap, which would turn probabilities into a ranking score with its rows at one end."""
    is_inside = numbers.between(0, 1)
    outside = numbers[~is_inside]
    are_chances = (numbers[is_inside] % 1 != 0).sum() > len(numbers) / 2
    if are_chances and outside.nunique() == 1 and outside.iloc[0] in _CODES_FOR_MISSING:
        raise InputError(
            f"{quoted(numbers.name)} holds probabilities, and {outside.iloc[0]:g} in {counted(len(outside), 'row')}. "
            "Read that value as missing, or correct it."
        )


def _form_of_numbers(numbers: pd.Series, has_sign: bool, percent: bool | None) -> Form:
    could_be_percent = numbers.between(0, 100).all()
    if percent and not could_be_percent:
        raise InputError(
            f"{quoted(numbers.name)} runs from {numbers.min():g} to {numbers.max():g}, and percentages lie between 0 "
            "and 100. Correct it, or judge it as a ranking score."
        )
    if percent is None and numbers.max() > 1:
        name = str(numbers.name)
        percent = "%" in name or not {"percent", "percentage", "pct"}.isdisjoint(words_in(name))
    if could_be_percent and (has_sign or percent):
        return Form(CHANCES, in_percent=True)
    _require_no_code(numbers)
    return Form(CHANCES if numbers.between(0, 1).all() else SCORES)


def form_of(problem: Problem, cells: pd.Series, reading: Reading, percent: bool | None = None) -> Form:
    """Read a column's `filled_cells`, or refuse one that cannot predict this truth.

    `percent` is what the user has said of it, if anything.
    """
    name = str(cells.name)
    if is_date(cells) or not (problem.classes or is_numeric(cells)):
        raise InputError(
            f"{quoted(name)} holds {quoted(cells.iloc[0])}, which is no prediction of {quoted(problem.spec.target)}. "
            "Choose another column."
        )
    if not problem.classes:
        return Form(AMOUNTS)
    counts = cells.value_counts(sort=False)
    labels = as_labels(counts.index.to_series()).tolist()
    renamed = other_spellings(problem.classes, labels)
    is_class = np.array([renamed.get(label, label) in problem.classes for label in labels])
    strays = tuple(label for label, known in zip(labels, is_class) if not known)
    numbers = pd.to_numeric(cells, errors="coerce")
    has_sign = has_percent_sign(reading, name)
    if np.isfinite(numbers).all():
        if percent or has_sign or not _are_labels(problem, numbers, counts[is_class].sum() / len(cells)):
            return _form_of_numbers(numbers, has_sign, percent)
    elif is_class.sum() < 2 and strays:
        # One band may well be spelled like a class: `no`, beside `low` and `high`.
        if bands := bands_in_order(labels, reading.orders.get(name, ())):
            return Form(SCORES, bands=bands)
        if not is_class.any():
            raise InputError(
                f"{_lacked(problem, cells, strays)} Spell the classes alike or, if these are bands of risk, number "
                "them from the lowest risk to the highest."
            )
    form = Form(CLASSES, renamed=renamed, strays=strays)
    _require_same_names(problem, cells, form)
    return form
