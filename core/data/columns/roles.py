"""Make first guesses at what each column is for."""

import re
from collections.abc import Container, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..spec import CLASSIFICATION, REGRESSION
from ..table import arrow_text, is_numeric, kind_of, label_kind
from .identifiers import FEWEST_TIES, is_serial_number, names_a_number

_TARGET_NAME = re.compile(
    r"target|class|label|y|outcome|response|diagnosis|survived|species|churn|status|default", re.I
)
_SUBJECTS = "subject|subj|patient|participant|respondent|student|person|user|customer|client|speaker|animal"
_NUMBERED = f"{_SUBJECTS}|pat|pt|patienten|employee|member|account|row|sample|record|case|order"
_ID_NAME = re.compile(
    rf"(?i:(.*[\W_])?(id|uuid|mrn|ssn)|subject|subj|patient|participant|index|seqn|usubjid|id[\W_]*({_NUMBERED})"
    rf"|({_NUMBERED}|id|nhs|medical[\W_]*record)[\W_]*(id|no\.?|nr\.?|nbr|num|number|nummer|code|key|index|#)"
    r"|unnamed: \d+|row ?names?|__index_level_\d__)|.*[a-z]I[dD]"
)
_DATE_NAME = re.compile(r"(?<![a-z])(date|datum|timestamp|dt)(?![a-z])|(date|day)$", re.I)
_YEARS_NAME = re.compile(r"(?<![a-z])(year|yr|age)s?(?![a-z])", re.I)  # a table may have one row for each
_SUBJECT_NAME = re.compile(_SUBJECTS, re.I)
# A bare `weight` is more often a body's or a car's. The last line holds the names that large surveys use.
_WEIGHT_NAME = re.compile(
    r"(sample|sampling|samp|survey|svy|case|row|obs|observation|instance|example|class|design|frequency|freq"
    r"|probability|propensity|ipw|iptw|importance|post[\W_]*strat(ification)?)[\W_]*(weight|wght|wgt|wt)s?"
    r"|ipw|iptw|ipcw|pweight|dweight|anweight|pspwght|fnlwgt|perwt|hhwt|wtssall|wt(mec|int)[24]yr",
    re.I,
)
_FIRST_ROWS = 200


def names_a_subject(name: str) -> bool:
    """Return whether a name suggests an identifier, such as `patient` or `order_id`."""
    return bool(_ID_NAME.fullmatch(name) or _SUBJECT_NAME.fullmatch(name))


def is_whole(column: pd.Series) -> bool:
    """Return whether a column holds only whole numbers."""
    if not is_numeric(column):
        return False
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return not (values > np.floor(values)).any()


def is_day_count(frame: pd.DataFrame, name: str) -> bool:
    """Return whether a column holds dates that lost their format: a spreadsheet's 45296, a Unix time, or 20240105."""
    return bool(_DATE_NAME.search(name)) and is_numeric(frame[name]) and frame[name].min() > 20_000


def is_row_weight(frame: pd.DataFrame, name: str) -> bool:
    """Return whether a column says how much each row counts, as `sample_weight` does.

    It is often made from the target.
    """
    return bool(_WEIGHT_NAME.fullmatch(name)) and is_numeric(frame[name]) and not (frame[name] < 0).any()


def guess_target(frame: pd.DataFrame) -> str:
    """Return the first column that is named like a target, or else the last one.

    Columns fit to be features come first.
    """
    names = list(frame.columns)
    named = [name for name in names if _TARGET_NAME.fullmatch(name)]
    candidates = [*named, *reversed(names)]
    return next((name for name in candidates if unfit_as_feature(frame, name) is None), candidates[0])


def could_be_either_task(target: pd.Series) -> bool:
    """Return whether a target is a few whole numbers, which can be classes or amounts."""
    return is_whole(target) and 2 < target.nunique() <= 20


def guess_task(target: pd.Series) -> str:
    """Guess the task from the target.

    Labels are classes, and so are a few whole numbers that look like codes for them.
    """
    if not is_numeric(target) or target.nunique() <= 2:
        return CLASSIFICATION
    looks_coded = target.nunique() <= 3 or (target.min() in (0, 1) and target.nunique() <= 10)
    if could_be_either_task(target) and looks_coded:
        return CLASSIFICATION
    return REGRESSION


def guess_task_of_predictions(frame: pd.DataFrame, truth: str, predictions: Sequence[str]) -> str:
    """Guess the task as usual, but take a few whole numbers as amounts if values between them are predicted."""
    columns = [frame[name] for name in predictions if name in frame]
    has_amounts = any(is_numeric(column) and not is_whole(column) and column.max() > 1 for column in columns)
    return REGRESSION if has_amounts and could_be_either_task(frame[truth]) else guess_task(frame[truth])


