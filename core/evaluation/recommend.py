"""Which estimate to report. docs/coverage.md holds the evidence for this rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..data.problem import Problem
from ..learning.learner import Learner
from ..learning.metrics import Metric
from ..notices import Notice
from ..resampling.plan import Plan, unit_noun
from ..running.predictions import Run
from . import nested, splitting
from .estimate import Estimate, Judge
from .methods import METHODS, Method

SMALL_DATA = 500
_AFFORDABLE_FIT_SECONDS = 0.03


@dataclass(frozen=True)
class Recommendation:
    method: Method  # a method of the catalogue, with its interval in the guarded form
    reason: str


def _guarded_nested(judge: Judge, plans: Sequence[Plan], runs: Sequence[Run]) -> Estimate:
    return nested.nested_cv(judge, runs[0], runs[1], guarded=True)


def _guarded_t(judge: Judge, plans: Sequence[Plan], runs: Sequence[Run]) -> Estimate:
    return splitting.corrected_t(judge, plans[0], runs[0], guarded=True)


def recommend(problem: Problem, learner: Learner, metric: Metric) -> Recommendation:
    units, noun = problem.unit_count, unit_noun(problem)
    if problem.time is not None:
        return Recommendation(
            METHODS["kfold"], "The rows are in time order, so each fit is tested only on rows that come after it."
        )
    grouped = "" if problem.groups is None else " Groups are kept whole, and the interval counts groups, not rows."
    by_t = replace(METHODS["corrected-t"], estimate=_guarded_t)
    if units >= SMALL_DATA:
        return Recommendation(
            by_t, f"With {units:,} {noun}, 25 splits of 90/10 are enough for an interval that holds.{grouped}"
        )
    if learner.seconds(problem) > _AFFORDABLE_FIT_SECONDS:
        return Recommendation(
            by_t, f"This model is slow to fit, and the corrected t needs 25 fits where nested CV needs 375.{grouped}"
        )
    if METHODS["nested-cv"].declines(problem, metric):
        return Recommendation(by_t, f"{units} {noun} are too few to cross-validate inside folds.{grouped}")
    reason = f"With only {units:,} {noun} the fit itself varies, and nested CV is the method that measures this too.{grouped}"
    return Recommendation(replace(METHODS["nested-cv"], estimate=_guarded_nested), reason)


def coverage_warnings(judge: Judge, learner: Learner, estimate: Estimate, runs: Sequence[Run]) -> list[Notice]:
    """Situations in which the recommended interval is not known to hold."""
    if judge.problem.unit_count < 30:
        message = f"With {judge.problem.unit_count} {unit_noun(judge.problem)}, no interval is known to hold. Treat it as a rough guide."
        return [Notice("coverage", message, serious=True)]
    return []


def advice_on_k(problem: Problem) -> str:
    units = problem.unit_count
    size, advice = (
        ("small", "leave-one-out") if units < 200 else ("average", "k = 10") if units < 10_000 else ("large", "k = 5")
    )
    return (
        f"{units:,} {unit_noun(problem)} count as {size} data, for which the classroom advice is {advice}. "
        "Kohavi (1995) recommends stratified 10-fold even where more folds are affordable."
    )
