"""Decide whether the compiled kernel gives exactly the predictions of scikit-learn's boosting, and run it if so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax
from scipy.stats import gmean
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from ..costs import Params
from .kernels import Kernel, are_alike, as_count, as_dense, as_target, outputs_of, require, sets_only

BOOSTERS = (HistGradientBoostingClassifier, HistGradientBoostingRegressor)

_COVERED = frozenset(
    {"loss", "learning_rate", "max_iter", "max_leaf_nodes", "max_depth", "min_samples_leaf", "l2_regularization"}
    | {"early_stopping", "random_state"}
)
_LOSSES = {
    HistGradientBoostingClassifier: ("log_loss",),
    HistGradientBoostingRegressor: ("squared_error", "absolute_error"),
}
_MOST_ROWS = 200_000  # beyond this, scikit-learn takes the bins from a random sample
_MOST_ROWS_WITHOUT_STOPPING = 10_000  # beyond this, `early_stopping="auto"` means yes
_MOST_BINS = 255
_BINS_IN_A_GROUP = 4_096  # so many stay in the processor's cache while rows are tallied
_MOST_HISTOGRAM_CELLS = 20_000_000
_LARGEST_VALUE = 1e300  # scikit-learn lowers the edges of bins to this
_PERCENTILES = np.linspace(0, 100, _MOST_BINS + 1)[1:-1]


def covers(kind: type, params: Params, rows: int) -> bool:
    """Tell whether the kernel knows this class and these parameters, on so many rows."""
    if kind not in BOOSTERS or not sets_only(_COVERED, kind, params):
        return False
    stops = params["early_stopping"]
    runs_to_the_end = stops is False or (stops == "auto" and rows <= _MOST_ROWS_WITHOUT_STOPPING)
    return runs_to_the_end and params["loss"] in _LOSSES[kind] and rows <= _MOST_ROWS


def likely_covers(estimator: Any, rows: int) -> bool:
    """Tell whether the kernel will probably fit this estimator, for guesses at the time.

    The answer is the same on every machine, whether or not Numba works there.
    """
    return covers(type(estimator), estimator.get_params(), rows)


def _edges(rising: np.ndarray) -> np.ndarray:
    """Return the edges between a sorted column's bins: halfway between its values or, if too many, at percentiles."""
    steps = np.flatnonzero(rising[1:] != rising[:-1])
    if len(steps) < _MOST_BINS:
        edges = (rising[steps] + rising[steps + 1]) / 2
    else:
        edges = np.percentile(rising, _PERCENTILES, method="averaged_inverted_cdf")
    return np.unique(edges) if len(edges) > 1 else edges


