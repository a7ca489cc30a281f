"""These functions take the place of their plain namesakes in a script whose rows have weights."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone

from ....learning.weighting import weight_argument

if TYPE_CHECKING:
    from .given import Results, X, score, weights, y


def score_of(rows: np.ndarray, predicted: np.ndarray, shares: np.ndarray | float = 1.0) -> float:
    """Return the score of the predictions for these rows. Each counts by its weight, times its share."""
    counts = weights[rows] * shares
    has_weight = counts > 0
    return score(y[rows][has_weight], predicted[has_weight], counts[has_weight]) if has_weight.any() else np.nan


def mean_of_splits(results: Results) -> float:
    """Return the mean of the splits' weighted scores, leaving out any that is undefined."""
    return float(np.nanmean([score_of(test, predicted) for test, predicted in results]))


def fit_copy(model: Any, train: np.ndarray) -> Any:
    """Return a fresh copy of the model, fitted on the training rows with their weights scaled to a mean of 1."""
    scaled = weights[train] / weights[train].mean()
    last_step = model.steps[-1][0]
    return clone(model).fit(X.iloc[train], y[train], **{f"{last_step}__sample_weight": scaled})


def fit_arguments(model: Any, train: np.ndarray) -> dict[str, Any]:
    """Return the training rows' weights, under the name by which they reach the part of an estimator that learns."""
    return {str(weight_argument(model)): weights[train]}
