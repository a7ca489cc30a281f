"""The public functions. They turn their arguments into the same experiments that the pages ask for."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from . import limits
from .data.dataset import Dataset, Source
from .data.problem import Problem, build_problem
from .data.profile import as_frame, describe_columns
from .data.roles import could_be_either_task
from .data.spec import Spec
from .data.table import Table
from .experiments.comparison import Comparison
from .experiments.evaluation import Evaluation
from .experiments.experiment import Candidate
from .experiments.search import Search, SearchDesign
from .experiments.tuning import Tuning
from .inference.scorer import View
from .learning.models import MODELS, models_for
from .learning.recipe import Recipe
from .notices import InputError, look_up
from .predictions.metrics import METRICS
from .resampling.settings import Settings
from .running.runner import Runner
from .search.settings import SearchSettings
from .search.space import default_space, space_from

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


def _dataset(
    data: pd.DataFrame | Table, target: Any, model: str | None, metric: str | None, options: dict[str, Any]
) -> Dataset:
    """`options` are the remaining fields of Spec."""
    source = Source(data) if isinstance(data, Table) else Source.of_frame(as_frame(data))
    frame = source.table.frame
    for name in options:
        look_up({entry.name: None for entry in fields(Spec)}, name, "option")
    columns = {name: _column(frame, options.get(name)) for name in ("group", "time")}
    if options.get("features") is not None:
        columns["features"] = tuple(_column(frame, name) for name in _several(options["features"]))
    spec = Spec(_column(frame, target), **options | columns)
    look_up(dict.fromkeys(frame.columns), spec.target, "column")
    task = spec.task or _implied_task(frame[spec.target], model, metric)
    return Dataset(source, build_problem(frame, replace(spec, task=task)))


def _recipe(problem: Problem, model: str | None, params: Mapping[str, Any] | None, seed: int) -> Recipe:
    limits.require_seed(seed)
    if not isinstance(params or {}, Mapping):
        raise InputError("`params` must map parameter names to values, as in `{'C': 1.0}`.")
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in (params or {}).items()}
    recipe = Recipe(models_for(problem.task)[0] if model is None else model, plain, int(seed))
    recipe.check(problem)
    return recipe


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
    comparison, view = ask_comparison(frame, target, model, params, methods, metric, seed, **roles, **options)
    return comparison.completed(Runner()).read(view)


def ask_comparison(
    frame: pd.DataFrame | Table,
    target: str | int,
    model: str | None = None,
    params: Mapping[str, Any] | None = None,
    methods: str | Iterable[str] | None = None,
    metric: str | None = None,
    seed: int = 0,
    **options: Any,
) -> tuple[Comparison, View]:
    """What `evaluate` would run, and how it would read it."""
    settings = _take(Settings, options)
    view = _take(View, options, metric=metric)
    dataset = _dataset(frame, target, model, metric, options)
    candidate = Candidate(_recipe(dataset.problem, model, params, seed))
    names = _several(() if methods is None else methods)
    return Comparison.ask(dataset, candidate, names or None, settings, seed, metric), view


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
    options |= {"strategy": strategy, "trials": trials}
    search, view = ask_search(frame, target, model, space, params, metric, level, nested, seed, **options)
    return Tuning(search.completed(Runner()), view.level)


def ask_search(
    frame: pd.DataFrame | Table,
    target: str | int,
    model: str | None = None,
    space: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    metric: str | None = None,
    level: float = 0.95,
    nested: bool = False,
    seed: int = 0,
    **options: Any,
) -> tuple[Search, View]:
    """What `tune` would run, and how it would read it."""
    settings = _take(SearchSettings, options)
    view = View(level=level)
    dataset = _dataset(frame, target, model, metric, options)
    task = dataset.problem.task
    recipe = _recipe(dataset.problem, model, params, seed)
    if space is None:
        dimensions = tuple(each for each in default_space(recipe.model, task) if each.name not in recipe.params)
    else:
        dimensions = space_from(recipe.model, task, space)
    return Search.ask(dataset, recipe, SearchDesign(dimensions, settings, nested=nested), seed, metric), view


def inspect_table(table: Table, target: str | None = None, **options: Any) -> dict[str, Any]:
    """How a file was read and, given a target, what could make its scores lie."""
    dataset = None if target is None else _dataset(table, target, None, None, options)
    problem = dataset.problem if dataset else None
    return {
        "rows": len(table.frame),
        "columns": describe_columns(table.frame, problem, table.kinds),
        "task": problem.task if problem else None,
        "reading": table.reading.summary(),
        "notices": [notice.to_dict() for notice in (dataset.notices if dataset else table.notices)],
    }
