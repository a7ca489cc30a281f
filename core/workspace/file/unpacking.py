"""Turn stored records into a workspace. Each array is checked as it is put to use."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ...data.columns.arrays import group_order
from ...data.dataset import Dataset, Source
from ...data.doubt import CODES
from ...data.problem import Problem, as_given
from ...data.reading.compressed import PACKING_MODULES
from ...data.samples import SAMPLES
from ...data.second_table.rows import SecondTable
from ...data.spec import CLASSIFICATION
from ...data.table import Table
from ...experiments.compare.comparison import Comparison, FoldsDesign
from ...experiments.evaluate.evaluation import Evaluation, EvaluationDesign
from ...experiments.evaluate.external import EXTERNAL
from ...experiments.experiment import Candidate, Experiment, NoDesign, OtherDesign
from ...experiments.follow_ups.curves import AlongDesign, ErrorAnalysis, ValidationCurve
from ...experiments.follow_ups.final_test import FinalTest
from ...experiments.follow_ups.importance import Importance
from ...experiments.result import Result, Status
from ...experiments.sealing import SealedRows
from ...experiments.tune.design import SearchDesign
from ...experiments.tune.search import Search, Trial
from ...experiments.tune.tuned import TunedCandidate
from ...inference.curves import Curve
from ...inference.methods import ALL_METHODS, CV
from ...inference.recommended import RECOMMENDABLE
from ...learning import anatomy
from ...learning.models import models_for
from ...learning.named import reattached
from ...learning.own import PREFIX, OwnRecipe
from ...learning.recipe import Recipe
from ...predictions.metrics import LABELS, METRICS, PROBABILITIES, metric_named, stored_name_for
from ...predictions.run import Block, Run
from ...resampling.order import order_of
from ...resampling.own_splits import OwnSplits
from ...resampling.plan import Split
from ...studies.designs import DESIGNS
from ...studies.result import StudyResult
from ...version import describe_versions, versions
from ..history import History
from ..open_table import OpenTable
from ..value import Workspace
from . import schema
from .old_logistic import stored_recipe
from .values import require

Item = TypeVar("Item")


def _at(items: Sequence[Item], position: int) -> Item:
    require(0 <= position < len(items))
    return items[position]


def _require_positions(array: np.ndarray, below: float, length: int | None = None) -> None:
    require(array.ndim == 1 and array.dtype.kind == "i" and length in (None, len(array)))
    require(((array >= 0) & (array < below)).all())


def _source(stored: schema.StoredTable) -> Source:
    table = Table(stored.frame, stored.name, stored.sha256, stored.reading)
    require(list(stored.frame) == list(table.kinds) and len(stored.reading.kept_columns) == stored.frame.shape[1])
    # A script names these as code.
    require(set(stored.reading.packing) <= PACKING_MODULES)
    require(stored.sample is None or stored.sample in SAMPLES)
    return Source(table, stored.options, stored.upload, stored.sample)


def problem_of(stored: schema.StoredDataset) -> Problem:
    """Build the problem of a stored dataset, and refuse arrays that do not fit each other."""
    rows = len(stored.y)
    spec = stored.spec
    _require_positions(stored.rows, np.inf, rows)
    require(stored.y.ndim == 1 and (spec.task == CLASSIFICATION) == bool(stored.classes))
    if stored.classes:
        _require_positions(stored.y, len(stored.classes))
    require(all(doubt.code in CODES for doubt in stored.doubts))
    require(spec.positive in (None, *stored.classes))
    require(sorted(spec.features or ()) == sorted([*stored.numeric_names, *stored.levels]))
    require(stored.orders.keys() <= stored.levels.keys())
    require(stored.numeric.shape == (rows, len(stored.numeric_names)))
    require(stored.codes.shape == (rows, len(stored.levels)))
    for codes, levels in zip(stored.codes.T, stored.levels.values()):
        _require_positions(codes, len(levels) + 1)
    for array in (stored.groups, stored.time):
        if array is not None:
            _require_positions(array, np.inf, rows)
    require((stored.weights is None) == (spec.weight is None))
    if (weights := stored.weights) is not None:
        require(weights.shape == (rows,) and bool(np.isfinite(weights).all() and weights.min() >= 0 and weights.any()))
    return Problem(
        spec=spec,
        rows=stored.rows,
        y=stored.y,
        classes=stored.classes,
        numeric_names=stored.numeric_names,
        numeric=stored.numeric,
        levels=stored.levels,
        codes=stored.codes,
        groups=stored.groups,
        time=stored.time,
        weights=stored.weights,
        given_names=stored.given_names,
        given_forms=stored.given_forms,
        orders=stored.orders,
        assumes_positive=stored.assumes_positive,
        doubts=stored.doubts,
        predates_doubts=stored.predates_doubts,
    )


def _run(stored: schema.StoredRun, problem: Problem) -> Run:
    sizes, rows, predicted = stored.sizes.whole, stored.rows.whole, stored.predicted.whole
    scores = stored.scores.whole if stored.scores else None
    _require_positions(sizes, len(problem) + 1, sum(stored.batches))
    _require_positions(rows, len(problem), 0 if stored.tested else int(sizes.sum()))
    require(predicted.shape == rows.shape and stored.batches and min(stored.batches) > 0)
    if problem.classes:
        _require_positions(predicted, len(problem.classes))
        require(scores is not None and scores.shape == (len(rows), len(problem.classes)))
    require(all(each.shape == sizes.shape for each in [*stored.training.values(), *stored.tested.values()]))

    margins = stored.margins
    require(margins is None or (margins.shape == rows.shape and len(problem.classes) == 2))

    blocks = []
    first_split = first_row = 0
    for count in stored.batches:
        splits = slice(first_split, first_split + count)
        tested = slice(first_row, first_row + int(sizes[splits].sum()))
        blocks.append(
            Block(
                sizes=sizes[splits],
                rows=rows[tested],
                predicted=predicted[tested],
                scores=None if scores is None else scores[tested],
                training={name: each[splits] for name, each in stored.training.items()},
                tested={name: each[splits] for name, each in stored.tested.items()},
                margins=None if margins is None else margins[tested],
            )
        )
        first_split, first_row = splits.stop, tested.stop
    # Only the totals are ever read, so the first block may carry them.
    blocks[0] = replace(blocks[0], errors=tuple(stored.errors), unconverged=stored.unconverged, seconds=stored.seconds)
    return Run(tuple(blocks))


def _own_splits(stored: schema.StoredSplits, dataset: Dataset) -> OwnSplits:
    positions, count = stored.positions.whole, len(stored.sizes) // 2
    _require_positions(stored.rows, len(dataset.table.frame))
    _require_positions(positions, len(dataset.table.frame), sum(stored.sizes))
    require(count and len(stored.sizes) == 2 * count and min(stored.sizes) >= 0)
    require(np.isin(np.r_[positions, dataset.problem.rows], stored.rows).all())
    require(not stored.maker or stored.maker.isidentifier())
    parts = tuple(np.split(positions, np.cumsum(stored.sizes)[:-1]))
    own = OwnSplits(stored.maker, stored.rows, parts[:count], parts[count:])
    require(not any(np.isin(test, train).any() for train, test in zip(own.trains, own.tests)))
    require(not own.leak(dataset.problem))
    return own


def _with_given(problem: Problem, source: Source) -> Problem:
    """Give a problem back the table's own columns, which an own estimator is fitted on."""
    frame, target = source.table.frame, problem.spec.target
    if not (problem.given_names and len(frame) and {target, *problem.given_names} <= set(frame)):
        return problem
    is_sound = problem.spec.group in frame and problem.rows.max() < len(frame)
    order = group_order(frame.iloc[problem.rows], problem.spec) if is_sound else None
    return replace(problem, given=as_given(frame, target, problem.given_names), group_order=order)


