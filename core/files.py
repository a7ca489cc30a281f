"""Write a user's files: all or nothing, and never in place of an input or of a file of another kind.

New content goes into a spare file beside its target, and takes the target's name only when it is whole.
"""

import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from .notices import InputError, quoted

InUse = Mapping[Path | int, str]  # what each path or open descriptor is used as, such as "the data file"

# These endings promise a kind of content. Any other, or none, suits every file.
_KNOWN_ENDINGS = {
    *(".csv", ".tsv", ".tab", ".txt", ".json", ".xml", ".yaml", ".yml", ".toml", ".arff", ".parquet", ".feather"),
    *(".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".sav", ".dta", ".sas7bdat", ".xpt", ".rds", ".rda", ".rdata"),
    *(".html", ".htm", ".md", ".pdf", ".tex", ".doc", ".docx", ".pptx", ".png", ".jpg", ".jpeg", ".svg"),
    *(".py", ".ipynb", ".r", ".pkl", ".pickle", ".joblib", ".skops", ".onnx", ".npy", ".npz", ".h5"),
    *(".zip", ".gz", ".bz2", ".xz", ".tar", ".7z"),
}
# Opened by its name, a stream that leads to a file would start again at the top, over what was printed before.
_STANDARD_STREAMS = {Path("/dev/stdout"): 1, Path("/dev/fd/1"): 1, Path("/dev/stderr"): 2, Path("/dev/fd/2"): 2}
_OPENING_BYTES = 4096


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write at `path` into a message for the user."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(
            f"{quoted(path)} cannot be written: its folder does not exist. Make the folder, or choose another path."
        ) from None
    except OSError as error:
        raise InputError(
            f"{quoted(path)} cannot be written: {error.strerror or error}. Correct that, or choose another path."
        ) from None


def opening_of(path: Path) -> bytes:
    """Return a file's first bytes, which tell its kind."""
    with path.open("rb") as file:
        return file.read(_OPENING_BYTES)


def use_of(file: Path | int, in_use: InUse) -> str | None:
    """Return what a file is already used as, under this or any other name. Pipes and terminals can be shared."""
    for other, use in in_use.items():
        with suppress(OSError):  # what does not exist is not in use
            found = os.stat(file)
            if stat.S_ISREG(found.st_mode) and os.path.samestat(found, os.stat(other)):
                return use
    return None


