"""These small, exact solvers minimise the same objectives as scikit-learn's linear models.

Each returns its outputs on every row (splits × rows, × classes for probabilities) and which splits it solved. The rest
are handed over to scikit-learn. Every fit starts from zero, so no fit owes anything to rows outside its own.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from ...data.problem import Problem
from ..recipe import Recipe
from . import newton_cg
from .designs import Designs

Solution = tuple[np.ndarray, np.ndarray]
Solver = Callable[[Designs, np.ndarray], Solution]
Slopes = tuple[np.ndarray, Callable[[], np.ndarray]]  # the gradient, and the Hessian on request
Derivatives = Callable[[np.ndarray], Slopes]

_MOST_STEPS = 40
_LAST_STEP = 1e-5  # Newton's error is squared by each step, so about 1e-10 remains after this one
_LAST_INEXACT_STEP = 1e-8
_FEW_FEATURES = 40  # so few that solving a batch at once beats one split at a time, however few the rows
_FEW_ROWS_PER_FEATURE = 3  # below this, a batch's Gram matrices take longer to pass through memory than to work out
_COSTLY_HESSIAN = 2e7  # rows × weights²; past this, most steps update the Hessian instead of forming it


def _solve_penalised(grams: np.ndarray, sides: np.ndarray, alpha: float) -> Solution:
    """Solve (gram + alpha · I) · x = side for each Gram matrix, taking the smallest x if there are many."""
    solved = np.trace(grams, axis1=1, axis2=2) < 1e8 * alpha
    if solved.all():
        return np.linalg.solve(grams + alpha * np.eye(sides.shape[1]), sides[..., None])[..., 0], solved
    values, vectors = np.linalg.eigh(grams)
    relative = values / np.maximum(values[:, -1:], 1e-6)
    # Between "surely zero" and "surely not", a Gram matrix has too few digits to agree with an SVD.
    null = relative < (1e-13 if alpha == 0 else -np.inf)
    solved = (null | (relative + alpha / np.maximum(values[:, -1:], 1e-6) > 1e-8)).all(axis=1)
    inverse = np.divide(1, values + alpha, out=np.zeros_like(values), where=~null)
    return np.matvec(vectors, np.vecmat(sides, vectors) * inverse), solved


def _slopes_alone(designs: Designs, split: int, means: np.ndarray, y: np.ndarray, alpha: float) -> Solution:
    """Solve one split. On fewer rows than features it takes the dual form, which has an equation for each row."""
    rows = np.flatnonzero(designs.weights[split])
    roots = np.sqrt(designs.weights[split, rows])
    features = designs.features(split, rows)[:, :-1]
    features -= means
    features *= roots[:, None]
    targets = roots * y[rows]
    if len(rows) > features.shape[1]:
        return _solve_penalised((features.T @ features)[None], (targets @ features)[None], alpha)
    shares, solved = _solve_penalised((features @ features.T)[None], targets[None], alpha)
    return shares @ features, solved


def least_squares(designs: Designs, y: np.ndarray, alpha: float) -> Solution:
    """Solve ridge regression or, for alpha = 0, find the least-squares solution of smallest norm."""
    weights = designs.weights
    totals = weights.sum(axis=1)
    shift = weights @ y / totals
    sums = designs.sums(weights)[:, :-1]
    means = sums / totals[:, None]
    if designs.width > max(np.count_nonzero(weights, axis=1).max() / _FEW_ROWS_PER_FEATURE, _FEW_FEATURES):
        each = [_slopes_alone(designs, split, means[split], y - shift[split], alpha) for split in range(len(means))]
        slopes, solved = map(np.concatenate, zip(*each))
    else:
        centred = designs.grams(weights)[:, :-1, :-1] - means[:, :, None] * sums[:, None]
        slopes, solved = _solve_penalised(centred, designs.sums(weights * (y - shift[:, None]))[:, :-1], alpha)
    return designs.outputs(np.column_stack([slopes, shift - np.vecdot(means, slopes)])), solved


def _step_with_l1(hessian: np.ndarray, gradient: np.ndarray, start: np.ndarray, l1: np.ndarray) -> np.ndarray:
    """Step to the minimum of a quadratic plus Σ l1·|x|: solve with the signs held, and stop where one would flip."""
    point = start
    signs = np.sign(start)
    settled = np.zeros((len(start), 1), dtype=bool)
    for attempt in range(10 + 2 * len(l1)):
        slope = gradient + np.matvec(hessian, point - start)
        entering = (settled | (attempt == 0)) & (signs == 0) & (l1 > 0) & (np.abs(slope) > l1 * (1 + 1e-9))
        if settled.all() and not entering.any():
            return start - point
        signs = np.where(entering, -np.sign(slope), signs)
        free = (signs != 0) | (l1 == 0)
        kept = np.flatnonzero(free.any(axis=0))  # most weights may be 0 in all splits, and solving is cubic
        inner = free[:, kept]
        reduced = np.where(inner[:, :, None] & inner[:, None], hessian[:, kept[:, None], kept], np.eye(len(kept)))
        move = np.zeros_like(point)
        move[:, kept] = -np.linalg.solve(reduced, ((slope + l1 * signs) * free)[:, kept, None])[..., 0]
        reach = np.where(l1 * signs * move < 0, -point / move, np.inf)
        length = np.minimum(reach.min(axis=1, keepdims=True), 1)
        blocked = reach <= length
        point = np.where(blocked, 0, point + length * move)
        signs = signs * ~blocked
        settled = ~blocked.any(axis=1, keepdims=True)
    return np.full_like(start, np.nan)


def _updated(hessian: np.ndarray, move: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Return the BFGS update, which bends the Hessian to the change in gradient that the last move really made."""
    for vector, sign in ((np.matvec(hessian, move), -1), (change, 1)):
        curvature = np.where(np.vecdot(move, change) > 1e-20, np.vecdot(move, vector), np.inf)
        hessian = hessian + sign * vector[:, :, None] * (vector / curvature[:, None])[:, None]
    return hessian


