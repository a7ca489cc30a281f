"""Compute each metric as the textbook does, for one test set. Exported scripts hold copies of these functions.

Foldwise itself scores thousands of splits at once, by `terms.py`, and the tests hold the two equal.

A formula takes the actual values, the predictions and optional row weights, and gives NaN where the metric is
undefined. It may use NumPy, SciPy, scikit-learn, numeric constants and other functions of this file, all of which
are copied with it. The formula of a metric about one class gets booleans for that class: see `mean_over_classes`.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score

from .calibration import CLIP


def mean_over_classes(
    formula: Callable,
    labels: Iterable[int],
    actual: np.ndarray,
    predicted: np.ndarray,
    weights: np.ndarray | None = None,
) -> float:
    """Score each of these classes against the rest, and return the mean."""
    scores = []
    for label in labels:
        has_scores = predicted.ndim == 2
        of_class = predicted[:, label] if has_scores else predicted == label
        scores.append(formula(actual == label, of_class, weights))
    return float(np.mean(scores))


def share_among(hits: np.ndarray, among: np.ndarray, weights: np.ndarray | None) -> float:
    """Return the share of the rows in `among` that are hits, or NaN if there are no such rows."""
    if not among.any():
        return np.nan
    return np.average(hits & among, weights=weights) / np.average(among, weights=weights)


def class_shares(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Return each label's share of the actual classes, and its share of the predicted ones."""
    labels = np.union1d(actual, predicted)
    return np.array([np.average(each[:, None] == labels, axis=0, weights=weights) for each in (actual, predicted)])


