"""Keep each visitor's workspace, and decide for how long."""

import gc
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from core import limits

from . import downloads, news

RULE = f"A workspace is kept in the server's memory until it has been idle for {limits.IDLE_HOURS} hours."
REMEDY = "To keep your work for longer, download the workspace file from the Report page."
EXPIRED = f"Your earlier workspace expired, and its work is lost. {RULE} {REMEDY}"
EVICTED = f"The server's memory filled up. Your earlier workspace was cleared to make room, and is lost. {REMEDY}"
RESTARTED = f"The server has restarted since you were last here, so any work from before is lost. {REMEDY}"


class Belongings(Protocol):
    """This is all that the server knows of a workspace."""

    @property
    def nbytes(self) -> int:
        """Return the bytes of memory that the workspace holds."""

    @property
    def busy(self) -> bool:
        """Return whether one of the workspace's jobs is running."""

    def close(self) -> None:
        """Stop its jobs."""


Kept = TypeVar("Kept", bound=Belongings)


@dataclass(frozen=True)
class _Entry(Generic[Kept]):
    visitor: str
    workspace: Kept
    seen: float


class Registry(Generic[Kept]):
    """The registry holds the workspaces of all visitors.

    `create` makes an empty one. `shrink` drops from one what can be computed again, and is tried before any is cleared.
    `holds_work` says whether losing one is worth a message.
    """

    def __init__(
        self,
        create: Callable[[], Kept],
        shrink: Callable[[Kept], None] = lambda _: None,
        holds_work: Callable[[Kept], bool] = lambda _: True,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._create = create
        self._shrink = shrink
        self._holds_work = holds_work
        self._clock = clock
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, _Entry[Kept]] = OrderedDict()

    def get(self, visitor: str) -> Kept:
        """Return a visitor's workspace, made if there is none. Asking for it counts as activity."""
        with self._lock:
            entry = self._entries.pop(visitor, None)
            workspace = entry.workspace if entry else self._create()
            self._entries[visitor] = _Entry(visitor, workspace, self._clock())
            return workspace

    def sizes(self) -> dict[str, int]:
        """Return the bytes that each visitor holds."""
        return {entry.visitor: entry.workspace.nbytes for entry in self._longest_idle_first()}

    def note_restart(self, visitor: str) -> None:
        """Tell a visitor whose cookie is from another start of the server that their work is gone."""
        # Servers on two ports of one machine share the cookie, so the work may be here after all.
        if visitor not in self._entries:
            news.tell(visitor, RESTARTED)

    def sweep(self) -> None:
        """Clear the workspaces that have expired, then as many as it takes to get under the limit."""
        for entry in self._longest_idle_first():
            if self._clock() - entry.seen > limits.IDLE_HOURS * 3600:
                self._remove(entry, EXPIRED)
        self.fit_into(limits.WORKSPACES_BYTES)
        gc.collect()  # a dropped table may hang in a cycle, and a quiet server triggers no collection

    def fit_into(self, most: int, spare_seconds: float | None = None) -> bool:
        """Bring all workspaces together down to `most` bytes, and say whether that worked.

        With `spare_seconds`, those that are busy or were used within that time are left alone.
        """
        entries = self._longest_idle_first()
        sizes = {entry.visitor: entry.workspace.nbytes for entry in entries}
        if spare_seconds is not None:
            entries = [entry for entry in entries if not self._in_use(entry, spare_seconds)]
        excess = sum(sizes.values()) - most
        if excess > sum(sizes[entry.visitor] for entry in entries):
            return False  # nobody's work is cleared in vain

        for entry in entries:
            if excess > 0:
                self._shrink(entry.workspace)
                smaller = entry.workspace.nbytes
                excess -= sizes[entry.visitor] - smaller
                sizes[entry.visitor] = smaller

        tiny = limits.WORKSPACES_BYTES / 10_000  # clearing such a one frees nothing
        for entry in sorted(entries, key=lambda entry: entry.workspace.busy):
            if excess > 0 and sizes[entry.visitor] > tiny and self._remove(entry, EVICTED):
                excess -= sizes[entry.visitor]
        return excess <= 0

    def close(self) -> None:
        """Stop every workspace's jobs, as the server ends."""
        for entry in self._longest_idle_first():
            entry.workspace.close()

    def _in_use(self, entry: _Entry[Kept], seconds: float) -> bool:
        return entry.workspace.busy or self._clock() - entry.seen < seconds

    def _longest_idle_first(self) -> list[_Entry[Kept]]:
        with self._lock:
            return list(self._entries.values())

    def _remove(self, entry: _Entry[Kept], reason: str) -> bool:
        with self._lock:
            if self._entries.get(entry.visitor) is not entry:
                return False  # its owner has just come back, or another thread has cleared it
            del self._entries[entry.visitor]
            if self._holds_work(entry.workspace):
                news.tell(entry.visitor, reason)
        downloads.withdraw(entry.visitor)
        entry.workspace.close()
        return True
