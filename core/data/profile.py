"""Describe a table's columns."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .columns.roles import unfit_columns
from .problem import Problem
from .table import kind_of


def describe_columns(
    frame: pd.DataFrame, problem: Problem | None, kinds: Mapping[str, str] | None = None
) -> list[dict[str, Any]]:
    """Return each column's name, kind, missing cells and role.

    With no problem yet, every column that would do as a feature is called one.
    """
    if problem is None:
        unfit = unfit_columns(frame)
        roles = {name: "feature" for name in frame if name not in unfit}
    else:
        spec = problem.spec
        named = ((spec.group, "group"), (spec.time, "time"), (spec.weight, "weight"), (spec.target, "target"))
        roles = dict.fromkeys(problem.features, "feature") | {name: role for name, role in named if name}
    return [
        {
            "name": name,
            "kind": (kinds or {}).get(name) or kind_of(frame[name]),
            "missing": int(missing),
            "role": roles.get(name, "ignored"),
        }
        for name, missing in frame.isna().sum().items()
    ]
