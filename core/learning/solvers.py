"""Small exact solvers for the objectives that scikit-learn's linear models minimise.

Each returns its outputs on every row (splits × rows, × classes for probabilities) and which splits it solved. The rest
are handed over to scikit-learn. Every fit starts from zero, so no fit owes anything to rows outside its own.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from ..data.problem import Problem
from .designs import Designs
from .learner import Learner

Solution = tuple[np.ndarray, np.ndarray]
Solver = Callable[[Designs, np.ndarray], Solution]

_MOST_WEIGHTS = 300  # beyond this, forming the Hessian costs more than scikit-learn's iterations
_MOST_STEPS = 40
_LAST_STEP = 1e-5  # Newton's error is squared by each step, so about 1e-10 remains after this one


def least_squares(designs: Designs, y: np.ndarray, alpha: float) -> Solution:
    """Ridge, or for alpha = 0 the least-squares solution of smallest norm."""
    weights = designs.weights
    shift = weights @ y / weights.sum(axis=1)
    grams, moments = designs.grams(weights), designs.sums(weights * (y - shift[:, None]))[:, :-1]
    means = grams[:, -1, :-1] / grams[:, -1, -1:]
    centred = grams[:, :-1, :-1] - means[:, :, None] * grams[:, None, -1, :-1]
    solved = np.trace(centred, axis1=1, axis2=2) < 1e8 * alpha
    if solved.all():
        slopes = np.linalg.solve(centred + alpha * np.eye(means.shape[1]), moments[..., None])[..., 0]
    else:
        values, vectors = np.linalg.eigh(centred)
        relative = values / np.maximum(values[:, -1:], 1e-6)
        # Between "surely zero" and "surely not", a Gram matrix has too few digits to agree with an SVD.
        null = relative < (1e-13 if alpha == 0 else -np.inf)
        solved = (null | (relative + alpha / np.maximum(values[:, -1:], 1e-6) > 1e-8)).all(axis=1)
        inverse = np.divide(1, values + alpha, out=np.zeros_like(values), where=~null)
        slopes = np.matvec(vectors, np.vecmat(moments, vectors) * inverse)
    return designs.outputs(np.column_stack([slopes, shift - np.vecdot(means, slopes)])), solved


def _newton(
    derivatives: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]], penalty: np.ndarray, splits: int
) -> Solution:
    coefficients, solved = np.zeros((splits, len(penalty))), np.zeros(splits, dtype=bool)
    for _ in range(_MOST_STEPS):
        gradient, hessian = derivatives(coefficients)
        hessian += np.diag(penalty + 1e-12)
        step = np.linalg.solve(hessian, (gradient + penalty * coefficients)[..., None])[..., 0]
        coefficients -= step
        solved = np.abs(step).max(axis=1) < _LAST_STEP
        lost = ~(np.abs(coefficients).max(axis=1) < 1e6)
        coefficients[lost] = 0
        if (solved | lost).all():
            break
    return coefficients, solved


def _sigmoid(margins: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-margins))


def logistic(designs: Designs, y: np.ndarray, c: float) -> Solution:
    """L2 logistic regression. `y` numbers the classes from 0, and every split trains on all of them."""
    weights, (splits, _, width), classes = designs.weights, designs.maps.shape, int(y.max()) + 1
    penalty = np.r_[np.full(width - 1, 1 / c), 0]
    if classes == 2:
        observed = weights * y

        def binary(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            chance = _sigmoid(designs.outputs(coefficients))
            expected = weights * chance
            return designs.sums(expected - observed), designs.grams(expected * (1 - chance))

        coefficients, solved = _newton(binary, penalty, splits)
        chance = _sigmoid(designs.outputs(coefficients))
        return np.stack([1 - chance, chance], axis=-1), solved

    def softmax(coefficients: np.ndarray) -> np.ndarray:
        margins = np.array([designs.outputs(part) for part in np.split(coefficients, classes, axis=1)])
        odds = np.exp(margins - margins.max(axis=0))
        return odds / odds.sum(axis=0)

    def multinomial(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = softmax(coefficients)
        gradient = np.hstack([designs.sums(weights * (chance - (y == label))) for label, chance in enumerate(chances)])
        hessian = np.zeros((splits, classes, width, classes, width))
        for first, second in combinations(range(classes), 2):
            gram = designs.grams(weights * chances[first] * chances[second])
            hessian[:, first, :, second] = hessian[:, second, :, first] = -gram
            hessian[:, first, :, first] += gram
            hessian[:, second, :, second] += gram
        hessian[:, :, -1, :, -1] += 1  # adding one number to all intercepts changes nothing; pin their sum
        return gradient, hessian.reshape(splits, classes * width, -1)

    coefficients, solved = _newton(multinomial, np.tile(penalty, classes), splits)
    return np.moveaxis(softmax(coefficients), 0, -1), solved


def solver_for(problem: Problem, learner: Learner) -> Solver | None:
    """The solver that reaches the same answer as the learner's estimator, if there is one."""
    estimator, size = learner.model.estimators[problem.task][0], learner.size(problem)
    changed = {name for name, value in learner.params.items() if (name, value) != ("l1_ratio", 0)} - {"degree"}
    if size.columns * size.outputs > _MOST_WEIGHTS:
        return None
    if estimator is LogisticRegression and changed <= {"C"} and (c := learner.value_of("C", problem.task)) <= 1e6:
        return partial(logistic, c=c)
    if estimator is LinearRegression and not changed:
        return partial(least_squares, alpha=0.0)
    if estimator is Ridge and changed <= {"alpha"} and (alpha := learner.value_of("alpha", problem.task)):
        return partial(least_squares, alpha=alpha)
    return None
