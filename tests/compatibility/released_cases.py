"""Public calls on real files, whose results at the last release are in `released-results.json`.

Run as a script in a checkout of a release, this prints that file.
"""

import json
import os
from pathlib import Path

from core import evaluate, read_table, tune

QUICK = {"rounds": 30, "holdout_repeats": 10, "kfold_repeats": 2}
CASES = {
    "heart": (evaluate, "Heart.csv", {"target": "AHD"}),
    "heart auc": (evaluate, "Heart.csv", {"target": "AHD", "metric": "roc-auc", "params": {"C": 0.1}, "seed": 3}),
    "titanic tree": (evaluate, "titanic_train.csv", {"target": "Survived", "model": "tree", "metric": "f1", **QUICK}),
    "penguins bayes": (
        evaluate,
        "penguins.csv",
        {"target": "species", "model": "naive-bayes", "metric": "log-loss", "level": 0.9, **QUICK},
    ),
    "parkinsons groups": (
        evaluate,
        "parkinsons.data",
        {"target": "status", "model": "knn", "group": "name", "group_by_prefix": True, "scale": "minmax", **QUICK},
    ),
    "wine": (evaluate, "winequality-red.csv", {"target": "alcohol", "metric": "r2", **QUICK}),
    "bikes in time": (evaluate, "day.csv", {"target": "cnt", "time": "dteday", "features": ["temp", "hum", "season"]}),
    "heart forest": (
        evaluate,
        "Heart.csv",
        {"target": "AHD", "model": "forest", "params": {"n_estimators": 10}, "methods": ["holdout", "kfold"]},
    ),
    "heart search": (tune, "Heart.csv", {"target": "AHD", "model": "tree"}),
    "heart nested": (
        tune,
        "Heart.csv",
        {"target": "AHD", "model": "knn", "strategy": "grid", "trials": 6, "metric": "roc-auc", "nested": True},
    ),
    "titanic search": (
        tune,
        "titanic_train.csv",
        {"target": "Survived", "strategy": "coarse-to-fine", "trials": 9, "space": {"C": None}, "metric": "f1"},
    ),
    "wine search": (tune, "winequality-red.csv", {"target": "alcohol", "trials": 8, "scoring": "dev", "seed": 5}),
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


def result_of(name, folder):
    function, file, options = CASES[name]
    result = without_wording(function(read_table(folder / file), **options).to_dict())
    for estimate in [result["recommended"], *result.get("estimates", [])]:
        if estimate:
            estimate["scores"] = estimate["scores"][:10]
    return result


if __name__ == "__main__":
    print(json.dumps({name: result_of(name, Path(os.environ["FOLDWISE_REAL_FILES"])) for name in CASES}))
