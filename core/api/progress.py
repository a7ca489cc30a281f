"""Run a result while its caller waits: say what it will cost, show how far it is, and stop on Ctrl-C."""

import sys
from typing import Any

from tqdm import tqdm

from ..experiments.experiment_result import ExperimentResult
from ..experiments.result import Status
from ..printing import tell
from ..running.jobs import Job, duration
from ..workspace.history import OnATable

LONG_SECONDS = 10
_REDRAW_SECONDS = 0.2
_QUIET_SECONDS = 1.0  # a job this quick needs no bar
_LAYOUT = "{desc} {percentage:3.0f}%|{bar}|{postfix}"


def _status(job: Job[Any]) -> str:
    left = job.seconds_left
    return job.fits_done + (f", about {duration(left)} left" if left else "")


def _expected_seconds(asked: ExperimentResult[Any], job: Job[Any], guess: float) -> float | None:
    """Return how long the job should take. An own estimator's cost is unknown until its first fits have been timed."""
    if all(recipe.cost_is_known for recipe in asked.experiment.recipes):
        return guess
    return job.seconds_left if len(job.runner.paces) > 1 else None


def _follow(asked: ExperimentResult[Any], job: Job[Any], hint: str) -> None:
    """Announce a long job and draw its progress, on standard error. Only a terminal or a notebook gets the bar."""
    cost = asked.cost()
    has_bar = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
    is_announced = has_bar and not hint  # the bar says as much
    bar = tqdm(desc=job.label, total=1, bar_format=_LAYOUT, leave=False, disable=not has_bar, delay=_QUIET_SECONDS)
    with bar:
        while True:
            seconds = _expected_seconds(asked, job, cost.waiting_seconds)
            if not is_announced and seconds and seconds > LONG_SECONDS:
                if job.elapsed > _QUIET_SECONDS:
                    bar.clear()
                tell(f"{job.label}: {cost.fits:,} fits, about {duration(seconds)}.{hint}")
                is_announced = True
            if job.wait(_REDRAW_SECONDS):
                return
            bar.set_postfix_str(_status(job), refresh=False)
            bar.miniters = 0  # redraw even while a slow fit brings no progress
            bar.update(job.fraction - bar.n)


def watch(asked: OnATable, shown: bool = True, hint: str = "") -> OnATable:
    """Run the result and return it, complete or as far as it had come at a Ctrl-C."""
    job = Job(asked.activity, asked.run)
    try:
        if shown:
            _follow(asked, job, hint)
        while not job.wait(_REDRAW_SECONDS):  # on Windows, an endless wait would not hear Ctrl-C
            continue
    except KeyboardInterrupt:
        job.cancel()
        job.wait()
    if job.exception:
        raise job.exception
    result = job.result or asked
    if result.status is not Status.COMPLETE and not result.has_numbers:
        raise KeyboardInterrupt
    return result


def finish(asked: OnATable, shown: bool) -> OnATable:
    """Run the result to its end or raise KeyboardInterrupt, since a program must never take a part for the whole."""
    result = watch(asked, shown)
    if result.status is not Status.COMPLETE:
        raise KeyboardInterrupt
    return result
