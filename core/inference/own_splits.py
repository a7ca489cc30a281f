"""Estimate a score on a user's own splits, with an interval only where the splits allow one."""

from dataclasses import replace

import numpy as np

from ..predictions.run import Run
from ..resampling.plan import Plan
from . import repeated, splitting
from .estimate import Estimate
from .scorer import Scorer
from .soundness import why_doubt_remains, withheld


def no_interval_sentence(plan: Plan) -> str:
    """Say why a plan's splits allow no interval. It is empty if they allow one."""
    return f"There is no interval, because {plan.no_interval}." if plan.no_interval else ""


def as_far_as_allowed(estimate: Estimate, plan: Plan) -> Estimate:
    """Return the estimate as it is or, if the plan's splits allow no interval, with the reason in its place."""
    if not plan.no_interval:
        return estimate
    return replace(estimate, interval=None, caveat=no_interval_sentence(plan), warning="no interval")


def _over_splits(scorer: Scorer, plan: Plan, run: Run) -> Estimate:
    scores = run.scores(scorer.problem, scorer.metric)
    score, pooled = splitting.centre_of(scorer, run, scores)
    if plan.no_interval or np.isnan(score):
        return Estimate(score, None, scores, pooled=pooled)
    by_rule = repeated.repeated_cv if plan.scheme.repeats > 1 else splitting.over_folds
    # The rules pool ratios such as R², while the score stays scikit-learn's mean. The interval must hold both.
    if interval := by_rule(scorer, plan, run).interval:
        interval = replace(interval, low=min(interval.low, score), high=max(interval.high, score))
    return Estimate(score, interval, scores, pooled=pooled)


def on_own_splits(scorer: Scorer, plan: Plan, run: Run) -> Estimate:
    """Return the mean over the splits, with the interval of a holdout, of folds or of repeated folds, or with none."""
    estimate = splitting.holdout(scorer, run) if plan.count == 1 else _over_splits(scorer, plan, run)
    return withheld(as_far_as_allowed(estimate, plan), why_doubt_remains(scorer.problem))
