"""Describe the rows by outcome or by site, as a paper's "Table 1" does, and say which rows were left out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ..data.columns.arrays import group_labels
from ..data.columns.untouched import ROW_OF_X
from ..data.dataset import Dataset
from ..data.problem import Problem, usable_rows
from ..data.spec import IMPUTERS, MOST_LEVELS, Spec
from ..data.table import is_date, label_kind
from ..learning.recipe import Recipe
from ..notices import InputError, counted, in_words, listed, look_up, quoted

MOST_PARTS = 8  # classes or sites, each of which gets a column
MOST_FEATURES = 60
MOST_LABELS = 8  # of one feature

_NOTHING = "–"

Cell = Callable[[np.ndarray], str]  # describes the rows at these positions


@dataclass(frozen=True, eq=False)
class TableOne:
    """This is a table of text under a plain caption, with notes in Markdown."""

    caption: str
    frame: pd.DataFrame
    notes: list[str]


def _number(value: float) -> str:
    """Write four significant digits, or all the digits of a large whole part."""
    return f"{value:,.0f}" if 1_000 <= abs(value) < 1e12 else f"{value:.4g}"


def _date(days: float) -> str:
    return str(np.datetime64(int(np.floor(days)), "D"))


def _quartiles(problem: Problem, values: np.ndarray, write: Callable[[float], str], rows: np.ndarray) -> str:
    rows = rows[~np.isnan(values[rows])]
    if not (weights := problem.weights_of(rows)).any():
        return _NOTHING
    if problem.weights is None:
        low, median, high = np.quantile(values[rows], [0.25, 0.5, 0.75])
    else:
        low, median, high = np.quantile(values[rows], [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf")
    return f"{write(median)} ({write(low)} to {write(high)})"


def _count(problem: Problem, is_counted: np.ndarray, is_known: np.ndarray, rows: np.ndarray) -> str:
    rows = rows[is_known[rows]]
    if not (weights := problem.weights_of(rows)).any():
        return _NOTHING
    return f"{is_counted[rows].sum():,} ({np.average(is_counted[rows], weights=weights):.1%})"


def _of_numbers(dataset: Dataset, name: str, values: np.ndarray) -> Iterator[tuple[str, Cell]]:
    is_known = ~np.isnan(values)
    holds_dates = is_date(dataset.table.frame[name])
    if is_known.any() and np.isin(values[is_known], (0, 1)).all() and not holds_dates:
        yield f"{name}: 1", partial(_count, dataset.problem, values == 1, is_known)
    else:
        yield name, partial(_quartiles, dataset.problem, values, _date if holds_dates else _number)


def _of_labels(dataset: Dataset, name: str, labels: Sequence[str], codes: np.ndarray) -> Iterator[tuple[str, Cell]]:
    """Yield a line for each of the commonest labels, and one for the rest. Names and free text are only counted."""
    is_known = codes < len(labels)
    if not is_known.any() or label_kind(len(labels), int(is_known.sum())) == "text":
        yield name, lambda rows: counted(len(np.unique(codes[rows][is_known[rows]])), "label")
        return
    counts = np.bincount(codes[is_known], minlength=len(labels))
    shown = np.argsort(-counts, kind="stable")[: MOST_LABELS - (len(labels) > MOST_LABELS)]
    ranks = {label: rank for rank, label in enumerate(dataset.table.reading.orders.get(name, ()))}
    for code in sorted(shown, key=lambda code: ranks.get(labels[code], code)):
        yield f"{name}: {labels[code]}", partial(_count, dataset.problem, codes == code, is_known)
    if rest := len(labels) - len(shown):
        yield f"{name}: {rest:,} other labels", partial(_count, dataset.problem, ~np.isin(codes, shown), is_known)


def _filling(problem: Problem, name: str, missing: int, recipes: Sequence[Recipe]) -> str:
    """Say what `core.learning.preprocessing` does with a feature's gaps."""
    if all(recipe.takes_raw_columns for recipe in recipes):
        return "left to the estimator"
    if name in problem.levels and name not in problem.orders:
        may_be_pooled = problem.spec.encode == "onehot" and len(problem.levels[name]) + 1 >= MOST_LEVELS
        return "a label of its own, or pooled if rare" if may_be_pooled else "a label of its own"
    if missing == len(problem):
        return "filled with 0"
    return f"filled with the {IMPUTERS[problem.spec.impute].lower()}"


def _lines(dataset: Dataset, name: str) -> tuple[Iterator[tuple[str, Cell]], np.ndarray]:
    """Return the lines of the target or of a feature, and which of its rows are missing."""
    problem = dataset.problem
    if name == problem.spec.target:
        lines = _of_labels(dataset, name, problem.classes, problem.y) if problem.classes else None
        return lines or _of_numbers(dataset, name, problem.y), np.zeros(len(problem), dtype=bool)
    if name in problem.levels:
        codes = problem.codes[:, list(problem.levels).index(name)]
        return _of_labels(dataset, name, problem.levels[name], codes), codes == len(problem.levels[name])
    values = problem.numeric[:, problem.numeric_names.index(name)]
    return _of_numbers(dataset, name, values), np.isnan(values)


