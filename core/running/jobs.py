"""Run long work in a background thread, which anyone may watch or cancel."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from statistics import median_low
from typing import Any, Generic, TypeVar

from ..notices import InputError
from .runner import Cancelled, Runner
from .shared_pool import worker_count

Outcome = TypeVar("Outcome")

CANCEL_SECONDS = 1.0
_LATEST_PACES = 20
THREAD_NAME = "foldwise-job"
UNEXPECTED = "Something went wrong inside Foldwise. Your data and settings are kept; try again or change a setting."
OUT_OF_MEMORY = "Foldwise ran out of memory. Use fewer rows, columns or rounds, and try again."


def without_data(error: BaseException) -> str:
    """Return an error's kind and place for the log, without its message, which may quote a user's table."""
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"


def explained(error: BaseException) -> str:
    """Put an error in words for the user. Only an `InputError` is quoted: no other was written for them."""
    if isinstance(error, InputError):
        return str(error)
    return OUT_OF_MEMORY if isinstance(error, MemoryError) else UNEXPECTED


def duration(seconds: float) -> str:
    """Write a duration in seconds, minutes or hours, rounded as a rough guess deserves."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def jobs_running() -> int:
    """Count the jobs that are running in the whole process."""
    return sum(thread.name == THREAD_NAME for thread in threading.enumerate())


class Job(Generic[Outcome]):
    """A job starts its work at once, in a thread of its own.

    `work` yields ever more complete, immutable results, and `result` is the latest of them.
    """

    thread_name = THREAD_NAME  # by which `jobs_running` counts it

    def __init__(self, label: str, work: Callable[[Runner], Iterator[Outcome]], inputs: Any = None) -> None:
        self.label = label
        self.inputs = inputs
        self.result: Outcome | None = None
        self.state = "running"  # then done, cancelled or failed
        self.exception: Exception | None = None
        self.runner = Runner()
        self._started = time.monotonic()
        self._took: float | None = None
        self._ended = threading.Event()
        self._lock = threading.Lock()
        threading.Thread(target=self._run, args=(work,), name=self.thread_name, daemon=True).start()

    def _run(self, work: Callable[[Runner], Iterator[Outcome]]) -> None:
        state = "done"
        exception = None
        try:
            for result in work(self.runner):
                with self._lock:
                    if self.running:
                        self.result = result
                self.runner.check()
        except Cancelled:
            state = "cancelled"
        except Exception as error:
            state = "failed"
            exception = error
            if not isinstance(error, InputError | MemoryError):
                logging.getLogger("foldwise").error("A job failed: %s", without_data(error))
        self.runner.release()
        self._end(state, exception)

    def _end(self, state: str, exception: Exception | None = None) -> None:
        with self._lock:
            if self.running:
                self._took = self.elapsed
                self.exception = exception
                self.state = state
        self._ended.set()

    @property
    def error(self) -> str | None:
        """Say in words for its user why the job failed, or return None if it did not."""
        return explained(self.exception) if self.exception else None

    @property
    def fits_done(self) -> str:
        """Describe the job's progress, as in "3 of 10 fits"."""
        return f"{min(self.runner.fits_done, self.runner.fits_expected):,} of {self.runner.fits_expected:,} fits"

    @property
    def running(self) -> bool:
        """Tell whether the job is running. It stops within a second of cancelling, even if its thread is busy."""
        return self.state == "running"

    @property
    def elapsed(self) -> float:
        """Return the seconds by the clock since the job started. The count stops when it ends."""
        return time.monotonic() - self._started if self._took is None else self._took

    @property
    def fraction(self) -> float:
        """Return the progress from 0 to 1, by guessed seconds, so that a slow fit counts for more."""
        if self.state == "done":
            return 1.0
        expected = self.runner.seconds_expected
        return min(self.runner.seconds_done / expected, 1.0) if expected > 0 else 0.0

    @property
    def _work_left(self) -> float:
        return max(self.runner.seconds_expected - self.runner.seconds_done, 0.0)

    @property
    def guessed_seconds_left(self) -> float:
        """Guess the seconds until the job ends by the formulas alone."""
        return self._work_left / max(worker_count(), 1)

    @property
    def seconds_left(self) -> float | None:
        """Guess the seconds until the job ends, or return None while there is nothing to go by."""
        if not self.running:
            return 0.0
        runner = self.runner
        if not runner.seconds_expected or self.place:
            return None
        by_guess = self.guessed_seconds_left
        if paces := runner.paces[-_LATEST_PACES:]:
            return by_guess * median_low(paces)  # the lower of two, since a worker's first fit also loads code
        if (by_clock := runner.pace.seconds_for(self._work_left)) is not None:
            return by_clock
        return by_guess if runner.trusts_guess else None

    @property
    def place(self) -> int | None:
        """Return the job's place in the queue, where 1 gets the next free worker, or None if it is not waiting."""
        return self.runner.place if self.running else None

    def cancel(self) -> None:
        """Ask the job to stop, and return at once. The latest result is kept."""
        if self.running:
            self.runner.cancelled.set()
            # A step in the job's own thread cannot be interrupted, but nobody need wait for it.
            timer = threading.Timer(CANCEL_SECONDS, self._end, ("cancelled",))
            timer.daemon = True
            timer.start()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the job ends or `timeout` seconds pass, and tell whether it has ended."""
        return self._ended.wait(timeout)
