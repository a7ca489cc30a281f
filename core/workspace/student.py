"""Turn a student's number into their seed. Lecturers check hand-ins by this rule, so it must never change."""

import re
import zlib
from dataclasses import dataclass

from ..notices import InputError, quoted

_FORM = re.compile(r"[A-Z0-9]{1,32}")
_SEPARATORS = re.compile(r"[\s./-]")


@dataclass(frozen=True)
class Student:
    """A student is known by a number, which may hold letters."""

    number: str

    @classmethod
    def numbered(cls, typed: str) -> "Student":
        """Read a number as it was typed. Case, spaces, dots, slashes and hyphens make no difference."""
        number = _SEPARATORS.sub("", typed).upper()
        if not number:
            raise InputError("Type your student number first. It gives you random splits of your own.")
        if not _FORM.fullmatch(number) or number.isalpha():
            raise InputError(
                f"{quoted(typed, 40)} is no student number. Type up to 32 digits and letters, with at least one digit, "
                "such as `20261234` or `s1234567`."
            )
        return cls(number)

    @property
    def seed(self) -> int:
        """Return the number itself if it can be a seed, and otherwise its CRC-32."""
        if self.number.isdecimal() and int(self.number) < 2**32:
            return int(self.number)
        return zlib.crc32(self.number.encode())
