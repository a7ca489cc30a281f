"""Write the file of a result's `save`."""

import hashlib
import os
import zipfile
import zlib
from pathlib import Path

from ..files import FileKind, InUse, explaining
from ..workspace.file.archive import read_index
from ..workspace.file.saving import save_workspace
from ..workspace.value import Workspace


def _is_a_workspace(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            read_index(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        return False
    return True


WORKSPACE = FileKind(
    "workspace",
    (".zip",),
    _is_a_workspace,
    "The dashboard's Report page opens it, and makes a report. For a table, use `to_frame()`; for a chart, `plot()`.",
)


def _as_input(path: Path, workspace: Workspace) -> InUse:
    """Return the path as one in use, if a table was read from it. A table keeps no path, but its file's hash."""
    if not path.is_file():
        return {}
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    sources = {"the data file": workspace.table.source, "the second table": workspace.table.second}
    uses = [use for use, source in sources.items() if source and source.table.sha256 == digest]
    return {path: uses[0]} if uses else {}


def write_workspace(workspace: Workspace, name: str | os.PathLike[str]) -> None:
    """Write the workspace of one result, whole or not at all."""
    path = WORKSPACE.path_of(name)
    with explaining(path):
        in_use = _as_input(path, workspace)
    WORKSPACE.check(path, in_use)  # before the work of packing
    WORKSPACE.write(path, save_workspace(workspace), in_use)
