"""Measure and adjust the server's whole process."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from core.notices import InputError
from core.running.jobs import without_data

OPEN_FILES = 10_240  # the most that every macOS grants


def resident_bytes() -> int:
    """Return the memory that the server's own process holds, with all its workspaces."""
    return int(psutil.Process().memory_info().rss)


def allow_open_files() -> None:
    """Raise the limit on open files, which macOS sets to 256.

    A tab holds four: its WebSocket, and three for the event loop that Streamlit gives each session.
    Its HTTP connections come on top. Windows has no such limit.
    """
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with suppress(ValueError, OSError):  # a sandbox may forbid it
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@contextmanager
def log_without_data() -> Iterator[None]:
    """Whichever library logs an error, leave out the error's message, which may quote a user's table."""
    make_record = logging.getLogRecordFactory()

    def record_without_data(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        error = record.exc_info[1] if record.exc_info else None
        if error is not None:
            record.msg = "An input was refused." if isinstance(error, InputError) else without_data(error)
            record.args = ()
            record.exc_info = None
        return record

    logging.setLogRecordFactory(record_without_data)
    try:
        yield
    finally:
        logging.setLogRecordFactory(make_record)
