"""See what a write has changed, and make one fail."""

import errno
import os
from pathlib import Path


def contents_of(folder):
    """Return every file's bytes, hidden ones too, and None for every folder."""
    paths = (path for path in Path(folder).rglob("*") if "__pycache__" not in path.parts)
    return {path: path.read_bytes() if path.is_file() else None for path in paths}


def fill_the_disk(monkeypatch, after=0):
    """Let `after` more files reach the disk, and no others."""
    room = iter(range(after))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