def _behind_links(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _spare_in(folder: Path) -> Path:
    return folder / f".foldwise-{secrets.token_hex(8)}.tmp"


def _is_stream(path: Path) -> bool:
    """Tell a pipe, a terminal or a device, which has no content to keep, from a file or a folder."""
    return path in _STANDARD_STREAMS or (path.exists() and not path.is_file() and not path.is_dir())


def require_writable(folder: Path) -> None:
    """Raise OSError unless a file can be made in the folder. Only trying tells, on every kind of disk."""
    spare = _spare_in(folder)
    try:
        spare.write_bytes(b"\n")  # an empty file would fit on a full disk
    finally:
        spare.unlink(missing_ok=True)


def require_replaceable(path: Path, noun: str, is_ours: Callable[[Path], bool], in_use: InUse) -> None:
    """Refuse a path unless it holds nothing, an empty file, or an earlier `noun` that `is_ours`."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return
    if stat.S_ISDIR(found.st_mode):
        raise InputError(f"{quoted(path)} is a folder, where a file is needed. Choose another name.")
    if use := use_of(path, in_use):
        raise InputError(f"{quoted(path)} is {use}, which the {noun} would overwrite. Choose another name.")
    if not stat.S_ISREG(found.st_mode) or (found.st_size and not is_ours(path)):
        raise InputError(
            f"{quoted(path)} exists and is no {noun} of Foldwise's, so it is left as it is. "
            "Choose another name, or move that file away."
        )
    if not os.access(path, os.W_OK):
        raise InputError(f"{quoted(path)} is read-only. Choose another name, or allow writing to it.")


@contextmanager
def _staging(target: Path, cleanup: ExitStack, private: bool = False) -> Iterator[BinaryIO]:
    """Open a spare file beside the target, with the target's permissions. `cleanup` removes it if it is left over."""
    spare = _spare_in(target.parent)
    cleanup.callback(spare.unlink, missing_ok=True)
    with open(spare, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
        with suppress(OSError):  # the target may be new, and some disks keep no permissions
            shutil.copymode(target, spare)
        yield file
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave the name without the content


def _staged(target: Path, content: bytes, cleanup: ExitStack) -> Path:
    with _staging(target, cleanup) as file:
        file.write(content)
    return Path(file.name)


@contextmanager
def written_whole(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Open a file that is written whole, or else is left as it was. Only its owner can read a `private` one.

    A link stays a link, and its file gets the content.
    """
    target = _behind_links(path)
    with ExitStack() as cleanup:
        with _staging(target, cleanup, private) as file:
            yield file
        Path(file.name).replace(target)


def _put_back(earlier: Path, target: Path) -> None:
    with suppress(FileNotFoundError):  # it had not yet been moved
        earlier.replace(target)


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write all the files and the folders that they need, or raise and leave everything as it was."""
    with ExitStack() as undo:
        for folder in sorted({folder for path in contents for folder in path.parents}):
            if not folder.exists():
                folder.mkdir()
                undo.callback(folder.rmdir)
        targets = {_behind_links(path): content for path, content in contents.items()}
        spares = {target: _staged(target, content, undo) for target, content in targets.items()}
        # Only renaming is left, which takes a moment. Each earlier file is kept until the last new one is in place.
        earlier = {target: _spare_in(target.parent) for target in targets if target.exists()}
        for target, spare in spares.items():
            if target in earlier:
                undo.callback(_put_back, earlier[target], target)
                target.replace(earlier[target])
            else:
                undo.callback(target.unlink, missing_ok=True)
            spare.replace(target)
        undo.pop_all()
    for file in earlier.values():
        file.unlink()


@dataclass(frozen=True)
class FileKind:
    """This is a kind of file that Foldwise writes at a path of the user's choice."""

    noun: str
    endings: tuple[str, ...]  # that suit it, the usual one first
    is_ours: Callable[[Path], bool]  # whether an existing file is of this kind
    elsewhere: str = ""  # where to get the other kinds that a wrong ending may have meant

    def path_of(self, name: str | os.PathLike[str]) -> Path:
        """Return what the user gave as a path, and refuse what can name no file."""
        if not isinstance(name, str | os.PathLike) or "\0" in str(name) or not os.path.basename(name):
            example = quoted(self.noun + self.endings[0])
            raise InputError(f"{quoted(repr(name))} is no name for a file. Give one such as {example}.")
        return Path(name)

    def check(self, path: Path, in_use: InUse) -> None:
        """Refuse a path at which this kind cannot be written, or only at the cost of another file."""
        with explaining(path):
            if _is_stream(path):
                return
            require_replaceable(path, self.noun, self.is_ours, in_use)
            if path.suffix.lower() in _KNOWN_ENDINGS.difference(self.endings):
                raise InputError(
                    f"A {self.noun} is a {quoted(self.endings[0])} file, so {quoted(path)} would not hold what its "
                    f"name says. Call it {quoted(path.with_suffix(self.endings[0]))}. {self.elsewhere}".rstrip()
                )
            require_writable(_behind_links(path).parent)

    def write(self, path: Path, pieces: Iterable[bytes], in_use: InUse) -> None:
        """Check the path as it is now, and write the file whole or not at all."""
        self.check(path, in_use)
        with explaining(path):
            if not _is_stream(path):
                with written_whole(path) as file:
                    file.writelines(pieces)
                return
            content = b"".join(pieces)  # a stream can take nothing back
            with open(os.dup(_STANDARD_STREAMS[path]) if path in _STANDARD_STREAMS else path, "wb") as stream:
                stream.write(content)
