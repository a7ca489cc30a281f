"""Confidence intervals, as plain formulas over numbers."""

from dataclasses import dataclass, replace
from math import exp, sqrt

import numpy as np
from scipy import special

from ..predictions.outcomes import placements

LEVELS = (0.90, 0.95, 0.99)
WILSON_FORM = "Wilson form"
LOG_SCALE = "log scale"
CORRECTED_T = "corrected t"


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    method: str
    form: str = ""  # WILSON_FORM or LOG_SCALE, if it is not symmetric

    @property
    def name(self) -> str:
        """As it is shown."""
        return f"{self.method}, {self.form}" if self.form else self.method


def z_value(level: float) -> float:
    return float(special.ndtri(0.5 + level / 2))


def t_value(level: float, df: float) -> float:
    return float(special.stdtrit(df, 0.5 + level / 2))


def around(centre: float, half_width: float, name: str) -> Interval:
    return Interval(centre - half_width, centre + half_width, name)


def normal(share: float, size: float, level: float) -> Interval:
    return around(share, z_value(level) * sqrt(share * (1 - share) / size), "normal approximation")


def normal_conditions(share: float, size: float) -> list[tuple[str, bool]]:
    """The three taught conditions, with this test set's numbers. They do not secure coverage."""
    right, wrong = round(size * share, 6), round(size * (1 - share), 6)
    return [
        (f"m = {size:,.0f} > 40", size > 40),
        (f"mp = {right:,.0f} > 5", right > 5),
        (f"m(1 − p) = {wrong:,.0f} > 5", wrong > 5),
    ]


def wilson(share: float, size: float, quantile: float, name: str = "Wilson") -> Interval:
    """SciPy's Wilson interval takes whole counts only; an effective size is a fraction."""
    extra = quantile**2 / size
    half_width = sqrt(extra * share * (1 - share) + extra**2 / 4)
    return Interval(
        (share + extra / 2 - half_width) / (1 + extra), (share + extra / 2 + half_width) / (1 + extra), name
    )


def wilson_form(share: float, error: float, quantile: float, most: float, name: str) -> Interval:
    """Wilson at the sample size that would give this standard error, and at most `most`."""
    size = min(most, share * (1 - share) / error**2) if error > 1e-12 and 0 < share < 1 else most
    return replace(wilson(share, size, quantile, name), form=WILSON_FORM)


def log_form(centre: float, error: float, quantile: float, name: str) -> Interval:
    """For a positive loss with a long right tail: a sample that missed the tail has both mean and spread too low."""
    factor = exp(min(quantile * error / centre, 50)) if centre > 0 else 1.0
    return Interval(centre / factor, centre * factor, name, LOG_SCALE)


def corrected_error(scores: np.ndarray, test_to_train: float) -> float:
    """Nadeau and Bengio's standard error for the mean of scores whose training sets overlap."""
    return float(scores.std(ddof=1) * sqrt(1 / len(scores) + test_to_train))


def conservative_error(halves: np.ndarray) -> float:
    """Nadeau and Bengio's standard error from pairs of estimates on disjoint halves."""
    return sqrt(np.mean((halves[:, 0] - halves[:, 1]) ** 2) / 2)


def clustered_error(values: np.ndarray, units: np.ndarray) -> float:
    """The standard error of a mean that counts each unit once, however many rows or repeats it has."""
    known = ~np.isnan(values)
    values, units = values[known], units[known]
    count = np.count_nonzero(np.bincount(units))
    if count < 2:
        return np.nan
    return sqrt(np.sum(np.bincount(units, values - values.mean()) ** 2) * count / (count - 1)) / len(values)


def delong_variance(scores: np.ndarray, positive: np.ndarray) -> float:
    placed = placements(scores, positive, np.zeros(len(scores), dtype=int))
    return sum(placed[side].var(ddof=1) / side.sum() if side.sum() > 1 else np.nan for side in (positive, ~positive))


def percentile_range(scores: np.ndarray, level: float) -> tuple[float, float]:
    low, high = np.nanquantile(scores, [0.5 - level / 2, 0.5 + level / 2])
    return float(low), float(high)
