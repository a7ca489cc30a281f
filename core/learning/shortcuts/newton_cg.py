"""Solve L2 logistic regression with many weights, by Newton steps that conjugate gradients (CG) find.

CG only multiplies by the Hessian and never forms it, so the cost grows with the weights and not with their square.
Arrays are outputs × splits × (rows or features). Two classes have one output, and more have one each.
"""

import numpy as np

from .designs import Designs

_MOST_STEPS = 100
_MOST_PRODUCTS = 200  # for one step
_MOST_HALVINGS = 30
_TOLERANCE = 1e-9  # of the mean loss's gradient: a tenth of what the catalogue asks of scikit-learn
_ROUNDING = 1e-12  # a mean loss that rises by less has not risen
_LEAST_CHANCE = 1e-12  # in the Hessian; products of smaller ones underflow, which is slow


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return each split's inner product, as a column."""
    return np.vecdot(first, second).sum(axis=0)[:, None]


def _chances(margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each output's probability, and the logarithm of the sum of all classes' odds."""
    is_binary = len(margins) == 1  # then the other class has a margin of 0
    largest = np.maximum(margins[0], 0) if is_binary else margins.max(axis=0)
    odds = np.exp(margins - largest)
    total = odds[0] + np.exp(-largest) if is_binary else odds.sum(axis=0)
    odds /= total
    return odds, largest + np.log(total)


class _Hessian:
    """This stands for each split's Hessian at some probabilities.

    It is in single precision, since a step need only lead towards the minimum. The gradient says where that is.
    """

    def __init__(self, rough: Designs, chances: np.ndarray, l2: np.ndarray) -> None:
        self.designs = rough
        self.chances = (chances + _LEAST_CHANCE).astype(np.float32)
        self.expected = self.chances * rough.weights
        self.l2 = l2.astype(np.float32)
        sums = rough.sums(self.expected * (1 - chances + _LEAST_CHANCE).astype(np.float32))
        curvatures = sums[..., -1:]
        self.centres = sums / curvatures
        self.centres[..., -1] = 0
        self.diagonal = self.l2 + curvatures * rough.units**2

    def times(self, direction: np.ndarray) -> np.ndarray:
        change = self.designs.outputs(direction)
        change -= np.einsum("osr,osr->sr", self.chances, change)
        change *= self.expected
        return self.designs.sums(change) + self.l2 * direction

    def precondition(self, side: np.ndarray) -> np.ndarray:
        """Solve roughly, as if the features were uncorrelated around the centre of each class's uncertain rows."""
        guess = (side - self.centres * side[..., -1:]) / self.diagonal
        guess[..., -1] -= np.vecdot(self.centres, guess)
        if len(guess) > 1:  # adding the same to all classes changes no probability
            guess -= guess.mean(axis=0)
        return guess

    def solve(self, side: np.ndarray, share: np.ndarray) -> np.ndarray:
        """Solve Hessian · x = side by CG, until only each split's `share` of the residual is left."""
        residual = side.astype(np.float32)
        solution = np.zeros_like(residual)
        direction = self.precondition(residual)
        left = _dot(residual, direction)
        enough = share**2 * left
        for _ in range(_MOST_PRODUCTS):
            going = left > enough
            if not going.any():
                break
            product = self.times(direction)
            curvature = _dot(direction, product)
            going &= curvature > 0
            length = np.where(going, left / curvature, 0)
            solution += length * direction
            residual -= length * product
            guess = self.precondition(residual)
            before, left = left, np.where(going, _dot(residual, guess), 0)
            direction *= np.where(going, left / before, 0)
            direction += guess
        return solution


def logistic(designs: Designs, y: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the probabilities and which splits were solved, as `solvers.logistic` does."""
    weights = designs.weights
    totals = weights.sum(axis=1, keepdims=True)
    classes = np.arange(y.max() + 1) if y.max() > 1 else np.ones(1)
    observed = designs.sums(weights * (y == classes[:, None, None]))
    l2 = np.r_[np.full(designs.width - 1, 1 / c), 0]
    rough = designs.rough()
    leeway = np.sqrt(designs.units)  # in large units, rounding alone would keep a gradient above the tolerance

    def chances_and_loss(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances, logarithms = _chances(designs.outputs(coefficients))
        loss = np.vecdot(weights, logarithms)[:, None] + _dot(coefficients, l2 / 2 * coefficients - observed)
        return chances, loss / totals

    coefficients = np.zeros_like(observed)
    chances, loss = chances_and_loss(coefficients)
    lost = ~designs.sound[:, None]
    for _ in range(_MOST_STEPS):
        gradient = designs.sums(weights * chances) - observed + l2 * coefficients
        steepest = np.abs(gradient / leeway).max(axis=(0, 2))[:, None] / totals
        lost |= np.isnan(steepest)
        going = (steepest > _TOLERANCE) & ~lost
        if not going.any():
            break
        # A rough step will do far from the minimum, and the last one need only reach the tolerance.
        share = np.minimum(np.maximum(np.sqrt(steepest), _TOLERANCE / steepest / 2), 0.5)
        step = steepest * _Hessian(rough, chances, l2).solve(np.where(going, gradient / steepest, 0), share)
        for _ in range(_MOST_HALVINGS):
            chances, new_loss = chances_and_loss(coefficients - step)
            rose = going & (new_loss > loss + _ROUNDING)
            if not rose.any():
                break
            step *= np.where(rose, 0.5, 1)
        lost |= rose
        coefficients -= step
        loss = new_loss
    if len(chances) == 1:
        chances = np.concatenate([1 - chances, chances])
    return np.moveaxis(chances, 0, -1), ~(going | lost)[:, 0]
