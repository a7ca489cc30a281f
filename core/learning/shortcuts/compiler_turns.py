"""Let one process of an install compile at a time, and let every process see when one does."""

import hashlib
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

COMPILING = "Compiling the code for forests and boosting. A new install does this once, in under a minute."
_LOOK_SECONDS = 0.2


class NotOurTurn(Exception):
    """The code is not compiled yet, and this process is not to compile it now."""


def _file(suffix: str) -> Path:
    """Name a file of this user and this install. The install's own folder may be read-only."""
    name = hashlib.sha256(ascii((Path("~").expanduser(), __file__)).encode()).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"foldwise-{name}.{suffix}")


def is_compiling() -> bool:
    """Tell whether some process is compiling. The sign spares the lock, which those who look would take from others."""
    try:
        if _file("sign").exists():
            with FileLock(_file("lock"), blocking=False):
                _file("sign").unlink(missing_ok=True)  # its process was killed
    except OSError as error:
        return isinstance(error, Timeout)
    return False


def await_turn() -> None:
    """Wait until no other process is compiling."""
    while is_compiling():
        time.sleep(_LOOK_SECONDS)


def _take_turn(turn: ExitStack) -> None:
    try:
        turn.enter_context(FileLock(_file("lock"), blocking=False))
    except Timeout:
        raise NotOurTurn from None
    _file("sign").touch()
    turn.callback(_file("sign").unlink, missing_ok=True)


@contextmanager
def in_turn(may_compile: bool) -> Iterator[None]:
    """Take the turn if Numba starts to compile in this thread, or else raise `NotOurTurn`. Its cache needs no turn."""
    from numba.core import event  # which takes a while

    thread = threading.current_thread()
    turn = ExitStack()

    class Listener(event.Listener):
        has_begun = False

        def on_start(self, _: event.Event) -> None:
            if threading.current_thread() is thread and not self.has_begun:
                if not may_compile:
                    raise NotOurTurn
                with suppress(OSError):  # with no folder to write to, each process compiles for itself
                    _take_turn(turn)
                self.has_begun = True

        def on_end(self, _: event.Event) -> None:
            pass

    with turn, event.install_listener("numba:compile", Listener()):
        yield
