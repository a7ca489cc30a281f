"""Ways to divide the rows into training and test rows. One of the `splits_` functions becomes a script's `splits`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.model_selection import StratifiedShuffleSplit

if TYPE_CHECKING:
    from .given import GAP, HALVES_TAKE_TURNS, SEED, Split, groups, moments, units, y


def splits_of_rows(splitter: Any, rows: np.ndarray) -> Iterator[Split]:
    """Yield each split's training and test rows in file order, since some models depend on the order."""
    for train, test in splitter.split(rows, y[rows]):
        yield np.sort(rows[train]), np.sort(rows[test])


def splits_of_groups(splitter: Any, rows: np.ndarray) -> Iterator[Split]:
    """Split the groups, not the rows, so that no group is on both sides."""
    distinct, first = np.unique(groups[rows], return_index=True)
    for train, test in splitter.split(distinct, y[rows][first]):
        yield rows[np.isin(groups[rows], distinct[train])], rows[np.isin(groups[rows], distinct[test])]


def splits_in_time(splitter: Any, rows: np.ndarray) -> Iterator[Split]:
    """Split the moments, not the rows, so that no moment is on both sides."""
    distinct = np.unique(moments[rows])
    for train, test in splitter.split(distinct):
        yield rows[np.isin(moments[rows], distinct[train])], rows[np.isin(moments[rows], distinct[test])]


def splits_with_a_gap(splitter: Any, rows: np.ndarray) -> Iterator[Split]:
    """Split the moments, not the rows, and leave out the last GAP moments before the test rows."""
    distinct = np.unique(moments[rows])
    for train, test in splitter.split(distinct):
        if len(train) > GAP:
            yield rows[np.isin(moments[rows], distinct[train[:-GAP]])], rows[np.isin(moments[rows], distinct[test])]


def splits_of_groups_in_time(splitter: Any, rows: np.ndarray) -> Iterator[Split]:
    """Split in time. Of the groups on both sides of the cut, half train and the others test."""
    for step, (train, test) in enumerate(splits_in_time(splitter, rows)):
        both = np.random.default_rng(SEED).permutation(np.intersect1d(groups[train], groups[test]))
        if HALVES_TAKE_TURNS and step % 2:
            both = both[::-1]
        train = train[~np.isin(groups[train], both[: len(both) // 2])]
        test = test[~np.isin(groups[test], both[len(both) // 2 :])]
        if len(train) and len(test):
            yield train, test


def own_splits(pairs: list[tuple[np.ndarray | None, np.ndarray]], rows: np.ndarray) -> Iterator[Split]:
    """Yield the splits that were given. They are positions among `rows`, and None stands for all the other rows."""
    for train, test in pairs:
        yield np.delete(rows, test) if train is None else rows[train], rows[test]


class LoneClassShuffleSplit(StratifiedShuffleSplit):
    """A stratified holdout in which a class of one, which cannot be divided, goes with the largest class."""

    def split(self, X: np.ndarray, y: np.ndarray) -> Iterator[Split]:
        """Yield the training and test positions."""
        sizes = np.bincount(y)
        return super().split(X, np.where(sizes[y] < 2, sizes.argmax(), y))


def resamples(rounds: int) -> Iterator[Split]:
    """Draw units with replacement to train on. Those never drawn are out of the bag."""
    rows, count = np.arange(len(y)), units.max() + 1
    for index in range(rounds):
        drawn = np.random.default_rng([SEED, index]).integers(count, size=count)
        copies = np.bincount(drawn, minlength=count)[units]
        yield rows.repeat(copies), rows[copies == 0]


def one_aside(rounds: int) -> Iterator[Split]:
    """Set one unit aside to test on, and resample the others."""
    rows, count = np.arange(len(y)), units.max() + 1
    for index in range(rounds):
        random = np.random.default_rng([SEED, index])
        aside, drawn = random.integers(count), random.integers(count - 1, size=count - 1)
        copies = np.bincount(drawn + (drawn >= aside), minlength=count)[units]
        yield rows.repeat(copies), rows[units == aside]
