"""Share this machine's workers fairly among all jobs.

Each worker is a process of its own, so one can be killed without touching the rest. One thread owns all of the pool's
state; every other thread posts it work to do. Whatever happens to a worker, its tasks are answered or tried again.

A fit cannot be interrupted, so slow fits may hold every worker for minutes. A server therefore has two more,
the express workers. Like a shop's express lanes they take only quick tasks, and only from jobs that have no other
worker. They keep the usual priority, so the operating system serves them before the slow fits.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle
import psutil

from .. import limits
from ..notices import InputError
from .process import WorkerProcess
from .tasks import KILLS_WORKERS, SHORT_SECONDS, Allowance, Parcel, Raised, Task
from .worker import Order

ATTEMPTS = 3
WATCH_SECONDS = 0.1
START_SECONDS = 120.0
STOP_SECONDS = 5.0
GRACE_SECONDS = 0.5  # an unwanted task may finish in this time, which saves starting a new worker
FORGET_SECONDS = 300.0
QUICK_SECONDS = 1.0  # the longest task, by its guess, that an express worker takes
EXPRESS_WORKERS = 2  # one alone would idle whenever the server is too busy to hand it the next task
HELD_PARCELS = 32
HELD_BYTES = 256 * limits.MB


@dataclass(eq=False)
class _Ticket:
    position: int
    task: bytes
    short: bool
    quick: bool
    allowance: Allowance
    deaths: int = 0


@dataclass(eq=False)
class PoolLine:
    """This `Line` holds one job's tasks while they wait their turn in the pool."""

    pool: "Pool"
    parcel: Parcel
    most_workers: int
    results: SimpleQueue[tuple[int, Any]] = field(default_factory=SimpleQueue)
    place: int | None = None
    waiting: deque[_Ticket] = field(default_factory=deque)
    served: float = 0.0  # worker seconds
    last_turn: float = float("-inf")
    closed_at: float = float("inf")

    def capacity(self) -> int:
        """Return how many tasks to have under way."""
        return 3 * self.most_workers

    def submit(self, position: int, task: Task) -> None:
        """Queue a task. Its result will arrive in `results`, under this position."""
        short = task.seconds <= SHORT_SECONDS
        quick = task.cost_is_known and task.seconds <= QUICK_SECONDS
        ticket = _Ticket(position, cloudpickle.dumps(task), short, quick, Allowance.of(task))
        self.pool.post(self.waiting.append, ticket)

    def close(self) -> None:
        """Drop the tasks that wait, and stop those that go on running."""
        self.closed_at = time.monotonic()
        self.pool.post(self.pool.leave, self)


class _Worker:
    def __init__(
        self, on_answer: Callable[..., object], on_end: Callable[..., object], warm: bool, express: bool
    ) -> None:
        self.express = express
        self.ready: psutil.Process | None = None  # once it has loaded its libraries
        self.line: PoolLine | None = None  # whose tickets it has
        self.tickets: deque[_Ticket] = deque()
        self.since = time.monotonic()  # when it was started, and later when its first ticket began
        self.held: dict[str, int] = {}  # the size of each parcel it has, the longest unused first
        self.process = WorkerProcess(partial(on_answer, self), partial(on_end, self), warm, gives_way=not express)

    def take_next(self, line: PoolLine) -> None:
        parcel = line.parcel
        known = self.held.pop(parcel.key, None) is not None
        while self.held and (len(self.held) >= HELD_PARCELS or sum(self.held.values()) > HELD_BYTES):
            del self.held[next(iter(self.held))]
        self.held[parcel.key] = len(parcel.packed)
        if not self.tickets:
            self.line = line
            self.since = time.monotonic()
        self.tickets.append(line.waiting.popleft())
        self.process.send(Order(tuple(self.held), None if known else parcel.packed, self.tickets[-1].task))
        line.place = None

    def memory(self) -> int:
        try:
            return self.ready.memory_info().rss if self.ready else 0
        except psutil.Error:
            return 0

    def is_lifeless(self) -> bool:
        """Tell whether the worker will never answer, though its pipe may still be open."""
        if self.ready is None:
            return time.monotonic() - self.since > START_SECONDS
        try:
            return self.ready.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return True


