"""Decide whether the compiled kernel gives exactly a scikit-learn tree's or forest's predictions, and run it if so."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from math import ceil, log2, sqrt
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import check_array, check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets

from ..costs import Params

FORESTS = (RandomForestClassifier, RandomForestRegressor)
_TREES = (DecisionTreeClassifier, DecisionTreeRegressor)

# Any other parameter must be at its default, and so must any that a later scikit-learn adds.
_COVERED = frozenset(
    {"n_estimators", "bootstrap", "max_samples", "max_features", "max_depth", "min_samples_leaf", "min_samples_split"}
    | {"min_impurity_decrease", "class_weight", "random_state", "n_jobs"}
)
_EXACT = 2.0**53  # up to here, floats hold every whole number
_MOST_HISTOGRAM_CELLS = 20_000_000
_LARGEST_SEED = 2**31 - 1

_TREES_IN_A_FOREST = 100
_OVERHEAD_IN_ROWS = 1_000  # of each of scikit-learn's trees
_ROWS_WORTH_LOADING = 300_000

_loading = threading.Lock()
_rows_grown = 0  # by all the trees of this process


@cache
def _defaults(kind: type) -> Params:
    return dict(kind().get_params())


def covers(kind: type, params: Params) -> bool:
    """Tell whether the kernel knows this class and these parameters. The data may still rule it out."""
    if kind not in FORESTS + _TREES:
        return False
    defaults = _defaults(kind)
    others = ((value, defaults[name]) for name, value in params.items() if name not in _COVERED)
    return all(type(value) is type(default) and value == default for value, default in others)


def likely_covers(estimator: Any, y: np.ndarray) -> bool:
    """Tell whether the kernel will probably fit this estimator, for guesses at the time.

    The answer is the same on every machine, whether or not Numba works there.
    """
    return covers(type(estimator), estimator.get_params()) and (is_classifier(estimator) or has_whole_sums(y))


def has_whole_sums(amounts: np.ndarray) -> bool:
    """Tell whether all sums of squares of these amounts are exact. Otherwise rounding breaks ties between cuts."""
    return bool((amounts == amounts.round()).all() and len(amounts) * np.abs(amounts).max() ** 2.0 < _EXACT)


class _NotCovered(ValueError):
    """The kernel does not cover this case, so scikit-learn has to fit it or to refuse it."""


def _require(condition: object) -> None:
    if not condition:
        raise _NotCovered


def _count(value: Any, least: int, total: int | None = None, rounding: Any = int) -> int:
    """Return the count that a parameter means: a whole number or, where there is a `total`, a share of that."""
    if total and isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) <= 1:
        return int(max(rounding(value * total), least))
    _require(isinstance(value, Integral) and int(value) >= least)
    return int(value)


def _row_weights(params: Params, y: np.ndarray) -> np.ndarray | None:
    if (class_weight := params.get("class_weight")) is None:
        return None
    weights: np.ndarray = compute_sample_weight(class_weight, y)  # which refuses `balanced_subsample`
    _require(weights.min() > 0)
    # A forest that resamples turns the weights into whole counts.
    _require(params.get("bootstrap") or (has_whole_sums(weights) and weights.sum() ** 2 < _EXACT))
    return weights


def _growth(kernel: Any, params: Params, shape: tuple[int, ...], weights: np.ndarray | None) -> Any:
    rows, features = shape
    by_name = {"sqrt": max(int(sqrt(features)), 1), "log2": max(int(log2(features)), 1), None: features}
    _require(params["min_samples_leaf"] != 1.0 or isinstance(params["min_samples_leaf"], Integral))
    leaf = _count(params["min_samples_leaf"], 1, rows, ceil)
    bootstrap, most = params.get("bootstrap", False), params.get("max_samples")
    _require(isinstance(bootstrap, bool | np.bool_) and (most is None or (bootstrap and weights is None)))
    draws = _count(rows if most is None else most, 1, rows)
    _require(draws <= rows and params["min_impurity_decrease"] >= 0)
    return kernel.Growth(
        max_features=_count(by_name.get(params["max_features"], params["max_features"]), 1, features),
        max_depth=_count(rows if params["max_depth"] is None else params["max_depth"], 1),
        min_samples_leaf=leaf,
        min_samples_split=max(_count(params["min_samples_split"], 2, rows, ceil), 2 * leaf),
        min_impurity_decrease=float(params["min_impurity_decrease"]),
        draws=draws if bootstrap else 0,
        is_weighted=weights is not None,
    )


def _dense(features: Any) -> np.ndarray:
    """Return the features as a tree sees them. Anything but finite numbers raises an error."""
    is_plain = type(features) is np.ndarray and features.dtype.kind == "f" and features.ndim == 2 and features.size
    dense: np.ndarray = features.astype(np.float32) if is_plain else check_array(features, dtype=np.float32)
    _require(np.isfinite(dense).all())
    return dense


def _ranked(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's position among the distinct values of its column, and those values."""
    ranks = np.empty(columns.shape, np.uint32)
    order = columns.argsort(axis=1)
    rising = np.take_along_axis(columns, order, axis=1)
    positions = np.cumsum(np.diff(rising, axis=1, prepend=rising[:, :1]) > 0, axis=1, dtype=np.uint32)
    np.put_along_axis(ranks, order, positions, axis=1)
    values = np.zeros((len(columns), positions.max() + 1), np.float32)
    np.put_along_axis(values, positions, rising, axis=1)
    return ranks, values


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
        features, y, classes = _dense(features), np.asarray(y), None
        _require(covers(type(estimator), params) and y.shape == features.shape[:1])
        weights = _row_weights(params, y)
        if is_classifier(estimator):
            if y.dtype.kind != "i":
                check_classification_targets(y)
            classes, y = np.unique(y, return_inverse=True)
            _require(len(y) * len(classes) <= _MOST_HISTOGRAM_CELLS)
        else:
            _require(has_whole_sums(y.astype(float)))
        growth = _growth(kernel, params, features.shape, weights)
        if type(estimator) in FORESTS:
            count = _count(params["n_estimators"], 1)
            seeds = check_random_state(params["random_state"]).randint(_LARGEST_SEED, size=count)
        else:
            seeds = np.array([_count(params["random_state"], 0)])
            _require(seeds[0] < 2**32)
        row_weights = np.ones(len(y)) if weights is None else weights
        return cls(kernel, features, y.astype(np.int64), classes, row_weights, growth, seeds.astype(np.int64))

    def takes(self, asked: Any) -> bool:
        """Tell whether the kernel can predict these rows. Gaps follow rules that only scikit-learn knows."""
        try:
            return bool(_dense(asked).shape[1] == self.features.shape[1])
        except (ValueError, TypeError):
            return False

    def predictions(self, asked: Any, sizes: Sequence[int] = ()) -> Iterator[np.ndarray]:
        """Yield the probabilities or amounts that the whole forest predicts.

        With `sizes`, which must rise, yield those of its first so many trees for each size.
        """
        trained = len(self.y)
        columns = np.ascontiguousarray(np.concatenate([self.features, _dense(asked)]).T)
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
        estimator.set_params(random_state=1).fit(features[:120], y)
        theirs = estimator.predict_proba(features) if is_classifier(estimator) else estimator.predict(features)
        if not np.array_equal(next(Grove.of(kernel, estimator, features[:120], y).predictions(features)), theirs):
            return False
    return True


