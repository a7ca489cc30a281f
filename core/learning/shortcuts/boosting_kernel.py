"""Boost trees that are grown on histograms (Friedman 2001, Ke et al. 2017), in code compiled by Numba.

It makes scikit-learn's trees exactly. Rounding decides between cuts that are equally good, so every sum is taken in
scikit-learn's order and precision. It is quicker because a feature has only as many bins as it needs, and no tree is
stored: the rows to be predicted go down the tree while it grows.
"""

from math import exp
from typing import Any, NamedTuple

import numpy as np

from .compiling import compiled, inlined

LOSSES = ("squared_error", "absolute_error", "log_loss")
SQUARED_ERROR, ABSOLUTE_ERROR, LOG_LOSS = range(3)

_LEAST_HESSIAN = 1e-3  # on each side of a cut

# A histogram has these sums over the rows in each bin.
_SUMS = np.dtype([("gradient", float), ("hessian", float), ("count", float)], align=True)
_LEAF = np.dtype(
    [(name, np.int64) for name in ("start", "end", "depth")]  # its rows are `rows[start:end]`, training rows first
    + [(name, float) for name in ("gradient", "hessian", "count", "value")]  # of its training rows
    + [("gain", float), ("feature", np.int64), ("bin", np.int64)]  # of its best cut
    + [(name, float) for name in ("left_gradient", "left_hessian", "left_count")],
    align=True,
)


class Table(NamedTuple):
    """A table holds the training rows, followed by the rows to predict."""

    bins: np.ndarray  # all rows × features
    columns: np.ndarray  # the same, as features × all rows
    starts: np.ndarray  # where each feature's bins start in a histogram, and where the last one's end
    groups: np.ndarray  # where each group of features starts, and where the last one ends
    y: np.ndarray  # of the training rows: class numbers, or amounts


class Growth(NamedTuple):
    """These are scikit-learn's parameters for growing a tree."""

    loss: int
    learning_rate: float
    max_leaf_nodes: int
    max_depth: int
    min_samples_leaf: int
    l2_regularization: float


class Room(NamedTuple):
    """This is the memory to work in. Every tree uses it again."""

    gradients: np.ndarray  # outputs × training rows
    hessians: np.ndarray
    rows: np.ndarray  # ordered by leaf
    spare_rows: np.ndarray
    leaves: np.ndarray
    histograms: np.ndarray  # leaves × the bins of all features
    heap: np.ndarray  # the leaves that can be split, the best first
    numbers: np.ndarray  # for steps that need some for a moment


def room_for(table: Table, growth: Growth, outputs: int) -> Room:
    """Set aside the memory. That is done in Python, which leaves less to compile."""
    return Room(
        gradients=np.empty((outputs, len(table.y)), np.float32),
        hessians=np.ones((outputs, len(table.y)), np.float32),
        rows=np.empty(len(table.bins), np.uint32),
        spare_rows=np.empty(len(table.bins), np.uint32),
        leaves=np.empty(growth.max_leaf_nodes, _LEAF),
        histograms=np.empty((growth.max_leaf_nodes, table.starts[-1]), _SUMS),
        heap=np.empty(growth.max_leaf_nodes, np.int64),
        numbers=np.empty(max(len(table.y), 32)),
    )


@compiled
def find_bins(edges: np.ndarray, values: np.ndarray, bins: np.ndarray) -> None:
    """Count the edges below each value. It is a binary search with no branch for the processor to guess wrongly."""
    for row in range(len(values)):
        below, span = 0, len(edges) + 1
        while span > 1:
            half = span >> 1
            below += half * (edges[np.uint32(below + half - 1)] < values[row])
            span -= half
        bins[row] = below


@inlined
def _differentiate(y: np.ndarray, loss: int, raw: np.ndarray, room: Room) -> None:
    """Fill in the first and second derivatives of each row's loss. A regression's hessians stay at 1."""
    gradients, hessians, powers = room.gradients, room.hessians, room.numbers
    for row in range(len(y)):
        if loss == SQUARED_ERROR:
            gradients[0, row] = raw[0, row] - y[row]
        elif loss == ABSOLUTE_ERROR:
            gradients[0, row] = 1 if raw[0, row] > y[row] else -1
        elif len(raw) > 1:
            largest, total = raw[0, row], 0.0
            for output in range(len(raw)):
                largest = raw[output, row] if raw[output, row] > largest else largest
            for output in range(len(raw)):
                powers[output] = exp(raw[output, row] - largest)
                total += powers[output]
            for output in range(len(raw)):
                chance = powers[output] / total
                gradients[output, row] = chance - (y[row] == output)
                hessians[output, row] = chance * (1 - chance)
        elif raw[0, row] > -37:
            odds = exp(-raw[0, row])  # against the second class
            gradients[0, row] = ((1 - y[row]) - y[row] * odds) / (1 + odds)
            hessians[0, row] = odds / ((1 + odds) * (1 + odds))
        else:  # the odds might overflow
            gradients[0, row] = exp(raw[0, row]) - y[row]
            hessians[0, row] = exp(raw[0, row])


