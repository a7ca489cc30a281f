"""The public functions. Pages and the command line build the same records from the same parts."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .data.checks import check
from .data.problem import Problem, build_problem
from .data.profile import as_frame, describe_columns
from .data.roles import could_be_either_task
from .data.spec import Spec
from .data.table import Table
from .evaluation.comparison import Comparison, Evaluation, default_methods, metric_for
from .evaluation.estimate import Settings, View
from .learning.learner import Learner
from .learning.metrics import METRICS
from .learning.models import MODELS, models_for
from .notices import InputError, Notice, look_up
from .running.fits import Cost
from .running.runner import Runner
from .search.insights import Tuning
from .search.space import default_space, space_from
from .search.tuning import Search, SearchSettings

Record = TypeVar("Record", Settings, View, SearchSettings)


def _column(frame: pd.DataFrame, name: Any) -> Any:
    """A whole number that names no column is a 0-based position."""
    if name is None or str(name) in frame.columns:
        return name if name is None else str(name)
    return frame.columns[int(name)] if str(name).isdecimal() and int(name) < frame.shape[1] else str(name)


def _several(values: str | Iterable[Any]) -> list[Any]:
    return [values] if isinstance(values, str) else list(values)


def _take(record: type[Record], options: dict[str, Any], **given: Any) -> Record:
    return record(**given, **{entry.name: options.pop(entry.name) for entry in fields(record) if entry.name in options})


def _implied_task(target: pd.Series, model: str | None, metric: str | None) -> str | None:
    """Whole numbers can be classes or amounts; a model or metric that suits only one settles it."""
    if not could_be_either_task(target):
        return None
    if model is not None and len(tasks := look_up(MODELS, model, "model").estimators) == 1:
        return next(iter(tasks))
    return None if metric is None else look_up(METRICS, metric, "metric").task


def _prepare(
    data: pd.DataFrame | Table, target: Any, model: str | None, metric: str | None, options: dict[str, Any]
) -> tuple[Problem, list[Notice]]:
    """`options` are the remaining fields of Spec."""
    frame = as_frame(data)
    for name in options:
        look_up({entry.name: None for entry in fields(Spec)}, name, "option")
    columns = {name: _column(frame, options.get(name)) for name in ("group", "time")}
    if options.get("features") is not None:
        columns["features"] = tuple(_column(frame, name) for name in _several(options["features"]))
    spec = Spec(_column(frame, target), **options | columns)
    look_up(dict.fromkeys(frame.columns), spec.target, "column")
    problem = build_problem(frame, replace(spec, task=spec.task or _implied_task(frame[spec.target], model, metric)))
    return problem, [*(data.notices if isinstance(data, Table) else ()), *check(frame, problem)]


def _learner(problem: Problem, model: str | None, params: Mapping[str, Any] | None, seed: int) -> Learner:
    if not isinstance(params or {}, Mapping):
        raise InputError("`params` must map parameter names to values, as in `{'C': 1.0}`.")
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in (params or {}).items()}
    learner = Learner(models_for(problem.task)[0] if model is None else model, plain, int(seed))
    learner.check(problem)
    return learner


def evaluate(
    frame: pd.DataFrame | Table,
    target: str | int,
    model: str | None = None,
    params: Mapping[str, Any] | None = None,
    methods: str | Iterable[str] | None = None,
    metric: str | None = None,
    task: str | None = None,
    features: Iterable[str] | None = None,
    group: str | None = None,
    time: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Evaluation:
    """Estimate a model's score on new rows by several resampling methods. docs/reference.md lists the options."""
    roles = {"task": task, "features": features, "group": group, "time": time}
    _, steps = prepare_evaluation(frame, target, model, params, methods, metric, seed, **roles, **options)
    return deque(steps(Runner()), maxlen=1).pop()


def prepare_evaluation(
    frame: pd.DataFrame | Table,
    target: str | int,
    model: str | None = None,
    params: Mapping[str, Any] | None = None,
    methods: str | Iterable[str] | None = None,
    metric: str | None = None,
    seed: int = 0,
    **options: Any,
) -> tuple[Cost, Callable[[Runner], Iterator[Evaluation]]]:
    """What `evaluate` would cost, and its steps."""
    settings, view = _take(Settings, options, seed=seed), _take(View, options, metric=metric)
    problem, notices = _prepare(frame, target, model, metric, options)
    learner = _learner(problem, model, params, seed)
    names = tuple(dict.fromkeys(_several(() if methods is None else methods)))
    if not names:
        names, left_off = default_methods(problem, learner, settings, metric_for(problem, learner, metric))
        notices += left_off
    comparison = Comparison(problem, learner, names, settings, metric)

    def steps(runner: Runner) -> Iterator[Evaluation]:
        for step in comparison.run(runner):
            yield replace(step.read(view), data_notices=tuple(notices))

    return comparison.cost(), steps


def tune(
    frame: pd.DataFrame | Table,
    target: str | int,
    model: str | None = None,
    strategy: str = "random",
    trials: int = 40,
    seed: int = 0,
    *,
    space: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    metric: str | None = None,
    level: float = 0.95,
    nested: bool = False,
    **options: Any,
) -> Tuning:
    """Search hyperparameters, and estimate the winner's score without selection bias. See docs/reference.md."""
    budget = {"strategy": strategy, "trials": trials, "seed": seed}
    _, steps = prepare_tuning(frame, target, model, space, params, metric, level, nested, **budget, **options)
    return deque(steps(Runner()), maxlen=1).pop()


def prepare_tuning(
    frame: pd.DataFrame | Table,
    target: str | int,
    model: str | None = None,
    space: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    metric: str | None = None,
    level: float = 0.95,
    nested: bool = False,
    **options: Any,
) -> tuple[Cost, Callable[[Runner], Iterator[Tuning]]]:
    """What `tune` would cost, and its steps."""
    settings, view = _take(SearchSettings, options), View(level=level)
    seed = settings.seed
    problem, notices = _prepare(frame, target, model, metric, options)
    learner = _learner(problem, model, params, seed)
    usual = tuple(entry for entry in default_space(learner.model, problem.task) if entry.name not in learner.params)
    dimensions = usual if space is None else space_from(learner.model, problem.task, space)
    search = Search(problem, learner, dimensions, settings, metric)

    def steps(runner: Runner) -> Iterator[Tuning]:
        for step in search.run(runner):
            yield Tuning(step, tuple(notices), view.level)
        for repeated in step.repeated_in_outer_splits(runner) if nested else ():
            yield Tuning(repeated, tuple(notices), view.level)

    cost, searches = search.cost(), 1 + search.outer_plan.count if nested else 1
    return Cost(searches * cost.fits, searches * cost.seconds), steps


def inspect_table(table: Table, target: str | None = None, **options: Any) -> dict[str, Any]:
    problem, notices = (None, table.notices) if target is None else _prepare(table, target, None, None, options)
    return {
        "rows": len(table.frame),
        "columns": describe_columns(table.frame, problem, table.kinds),
        "task": None if problem is None else problem.task,
        "reading": table.reading.summary(),
        "notices": [notice.to_dict() for notice in notices],
    }
