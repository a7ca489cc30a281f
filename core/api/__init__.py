"""The public functions. They turn their arguments into the same experiments that the pages ask for."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from inspect import signature
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..data.columns.roles import guess_task_of_predictions
from ..data.profile import describe_columns
from ..data.spec import Spec
from ..data.table import Table
from ..experiments.compare.comparison import Comparison
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment import Candidate
from ..experiments.score.prediction_table import PredictionTable
from ..experiments.tune.search import Search, SearchDesign
from ..inference.scorer import View
from ..learning.own import OwnRecipe
from ..notices import InputError, look_up
from ..predictions.metrics import metric_named
from ..resampling.settings import Settings
from ..search.settings import SearchSettings
from ..search.space import default_space, space_from
from .inputs import (
    Arguments,
    Wanted,
    column_of,
    dataset_of,
    has_a_value_for_each_row,
    recipe_of,
    require_classes,
    second_of,
    several,
    wanted_model,
)
from .progress import finish
from .results import CompareResult, EvaluateResult, ScoreResult, TuneResult

Record = TypeVar("Record", Settings, View, SearchSettings)


def _take(record: type[Record], options: dict[str, Any], **given: Any) -> Record:
    return record(**given, **{entry.name: options.pop(entry.name) for entry in fields(record) if entry.name in options})


def _require_known(options: dict[str, Any], function: Callable[..., Any], *records: type) -> None:
    """The refusal lists the function's own parameters too, and the fields of `Spec` and of these records."""
    named = [name for name in signature(function).parameters if name not in ("frame", "options")]
    known = dict.fromkeys([*named, *(entry.name for record in (*records, Spec) for entry in fields(record))])
    for name in options:
        look_up(known, name, "option")


def evaluate(
    frame: Any,
    target: Any,
    model: Any = None,
    params: Mapping[str, Any] | None = None,
    methods: str | Iterable[str] | None = None,
    metric: str | None = None,
    task: str | None = None,
    features: Iterable[str] | None = None,
    group: Any = None,
    time: Any = None,
    seed: int = 0,
    *,
    preprocess: bool = False,
    test: Any = None,
    progress: bool = True,
    **options: Any,
) -> EvaluateResult:
    """Estimate a model's score on new rows by several resampling methods. docs/reference.md lists the options.

    `frame` and `target` are a table and a column's name, or X and y. `model` is a name, or any scikit-learn estimator.
    """
    _require_known(options, evaluate, Settings, View)
    options |= {"task": task, "features": features, "group": group, "time": time}
    asked, view = ask_evaluation(frame, target, model, params, methods, metric, seed, preprocess, test, **options)
    return EvaluateResult(finish(asked, progress), view)


def ask_evaluation(
    frame: Any,
    target: Any,
    model: Any = None,
    params: Mapping[str, Any] | None = None,
    methods: str | Iterable[str] | None = None,
    metric: str | None = None,
    seed: int = 0,
    preprocess: bool = False,
    test: Any = None,
    **options: Any,
) -> tuple[Evaluation, View]:
    """What `evaluate` would run, and how it would read it."""
    settings = _take(Settings, options)
    view = _take(View, options, metric=metric)
    wanted = wanted_model(model, preprocess)
    dataset = dataset_of(frame, target, [wanted], metric, options)
    candidate = Candidate(recipe_of(dataset.problem, wanted, params, seed))
    names = several(() if methods is None else methods)
    second = second_of(dataset, test, wanted)
    return Evaluation.ask(dataset, candidate, names or None, settings, seed, metric, second=second), view


def tune(
    frame: Any,
    target: Any,
    model: Any = None,
    strategy: str = "random",
    trials: int = 40,
    seed: int = 0,
    *,
    space: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    metric: str | None = None,
    level: float = 0.95,
    nested: bool = False,
    preprocess: bool = False,
    progress: bool = True,
    **options: Any,
) -> TuneResult:
    """Search hyperparameters, and estimate the winner's score without selection bias. See docs/reference.md."""
    _require_known(options, tune, SearchSettings)
    options |= {"strategy": strategy, "trials": trials}
    asked, view = ask_search(frame, target, model, space, params, metric, level, nested, seed, preprocess, **options)
    return TuneResult(finish(asked, progress), view.level)


def ask_search(
    frame: Any,
    target: Any,
    model: Any = None,
    space: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    metric: str | None = None,
    level: float = 0.95,
    nested: bool = False,
    seed: int = 0,
    preprocess: bool = False,
    **options: Any,
) -> tuple[Search, View]:
    """What `tune` would run, and how it would read it."""
    settings = _take(SearchSettings, options)
    view = View(level=level)
    wanted = wanted_model(model, preprocess)
    dataset = dataset_of(frame, target, [wanted], metric, options)
    task = dataset.problem.task
    recipe = recipe_of(dataset.problem, wanted, params, seed)
    if space is None:
        dimensions = tuple(each for each in default_space(recipe.model, task) if each.name not in recipe.params)
    else:
        dimensions = space_from(recipe, task, space)
    return Search.ask(dataset, recipe, SearchDesign(dimensions, settings, nested=nested), seed, metric), view


