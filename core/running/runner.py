"""Run tasks somewhere, count progress, and stop on request."""

import gc
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from queue import Empty
from typing import Any, ClassVar

from ..learning.shortcuts import compiled
from ..learning.shortcuts.compiler_turns import is_compiling
from ..learning.shortcuts.kernels import Kernel
from ..learning.template import CannotTravel
from ..predictions.replay import ScorerCannotTravel
from .cluster import ClusterLine, disconnect, scheduler_address
from .pace import Pace
from .shared_pool import has_pool, shared_pool, stop_pool, worker_count
from .tasks import SHORT_SECONDS, Failed, Line, Raised, Task
from .thread_line import ThreadLine
from .threads import one_thread

__all__ = ["Cancelled", "Failed", "Runner", "Task", "warm_workers"]

POLL_SECONDS = 0.05
SMALL_JOB_SECONDS = 1.0  # by the clock: past this, the guess that a job was small was wrong
WORTH_STARTING_SECONDS = 4.0  # workers take 2 s to start, which on two cores they win back only on more work than this
TIMES_LATER_WITH_THREADS = 5  # threads fall behind workers only by the tenth or so of a fit that is not compiled


class Cancelled(Exception):
    """This exception unwinds a job's work after someone has asked it to stop."""


@contextmanager
def warm_workers() -> Iterator[None]:
    """Keep workers and the compiled kernels ready for a server's lifetime, and its own arithmetic on one thread."""
    if not scheduler_address():
        shared_pool(for_server=True)
    compiled.warm_up(may_compile=not has_pool())  # a worker can compile without holding up the pages
    try:
        with one_thread():
            gc.freeze()  # or every full collection, which stops all visitors, would walk the loaded libraries
            yield
    finally:
        gc.unfreeze()
        stop_pool()
        disconnect()


class Runner:
    """A runner takes one job's tasks to the workers. With `workers=False` they all run in the calling thread."""

    _seconds_without_pool: ClassVar[float] = 0.0  # of all this process's jobs, so that many short ones start it too

    def __init__(self, workers: bool = True) -> None:
        self.workers = workers
        self.cancelled = threading.Event()
        self.fits_expected = self.fits_done = 0
        self.seconds_expected = self.seconds_done = 0.0
        self.place: int | None = None
        self.trusts_guess = True
        self.wants_kernel = False
        self.is_examining = False  # until the doubts have their verdicts, the work that is expected may change
        self.pace = Pace()
        self.paces: list[float] = []  # of an own estimator's tasks: the seconds taken, over those guessed
        self._seconds_here = 0.0
        self._was_served = False
        self._on_cluster: dict[str, Any] = {}

    def expect(self, fits: int, seconds: float) -> None:
        """Announce work that later calls of `map` will bring."""
        self.fits_expected += fits
        self.seconds_expected += seconds

    def count(self, fits: int, seconds: float) -> None:
        """Record that some of the announced work is done."""
        self.fits_done += fits
        self.seconds_done += seconds
        self.pace.note(self.seconds_done, is_warm=self._was_served or not has_pool())

    def spare(self, fits: int, seconds: float) -> None:
        """Record that some announced work was not needed, which says nothing of the pace of the rest."""
        self.fits_done += fits
        self.seconds_expected -= seconds

    def awaits_compiler(self) -> bool:
        """Tell whether a kernel that the job wants is being compiled. If so, its pace is measured anew from now."""
        if is_waiting := self.wants_kernel and is_compiling():
            self.pace.start(self.seconds_done)
        return is_waiting

    def check(self) -> None:
        """Raise `Cancelled` if the job was asked to stop. Long work calls this between its steps."""
        if self.cancelled.is_set():
            raise Cancelled

    def release(self) -> None:
        """Take the job's data off the cluster."""
        self._on_cluster.clear()

    def map(
        self, shared: Any, tasks: Iterable[Task], kernel: Kernel | None = None
    ) -> Generator[tuple[int, Any], None, None]:
        """Yield (position of the task, its result or Failed) as tasks finish. Tasks are drawn only as needed.

        Name a `kernel` if all the tasks spend their time in it and run no code of the user's.
        """
        numbered = enumerate(tasks)
        guessed = 0.0
        for position, task in numbered:
            self.check()
            guessed += task.seconds
            if self.workers and (line := self._line(shared, task, guessed, kernel)):
                with closing(line):
                    yield from self._through(line, shared, chain([(position, task)], numbered))
                return
            result = self._run_here(shared, task)
            self.count(task.fits, task.seconds)
            yield position, result

    def _run_here(self, shared: Any, task: Task) -> Any:
        began = time.monotonic()
        with one_thread():
            result = task(shared)
        seconds = time.monotonic() - began
        self._seconds_here += seconds
        if self.workers:
            Runner._seconds_without_pool += seconds
        return result

    def _line(self, shared: Any, task: Task, guessed: float, kernel: Kernel | None) -> Line | None:
        """Open a line to the cluster, the pool or threads, or return None while the calling thread is better."""
        if address := scheduler_address():
            return ClusterLine(address, shared, self._on_cluster)
        ahead = max(self.seconds_expected - self.seconds_done, guessed)
        is_small = ahead < SHORT_SECONDS and self._seconds_here < SMALL_JOB_SECONDS
        if is_small and (task.cost_is_known or not has_pool()):  # only in a worker can a stuck fit be stopped
            return None
        if task.cost_is_known and not has_pool():
            in_all = Runner._seconds_without_pool + ahead
            is_light = task.seconds <= SHORT_SECONDS and in_all < TIMES_LATER_WITH_THREADS * WORTH_STARTING_SECONDS
            if kernel and not kernel.fault and is_light:  # the first tasks run here, until they have loaded it
                return ThreadLine(shared, worker_count()) if kernel.module and worker_count() > 1 else None
            if in_all < WORTH_STARTING_SECONDS:
                return None
        pool = shared_pool()
        if pool is None or (not pool.pids and task.seconds <= SHORT_SECONDS):
            return None
        return pool.open(shared)

    def _through(self, line: Line, shared: Any, numbered: Iterator[tuple[int, Task]]) -> Iterator[tuple[int, Any]]:
        under_way: dict[int, Task] = {}
        try:
            while True:
                self.check()
                for position, task in islice(numbered, max(line.capacity() - len(under_way), 0)):
                    under_way[position] = task
                    line.submit(position, task)
                if not under_way:
                    return
                try:
                    position, result = line.results.get(timeout=POLL_SECONDS)
                except Empty:
                    self.place = line.place
                    if self.place and not self._was_served:  # a queue, or workers that start, say nothing of the pace
                        self.pace.start(self.seconds_done)
                    continue
                if isinstance(result, Raised) and isinstance(result.error, CannotTravel | ScorerCannotTravel):
                    result = self._run_here(shared, under_way[position])
                if isinstance(result, Raised):
                    raise result.error
                task = under_way.pop(position)
                self.place = None
                self._was_served = True
                Runner._seconds_without_pool += task.seconds  # which is no longer read once there is a pool
                self.count(task.fits, task.seconds)
                yield position, result
        finally:
            self.place = None
