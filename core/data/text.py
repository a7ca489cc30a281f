"""A text file as UTF-8, and its lines."""

import io
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass

import charset_normalizer

from .. import limits
from ..notices import InputError, quoted
from .table import Reading, ReadOptions

_ENCODING_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Text:
    """UTF-8 from some position on. Unlike a slice of bytes, it copies nothing."""

    utf8: bytes
    start: int = 0

    def open(self) -> io.BytesIO:
        """A binary file that stands at the start."""
        file = io.BytesIO(self.utf8)
        file.seek(self.start)
        return file

    def lines(self) -> Iterator[str]:
        """Each line, with its ending as written."""
        return io.TextIOWrapper(self.open(), "utf_8", newline="")

    def count(self, characters: str) -> int:
        """How often these characters occur."""
        return self.utf8.count(characters.encode(), self.start)

    def holds(self, characters: str) -> bool:
        """Whether these characters occur."""
        return self.utf8.find(characters.encode(), self.start) >= 0

    def line_count(self) -> int:
        """A line ends in a line feed, a carriage return or both, and the last one may have no ending."""
        endings = max((self.count(ending) for ending in "\n\r" if self.holds(ending)), default=0)
        if self.utf8.endswith((b"\n", b"\r")):
            return endings
        return endings + 1


def _encoding_of(data: bytes) -> str:
    match = charset_normalizer.from_bytes(data, cp_isolation=list(_ENCODING_NAMES), threshold=1).best()
    if match is None:
        raise InputError(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Choose its encoding, or save it as CSV in UTF-8."
        )
    return match.encoding


def _require_short_lines(utf8: bytes) -> None:
    """Splitting a line takes many times its size. Step ahead by the limit, and back to the nearest line ending."""
    start = 0
    while (stop := start + limits.LINE_BYTES + 1) <= len(utf8):
        ending = max(utf8.rfind(b"\n", start, stop), utf8.rfind(b"\r", start, stop))
        if ending < 0:
            line = max(utf8.count(b"\n", 0, start), utf8.count(b"\r", 0, start)) + 1
            raise InputError(
                f"Line {line:,} is longer than the limit of {limits.LINE_BYTES // limits.MB} MB. "
                "Shorten its longest cell, or remove the line."
            )
        start = ending + 1


def as_text(data: bytes, options: ReadOptions, reading: Reading) -> Text:
    """Decode a file, in the encoding that the user chose or else the one that it shows."""
    reading.encoding = options.encoding or _encoding_of(data)
    reading.assumed.append(_ENCODING_NAMES.get(reading.encoding, reading.encoding))
    try:
        decoded = data.decode(reading.encoding)
    except (UnicodeError, LookupError):
        raise InputError(f"The file is not text in {quoted(reading.encoding)}. Choose another encoding.") from None
    utf8 = data if reading.encoding == "utf_8" else decoded.encode(errors="replace")
    utf8 = utf8.removeprefix(BOM_UTF8).replace(b"\0", b"")
    _require_short_lines(utf8)
    return Text(utf8)
