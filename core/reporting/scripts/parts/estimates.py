"""Ways to turn the predictions of many splits into one estimate."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .given import (
        BOUNDS,
        CANDIDATES,
        SEED,
        SIGN,
        FitError,
        Results,
        Split,
        make_model,
        mean_score,
        resample_score,
        run,
        score,
        units,
        y,
    )


def score_of(rows: np.ndarray, predicted: np.ndarray, shares: np.ndarray | None = None) -> float:
    """Return the score of the predictions for these rows. With `shares`, each counts for that much."""
    return score(y[rows], predicted, shares)


def mean_of_splits(results: Results) -> float:
    """Return the mean score over the splits, leaving out any whose score is undefined."""
    return float(np.nanmean([score(y[test], predicted) for test, predicted in results]))


def mean_by_size(results: Results) -> float:
    """Return the mean score over the splits whose score is defined. Each split counts by its rows."""
    scores = np.ma.masked_invalid([score_of(test, predicted) for test, predicted in results])
    return np.ma.average(scores, weights=[len(test) for test, _ in results])


def pooled_score(results: Results) -> float:
    """Return one score for the predictions of all the splits together."""
    test, predicted = map(np.concatenate, zip(*results))
    return score_of(test, predicted)


def pooled_square(results: Results) -> float:
    """Return the square of the pooled score, which undoes its root."""
    return pooled_score(results) ** 2


def root_mean_square(results: Results) -> float:
    """Return the root of the splits' mean squared error."""
    return np.sqrt(np.mean([score_of(test, predicted) ** 2 for test, predicted in results]))


def score_by_row(results: Results) -> float:
    """Return a pooled score in which each row counts once, however often it was out of the bag."""
    test, predicted = map(np.concatenate, zip(*results))
    return score_of(test, predicted, shares=1 / np.bincount(test)[test])


def point_632(training: float, left_out: float) -> float:
    """Blend the training score with the out-of-bag score (Efron, 1983)."""
    return 0.368 * training + 0.632 * left_out


def point_632_plus(training: float, left_out: float, chance: float) -> float:
    """Count the training score less, the more that the model overfits (Efron and Tibshirani, 1997)."""
    capped = SIGN * max(SIGN * left_out, SIGN * chance)  # no worse than chance
    overfitting = (capped - training) / (chance - training) if SIGN * capped < SIGN * training else 0
    extra = (capped - training) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return np.clip(point_632(training, left_out) + extra, *BOUNDS)


def optimism_corrected(model: Any, apparent: float, pairs: Iterable[Split]) -> float:
    """Take away what each fit gains on its own resample, over all the original rows (Harrell)."""
    optimism = []
    for train, _ in pairs:
        for every_row, predicted in run(model, [(train, np.arange(len(y)))]):
            optimism.append(score_of(train, predicted[train]) - score_of(every_row, predicted))
    return np.clip(apparent - np.nanmean(optimism), *BOUNDS)


def nested_cv(model: Any, pairs: Iterable[Split], centre: Callable[[Results], float], k: int) -> float:
    """Leave out two folds, and then one, to see what more rows are worth (Bates, Hastie and Tibshirani, 2024)."""
    outer = list(pairs)
    inner = []
    for start in range(0, len(outer), k):
        for (train, first), (_, second) in combinations(outer[start : start + k], 2):
            for _, predicted in run(model, [(np.setdiff1d(train, second), np.r_[first, second])]):
                inner += [(first, predicted[: len(first)]), (second, predicted[len(first) :])]
    without_two, without_one = centre(inner), centre(run(model, outer))
    return np.clip(without_two + (1 + (k - 2) / k) * (without_one - without_two), *BOUNDS)


def trial_score(results: Results) -> float:
    """Return the mean over the folds, or one pooled score where folds are too small to be scored alone."""
    defined = [not np.isnan(score_of(test, predicted)) for test, predicted in results]
    too_small = np.mean([len(test) for test, _ in results]) < 5 or np.mean(defined) < 0.5
    return pooled_score(results) if too_small else mean_score(results)


def winner_of(pairs: list[Split], centre: Callable[[Results], float]) -> Any:
    """Return the candidate that scores best on these splits, unfitted."""
    scores = []
    for candidate in CANDIDATES:
        try:
            scores.append(SIGN * centre(run(make_model(**candidate), pairs)))
        except FitError:  # a failed trial cannot win
            scores.append(np.nan)
    return make_model(**CANDIDATES[np.nanargmax(scores)])


def bbc_cv(trials: list[Results], rounds: int) -> float:
    """Pick the winner on a resample of the rows, and score it on the rows left out (Tsamardinos et al., 2018)."""
    tested = np.concatenate([test for test, _ in trials[0]])
    folds = np.repeat(range(len(trials[0])), [len(test) for test, _ in trials[0]])
    candidates = [np.concatenate([predicted for _, predicted in trial]) for trial in trials]
    distinct, positions = np.unique(units[tested], return_inverse=True)
    count = len(distinct)
    random, left_out = np.random.default_rng(SEED), []
    for _ in range(rounds):
        copies = np.bincount(random.integers(count, size=count), minlength=count)[positions]
        drawn, rest = np.arange(len(tested)).repeat(copies), copies == 0
        scores = [SIGN * resample_score(tested[drawn], each[drawn], folds[drawn]) for each in candidates]
        # Rounded, so that the last bit of a sum does not decide a tie.
        winner = np.nan_to_num(np.array(scores, np.float32), nan=-np.inf).argmax()
        left_out.append(resample_score(tested[rest], candidates[winner][rest], folds[rest]))
    return float(np.nanmean(left_out))


def resample_pooled(rows: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> float:
    """Score the rows of all folds together."""
    return score_of(rows, predicted)


def resample_squared(rows: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> float:
    """Score the rows of all folds together, and undo the root, which is taken after averaging."""
    return score_of(rows, predicted) ** 2


def resample_by_fold(rows: np.ndarray, predicted: np.ndarray, folds: np.ndarray) -> float:
    """Return the mean score over the folds, since the predictions of different fits cannot be pooled."""
    return float(np.nanmean([score_of(rows[folds == fold], predicted[folds == fold]) for fold in np.unique(folds)]))
