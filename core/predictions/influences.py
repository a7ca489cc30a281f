"""Measure each row's influence on a score that can only be called, as the intervals need it in place of a loss.

Rows with like outcomes share a cell. A cell's influence is how far the score moves when a few more of its rows are
added. That takes a call for each cell, however many rows there are. Predicted classes fall into cells exactly.
Probabilities and amounts are binned, which hides some of their spread, so a small bootstrap sets the scale.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from .outcomes import Outcomes

_CELLS = 48
_MOST_ROWS = 2_000  # that a cell's influence is measured against
_ROUNDS = 40  # few will do, since only a ratio of two spreads over the same rounds is needed
_STEP = 0.05  # the share of rows added: enough to move a median
_REMEMBERED_BYTES = 50_000_000


def _bins(values: np.ndarray, count: int) -> np.ndarray:
    """Bin values by their quantiles, more finely in the tails, where a few rows can decide a score."""
    reach = min(count / 3, 5)
    return np.searchsorted(np.quantile(values, expit(np.linspace(-reach, reach, count + 1)[1:-1])), values)


def _cells(outcomes: Outcomes, reads_classes: bool) -> np.ndarray:
    """Number the cells from 0, and return each row's."""
    y = outcomes.y.astype(int) if outcomes.classes else outcomes.y
    if reads_classes:
        return np.unique(y * (outcomes.classes + 1) + outcomes.predicted, return_inverse=True)[1]
    if outcomes.classes:
        position = outcomes.class_scores[np.arange(len(y)), y]
        outranked_by = (outcomes.class_scores > position[:, None]).sum(axis=1)
        strata = 4 * y + np.minimum(outranked_by, 3)
    else:
        position = outcomes.predicted - y
        strata = np.searchsorted(np.quantile(y, [0.2, 0.8]), y)
    cells = strata * _CELLS
    distinct = np.unique(strata)
    for stratum in distinct:
        cells[strata == stratum] += _bins(position[strata == stratum], max(_CELLS // len(distinct), 2))
    return np.unique(cells, return_inverse=True)[1]


def _evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """Return so many of these rows, at even steps. If there are too few, they repeat."""
    return rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    with np.errstate(invalid="ignore"):
        return values @ weights / weights.sum()


@dataclass(frozen=True, eq=False)
class Influences:
    """This makes a `Statistic` of a function that scores one test set."""

    score: Callable[[Outcomes], float]
    reads_classes: bool  # it reads nothing but each row's actual and predicted class
    rows: int  # in the table; repeats give more predictions, and no more evidence
    _remembered: dict[bytes, np.ndarray] = field(default_factory=dict, init=False)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Travel to a worker without what was remembered."""
        return Influences, (self.score, self.reads_classes, self.rows)

    def _of_cells(self, outcomes: Outcomes) -> np.ndarray:
        cells = _cells(outcomes, self.reads_classes)
        members = np.split(np.argsort(cells, kind="stable"), np.cumsum(np.bincount(cells))[:-1])
        kept = min(_MOST_ROWS / len(cells), 1)
        if outcomes.classes:  # a rare class must keep enough rows to be scored on
            rarest = np.unique(outcomes.y, return_counts=True)[1].min()
            kept = min(max(kept, 50 / rarest), 1)
        base = np.concatenate([_evenly(rows, max(round(kept * len(rows)), 1)) for rows in members])
        step = _STEP * (2 * kept * rarest if outcomes.classes else len(base))
        count = 1 if self.reads_classes else max(round(step), 1)
        weights = outcomes.row_weights
        before = self.score(outcomes.take(base))
        slopes = np.zeros(len(members))
        for cell, rows in enumerate(members):
            if len(rows := rows[weights[rows] > 0]):
                added = _evenly(rows[np.argsort(weights[rows], kind="stable")], count)
                share = weights[added].sum() / (weights[added].sum() + weights[base].sum())
                slopes[cell] = (self.score(outcomes.take(np.r_[base, added])) - before) / share
        return slopes[cells] - _mean(slopes[cells], weights)

    def _scale(self, outcomes: Outcomes, influences: np.ndarray) -> float:
        """Return how much more the score varies over resamples than these influences account for."""
        size = min(len(outcomes), self.rows, _MOST_ROWS)
        draws = np.random.default_rng(0).integers(len(outcomes), size=(_ROUNDS, size))
        weights = outcomes.row_weights
        rounds = np.array([(self.score(outcomes.take(rows)), _mean(influences[rows], weights[rows])) for rows in draws])
        rounds = rounds[~np.isnan(rounds).any(axis=1)]
        if len(rounds) < _ROUNDS / 2:
            return np.nan
        actual, accounted = rounds.std(axis=0)
        if actual <= 1e-12 * np.abs(rounds[:, 0]).max():
            return 0.0
        return actual / accounted if accounted > 1e-6 * actual else np.nan

    def _influences(self, outcomes: Outcomes) -> np.ndarray:
        """Return each row's influence. Intervals, guards and tests all ask for it, so it is remembered."""
        digest = hashlib.sha256()
        for array in (outcomes.y, outcomes.predicted, outcomes.scores, outcomes.margins, outcomes.weights):
            digest.update(b"" if array is None else array.tobytes())
        if (influences := self._remembered.get(digest.digest())) is None:
            influences = self._of_cells(outcomes)
            if not self.reads_classes:
                influences *= self._scale(outcomes, influences)
            if len(self._remembered) * influences.nbytes > _REMEMBERED_BYTES:
                self._remembered.clear()
            self._remembered[digest.digest()] = influences
        return influences

    def row_values(self, outcomes: Outcomes, segments: np.ndarray) -> np.ndarray:
        """Return the rows' influences, moved so that their weighted mean in each segment is its score."""
        if not len(outcomes):
            return np.empty(0)
        values = self._influences(outcomes).copy()
        for segment in np.unique(segments):
            rows = np.flatnonzero(segments == segment)
            part = outcomes.take(rows)
            values[rows] += self.score(part) - _mean(values[rows], part.row_weights)
        return values

    def weighted(self, outcomes: Outcomes, weights: np.ndarray) -> np.ndarray:
        """Return the score under each row of `weights`, to first order, which takes no call for each."""
        values = self.row_values(outcomes, np.zeros(len(outcomes), dtype=int))
        with np.errstate(invalid="ignore"):
            return weights @ values / weights.sum(axis=1)
