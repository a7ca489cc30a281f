"""Where a task runs: in a worker process, or in the caller's thread."""

import gc
import os
import pickle
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any

import psutil
from threadpoolctl import ThreadpoolController

NICENESS = 5
PRELOADED = ("linear_model", "ensemble", "naive_bayes", "neighbors", "neural_network", "svm")
ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    # loky would take the data a worker holds for a leak, and swap the process behind the pool's back.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
}

_held: dict[str, Any] = {}
_thread = threading.local()
_blas_lock = threading.Lock()
_blas_users: list[None] = []
_blas_limit = ExitStack()


@cache
def _libraries(kind: str) -> ThreadpoolController:
    import_module("sklearn.metrics")  # a controller sees only the libraries already loaded
    return ThreadpoolController().select(user_api=kind)


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then add up in the same order everywhere. BLAS is limited for a process, OpenMP for a thread."""
    if getattr(_thread, "limited", False):
        yield
        return
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_libraries("blas").limit(limits=1))
        _blas_users.append(None)
    _thread.limited = True
    try:
        with _libraries("openmp").limit(limits=1):
            yield
    finally:
        _thread.limited = False
        with _blas_lock:
            _blas_users.pop()
            if not _blas_users:
                _blas_limit.close()


def _exit_after(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(0)


def prepare(parent: int) -> None:
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    process = psutil.Process()
    process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or min(process.nice() + NICENESS, 19))
    for module in PRELOADED:
        import_module(f"sklearn.{module}")
    with one_thread():
        gc.freeze()


def keep_only(keys: tuple[str, ...]) -> None:
    for key in _held.keys() - keys:
        del _held[key]


def execute(task: bytes, keys: tuple[str, ...], packed: bytes | None) -> Any:
    """Run a task on the data named by the last key, which comes `packed` only if this worker lacks it."""
    keep_only(keys)
    if packed is not None:
        _held[keys[-1]] = pickle.loads(packed)
    with one_thread():
        return pickle.loads(task)(_held[keys[-1]])
