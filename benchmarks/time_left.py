"""How far the time left that is shown lies from the truth, for every model on real tables.

FOLDWISE_REAL_FILES=folder python -m benchmarks.time_left [--model NAME]... [--longest SECONDS] [FILE]...
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core import InputError
from core.data.dataset import Dataset
from core.data.problem import build_problem
from core.data.reading.read import read_table
from core.data.spec import Spec
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.learning.models import models_for
from core.learning.recipe import Recipe
from core.running.jobs import Job
from core.running.runner import warm_workers

from .growth import wait_for_workers

MOST_FACTOR = 2
_LOOK_SECONDS = 0.25
_LAST_SECONDS = 1.0  # nothing under a second is shown


def shown_over_true(evaluation: Evaluation) -> tuple[float, np.ndarray]:
    """The run's seconds, and the ratio at each look after its first tenth."""
    job = Job("", evaluation.run)
    looks = []
    while not job.wait(_LOOK_SECONDS):
        looks.append((job.elapsed, job.seconds_left))
    judged = [(at, shown) for at, shown in looks if shown and job.elapsed / 10 <= at <= job.elapsed - _LAST_SECONDS]
    return job.elapsed, np.array([max(shown, 1) / (job.elapsed - at) for at, shown in judged])


def comparisons(folder: Path, files: list[str], models: list[str]) -> Iterator[tuple[str, Evaluation]]:
    for entry in json.loads((folder / "manifest.json").read_text()):
        if files and entry["name"] not in files:
            continue
        frame = read_table(folder / entry["name"]).frame
        target = entry["target"] if isinstance(entry["target"], str) else frame.columns[entry["target"]]
        problem = build_problem(frame, Spec(target))
        for model in models_for(problem.task):
            try:
                evaluation = Evaluation.ask(Dataset.without_table(problem), Candidate(Recipe(model)))
                evaluation.cost()
            except InputError:
                continue
            if not models or model in models:
                yield f"{entry['name']} | {model}", evaluation


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--longest", type=float, default=np.inf, help="skip runs guessed to take more seconds")
    options = parser.parse_args()
    print("| Table | Model | Seconds | Lowest | Highest | Looks within 2× |\n|---|---|---|---|---|---|")
    misses = 0
    with warm_workers():
        wait_for_workers()
        for name, evaluation in comparisons(Path(os.environ["FOLDWISE_REAL_FILES"]), options.files, options.model):
            if evaluation.cost().waiting_seconds > options.longest:
                continue
            seconds, ratios = shown_over_true(evaluation)
            if len(ratios):
                within = np.mean(np.abs(np.log(ratios)) <= np.log(MOST_FACTOR))
                print(
                    f"| {name} | {seconds:.0f} | {ratios.min():.2f} | {ratios.max():.2f} | {within:.0%} |", flush=True
                )
                misses += within < 1
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
