"""Time and peak memory of one comparison on a long table, measured from outside a fresh process."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from core import evaluate
from core.running.shared_pool import shared_pool

from .tables import passengers

_PATIENCE_SECONDS = 1800


class Usage(NamedTuple):
    seconds: float
    nbytes: int  # resident in the process and its workers; libraries that they share count once for each


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
    return 0


def measured(command: list[str]) -> tuple[bytes, int]:
    """What a command printed, which must be little, and the peak memory of it and its workers."""
    peak = 0
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with psutil.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]) as process:
        while process.poll() is None:
            if time.monotonic() > deadline:
                process.kill()
            peak = max(peak, _resident(process))
            time.sleep(0.05)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return process.stdout.read(), peak


def usage(model: str, rows: int) -> Usage:
    """Of k-fold and the out-of-bag bootstrap, once the workers are ready."""
    seconds, peak = measured([sys.executable, "-m", __name__, model, str(rows)])
    return Usage(float(seconds), peak)


def wait_for_workers() -> None:
    pool, deadline = shared_pool(), time.monotonic() + _PATIENCE_SECONDS
    while pool and len(pool.pids) < pool.size:
        if time.monotonic() > deadline:
            raise TimeoutError("The workers did not start")
        time.sleep(0.05)


def _seconds(model: str, rows: int) -> float:
    frame = passengers(rows, numeric_target=model != "logistic")
    wait_for_workers()
    evaluate(frame.head(1000), "y", model, methods="kfold").to_dict()
    started = time.perf_counter()
    evaluate(frame, "y", model, methods=["kfold", "bootstrap-oob"]).to_dict()
    return time.perf_counter() - started


if __name__ == "__main__":
    print(_seconds(sys.argv[1], int(sys.argv[2])))
