"""Grow CART trees (Breiman et al. 1984) and predict with them, in code compiled by Numba.

It makes scikit-learn's trees exactly: the same random draws, the same order of nodes, and the same formulas to the last
bit. It is quicker because nothing is compared in order to sort it, and no tree is stored: the rows to be predicted go
down the tree while it grows. All weights and targets are whole numbers, whose sums are exact in any order.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import boolean, njit
from numba.extending import intrinsic

_EPS = np.finfo(np.float64).eps
_TIE = np.float32(1e-7)  # values that are no further apart are never separated
_LARGEST_DRAW = 2**31 - 1

# What is summed over the rows of a regression. A classifier sums the weight of each class.
_WEIGHT, _SUM = 0, 1


def _compiled(function: Callable[..., Any]) -> Any:
    # Numba names the cache after this. A clone is both `core` and `foldwise.core`, and neither can load the other's.
    function.__qualname__ = f"{__name__}.{function.__name__}"
    try:
        return njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written to
        return njit(nogil=True, error_model="numpy")(function)


_part = njit(error_model="numpy", forceinline=True)


class Table(NamedTuple):
    """A table holds the training rows, followed by the rows to predict."""

    columns: np.ndarray  # features × all rows
    ranks: np.ndarray  # features × training rows: positions in `values`
    values: np.ndarray  # features × ranks: each feature's distinct values, rising
    y: np.ndarray  # of the training rows: class numbers, or amounts
    classes: int  # 0 for regression


class Growth(NamedTuple):
    """These are scikit-learn's parameters for growing a tree, with shares turned into counts."""

    max_features: int
    max_depth: int
    min_samples_leaf: int
    min_samples_split: int
    min_impurity_decrease: float
    draws: int  # the size of each tree's resample; 0 for no resampling
    is_weighted: bool


class _Histogram(NamedTuple):
    """A histogram holds the sums of one feature in one node, by rank. It is left empty after use."""

    sums: np.ndarray
    sizes: np.ndarray
    bits: np.ndarray  # one for each rank, set if it has rows
    busy_words: np.ndarray  # one bit for each word of `bits`
    left: np.ndarray  # the sums up to a cut


def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    """Return the position of a word's lowest 1, which takes one instruction of the processor."""
    return word(word), lambda context, builder, _, words: builder.cttz(words[0], context.get_constant(boolean, True))


_lowest_bit: Any = intrinsic(_trailing_zeros)


@_part
def _xorshift(state: int) -> int:
    """Return the next state of Marsaglia's random generator, on 32 bits."""
    state = state or 1
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ (state << 5) & 0xFFFFFFFF


@_part
def _tally(table: Table, feature: int, rows: np.ndarray, weights: np.ndarray, histogram: _Histogram) -> None:
    for row in rows:
        rank = table.ranks[feature, row]
        histogram.sizes[rank] += 1
        histogram.bits[rank >> 6] |= 1 << (rank & 63)
        histogram.busy_words[rank >> 12] |= 1 << (rank >> 6 & 63)
        if table.classes:
            histogram.sums[rank, np.uint64(table.y[row])] += weights[row]
        else:
            histogram.sums[rank, _WEIGHT] += weights[row]
            histogram.sums[rank, _SUM] += weights[row] * table.y[row]


@_part
def _take_lowest(histogram: _Histogram, block: int) -> tuple[Any, int]:
    """Clear and return the lowest rank that still has its bit, with the word of `busy_words` to go on from."""
    bits, busy_words = histogram.bits, histogram.busy_words
    while not busy_words[np.uint64(block)]:
        block += 1
    word = np.uint64(64 * block + _lowest_bit(busy_words[np.uint64(block)]))
    rank = np.uint64(64 * np.int64(word) + _lowest_bit(bits[word]))
    bits[word] &= bits[word] - 1
    busy_words[np.uint64(block)] &= busy_words[np.uint64(block)] - (bits[word] == 0)
    return rank, block


