"""Score a script's predictions by a scikit-learn scorer."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

if TYPE_CHECKING:
    from .given import SCORER, SCORER_LABELS, with_weights


class Replay(BaseEstimator):
    """A scorer asks an estimator for its predictions. This one is handed them as X, and hands them back."""

    def __init__(self) -> None:
        self.classes_ = np.sort(SCORER_LABELS)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if len(SCORER_LABELS) else "regressor"
        return tags

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the amounts, or the classes as the scorer knows them."""
        if not len(SCORER_LABELS):
            return X
        return SCORER_LABELS[X.argmax(axis=1) if X.ndim == 2 else X]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return a column for each class, in scikit-learn's order."""
        return X[:, np.argsort(SCORER_LABELS)]

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Return the margins. Of two classes, only the second has one."""
        return self.predict_proba(X)[:, 1] if len(SCORER_LABELS) == 2 else self.predict_proba(X)


def by_repeating(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> float:
    """Score each row as often as it was drawn."""
    rows = np.repeat(np.arange(len(actual)), weights.astype(int))
    return SCORER(Replay(), predicted[rows], actual[rows])


def by_sample_weight(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> float:
    """Score the rows under their weights."""
    return SCORER(Replay(), predicted, actual, sample_weight=weights)


def score_by_scorer(actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the scorer's score of one test set, or NaN if it has none.

    Foldwise scores BBC-CV's resamples to first order, so that estimate differs a little from this script's.
    """
    if len(SCORER_LABELS):
        actual = SCORER_LABELS[actual]
    try:
        return with_weights(actual, predicted, np.ones(len(actual)) if weights is None else weights)
    except (ValueError, ArithmeticError):
        return np.nan
