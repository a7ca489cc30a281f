"""The workspace file: a zip of JSON and Parquet, described in docs/exports.md."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .. import limits
from ..data.declared import open_parquet
from ..data.samples import SAMPLES
from ..data.table import Reading, Table
from ..notices import InputError, quoted
from .results import versions
from .saved import Work, check_problem, check_results, splits_fingerprint
from .stored import DTYPES, Reader, Writer, require

FORMAT, VERSION = "foldwise-workspace", 1
JSON_BYTES = 64 * limits.MB  # as Python objects it takes about ten times that

_INDEX, _TABLE, _SOURCE = "workspace.json", "table.parquet", "source.parquet"
_UNCHANGED = "Your present workspace is unchanged."
_SMALLER = "Use fewer rows, methods or rounds, or download the report and the script instead."


@dataclass(frozen=True, eq=False)
class Saved:
    table: Table
    source: bytes | None  # the uploaded file, so that it can be read again with other options
    work: Work
    versions: dict[str, str] = field(default_factory=versions)


class _Refused(InputError):
    """The file is sound as far as it was read, but cannot be opened here."""


def _require_size(size: int, most: int, what: str, remedy: str) -> None:
    if size > most:
        raise _Refused(f"{what} {size / limits.MB:,.0f} MB; the limit is {most // limits.MB:,} MB. {remedy}")


def _require_unpackable(archive: zipfile.ZipFile, remedy: str) -> None:
    """Judged from the zip's and the Parquet files' own directories, before the memory is spent."""
    what = "The workspace unpacks to"
    _require_size(sum(member.file_size for member in archive.infolist()), limits.UNPACKED_BYTES, what, remedy)
    _require_size(archive.getinfo(_INDEX).file_size, JSON_BYTES, "The workspace's list of results takes", remedy)


def _require_decodable(members: dict[str, bytes], remedy: str) -> None:
    size = 0
    for data in members.values():
        metadata = pq.read_metadata(io.BytesIO(data))
        packed = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        size += max(metadata.num_rows * metadata.num_columns * 8, packed)
    _require_size(size, limits.UNPACKED_BYTES, "The workspace unpacks to", remedy)


def _parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table.replace_schema_metadata(None), buffer, compression="zstd")
    return buffer.getvalue()


def save_workspace(saved: Saved) -> bytes:
    """Refuses to write a file that could not be opened again."""
    writer, table = Writer(), saved.table
    index = {
        "format": FORMAT,
        "version": VERSION,
        "saved_with": saved.versions,
        "splits": splits_fingerprint(saved.work),
        "table": {"name": table.name, "sha256": table.sha256, "reading": writer.write(table.reading)},
        "work": writer.write(saved.work),
        "problems": writer.problems,
    }
    members = {_TABLE: _parquet(pa.Table.from_pandas(table.frame, preserve_index=False))}
    members |= {
        f"arrays/{dtype}.parquet": _parquet(pa.table({"values": values})) for dtype, values in writer.columns().items()
    }
    if saved.source is not None:
        members[_SOURCE] = _parquet(pa.table({"bytes": [saved.source]}))
    _require_decodable(members, _SMALLER)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(_INDEX, json.dumps(index, allow_nan=False, separators=(",", ":")), zipfile.ZIP_DEFLATED)
        for name, data in members.items():
            archive.writestr(name, data)
        _require_unpackable(archive, _SMALLER)
    _require_size(buffer.tell(), limits.FILE_BYTES, "The workspace file would be", _SMALLER)
    return buffer.getvalue()


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    require(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)  # with no size given, zipfile inflates first and compares afterwards


def _column(data: bytes, dtype: str) -> np.ndarray:
    (column,) = open_parquet(data).columns
    require(column.type == pa.from_numpy_dtype(np.dtype(dtype)) and not column.null_count)
    return np.array(column)


def _index(archive: zipfile.ZipFile) -> dict[str, Any]:
    index: dict[str, Any] = json.loads(_member(archive, _INDEX))
    require(index["format"] == FORMAT and type(index["version"]) is int and index["version"] >= 1)
    if index["version"] > VERSION:
        raise _Refused(
            f"This workspace file has format version {index['version']}, from a newer Foldwise; this one reads up to "
            f"version {VERSION}. Update Foldwise to open it."
        )
    return index


def _unpack(archive: zipfile.ZipFile) -> Saved:
    _require_unpackable(archive, "Save a smaller one.")
    index, arrays = _index(archive), {f"arrays/{dtype}.parquet": dtype for dtype in DTYPES}
    members = {name: _member(archive, name) for name in (_TABLE, _SOURCE, *arrays) if name in archive.namelist()}
    _require_decodable(members, "Save a smaller one.")
    reader = Reader(
        {dtype: _column(members[name], dtype) for name, dtype in arrays.items() if name in members}, index["problems"]
    )
    name, sha256 = (reader.read(index["table"][key], str) for key in ("name", "sha256"))
    frame = open_parquet(members[_TABLE]).to_pandas(ignore_metadata=True)
    table = Table(frame, name, sha256, reader.read(index["table"]["reading"], Reading))
    source = open_parquet(members[_SOURCE])["bytes"][0].as_py() if _SOURCE in members else None
    work, saved_with = reader.read(index["work"], Work), reader.read(index["saved_with"], dict[str, str])
    require(list(frame) == list(table.kinds) and len(table.reading.kept_columns) == frame.shape[1] and len(frame))
    require(work.sample in SAMPLES if work.sample else isinstance(source, bytes))
    require(work.spec is None or work.spec.target in frame)
    for problem in reader.problems:
        check_problem(problem)
    if splits_fingerprint(work) != index["splits"]:
        require(saved_with != versions())
        then = ", ".join(
            f"{library} {quoted(saved_with.get(library))}" for library in ("Foldwise", "scikit-learn", "numpy")
        )
        raise _Refused(
            "This installation splits the rows differently from the one that saved the "
            "workspace, so the stored results "
            f"would be matched with the wrong splits. Open it with {then}."
        )
    check_results(work)
    return Saved(table, source, work, saved_with)


def open_workspace(data: bytes) -> Saved:
    """Whole, or not at all."""
    try:
        _require_size(len(data), limits.FILE_BYTES, "The workspace file is", "Save a smaller one.")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _unpack(archive)
    except _Refused as refusal:
        raise InputError(f"{refusal} {_UNCHANGED}") from None
    except Exception as error:  # zip, JSON, Parquet and each record fail in their own ways
        raise InputError(
            "This file is damaged, or is not a Foldwise workspace. Download it again from the "
            "Report page of the server "
            f"that made it; a table goes on the Data page. {_UNCHANGED}"
        ) from error