@_part
def _move_left(histogram: _Histogram, rank: int, classes: int, totals: np.ndarray, weight: float) -> float:
    """Move a rank's sums to the left of the cut, and return the cut's merit, which rises as the impurity falls."""
    left = histogram.left
    left_weight = left_squares = right_squares = 0.0
    for part in range(len(left)):
        on_left = left[part] + histogram.sums[rank, part]
        left[part] = on_left
        histogram.sums[rank, part] = 0
        left_weight += on_left
        left_squares += on_left**2
        right_squares += (totals[part] - on_left) ** 2
    if not classes:
        return left[_SUM] ** 2 / left[_WEIGHT] + (totals[_SUM] - left[_SUM]) ** 2 / (weight - left[_WEIGHT])
    right_weight = weight - left_weight
    return -right_weight * (1 - right_squares / right_weight**2) - left_weight * (1 - left_squares / left_weight**2)


@_part
def _best_cut(
    table: Table, feature: int, histogram: _Histogram, totals: np.ndarray, weight: float, size: int, fewest: int
) -> tuple[float, float, Any]:
    """Find the first best cut with `fewest` rows on each side.

    Return its merit, its threshold, and whether the feature varies.
    """
    best = merit = -np.inf
    threshold = 0.0
    lowest, below = np.float32(np.inf), np.float32(np.inf)
    histogram.left[:] = 0
    rows_left = block = 0
    while rows_left < size:
        rank, block = _take_lowest(histogram, block)
        value = table.values[feature, rank]
        is_better = (merit > best) & (value > below + _TIE) & (rows_left >= fewest) & (size - rows_left >= fewest)
        best = merit if is_better else best
        threshold = np.float64(below) / 2 + np.float64(value) / 2 if is_better else threshold
        lowest, below = min(lowest, value), value
        rows_left += histogram.sizes[rank]
        histogram.sizes[rank] = 0
        merit = _move_left(histogram, rank, table.classes, totals, weight)
    return best, threshold, below > lowest + _TIE


