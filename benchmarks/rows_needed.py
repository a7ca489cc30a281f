"""Check the forecast of rows on real tables. Run it with `FOLDWISE_REAL_FILES=folder python -m benchmarks.rows_needed`.

Each trial forecasts from a small sample the rows for half its interval's width, draws that many other rows, and
measures the width that they give.
"""

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core import evaluate
from core.data.reading.read import read_table

PILOT_ROWS = 150
TRIALS = 20
CASES = [  # file, target, model, metric
    ("Telco-Customer-Churn.csv", "Churn", "logistic", "accuracy"),
    ("Telco-Customer-Churn.csv", "Churn", "logistic", "roc-auc"),
    ("Default.xlsx", "default", "logistic", "accuracy"),
    ("Default.xlsx", "default", "logistic", "roc-auc"),
    ("housing.csv", "median_house_value", "ridge", "rmse"),
    ("winequality-red.csv", "quality", "ridge", "mae"),
    ("kr-vs-kp.arff", "class", "tree", "accuracy"),
]


def assessed(rows: pd.DataFrame, target: str, model: str, metric: str) -> tuple[Any, float]:
    task = "regression" if model == "ridge" else "classification"
    result = evaluate(rows, target, model=model, metric=metric, task=task, methods="recommended", progress=False)
    interval = result.recommended and result.recommended.interval
    return result, interval.high - interval.low if interval else np.nan


def trial(table: pd.DataFrame, seed: int, target: str, model: str, metric: str) -> tuple[float, float]:
    """Return the forecast rows, and the width that they gave over the one asked for. Both are NaN with no forecast."""
    shuffled = table.sample(frac=1, random_state=seed)
    pilot, others = shuffled.iloc[:PILOT_ROWS], shuffled.iloc[PILOT_ROWS:]
    if pilot[target].value_counts().size < 2:
        return np.nan, np.nan
    result, width = assessed(pilot, target, model, metric)
    rows = None if np.isnan(width) else result.rows_needed(width / 2).for_width
    if rows is None or rows > len(others):
        return np.nan, np.nan
    return rows, assessed(others.iloc[:rows], target, model, metric)[1] / (width / 2)


def main() -> None:
    if not (folder := os.environ.get("FOLDWISE_REAL_FILES")):
        sys.exit("Set FOLDWISE_REAL_FILES to the folder of real tables.")
    print("| Table | Model, metric | Forecasts | Median rows | Width got ÷ asked: median (range) | Over 1.1 |")
    print("|---" * 6 + "|")
    for name, target, model, metric in CASES:
        table = read_table(Path(folder, name)).frame
        found = np.array([trial(table, seed, target, model, metric) for seed in range(TRIALS)])
        rows, ratios = found[~np.isnan(found[:, 1])].T
        spread = f"{np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})"
        counts = f"{len(ratios)} of {TRIALS} | {np.median(rows):,.0f}"
        print(f"| {name} | {model}, {metric} | {counts} | {spread} | {np.sum(ratios > 1.1)} |", flush=True)


if __name__ == "__main__":
    main()