def _are_measures(first: np.ndarray, rows: int) -> np.ndarray:
    """Return, for each column, whether its first numbers already show it to be a measure.

    That spares counting its distinct values.
    """
    first = np.sort(np.where(np.isfinite(first), first, np.nan), axis=0)
    lowest = np.fmin.reduce(first, axis=0)
    highest = np.fmax.reduce(first, axis=0)
    has_fractions = (first > np.floor(first)).any(axis=0)
    has_repeats = (first[1:] == first[:-1]).any(axis=0)
    is_sparse = highest - lowest > max(1.5 * rows, rows**2 / (2 * FEWEST_TIES))
    numbers_no_rows = (lowest < 10_000) & (has_repeats | is_sparse)
    return (lowest < highest) & (has_fractions | numbers_no_rows)


def _has_repeating_labels(column: pd.Series) -> bool:
    cells = arrow_text(column).drop_null()
    distinct = len(pc.unique(cells))
    return distinct > 1 and label_kind(distinct, len(cells)) == "categorical"


def _is_suspect(frame: pd.DataFrame, name: str) -> bool:
    is_telling = names_a_subject(name) or names_a_number(name) or bool(_WEIGHT_NAME.fullmatch(name))
    return is_telling or _is_unnamed(frame, name)


def counts_rows(column: pd.Series) -> bool:
    """Return whether a column holds each whole number of a range once."""
    return is_whole(column) and column.nunique() == len(column) > 5 and np.ptp(column) == len(column) - 1


def _is_row_number(frame: pd.DataFrame, name: str) -> bool:
    column = frame[name]
    if not is_whole(column) or column.nunique() < 6:
        return False
    if _is_unnamed(frame, name):
        return True
    # Rows that were filtered out leave gaps. No measure comes so close to using each number once.
    has_few_gaps = column.is_unique and 20 <= np.ptp(column) < 1.5 * len(column)
    if column.min() in (0, 1):
        return has_few_gaps or counts_rows(column)
    return has_few_gaps and not (_YEARS_NAME.search(name) or is_day_count(frame, name))


def _is_unnamed(frame: pd.DataFrame, name: str) -> bool:
    """Return whether the first column alone has no name, as when R or pandas writes its row names."""
    return name == "column_0" and "column_1" not in frame


def unfit_as_feature(frame: pd.DataFrame, name: str) -> str | None:
    """Return why a column is left out by default, or None.

    The reasons are empty, constant, date, weight, row-number, id-like and free-text.
    """
    column = frame[name]
    kind = kind_of(column)
    if kind == "numeric" and not _is_suspect(frame, name):
        first = column.head(_FIRST_ROWS).to_numpy(dtype=float, na_value=np.nan)
        if len(first) and _are_measures(first, len(frame)):
            return None
    distinct = column.nunique()
    filled = column.count()
    if filled == 0:
        return "empty"
    if distinct == 1 and (filled == len(column) or kind == "numeric"):
        return "constant"
    if kind == "date":
        return "date"
    if is_row_weight(frame, name):
        return "weight"
    whole = is_whole(column)
    if _is_row_number(frame, name):
        return "row-number"
    if (whole or kind != "numeric") and _ID_NAME.fullmatch(name) and distinct > min(10, filled - 1):
        return "id-like"
    if whole and name == "column_0" and distinct > max(30, 0.9 * filled) and column.min() >= 10_000:
        return "id-like"
    if whole and distinct >= 0.98 * filled and is_serial_number(column, is_first=name == frame.columns[0]):
        return "id-like"
    if kind != "text":
        return None
    has_spaces = column.dropna().head(100).astype("str").str.contains(" ")
    return "free-text" if has_spaces.mean() > 0.5 else "id-like"


def _plainly_fit(frame: pd.DataFrame) -> set[str]:
    """Return the columns of measures and of repeating labels, which most are. The numbers are judged all at once."""
    first = frame.head(_FIRST_ROWS).select_dtypes(["integer", "floating"])
    fit = set(first.columns[_are_measures(first.to_numpy(dtype=float, na_value=np.nan), len(frame))])
    fit.update(name for name, column in frame.select_dtypes("str").items() if _has_repeating_labels(column))
    return {name for name in fit if not _is_suspect(frame, name)}


def unfit_columns(frame: pd.DataFrame, skipped: Container[str | None] = ()) -> dict[str, str]:
    """Return the reason for each column that is `unfit_as_feature`."""
    fit = _plainly_fit(frame)
    reasons = {name: unfit_as_feature(frame, name) for name in frame if name not in fit and name not in skipped}
    return {name: reason for name, reason in reasons.items() if reason}
