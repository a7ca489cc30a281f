"""Forecast by what factor a sample must grow for a narrower interval, or for a test to find a difference.

Both forecasts hold the score and the spread of the rows fixed, so a standard error shrinks as 1/√n.
"""

from math import exp, inf, log, sqrt

from scipy import optimize, special

from . import intervals
from .estimate import Estimate
from .scorer import Scorer
from .splitting import is_one_proportion

_FARTHEST = log(1e12)  # no growth beyond this is sought, up or down


def _wilson_width(share: float, width: float, shrink: float) -> float:
    """Return the width of a Wilson interval once its standard error has been multiplied by `shrink`."""
    # With e = z²/n, Wilson's width is √(e² + 4e·p(1 − p)) / (1 + e). That is a quadratic in e.
    linear = 2 * share * (1 - share) - width**2
    extra = (sqrt(linear**2 + (1 - width**2) * width**2) - linear) / (1 - width**2)
    interval = intervals.wilson(share, 1 / extra, shrink)
    return interval.high - interval.low


def width_after(scorer: Scorer, estimate: Estimate, growth: float) -> float:
    """Return the full width of an estimate's interval on `growth` times as many units.

    Each end moves on the scale that the interval was made on.
    """
    metric, score, interval = scorer.metric, estimate.score, estimate.interval
    assert interval is not None
    units = scorer.problem.unit_count
    shrink = scorer.quantile(round(units * growth)) / scorer.quantile(units) / sqrt(growth)
    if interval.form == intervals.WILSON_FORM or interval.method == "Wilson":
        span = metric.high - metric.low
        return span * _wilson_width((score - metric.low) / span, (interval.high - interval.low) / span, shrink)
    if interval.form == intervals.LOG_SCALE:
        loss = scorer.as_loss(score)
        least, most = sorted(scorer.as_loss(end) / loss for end in (interval.low, interval.high))
        return loss * (exp(min(shrink * log(most), 50)) - least**shrink)
    below, above = score - interval.low, interval.high - score
    if interval.low == metric.low or interval.high == metric.high:  # an end was cut off, so the other stands for both
        below = above = max(below, above)
    return scorer.clip(score + shrink * above) - scorer.clip(score - shrink * below)


def growth_for_width(scorer: Scorer, estimate: Estimate, width: float) -> float:
    """Return how many times as many units give an interval of this full width. It is infinite if too many to count."""

    def excess(log_growth: float) -> float:
        return width_after(scorer, estimate, exp(log_growth)) - width

    if excess(_FARTHEST) > 0:
        return inf
    if excess(-_FARTHEST) < 0:
        return 0.0
    return exp(optimize.brentq(excess, -_FARTHEST, _FARTHEST))


def growth_for_difference(scorer: Scorer, half_width: float, difference: float, power: float) -> float:
    """Return how many times as many units let a paired test find a true `difference`, with the chance `power`.

    `half_width` is that of the difference's present interval. The test is two-sided, at the scorer's level.
    """
    size = abs(difference)
    if size <= 1e-12 * scorer.scale:
        return inf
    error = half_width / scorer.quantile(scorer.problem.unit_count)
    if is_one_proportion(scorer):
        # Models that differ by this share disagree on at least as many rows, however seldom these two did.
        error = max(error, sqrt(size * (1 - size) / len(scorer.problem)))
    return float(((scorer.z + special.ndtri(power)) * error / size) ** 2)
