"""Batches, workers and the cache change no number."""

from dataclasses import replace

import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.learning.recipe import Recipe
from core.notices import InputError
from core.resampling.bootstrap import bootstrap
from core.resampling.folds import kfold, leave_one_out
from core.running import pool
from core.running.fits import Request, cost_of, run_all
from core.running.runner import Runner
from core.running.unit import fit_and_predict
from tests.support.awkward_tables import problem_of, table

PROBLEM = problem_of(table(0, 3, ["gaps", "missing level"], rows=400))
REQUESTS = [
    Request(Recipe("logistic"), bootstrap(PROBLEM, 200, 0), ("log-loss",)),
    Request(Recipe("logistic", {"l1_ratio": 0.5}), kfold(PROBLEM, 5, 0)),
    Request(Recipe("knn"), bootstrap(PROBLEM, 5, 0)),
    Request(Recipe("forest", {"n_estimators": 5}), kfold(PROBLEM, 3, 0)),
    Request(Recipe("boosting", {"max_iter": 3}), kfold(PROBLEM, 3, 0)),
]


def scores(runs):
    return [run.outcomes(PROBLEM).scores for run in runs]


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.once)])
def test_any_number_of_workers_gives_identical_numbers(workers, monkeypatch):
    own, runner = pool.Pool(workers), Runner()
    monkeypatch.setattr(runner, "_line", lambda shared, *_: own.open(shared))  # however small the job
    try:
        there = scores(run_all(PROBLEM, REQUESTS, runner))
        assert own.pids
    finally:
        own.stop()
    for theirs, ours in zip(there, scores(run_all(PROBLEM, REQUESTS, Runner(workers=False))), strict=True):
        assert_array_equal(theirs, ours)


def test_a_split_does_not_depend_on_the_others_in_its_batch():
    request = REQUESTS[0]
    assert len(request.batches(PROBLEM)) > 1
    (run,) = run_all(PROBLEM, [request])
    alone = fit_and_predict(PROBLEM, request.recipe, [request.plan.split(199)])
    assert_allclose(run.outcomes(PROBLEM).scores[run.segments == 199], alone.scores, atol=1e-9)


def test_the_cache_is_reused_only_for_the_same_data_learner_and_plan():
    cache, request = {}, REQUESTS[2]

    def block(problem, request):
        return run_all(problem, [request], cache=cache)[0].blocks[0]

    first = block(PROBLEM, request)
    assert block(replace(PROBLEM), Request(Recipe("knn"), bootstrap(PROBLEM, 5, 0))) is first
    assert block(replace(PROBLEM, y=PROBLEM.y[::-1]), request) is not first
    assert block(PROBLEM, replace(request, recipe=Recipe("knn", {"n_neighbors": 3}))) is not first
    assert block(PROBLEM, replace(request, plan=bootstrap(PROBLEM, 5, 1))) is not first


def test_too_many_fits_are_refused_before_any_work():
    with pytest.raises(InputError, match="800,000 fits"):
        cost_of(PROBLEM, [Request(Recipe("tree"), leave_one_out(PROBLEM))] * 2000)
