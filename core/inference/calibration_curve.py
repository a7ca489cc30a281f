"""Smooth the calibration curve, by a logistic regression of the outcome on a restricted cubic spline of its logit.

The logits are first gathered in narrow cells, so that the fit takes as long for 200,000 rows as for 200.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..predictions.run import Run
from . import bands
from .resampled import Sums, resampled_sums
from .scorer import Scorer

FEWEST_OF_A_CLASS = 10
FEWEST_RISKS = 10

_CELLS = 200
_MOST_STEPS = 25
_DRAWN = (0.01, 0.99)  # the quantiles of the risks between which there are rows enough to draw the curve
# The rows of the rarer class that each spline needs, and Harrell's quantiles for its knots.
_SPLINES = {
    500: (0.05, 0.275, 0.5, 0.725, 0.95),
    100: (0.05, 0.35, 0.65, 0.95),
    FEWEST_OF_A_CLASS: (0.1, 0.5, 0.9),
}


@dataclass(frozen=True, eq=False)
class Spline(bands.Band):
    """A spline is a smooth calibration curve with its band."""

    knots: np.ndarray  # on the scale of the logit


class _Cells(NamedTuple):
    """These are the rising logits of the cells that hold any row, with the rows of each and those of the class."""

    logits: np.ndarray
    rows: Sums
    events: Sums

    def quantiles(self, shares: tuple[float, ...]) -> np.ndarray:
        """Return quantiles of the logits. Both classes weigh alike, or a rare one would lie beyond the last knot."""
        events = self.events.observed
        others = self.rows.observed - events
        weights = (events / events.sum() + others / others.sum()).clip(0)
        return np.quantile(self.logits, shares, weights=weights, method="inverted_cdf")


def _cells(scorer: Scorer, run: Run) -> _Cells | None:
    """Gather the predictions in cells, or return None if they take too few values for a curve.

    A risk within half a row of 0 or 1 is left out: its logit is huge or infinite, and would bend the whole curve.
    """
    problem = scorer.problem
    risks = bands.risks_of(scorer, run)
    margin = 0.5 / len(problem)
    is_inside = (risks > margin) & (risks < 1 - margin)
    logits = logit(risks[is_inside])
    if not len(logits) or np.ptp(logits) < 1e-6:
        return None
    is_positive = bands.is_positive(scorer, run)
    is_rarer = is_positive if is_positive.mean() <= 0.5 else ~is_positive
    if is_inside[is_rarer].mean() < 0.5:  # a curve of the few others would misrepresent the model
        return None
    cells = np.full(len(risks), _CELLS)  # the cell of those that are left out
    cells[is_inside] = ((logits - logits.min()) / np.ptp(logits) * (_CELLS - 1)).round()
    weights = problem.weights_of(run.rows)[is_inside]
    totals = np.bincount(cells[is_inside], weights)
    used = np.flatnonzero(totals)
    if len(used) < FEWEST_RISKS:
        return None
    sums = resampled_sums(problem, run, 2 * cells + is_positive, 2 * _CELLS + 2)
    events = Sums(*(each[..., 2 * used + 1] for each in sums))
    rows = Sums(*(each[..., 2 * used] + each[..., 2 * used + 1] for each in sums))
    return _Cells(np.bincount(cells[is_inside], weights * logits)[used] / totals[used], rows, events)


def _basis(logits: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Return a constant, the logits, and a cubic term for each knot but two. All are straight beyond the last knot."""
    cubes = (logits[:, None] - knots).clip(0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(logits)), logits, (slopes[:, :-1] - slopes[:, -1:]) / np.ptp(knots)])


def _fitted(basis: np.ndarray, cells: _Cells) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the coefficients and their covariance by Newton's method, or None if the spline separates the classes."""
    coefficients = np.zeros(basis.shape[1])
    for _ in range(_MOST_STEPS):
        shares = expit(basis @ coefficients)
        information = basis.T * (cells.rows.observed * shares * (1 - shares)) @ basis
        if np.linalg.matrix_rank(information) < len(information):
            break
        covariance = np.linalg.inv(information)
        step = covariance @ basis.T @ (cells.events.observed - shares * cells.rows.observed)
        coefficients += step
        if np.abs(basis @ step).max() < 1e-6:
            return coefficients, covariance
    return None


def _spline(scorer: Scorer, run: Run, cells: _Cells, knots: np.ndarray) -> Spline | None:
    basis = _basis(cells.logits, knots)
    if (fit := _fitted(basis, cells)) is None:
        return None
    coefficients, covariance = fit
    lowest, highest = expit(cells.quantiles(_DRAWN))
    risks = np.linspace(lowest, highest, len(bands.GRID))
    along = _basis(logit(risks), knots)
    shares = expit(along @ coefficients)
    # One Newton step from the fit stands in for refitting each resample.
    residuals = cells.events.drawn - expit(basis @ coefficients) * cells.rows.drawn
    resampled = bands.standard_errors(run, residuals @ basis @ covariance @ along.T)
    # Where the rows are few, resamples lack the surprises that the regression's own error allows for.
    # That error takes the rows for independent, so it is first widened by as much as resampling finds them not to be.
    own = np.sqrt(np.sum(along @ covariance * along, axis=1))
    widening = max(float(np.median(resampled / own)), 1)
    errors = np.maximum(resampled, widening * own) * shares * (1 - shares)
    band = bands.of_shares(scorer, risks, shares, errors, cells.rows.observed.sum() / widening**2)
    return Spline(band.x, band.y, band.low, band.high, knots)


def smooth_calibration(scorer: Scorer, run: Run) -> Spline | None:
    """Return the observed share of the class as a smooth curve of its predicted probability, with a band.

    There is none if the risks take few values, are mostly 0 or 1, or separate the classes, or if a class has few rows.
    """
    if (cells := _cells(scorer, run)) is None:
        return None
    events = cells.events.observed.sum()
    rarer = round(min(events, cells.rows.observed.sum() - events))
    # Many rows of few groups tell little, so they get the simplest spline.
    rarer = min(rarer, max(int(scorer.problem.units_by_class[scorer.problem.positive]), FEWEST_OF_A_CLASS))
    for quantiles in (quantiles for fewest, quantiles in _SPLINES.items() if rarer >= fewest):
        knots = np.unique(cells.quantiles(quantiles))
        if len(knots) >= 3 and (spline := _spline(scorer, run, cells, knots)):
            return spline
    return None


def risk_histograms(scorer: Scorer, run: Run, edges: np.ndarray) -> np.ndarray:
    """Return the share of the class's rows whose risk lies in each bin, and then that of the other rows."""
    risks = bands.risks_of(scorer, run)
    is_positive = bands.is_positive(scorer, run)
    weights = scorer.problem.weights_of(run.rows)
    return np.array(
        [
            np.histogram(risks[side], edges, weights=weights[side])[0] / (weights[side].sum() or 1)
            for side in (is_positive, ~is_positive)
        ]
    )
