"""List the terms of a linear model's equation, and make the rows that show what each one does.

Whatever scales or encodes the columns, a term's coefficient is the change in the model's output between two rows that
differ in that term alone. Such rows are called probes here.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.problem import Problem
from ...data.table import as_label
from ...learning.recipe import Recipe
from ...notices import InputError, look_up

INTERCEPT = "(Intercept)"
MOST_TERMS = 2_000


@dataclass(frozen=True)
class Term:
    """A term is a numeric column, one label of a column, or a column's gap."""

    column: str
    row: int  # the position of a row that has the label, the gap or the largest number
    base_row: int  # that of a row with the reference level, or with the least number
    level: str | None = None
    reference: str = ""  # the level that a label is compared with
    is_gap: bool = False
    is_date: bool = False

    @property
    def is_number(self) -> bool:
        """Say whether the term stands for its column's value. Any other is 1 where it applies, and otherwise 0."""
        return self.level is None and not self.is_gap

    @property
    def name(self) -> str:
        """Return a name such as "age", "pain = typical" or "pain is missing"."""
        if self.is_gap:
            return f"{self.column} is missing"
        return self.column if self.is_number else f"{self.column} = {self.level}"


def _number_terms(name: str, values: np.ndarray, is_date: bool, with_gap: bool) -> Iterator[Term]:
    gaps = np.isnan(values)
    if gaps.all():
        return
    least, largest = int(np.nanargmin(values)), int(np.nanargmax(values))
    if least != largest:
        yield Term(name, largest, least, is_date=is_date)
    if with_gap and gaps.any():
        yield Term(name, int(gaps.argmax()), least, is_gap=True)


def _label_terms(name: str, levels: Sequence[str], codes: np.ndarray, order: Sequence[str], wanted: Any) -> list[Term]:
    present, first_rows = np.unique(codes, return_index=True)
    rows = {levels[code]: int(row) for code, row in zip(present, first_rows) if code < len(levels)}
    if not (ordered := [level for level in dict.fromkeys([*order, *levels]) if level in rows]):
        return []
    reference = ordered[0] if wanted is None else as_label(wanted)
    base_row = look_up(rows, reference, "label of this column")
    terms = [Term(name, rows[level], base_row, level, reference) for level in ordered if level != reference]
    if present[-1] == len(levels):
        terms.append(Term(name, int(first_rows[-1]), base_row, reference=reference, is_gap=True))
    return terms


def terms_of(dataset: Dataset, recipe: Recipe, references: Mapping[str, Any]) -> list[Term]:
    """List the terms in the order of the features. A reference level is the first label, unless another is named."""
    problem = dataset.problem
    for name in references:
        look_up(problem.levels, name, "column of labels")
    numbers = dict(zip(problem.numeric_names, problem.numeric.T))
    codes = dict(zip(problem.levels, problem.codes.T))
    kinds, orders = dataset.table.kinds, dataset.table.reading.orders
    terms: list[Term] = []
    for name in problem.features:
        if name in numbers:
            terms += _number_terms(name, numbers[name], kinds.get(name) == "date", with_gap=recipe.takes_raw_columns)
        else:
            terms += _label_terms(name, problem.levels[name], codes[name], orders.get(name, ()), references.get(name))
    if not terms:
        raise InputError("No feature varies, so there are no coefficients. Choose other features.")
    if len(terms) > MOST_TERMS:
        raise InputError(
            f"These columns make {len(terms):,} terms, and at most {MOST_TERMS:,} can be listed. Use fewer features, "
            "or leave out a column of many labels."
        )
    return terms


def values_of(terms: Sequence[Term], problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Return rows × terms of the values that the coefficients multiply. A gap in a number stays NaN."""
    numbers = dict(zip(problem.numeric_names, problem.numeric[rows].T))
    codes = dict(zip(problem.levels, problem.codes.T))

    def values(term: Term) -> np.ndarray:
        if term.column in codes:
            return np.asarray(codes[term.column][rows] == codes[term.column][term.row])
        return np.isnan(numbers[term.column]) if term.is_gap else numbers[term.column]

    return np.column_stack([values(term) for term in terms]).astype(float)


def is_seen(terms: Sequence[Term], problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Say for the intercept and for each term whether these rows hold both its label and its reference level."""
    codes = dict(zip(problem.levels, problem.codes.T))
    counts = {name: np.bincount(each[rows], minlength=len(problem.levels[name]) + 1) for name, each in codes.items()}

    def seen(term: Term) -> bool:
        return term.column not in codes or counts[term.column][codes[term.column][[term.row, term.base_row]]].all()

    return np.array([True, *map(seen, terms)])


def probes(terms: Sequence[Term], features: Any, names: Sequence[str]) -> Any:
    """Return a base row, and then for each term a row that differs from it in that term alone.

    The cells are copied from `features`, whose columns have these `names`, so they keep the types that a model expects.
    """
    places = {name: place for place, name in enumerate(names)}
    sources = np.zeros((1 + len(terms), len(names)), dtype=int)
    for term in terms:
        sources[:, places[term.column]] = term.base_row
    for number, term in enumerate(terms, 1):
        sources[number, places[term.column]] = term.row
    if not isinstance(features, pd.DataFrame):
        return np.take_along_axis(np.asarray(features), sources, axis=0)
    columns = [features.iloc[rows, place].reset_index(drop=True) for place, rows in enumerate(sources.T)]
    return pd.concat(columns, axis=1)


def contrasts(terms: Sequence[Term], problem: Problem, encoded_probes: np.ndarray) -> np.ndarray:
    """Return the matrix that turns a model's own intercept and weights into the intercept and the terms' coefficients.

    The intercept is the output at 0 in every number, and at every reference level.
    """
    numbers = dict(zip(problem.numeric_names, problem.numeric.T))
    origin = encoded_probes[0].copy()
    changes = encoded_probes[1:] - encoded_probes[0]
    shifts: dict[str, np.ndarray] = {}  # from 0 to the base row's value
    for change, term in zip(changes, terms):
        if term.is_number:
            least, largest = numbers[term.column][[term.base_row, term.row]]
            change /= largest - least
            shifts[term.column] = least * change
            origin -= shifts[term.column]
        elif term.column in shifts:
            change += shifts[term.column]  # the number counts as 0 where it is missing
    return np.column_stack([np.eye(1 + len(terms), 1), np.vstack([origin, changes])])