def _recipe(stored: schema.StoredModel, dataset: Dataset, searched: Sequence[str]) -> Recipe:
    task = dataset.problem.task
    if (own := stored.own) is None:
        require(stored.model in models_for(task))
        return stored_recipe(stored, task, searched)
    require(stored.model == PREFIX + own.name and task in own.tasks and LABELS <= own.gives <= PROBABILITIES)
    require(all(map(anatomy.is_known, own.tunable)))
    recipe = OwnRecipe(stored.model, stored.params, stored.seed, description=own, preprocess=stored.preprocess)
    # A program's DataFrame was saved as Foldwise had typed it, and not as the estimator got it.
    has_its_columns = dataset.problem.given is not None and Source.FROM_FRAME not in dataset.table.reading.assumed
    return reattached(recipe, searched, has_its_columns)


def _curve(curve: Curve | None, own_metric: str) -> Curve | None:
    if curve:
        require(curve.metric in (*METRICS, own_metric))
        require({curve.training.shape, curve.held_out.shape, curve.errors.shape} == {(len(curve.values),)})
    return curve


def _common(stored: schema.StoredResult) -> dict[str, Any]:
    require(stored.status in set(Status) - {Status.UNFINISHED})
    is_from_here = stored.computed_with == describe_versions(versions())
    return {
        "number": stored.number,
        "status": Status(stored.status),
        "error": stored.error,
        "computed_with": "" if is_from_here else stored.computed_with,
    }