def _newton(derivatives: Derivatives, designs: Designs, l2: np.ndarray, l1: np.ndarray) -> Solution:
    splits, rows = designs.weights.shape
    coefficients = np.zeros((splits, len(l2)))
    lost = np.zeros(splits, dtype=bool)
    costly = rows > 10 * len(l2) and rows * len(l2) ** 2 > _COSTLY_HESSIAN
    step = last_gradient = coefficients
    for attempt in range(_MOST_STEPS):
        gradient, exact_hessian = derivatives(coefficients)
        gradient += l2 * coefficients
        if exact := not costly or attempt == 0 or attempt % 8 == 5:
            hessian = exact_hessian() + np.diag(l2 + 1e-12)
        else:
            hessian = _updated(hessian, -step, gradient - last_gradient)
        if attempt == 0:  # steps are judged by their effect on the margins, whatever the features' units
            squares = np.diagonal(hessian, axis1=1, axis2=2)
            spreads = np.sqrt(np.abs(squares / squares[:, -1:]))
        if l1.any():
            step = _step_with_l1(hessian, gradient, coefficients, l1)
        else:
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        coefficients = coefficients - step
        last_gradient = gradient
        lost |= ~(np.abs(coefficients * spreads).max(axis=1) < 1e6)
        solved = ~lost & (np.abs(step * spreads).max(axis=1) < (_LAST_STEP if exact else _LAST_INEXACT_STEP))
        coefficients[lost] = 0
        if (solved | lost).all():
            break
    if l1.any():  # with no weight left, SAGA stops before its intercept settles; the score must be that model's
        solved &= coefficients[:, l1 > 0].any(axis=1)
    return coefficients, solved


