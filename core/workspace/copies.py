"""Recognise an upload as a corrected copy of an earlier table, read it alike, and number the versions of a file."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from ..data.dataset import Source
from ..data.reading.read import read_bytes
from ..data.table import ReadOptions, Table
from ..notices import InputError
from .open_table import OpenTable
from .roles import Roles

# A table's version is a note of its reading, so it is shown with the reading and saved with it.
_NOTE = "version {} of this file"
_NOTED = re.compile(_NOTE.format(r"(\d{1,9})"))


def version_of(table: Table) -> int:
    """Return which upload of its name a table is, from 1."""
    return next((int(found[1]) for found in map(_NOTED.fullmatch, table.reading.assumed) if found), 1)


def as_version(table: Table, version: int) -> Table:
    """Return the table as this version of its file. The first needs no note."""
    notes = [note for note in table.reading.assumed if not _NOTED.fullmatch(note)]
    if version > 1:
        notes.append(_NOTE.format(version))
    return replace(table, reading=replace(table.reading, assumed=notes))


def as_next_version(table: Table, tables: Iterable[OpenTable]) -> Table:
    """Return the table with the number that follows those of the other uploads of its name."""
    uploads = [each.source.table for each in tables if not each.source.sample]
    namesakes = [other for other in uploads if other.name == table.name and other.sha256 != table.sha256]
    return as_version(table, max(map(version_of, namesakes), default=0) + 1)


def names_of(sources: Iterable[Source]) -> dict[str, str]:
    """Return a name for each source's key. Files of one name are told apart, as in "version 2 of wards.csv"."""
    by_name: dict[str, dict[str, Source]] = {}
    for source in sources:
        by_name.setdefault(source.name, {}).setdefault(source.key, source)
    names = {}
    for name, namesakes in by_name.items():
        version = 0
        for source in sorted(namesakes.values(), key=lambda each: (version_of(each.table), each.key)):
            version = max(version_of(source.table), version + 1)  # older workspace files note no versions
            names[source.key] = f"version {version} of {name}" if len(namesakes) > 1 else name
    return names


def _has_columns_of(table: Table, other: OpenTable) -> bool:
    return list(table.frame) == list(other.source.table.frame)


def _read_like(original: OpenTable, data: bytes, name: str, options: ReadOptions) -> Source | None:
    """Read a file with as many of the original's overrides as leave it the original's columns, or return None."""
    theirs = original.source.options
    markers = replace(
        options, missing=(*dict.fromkeys(options.missing + theirs.missing),), missing_in=theirs.missing_in
    )
    attempts = [replace(markers, kinds=theirs.kinds, merge_labels=theirs.merge_labels), markers]
    # A file of another name may come from another program, with its own decimal mark or encoding.
    if name == original.source.table.name and options == ReadOptions():
        attempts.insert(0, theirs)
    for attempt in attempts:
        with suppress(InputError):
            if attempt != options and _has_columns_of(table := read_bytes(data, name, attempt), original):
                return Source(table, attempt, upload=data)
    return None


def _opened(tables: Sequence[OpenTable], data: bytes, name: str, options: ReadOptions) -> OpenTable:
    namesake = next((table for table in reversed(tables) if table.source.table.name == name), None)
    if namesake and (source := _read_like(namesake, data, name, options)):
        return OpenTable(source, namesake.roles)
    plain = Source(read_bytes(data, name, options), options, upload=data)
    for original in filter(None, (namesake, tables[-1])):
        if _has_columns_of(plain.table, original):
            return OpenTable(_read_like(original, data, name, options) or plain, original.roles)
    return OpenTable(plain, Roles.guessed(plain.table))


def open_upload(tables: Sequence[OpenTable], data: bytes, name: str, options: ReadOptions) -> OpenTable:
    """Read a new file as a table that joins `tables`, of which the last is in use.

    A file with the columns of its latest namesake, or of the table in use, is most likely a corrected copy. It starts
    with that table's roles, missing markers and column types.
    """
    opened = _opened(tables, data, name, options)
    return replace(opened, source=replace(opened.source, table=as_next_version(opened.source.table, tables)))
