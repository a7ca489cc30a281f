"""Where the textbook intervals were measured to miss, and by how much the recommended ones are widened there.

The constants were tuned on one set of samples and confirmed on another: see docs/coverage.md.
"""

import numpy as np

from ..learning.metrics import Metric
from ..running.predictions import Run
from .estimate import Judge

SMALL_DATA = 500
T_ON_SMALL_DATA = 1.15
T_NEAR_NO_SKILL = 1.4
NESTED_NEAR_NO_SKILL = 1.15
LEAST_EXTRAPOLATED_LOSS = 2 / 3  # as a share of the outer folds' loss
_NEAR = 3  # standard errors
_TAIL_PER_SKEWNESS, _LONGEST_TAIL = 2.0, 0.6
_HEAVY = 4.5  # mean(loss²) / mean(loss)²; the squares of normal errors give 3


def near_no_skill(judge: Judge, score: float, error: float) -> bool:
    """With little signal, all splits share the sample's chance patterns, so their spread understates the error."""
    if judge.metric.per_row and not judge.problem.classes:
        return False  # the error of MSE or MAE comes mostly from the targets' own spread
    return bool(abs(score - judge.no_skill) < _NEAR * error)


def _has_long_tail(metric: Metric) -> bool:
    """Squared errors and log losses do. Absolute errors were measured to need no more than the log scale."""
    return metric.high - metric.low == np.inf and metric.name != "mae"


def tail(judge: Judge, run: Run) -> float:
    """Grows with the skewness of the mean loss: a sample that shows some large losses has probably missed others."""
    metric = judge.metric
    if not _has_long_tail(metric):
        return 0.0
    losses, units = (
        -metric.sign * metric.row_values(run.outcomes(judge.problem), run.segments),
        judge.problem.units[run.rows],
    )
    sums = np.bincount(units, losses - losses.mean())
    if not (largest := np.abs(sums).max()) > 0:
        return 0.0
    sums = sums / largest
    return float(np.clip(_TAIL_PER_SKEWNESS * np.sum(sums**3) / np.sum(sums**2) ** 1.5, 0, _LONGEST_TAIL))


def has_heavy_tail(judge: Judge, run: Run) -> bool:
    """Of a regression's losses."""
    losses = judge.metric.terms(run.outcomes(judge.problem))[:, 0]
    beyond_rounding = losses.mean() > 1e-12 * judge.problem.y.std() ** (1 if judge.metric.name == "mae" else 2)
    return bool(beyond_rounding and np.mean((losses / losses.mean()) ** 2) > _HEAVY)
