"""Judge whether a lenient run flatters a model, beyond noise, when set against a cautious run on the same rows."""

import numpy as np

from ..data.problem import Problem
from ..predictions.metrics import LABELS, METRICS, PROBABILITIES, RANKING, Metric
from ..predictions.run import Run
from ..resampling.order import order_of
from .intervals import clustered_error, t_value

_LEVEL = 0.99  # several doubts, models and metrics are tried, and false alarms must stay rare
_LEAST_SHARE = 0.03  # of the cautious loss; with very many rows, far smaller gaps are beyond noise
_TOO_NARROW = 1.25  # a 95% interval that is narrower by this factor covers 88% of the time

# Accuracy is blind to a rare class, so a second metric looks at the finest output that the model gives.
_BESIDE_ACCURACY = {LABELS: "balanced-accuracy", RANKING: "roc-auc", PROBABILITIES: "brier"}


def _judges(problem: Problem, gives: int) -> list[Metric]:
    """Return the metrics that judge a doubt.

    The one in view plays no part, since it can be changed later with no new fit.
    """
    names = ("accuracy", _BESIDE_ACCURACY[gives]) if problem.classes else ("mae", "mse")
    return [METRICS[name] for name in names]


def _row_losses(problem: Problem, run: Run, metric: Metric) -> np.ndarray:
    """Return each row's mean loss over the repeats. It is NaN for a row that was never predicted."""
    values = metric.row_values(run.outcomes(problem), run.segments)
    losses = 1 - values if metric.higher_is_better else values
    with np.errstate(invalid="ignore"):
        return np.bincount(run.rows, losses, len(problem)) / np.bincount(run.rows, minlength=len(problem))


def _scores_too_well(careful: np.ndarray, easy: np.ndarray, units: np.ndarray) -> bool:
    """Return whether the gap passes the lenient score's standard error by more than chance, and is large enough to
    matter.

    If the doubt is harmless, the lenient problem's `units` are independent, so chance is measured on those.
    """
    gaps = careful - easy
    count = len(np.unique(units[~np.isnan(gaps)]))
    if count < 2:
        return False
    by_chance = t_value(_LEVEL, count - 1) * clustered_error(gaps, units)
    own_error = clustered_error(easy, units) * np.mean(~np.isnan(easy)) ** 0.5  # as it would be on all the rows
    least = max(own_error + by_chance, _LEAST_SHARE * np.nanmean(careful))
    return bool(np.nanmean(gaps) > least)


def interval_is_too_narrow(losses: np.ndarray, groups: np.ndarray, units: np.ndarray) -> bool:
    """Return whether the standard error is clearly larger when `groups` count as the independent units, and not
    `units`.
    """
    noise = 3 / np.sqrt(2 * len(np.unique(groups)))  # three standard errors of a ratio that rests on so many groups
    return bool(clustered_error(losses, groups) > max(_TOO_NARROW, 1 + noise) * clustered_error(losses, units))


def flatters(lenient: Problem, easy: Run, cautious: Problem, careful: Run, gives: int) -> bool:
    """Return whether the run on the lenient problem has too good a score, or too narrow an interval."""
    if not (len(easy.rows) and len(careful.rows)):
        return False
    for metric in _judges(cautious, gives):
        easy_losses = _row_losses(lenient, easy, metric)
        if _scores_too_well(_row_losses(cautious, careful, metric), easy_losses, lenient.units):
            return True
        # Rows in time order get no interval that claims to cover.
        if order_of(cautious).is_exchangeable and interval_is_too_narrow(easy_losses, cautious.units, lenient.units):
            return True
    return False
