"""These are the failures of reading that a caller needs to tell apart."""

from ...notices import InputError

LOCKED = "The workbook is password-protected. Save a copy without the password and use that."


class Damaged(InputError):
    """A format's own library rejected the file. The message says which part of it is broken."""


class OutOfMemory(InputError, MemoryError):
    """Reading ran out of memory, which is the machine's fault and not the file's."""
