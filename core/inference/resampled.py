"""Resample sums over bins of predictions. The curves' bands and the choice of a threshold are made from them.

Whole units are resampled, with all their repeats, so testing a row again adds no evidence.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..data.problem import Problem
from ..predictions.run import Run
from .splitting import resample_weights

_ROUNDS = 500
_MOST_BUNDLES = 2_000


class Sums(NamedTuple):
    """These sums have their bins along the last axis.

    Each row of the table counts as 1, however often it was tested. Weighted rows add up to their effective number.
    """

    observed: np.ndarray
    drawn: np.ndarray  # for each round, over its resample
    left_out: np.ndarray  # and over the units that it missed


def resampled_sums(
    problem: Problem, run: Run, bins: np.ndarray, count: int, values: np.ndarray | float = 1.0, seed: int = 0
) -> Sums:
    """Sum the values in each bin, for the rows and for their resamples.

    `bins` numbers each prediction's bin, from 0 to `count` − 1. With no `values`, the sums are counts.
    """
    units = np.unique(problem.units[run.rows], return_inverse=True)[1]
    # Random bundles of units are independent as units are, and resampling them gives the same spread much sooner.
    bundles = np.random.default_rng(seed).permutation(units.max() + 1)[units] % _MOST_BUNDLES
    repeats = len(run.rows) / np.count_nonzero(np.bincount(run.rows))
    cells = values * problem.weights_of(run.rows) * (problem.effective_units / problem.unit_count) / repeats
    by_bundle = sparse.csr_array((cells, (bundles, bins)), shape=(bundles.max() + 1, count))
    weights = np.concatenate([*resample_weights(np.arange(bundles.max() + 1), _ROUNDS, seed)])
    return Sums(by_bundle.sum(axis=0), weights @ by_bundle, (weights == 0) @ by_bundle)


def resampled_confusions(
    problem: Problem, run: Run, actual: np.ndarray, scores: np.ndarray, thresholds: np.ndarray, seed: int = 0
) -> Sums:
    """Count true negatives, false positives, false negatives and true positives at each of the rising thresholds."""
    width = len(thresholds) + 1
    reached = np.searchsorted(thresholds, scores, "right")

    def confusions(counts: np.ndarray) -> np.ndarray:
        by_class = counts.reshape(*counts.shape[:-1], 2, width)
        below = np.cumsum(by_class, axis=-1)[..., :-1]
        from_on = np.cumsum(by_class[..., ::-1], axis=-1)[..., -2::-1]
        return np.stack([below[..., 0, :], from_on[..., 0, :], below[..., 1, :], from_on[..., 1, :]], axis=-1)

    return Sums(*map(confusions, resampled_sums(problem, run, actual * width + reached, 2 * width, seed=seed)))


def landmarks(actual: np.ndarray, scores: np.ndarray, most: int = 150) -> np.ndarray:
    """Return rising scores, spread over each class's own quantiles so that a rare class is followed as closely."""
    sides = [scores[side] for side in (actual, ~actual) if side.any()]
    return np.unique([np.quantile(side, np.linspace(0, 1, most), method="lower") for side in sides])
