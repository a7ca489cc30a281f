"""Read months, quarters, weeks and seasons, each as its first day."""

import re

import numpy as np
import pandas as pd

_YEAR = r"(?:FY ?)?(?P<year>(?:1[6-9]|2[01])\d\d)"
_ANY_YEAR = r"(?:FY ?)?(?:(?P<year>(?:1[6-9]|2[01])\d\d)|(?P<short_year>\d\d))"
_GAP = r"[-/.:_,' ]{0,2}"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_NAME = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEK = r"(?P<week>[0-4]?\d|5[0-3])"
_NAMED_WEEK = rf"(?:[KC]?W|wk|week)[-. ]?{_WEEK}"
_QUARTER = r"(?:Q|qtr|quarter)[-. ]?(?P<quarter>[1-4])"
_HALF = r"[HS](?P<half>[12])"
# A program that took 10.2020 for a number has dropped the year's last zero.
_YEAR_AS_FRACTION = r"(?P<year>19\d{0,2}|2(?:0\d{0,2})?)"

# Where two fit equally well, the earlier one counts.
PERIODS = {
    "year, month": rf"{_YEAR}(?:[-/_: ]|{_GAP}M){_MONTH}",
    "month, year": rf"M?{_MONTH}[-/_ ]{_YEAR}",
    "year, month's name": rf"{_YEAR}{_GAP}{_NAME}",
    "month's name, year": rf"{_NAME}{_GAP}{_YEAR}",
    "year, quarter": rf"{_ANY_YEAR}{_GAP}{_QUARTER}",
    "quarter, year": rf"{_QUARTER}{_GAP}{_YEAR}",
    "quarter, short year": rf"{_QUARTER}[-/' ]{{1,2}}{_ANY_YEAR}",
    "numbered quarter, year": rf"(?P<quarter>[1-4])(?:st|nd|rd|th)?\.? ?(?:Q|qtr|quarter){_GAP}{_ANY_YEAR}",
    "year, half": rf"{_YEAR}{_GAP}{_HALF}",
    "half, year": rf"{_HALF}{_GAP}{_YEAR}",
    "year, week": rf"{_YEAR}{_GAP}{_NAMED_WEEK}(?:-(?P<weekday>[1-7]))?",
    "week, year": rf"{_NAMED_WEEK}{_GAP}{_YEAR}",
    "season": rf"{_YEAR}[-/–](?P<next_year>(?:\d\d)?\d\d)",
    "year, bare week": rf"{_YEAR}[-/_]{_WEEK}",
    "bare week, year": rf"{_WEEK}[-/]{_YEAR}",
    "month.year": rf"{_MONTH}\.{_YEAR_AS_FRACTION}",
    "week.year": rf"{_WEEK}\.{_YEAR_AS_FRACTION}",
    "year.month": rf"{_YEAR}\.{_MONTH}",
    "year.week": rf"{_YEAR}\.{_WEEK}",
    "monthyear": r"(?P<month>0[1-9]|1[0-2])(?P<year>(?:19|20)\d\d)",
}
_PATTERNS = {form: re.compile(pattern, re.IGNORECASE | re.ASCII) for form, pattern in PERIODS.items()}
_ANY = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern in PERIODS.values()), re.I | re.ASCII)
# These could be amounts or codes as well, so one cell that does not fit speaks against them.
_DOUBTFUL = {"year, bare week", "bare week, year", "month.year", "week.year", "year.month", "year.week", "monthyear"}


def period_starts(cells: pd.Series, pattern: str) -> pd.Series:
    """Return the first day of each period.

    The pattern's groups name its parts, and weeks are counted as ISO 8601 does.
    """
    found = cells.str.extract(f"(?i)^(?:{pattern})$")
    found = found.reindex(columns=["year", "short_year", "half", "quarter", "month", "name", "week", "weekday"])
    parts = found.drop(columns="name").astype(float)
    year = found["year"].astype("str").str.ljust(4, "0").astype(float)
    year = year.fillna(1950 + (parts["short_year"] - 50) % 100)
    named = pd.to_datetime(found["name"].astype("str").str[:3], format="%b").dt.month
    month = parts["month"].fillna(named).fillna(3 * parts["quarter"] - 2).fillna(6 * parts["half"] - 5).fillna(1)
    first = pd.to_datetime(pd.DataFrame({"year": year, "month": month, "day": 1}), errors="coerce")
    monday = (3 - first.dt.day_of_week) % 7 - 3  # of the week that holds the year's first Thursday
    days = monday + 7 * (parts["week"] - 1) + parts["weekday"].fillna(1) - 1
    return first + pd.to_timedelta(days.fillna(0), unit="D")


def _is_borne_out(form: str, matches: list[re.Match[str]]) -> bool:
    """Return whether cells that fit a form are unlikely to be something else."""
    cells = [match[0] for match in matches]
    if form == "season":
        return all(str(int(match["year"]) + 1).endswith(match["next_year"]) for match in matches)
    if form in ("month.year", "week.year"):
        # Rates such as 1.2021 share their whole part, and 1.2, 2.2, 3.2 have no four digits to be a year.
        steps = {match[1] for match in matches}
        full_years = [match for match in matches if len(match["year"]) == 4]
        is_padded = any(re.match(r"0[1-9]\.", cell) for cell in cells)
        return bool(full_years) and (is_padded or (len(steps) > 1 and len(cells) > 3 and "0" not in steps))
    if form in ("year.month", "year.week"):
        # With two digits throughout they are in order as numbers. 2021.9 before 2021.10 is not.
        return {"9", "10"} <= {match[2] for match in matches}
    if form == "monthyear":
        return len({match["month"] for match in matches}) > 2 and any(cell.startswith("0") for cell in cells)
    return True


def period_form(cells: list[str]) -> str | None:
    """Return the one of PERIODS that fits most of these distinct cells, if any fits more than half."""
    if not any(map(_ANY.fullmatch, cells[:5])):
        return None
    best, most = None, len(cells) / 2
    for form, pattern in _PATTERNS.items():
        matches = list(filter(None, map(pattern.fullmatch, cells)))
        is_enough = len(matches) > most and (form not in _DOUBTFUL or len(matches) == len(cells))
        if is_enough and _is_borne_out(form, matches):
            best, most = form, len(matches)
    return best


def in_time_order(labels: list[str]) -> tuple[str, ...]:
    """Return distinct labels from the earliest to the latest if all of them are periods, and otherwise none."""
    if not (form := period_form(labels)):
        return ()
    starts = period_starts(pd.Series(labels, index=labels), PERIODS[form])
    return tuple(starts.sort_values().index) if starts.notna().all() else ()


def may_be_periods(lowest: pd.Series, highest: pd.Series) -> pd.Series:
    """Return whether columns of numbers with these extremes could hold periods that were written like 1.2021."""

    def has_year(value: pd.Series) -> pd.Series:
        return (value >= 1) & (value < 54) & (np.abs(value % 1 - 0.2) < 0.0101)

    return has_year(lowest.astype(float)) & has_year(highest.astype(float))
