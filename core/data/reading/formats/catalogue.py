"""List the file formats that Foldwise reads. A new format is a module with its reader, and one record in `FORMATS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ....notices import InputError, quoted
from ...table import Reading, ReadOptions
from .declared import read_arff, read_parquet
from .delimited import read_delimited
from .statistical import read_package
from .workbook import read_workbook


@dataclass(frozen=True)
class Format:
    """A format says how one kind of file is recognised and read.

    `read` takes the file's content and returns its named columns, which are given their types afterwards. It adds the
    format's name to `reading.assumed`, and raises `Damaged` if the content is broken.
    """

    read: Callable[[bytes, ReadOptions, Reading], pd.DataFrame]
    signature: bytes | None  # a regular expression for the first bytes, which choose the reader; None for text and ARFF
    endings: tuple[str, ...]  # of file names; they only serve to pick the table among the files of a zip archive
    takes_options: bool = False  # another separator, encoding or header row may help with a file that was refused


# Workspaces store these keys, so they must not change.
FORMATS = {
    "text": Format(read_delimited, None, ("csv", "tsv", "tab", "dat", "data"), takes_options=True),
    "arff": Format(read_arff, None, ("arff",), takes_options=True),
    "workbook": Format(read_workbook, rb"PK\x03\x04|\xd0\xcf\x11\xe0", ("xlsx", "xls", "ods"), takes_options=True),
    "parquet": Format(read_parquet, rb"PAR1[^\0]*\0", ("parquet",)),
    "sav": Format(read_package, rb"\$FL[23]@\(#\)", ("sav", "zsav"), takes_options=True),
    "por": Format(read_package, rb".{40}ASCII SPSS PORT FILE", ("por",)),
    "dta": Format(read_package, rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", ("dta",), takes_options=True),
    "sas7bdat": Format(read_package, rb"\0{12}\xc2\xea\x81\x60", ("sas7bdat",), takes_options=True),
    "xport": Format(read_package, rb"HEADER RECORD\*{7}LIB", ("xpt",), takes_options=True),
    "rds": Format(read_package, rb"(RDX[23]\n)?X\n\0\0\0[\x02\x03]", ("rds",)),
}

# What a file is, by its first bytes, if no format claims it.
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


def format_of(data: bytes, name: str) -> str:
    """Return the key of a file's format in `FORMATS`, and refuse a file that is known to be no table."""
    if data.startswith(b"PK\x03\x04") and b"xl/workbook" not in data and b"opendocument.spreadsheet" not in data:
        raise InputError(f"{quoted(name)} is an archive inside an archive, or a damaged workbook. {_REMEDY}")
    for key, entry in FORMATS.items():
        if entry.signature and re.match(entry.signature, data, re.DOTALL):
            return key
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, data[:300], re.DOTALL):
            raise InputError(f"{quoted(name)} is {what}, not a table that Foldwise reads. {_REMEDY}")
    if name.lower().endswith(".arff") or re.search(rb"(?im)^@relation\s", data[:100_000]):
        return "arff"
    return "text"


def is_named_like_a_table(name: str) -> bool:
    """Return whether a file's name has the ending of some format, with or without `.gz` after it."""
    endings = tuple(f".{ending}" for entry in FORMATS.values() for ending in entry.endings)
    return name.lower().removesuffix(".gz").endswith(endings)
