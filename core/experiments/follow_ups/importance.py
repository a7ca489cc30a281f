"""Measure how much worse held-out rows are predicted once a column is shuffled.

This is permutation importance (Breiman 2001).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ...data.checks.association import related_pairs
from ...inference.scorer import Scorer
from ...learning.recipe import shared_for
from ...notices import InputError, Notice, counted, in_words, quoted
from ...predictions.metrics import Metric, metric_named
from ...resampling.plan import Plan, Split
from ...running.fits import Cache, Cost
from ...running.runner import Failed, Runner, Task
from ...running.shuffling import SHUFFLES, losses_from_shuffling
from ..experiment import Candidate, NoDesign
from ..experiment_result import ExperimentResult
from .folds import follow_up_folds

_MOST_HELD_OUT = 2_000  # in a fold
_SECONDS_FOR_A_COLUMN = 0.02
_NAMED_PAIRS = 3


@dataclass(frozen=True, eq=False)
class Importance(ExperimentResult[NoDesign]):
    """This result holds the importance of each of the table's own columns.

    A column of labels therefore counts once, however many columns it is encoded into.
    """

    kind = "importance"
    activity = "Shuffling the columns"

    losses: dict[str, np.ndarray] = field(default_factory=dict)  # by metric: columns × the shuffles of all folds

    @classmethod
    def ask(cls, origin: ExperimentResult[Any], candidate: Candidate) -> Self:
        """Set up the shuffles on the rows on which `origin` scored the model."""
        return cls(origin.experiment.follow_up(origin, [candidate], NoDesign()))

    @property
    def columns(self) -> tuple[str, ...]:
        """Name all the columns that the model is given."""
        recipe = self.experiment.recipes[0]
        problem = self.experiment.problem
        return problem.given_names if recipe.takes_raw_columns else problem.features

    @cached_property
    def plan(self) -> Plan:
        """Return the folds. Each is shuffled under a fit that never saw it."""
        return follow_up_folds(self.experiment)

    def cost(self) -> Cost:
        """Return the cost of one fit for each fold, and of predicting with each column shuffled."""
        recipe = self.experiment.recipes[0]
        recipe.check(self.experiment.rows)
        seconds = recipe.seconds(self.experiment.rows) + _SECONDS_FOR_A_COLUMN * len(self.columns)
        return Cost(self.plan.count, self.plan.count * seconds)

    def _task(self, index: int, metrics: list[str], seconds: float) -> Task:
        train, test = self.plan.split(index)
        seed = (self.experiment.seed, index)
        some = np.sort(np.random.default_rng(seed).permutation(test)[:_MOST_HELD_OUT])
        recipe = self.experiment.recipes[0]
        arguments = (recipe, Split(train, some), self.columns, metrics, seed)
        return Task(losses_from_shuffling, arguments, 1, seconds, recipe.cost_is_known)

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Shuffle in every fold and yield the result in one step, scored on each metric that has a better direction."""
        experiment = self.experiment
        cost = self.cost()
        runner.expect(*cost)
        metrics = [
            name for name in dict.fromkeys([*experiment.metrics, experiment.metric]) if metric_named(name).ideal is None
        ]
        tasks = (self._task(index, metrics, cost.seconds / cost.fits) for index in range(cost.fits))
        by_fold = dict(runner.map(shared_for(experiment.rows, experiment.recipes), tasks))
        if failed := [each for each in by_fold.values() if isinstance(each, Failed)]:
            raise InputError(f"A fit failed: {quoted(failed[0].reason)} Choose another model.")
        losses = np.concatenate([by_fold[index] for index in range(cost.fits)], axis=2)
        yield replace(self, losses=dict(zip(metrics, losses)))

    @property
    def has_numbers(self) -> bool:
        """Say whether the columns have been shuffled."""
        return bool(self.losses)

    def ranking(self, metric: Metric) -> pd.DataFrame:
        """Tabulate each column's mean loss and its sd, the largest loss first. Refuse a metric that cannot tell."""
        metric.require_direction("show which columns matter")
        if metric.name not in self.losses:
            raise InputError(f"The shuffles were not scored on {metric.label}. Choose another metric.")
        losses = pd.DataFrame(self.losses[metric.name], index=list(self.columns))
        if losses.isna().all(axis=None):
            raise InputError(f"{metric.label} is undefined in every fold: {metric.undefined}. Choose another metric.")
        table = pd.DataFrame({"mean": losses.mean(axis=1), "sd": losses.std(axis=1)})
        return table.sort_values("mean", ascending=False, kind="stable")

    def verdict(self, metric: Metric) -> str:
        """Say in Markdown which column the model leans on most, or that none stands out."""
        ranking = self.ranking(metric)
        first = ranking.iloc[0]
        if not first["mean"] > first["sd"]:
            return "**No single column stands out** from the spread of the shuffles."
        loss = metric.format(first["mean"], signed=True).removeprefix("+")
        title = Scorer(self.experiment.rows, metric).title
        return f"**The model leans most on {quoted(ranking.index[0])}:** shuffling it costs {loss} of {title}."

    def method_note(self) -> str:
        """Explain how the bars were made, and what they do not say."""
        return (
            f"Each column was shuffled {SHUFFLES} times among the held-out rows of each of {self.plan.count} folds. "
            "Whiskers are one sd of those shuffles: a spread, not an interval. This shows what the model uses, not "
            "what causes the target."
        )

    @cached_property
    def notices(self) -> list[Notice]:
        """Return a notice that names the correlated columns, which share their importance, if there are any."""
        if not (pairs := related_pairs(self.experiment.rows)):
            return []
        named = [f"{quoted(first)} with {quoted(second)}" for first, second in pairs[:_NAMED_PAIRS]]
        if more := len(pairs) - len(named):
            named.append(counted(more, "more pair"))
        message = (
            f"Correlated columns share their importance, so either can look useless while the other stands in for "
            f"it: {in_words(named)}. Judge each pair together."
        )
        return [Notice("correlated", message, serious=True)]
