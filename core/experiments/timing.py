"""Time own estimators with a stopwatch, since no formula knows their cost. Only the time that is shown changes."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..resampling.holdouts import holdouts
from ..running.fits import Cost, Request, run_all
from ..running.runner import Runner
from .experiment import Experiment

_WORTH_REPEATING = 1.0  # seconds


def time_one_fit(rows: Problem, recipe: Recipe, runner: Runner) -> Iterator[float]:
    """Yield the seconds of one fit on nine tenths of the rows.

    A first fit also loads code, so a quick one is timed again.
    """
    request = Request(recipe, holdouts(rows, 0.1, 1, recipe.seed))
    (run,) = run_all(rows, [request], runner)
    if run.seconds < _WORTH_REPEATING:
        run = min(run, *run_all(rows, [request], runner), key=lambda each: each.seconds)
    yield run.seconds


def timed_cost(experiment: Experiment[Any], guess: Cost, timed: Mapping[str, float]) -> Cost:
    """Correct a guessed cost with `timed`, which holds one fit's seconds by recipe key.

    Every model is fitted equally often, so the mean of their times serves.
    """
    seconds = [each.seconds(experiment.rows) if each.cost_is_known else timed[each.key] for each in experiment.recipes]
    return Cost(guess.fits, guess.fits * sum(seconds) / len(seconds))
