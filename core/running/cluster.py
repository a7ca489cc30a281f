"""Run tasks on a Dask cluster, whose scheduler and workers need not have Foldwise installed.

What Dask itself unpickles is defined inside functions, and so travels by value; the rest travels as bytes.
"""

import hashlib
import io
import os
import pickle
import platform
import sys
import threading
import time
import uuid
import warnings
import zipfile
from concurrent.futures import CancelledError
from pathlib import Path
from queue import Empty, SimpleQueue
from types import SimpleNamespace
from typing import Any

import cloudpickle
import psutil

from ..notices import InputError, quoted
from .per_process import PerProcess
from .tasks import KILLS_WORKERS, Allowance, Failed, Parcel, Raised, Task
from .threads import one_thread

CONNECT_SECONDS = 5.0
NO_WORKER_SECONDS = 60.0
WATCH_SECONDS = 0.25

_lock = PerProcess(threading.Lock)
_clients = PerProcess(dict[str, Any])  # by the scheduler's address


def scheduler_address() -> str:
    """Return the address in `FOLDWISE_SCHEDULER`, which is empty if the work is to stay on this machine."""
    return os.environ.get("FOLDWISE_SCHEDULER", "").strip()


def _unreachable(address: str) -> InputError:
    return InputError(
        f"The Dask scheduler at {quoted(address)} cannot be reached. Start it, or unset `FOLDWISE_SCHEDULER` "
        "to work on this machine."
    )


def _installer() -> Any:
    """Make a plugin that gives every worker, present or future, this very code in place of any that it had."""
    from distributed import WorkerPlugin

    folder = Path(__file__).parents[1]
    package = __name__.rsplit(".", 2)[0]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        if "." in package:
            archive.writestr(zipfile.ZipInfo(f"{package.split('.')[0]}/__init__.py"), "")
        for path in sorted(folder.rglob("*.py")):
            name = f"{package.replace('.', '/')}/{path.relative_to(folder).as_posix()}"
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    code = buffer.getvalue()
    home = (platform.node(), os.getpid())

    class Installer(WorkerPlugin):
        def setup(self, worker: Any) -> None:
            path = Path(worker.local_directory, f"foldwise-{hashlib.sha256(code).hexdigest()[:16]}.zip")
            if sys.path[0] == str(path) or (platform.node(), os.getpid()) == home:
                return
            path.write_bytes(code)
            sys.path.insert(0, str(path))
            for module in [module for module in list(sys.modules) if module.split(".")[0] == package.split(".")[0]]:
                del sys.modules[module]

    return Installer()


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "`FOLDWISE_SCHEDULER` is set, but Dask is not installed. Install `foldwise[dask]`, or unset it."
        ) from None
    clients = _clients.get()
    with _lock.get():
        if address not in clients or clients[address].status != "running":
            # The data goes through the scheduler on purpose: it then survives the loss of every worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            try:
                client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
                client.register_plugin(_installer(), name="foldwise")
            except (OSError, ValueError):
                raise _unreachable(address) from None
            clients[address] = client
        return clients[address]


def disconnect() -> None:
    """Close this process's connections to schedulers."""
    with _lock.get():
        while _clients.get():
            _clients.get().popitem()[1].close()


def _supervised(task: Task, allowance: Allowance, shared: Any) -> bytes:
    """Run a task on a worker, within its allowance.

    Dask cannot stop a task, so we end the process, provided that this harms no other task and that it restarts.
    """
    from distributed import get_worker

    worker = get_worker()
    outcome = SimpleQueue[Any]()
    state = worker.state.tasks[worker.get_current_task()]
    began = time.monotonic()

    def run() -> None:
        try:
            with one_thread():
                outcome.put(task(shared))
        except Exception as error:
            outcome.put(Raised(error))

    threading.Thread(target=run, daemon=True).start()
    unwanted = 0
    while True:
        try:
            return cloudpickle.dumps(outcome.get(timeout=WATCH_SECONDS))
        except Empty:
            unwanted += state.state == "cancelled"
        failure = allowance.breach(time.monotonic() - began, psutil.Process().memory_info().rss)
        if failure or unwanted > 2:
            if worker.nanny and worker.state.nthreads == 1:
                threading.Timer(4 * WATCH_SECONDS, os._exit, (1,)).start()
            # Unlike a result, an error is kept by the scheduler and outlives this worker.
            raise ChildProcessError(failure.reason if failure else "Cancelled.")


class ClusterLine:
    """This `Line` runs its tasks on a Dask cluster."""

    def __init__(self, address: str, shared: Any, sent: dict[str, Any]) -> None:
        """Connect and send the shared data. `sent` keeps a job's data on the cluster from one line to the next."""
        self.results: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        self.place: int | None = None
        self._address = address
        self._client = _client(address)
        self._futures: dict[int, Any] = {}
        self._threads = 0
        self._counted = float("-inf")
        self._staffed = time.monotonic()
        parcel = Parcel(shared)
        if parcel.key not in sent:
            sent[parcel.key] = self._send(
                "data", lambda packed: SimpleNamespace(shared=pickle.loads(packed)), parcel.packed
            )
        self._data = sent[parcel.key]

    def _send(self, kind: str, function: Any, *args: Any) -> Any:
        if self._client.status != "running":
            raise _unreachable(self._address)
        return self._client.submit(function, *args, key=f"foldwise_{kind}-{uuid.uuid4().hex}")

    def capacity(self) -> int:
        """Return how many tasks to have under way: few enough that jobs take turns in the scheduler's queue."""
        now = time.monotonic()
        if now - self._counted > 1:
            try:
                self._threads = sum(self._client.nthreads().values())
            except (OSError, RuntimeError, AttributeError):  # a client that lost its scheduler has none to ask
                raise _unreachable(self._address) from None
            self._counted = now
            self.place = None if self._threads else 1
        if self._threads:
            self._staffed = now
        elif now - self._staffed > NO_WORKER_SECONDS:
            raise InputError(f"The Dask cluster at {quoted(self._address)} has no workers. Start some, and run again.")
        return 2 * self._threads + 1

    def submit(self, position: int, task: Task) -> None:
        """Send a task to the cluster. Its result will arrive in `results`, under this position."""

        def call(packed: bytes, data: Any) -> bytes:
            function, *args = pickle.loads(packed)
            return function(*args, data.shared)

        packed = cloudpickle.dumps((_supervised, task, Allowance.of(task)))
        future = self._futures[position] = self._send("task", call, packed, self._data)
        threading.Thread(target=self._collect, args=(position, future), daemon=True).start()

    def _collect(self, position: int, future: Any) -> None:
        from distributed import KilledWorker

        try:
            result = pickle.loads(future.result())
        except KilledWorker:
            result = KILLS_WORKERS
        except ChildProcessError as error:
            result = Failed(str(error))
        except ImportError as error:
            result = Raised(InputError(f"A Dask worker lacks {quoted(error.name)}. Install Foldwise's requirements."))
        except (CancelledError, OSError):
            result = Raised(_unreachable(self._address))
        except Exception as error:
            result = Raised(error)
        self._futures.pop(position, None)
        self.results.put((position, result))

    def close(self) -> None:
        """Release the unfinished tasks, which cancels them on the cluster."""
        for future in list(self._futures.values()):
            future.release()
