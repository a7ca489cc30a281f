"""Take a table out of a compressed file, never unpacking more than a file may hold."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import IO, Any

from ... import limits
from ...notices import InputError, counted, listed, quoted
from ..table import Reading
from .formats.catalogue import is_named_like_a_table
from .refusals import Damaged

_STREAMS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
PACKING_MODULES = {"zipfile", *(module.__name__ for module in _STREAMS.values())}
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_MOST_LAYERS = 2  # an .rds file is compressed by itself, and may lie in a zip archive
_ENCRYPTED = 0x1  # among the flags of an archive's member


def _within_limit(file: IO[bytes]) -> bytes:
    with file:
        content = file.read(limits.FILE_BYTES + 1)
    if len(content) > limits.FILE_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {limits.FILE_BYTES // limits.MB} MB. "
            "Save a part of the table and use that."
        )
    return content


def _table_in(archive: zipfile.ZipFile, reading: Reading) -> str:
    """Return the archive's only file or, among notes and licences, the only one that is named like a table."""
    # macOS adds a hidden file beside each real one.
    names = [each.filename for each in archive.infolist() if not each.is_dir()]
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    tables = list(filter(is_named_like_a_table, names)) or names
    if len(tables) != 1:
        held = f"{counted(len(tables), 'file')} that could be the table: {listed(tables)}" if tables else "no file"
        raise InputError(f"The zip archive holds {held}. Unpack it, and choose the file with the table.")
    if archive.getinfo(tables[0]).flag_bits & _ENCRYPTED:
        raise InputError("The zip archive is password-protected. Unpack it, and choose the file with the table.")
    if others := [name for name in names if name != tables[0]]:
        reading.left_out.append(f"the archive's other files ({listed(others, 3)})")
    return tables[0]


def _one_layer(data: bytes, reading: Reading) -> bytes | None:
    for signature, module in _STREAMS.items():
        if re.match(signature, data):
            reading.packing += (module.__name__,)
            return _within_limit(module.open(io.BytesIO(data)))
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "zipfile" in reading.packing or not _WORKBOOK_MEMBERS.isdisjoint(archive.namelist()):
        return None
    reading.packing += ("zipfile",)
    reading.member = _table_in(archive, reading)
    return _within_limit(archive.open(reading.member))


def unpacked(data: bytes, reading: Reading) -> bytes:
    """Return the table's own bytes. Those of a file that is not compressed, or is a workbook, stay as they are."""
    for _ in range(_MOST_LAYERS):
        try:
            inner = _one_layer(data, reading)
        except InputError:
            raise
        except NotImplementedError as error:
            raise InputError(f"The zip archive cannot be opened: {quoted(error)}. Unpack it first.") from error
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError) as error:
            raise Damaged("it is a workbook or a compressed file that is cut short or garbled") from error
        if inner is None:
            break
        data = inner
    return data
