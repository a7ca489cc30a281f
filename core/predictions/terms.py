"""This is the metrics' arithmetic: per-row terms, and the functions that combine their means.

Terms are rows × terms. Means have the terms along their last axis, and any number of axes before it.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .formulas import log_of_predictions
from .outcomes import Outcomes

Array = np.ndarray

# From each class's shares of the rows (hit, predicted, actual) to a numerator and a denominator.
Ratio = Callable[[Array, Array, Array], tuple[Array, Array]]


def right_classes(outcomes: Outcomes) -> Array:
    """Mark the rows that were given the right class."""
    return (outcomes.y == outcomes.predicted)[:, None]


def wrong_classes(outcomes: Outcomes) -> Array:
    """Mark the rows that were given a wrong class."""
    return (outcomes.y != outcomes.predicted)[:, None]


def memberships(outcomes: Outcomes) -> Array:
    """Mark, for each judged class, the rows that belong to it."""
    return outcomes.y[:, None] == outcomes.judged_classes


def class_counts(outcomes: Outcomes) -> Array:
    """Mark, for each judged class, its hits, the rows predicted to be in it, and the rows that are."""
    actual = memberships(outcomes)
    predicted = outcomes.predicted[:, None] == outcomes.judged_classes
    return np.hstack([actual & predicted, predicted, actual])


def counts_of_all_classes(outcomes: Outcomes) -> Array:
    """Return the `class_counts` of every class, whichever is the positive one."""
    return class_counts(replace(outcomes, positive=None))


def mean_ratio(ratio: Ratio, means: Array) -> Array:
    """Average a ratio over the classes, from the means of `class_counts`."""
    numerator, denominator = ratio(*np.split(means, 3, axis=-1))
    return np.where(denominator > 0, numerator / denominator, np.nan).mean(axis=-1)


def matthews(means: Array) -> Array:
    """Return MCC in Gorodkin's form, which for two classes is the correlation of predicted and actual class."""
    hit, predicted, actual = np.split(means, 3, axis=-1)
    stray = 1 - predicted.sum(axis=-1)  # the share of predictions that are none of the classes
    variances = (1 - (predicted**2).sum(axis=-1) - stray**2) * (1 - (actual**2).sum(axis=-1))
    covariance = (hit - predicted * actual).sum(axis=-1)
    return np.where(variances > 1e-14, covariance / np.sqrt(variances), np.nan)


def kappa(means: Array) -> Array:
    """Return Cohen's kappa, from the means of `counts_of_all_classes`."""
    hit, predicted, actual = np.split(means, 3, axis=-1)
    by_chance = (predicted * actual).sum(axis=-1)
    return np.where(1 - by_chance > 1e-14, (hit.sum(axis=-1) - by_chance) / (1 - by_chance), np.nan)


def all_rows(means: Array) -> float:
    """Return the support of a share of all the rows, which is 1."""
    return 1.0


def support_of_shares(shares: Array) -> float:
    """Return the support of a mean over classes, each of which rests on its own share of the rows."""
    return float(len(shares) ** 2 / np.sum(1 / np.maximum(shares, 1e-12)))


def support_of_ratio(ratio: Ratio, means: Array) -> float:
    """Return the support of a `mean_ratio`, which rests on the rows in its denominators."""
    return support_of_shares(ratio(*np.split(means, 3, axis=-1))[1])


def support_of_agreement(means: Array) -> float:
    """Return the support of MCC or kappa.

    With a rare class, one mistake moves them as much as one in four times that class's rows moves a share.
    """
    actual = np.split(means, 3)[2]
    return float(2 * (1 - (actual**2).sum()))


def support_of_ranking(shares: Array) -> float:
    """Return the support of the AUC, which is twice the share of the rarer side."""
    return float(2 * np.mean(np.minimum(shares, 1 - shares)))


