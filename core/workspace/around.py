"""Build a workspace around one result of the library, with the controls set as they would have been to get it."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset, Source
from ..data.problem import Problem
from ..data.spec import Spec
from ..data.table import Conversion, Reading, Table, kind_of
from ..experiments.compare.leaderboard import Leaderboard
from ..experiments.evaluate.assessment import Assessment
from ..experiments.experiment_result import ExperimentResult
from ..experiments.follow_ups.curves import ErrorAnalysis, ValidationCurve
from ..experiments.follow_ups.final_test import FinalTest
from ..experiments.follow_ups.importance import Importance
from ..experiments.result import Result, Status
from ..experiments.score.scoring import Scoring
from ..experiments.tune.search import Search
from ..experiments.tune.tuned import TunedCandidate, searches_behind
from ..experiments.tune.tuning import Tuning
from ..inference.methods import CV
from ..inference.scorer import View
from ..inference.thresholds import Rule
from ..learning.models import BASELINE
from ..notices import InputError
from ..predictions.columns import Column
from ..predictions.forms import has_percent_sign
from .actions import changed, record
from .choices import Choices, Pick
from .history import History
from .open_table import OpenTable, ScoredColumns
from .roles import Roles
from .value import Workspace

Changes = dict[tuple[str, ...], Any]


def _as_file(source: Source) -> Source:
    """Turn a DataFrame, which came from no file, into a Parquet file that a script can read. Leave a file as it is."""
    if source.table.reading.format != "frame":
        return source
    frame = source.table.frame
    content = pd.DataFrame.to_parquet(frame, index=False)
    reading = Reading(
        "parquet",
        width=frame.shape[1],
        kept_columns=list(range(frame.shape[1])),
        conversions={name: Conversion(kind_of(column)) for name, column in frame.items()},
        orders=source.table.reading.orders,
        assumed=[Source.FROM_FRAME],
        notices=[replace(notice, remedy=None) for notice in source.table.notices],  # the cells as written are gone
    )
    table = Table(frame, f"{source.table.name}.parquet", hashlib.sha256(content).hexdigest(), reading)
    return Source(table, upload=content)


def _roles(spec: Spec, frame: pd.DataFrame) -> Roles:
    """Return the roles that give this very spec, with its features in their order."""
    chosen = {name: value for name, value in vars(spec).items() if name != "features" and value is not None}
    roles = Roles(spec.target).with_changes(spec.target, chosen)
    if roles.spec(frame).features == spec.features:
        return roles
    features = spec.features or ()
    return replace(roles, taken_in=features, left_out=tuple(frame.columns.difference(features)))


def _choices(changes: Changes) -> Choices:
    choices = Choices()
    for path, value in changes.items():
        with suppress(InputError):  # a program may set what no control can; the page then calls the result stale
            choices = changed(choices, path, value)
    return choices


def _of_evaluation(assessment: Assessment) -> Changes:
    experiment = assessment.evaluation.experiment
    task = experiment.problem.task
    recipe = experiment.recipes[0]
    methods = experiment.design.methods
    return {
        (task, "model"): Pick(recipe.name),
        **{(task, "params", recipe.name, name): value for name, value in recipe.plain_params.items()},
        ("methods",): None if methods == (CV,) else tuple(name for name in methods if name != CV),
        ("splits",): experiment.design.settings,
        ("holdout_interval",): assessment.view.holdout_interval,
        ("kfold_interval",): assessment.view.kfold_interval,
    }


def _of_search(search: Search) -> Changes:
    task = search.rows.task
    model = search.recipe.name
    tunable = [each for each in search.space if each.name in search.recipe.model.tunable(task) and each.is_plain]
    return {
        (task, "searched_model"): model,
        (task, "searched", model): tuple(each.name for each in tunable),
        **{(task, "ranges", model, each.name): each for each in tunable},
        ("search",): search.settings,
    }


def _without_features(dataset: Dataset) -> Dataset:
    """Return only the target of another result's rows. A look at them counts, but their table is not for this file."""
    problem = dataset.problem
    spec = Spec(problem.spec.target, problem.task, positive=problem.spec.positive, features=())
    nothing = np.empty((len(problem), 0))
    bare = Problem(spec, problem.rows, problem.y, problem.classes, (), nothing, {}, nothing.astype(np.int32))
    return Dataset.without_table(bare, "an earlier table")


def _searches_and_origins(result: ExperimentResult[Any]) -> list[Result]:
    """Return the results that this one rests on, each after those that it rests on itself."""
    experiment = result.experiment
    found: list[Result] = []
    for earlier in (experiment.origin, *searches_behind(experiment.candidates)):
        if isinstance(earlier, ExperimentResult):
            found += [*_searches_and_origins(earlier), earlier]
    return list(dict.fromkeys(found))


def _with_result(workspace: Workspace, result: Result) -> Workspace:
    """Add a result. One that came from a file keeps its number, by which others refer to it."""
    history = workspace.history
    started = history.started.get(result.kind, 0)
    number = result.number or started + 1
    history = replace(history, started={**history.started, result.kind: max(number, started)})
    return record(replace(workspace, history=history), replace(result, number=number))