def _by_outcome(dataset: Dataset) -> dict[str, np.ndarray]:
    problem = dataset.problem
    classes = problem.classes if len(problem.classes) <= MOST_PARTS else ()
    return {f"{problem.spec.target}: {label}": np.flatnonzero(problem.y == code) for code, label in enumerate(classes)}


def _sites(dataset: Dataset) -> pd.Series:
    spec = dataset.problem.spec
    return group_labels(dataset.table.frame[spec.group].iloc[dataset.problem.rows], spec.group_by_prefix)


def has_few_sites(dataset: Dataset) -> bool:
    """Return whether the rows come in so few groups that each can have a column."""
    return dataset.problem.spec.group is not None and _sites(dataset).nunique() <= MOST_PARTS


def _by_site(dataset: Dataset) -> dict[str, np.ndarray]:
    if not has_few_sites(dataset):
        raise InputError(
            f"A table by site needs a `group` of at most {MOST_PARTS} labels. Name one, or leave out `by`."
        )
    codes, sites = pd.factorize(_sites(dataset), sort=True)
    return {f"{dataset.problem.spec.group}: {site}": np.flatnonzero(codes == code) for code, site in enumerate(sites)}


def _notes(dataset: Dataset, recipes: Sequence[Recipe], described: Sequence[str], has_gaps: bool) -> Iterator[str]:
    problem = dataset.problem
    yield "Figures are the median (first to third quartile), or a count (share of the rows that have a value)."
    if problem.spec.weight:
        yield f"Quartiles and shares are weighted by {quoted(problem.spec.weight)}, and counts are not."
    yield "A column with no line for its gaps has none." if has_gaps else "No column here has gaps."
    is_raw = [recipe.takes_raw_columns for recipe in recipes]
    if has_gaps and not all(is_raw):
        own = " Your own estimator gets the gaps as they are." if any(is_raw) else ""
        yield f"Gaps are filled anew in each fit, from its training rows alone.{own}"
    used = (*problem.features, *(problem.given_names if any(is_raw) else ()))
    if rest := [name for name in dict.fromkeys(used) if name not in described]:
        yield f"Not described here: {counted(len(rest), 'feature')}, {listed(rest)}."


def table_one(dataset: Dataset, recipes: Sequence[Recipe], by: str = "outcome") -> TableOne:
    """Describe all rows, and those of each class or of each site. `recipes` are the models that meet the gaps.

    There are no p-values: the table describes these rows, and tests no hypothesis about others.
    """
    problem = dataset.problem
    parts = look_up({"outcome": _by_outcome, "site": _by_site}, by, "way to divide the rows")(dataset)
    names = [name for name in problem.features if name != ROW_OF_X][:MOST_FEATURES]
    if by == "site" or not parts:
        names.insert(0, problem.spec.target)
    caption = f"The rows by {by}" if parts else "The rows"
    parts = {"All rows": np.arange(len(problem))} | parts
    table = [["Rows", *(f"{len(rows):,}" for rows in parts.values())]]
    has_gaps = False
    for name in names:
        lines, is_missing = _lines(dataset, name)
        table += [[title, *map(cell, parts.values())] for title, cell in lines]
        if missing := int(is_missing.sum()):
            filling = _filling(problem, name, missing, recipes)
            has_gaps = True
            table.append([f"{name}, missing ({filling})", *(f"{is_missing[rows].sum():,}" for rows in parts.values())])
    notes = list(_notes(dataset, recipes, names, has_gaps))
    return TableOne(caption, pd.DataFrame(table, columns=["Column", *parts]), notes)


def flow_of_rows(dataset: Dataset, otherwise: str = "for another reason") -> str:
    """Say in Markdown how many rows were read, why any were excluded, and how many are left.

    `otherwise` is the reason for excluding a row that has a target and a time, as in "with no prediction".
    """
    problem, frame = dataset.problem, dataset.table.frame
    spec = problem.spec
    left = [len(frame), len(usable_rows(frame, Spec(spec.target))), len(usable_rows(frame, spec)), len(problem)]
    reasons = [f"with no {quoted(spec.target)}", f"with no {quoted(spec.time)}", otherwise]
    lost = [f"{count:,} {reason}" for count, reason in zip(-np.diff(left), reasons) if count]
    read = f"The table has {counted(len(frame), 'row')}"
    if not lost:
        return f"{read}, and none was excluded."
    return f"{read}. Excluding {in_words(lost)} left {len(problem):,}."
