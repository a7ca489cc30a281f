"""Rerun holdout, k-fold and the bootstrap under new seeds, to show how far each moves.

Shuffling again never changes the number to report.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...data.dataset import Dataset
from ...data.problem import Problem
from ...inference import splitting
from ...inference.methods import METHODS, TRIO
from ...inference.scorer import Scorer
from ...notices import in_words
from ...predictions.metrics import Metric
from ...resampling.order import order_of
from ...resampling.plan import unit_noun
from ...running.runner import Runner
from ..experiment import Experiment
from .assessment import assess
from .evaluation import Evaluation, EvaluationDesign

MANY = 20
MOST_GHOSTS = 100
_SAMPLE_SIZES = (30, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000, 100_000, 500_000)

Ghost = dict[tuple[str, str], float]  # a score, by method and metric


def sample_sizes(problem: Problem) -> list[int]:
    """Return the sample sizes on offer, counted in units. The last size is all the units."""
    return [size for size in _SAMPLE_SIZES if size < problem.unit_count] + [problem.unit_count]


def _sample(problem: Problem, size: int, seed: int) -> Problem:
    """Take `size` units: the latest in time order, or else random ones with the classes in proportion.

    A larger sample contains every smaller one.
    """
    turns = order_of(problem).unit_turns(problem, seed)
    return problem.subset(np.flatnonzero(np.isin(problem.units, turns.argsort(kind="stable")[:size])))


def why_it_cannot_shuffle(evaluation: Evaluation) -> str:
    """Explain why an evaluation cannot be shuffled again.

    The text is empty if a new seed would give new splits, and the model is there to be fitted on them.
    """
    if not evaluation.candidate.recipe.can_be_fitted:
        return "Shuffling needs the model, which the workspace file does not hold."
    if not order_of(evaluation.experiment.rows).is_exchangeable:
        return "Rows in time order are never shuffled."
    return "" if evaluation.experiment.design.settings.shuffle else "Shuffling is switched off, under **Splits**."


def _ghost_of(evaluation: Evaluation) -> Ghost:
    """Return a draw's scores by method and on every metric, so that its predictions need not be kept."""
    experiment = evaluation.experiment
    ghost = {}
    for method in filter(
        assess(evaluation).has_run, (METHODS[name] for name in TRIO if name in experiment.design.methods)
    ):
        run = evaluation.runs[evaluation.plans_of(method)[0].key]
        for name in experiment.metrics:
            scorer = Scorer(experiment.rows, experiment.metric_or_own(name))
            scores = run.scores(scorer.problem, scorer.metric)
            is_folds = method.name == "kfold"
            ghost[method.name, name] = (
                splitting.centre_of(scorer, run, scores)[0]
                if is_folds
                else splitting.mean_over_splits(scorer, run, scores)
            )
    return ghost


@dataclass(frozen=True, eq=False)
class Shuffles:
    """A series of shuffles holds the latest draw in full, and only the scores (the ghosts) of those before it."""

    base: Evaluation  # the result on the page
    size: int  # the units in use
    latest: Evaluation
    ghosts: tuple[Ghost, ...] = ()

    @classmethod
    def of(cls, base: Evaluation) -> Self:
        """Start a series of shuffles in which the evaluation itself is the latest draw."""
        return cls(base, base.experiment.rows.unit_count, base)

    @property
    def is_sample(self) -> bool:
        """Say whether only some of the rows are in use."""
        return self.size < self.base.experiment.rows.unit_count

    def _ask(self, rows: Problem, seed: int) -> Evaluation:
        experiment = self.base.experiment
        experiment.recipes[0].check(rows)
        settings = experiment.design.settings
        settings = replace(settings, k=min(settings.folds(rows), rows.unit_count))
        methods = tuple(name for name in TRIO if name in experiment.design.methods) or TRIO
        design = EvaluationDesign(methods, settings, every_metric=True)
        dataset = Dataset.without_table(rows, experiment.dataset.source.name)  # for a downloaded chart's heading
        return Evaluation(Experiment(dataset, experiment.candidates, design, seed, experiment.metric))

    def resized(self, size: int, runner: Runner) -> Iterator[Self]:
        """Yield a fresh series on `size` units.

        The ghosts are dropped, since scores at another size are not comparable.
        """
        experiment = self.base.experiment
        if size >= experiment.rows.unit_count:
            yield self.of(self.base)
            return
        asked = self._ask(_sample(experiment.rows, size, experiment.seed), experiment.seed)
        yield replace(self, size=size, latest=asked.completed(runner), ghosts=())

    def again(self, times: int, runner: Runner) -> Iterator[Self]:
        """Shuffle `times` more times, and yield a copy after each.

        The seeds count up from the evaluation's, so a rehearsal gives the lecture's numbers.
        """
        shuffles = self
        rows = self.latest.experiment.rows
        cost = self._ask(rows, 0).cost()
        runner.expect((times - 1) * cost.fits, (times - 1) * cost.seconds)
        for turn in range(times):
            if turn:
                runner.expect(-cost.fits, -cost.seconds)  # each run announces itself
            latest = self._ask(rows, (shuffles.latest.experiment.seed + 1) % 2**32).completed(runner)
            ghosts = (*shuffles.ghosts[1 - MOST_GHOSTS :], _ghost_of(shuffles.latest))
            shuffles = replace(shuffles, latest=latest, ghosts=ghosts)
            yield shuffles

    def earlier_scores(self, method: str, metric: Metric) -> np.ndarray:
        """Return a method's scores in the earlier draws, oldest first, without those that are undefined."""
        return splitting.known(
            np.array([ghost.get((method, metric.name), np.nan) for ghost in self.ghosts], dtype=float)
        )

    def sentence(self, latest_scores: dict[str, float], metric: Metric) -> str:
        """Say in Markdown how far each method's estimate has moved. `latest_scores` is keyed by method."""
        rows = f"{self.size:,} of {self.base.experiment.rows.unit_count:,} {unit_noun(self.base.experiment.rows)}"
        moves: list[str] = []
        for name, latest in latest_scores.items():
            scores = splitting.known(np.r_[self.earlier_scores(name, metric), latest])
            if len(scores) > 1:
                distance = metric.format(np.ptp(scores), signed=True).removeprefix("+")
                family = METHODS[name].on(self.base.experiment.rows).family.lower()
                moves.append(
                    f"{family} **{distance.removesuffix(' points')}**" if moves else f"{family} moved **{distance}**"
                )
        if not moves:
            return f"The three columns now use only {rows}." if self.is_sample else ""
        return f"Over {len(self.ghosts) + 1} shuffles{f' of {rows}' if self.is_sample else ''}, {in_words(moves)}."
