"""Grow CART trees (Breiman et al. 1984) and predict with them, in code compiled by Numba.

It makes scikit-learn's trees exactly: the same random draws, the same order of nodes, and the same formulas to the last
bit. It is quicker because nothing is compared in order to sort it, and no tree is stored: the rows to be predicted go
down the tree while it grows. All weights and targets are whole numbers, whose sums are exact in any order.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import boolean
from numba.extending import intrinsic

from .compiling import compiled, inlined

_EPS = np.finfo(np.float64).eps
_TIE = np.float32(1e-7)  # values that are no further apart are never separated
_LARGEST_DRAW = 2**31 - 1
_RANKS_PER_ROW = 4  # up to here, looking at every rank is the quicker way to find those that have rows

# What is summed over the rows of a regression. A classifier sums the weight of each class.
_WEIGHT, _SUM = 0, 1


class Table(NamedTuple):
    """A table holds the training rows, followed by the rows to predict."""

    columns: np.ndarray  # features × all rows
    ranks: np.ndarray  # features × training rows: positions in `values`
    values: np.ndarray  # features × ranks: each feature's distinct values, rising
    distinct: np.ndarray  # how many of those each feature has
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
    present: np.ndarray  # the ranks that have rows, rising
    left: np.ndarray  # the sums up to a cut
    merits: np.ndarray  # of the cut above each rank that is present


def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    """Return the position of a word's lowest 1, which takes one instruction of the processor."""
    return word(word), lambda context, builder, _, words: builder.cttz(words[0], context.get_constant(boolean, True))


_lowest_bit: Any = intrinsic(_trailing_zeros)


@inlined
def _xorshift(state: int) -> int:
    """Return the next state of Marsaglia's random generator, on 32 bits."""
    state = state or 1
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ (state << 5) & 0xFFFFFFFF


@inlined
def _tally(table: Table, feature: int, rows: np.ndarray, weights: np.ndarray, histogram: _Histogram) -> None:
    for row in rows:
        rank = table.ranks[feature, row]
        histogram.sizes[rank] += 1
        if table.classes:
            histogram.sums[rank, np.uint64(table.y[row])] += weights[row]
        else:
            histogram.sums[rank, _WEIGHT] += weights[row]
            histogram.sums[rank, _SUM] += weights[row] * table.y[row]


@inlined
def _list_by_looking(ranks: int, histogram: _Histogram) -> int:
    """List the ranks that have rows by looking at them all, and count them. That suits a node with many rows."""
    count = 0
    for rank in range(ranks):
        histogram.present[np.uint32(count)] = rank
        count += histogram.sizes[rank] > 0
    return count


@inlined
def _list_by_bits(table: Table, feature: int, rows: np.ndarray, histogram: _Histogram) -> int:
    """List the ranks of a few rows by setting a bit for each and taking the lowest again and again, and count them."""
    bits, busy_words = histogram.bits, histogram.busy_words
    for row in rows:
        rank = table.ranks[feature, row]
        bits[rank >> 6] |= 1 << (rank & 63)
        busy_words[rank >> 12] |= 1 << (rank >> 6 & 63)
    count = 0
    for block in range(len(busy_words)):
        busy = busy_words[block]
        busy_words[block] = 0
        while busy:
            word = np.uint32(64 * block + _lowest_bit(busy))
            histogram.present[np.uint32(count)] = 64 * word + _lowest_bit(bits[word])
            count += 1
            bits[word] &= bits[word] - 1
            busy &= busy - (bits[word] == 0)
    return count


@inlined
def _move_left(histogram: _Histogram, rank: int, classes: int, totals: np.ndarray, weight: float) -> float:
    """Move a rank's sums to the left of the cut, and return the cut's merit, which rises as the impurity falls."""
    left, sums = histogram.left, histogram.sums
    if not classes:
        left[_WEIGHT] += sums[rank, _WEIGHT]
        left[_SUM] += sums[rank, _SUM]
        sums[rank, _WEIGHT] = sums[rank, _SUM] = 0
        left_sum, right_sum = float(left[_SUM]), float(totals[_SUM] - left[_SUM])
        return left_sum**2 / left[_WEIGHT] + right_sum**2 / (weight - left[_WEIGHT])
    left_count = left_squares = right_squares = 0
    for part in range(len(left)):
        on_left = left[part] + sums[rank, part]
        on_right = totals[part] - on_left
        left[part], sums[rank, part] = on_left, 0
        left_count += on_left
        left_squares += on_left * on_left
        right_squares += on_right * on_right
    left_weight, right_weight = float(left_count), weight - left_count
    return -right_weight * (1 - right_squares / right_weight**2) - left_weight * (1 - left_squares / left_weight**2)


