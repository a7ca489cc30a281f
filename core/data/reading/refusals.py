"""These are the failures of reading that a caller needs to tell apart."""

from ...notices import InputError

LOCKED = "The workbook is password-protected. Save a copy without the password and use that."


class Damaged(InputError):
    """A format's own library rejected the file. The message says which part of it is broken."""


class OneColumn(InputError):
    """The table is too narrow to learn from, though it may do as the new rows of a model with one feature."""


class OutOfMemory(InputError, MemoryError):
    """Reading ran out of memory, which is the machine's fault and not the file's."""
