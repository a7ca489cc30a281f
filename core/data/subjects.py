"""Find the column that names repeated subjects, whatever it is called, from how alike its rows are."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from .problem import Problem
from .roles import is_whole
from .table import is_date, is_numeric

_MOST_ROWS = 50_000
_MOST_COLUMNS = 100
_FEWEST_SUBJECTS = 10
_LARGEST = 0.2  # share of the rows that one subject may have
_ALIKE = 0.4  # of the distance between any two rows
_STANDARD_ERRORS = 3.5  # by which chance must be beaten: many columns are tried


def _distances(values: np.ndarray, order: np.ndarray, are_labels: bool) -> np.ndarray:
    """From each row to the next in this order."""
    steps = np.diff(values[order], axis=0)
    return (steps != 0).astype(float) if are_labels else np.nan_to_num(steps) ** 2


def _unlikeness(column: pd.Series, problem: Problem) -> float:
    """How far apart in outcome the rows of one value lie, where any two rows lie 1 apart. Infinite for no subjects."""
    codes, values = pd.factorize(column, sort=True)
    order = np.flatnonzero(codes >= 0)
    order = order[np.argsort(codes[order], kind="stable")]  # the rows come shuffled, and stay so within a value
    share_value = np.diff(codes[order]) == 0
    if min(len(values), share_value.sum()) < _FEWEST_SUBJECTS or np.bincount(codes[order]).max() > _LARGEST * len(
        order
    ):
        return np.inf
    anywhere = _distances(problem.y, np.arange(len(problem)), bool(problem.classes))
    outcomes = _distances(problem.y, order, bool(problem.classes))
    within = outcomes[share_value].mean()
    error = anywhere.std() / np.sqrt(share_value.sum())
    if within >= min(_ALIKE * anywhere.mean(), anywhere.mean() - _STANDARD_ERRORS * error):
        return np.inf
    # The rows of one age are alike too, but hardly more so than those of the next age. A subject's number jumps:
    # in the outcome or, where the cases were numbered first, in the other features.
    others = problem.numeric[:, [name != column.name for name in problem.numeric_names]][:, :_MOST_COLUMNS]
    features = _distances(others, order, are_labels=False)
    jumps = features[share_value].mean(axis=0) < _ALIKE**2 * features[~share_value].mean(axis=0)
    next_value = outcomes[~share_value].mean()
    jumps_in_outcome = within < _ALIKE * next_value and next_value > anywhere.mean() / 2
    return within / anywhere.mean() if jumps_in_outcome or (jumps.size and jumps.mean() >= 0.5) else np.inf


def subject_column(used: pd.DataFrame, problem: Problem, names: Iterable[str]) -> str | None:
    """Of these columns of the problem's rows, the one whose rows share their outcome most nearly, if one's do."""
    rows = np.random.default_rng(0).permutation(len(problem))[:_MOST_ROWS]
    some = problem.subset(rows)
    found = []
    for name in list(names)[:_MOST_COLUMNS]:
        column = used[name].iloc[rows]
        if is_whole(column) or not (is_numeric(column) or is_date(column)):
            found.append((_unlikeness(column, some), -column.nunique(), name))
    unlikeness, _, name = min(found, default=(np.inf, 0, ""))
    return name if np.isfinite(unlikeness) else None
