"""Test whether one model is better than another that was scored on the same splits or rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from . import intervals


@dataclass(frozen=True)
class Difference:
    """A difference is the first model's score minus the second's. `better` and `worse` speak of the first."""

    mean: float
    low: float
    high: float
    p: float
    better: float
    equal: float
    worse: float


def paired_difference(
    differences: np.ndarray, test_to_train: float, rope: float, level: float = 0.95, sign: int = 1, guard: float = 1
) -> Difference:
    """Return the corrected t, and its Bayesian reading (Benavoli et al.) for a region of practical equivalence of ±
    `rope`.

    `guard` multiplies the standard error.
    """
    error = guard * intervals.corrected_error(differences, test_to_train)
    return difference_from(float(differences.mean()), error, len(differences) - 1, rope, level, sign)


def difference_from(mean: float, error: float, df: float, rope: float, level: float, sign: int) -> Difference:
    """Test a difference by its standard error, and read the same t distribution as a Bayesian posterior."""
    error = max(error, 1e-150)
    half_width = intervals.t_value(level, df) * error
    p = 2 * float(special.stdtr(df, -abs(mean) / error))
    gain = sign * mean
    worse = float(special.stdtr(df, (-rope - gain) / error))
    not_better = float(special.stdtr(df, (rope - gain) / error))
    return Difference(
        mean,
        low=mean - half_width,
        high=mean + half_width,
        p=p,
        better=1 - not_better,
        equal=not_better - worse,
        worse=worse,
    )


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Return the p-values adjusted for testing all of them, in the order given."""
    order = np.argsort(p_values)
    tests_left = np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * tests_left)
    return np.minimum(adjusted, 1)


def mcnemar(only_first: int, only_second: int) -> float:
    """Return the exact two-sided p, from the rows that just one of two models got right."""
    disagreements = only_first + only_second
    one_sided = float(stats.binom.cdf(min(only_first, only_second), disagreements, 0.5))
    return min(1.0, 2 * one_sided)


def show_p(p: float) -> str:
    """Write a p-value as journals print it."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
