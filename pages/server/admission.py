"""Uploads count toward the limit on memory from before they are received until they have been read."""

import asyncio
import gc
import threading
import time
from collections.abc import Callable
from typing import Any

from core import limits
from core.notices import InputError

from .process import resident_bytes
from .visitors import Registry

# Memory at the peak of reading, as a multiple of the file's size and on top of the file itself.
TEXT_GROWTH = 8
PACKED_GROWTH = 40
# Zip archives, such as workbooks and workspace files; Parquet; gzip, bzip2 and xz; SPSS.
PACKED_STARTS = (b"PK\x03\x04", b"PAR1", b"\x1f\x8b", b"BZh", b"\xfd7z", b"$FL")

# Shares of the limit.
SMALL_SHARE = 0.01  # an upload below it is weighed against the workspaces alone
ALONE_SHARE = 0.1  # while all others together hold less, a visitor has the server almost to themselves

PATIENCE_SECONDS = 180.0
RETRY_SECONDS = 0.5
SPARE_SECONDS = 30 * 60  # an upload never clears a workspace that was used more recently

FULL = (
    "The server's memory is full with other visitors' work, so your file was not taken. "
    "Your workspace is unchanged. Try again later, or with a smaller file."
)
BUSY = "The server is busy with other large uploads, so your file was not taken. Try again in a few minutes."


def reading_bytes(size: int, start: bytes) -> int:
    """Guess the most memory that a file takes while it is read, from its size and its first bytes."""
    if not start.startswith(PACKED_STARTS):
        return size + TEXT_GROWTH * size
    most_unpacked = max(size, limits.UNPACKED_BYTES)
    return size + min(PACKED_GROWTH * size, most_unpacked)


class Admission:
    """This sets memory aside for uploads, so that they and the workspaces together stay under the limit."""

    def __init__(self, registry: Registry[Any], process_bytes: Callable[[], int] = resident_bytes) -> None:
        self._registry = registry
        self._process_bytes = process_bytes
        self._deciding = threading.Lock()
        self._reserved: dict[str, int] = {}

    async def reserve(self, ticket: str, visitor: str, size: int, start: bytes) -> None:
        """Wait until there is room to receive and read a file. Raises InputError if there will be none."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not await asyncio.to_thread(self._try, ticket, visitor, size, start):
            if time.monotonic() > deadline:
                raise InputError(BUSY)
            await asyncio.sleep(RETRY_SECONDS)

    def release(self, ticket: str) -> None:
        """Give back what was set aside, if anything was."""
        self._reserved.pop(ticket, None)

    def _try(self, ticket: str, visitor: str, size: int, start: bytes) -> bool:
        with self._deciding:
            # Before the workspaces are measured, or an upload that ends in between would count in neither.
            reserved = sum(self._reserved.copy().values())
            own = self._registry.get(visitor).nbytes
            _require_room_beside(own, size)
            wanted = reading_bytes(size, start)
            room = limits.WORKSPACES_BYTES - wanted
            is_small = wanted <= SMALL_SHARE * limits.WORKSPACES_BYTES
            if is_small and self._process_bytes() + reserved <= room:
                # The workspaces are part of the process. Measuring each would take a second in a full lab.
                self._reserved[ticket] = wanted
                return True
            held = sum(self._registry.sizes().values())
            if not is_small:
                if not reserved:
                    gc.collect()  # nobody is to be refused over garbage
                # The process holds more than its workspaces: its libraries, and whatever open tabs cling to.
                room -= max(self._process_bytes() - held, 0)
            if held + reserved > room:
                if reserved:
                    return False  # waiting for other uploads costs nobody their work
                # The guess is cautious, so a file that seems too large may still try with the server almost to itself.
                almost_alone = own + int(ALONE_SHARE * limits.WORKSPACES_BYTES)
                if not self._registry.fit_into(max(room, almost_alone), SPARE_SECONDS):
                    raise InputError(FULL)
            self._reserved[ticket] = wanted
            return True


def _require_room_beside(own: int, size: int) -> None:
    room = max(limits.WORKSPACES_BYTES - own, 0)
    if size > room:
        raise InputError(
            f"The file is {size / limits.MB:,.0f} MB, and this server has room for {room // limits.MB:,} MB beside "
            "your present workspace. Pick a sample to free that memory, or use a smaller file."
        )