def log_losses(outcomes: Outcomes) -> Array:
    """Return −log of the probability that each row's true class was given."""
    eps = np.finfo(float).eps
    return -np.log(np.clip(np.take_along_axis(outcomes.class_scores, outcomes.y[:, None], axis=1), eps, 1 - eps))


def brier_losses(outcomes: Outcomes) -> Array:
    """Return the squared error of each row's probabilities. Of two classes, only one counts."""
    squares = (outcomes.class_scores - (outcomes.y[:, None] == np.arange(outcomes.classes))) ** 2
    return squares.sum(axis=1, keepdims=True) / (2 if outcomes.classes == 2 else 1)


def squared_errors(outcomes: Outcomes) -> Array:
    """Return each row's squared error."""
    return ((outcomes.y - outcomes.predicted) ** 2)[:, None]


def absolute_errors(outcomes: Outcomes) -> Array:
    """Return each row's absolute error."""
    return np.abs(outcomes.y - outcomes.predicted)[:, None]


def _sizes(y: Array) -> Array:
    return np.where(y == 0, np.nan, np.abs(y))


def relative_errors(outcomes: Outcomes) -> Array:
    """Return each row's absolute error as a share of its target, or NaN where that is 0."""
    return absolute_errors(outcomes) / _sizes(outcomes.y)[:, None]


def _on_log_scale(outcomes: Outcomes) -> Outcomes:
    y = np.where(outcomes.y <= -1, np.nan, outcomes.y)
    return replace(outcomes, y=np.log1p(y), predicted=log_of_predictions(outcomes.predicted))


def squared_log_errors(outcomes: Outcomes) -> Array:
    """Return each row's squared error of log(1 + value), or NaN where its target is −1 or less."""
    return squared_errors(_on_log_scale(outcomes))


def errors_and_spread(outcomes: Outcomes) -> Array:
    """Return each row's squared error, and the two terms that give the target's variance."""
    centred = outcomes.y - outcomes.centre
    return np.column_stack([squared_errors(outcomes), centred, centred**2])


def r2(means: Array) -> Array:
    """Return R², from the means of `errors_and_spread`."""
    variance = means[..., 2] - means[..., 1] ** 2
    return np.where(variance > 1e-12 * means[..., 2], 1 - means[..., 0] / variance, np.nan)


def squared_error_of_pairs(outcomes: Outcomes) -> float:
    """Return the mean squared error of every prediction against every target."""
    both = np.array([outcomes.y, outcomes.predicted])
    means = np.average(both, axis=1, weights=outcomes.weights)
    variances = np.average((both - means[:, None]) ** 2, axis=1, weights=outcomes.weights)
    return variances.sum() + (means[0] - means[1]) ** 2


def squared_log_error_of_pairs(outcomes: Outcomes) -> float:
    """Return the mean squared error of log(1 + value), of every prediction against every target."""
    return squared_error_of_pairs(_on_log_scale(outcomes))


def _distances_to_all(outcomes: Outcomes) -> Array:
    """Return each target's mean distance to all the predictions."""
    y = outcomes.y
    order = np.argsort(outcomes.predicted)
    ordered = outcomes.predicted[order]
    shares = outcomes.row_weights[order] / outcomes.row_weights.sum()
    below = np.searchsorted(ordered, y)
    share_below = np.r_[0, np.cumsum(shares)][below]
    sums = np.r_[0, np.cumsum(shares * ordered)]
    return y * (2 * share_below - 1) + sums[-1] - 2 * sums[below]


def absolute_error_of_pairs(outcomes: Outcomes) -> float:
    """Return the mean absolute error of every prediction against every target."""
    return float(np.average(_distances_to_all(outcomes), weights=outcomes.weights))


def relative_error_of_pairs(outcomes: Outcomes) -> float:
    """Return the mean relative error of every prediction against every target."""
    return float(np.average(_distances_to_all(outcomes) / _sizes(outcomes.y), weights=outcomes.weights))
