"""Trials that share one fit, against the same trials fitted one by one."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from core.data.dataset import Dataset
from core.experiments.tune.design import SearchDesign
from core.experiments.tune.search import Search
from core.learning.hyperparameters import Dimension
from core.learning.recipe import Recipe
from core.resampling.folds import kfold
from core.running import catalogue_fitter, families, unit
from core.running.fits import Cache, Request, run_all
from core.running.runner import Runner
from core.search.settings import SearchSettings
from tests.support.awkward_tables import TROUBLES, problem_of, some_splits, table

EXAMPLES = settings(max_examples=int(os.environ.get("FOLDWISE_EXAMPLES", 10)), derandomize=True, deadline=None)
KINDS = [
    ("forest", "n_estimators", {"max_depth": 4}),
    ("forest", "n_estimators", {"max_leaf_nodes": 5}),
    ("boosting", "max_iter", {"min_samples_leaf": 3, "max_features": 0.5}),
    ("knn", "n_neighbors", {}),
    ("knn", "n_neighbors", {"weights": "distance"}),
]


def family(kind, sizes):
    name, size, params = kind
    return [Recipe(name, params | {size: each}) for each in sizes]


@pytest.mark.parametrize("kind", KINDS, ids=str)
@EXAMPLES
@given(
    st.integers(0, 10**6),
    st.sampled_from([0, 2, 3]),
    st.sets(st.sampled_from(sorted(TROUBLES)), max_size=2),
    st.booleans(),
    st.lists(st.integers(1, 12), min_size=2, max_size=3),
)
def test_each_member_gets_its_own_predictions(kind, seed, classes, troubles, has_ties, sizes):
    frame = table(seed, classes, troubles, rare_class=seed % 2)
    if has_ties:
        frame[["a", "b"]] = frame[["a", "b"]].round()
    problem, splits, recipes = problem_of(frame), some_splits(len(frame)), family(kind, sizes)
    metrics = ["brier" if classes else "mae"]
    for recipe, shared in zip(recipes, families.fit_family(problem, recipes, splits, metrics), strict=True):
        alone = unit.fit_and_predict(problem, recipe, splits, metrics)
        assert not alone.errors
        assert_array_equal(shared.predicted, alone.predicted)
        assert_array_equal(shared.scores, alone.scores)
        assert_array_equal(shared.training[metrics[0]], alone.training[metrics[0]])


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_family_is_fitted_once_for_each_split(kind, monkeypatch):
    problem = problem_of(table(0, 2))
    monkeypatch.setattr(catalogue_fitter, "_fit_estimator", None)
    prepared, real = [], families.preprocess_split
    monkeypatch.setattr(families, "preprocess_split", lambda *args: prepared.append(1) or real(*args))
    runner = Runner(workers=False)
    runs = run_all(problem, [Request(recipe, kfold(problem, 4, 0)) for recipe in family(kind, [3, 9, 5])], runner)
    assert not any(run.errors for run in runs)
    assert len(prepared) == 4
    assert runner.fits_done == runner.fits_expected == 12
    assert runner.seconds_done == pytest.approx(runner.seconds_expected)


@pytest.mark.parametrize("strategy", ["random", "tpe"])
def test_a_search_with_shared_fits_always_has_work_left_until_it_ends(strategy):
    dataset = Dataset.without_table(problem_of(table(0, 2)))
    design = SearchDesign((Dimension("max_iter", "log-integer", 1, 9),), SearchSettings(strategy, trials=12))
    runner = Runner(workers=False)
    for _ in Search.ask(dataset, Recipe("boosting", {"max_iter": 2}), design).run(runner):
        assert runner.seconds_done <= runner.seconds_expected + 1e-9
    assert runner.seconds_done == pytest.approx(runner.seconds_expected)


def test_too_many_neighbours_fail_alone():
    problem = problem_of(table(0, 2))
    requests = [Request(recipe, kfold(problem, 4, 0)) for recipe in family(KINDS[3], [3, 40])]
    few, many = run_all(problem, requests)
    assert not few.errors
    assert "40 neighbours" in many.errors[0]


def test_a_cached_member_is_not_fitted_again():
    problem, cache = problem_of(table(0, 2)), Cache()
    requests = [Request(recipe, kfold(problem, 4, 0)) for recipe in family(KINDS[3], [3, 5, 7])]
    (first,) = run_all(problem, requests[1:2], cache=cache)
    runs = run_all(problem, requests, cache=cache)
    assert runs[1].blocks[0] is first.blocks[0]
    assert_array_equal(runs[2].blocks[0].scores, run_all(problem, requests[2:])[0].blocks[0].scores)
