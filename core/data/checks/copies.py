"""Tell rows that were copied from rows that match by chance, as those of a few categories do."""

import numpy as np
import pandas as pd

from ...notices import counted
from ..doubt import COPIES, Doubt
from ..problem import Problem

_LEAST_SHARE = 0.01  # of the rows; fewer copies cannot move a score beyond its noise
_OVER_CHANCE = 2
_FEW_CATEGORIES = 10
_FEWEST_FINE = 50  # different rows
_HARDLY_ANY = 0.1


def _may_repeat(rows: pd.DataFrame) -> np.ndarray:
    """Return the positions of the rows that may be copies.

    A few columns rule out most rows, which spares comparing all of a wide table.
    """
    alike = np.arange(len(rows))
    for count in (2, 8):
        alike = alike[rows.iloc[alike, :count].duplicated(keep=False).to_numpy()]
    return alike


def _repeats(hashes: np.ndarray) -> int:
    return len(hashes) - len(pd.unique(hashes))


def _coarseness(column: np.ndarray) -> float:
    """Return 1 for a column of a few categories, and near 0 for a fine measure, in which a miss is not a near one."""
    shares = np.unique(column, return_counts=True)[1] / len(column)
    return min(_FEW_CATEGORIES * float(shares @ shares), 1.0)


def _by_chance(cells: list[np.ndarray]) -> float:
    """Estimate how many rows would match without any copying, from the hashes of each column's cells.

    Shuffling each column keeps its values and breaks up copies. That misses how the columns go together, so near misses
    count too: where rows match by chance, many others match in all columns but one.
    """
    random = np.random.default_rng(0)
    shuffled = _repeats(np.sum([random.permutation(column) for column in cells], axis=0))
    whole = np.sum(cells, axis=0)
    distinct = np.unique(whole, return_index=True)[1]
    near_misses = sum(_repeats(whole[distinct] - column[distinct]) * _coarseness(column) for column in cells)
    # Shuffling overstates chance where one fine column, such as a text, makes up nearly the whole row.
    is_fine = len(distinct) >= max(_FEWEST_FINE, len(whole) / 10) and near_misses < _HARDLY_ANY * _repeats(whole)
    return near_misses if is_fine else max(shuffled, near_misses)


def copied_rows(rows: pd.DataFrame, problem: Problem) -> np.ndarray:
    """Flag the rows that repeat an earlier one of another unit, but only if chance cannot explain so many."""
    is_copy = np.zeros(len(rows), dtype=bool)
    alike = _may_repeat(rows)
    hashes = pd.util.hash_pandas_object(rows.iloc[alike], index=False).to_numpy()
    found = pd.DataFrame({"row": hashes, "unit": problem.units[alike]})
    is_copy[alike] = found.duplicated("row") & ~found.duplicated()
    if is_copy.mean() < _LEAST_SHARE:
        return np.zeros_like(is_copy)
    # A factor of its own for each column keeps the rows (1, 2) and (2, 1) apart.
    factors = np.random.default_rng(0).integers(2**62, size=rows.shape[1], dtype=np.uint64) * 2 + 1
    cells = [pd.util.hash_pandas_object(rows[name], index=False).to_numpy() * by for name, by in zip(rows, factors)]
    return is_copy & (is_copy.sum() > _OVER_CHANCE * _by_chance(cells))


def copies_doubt(is_copy: np.ndarray) -> Doubt:
    """Return the doubt about the rows that `copied_rows` has flagged."""
    copies = counted(int(is_copy.sum()), "row is a duplicate", "rows are duplicates")
    return Doubt(
        COPIES,
        (),
        finding=f"{copies} of an earlier row ({is_copy.mean():.1%}).",
        question="Are these separate cases that only happen to match?",
        caution="keeping identical rows together",
        scope="with copies kept together",
    )
