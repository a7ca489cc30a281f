"""Measure the calibration of predicted amounts, as the intercept and the slope do for risks.

These two records are shown site by site. They are not in the catalogue, so nothing is tuned or estimated on them.
"""

from functools import partial

import numpy as np

from ..data.spec import REGRESSION
from .metric_type import LABELS, Metric
from .outcomes import Outcomes


def _errors(outcomes: Outcomes) -> np.ndarray:
    return (outcomes.y - outcomes.predicted)[:, None]


def _errors_and_predictions(outcomes: Outcomes) -> np.ndarray:
    error = outcomes.y - outcomes.predicted
    centred = outcomes.predicted - np.median(outcomes.predicted)  # exactly 0 if the predictions never vary
    return np.column_stack([error, centred, centred**2, error * centred])


def _slope(means: np.ndarray) -> np.ndarray:
    error, predicted, square, product = np.moveaxis(means, -1, 0)
    return 1 + (product - error * predicted) / (square - predicted**2)


_calibration = partial(
    Metric, task=REGRESSION, needs=LABELS, higher_is_better=True, low=-np.inf, high=np.inf, by_class=False,
    support=None, refused_targets=None, repaired_predictions=None,
)  # fmt: skip

AMOUNT_CALIBRATION = (
    _calibration(
        name="calibration-slope", label="Calibration slope", ideal=1.0,
        explanation="Ideally 1. Under 1, the predictions are too extreme; over 1, too timid.",
        terms=_errors_and_predictions, combine=_slope, undefined="the predictions do not vary",
        formula=lambda actual, predicted: np.polyfit(predicted, actual, 1)[0],
    ),
    _calibration(
        name="mean-error", label="Mean error", ideal=0.0, unit="in units of {target}",
        explanation="Actual minus predicted, ideally 0. Under 0, the predictions are too high; over 0, too low.",
        terms=_errors, undefined="there are no rows",
        formula=lambda actual, predicted: np.mean(actual - predicted),
    ),
)  # fmt: skip