def compare(
    frame: Any,
    target: Any,
    models: Mapping[str, Any] | Iterable[Any],
    metric: str | None = None,
    *,
    level: float = 0.95,
    seed: int = 0,
    preprocess: bool = False,
    progress: bool = True,
    **options: Any,
) -> CompareResult:
    """Score several models on identical splits, and say whether any lead is more than chance. See docs/reference.md."""
    _require_known(options, compare)
    asked, view, names = ask_comparison(frame, target, models, metric, level, seed, preprocess, **options)
    return CompareResult(finish(asked, progress), view, names=names)


def _by_name(models: Mapping[str, Any] | Iterable[Any], preprocess: bool) -> dict[str, Wanted]:
    """In a list, a model is called by its name or its class, with a number from the second of a kind on."""
    if isinstance(models, Mapping):
        return {str(name): wanted_model(model, preprocess, str(name)) for name, model in models.items()}
    found = {}
    times: Counter[str] = Counter()
    for model in [models] if hasattr(models, "fit") else several(models):
        if isinstance(model, OwnRecipe):
            name = model.description.name
        else:
            name = model if isinstance(model, str) else type(model).__name__
        times[name] += 1
        name += f" {times[name]}" if times[name] > 1 else ""
        found[name] = wanted_model(model, preprocess, name)
    return found


def ask_comparison(
    frame: Any,
    target: Any,
    models: Mapping[str, Any] | Iterable[Any],
    metric: str | None = None,
    level: float = 0.95,
    seed: int = 0,
    preprocess: bool = False,
    **options: Any,
) -> tuple[Comparison, View, tuple[str, ...]]:
    """What `compare` would run, how it would read it, and what it would call the models."""
    view = View(metric, level)
    wanted = _by_name(models, preprocess)
    if not wanted or None in wanted.values():
        raise InputError("`models` must list names or estimators, or map a name to each: `{'old': model, ...}`.")
    dataset = dataset_of(frame, target, list(wanted.values()), metric, options)
    candidates = [
        Candidate(recipe_of(dataset.problem, model, None, seed), title="" if name == model else name)
        for name, model in wanted.items()
    ]
    return Comparison.ask(dataset, candidates, seed, metric), view, tuple(wanted)


def _in_percent(table: pd.DataFrame, names: tuple[str, ...], percent: Any) -> dict[str, bool]:
    """What `percent` says of each column. True spares those from 0 to 1, unless no column goes higher."""
    if percent is None:
        return {}
    if not isinstance(percent, bool | np.bool_):
        return dict.fromkeys(names, False) | {column_of(table, name): True for name in several(percent)}
    highest = {name: pd.to_numeric(table[name], errors="coerce").max() for name in names if name in table}
    above_one = [name for name, value in highest.items() if value > 1]
    return dict.fromkeys(above_one or names, bool(percent))


def score(
    frame: Any,
    truth: Any,
    predictions: Any,
    metric: str | None = None,
    positive: Any = None,
    group: Any = None,
    threshold: float | Mapping[Any, float] | None = None,
    *,
    percent: Any = None,
    task: str | None = None,
    group_by_prefix: bool = False,
    accept: str | Iterable[str] = (),
    level: float = 0.95,
    seed: int = 0,
) -> ScoreResult:
    """Judge columns of predictions that were made elsewhere, with intervals and paired tests. See docs/reference.md."""
    roles = {"target": truth, "group": group}
    if has_a_value_for_each_row(predictions, frame):
        roles["predictions"] = predictions
    arguments = Arguments.of(frame, roles)
    table = arguments.source.table.frame
    target = look_up({name: name for name in table.columns}, arguments.roles["target"], "column")
    names = tuple(
        dict.fromkeys(column_of(table, name) for name in several(arguments.roles.get("predictions", predictions)))
    )
    if task is None and metric is not None:
        task = metric_named(metric).task
    spec = Spec(target, task, positive, names, arguments.roles["group"], group_by_prefix, accept=tuple(several(accept)))
    spec = replace(spec, task=task or guess_task_of_predictions(table, target, names))
    require_classes(spec.task, target, positive)
    if isinstance(threshold, Mapping):
        threshold = {column_of(table, name): value for name, value in threshold.items()}
    read = PredictionTable.of(arguments.source, spec, _in_percent(table, names, percent))
    return ScoreResult.of(read, View(metric, level), threshold, seed)


def inspect_table(table: Table, target: str | None = None, **options: Any) -> dict[str, Any]:
    """How a file was read and, given a target, what could make its scores lie."""
    _require_known(options, inspect_table)
    dataset = None if target is None else dataset_of(table, target, [None], None, options)
    problem = dataset.problem if dataset else None
    return {
        "rows": len(table.frame),
        "columns": describe_columns(table.frame, problem, table.kinds),
        "task": problem.task if problem else None,
        "reading": table.reading.summary(),
        "notices": [notice.to_dict() for notice in (dataset.notices if dataset else table.notices)],
    }
