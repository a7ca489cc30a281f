"""The test set: a fifth of the rows, kept out of every search and every choice between models."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from scipy import stats

from ..data.problem import Problem
from ..inference import splitting
from ..inference.estimate import Estimate, Scorer, View
from ..learning.recipe import Recipe
from ..notices import InputError
from ..predictions.run import Run
from ..resampling.holdouts import holdouts
from ..resampling.plan import Plan, unit_noun
from ..running.fits import Request, run_all
from ..running.runner import Runner
from .comparison import metric_for, require_some_fit

TEST_SHARE = 0.2
_FEWEST_UNITS = 8

_developments: "WeakKeyDictionary[Problem, dict[int, Problem]]" = WeakKeyDictionary()


def seal(problem: Problem, seed: int) -> Plan:
    if problem.unit_count < _FEWEST_UNITS:
        raise InputError(
            f"{problem.unit_count} {unit_noun(problem)} are too few to set a test set aside; at least {_FEWEST_UNITS} "
            "are needed. Use more data, or compare methods on one model instead."
        )
    return holdouts(problem, TEST_SHARE, 1, seed)


def development(problem: Problem, seed: int) -> Problem:
    """The rows outside the test set."""
    if (rows := _developments.get(problem, {}).get(seed)) is None:
        rows = problem.subset(seal(problem, seed).split(0).train)
        _developments[problem] = {seed: rows}
    return rows


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p, from the rows that just one of two models got right."""
    return min(1.0, 2 * float(stats.binom.cdf(min(only_first, only_second), only_first + only_second, 0.5)))


@dataclass(frozen=True, eq=False)
class Opening:
    """One look at the test set: recipes refitted on all the other rows, and scored on it."""

    problem: Problem
    recipes: tuple[Recipe, ...]
    seed: int
    metric: str | None = None
    runs: tuple[Run, ...] = ()

    def run(self, runner: Runner) -> Iterator["Opening"]:
        runs = run_all(
            self.problem, [Request(recipe, seal(self.problem, self.seed)) for recipe in self.recipes], runner
        )
        for run in runs:
            require_some_fit([run])
        yield replace(self, runs=tuple(runs))

    def concerns(self, problem: Problem) -> bool:
        """Whether this was a look at the same target on the same rows."""
        return problem.spec.target == self.problem.spec.target and np.array_equal(problem.y, self.problem.y)

    def scorer(self, level: float = 0.95) -> Scorer:
        return Scorer(self.problem, metric_for(self.problem, self.recipes[0], self.metric), View(level=level))

    def estimates(self, level: float = 0.95) -> list[Estimate]:
        meaning = "the score on new rows of this one refitted model"
        return [
            replace(
                splitting.holdout(self.scorer(level), run), method="test-set", label="Test set", fits=1, meaning=meaning
            )
            for run in self.runs
        ]

    def disagreement(self, first: int, second: int) -> tuple[int, int]:
        """How many units only the first, and only the second, does better on. A group counts once."""
        losses = []
        for run in (self.runs[first], self.runs[second]):
            outcomes = run.outcomes(self.problem)
            loss = outcomes.y != outcomes.predicted if self.problem.classes else np.abs(outcomes.y - outcomes.predicted)
            losses.append(np.bincount(self.problem.units[run.rows], loss))
        return int((losses[0] < losses[1]).sum()), int((losses[1] < losses[0]).sum())


def opening_warning(count: int) -> str:
    return (
        f"The test set has been opened {count} times. If a look guided a choice, its score is now optimistic."
        if count > 1
        else ""
    )
