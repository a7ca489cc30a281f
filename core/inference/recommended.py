"""List the methods that can give the number to report, and say why one suits the data and where it may not hold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..data.problem import Problem
from ..notices import Notice
from ..predictions.run import Run
from ..resampling.folds import kfold
from ..resampling.order import order_of
from ..resampling.plan import Plan, unit_noun
from ..resampling.settings import Settings
from . import nested, repeated, splitting
from .caveats import FEWEST_UNITS, caveats_about, repairs
from .estimate import Estimate
from .guards import SMALL_DATA
from .methods import CV, METHODS, OWN_SPLITS, Method
from .scorecard import clipping_notices
from .scorer import Scorer

_NESTED_FITS = nested.REPEATS * nested.FOLDS * (nested.FOLDS + 1) // 2


def inner_rows(problem: Problem) -> int:
    """Return the rows that a fit without two of nested CV's folds can count on."""
    return max(len(problem) * (nested.FOLDS - 2) // nested.FOLDS - 1, 1)


def _shuffled_folds(repeats: int, problem: Problem, settings: Settings, seed: int) -> tuple[Plan, ...]:
    """Plan ten folds whatever k the user has chosen. At the default settings, `repeated-kfold` shares these fits."""
    return (kfold(problem, repeated.FOLDS, seed, repeats, settings.stratify),)


def _repeated_cv(scorer: Scorer, plans: Sequence[Plan], runs: Sequence[Run]) -> Estimate:
    return repeated.repeated_cv(scorer, plans[0], runs[0])


def _repeated(repeats: int) -> Method:
    return replace(
        METHODS["repeated-kfold"],
        formula="mean ± t · SE, from the rows' losses and how they change between the shuffles",
        plans=partial(_shuffled_folds, repeats),
        estimate=_repeated_cv,
        fewest_units=repeated.FOLDS,
    )


def _guarded_nested(scorer: Scorer, plans: Sequence[Plan], runs: Sequence[Run]) -> Estimate:
    return nested.nested_cv(scorer, runs[0], runs[1], guarded=True)


def _guarded_t(scorer: Scorer, plans: Sequence[Plan], runs: Sequence[Run]) -> Estimate:
    return splitting.corrected_t(scorer, plans[0], runs[0], guarded=True)


# An evaluation stores one of these keys, so a saved one keeps the rule that it ran under.
RECOMMENDABLE = {
    "repeated-kfold": _repeated(repeated.REPEATS),
    "kfold-twice": _repeated(repeated.FEWEST_REPEATS),
    "nested-cv": replace(METHODS["nested-cv"], estimate=_guarded_nested),
    "corrected-t": replace(METHODS["corrected-t"], estimate=_guarded_t),
    "holdout": METHODS["holdout"],
    "kfold": METHODS["kfold"],
    CV: OWN_SPLITS,
}


def _reason(problem: Problem, key: str, cost_is_known: bool) -> str:
    size = f"{problem.unit_count:,} {unit_noun(problem)}"
    slow = "is slow" if cost_is_known else "may be slow"
    if key == "repeated-kfold":
        return f"Each of the {size} is tested once in every shuffle, and the shuffles show how much the fit varies."
    if key == "kfold-twice":
        return f"This model {slow} on so much data, so the folds are shuffled only twice."
    if key == "holdout":
        takes = "takes" if cost_is_known else "may take"
        return f"Each fit {takes} minutes, and with {size} one large test part is enough."
    if key == "nested-cv":
        return f"With only {size} the fit itself varies, and nested CV measures this too."
    if problem.unit_count >= SMALL_DATA:
        return f"With {size}, 25 splits of 90/10 are enough for an interval that holds."
    if problem.unit_count < METHODS["nested-cv"].fewest_units:
        return f"{size} are too few to cross-validate inside folds."
    return f"This model {slow}, and the corrected t needs 25 fits where nested CV needs {_NESTED_FITS}."


def reason_for(problem: Problem, key: str, cost_is_known: bool = True, fewest_rows: int = 1) -> str:
    """Say why the method under this key of `RECOMMENDABLE` was chosen for these rows."""
    if key == CV:
        return "The splits are the ones that were given."
    if not order_of(problem).is_exchangeable:
        return "The rows are in time order, so each fit is tested only on rows that come after it."
    if key == "corrected-t" and problem.unit_count < SMALL_DATA and fewest_rows > inner_rows(problem):
        return f"This model needs {fewest_rows:,} rows to learn from, which nested CV's inner fits would not have."
    if problem.groups is None:
        return _reason(problem, key, cost_is_known)
    return f"{_reason(problem, key, cost_is_known)} Groups are kept whole, and the interval counts groups, not rows."


def coverage_warnings(scorer: Scorer, estimate: Estimate, runs: Sequence[Run]) -> list[Notice]:
    """Return situations in which the recommended interval is not known to hold."""
    metric = scorer.metric
    units = scorer.problem.unit_count
    noun = unit_noun(scorer.problem)
    caveats = repairs if estimate.plans and estimate.plans[0].no_interval else caveats_about
    notices = [caveat.notice for caveat in caveats(scorer, runs[0])]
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
    if units < SMALL_DATA and estimate.method == "corrected-t" and estimate.interval and not metric.proportion:
        message = (
            f"On so few {noun} the corrected t can be too narrow for {metric.label}. "
            f"If there is time for {_NESTED_FITS} fits, add the method `nested-cv`."
        )
        notices.append(Notice("coverage", message))
    return notices
