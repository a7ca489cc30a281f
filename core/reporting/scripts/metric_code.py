"""The part of a script that scores predictions on one metric."""

import re
from typing import Any

from ...data.problem import Problem
from ...predictions.calibration import CLIP
from ...predictions.metrics import Metric

_HITS = "mean((actual == c) & (predicted == c))"
_RECALL = f"return np.mean([{_HITS} / mean(actual == c) for c in JUDGED])"
_SQUARES = "mean((actual - predicted) ** 2)"
_CALIBRATION = "return np.mean([calibration(actual == c, predicted[:, c], weights) for c in JUDGED])"
_FORMULAS = {
    "accuracy": "return mean(predicted == actual)",
    "error": "return mean(predicted != actual)",
    "balanced-accuracy": _RECALL,
    "precision": f"return np.mean([{_HITS} / mean(predicted == c) for c in JUDGED])",
    "recall": _RECALL,
    "specificity": "return np.mean([mean((actual != c) & (predicted != c)) / mean(actual != c) for c in JUDGED])",
    "npv": "return np.mean([mean((actual != c) & (predicted != c)) / mean(predicted != c) for c in JUDGED])",
    "mcc": "real, called = np.array([[mean(each == c) for c in range(len(classes))] for each in (actual, predicted)])"
    "\n    spread = (1 - real @ real) * (1 - called @ called)\n    "
    "return (mean(actual == predicted) - real @ called) / np.sqrt(spread) if spread > 1e-14 else np.nan",
    "average-precision": "if not np.isin(JUDGED, actual).all():\n        return np.nan\n    "
    "return np.mean([average_precision_score(actual == c, predicted[:, c], sample_weight=weights) for c in JUDGED])",
    "calibration-slope": _CALIBRATION,
    "calibration-intercept": _CALIBRATION,
    "f1": "if not np.isin(JUDGED, actual).all():\n        return np.nan\n    "
    f"return np.mean([2 * {_HITS} / (mean(actual == c) + mean(predicted == c)) for c in JUDGED])",
    "roc-auc": "return np.mean([auc(actual == c, predicted[:, c]) for c in JUDGED])",
    "log-loss": "return mean(-np.log(predicted[np.arange(len(actual)), actual].clip(np.finfo(float).eps)))",
    "brier": "squares = (predicted - np.eye(len(classes))[actual]) ** 2\n    "
    "return mean(squares[:, 1] if len(classes) == 2 else squares.sum(axis=1))",
    "rmse": f"return np.sqrt({_SQUARES})",
    "mse": f"return {_SQUARES}",
    "mae": "return mean(np.abs(actual - predicted))",
    "r2": f"return 1 - {_SQUARES} / mean((actual - mean(actual)) ** 2) if len(set(actual)) > 1 else np.nan",
}


def _unweighted(formula: str) -> str:
    return re.sub(r", (sample_weight=)?weights", "", re.sub(r"(?<!\.)\bmean\(", "np.mean(", formula))


def metric_values(problem: Problem, metric: Metric, weighs: bool = False) -> dict[str, Any]:
    """What score.py.jinja needs."""
    formula = _FORMULAS[metric.name]
    judged = "all" if problem.positive is None or metric.name == "balanced-accuracy" else "positive"
    return {
        "metric": metric,
        "weighs": weighs,
        "clip": CLIP,
        "formula": formula if weighs else _unweighted(formula),
        "judged": "JUDGED" in formula and judged,
    }
