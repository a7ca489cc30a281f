"""Ways to fit a model and to predict with it, from which a script gets its `fit`, `predict` and `run`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit

from ....learning.preprocessing import INNER_FOLDS

if TYPE_CHECKING:
    from .given import FitError, Results, Split, X, classes, fit, groups, inner_units, predict, y


def run_all(model: Any, pairs: Iterable[Split]) -> Results:
    """Fit on each split's training rows, and return its test rows with their predictions."""
    return [(test, predict(model, train, test)) for train, test in pairs if len(test)]


def run_past_failures(model: Any, pairs: Iterable[Split]) -> Results:
    """Fit on each split's training rows, and return its test rows with their predictions."""
    results = []
    for train, test in pairs:
        try:
            results += run_all(model, [(train, test)])
        except FitError:
            continue  # a failed fit is left out of the score
    return results


def fit_copy(model: Any, train: np.ndarray) -> Any:
    """Return a fresh copy of the model, fitted on the training rows."""
    return clone(model).fit(X.iloc[train], y[train])


def fit_with_inner_folds(model: Any, train: np.ndarray) -> Any:
    """Return a fresh copy of the model, fitted on the training rows."""
    return fit_copy(with_inner_folds(model, train), train)


def with_inner_folds(model: Any, train: np.ndarray) -> Any:
    """Return a model that replaces a training row's labels by their mean target in the other folds."""
    distinct, positions = np.unique(inner_units(train), return_inverse=True)
    folds = np.random.default_rng(0).permutation(len(distinct))[positions] % INNER_FOLDS
    return clone(model).set_params(columntransformer__means__targetencoder__cv=PredefinedSplit(folds))


def inner_rows(train: np.ndarray) -> np.ndarray:
    """Return what stays together in one inner fold: the copies of a row."""
    return train


def inner_groups(train: np.ndarray) -> np.ndarray:
    """Return what stays together in one inner fold: a group, unless there is only one."""
    return groups[train] if np.ptp(groups[train]) else np.arange(len(train))


def predict_plainly(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit a fresh copy of the model on the training rows, and predict the test rows."""
    return clone(model).fit(X.iloc[train], y[train]).predict(X.iloc[test])


def predict_values(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit on the training rows, and predict the test rows."""
    return fit(model, train).predict(X.iloc[test])


def predict_even_from_one_class(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit on the training rows, and predict the test rows' classes."""
    if np.ptp(y[train]) == 0:  # shown one class, any model can only answer with it
        return np.full(len(test), y[train[0]])
    return fit(model, train).predict(X.iloc[test])


def predict_probabilities(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit on the training rows, and return each test row's probability of each class."""
    return fit(model, train).predict_proba(X.iloc[test])


def predict_each_class(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit on the training rows, and return each test row's probability of each class, or else its margin."""
    if np.ptp(y[train]) == 0:  # shown one class, any model can only answer with it
        return np.eye(len(classes))[np.full(len(test), y[train[0]])]
    fitted = fit(model, train)
    if hasattr(fitted, "predict_proba"):
        return for_every_class(fitted.predict_proba(X.iloc[test]), train, absent=0.0)
    return for_every_class(fitted.decision_function(X.iloc[test]), train, absent=-1e30)


def for_every_class(found: np.ndarray, train: np.ndarray, absent: float) -> np.ndarray:
    """Return a column for each class. A class that the training rows lack gets the value `absent`."""
    if found.ndim == 1:  # two classes have one margin between them
        found = np.column_stack([-found, found])
    columns = np.full((len(found), len(classes)), absent)
    columns[:, np.unique(y[train])] = found
    return columns


class ExactLogistic(LogisticRegression):
    """With an L1 share, scikit-learn's SAGA stops short of the minimum. This solves the same problem to the end."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Any:
        """Minimise the penalised log loss by L-BFGS-B."""
        if not self.l1_ratio or self.solver == "saga":
            return super().fit(X, y, sample_weight)
        self.classes_, y = np.unique(y, return_inverse=True)
        outputs, l1 = len(self.classes_) if y.max() > 1 else 1, self.l1_ratio
        C = 1 / self.alpha if hasattr(self, "alpha") else self.C  # its name depends on scikit-learn's version
        C = C if sample_weight is None else C * sample_weight[:, None]
        size, actual = outputs * X.shape[1], np.eye(y.max() + 1)[y]

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            # Each weight is a plus part less a minus part, which makes |weight| smooth.
            plus, minus, self.intercept_ = np.split(values, [size, 2 * size])
            self.coef_ = weights = (plus - minus).reshape(outputs, -1)
            logs = log_softmax(np.c_[np.zeros((len(y), int(outputs == 1))), X @ weights.T + self.intercept_], axis=1)
            errors = C * (np.exp(logs) - actual)[:, -outputs:]
            slope = (errors.T @ X + (1 - l1) * weights).ravel()
            penalty = l1 * (plus + minus).sum() + (1 - l1) / 2 * (weights**2).sum()
            return penalty - (C * actual * logs).sum(), np.r_[l1 + slope, l1 - slope, errors.sum(axis=0)]

        bounds = [(0, None)] * 2 * size + [(None, None)] * outputs
        values = np.zeros(len(bounds))
        for _ in range(3):  # a fresh start gets further where the loss is nearly flat
            values = minimize(loss, values, jac=True, bounds=bounds, tol=0, options={"maxcor": 30}).x
        loss(values)
        return self
