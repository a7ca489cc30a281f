"""Run every check that can raise a doubt."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..columns.roles import unfit_columns
from ..doubt import Doubt, Verdict
from ..problem import Problem
from ..spec import Spec
from .copies import copied_rows, copies_doubt
from .follow_up import follow_up_doubts
from .hindsight import leak_doubts
from .subjects import subject_doubts
from .time_order import time_doubts

_FEWEST_ROWS = 20  # below this, nothing can be told from noise


def _copies(used: pd.DataFrame, problem: Problem, unfit: dict[str, str]) -> np.ndarray:
    """Flag the copied rows. Whole rows count, since two patients may well agree in the few columns that a model uses.

    A copy may have been given a new number or a new date, so such columns are passed over.
    """
    spec = problem.spec
    if spec.keep_copies_together:
        return np.zeros(len(used), dtype=bool)
    numbering = [name for name, why in unfit.items() if why in ("row-number", "id-like") and used[name].is_unique]
    dates = [name for name, why in unfit.items() if why == "date" and name not in problem.features]
    return copied_rows(used.drop(columns=[*numbering, *dates, *filter(None, [spec.group])]), problem)


def _answered(doubt: Doubt, spec: Spec) -> Doubt:
    return replace(doubt, verdict=Verdict.ACCEPTED) if doubt.code in spec.accept else doubt


def find_doubts(frame: pd.DataFrame, problem: Problem) -> tuple[Doubt, ...]:
    """Return the doubts about a problem and its table, in the order in which they are measured."""
    if len(problem) < _FEWEST_ROWS:
        return ()
    spec = problem.spec
    used = frame if len(frame) == len(problem) else frame.iloc[problem.rows]
    unfit = unfit_columns(frame, skipped=spec.role_columns)
    identifiers = [name for name, why in unfit.items() if why in ("id-like", "row-number")]

    is_copy = _copies(used, problem, unfit)
    if is_copy.any():
        # In a table that was pasted twice every identifier repeats, which is no sign of subjects.
        subjects = subject_doubts(used[~is_copy], problem.subset(np.flatnonzero(~is_copy)), identifiers)
    else:
        subjects = subject_doubts(used, problem, identifiers)
    follow_up = follow_up_doubts(used, problem)
    explained = [name for doubt in (*subjects, *follow_up) for name in doubt.columns]
    doubts = [
        *leak_doubts(frame, problem, identifiers, explained),
        *follow_up,
        *time_doubts(used, problem),
        *([copies_doubt(is_copy)] if is_copy.any() else []),
        *subjects,
    ]
    return tuple(_answered(doubt, spec) for doubt in doubts)


def find_repeats(frame: pd.DataFrame, problem: Problem) -> tuple[Doubt, ...]:
    """Return only the doubts about subjects and copies, for predictions that are scored.

    They are the problem's features.
    """
    if len(problem) < _FEWEST_ROWS or problem.groups is not None:
        return ()
    used = frame.iloc[problem.rows]
    unfit = unfit_columns(frame, skipped=(problem.spec.target, *problem.features))
    identifiers = [name for name, why in unfit.items() if why == "id-like"]
    doubts = subject_doubts(used.drop(columns=list(problem.features)), problem, identifiers)
    if (is_copy := _copies(used, problem, unfit)).any():
        doubts.append(copies_doubt(is_copy))
    return tuple(_answered(doubt, problem.spec) for doubt in doubts)
