"""Own estimators beside `cross_validate`, on the same splits and cores. Run it with `python -m benchmarks.own`."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from core import evaluate
from core.running.shared_pool import worker_count

from .growth import wait_for_workers

MOST_RATIO = 1.1
TURNS = 7


def table(rows: int) -> pd.DataFrame:
    X, y = make_classification(rows, 12, n_informative=6, weights=[0.7], flip_y=0.05, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x")
    return frame.assign(ward=pd.qcut(frame["x0"], 4, labels=list("abcd")), y=y)


def prepare() -> Any:
    numbers = make_column_selector(dtype_include="number")
    return make_column_transformer((StandardScaler(), numbers), (OneHotEncoder(), ["ward"]))


CASES = [
    ("Pipeline, logistic", make_pipeline(prepare(), LogisticRegression()), 1_000, "repeated-kfold"),
    ("Pipeline, logistic", make_pipeline(prepare(), LogisticRegression()), 100_000, "kfold"),
    ("Pipeline, forest", make_pipeline(prepare(), RandomForestClassifier(random_state=0)), 1_000, "kfold"),
    ("Pipeline, k-NN", make_pipeline(prepare(), KNeighborsClassifier()), 10_000, "kfold"),
    ("Pipeline, SVC", make_pipeline(prepare(), SVC()), 5_000, "kfold"),
    (
        "SMOTE, logistic",
        make_sampling_pipeline(prepare(), SMOTE(random_state=0), LogisticRegression()),
        1_000,
        "repeated-kfold",
    ),
    (
        "GridSearchCV",
        make_pipeline(prepare(), GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3, 9]})),
        1_000,
        "kfold",
    ),
    ("LightGBM", LGBMClassifier(verbose=-1, n_jobs=1), 10_000, "kfold"),
    ("XGBoost", XGBClassifier(enable_categorical=True, n_jobs=1), 10_000, "kfold"),
]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(model: Any, rows: int, method: str) -> tuple[float, float]:
    """The median of turns that alternate, with warm workers on both sides. Ours includes the data checks."""
    frame = table(rows)
    run = partial(evaluate, frame, "y", model, methods=method, progress=False)
    (estimate,) = run().to_dict(splits=True)["estimates"]
    splits = [(np.array(split["train"]), np.array(split["test"])) for split in estimate["splits"]]
    theirs = partial(cross_validate, model, frame.drop(columns="y"), frame["y"], cv=splits, n_jobs=worker_count())
    np.testing.assert_allclose(estimate["scores"], theirs()["test_score"])
    turns = [(seconds(lambda: run().to_dict()), seconds(theirs)) for _ in range(TURNS)]
    ours, peer = np.median(turns, axis=0)
    return ours, peer


def main() -> int:
    print("| Estimator | Rows | Method | Foldwise | `cross_validate` | Ratio |\n|---|---:|---|---:|---:|---:|")
    wait_for_workers()
    ratios = []
    for name, model, rows, method in CASES:
        ours, theirs = measure(model, rows, method)
        ratios.append(ours / theirs)
        print(f"| {name} | {rows:,} | `{method}` | {ours:.2f} s | {theirs:.2f} s | {ratios[-1]:.2f} |", flush=True)
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
