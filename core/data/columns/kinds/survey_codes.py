"""Find numbers such as 99 or -9 that lie outside their column's range, and probably stand for "no answer"."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ....notices import Notice, Remedy, in_words, listed
from ...table import ReadOptions, as_label

# 77, 88, 95 to 99, and the same with more digits
_HIGH: set[float] = {
    code for nines in (99, 999, 9999, 99999, 999999) for code in (nines // 9 * 7, nines // 9 * 8, nines - 4)
}
_HIGH |= {nines - step for nines in (99, 999, 9999, 99999, 999999) for step in range(4)}
_HIGH |= {99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 9999999, 99999999, 999999999}
_ON_SCALES = {7, 8, 9}
_LOW = {-200, -999.25, -32768, *range(-9, 0), *(-code for code in _HIGH)}
CODES = frozenset(_HIGH | _ON_SCALES | _LOW)
_MOST_STEPS = 11  # of a scale of answers
_UNLIKELY = 777  # from here on, even one row is unlikely to hit a code by chance


def _is_scale(distinct: np.ndarray) -> bool:
    """Return whether the values are whole numbers from 0 or 1, with none left out."""
    return 2 <= len(distinct) <= _MOST_STEPS and distinct[0] in (0, 1) and bool((np.diff(distinct) == 1).all())


def _at_the_top(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the codes that close the column, if they lie far above the rest, or in a heap beyond its dense end."""
    for first in range(max(len(distinct) - 4, 1), len(distinct)):
        rest, codes = distinct[:first], distinct[first:]
        gap = codes[0] - rest[-1]
        rows = counts[first:].sum()
        is_far = gap > max(np.ptp(rest), codes[0] / 10) and (rows > 1 or codes[0] >= _UNLIKELY or _is_scale(rest))
        is_heap = rows >= 3 and len(rest) > 10 and gap > rest[-1] - rest[-10]
        if _HIGH.issuperset(codes) and (is_far or is_heap):
            return codes
        # Counts thin out towards their end, and leave gaps there by chance.
        is_common = rows >= 3 and counts[first - 1] >= 3
        if _ON_SCALES.issuperset(codes) and codes[-1] == 9 and gap > 1 and is_common and _is_scale(rest):
            return codes
    return distinct[:0]


def _at_the_bottom(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the codes that open the column, if they are its only negative values or lie far below the rest."""
    for first in range(min(len(distinct) - 1, 4), 0, -1):
        codes, rest = distinct[:first], distinct[first:]
        may_be_chance = counts[:first].sum() == 1 and codes[0] > -_UNLIKELY and not _is_scale(rest)
        if not _LOW.issuperset(codes) or may_be_chance:
            continue
        # -1, 0, 1 and -2 to 2 are scales of their own, and so is -1 against 1.
        is_lopsided = codes[0] <= -7 or (len(rest) > 1 and rest[0] >= 1) or rest[-1] >= 5 * -codes[0]
        if codes[0] > -7 and len(codes) > 1 and rest[0] == 0:
            continue  # measurements that scatter a little below zero
        is_far = codes[-1] <= -7 and rest[0] - codes[-1] > np.ptp(rest)
        is_heap = codes[-1] <= -77 and counts[:first].sum() >= 3 and len(rest) > 10
        is_heap = is_heap and rest[0] - codes[-1] > rest[9] - rest[0]
        if (rest[0] >= 0 and is_lopsided and _LOW.isdisjoint(rest)) or is_far or is_heap:
            return codes
    return distinct[:0]


def codes_in(values: np.ndarray) -> tuple[str, ...]:
    """Return the suspected codes in one column of numbers, as text."""
    if CODES.isdisjoint({np.fmin.reduce(values), np.fmax.reduce(values)}):
        return ()
    distinct, counts = np.unique(values[~np.isnan(values)].astype(float), return_counts=True)
    low = _at_the_bottom(distinct, counts)
    high = _at_the_top(distinct[len(low) :], counts[len(low) :])
    return tuple(as_label(float(code)) for code in (*low, *high))


def _notice(codes: tuple[str, ...], names: list[str], options: ReadOptions) -> Notice:
    """Return the notice about these codes. Its remedy touches only these columns: in another one, 99 may be an age."""
    shown = in_words(codes)
    lies, it_is = ("lies", "It may be a code") if len(codes) == 1 else ("lie", "They may be codes")
    message = (
        f"{shown} {lies} outside the range of the other values in {listed(names, 3)}. {it_is} for a missing value."
    )
    marked = {name: (*options.missing_in.get(name, ()), *codes) for name in names}
    remedy = Remedy(f"Read {shown} as missing", reading={"missing_in": options.missing_in | marked})
    return Notice("missing-code", message, names[0], remedy, serious=not set(names) <= set(options.kinds))


def code_notices(codes: Mapping[str, tuple[str, ...]], options: ReadOptions) -> list[Notice]:
    """Return the notices about each column's suspected codes. Columns with the same ones share a notice."""
    suspects = defaultdict(list)
    for name, found in codes.items():
        if found:
            suspects[found].append(name)
    return [_notice(found, names, options) for found, names in suspects.items()]
