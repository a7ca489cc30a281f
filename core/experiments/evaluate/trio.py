"""Describe holdout, k-fold and the bootstrap, the three methods that the Compare page sets side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...data.problem import Problem
from ...inference.estimate import Estimate
from ...inference.methods import METHODS, TRIO, Method
from ...notices import counted
from ...predictions.metrics import Metric
from ...resampling.order import order_of
from ...resampling.plan import Plan, unit_noun
from ..model_notices import INNER_SPLITS, leaks_under
from .assessment import Assessment

PICTURED_ROWS = 40
PICTURED_SPLITS = 30
UNUSED, TRAINED, DRAWN_TWICE, TESTED = "-", "1", "2", "t"


@dataclass(frozen=True, eq=False)
class Lane:
    """A lane shows one of the three methods.

    Without a `plan` the method does not run on these rows; without an `estimate` it has not run yet.
    """

    method: Method
    title: str
    split_name: str  # what one of its splits is called
    sentence: str  # how many fits it takes, and what they are tested on
    plan: Plan | None = None
    estimate: Estimate | None = None


def _in_time(method: Method, plan: Plan) -> str:
    if method.name == "holdout":
        return "1 fit, tested on the latest rows."
    return f"{counted(plan.count, 'fit')}, each tested on what came next."


def _sentence(method: Method, plan: Plan, problem: Problem) -> str:
    if not order_of(problem).is_exchangeable:
        return _in_time(method, plan)
    noun = unit_noun(problem)
    fits = counted(plan.count, "fit")
    if method.name == "holdout":
        return f"{fits}, tested on {round(plan.test_share * problem.unit_count):,} {noun}: luck matters."
    if method.name == "kfold":
        return f"{fits}: all {noun} are tested once."
    return f"{fits}, tested on out-of-bag {noun}."


def _lane(assessment: Assessment, method: Method) -> Lane:
    evaluation = assessment.evaluation
    problem = assessment.scorer.problem
    order = order_of(problem)
    title = method.on(problem).family
    split_name = {"holdout": "Split", "kfold": order.fold_name}.get(method.name, "Round")
    if reason := method.declines(problem):
        return Lane(method, title, split_name, f"Not here: {reason}.")
    if method.name not in evaluation.experiment.design.methods:
        if leaks_under(method, evaluation.candidate.recipe):
            return Lane(method, title, split_name, f"Not here: {INNER_SPLITS}.")
        return Lane(method, title, split_name, "Not among the methods that were chosen.")
    (plan,) = evaluation.plans_of(method)
    estimate = assessment.estimate_by(method) if assessment.has_run(method) else None
    return Lane(method, title, split_name, _sentence(method, plan, problem), plan, estimate)


def lanes_of(assessment: Assessment) -> list[Lane]:
    """Return the lanes of all three methods, even for an evaluation that has not run."""
    return [_lane(assessment, METHODS[name]) for name in TRIO]


def pictured_rows(problem: Problem, lanes: Sequence[Lane]) -> np.ndarray:
    """Pick a few row positions to draw, in time order or else by fold, which draws k-fold as a staircase.

    They are spread evenly over the folds and the holdout's two sides, so that the picture has the true shares.
    """
    holdout, folds, _ = (lane.plan for lane in lanes)
    order = order_of(problem).moments(problem)
    is_tested = np.zeros(len(problem))
    if order_of(problem).is_exchangeable and folds:
        order = np.full(len(problem), PICTURED_SPLITS)
        for index in range(min(folds.count, PICTURED_SPLITS)):
            order[folds.split(index).test] = index
    if holdout:
        is_tested[holdout.split(0).test] = 1
    count = min(PICTURED_ROWS, len(problem))
    middles = (np.arange(count) + 0.5) * len(problem) / count
    # The two sides take turns at coming first, or the smaller one would always fall between two middles.
    chosen = np.lexsort((problem.units, is_tested != order % 2, order))[middles.astype(int)]
    return chosen[np.lexsort((problem.units[chosen], order[chosen]))]


def _copies(side: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.searchsorted(side, rows, "right") - np.searchsorted(side, rows, "left")


def split_cells(plan: Plan, rows: np.ndarray) -> list[str]:
    """Return a string for each of the first splits, with a letter for the part that each of these rows plays in it."""
    pictures = []
    for index in range(min(plan.count, PICTURED_SPLITS)):
        train, test = plan.split(index)
        drawn = _copies(train, rows)
        letters = np.select([_copies(test, rows) > 0, drawn > 1, drawn == 1], [TESTED, DRAWN_TWICE, TRAINED], UNUSED)
        pictures.append("".join(letters))
    return pictures


def split_captions(lane: Lane, metric: Metric) -> list[str]:
    """Caption each pictured split, as in "Fold 4 of 10: 79.5%". A split that has not run gets only its name."""
    count = lane.plan.count if lane.plan else 0
    names = [f"{lane.split_name} {index + 1:,} of {count:,}" for index in range(min(count, PICTURED_SPLITS))]
    if lane.estimate is None:
        return names
    return [f"{name}: {metric.format(score)}" for name, score in zip(names, lane.estimate.scores)]
