"""Read dates in their common spellings."""

import re
import warnings
from dataclasses import dataclass, replace

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from .periods import PERIODS, period_starts

# A zone's name, as in "1:05 PM EST", is dropped: such names are ambiguous, and pandas turns GMT+1 the wrong way.
ZONE = r"(:\d\d(?: [AP]M)?) (?:GMT[+-][\d:]+|[A-Z]{3,4})$"
FIRST_SHORT_YEAR = 1950  # as in spreadsheets; Python's own 1969 would put the sixties after the nineties
_FEWEST_TO_TELL = 8  # different dates, before their order says anything about their format


@dataclass(frozen=True)
class Dates:
    """These are cells read in one date format, with what that reading left in doubt."""

    values: pd.DatetimeIndex  # NaT where a cell is no date
    format: str
    either_way: str  # an example whose day and month could be swapped, if nothing settles it
    may_start_with_year: bool = False

    @property
    def in_order(self) -> bool:
        """Return whether the dates rise or fall throughout, which is evidence that the format is the right one."""
        return bool(self.values.is_monotonic_increasing or self.values.is_monotonic_decreasing)


def _formats(example: str, day_first: bool) -> list[str]:
    if re.match(r"\d{4}-\d\d", example):
        return ["ISO8601"]
    if re.fullmatch(r"[A-Za-z]{3}-\d\d", example):
        return ["%b-%y"]
    if timed := re.fullmatch(r"([\d/.-]+) \d\d?:\d\d(:\d\d)?( ?[APap][Mm])?", example):
        _, seconds, half_of_day = timed.groups()
        clock = " %I:%M" if half_of_day else " %H:%M"
        if seconds:
            clock += ":%S"
        if half_of_day:
            clock += half_of_day[:-2] + "%p"  # with the space before it, if there is one
        return [day + clock for day in _formats(timed[1], day_first)]
    if short := re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d", example):
        return [short[1].join(("%d", "%m", "%y") if day_first else ("%m", "%d", "%y"))]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        guess = guess_datetime_format(example, dayfirst=day_first and not example[:4].isdigit())
    if re.search("[a-z]{3}", example, re.IGNORECASE):
        return ["mixed"]  # a month's name leaves no doubt, and "May" fits both its short and long format
    return [guess] if guess else []


def _read(cells: list[str], form: str) -> pd.DatetimeIndex:
    values = pd.to_datetime(cells, format=form, errors="coerce", utc=True).tz_localize(None)
    if "%y" in form:
        return values.where(values.year < FIRST_SHORT_YEAR + 100, values - pd.DateOffset(years=100))
    return values


def _against_year_first(cells: list[str], found: Dates) -> Dates:
    """Weigh a reading against the one that has the year first. 24-01-05 is also the 5th of January 2024.

    The order of the rows can tell.
    """
    short = re.match(r"%[dm](.)%[dm].%y", found.format)
    if not short or len(cells) < _FEWEST_TO_TELL or found.in_order:
        return found
    form = short[1].join(("%y", "%m", "%d")) + found.format[short.end() :]
    if (values := _read(cells, form)).isna().any():
        return found
    # Order alone proves nothing: days sorted as text are in it too. They would not span fewer years.
    if 2 * values.year.nunique() > found.values.year.nunique():
        return found
    other = Dates(values, form, "")
    return other if other.in_order else replace(found, may_start_with_year=True)


def _likelier(readings: list[tuple[str, pd.DatetimeIndex]], cells: list[str]) -> Dates:
    """Choose among readings that fit equally many cells.

    One that the dates bear out wins, or else the first, with an example.
    """
    form, first = readings[0]
    differs = [(values != first) & first.notna() for _, values in readings]
    swapped = next((cells[each.argmax()] for each in differs if each.any()), "")
    if swapped and len(cells) >= _FEWEST_TO_TELL:
        # The first of each month is likelier than the first twelve days of each January.
        for form_of_months, values in readings:
            if values.day.nunique() == 1 and values.year.nunique() > 1:
                return Dates(values, form_of_months, "")
        in_order = [dates for each, values in readings if (dates := Dates(values, each, swapped)).in_order]
        if in_order:
            return in_order[0]
    return Dates(first, form, swapped)


def _parse_periods(cells: list[str], form: str) -> Dates:
    """Read distinct cells in one of the forms of PERIODS."""
    return Dates(pd.DatetimeIndex(period_starts(pd.Series(cells, dtype="str"), PERIODS[form])), form, "")


def parse_dates(cells: list[str], day_first: bool | None, declared: str = "", european: bool = False) -> Dates | None:
    """Read distinct cells in the one format that fits most of them. A `european` file puts the day first."""
    if declared in PERIODS:
        return _parse_periods(cells, declared)
    cells = pd.Index(cells).str.replace(ZONE, r"\1", regex=True).tolist()
    # With nothing else to go by, 01.02.2024 is European and 01/02/2024 American.
    likelier = european or "." in cells[0][:3]
    orders = (likelier, not likelier) if day_first is None else (day_first,)
    guesses = dict.fromkeys(form for order in orders for cell in cells[:5] for form in _formats(cell, order))
    formats = [declared] if declared else guesses
    readings = [(form, _read(cells, form)) for form in formats]
    if not readings:
        return None
    most = max(values.notna().sum() for _, values in readings)
    found = _likelier([(form, values) for form, values in readings if values.notna().sum() == most], cells)
    return found if declared or day_first is not None else _against_year_first(cells, found)
