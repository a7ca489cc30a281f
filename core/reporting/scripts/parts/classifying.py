"""Functions that read columns of predicted classes, apply a threshold, and count the right and wrong calls."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from .given import POSITIVE, THRESHOLD, Split, X_of, classes, fit, is_called_positive, weights, y

CELLS = ["true negatives", "false positives", "false negatives", "true positives"]


def called_by_probability(fitted: Any, features: Any) -> np.ndarray:
    """Return which rows reach the threshold. Use this in place of `fitted.predict`, on new rows too."""
    return fitted.predict_proba(features)[:, POSITIVE] >= THRESHOLD


def called_by_margin(fitted: Any, features: Any) -> np.ndarray:
    """Return which rows reach the threshold. Use this in place of `fitted.predict`, on new rows too."""
    margins = fitted.decision_function(features)  # in favour of class 1
    return (margins if POSITIVE == 1 else -margins) >= THRESHOLD


def confusion(model: Any, pairs: Iterable[Split]) -> np.ndarray:
    """Return the confusion matrix at the threshold, as a mean over the repeats so that each row counts once."""
    counts, tested = np.zeros(4), np.zeros(len(y), bool)
    for train, test in pairs:
        if np.ptp(y[train]):  # a fit needs both classes
            is_called = is_called_positive(fit(model, train), X_of(test))
            counts += np.bincount(2 * (y[test] == POSITIVE) + is_called, weights[test], minlength=4)
            tested[test] = True
    return counts.reshape(2, 2) * tested.sum() / counts.sum()


def count(
    name: str, how: str, actual: np.ndarray, is_called: pd.Series, weights: np.ndarray | None = None
) -> np.ndarray:
    """Print a column's confusion matrix, and return its four counts. Any weights are scaled to a mean of 1."""
    shares = None if weights is None else weights / weights.mean()
    counts = np.bincount(2 * (actual == POSITIVE) + is_called, shares, minlength=4).round(1)
    print(f"{name!a}, at the {how} threshold:", ", ".join(f"{number} {cell}" for number, cell in zip(counts, CELLS)))
    return counts


def label_text(cells: pd.Series, renamed: dict[str, str] | None) -> pd.Series:
    """Return the labels as text, with any other spellings renamed. 1.0 is the label 1."""
    text = cells.astype(str).str.removesuffix(".0") if cells.dtype.kind == "f" else cells.astype(str)
    return text.replace(renamed or {})


def among_classes(cells: pd.Series, renamed: dict[str, str] | None = None) -> np.ndarray:
    """Return each label's place among the classes, or -1 for none of them."""
    return classes.get_indexer(label_text(cells, renamed))


def against_the_rest(cells: pd.Series, renamed: dict[str, str] | None = None) -> np.ndarray:
    """Return 1 for the positive class, and 0 for all the others."""
    return (label_text(cells, renamed) == classes[POSITIVE]).to_numpy(int)


def ranks_by_class(cells: pd.Series) -> np.ndarray:
    """Return a column of scores for each class, from the positive one's."""
    return np.column_stack([cells if label == POSITIVE else -cells for label in range(2)])


def probabilities_by_class(cells: pd.Series) -> np.ndarray:
    """Return a column of probabilities for each class, from the positive one's."""
    return np.column_stack([cells if label == POSITIVE else 1 - cells for label in range(2)])