def _study(stored: schema.StoredStudy) -> StudyResult:
    require(stored.design in DESIGNS)
    if findings := stored.findings:
        require(findings.metric_name in METRICS and findings.design == stored.design)
        require(all(record.readings.shape == (len(record.truths), 4) for record in findings.records))
    return StudyResult(stored.design, findings, **_common(stored))


class _Unpacker:
    """An unpacker builds results from records. Those that others rest on must be added first."""

    def __init__(self, stored: schema.StoredWorkspace) -> None:
        self.sources = [_source(table) for table in stored.tables]
        self.results: dict[tuple[str, int], Result] = {}
        self._datasets: list[Dataset] = []
        for each in stored.datasets:
            asked = None if each.asked is None else _at(self._datasets, each.asked).problem
            source = _at(self.sources, each.table)
            self._datasets.append(Dataset(source, _with_given(problem_of(each), source), asked))
        self._test_sets: dict[tuple[int, int, bytes], SealedRows] = {}
        for dataset in self._datasets:
            require(not dataset.has_table or dataset.problem.rows.max() < len(dataset.table.frame))

    def add(self, result: Result) -> None:
        require((result.kind, result.number) not in self.results)
        self.results[result.kind, result.number] = result

    def _earlier(self, kind: str, number: int) -> Any:
        require((kind, number) in self.results)
        return self.results[kind, number]

    def _candidate(self, stored: schema.StoredModel, dataset: Dataset, searched: Sequence[str]) -> Candidate:
        if not stored.search:
            return Candidate(_recipe(stored, dataset, searched), stored.title)
        search = self._earlier(Search.kind, stored.search)
        require(any(trial.number == stored.trial for trial in search.scored))
        return TunedCandidate(_recipe(stored, dataset, searched), stored.title, search=search, trial=stored.trial)

    def _sealed(self, dataset: int, stored: schema.StoredTestSet) -> SealedRows:
        problem = self._datasets[dataset].problem
        _require_positions(stored.train, len(problem))
        _require_positions(stored.test, len(problem))
        require(0 < stored.share < 1)
        key = (dataset, stored.seed, stored.test.tobytes())
        if key not in self._test_sets:
            self._test_sets[key] = SealedRows.of(problem, stored.seed, Split(stored.train, stored.test), stored.share)
        return self._test_sets[key]

    def _experiment(
        self, stored: schema.StoredExperiment, design: OtherDesign, searched: Sequence[str] = ()
    ) -> Experiment[OtherDesign]:
        dataset = _at(self._datasets, stored.dataset)
        require(stored.models)
        experiment = Experiment(
            dataset=dataset,
            candidates=tuple(self._candidate(model, dataset, searched) for model in stored.models),
            design=design,
            seed=stored.seed,
            metric=stored_name_for(stored.metric, dataset.problem),
            sealed=self._sealed(stored.dataset, stored.test_set) if stored.test_set else None,
            origin=self._earlier(*stored.origin) if stored.origin else None,
            own_splits=_own_splits(stored.own_splits, dataset) if stored.own_splits else None,
        )
        metric = metric_named(experiment.metric)
        gives = min(recipe.gives(dataset.problem.task) for recipe in experiment.recipes)
        require(metric.task == dataset.problem.task and metric.needs <= gives)
        if metric.is_stored or isinstance(design, SearchDesign):
            return experiment
        # The file holds no scorer, but its predictions can be read on any other metric.
        return replace(experiment, metric=experiment.metrics[0])

    def search(self, stored: schema.StoredSearch) -> Search:
        design = SearchDesign(stored.space, stored.settings, stored.informed, stored.nested, stored.listed)
        searched = [dimension.name for dimension in stored.space]
        experiment = self._experiment(stored.experiment, design, searched)
        trials = {}
        for each in stored.trials:
            require(each.error or each.run)
            require(each.number == 0 or list(each.params) in ([part.name for part in space] for space in design.spaces))
            run = _run(each.run, experiment.rows) if each.run else None
            trials[each.number] = Trial(each.number, each.params, each.score, each.error, run)
        default = trials.pop(0, None)
        outer = _run(stored.outer, experiment.rows) if stored.outer else None
        outer_default = _run(stored.outer_default, experiment.rows) if stored.outer_default else None
        found = tuple(trials.values())
        return Search(experiment, default, found, stored.boxes, outer, outer_default, **_common(stored))

    def evaluation(self, stored: schema.StoredEvaluation) -> Evaluation:
        require(
            {*stored.methods, *stored.left_off} <= ALL_METHODS.keys() and stored.recommended in (None, *RECOMMENDABLE)
        )
        second = (
            None if stored.second is None else SecondTable(_at(self._datasets, stored.second), stored.second_notices)
        )
        design = EvaluationDesign(
            stored.methods, stored.settings, stored.recommended, stored.left_off, stored.every_metric, second
        )
        experiment = self._experiment(stored.experiment, design)
        require(experiment.own_splits or CV not in (*stored.methods, stored.recommended))
        require(second.problem.classes == experiment.problem.classes if second else EXTERNAL not in stored.runs)
        runs = {
            key: _run(run, second.problem if second and key == EXTERNAL else experiment.rows)
            for key, run in stored.runs.items()
        }
        return Evaluation(experiment, runs, **_common(stored))

    def comparison(self, stored: schema.StoredComparison) -> Comparison:
        design = FoldsDesign(stored.k, stored.repeats, stored.pooled, stored.corrected_t, stored.last_known)
        experiment = self._experiment(stored.experiment, design)
        require(design.corrected_t or (design.repeats > 1 and order_of(experiment.rows).is_exchangeable))
        require(len(stored.runs) == len(experiment.candidates))
        runs = {position: _run(run, experiment.rows) for position, run in enumerate(stored.runs) if run}
        return Comparison(experiment, runs, **_common(stored))

    def final_test(self, stored: schema.StoredFinalTest) -> FinalTest:
        experiment = self._experiment(stored.experiment, NoDesign())
        require(len(stored.runs) in (0, len(experiment.candidates)) and experiment.sealed)
        runs = tuple(_run(run, experiment.problem) for run in stored.runs)
        return FinalTest(experiment, runs, stored.guarded, **_common(stored))

    def validation_curve(self, stored: schema.StoredValidationCurve) -> ValidationCurve:
        experiment = self._experiment(stored.experiment, AlongDesign(stored.name))
        return ValidationCurve(experiment, _curve(stored.curve, stored.experiment.metric), **_common(stored))

    def error_analysis(self, stored: schema.StoredErrorAnalysis) -> ErrorAnalysis:
        experiment = self._experiment(stored.experiment, NoDesign())
        return ErrorAnalysis(
            experiment, _curve(stored.curve, stored.experiment.metric), stored.decomposition, **_common(stored)
        )

    def importance(self, stored: schema.StoredImportance) -> Importance:
        result = Importance(self._experiment(stored.experiment, NoDesign()), stored.losses, **_common(stored))
        require(all(each.ndim == 2 and len(each) == len(result.columns) for each in stored.losses.values()))
        return result


