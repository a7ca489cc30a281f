"""Recognise labels that look like numbers. As numbers, 2.1 and 2.10 would be one, and so would 7 and 007."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import pandas as pd

_DIGITS = re.compile(r"[0-9]+(\.[0-9]+)?")
_NUMBERED = re.compile(r"[0-9]+(\.(0|[1-9][0-9]{0,2}))?")
_WHOLE = re.compile(r"-?[0-9]+")
_FEW_LABELS = 12
_EXACT_DIGITS = 15  # a float holds no more
_EXACT_WHOLE = 2**53  # beyond it, a float cannot tell neighbours apart


def may_be_numbered(cells: Iterable[str]) -> bool:
    """Return whether all of these cells could number sections or versions, as 2.1 and 2.10 do but 2.05 does not."""
    return all(map(_NUMBERED.fullmatch, cells))


def _spellings(cells: Sequence[str]) -> list[list[str]]:
    """Return, for each number, the cells that spell it."""
    found = defaultdict(list)
    for cell in cells:
        found[float(cell)].append(cell)
    return list(found.values())


def twins(cells: Sequence[str]) -> list[list[str]]:
    """Return the distinct cells that differ only by zeros.

    There are none where 1 stands beside 1.0: that is one number in two formats.
    """
    if not all(map(_DIGITS.fullmatch, cells)):
        return []
    alike = [forms for forms in _spellings(cells) if len(forms) > 1]
    if any(float(forms[0]).is_integer() and "." in "".join(forms) for forms in alike):
        return []
    return alike


def _counts_past_nine(cells: Sequence[str]) -> bool:
    """Return whether what follows the point is a count, in which 10 comes after 9 and 20 only after the teens."""
    if not may_be_numbered(cells):
        return False
    counts = {int(cell.partition(".")[2]) for cell in cells if "." in cell}
    past_ten = sum(count > 10 for count in counts)
    return 10 in counts and not counts.isdisjoint(range(1, 10)) and max(counts) <= 10 + 2 * past_ten


def are_numbered_labels(cells: Sequence[str]) -> bool:
    """Return whether distinct cells are labels: they count like versions, or have twins that no format explains."""
    if _counts_past_nine(cells):
        return True
    if len(cells) > _FEW_LABELS or not (alike := twins(cells)):
        return False
    return len(alike) <= max(1, len(_spellings(cells)) / 2)


def exceeds_floats(whole: pd.Series) -> bool:
    """Return whether a column of whole numbers has one that a float cannot hold."""
    return bool(whole.count()) and max(int(whole.max()), -int(whole.min())) > _EXACT_WHOLE


def are_long_codes(cells: Sequence[str]) -> bool:
    """Return whether distinct cells are whole numbers that are too long to be kept apart as floats."""
    if not all(map(_WHOLE.fullmatch, cells)):
        return False
    long = {cell for cell in cells if len(cell.lstrip("-")) > _EXACT_DIGITS}
    return len(long) > len(cells) / 2 or len(set(map(float, long))) < len(long)
