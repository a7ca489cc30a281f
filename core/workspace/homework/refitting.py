"""Fit a saved result again from its table and its settings, and find where the saved predictions depart from that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...data.dataset import Dataset
from ...data.problem import build_problem
from ...experiments.evaluate.assessment import assess
from ...experiments.evaluate.evaluation import Evaluation
from ...experiments.evaluate.external import EXTERNAL
from ...experiments.experiment import Experiment
from ...experiments.experiment_result import ExperimentResult
from ...experiments.follow_ups.final_test import FinalTest
from ...experiments.result import Status
from ...experiments.sealing import seal
from ...experiments.tune.search import Search
from ...predictions.run import Run
from ...running.runner import Runner

# Another processor may round the last digits differently, and a solver then stops a step sooner or later.
_RELATIVE_TOLERANCE = 1e-5
_ABSOLUTE_TOLERANCE = 1e-7


def _close(saved: Any, fresh: Any) -> bool:
    if saved is None or fresh is None:
        return saved is fresh
    same_shape = np.shape(saved) == np.shape(fresh)
    return same_shape and np.allclose(saved, fresh, _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE, equal_nan=True)


def _comes_from_its_table(dataset: Dataset) -> bool:
    """Say whether the saved table gives the arrays that were learned from, which a file stores beside it."""
    frame, saved = dataset.table.frame, dataset.problem
    spec = saved.spec
    if spec.group and frame[spec.group].hasnans:  # a doubt's cautious run leaves such rows out
        frame = frame.assign(**{spec.target: frame[spec.target].mask(frame[spec.group].isna())})
    built = build_problem(frame, spec, dataset.table.reading)
    return replace(built, spec=spec, orders=saved.orders).fingerprint == saved.fingerprint


def _same_run(saved: Run | None, fresh: Run | None) -> bool:
    if saved is None or fresh is None:
        return saved is fresh
    if not (np.array_equal(saved.sizes, fresh.sizes) and np.array_equal(saved.rows, fresh.rows)):
        return False
    # A file from before some metric was added lacks that metric's scores.
    for kind in ("training", "tested"):
        for name in getattr(saved.blocks[0], kind).keys() & getattr(fresh.blocks[0], kind).keys():
            if not _close(*(np.hstack([getattr(each, kind)[name] for each in run.blocks]) for run in (saved, fresh))):
                return False
    return all(_close(_joined(saved, part), _joined(fresh, part)) for part in ("predicted", "scores", "margins"))


def _joined(run: Run, part: str) -> np.ndarray | None:
    arrays = [array for block in run.blocks if (array := getattr(block, part)) is not None]
    return np.concatenate(arrays) if arrays else None


def _in_evaluation(saved: Evaluation, experiment: Experiment[Any]) -> Iterator[str]:
    runs: dict[str, Run] = {}
    for fresh in Evaluation(experiment).run(Runner(workers=False)):
        runs = fresh.runs
        if saved.runs.keys() <= runs.keys():  # a run that was cancelled is followed only as far as it came
            break
    else:
        yield "the splits that its settings give"
    keys = {method.label: [plan.key for plan in saved.plans_of(method)] for method in saved.methods}
    if sites := assess(saved).by_site:
        keys.setdefault("Site by site", [sites.plan.key])
    for label, of_method in (keys | {"Second table": [EXTERNAL]}).items():
        if not all(_same_run(saved.runs[key], runs.get(key)) for key in of_method if key in saved.runs):
            yield label


def _in_search(saved: Search, experiment: Experiment[Any]) -> Iterator[str]:
    design = replace(experiment.design, nested=False, settings=replace(saved.settings, seconds=None))
    numbers = {trial.number for trial in saved.trials}
    was_cut_short = saved.status is not Status.COMPLETE or saved.settings.seconds or experiment.design.nested
    for fresh in Search(replace(experiment, design=design, origin=None)).run(Runner(workers=False)):
        if was_cut_short and numbers <= {trial.number for trial in fresh.trials}:
            fresh = replace(fresh, trials=tuple(trial for trial in fresh.trials if trial.number in numbers))
            break
    if len(fresh.trials) != len(saved.trials):
        yield "the number of trials"
    for then, now in zip(saved.trials, fresh.trials):
        if then.params != now.params or not (_close(then.score, now.score) and _same_run(then.run, now.run)):
            yield f"trial {then.number}"
    if saved.outer and not _same_run(saved.outer, fresh.nested().completed().outer):
        yield "the search in each split"


def _in_final_test(saved: FinalTest, experiment: Experiment[Any]) -> Iterator[str]:
    fresh = FinalTest(experiment).completed()
    if not all(_same_run(then, now) for then, now in zip(saved.runs, fresh.runs)):
        yield "the test set"


_REFITS: dict[type, Any] = {Evaluation: _in_evaluation, Search: _in_search, FinalTest: _in_final_test}


def departures(saved: ExperimentResult[Any]) -> list[str]:
    """Refit an evaluation, a search or a final test, and name each of its parts that comes out differently."""
    experiment = saved.experiment
    if not _comes_from_its_table(experiment.dataset):
        return ["the rows that were learned from"]
    if sealed := experiment.sealed:
        experiment = replace(experiment, sealed=seal(experiment.problem, sealed.seed, sealed.share))
    return list(_REFITS[type(saved)](saved, experiment))
