"""Hold visitors' workspaces in memory while they are in use. For one that is kept on disk, that is only a cache."""

import gc
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar
from weakref import WeakValueDictionary

from core import limits

from . import downloads, news
from .process import resident_bytes

REMEDY = "To keep your work for longer, download the workspace file from the Report page."
EXPIRED = f"Your earlier workspace was idle for {limits.IDLE_HOURS} hours, and its work is lost. {REMEDY}"
EVICTED = f"The server's memory filled up. Your earlier workspace was cleared to make room, and is lost. {REMEDY}"
RESTARTED = f"The server has restarted since you were last here, so your work from before is lost. {REMEDY}"


class Belongings(Protocol):
    """This is all that the server knows of a workspace."""

    @property
    def nbytes(self) -> int:
        """Return the bytes of memory that the workspace holds."""

    @property
    def busy(self) -> bool:
        """Return whether one of the workspace's jobs is running."""

    @property
    def holds_work(self) -> bool:
        """Return whether losing the workspace is worth a message."""

    @property
    def lasts(self) -> bool:
        """Return whether the workspace has a place on disk."""

    def drop_derived(self) -> None:
        """Free what can be computed again."""

    def keep(self, urgent: bool = False) -> bool:
        """Write what has changed, and return whether the disk has all of it."""

    def set_down(self) -> None:
        """Write the last changes, and stop the jobs."""

    def forget(self) -> None:
        """Stop the jobs, and delete what the disk has."""


Kept = TypeVar("Kept", bound=Belongings)


@dataclass(frozen=True)
class _Entry(Generic[Kept]):
    visitor: str
    workspace: Kept
    seen: float


class Registry(Generic[Kept]):
    """The registry holds the workspaces of all visitors.

    `pick_up` gives a visitor's workspace from the disk, or a new one. `keeps` says whether the server writes any.
    """

    def __init__(
        self,
        pick_up: Callable[[str], Kept],
        keeps: Callable[[], bool] = lambda: False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._pick_up = pick_up
        self._keeps = keeps
        self._clock = clock
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, _Entry[Kept]] = OrderedDict()
        self._turns: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    def _turn(self, visitor: str) -> threading.RLock:
        """Return the lock for picking up or setting down one workspace. Other visitors do not wait for the disk."""
        with self._lock:
            return self._turns.setdefault(visitor, threading.RLock())

    def get(self, visitor: str) -> Kept:
        """Return a visitor's workspace, picked up if it is not in memory. Asking for it counts as activity."""
        with self._turn(visitor):
            entry = self._entries.get(visitor)
            workspace = entry.workspace if entry else self._pick_up(visitor)
            with self._lock:
                self._entries[visitor] = _Entry(visitor, workspace, self._clock())
                self._entries.move_to_end(visitor)
            return workspace

    def keep_all(self) -> None:
        """Write the changes of every workspace to the disk."""
        for entry in self._longest_idle_first():
            entry.workspace.keep()

    def forget(self, visitor: str) -> None:
        """Delete a visitor's workspace from the disk and from memory."""
        with self._turn(visitor):
            self.get(visitor).forget()
            self._drop(visitor)

    def sizes(self) -> dict[str, int]:
        """Return the bytes that each visitor holds."""
        return {entry.visitor: entry.workspace.nbytes for entry in self._longest_idle_first()}

    def has_work(self, visitor: str) -> bool:
        """Say whether a visitor has work in memory. Asking picks nothing up, and does not count as activity."""
        entry = self._entries.get(visitor)
        return entry is not None and entry.workspace.holds_work

    def note_restart(self, visitor: str) -> None:
        """Tell a visitor who had work under another start of the server that it is gone, if none is kept."""
        # Servers on two ports of one machine share the cookie, so the work may be here after all.
        if not self._keeps() and visitor not in self._entries:
            news.tell(visitor, RESTARTED)

    def sweep(self) -> None:
        """Set down the idle workspaces, and then as many as it takes to get under the limit."""
        for entry in self._longest_idle_first():
            if self._in_use(entry, limits.IDLE_HOURS * 3600):
                continue
            if entry.workspace.keep() or not entry.workspace.lasts:  # one that the disk refuses waits for it
                self._remove(entry, EXPIRED)
        if resident_bytes() < limits.WORKSPACES_BYTES // 2:
            return  # measuring every workspace, and collecting, would hold up a full lab for a second
        self.fit_into(limits.WORKSPACES_BYTES)
        gc.collect()  # a dropped table may hang in a cycle, and a quiet server triggers no collection

    def fit_into(self, most: int, spare_seconds: float | None = None) -> bool:
        """Bring all workspaces together down to `most` bytes, and say whether that worked.

        Those with a running job stay and, with `spare_seconds`, so do those that were used within that time.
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
                entry.workspace.drop_derived()
                smaller = entry.workspace.nbytes
                excess -= sizes[entry.visitor] - smaller
                sizes[entry.visitor] = smaller

        tiny = limits.WORKSPACES_BYTES / 10_000  # clearing such a one frees nothing
        resting = [entry for entry in entries if excess > 0 and not entry.workspace.busy]
        for entry in sorted(resting, key=lambda entry: not entry.workspace.keep()):  # first those that lose nothing
            if excess > 0 and sizes[entry.visitor] > tiny and self._remove(entry, EVICTED):
                excess -= sizes[entry.visitor]
        return excess <= 0

    def close(self) -> None:
        """Set down every workspace, as the server ends."""
        for entry in self._longest_idle_first():
            entry.workspace.set_down()

    def _in_use(self, entry: _Entry[Kept], seconds: float) -> bool:
        return entry.workspace.busy or self._clock() - entry.seen < seconds

    def _longest_idle_first(self) -> list[_Entry[Kept]]:
        with self._lock:
            return list(self._entries.values())

    def _remove(self, entry: _Entry[Kept], if_lost: str) -> bool:
        with self._turn(entry.visitor):
            if self._entries.get(entry.visitor) is not entry:
                return False  # its owner has just come back, or another thread has cleared it
            if not entry.workspace.keep(urgent=True) and entry.workspace.holds_work:
                news.tell(entry.visitor, if_lost)
            entry.workspace.set_down()
            self._drop(entry.visitor)
        return True

    def _drop(self, visitor: str) -> None:
        with self._lock:
            del self._entries[visitor]
        downloads.withdraw(visitor)
