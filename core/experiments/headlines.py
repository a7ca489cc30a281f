"""Put one estimate in words: the headline that any result leads with, and what can be said beside it."""

import numpy as np

from ..inference.baselines import baseline_for
from ..inference.estimate import Estimate
from ..inference.scorer import Scorer
from ..predictions.metrics import PROBABILITIES, Metric


def headline(estimate: Estimate, scorer: Scorer, level: float) -> str:
    """Write an estimate as "Accuracy 84.6% (95% interval 81.2% to 88.0%)", in Markdown."""
    metric = scorer.metric
    if estimate.is_withheld:
        return "No number to report"
    text = scorer.figure(estimate.score)
    return f"{text} ({level:.0%} interval {estimate.interval_text(metric)})" if estimate.interval else text


def span(low: float, high: float, metric: Metric) -> str:
    """Write the interval of a difference, as "-1.2 to +3.4 points"."""
    return f"{metric.format(low, signed=True).removesuffix(' points')} to {metric.format(high, signed=True)}"


def shortfall(estimate: Estimate, metric: Metric, required: float) -> str:
    """Say why the whole interval is not on the good side of a value. It is empty if it is."""
    if estimate.is_withheld:
        return f"it has no sound number. {estimate.reason.rstrip('.')}"
    if estimate.interval is None:
        return "it has no interval"
    worst = estimate.interval.low if metric.higher_is_better else estimate.interval.high
    if metric.sign * (worst - required) >= 0:
        return ""
    side = "below" if metric.higher_is_better else "above"
    return f"its interval for {metric.label}, {estimate.interval_text(metric)}, reaches {side} {required:g}"


def provenance(estimate: Estimate) -> str:
    """Say what the headline estimates, and why by this method."""
    if estimate.is_withheld:
        return estimate.reason
    interval = f"Interval: {estimate.interval.name}. " if estimate.interval else ""
    return f"{interval}It estimates {estimate.meaning}. {estimate.reason} {estimate.caveat}".strip()


def _no_skill(scorer: Scorer) -> str:
    if scorer.metric.ranks_rows:
        return "ranking at random"
    if scorer.metric.chance is not None:
        return "guessing"
    if scorer.metric.needs == PROBABILITIES:
        return "always giving the classes' shares"
    return f"always guessing {'the commonest class' if scorer.problem.classes else 'the mean'}"


def against_no_skill(estimate: Estimate, scorer: Scorer) -> str:
    """Say whether the whole interval beats the baseline. It is empty if there is no interval, or no such score."""
    metric = scorer.metric
    if estimate.interval is None:
        return ""
    if metric.ideal is not None:
        return f"Its interval {'holds' if estimate.covers(metric.ideal) else 'misses'} the ideal of {metric.ideal:g}."
    baseline = baseline_for(scorer, estimate.plans)
    if not np.isfinite(baseline.score) or (baseline.score in (0, 1) and metric.counts_one_class):
        return ""
    nearer_end = estimate.interval.low if metric.higher_is_better else estimate.interval.high
    verdict = "Clearly better" if metric.sign * (nearer_end - baseline.score) > 0 else "Not clearly better"
    guess = "repeating the last known value" if baseline.is_last_known else _no_skill(scorer)
    return f"{verdict} than {guess} ({metric.format(baseline.score)})."


def origin(estimate: Estimate) -> str:
    """Name the method of a headline in the lecture's words, as "repeated 10-fold"."""
    if estimate.method == "repeated-kfold":
        return f"repeated {estimate.plans[0].scheme.size}-fold"
    in_the_lecture = {"corrected-t": "repeated holdout", "nested-cv": "repeated cross-validation"}
    return in_the_lecture.get(estimate.method, estimate.label.lower())


def nearest_to_ideal(name: str, estimate: Estimate, scorer: Scorer) -> str:
    """Name the model nearest to the ideal, in place of a verdict on a metric with no better direction.

    `name` is in Markdown, as the result is.
    """
    figure = headline(estimate, scorer, scorer.view.level)
    return (
        f"**No winner on calibration alone,** which even a useless model can have. {name} is nearest to the ideal: "
        f"{figure}. {against_no_skill(estimate, scorer)}"
    ).strip()
