"""Represent the feature matrices of many splits at once, for the linear solvers.

Default preprocessing is linear in a fixed basis: the numbers with 0 for missing, every level, a constant, and an
indicator of each gap. So a split's features are the basis shifted and scaled, its training rows are weights on the
basis, and a few large matrix products fit a whole batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from typing_extensions import override

from ...data.problem import Problem
from ...data.spec import MOST_LEVELS
from ..preprocessing import target_encoded
from .features import level_slots

_MOST_PRODUCTS = 4_000_000
_FEWEST_GRAMS = 8  # that repay multiplying out each pair of terms
_CACHED_CELLS = 50_000
_FEWEST_ALIKE = 6  # splits that repay building a basis for their way of pooling


@dataclass(frozen=True, eq=False)
class Basis:
    """A basis holds the terms that every split's features are linear in."""

    matrix: np.ndarray  # rows × terms: one for each feature, the last being the constant, and then the gaps
    gapped: np.ndarray  # the features that those gaps are in

    @cached_property
    def rough(self) -> "Basis":
        """Return the basis in single precision, in which products take half the time."""
        return Basis(self.matrix.astype(np.float32), self.gapped)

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
        if len(weights) >= _FEWEST_GRAMS and self.matrix.size * self.matrix.shape[1] <= 2 * _MOST_PRODUCTS:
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

    A feature would be (its term + its gaps × fill - mean) × factor. The last feature is the intercept.
    """

    basis: Basis
    fills: np.ndarray  # splits × features with gaps
    means: np.ndarray  # splits × features
    factors: np.ndarray  # splits × features
    units: np.ndarray  # of each feature: its spread, if that was left above 1
    weights: np.ndarray  # splits × rows: how often each row is trained on
    sound: np.ndarray  # splits whose scaling lost no digits

    @property
    def width(self) -> int:
        """Count the features, with the intercept."""
        return len(self.units)

    def rough(self) -> "Designs":
        """Return the designs in single precision."""
        names = "fills", "means", "factors", "units", "weights"
        arrays = {name: getattr(self, name).astype(np.float32) for name in names}
        return replace(self, basis=self.basis.rough, **arrays)

    def _as_features(self, terms: np.ndarray, split: int | slice = slice(None)) -> np.ndarray:
        """Turn the last axis from terms into features."""
        features = terms[..., : self.width] - self.means[split] * terms[..., self.width - 1, None]
        features[..., self.basis.gapped] += self.fills[split] * terms[..., self.width :]
        features *= self.factors[split]
        return features

    def features(self, split: int, rows: np.ndarray) -> np.ndarray:
        """Form some rows of one split's matrix after all."""
        return self._as_features(self.basis.matrix.T.take(rows, axis=1).T, split)

    # Arguments have a row for each split, and may have a further axis, of classes, before that one.

    def grams(self, weights: np.ndarray) -> np.ndarray:
        """Return featuresᵀ · diag(w) · features for each split's row w of `weights`."""
        grams = self.basis.grams(weights.reshape(-1, weights.shape[-1]))
        grams = np.moveaxis(grams.reshape(*weights.shape[:-1], *grams.shape[1:]), -2, 0)
        return np.moveaxis(self._as_features(self._as_features(grams).swapaxes(0, -1)), 0, -1)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Return featuresᵀ · v for each split's row v of `values`."""
        return self._as_features(_product(values, self.basis.matrix))

    def outputs(self, coefficients: np.ndarray) -> np.ndarray:
        """Return features · c, on every row, for each split's row c of `coefficients`."""
        scaled = coefficients * self.factors
        scaled[..., -1] -= np.vecdot(scaled, self.means)
        terms = np.concatenate([scaled, scaled[..., self.basis.gapped] * self.fills], axis=-1)
        return _product(terms, self.basis.matrix.T)


def _product(stacked: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return `stacked @ matrix` by one large product, where NumPy would make one for each class."""
    return (stacked.reshape(-1, len(matrix)) @ matrix).reshape(*stacked.shape[:-1], -1)


class _Preprocessed(Designs):
    """These designs' terms are their features already, which saves shifting and scaling them."""

    @override
    def _as_features(self, terms: np.ndarray, split: int | slice = slice(None)) -> np.ndarray:
        return terms

    @override
    def outputs(self, coefficients: np.ndarray) -> np.ndarray:
        return _product(coefficients, self.basis.matrix.T)


def single_design(features: np.ndarray, trained: int) -> Designs:
    """Make the designs of one split that is already preprocessed, with its training rows first."""
    return preprocessed_designs(features, trained, (np.arange(len(features)) < trained).astype(float)[None])


def preprocessed_designs(features: np.ndarray, trained: int, weights: np.ndarray) -> Designs:
    """Make the designs of splits that share their features, and differ in the `weights` of the first `trained` rows."""
    splits = len(weights)
    rows, columns = features.shape
    matrix = np.ones((rows, columns + 1), order="F")
    np.subtract(features, features[:trained].mean(axis=0), out=matrix[:, :-1])
    learned = matrix[:trained].T
    return _Preprocessed(
        Basis(matrix, gapped=np.empty(0, int)),
        fills=np.empty((splits, 0)),
        means=np.zeros((splits, columns + 1)),
        factors=np.ones((splits, columns + 1)),
        units=np.sqrt(np.maximum(np.vecdot(learned, learned) / trained, 1)),
        weights=weights,
        sound=np.ones(splits, bool),
    )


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
        terms = [values, *levels, np.ones((len(values), 1)), missing[:, self.gapped]]
        self.basis = Basis(np.asfortranarray(np.hstack(terms)), self.gapped)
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
        numbers = self.numbers
        gaps = len(self.gapped)
        width = self.basis.matrix.shape[1] - gaps
        totals = weights.sum(axis=1, keepdims=True)
        means, gap_shares = np.hsplit(weights @ self.basis.matrix / totals, [width])
        squares = weights @ self.squares / totals
        medians = [self._medians(weights, column, rows) for column, rows in self.ascending.items()]
        fills = np.array(medians).reshape(gaps, len(weights)).T
        squares[:, self.gapped] += fills**2 * gap_shares
        means[:, self.gapped] += fills * gap_shares
        variances = squares - means[:, :numbers] ** 2
        # StandardScaler takes a spread near the rounding error of the mean for none at all.
        rounding = 2 * totals * np.finfo(float).eps * (means[:, :numbers] + self.offsets)
        varies = variances > 1e-6 * squares + rounding**2
        sound = (varies | (squares == 0)).all(axis=1)

        # Levels are centred too, which only moves the intercept and lets conjugate gradients converge sooner.
        # A level that training never saw gets a weight of zero, which is the same as encoding it as all zeros.
        means[:, -1] = 0
        factors = np.ones_like(means)
        factors[:, :numbers] = np.where(varies, 1 / np.sqrt(np.where(varies, variances, 1)), 0)
        return Designs(self.basis, np.nan_to_num(fills), np.nan_to_num(means), factors, np.ones(width), weights, sound)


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
