"""Widen the recommended intervals where the textbook ones were measured to miss.

The constants were tuned on one set of samples and confirmed on another: see docs/coverage.md.
"""

import numpy as np

from ..predictions.metrics import Metric
from ..predictions.run import Run
from .scorer import Scorer

SMALL_DATA = 500
T_ON_SMALL_DATA = 1.15
T_NEAR_NO_SKILL = 1.4
NESTED_NEAR_NO_SKILL = 1.15
NOISY_DIFFERENCES = 1.15
BAND_OVER_FITS = 1.15
FIXED_ON_SMALL_DATA = 1.1
LEAST_EXTRAPOLATED_LOSS = 2 / 3  # as a share of the outer folds' loss
_NEAR = 3  # standard errors
_TAIL_PER_SKEWNESS = 2.0
_LONGEST_TAIL = 0.6
_HEAVY = 4.5  # mean(loss²) / mean(loss)²; the squares of normal errors give 3


def near_no_skill(scorer: Scorer, score: float, error: float) -> bool:
    """Return whether a score is within a few standard errors of having no skill.

    With little signal, all splits share the sample's chance patterns, so their spread understates the error.
    """
    if (scorer.metric.per_row or scorer.metric.perfect == 0) and not scorer.problem.classes:
        return False  # the error of MSE or MAE comes mostly from the targets' own spread
    no_skill = scorer.no_skill if scorer.metric.chance is None else scorer.metric.chance
    return bool(abs(score - no_skill) < _NEAR * error)


def of_difference(scorer: Scorer, both_unskilled: bool) -> float:
    """Return the factor on the corrected t's standard error of two models' difference."""
    if both_unskilled:
        return T_NEAR_NO_SKILL
    is_small = scorer.problem.unit_count < SMALL_DATA
    return NOISY_DIFFERENCES if is_small and scorer.metric.has_noisy_differences else 1


def _has_long_tail(metric: Metric) -> bool:
    """Return whether a metric's losses have a long tail.

    Squared errors and log losses do. Absolute errors were measured to need no more than the log scale.
    """
    return metric.high - metric.low == np.inf and not metric.is_steady and bool(np.isfinite(metric.perfect))


def tail(scorer: Scorer, run: Run) -> float:
    """Return the share by which to lengthen an interval towards larger losses.

    It grows with the skewness of the mean loss: a sample that shows some large losses has probably missed others.
    """
    metric = scorer.metric
    if not _has_long_tail(metric):
        return 0.0
    losses = -metric.sign * metric.row_values(run.outcomes(scorer.problem), run.segments)
    units = scorer.problem.units[run.rows]
    sums = np.bincount(units, losses - losses.mean())
    largest = np.abs(sums).max()
    if not largest > 0:
        return 0.0
    sums = sums / largest  # so that their cubes cannot overflow
    return float(np.clip(_TAIL_PER_SKEWNESS * np.sum(sums**3) / np.sum(sums**2) ** 1.5, 0, _LONGEST_TAIL))


def has_heavy_tail(scorer: Scorer, run: Run) -> bool:
    """Return whether a few rows make most of a regression's loss, far more so than normal errors would."""
    metric = scorer.metric
    outcomes = run.outcomes(scorer.problem)
    if metric.is_black_box:
        values = -metric.sign * metric.row_values(outcomes, run.segments)
        losses, poor_loss = values - values.min(), scorer.scale
    else:
        losses, poor_loss = np.abs(metric.terms(outcomes)[:, 0]), abs(metric.means(scorer.constant_guess)[0])
    beyond_rounding = losses.mean() > 1e-12 * poor_loss
    return bool(beyond_rounding and np.mean((losses / losses.mean()) ** 2) > _HEAVY)
