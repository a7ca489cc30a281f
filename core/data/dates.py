"""Dates in their common spellings."""

import re
import warnings
from dataclasses import dataclass

import pandas as pd
from pandas.tseries.api import guess_datetime_format


@dataclass(frozen=True)
class Dates:
    values: pd.DatetimeIndex  # NaT where a cell is no date
    format: str
    either_way: str  # an example whose day and month could be swapped, if nothing settles it


def _formats(example: str, day_first: bool) -> list[str]:
    if re.match(r"\d{4}-\d\d", example):
        return ["ISO8601"]
    if short := re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d( \d\d?:\d\d(:\d\d)?( [AP]M)?)?", example):
        hour = " %I:%M" if short[4] else " %H:%M"
        clock = (hour if short[2] else "") + (":%S" if short[3] else "") + (" %p" if short[4] else "")
        return [short[1].join(("%d", "%m", "%y") if day_first else ("%m", "%d", "%y")) + clock]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guess = guess_datetime_format(example, dayfirst=day_first and not example[:4].isdigit())
    if re.search("[a-z]{3}", example, re.IGNORECASE):
        return ["mixed"]  # a month's name leaves no doubt, and "May" fits both its short and long format
    return [guess] if guess else []


def parse_dates(cells: list[str], day_first: bool | None, declared: str = "") -> Dates | None:
    """Read distinct cells in the one format that fits most of them."""
    # With nothing else to go by, 01.02.2024 is European and 01/02/2024 American.
    likelier = "." in cells[0][:3]
    orders = (likelier, not likelier) if day_first is None else (day_first,)
    guesses = dict.fromkeys(form for order in orders for cell in cells[:5] for form in _formats(cell, order))
    formats = [declared] if declared else guesses
    readings = [
        (form, pd.to_datetime(cells, format=form, errors="coerce", utc=True).tz_localize(None)) for form in formats
    ]
    if not readings:
        return None
    form, best = max(readings, key=lambda reading: reading[1].notna().sum())
    rivals = [values for _, values in readings if values.notna().sum() == best.notna().sum()]
    swapped = (cell for values in rivals for cell, differs in zip(cells, (values != best) & best.notna()) if differs)
    return Dates(best, form, next(swapped, ""))