def unpack(stored: schema.StoredWorkspace) -> tuple[Workspace, dict[Result, schema.StoredResult]]:
    """Return the workspace, and the record that each of its results was made from."""
    unpacker = _Unpacker(stored)
    kinds: list[tuple[Sequence[schema.StoredResult], Any]] = [
        (stored.searches, unpacker.search),
        (stored.comparisons, unpacker.evaluation),
        (stored.model_comparisons, unpacker.comparison),
        (stored.final_tests, unpacker.final_test),
        (stored.validation_curves, unpacker.validation_curve),
        (stored.error_analyses, unpacker.error_analysis),
        (stored.importances, unpacker.importance),
        (stored.studies, _study),
    ]
    records = {}
    for stored_results, build in kinds:
        for record in stored_results:
            result = build(record)
            require(0 < result.number <= stored.started.get(result.kind, 0))
            unpacker.add(result)
            records[result] = record
    tables = tuple(
        OpenTable(
            _at(unpacker.sources, each.table),
            each.roles,
            each.factors,
            each.report_rows,
            None if each.second is None else _at(unpacker.sources, each.second),
            each.scored,
            each.rules,
        )
        for each in stored.open_tables
    )
    require(tables and all(len(each.source.table.frame) for each in tables))
    history = History(tuple(records), stored.started, stored.picked)
    return Workspace(tables, stored.choices, history, stored.card, stored.card_file), records
