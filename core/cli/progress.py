"""Run a job from the terminal: say what it will cost, show how far it is, and stop on Ctrl-C."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from tqdm import tqdm

from ..running.fits import Cost
from ..running.jobs import Job, Outcome, duration
from ..running.runner import Runner

LONG_SECONDS = 10
_REDRAW_SECONDS = 0.2
_QUIET_SECONDS = 0.5  # a job this quick needs no bar


def _status(job: Job[Any]) -> str:
    left = job.seconds_left
    return job.fits_done + (f", about {duration(left)} left" if left else "")


def watch(label: str, cost: Cost, work: Callable[[Runner], Iterator[Outcome]]) -> Job[Outcome]:
    """The job, once it has ended or been cancelled. Everything goes to standard error; the bar only to a terminal."""
    if cost.waiting_seconds > LONG_SECONDS:
        print(f"{label}: {cost.describe()}. Ctrl-C stops, and prints what has finished.", file=sys.stderr)
    layout = "{desc} {percentage:3.0f}%|{bar}|{postfix}"
    job = Job(label, work)
    try:
        with tqdm(desc=label, total=1, bar_format=layout, leave=False, disable=None, delay=_QUIET_SECONDS) as bar:
            while not job.wait(_REDRAW_SECONDS):
                bar.set_postfix_str(_status(job), refresh=False)
                bar.miniters = 0  # redraw even while a slow fit brings no progress
                bar.update(job.fraction - bar.n)
    except KeyboardInterrupt:
        job.cancel()
        job.wait()
    return job
