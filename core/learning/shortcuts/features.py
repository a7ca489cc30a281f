"""Compute in NumPy what `preprocessing.preprocessor` gives, at a tenth of the cost on small tables.

Its sums run in the same order as StandardScaler's, because the last bit decides ties between neighbours.
"""

from itertools import product

import numpy as np

from ...data.problem import Problem
from ...data.spec import MOST_LEVELS
from ..preprocessing import MISSING_CODE, SMOOTHING, UNSEEN_CODE, inner_folds, target_encoded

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


def _scale(out: np.ndarray, trained: int, scale: str) -> None:
    """Scale `out` (features × rows) in place, learning from its first `trained` rows."""
    train = out[:, :trained]
    if scale == "standard":
        mean = train.sum(axis=1) / trained
        out -= mean[:, None]
        variance = ((train**2).sum(axis=1) - train.sum(axis=1) ** 2 / trained) / trained
        constant = variance <= trained * _EPS * variance + (trained * mean * _EPS) ** 2
        out /= np.sqrt(np.where(constant, 1, variance))[:, None]
    elif scale == "minmax":
        low = train.min(axis=1)
        spread = np.ptp(train, axis=1)
        factor = 1 / np.where(spread < 10 * _EPS, 1, spread)
        out *= factor[:, None]
        out -= (low * factor)[:, None]


def level_slots(counts: np.ndarray, pool: bool) -> np.ndarray:
    """Return each level's column among its feature's, or -1 if training never saw it.

    With `pool`, rare levels share the last column.
    """
    slots = np.full(len(counts), UNSEEN_CODE)
    seen = np.flatnonzero(counts)
    if pool and len(seen) >= MOST_LEVELS:
        slots[seen] = MOST_LEVELS - 1
        seen = np.sort(seen[np.argsort(counts[seen], kind="stable")[1 - MOST_LEVELS :]])
    slots[seen] = np.arange(len(seen))
    return slots


def _level_means(codes: np.ndarray, target: np.ndarray, levels: int) -> np.ndarray:
    """Return each level's smoothed mean target. A level without rows gets the mean of all rows."""
    sums = np.full(levels, SMOOTHING * target.mean())
    np.add.at(sums, codes, target)
    return sums / (np.bincount(codes, minlength=levels) + SMOOTHING)


def _target_means(problem: Problem, names: list[str], train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Compute what `preprocessing.for_many_labels` gives, as features × rows."""
    y = problem.y[train]
    targets = [y]
    if problem.classes:
        seen = np.unique(y)
        targets = [(y == label).astype(float) for label in (seen if len(seen) > 2 else seen[-1:])]
    folds = inner_folds(problem, train)
    # Laid out as TargetEncoder's output is, which decides the order of the scaler's sums.
    means = np.empty((len(names) * len(targets), len(train) + len(test)), order="F")
    for out, (name, target) in zip(means, product(names, targets)):
        codes = problem.codes[:, list(problem.levels).index(name)]
        learned = codes[train]
        levels = len(problem.levels[name]) + 1
        for fold in range(folds.max() + 1):
            inside = folds == fold
            out[: len(train)][inside] = _level_means(learned[~inside], target[~inside], levels)[learned[inside]]
        out[len(train) :] = _level_means(learned, target, levels)[codes[test]]
    _scale(means, len(train), problem.spec.scale)
    return means


def preprocess(problem: Problem, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return the preprocessed features of the training rows, followed by those of the test rows."""
    rows = np.concatenate([train, test])
    encoded = []
    ranked = {}
    many = target_encoded(problem)
    for column, (name, levels) in enumerate(problem.levels.items()):
        if name in many:
            continue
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
    if many:
        encoded.append(_target_means(problem, many, train, test))
    numbers = len(problem.numeric_names)
    features = np.empty((numbers + sum(map(len, encoded)), len(rows)))
    features[:numbers] = problem.numeric.T[:, rows]
    _fill_gaps(features[:numbers], len(train), problem.spec.impute)
    _scale(features[:numbers], len(train), problem.spec.scale)
    if encoded:
        np.concatenate(encoded, out=features[numbers:])
    return features.T


def preprocess_split(problem: Problem, train: np.ndarray, test: np.ndarray, with_train: bool) -> tuple[np.ndarray, int]:
    """Return a split's features, training rows first, and the position of the first row to be predicted."""
    if not with_train:
        return preprocess(problem, train, test), len(train)
    if target_encoded(problem):  # a row is learned with the other folds' means, but predicted with those of all rows
        return preprocess(problem, train, np.concatenate([train, test])), len(train)
    return preprocess(problem, train, test), 0
