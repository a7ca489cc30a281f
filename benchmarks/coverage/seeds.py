"""Measure how far the number to report moves with the seed, as a share of its interval's half-width.

python -m benchmarks.coverage.seeds
"""

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.data.problem import Problem
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.inference.methods import RECOMMENDED
from core.running.runner import Runner, Task
from core.studies.populations import take_sample

from .cells import ends_of
from .situations import SITUATIONS, Situation

_SAMPLES = 6
_SEEDS = 8
_FEWEST_ROWS = 500  # from here on, 25 random splits are the rival


def _moved(population: Problem, situation: Situation, index: int) -> list[float]:
    """Return the variance between seeds over the squared half-width, for the headline and for 25 random splits."""
    recipe = situation.recipe(index)
    dataset = Dataset.without_table(take_sample(population, recipe, situation.size, 0, index).problem)
    found = []
    for seed in range(_SEEDS):
        evaluation = Evaluation.ask(dataset, Candidate(recipe), [RECOMMENDED, "corrected-t"], seed=seed)
        assessment = assess(evaluation.completed())
        estimates = filter(None, [assessment.recommended, *assessment.estimates])
        found.append([(each.score, np.ptp(ends_of(each)) / 2) for each in estimates])
    scores, half_widths = np.transpose(found, (2, 0, 1))
    return list(scores.var(axis=0, ddof=1) / half_widths.mean(axis=0) ** 2)


def main() -> None:
    lines = {}
    for situation in SITUATIONS:
        is_wanted = situation.command == "evaluate" and situation.size >= _FEWEST_ROWS
        if is_wanted and (population := situation.problem(0)) is not None:
            tasks = [Task(_moved, (situation, index), 1, 1.0) for index in range(_SAMPLES)]
            lines[situation.name] = np.mean([moved for _, moved in Runner().map(population, tasks)], axis=0) ** 0.5
    print(pd.DataFrame.from_dict(lines, orient="index", columns=[RECOMMENDED, "corrected-t"]).round(3).to_string())


if __name__ == "__main__":
    main()