def _binned(kernel: Any, learned: np.ndarray, asked: np.ndarray, y: np.ndarray) -> Any:
    """Return the kernel's table, in which each cell is the number of its bin."""
    columns = np.ascontiguousarray(np.concatenate([learned.T, asked.T], axis=1))
    bins = np.empty(columns.shape, np.uint8)
    starts = [0]
    for feature, rising in enumerate(np.sort(columns[:, : len(learned)])):
        edges = _edges(rising)
        kernel.find_bins(edges, columns[feature], bins[feature])
        starts.append(starts[-1] + len(edges) + 1)
    _, firsts = np.unique(np.array(starts[:-1]) // _BINS_IN_A_GROUP, return_index=True)
    groups = np.append(firsts, len(bins)).astype(np.uint32)
    return kernel.Table(np.ascontiguousarray(bins.T), bins, np.array(starts, np.uint32), groups, y)


def _growth(kernel: Any, params: Params, rows: int) -> Any:
    rate, penalty = params["learning_rate"], params["l2_regularization"]
    require(isinstance(rate, float | int) and 0 < rate < np.inf)
    require(isinstance(penalty, float | int) and 0 <= penalty < np.inf)
    leaf = min(as_count(params["min_samples_leaf"], 1), rows)
    leaves = rows if params["max_leaf_nodes"] is None else as_count(params["max_leaf_nodes"], 2)
    depth = rows if params["max_depth"] is None else as_count(params["max_depth"], 1)
    return kernel.Growth(
        loss=kernel.LOSSES.index(params["loss"]),
        learning_rate=float(rate),
        max_leaf_nodes=min(leaves, rows // leaf),
        max_depth=min(depth, rows),
        min_samples_leaf=leaf,
        l2_regularization=float(penalty),
    )


def _has_categories(features: Any) -> bool:
    """Tell whether scikit-learn might take some columns for categories, which it reads from a frame's types."""
    if isinstance(features, pd.DataFrame):
        return any(isinstance(dtype, pd.CategoricalDtype) for dtype in features.dtypes)
    return not isinstance(features, np.ndarray)


@dataclass(frozen=True, eq=False)
class Booster:
    """A booster holds all that decides an estimator's rounds. They are run once there are rows to predict."""

    kernel: Any
    features: np.ndarray
    y: np.ndarray
    classes: np.ndarray | None
    growth: Any
    rounds: int

    @classmethod
    def of(cls, kernel: Any, estimator: Any, features: Any, y: Any) -> Self:
        """Prepare the estimator's rounds, or raise an error if the kernel might differ from scikit-learn."""
        params, y = estimator.get_params(deep=False), np.asarray(y)
        require(covers(type(estimator), params, len(y)) and not _has_categories(features))
        features = as_dense(features, np.float64)
        require(y.shape == features.shape[:1] and features.max() < _LARGEST_VALUE)
        classes, y = as_target(estimator, y)
        require(np.isfinite(y).all() if classes is None else len(classes) > 1)
        growth, rounds = _growth(kernel, params, len(y)), as_count(params["max_iter"], 1)
        require(growth.max_leaf_nodes * features.shape[1] * min(len(y), _MOST_BINS) <= _MOST_HISTOGRAM_CELLS)
        if isinstance(seed := params["random_state"], Integral):
            require(0 <= int(seed) < 2**32)
        else:  # scikit-learn draws two seeds. They are not needed here, but other steps may share the generator.
            check_random_state(seed).randint(2**32 - 1, size=2, dtype=np.uint64)
        return cls(kernel, features, y.astype(float), classes, growth, rounds)

    def takes(self, asked: Any) -> bool:
        """Tell whether the kernel can predict these rows."""
        return are_alike(asked, self.features)

    def predictions(self, asked: Any, sizes: Sequence[int] = ()) -> Iterator[np.ndarray]:
        """Yield the probabilities or amounts that are predicted after the last round.

        With `sizes`, which must rise, yield those after so many rounds for each size.
        """
        table = _binned(self.kernel, self.features, as_dense(asked, np.float64), self.y)
        raw = np.repeat(self._baseline()[:, None], len(table.bins), axis=1)
        room = self.kernel.room_for(table, self.growth, len(raw))
        done = 0
        for size in sizes or [self.rounds]:
            self.kernel.add_rounds(table, self.growth, room, size - done, raw)
            done = size
            yield self._outputs(raw[:, len(self.y) :].copy())

    def _baseline(self) -> np.ndarray:
        """Return the best constant for each output, which boosting starts from."""
        if self.classes is None:
            return np.array([np.median(self.y) if self.growth.loss == self.kernel.ABSOLUTE_ERROR else self.y.mean()])
        if len(self.classes) == 2:
            return np.array([logit(self.y.mean())])
        shares = np.bincount(self.y.astype(int)) / len(self.y)
        return np.asarray(np.log(shares / gmean(shares)))

    def _outputs(self, raw: np.ndarray) -> np.ndarray:
        """Turn raw predictions (outputs × rows) into amounts or probabilities."""
        if self.classes is None:
            return np.asarray(raw[0])
        if len(self.classes) == 2:
            chances = expit(raw[0])
            return np.column_stack([1 - chances, chances])
        return np.asarray(softmax(raw.T, axis=1))


def _agrees(kernel: Any) -> bool:
    """Check the kernel against scikit-learn with each loss, on a table of ties that has one column too fine to bin."""
    random = np.random.default_rng(0)
    features = random.integers([2, 2, 3, 9, 10**6], size=(400, 5)) / 3
    y = random.integers(3, size=300)
    for estimator, target in (
        (HistGradientBoostingClassifier(max_iter=3), y // 2),
        (HistGradientBoostingClassifier(max_iter=2, max_depth=2), y),
        (HistGradientBoostingRegressor(max_iter=2, l2_regularization=1.0), y / 7),
        (HistGradientBoostingRegressor("absolute_error", max_iter=2), y + features[:300, 3]),
    ):
        estimator.set_params(min_samples_leaf=3, max_leaf_nodes=12, random_state=1)
        with threadpool_limits(1, "openmp"):  # threads that wait for each other would take far longer
            theirs = outputs_of(estimator.fit(features[:300], target), features)
        ours = next(Booster.of(kernel, estimator, features[:300], target).predictions(features))
        if not np.array_equal(ours, theirs):
            return False
    return True


KERNEL = Kernel("boosting_kernel", _agrees)
