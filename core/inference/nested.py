"""The nested cross-validation interval of Bates, Hastie and Tibshirani. This is not tuning inside each split."""

from dataclasses import dataclass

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
    centre: float
    error: float
    row_error: float  # s₀, the error if the losses were independent
    inner: float  # the score of the fits without two folds
    outer: float  # and of those without one


def _held_out_folds(scorer: Scorer, outer: Run, pairs: Run) -> tuple[np.ndarray, np.ndarray]:
    """For each inner prediction: the outer split that it serves, and the fold that its row belongs to."""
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


def _unit_variance(
    values: np.ndarray, splits: np.ndarray, units: np.ndarray, means: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In each split: the variance of the mean of `values` about `means`, counting units; and the number of units."""
    width = units.max() + 1
    cells, size = splits * width + units, len(means) * width
    sums = np.bincount(cells, values - means[splits], size).reshape(-1, width)
    rows = np.bincount(cells, minlength=size).reshape(-1, width)
    count = np.count_nonzero(rows, axis=1)
    return (sums**2).sum(axis=1) / rows.sum(axis=1) ** 2 * count / (count - 1), count


def nested_statistics(scorer: Scorer, outer: Run, pairs: Run) -> Nested:
    problem, metric, splits = scorer.problem, scorer.metric, outer.fits
    served, own = _held_out_folds(scorer, outer, pairs)
    both = Run(outer.blocks + pairs.blocks)
    values = metric.row_values(both.outcomes(problem), np.r_[outer.segments, splits + served * FOLDS + own])
    split, units = np.r_[outer.segments, served], problem.units[both.rows]
    is_inner = np.arange(len(values)) >= len(outer.rows)
    inner, held = is_inner & ~np.isnan(values), ~is_inner & ~np.isnan(values)
    if not inner.any() or not held.any():
        return Nested(*[np.nan] * 5)
    with np.errstate(invalid="ignore", divide="ignore"):
        inner_means, outer_means = (
            np.bincount(split[part], values[part], splits) / np.bincount(split[part], minlength=splits)
            for part in (inner, held)
        )
        outer_variances, _ = _unit_variance(values[held], split[held], units[held], outer_means)
        variances, counts = _unit_variance(
            values[inner], split[inner], units[inner], np.full(splits, values[inner].mean())
        )
        row_error = np.sqrt(mean_of(variances * (counts - 1)) / problem.unit_count)
        excess = (inner_means - outer_means) ** 2 - outer_variances
    squared = (FOLDS - 1) / FOLDS * mean_of(np.where(np.isfinite(excess), excess, np.nan))
    error = np.clip(np.sqrt(np.fmax(squared, 0)), row_error, FOLDS**0.5 * row_error)
    if metric.poolable:
        inner_mean, outer_mean = (metric.score(run.outcomes(problem)) for run in (pairs, outer))
    else:
        inner_mean, outer_mean = values[inner].mean(), values[held].mean()
    centre = inner_mean - (1 + (FOLDS - 2) / FOLDS) * (inner_mean - outer_mean)
    return Nested(scorer.clip(centre), float(error), float(row_error), inner_mean, outer_mean)


def _guarded(scorer: Scorer, nested: Nested, outer: Run, scores: np.ndarray) -> Estimate:
    metric, units, centre, error = scorer.metric, scorer.problem.unit_count, nested.centre, nested.error
    overshoots = False
    if not metric.proportion:
        inner_loss, outer_loss, loss = (
            1 - score if metric.higher_is_better else score for score in (nested.inner, nested.outer, centre)
        )
        # A few wild inner fits would carry the straight line to a loss near zero.
        overshoots = loss < guards.LEAST_EXTRAPOLATED_LOSS * outer_loss
        if overshoots:
            centre, loss = nested.outer, outer_loss
        if inner_loss > 0:
            error *= loss / inner_loss  # it was measured on the inner losses, and grows with them
    elif guards.near_no_skill(scorer, centre, error):
        error *= guards.NESTED_NEAR_NO_SKILL
    size, tail = units * scorer.support(outer), guards.tail(scorer, outer)
    interval = scorer.shaped(centre, error, scorer.quantile(units), "nested CV", size, skewed=True, tail=tail)
    return Estimate(centre, interval, scores, pooled=bool(overshoots))


def nested_cv(scorer: Scorer, outer: Run, pairs: Run, guarded: bool = False) -> Estimate:
    if scorer.metric.root_of:
        return scorer.rooted(nested_cv(scorer.squared, outer, pairs, guarded))
    nested, scores = nested_statistics(scorer, outer, pairs), outer.scores(scorer.problem, scorer.metric)
    if np.isnan(nested.centre):
        return Estimate(np.nan, None, scores)
    if guarded:
        return _guarded(scorer, nested, outer, scores)
    units = scorer.problem.unit_count
    size = units * scorer.support(outer) * ((nested.row_error / nested.error) ** 2 if nested.error > 1e-12 else 1)
    return Estimate(
        nested.centre,
        scorer.shaped(nested.centre, nested.error, scorer.quantile(units), "nested CV", size),
        scores,
    )
