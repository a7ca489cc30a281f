"""A result is what came of an experiment. It starts empty, and running it yields ever more complete copies."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

from ..running.fits import Cache, Cost
from ..running.runner import Runner

Reading = TypeVar("Reading")


class Status(StrEnum):
    """A status says how a run ended, or that it has not."""

    UNFINISHED = "unfinished"
    COMPLETE = "complete"
    CANCELLED = "cancelled"
    FAILED = "failed"


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(ABC):
    """A result is anything that is run, and then kept in a workspace's history."""

    kind: ClassVar[str]  # what a user calls it
    activity: ClassVar[str]  # and what the progress bar does

    status: Status = Status.UNFINISHED
    error: str = ""  # why it failed
    number: int = 0  # among its kind in a workspace, from 1
    computed_with: str = ""  # the versions of the libraries, if it was reopened under others

    @abstractmethod
    def cost(self) -> Cost:
        """Return the fits and the seconds that a run takes. Refuse what cannot run."""

    @abstractmethod
    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Announce the work to the runner, and yield a copy each time that some of it is done."""

    @property
    @abstractmethod
    def has_numbers(self) -> bool:
        """Say whether any part of the result can be shown."""

    @property
    def has_answer(self) -> bool:
        """Say whether the run came far enough to answer its question."""
        return self.has_numbers

    @property
    def title(self) -> str:
        """Return the result's kind and number, as in "Search 2"."""
        return f"{self.kind.capitalize()} {self.number}"

    @cached_property
    def _readings(self) -> dict[Hashable, Any]:
        return {}

    def remembered(self, key: Hashable, read: Callable[[], Reading]) -> Reading:
        """Return what `read` makes of this result, worked out once for each key. It is freed with the result."""
        if key not in self._readings:
            self._readings[key] = read()
        reading: Reading = self._readings[key]
        return reading

    def examined(self, runner: Runner, cache: Cache | None) -> Self:
        """Return what is to be run once the doubts about its data have been measured. By default, nothing changes."""
        return self

    def run(self, runner: Runner, cache: Cache | None = None) -> Iterator[Self]:
        """Measure any doubts, yield a copy after each step, and then yield the complete result."""
        latest = examined = self.examined(runner, cache)
        for latest in examined.steps(runner, cache):
            yield latest
        yield replace(latest, status=Status.COMPLETE)

    def completed(self, runner: Runner | None = None) -> Self:
        """Run to the end and return the complete result. With no runner, the work is done in this thread."""
        return deque(self.run(runner or Runner(workers=False)), maxlen=1).pop()


SomeResult = TypeVar("SomeResult", bound=Result)