@inlined
def _tally(table: Table, room: Room, output: int, leaf: int) -> None:
    """Fill a leaf's histogram from its training rows, one group of features at a time."""
    histogram, start = room.histograms[leaf], room.leaves[leaf].start
    for sums in histogram:
        sums.gradient = sums.hessian = sums.count = 0
    for group in range(len(table.groups) - 1):
        first, end = table.groups[group], table.groups[group + 1]
        for row in room.rows[start : start + int(room.leaves[leaf].count)]:
            gradient, hessian = room.gradients[output, row], room.hessians[output, row]
            for feature in range(first, end):
                sums = histogram[table.starts[feature] + table.bins[row, feature]]
                sums.gradient += gradient
                sums.hessian += hessian
                sums.count += 1


@inlined
def _subtract(histogram: np.ndarray, part: np.ndarray) -> None:
    for place in range(len(histogram)):
        histogram[place].gradient -= part[place].gradient
        histogram[place].hessian -= part[place].hessian
        histogram[place].count -= part[place].count


@inlined
def _pairwise_sum(values: np.ndarray, partial: np.ndarray) -> float:
    """Sum up to 256 values as NumPy does: each half in eight running sums, which are then added in pairs."""
    for place in range(16):
        partial[place] = 0
    for place in range(len(values)):
        partial[place // 128 * 8 + place % 8] += values[place]
    for pairs in (8, 4, 2, 1):
        for place in range(pairs):
            partial[place] = partial[2 * place] + partial[2 * place + 1]
    return float(partial[0])


@inlined
def _value(gradient: float, hessian: float, growth: Growth) -> float:
    """Return Newton's step for the rows that have these sums."""
    return -gradient / (hessian + growth.l2_regularization + 1e-15)


@inlined
def _find_cut(starts: np.ndarray, growth: Growth, histogram: np.ndarray, leaf: Any) -> None:
    """Note in the leaf the first of the cuts that lower its loss most. Its gain stays 0 if none does."""
    gradient, hessian, loss = leaf.gradient, leaf.hessian, leaf.gradient * leaf.value
    fewest, most = float(growth.min_samples_leaf), leaf.count - growth.min_samples_leaf
    best = 0.0
    for feature in range(len(starts) - 1):
        left_gradient = left_hessian = left_count = 0.0
        for place in range(starts[feature], np.uint32(starts[feature + 1] - 1)):
            sums = histogram[place]
            left_gradient += sums.gradient
            left_hessian += sums.hessian
            left_count += sums.count
            if left_count < fewest:
                continue
            if left_count > most:
                break
            if left_hessian < _LEAST_HESSIAN:
                continue
            right_gradient, right_hessian = gradient - left_gradient, hessian - left_hessian
            if right_hessian < _LEAST_HESSIAN:
                break
            gain = loss - left_gradient * _value(left_gradient, left_hessian, growth)
            gain -= right_gradient * _value(right_gradient, right_hessian, growth)
            if gain > best:
                best, leaf.feature, leaf.bin = gain, feature, place - starts[feature]
                leaf.left_gradient, leaf.left_hessian, leaf.left_count = left_gradient, left_hessian, left_count
    leaf.gain = best


@inlined
def _sift_up(heap: np.ndarray, leaves: np.ndarray, place: int, leaf: int) -> None:
    """Put a leaf into the heap's free `place`, or higher up if its gain is greater than those above."""
    while place and leaves[leaf].gain > leaves[heap[(place - 1) // 2]].gain:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = leaf


@inlined
def _pop(heap: np.ndarray, leaves: np.ndarray, remaining: int) -> int:
    """Take the best leaf off the heap. These are the steps of Python's `heapq`, which decide between equal gains."""
    best, place = heap[0], 0
    while 2 * place + 1 < remaining:
        child = 2 * place + 1
        if child + 1 < remaining and not leaves[heap[child]].gain > leaves[heap[child + 1]].gain:
            child += 1
        heap[place] = heap[child]
        place = child
    _sift_up(heap, leaves, place, heap[remaining])
    return int(best)


@inlined
def _partition(bins: np.ndarray, last_bin: int, rows: np.ndarray, spare: np.ndarray) -> int:
    """Move the rows that go left to the front, and count them. Each side keeps its order."""
    left = right = 0
    for row in rows:  # it has no branch for the processor to guess wrongly
        rows[np.uint32(left)] = spare[np.uint32(right)] = row
        goes_left = bins[row] <= last_bin
        left += goes_left
        right += 1 - goes_left
    for place in range(right):
        rows[np.uint32(left + place)] = spare[place]
    return left


@inlined
def _fill(leaf: Any, start: int, end: int, gradient: float, hessian: float, count: float, growth: Growth) -> None:
    leaf.start, leaf.end = start, end
    leaf.gradient, leaf.hessian, leaf.count = gradient, hessian, count
    leaf.value = _value(gradient, hessian, growth)


@inlined
def _split(table: Table, growth: Growth, room: Room, old: int, new: int) -> tuple[int, int]:
    """Split a leaf, and return its left and right child. The larger takes its place, and so inherits its histogram."""
    leaf = room.leaves[old]
    start, end, gradient, hessian, count = leaf.start, leaf.end, leaf.left_gradient, leaf.left_hessian, leaf.left_count
    right_gradient, right_hessian, right_count = leaf.gradient - gradient, leaf.hessian - hessian, leaf.count - count
    middle = start + _partition(table.columns[leaf.feature], leaf.bin, room.rows[start:end], room.spare_rows)
    left, right = (new, old) if count < right_count else (old, new)
    room.leaves[new].depth = leaf.depth = leaf.depth + 1
    _fill(room.leaves[left], start, middle, gradient, hessian, count, growth)
    _fill(room.leaves[right], middle, end, right_gradient, right_hessian, right_count, growth)
    return left, right


@inlined
def _plant(table: Table, room: Room, output: int) -> None:
    """Make the first leaf, which holds every row."""
    for row in range(len(room.rows)):
        room.rows[row] = row
    root = room.leaves[0]
    root.start, root.end, root.depth, root.count, root.value = 0, len(room.rows), 0, len(table.y), 0
    _tally(table, room, output, np.int64(0))
    first_feature = room.histograms[0][: table.starts[1]]
    root.gradient = _pairwise_sum(first_feature.gradient, room.numbers)
    root.hessian = _pairwise_sum(first_feature.hessian, room.numbers)


@inlined
def _grow(table: Table, growth: Growth, room: Room, output: int) -> int:
    """Grow one tree, always splitting the leaf that gains most, and count its leaves."""
    leaves, histograms = room.leaves, room.histograms
    _plant(table, room, output)
    _find_cut(table.starts, growth, histograms[0], leaves[0])
    room.heap[0] = 0
    grown, waiting = np.int64(1), np.int64(leaves[0].gain > 0)
    while waiting and grown < growth.max_leaf_nodes:
        waiting -= 1
        larger, smaller = _pop(room.heap, leaves, waiting), grown
        children = _split(table, growth, room, larger, smaller)
        grown += 1
        has_rows = leaves[larger].count >= 2 * growth.min_samples_leaf
        if has_rows and grown < growth.max_leaf_nodes and leaves[larger].depth < growth.max_depth:
            _tally(table, room, output, smaller)
            _subtract(histograms[larger], histograms[smaller])
            for child in children:
                if leaves[child].count >= 2 * growth.min_samples_leaf:
                    _find_cut(table.starts, growth, histograms[child], leaves[child])
                    if leaves[child].gain > 0:
                        _sift_up(room.heap, leaves, waiting, child)
                        waiting += 1
    return int(grown)


@inlined
def _select(values: np.ndarray, place: int) -> float:
    """Return the value that sorting would put in this place, by Hoare's method. Numba's own is slow to compile."""
    low, high = 0, len(values) - 1
    while low < high:
        pivot, up, down = values[place], low, high
        while up <= down:
            while values[up] < pivot:
                up += 1
            while values[down] > pivot:
                down -= 1
            if up <= down:
                values[up], values[down] = values[down], values[up]
                up, down = up + 1, down - 1
        low, high = up if down < place else low, down if place < up else high
    return float(values[place])


@inlined
def _median_residual(y: np.ndarray, raw: np.ndarray, rows: np.ndarray, residuals: np.ndarray) -> float:
    count = len(rows)
    for place in range(count):
        residuals[place] = y[rows[place]] - raw[rows[place]]
    return (_select(residuals[:count], (count - 1) // 2) + _select(residuals[:count], count // 2)) / 2


@compiled
def add_rounds(table: Table, growth: Growth, room: Room, rounds: int, raw: np.ndarray) -> None:
    """Grow a tree for each round and output, and add its predictions to `raw` (outputs × all rows)."""
    for _ in range(rounds):
        _differentiate(table.y, growth.loss, raw, room)
        for output in range(len(raw)):
            for leaf in room.leaves[: _grow(table, growth, room, output)]:
                rows, value = room.rows[leaf.start : leaf.end], leaf.value
                if growth.loss == ABSOLUTE_ERROR:  # this loss has no curvature for Newton's step to go by
                    value = _median_residual(table.y, raw[0], rows[: int(leaf.count)], room.numbers)
                for row in rows:
                    raw[output, row] += growth.learning_rate * value
