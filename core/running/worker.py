"""A worker process runs this program, which reads tasks from standard input and writes answers to standard output."""

import gc
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import Any, BinaryIO, NamedTuple

import cloudpickle
import psutil

from ..learning.shortcuts import compiled
from .tasks import OUT_OF_MEMORY, Raised
from .threads import one_thread

NICENESS = 10
PRELOADED = ("linear_model", "ensemble", "naive_bayes", "neighbors", "neural_network", "svm")


class Order(NamedTuple):
    """An order is what the pool sends to a worker."""

    keep: tuple[str, ...]  # the keys of the data to hold on to; the task runs on the last
    data: bytes | None = None  # only if this worker lacks it
    task: bytes | None = None  # None asks for no answer


def _exit_after(parent: int) -> None:
    """End this process once its parent has gone. A busy worker would not notice that its input has closed."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(0)


def _give_way_to_the_pages() -> None:
    process = psutil.Process()
    with suppress(psutil.AccessDenied):
        process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or min(process.nice() + NICENESS, 19))


def _take_standard_output() -> BinaryIO:
    """Reserve standard output for answers. What a library prints then goes to standard error, and garbles none."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return answers


def _answer(task: bytes, data: Any) -> bytes:
    try:
        return cloudpickle.dumps(pickle.loads(task)(data))
    except MemoryError:
        return cloudpickle.dumps(OUT_OF_MEMORY)
    except Exception as error:
        return cloudpickle.dumps(Raised(error))


def _send(answers: BinaryIO, answer: bytes) -> None:
    pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
    answers.flush()


def serve(parent: int, warm: bool, gives_way: bool) -> None:
    """Say our process id when ready, then obey orders until the parent has gone.

    `warm` loads the compiled kernels, and `gives_way` lowers the process's priority.
    """
    answers = _take_standard_output()
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    if gives_way:
        _give_way_to_the_pages()
    for module in PRELOADED:
        import_module(f"sklearn.{module}")
    import_module(".unit", __package__)
    held: dict[str, Any] = {}
    with one_thread(), suppress(EOFError, BrokenPipeError):
        gc.freeze()
        _send(answers, pickle.dumps(os.getpid()))
        if warm:
            compiled.warm_up()
        while True:
            keep, data, task = pickle.load(sys.stdin.buffer)
            held = {key: held[key] for key in keep if key in held}
            if data is not None:
                held[keep[-1]] = pickle.loads(data)
                del data  # the packed copy is as large as the table
            if task is not None:
                _send(answers, _answer(task, held[keep[-1]]))
