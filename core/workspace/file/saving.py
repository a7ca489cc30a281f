"""Turn a workspace into its file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...data.dataset import Dataset, Source
from ...experiments.compare.comparison import Comparison
from ...experiments.compare.leaderboard import leaderboard_of
from ...experiments.evaluate.assessment import assess
from ...experiments.evaluate.evaluation import Evaluation
from ...experiments.experiment import Candidate
from ...experiments.experiment_result import ExperimentResult
from ...experiments.follow_ups.curves import ErrorAnalysis, ValidationCurve
from ...experiments.follow_ups.final_test import FinalTest
from ...experiments.follow_ups.importance import Importance
from ...experiments.result import Result
from ...experiments.tune.honest import honest_estimates
from ...experiments.tune.search import Search
from ...experiments.tune.tuned import TunedCandidate
from ...inference.estimate import Estimate, plain_number
from ...inference.methods import RECOMMENDED
from ...inference.scorer import View
from ...learning.hyperparameters import as_value
from ...learning.own import OwnRecipe
from ...predictions.metrics import metric_named
from ...predictions.run import Run
from ...resampling.own_splits import OwnSplits
from ...search.space import Space
from ...studies.result import StudyResult
from ...version import describe_versions, versions
from ..value import Workspace
from . import schema
from .archive import write_archive


def _estimates(result: Result, level: float) -> dict[str, Estimate]:
    """Return the estimates that a result leads with, by name, on the metric that it was run for."""
    view = View(level=level)
    match result:
        case Evaluation():
            assessment = assess(result, view)
            recommended = {RECOMMENDED: assessment.recommended} if assessment.recommended else {}
            return recommended | {estimate.method: estimate for estimate in assessment.with_external}
        case Search():
            honest = {estimate.method: estimate for estimate in honest_estimates(result, level)}
            return honest | {"best": Estimate(result.ranked[0].score)}
        case Comparison():
            return {f"model {entry.position + 1}": entry.estimate for entry in leaderboard_of(result, view).entries}
        case FinalTest():
            return {f"model {number}": estimate for number, estimate in enumerate(result.estimates(view), 1)}
    return {}


def shown_figures(result: Result, level: float) -> dict[str, tuple[float | None, float | None, float | None]]:
    """Return the score, low end and high end of each estimate that a result leads with."""
    if not (isinstance(result, ExperimentResult) and result.has_numbers):
        return {}
    if not metric_named(result.experiment.metric).is_stored:  # nobody who opens the file could work them out again
        return {}
    figures = {}
    for name, estimate in _estimates(result, level).items():
        low, high = (estimate.interval.low, estimate.interval.high) if estimate.interval else (None, None)
        figures[name] = (plain_number(estimate.score), plain_number(low), plain_number(high))
    return figures


def stored_run(run: Run) -> schema.StoredRun:
    """Return the record of a run, with its blocks laid end to end."""
    blocks = run.blocks
    scores = [block.scores for block in blocks if block.scores is not None]
    trained_on = dict.fromkeys(name for block in blocks for name in block.training)
    tested_on = dict.fromkeys(name for block in blocks for name in block.tested)
    return schema.StoredRun(
        batches=[len(block.sizes) for block in blocks],
        sizes=schema.Pieces([block.sizes for block in blocks]),
        rows=schema.Pieces([block.rows for block in blocks]),
        predicted=schema.Pieces([block.predicted for block in blocks]),
        scores=schema.Pieces(scores) if scores else None,
        training={name: run.training_scores(metric_named(name)) for name in trained_on},
        tested={name: run.kept_scores(metric_named(name)) for name in tested_on},
        errors=run.errors,
        unconverged=run.unconverged,
        seconds=run.seconds,
        margins=run.margins,
    )


def _stored_model(candidate: Candidate) -> schema.StoredModel:
    recipe = candidate.recipe
    stored = schema.StoredModel(recipe.name, recipe.plain_params, recipe.seed, title=candidate.title)
    if isinstance(candidate, TunedCandidate):
        stored = replace(stored, search=candidate.search.number, trial=candidate.trial)
    if isinstance(recipe, OwnRecipe):
        return replace(stored, own=recipe.description, preprocess=recipe.preprocess)
    return stored


def _stored_splits(own: OwnSplits) -> schema.StoredSplits:
    parts = [*own.trains, *own.tests]
    return schema.StoredSplits(own.maker, own.rows, schema.Pieces(parts), [*map(len, parts)])


def _stored_space(space: Space) -> Space:
    """Return a space as a file can hold it. A program may search over objects, which are kept as descriptions."""
    return tuple(replace(each, choices=tuple(map(as_value, each.choices))) for each in space)


class _Packer:
    """A packer fills a stored workspace, in which each table, dataset and run stands once however often it is used."""

    def __init__(self, level: float | None) -> None:
        self.stored = schema.StoredWorkspace()
        self._level = level  # of the figures to store; None stores none
        self._tables: dict[Source, int] = {}
        self._datasets: dict[tuple[object, ...], int] = {}
        self._runs: dict[Run, schema.StoredRun] = {}

    def table(self, source: Source) -> int:
        if source not in self._tables:
            self._tables[source] = len(self.stored.tables)
            table = source.table
            self.stored.tables.append(
                schema.StoredTable(
                    table.name, table.sha256, source.sample, source.upload, table.frame, source.options, table.reading
                )
            )
        return self._tables[source]

    def _dataset(self, dataset: Dataset) -> int:
        problem = dataset.problem
        asked = self._dataset(Dataset(dataset.source, dataset.asked)) if dataset.asked else None
        key = (dataset.source, problem.fingerprint, repr(problem.doubts), asked, problem.predates_doubts)
        if key not in self._datasets:
            self._datasets[key] = len(self.stored.datasets)
            self.stored.datasets.append(
                schema.StoredDataset(
                    table=self.table(dataset.source),
                    spec=problem.spec,
                    rows=problem.rows,
                    y=problem.y,
                    classes=problem.classes,
                    numeric_names=problem.numeric_names,
                    numeric=problem.numeric,
                    levels=problem.levels,
                    codes=problem.codes,
                    groups=problem.groups,
                    time=problem.time,
                    weights=problem.weights,
                    given_names=problem.given_names,
                    given_forms=problem.given_forms,
                    orders=problem.orders,
                    assumes_positive=problem.assumes_positive,
                    doubts=problem.doubts,
                    asked=asked,
                    predates_doubts=problem.predates_doubts,
                )
            )
        return self._datasets[key]

    def _run(self, run: Run) -> schema.StoredRun:
        if run not in self._runs:
            self._runs[run] = stored_run(run)
        return self._runs[run]

    def _common(self, result: Result) -> dict[str, Any]:
        common: dict[str, Any] = {
            "number": result.number,
            "status": result.status.value,
            "error": result.error,
            "computed_with": result.computed_with or describe_versions(versions()),
            "shown": shown_figures(result, self._level) if self._level else {},
        }
        if isinstance(result, ExperimentResult):
            experiment = result.experiment
            sealed, origin = experiment.sealed, experiment.origin
            common["experiment"] = schema.StoredExperiment(
                dataset=self._dataset(experiment.dataset),
                models=[_stored_model(candidate) for candidate in experiment.candidates],
                seed=experiment.seed,
                metric=experiment.metric,
                test_set=schema.StoredTestSet(sealed.seed, *sealed.split, sealed.share) if sealed else None,
                origin=(origin.kind, origin.number) if origin else None,
                own_splits=_stored_splits(experiment.own_splits) if experiment.own_splits else None,
            )
        return common

    def _search(self, search: Search) -> schema.StoredSearch:
        design = search.experiment.design
        trials = [
            schema.StoredTrial(
                trial.number,
                {name: as_value(value) for name, value in trial.params.items()},
                trial.score,
                trial.error,
                self._run(trial.run) if trial.run else None,
            )
            for trial in filter(None, [search.default, *search.trials])
        ]
        return schema.StoredSearch(
            space=_stored_space(design.space),
            settings=design.settings,
            listed=tuple(map(_stored_space, design.listed)),
            informed=design.informed,
            nested=design.nested,
            trials=trials,
            boxes=tuple(map(_stored_space, search.boxes)),
            outer=self._run(search.outer) if search.outer else None,
            outer_default=self._run(search.outer_default) if search.outer_default else None,
            **self._common(search),
        )

    def _evaluation(self, evaluation: Evaluation) -> schema.StoredEvaluation:
        design = evaluation.experiment.design
        return schema.StoredEvaluation(
            methods=design.methods,
            recommended=design.recommended,
            left_off=design.left_off,
            settings=design.settings,
            every_metric=design.every_metric,
            runs={key: self._run(run) for key, run in evaluation.runs.items()},
            second=self._dataset(design.second.dataset) if design.second else None,
            second_notices=design.second.notices if design.second else (),
            **self._common(evaluation),
        )

    def _comparison(self, comparison: Comparison) -> schema.StoredComparison:
        experiment = comparison.experiment
        runs = {position: self._run(run) for position, run in comparison.runs.items()}
        return schema.StoredComparison(
            k=experiment.design.k,
            repeats=experiment.design.repeats,
            pooled=experiment.design.pooled,
            corrected_t=experiment.design.corrected_t,
            last_known=experiment.design.last_known,
            runs=[runs.get(position) for position in range(len(experiment.candidates))],
            **self._common(comparison),
        )

    def add_results(self, workspace: Workspace) -> None:
        stored, history = self.stored, workspace.history
        stored.searches = [self._search(each) for each in history.of(Search)]
        stored.comparisons = [self._evaluation(each) for each in history.of(Evaluation)]
        stored.model_comparisons = [self._comparison(each) for each in history.of(Comparison)]
        stored.final_tests = [
            schema.StoredFinalTest(runs=[*map(self._run, each.runs)], guarded=each.guarded, **self._common(each))
            for each in history.of(FinalTest)
        ]
        stored.validation_curves = [
            schema.StoredValidationCurve(name=each.experiment.design.name, curve=each.curve, **self._common(each))
            for each in history.of(ValidationCurve)
        ]
        stored.error_analyses = [
            schema.StoredErrorAnalysis(curve=each.curve, decomposition=each.decomposition, **self._common(each))
            for each in history.of(ErrorAnalysis)
        ]
        stored.importances = [
            schema.StoredImportance(losses=each.losses, **self._common(each)) for each in history.of(Importance)
        ]
        stored.studies = [
            schema.StoredStudy(each.design, each.findings, **self._common(each)) for each in history.of(StudyResult)
        ]


def packed(workspace: Workspace, with_figures: bool = True) -> schema.StoredWorkspace:
    """Return the records of a workspace. Its figures are only for checking, and take long to work out."""
    packer = _Packer(workspace.choices.level if with_figures else None)
    stored = packer.stored
    stored.open_tables = [
        schema.StoredOpenTable(
            packer.table(table.source),
            table.roles,
            table.factors,
            table.report_rows,
            packer.table(table.second) if table.second else None,
            table.scored,
            table.rules,
        )
        for table in workspace.tables
    ]
    stored.choices = workspace.choices
    stored.card = workspace.card
    stored.card_file = workspace.card_file
    stored.started = workspace.history.started
    stored.picked = workspace.history.picked
    packer.add_results(workspace)
    return stored


def save_workspace(workspace: Workspace) -> Iterator[bytes]:
    """Return the bytes of a workspace's file, in pieces."""
    return write_archive(packed(workspace))
