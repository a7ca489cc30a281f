"""Measure how fast a job goes by the clock, against the guess at its work."""

import time
from bisect import bisect_right
from typing import NamedTuple

_FEWEST_SECONDS = 0.2  # to judge a pace by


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

    def note(self, done: float) -> None:
        """Record how much work is done by now."""
        self._marks.append(_Mark(time.monotonic(), done))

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
