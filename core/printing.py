"""Print to a stream that may lack some characters, be full, or be gone."""

import errno
import os
import sys
from contextlib import suppress
from typing import TextIO

_STAND_INS = {"★": "*", "×": "x", "“": '"', "”": '"'}  # of one character each, so that a table's columns stay in line


def printable(text: str, stream: TextIO | None) -> str:
    """Return the text in characters that the stream has. Our own signs get a stand-in, and others their code."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    for sign, stand_in in _STAND_INS.items():
        if not sign.encode(encoding, "ignore"):
            text = text.replace(sign, stand_in)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def show(text: str, stream: TextIO | None) -> None:
    """Write the text at once, or raise OSError."""
    if stream is None:  # as Python has it when a program starts with the stream closed
        raise OSError(errno.EBADF, "It is closed")
    try:
        stream.write(printable(text, stream))
        stream.flush()
    except OSError:
        _discard(stream)
        raise


def _discard(stream: TextIO) -> None:
    """Lead a broken stream nowhere. Python would else try it again as it exits, and change the exit status."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def tell(message: str) -> None:
    """Print a line on standard error. If that fails there is nobody left to tell, and the work goes on."""
    with suppress(OSError):
        show(f"{message}\n", sys.stderr)


def printed(text: str) -> bool:
    """Write the text on standard output, or else say why not. Return whether it was written."""
    try:
        show(text, sys.stdout)
    except OSError as error:
        reason = "Its reader has closed the pipe" if isinstance(error, BrokenPipeError) else error.strerror
        tell(f"Standard output cannot be written: {reason}. What it got is incomplete; send it somewhere else.")
        return False
    return True
