"""Gather what `foldwise inspect` reports about a table."""

from typing import Any

from ..data.profile import describe_columns
from ..data.table import Table
from .inputs import (
    dataset_of,
)


def inspect_table(table: Table, target: str | None = None, **options: Any) -> dict[str, Any]:
    """Describe how a file was read and, given a target, what could make its scores lie.

    `options` are fields of `Spec`.
    """
    dataset = None if target is None else dataset_of(table, target, [None], None, options)
    problem = dataset.problem if dataset else None
    return {
        "rows": len(table.frame),
        "columns": describe_columns(table.frame, problem, table.kinds),
        "task": problem.task if problem else None,
        "reading": table.reading.summary(),
        "notices": [notice.to_dict() for notice in (dataset.notices if dataset else table.notices)],
    }
