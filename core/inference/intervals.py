"""Compute confidence intervals, by plain formulas over numbers."""

from dataclasses import dataclass, replace
from math import exp, sqrt

import numpy as np
from scipy import special

from ..predictions.outcomes import placements

LEVELS = (0.90, 0.95, 0.99)
WILSON_FORM = "Wilson form"
LOG_SCALE = "log scale"
CORRECTED_T = "corrected t"
REPEATED_CV = "repeated CV"
UNVARIED, UNSEEN_ERRORS = WITHOUT_SPREAD = ("Wilson (the scores did not vary)", "bound for unseen errors")


@dataclass(frozen=True)
class Interval:
    """An interval has two ends in the metric's own unit, and names the formula that gave them."""

    low: float
    high: float
    method: str
    form: str = ""  # WILSON_FORM or LOG_SCALE, if it is not symmetric

    @property
    def name(self) -> str:
        """Return the interval's name as it is shown."""
        return f"{self.method}, {self.form}" if self.form else self.method


def z_value(level: float) -> float:
    """Return the two-sided normal quantile: 1.96 for a level of 0.95."""
    return float(special.ndtri(0.5 + level / 2))


def t_value(level: float, df: float) -> float:
    """Return Student's two-sided quantile. It nears `z_value` as the degrees of freedom grow."""
    return float(special.stdtrit(df, 0.5 + level / 2))


def around(centre: float, half_width: float, name: str) -> Interval:
    """Return the symmetric interval, which may reach beyond the metric's range."""
    return Interval(centre - half_width, centre + half_width, name)


def normal(share: float, size: float, level: float) -> Interval:
    """Return the taught p ± z·√(p(1 − p)/m). It has no width at all when p is 0 or 1."""
    return around(share, z_value(level) * sqrt(share * (1 - share) / size), "normal approximation")


def normal_conditions(share: float, size: float, letter: str = "m") -> list[tuple[str, bool]]:
    """Return the three taught conditions, with this test set's numbers. They do not secure coverage."""
    right = round(size * share, 6)
    wrong = round(size * (1 - share), 6)
    return [
        (f"{letter} = {size:,.0f} > 40", size > 40),
        (f"{letter}p = {right:,.0f} > 5", right > 5),
        (f"{letter}(1 − p) = {wrong:,.0f} > 5", wrong > 5),
    ]


def wilson(share: float, size: float, quantile: float, name: str = "Wilson") -> Interval:
    """Return Wilson's interval. SciPy's takes whole counts only, and an effective size is a fraction."""
    extra = quantile**2 / size
    half_width = sqrt(extra * share * (1 - share) + extra**2 / 4)
    middle = share + extra / 2
    return Interval((middle - half_width) / (1 + extra), (middle + half_width) / (1 + extra), name)


def wilson_form(share: float, error: float, quantile: float, most: float, name: str) -> Interval:
    """Return Wilson's interval at the sample size that would give this standard error, and at most `most`."""
    size = most
    if error > 1e-12 and 0 < share < 1:
        size = min(most, share * (1 - share) / error**2)
    return replace(wilson(share, size, quantile, name), form=WILSON_FORM)


def log_form(centre: float, error: float, quantile: float, name: str) -> Interval:
    """Return an interval on the log scale, for a positive loss with a long right tail.

    A sample that missed the tail has both mean and spread too low.
    """
    factor = exp(min(quantile * error / centre, 50)) if centre > 0 else 1.0
    return Interval(centre / factor, centre * factor, name, LOG_SCALE)


def corrected_error(scores: np.ndarray, test_to_train: float) -> float:
    """Return Nadeau and Bengio's standard error for the mean of scores whose training sets overlap."""
    return float(scores.std(ddof=1) * sqrt(1 / len(scores) + test_to_train))


def conservative_error(halves: np.ndarray) -> float:
    """Return Nadeau and Bengio's standard error from pairs of estimates on disjoint halves."""
    return sqrt(np.mean((halves[:, 0] - halves[:, 1]) ** 2) / 2)


def clustered_error(values: np.ndarray, units: np.ndarray) -> float:
    """Return the standard error of a mean that counts each unit once, however many rows or repeats it has."""
    known = ~np.isnan(values)
    values = values[known]
    units = units[known]
    count = np.count_nonzero(np.bincount(units))
    if count < 2:
        return np.nan
    deviations = np.bincount(units, values - values.mean())  # summed within each unit
    return sqrt(np.sum(deviations**2) * count / (count - 1)) / len(values)


def delong_variance(scores: np.ndarray, positive: np.ndarray) -> float:
    """Return DeLong et al.'s variance of one test set's AUC. It is NaN unless each class has two rows."""
    if min(positive.sum(), (~positive).sum()) < 2:
        return np.nan
    placed = placements(scores, positive, segments=np.zeros(len(scores), dtype=int))
    return sum(placed[side].var(ddof=1) / side.sum() for side in (positive, ~positive))


def percentile_range(scores: np.ndarray, level: float) -> tuple[float, float]:
    """Return the middle `level` of the scores, ignoring those that are undefined."""
    low, high = np.nanquantile(scores, [0.5 - level / 2, 0.5 + level / 2])
    return float(low), float(high)
