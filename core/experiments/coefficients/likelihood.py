"""Fit the textbook's linear or logistic regression, with no penalty, and say which coefficients the rows determine."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

MOST_PARAMETERS = 600  # of a logistic regression; each of Newton's steps is cubic in them

_MOST_STEPS = 100
_SETTLED = 1e-10  # the gain in log-likelihood that a further step promises
_STILL_FALLING = 0.1  # under separation each step lowers a log-probability by about 1, and otherwise by nearly 0
_COLLINEAR = 1e-9  # a singular value, as a share of the largest
_NO_INFORMATION = 1e-11
_OUTSIDE = 1e-6  # the share of a contrast that may lie, by rounding, where the rows tell nothing


@dataclass(frozen=True, eq=False)
class TextbookFit:
    """This is a fit by maximum likelihood. Each array is terms × equations, and NaN where there is no estimate."""

    estimates: np.ndarray
    errors: np.ndarray  # standard errors
    is_collinear: np.ndarray  # other terms can stand in for it
    is_separated: np.ndarray  # the likelihood grows without end as it does
    spare_rows: int  # the residual degrees of freedom


def _information(basis: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return Fisher's information, with a block for every two classes but the first."""
    others = range(1, chances.shape[1])
    return np.block(
        [
            [basis.T @ (basis * (weights * chances[:, a] * ((a == b) - chances[:, b]))[:, None]) for b in others]
            for a in others
        ]
    )


def _newton(basis: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the multinomial logit's parameters, and each row's probabilities in the limit of the steps.

    Under separation the likelihood settles while some probabilities keep falling. Their limit is 0.
    """

    def log_chances(parameters: np.ndarray) -> np.ndarray:
        return np.asarray(special.log_softmax(np.column_stack([np.zeros(len(basis)), basis @ parameters]), axis=1))

    def likelihood(parameters: np.ndarray) -> float:
        return float(weights @ log_chances(parameters)[observed])

    parameters = np.zeros((basis.shape[1], observed.shape[1] - 1))
    for _ in range(_MOST_STEPS):
        before = log_chances(parameters)
        chances = np.exp(before)
        slope = basis.T @ ((observed - chances)[:, 1:] * weights[:, None])
        information = _information(basis, chances, weights) + 1e-15 * np.eye(slope.size)
        step = np.linalg.solve(information, slope.T.ravel()).reshape(slope.T.shape).T
        is_last = np.sum(step * slope) < _SETTLED
        reached = likelihood(parameters)
        while likelihood(parameters + step) < reached - _SETTLED:
            step /= 2
        parameters = parameters + step
        if is_last:
            break
    after = log_chances(parameters)
    chances = np.where(after < before - _STILL_FALLING, 0, np.exp(after))
    return parameters, chances / chances.sum(axis=1, keepdims=True)


def _reaches(contrasts: np.ndarray, outside: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm(outside, axis=1) > _OUTSIDE * np.linalg.norm(contrasts, axis=1))


def _sandwich(inverse: np.ndarray, scores: np.ndarray, units: np.ndarray, spare_rows: int) -> np.ndarray:
    """Return the covariance that allows for groups and weights, with the usual correction for small samples."""
    units = np.unique(units, return_inverse=True)[1]
    sums = sparse.csr_array((np.ones(len(units)), (units, np.arange(len(units))))) @ scores
    correction = len(sums) / max(len(sums) - 1, 1) * (len(units) - 1) / max(spare_rows, 1)
    return np.asarray(correction * inverse @ (sums.T @ sums) @ inverse)


def textbook_fit(
    encoded: np.ndarray,
    contrasts: np.ndarray,
    y: np.ndarray,
    classes: int,
    weights: np.ndarray,
    units: np.ndarray | None = None,
) -> TextbookFit:
    """Regress `y` on an intercept and the `encoded` columns, and return these `contrasts` of the parameters.

    With `classes`, `y` numbers them from the reference class on. With `units`, the errors are sandwich errors.
    """
    counts = weights > 0
    encoded, y, weights = encoded[counts], y[counts], weights[counts] / weights[counts].mean()
    centres = encoded.mean(axis=0)
    spreads = np.where(np.ptp(encoded, axis=0) > 0, encoded.std(axis=0), 1)
    design = np.column_stack([np.ones(len(y)), (encoded - centres) / spreads])
    contrasts = np.column_stack([contrasts[:, 0], (contrasts[:, 1:] - contrasts[:, :1] * centres) / spreads])

    # An orthonormal basis has no redundant column, such as the one for a reference level.
    basis, sizes, directions = np.linalg.svd(design, full_matrices=False)
    kept = sizes > _COLLINEAR * sizes[0]
    basis, sizes, directions = basis[:, kept], sizes[kept], directions[kept]
    is_collinear = _reaches(contrasts, contrasts - contrasts @ directions.T @ directions)
    contrasts = contrasts @ directions.T / sizes

    if classes:
        observed = y[:, None] == np.arange(classes)
        parameters, chances = _newton(basis, observed, weights)
        residuals = (observed - chances)[:, 1:]
        information = _information(basis, chances, weights)
    else:
        information = basis.T @ (basis * weights[:, None])
        parameters = np.linalg.solve(information, basis.T @ (weights * y))[:, None]
        residuals = y[:, None] - basis @ parameters
    spare_rows = len(y) - parameters.size

    amounts, axes = np.linalg.eigh(information)
    is_known = amounts > _NO_INFORMATION
    covariance = (axes[:, is_known] / amounts[is_known]) @ axes[:, is_known].T
    if units is not None:
        scores = np.hstack([basis * (weights * each)[:, None] for each in residuals.T])
        covariance = _sandwich(covariance, scores, units[counts], spare_rows)
    elif not classes:
        covariance *= np.sum(residuals**2) / max(spare_rows, 1)

    equations = parameters.shape[1]
    each = np.kron(np.eye(equations), contrasts)
    errors = np.sqrt(np.vecdot(each @ covariance, each).clip(0)).reshape(equations, -1).T
    is_collinear = np.tile(is_collinear[:, None], equations)
    is_separated = _reaches(each, each @ axes[:, ~is_known]).reshape(equations, -1).T & ~is_collinear
    is_unknown = is_collinear | is_separated
    return TextbookFit(
        np.where(is_unknown, np.nan, contrasts @ parameters),
        np.where(is_unknown | (spare_rows < 1), np.nan, errors),
        is_collinear,
        is_separated,
        spare_rows,
    )
