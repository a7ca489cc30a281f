"""What `preprocessing.preprocessor` gives, in NumPy, at a tenth of the cost on small tables.

Its sums run in the same order as StandardScaler's, because the last bit decides ties between neighbours.
"""

import numpy as np

from ...data.problem import Problem
from ...data.spec import MOST_LEVELS
from ..preprocessing import MISSING_CODE, UNSEEN_CODE

_EPS = np.finfo(float).eps


def _fill_value(known: np.ndarray, strategy: str) -> float:
    if not len(known):
        return 0.0
    if strategy == "mean":
        return float(known.mean())
    if strategy == "median":
        known = np.sort(known)
        return float(known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2
    values, counts = np.unique(known, return_counts=True)
    return float(values[counts.argmax()])


def _fill_gaps(columns: np.ndarray, trained: int, strategy: str) -> None:
    missing = np.isnan(columns)
    for column in np.flatnonzero(missing.any(axis=1)):
        known = columns[column, :trained][~missing[column, :trained]]
        columns[column, missing[column]] = _fill_value(known, strategy)


def _numeric(problem: Problem, rows: np.ndarray, trained: int, out: np.ndarray) -> None:
    """Fill `out` (features × rows), learning from its first `trained` rows."""
    out[:] = problem.numeric.T[:, rows]
    _fill_gaps(out, trained, problem.spec.impute)
    train = out[:, :trained]
    if problem.spec.scale == "standard":
        mean = train.sum(axis=1) / trained
        out -= mean[:, None]
        variance = ((train**2).sum(axis=1) - train.sum(axis=1) ** 2 / trained) / trained
        constant = variance <= trained * _EPS * variance + (trained * mean * _EPS) ** 2
        out /= np.sqrt(np.where(constant, 1, variance))[:, None]
    elif problem.spec.scale == "minmax":
        low = train.min(axis=1)
        spread = np.ptp(train, axis=1)
        factor = 1 / np.where(spread < 10 * _EPS, 1, spread)
        out *= factor[:, None]
        out -= (low * factor)[:, None]


def level_slots(counts: np.ndarray, pool: bool) -> np.ndarray:
    """Each level's column among its feature's, or -1 if training never saw it. Rare levels share the last."""
    slots = np.full(len(counts), UNSEEN_CODE)
    seen = np.flatnonzero(counts)
    if pool and len(seen) >= MOST_LEVELS:
        slots[seen] = MOST_LEVELS - 1
        seen = np.sort(seen[np.argsort(counts[seen], kind="stable")[1 - MOST_LEVELS :]])
    slots[seen] = np.arange(len(seen))
    return slots


def preprocess(problem: Problem, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The features of the training rows, followed by those of the test rows."""
    rows = np.concatenate([train, test])
    encoded = []
    ranked = {}
    for column, (name, levels) in enumerate(problem.levels.items()):
        codes = problem.codes[:, column][rows]
        counts = np.bincount(codes[: len(train)], minlength=len(levels) + 1)
        slots = level_slots(counts, pool=problem.spec.encode == "onehot")
        if name in problem.orders:
            ranks: dict[str | None, int] = {level: rank for rank, level in enumerate(problem.orders[name])}
            ranked[name] = np.array([ranks.get(level, np.nan) for level in (*levels, None)], float)[codes][None]
            _fill_gaps(ranked[name], len(train), problem.spec.impute)
        elif problem.spec.encode != "ordinal":
            encoded.append(slots[codes] == np.arange(slots.max() + 1)[:, None])
        else:
            for_gaps = MISSING_CODE if slots[-1] >= 0 else UNSEEN_CODE
            encoded.append(np.where(codes == len(levels), for_gaps, slots[codes])[None])
    encoded += [ranked[name] for name in problem.orders]
    numbers = len(problem.numeric_names)
    features = np.empty((numbers + sum(map(len, encoded)), len(rows)))
    _numeric(problem, rows, len(train), features[:numbers])
    if encoded:
        np.concatenate(encoded, out=features[numbers:])
    return features.T
