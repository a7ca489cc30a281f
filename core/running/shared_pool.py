"""Keep the one pool of this process, and decide how many workers it has."""

import atexit
import multiprocessing
import os
import threading
from dataclasses import dataclass, field

from .. import limits, machine
from ..notices import InputError, quoted
from .per_process import PerProcess
from .pool import Pool

MEMORY_PER_WORKER = 768 * limits.MB  # its libraries take 200 MB before it holds any data


@dataclass
class _Slot:
    pool: Pool | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


_slot = PerProcess(_Slot)


def worker_count() -> int:
    """Return `FOLDWISE_WORKERS` if it is set, or else one worker for each core, as far as the memory goes."""
    text = os.environ.get("FOLDWISE_WORKERS", "").strip()
    if text and not text.isdecimal():
        raise InputError(f"`FOLDWISE_WORKERS` is {quoted(text)}. Set it to a whole number, or unset it.")
    if text:
        return int(text)
    if multiprocessing.parent_process():
        return 0  # the caller already spreads its work over the cores
    return max(min(machine.cores(), limits.MEMORY // MEMORY_PER_WORKER), 1)


def shared_pool(for_server: bool = False) -> Pool | None:
    """Return this process's pool, which starts on first use, or None if there are to be no workers."""
    slot = _slot.get()
    with slot.lock:
        if slot.pool is None and (size := worker_count()):
            slot.pool = Pool(size, warm=for_server, express=for_server)
        return slot.pool


def has_pool() -> bool:
    """Tell whether this process has started its workers."""
    return _slot.get().pool is not None


@atexit.register
def stop_pool() -> None:
    """End this process's workers, if it has any."""
    slot = _slot.get()
    with slot.lock:
        if slot.pool:
            slot.pool.stop()
        slot.pool = None
