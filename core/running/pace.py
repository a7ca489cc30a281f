"""Measure how fast a job goes by the clock, against the guess at its work."""

import time
from bisect import bisect_right
from math import inf
from typing import NamedTuple

_FEWEST_SECONDS = 0.2  # to judge a pace by
_STEADY_SECONDS = 2.0


class _Mark(NamedTuple):
    at: float
    done: float  # guessed seconds of work


class Pace:
    """A job's pace is judged on the later half of its time so far.

    That forgets a slow start, and follows a change of load.
    """

    def __init__(self) -> None:
        self.start(0.0)

    def start(self, done: float) -> None:
        """Start measuring now, with this much work already done."""
        self._marks = [_Mark(time.monotonic(), done)]
        self._warm_since = inf

    def note(self, done: float, is_warm: bool) -> None:
        """Record how much work is done by now, and whether the workers, if there are any, have started."""
        self._marks.append(_Mark(time.monotonic(), done))
        if is_warm:
            self._warm_since = min(self._warm_since, self._marks[-1].at)

    @property
    def cold_seconds(self) -> float:
        """Return how long the job has waited for its workers' first answer, or 0 once that has come."""
        return time.monotonic() - self._marks[0].at if self._warm_since == inf else 0.0

    @property
    def is_steady(self) -> bool:
        """Tell whether the job has run long enough for its pace to say nothing of its start."""
        marks = self._marks
        return marks[-1].at - self._warm_since >= max(self._warm_since - marks[0].at, _STEADY_SECONDS)

    def seconds_for(self, work: float) -> float | None:
        """Guess the seconds until this much more work is done, or return None while there is nothing to go by."""
        marks = self._marks
        last = marks[-1]
        middle = (marks[0].at + last.at) / 2
        first = marks[bisect_right(marks, middle, key=lambda mark: mark.at) - 1]
        if last.at - marks[0].at < _FEWEST_SECONDS or last.done <= first.done:
            return None
        seconds = work * (last.at - first.at) / (last.done - first.done)
        # The next tasks are under way, but one that is late may be later still.
        return max(seconds - (time.monotonic() - last.at), seconds / 2)
