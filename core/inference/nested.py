"""Compute the nested CV interval of Bates, Hastie and Tibshirani. This is not tuning inside each split."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..predictions.run import Run
from ..resampling.folds import pairs_of_folds
from . import guards
from .estimate import Estimate
from .scorer import Scorer
from .splitting import mean_of

FOLDS = 5
REPEATS = 25


@dataclass(frozen=True)
class Nested:
    """These are the numbers of Bates et al., before an interval is made of them."""

    centre: float
    error: float
    row_error: float  # s₀, the error if the losses were independent
    inner: float  # the score of the fits without two folds
    outer: float  # and of those without one


def _held_out_folds(scorer: Scorer, outer: Run, pairs: Run) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each inner prediction, the outer split that it serves, and the fold that its row belongs to."""
    outer_repeat, outer_fold = np.divmod(outer.segments, FOLDS)
    fold_of_row = np.zeros((outer.fits // FOLDS, len(scorer.problem)), dtype=int)
    fold_of_row[outer_repeat, outer.rows] = outer_fold

    left_out = np.array(pairs_of_folds(FOLDS))
    repeat, pair = np.divmod(pairs.segments, len(left_out))
    first, second = left_out[pair].T
    own = fold_of_row[repeat, pairs.rows]
    # A fit without two folds is an inner fit of each: its predictions for one fold serve the other's outer split.
    other = np.where(own == first, second, first)
    return repeat * FOLDS + other, own


class _Losses(NamedTuple):
    """These are per-row losses, each with the outer split that it serves and the unit that it belongs to."""

    values: np.ndarray
    splits: np.ndarray
    units: np.ndarray

    def means(self, split_count: int) -> np.ndarray:
        """Return the mean loss of each outer split."""
        return np.bincount(self.splits, self.values, split_count) / np.bincount(self.splits, minlength=split_count)

    def variances(self, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each outer split, the variance of the mean loss about `means`, counting units, and the number of
        units.
        """
        width = self.units.max() + 1
        cells = self.splits * width + self.units
        size = len(means) * width
        sums = np.bincount(cells, self.values - means[self.splits], size).reshape(-1, width)
        rows = np.bincount(cells, minlength=size).reshape(-1, width)
        count = np.count_nonzero(rows, axis=1)
        return (sums**2).sum(axis=1) / rows.sum(axis=1) ** 2 * count / (count - 1), count


def _outer_and_inner_losses(scorer: Scorer, outer: Run, pairs: Run) -> tuple[_Losses, _Losses]:
    """Work out the outer and inner losses together, so that a ratio such as F1 is linearised at one point for both."""
    served, own_fold = _held_out_folds(scorer, outer, pairs)
    both = Run(outer.blocks + pairs.blocks)
    inner_segments = outer.fits + served * FOLDS + own_fold  # numbered on from the outer splits
    values = scorer.metric.row_values(both.outcomes(scorer.problem), np.r_[outer.segments, inner_segments])
    splits = np.r_[outer.segments, served]
    units = scorer.problem.units[both.rows]

    def defined_among(chosen: np.ndarray) -> _Losses:
        kept = chosen & ~np.isnan(values)
        return _Losses(values[kept], splits[kept], units[kept])

    is_outer = np.arange(len(values)) < len(outer.rows)
    return defined_among(is_outer), defined_among(~is_outer)


def _row_error(inner: _Losses, split_count: int, unit_count: int) -> float:
    """Return the standard error if every unit's loss were independent of the others."""
    variances, counts = inner.variances(np.full(split_count, inner.values.mean()))
    return np.sqrt(mean_of(variances * (counts - 1)) / unit_count)


def _mean_squared_error(outer: _Losses, inner: _Losses, split_count: int) -> float:
    """Return how far inner cross-validation misses the outer fold, less that fold's own noise, rescaled to all the
    rows.
    """
    outer_means = outer.means(split_count)
    outer_variances, _ = outer.variances(outer_means)
    excess = (inner.means(split_count) - outer_means) ** 2 - outer_variances
    return (FOLDS - 1) / FOLDS * mean_of(np.where(np.isfinite(excess), excess, np.nan))


def nested_statistics(scorer: Scorer, outer: Run, pairs: Run) -> Nested:
    """Compute Bates et al.'s numbers from fits without one fold (`outer`) and without two (`pairs`).

    All are NaN if either could not be scored.
    """
    outer_losses, inner_losses = _outer_and_inner_losses(scorer, outer, pairs)
    if not len(inner_losses.values) or not len(outer_losses.values):
        return Nested(centre=np.nan, error=np.nan, row_error=np.nan, inner=np.nan, outer=np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        row_error = _row_error(inner_losses, outer.fits, scorer.problem.unit_count)
        squared_error = _mean_squared_error(outer_losses, inner_losses, outer.fits)
    # No smaller than for independent losses, and no larger than if only one fold's rows counted.
    error = np.clip(np.sqrt(np.fmax(squared_error, 0)), row_error, FOLDS**0.5 * row_error)
    if scorer.metric.poolable:
        inner_score = scorer.metric.score(pairs.outcomes(scorer.problem))
        outer_score = scorer.metric.score(outer.outcomes(scorer.problem))
    else:
        inner_score = inner_losses.values.mean()
        outer_score = outer_losses.values.mean()
    # The step from inner to outer fits shows what more rows bring; carry it on to a fit on all of them.
    centre = inner_score - (1 + (FOLDS - 2) / FOLDS) * (inner_score - outer_score)
    return Nested(scorer.clip(centre), float(error), float(row_error), inner_score, outer_score)


def _guarded(scorer: Scorer, nested: Nested, outer: Run, scores: np.ndarray) -> Estimate:
    """Return the recommended form, with the corrections of `guards`."""
    metric = scorer.metric
    units = scorer.problem.unit_count
    centre = nested.centre
    error = nested.error
    overshoots = False
    if not metric.proportion and np.isfinite(metric.perfect):
        inner_loss = scorer.as_loss(nested.inner)
        outer_loss = scorer.as_loss(nested.outer)
        loss = scorer.as_loss(centre)
        # A few wild inner fits would carry the straight line to a loss near zero.
        overshoots = loss < guards.LEAST_EXTRAPOLATED_LOSS * outer_loss
        if overshoots:
            centre = nested.outer
            loss = outer_loss
        if inner_loss > 0:
            error *= loss / inner_loss  # it was measured on the inner losses, and grows with them
    elif guards.near_no_skill(scorer, centre, error):
        error *= guards.NESTED_NEAR_NO_SKILL
    size = units * scorer.support(outer)
    tail = guards.tail(scorer, outer)
    interval = scorer.shaped(centre, error, scorer.quantile(units), "nested CV", size, skewed=True, tail=tail)
    return Estimate(centre, interval, scores, pooled=bool(overshoots))


def nested_cv(scorer: Scorer, outer: Run, pairs: Run, guarded: bool = False) -> Estimate:
    """Return the interval as published or, if `guarded`, in the form that is recommended."""
    if scorer.metric.root_of:
        return scorer.rooted(nested_cv(scorer.squared, outer, pairs, guarded))
    nested = nested_statistics(scorer, outer, pairs)
    scores = outer.scores(scorer.problem, scorer.metric)
    if np.isnan(nested.centre):  # a scorer may score every fold, and still tell nothing of single rows
        return Estimate(mean_of(scores) if scorer.metric.is_black_box else np.nan, None, scores)
    if guarded:
        return _guarded(scorer, nested, outer, scores)
    units = scorer.problem.unit_count
    size = units * scorer.support(outer)
    if nested.error > 1e-12:
        size *= (nested.row_error / nested.error) ** 2  # dependent losses are worth fewer independent ones
    interval = scorer.shaped(nested.centre, nested.error, scorer.quantile(units), "nested CV", size)
    return Estimate(nested.centre, interval, scores)
