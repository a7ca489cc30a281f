"""Run tasks somewhere, count progress, and stop on request."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Task:
    """Stands for `function(shared, *args)`. The function is pure and lives at the top level of a `core` module."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    fits: int
    seconds: float  # a rough guess, the same on every machine


@dataclass(frozen=True)
class Failed:
    """In place of a result: the task hung, ran out of memory, or killed its worker again and again."""

    reason: str


class Runner:
    """One job's way to the workers. With `workers=False` every task runs in the calling thread."""

    def __init__(self, workers: bool = True) -> None:
        self.workers = workers
        self.cancelled = threading.Event()
        self.fits_expected = self.fits_done = 0
        self.seconds_expected = self.seconds_done = 0.0
        self.place: int | None = None

    def expect(self, fits: int, seconds: float) -> None:
        """Announce work that later calls of `map` will bring."""
        self.fits_expected += fits
        self.seconds_expected += seconds

    def count(self, fits: int, seconds: float) -> None:
        """Announced work is done, or turned out not to be needed."""
        self.fits_done += fits
        self.seconds_done += seconds

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def map(self, shared: Any, tasks: Iterable[Task]) -> Iterator[tuple[int, Any]]:
        """Yield (position of the task, its result or Failed) as tasks finish. Tasks are drawn only as needed."""
        for position, task in enumerate(tasks):
            self.check()
            result = task.function(shared, *task.args)
            self.count(task.fits, task.seconds)
            yield position, result
