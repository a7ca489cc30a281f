"""Forecast how long a run will take on this machine, by timing a few of its fits.

Only the time that is shown depends on this. What runs is chosen by formulas, which are the same everywhere.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import ceil
from statistics import median_low
from typing import Any, NamedTuple

from ..data.problem import Problem
from ..learning.shortcuts.compiler_turns import await_turn
from ..resampling.holdouts import holdouts
from ..running.fits import Cache, Cost, Request, run_all
from ..running.jobs import Job, jobs_running
from ..running.runner import Runner
from .evaluate.evaluation import Evaluation
from .experiment_result import ExperimentResult
from .result import Result

_WORTH_TIMING = 1.0  # guessed seconds of a run, on one core
_TIMED_SECONDS = 0.4  # guessed, of the fits that are timed
_WORTH_REPEATING = 1.0  # seconds of a batch
_SHARE_OF_THE_LARGEST = 0.25  # a smaller request is not timed
_TYPICAL_SPLITS = 100
_SECONDS_TO_READ_A_PREDICTION = 3e-7  # for scores and intervals


class Forecast(NamedTuple):
    """A forecast gives the fits of a run, and the seconds that its user will wait."""

    fits: int
    seconds: float


def reading_seconds(asked: Result) -> float:
    """Guess the seconds that scores and intervals take after the fits. Only an evaluation has enough to matter."""
    if not isinstance(asked, Evaluation):
        return 0.0
    return _SECONDS_TO_READ_A_PREDICTION * sum(each.predictions(asked.experiment.rows) for each in asked.requests())


def _forecast(asked: Result, cost: Cost, slowness: float = 1.0) -> Forecast:
    return Forecast(cost.fits, slowness * cost.waiting_seconds + reading_seconds(asked))


def _typical_requests(asked: ExperimentResult[Any]) -> list[Request]:
    """Return requests like those that take most of the run's time: an evaluation's largest, or one for each model."""
    rows = asked.experiment.rows
    if isinstance(asked, Evaluation):
        requests = asked.requests()
        least = _SHARE_OF_THE_LARGEST * max(request.seconds(rows) for request in requests)
        return [request for request in requests if request.seconds(rows) >= least]
    return [Request(each, holdouts(rows, 0.1, _TYPICAL_SPLITS, each.seed)) for each in asked.experiment.recipes]


def _fit_seconds(rows: Problem, requests: list[Request], count: int, runner: Runner) -> list[float]:
    """Run each request's first `count` splits, and return the seconds of one.

    A worker's first fits also load code, so quick ones are timed again.
    """
    firsts = [replace(each, plan=replace(each.plan, count=min(count, each.plan.count))) for each in requests]
    timed = [run.blocks for run in run_all(rows, firsts, runner)]
    if max(min(block.seconds for block in blocks) for blocks in timed) < _WORTH_REPEATING:
        timed = [blocks + run.blocks for blocks, run in zip(timed, run_all(rows, firsts, runner))]
    return [median_low(block.seconds / len(block.sizes) for block in blocks) for blocks in timed]


def _slowness(asked: ExperimentResult[Any], runner: Runner) -> float:
    """Return the seconds that the models' fits take here, over those that the formulas guess."""
    rows = asked.experiment.rows
    requests = _typical_requests(asked)
    count = ceil(_TIMED_SECONDS / sum(request.fit_seconds(rows) for request in requests)) if asked.cost_is_known else 1
    seconds = _fit_seconds(rows, requests, count, runner)
    taken = sum(request.plan.count * each for request, each in zip(requests, seconds))
    return taken / sum(request.seconds(rows) for request in requests)


def timed_forecast(asked: ExperimentResult[Any], cache: Cache, runner: Runner) -> Iterator[Forecast]:
    """Yield the forecast from timed fits.

    The doubts are measured first, since a verdict can change the methods. Their fits stay in `cache`, so the run
    does not wait for them again. An own model may be too slow for that.
    """
    if asked.cost_is_known:
        asked = asked.examined(runner, cache)
    slowness = _slowness(asked, runner)
    if runner.awaits_compiler():  # so those fits were scikit-learn's, which are slower
        await_turn()
        slowness = _slowness(asked, runner)
    yield _forecast(asked, asked.cost(), slowness)


class _Timing(Job[Forecast]):
    thread_name = "foldwise-timing"  # nobody waits for it, so it does not make the server count as busy


class Forecaster:
    """A forecaster keeps the forecast for one Run button, and times its fits in the background."""

    def __init__(self) -> None:
        self._question: object = None
        self._untimed: ExperimentResult[Any] | None = None
        self._guess = Forecast(0, 0.0)
        self._job: _Timing | None = None

    def consider(self, asked: Result, cost: Cost) -> None:
        """Take up the run that the button would start, unless it is the same work as before. Nothing is fitted yet."""
        question: list[object] = [cost]
        untimed = None
        if isinstance(asked, ExperimentResult) and (cost.seconds >= _WORTH_TIMING or not asked.cost_is_known):
            untimed, rows = asked, asked.experiment.rows
            question += [rows.fingerprint, rows.spec, *(recipe.key for recipe in asked.experiment.recipes)]
        if question != self._question:
            self.stop()
            self._question, self._untimed, self._job, self._guess = question, untimed, None, _forecast(asked, cost)

    @property
    def forecast(self) -> Forecast:
        """Return the timed forecast or, until there is one, that of the formulas."""
        return (self._job and self._job.result) or self._guess

    @property
    def is_settled(self) -> bool:
        """Say whether the forecast is as good as it will get for now.

        While any run needs the workers, the formulas must do for the models that they know.
        """
        if self._job:
            return not self._job.running
        return self._untimed is None or (self._untimed.cost_is_known and jobs_running() > 0)

    def start(self, cache: Cache) -> None:
        """Start timing, if that is called for and has not begun."""
        if self._untimed and not (self._job or self.is_settled):
            self._job = _Timing("Timing", partial(timed_forecast, self._untimed, cache))

    def stop(self) -> None:
        """Give up any timing that is under way."""
        if self._job and self._job.running:
            self._job.cancel()
            self._job = None

    def give_way(self) -> None:
        """Leave the workers to a run that has started. Only an own model, which has no formula, is still timed."""
        if self._untimed and self._untimed.cost_is_known:
            self.stop()
            self._untimed = None
