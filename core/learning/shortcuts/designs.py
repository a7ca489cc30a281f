"""Represent the feature matrices of many splits at once, for the linear solvers.

Default preprocessing is linear in a fixed basis: the numbers with 0 for missing, an indicator of each gap, every
level, and a constant. So split b's features are `basis @ maps[b]` and its training rows are weights on the basis,
and a few large matrix products fit a whole batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ...data.problem import Problem
from ...data.spec import MOST_LEVELS
from ..preprocessing import target_encoded
from .features import level_slots

_MOST_PRODUCTS = 4_000_000
_CACHED_CELLS = 50_000
_FEWEST_ALIKE = 6  # splits that repay building a basis for their way of pooling


@dataclass(frozen=True, eq=False)
class Basis:
    """A basis holds the terms that every split's features are linear in."""

    matrix: np.ndarray  # rows × terms; the last term is the constant

    @cached_property
    def _products(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the product of each pair of terms, and its column. Levels that never meet share the last column."""
        sizes = np.abs(self.matrix)
        first, second = np.nonzero(np.triu(sizes.T @ sizes))
        positions = np.full((sizes.shape[1],) * 2, -1)
        positions[first, second] = positions[second, first] = np.arange(len(first))
        products = np.zeros((len(sizes), len(first) + 1), order="F")
        np.multiply(self.matrix[:, first], self.matrix[:, second], out=products[:, :-1])
        return products, positions

    def grams(self, weights: np.ndarray) -> np.ndarray:
        """Return basisᵀ · diag(w) · basis for each row w of `weights`, which must not be negative."""
        if len(weights) > 2 and self.matrix.size * self.matrix.shape[1] <= 2 * _MOST_PRODUCTS:
            products, positions = self._products
            return (weights @ products)[:, positions]
        rows, terms = self.matrix.shape
        grams = np.zeros((len(weights), terms, terms))
        step = max(_CACHED_CELLS // terms, 1000)
        for gram, roots in zip(grams, np.sqrt(weights)):
            for start in range(0, rows, step):
                scaled = self.matrix[start : start + step] * roots[start : start + step, None]
                gram += scaled.T @ scaled
        return grams


@dataclass(frozen=True, eq=False)
class Designs:
    """Designs stand for a batch of splits' feature matrices without forming them.

    Each matrix would be `basis.matrix @ maps[split]`.
    """

    basis: Basis
    maps: np.ndarray  # splits × terms × features; the last feature is the intercept
    weights: np.ndarray  # splits × rows: how often each row is trained on
    sound: np.ndarray  # splits whose map lost no digits

    # Arguments have a row for each split, and may have a further axis, of classes, before that one.

    def grams(self, weights: np.ndarray) -> np.ndarray:
        """Return featuresᵀ · diag(w) · features for each split's row w of `weights`."""
        grams = self.basis.grams(weights.reshape(-1, weights.shape[-1]))
        return self.maps.mT @ grams.reshape(*weights.shape[:-1], *grams.shape[1:]) @ self.maps

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Return featuresᵀ · v for each split's row v of `values`."""
        return np.vecmat(np.tensordot(values, self.basis.matrix, 1), self.maps)

    def outputs(self, coefficients: np.ndarray) -> np.ndarray:
        """Return features · c, on every row, for each split's row c of `coefficients`."""
        return np.tensordot(np.matvec(self.maps, coefficients), self.basis.matrix.T, 1)


def single_design(features: np.ndarray, trained: int) -> Designs:
    """Make the designs of one split that is already preprocessed, with its training rows first."""
    rows, columns = features.shape
    matrix = np.ones((rows, columns + 1), order="F")
    np.subtract(features, features[:trained].mean(axis=0), out=matrix[:, :-1])
    weights = (np.arange(rows) < trained).astype(float)
    return Designs(Basis(matrix), maps=np.eye(columns + 1)[None], weights=weights[None], sound=np.ones(1, bool))


class _SharedBasis:
    def __init__(self, problem: Problem, pooling: dict[int, np.ndarray]) -> None:
        missing = np.isnan(problem.numeric)
        self.numbers = missing.shape[1]
        self.gapped = np.flatnonzero(missing.any(axis=0))
        # This shift and scale only keep sums small: each split's own standardisation cancels them.
        values = np.zeros(missing.shape, order="F")
        self.offsets = np.zeros(self.numbers)
        for column in range(self.numbers):
            if len(known := problem.numeric[~missing[:, column], column]):
                shift = np.median(known)
                scale = np.abs(known - shift).mean() or 1
                values[~missing[:, column], column] = (known - shift) / scale
                self.offsets[column] = shift / scale
        slots = [pooling[column][codes] if column in pooling else codes for column, codes in enumerate(problem.codes.T)]
        levels = [codes[:, None] == np.unique(codes[codes >= 0]) for codes in slots]
        self.basis = Basis(
            np.asfortranarray(np.hstack([values, missing[:, self.gapped], *levels, np.ones((len(values), 1))]))
        )
        self.squares = values**2
        self.ascending = {
            int(column): np.argsort(problem.numeric[:, column])[: (~missing[:, column]).sum()] for column in self.gapped
        }

    def _medians(self, weights: np.ndarray, column: int, ascending: np.ndarray) -> np.ndarray:
        if not len(ascending):
            return np.zeros(len(weights))
        reached = np.cumsum(weights[:, ascending], axis=1)
        half = reached[:, -1:] / 2
        values = self.basis.matrix[ascending, column]
        medians = (values[(reached >= half).argmax(axis=1)] + values[(reached > half).argmax(axis=1)]) / 2
        return np.where(half[:, 0] > 0, medians, np.nan)

    def designs(self, weights: np.ndarray) -> Designs:
        """Learn each split's imputation and standardisation from its training rows alone."""
        matrix = self.basis.matrix
        numbers = self.numbers
        gaps = len(self.gapped)
        totals = weights.sum(axis=1, keepdims=True)
        means = weights @ matrix[:, : numbers + gaps] / totals
        squares = weights @ self.squares / totals
        medians = [self._medians(weights, column, rows) for column, rows in self.ascending.items()]
        fills = np.array(medians).reshape(gaps, len(weights)).T
        squares[:, self.gapped] += fills**2 * means[:, numbers:]
        means[:, self.gapped] += fills * means[:, numbers:]
        means = means[:, :numbers]
        variances = squares - means**2
        # StandardScaler takes a spread near the rounding error of the mean for none at all.
        varies = variances > 1e-6 * squares + (2 * totals * np.finfo(float).eps * (means + self.offsets)) ** 2
        sound = (varies | (squares == 0)).all(axis=1)
        factors = np.where(varies, 1 / np.sqrt(np.where(varies, variances, 1)), 0)

        maps = np.zeros((len(weights), matrix.shape[1], matrix.shape[1] - gaps))
        maps[:, range(numbers), range(numbers)] = factors
        maps[:, numbers + np.arange(gaps), self.gapped] = np.nan_to_num(fills * factors[:, self.gapped])
        maps[:, -1, :numbers] = np.nan_to_num(-means * factors)
        # A level that training never saw gets a weight of zero, which is the same as encoding it as all zeros.
        maps[:, numbers + gaps :, numbers:] = np.eye(matrix.shape[1] - numbers - gaps)
        return Designs(self.basis, maps, weights, sound)


_bases: "WeakKeyDictionary[Problem, dict[bytes, _SharedBasis]]" = WeakKeyDictionary()


def _pooling(problem: Problem, train: np.ndarray) -> dict[int, np.ndarray]:
    """Return the columns that these training rows give to the levels of each feature that may be pooled."""
    if problem.spec.encode != "onehot":
        return {}
    return {
        column: level_slots(np.bincount(problem.codes[:, column][train], minlength=len(levels) + 1), pool=True)
        for column, levels in enumerate(problem.levels.values())
        if len(levels) + 1 >= MOST_LEVELS
    }


def shared_designs(problem: Problem, trains: dict[int, np.ndarray]) -> Iterator[tuple[list[int], Designs]]:
    """Yield the splits that can share a basis, in sets that pool the same levels. The others are left out."""
    is_one_hot = problem.spec.encode in ("auto", "onehot") and not target_encoded(problem)
    if not is_one_hot or (problem.spec.impute, problem.spec.scale) != ("median", "standard"):
        return
    alike: dict[bytes, list[int]] = {}
    for index, train in trains.items():
        key = b"".join(slots.tobytes() for slots in _pooling(problem, train).values())
        alike.setdefault(key, []).append(index)
    for key, members in alike.items():
        if key and len(members) < _FEWEST_ALIKE:
            continue
        if (basis := _bases.get(problem, {}).get(key)) is None:
            basis = _SharedBasis(problem, _pooling(problem, trains[members[0]]))
            _bases[problem] = {key: basis}
        weights = np.array([np.bincount(trains[index], minlength=len(problem)) for index in members], dtype=float)
        yield members, basis.designs(weights)
