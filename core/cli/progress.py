"""Run a job from the terminal: say what it will cost, show how far it is, and stop on Ctrl-C."""

import sys
from typing import Any

from tqdm import tqdm

from ..experiments.result import SomeResult, Status
from ..running.jobs import Job, duration

LONG_SECONDS = 10
_REDRAW_SECONDS = 0.2
_QUIET_SECONDS = 0.5  # a job this quick needs no bar


def _status(job: Job[Any]) -> str:
    left = job.seconds_left
    return job.fits_done + (f", about {duration(left)} left" if left else "")


def watch(asked: SomeResult) -> SomeResult:
    """The result, complete or as far as it came. Everything goes to standard error; the bar only to a terminal."""
    label = asked.activity
    cost = asked.cost()
    if cost.waiting_seconds > LONG_SECONDS:
        print(f"{label}: {cost.describe()}. Ctrl-C stops, and prints what has finished.", file=sys.stderr)
    layout = "{desc} {percentage:3.0f}%|{bar}|{postfix}"
    job = Job(label, asked.run)
    try:
        with tqdm(desc=label, total=1, bar_format=layout, leave=False, disable=None, delay=_QUIET_SECONDS) as bar:
            while not job.wait(_REDRAW_SECONDS):
                bar.set_postfix_str(_status(job), refresh=False)
                bar.miniters = 0  # redraw even while a slow fit brings no progress
                bar.update(job.fraction - bar.n)
    except KeyboardInterrupt:
        job.cancel()
        job.wait()
    if job.exception:
        raise job.exception
    result = job.result or asked
    if result.status is not Status.COMPLETE and not result.has_numbers:
        raise KeyboardInterrupt
    return result
