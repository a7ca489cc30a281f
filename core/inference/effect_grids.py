"""Choose the columns, and the values of each, at which a model is asked for its partial dependence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.problem import Problem

MOST_VALUES = 20
MOST_LABELS = 12

_ENDS = (0.05, 0.95)  # beyond these quantiles there are too few rows to say much
_SCREENED_ROWS = 2_000
_SCREENING_BINS = 5


@dataclass(frozen=True, eq=False)
class Grid:
    """A grid holds some of one column's values. All occur in the table, so that any model can take them."""

    column: str
    values: np.ndarray  # rising numbers, or positions in the column's levels
    donors: np.ndarray  # for each value, the position of a row that has it
    counts: np.ndarray  # the rows that have each label, or that lie nearest to each number
    labels: tuple[str, ...] = ()  # empty for numbers
    left_out: int = 0  # rarer labels


def _of_numbers(column: str, numbers: np.ndarray) -> Grid:
    filled = np.flatnonzero(~np.isnan(numbers))
    distinct, first = np.unique(numbers[filled], return_index=True)
    values = distinct
    if len(distinct) > MOST_VALUES:
        shares = np.linspace(*_ENDS, MOST_VALUES)
        values = np.unique(np.quantile(numbers[filled], shares, method="nearest"))
        if len(values) == 1:  # nearly all rows have one value
            values = np.union1d(values, np.quantile(distinct, shares[1:], method="nearest"))
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, numbers[filled])
    return Grid(column, values, filled[first[np.searchsorted(distinct, values)]], np.bincount(nearest))


def _of_labels(column: str, codes: np.ndarray, levels: tuple[str, ...]) -> Grid:
    distinct, first, counts = np.unique(codes, return_index=True, return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LABELS])
    names = (*levels, "missing")
    labels = tuple(names[code] for code in distinct[kept])
    return Grid(column, distinct[kept], first[kept], counts[kept], labels, len(distinct) - len(kept))


def numbers_of(problem: Problem, column: str) -> np.ndarray:
    """Return a numeric feature's values, with NaN for a gap."""
    return problem.numeric[:, problem.numeric_names.index(column)]


def grid_of(problem: Problem, column: str) -> Grid:
    """Return a column's commonest labels, all of its few numbers, or else quantiles from the 5th to the 95th."""
    if column in problem.levels:
        return _of_labels(column, problem.codes[:, list(problem.levels).index(column)], problem.levels[column])
    return _of_numbers(column, numbers_of(problem, column))


def by_link_to_target(problem: Problem) -> list[str]:
    """Sort the features by how much of the target's variance each explains alone, beyond what chance would."""
    some = problem.subset(np.random.default_rng(0).permutation(len(problem))[:_SCREENED_ROWS])
    target = np.eye(len(some.classes))[some.y] if some.classes else some.y[:, None]
    target = target - target.mean(axis=0)
    bins = np.ceil(pd.DataFrame(some.numeric).rank(pct=True).fillna(0).to_numpy() * _SCREENING_BINS).astype(int)

    def explained(codes: np.ndarray) -> float:
        counts = np.bincount(codes)
        between = sum((np.bincount(codes, each) ** 2 / counts.clip(1)).sum() for each in target.T)
        return float(between - (np.count_nonzero(counts) - 1) * target.var(axis=0).sum())

    links = dict(zip([*some.numeric_names, *some.levels], map(explained, [*bins.T, *some.codes.T])))
    return sorted(links, key=lambda name: -links[name])
