"""Load the tables that are named when the server starts, by `--table FILE`. No visitor's text becomes a path."""

import os
from functools import cache
from pathlib import Path

from ...data.dataset import Source
from ...data.reading.read import content_of, read_bytes
from ...data.samples import SAMPLES
from ...data.table import ReadOptions
from ...notices import InputError, quoted

VARIABLE = "FOLDWISE_TABLES"


@cache
def _tables_at(paths: str) -> dict[str, Source]:
    tables: dict[str, Source] = {}
    for path in map(Path, filter(None, paths.split(os.pathsep))):
        if path.name in tables or path.name in SAMPLES:
            raise InputError(f"Two tables are called {quoted(path.name)}, so a link could mean either. Rename one.")
        content = content_of(path)
        tables[path.name] = Source(read_bytes(content, path.name, ReadOptions()), upload=content)
    return tables


def served_tables() -> dict[str, Source]:
    """Return the tables that the dashboard was started with, by their files' names. Each is read once."""
    return _tables_at(os.environ.get(VARIABLE, ""))


def served_name(source: Source) -> str | None:
    """Return the name of the served table that has this source's content, if there is one."""
    return next((name for name, each in served_tables().items() if each.table.sha256 == source.table.sha256), None)
