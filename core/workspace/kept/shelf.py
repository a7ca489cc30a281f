"""Keep one workspace in a folder: the members of a workspace file, unpacked, each named by its content's hash.

A member is written before the index that names it, and deleted only after the index has let it go. So whenever the
program is killed, the folder holds a whole workspace.
"""

import hashlib
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...files import written_whole
from ..file.archive import INDEX, Member, index_of, write_member
from ..file.opening import open_members
from ..file.saving import packed
from ..file.schema import Pieces
from ..file.values import require
from ..value import Workspace

_MEMBER = re.compile(r"(?:arrays|tables|uploads)/(?P<hash>[0-9a-f]{64})(?:\.npy|\.parquet)?")


class _Measure(io.RawIOBase):
    """This stream keeps only the hash and the size of what is written to it."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.size = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.hash.update(data)
        self.size += len(data)
        return len(data)


def _identity(member: Member) -> tuple[int, ...]:
    return tuple(map(id, member.parts if isinstance(member, Pieces) else [member]))


class Shelf:
    """A shelf reads and writes one folder. `require_room` is asked before so many more bytes are written."""

    def __init__(self, folder: Path, require_room: Callable[[int], None]) -> None:
        self.folder = folder
        self._require_room = require_room
        # What the last save held, so that it need not be hashed again. Holding a member keeps its identity its own.
        self._saved: dict[tuple[int, ...], tuple[Member, str]] = {}

    def index(self) -> bytes | None:
        """Return the index as it is on disk, or None if nothing has been kept here."""
        return (self.folder / INDEX).read_bytes() if (self.folder / INDEX).exists() else None

    def abandon(self) -> None:
        """Delete the index, after which nothing here can be picked up."""
        (self.folder / INDEX).unlink(missing_ok=True)

    def read(self, index: bytes) -> tuple[Workspace, list[str]]:
        """Return the workspace of an index, with remarks on it. Raise `Unsound` or the like if it is damaged."""
        return open_members(index, self._read_member)

    def _read_member(self, name: str) -> bytes:
        parts = _MEMBER.fullmatch(name)
        require(parts and (self.folder / name).is_file())
        content = (self.folder / name).read_bytes()
        require(parts and hashlib.sha256(content).hexdigest() == parts["hash"])
        return content

    def write(self, workspace: Workspace) -> bytes:
        """Write what is new in a workspace, and return its index. If that fails, the folder is left as it was."""
        saved: dict[tuple[int, ...], tuple[Member, str]] = {}
        added: list[Path] = []

        def name_of(pattern: str, member: Member) -> str:
            key = _identity(member)
            if key not in saved:
                _, name = self._saved.get(key, (None, ""))
                is_there = (self.folder / name).is_file()
                saved[key] = member, name if is_there else self._add(pattern, member, added)
            return saved[key][1]

        self.folder.mkdir(mode=0o700, exist_ok=True)
        try:
            index = index_of(packed(workspace, with_figures=False), name_of)
            with written_whole(self.folder / INDEX, private=True) as file:
                file.write(index)
        except BaseException:
            for path in added:
                path.unlink()
            raise
        self._saved = saved
        self._tidy({INDEX, *(name for _, name in saved.values())})
        return index

    def _add(self, pattern: str, member: Member, added: list[Path]) -> str:
        """Return a member's name, and write it unless the folder has it already."""
        measure = _Measure()
        write_member(member, measure)
        name = pattern.format(measure.hash.hexdigest())
        path = self.folder / name
        if not path.exists():
            self._require_room(measure.size)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            with written_whole(path, private=True) as file:
                write_member(member, file)
            added.append(path)
        return name

    def _tidy(self, named: set[str]) -> None:
        """Delete the members that the workspace no longer has, and whatever a killed save left behind."""
        for path in list(self.folder.rglob("*")):
            if path.relative_to(self.folder).as_posix() not in named and path.is_file():
                path.unlink()
