"""How often the recommended 95% interval covers the true score. Prints the tables of docs/coverage.md.

python -m benchmarks.coverage [--seed N] [--share 0.1] [--only TEXT]...
"""

import argparse
from dataclasses import dataclass

import numpy as np

from core.data.dataset import Dataset
from core.data.problem import Problem
from core.experiments.comparison import Comparison
from core.experiments.experiment import Candidate
from core.experiments.search import Search, SearchDesign
from core.inference import splitting
from core.inference.guards import SMALL_DATA
from core.inference.methods import METHODS, RECOMMENDED
from core.inference.scorer import View
from core.inference.splitting import mean_of
from core.learning.recipe import Recipe
from core.predictions.metrics import METRICS
from core.running.runner import Runner, Task
from core.search.settings import SearchSettings
from core.search.space import default_space
from core.studies.findings import Record, reading
from core.studies.populations import take_sample

from .situations import SITUATIONS, TUNED, Situation

SEED = 2027  # the rule was tuned on others
NOTHING = reading(None)


@dataclass(frozen=True)
class Cell:
    situation: Situation
    metric: str
    recommended: Record
    plain: Record  # the nested CV interval, as it is when asked for by name
    slow: Record  # what a model too slow for nested CV would get, on small data
    warned: np.ndarray

    @property
    def target(self) -> float:
        return 0.92 if self.metric == "accuracy" and not self.situation.trials else 0.90

    def width_ratio(self, record: Record) -> float:
        both = record.judged & self.plain.judged
        return mean_of((record.highs - record.lows)[both]) / mean_of((self.plain.highs - self.plain.lows)[both])

    def coverage(self, record: Record) -> str:
        if not record.judged.any():
            return ""
        return f"{record.coverage:.1%}" if record.coverage >= self.target else f"**{record.coverage:.1%} miss**"


def measure_sample(population: Problem, situation: Situation, seed: int, index: int) -> np.ndarray:
    """For each metric: the truth, whether the user is warned, and the readings of a cell's three records."""
    recipe, small = Recipe(situation.model, situation.params, index), situation.size < SMALL_DATA
    sample = take_sample(population, recipe, situation.size, seed, index)
    rows = []
    methods = (RECOMMENDED, "corrected-t", *["nested-cv"] * (index < situation.nested_samples))
    comparison = Comparison.ask(
        Dataset.without_table(sample.problem), Candidate(recipe), methods, seed=sample.seed
    ).completed()
    (plan,) = comparison.plans_of(METHODS["corrected-t"])
    for metric in situation.metrics:
        evaluation = comparison.read(View(metric))
        plain = next((estimate for estimate in evaluation.estimates if estimate.method == "nested-cv"), None)
        slow = (
            splitting.corrected_t(evaluation.scorer, plan, comparison.runs[plan.key], guarded=True) if small else None
        )
        warned = any(notice.code == "coverage" for notice in evaluation.notices)
        truth = evaluation.metric.score(sample.truth)
        rows.append([truth, warned, *reading(evaluation.recommended), *reading(plain), *reading(slow)])
    return np.array(rows)


def measure_search(population: Problem, situation: Situation, seed: int, index: int) -> np.ndarray:
    """As `measure_sample`. The truth is that of the winner, refitted on the rows that the search saw."""
    recipe, (metric,) = Recipe(situation.model, situation.params, index), situation.metrics
    sample = take_sample(population, recipe, situation.size, seed, index)
    space = default_space(recipe.model, population.task)
    design = SearchDesign(space, SearchSettings(trials=situation.trials))
    search = Search.ask(
        Dataset.without_table(sample.problem), recipe, design, sample.seed, metric, sealing=False
    ).completed()
    winner = take_sample(population, search.recipe_for(search.ranked[0].params), situation.size, seed, index)
    best = (search.ranked[0].score, *NOTHING[1:])
    return np.array(
        [[METRICS[metric].score(winner.truth), False, *reading(search.honest_estimates()[0]), *best, *NOTHING]]
    )


