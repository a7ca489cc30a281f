"""Public calls on the built-in samples, whose results at the last release are in `released-results.json`.

With a checkout of a release on PYTHONPATH, running this file prints that one.
"""

import json

import numpy as np
import pandas as pd

from core import compare, evaluate, read_table, score, tune
from core.data.samples import example_predictions, sample_csv


def visits():
    """The Pima sample as if each three rows were one patient's visits."""
    frame = read_table(sample_csv("pima")).frame
    return frame.assign(visit=[f"P{row // 3}_{row % 3}" for row in range(len(frame))])[:390]


def days():
    """The diabetes sample as if one row had come in each day."""
    frame = read_table(sample_csv("diabetes")).frame
    return frame.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(len(frame)), unit="D"))


MADE = {"visits": visits, "days": days, "risks": example_predictions}
QUICK = {"rounds": 30, "holdout_repeats": 10, "kfold_repeats": 2}
CASES = {
    "pima": (evaluate, "pima", {"target": "diabetes"}),
    "pima auc": (
        evaluate,
        "pima",
        {"target": "diabetes", "metric": "roc-auc", "params": {"C": 0.1}, "seed": 3, **QUICK},
    ),
    "fraud tree": (
        evaluate,
        "fraud",
        {"target": "payment", "model": "tree", "metric": "f1", "methods": ["kfold", "holdout"]},
    ),
    "penguins bayes": (
        evaluate,
        "penguins",
        {"target": "species", "model": "naive-bayes", "metric": "log-loss", "level": 0.9, **QUICK},
    ),
    "groups": (
        evaluate,
        "visits",
        {"target": "diabetes", "model": "knn", "group": "visit", "group_by_prefix": True, "scale": "minmax", **QUICK},
    ),
    "amounts": (evaluate, "diabetes", {"target": "progression", "metric": "r2", **QUICK}),
    "in time": (evaluate, "days", {"target": "progression", "time": "day", "features": ["bmi", "bp", "sex"]}),
    "forest": (
        evaluate,
        "pima",
        {"target": "diabetes", "model": "forest", "params": {"n_estimators": 10}, "methods": ["holdout", "kfold"]},
    ),
    "random search": (tune, "pima", {"target": "diabetes", "model": "tree", "trials": 10}),
    "nested search": (
        tune,
        "moons",
        {"target": "moon", "model": "knn", "strategy": "grid", "trials": 6, "metric": "roc-auc", "nested": True},
    ),
    "coarse to fine": (
        tune,
        "pima",
        {"target": "diabetes", "strategy": "coarse-to-fine", "trials": 9, "space": {"C": None}, "metric": "f1"},
    ),
    "development set": (tune, "diabetes", {"target": "progression", "trials": 8, "scoring": "dev", "seed": 5}),
    "compare": (compare, "pima", {"target": "diabetes", "models": ["logistic", "naive-bayes"]}),
    "score": (score, "risks", {"truth": "outcome", "predictions": ["old risk", "new risk"], "metric": "roc-auc"}),
}
WORDING = ("message", "interval", "estimates", "caveat", "reason")


def without_wording(value):
    """Sentences may change between releases; numbers, names and codes may not."""
    if isinstance(value, dict):
        return {
            key: without_wording(item) for key, item in value.items() if not (key in WORDING and isinstance(item, str))
        }
    if isinstance(value, list):
        return [without_wording(item) for item in value]
    return float(f"{value:.10g}") if isinstance(value, float) else value


def result_of(name, **changes):
    function, table, options = CASES[name]
    source = MADE[table]() if table in MADE else sample_csv(table)
    result = without_wording(function(read_table(source), **options | changes).to_dict())
    result["notices"].sort(key=lambda notice: notice["code"])  # their order follows how serious each is held to be
    for estimate in [result.get("recommended"), *result.get("estimates", [])]:
        if estimate:
            estimate["scores"] = estimate["scores"][:10]
    return result


if __name__ == "__main__":
    print(json.dumps({name: result_of(name) for name in CASES}))
