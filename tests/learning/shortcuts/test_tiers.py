"""Lean preprocessing and the exact solvers against a plain Pipeline."""

import os
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from core.data.spec import ENCODERS, IMPUTERS, SCALERS
from core.learning.recipe import Recipe
from core.learning.shortcuts import solvers
from core.learning.shortcuts.features import preprocess
from core.logistic import arguments
from core.resampling.folds import leave_one_out
from core.resampling.plan import Split
from core.running import catalogue_fitter
from core.running.unit import fit_and_predict
from tests.support.awkward_tables import (
    TROUBLES,
    fitted,
    outputs,
    outputs_of,
    preparation,
    problem_of,
    some_splits,
    table,
)

EXAMPLES = settings(max_examples=int(os.environ.get("FOLDWISE_EXAMPLES", 12)), derandomize=True, deadline=None)
OPTIONS = [dict(zip(("impute", "scale", "encode"), values)) for values in product(IMPUTERS, SCALERS, ENCODERS)]
seeds, troubles = st.integers(0, 10**6), st.sets(st.sampled_from(sorted(TROUBLES)), max_size=4)
options = st.just({}) | st.sampled_from(OPTIONS)


def converged(c=1.0):
    return LogisticRegression(**arguments({"C": c}), solver="newton-cholesky", tol=1e-12, max_iter=500)


def assert_same(frame, recipe, estimator, splits=None, tolerance=1e-6, **options):
    splits = splits or some_splits(len(frame))
    ours = outputs_of(fit_and_predict(problem_of(frame, **options), recipe, splits))
    assert_allclose(ours, outputs(frame, estimator, splits, **options), rtol=tolerance, atol=tolerance)


@pytest.fixture
def handed_over(monkeypatch):
    """The estimators that scikit-learn was asked to fit."""
    calls, real = [], catalogue_fitter._fit_estimator
    monkeypatch.setattr(catalogue_fitter, "_fit_estimator", lambda *args: calls.append(args[1]) or real(*args))
    return calls


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(options.values()))
def test_every_preprocessing_matches_on_all_troubles_at_once(options):
    frame = table(0, 2, TROUBLES.keys() - {"wide"})
    for train, test in some_splits(len(frame)):
        prepare = preparation(frame, train, **options)
        expected = np.vstack(
            [prepare.fit_transform(frame.iloc[train], frame.y[train]), prepare.transform(frame.iloc[test])]
        )
        assert_allclose(preprocess(problem_of(frame, **options), train, test), expected, atol=1e-7)


@pytest.mark.once
@EXAMPLES
@given(seeds, troubles, options, st.sampled_from([2, 3]), st.booleans(), st.sampled_from([0.01, 1.0, 100.0]))
def test_logistic_matches_a_converged_fit(seed, troubles, options, classes, rare_class, c):
    # Unscaled, an offset defeats scikit-learn's own solvers; a test below covers it.
    frame = table(seed, classes, troubles - {"offset"} if options.get("scale") == "none" else troubles, 48, rare_class)
    assert_same(frame, Recipe("logistic", {"C": c}), converged(c), **options)


@pytest.mark.once
@EXAMPLES
@given(seeds, troubles, options, st.sampled_from([1e-3, 1.0, 1e3]))
def test_ridge_matches(seed, troubles, options, alpha):
    assert_same(table(seed, 0, troubles), Recipe("ridge", {"alpha": alpha}), Ridge(alpha), **options)


@pytest.mark.once
@EXAMPLES
@given(seeds, troubles, options)
def test_least_squares_matches(seed, troubles, options):
    assert_same(table(seed, 0, troubles), Recipe("linear"), LinearRegression(), **options)


@EXAMPLES
@given(seeds, troubles, options, st.sampled_from([1e-4, 0.01, 1.0]))
def test_lasso_on_the_columns_products_matches(seed, troubles, options, alpha):
    assert_same(table(seed, 0, troubles), Recipe("lasso", {"alpha": alpha}), Lasso(alpha), tolerance=1e-8, **options)


@pytest.mark.parametrize("varies", [True, False])
def test_an_svm_predicts_by_its_margins_as_it_would_itself(varies):
    """Constant features and equal classes give margins of exactly 0, which have no sign."""
    frame = table(0, 2)[["a", "y"]].assign(y=np.arange(48) % 2)
    frame = frame if varies else frame.assign(a=np.r_[np.ones(40), np.full(8, np.nan)])
    problem, split = problem_of(frame), Split(np.arange(40), np.arange(40, 48))
    expected = fitted(frame, SVC(), split.train).predict(frame.drop(columns="y").iloc[split.test])
    assert_array_equal(fit_and_predict(problem, Recipe("svm"), [split]).predicted, expected)


@EXAMPLES
@given(seeds, troubles, st.sampled_from([0, 2]), st.integers(1, 3))
def test_polynomial_matches(seed, troubles, classes, degree):
    frame = table(seed, classes, troubles - {"wide", "pooled levels", "outlier"})
    estimator = make_pipeline(PolynomialFeatures(degree, include_bias=False), converged() if classes else Ridge())
    assert_same(frame, Recipe("polynomial", {"degree": degree}), estimator, tolerance=1e-4)


