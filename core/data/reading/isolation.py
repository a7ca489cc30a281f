"""Let a compiled reader work in a process of its own, so that no file can end the program or fill its memory."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from ... import limits

_WATCH_SECONDS = 0.02
_PYTHON_ERROR = 1  # the exit code after a traceback


def _memory(process: psutil.Process) -> int:
    """Return the bytes that a process and its children hold.

    On Windows, a virtual environment's Python only launches the real one.
    """
    size = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children()):
            size += member.memory_info().rss
    return size


def _stop(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in (*process.children(), process):
            member.kill()


def _watched_output(process: psutil.Popen, request: bytes) -> tuple[bytes, bytes]:
    """Return what the process writes to standard output and standard error, once it has ended."""
    with ThreadPoolExecutor(1) as thread:
        output = thread.submit(process.communicate, request)
        try:
            while wait([output], _WATCH_SECONDS).not_done:
                if _memory(process) > limits.WORKBOOK_BYTES:
                    raise MemoryError
        finally:
            _stop(process)
    return output.result()


def ask(program: Path, request: dict[str, Any]) -> dict[str, Any]:
    """Return the program's answer.

    Its `fault` is "memory" if it had to be stopped, and "crash" if it ended by itself.
    """
    # Without -P, our numbers.py would hide the standard library's from the program beside it.
    command = [sys.executable, "-P", str(program)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
    pipe = subprocess.PIPE
    with psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as process:
        try:
            output, errors = _watched_output(process, pickle.dumps(request))
        except MemoryError:
            return {"fault": "memory"}
    if process.returncode == _PYTHON_ERROR:
        raise RuntimeError(f"{program.name} failed:\n{errors.decode(errors='replace')}")
    if process.returncode:
        return {"fault": "crash"}
    answer: dict[str, Any] = pickle.loads(output)
    return answer
