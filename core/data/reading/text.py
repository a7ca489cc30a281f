"""Turn a text file into UTF-8, and give its lines."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import UnicodeDammit

from ... import limits
from ...notices import InputError, quoted
from ..table import Reading, ReadOptions

_ENCODING_NAMES = {"utf_8": "UTF-8", "cp1252": "Windows-1252"} | dict.fromkeys(
    ("utf_16", "utf_16_le", "utf_16_be"), "UTF-16"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


@dataclass(frozen=True)
class Text:
    """A text is UTF-8 from some position on. Unlike a slice of bytes, it copies nothing."""

    utf8: bytes
    start: int = 0

    def open(self) -> io.BytesIO:
        """Return a binary file that stands at the start."""
        file = io.BytesIO(self.utf8)
        file.seek(self.start)
        return file

    def lines(self) -> Iterator[str]:
        """Yield each line, with its ending as written."""
        return io.TextIOWrapper(self.open(), "utf_8", newline="")

    def count(self, characters: str) -> int:
        """Count how often these characters occur."""
        return self.utf8.count(characters.encode(), self.start)

    def holds(self, characters: str) -> bool:
        """Return whether these characters occur."""
        return self.utf8.find(characters.encode(), self.start) >= 0

    def line_count(self) -> int:
        """Count the lines.

        A line ends in a line feed, a carriage return or both, and the last one may have no ending.
        """
        endings = max((self.count(ending) for ending in "\n\r" if self.holds(ending)), default=0)
        if self.utf8.endswith((b"\n", b"\r")):
            return endings
        return endings + 1


def codec_name(encoding: str) -> str:
    """Return Python's own name for an encoding, and refuse one that it does not know."""
    try:
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding named {quoted(encoding)}. Choose one such as `cp1251`.") from None


def encoding_shown(encoding: str, text: str) -> str:
    """Return an encoding's name and, unless it is Unicode, a word of the text that shows whether it is right."""
    name = _ENCODING_NAMES.get(encoding, encoding)
    if encoding.lower().startswith("utf") or not (found := _NOT_ASCII.search(text)):
        return name
    before = re.split(r'[\s,;|"]', text[max(found.start() - 15, 0) : found.start()])[-1]
    after = re.split(r'[\r\n\t,;|"]', text[found.start() : found.start() + 20])[0]
    return f"{name} (as in {quoted(before + after)})"


def _decoded(data: bytes, chosen: str | None) -> tuple[str, str]:
    """Return the text and its encoding: the chosen one, that of a byte-order mark, or the first usual one to fit."""
    if not chosen:
        found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
        if found.contains_replacement_characters or not found.original_encoding:
            raise InputError(
                "The file is not text in UTF-8, UTF-16 or Windows-1252. Choose its encoding, or save it in UTF-8."
            )
        return found.unicode_markup or "", codec_name(found.original_encoding)
    encoding = codec_name(chosen)
    wrong = f"The file is not text in {quoted(chosen)}"
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError):
        raise InputError(f"{wrong}. Choose another encoding.") from None
    if b"\n" in data and "\n" not in text and "\r" not in text:
        raise InputError(f"{wrong}: it would be one line that starts {quoted(text[:12])}. Choose another encoding.")
    return text, encoding


def _require_short_lines(utf8: bytes) -> None:
    """Refuse a line that is too long.

    Splitting a line takes many times its size. Step ahead by the limit, and back to the nearest line ending.
    """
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
    decoded, encoding = _decoded(data, options.encoding)
    reading.encoding = encoding.replace("-", "_")
    reading.assumed.append(encoding_shown(reading.encoding, decoded))
    utf8 = data if reading.encoding == "utf_8" and data.isascii() else decoded.encode(errors="replace")
    utf8 = utf8.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"")
    _require_short_lines(utf8)
    return Text(utf8)
