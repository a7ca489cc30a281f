"""Fit the calibration slope and intercept (Cox 1958): logistic regressions of the outcome on its predicted logit.

The intercept is calibration in the large, with the slope held at 1. R's rms prints the constant of the joint fit.
Thousands of splits need such a regression, so Newton's method solves them all at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from .outcomes import Outcomes

CLIP = 1e-12  # 0 and 1 have no logit

_MOST_STEPS = 60
_LAST_STEP = 1e-5  # Newton's error is squared by each step
_LONGEST_SHIFT = 2.0  # a longer step of the intercept can overshoot for ever


class _Sets(NamedTuple):
    """These are several sets of rows, end to end. None is empty."""

    actual: np.ndarray
    logits: np.ndarray
    weights: np.ndarray
    sizes: np.ndarray

    def reduced(self, function: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Reduce the rows' values to one for each set."""
        return function.reduceat(values, np.cumsum(self.sizes) - self.sizes)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Return the weighted sum within each set."""
        return self.reduced(np.add, self.weights * values)

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """Return each set's value, for each of its rows."""
        return values if len(values) == 1 else np.repeat(values, self.sizes)

    def reaches_above(self, side: np.ndarray) -> np.ndarray:
        """Return whether some row of this side has a higher logit than some row of the other."""
        highest = self.reduced(np.maximum, np.where(side, self.logits, -np.inf))
        return highest > self.reduced(np.minimum, np.where(side, np.inf, self.logits))


# Gives each set's coefficient, and how far each row moves it for each unit of its weight.
Regression = Callable[[_Sets], tuple[np.ndarray, np.ndarray]]


def intercepts(sets: _Sets) -> tuple[np.ndarray, np.ndarray]:
    """Return the shift of the logits that makes the probabilities add up to the number of events."""
    events = sets.sums(sets.actual)
    exists = (events > 0) & (sets.sums(~sets.actual) > 0)
    shift = np.zeros(len(events))
    for _ in range(_MOST_STEPS):
        chances = expit(sets.logits + sets.by_row(shift))
        information = sets.sums(chances * (1 - chances))
        step = np.where(exists, (events - sets.sums(chances)) / information, 0)
        shift += step.clip(-_LONGEST_SHIFT, _LONGEST_SHIFT)
        if not (unsettled := np.abs(step) > _LAST_STEP).any():
            break
    return np.where(exists & ~unsettled, shift, np.nan), (sets.actual - chances) / sets.by_row(information)


def slopes(sets: _Sets) -> tuple[np.ndarray, np.ndarray]:
    """Return the unpenalised coefficient of the logits.

    Where they separate the classes, or never vary, there is none.
    """
    exists = sets.reaches_above(sets.actual) & sets.reaches_above(~sets.actual)
    slope = np.zeros(len(exists))
    constant = np.zeros(len(exists))
    for _ in range(_MOST_STEPS):
        chances = expit(sets.by_row(constant) + sets.by_row(slope) * sets.logits)
        variances = chances * (1 - chances)
        total = sets.sums(variances)
        centre = sets.sums(variances * sets.logits) / total
        centred = sets.logits - sets.by_row(centre)
        residuals = sets.actual - chances
        influence = residuals * centred / sets.by_row(sets.sums(variances * centred**2))
        step = np.where(exists, sets.sums(influence), 0)
        shift = np.where(exists, sets.sums(residuals) / total, 0)
        slope += step
        constant += shift - step * centre
        if not (unsettled := np.abs(step) + np.abs(shift) > _LAST_STEP).any():
            break
    return np.where(exists & ~unsettled, slope, np.nan), influence


def _logits(outcomes: Outcomes, label: int) -> np.ndarray:
    return logit(outcomes.class_scores[:, label].clip(CLIP, 1 - CLIP))


def row_values(regression: Regression, outcomes: Outcomes, segments: np.ndarray) -> np.ndarray:
    """Return per-row values whose mean in a segment is its coefficient, and whose spread gives its variance.

    That is the sandwich variance.
    """
    sizes = np.bincount(segments)
    sizes = sizes[sizes > 0]
    total = np.zeros(len(outcomes))
    for label in outcomes.judged_classes:
        sets = _Sets(outcomes.y == label, _logits(outcomes, label), outcomes.row_weights, sizes)
        totals = sets.reduced(np.add, sets.weights)
        with np.errstate(all="ignore"):
            coefficients, influence = regression(sets)
            influence -= sets.by_row(sets.sums(influence) / totals)  # what the last step has since taken up
            total += sets.by_row(coefficients) + sets.by_row(totals) * influence
    return total / len(outcomes.judged_classes)


def weighted(regression: Regression, outcomes: Outcomes, weights: np.ndarray) -> np.ndarray:
    """Return the coefficient under each row of `weights`."""
    sizes = np.count_nonzero(weights, axis=1)
    rounds, rows = np.nonzero(weights)
    total = np.where(sizes > 0, 0, np.nan)
    for label in outcomes.judged_classes if len(rows) else ():
        sets = _Sets(outcomes.y[rows] == label, _logits(outcomes, label)[rows], weights[rounds, rows], sizes[sizes > 0])
        with np.errstate(all="ignore"):
            total[sizes > 0] += regression(sets)[0]
    return total / len(outcomes.judged_classes)


def certain_share(outcomes: Outcomes) -> float:
    """Return the share of the probabilities that have to be clipped, among those that are read."""
    chances = outcomes.class_scores[:, outcomes.judged_classes]
    return float(np.mean((chances < CLIP) | (chances > 1 - CLIP)))
