"""Time Foldwise beside its peers, and print Markdown. Run: python -m benchmarks.speed [ROW OR GROUP ...]"""

import argparse
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from core import read_table
from core.limits import MB

from . import clicks, first_call, growth, peers
from .tables import many_classes, passengers, with_cabins

SHORT, LONG = 20_000, 200_000
NO_SLOWER = 0.95
_KFOLD_AND_BOOTSTRAP = ("kfold", "bootstrap-oob")
_NEED_REAL_FILES = {"real", "forests", "boosters", "forest-click", "first-call"}

Line = tuple[list[str], bool]  # its cells, and whether it meets its target


@dataclass(frozen=True)
class Row:
    name: str
    work: str
    peer: str
    target: float
    race: Callable[[], peers.Race]

    def measure(self) -> Iterator[Line]:
        growth.wait_for_workers()
        peers.warm_up(passengers())
        race = self.race()
        ratio, agree = race.peer.seconds / race.ours.seconds, race.difference <= race.allowed
        cells = [self.work, self.peer, f"{race.ours.seconds:.2f} s", f"{race.peer.seconds:.2f} s", f"**{ratio:.1f}×**"]
        cells += [f"{self.target:g}×", f"{race.peer.processor_seconds / race.ours.processor_seconds:.1f}×"]
        yield (
            [*cells, f"{race.difference:.0e}".replace("0e+00", "0") + ("" if agree else " DISAGREE")],
            agree and ratio >= self.target,
        )


def _resampled(
    name: str, work: str, target: float, table: Callable[[], pd.DataFrame], model: str, **options: Any
) -> Row:
    return Row(name, work, "`cross_validate`", target, lambda: peers.against_cross_validate(table(), model, **options))


def _searched(name: str, work: str, model: str, space: dict[str, None] | None = None) -> Row:
    return Row(
        name,
        f"Search, 60 × 5: {work}",
        "`RandomizedSearchCV`",
        4,
        lambda: peers.against_randomized_search(passengers(), model, space),
    )


def _small(model: str, target: float) -> Row:
    return _resampled(
        model, f"1,101 fits: {model}", target, partial(passengers, numeric_target=model == "ridge"), model
    )


def _ensemble(model: str, target: float) -> Row:
    work = f"10-fold + 30 bootstraps: {model}"
    return _resampled(model, work, target, passengers, model, methods=_KFOLD_AND_BOOTSTRAP, rounds=30)


def _long(model: str) -> Row:
    table, work = partial(passengers, SHORT, model == "ridge"), f"{SHORT:,} rows, 10-fold: {model}"
    return _resampled(f"long-{model}", work, NO_SLOWER, table, model, methods=["kfold"])


def _real(file: str, target: str, *left_out: str) -> pd.DataFrame:
    frame = read_table(Path(os.environ["FOLDWISE_REAL_FILES"], file)).frame
    return frame.drop(columns=list(left_out)).rename(columns={target: "y"})


_titanic = partial(_real, "titanic_train.csv", "Survived", "PassengerId", "Name", "Ticket")
_heart = partial(_real, "Heart.csv", "AHD", "column_0")
_wine = partial(_real, "winequality-red.csv", "quality")
_telco = partial(_real, "Telco-Customer-Churn.csv", "Churn", "customerID")
_housing = partial(_real, "housing.csv", "median_house_value")


def _on_real(model: str, name: str, target: float, table: Callable[[], pd.DataFrame], rounds: int) -> Row:
    work = f"{name}, 10-fold + {rounds} bootstraps: {model}"
    task = "regression" if table is _housing else "classification"
    options = {"methods": _KFOLD_AND_BOOTSTRAP, "rounds": rounds, "task": task}
    return _resampled(f"{model}-{name.split()[-1].lower()}", work, target, table, model, **options)


GROUPS = {
    "small": [
        *(_small(model, 25) for model in ("logistic", "ridge")),
        *(_small(model, 4) for model in ("tree", "knn", "naive-bayes")),
        *(_ensemble(model, 10) for model in ("forest", "boosting")),
        Row("mlxtend", "200 out-of-bag rounds: logistic", "mlxtend", 20, lambda: peers.against_mlxtend(passengers())),
    ],
    "search": [
        _searched("search-tree", "tree", "tree"),
        _searched("search-c", "logistic, C", "logistic", {"C": None}),
        _searched("search-logistic", "logistic, C and L1 share", "logistic"),
    ],
    "long": [_long(model) for model in peers.ESTIMATORS],
    "awkward": [
        _resampled(
            "classes",
            f"{SHORT:,} rows, 10 classes, 10-fold: logistic",
            NO_SLOWER,
            partial(many_classes, SHORT),
            "logistic",
            methods=["kfold"],
        ),
        _resampled(
            "pooled",
            "1,101 fits, pooled levels: logistic",
            25,
            lambda: with_cabins(passengers()),
            "logistic",
            encode="onehot",
        ),
    ],
    "forests": [
        _on_real("forest", "Heart", 20, _heart, 200),
        _on_real("forest", "Titanic", 10, lambda: _titanic("Cabin"), 200),
        _on_real("forest", "Red wine", 10, _wine, 200),
        _on_real("forest", "Telco", 2.5, _telco, 50),
        _resampled(
            "forest-long",
            f"{LONG:,} rows, holdout: forest",
            1,
            partial(passengers, LONG),
            "forest",
            methods=["holdout"],
        ),
        Row(
            "forest-search",
            "Titanic, search, 40 × 5: forest",
            "`RandomizedSearchCV`",
            12,
            lambda: peers.against_randomized_search(_titanic("Cabin"), "forest", trials=40),
        ),
    ],
    "boosters": [
        _on_real("boosting", "Heart", 15, _heart, 200),
        _on_real("boosting", "Titanic", 15, lambda: _titanic("Cabin"), 200),
        _on_real("boosting", "Red wine", 8, _wine, 200),
        _on_real("boosting", "Telco", 4, _telco, 50),
        _on_real("boosting", "Housing", 2.5, _housing, 50),
    ],
    "real": [
        _resampled("titanic", "Titanic, 1,101 fits: logistic", 25, lambda: _titanic("Cabin"), "logistic"),
        _resampled(
            "cabin", "The same with Cabin, pooled as the peer pools it", 25, _titanic, "logistic", encode="onehot"
        ),
        _resampled("housing", "Housing, 210 fits: ridge", NO_SLOWER, _housing, "ridge", methods=_KFOLD_AND_BOOTSTRAP),
    ],
}


