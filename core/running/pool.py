"""This machine's workers, shared fairly among all jobs.

Each worker is an executor of its own, so one can be killed without touching the rest. One thread owns all of the
pool's state; every other thread posts it work to do.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle
import psutil
from joblib.externals import loky  # a second copy of loky would clash with a user's own joblib calls

from .. import limits
from ..notices import InputError, quoted
from . import worker as inside
from .tasks import KILLS_WORKERS, SHORT_SECONDS, Allowance, Parcel, Raised, Task

ATTEMPTS = 3
WATCH_SECONDS = 0.1
GRACE_SECONDS = 0.5  # an unwanted task may finish in this time, which saves starting a new worker
FORGET_SECONDS = 300.0
HELD_PARCELS = 32
HELD_BYTES = 256 * limits.MB


def worker_count() -> int:
    text = os.environ.get("FOLDWISE_WORKERS", "").strip()
    if text and not text.isdecimal():
        raise InputError(f"`FOLDWISE_WORKERS` is {quoted(text)}. Set it to a whole number, or unset it.")
    return int(text) if text else loky.cpu_count()


@dataclass(eq=False)
class _Ticket:
    position: int
    task: bytes
    short: bool
    allowance: Allowance
    deaths: int = 0


@dataclass(eq=False)
class PoolLine:
    pool: "Pool"
    parcel: Parcel
    results: SimpleQueue[tuple[int, Any]] = field(default_factory=SimpleQueue)
    place: int | None = None
    waiting: deque[_Ticket] = field(default_factory=deque)
    served: float = 0.0  # worker seconds
    last_turn: float = float("-inf")
    closed_at: float = float("inf")

    def capacity(self) -> int:
        return 3 * self.pool.size

    def submit(self, position: int, task: Task) -> None:
        ticket = _Ticket(position, cloudpickle.dumps(task), task.seconds <= SHORT_SECONDS, Allowance.of(task))
        self.pool.post(self.waiting.append, ticket)

    def close(self) -> None:
        self.closed_at = time.monotonic()
        self.pool.post(self.pool.leave, self)


class _Worker:
    def __init__(self) -> None:
        self.executor = loky.ProcessPoolExecutor(
            1, initializer=inside.prepare, initargs=(os.getpid(),), env=inside.ENVIRONMENT
        )
        self.started = self.executor.submit(os.getpid)
        # loky keeps the worker's ends of both pipes open, and would wait for ever on one killed in mid-message.
        self.executor._result_queue._writer.close()
        self.executor._call_queue._reader.close()
        self.process: psutil.Process | None = None  # once it is warm
        self.line: PoolLine | None = None  # whose tickets it has
        self.tickets: deque[_Ticket] = deque()
        self.since = 0.0  # when the first ticket began
        self.held: dict[str, int] = {}  # the size of each parcel it has, the longest unused first

    def send(self, line: PoolLine) -> Future[Any]:
        key, packed = line.parcel.key, line.parcel.packed
        known = self.held.pop(key, None) is not None
        while self.held and (len(self.held) >= HELD_PARCELS or sum(self.held.values()) > HELD_BYTES):
            del self.held[next(iter(self.held))]
        self.held[key] = len(packed)
        future = self.executor.submit(inside.execute, line.waiting[0].task, tuple(self.held), None if known else packed)
        if not self.tickets:
            self.line, self.since = line, time.monotonic()
        self.tickets.append(line.waiting.popleft())
        return future

    def memory(self) -> int:
        with suppress(psutil.Error):
            return self.process.memory_info().rss if self.process else 0
        return 0


class Pool:
    def __init__(self, size: int) -> None:
        self.size = size
        self._posts: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._lines: list[PoolLine] = []
        self._failed_starts = 0
        self._stopped = False
        for _ in range(size):
            self._add_worker()
        self._thread = threading.Thread(target=self._serve, name="foldwise-pool", daemon=True)
        self._thread.start()
        # Before loky's own hook, which would wait for running tasks; `atexit` comes too late for that.
        vars(threading)["_register_atexit"](self.stop)

    @property
    def pids(self) -> list[int]:
        """Of the warm workers."""
        return [worker.process.pid for worker in list(self._workers) if worker.process]

    def open(self, shared: Any) -> PoolLine:
        line = PoolLine(self, Parcel(shared))
        self.post(self._join, line)
        return line

    def post(self, function: Callable[..., object], *args: Any) -> None:
        self._posts.put(partial(function, *args))

    def stop(self) -> None:
        self._stopped = True
        self.post(lambda: None)
        self._thread.join()

    def leave(self, line: PoolLine) -> None:
        self._lines.remove(line)

    def _join(self, line: PoolLine) -> None:
        line.served = min((other.served for other in self._lines), default=0.0)
        self._lines.append(line)
        self._failed_starts = 0

    def _serve(self) -> None:
        watched = 0.0
        while not self._stopped:
            busy = bool(self._lines) or any(worker.tickets for worker in self._workers)
            try:
                try:
                    self._posts.get(timeout=WATCH_SECONDS if busy else FORGET_SECONDS)()
                except Empty:
                    if not busy:
                        self._forget()
                self._dispatch()
                if time.monotonic() - watched >= WATCH_SECONDS:
                    watched = time.monotonic()
                    self._watch()
            except Exception as error:  # such as no memory for a new process; no job may wait for ever
                self._fail_all(error)
        self._fail_all(InputError("Foldwise is shutting down. Run this again once it is back."))
        for worker in self._workers:
            worker.executor.shutdown(kill_workers=True)

    def _fail_all(self, error: Exception) -> None:
        for line in self._lines:
            line.results.put((-1, Raised(error)))

    def _forget(self) -> None:
        """Nobody's data stays in an idle worker."""
        for worker in self._workers:
            worker.held.clear()
            with suppress(BrokenExecutor):
                worker.executor.submit(inside.keep_only, ())

    def _add_worker(self) -> None:
        worker = _Worker()
        worker.started.add_done_callback(partial(self.post, self._started, worker))
        self._workers.append(worker)

    def _started(self, worker: _Worker, future: Future[int]) -> None:
        try:
            worker.process = psutil.Process(future.result())
            self._failed_starts = 0
        except (BrokenExecutor, psutil.Error):
            self._failed_starts += 1
            self._kill(worker)

    def _kill(self, worker: _Worker) -> None:
        """Its tickets go back to the head of their line."""
        self._workers.remove(worker)
        worker.executor.shutdown(wait=False, kill_workers=True)
        if worker.line:
            worker.line.waiting.extendleft(reversed(worker.tickets))

    def _queue(self) -> list[PoolLine]:
        """The next worker goes to the job that has the fewest, then to the one that has had the least time."""
        return sorted(
            (line for line in self._lines if line.waiting),
            key=lambda line: (sum(worker.line is line for worker in self._workers), line.served),
        )

    def _dispatch(self) -> None:
        while len(self._workers) < self.size and self._failed_starts < ATTEMPTS * self.size:
            self._add_worker()
        if not self._workers:
            raise InputError("The workers could not start. See the server's log, or set `FOLDWISE_WORKERS` to 0.")
        for worker in list(self._workers):
            if worker.process and not worker.tickets and (queue := self._queue()):
                self._send(worker, queue[0])
        # With nobody else waiting, a second short task stands ready so that the worker never idles.
        for worker in list(self._workers):
            line = worker.line
            if line and len(worker.tickets) == 1 and self._queue() == [line]:
                at_the_end = len(line.waiting) < self.size
                if worker.tickets[0].short and line.waiting[0].short and not at_the_end:
                    self._send(worker, line)

    def _send(self, worker: _Worker, line: PoolLine) -> None:
        try:
            worker.send(line).add_done_callback(partial(self.post, self._finished, worker))
            line.place = None
        except BrokenExecutor:
            if not worker.tickets:  # otherwise `_finished` is about to hear of it
                self._kill(worker)

    def _finished(self, worker: _Worker, future: Future[Any]) -> None:
        line = worker.line
        if line is None or worker not in self._workers:
            return
        error = future.exception()
        if isinstance(error, BrokenExecutor):
            worker.tickets[0].deaths += 1
            if worker.tickets[0].deaths == ATTEMPTS:
                line.results.put((worker.tickets.popleft().position, KILLS_WORKERS))
            self._kill(worker)
            return
        if error:
            worker.held.pop(line.parcel.key, None)  # it may be the data that failed to arrive
        line.results.put((worker.tickets.popleft().position, Raised(error) if error else future.result()))
        line.last_turn = time.monotonic()
        line.served += line.last_turn - worker.since
        worker.line, worker.since = line if worker.tickets else None, line.last_turn

    def _watch(self) -> None:
        now = time.monotonic()
        for worker in list(self._workers):
            if (line := worker.line) is None:
                continue
            if now - line.closed_at > GRACE_SECONDS:
                self._kill(worker)
            elif failure := worker.tickets[0].allowance.breach(now - worker.since, worker.memory()):
                line.results.put((worker.tickets.popleft().position, failure))
                self._kill(worker)
        unserved = [line for line in self._queue() if all(worker.line is not line for worker in self._workers)]
        for place, line in enumerate(unserved, 1):
            line.place = place if now - line.last_turn > GRACE_SECONDS else None  # no flicker between quick turns
        self._dispatch()


_lock = threading.Lock()
_pool: Pool | None = None


def shared_pool() -> Pool | None:
    """Starts the workers on first use. None when `FOLDWISE_WORKERS` is 0."""
    global _pool
    with _lock:
        if _pool is None and (size := worker_count()):
            _pool = Pool(size)
        return _pool


def stop_pool() -> None:
    global _pool
    with _lock:
        if _pool:
            _pool.stop()
        _pool = None
