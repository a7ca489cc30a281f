"""Start a worker process and talk to it, from its parent's side.

It is a plain subprocess. `multiprocessing` would run the caller's script again, refuse to start inside a daemonic
process, and wait for ever on a worker that was killed in the middle of a message.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

import psutil

from . import worker
from .tasks import Raised
from .threads import ENVIRONMENT

# Ctrl-C reaches every process of the terminal, and is the parent's to handle. It may come during the slow imports.
_PROGRAM = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
from {worker.__name__} import serve
serve(parent=int(sys.argv[1]), warm=sys.argv[2] == "True", gives_way=sys.argv[3] == "True")
"""


def _unpacked(answer: bytes) -> Any:
    try:
        return pickle.loads(answer)
    except Exception as error:
        return Raised(error)


class WorkerProcess:
    """Two threads serve this worker's pipes, so that a stuck worker never blocks the caller."""

    def __init__(
        self, on_answer: Callable[[Any], object], on_end: Callable[[], object], warm: bool, gives_way: bool
    ) -> None:
        """Start the worker. Its first answer is its process id, and `on_end` is called after its last."""
        import_path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, str(os.getpid()), str(warm), str(gives_way)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **ENVIRONMENT, "PYTHONPATH": import_path},
        )
        self._orders: SimpleQueue[worker.Order | None] = SimpleQueue()
        threading.Thread(target=self._write, args=(self._child.stdin,), daemon=True).start()
        threading.Thread(target=self._read, args=(self._child.stdout, on_answer, on_end), daemon=True).start()

    def send(self, order: worker.Order) -> None:
        """Queue an order for the worker, and return at once."""
        self._orders.put(order)

    def kill(self) -> None:
        """End the worker and whatever it started.

        On Windows, a virtual environment's Python is a launcher with a child.
        """
        if self._child.poll() is None:
            with suppress(psutil.Error):
                for descendant in psutil.Process(self._child.pid).children(recursive=True):
                    descendant.kill()
            self._child.kill()
        self._orders.put(None)

    def wait(self, seconds: float) -> None:
        """Wait until the worker has ended, but no longer than `seconds`."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(seconds)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # the reader reports a worker's end
            while order := self._orders.get():
                pickle.dump(tuple(order), pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()

    def _read(self, pipe: IO[bytes], on_answer: Callable[[Any], object], on_end: Callable[[], object]) -> None:
        with suppress(Exception), pipe:  # a message that was cut short can fail in many ways
            while True:
                on_answer(_unpacked(pickle.load(pipe)))
        on_end()
        self._child.wait()
