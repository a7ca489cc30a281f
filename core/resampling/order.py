"""Describe how the rows stand to one another: in no order, or in time order.

Code outside this package never asks whether there is a time column. It asks `order_of(problem)` what it needs to know.
"""

from dataclasses import dataclass

import numpy as np

from ..data.problem import Problem
from .plan import unit_classes


@dataclass(frozen=True)
class RowOrder:
    """This is the order of exchangeable rows, any of which may stand in for any other.

    Such rows may be shuffled and resampled.
    """

    is_exchangeable: bool = True
    folds_label: str = "K-fold"  # the name of cross-validation on such rows
    fold_name: str = "Fold"  # the name of one of its splits
    folds_axis: str = "Fold"  # the title of an axis that numbers them
    caveat: str = ""  # stands beside every interval
    warning: str = ""  # the caveat in a word or two

    def row_turns(self, problem: Problem, seed: int) -> np.ndarray:
        """Return each row's turn to join a growing training set. The rows of one group share a turn."""
        return np.random.default_rng(seed).permutation(problem.unit_count)[problem.units]

    def unit_turns(self, problem: Problem, seed: int) -> np.ndarray:
        """Return each unit's turn to join a growing sample. The classes stay in proportion as it grows."""
        turns = np.random.default_rng(seed).random(problem.unit_count)
        strata = unit_classes(problem) if problem.classes else np.zeros(problem.unit_count)
        for stratum in np.unique(strata):
            members = strata == stratum
            turns[members] = turns[members].argsort().argsort() / members.sum()
        return turns

    def moments(self, problem: Problem) -> np.ndarray:
        """Return each row's place in time. Rows in no order all have the same place."""
        return np.zeros(len(problem))


@dataclass(frozen=True)
class TimeOrder(RowOrder):
    """This is the order of rows with a time column.

    No fit may learn from a row that comes after one that it is tested on.
    """

    is_exchangeable: bool = False
    folds_label: str = "Forward chaining"
    fold_name: str = "Step"
    folds_axis: str = "Step in time"
    caveat: str = "Rows in time order are not independent, so no coverage is claimed."
    warning: str = "time order"

    def row_turns(self, problem: Problem, seed: int) -> np.ndarray:
        """Return turns that put the latest rows first."""
        return -self.moments(problem)

    def unit_turns(self, problem: Problem, seed: int) -> np.ndarray:
        """Return turns that put the units with the latest mean time first."""
        return -np.bincount(problem.units, problem.time) / np.bincount(problem.units)

    def moments(self, problem: Problem) -> np.ndarray:
        """Return the rank of each row's time."""
        assert problem.time is not None
        return problem.time


def order_of(problem: Problem) -> RowOrder:
    """Return the order that this problem's rows are in."""
    return RowOrder() if problem.time is None else TimeOrder()
