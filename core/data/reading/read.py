"""From a file to a table: recognise the format by its content and hand it to its reader."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ... import limits
from ...notices import InputError, look_up, quoted
from ..columns.kinds.assignment import type_columns
from ..table import Reading, ReadOptions, Table
from .compressed import unpacked
from .formats.declared import read_arff, read_parquet
from .formats.delimited import read_delimited
from .formats.statistical import PACKAGES, read_package
from .formats.workbook import read_workbook
from .frames import in_pandas, index_names, read_frame, with_index
from .refusals import Damaged, OneColumn, OutOfMemory

_READERS = {"text": read_delimited, "workbook": read_workbook, "arff": read_arff, "parquet": read_parquet}
_READERS |= dict.fromkeys(PACKAGES, read_package)
_NOT_TABLES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0": "a picture",
    rb"%PDF": "a PDF",
    rb"ARROW1\0|FEA1\0|\x89HDF|SQLite format 3|\x93NUMPY|MATLAB \d": "a Feather, HDF5, SQLite, NumPy or MATLAB file",
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|.{257}ustar": "an archive that must be unpacked first",
    rb"\x1f\x8b|\xfd7zXZ|BZh\d1AY": "an archive inside an archive",
    rb"\x80[\x02-\x05]": "a Python pickle, which Foldwise never opens",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table\b|\?xml)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': "JSON",
}
_REMEDY = "Save the table as CSV, Excel, ARFF or Parquet and use that file."


def _format_of(data: bytes, name: str) -> str:
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, data[:300], re.DOTALL):
            raise InputError(f"{quoted(name)} is {what}, not a table that Foldwise reads. {_REMEDY}")
    if data.startswith(b"PK\x03\x04") and b"xl/workbook" not in data and b"opendocument.spreadsheet" not in data:
        raise InputError(f"{quoted(name)} is an archive inside an archive, or a damaged workbook. {_REMEDY}")
    for ending, package in PACKAGES.items():
        if re.match(package.signature, data[:300], re.DOTALL):
            return ending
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
        _require_size(len(data), name)
        data = unpacked(data, Reading(""))
        return bool(data.strip()) and _format_of(data, name) in (
            "text",
            "workbook",
            "arff",
            "sav",
            "dta",
            "sas7bdat",
            "xport",
        )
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


def _read(data: bytes, name: str, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    data = unpacked(data, reading)
    if not data or data.isspace():
        raise InputError(f"{quoted(name)} is empty. Choose a file with a table in it.")
    reading.format = _format_of(data, reading.member or name)
    raw = _READERS[reading.format](data, options, reading)
    if reading.member:
        reading.assumed.append(f"from {quoted(reading.member)} in the archive")
    _require_table(raw, name)
    return type_columns(raw, options, reading)


def read_bytes(data: bytes, name: str, options: ReadOptions) -> Table:
    """Read a file's content. `name` is what messages call the file."""
    _require_size(len(data), name)
    reading = Reading("")
    try:
        frame = _read(data, name, options, reading)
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


def read_table(source: Any, **options: Any) -> Table:
    """Read a path, bytes, an open file or a table in memory. `options` override what the reader would assume."""
    missing = options.pop("missing", ())
    if isinstance(missing, Mapping):
        options["missing_in"] = {name: _markers(markers) for name, markers in missing.items()}
    else:
        options["missing"] = _markers(missing)
    for option in options:
        look_up({entry.name: None for entry in fields(ReadOptions)}, option, "option")
    chosen = ReadOptions(**options)
    if isinstance(source, bytes):
        return read_bytes(source, "data", chosen)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        return read_bytes(content_of(path), path.name, chosen)
    if isinstance(source, pd.DataFrame) or not hasattr(source, "read"):
        source = in_pandas(source)
        return read_frame(with_index(source), chosen, index_names(source))
    name = Path(str(getattr(source, "name", "data"))).name
    content = source.read(limits.FILE_BYTES + 1)
    if isinstance(content, str):
        return read_bytes(content.encode(), name, replace(chosen, encoding=None))  # whoever opened it has decoded it
    return read_bytes(content, name, chosen)
