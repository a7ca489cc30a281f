"""Write and read the zip, which holds `workspace.json` and a member for each array, table and upload that it names."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ... import limits
from ...data.reading.formats.parquet import open_parquet
from ...notices import InputError
from .schema import FORMAT, VERSION, Pieces, StoredWorkspace
from .values import Unsound, converter, require

INDEX = "workspace.json"
_JSON_BYTES = 64 * limits.MB  # as Python objects it takes about ten times that
_SMALLER = "Press **Clear earlier work** on the Report page, and save again."

Member: TypeAlias = np.ndarray | Pieces | pd.DataFrame | bytes


def _require_size(size: int, most: int, what: str, remedy: str) -> None:
    if size > most:
        raise InputError(f"{what} {size / limits.MB:,.0f} MB; the limit is {most // limits.MB:,} MB. {remedy}")


def _require_openable(unpacked: int, index: int, remedy: str) -> None:
    _require_size(unpacked, limits.WORKSPACES_BYTES, "The workspace unpacks to", remedy)
    _require_size(index, _JSON_BYTES, "The workspace's list of results takes", remedy)


def _size_of(member: Member) -> int:
    if isinstance(member, Pieces):
        return sum(part.nbytes for part in member.parts)
    if isinstance(member, pd.DataFrame):
        return int(member.memory_usage(deep=True).sum())
    return len(member) if isinstance(member, bytes) else member.nbytes


def write_member(member: Member, file: Any) -> None:
    """Write an array, a table or an upload to a binary stream."""
    if isinstance(member, bytes):
        file.write(member)
    elif isinstance(member, pd.DataFrame):
        table = pa.Table.from_pandas(member, preserve_index=False).replace_schema_metadata(None)
        pq.write_table(table, file, compression="zstd")
    else:
        np.save(file, member.whole if isinstance(member, Pieces) else member, allow_pickle=False)


class _Outbox(io.RawIOBase):
    """This stream holds only what has been written since it was last emptied."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(self._written[-1])

    def emptied(self) -> list[bytes]:
        written, self._written = self._written, []
        return written


def index_of(stored: StoredWorkspace, name_of: Callable[[str, Member], str]) -> bytes:
    """Return `workspace.json`, and refuse a workspace that could not be opened again.

    `name_of` is handed each member with the pattern of its name, and returns that name.
    """
    sizes: dict[str, int] = {}

    def named(pattern: str, member: Member) -> str:
        name = name_of(pattern, member)
        sizes[name] = _size_of(member)
        return name

    writer = converter()
    writer.register_unstructure_hook(np.ndarray, partial(named, "arrays/{}.npy"))
    writer.register_unstructure_hook(Pieces, partial(named, "arrays/{}.npy"))
    writer.register_unstructure_hook(pd.DataFrame, partial(named, "tables/{}.parquet"))
    writer.register_unstructure_hook(bytes, partial(named, "uploads/{}"))
    index = json.dumps({"format": FORMAT, "version": VERSION, **writer.unstructure(stored)}, allow_nan=False).encode()
    _require_openable(len(index) + sum(sizes.values()), len(index), _SMALLER)
    return index


def write_archive(stored: StoredWorkspace) -> Iterator[bytes]:
    """Yield the file in pieces, so that it is never in memory whole."""
    members: dict[str, Member] = {}
    names: dict[int, str] = {}

    def name_of(pattern: str, member: Member) -> str:
        name = names.setdefault(id(member), pattern.format(len(names)))
        members[name] = member
        return name

    index = index_of(stored, name_of)
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, member in {INDEX: index, **members}.items():
            with archive.open(name, "w", force_zip64=True) as file:
                write_member(member, file)
            yield from outbox.emptied()
    yield from outbox.emptied()


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read one member of the zip, and never more of it than the zip's directory announces."""
    try:
        entry = archive.getinfo(name)
    except KeyError:
        raise Unsound from None
    is_encrypted = entry.flag_bits & 1
    require(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) and not is_encrypted)
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)  # with no size given, zipfile inflates first and compares afterwards


def read_index(archive: zipfile.ZipFile) -> dict[str, Any]:
    """Read the `workspace.json` of any version, once the zip's directory shows that the file is within the limits."""
    require(INDEX in archive.namelist())
    unpacked = sum(entry.file_size for entry in archive.infolist())
    _require_openable(unpacked, archive.getinfo(INDEX).file_size, "Save a smaller one.")
    return parsed_index(read_member(archive, INDEX))


def parsed_index(content: bytes) -> dict[str, Any]:
    """Parse a `workspace.json`, and refuse one that is not ours or is from a newer Foldwise."""
    index = json.loads(content)
    require(isinstance(index, dict) and index.get("format") == FORMAT and type(index.get("version")) is int)
    if index["version"] > VERSION:
        raise InputError(
            f"This workspace file has format version {index['version']}, from a newer Foldwise; this one reads up "
            f"to version {VERSION}. Update Foldwise to open it."
        )
    return dict(index)


def frame_in(content: bytes) -> pd.DataFrame:
    """Read a Parquet member as a table."""
    return open_parquet(content).to_pandas(ignore_metadata=True)


def read_records(index: dict[str, Any], read: Callable[[str], bytes]) -> StoredWorkspace:
    """Read the records of format 2 or later. `read` gives a member by its name, and is asked once for each."""

    @cache
    def array(name: str) -> np.ndarray:
        values = np.lib.format.read_array(io.BytesIO(read(name)), allow_pickle=False)
        require(values.dtype.kind in "bif")
        return values

    frame = cache(lambda name: frame_in(read(name)))
    upload = cache(read)
    reader = converter()
    reader.register_structure_hook(np.ndarray, lambda name, _: array(name))
    reader.register_structure_hook(Pieces, lambda name, _: Pieces([array(name)]))
    reader.register_structure_hook(pd.DataFrame, lambda name, _: frame(name))
    reader.register_structure_hook(bytes, lambda name, _: upload(name))
    content = {key: value for key, value in index.items() if key not in ("format", "version")}
    return reader.structure(content, StoredWorkspace)
