"""Show the working of one of Compare's three columns: its calculation, and why its interval is the one shown."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ....inference import intervals, splitting
from ....inference.estimate import Estimate
from ....resampling.order import order_of
from ....resampling.plan import unit_noun
from ..assessment import Assessment
from ..trio import Lane
from . import lines
from .board import Board, Part, Step, solve

IN_THE_CHART = "in the chart"
_LESSONS = {"holdout": "intervals", "kfold": "kfold", "bootstrap-oob": "bootstrap"}

_WHY_WILSON = (
    "The lecture's interval is too narrow for a small test set, or a score near 0% or 100%. Wilson's holds there too, "
    "and with many rows the two nearly agree."
)
_WHY_CORRECTED = (
    "The folds share most of their training rows, so their scores are not independent and sd/√k tends to be too "
    "small. The corrected t allows for that."
)
_WHY_WALD = "The chart's interval comes from the spread of the single rows' losses, not from that of the folds' scores."
_WHY_NO_SPREAD = "The scores did not vary, which is no proof of certainty, so the chart allows for errors not yet seen."
_WHY_RESAMPLED = (
    "This score is no mean over rows, so the lecture's formula does not apply. The test rows were resampled "
    f"{splitting.RESAMPLES:,} times, and the interval is the middle of the resamples' scores."
)


@dataclass(frozen=True, eq=False)
class Working:
    """A working is one method's calculation, in plain text. Its first part gives the score, and the rest intervals."""

    title: str
    parts: tuple[Part, ...]
    remarks: tuple[str, ...]
    lesson: str  # the slug of the lesson that teaches it
    scores: pd.DataFrame  # each split's, unrounded


def _writer(assessment: Assessment, lane: Lane, estimate: Estimate) -> Callable[[Board], None]:
    (run,) = assessment.runs_of(estimate.plans)
    write: Callable[..., None] = partial(lines.folds, noun=f"{lane.split_name.lower()}s")
    if lane.method.name != "kfold":
        write = lines.bootstrap if lane.method.resamples else lines.holdout

    def whole(board: Board) -> None:
        board.begin("The score")
        write(board, run, estimate)

    return whole


def _is_charted(part: Part, estimate: Estimate) -> bool:
    if not (part.ends and estimate.interval):
        return False
    ends = estimate.interval.low, estimate.interval.high
    return bool(np.allclose(part.ends, ends, rtol=1e-9, atol=1e-9 * (ends[1] - ends[0])))


def _parts(assessment: Assessment, lane: Lane, estimate: Estimate) -> list[Part]:
    """Work out the parts and mark the one in the chart. An interval that no calculator gives is only stated."""
    metric = assessment.metric
    board, exact = solve(assessment.scorer, _writer(assessment, lane, estimate))
    charted = [_is_charted(part, estimate) for part in exact.parts]
    parts = [
        replace(part, title=f"{part.title} ({IN_THE_CHART})") if is_charted else part
        for part, is_charted in zip(board.parts, charted)
        if part.steps
    ]
    if any(charted):
        return parts
    name = f"Interval ({estimate.interval.name})" if estimate.interval else "Interval"
    steps = [Step(metric.label, metric.format(estimate.score)), Step(name, estimate.interval_text(metric))]
    return [*parts, Part(IN_THE_CHART.capitalize(), steps)]


def _why_this_interval(assessment: Assessment, estimate: Estimate) -> str:
    if estimate.interval is None:
        return "Too few scores are defined for an interval."
    if estimate.method == "holdout" and splitting.is_one_proportion(assessment.scorer):
        return _WHY_WILSON
    if estimate.interval.method in intervals.WITHOUT_SPREAD:
        return _WHY_NO_SPREAD
    reasons = {intervals.CORRECTED_T: _WHY_CORRECTED, splitting.WALD: _WHY_WALD, splitting.RESAMPLED: _WHY_RESAMPLED}
    return reasons.get(estimate.interval.method, "")


def _about_the_method(assessment: Assessment, lane: Lane, estimate: Estimate) -> str:
    plan = estimate.plans[0]
    problem = assessment.scorer.problem
    if lane.method.resamples:
        return (
            "The rounds' sd is itself the standard error: do not divide it by the root of their number. Each round "
            f"trains on only about {1 - plan.test_share:.0%} of the {unit_noun(problem)}, so the score tends to be "
            "pessimistic."
        )
    best = assessment.recommended
    if lane.method.name == "kfold" and order_of(problem).is_exchangeable and best and best.method == "repeated-kfold":
        scheme = best.plans[0].scheme
        return (
            f"The number to report repeats {scheme.size}-fold on {scheme.repeats} shuffles of the rows, so it hangs "
            "less on the luck of one."
        )
    return ""


def _undefined(lane: Lane, estimate: Estimate) -> str:
    missing = len(estimate.scores) - len(estimate.known_scores)
    return f"{missing:,} of the {lane.split_name.lower()}s have no score, and are left out." if missing else ""


def has_working(lane: Lane) -> bool:
    """Say whether a column has a score to work out."""
    return bool(lane.estimate and lane.estimate.defined)


def working_of(assessment: Assessment, lane: Lane) -> Working:
    """Return the working of a column that has one."""
    estimate = lane.estimate
    assert estimate is not None
    remarks = (
        _undefined(lane, estimate),
        _why_this_interval(assessment, estimate),
        estimate.caveat,
        _about_the_method(assessment, lane, estimate),
    )
    numbers = np.arange(len(estimate.scores)) + 1
    return Working(
        title=lane.title,
        parts=tuple(_parts(assessment, lane, estimate)),
        remarks=tuple(filter(None, remarks)),
        lesson=_LESSONS[lane.method.name],
        scores=pd.DataFrame({lane.split_name: numbers, assessment.metric.label: estimate.scores}),
    )
