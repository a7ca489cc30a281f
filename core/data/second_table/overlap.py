"""Find what a second table has in common with the first. The model has seen those rows, so they are not scored."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from ...notices import InputError, Notice, counted, listed, quoted
from ..columns.arrays import as_numbers, group_labels
from ..columns.roles import unfit_as_feature
from ..columns.untouched import ROW_OF_X
from ..dataset import Dataset
from ..doubt import COPIES, GROUP, TIME, Doubt, Verdict
from ..problem import Problem
from ..table import is_date, is_numeric
from .matching import read_alike

_FALSE_ALARMS = 0.01


def _row_hashes(frame: pd.DataFrame) -> pd.Series:
    """Hash each row. Numbers are compared as 32-bit floats, since saving a file can change their last digits."""
    columns = {}
    for name, column in frame.items():
        columns[name] = column.astype(np.float32) if is_numeric(column) else column.astype("str")
    return pd.util.hash_pandas_object(pd.DataFrame(columns), index=False)


def _tells_rows_apart(ours: pd.Series) -> bool:
    """Return whether a column tells rows apart.

    It does not if it only names the table, as a site's does, or if it numbers the rows, which a copy may do anew.
    """
    is_numbering = ours.is_unique and unfit_as_feature(ours.to_frame(), str(ours.name)) in ("row-number", "id-like")
    return not is_numbering and ours.nunique(dropna=False) > 1


def _shared_rows(first: Dataset, second: Dataset) -> tuple[np.ndarray, float]:
    """Flag the second table's rows that the first holds, and return the share that would match by chance.

    That share is how often the first's rows match each other. Rows are judged on every column that both tables have,
    since two patients may well agree in the few that a model uses.
    """
    ours = first.table.frame
    cells = second.table.frame
    theirs = {}
    for name in ours.columns.intersection(cells.columns):
        if _tells_rows_apart(ours[name]):
            with suppress(InputError):
                theirs[name] = read_alike(first, cells, [name])[0][name].iloc[second.problem.rows]
    known = _row_hashes(ours[list(theirs)].iloc[first.problem.rows])
    is_shared = _row_hashes(pd.DataFrame(theirs)).isin(known).to_numpy()
    has_copies = first.problem.spec.keep_copies_together or any(doubt.code == COPIES for doubt in first.doubts)
    return is_shared, 0.0 if has_copies else float(known.duplicated(keep=False).mean())


def _without(problem: Problem, is_seen: np.ndarray, doubt: Doubt, code: str) -> tuple[Problem, list[Notice]]:
    """Return the second problem without the rows that are doubted, unless the user has ruled the doubt out.

    If none would be left they all stay, under a verdict that withholds their score.
    """
    if doubt.code in problem.spec.accept:
        doubt = replace(doubt, verdict=Verdict.ACCEPTED)
        message = doubt.outcome
    elif is_seen.all():
        doubt = replace(doubt, verdict=Verdict.UNANSWERABLE, obstacle="the second table holds no other rows")
        message = doubt.notice.message
    else:
        doubt = replace(doubt, verdict=Verdict.DECISIVE)
        message = f"{doubt.finding} Those {counted(int(is_seen.sum()), 'row')} are not scored. {doubt.way_on}"
        problem = problem.subset(np.flatnonzero(~is_seen))
    notice = Notice(code, message, doubt.column, serious=doubt.verdict is Verdict.UNANSWERABLE)
    return replace(problem, doubts=(*problem.doubts, doubt)), [notice]


def _without_shared_rows(first: Dataset, second: Dataset) -> tuple[Problem, list[Notice]]:
    problem = second.problem
    if first.problem.features == (ROW_OF_X,):
        return problem, []
    is_shared, by_chance = _shared_rows(first, second)
    if not is_shared.any():
        return problem, []
    found = f"{is_shared.sum():,} of the second table's {len(problem):,} rows"
    which = f"(its rows {listed((problem.rows[is_shared] + 1).tolist())})"
    if stats.binom.sf(is_shared.sum() - 1, len(problem), by_chance) > _FALSE_ALARMS:
        message = f"{found} equal one of the first {which}. That may be chance, so they are scored like the others."
        return problem, [Notice("rows-in-both", message)]
    doubt = Doubt(
        COPIES,
        (),
        finding=f"{found} stand in the first table too {which}, so the model has seen them.",
        question="Are these separate cases that only happen to match?",
        caution="leaving them out",
        scope="on unseen rows",
    )
    return _without(problem, is_shared, doubt, "rows-in-both")


def _without_shared_groups(first: Dataset, second: Dataset) -> tuple[Problem, list[Notice]]:
    """Leave out the groups that both tables hold.

    Two sites may number their own patients alike, and only the user can say so.
    """
    spec = first.problem.spec
    if spec.group not in second.table.frame:
        return second.problem, []
    ours, theirs = (
        group_labels(each.table.frame[spec.group].iloc[each.problem.rows], spec.group_by_prefix)
        for each in (first, second)
    )
    is_shared = (theirs.isin(ours) & theirs.notna()).to_numpy()
    if not is_shared.any():
        return second.problem, []
    name = quoted(spec.group)
    shared = sorted(theirs[is_shared].unique())
    doubt = Doubt(
        GROUP,
        (str(spec.group),),
        finding=f"Both tables hold {counted(len(shared), 'value')} of {name}: {listed(shared)}.",
        question="Are they other groups that only share a name, or will you only predict for these same ones?",
        caution="leaving their rows out",
        scope=f"on new {name} groups",
    )
    return _without(second.problem, is_shared, doubt, "groups-in-both")


def _without_shared_period(first: Dataset, second: Dataset) -> tuple[Problem, list[Notice]]:
    """Leave out the first table's period.

    A row from amid the first table's times has neighbours there, which a forecast would not have.
    """
    time = first.problem.spec.time
    ours = first.table.frame.get(time)
    if ours is None or time not in second.table.frame or not (is_date(ours) or is_numeric(ours)):
        return second.problem, []
    period = as_numbers(ours.iloc[first.problem.rows])
    theirs = as_numbers(read_alike(first, second.table.frame, [str(time)])[0][time])[second.problem.rows]
    is_within = (period.min() <= theirs) & (theirs < period.max())
    if not is_within.any():
        return second.problem, []
    doubt = Doubt(
        TIME,
        (str(time),),
        finding=f"The second table has rows from within the first one's period of {quoted(time)}.",
        question="Are they from another source, or will you only predict within this same period?",
        caution="leaving them out",
        scope="outside that period",
    )
    return _without(second.problem, is_within, doubt, "period-in-both")


def without_overlap(first: Dataset, second: Dataset) -> tuple[Problem, list[Notice]]:
    """Return the second problem without the first's rows, groups and period, and a line on what was left out."""
    problem = second.problem
    notices = []
    for without in (_without_shared_rows, _without_shared_groups, _without_shared_period):
        problem, found = without(first, Dataset(second.source, problem))
        notices += found
    return problem, notices
