"""Give scikit-learn's names for the catalogue's own metrics, so that they get the intervals that were measured."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from . import formulas, terms
from .metric_type import Metric

_SAME = {
    "balanced_accuracy": "balanced-accuracy",
    "recall_macro": "balanced-accuracy",
    "matthews_corrcoef": "mcc",
    "roc_auc": "roc-auc",
    "roc_auc_ovr": "roc-auc",
    "average_precision": "average-precision",
    **dict.fromkeys(["f1_micro", "precision_micro", "recall_micro", "recall_weighted"], "accuracy"),
}
_NEGATED = {
    "neg_log_loss": "log-loss",
    "neg_brier_score": "brier",
    "neg_mean_absolute_error": "mae",
    "neg_mean_absolute_percentage_error": "mape",
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_root_mean_squared_log_error": "rmsle",
}


def _minus(function: Callable[[Any], Any], argument: Any) -> Any:
    return -function(argument)


def _minus_root(means: np.ndarray) -> np.ndarray:
    return -np.sqrt(means[..., 0])


def _negated(name: str, loss: Metric) -> Metric:
    """Return minus a loss, for which higher is better."""
    changes: dict[str, Any]
    if loss.root_of:
        changes = {"root_of": "", "combine": _minus_root}
    else:
        pairs = loss.loss_of_pairs and partial(_minus, loss.loss_of_pairs)
        changes = {"terms": partial(_minus, loss.terms), "loss_of_pairs": pairs}
    if loss.formula_of_pairs is formulas.root_target_by_target:  # it would lose the sign
        changes["formula_of_pairs"] = formulas.over_all_pairs
    return replace(
        loss, name=name, label=f"Negative {loss.label.replace('Log', 'log')}", is_negated=True,
        explanation=f"{loss.explanation} Its sign is turned, so higher is better.",
        higher_is_better=True, low=-loss.high, high=0.0, high_for_two_classes=None, **changes,
    )  # fmt: skip


def under_sklearn_names(catalogue: Mapping[str, Metric]) -> dict[str, Metric]:
    """Return the records that scikit-learn's names stand for."""
    f1_macro = replace(
        catalogue["f1"], name="f1_macro", label="Macro F1", terms=terms.counts_of_all_classes, by_class=False,
        over_all_classes=True,
    )  # fmt: skip
    return {
        **{name: catalogue[ours] for name, ours in _SAME.items()},
        **{name: _negated(name, catalogue[ours]) for name, ours in _NEGATED.items()},
        f1_macro.name: f1_macro,
    }
