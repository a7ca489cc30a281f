"""Run compiled fits on threads of this process, which saves a short program from starting workers.

A kernel lets go of Python's interpreter lock, so its fits really do run side by side.
"""

import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue
from typing import Any

from .tasks import Raised, Task
from .threads import one_thread


class ThreadLine:
    """This `Line` cannot stop a task once it has begun, so it suits only short ones."""

    def __init__(self, shared: Any, threads: int) -> None:
        self.results: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        self.place: int | None = None
        self._shared = shared
        self._count = threads
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="foldwise-fit")
        # Fits silence warnings for the whole process. When they overlap, the last may restore the wrong filters.
        self._filters = ExitStack()
        self._filters.enter_context(warnings.catch_warnings(action="ignore"))

    def capacity(self) -> int:
        """Return how many tasks to have under way."""
        return 2 * self._count

    def submit(self, position: int, task: Task) -> None:
        """Queue a task. Its result will arrive in `results`, under this position."""
        self._threads.submit(self._run, position, task)

    def _run(self, position: int, task: Task) -> None:
        try:
            with one_thread():
                result = task(self._shared)
        except Exception as error:
            result = Raised(error)
        self.results.put((position, result))

    def close(self) -> None:
        """Drop the tasks that wait, and let those that run come to their end."""
        with self._filters:
            self._threads.shutdown(cancel_futures=True)
