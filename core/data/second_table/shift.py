"""Find how a second table differs from the first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from ...notices import Notice, listed, quoted
from ..columns.roles import unfit_columns
from ..dataset import Dataset
from ..problem import Problem

_LEAST_DISTANCE = 0.1  # a share of the rows; with many rows, far smaller shifts are significant but do not matter
_LEAST_DOUBLING = 0.02
_FALSE_ALARMS = 0.01  # for all columns together
_SMALLEST_COUNT = 5  # expected in a cell, for the chi-squared test
_MOST_NOTICES = 5


class _Shift(NamedTuple):
    column: str
    distance: float
    p: float
    change: str


def _of_amounts(name: str, ours: np.ndarray, theirs: np.ndarray) -> Iterator[_Shift]:
    """Measure the shift of amounts by Kolmogorov and Smirnov's distance. The gaps are compared on their own."""
    gaps = [pd.Series(np.where(np.isnan(values), "(missing)", "filled")) for values in (ours, theirs)]
    if any((each == "(missing)").any() for each in gaps):
        yield from _of_labels(name, *gaps)
    ours, theirs = ours[~np.isnan(ours)], theirs[~np.isnan(theirs)]
    if min(len(ours), len(theirs)) > 1:
        test = stats.ks_2samp(ours, theirs, method="asymp")
        change = f"mean {ours.mean():,.4g} and sd {ours.std():,.3g}, now {theirs.mean():,.4g} and {theirs.std():,.3g}"
        yield _Shift(name, test.statistic, test.pvalue, change)


def _of_labels(name: str, ours: pd.Series, theirs: pd.Series) -> Iterator[_Shift]:
    """Measure the shift of labels by the total variation distance. Rare labels are pooled."""
    counts = pd.concat([ours.value_counts(), theirs.value_counts()], axis=1, keys=[0, 1]).fillna(0).sort_index()
    shares = counts / counts.sum()
    is_common = counts.sum(axis=1) * counts.sum().min() / counts.sum().sum() >= _SMALLEST_COUNT
    pooled = np.vstack([counts[is_common], counts[~is_common].sum()])
    pooled = pooled[pooled.any(axis=1)]
    if len(pooled) > 1:
        distance = np.abs(np.diff(pooled / pooled.sum(axis=0))).sum() / 2
        # From 1% to 9% is a short distance, but no small change.
        smaller, larger = shares[is_common].min(axis=1), shares[is_common].max(axis=1)
        if ((larger >= 2 * smaller) & (larger - smaller >= _LEAST_DOUBLING)).any():
            distance = max(distance, _LEAST_DISTANCE)
        label = (shares[1] - shares[0]).abs().round(9).idxmax()
        change = f"{quoted(label)} in {shares.loc[label, 0]:.0%} of the rows, now {shares.loc[label, 1]:.0%}"
        yield _Shift(name, distance, stats.chi2_contingency(pooled).pvalue, change)


def _labels(levels: tuple[str, ...], codes: np.ndarray) -> pd.Series:
    return pd.Series(np.array([*levels, "(missing)"], dtype=object)[codes])


def _shifts(first: Problem, second: Problem) -> Iterator[_Shift]:
    target = first.spec.target
    if first.classes:
        yield from _of_labels(target, _labels(first.classes, first.y), _labels(first.classes, second.y))
    else:
        yield from _of_amounts(target, first.y, second.y)
    for name, ours, theirs in zip(first.numeric_names, first.numeric.T, second.numeric.T):
        yield from _of_amounts(name, ours, theirs)
    for (name, levels), ours, theirs in zip(first.levels.items(), first.codes.T, second.codes.T):
        yield from _of_labels(name, _labels(levels, ours), _labels(second.levels[name], theirs))


def shift_notices(first: Dataset, second: Problem) -> list[Notice]:
    """Report the columns whose distribution has moved by more than a little, and more than chance explains."""
    unfit = unfit_columns(first.table.frame, skipped=(second.spec.target,))
    bound_to_differ = {
        name for name, reason in unfit.items() if reason in ("row-number", "id-like", "free-text", "date")
    }
    tested = [shift for shift in _shifts(first.problem, second) if shift.column not in bound_to_differ]
    clear = [each for each in tested if each.distance >= _LEAST_DISTANCE and each.p < _FALSE_ALARMS / len(tested)]
    clear.sort(key=lambda shift: -shift.distance)
    notices = [
        Notice("shifted", f"{quoted(each.column)} has shifted in the second table: {each.change}.", each.column)
        for each in clear[:_MOST_NOTICES]
    ]
    if rest := [each.column for each in clear[_MOST_NOTICES:]]:
        notices.append(Notice("shifted", f"Also shifted in the second table: {listed(rest, 30)}.", rest[0]))
    return notices
