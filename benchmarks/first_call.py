"""Time a process's first forest, which has to start Numba and has no workers yet."""

import statistics
import sys
import time
from pathlib import Path

from core import evaluate, read_table

from .growth import measured

_RUNS = 3


def seconds(path: Path, target: str, *methods: str) -> float:
    """The median over fresh processes. One that has to compile the kernel is outvoted by the others."""
    command = [sys.executable, "-m", __name__, str(path.resolve()), target, *methods]
    return statistics.median(float(measured(command)[0]) for _ in range(_RUNS))


def _seconds_here(path: str, target: str, *methods: str) -> float:
    table = read_table(path)
    started = time.perf_counter()
    evaluate(table, target, "forest", methods=methods or None).to_dict()
    return time.perf_counter() - started


if __name__ == "__main__":
    print(_seconds_here(*sys.argv[1:]))
