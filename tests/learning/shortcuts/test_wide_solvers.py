"""The solvers for many weights against a plain Pipeline: conjugate gradients, and the dual form of least squares."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

from core.learning.costs import Size
from core.learning.preprocessing import feature_frame
from core.learning.recipe import Recipe
from core.learning.shortcuts import newton_cg
from core.logistic import arguments
from core.running import catalogue_fitter
from core.running.unit import fit_and_predict
from tests.support.awkward_tables import TROUBLES, outputs, outputs_of, problem_of, some_splits, table

SPLITS = some_splits(48)


def converged(c=1.0):
    return LogisticRegression(**arguments({"C": c}), solver="newton-cholesky", tol=1e-12, max_iter=500)


def widened(frame, columns=80, unit=1.0):
    noise = np.random.default_rng(0).normal(size=(len(frame), columns)) * np.geomspace(1, unit, columns)
    return pd.concat([frame, pd.DataFrame(noise).add_prefix("noise")], axis=1)


def solved(frame, recipe, **options):
    return outputs_of(fit_and_predict(problem_of(frame, **options), recipe, SPLITS))


@pytest.fixture
def no_hand_over(monkeypatch):
    monkeypatch.setattr(catalogue_fitter, "_fit_estimator", None)


@pytest.mark.parametrize("trouble", sorted(TROUBLES))
@pytest.mark.parametrize(("classes", "c"), [(2, 100.0), (3, 1.0)])
def test_conjugate_gradients_take_each_trouble(trouble, classes, c, monkeypatch, no_hand_over):
    monkeypatch.setattr(Size, "suits_hessian", lambda *_: False)
    frame = table(1, classes, [trouble])
    assert_allclose(solved(frame, Recipe("logistic", {"C": c})), outputs(frame, converged(c), SPLITS), atol=1e-6)


def test_conjugate_gradients_take_unscaled_features(no_hand_over):
    frame = widened(table(2, 2), unit=30)
    expected = outputs(frame, converged(), SPLITS, scale="none")
    assert_allclose(solved(frame, Recipe("logistic"), scale="none"), expected, atol=1e-6)


def test_thirty_classes_need_no_hand_over(no_hand_over):
    """Whole Newton steps overshoot here."""
    random = np.random.default_rng(0)
    features = random.normal(size=(300, 2))
    y = (3 * features @ random.normal(size=(2, 30)) + random.gumbel(size=(300, 30))).argmax(axis=1)
    y[-30:] = range(30)
    frame, splits = pd.DataFrame(features, columns=["a", "b"]).assign(y=y), some_splits(300)[:1]
    ours = outputs_of(fit_and_predict(problem_of(frame), Recipe("logistic"), splits))
    assert_allclose(ours, outputs(frame, converged(), splits), atol=1e-6)


def test_conjugate_gradients_that_do_not_converge_hand_over(monkeypatch):
    frame = widened(table(3, 2))
    monkeypatch.setattr(newton_cg, "_MOST_STEPS", 2)
    assert_allclose(solved(frame, Recipe("logistic")), outputs(frame, converged(), SPLITS), atol=1e-6)


def test_a_test_row_of_huge_values_spoils_no_fit():
    frame = widened(table(4, 2))
    frame.loc[47, "noise0"] = 1e29
    assert_allclose(solved(frame, Recipe("logistic")), outputs(frame, converged(), SPLITS), atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"scale": "minmax"}])
@pytest.mark.parametrize(("model", "estimator"), [("ridge", Ridge()), ("linear", LinearRegression())])
def test_least_squares_on_more_columns_than_rows(model, estimator, options, no_hand_over):
    frame = widened(table(5, 0), 320)
    frame.loc[::5, "noise1"] = np.nan
    assert_allclose(solved(frame, Recipe(model), **options), outputs(frame, estimator, SPLITS, **options), atol=1e-8)


@pytest.mark.parametrize(("model", "classes"), [("logistic", 3), ("ridge", 0)])
def test_wide_fits_heed_the_weights_of_rows(model, classes, no_hand_over):
    problem = replace(problem_of(widened(table(6, classes))), weights=np.linspace(0.1, 5, 48))
    recipe, features, (train, test) = Recipe(model), feature_frame(problem), SPLITS[1]
    fitted = recipe.fitted(problem, recipe.pipeline(problem), features.iloc[train], problem.y[train], train)
    expected = (fitted.predict_proba if classes else fitted.predict)(features.iloc[test])
    assert_allclose(outputs_of(fit_and_predict(problem, recipe, SPLITS[1:2])), expected, atol=1e-6)
