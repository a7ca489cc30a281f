"""What the scorecard adds to a result. Run it with `python -m benchmarks.scorecard`."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import pandas as pd
from scipy.special import expit

from core import compare, evaluate, score, tune

from .tables import passengers

MOST_SECONDS = {1_000: 0.5, 200_000: 5.0}  # by rows
TURNS = 3

CALLS: dict[str, Callable[[pd.DataFrame], Any]] = {
    "evaluate": lambda table: evaluate(table, "y", methods=["recommended"], progress=False),
    "tune": lambda table: tune(table, "y", space={"C": None}, trials=10, progress=False),
    "compare": lambda table: compare(table, "y", ["logistic", "naive-bayes"], progress=False),
    "score": lambda table: score(table.assign(risk=expit(table["fare"] / 50 - table["grade"])), "y", "risk"),
}


def added_seconds(result: Any) -> float:
    result.to_dict()
    started = time.perf_counter()
    result.to_dict(scorecard=True)
    return time.perf_counter() - started


def main() -> int:
    print(f"| Rows | {' | '.join(CALLS)} | Target |\n|{'---|' * (len(CALLS) + 2)}")
    misses = 0
    for rows, most in MOST_SECONDS.items():
        table = passengers(rows)
        times = [statistics.median(added_seconds(call(table)) for _ in range(TURNS)) for call in CALLS.values()]
        print(f"| {rows:,} | {' | '.join(f'{each:.2f} s' for each in times)} | under {most:g} s |")
        misses += max(times) >= most
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