@EXAMPLES
@given(seeds, troubles, st.sampled_from([2, 3]), st.sampled_from([0.01, 0.3, 3.0]), st.sampled_from([0.1, 0.5, 0.9]))
def test_elastic_net_matches_a_converged_fit(seed, troubles, classes, c, l1_ratio):
    estimator = LogisticRegression(
        **arguments({"C": c}), l1_ratio=l1_ratio, solver="saga", tol=1e-8, max_iter=2000, random_state=0
    )
    frame, split = table(seed, classes, troubles - {"outlier"}), some_splits(48, seed)[seed % 3]
    assume(fitted(frame, estimator, split.train)[-1].n_iter_ < 2000)  # on several classes SAGA can circle for ever
    assert_same(frame, Recipe("logistic", {"C": c, "l1_ratio": l1_ratio}), estimator, [split], tolerance=1e-4)


@pytest.mark.parametrize("trouble", sorted(TROUBLES))
@pytest.mark.parametrize(("model", "classes"), [("logistic", 2), ("logistic", 3), ("ridge", 0)])
def test_the_solvers_themselves_take_each_trouble(trouble, model, classes, handed_over):
    estimator = converged() if classes else Ridge()
    assert_same(table(1, classes, [trouble]), Recipe(model), estimator, some_splits(48)[:1])
    assert not handed_over


@pytest.mark.once
@EXAMPLES
@given(seeds, troubles, st.sampled_from([2, 3]), st.sampled_from([0.01, 1.0, 100.0]))
def test_updating_the_hessian_on_long_tables_reaches_the_same_fit(seed, troubles, classes, c):
    frame = table(seed, classes, troubles - {"wide", "pooled levels"}, rows=600)
    with patch.object(solvers, "_COSTLY_HESSIAN", 0), patch.object(catalogue_fitter, "_fit_estimator", None):
        assert_same(frame, Recipe("logistic", {"C": c}), converged(c))


def test_splits_that_pool_the_same_levels_share_a_basis(monkeypatch):
    frame = table(2, 2, ["pooled levels"], rows=60)
    frame.loc[:15, "cabin"] = np.nan
    alone, real = [], catalogue_fitter._fit_alone
    monkeypatch.setattr(catalogue_fitter, "_fit_alone", lambda *args: alone.append(args) or real(*args))
    splits = list(leave_one_out(problem_of(frame)))[:24]
    assert_same(frame, Recipe("logistic"), converged(), splits, encode="onehot")
    assert 0 < len(alone) <= 8


@pytest.mark.parametrize(("offset", "factor"), [(0, 1e7), (1e9, 1)])
def test_logistic_on_unscaled_features_in_any_unit(offset, factor):
    """With balanced classes and a large unit, the very first step looks tiny."""
    frame = table(3, 2)[["a", "y"]]
    splits = [Split(np.arange(48), np.arange(48))]
    moved = problem_of(frame.assign(a=frame.a * factor + offset), scale="none")
    expected = outputs(frame, converged(factor**2), splits, scale="none")
    assert_allclose(outputs_of(fit_and_predict(moved, Recipe("logistic"), splits)), expected, atol=1e-6)


@pytest.mark.parametrize("column", [1e18 + 128 * np.arange(48), np.r_[1e25, np.arange(47)], np.r_[[1e12] * 25, :23]])
@pytest.mark.parametrize(("model", "classes"), [("logistic", 2), ("ridge", 0)])
def test_huge_values_cost_no_digits(column, model, classes):
    frame = table(4, classes).assign(huge=column.astype(float))
    splits = [*some_splits(48)[::2], Split(np.arange(25, 48), np.arange(25))]
    estimator = converged() if classes else Ridge()
    assert_same(frame, Recipe(model), estimator, splits)


@pytest.mark.parametrize("params", [{}, {"l1_ratio": 0.5}])
def test_a_solver_that_does_not_converge_hands_over(params, monkeypatch, handed_over):
    frame, recipe = table(5, 3), Recipe("logistic", params)
    solved = outputs_of(fit_and_predict(problem_of(frame), recipe, some_splits(48)))
    assert not handed_over
    monkeypatch.setattr(solvers, "_MOST_STEPS", 2)
    assert_allclose(outputs_of(fit_and_predict(problem_of(frame), recipe, some_splits(48))), solved, atol=1e-3)
    assert len(handed_over) == 3


@pytest.mark.parametrize("params", [{"class_weight": "balanced"}, {"fit_intercept": False}, {"C": np.inf}])
def test_settings_that_no_solver_knows_go_to_scikit_learn(params, handed_over):
    assert_same(table(6, 2), Recipe("logistic", params), converged().set_params(**params), tolerance=1e-5)
    assert len(handed_over) == 3


@pytest.mark.parametrize("gap", [1e-3, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7, 1e-9])
def test_nearly_collinear_columns(gap):
    frame = table(7, 0)
    frame["near"] = frame.a + gap * np.random.default_rng(0).normal(size=48)
    assert_same(frame, Recipe("linear"), LinearRegression(), tolerance=1e-5)


def test_one_class_in_training_is_the_only_answer():
    frame = table(8, 3)
    split = Split(np.flatnonzero(frame.y == 1), np.flatnonzero(frame.y != 1))
    block = fit_and_predict(problem_of(frame), Recipe("logistic"), [split])
    assert_array_equal(outputs_of(block), [[0, 1, 0]] * len(split.test))


def test_a_failed_fit_is_data_and_spares_the_others():
    splits = [Split(np.arange(3), np.arange(3, 9)), *some_splits(48)]
    block = fit_and_predict(problem_of(table(9, 0)), Recipe("knn"), splits)
    assert len(block.errors) == 1 and "n_neighbors" in block.errors[0]
    assert block.sizes.tolist() == [0, *(len(test) for _, test in splits[1:])]
