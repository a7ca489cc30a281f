"""Lay out the folder of all kept workspaces, and hold it to its policy's time and room."""

import hashlib
import shutil
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ... import limits
from ...notices import InputError
from .policy import Policy
from .shelf import Shelf

_DAY = 24 * 3600
_VISITED = "last-visit"  # an empty file; a workspace without it was promised no end, and never expires
_EXPIRED = ".expired"  # ends the name of an empty file, which lets a late visitor be told


class Place:
    """A place is one visitor's folder. Only the server that has claimed it may change it."""

    def __init__(self, store: "Store", name: str) -> None:
        self._policy = store.policy
        self._folder = store.policy.folder / name
        self._lock = FileLock(self._folder.with_suffix(".lock"), mode=0o600, thread_local=False)
        self.shelf = Shelf(self._folder / "workspace", store.require_room)

    @property
    def exists(self) -> bool:
        """Say whether anything is kept here."""
        return self._folder.exists()

    def claim(self) -> bool:
        """Claim the place until it is released or this process ends. Return False if another server has it."""
        self._policy.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._lock.is_locked:
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                return False
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return True

    def release(self) -> None:
        """Let any server claim the place."""
        self._lock.release()

    def note_visit(self) -> None:
        """Start the workspace's days anew or, under a policy that sets none, take its end away."""
        if not self._lock.is_locked:
            return
        if self._policy.days is None:
            (self._folder / _VISITED).unlink(missing_ok=True)
        else:
            (self._folder / _VISITED).touch(mode=0o600)

    def set_aside(self) -> str:
        """Move an unreadable workspace out of the way of new work, and return the name of its folder."""
        names = (f"unreadable-{number}" for number in count(1))
        name = next(name for name in names if not (self._folder / name).exists())
        self.shelf.folder.rename(self._folder / name)
        return f"{self._folder.name}/{name}"

    def erase(self) -> None:
        """Delete all that is kept in a claimed place, and release it."""
        self.shelf.abandon()  # first, so that a kill cannot leave half a workspace to be picked up
        shutil.rmtree(self._folder)
        self.release()
        with suppress(OSError):  # another server may be trying it
            Path(self._lock.lock_file).unlink()

    def expire(self) -> None:
        """Erase the workspace if its days are over and no server has it open."""
        if self._policy.days and _days_since(self._folder / _VISITED) > self._policy.days and self.claim():
            self.erase()
            self._folder.with_suffix(_EXPIRED).touch(mode=0o600)

    def has_expired(self) -> bool:
        """Say, once, whether a workspace was erased here for its age."""
        note = self._folder.with_suffix(_EXPIRED)
        found = note.exists()
        if found:
            note.unlink(missing_ok=True)
        return found


def _days_since(path: Path) -> float:
    """Return a file's age, which is 0 if there is no such file."""
    with suppress(FileNotFoundError):
        return (time.time() - path.stat().st_mtime) / _DAY
    return 0.0


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # another workspace is being tidied
            total += path.stat().st_size if path.is_file() else 0
    return total


class Store:
    """A store holds the places of all visitors."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._used: int | None = None  # at most; deletions are noticed only when it is counted again
        self._counting = threading.Lock()

    def place_of(self, visitor: str) -> Place:
        """Return a visitor's place. Its name is a hash, so that the folder does not give away anyone's cookie."""
        return Place(self, hashlib.sha256(visitor.encode()).hexdigest())

    def require_room(self, size: int) -> None:
        """Count so many more bytes as used, or refuse them. Nobody's work is deleted to make room for another's."""
        if self.policy.megabytes is None:
            return
        most = self.policy.megabytes * limits.MB
        with self._counting:
            if self._used is None or self._used + size > most:
                self._used = _bytes_in(self.policy.folder)
            if self._used + size > most:
                raise InputError(f"The server's room for visitors' work, {self.policy.megabytes:,} MB, is full.")
            self._used += size

    def sweep(self) -> None:
        """Erase the workspaces whose days are over, and the notes about them that no cookie can lead to any more."""
        for visited in list(self.policy.folder.glob(f"*/{_VISITED}")):
            Place(self, visited.parent.name).expire()
        for note in list(self.policy.folder.glob(f"*{_EXPIRED}")):
            if _days_since(note) > limits.COOKIE_DAYS:
                note.unlink(missing_ok=True)
