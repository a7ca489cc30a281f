"""Time read_table against pandas.read_csv with the right options. Run: python -m benchmarks.reading [MB]"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
import pandas as pd

from core.data.read import read_table
from core.limits import MB

MOST_TIMES_SLOWER = 3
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


def _best_seconds(*readers: Callable[[], object]) -> np.ndarray:
    """The readers take turns, so that a busy moment of the machine hits them alike."""
    return np.min([[timeit(read, number=1) for read in readers] for _ in range(5)], axis=0)


def main(megabytes: int = 100) -> int:
    random, worst = np.random.default_rng(0), 0.0
    for name, (make, written, needed) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            make(random).to_csv(path, index=False, **written)
            while path.stat().st_size < megabytes * MB:
                make(random).to_csv(path, index=False, header=False, mode="a", **written)
            plain, ours = _best_seconds(partial(pd.read_csv, path, **written, **needed), partial(read_table, path))
            size = path.stat().st_size / MB
        print(f"{name}: {size:.0f} MB, pandas {plain:.2f} s, Foldwise {ours:.2f} s, {ours / plain:.1f} times")
        worst = max(worst, ours / plain)
    return int(worst > MOST_TIMES_SLOWER)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