def _growth() -> Iterator[Line]:
    for model in ("linear", "logistic"):
        short, long = growth.usage(model, SHORT), growth.usage(model, LONG)
        times, sizes = long.seconds / short.seconds, long.nbytes / short.nbytes
        what = f"{SHORT:,} → {LONG:,} rows, {model}"
        yield (
            [f"{what}: time", f"{short.seconds:.2f} → {long.seconds:.2f} s, **{times:.1f}×**", "at most 12×"],
            times <= 12,
        )
        memory = f"{short.nbytes / MB:,.0f} → {long.nbytes / MB:,.0f} MB, **{sizes:.1f}×**"
        yield [f"{what}: peak memory", memory, "at most 12×, under 2 GB"], sizes <= 12 and long.nbytes < 2048 * MB


def _wait(what: str, seconds: float, most: float) -> Line:
    return [what, f"**{seconds:.2f} s**", f"under {most:g} s"], seconds < most


def _browser() -> Iterator[Line]:
    run, shuffle, redraw = clicks.on_compare()
    yield _wait("Compare: Run comparison to the last paint", run, 1.5)
    yield _wait("Compare: Shuffle again to the last paint", shuffle, 0.7)
    yield _wait("Compare: another confidence level to the last paint", redraw, 0.3)


def _truth_lab() -> Iterator[Line]:
    first, last = clicks.in_truth_lab()
    yield _wait("Truth lab, default study: click to first charts", first, 2)
    yield _wait("Truth lab, default study: click to the end", last, 30)


def _forest_click() -> Iterator[Line]:
    seconds = clicks.forest_on(Path(os.environ["FOLDWISE_REAL_FILES"], "Heart.csv"))
    yield _wait("Heart, forest, Compare's defaults: click to the end", seconds, 4)


def _first_call() -> Iterator[Line]:
    yield _wait("Heart, forest, the defaults: a process's first call", first_call.seconds(_heart()), 4)
    peers.warm_up(passengers())
    for name, table in (("Heart", _heart()), ("Titanic", _titanic("Cabin"))):
        peer = peers.against_cross_validate(table, "forest", _KFOLD_AND_BOOTSTRAP).peer.seconds
        ours = first_call.seconds(table, *_KFOLD_AND_BOOTSTRAP)
        result = f"{ours:.2f} s, **{peer / ours:.1f}×** `cross_validate`"
        yield [f"{name}, forest, 10-fold + 200 bootstraps: a first call", result, "10×"], peer / ours >= 10


OTHERS = {
    "forest-click": _forest_click,
    "first-call": _first_call,
    "growth": _growth,
    "browser": _browser,
    "truth-lab": _truth_lab,
}


def _print_table(header: list[str], measures: list[Callable[[], Iterator[Line]]]) -> int:
    """Returns the number of misses."""
    misses = 0
    if measures:
        print(f"\n| {' | '.join(header)} | Met |\n{'|---' * (len(header) + 1)}|")
    for cells, met in (line for measure in measures for line in measure()):
        print(f"| {' | '.join(cells)} | {'yes' if met else '**no**'} |", flush=True)
        misses += not met
    return misses


def main() -> int:
    names = list(dict.fromkeys([*GROUPS, *OTHERS, *(row.name for rows in GROUPS.values() for row in rows)]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(names)}")
    at_hand = {*GROUPS, *OTHERS} - (set() if os.environ.get("FOLDWISE_REAL_FILES") else _NEED_REAL_FILES)
    chosen = set(parser.parse_args().names) or at_hand
    if unknown := chosen - set(names):
        parser.error(f"no such row: {', '.join(unknown)}")
    rows = [row for group, members in GROUPS.items() for row in members if {group, row.name} & chosen]
    groups = chosen | {group for group, members in GROUPS.items() if set(members) & set(rows)}
    if groups & _NEED_REAL_FILES and not os.environ.get("FOLDWISE_REAL_FILES"):
        parser.error("set FOLDWISE_REAL_FILES to the folder of the real tables")
    os.environ["FOLDWISE_WORKERS"] = str(peers.CORES)
    os.environ.pop("FOLDWISE_SCHEDULER", None)
    warnings.simplefilter("ignore", ConvergenceWarning)  # the peer's; the score difference shows if it matters
    header = ["Work", "Peer", "Foldwise's time", "Peer's time", "Speed-up", "Target", "In CPU time", "Score difference"]
    misses = _print_table(header, [row.measure for row in rows])
    misses += _print_table(["Measure", "Result", "Target"], [OTHERS[name] for name in OTHERS if name in chosen])
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
