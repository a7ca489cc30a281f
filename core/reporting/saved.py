"""What a workspace file holds, and the checks that its results pass before anyone sees them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from ..data.problem import Problem
from ..data.spec import Spec
from ..data.table import ReadOptions
from ..experiments.comparison import Comparison, metric_for
from ..experiments.final_test import Opening, seal
from ..experiments.insights import Tuning
from ..experiments.leaderboard import Contest
from ..experiments.search import Search
from ..inference.curves import Curve, ErrorSources
from ..inference.estimate import View
from ..predictions.metrics import METRICS
from ..predictions.run import Run
from ..resampling.plan import Plan
from ..running.fits import Request, cost_of
from ..studies.findings import Findings
from .stored import require

Result = TypeVar("Result")

_HASHED_SPLITS = 12  # of each plan: a splitter that has changed has changed nearly all


@dataclass(frozen=True, eq=False)
class Kept(Generic[Result]):
    """A job's result."""

    label: str
    result: Result
    inputs: str | None = None
    complete: bool = True


@dataclass(frozen=True, eq=False)
class Jobs:
    """By slot. A job in any other slot is quick to run again, and is not saved."""

    compare: Kept[Comparison] | None = None
    models: Kept[Contest] | None = None
    sources: Kept[ErrorSources] | None = None
    validation: Kept[Curve] | None = None
    truth: Kept[Findings] | None = None


@dataclass(frozen=True, eq=False)
class Work:
    """All of a workspace but its table."""

    sample: str | None = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    spec: Spec | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    card: dict[str, str] = field(default_factory=dict)
    jobs: Jobs = field(default_factory=Jobs)
    searches: list[Search] = field(default_factory=list)
    test_openings: list[Opening] = field(default_factory=list)


def _planned(work: Work) -> Iterator[tuple[Problem, Plan, list[Run]]]:
    """Every stored run, with the plan that this installation would say it came from."""
    if work.jobs.compare:
        comparison = work.jobs.compare.result
        problem, plans = comparison.problem, dict[str, Plan]()
        metric = metric_for(problem, comparison.recipe, comparison.metric)
        for method in (comparison.method(name, metric) for name in comparison.methods):
            if not method.declines(problem, metric):
                plans |= {plan.key: plan for plan in method.plans(problem, comparison.settings)}
        cost_of(problem, [Request(comparison.recipe, plan) for plan in plans.values()])
        yield from ((problem, plans[key], [comparison.runs[key]]) for key in sorted(plans.keys() & comparison.runs))
    if work.jobs.models:
        contest = work.jobs.models.result
        yield contest.rows, contest.plan, [run for run in contest.runs if run]
    for search in work.searches:
        yield search.rows, search.plan, [trial.run for trial in (search.default, *search.trials) if trial and trial.run]
        if search.outer:
            yield search.rows, search.outer_plan, [search.outer]
    for opening in work.test_openings:
        yield opening.problem, seal(opening.problem, opening.seed), list(opening.runs)


def splits_fingerprint(work: Work) -> str:
    """Splits are not stored but made again from the seed. This shows whether they came out the same."""
    digest = hashlib.sha256()
    for problem, plan, _ in _planned(work):
        digest.update(f"{plan.count};".encode())
        for index in np.unique(np.linspace(0, plan.count - 1, _HASHED_SPLITS).astype(int)).tolist():
            for side in plan.split(index):
                digest.update(problem.rows[side].astype("<i8").tobytes() + b";")
    return digest.hexdigest()


def _positions(array: np.ndarray, length: int, below: float) -> bool:
    return array.shape == (length,) and array.dtype.kind == "i" and bool(((array >= 0) & (array < below)).all())


def check_problem(problem: Problem) -> None:
    rows, classes = len(problem), len(problem.classes)
    require(_positions(problem.rows, rows, np.inf) and (problem.task == "classification") == bool(classes))
    require(_positions(problem.y, rows, classes) if classes else problem.y.shape == (rows,))
    require(problem.spec.positive in (None, *problem.classes))
    require(sorted(problem.features) == sorted([*problem.numeric_names, *problem.levels]))
    require(
        problem.numeric.shape == (rows, len(problem.numeric_names))
        and problem.codes.shape == (rows, len(problem.levels))
    )
    require(
        all(_positions(codes, rows, len(levels) + 1) for codes, levels in zip(problem.codes.T, problem.levels.values()))
    )
    require(all(_positions(array, rows, np.inf) for array in (problem.groups, problem.time) if array is not None))


def _check_run(problem: Problem, plan: Plan, run: Run) -> None:
    require(run.fits == plan.count)
    for block in run.blocks:
        count, classes = len(block.rows), len(problem.classes)
        require(
            _positions(block.rows, count, len(problem)) and _positions(block.sizes, len(block.sizes), len(problem) + 1)
        )
        require(
            block.sizes.sum() == count and all(scores.shape == block.sizes.shape for scores in block.training.values())
        )
        require(_positions(block.predicted, count, classes) if classes else block.predicted.shape == (count,))
        require(
            block.scores is not None and block.scores.shape == (count, classes) if classes else block.scores is None
        )


def check_results(work: Work) -> None:
    """Raises unless the pages could show every result. Reading one refits nothing."""
    jobs = work.jobs
    View(
        **{
            name: work.settings[name]
            for name in ("level", "holdout_interval", "kfold_interval")
            if work.settings.get(name)
        }
    )
    for problem, plan, runs in _planned(work):
        for run in runs:
            _check_run(problem, plan, run)
    if jobs.compare:
        jobs.compare.result.read().to_dict()
    if jobs.models:
        jobs.models.result.read().verdict()
    for search in work.searches:
        require(search.scored and all(trial.run for trial in search.scored))
        require(all(list(trial.params) == [axis.name for axis in search.space] for trial in search.trials))
        _ = Tuning(search).notices
    for opening in work.test_openings:
        require(len(opening.estimates()) == len(opening.recipes))
    curves = [jobs.validation.result if jobs.validation else None, jobs.sources.result.curve if jobs.sources else None]
    for curve in filter(None, curves):
        require(curve.metric in METRICS)
        require({curve.training.shape, curve.held_out.shape, curve.errors.shape} == {(len(curve.values),)})
    if jobs.truth:
        findings = jobs.truth.result
        require(findings.metric_name in METRICS)
        require(all(record.readings.shape == (len(record.truths), 4) for record in findings.records))