def accuracy(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the share of rows given the right class."""
    return np.average(predicted == actual, weights=weights)


def error_rate(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the share of rows given a wrong class."""
    return np.average(predicted != actual, weights=weights)


def precision(positive: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the share of the rows called positive that are positive."""
    return share_among(positive, called, weights)


def recall(positive: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the share of the positive rows that are called positive."""
    return share_among(called, positive, weights)


def specificity(positive: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the share of the negative rows that are called negative."""
    return share_among(~called, ~positive, weights)


def npv(positive: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the share of the rows called negative that are negative."""
    return share_among(~positive, ~called, weights)


def f1(positive: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the harmonic mean of precision and recall."""
    if not positive.any():
        return np.nan
    hits = np.average(positive & called, weights=weights)
    return 2 * hits / (np.average(positive, weights=weights) + np.average(called, weights=weights))


def mcc(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the Matthews correlation of the predicted with the actual class."""
    real, called = class_shares(actual, predicted, weights)
    spread = (1 - real @ real) * (1 - called @ called)
    if spread <= 1e-14:
        return np.nan
    return (accuracy(actual, predicted, weights) - real @ called) / np.sqrt(spread)


def kappa(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return Cohen's kappa: how far the accuracy has come from agreement by chance towards 1."""
    real, called = class_shares(actual, predicted, weights)
    by_chance = real @ called
    if 1 - by_chance <= 1e-14:
        return np.nan
    return (accuracy(actual, predicted, weights) - by_chance) / (1 - by_chance)


def roc_auc(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the chance that a positive row is ranked above a negative one. Ties count half."""
    if positive.all() or not positive.any():
        return np.nan
    weights = np.ones(len(scores)) if weights is None else weights
    ranks = np.unique(scores, return_inverse=True)[1]
    positives = np.bincount(ranks, weights * positive)
    negatives = np.bincount(ranks, weights * ~positive)
    below = np.cumsum(negatives) - negatives / 2
    return positives @ below / (positives.sum() * negatives.sum())


def average_precision(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the mean precision as each positive row is reached."""
    if not positive.any():
        return np.nan
    return average_precision_score(positive, scores, sample_weight=weights)


def log_loss(actual: np.ndarray, chances: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the mean of -log(probability given to the true class)."""
    of_true_class = chances[np.arange(len(actual)), actual]
    return np.average(-np.log(of_true_class.clip(np.finfo(float).eps)), weights=weights)


def brier(actual: np.ndarray, chances: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the mean squared error of the probabilities. Of two classes, only one counts."""
    squares = (chances - np.eye(chances.shape[1])[actual]) ** 2
    if chances.shape[1] == 2:
        return np.average(squares[:, 1], weights=weights)
    return np.average(squares.sum(axis=1), weights=weights)


def calibration_slope(positive: np.ndarray, chances: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the slope of a logistic regression of the outcome on the logit of its probability, by Newton's method."""
    if positive.all() or not positive.any():
        return np.nan
    logits = logit(chances.clip(CLIP, 1 - CLIP))
    if logits[positive].max() <= logits[~positive].min() or logits[~positive].max() <= logits[positive].min():
        return np.nan  # they separate the classes
    weights = np.ones(len(logits)) if weights is None else weights
    terms = np.column_stack([np.ones(len(logits)), logits])
    coefficients = np.zeros(2)
    for _ in range(60):
        fitted = expit(terms @ coefficients)
        information = terms.T * weights * fitted * (1 - fitted) @ terms
        coefficients += np.linalg.solve(information, terms.T @ (weights * (positive - fitted)))
    return coefficients[1]


def calibration_intercept(positive: np.ndarray, chances: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the shift of the logits that makes the probabilities add up to the positive rows, by Newton's method."""
    if positive.all() or not positive.any():
        return np.nan
    logits = logit(chances.clip(CLIP, 1 - CLIP))
    shift = 0.0
    for _ in range(60):
        fitted = expit(logits + shift)
        step = np.average(positive - fitted, weights=weights) / np.average(fitted * (1 - fitted), weights=weights)
        shift += np.clip(step, -2, 2)
    return shift


def mse(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the mean squared error."""
    return np.average((actual - predicted) ** 2, weights=weights)


def rmse(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the root of the mean squared error."""
    return np.sqrt(mse(actual, predicted, weights))


def mae(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the mean absolute error."""
    return np.average(np.abs(actual - predicted), weights=weights)


def r2(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the share of the target's variance that the predictions explain."""
    if np.ptp(actual) == 0:
        return np.nan
    return 1 - mse(actual, predicted, weights) / mse(actual, np.average(actual, weights=weights), weights)


def mape(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the mean absolute error as a share of the actual value."""
    if (actual == 0).any():
        return np.nan
    return np.average(np.abs((actual - predicted) / actual), weights=weights)


def log_of_predictions(predicted: np.ndarray) -> np.ndarray:
    """Return log(1 + prediction). A prediction of -1 or less has no such logarithm, and counts as 0."""
    return np.log1p(np.where(predicted <= -1, 0, predicted))


def rmsle(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the root of the mean squared error of log(1 + value)."""
    if (actual <= -1).any():
        return np.nan
    return rmse(np.log1p(actual), log_of_predictions(predicted), weights)


# The no-information score of the .632+ bootstrap. The first way suits any metric; the others need less memory.


def over_all_pairs(score: Callable, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> float:
    """Return the score if the predictions were dealt to the rows at random: every target meets every prediction."""
    targets, positions = np.unique(y, return_inverse=True)
    of_pairs = np.outer(np.bincount(positions, weights), weights).ravel()
    return score(targets.repeat(len(y)), np.concatenate([predicted] * len(targets)), of_pairs)


def target_by_target(score: Callable, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> float:
    """Return a mean loss if the predictions were dealt to the rows at random, taking one target at a time."""
    targets, positions = np.unique(y, return_inverse=True)
    losses = [score(np.full(len(y), target), predicted, weights) for target in targets]
    return np.average(losses, weights=np.bincount(positions, weights))


def root_target_by_target(score: Callable, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> float:
    """Return the root of a mean loss if the predictions were dealt to the rows at random."""
    return np.sqrt(target_by_target(lambda *test_set: score(*test_set) ** 2, y, predicted, weights))


def by_mean_and_spread(score: Callable, y: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> float:
    """Return a score of squared errors if the predictions were dealt to the rows at random.

    Only their mean and their spread then matter, so two values can stand for them all.
    """
    mean = np.average(predicted, weights=weights)
    spread = np.sqrt(np.average((predicted - mean) ** 2, weights=weights))
    return score(y.repeat(2), np.tile([mean - spread, mean + spread], len(y)), weights.repeat(2))
