"""The feature matrices of many splits at once, for the linear solvers.

Default preprocessing is linear in a fixed basis: the numbers with 0 for missing, an indicator of each gap, every
level, and a constant. So split b's features are `basis @ maps[b]` and its training rows are weights on the basis,
and a few large matrix products fit a whole batch.
"""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..data.problem import Problem
from .preprocessing import MOST_LEVELS

_MOST_PRODUCTS = 4_000_000


@dataclass(frozen=True, eq=False)
class Basis:
    matrix: np.ndarray  # rows × terms; the last term is the constant

    @cached_property
    def _products(self) -> tuple[np.ndarray, np.ndarray]:
        terms = self.matrix.shape[1]
        first, second = np.triu_indices(terms)
        positions = np.empty((terms, terms), dtype=int)
        positions[first, second] = positions[second, first] = np.arange(len(first))
        return self.matrix[:, first] * self.matrix[:, second], positions

    def grams(self, weights: np.ndarray) -> np.ndarray:
        """basisᵀ · diag(w) · basis for each row w of `weights`, which must not be negative."""
        if len(weights) > 2 and self.matrix.size * self.matrix.shape[1] <= 2 * _MOST_PRODUCTS:
            products, positions = self._products
            return (weights @ products)[:, positions]
        scaled = (self.matrix * np.sqrt(row)[:, None] for row in weights)
        return np.array([matrix.T @ matrix for matrix in scaled])


@dataclass(frozen=True, eq=False)
class Designs:
    basis: Basis
    maps: np.ndarray  # splits × terms × features; the last feature is the intercept
    weights: np.ndarray  # splits × rows: how often each row is trained on
    sound: np.ndarray  # splits whose map lost no digits

    def grams(self, weights: np.ndarray) -> np.ndarray:
        return self.maps.mT @ self.basis.grams(weights) @ self.maps

    def sums(self, values: np.ndarray) -> np.ndarray:
        """featuresᵀ · v for each split's row v of `values`."""
        return np.vecmat(values @ self.basis.matrix, self.maps)

    def outputs(self, coefficients: np.ndarray) -> np.ndarray:
        return np.matvec(self.maps, coefficients) @ self.basis.matrix.T


def single_design(features: np.ndarray, trained: int) -> Designs:
    """One split that is already preprocessed, with its training rows first."""
    rows, columns = features.shape
    matrix = np.ones((rows, columns + 1), order="F")
    np.subtract(features, features[:trained].mean(axis=0), out=matrix[:, :-1])
    return Designs(Basis(matrix), np.eye(columns + 1)[None], (np.arange(rows) < trained)[None] * 1.0, np.ones(1, bool))


class _SharedBasis:
    def __init__(self, problem: Problem) -> None:
        missing = np.isnan(problem.numeric)
        self.numbers, self.gapped = missing.shape[1], np.flatnonzero(missing.any(axis=0))
        # This shift and scale only keep sums small: each split's own standardisation cancels them.
        values = np.zeros(missing.shape, order="F")
        for column in range(self.numbers):
            if len(known := problem.numeric[~missing[:, column], column]):
                shifted = known - np.median(known)
                values[~missing[:, column], column] = shifted / (np.abs(shifted).mean() or 1)
        levels = [codes[:, None] == np.unique(codes) for codes in problem.codes.T]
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
        half, values = reached[:, -1:] / 2, self.basis.matrix[ascending, column]
        medians = (values[(reached >= half).argmax(axis=1)] + values[(reached > half).argmax(axis=1)]) / 2
        return np.where(half[:, 0] > 0, medians, np.nan)

    def designs(self, weights: np.ndarray) -> Designs:
        matrix, numbers, gaps = self.basis.matrix, self.numbers, len(self.gapped)
        totals = weights.sum(axis=1, keepdims=True)
        means, squares = weights @ matrix[:, : numbers + gaps] / totals, weights @ self.squares / totals
        fills = (
            np.array([self._medians(weights, column, rows) for column, rows in self.ascending.items()])
            .reshape(gaps, len(weights))
            .T
        )
        squares[:, self.gapped] += fills**2 * means[:, numbers:]
        means[:, self.gapped] += fills * means[:, numbers:]
        means = means[:, :numbers]
        variances = squares - means**2
        varies = variances > 1e-6 * squares
        sound = (varies | (squares == 0)).all(axis=1)
        factors = np.where(varies, 1 / np.sqrt(np.where(varies, variances, 1)), 0)

        maps = np.zeros((len(weights), matrix.shape[1], matrix.shape[1] - gaps))
        maps[:, range(numbers), range(numbers)] = factors
        maps[:, numbers + np.arange(gaps), self.gapped] = np.nan_to_num(fills * factors[:, self.gapped])
        maps[:, -1, :numbers] = np.nan_to_num(-means * factors)
        # A level that training never saw gets a weight of zero, which is the same as encoding it as all zeros.
        maps[:, numbers + gaps :, numbers:] = np.eye(matrix.shape[1] - numbers - gaps)
        return Designs(self.basis, maps, weights, sound)


_bases: "WeakKeyDictionary[Problem, _SharedBasis]" = WeakKeyDictionary()


def has_shared_basis(problem: Problem) -> bool:
    spec = problem.spec
    never_pooled = all(len(levels) + 1 < MOST_LEVELS for levels in problem.levels.values())
    return (spec.impute, spec.scale, spec.encode) == ("median", "standard", "onehot") and never_pooled


def shared_designs(problem: Problem, trains: list[np.ndarray]) -> Designs:
    if problem not in _bases:
        _bases[problem] = _SharedBasis(problem)
    return _bases[problem].designs(
        np.array([np.bincount(train, minlength=len(problem)) for train in trains], dtype=float)
    )
