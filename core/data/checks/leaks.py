"""Find the features that give the target away."""

import warnings
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from ... import logistic
from ..problem import Problem

_FEWEST_ROWS = 20  # below this, chance alone separates classes
_MOST_ROWS = 5_000
_MOST_CELLS = 2_000_000
_MOST_TERMS = 300
_MOST_CUT_TERMS = 6
_MOST_GRADES = 6
_UNEXPLAINED_ALONE = 1e-3  # shares of the target's variance
_UNEXPLAINED_TOGETHER = 1e-4
_MISTAKES = 0.01  # share of the mistakes made by always guessing the largest class
_SLIPS = 0.15  # the same share, for a column that says the same as the target and was keyed in by hand
_CROWDED = 0.1  # of the target's sd
_TOLD_BY_A_CUT = 0.3  # of the target's variance
_NEAR_RANKS = 0.02  # of the rows


def leak_sample(problem: Problem) -> Problem:
    """Return enough rows to judge by, with every class among them."""
    most = int(np.clip(_MOST_CELLS // len(problem.features), 200, _MOST_ROWS))
    if len(problem) <= most:
        return problem
    order = np.random.default_rng(0).permutation(len(problem))
    if not problem.classes:
        return problem.subset(order[:most])
    each = max(most // len(problem.classes), 10)
    kept = np.concatenate([order[problem.y[order] == k][:each] for k in range(len(problem.classes))])
    return problem.subset(order[np.isin(order, kept)])


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    length = np.linalg.norm(centred, axis=0)
    return centred / np.where(length > 0, length, 1)


def _tracks_amounts(values: np.ndarray, y: np.ndarray) -> bool:
    """Return whether the values are the target itself, rescaled, or bent by something like a logarithm."""
    filled = ~np.isnan(values)
    if filled.sum() < max(_FEWEST_ROWS, len(y) / 2):
        return False
    pair = np.column_stack([values[filled], y[filled]])
    if 1 - _standardised(pair).prod(axis=1).sum() ** 2 < _UNEXPLAINED_ALONE:
        return True
    ranks = rankdata(pair, axis=0) / (len(pair) + 1)
    if 1 - _standardised(ranks).prod(axis=1).sum() ** 2 < _UNEXPLAINED_TOGETHER:
        return True
    # A few slips spoil any correlation, and leave the other rows' ranks nearly as they were.
    near = max(np.mean(np.abs(ranks[:, 0] - theirs) <= _NEAR_RANKS) for theirs in (ranks[:, 1], 1 - ranks[:, 1]))
    is_mostly_tied = np.unique(pair[:, 1], return_counts=True)[1].max() > len(pair) / 2
    return bool(near >= 0.95 and not is_mostly_tied)


def _levels_decide(codes: np.ndarray, problem: Problem) -> bool:
    """Return whether the other rows of a row's level tell its target."""
    codes = np.unique(codes, return_inverse=True)[1]
    sizes = np.bincount(codes)
    y = problem.y
    if len(sizes) > len(y) / 4:
        return False
    if not problem.classes:
        residuals = y - (np.bincount(codes, y) / sizes)[codes]
        return bool(residuals.var() < _UNEXPLAINED_ALONE * y.var())
    counts = np.zeros((len(sizes), len(problem.classes)), dtype=int)
    np.add.at(counts, (codes, y), 1)
    mistakes = len(y) - counts.max(axis=1).sum()
    at_stake = len(y) - np.bincount(y).max()
    return bool(at_stake >= 5 and mistakes <= _MISTAKES * at_stake and (sizes == 1).sum() <= at_stake / 4)


def _ranges_decide(problem: Problem) -> np.ndarray:
    """Return, for each numeric column, whether sorting by it lines the classes up. Missing values sort last."""
    values = np.nan_to_num(problem.numeric, nan=np.inf)
    y = problem.y
    at_stake = len(y) - np.bincount(y).max()
    # Shuffled first, or a file sorted by class would line up within tied values.
    shuffle = np.random.default_rng(0).permutation(len(y))
    lined_up = y[shuffle][np.argsort(values[shuffle], axis=0, kind="stable")]
    changes = (lined_up[1:] != lined_up[:-1]).sum(axis=0)
    return (changes <= len(np.unique(y)) - 1 + 2 * _MISTAKES * at_stake) & (at_stake >= 8)


def _decides_where_filled(values: np.ndarray, problem: Problem) -> bool:
    """Return whether a measure with gaps lines the classes up in the rows that have it."""
    filled = np.flatnonzero(~np.isnan(values))
    if not max(_FEWEST_ROWS, len(values) / 2) <= len(filled) < len(values):
        return False
    return bool(_ranges_decide(replace(problem.subset(filled), numeric=values[filled, None]))[0])


def _cuts_the_target(values: np.ndarray, y: np.ndarray) -> bool:
    """Return whether each value stands for one stretch of the amounts, as a grade does for marks.

    Rows crowd such a cut, unlike the gap between two kinds of thing.
    """
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    if not 1 <= codes.max() < len(y) / 4 or len(y) - np.bincount(codes).max() < _FEWEST_ROWS:
        return False
    order = np.argsort(y, kind="stable")
    cuts = np.flatnonzero(np.diff(codes[order]))
    gaps = np.diff(y[order])[cuts]
    if len(cuts) != codes.max() or gaps.min() == 0 or np.median(gaps) >= _CROWDED * y.std():
        return False
    # A day on which the shop is closed has no sales, which tells little about the other days.
    means = np.bincount(codes, y) / np.bincount(codes)
    return bool(means[codes].var() > _TOLD_BY_A_CUT * y.var())


def _restates(values: np.ndarray, problem: Problem) -> bool:
    """Return whether a column restates the classes, a few slips aside.

    It then has one value for each class or, with two classes, one value for either, as in a refund of 0.
    """
    codes = np.unique(values, return_inverse=True)[1]
    classes = len(problem.classes)
    commonest = np.argsort(-np.bincount(codes), kind="stable")[: classes - 1]
    places = np.full(codes.max() + 1, classes - 1)
    places[commonest] = np.arange(len(commonest))
    counts = np.bincount(places[codes] * classes + problem.y, minlength=classes**2).reshape(classes, classes)
    mistakes = len(problem) - counts.max(axis=1).sum()
    at_stake = len(problem) - counts.sum(axis=0).max()
    return bool(at_stake >= _FEWEST_ROWS and mistakes <= min(_SLIPS * at_stake, 0.04 * len(problem)))


def _tells_amounts(values: np.ndarray, y: np.ndarray) -> bool:
    return _tracks_amounts(values, y) or _cuts_the_target(values, y)


def _labels_restate(codes: np.ndarray, problem: Problem) -> bool:
    return _restates(codes, problem) if problem.classes else _cuts_the_target(codes, problem.y)


def single_leaks(problem: Problem) -> list[str]:
    """Return the features that each tell the target almost perfectly on their own. Too few rows give none."""
    if len(problem) < _FEWEST_ROWS:
        return []
    if problem.classes:
        first = problem.numeric.T[:_MOST_TERMS]
        restating = [_restates(values, problem) or _decides_where_filled(values, problem) for values in first]
        suspects = np.union1d(np.flatnonzero(_ranges_decide(problem)), np.flatnonzero(restating))
    else:
        # Ranks are costly on a wide table, so only columns that move with the target are ranked.
        order = np.argsort(problem.y)
        steps = np.sign(np.nan_to_num(np.diff(problem.numeric[order[:: max(len(order) // 20, 1)]], axis=0)))
        moving = np.flatnonzero(np.abs(steps.sum(axis=0)) >= 0.5 * np.abs(steps).sum(axis=0))
        suspects = np.array([c for c in moving if _tells_amounts(problem.numeric[:, c], problem.y)], dtype=int)
    names = [problem.numeric_names[column] for column in suspects]
    for position, (name, codes) in enumerate(zip(problem.levels, problem.codes.T)):
        if _levels_decide(codes, problem) or (position < _MOST_TERMS and _labels_restate(codes, problem)):
            names.append(name)
    return names


def _terms(features: np.ndarray, y: np.ndarray) -> list[int]:
    """Add the column that explains most of what is left until nothing is, then drop those not needed."""
    chosen: list[int] = []
    rest = features.copy()
    residual = y.copy()
    most = min(features.shape[1], len(y) // 4, _MOST_TERMS if features.shape[1] <= _MOST_TERMS else 12)
    while residual @ residual >= _UNEXPLAINED_TOGETHER:
        lengths = np.einsum("ij,ij->j", rest, rest)
        gains = np.where(lengths > 1e-12, (residual @ rest) ** 2 / np.maximum(lengths, 1e-12), 0)
        if len(chosen) == most or not gains.any():
            return []
        chosen.append(best := int(gains.argmax()))
        direction = rest[:, best] / np.sqrt(lengths[best])
        residual -= direction * (direction @ residual)
        rest -= np.outer(direction, direction @ rest)
    inverse = np.linalg.pinv(features[:, chosen].T @ features[:, chosen])
    loss_without = (inverse @ (features[:, chosen].T @ y)) ** 2 / np.diag(inverse)
    needed = loss_without > max(20 * (residual @ residual) / len(y), 1e-12)
    return sorted(np.array(chosen)[needed].tolist())


def _complete(problem: Problem, without: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of some rows, and of the numeric columns that have no gaps in them."""
    gaps = np.isnan(problem.numeric)
    usable = ~np.isin(problem.numeric_names, without) & (gaps.mean(axis=0) < 0.5)
    if (~gaps[:, usable].any(axis=1)).sum() < max(_FEWEST_ROWS, len(problem) / 10):
        usable &= ~gaps.any(axis=0)
    rows = np.flatnonzero(~gaps[:, usable].any(axis=1))
    return rows[:: len(rows) // 1000 + 1], np.flatnonzero(usable)


def combined_leak(problem: Problem, amounts: np.ndarray, without: list[str]) -> list[str]:
    """Return the numeric features of which `amounts` is a weighted sum."""
    rows, columns = _complete(problem, without)
    if (
        len(rows) < _FEWEST_ROWS
        or len(columns) < 2
        or np.unique(amounts[rows], return_counts=True)[1].max() > len(rows) - 8
    ):
        return []
    terms = _terms(_standardised(problem.numeric[np.ix_(rows, columns)]), _standardised(amounts[rows]))
    return [problem.numeric_names[columns[term]] for term in terms]


def product_leak(problem: Problem, without: list[str]) -> list[str]:
    """Return the numeric features of which an amount is a product or a ratio, as a price is of area and unit price."""
    if problem.classes or problem.y.min() <= 0:
        return []
    logarithms = np.log(np.where(problem.numeric > 0, problem.numeric, np.nan))
    return combined_leak(replace(problem, numeric=logarithms), np.log(problem.y), without)


def _cutting_terms(features: np.ndarray, inside: np.ndarray) -> tuple[int, ...]:
    """Return a few columns whose weighted sum is cut at a mark.

    Rows crowd such a mark, unlike a gap between clusters.
    """
    at_stake = min(inside.sum(), (~inside).sum())
    if at_stake < _FEWEST_ROWS:
        return ()
    model = LogisticRegression(**logistic.arguments({"C": 1e4}), solver="newton-cholesky", tol=1e-6, max_iter=40)
    with warnings.catch_warnings(action="ignore"):
        weights = np.abs(model.fit(features, inside).coef_[0])
        terms = np.flatnonzero(weights > 0.1 * weights.max())
        if not 2 <= len(terms) <= min(_MOST_CUT_TERMS, at_stake / 10):
            return ()
        margins = model.fit(features[:, terms], inside).decision_function(features[:, terms])
    exact = ((margins > 0) != inside).sum() <= _MISTAKES * at_stake
    crowded = np.mean(np.abs(margins) < 0.25 * margins.std()) > 0.08
    return tuple(terms.tolist()) if exact and crowded else ()


def threshold_leak(problem: Problem, without: list[str]) -> list[str]:
    """Return the numeric features whose weighted sum decides the class, as marks decide a pass or a grade."""
    rows, columns = _complete(problem, without)
    if not 2 <= len(problem.classes) <= _MOST_GRADES or not 2 <= len(columns) <= min(len(rows) / 10, 50):
        return []
    features = _standardised(problem.numeric[np.ix_(rows, columns)]) * len(rows) ** 0.5
    # One cut sets the top grade apart from the rest, and one the bottom grade. With two classes they are the same.
    if len(problem.classes) == 2:
        labels = range(1)
        needed = 1
    else:
        labels = range(len(problem.classes))
        needed = 2
    found = Counter(_cutting_terms(features, problem.y[rows] == label) for label in labels)
    terms = next((terms for terms, cuts in found.items() if terms and cuts >= needed), ())
    return [problem.numeric_names[columns[term]] for term in terms]
