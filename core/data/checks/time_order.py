"""Find the columns that put a table's rows in time order."""

import re

import pandas as pd

from ...notices import quoted
from ..columns.roles import is_day_count, is_whole
from ..doubt import TIME, Doubt
from ..problem import Problem
from ..table import is_date, is_numeric

_CLOCK = re.compile(
    r"(year|yr|quarter|month|week|day|hour|period|time|timestamp|elapsed|date|t)"
    r"([\W_]*(no|nr|number|index|step|ms|s|sec|min|h)\W?)?",
    re.I,
)
_BIRTH = re.compile(r"birth|born|(?<![a-z])dob(?![a-z])", re.I)
_FEWEST_MOMENTS = 5
_FEWEST_STEPS = 20  # of a number; with fewer it is a trait of the cases, such as a car's model year
_MOST_UNDATED = 0.2  # of the rows; with more gaps it is the date of something that need not happen
_MOST_DOUBTS = 2


def _is_in_order(column: pd.Series) -> bool:
    filled = column.dropna()
    return bool(filled.is_monotonic_increasing or filled.is_monotonic_decreasing)


def _tells_the_time(used: pd.DataFrame, name: str) -> bool:
    """Return whether a column tells the time.

    Dates do. So do numbers with a name like `year`, if the rows run along them in even steps.
    """
    column = used[name]
    if is_date(column) or is_day_count(used, name):
        return not _BIRTH.search(name)
    if not (_CLOCK.fullmatch(name) and is_numeric(column) and _is_in_order(column)):
        return False
    # A table may also be sorted by a duration, whose steps are uneven.
    steps = column.drop_duplicates().diff().abs().dropna()
    slack = 0 if is_whole(column) else 0.05
    is_usual = (steps - steps.median()).abs() <= slack * steps.median()
    is_calendar = name.lower() == "year" and not {"quarter", "month", "week"}.isdisjoint(map(str.lower, used))
    return bool((is_calendar or len(steps) >= _FEWEST_STEPS) and is_usual.mean() >= 0.9)


def _doubt_about(column: pd.Series) -> Doubt:
    name = quoted(column.name)
    finding = f"The rows are in the order of {name}." if _is_in_order(column) else f"{name} holds dates."
    return Doubt(
        TIME,
        (str(column.name),),
        finding=finding,
        question="Will you only predict within this same period, never ahead?",
        caution="testing only on later rows",
        scope="on later dates" if is_date(column) else "in later periods",
    )


def time_doubts(used: pd.DataFrame, problem: Problem) -> list[Doubt]:
    """Return a doubt for each column that may be the rows' time. The finest comes first."""
    spec = problem.spec
    if spec.time:
        return []
    names = [name for name in used.select_dtypes(["number", "datetime", "datetimetz"]) if name != spec.target]
    columns = [used[name] for name in names if name != spec.group and _tells_the_time(used, name)]
    usable = [each for each in columns if each.nunique() >= _FEWEST_MOMENTS and each.isna().mean() <= _MOST_UNDATED]
    usable.sort(key=lambda column: (not _is_in_order(column), -column.nunique()))
    return [_doubt_about(column) for column in usable[:_MOST_DOUBTS]]