@_part
def _sum_up(table: Table, rows: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> tuple[float, float]:
    """Fill a node's `totals`, and return its weight and impurity: Gini's, or the variance."""
    for part in range(len(totals)):
        totals[part] = 0
    weight = squares = 0.0
    if table.classes:
        for row in rows:
            totals[np.uint32(table.y[row])] += weights[row]
        for total in totals:
            weight += total
            squares += total**2
        return weight, 1 - squares / weight**2
    for row in rows:
        weight += weights[row]
        totals[_SUM] += weights[row] * table.y[row]
        squares += weights[row] * table.y[row] ** 2
    return weight, squares / weight - (totals[_SUM] / weight) ** 2


@_part
def _partition(table: Table, feature: int, threshold: float, rows: np.ndarray) -> int:
    """Move the rows that go left to the front, and count them. It has no branch for the processor to guess wrongly."""
    count = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[place] = rows[np.uint32(count)]
        rows[np.uint32(count)] = row
        count += table.columns[feature, row] <= threshold
    return count


@_part
def _best_split(
    table: Table,
    growth: Growth,
    rows: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    weight: float,
    histogram: _Histogram,
    order: np.ndarray,
    known: int,
    state: int,
) -> tuple[int, float, int, int]:
    """Draw features without replacement, and return the best or -1, its threshold, the constants and the `state`.

    `order` lists the features: those `known` to be constant here, those found to be, those not yet drawn, those tried.
    A constant feature uses up a draw, but drawing goes on until one has varied.
    """
    best, best_feature, best_threshold = -np.inf, -1, 0.0
    constants, untried = known, len(order)
    draws = known_drawn = 0
    while constants < untried and (draws < growth.max_features or untried == len(order)):
        draws += 1
        state = _xorshift(state)
        place = known_drawn + np.uint32(state & _LARGEST_DRAW) % np.uint32(untried - (constants - known) - known_drawn)
        if place < known:
            known_drawn += 1
            continue
        place += constants - known
        feature = order[place]
        _tally(table, feature, rows, weights, histogram)
        merit, threshold, varies = _best_cut(
            table, feature, histogram, totals, weight, len(rows), growth.min_samples_leaf
        )
        if not varies:
            order[place], order[constants] = order[constants], feature
            constants += 1
        else:
            untried -= 1
            order[place], order[untried] = order[untried], feature
        if merit > best:
            best, best_feature, best_threshold = merit, feature, threshold
    return best_feature, best_threshold, constants, state


@_compiled
def _grow(
    table: Table,
    growth: Growth,
    weights: np.ndarray,
    state: int,
    histogram: _Histogram,
    asked: np.ndarray,
    out: np.ndarray,
) -> None:
    """Grow one tree, depth first and left first, and add its predictions for the `asked` rows to `out`."""
    rows = np.flatnonzero(weights).astype(np.uint32)
    order = np.arange(len(table.ranks)).astype(np.uint32)
    totals = np.empty((min(len(rows), growth.max_depth) + 2, len(histogram.left)))  # of each node that waits
    whole, impurity = _sum_up(table, rows, weights, totals[0])
    waiting = [(0, len(rows), 0, len(asked), 0, 0, whole, impurity)]
    while waiting:
        start, end, first_asked, end_asked, depth, constants, weight, impurity = waiting.pop()
        node, here = len(waiting), rows[start:end]
        if depth < growth.max_depth and len(here) >= growth.min_samples_split and impurity > _EPS:
            feature, threshold, constants, state = _best_split(
                table, growth, here, weights, totals[node], weight, histogram, order, constants, state
            )
            if feature >= 0:
                middle = start + _partition(table, feature, threshold, here)
                right = _sum_up(table, rows[middle:end], weights, totals[node])
                left = _sum_up(table, rows[start:middle], weights, totals[node + 1])
                gain = weight / whole * (impurity - right[0] / weight * right[1] - left[0] / weight * left[1])
                if gain + _EPS >= growth.min_impurity_decrease:
                    middle_asked = first_asked + _partition(table, feature, threshold, asked[first_asked:end_asked])
                    waiting.append((middle, end, middle_asked, end_asked, depth + 1, constants, right[0], right[1]))
                    waiting.append((start, middle, first_asked, middle_asked, depth + 1, constants, left[0], left[1]))
                    continue
                _sum_up(table, here, weights, totals[node])
        for row in asked[first_asked:end_asked]:
            for output in range(out.shape[1]):
                out[row, output] += totals[node, output if table.classes else _SUM] / weight


@_compiled
def _resample(growth: Growth, row_weights: np.ndarray, bounds: np.ndarray, counts: np.ndarray) -> None:
    """Count how often each row is drawn. Numba's generator is NumPy's Mersenne Twister, with a state of its own."""
    for row in range(len(counts)):
        counts[row] = 0 if growth.draws else row_weights[row]
    for _ in range(growth.draws):
        if growth.is_weighted:
            counts[np.searchsorted(bounds, np.random.random(), side="right")] += 1
        else:
            counts[np.random.randint(0, len(counts))] += 1


@_compiled
def add_trees(
    table: Table,
    growth: Growth,
    seeds: np.ndarray,
    row_weights: np.ndarray,
    bounds: np.ndarray,
    first: int,
    out: np.ndarray,
) -> None:
    """Grow a tree for each seed, and add its predictions for the rows from `first` on to `out`, which has all rows.

    `bounds` are the cumulative shares of the `row_weights`.
    """
    ranks, parts = table.values.shape[1], table.classes or 2
    histogram = _Histogram(
        np.zeros((ranks, parts), np.int64),
        np.zeros(ranks, np.uint32),
        np.zeros(ranks // 64 + 1, np.int64),
        np.zeros(ranks // 64**2 + 1, np.int64),
        np.zeros(parts),
    )
    weights = np.empty(len(table.y), np.int64)
    asked = np.arange(first, len(out)).astype(np.uint32)
    for seed in seeds:
        np.random.seed(seed)
        state = np.random.randint(0, _LARGEST_DRAW)
        np.random.seed(seed)
        _resample(growth, row_weights, bounds, weights)
        _grow(table, growth, weights, state, histogram, asked, out)
