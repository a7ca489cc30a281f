"""Reading's time against pandas.read_csv, and its memory at full size. Run: python -m benchmarks.reading [MB]"""

import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from pyarrow import csv

from core.data.checks.notices import check
from core.data.columns.roles import guess_target
from core.data.problem import build_problem
from core.data.profile import describe_columns
from core.data.reading.read import read_table
from core.data.spec import Spec
from core.limits import MB

MOST_TIMES_SLOWER = 5
MOST_BYTES = 1300 * MB
SHAPES = ((2_000_000, 10), (800_000, 25), (200, 20_000))
_TURNS = 3
_BLOCK_ROWS = 50_000


def _numbers(random: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(random.normal(50, 20, (_BLOCK_ROWS, 20)).round(4)).add_prefix("x")


def _mixed(random: np.random.Generator) -> pd.DataFrame:
    frame = _numbers(random).iloc[:, :10].mask(random.random((_BLOCK_ROWS, 10)) < 0.02)
    return frame.assign(
        customer=[f"C{number}" for number in random.integers(10**9, size=_BLOCK_ROWS)],
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(1500, size=_BLOCK_ROWS), unit="D"),
        city=random.choice(["Oslo", "New York", "Lima, Peru", "Zürich"], _BLOCK_ROWS),
        visits=random.poisson(4, _BLOCK_ROWS),
        churn=random.choice(["yes", "no"], _BLOCK_ROWS),
    )


# The table, the options it is written with, and those that pandas needs besides.
CASES: dict[str, tuple[Callable[[np.random.Generator], pd.DataFrame], dict[str, Any], dict[str, Any]]] = {
    "numbers": (_numbers, {}, {}),
    "three decimals": (lambda random: _numbers(random).map("{:.3f}".format), {}, {}),
    "mixed": (_mixed, {}, {"parse_dates": ["day"]}),
    "mixed, semicolons and decimal commas": (_mixed, {"sep": ";", "decimal": ","}, {"parse_dates": ["day"]}),
    "thousands marks": (lambda random: (100 * _numbers(random)).map("{:,.2f}".format), {}, {"thousands": ","}),
}


def _seconds(read: Callable[[], object]) -> tuple[float, float]:
    """On the clock and on all cores together."""
    clock = time.perf_counter()
    cores = time.process_time()
    read()
    return time.perf_counter() - clock, time.process_time() - cores


def _best_seconds(*readers: Callable[[], object]) -> np.ndarray:
    """The readers take turns, so that a busy moment of the machine hits them alike."""
    return np.min([[_seconds(read) for read in readers] for _ in range(_TURNS)], axis=0)


def speed(folder: Path, megabytes: int) -> bool:
    """Print the time of each case, and say whether all are quick enough."""
    random = np.random.default_rng(0)
    path = folder / "table.csv"
    ratios = []
    for name, (make, written, needed) in CASES.items():
        make(random).to_csv(path, index=False, **written)
        while path.stat().st_size < megabytes * MB:
            make(random).to_csv(path, index=False, header=False, mode="a", **written)
        plain, ours = _best_seconds(partial(pd.read_csv, path, **written, **needed), partial(read_table, path))
        on_the_clock, in_cpu_time = ours / plain
        print(
            f"{name}: {path.stat().st_size / MB:.0f} MB, pandas {plain[1]:.2f} s, Foldwise {ours[1]:.2f} s, "
            f"{in_cpu_time:.1f} times in CPU time, {on_the_clock:.1f} times on the clock"
        )
        ratios.append(in_cpu_time)
    return max(ratios) <= MOST_TIMES_SLOWER


def _prepare(path: Path) -> tuple[float, float]:
    """The CPU seconds of reading a file, and of all else that the Data page needs."""
    start = time.process_time()
    table = read_table(path)
    read = time.process_time()
    problem = build_problem(table.frame, Spec(guess_target(table.frame)))
    check(table.frame, problem)
    describe_columns(table.frame, problem, table.kinds)
    return read - start, time.process_time() - read


def size(folder: Path) -> bool:
    """Print the time and peak memory of the longest and widest tables, and say whether the memory is in bounds."""
    random = np.random.default_rng(0)
    path = folder / "table.csv"
    peaks = []
    for rows, columns in SHAPES:
        cells = {f"x{column}": random.normal(size=rows).round(7) for column in range(columns - 1)}
        csv.write_csv(pa.table(cells | {"y": random.integers(2, size=rows)}), path)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            process = psutil.Process(fresh.submit(os.getpid).result())
            work = fresh.submit(_prepare, path)
            peak = 0
            while wait([work], 0.01).not_done:
                peak = max(peak, process.memory_info().rss)
        reading, rest = work.result()
        print(
            f"{rows:,} × {columns:,}: {path.stat().st_size / MB:.0f} MB, reading {reading:.1f} s, "
            f"problem and checks {rest:.1f} s, peak {peak / MB:,.0f} MB"
        )
        peaks.append(peak)
    return max(peaks) <= MOST_BYTES


def main(megabytes: int = 100) -> int:
    """The exit code: 1 if a target is missed."""
    with tempfile.TemporaryDirectory() as folder:
        met = [speed(Path(folder), megabytes), size(Path(folder))]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