@inlined
def _rate_cuts(
    table: Table,
    feature: int,
    histogram: _Histogram,
    count: int,
    totals: np.ndarray,
    weight: float,
    size: int,
    fewest: int,
) -> float:
    """Note the merits of the cuts between `count` ranks, and return the best with `fewest` of `size` rows a side."""
    for part in range(len(totals)):
        histogram.left[part] = 0
    best, rows_left = -np.inf, 0
    for place in range(count - 1):
        rank, above = histogram.present[place], histogram.present[place + 1]
        rows_left += histogram.sizes[rank]
        histogram.sizes[rank] = 0
        merit = _move_left(histogram, rank, table.classes, totals, weight)
        are_apart = table.values[feature, above] > table.values[feature, rank] + _TIE
        merit = merit if are_apart & (rows_left >= fewest) & (size - rows_left >= fewest) else -np.inf
        histogram.merits[place] = merit
        best = merit if merit > best else best
    highest = histogram.present[count - 1]
    histogram.sizes[highest] = 0
    for part in range(len(totals)):
        histogram.sums[highest, part] = 0
    return best


@inlined
def _threshold(table: Table, feature: int, histogram: _Histogram, merit: float) -> float:
    """Return the threshold of the first cut that has this merit."""
    place = np.uint32(0)
    while histogram.merits[place] != merit:
        place = np.uint32(place + 1)
    below, above = histogram.present[place], histogram.present[place + 1]
    return np.float64(table.values[feature, below]) / 2 + np.float64(table.values[feature, above]) / 2


@inlined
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
            squares += total * total
        return weight, 1 - squares / weight**2
    for row in rows:
        weight += weights[row]
        totals[_SUM] += weights[row] * table.y[row]
        squares += weights[row] * table.y[row] ** 2
    return weight, squares / weight - (totals[_SUM] / weight) ** 2


@inlined
def _partition(table: Table, feature: int, threshold: float, rows: np.ndarray) -> int:
    """Move the rows that go left to the front, and count them. It has no branch for the processor to guess wrongly."""
    count = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[place] = rows[np.uint32(count)]
        rows[np.uint32(count)] = row
        count += table.columns[feature, row] <= threshold
    return count


@inlined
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
        if table.distinct[feature] <= _RANKS_PER_ROW * len(rows):
            count = _list_by_looking(table.distinct[feature], histogram)
        else:
            count = _list_by_bits(table, feature, rows, histogram)
        merit = _rate_cuts(table, feature, histogram, count, totals, weight, len(rows), growth.min_samples_leaf)
        lowest, highest = histogram.present[0], histogram.present[count - 1]
        if table.values[feature, highest] <= table.values[feature, lowest] + _TIE:
            order[place], order[constants] = order[constants], feature
            constants += 1
        else:
            untried -= 1
            order[place], order[untried] = order[untried], feature
        if merit > best:
            best, best_feature, best_threshold = merit, feature, _threshold(table, feature, histogram, merit)
    return best_feature, best_threshold, constants, state


@compiled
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
    totals = np.empty((min(len(rows), growth.max_depth) + 2, len(histogram.left)), np.int64)  # of waiting nodes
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


@compiled
def _resample(growth: Growth, row_weights: np.ndarray, bounds: np.ndarray, counts: np.ndarray) -> None:
    """Count how often each row is drawn. Numba's generator is NumPy's Mersenne Twister, with a state of its own."""
    for row in range(len(counts)):
        counts[row] = 0 if growth.draws else row_weights[row]
    for _ in range(growth.draws):
        if growth.is_weighted:
            counts[np.searchsorted(bounds, np.random.random(), side="right")] += 1
        else:
            counts[np.random.randint(0, len(counts))] += 1


@compiled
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
        np.zeros(ranks + 1, np.uint32),
        np.zeros(parts, np.int64),
        np.zeros(ranks),
    )
    weights = np.empty(len(table.y), np.int64)
    asked = np.arange(first, len(out)).astype(np.uint32)
    for seed in seeds:
        np.random.seed(seed)
        state = np.random.randint(0, _LARGEST_DRAW)
        np.random.seed(seed)
        _resample(growth, row_weights, bounds, weights)
        _grow(table, growth, weights, state, histogram, asked, out)
