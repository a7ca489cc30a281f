"""Explains, from their own numbers, why holdout, k-fold and the bootstrap give different estimates."""

from decimal import Decimal
from itertools import combinations

from ...experiments.evaluate.assessment import Assessment
from ...experiments.evaluate.trio import Lane, lanes_of
from ...inference.estimate import Estimate
from ...notices import counted
from ...predictions.metrics import Metric
from ...resampling.order import order_of
from ...resampling.plan import unit_noun
from .methods_text import mid_sentence


def _as_shown(estimate: Estimate, metric: Metric) -> Decimal:
    """Return a score with the digits that the table gives it, so that a reader who subtracts gets our gaps."""
    return Decimal(metric.format(estimate.score).replace(",", "").removesuffix("%"))


def _size(gap: Decimal, metric: Metric) -> str:
    return f"{abs(gap):,f}{' points' if metric.percent else ''}"


def _range(estimate: Estimate, metric: Metric) -> str:
    return f"from {metric.format(estimate.known_scores.min())} to {metric.format(estimate.known_scores.max())}"


def _agreement(found: dict[str, Estimate], metric: Metric) -> str:
    """Say how far apart the estimates lie, and whether their intervals overlap. `found` are by their titles."""
    scores = [_as_shown(estimate, metric) for estimate in found.values()]
    if len(set(scores)) == 1:
        return "The estimates are equal here, though each method splits the rows in its own way."
    spread = f"The estimates lie at most {_size(max(scores) - min(scores), metric)} apart"
    intervals = {mid_sentence(title): estimate.interval for title, estimate in found.items() if estimate.interval}
    if len(intervals) < len(found):
        return f"{spread}."
    apart = [
        f"{first} and {second}"
        for (first, one), (second, other) in combinations(intervals.items(), 2)
        if one.high < other.low or other.high < one.low
    ]
    if apart:
        return f"{spread}, and the intervals of {', and of '.join(apart)} do not overlap."
    return f"{spread}, and their intervals overlap. They differ because each trains and tests on different rows."


def _holdout(estimate: Estimate, assessment: Assessment) -> str:
    problem = assessment.scorer.problem
    train, test = estimate.plans[0].split(0)
    if not order_of(problem).is_exchangeable:
        return (
            f"trains once, on the earliest {len(train):,} rows, and tests on the latest {len(test):,}. Its score is "
            "that of one stretch of time, which may be an easy or a hard one."
        )
    text = (
        f"trains once, on {len(train):,} rows, and tests on the other {len(test):,}. Its score depends on which "
        f"{unit_noun(problem)} happen to be tested"
    )
    for repeated in assessment.estimates:
        if repeated.method == "repeated-holdout" and len(repeated.known_scores) > 1:
            return f"{text}: {len(repeated.known_scores):,} such splits scored {_range(repeated, assessment.metric)}."
    return f"{text}."


def _kfold(estimate: Estimate, assessment: Assessment) -> str:
    problem = assessment.scorer.problem
    plan = estimate.plans[0]
    has_range = len(estimate.known_scores) > 1
    if not order_of(problem).is_exchangeable:
        steps = f" The steps scored {_range(estimate, assessment.metric)}." if has_range else ""
        return (
            f"tests on {counted(plan.count, 'stretch', 'stretches')} of time, each after training on what came "
            f"before, so its first fits have few rows to learn from.{steps}"
        )
    folds = f"Single folds scored {_range(estimate, assessment.metric)}, but much" if has_range else "Much"
    return (
        f"tests every row once, in {plan.count:,} folds, and each fit trains on {plan.train_share:.0%} of the "
        f"{unit_noun(problem)}. {folds} of the luck of one split cancels out over all of them."
    )


def _bootstrap(estimate: Estimate, assessment: Assessment) -> str:
    plan = estimate.plans[0]
    metric = assessment.metric
    noun = unit_noun(assessment.scorer.problem)
    text = (
        f"draws {noun} with replacement, {counted(plan.count, 'time')}, and tests on those left out (out-of-bag). "
        f"Each fit sees only about {1 - plan.test_share:.0%} of the {noun}"
    )
    if metric.ideal is not None:
        return f"{text}."  # neither direction is the pessimistic one
    text += ", so it tends to be pessimistic"
    kfold = next((each for each in assessment.estimates if each.method == "kfold" and each.defined), None)
    if kfold is None:
        return f"{text}."
    gap = _as_shown(estimate, metric) - _as_shown(kfold, metric)
    if gap == 0:
        return f"{text}, though here it equals k-fold."
    if metric.sign * float(gap) < 0:
        return f"{text}: here it is {_size(gap, metric)} worse than k-fold."
    return f"{text}, though here it is {_size(gap, metric)} better than k-fold."


_EXPLAINERS = {"holdout": _holdout, "kfold": _kfold, "bootstrap-oob": _bootstrap}


def _reason(lane: Lane, assessment: Assessment) -> str:
    if lane.estimate and lane.estimate.defined:
        return f"**{lane.title}** {_EXPLAINERS[lane.method.name](lane.estimate, assessment)}"
    if declined := lane.method.declines(assessment.scorer.problem):
        return f"**{lane.title}** was not run, because {declined}."
    return f"**{lane.title}** has no estimate here."


def three_estimates(assessment: Assessment) -> dict[str, Estimate]:
    """Return the estimates of holdout, k-fold and the bootstrap by their titles, as far as they have one."""
    return {lane.title: lane.estimate for lane in lanes_of(assessment) if lane.estimate and lane.estimate.defined}


def differences(assessment: Assessment) -> tuple[str, list[str]]:
    """Return a sentence on how far two or three of the methods agree, and the reason for each, in Markdown."""
    reasons = [_reason(lane, assessment) for lane in lanes_of(assessment)]
    return _agreement(three_estimates(assessment), assessment.metric), reasons


def in_a_sentence(estimates: dict[str, Estimate], metric: Metric) -> str:
    """Read named estimates out with their intervals, for someone who cannot see their chart."""
    parts = [
        f"{name}: {metric.format(each.score)}, interval {each.interval_text(metric)}"
        for name, each in estimates.items()
    ]
    return f"{metric.label}. {'; '.join(parts)}."