def _binary(designs: Designs, y: np.ndarray, l2: np.ndarray, l1: np.ndarray) -> Solution:
    observed = designs.weights * y

    def chance_of(coefficients: np.ndarray) -> np.ndarray:
        # This is 1 / (1 + exp(-margin)), worked out in place, since each new array would crowd the processor's cache.
        odds_against = designs.outputs(-coefficients)
        np.exp(odds_against, out=odds_against)
        odds_against += 1
        return np.reciprocal(odds_against, out=odds_against)

    def derivatives(coefficients: np.ndarray) -> Slopes:
        chance = chance_of(coefficients)
        expected = designs.weights * chance
        return designs.sums(expected - observed), lambda: designs.grams(expected * (1 - chance))

    coefficients, solved = _newton(derivatives, designs, l2, l1)
    chance = chance_of(coefficients)
    return np.stack([1 - chance, chance], axis=-1), solved


def _multinomial(designs: Designs, y: np.ndarray, l2: np.ndarray, l1: np.ndarray) -> Solution:
    weights = designs.weights
    splits, width = len(weights), designs.width
    classes = int(y.max()) + 1
    observed = designs.sums(weights * (y == np.arange(classes)[:, None, None]))

    def chances_of(coefficients: np.ndarray) -> np.ndarray:
        odds = designs.outputs(coefficients.reshape(splits, classes, width).swapaxes(0, 1))
        odds -= odds.max(axis=0)
        np.exp(odds, out=odds)
        return np.divide(odds, odds.sum(axis=0), out=odds)

    def hessian_at(chances: np.ndarray, at_start: bool) -> np.ndarray:
        hessian = np.zeros((splits, classes, width, classes, width))
        even = designs.grams(weights / classes**2) if at_start else None
        for first in range(classes - 1):
            later = chances[first + 1 :]
            grams = designs.grams(weights * chances[first] * later) if even is None else [even] * len(later)
            for second, gram in enumerate(grams, first + 1):
                hessian[:, first, :, second] = hessian[:, second, :, first] = -gram
                hessian[:, first, :, first] += gram
                hessian[:, second, :, second] += gram
        hessian[:, :, -1, :, -1] += 1  # adding one number to all intercepts changes nothing; pin their sum
        return hessian.reshape(splits, classes * width, -1)

    def derivatives(coefficients: np.ndarray) -> Slopes:
        chances = chances_of(coefficients)
        gradient = np.hstack(designs.sums(weights * chances) - observed)
        return gradient, partial(hessian_at, chances, not coefficients.any())

    coefficients, solved = _newton(derivatives, designs, np.tile(l2, classes), np.tile(l1, classes))
    return np.moveaxis(chances_of(coefficients), 0, -1), solved


def logistic(designs: Designs, y: np.ndarray, c: float, l1_ratio: float) -> Solution:
    """Solve L2 or elastic-net logistic regression.

    `y` numbers the classes from 0, and every split must train on all of them.
    """
    penalty = np.r_[np.full(designs.width - 1, 1 / c), 0]
    solve = _binary if y.max() == 1 else _multinomial
    return solve(designs, y, l2=(1 - l1_ratio) * penalty, l1=l1_ratio * penalty)


def solver_for(problem: Problem, recipe: Recipe) -> Solver | None:
    """Return the solver that reaches the same answer as the recipe's estimator, or None if there is none."""
    estimator = recipe.model.estimators[problem.task][0]
    size = recipe.size(problem)
    changed = recipe.params.keys() - {"degree"}
    if estimator is LogisticRegression and changed <= {"C", "l1_ratio"}:
        c = recipe.value_of("C", problem.task)
        l1_ratio = recipe.value_of("l1_ratio", problem.task) or 0.0
        # With no L2 share the minimum need not be unique, and only scikit-learn knows which one it would find.
        if c > 1e6 * (1 - l1_ratio):
            return None
        if l1_ratio:
            return partial(logistic, c=c, l1_ratio=l1_ratio) if size.suits_active_set else None
        if size.suits_hessian(recipe.settings(problem.task)):
            return partial(logistic, c=c, l1_ratio=0.0)
        return partial(newton_cg.logistic, c=c)
    if estimator is LinearRegression and not changed:
        return partial(least_squares, alpha=0.0)
    if estimator is Ridge and changed <= {"alpha"} and (alpha := recipe.value_of("alpha", problem.task)):
        return partial(least_squares, alpha=alpha)
    return None
