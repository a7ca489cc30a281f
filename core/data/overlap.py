"""What a second table has in common with the first. The model has seen those rows, so they are not scored."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from ..notices import InputError, Notice, counted, listed, quoted
from .alike import read_alike
from .arrays import group_labels
from .dataset import Dataset
from .doubts.doubt import COPIES, GROUP, Doubt, Verdict
from .given import ROW_OF_X
from .problem import Problem
from .roles import counts_rows
from .table import is_numeric

_FALSE_ALARMS = 0.01


def _row_hashes(frame: pd.DataFrame) -> pd.Series:
    """Numbers are compared as 32-bit floats, since saving a file can change their last digits."""
    columns = {}
    for name, column in frame.items():
        columns[name] = column.astype(np.float32) if is_numeric(column) else column.astype("str")
    return pd.util.hash_pandas_object(pd.DataFrame(columns), index=False)


def _tells_rows_apart(ours: pd.Series, theirs: pd.Series) -> bool:
    """Not if it only names the table, as a site's does, or if each table numbers its own rows with it."""
    is_numbering = all(counts_rows(column) and column.min() <= 1 for column in (ours, theirs))
    return not is_numbering and ours.nunique(dropna=False) > 1


def _shared_rows(first: Dataset, second: Dataset) -> tuple[np.ndarray, float]:
    """Flags for the second's rows, and the share that would match by chance: as often as the first's match each other.

    They are judged on every column that both have, since two patients may well agree in the few that a model uses.
    """
    ours = first.table.frame
    cells = second.table.frame
    theirs = {}
    for name in ours.columns.intersection(cells.columns):
        if _tells_rows_apart(ours[name], cells[name]):
            with suppress(InputError):
                theirs[name] = read_alike(first, cells, [name])[0][name].iloc[second.problem.rows]
    known = _row_hashes(ours[list(theirs)].iloc[first.problem.rows])
    is_shared = _row_hashes(pd.DataFrame(theirs)).isin(known).to_numpy()
    has_copies = first.problem.spec.keep_copies_together or any(doubt.code == COPIES for doubt in first.doubts)
    return is_shared, 0.0 if has_copies else float(known.duplicated(keep=False).mean())


def _with_nothing_left(problem: Problem, doubt: Doubt, code: str) -> tuple[Problem, list[Notice]]:
    """The rows stay, under a doubt that withholds their score."""
    doubt = replace(doubt, verdict=Verdict.UNANSWERABLE, obstacle="choose a second table that holds other rows")
    return replace(problem, doubts=(doubt,)), [replace(doubt.notice, code=code)]


def _without_shared_rows(first: Dataset, second: Dataset) -> tuple[Problem, list[Notice]]:
    problem = second.problem
    if first.problem.features == (ROW_OF_X,):
        return problem, []
    is_shared, by_chance = _shared_rows(first, second)
    if not is_shared.any():
        return problem, []
    found = f"{is_shared.sum():,} of the second table's {len(problem):,} rows"
    which = f"(its rows {listed((problem.rows[is_shared] + 1).tolist())})"
    is_chance = stats.binom.sf(is_shared.sum() - 1, len(problem), by_chance) > _FALSE_ALARMS
    if is_chance or COPIES in first.problem.spec.accept:
        message = f"{found} equal one of the first {which}. That may be chance, so they are scored like the others."
        return problem, [Notice("rows-in-both", message)]
    if is_shared.all():
        doubt = Doubt(
            COPIES,
            (),
            finding="Every row of the second table stands in the first, so the model has seen them all.",
            question="Are these separate cases that only happen to match?",
            caution="leaving them out",
            scope="on unseen rows",
        )
        return _with_nothing_left(problem, doubt, "rows-in-both")
    message = f"{found} stand in the first table too {which}. The model has seen them, so they are not scored."
    return problem.subset(np.flatnonzero(~is_shared)), [Notice("rows-in-both", message)]


def _without_shared_groups(first: Dataset, second: Dataset) -> tuple[Problem, list[Notice]]:
    """Two sites may number their own patients alike, and only the user can say so."""
    problem = second.problem
    spec = first.problem.spec
    if spec.group not in second.table.frame:
        return problem, []
    ours, theirs = (
        group_labels(each.table.frame[spec.group].iloc[each.problem.rows], spec.group_by_prefix)
        for each in (first, second)
    )
    is_shared = (theirs.isin(ours) & theirs.notna()).to_numpy()
    if not is_shared.any():
        return problem, []
    name = quoted(spec.group)
    shared = sorted(theirs[is_shared].unique())
    doubt = Doubt(
        GROUP,
        (str(spec.group),),
        finding=f"Both tables hold {counted(len(shared), 'value')} of {name}: {listed(shared)}.",
        question="Are they other groups that only share a name, or will you only predict for these same ones?",
        caution="leaving their rows out of the second table",
        scope=f"on new {name} groups",
    )
    if doubt.is_ruled_out_by(spec.accept):
        return problem, [Notice("groups-in-both", replace(doubt, verdict=Verdict.ACCEPTED).outcome, spec.group)]
    if is_shared.all():
        return _with_nothing_left(problem, doubt, "groups-in-both")
    message = f"{doubt.finding} Their {counted(int(is_shared.sum()), 'row')} there are not scored. {doubt.way_on}"
    return problem.subset(np.flatnonzero(~is_shared)), [Notice("groups-in-both", message, spec.group)]


def without_overlap(first: Dataset, second: Dataset) -> tuple[Problem, list[Notice]]:
    """The second table's problem without the rows and the groups of the first, and a line on what was left out."""
    problem, about_rows = _without_shared_rows(first, second)
    problem, about_groups = _without_shared_groups(first, Dataset(second.source, problem))
    return problem, about_rows + about_groups