def _with_follow_ups(workspace: Workspace, original: Result, history: History, looks: Sequence[FinalTest]) -> Workspace:
    """Add the follow-ups of the workspace's last result, of which `original` is the library's form, and the looks."""
    saved = workspace.history.results[-1]
    assert isinstance(saved, ExperimentResult) and isinstance(original, ExperimentResult)
    dataset = saved.experiment.dataset
    follow_ups: list[ExperimentResult[Any]] = [
        *history.of(Importance),
        *history.of(ErrorAnalysis),
        *history.of(ValidationCurve),
    ]
    for each in follow_ups:
        if each.experiment.origin is original:
            # A search's follow-ups are about its winner, which must point to the search as it is saved.
            candidates = (TunedCandidate.of(saved),) if isinstance(saved, Search) else each.experiment.candidates
            experiment = replace(each.experiment, dataset=dataset, candidates=candidates, origin=saved)
            workspace = _with_result(workspace, replace(each, experiment=experiment, number=0))
    for look in map(FinalTest.on_its_own, looks):
        theirs = look.experiment.dataset
        is_ours = (
            theirs.is_same_as(original.experiment.dataset) and theirs.problem.fingerprint == dataset.problem.fingerprint
        )
        experiment = replace(look.experiment, dataset=dataset if is_ours else _without_features(theirs))
        workspace = _with_result(workspace, replace(look, experiment=experiment, number=0))
    return workspace


def _around_result(result: ExperimentResult[Any], view: View, changes: Changes) -> Workspace:
    experiment = result.experiment
    dataset = replace(experiment.dataset, source=_as_file(experiment.dataset.source))
    table = OpenTable(dataset.source, _roles(dataset.posed.spec, dataset.table.frame))
    design = experiment.design
    if second := getattr(design, "second", None):
        table = replace(table, second=_as_file(second.dataset.source))
        design = replace(design, second=replace(second, dataset=replace(second.dataset, source=table.second)))
    with_a_switch = [recipe for recipe in experiment.recipes if recipe.preprocessing_is_optional]
    changes |= {
        ("seed",): int(experiment.seed),
        ("level",): view.level,
        (dataset.problem.task, "metric"): str(experiment.metric_or_own(view.metric).name),
        ("preprocessed",): tuple(recipe.name for recipe in with_a_switch if not recipe.takes_raw_columns),
        ("balanced",): any(recipe.is_balanced and recipe.can_be_balanced for recipe in experiment.recipes),
    }
    status = result.status if result.number else Status.COMPLETE
    result = replace(result, experiment=replace(experiment, dataset=dataset, design=design), status=status)
    return reduce(_with_result, [*_searches_and_origins(result), result], Workspace((table,), _choices(changes)))


def _as_typed(column: Column, source: Source) -> float:
    """Return a column's threshold as a user would have typed it into its field."""
    assert column.threshold is not None
    if column.form.in_percent and not has_percent_sign(source.table.reading, column.name):
        return round(100 * column.threshold, 12)
    return column.threshold


def _around_scoring(scoring: Scoring) -> Workspace:
    source = _as_file(scoring.dataset.source)
    spec = scoring.scorer.problem.spec
    scored = ScoredColumns(
        spec.features or (),
        scoring.scorer.metric.name,
        thresholds={each.name: _as_typed(each, source) for each in scoring.columns if each.threshold is not None},
        # A table in memory forgets its % signs as it becomes a file.
        percent={column.name: column.form.in_percent for column in scoring.columns if column.form.is_graded},
        class_columns=scoring.predictions.class_columns,
    )
    table = OpenTable(source, _roles(spec, source.table.frame), scored=scored)
    return Workspace((table,), Choices(seed=int(scoring.seed), level=scoring.scorer.view.level))


def _parts_of(reading: object) -> tuple[ExperimentResult[Any], View, Changes]:
    """Return what was run, how it is read, and the controls that would ask for it."""
    if isinstance(reading, Assessment):
        return reading.evaluation, reading.view, _of_evaluation(reading)
    if isinstance(reading, Tuning):
        return reading.search, View(level=reading.level), _of_search(reading.search)
    assert isinstance(reading, Leaderboard)
    experiment = reading.comparison.experiment
    rivals = tuple(Pick(recipe.name) for recipe in experiment.recipes if recipe.name != BASELINE)
    return reading.comparison, reading.view, {(experiment.problem.task, "rivals"): rivals}


def workspace_around(
    reading: object,
    history: History | None = None,
    looks: Sequence[FinalTest] = (),
    rules: dict[str, Rule] | None = None,
) -> Workspace:
    """Return a workspace that holds `reading`, which is what `evaluate`, `tune`, `compare` or `score` returned.

    It also gets the reading's follow-ups from `history`, the `looks` at its test set and the `rules` for thresholds.
    """
    if isinstance(reading, Scoring):
        workspace = _around_scoring(reading)
    else:
        result, view, changes = _parts_of(reading)
        workspace = _with_follow_ups(_around_result(result, view, changes), result, history or History(), looks)
    return workspace.using(replace(workspace.table, rules=rules or {}))
