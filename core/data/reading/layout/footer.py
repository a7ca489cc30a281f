"""Find the totals and notes below a table."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....notices import Notice, Remedy, quoted
from ...columns.kinds.cells import MISSING, NO_NUMBER, Row, filled, is_value, is_word, tidy
from ...columns.kinds.numbers import parse_numbers
from ...table import Reading, as_label

_MOST_LINES = 20
_JUDGED_ROWS = 2_000
_JUDGED_COLUMNS = 60
_TOTAL = r"(grand |sub-?)?totals?|sum|summe|gesamt|insgesamt|totaal|totale|合計|合计"
_SUMMARY = re.compile(rf"({_TOTAL}|mean|average|avg|mittelwert)\s*:?", re.IGNORECASE)


def _count(values: np.ndarray, axis: int) -> Any:
    return np.isfinite(values).sum(axis)


# Labels that could also be data, such as Max or Total Recall, and the statistic that would show that they are not.
_STATISTICS: dict[str, Callable[..., Any]] = {
    rf"({_TOTAL})\b.+|.+ total": np.nansum,
    r"sd|std|st\.? ?dev\.?|standard deviation|std\.? dev(iation|\.)?": partial(np.nanstd, ddof=1),
    r"var(iance)?": partial(np.nanvar, ddof=1),
    r"median": np.nanmedian,
    r"min(imum)?": np.nanmin,
    r"max(imum)?": np.nanmax,
    r"count|n": _count,
}
_NOTE = re.compile(r"#|```|\*|©|(sources?|notes?|quelle|exported|generated)\b.*[: ]|\(\d+ rows?", re.IGNORECASE)


def _texts(values: pd.Series) -> Row:
    return ["" if pd.isna(value) else tidy(as_label(value)) for value in values.tolist()]


def _numbers(body: pd.DataFrame) -> np.ndarray:
    """Return rows × columns of numbers, for the columns that have one in the last row and in others."""
    columns = [
        column.to_numpy(dtype=float) if column.dtype.kind in "iuf" else parse_numbers(_texts(column), None, ".").values
        for _, column in body.iloc[:, :_JUDGED_COLUMNS].items()
        if is_value(_texts(column.tail(1))[0])
    ]
    numbers = np.array(columns).reshape(-1, len(body)).T
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    return numbers[:, ~np.isnan(numbers[-1]) & ~np.isnan(numbers[:-1]).all(axis=0)]


def _sums_up(body: pd.DataFrame, has_gaps: bool) -> bool:
    """Return whether a last row with no telling label is exactly the sum of the others.

    Beside blanks, one sum is enough.
    """
    sizes = np.abs(_numbers(body.tail(50)))
    needed = 1 if has_gaps else 2
    if len(body) < 6 or (sizes[-1] > np.nanmax(sizes[:-1], axis=0)).sum() < needed:
        return False
    numbers = _numbers(body if len(body) <= _JUDGED_ROWS else body.select_dtypes("number"))
    matches = np.isclose(np.nansum(numbers[:-1], axis=0), numbers[-1], rtol=1e-6)
    return bool(matches.sum() >= max(needed, len(matches) / 2))


def _statistic(label: str) -> Callable[..., Any] | None:
    return next((how for name, how in _STATISTICS.items() if re.fullmatch(rf"({name})\s*:?", label, re.I)), None)


def _above_and_last(body: pd.DataFrame, column: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers of the last row, and of the rows above that are no summaries themselves."""
    closing = _texts(body.iloc[-_MOST_LINES:-1, column])
    is_data = [not (_SUMMARY.fullmatch(label) or _statistic(label)) for label in closing]
    numbers = _numbers(body[[True] * (len(body) - len(closing) - 1) + [*is_data, True]])
    return numbers[:-1], numbers[-1]


def _is_that_statistic(body: pd.DataFrame, column: int, statistic: Callable[..., Any]) -> bool:
    above, last = _above_and_last(body, column)
    if len(np.unique(above[np.isfinite(above)])) < 5:  # among a few distinct values, anything matches by chance
        return False
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        rounding = 1e-9 if statistic in (np.nanmin, np.nanmax, np.nanmedian, _count) else 0.05
        return bool(np.isclose(statistic(above, axis=0), last, rtol=rounding).all())


def _bears_out_its_label(body: pd.DataFrame, column: int) -> bool:
    """Return whether the last row is a sum or a mean, since Total is also a company, and average a rating."""
    above, last = _above_and_last(body.tail(_JUDGED_ROWS), column)
    if not above.size:
        return False
    is_sum = np.isclose(np.nansum(above, axis=0), last, rtol=1e-3) | (last > np.nanmax(above, axis=0))
    is_mean = np.abs(np.nanmean(above, axis=0) - last) <= 0.05 * np.nanstd(above, axis=0)
    return bool((is_sum | is_mean).mean() > 0.5)


def _is_footer(body: pd.DataFrame, usual_fill: float) -> bool:
    row = _texts(body.iloc[-1])
    column, first = next(((column, cell) for column, cell in enumerate(row) if cell), (0, ""))
    earlier = list(filter(None, _texts(body.iloc[-300:-1, column])))
    if first in MISSING or first.lower() in NO_NUMBER:
        return False
    out_of_place = is_word(first) and sum(map(is_value, earlier)) > 0.6 * len(earlier)
    has_gaps = filled(row) < usual_fill
    if _SUMMARY.fullmatch(first):
        return first not in earlier and (out_of_place or has_gaps or _bears_out_its_label(body, column))
    if first in earlier and is_word(first):
        return False
    if (statistic := _statistic(first)) and _is_that_statistic(body, column, statistic):
        return True

    def is_like_earlier(pattern: re.Pattern[str]) -> bool:
        return sum(bool(pattern.match(cell)) for cell in earlier) > len(earlier) / 2

    after_gap = body.index[-1] - body.index[-2] > 1
    if has_gaps and _NOTE.match(first) and not is_like_earlier(_NOTE):
        return True
    if has_gaps and filled(row) == 1 and is_word(first):
        sentence = re.compile(r"(\S+ ){4}")
        return out_of_place or after_gap or bool(sentence.match(first) and not is_like_earlier(sentence))
    return _sums_up(body, has_gaps)


def without_footer(body: pd.DataFrame, usual_fill: float, reading: Reading) -> pd.DataFrame:
    """Drop closing totals and notes, from the bottom up, each with a notice that offers to keep it."""
    for _ in range(_MOST_LINES):
        if len(body) < 2 or not _is_footer(body, usual_fill):
            break
        line = quoted(" ".join(filter(None, _texts(body.iloc[-1])))[:60])
        reading.left_out.append(f"a closing line ({line})")
        message = f"The closing line {line} looks like a total or a note, and was left out."
        reading.notices.append(Notice("footer", message, remedy=Remedy("Keep it", reading={"keep_footer": True})))
        body = body.iloc[:-1]
    return body
