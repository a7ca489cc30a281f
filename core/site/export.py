"""Write the site into a folder, which may hold an earlier export and other files of the user's."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ..files import InUse, explaining, opening_of, require_replaceable, require_writable, write_together
from ..notices import InputError, quoted

_LANDMARK = "plotly.packed"  # every export has this file, and no other site does
# Each of our files has one of these near its start, by its ending.
_MARKS = {
    ".html": (b'class="foldwise-site"',),
    ".css": (b".foldwise-site",),
    ".js": (b"const LESSONS = ", b"plotly.js v", b"document.currentScript.packed"),
    ".packed": (b"\x1f\x8b",),  # as gzip begins
}


def _is_exported(folder: Path, file: Path) -> bool:
    return (folder / _LANDMARK).exists() and any(mark in opening_of(file) for mark in _MARKS[file.suffix])


def check_export(names: Iterable[str], folder: Path, in_use: InUse) -> None:
    """Refuse a folder that cannot be written, or in which these names would replace anything but an earlier export."""
    paths = [folder / name for name in names]
    with explaining(folder):
        for parent in {path.parent for path in paths}:
            nearest = next(each for each in (parent, *parent.parents) if each.exists() or each.is_symlink())
            if not nearest.is_dir():
                raise InputError(f"{quoted(nearest)} is a file, where a folder is needed. Export to a new folder.")
            require_writable(nearest)
        if (folder / "index.html").exists() and not (folder / _LANDMARK).exists():
            raise InputError(f"{quoted(folder)} holds an index.html of its own. Export to a new folder.")
        for path in paths:
            require_replaceable(path, "lesson file", partial(_is_exported, folder), in_use)


def write_site(files: Iterable[tuple[str, bytes]], folder: Path) -> None:
    """Write all the files into a folder, or none of them."""
    contents = dict(files)
    check_export(contents, folder, {})
    # The landmark goes first, so that even an export that was killed is known as ours.
    names = sorted(contents, key=lambda name: name != _LANDMARK)
    with explaining(folder):
        write_together({folder / name: contents[name] for name in names})
