"""Tell a number that names a row, such as a patient's, from a number that measures it."""

import re

import numpy as np
import pandas as pd

from .words import words_in

FEWEST_TIES = 7  # measurements that should tie this often fail to tie at all about once in a thousand tables

_NUMBERING = re.compile(
    r"(.* )?(\w*(nr|nummer|numero|número)|no|num|number|code|key|ref|reference|serial|ident|identifier|accession)"
    r"|(id|nr|numero|número) .*|.* id .*|(\w{0,2}|\w{4,})id|\w{3,}(no|cod)|record|case|chart|account|member|encounter"
)
_MEASURE = re.compile(
    r"\b(price|preis|prix|precio|income|inc|einkommen|revenue?|ingresos?|salary|salaire|salario|gehalt|wage|pay|paid"
    r"|cost|amount|amt|betrag|value|worth|sale|profit|budget|balance|loan|debt|premium|fee|charge|rent|spend|spent"
    r"|earning|expense|gdp|usd|eur|gbp|population|pop|count|total|sum|area|size|volume|weight|mass|length|distance"
    r"|mileage|km|mile|step|view|visitor|follower|platelet|time|timestamp|second|ms|duration|date|day|year|yr|age"
    r"|score|pred|predicted|prediction|forecast|actual|\w*(acid|lipid|fluid|covid|solid|liquid))s?\b"
)
_NEAR = 5  # values this close show how densely a column fills its range
_FEWEST_EVEN = 80  # with fewer rows, a bell or a long tail can pass for an even spread


def _spaced(name: str) -> str:
    return " ".join(words_in(name))


def names_a_number(name: str) -> bool:
    """Return whether a name could be an identifier's, as `hospital no` could. It could also be a count's."""
    return bool(_NUMBERING.fullmatch(_spaced(name)))


def _never_ties(values: np.ndarray) -> bool:
    """Return whether sorted numbers crowd so closely that measurements would often tie, and yet none does."""
    steps = np.diff(values)
    if steps.min() == 0 or np.gcd.reduce(steps) > 1:
        return False
    near_pairs = np.searchsorted(values, values + _NEAR, side="right") - np.arange(1, len(values) + 1)
    return bool(near_pairs.sum() / (2 * _NEAR) >= FEWEST_TIES)


def _is_spread_evenly(values: np.ndarray) -> bool:
    """Return whether sorted numbers lie as if drawn by lot from their range, by Kolmogorov and Smirnov's test at 1%."""
    places = (values - values[0]) / (values[-1] - values[0])
    distance = np.abs(places - np.linspace(0, 1, len(values))).max()
    # Measurements thin out towards their extremes, which that test hardly sees.
    share_at_ends = min(np.mean(places < 0.15), np.mean(places > 0.85))
    return bool(distance * len(values) ** 0.5 < 1.63 and share_at_ends > 0.085)


def _follows_the_rows(numbers: np.ndarray) -> bool:
    """Return whether each number is close to the one before, as in a series that grows from year to year."""
    return bool(np.abs(np.diff(numbers)).mean() < 0.6 * numbers.std())


def is_serial_number(column: pd.Series, is_first: bool) -> bool:
    """Return whether a column of whole numbers, nearly all different, was handed out and not measured.

    `is_first` says that it is the table's first column, where such a number usually stands.
    """
    name = str(column.name)
    cells = column.dropna()
    if len(cells) < 20 or not 0 <= cells.min() < cells.max() < 2**63 or _MEASURE.search(_spaced(name)):
        return False
    numbers = cells.to_numpy(np.int64)
    values = np.sort(numbers)
    digits = len(str(values[0]))
    has_one_width = digits == len(str(values[-1]))
    if names_a_number(name):
        return values[-1] < 10 * int(values[0]) or _never_ties(values) or _is_spread_evenly(values)
    if _follows_the_rows(numbers):
        return False
    is_long = has_one_width and digits >= (5 if is_first else 6)
    return _never_ties(values) or (is_long and len(values) >= _FEWEST_EVEN and _is_spread_evenly(values))
