"""From a file to a table: recognise the format by its content and hand it to its reader."""

import hashlib
import os
import re
from pathlib import Path
from typing import IO, Any

import pandas as pd

from .. import limits
from ..notices import InputError, quoted
from .columns import type_columns
from .declared import read_arff, read_parquet
from .delimited import read_delimited
from .refusals import Damaged, OneColumn, OutOfMemory
from .table import Reading, ReadOptions, Table
from .workbook import read_workbook

_READERS = {"text": read_delimited, "workbook": read_workbook, "arff": read_arff, "parquet": read_parquet}
_NOT_TABLES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0": "a picture",
    rb"%PDF": "a PDF",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!|\xfd7zXZ|BZh\d1AY": "a compressed archive",
    rb"\x80[\x02-\x05]": "a Python pickle, which Foldwise never opens",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': "JSON",
}
_REMEDY = "Save the table as CSV, Excel, ARFF or Parquet and use that file."


def _format_of(data: bytes, name: str) -> str:
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, data[:200], re.DOTALL):
            raise InputError(f"{quoted(name)} is {what}, not a table. {_REMEDY}")
    if data.startswith(b"PK\x03\x04") and b"xl/workbook" not in data and b"opendocument.spreadsheet" not in data:
        raise InputError(f"{quoted(name)} is a zip archive or a damaged workbook, not a table. {_REMEDY}")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if data.startswith(b"PAR1") and b"\0" in data:
        return "parquet"
    if name.lower().endswith(".arff") or re.search(rb"(?im)^@relation\s", data[:100_000]):
        return "arff"
    return "text"


def takes_options(data: bytes, name: str) -> bool:
    """Whether a file that was refused might be read with another separator, encoding or header row."""
    try:
        return 0 < len(data.strip()) <= limits.FILE_BYTES and _format_of(data, name) in ("text", "workbook")
    except InputError:
        return False


def _require_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(
            f"{quoted(name)} is {size / limits.MB:,.0f} MB; the limit is {limits.FILE_BYTES // limits.MB} MB. "
            "Save a part of it and use that."
        )


def _require_table(raw: pd.DataFrame, name: str) -> None:
    limits.require_shape(*raw.shape)
    if raw.empty:
        raise InputError(f"{quoted(name)} has a header but no rows of data. Choose a file with rows in it.")
    if raw.shape[1] < 2:
        raise OneColumn(
            f"{quoted(name)} has only one column, and a model needs a target and at least one feature. "
            "If the file has more columns, choose its separator."
        )


def read_bytes(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read a file's content. `name` is what messages call the file."""
    _require_size(len(data), name)
    if not data or data.isspace():
        raise InputError(f"{quoted(name)} is empty. Choose a file with a table in it.")
    reading = Reading(_format_of(data, name))
    try:
        raw = _READERS[reading.format](data, options, reading)
        _require_table(raw, name)
        frame = type_columns(raw, options, reading)
    except Damaged as error:
        raise InputError(
            f"{quoted(name)} is damaged: {error}. Download or save it again, and use that copy."
        ) from error
    except MemoryError as error:
        raise OutOfMemory(
            f"The machine ran out of memory while reading {quoted(name)}. Free some memory, or use a part of the table."
        ) from error
    return Table(frame, name, hashlib.sha256(data).hexdigest(), reading)


def content_of(path: Path) -> bytes:
    """Refuses a file that is too large or cannot be opened."""
    try:
        _require_size(path.stat().st_size, path.name)
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as error:
        raise InputError(f"{quoted(path)} cannot be opened: {error.strerror}. Check the path.") from None


def _markers(missing: object) -> tuple[str, ...]:
    if isinstance(missing, list | tuple | set):
        return tuple(map(str, missing))
    return (str(missing),)


def read_table(source: str | os.PathLike[str] | bytes | IO[bytes], **options: Any) -> Table:
    """Read a path, bytes or a binary file. `options` override what the reader would assume: see ReadOptions."""
    if "missing" in options:
        options["missing"] = _markers(options["missing"])
    chosen = ReadOptions(**options)
    if isinstance(source, bytes):
        return read_bytes(source, "data", chosen)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        return read_bytes(content_of(path), path.name, chosen)
    name = Path(str(getattr(source, "name", "data"))).name
    return read_bytes(source.read(limits.FILE_BYTES + 1), name, chosen)
