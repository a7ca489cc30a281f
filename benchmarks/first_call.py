"""Time a process's first forest, which has to start Numba and has no workers yet."""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from core import evaluate

from .growth import measured

_RUNS = 3


def seconds(table: pd.DataFrame, *methods: str) -> float:
    """The median over fresh processes. One that has to compile the kernel is outvoted by the others."""
    with TemporaryDirectory() as folder:
        table.to_parquet(path := Path(folder, "table.parquet"))
        command = [sys.executable, "-m", __name__, str(path), *methods]
        return statistics.median(float(measured(command)[0]) for _ in range(_RUNS))


def _seconds_here(path: str, *methods: str) -> float:
    table = pd.read_parquet(path)
    started = time.perf_counter()
    evaluate(table, "y", "forest", methods=methods or None).to_dict()
    return time.perf_counter() - started


if __name__ == "__main__":
    print(_seconds_here(*sys.argv[1:]))
