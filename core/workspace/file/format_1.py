"""Migrate from workspace format 1, which held one table and the latest result of each page.

It did not record which method was recommended, how often models were cross-validated, or which search tuned a model.
These are read off the runs that it holds, and never off a cost formula.
"""

import math
import zipfile
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.dataset import Source
from ...data.problem import Problem, build_problem
from ...data.reading.formats.parquet import open_parquet
from ...data.spec import Spec
from ...data.table import Reading, ReadOptions
from ...experiments.sealing import sealing_plan
from ...inference.curves import Curve, Decomposition
from ...inference.guards import SMALL_DATA
from ...inference.methods import METHODS, RECOMMENDED
from ...learning.hyperparameters import Dimension
from ...notices import InputError
from ...predictions.metrics import METRICS, metrics_for
from ...predictions.run import Block, Run
from ...resampling.settings import Settings
from ...search.settings import SearchSettings
from ...studies.findings import Findings
from ...version import describe_versions
from . import schema
from .archive import frame_in, read_member
from .format_1_choices import choices_from, roles_from
from .saving import stored_run
from .unpacking import problem_of
from .values import converter, require, unwrapped

Json = dict[str, Any]

_DTYPES = ("bool", "int16", "int32", "int64", "float32", "float64")
_LOST_TABLE = "a table that the workspace file did not keep"


def _without(record: Json, *keys: str) -> Json:
    return {key: value for key, value in record.items() if key not in keys}


