"""First guesses at what each column is for."""

import re

import numpy as np
import pandas as pd

from .spec import CLASSIFICATION, REGRESSION
from .table import kind_of

_TARGET_NAME = re.compile(
    r"target|class|label|y|outcome|response|diagnosis|survived|species|churn|status|default", re.I
)
_SUBJECTS = "subject|subj|patient|participant|respondent|student|person|user|customer|client|speaker|animal"
_ID_NAME = re.compile(
    rf"(?i:(.*[\W_])?(id|uuid)|subject|subj|patient|participant|index"
    rf"|({_SUBJECTS}|row|sample|record|case|order)[\W_]*(id|no\.?|nr\.?|num|number|code|key|index|#)"
    r"|unnamed: \d+|row ?names?|__index_level_\d__)|.*[a-z]I[dD]"
)
_DATE_NAME = re.compile(r"(?<![a-z])(date|datum|timestamp)(?![a-z])", re.I)
_SUBJECT_NAME = re.compile(_SUBJECTS, re.I)


def names_a_subject(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name) or _SUBJECT_NAME.fullmatch(name))


def is_whole(column: pd.Series) -> bool:
    if kind_of(column) != "numeric":
        return False
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return not (values > np.floor(values)).any()


def is_day_count(frame: pd.DataFrame, name: str) -> bool:
    """Dates that lost their format: a spreadsheet's 45296, a Unix time, or 20240105."""
    return bool(_DATE_NAME.search(name)) and kind_of(frame[name]) == "numeric" and frame[name].min() > 20_000


def guess_target(frame: pd.DataFrame) -> str:
    usable = [name for name in frame.columns if unfit_as_feature(frame, name) is None] or list(frame.columns)
    return next((name for name in usable if _TARGET_NAME.fullmatch(name)), usable[-1])


def could_be_either_task(target: pd.Series) -> bool:
    return is_whole(target) and 2 < target.nunique() <= 20


def guess_task(target: pd.Series) -> str:
    if kind_of(target) != "numeric" or target.nunique() <= 2:
        return CLASSIFICATION
    looks_coded = target.nunique() <= 3 or (target.min() in (0, 1) and target.nunique() <= 10)
    return CLASSIFICATION if could_be_either_task(target) and looks_coded else REGRESSION


def _is_a_measure(first: np.ndarray, rows: int) -> bool:
    """Whether a column's first numbers already clear it, which spares counting its distinct values."""
    first = first[np.isfinite(first)]
    distinct = len(set(first.tolist()))
    if distinct < 2:
        return False
    return bool((first % 1).any()) or (first.min() < 10_000 and (distinct < len(first) or first.max() > 1.5 * rows))


def counts_rows(column: pd.Series) -> bool:
    """Each whole number of a range, once."""
    return is_whole(column) and column.nunique() == len(column) > 5 and np.ptp(column) == len(column) - 1


def _is_row_number(frame: pd.DataFrame, name: str) -> bool:
    column = frame[name]
    if not is_whole(column) or column.nunique() < 6:
        return False
    if _is_unnamed(frame, name):
        return True
    # Rows that were filtered out leave gaps.
    has_few_gaps = column.is_unique and column.is_monotonic_increasing and 20 <= np.ptp(column) < 1.5 * len(column)
    return column.min() in (0, 1) and (has_few_gaps or counts_rows(column))


def _is_unnamed(frame: pd.DataFrame, name: str) -> bool:
    """The first column alone has no name, as when R or pandas writes its row names."""
    return name == "column_0" and "column_1" not in frame


def unfit_as_feature(frame: pd.DataFrame, name: str) -> str | None:
    """Why a column is left out by default (empty, constant, date, row-number, id-like, free-text), if it is."""
    column = frame[name]
    kind = kind_of(column)
    values = column.to_numpy(dtype=float, na_value=np.nan) if kind == "numeric" else None
    suspect = names_a_subject(name) or _is_unnamed(frame, name)
    if values is not None and not suspect and _is_a_measure(values[:50], len(values)):
        return None
    distinct, filled = column.nunique(), column.count()
    if filled == 0:
        return "empty"
    if distinct == 1 and (filled == len(column) or kind == "numeric"):
        return "constant"
    if kind == "date":
        return "date"
    whole = is_whole(column)
    if _is_row_number(frame, name):
        return "row-number"
    if (whole or kind != "numeric") and _ID_NAME.fullmatch(name) and distinct > min(10, filled - 1):
        return "id-like"
    if whole and name == "column_0" and distinct > max(30, 0.9 * filled) and column.min() >= 10_000:
        return "id-like"
    if kind == "text":
        return "free-text" if column.dropna().head(100).astype("str").str.contains(" ").mean() > 0.5 else "id-like"
    return None
