"""How far the time that is announced lies from the time on the clock, for pairs of a real table and a model.

FOLDWISE_REAL_FILES=folder python -m benchmarks.forecast [--model NAME]... [--longest S] [--seconds S] [FILE]...

The pairs are taken in a shuffled order until the time is up. A long run is cut short, and its time is then
extrapolated from its pace, which is marked with ~. A pair is skipped if one fit is guessed to take half as long.
"""

import argparse
import json
import os
import random
import sys
import time
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from core import InputError, read_table
from core.api import ask_evaluation
from core.api.progress import seconds_to_announce
from core.api.results import EvaluateResult
from core.data.table import Table
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.timing import Forecaster
from core.inference.scorer import View
from core.learning.models import MODELS
from core.learning.shortcuts import compiled
from core.running.fits import Cache
from core.running.jobs import Job, jobs_running
from core.running.runner import warm_workers

from .growth import wait_for_workers

MOST_FACTOR = 2
LEAST_SHARE = 0.9
_LOOK_SECONDS = 0.05
_SHORTEST = 1.0  # nothing under a second is shown, so a shorter time counts as this
_MISSING = {"AirQualityUCI.csv": ["-200"]}


class Pair(NamedTuple):
    formula: float
    page: float
    true: float
    is_cut_short: bool
    command: float | None  # its announcement over the time that was then left, if that was over a second

    def cells(self) -> str:
        true = f"{'~' * self.is_cut_short}{self.true:.1f} s"
        command = f"{self.command:.2f}" if self.command else ""
        return f"{self.formula:.1f} s | {self.page:.1f} s | {true} | {ratio(self.page, self.true):.2f} | {command}"


def ratio(announced: float, true: float) -> float:
    return max(announced, _SHORTEST) / max(true, _SHORTEST)


def measure(asked: Evaluation, view: View, longest: float) -> Pair:
    """Forecast as a page does, then run and read the result as its button does."""
    fits, forecaster = Cache(), Forecaster()
    forecaster.consider(asked, asked.cost())
    forecaster.start(fits)
    while not forecaster.is_settled:
        time.sleep(_LOOK_SECONDS)
    times = partial(Pair, asked.cost().waiting_seconds, forecaster.forecast.seconds)
    job = Job("", partial(asked.run, cache=fits))
    announced = None
    while not job.wait(_LOOK_SECONDS):
        if not announced and (left := seconds_to_announce(asked, job)):
            announced = left, job.elapsed
        if job.elapsed > longest and (left := job.seconds_left) and left > longest / 2 and job.runner.pace.is_steady:
            true = job.elapsed + left
            job.cancel()
            while jobs_running():  # a page times nothing until then
                time.sleep(_LOOK_SECONDS)
            return times(true, True, None)
    if job.exception:
        raise job.exception
    assert job.result is not None
    began = time.monotonic()
    EvaluateResult(job.result, view).as_text()
    true = job.elapsed + time.monotonic() - began
    if announced and true - announced[1] > _SHORTEST:
        return times(true, False, ratio(announced[0], true - announced[1]))
    return times(true, False, None)


@cache
def table_at(path: Path) -> Table:
    return read_table(path, missing=_MISSING.get(path.name, []))


def summary(title: str, ratios: list[float]) -> float:
    within = sum(1 / MOST_FACTOR <= each <= MOST_FACTOR for each in ratios)
    print(f"{title}: {within} of {len(ratios)} within {MOST_FACTOR}×.")
    return within / max(len(ratios), 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--longest", type=float, default=6, help="cut a run short after so many seconds")
    parser.add_argument("--seconds", type=float, default=230, help="start no pair after so many seconds")
    options = parser.parse_args()
    folder = Path(os.environ["FOLDWISE_REAL_FILES"])
    targets = {entry["name"]: entry["target"] for entry in json.loads((folder / "manifest.json").read_text())}
    wanted = list(product(options.files or targets, options.model or MODELS))
    random.Random(0).shuffle(wanted)
    deadline = time.monotonic() + options.seconds
    pairs = []
    print("| Table | Model | Formula | Page | True | Page / true | Command / true |\n|---|---|---|---|---|---|---|")
    compiled.warm_up().join()
    with warm_workers():
        for place, (name, model) in enumerate(wanted):
            if time.monotonic() > deadline:
                print(f"\nThe time was up after {place} of {len(wanted)} pairs, counting those that cannot run.")
                break
            wait_for_workers()
            table, target = table_at(folder / name), targets[name]
            column = target if isinstance(target, str) else table.frame.columns[target]
            try:
                asked, view = ask_evaluation(table, column, model)
                if asked.cost().seconds / asked.cost().fits > options.longest / 2:
                    print(f"| {name} | {model} | skipped: a fit is too slow | | | | |")
                    continue
                pair = measure(asked, view, options.longest)
            except InputError:
                continue
            pairs.append(pair)
            print(f"| {name} | {model} | {pair.cells()} |", flush=True)
    summary("\nThe formulas alone", [ratio(each.formula, each.true) for each in pairs])
    share = summary("The page", [ratio(each.page, each.true) for each in pairs])
    summary("  runs over a second", [ratio(each.page, each.true) for each in pairs if each.true > _SHORTEST])
    summary("  runs not cut short", [ratio(each.page, each.true) for each in pairs if not each.is_cut_short])
    summary("The command, in runs not cut short", [each.command for each in pairs if each.command])
    return int(share < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
