"""Decide whether the compiled kernel gives exactly a scikit-learn tree's or forest's predictions, and run it if so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, log2, sqrt
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight

from ..costs import Params
from .kernels import Kernel, are_alike, as_count, as_dense, as_target, outputs_of, require, sets_only

FORESTS = (RandomForestClassifier, RandomForestRegressor)
TREES = (DecisionTreeClassifier, DecisionTreeRegressor)

_COVERED = frozenset(
    {"n_estimators", "bootstrap", "max_samples", "max_features", "max_depth", "min_samples_leaf", "min_samples_split"}
    | {"min_impurity_decrease", "class_weight", "random_state", "n_jobs"}
)
_EXACT = 2.0**53  # up to here, floats hold every whole number
_MOST_HISTOGRAM_CELLS = 20_000_000
_LARGEST_SEED = 2**31 - 1


def covers(kind: type, params: Params) -> bool:
    """Tell whether the kernel knows this class and these parameters. The data may still rule it out."""
    return kind in FORESTS + TREES and sets_only(_COVERED, kind, params)


def likely_covers(estimator: Any, y: np.ndarray) -> bool:
    """Tell whether the kernel will probably fit this estimator, for guesses at the time.

    The answer is the same on every machine, whether or not Numba works there.
    """
    is_covered = covers(type(estimator), estimator.get_params())
    return is_covered and (is_classifier(estimator) or has_whole_sums(y.astype(float)))


def has_whole_sums(amounts: np.ndarray) -> bool:
    """Tell whether all sums of squares of these amounts are exact. Otherwise rounding breaks ties between cuts."""
    return bool((amounts == amounts.round()).all() and len(amounts) * np.abs(amounts).max() ** 2.0 < _EXACT)


def _row_weights(params: Params, y: np.ndarray) -> np.ndarray | None:
    if (class_weight := params.get("class_weight")) is None:
        return None
    weights: np.ndarray = compute_sample_weight(class_weight, y)  # which refuses `balanced_subsample`
    require(weights.min() > 0)
    # A forest that resamples turns the weights into whole counts.
    require(params.get("bootstrap") or (has_whole_sums(weights) and weights.sum() ** 2 < _EXACT))
    return weights


def _growth(kernel: Any, params: Params, shape: tuple[int, ...], weights: np.ndarray | None) -> Any:
    rows, features = shape
    by_name = {"sqrt": max(int(sqrt(features)), 1), "log2": max(int(log2(features)), 1), None: features}
    require(params["min_samples_leaf"] != 1.0 or isinstance(params["min_samples_leaf"], Integral))
    leaf = as_count(params["min_samples_leaf"], 1, rows, ceil)
    bootstrap, most = params.get("bootstrap", False), params.get("max_samples")
    require(isinstance(bootstrap, bool | np.bool_) and (most is None or (bootstrap and weights is None)))
    draws = as_count(rows if most is None else most, 1, rows)
    require(draws <= rows and params["min_impurity_decrease"] >= 0)
    return kernel.Growth(
        max_features=as_count(by_name.get(params["max_features"], params["max_features"]), 1, features),
        max_depth=as_count(rows if params["max_depth"] is None else params["max_depth"], 1),
        min_samples_leaf=leaf,
        min_samples_split=max(as_count(params["min_samples_split"], 2, rows, ceil), 2 * leaf),
        min_impurity_decrease=float(params["min_impurity_decrease"]),
        draws=draws if bootstrap else 0,
        is_weighted=weights is not None,
    )


def _ranked(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each cell's position among the distinct values of its column, those values, and their number."""
    ranks = np.empty(columns.shape, np.uint32)
    order = columns.argsort(axis=1)
    rising = np.take_along_axis(columns, order, axis=1)
    positions = np.cumsum(np.diff(rising, axis=1, prepend=rising[:, :1]) > 0, axis=1, dtype=np.uint32)
    np.put_along_axis(ranks, order, positions, axis=1)
    values = np.zeros((len(columns), positions.max() + 1), np.float32)
    np.put_along_axis(values, positions, rising, axis=1)
    return ranks, values, positions[:, -1] + 1


@dataclass(frozen=True, eq=False)
class Grove:
    """A grove holds all that decides an estimator's trees. They are grown once there are rows to predict."""

    kernel: Any
    features: np.ndarray
    y: np.ndarray
    classes: np.ndarray | None
    row_weights: np.ndarray
    growth: Any
    seeds: np.ndarray

    @classmethod
    def of(cls, kernel: Any, estimator: Any, features: Any, y: Any) -> Self:
        """Prepare the estimator's trees, or raise an error if the kernel might differ from scikit-learn.

        The estimator's random generator is drawn from only after that check.
        """
        params = estimator.get_params(deep=False)
        features, y = as_dense(features, np.float32), np.asarray(y)
        require(covers(type(estimator), params) and y.shape == features.shape[:1])
        weights = _row_weights(params, y)
        classes, y = as_target(estimator, y)
        require(has_whole_sums(y) if classes is None else len(y) * len(classes) <= _MOST_HISTOGRAM_CELLS)
        growth = _growth(kernel, params, features.shape, weights)
        if type(estimator) in FORESTS:
            count = as_count(params["n_estimators"], 1)
            seeds = check_random_state(params["random_state"]).randint(_LARGEST_SEED, size=count)
        else:
            seeds = np.array([as_count(params["random_state"], 0)])
            require(seeds[0] < 2**32)
        row_weights = np.ones(len(y)) if weights is None else weights
        return cls(kernel, features, y.astype(np.int64), classes, row_weights, growth, seeds.astype(np.int64))

    def takes(self, asked: Any) -> bool:
        """Tell whether the kernel can predict these rows."""
        return are_alike(asked, self.features)

    def predictions(self, asked: Any, sizes: Sequence[int] = ()) -> Iterator[np.ndarray]:
        """Yield the probabilities or amounts that the whole forest predicts.

        With `sizes`, which must rise, yield those of its first so many trees for each size.
        """
        trained = len(self.y)
        columns = np.ascontiguousarray(np.concatenate([self.features, as_dense(asked, np.float32)]).T)
        classes = 0 if self.classes is None else len(self.classes)
        table = self.kernel.Table(columns, *_ranked(columns[:, :trained]), self.y, classes)
        bounds = np.cumsum(self.row_weights / self.row_weights.sum())
        bounds /= bounds[-1]
        sums = np.zeros((columns.shape[1], classes or 1))
        grown = 0
        for size in sizes or [len(self.seeds)]:
            self.kernel.add_trees(table, self.growth, self.seeds[grown:size], self.row_weights, bounds, trained, sums)
            grown = size
            yield (sums[trained:] if classes else sums[trained:, 0]) / size


def _agrees(kernel: Any) -> bool:
    """Check the kernel against scikit-learn on a small table full of ties, where any other draw or rounding shows."""
    random = np.random.default_rng(0)
    features = random.integers([1, 2, 2, 3, 5, 9, 99], size=(200, 7)) / 3
    features[:, 1] *= 2e-7
    y = random.integers(3, size=120)
    for estimator in (
        RandomForestClassifier(3),
        RandomForestClassifier(2, class_weight="balanced", min_samples_leaf=2),
        RandomForestRegressor(2),
        DecisionTreeClassifier(),
    ):
        theirs = outputs_of(estimator.set_params(random_state=1).fit(features[:120], y), features)
        if not np.array_equal(next(Grove.of(kernel, estimator, features[:120], y).predictions(features)), theirs):
            return False
    return True


KERNEL = Kernel("tree_kernel", _agrees)
