"""Run a result while its caller waits: say what it will cost, show how far it is, and stop on Ctrl-C."""

import sys
from functools import partial
from typing import Any

from tqdm import tqdm

from ..experiments.experiment_result import ExperimentResult
from ..experiments.result import Status
from ..experiments.timing import reading_seconds
from ..learning.shortcuts.compiler_turns import COMPILING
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


def seconds_to_announce(asked: ExperimentResult[Any], job: Job[Any]) -> float | None:
    """Return how long the job will still take, or None until its first fits have shown that."""
    runner = job.runner
    if not asked.cost_is_known:
        left = job.seconds_left if len(runner.paces) > 1 else None
    elif runner.pace.cold_seconds > LONG_SECONDS:  # the first fits are too slow to wait for
        left = job.guessed_seconds_left
    else:
        left = job.seconds_left if runner.pace.is_steady and not runner.is_examining else None
    return left and left + asked.remembered("reading seconds", partial(reading_seconds, asked))


def _tell_above(bar: tqdm, job: Job[Any], line: str) -> None:
    if job.elapsed > _QUIET_SECONDS:
        bar.clear()
    tell(line)


def _follow(asked: ExperimentResult[Any], job: Job[Any], hint: str) -> None:
    """Announce a long job and draw its progress, on standard error. Only a terminal or a notebook gets the bar."""
    has_bar = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
    is_announced = has_bar and not hint  # the bar says as much
    bar = tqdm(desc=job.label, total=1, bar_format=_LAYOUT, leave=False, disable=not has_bar, delay=_QUIET_SECONDS)
    has_named_compiler = False
    with bar:
        while True:
            is_compiling = job.runner.awaits_compiler()
            if is_compiling and not has_named_compiler:
                _tell_above(bar, job, COMPILING)
                has_named_compiler = True
            seconds = None if is_announced or is_compiling else seconds_to_announce(asked, job)
            if seconds and seconds > LONG_SECONDS:
                _tell_above(
                    bar, job, f"{job.label}: {job.runner.fits_expected:,} fits, about {duration(seconds)}.{hint}"
                )
                is_announced = True
            if job.wait(_REDRAW_SECONDS):
                return
            bar.set_postfix_str(job.fits_done if is_compiling else _status(job), refresh=False)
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