@cache
def _checked_kernel() -> Any:
    try:
        kernel = import_module(".tree_kernel", __package__)
        if _agrees(kernel):
            return kernel
        reason = "this scikit-learn grows other trees"
    except Exception as error:  # Numba can fail in many ways, and none may cost a result
        reason = f"Numba failed with {type(error).__name__}"
    logging.getLogger("foldwise").info("Trees are left to scikit-learn: %s.", reason)
    return None


def kernel() -> Any:
    """Return the compiled kernel, or None if it cannot be trusted.

    It is also None while another thread loads it, so that nobody waits for someone else's compiler.
    """
    if not _loading.acquire(blocking=False):
        return _checked_kernel() if _checked_kernel.cache_info().currsize else None
    try:
        return _checked_kernel()
    finally:
        _loading.release()


def warm_up() -> threading.Thread:
    """Load the kernel in the background, compiling it if it is not yet cached."""
    thread = threading.Thread(target=kernel, name="foldwise-kernel", daemon=True)
    thread.start()
    return thread


def _is_worth_loading(estimator: Any, rows: int) -> bool:
    """Tell whether enough trees have been asked for to repay loading the kernel, which takes most of a second."""
    global _rows_grown
    _rows_grown += (_TREES_IN_A_FOREST if type(estimator) in FORESTS else 1) * (rows + _OVERHEAD_IN_ROWS)
    return _rows_grown > _ROWS_WORTH_LOADING or bool(_checked_kernel.cache_info().currsize)


def grove_for(estimator: Any, features: Any, y: Any) -> Grove | None:
    """Return the grove for this fit, or None where scikit-learn has to do it."""
    if type(estimator) in FORESTS + _TREES and _is_worth_loading(estimator, len(y)) and (loaded := kernel()):
        with suppress(ValueError, TypeError):
            return Grove.of(loaded, estimator, features, y)
    return None
