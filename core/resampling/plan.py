"""One type, `Plan`, serves every way of splitting rows.

A plan makes each split on demand, so leave-one-out needs no rows × rows of memory.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.problem import Problem
from ..notices import Notice

OWN = "own"  # the scheme of a user's own splits


class Split(NamedTuple):
    """A split holds its training and test rows as ascending positions in the problem.

    In a bootstrap, the training rows repeat. In a user's own splits, they keep the user's order.
    """

    train: np.ndarray
    test: np.ndarray


class Scheme(NamedTuple):
    """A scheme says what kind of splits a plan makes, for whoever must repeat or tabulate them."""

    name: str
    size: int = 0  # folds, steps in time, or the units or moments that a holdout tests
    repeats: int = 1
    stratified: bool = False
    shuffled: bool = True


@dataclass(frozen=True, eq=False)
class Plan:
    """A plan is a numbered series of splits."""

    key: str  # on one problem, equal keys mean equal splits
    splitter: str  # what really runs, in words
    count: int
    split: Callable[[int], Split]
    test_share: float
    train_share: float
    notices: tuple[Notice, ...] = ()
    scheme: Scheme = Scheme("other")  # noqa: RUF009 (it is a tuple)
    no_interval: str = ""  # why a user's own splits allow no interval, as a clause

    def __iter__(self) -> Iterator[Split]:
        return map(self.split, range(self.count))

    def trained_share(self, problem: Problem) -> float:
        """Return the share of the rows that a fit learns from.

        In a single split of unequal groups, it can be far from `train_share`.
        """
        if self.count == 1 and problem.has_unequal_groups:
            return len(self.split(0).train) / len(problem)
        return self.train_share


def from_units(problem: Problem, in_train: np.ndarray, in_test: np.ndarray) -> Split:
    """Turn flags on the independent units into a split of their rows."""
    if problem.groups is not None:
        in_train = in_train[problem.units]
        in_test = in_test[problem.units]
    return Split(in_train.nonzero()[0], in_test.nonzero()[0])


def unit_classes(problem: Problem) -> np.ndarray:
    """Return the class of each unit's first row, which is what splits are stratified by."""
    if problem.groups is None:
        return problem.y
    _, first_rows = np.unique(problem.units, return_index=True)
    return problem.y[first_rows]


def unit_noun(problem: Problem) -> str:
    """Return what messages call the independent units: "rows" or "groups"."""
    return "rows" if problem.groups is None else "groups"


def described(problem: Problem, scheme: str, stratified: bool, shuffled: bool = True) -> str:
    """Describe a way of splitting in words, as in "stratified 10-fold, shuffled, groups kept whole"."""
    grouped = "" if problem.groups is None else ", groups kept whole"
    order = "shuffled" if shuffled else "in file order"
    return f"{'stratified' if stratified else 'unstratified'} {scheme}, {order}{grouped}"


def all_rows(problem: Problem) -> Plan:
    """Plan the one split whose test rows are its training rows, which gives the training score."""
    rows = np.arange(len(problem))
    return Plan("all-rows", "one fit on all rows, scored on those rows", 1, lambda _: Split(rows, rows), 1, 1)


def fixed(key: str, splitter: str, splits: list[Split], rows: int, notices: tuple[Notice, ...] = ()) -> Plan:
    """Return a plan of splits that are already made. Its shares are their mean sizes, as shares of `rows`."""
    train_share, test_share = np.mean([[len(part) / rows for part in split] for split in splits], axis=0)
    return Plan(key, splitter, len(splits), splits.__getitem__, float(test_share), float(train_share), notices)