def measure(situation: Situation, seed: int, share: float, runner: Runner) -> list[Cell]:
    if (population := situation.problem(seed)) is None:
        return []
    function = measure_search if situation.trials else measure_sample
    tasks = [
        Task(function, (situation, seed, index), 1, 0.5) for index in range(max(round(share * situation.samples), 2))
    ]
    done = dict(runner.map(population, tasks))
    cells = []
    for metric, values in zip(situation.metrics, np.stack([done[index] for index in sorted(done)], axis=1)):
        recommended, plain, slow = (Record("", "", values[:, 0], part) for part in np.split(values[:, 2:], 3, axis=1))
        cells.append(Cell(situation, metric, recommended, plain, slow, values[:, 1] > 0))
    return cells


def _shown(value: float, form: str) -> str:
    return format(value, form) if np.isfinite(value) else ""


def _line(cell: Cell) -> str:
    situation, metric, record = cell.situation, METRICS[cell.metric], cell.recommended
    values = [situation.population, f"{situation.size:,}", situation.model, metric.label, str(record.judged.sum())]
    values += [metric.format(mean_of(record.truths))]
    if situation.trials:
        values += [str(situation.trials), *(metric.format(mean_of(each.scores)) for each in (cell.plain, record))]
        values += [cell.coverage(record)]
    else:
        every_sample = situation.nested_samples >= situation.samples
        values += [cell.coverage(record), _shown(cell.width_ratio(record), ".2f"), f"{cell.warned.mean():.0%}"]
        values += [f"{cell.plain.coverage:.1%}" if every_sample else "", cell.coverage(cell.slow)]
    return f"| {' | '.join(values)} |"


def _summary(name: str, cells: list[Cell], records: list[Record]) -> str:
    def lowest(accuracy: bool) -> str:
        shares = [r.coverage for cell, r in zip(cells, records) if (cell.metric == "accuracy") == accuracy]
        return _shown(min(shares, default=np.nan), ".1%")

    misses = sum(record.coverage < cell.target for cell, record in zip(cells, records))
    mean = mean_of(np.array([record.coverage for record in records]))
    ratio = mean_of(np.array([cell.width_ratio(record) for cell, record in zip(cells, records)]))
    return (
        f"| {name} | {len(cells)} | {mean:.1%} | {lowest(True)} | {lowest(False)} | {misses} | {_shown(ratio, '.2f')} |"
    )


def _header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--share", type=float, default=1.0, help="run this share of the samples")
    parser.add_argument(
        "--only", action="append", help="situations whose name, such as 'housing 100 ridge', holds this"
    )
    parser.add_argument("--one-core", action="store_true", help="use no workers")
    options = parser.parse_args()

    def table(situations: tuple[Situation, ...], *columns: str) -> list[Cell]:
        _header("Population", "n", "Model", "Metric", "Samples", "Mean truth", *columns)
        cells = []
        for situation in situations:
            if any(text in situation.name for text in options.only or [""]):
                measured = measure(situation, options.seed, options.share, Runner(workers=not options.one_core))
                skipped = f"| {situation.name}: skipped, as FOLDWISE_REAL_FILES is not set |"
                print("\n".join(map(_line, measured)) or skipped, flush=True)
                cells += measured
        return cells

    cells = table(SITUATIONS, "Coverage", "Width ratio", "Warned", "Plain nested CV", "If the model were slow")
    _header("Interval", "Cells", "Mean coverage", "Lowest, accuracy", "Lowest, others", "Misses", "Mean width ratio")
    small = [cell for cell in cells if cell.slow.judged.any()]
    if cells:
        print(_summary("Recommended", cells, [cell.recommended for cell in cells]))
    if small:
        print(_summary("If the model were slow", small, [cell.slow for cell in small]))
    table(TUNED, "Trials", "Mean best score", "Mean BBC-CV", "Coverage")


if __name__ == "__main__":
    main()
