"""Fit a classifier that only takes the classes 0, 1, 2 and so on, as XGBoost's does, to a user's own labels."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.utils.metaestimators import available_if


class NumberedClasses(ClassifierMixin, BaseEstimator):
    """This classifier numbers the sorted labels for the one inside it, `estimator_`, and answers in the labels."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, **arguments: Any) -> Self:
        """Fit a copy of the estimator on the numbers of the classes that `y` holds."""
        self.classes_, numbers = np.unique(np.ravel(y), return_inverse=True)
        self.estimator_ = clone(self.estimator, safe=False)
        self.estimator_.fit(X, numbers, **arguments)
        return self

    def predict(self, X: Any) -> Any:
        """Return each row's label."""
        return self.classes_[np.ravel(self.estimator_.predict(X)).astype(int)]

    @available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), "predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        """Return each row's probability of each of `classes_`."""
        return self.estimator_.predict_proba(X)

    @available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), "decision_function"))
    def decision_function(self, X: Any) -> Any:
        """Return each row's margins."""
        return self.estimator_.decision_function(X)


def fit_labels_or_numbers(unfitted: Any, X: Any, y: Any, **arguments: Any) -> Any:
    """Return the classifier fitted on the labels or, if it refuses those, on their numbers.

    No tag says which it takes, and one that can take the labels must get them, since its settings may name them.
    """
    spare = clone(unfitted, safe=False)
    try:
        unfitted.fit(X, y, **arguments)
    except (ValueError, TypeError, IndexError):
        labels = np.unique(np.ravel(y)).tolist()
        if labels == list(range(len(labels))):
            raise
    else:
        return unfitted
    if isinstance(spare, FixedThresholdClassifier):  # its positive class is a label
        return spare.set_params(estimator=NumberedClasses(spare.estimator)).fit(X, y, **arguments)
    return NumberedClasses(spare).fit(X, y, **arguments)
