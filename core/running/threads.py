"""Keep arithmetic on one thread, so that sums add up in the same order on every machine."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController

from .per_process import PerProcess

ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@cache
def _libraries(kind: str) -> ThreadpoolController:
    import_module("sklearn.metrics")  # a controller sees only the libraries already loaded
    return ThreadpoolController().select(user_api=kind)


class _BlasLimit:
    """BLAS has one setting for a whole process, so the limit stays until its last user has left."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_libraries("blas").limit(limits=1))
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


_blas_limit = PerProcess(_BlasLimit)
_thread = threading.local()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS for the process, and OpenMP for the calling thread."""
    if getattr(_thread, "limited", False):
        yield
        return
    _thread.limited = True
    try:
        with _blas_limit.get(), _libraries("openmp").limit(limits=1):
            yield
    finally:
        _thread.limited = False
