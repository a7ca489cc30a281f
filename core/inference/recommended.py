"""Give a recommended method its guarded interval, and say why it suits the data and where it may not hold."""

from collections.abc import Sequence
from dataclasses import replace

from ..data.problem import Problem
from ..notices import Notice
from ..predictions.run import Run
from ..resampling.order import order_of
from ..resampling.plan import Plan, unit_noun
from . import nested, splitting
from .caveats import FEWEST_UNITS, caveats_about
from .estimate import Estimate
from .guards import SMALL_DATA
from .methods import METHODS
from .scorecard import clipping_notices
from .scorer import Scorer

_NESTED_FITS = nested.REPEATS * nested.FOLDS * (nested.FOLDS + 1) // 2


def inner_rows(problem: Problem) -> int:
    """Return the rows that a fit without two of nested CV's folds can count on."""
    return max(len(problem) * (nested.FOLDS - 2) // nested.FOLDS - 1, 1)


def _guarded_nested(scorer: Scorer, plans: Sequence[Plan], runs: Sequence[Run]) -> Estimate:
    return nested.nested_cv(scorer, runs[0], runs[1], guarded=True)


def _guarded_t(scorer: Scorer, plans: Sequence[Plan], runs: Sequence[Run]) -> Estimate:
    return splitting.corrected_t(scorer, plans[0], runs[0], guarded=True)


RECOMMENDABLE = {
    "nested-cv": replace(METHODS["nested-cv"], estimate=_guarded_nested),
    "corrected-t": replace(METHODS["corrected-t"], estimate=_guarded_t),
    "holdout": METHODS["holdout"],
    "kfold": METHODS["kfold"],
}


def _reason(problem: Problem, method: str, cost_is_known: bool) -> str:
    size = f"{problem.unit_count:,} {unit_noun(problem)}"
    if method == "holdout":
        takes = "takes" if cost_is_known else "may take"
        return f"Each fit {takes} minutes, and with {size} one large test part is enough."
    if method == "nested-cv":
        return f"With only {size} the fit itself varies, and nested CV measures this too."
    if problem.unit_count >= SMALL_DATA:
        return f"With {size}, 25 splits of 90/10 are enough for an interval that holds."
    if problem.unit_count < METHODS["nested-cv"].fewest_units:
        return f"{size} are too few to cross-validate inside folds."
    slow = "is slow" if cost_is_known else "may be slow"
    return f"This model {slow}, and the corrected t needs 25 fits where nested CV needs {_NESTED_FITS}."


def reason_for(problem: Problem, method: str, cost_is_known: bool = True, fewest_rows: int = 1) -> str:
    """Say why this method was recommended for these rows."""
    if not order_of(problem).is_exchangeable:
        return "The rows are in time order, so each fit is tested only on rows that come after it."
    if method == "corrected-t" and problem.unit_count < SMALL_DATA and fewest_rows > inner_rows(problem):
        return f"This model needs {fewest_rows:,} rows to learn from, which nested CV's inner fits would not have."
    if problem.groups is None:
        return _reason(problem, method, cost_is_known)
    return f"{_reason(problem, method, cost_is_known)} Groups are kept whole, and the interval counts groups, not rows."


def coverage_warnings(scorer: Scorer, estimate: Estimate, runs: Sequence[Run]) -> list[Notice]:
    """Return situations in which the recommended interval is not known to hold."""
    metric = scorer.metric
    units = scorer.problem.unit_count
    noun = unit_noun(scorer.problem)
    notices = [caveat.notice for caveat in caveats_about(scorer, runs[0])]
    if metric.ideal is not None:
        notices += clipping_notices(scorer, runs[0])
    if units < FEWEST_UNITS or not order_of(scorer.problem).is_exchangeable:
        return notices
    if estimate.method == "nested-cv" and estimate.pooled:
        message = (
            f"This model does far worse on slightly fewer {noun}, so the score is that of fits on 80% of them, and "
            "probably pessimistic. A penalty or fewer features would steady it."
        )
        notices.append(Notice("unstable-fit", message))
    if units < SMALL_DATA and estimate.method == "corrected-t" and not metric.proportion:
        message = (
            f"On so few {noun} the corrected t can be too narrow for {metric.label}. "
            f"If there is time for {_NESTED_FITS} fits, add the method `nested-cv`."
        )
        notices.append(Notice("coverage", message))
    return notices