class Pool:
    """A pool starts `size` workers at once, and replaces any that it loses.

    `warm` workers load the compiled kernels before they are asked to. With `express`, the express workers start as soon
    as another worker takes a slow task.
    """

    def __init__(self, size: int, warm: bool = False, express: bool = False) -> None:
        self.size = size
        self._warm = warm
        self._offers_express = express
        self._needs_express = False
        self._posts: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._lines: list[PoolLine] = []
        self._failed_starts = 0
        self._stopped = False
        self._thread = threading.Thread(target=self._serve, name="foldwise-pool", daemon=True)
        self._thread.start()
        self.post(self._dispatch)

    @property
    def pids(self) -> list[int]:
        """Return the process ids of the workers that are ready."""
        return [worker.ready.pid for worker in list(self._workers) if worker.ready]

    def open(self, shared: Any) -> PoolLine:
        """Open a line for tasks that all run on the data in `shared`."""
        line = PoolLine(self, Parcel(shared), self.size)
        self.post(self._join, line)
        if self._stopped:
            raise _shutting_down()
        return line

    def post(self, function: Callable[..., object], *args: Any) -> None:
        """Have the pool's own thread call a function."""
        self._posts.put(partial(function, *args))

    def stop(self) -> None:
        """End every worker. Jobs that still need one fail with a message."""
        self._stopped = True
        self.post(lambda: None)
        self._thread.join()

    def leave(self, line: PoolLine) -> None:
        """Take a line out of the pool. Only the pool's own thread may call this."""
        self._lines.remove(line)

    def _join(self, line: PoolLine) -> None:
        line.served = min((other.served for other in self._lines), default=0.0)
        self._lines.append(line)
        self._failed_starts = 0

    def _serve(self) -> None:
        watched = 0.0
        while not (self._stopped and self._posts.empty()):
            try:
                self._do_next_post()
                self._dispatch()
                if time.monotonic() - watched >= WATCH_SECONDS:
                    watched = time.monotonic()
                    self._watch()
            except Exception as error:  # no job may wait for ever
                self._fail_all(error)
        self._fail_all(_shutting_down())
        for worker in self._workers:
            worker.process.kill()
            worker.process.wait(STOP_SECONDS)

    def _do_next_post(self) -> None:
        busy = bool(self._lines) or any(worker.tickets for worker in self._workers)
        try:
            post = self._posts.get(timeout=WATCH_SECONDS if busy else FORGET_SECONDS)
        except Empty:
            if not busy:
                self._forget()
        else:
            post()

    def _fail_all(self, error: Exception) -> None:
        for line in self._lines:
            line.results.put((-1, Raised(error)))

    def _forget(self) -> None:
        """Have every worker drop what it holds, so that nobody's data stays in an idle one."""
        for worker in self._workers:
            worker.held.clear()
            worker.process.send(Order(keep=()))

    def _workers_of(self, line: PoolLine) -> int:
        return sum(worker.line is line for worker in self._workers)

    def _queue(self) -> list[PoolLine]:
        """Order the waiting lines: first the job with the fewest workers, then the one with the least time so far."""
        waiting = (line for line in self._lines if line.waiting)
        return sorted(waiting, key=lambda line: (self._workers_of(line), line.served))

    def _count(self, express: bool) -> int:
        return sum(worker.express == express for worker in self._workers)

    def _start_workers(self, wanted: int, express: bool) -> None:
        while self._count(express) < wanted and self._failed_starts < ATTEMPTS * self.size:
            try:
                on_answer, on_end = partial(self.post, self._answered), partial(self.post, self._died)
                self._workers.append(_Worker(on_answer, on_end, self._warm, express))
            except OSError:  # no memory, or no file handle, for a new process
                self._failed_starts += 1

    def _replace_lost_workers(self) -> None:
        self._start_workers(self.size, express=False)
        if not self._count(express=False):
            raise InputError("The workers could not start. See the server's log, or set `FOLDWISE_WORKERS` to 0.")
        self._needs_express |= any(not ticket.quick for worker in self._workers for ticket in worker.tickets)
        if self._offers_express and self._needs_express:
            self._start_workers(min(EXPRESS_WORKERS, self.size), express=True)

    def _queue_for(self, worker: _Worker) -> list[PoolLine]:
        """Return the waiting lines whose next task this worker may take, in their order."""

        def may_take(line: PoolLine) -> bool:
            others = self._workers_of(line) - (worker.line is line)
            if worker.express:
                return line.waiting[0].quick and not others
            return others < line.most_workers

        return list(filter(may_take, self._queue()))

    def _dispatch(self) -> None:
        if self._stopped:
            return
        self._replace_lost_workers()
        for worker in sorted(self._workers, key=lambda worker: worker.express):  # express workers are the last resort
            if worker.ready and not worker.tickets and (lines := self._queue_for(worker)):
                worker.take_next(lines[0])
        # With nobody else waiting, a second short task stands ready so that the worker never idles.
        for worker in self._workers:
            line = worker.line
            if line and len(worker.tickets) == 1 and self._queue_for(worker) == [line]:
                at_the_end = len(line.waiting) < self.size
                if worker.tickets[0].short and line.waiting[0].short and not at_the_end:
                    worker.take_next(line)

    def _answered(self, worker: _Worker, answer: Any) -> None:
        if worker not in self._workers:
            return
        line = worker.line
        if line is None:
            self._greeted(worker, pid=answer)
            return
        line.results.put((worker.tickets.popleft().position, answer))
        line.last_turn = time.monotonic()
        line.served += line.last_turn - worker.since
        worker.since = line.last_turn
        if not worker.tickets:
            worker.line = None

    def _greeted(self, worker: _Worker, pid: int) -> None:
        try:
            worker.ready = psutil.Process(pid)
            self._failed_starts = 0
        except psutil.NoSuchProcess:
            self._died(worker)

    def _died(self, worker: _Worker) -> None:
        if worker not in self._workers:
            return
        if worker.ready is None:
            self._failed_starts += 1
        elif worker.line:
            worker.tickets[0].deaths += 1
            if worker.tickets[0].deaths == ATTEMPTS:
                worker.line.results.put((worker.tickets.popleft().position, KILLS_WORKERS))
        self._kill(worker)

    def _kill(self, worker: _Worker) -> None:
        """Kill a worker, and put its tickets back at the head of their line."""
        self._workers.remove(worker)
        worker.process.kill()
        if worker.line:
            worker.line.waiting.extendleft(reversed(worker.tickets))

    def _watch(self) -> None:
        now = time.monotonic()
        for worker in list(self._workers):
            line = worker.line
            if worker.is_lifeless():
                self._died(worker)
            elif line and now - line.closed_at > GRACE_SECONDS:
                self._kill(worker)
            elif line and (failure := worker.tickets[0].allowance.breach(now - worker.since, worker.memory())):
                line.results.put((worker.tickets.popleft().position, failure))
                self._kill(worker)
        self._relieve_memory()
        unserved = [line for line in self._queue() if not self._workers_of(line)]
        for place, line in enumerate(unserved, 1):
            line.place = place if now - line.last_turn > GRACE_SECONDS else None  # no flicker between quick turns
        self._dispatch()

    def _relieve_memory(self) -> None:
        """Before the system kills something for lack of memory, let the hungriest job go on with one worker less."""
        sharing = [worker for worker in self._workers if worker.line and self._workers_of(worker.line) > 1]
        used = psutil.Process().memory_info().rss + sum(worker.memory() for worker in self._workers)
        if sharing and used > limits.TOTAL_BYTES:
            hungriest = max(sharing, key=_Worker.memory)
            assert hungriest.line is not None
            hungriest.line.most_workers = self._workers_of(hungriest.line) - 1
            self._kill(hungriest)


def _shutting_down() -> InputError:
    return InputError("Foldwise is shutting down. Run this again once it is back.")
