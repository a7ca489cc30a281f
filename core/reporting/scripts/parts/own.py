"""The `fit`, `predict` and `X_of` of a script about a user's own estimator, which gets the data as it was given."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ....learning.inner_groups import routes_groups, with_group_splits
from .fitting import for_every_class, with_inner_folds

if TYPE_CHECKING:
    from .given import (
        FIT_SEED,
        MATRIX,
        X,
        X_of,
        classes,
        fit,
        fit_arguments,
        fit_estimator,
        sorted_groups,
        target,
        weights,
    )


def rows_of_table(rows: np.ndarray) -> pd.DataFrame:
    """Return the features of these rows."""
    return X.iloc[rows]


def rows_of_series(rows: np.ndarray) -> pd.Series:
    """Return the one feature of these rows, as a Series."""
    return X.iloc[rows, 0]


def rows_of_matrix(rows: np.ndarray) -> Any:
    """Return the features of these rows. The table holds only each row's place in the matrix."""
    return MATRIX[X.iloc[rows, 0].to_numpy(int)]


def fit_own(model: Any, train: np.ndarray) -> Any:
    """Return a fresh copy of the estimator, fitted on the training rows."""
    np.random.seed(FIT_SEED)  # which `random_state=None` draws from
    fitted = clone(model, safe=False)
    fitted.fit(X_of(train), target.iloc[train])
    return fitted


def fit_own_in_full(model: Any, train: np.ndarray) -> Any:
    """Return a fresh copy of the estimator, fitted on the training rows with all that it needs."""
    np.random.seed(FIT_SEED)  # which `random_state=None` draws from
    return fit_estimator(clone(model, safe=False), X_of(train), target.iloc[train], **fit_arguments(model, train))


def fit_own_by_groups(model: Any, train: np.ndarray) -> Any:
    """Return a fresh copy of the estimator, fitted on the training rows. Its inner splitters get their groups."""
    np.random.seed(FIT_SEED)  # which `random_state=None` draws from
    features, truth = X_of(train), target.iloc[train]
    unfitted = with_group_splits(clone(model, safe=False), features, truth, sorted_groups[train])
    return fit_estimator(unfitted, features, truth, **fit_arguments(model, train))


def fit_as_it_is(unfitted: Any, features: Any, truth: pd.Series, **arguments: Any) -> Any:
    """Fit the estimator, and return it."""
    unfitted.fit(features, truth, **arguments)
    return unfitted


def no_arguments(model: Any, train: np.ndarray) -> dict[str, Any]:
    """Return what `fit` needs beside the features and the target, which is nothing."""
    return {}


def routed_groups(model: Any, train: np.ndarray) -> dict[str, Any]:
    """Return the training rows' groups, if some part of the estimator requests them."""
    return {"groups": sorted_groups[train]} if routes_groups(model) else {}


def routed_weights(model: Any, train: np.ndarray) -> dict[str, Any]:
    """Return the training rows' weights, which go wherever the estimator requests them."""
    return {"sample_weight": weights[train]}


def routed_groups_and_weights(model: Any, train: np.ndarray) -> dict[str, Any]:
    """Return the training rows' groups and weights."""
    return routed_groups(model, train) | routed_weights(model, train)


def fit_own_with_inner_folds(model: Any, train: np.ndarray) -> Any:
    """Return a fresh copy of the pipeline, fitted on the training rows."""
    return fit_own(with_inner_folds(model, train), train)


def predict_own_values(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit on the training rows, and predict the test rows."""
    return np.ravel(fit(model, train).predict(X_of(test)))


def predict_own_labels(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit on the training rows, and return the number of each test row's predicted class."""
    labels = np.ravel(fit(model, train).predict(X_of(test)))
    return classes.get_indexer(labels.astype(classes.to_numpy().dtype))


def predict_own_probabilities(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit on the training rows, and return each test row's probability of each class."""
    return for_every_class(fit(model, train).predict_proba(X_of(test)), train, absent=0.0)


def predict_own_ranks(model: Any, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Fit on the training rows, and return margins or probabilities by which to rank the test rows."""
    fitted = fit(model, train)
    if hasattr(fitted, "decision_function") and (len(classes) == 2 or not hasattr(fitted, "predict_proba")):
        return for_every_class(fitted.decision_function(X_of(test)), train, absent=-1e30)
    return for_every_class(fitted.predict_proba(X_of(test)), train, absent=0.0)