class _Migration:
    def __init__(self, archive: zipfile.ZipFile, index: Json) -> None:
        self._archive = archive
        self._columns: dict[str, np.ndarray] = {}
        self._reader = converter()
        self._reader.register_structure_hook(np.ndarray, lambda place, _: self._array(place))
        self._saved_with = describe_versions(self._read(index["saved_with"], dict[str, str]))
        self.stored = schema.StoredWorkspace(tables=[self._table(index)])
        self._problems: list[Problem] = []
        for problem in index["problems"]:
            self._add_dataset(problem)

    def _read(self, value: Any, kind: Any) -> Any:
        return self._reader.structure(value, kind)

    def _array(self, place: Json) -> np.ndarray:
        """Read one array. Format 1 laid all arrays of one dtype end to end in one Parquet column."""
        dtype, start, shape = place["dtype"], place["start"], place["shape"]
        require(dtype in _DTYPES)
        if not math.prod(shape):
            return np.empty(shape, dtype)
        if dtype not in self._columns:
            (column,) = open_parquet(read_member(self._archive, f"arrays/{dtype}.parquet")).columns
            self._columns[dtype] = np.array(column, dtype=dtype)
        return self._columns[dtype][start : start + math.prod(shape)].reshape(shape)

    def _table(self, index: Json) -> schema.StoredTable:
        table, work = index["table"], index["work"]
        upload = None
        if not work["sample"]:
            upload = open_parquet(read_member(self._archive, "source.parquet"))["bytes"][0].as_py()
        return schema.StoredTable(
            name=self._read(table["name"], str),
            sha256=self._read(table["sha256"], str),
            sample=work["sample"],
            upload=upload,
            frame=frame_in(read_member(self._archive, "table.parquet")),
            options=self._read(work["read_options"], ReadOptions),
            reading=self._read(table["reading"], Reading),
        )

    def _add_dataset(self, fields: Json) -> None:
        """Add a dataset, which belongs to the file's table only if that table gives it.

        Stale results kept their arrays, but not their table.
        """
        dataset = self._read({"table": 0, **fields}, schema.StoredDataset)
        problem = problem_of(dataset)
        is_from_the_table = False
        with suppress(InputError):
            is_from_the_table = (
                build_problem(self.stored.tables[0].frame, problem.spec).fingerprint == problem.fingerprint
            )
        if not is_from_the_table:
            dataset.table = len(self.stored.tables)
            lost = Source.of_frame(pd.DataFrame(), _LOST_TABLE).table
            self.stored.tables.append(
                schema.StoredTable(lost.name, lost.sha256, None, None, lost.frame, ReadOptions(), lost.reading)
            )
        self.stored.datasets.append(dataset)
        self._problems.append(problem)

    def _run(self, run: Json | None) -> Any:
        return run and stored_run(Run(tuple(self._read(block, Block) for block in run["blocks"])))

    def _common(self, kind: str, complete: bool) -> Json:
        self.stored.started[kind] = self.stored.started.get(kind, 0) + 1
        status = "complete" if complete else "cancelled"
        return {"number": self.stored.started[kind], "status": status, "computed_with": self._saved_with}

    def _test_set(self, dataset: int, seed: int) -> schema.StoredTestSet:
        return schema.StoredTestSet(seed, *sealing_plan(self._problems[dataset], seed).split(0))

    def _rows(self, experiment: schema.StoredExperiment) -> Problem:
        problem = self._problems[experiment.dataset]
        return problem.subset(experiment.test_set.train) if experiment.test_set else problem

    def _model(self, learner: Json, rows: Problem) -> schema.StoredModel:
        """Read a model. A tuned one belongs to the latest search of these rows that it won, or else that tried it."""
        model = self._read({"model": learner["name"], **_without(learner, "name", "tuned")}, schema.StoredModel)
        found = []
        for search in self.stored.searches if learner["tuned"] else ():
            base = search.experiment.models[0]
            if (base.model, base.seed, self._rows(search.experiment).fingerprint) == (
                model.model,
                model.seed,
                rows.fingerprint,
            ):
                scored = [trial for trial in search.trials if trial.number and trial.run]
                best = self._best(search)
                found += [
                    (trial is best, search.number, -trial.number)
                    for trial in scored
                    if {**base.params, **trial.params} == model.params
                ]
        if not found:
            return model
        _, number, trial_number = max(found)
        return replace(model, search=number, trial=-trial_number)

    def _best(self, search: schema.StoredSearch) -> schema.StoredTrial:
        sign = METRICS[search.experiment.metric].sign
        return max(
            (trial for trial in search.trials if trial.number and trial.run), key=lambda trial: sign * trial.score
        )

    def _experiment(self, result: Json, learners: list[Json], seed: int, sealed: bool) -> schema.StoredExperiment:
        dataset = result["problem"]
        metric = result.get("metric") or metrics_for(self._problems[dataset].task)[0]
        experiment = schema.StoredExperiment(
            dataset, [], seed, metric, self._test_set(dataset, seed) if sealed else None
        )
        experiment.models = [self._model(learner, self._rows(experiment)) for learner in learners]
        return experiment

    def add_search(self, search: Json) -> None:
        trials = [
            schema.StoredTrial(
                trial["number"],
                {name: unwrapped(value) for name, value in trial["params"].items()},
                unwrapped(trial["score"]),
                trial["error"],
                self._run(trial["run"]),
            )
            for trial in filter(None, [search["default"], *search["trials"]])
        ]
        self.stored.searches.append(
            schema.StoredSearch(
                experiment=self._experiment(search, [search["learner"]], search["settings"]["seed"], search["sealed"]),
                space=self._read(search["space"], tuple[Dimension, ...]),
                settings=self._read(_without(search["settings"], "seed"), SearchSettings),
                informed=search["informed"],
                nested=search["outer"] is not None,
                trials=trials,
                boxes=self._read(search["boxes"], tuple[tuple[Dimension, ...], ...]),
                outer=self._run(search["outer"]),
                **self._common("search", complete=True),
            )
        )

    def _recommended(self, evaluation: Json, rows: Problem, settings: Settings) -> str:
        """Infer which method was recommended.

        It is the one whose runs are there although nobody asked for it by name or, failing that, the likeliest.
        """
        if rows.time is not None:
            return "kfold"
        likely = ("nested-cv", "corrected-t") if rows.unit_count < SMALL_DATA else ("corrected-t", "holdout")
        usable = [name for name in likely if not METHODS[name].declines(rows)]
        seed = evaluation["settings"]["seed"]

        def evidence(name: str) -> tuple[bool, bool]:
            has_run = METHODS[name].plans(rows, settings, seed)[0].key in evaluation["runs"]
            return has_run, has_run and name not in evaluation["methods"]

        return max(usable, key=evidence)

    def add_evaluation(self, job: Json) -> None:
        evaluation = job["result"]
        experiment = self._experiment(evaluation, [evaluation["learner"]], evaluation["settings"]["seed"], sealed=False)
        rows = self._rows(experiment)
        if number := experiment.models[0].search:  # its problem was the search's rows, with the test set cut off
            behind = self.stored.searches[number - 1].experiment
            experiment = replace(
                experiment, dataset=behind.dataset, test_set=behind.test_set, origin=("search", number)
            )
        settings = self._read(_without(evaluation["settings"], "seed"), Settings)
        settings = replace(settings, k=settings.folds(rows))
        self.stored.comparisons.append(
            schema.StoredEvaluation(
                experiment=experiment,
                methods=tuple(name for name in evaluation["methods"] if name != RECOMMENDED),
                recommended=self._recommended(evaluation, rows, settings)
                if RECOMMENDED in evaluation["methods"]
                else None,
                left_off=(),
                settings=settings,
                every_metric=True,
                runs={key: self._run(run) for key, run in evaluation["runs"].items()},
                **self._common("comparison", job["complete"]),
            )
        )

    def add_comparison(self, job: Json) -> None:
        contest = job["result"]
        experiment = self._experiment(contest, contest["learners"], contest["seed"], sealed=True)
        rows = self._rows(experiment)
        runs = [self._run(run) for run in contest["runs"]]
        k = min(max(min(len(rows) // 5, rows.unit_count), 2), 10)
        fits = max(sum(run.batches) for run in runs if run)
        common = self._common("model comparison", job["complete"])
        self.stored.model_comparisons.append(schema.StoredComparison(experiment, k, max(fits // k, 1), runs, **common))

    def add_final_test(self, opening: Json) -> None:
        experiment = self._experiment(opening, opening["learners"], opening["seed"], sealed=True)
        runs = [self._run(run) for run in opening["runs"]]
        self.stored.final_tests.append(schema.StoredFinalTest(experiment, runs, **self._common("final test", True)))

    def add_validation_curve(self, job: Json) -> None:
        """Add a validation curve, whose `inputs` were the search's number and the hyperparameter.

        A curve that matches no search was never shown, and is dropped.
        """
        for search in self.stored.searches:
            for name in (dimension.name for dimension in search.space):
                if job["inputs"] == f"{search.number} {name}":
                    best = self._best(search)
                    base = search.experiment.models[0]
                    winner = replace(
                        base, params={**base.params, **best.params}, search=search.number, trial=best.number
                    )
                    experiment = replace(search.experiment, models=[winner], origin=("search", search.number))
                    common = self._common("validation curve", job["complete"])
                    curve = self._read(job["result"], Curve)
                    self.stored.validation_curves.append(
                        schema.StoredValidationCurve(experiment, name, curve, **common)
                    )

    def add_error_analysis(self, job: Json) -> None:
        """Add an error analysis, whose `inputs` were the rows, the model and the metric.

        An analysis that matches no model was never shown, and is dropped.
        """
        curve = self._read(job["result"]["curve"], Curve)
        decomposition = self._read(job["result"]["decomposition"], Decomposition | None)
        for comparison in self.stored.model_comparisons:
            rows = self._rows(comparison.experiment).fingerprint
            for model in comparison.experiment.models:
                if (
                    job["inputs"]
                    == f"{rows} {(model.model, sorted(model.params.items()), model.seed)!r} {curve.metric}"
                ):
                    origin = ("model comparison", comparison.number)
                    experiment = replace(comparison.experiment, models=[model], metric=curve.metric, origin=origin)
                    common = self._common("error analysis", job["complete"])
                    self.stored.error_analyses.append(
                        schema.StoredErrorAnalysis(experiment, curve, decomposition, **common)
                    )

    def add_study(self, job: Json) -> None:
        findings = self._read({**_without(job["result"], "study"), "seed": None}, Findings)
        self.stored.studies.append(
            schema.StoredStudy(findings.design, findings, **self._common("study", job["complete"]))
        )

    def add_choices(self, work: Json) -> None:
        stored = self.stored
        settings = {key: unwrapped(value) for key, value in work["settings"].items()}
        table = stored.tables[0]
        roles = roles_from(self._read(work["spec"], Spec | None), table.frame)
        factors = [value for key, value in settings.items() if key.startswith("report.factors.")]
        stored.open_tables = [
            schema.StoredOpenTable(
                table=0,
                roles=roles,
                factors=tuple(factors[-1]) if factors and set(factors[-1]) <= set(table.frame) else None,
                report_rows=bool(settings.get(f"report.rows.{table.sha256[:12]}")),
            )
        ]
        stored.choices = choices_from(settings, stored.searches)
        stored.card = self._read(work["card"], dict[str, str])
        stored.card_file = stored.card.pop("written_for", "")
        if isinstance(shown := settings.get("search.shown"), int) and shown + 1 < len(stored.searches):
            stored.picked["search"] = shown + 1


def migrate(archive: zipfile.ZipFile, index: Json) -> schema.StoredWorkspace:
    """Return the workspace of a format 1 file, in the present format."""
    migration = _Migration(archive, index)
    work = index["work"]
    for search in work["searches"]:
        migration.add_search(search)
    jobs = {
        "compare": migration.add_evaluation,
        "models": migration.add_comparison,
        "validation": migration.add_validation_curve,
        "sources": migration.add_error_analysis,
        "truth": migration.add_study,
    }
    for slot, add in jobs.items():
        if job := work["jobs"][slot]:
            add(job)
    for opening in work["test_openings"]:
        migration.add_final_test(opening)
    migration.add_choices(work)
    return migration.stored
