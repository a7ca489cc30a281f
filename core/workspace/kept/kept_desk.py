"""A kept desk starts from its visitor's place on disk, and writes its changes back there."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ...notices import InputError, quoted
from ...running.jobs import explained, without_data
from ..desk import Desk
from ..file.opening import DAMAGE
from ..value import Workspace
from .store import Place

_RETRY_SECONDS = 15
_MEANWHILE = "Until then, **Save workspace** on the Report page gives you a file of it."
_NOT_KEPT = "**Your latest work is not being kept.**"
IN_USE = (
    "Another Foldwise server on the same folder has this workspace open. Stop that one, or start this one with a "
    "`FOLDWISE_HOME` of its own."
)
OVERTAKEN = "Another Foldwise server on the same folder has changed this workspace. Restart this one to see that work."
NOT_READ = "Your earlier work is still on the disk, but could not be read. Restart the server to try again."
EXPIRED = "Your earlier work was deleted, since you were away for longer than this server keeps it."


def _cause(error: Exception) -> str:
    """Say in Markdown why the disk could not be used. A system's message names no file, which others might see."""
    if isinstance(error, OSError):
        return f"The server's disk says: {quoted(error.strerror or 'an error')}. Free some room, or check its folder."
    if not isinstance(error, InputError | MemoryError):
        logging.getLogger("foldwise").error("Keeping a workspace failed: %s", without_data(error))
    return explained(error)


class KeptDesk(Desk):
    """This desk outlasts the server. Without a `place` it is a plain desk. `tell` leaves its visitor a message."""

    def __init__(self, place: Place | None, tell: Callable[[str], None]) -> None:
        self._place = place
        self._tell = tell
        self._writing = threading.Lock()
        self._index: bytes | None = None  # on disk, as this desk last read or wrote it
        self._could_not_read = False
        self._retry_at = 0.0
        self.trouble = ""  # in Markdown: why changes are not reaching the disk
        super().__init__(self._pick_up(place) if place else None)
        self._kept = self._state()

    @property
    def lasts(self) -> bool:
        """Say whether the desk has a place on disk."""
        return self._place is not None

    def _pick_up(self, place: Place) -> Workspace | None:
        try:
            if place.has_expired():
                self._tell(EXPIRED)
            return self._read(place) if place.exists else None
        except Exception as error:  # nothing shows the workspace to be at fault, so it stays where it is
            self._could_not_read = True
            self._report(f"{NOT_READ} {_cause(error)}")
            return None

    def _read(self, place: Place) -> Workspace | None:
        is_ours = place.claim()
        if not is_ours:
            self._report(IN_USE)
        with suppress(OSError):  # a full disk can still be read
            place.note_visit()
        if (index := place.shelf.index()) is None:
            return None
        try:
            workspace, remarks = place.shelf.read(index)
        except (*DAMAGE, InputError) as error:
            if not is_ours:
                raise  # the other server may be writing it
            why = str(error) if type(error) is InputError else "One of its files is damaged."
            self._tell(
                f"**Your earlier work could not be opened.** {why} Nothing was deleted: it was moved to "
                f"{quoted(place.set_aside(), 100)} in the server's folder of workspaces."
            )
            return None
        self._index = index
        if remarks:
            self._tell(" ".join(remarks))
        return workspace

    def _state(self) -> list[object]:
        """Return the values that a snapshot is made from. They are immutable, so a change gives other objects."""
        return [self.workspace, *(job.result for job in list(self.jobs.values()))]

    def _report(self, cause: str) -> None:
        trouble = f"{_NOT_KEPT} {cause} {_MEANWHILE}"
        if trouble != self.trouble:
            self._tell(trouble)
        self.trouble = trouble

    def _write(self, place: Place) -> None:
        if self._could_not_read:
            raise InputError(NOT_READ)
        if not place.claim():
            raise InputError(IN_USE)
        if place.shelf.index() not in (None, self._index):
            place.release()
            raise InputError(OVERTAKEN)
        place.note_visit()
        self._index = place.shelf.write(self.snapshot())

    def keep(self, urgent: bool = False) -> bool:
        """Write what has changed, and say whether the disk now has all of it. Clicks do not wait for this.

        After a failure it rests for a while, unless it is `urgent`.
        """
        with self._writing:
            if self._place is None:
                return False
            state = self._state()
            is_kept = list(map(id, state)) == list(map(id, self._kept))
            if is_kept or (time.monotonic() < self._retry_at and not urgent):
                return is_kept
            try:
                self._write(self._place)
            except Exception as error:
                self._retry_at = time.monotonic() + _RETRY_SECONDS
                self._report(_cause(error))
                return False
            self._kept = state
            self.trouble = ""
            return True

    def set_down(self) -> None:
        """Write the last changes, stop the jobs, and leave the place for another desk to pick up."""
        self.keep(urgent=True)
        self.close()
        with self._writing:
            place, self._place = self._place, None
            if place:
                with suppress(OSError):
                    place.note_visit()
                place.release()

    def forget(self) -> None:
        """Stop the jobs, and delete for good all that the disk holds of this visitor."""
        with self._writing:
            if self._place and self._place.exists:
                if not self._place.claim():
                    raise InputError(f"Nothing was forgotten. {IN_USE}")
                try:
                    self._place.erase()
                except OSError as error:
                    raise InputError(f"Your work could not be deleted. {_cause(error)}") from None
            self._place = None
        self.close()
