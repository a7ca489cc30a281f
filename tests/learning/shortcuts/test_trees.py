"""The compiled kernel against scikit-learn, to the last bit."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.random_projection import GaussianRandomProjection
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from core import InputError, evaluate
from core.learning.recipe import Recipe
from core.learning.shortcuts import trees
from core.learning.shortcuts.compiled import ensemble_for
from core.running.unit import fit_and_predict
from tests.support.awkward_tables import TROUBLES, outputs, outputs_of, problem_of, some_splits, table

EXAMPLES = settings(max_examples=int(os.environ.get("FOLDWISE_EXAMPLES", 60)), derandomize=True, deadline=None)
seeds = st.integers(0, 10**6)
GROWTH = {
    "max_depth": st.integers(1, 8),
    "min_samples_leaf": st.integers(1, 9) | st.floats(0.01, 0.4),
    "min_samples_split": st.integers(2, 20) | st.floats(0.01, 1),
    "max_features": st.sampled_from(["sqrt", "log2", None]) | st.integers(1, 12) | st.floats(0.01, 1),
    "min_impurity_decrease": st.sampled_from([0.0, 0.001, 0.02]),
}
WEIGHTS = {"class_weight": st.sampled_from([None, "balanced", {0: 3}, {1: 0.3}])}
BAGGING = {"bootstrap": st.booleans(), "max_samples": st.none() | st.integers(1, 9) | st.floats(0.1, 1)}


@pytest.fixture(autouse=True, scope="module")
def _loaded():
    assert trees.KERNEL.load(), trees.KERNEL.fault


@pytest.fixture
def kernel_fits(monkeypatch):
    monkeypatch.setenv("FOLDWISE_WORKERS", "0")
    monkeypatch.setattr("core.running.runner.shared_pool", lambda: None)
    calls, real = [], trees.Grove.predictions
    monkeypatch.setattr(trees.Grove, "predictions", lambda *args: calls.append(1) or real(*args))
    return calls


def tied_table(seed, classes):
    random = np.random.default_rng(seed)
    rows = int(random.integers(12, 150))
    levels = random.choice([1, 2, 3, 10, 1000], random.integers(1, 10))
    features = random.integers(levels, size=(rows + 30, len(levels))) * random.choice([1, -0.1, 6e-8, 1e9], len(levels))
    y = random.integers(classes or 50, size=rows)
    y[:2] = 0, 1
    return features[:rows], y, features


def predictions(estimator, asked):
    return estimator.predict_proba(asked) if is_classifier(estimator) else estimator.predict(asked)


def assert_same_or_declined(estimator, features, y, asked, must_cover):
    grove = ensemble_for(estimator, features, y)
    assert grove or not must_cover
    if grove:
        assert_array_equal(next(grove.predictions(asked)), predictions(clone(estimator).fit(features, y), asked))


@EXAMPLES
@given(seeds, st.sampled_from([2, 3, 12]), st.fixed_dictionaries({}, optional=GROWTH | WEIGHTS | BAGGING))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_forests_of_classes(seed, classes, params):
    is_plain = not params.get("max_samples") and (params.get("bootstrap", True) or not params.get("class_weight"))
    forest = RandomForestClassifier(4, random_state=seed, **params)
    assert_same_or_declined(forest, *tied_table(seed, classes), is_plain)


@EXAMPLES
@given(seeds, st.sampled_from([2, 3, 12]), st.fixed_dictionaries({}, optional=GROWTH | WEIGHTS))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_trees_of_classes(seed, classes, params):
    tree = DecisionTreeClassifier(random_state=seed, **params)
    assert_same_or_declined(tree, *tied_table(seed, classes), not params.get("class_weight"))


@EXAMPLES
@given(seeds, st.booleans(), st.fixed_dictionaries({}, optional=GROWTH))
def test_whole_amounts(seed, is_forest, params):
    estimator = RandomForestRegressor(4) if is_forest else DecisionTreeRegressor()
    assert_same_or_declined(estimator.set_params(random_state=seed, **params), *tied_table(seed, 0), True)


def test_a_column_with_thousands_of_values():
    random = np.random.default_rng(0)
    features, y = random.normal(size=(9000, 2)), random.integers(3, size=9000)
    assert_same_or_declined(DecisionTreeClassifier(random_state=0), features, y, features + 0.001, True)


@settings(EXAMPLES, max_examples=10)
@given(seeds, st.sampled_from([0, 2, 4]), st.sets(st.sampled_from(sorted(TROUBLES)), max_size=4), st.booleans())
def test_a_forest_of_the_catalogue_is_a_pipelines(seed, classes, troubles, rare_class):
    frame = table(seed, classes, troubles, rare_class=rare_class)
    splits = some_splits(len(frame))
    ours = fit_and_predict(problem_of(frame), Recipe("forest", {"n_estimators": 5}, seed), splits)
    forest = (RandomForestClassifier if classes else RandomForestRegressor)(5, random_state=seed)
    assert_array_equal(outputs_of(ours), outputs(frame, forest, splits))


class Subclass(RandomForestClassifier):
    pass


@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestClassifier(criterion="entropy"),
        RandomForestClassifier(max_leaf_nodes=4),
        RandomForestClassifier(ccp_alpha=0.1),
        RandomForestClassifier(class_weight="balanced_subsample"),
        RandomForestClassifier(monotonic_cst=np.ones(3)),
        RandomForestClassifier(max_depth=0),
        RandomForestClassifier(min_samples_leaf=1.0),
        RandomForestClassifier(bootstrap=False, max_samples=5),
        DecisionTreeClassifier(splitter="random", random_state=0),
        Subclass(),
    ],
    ids=str,
)
def test_other_parameters_are_left_to_scikit_learn(estimator):
    features, y, _ = tied_table(0, 2)
    assert ensemble_for(estimator, features, y) is None


def test_so_are_gaps_and_fractional_amounts():
    features, y, _ = tied_table(0, 2)
    assert ensemble_for(RandomForestRegressor(), features, y + 0.1) is None
    features[0, 0] = np.nan
    assert ensemble_for(RandomForestClassifier(), features, y) is None


def own_table():
    frame = table(0, 3, rows=60)
    return frame[["a", "b"]].round(1), frame.y.map({0: "z", 1: "b", 2: "m"})


def own_scores(model, features, y):
    (estimate,) = evaluate(features, y, model, methods=["kfold"], k=3, metric="log-loss").estimates
    return estimate.scores, list(estimate.plans[0])


@pytest.mark.parametrize(
    ("model", "gap", "by_kernel"),
    [
        (forest := RandomForestClassifier(7, random_state=3, class_weight={"z": 4, "b": 1, "m": 1}), False, 3),
        (make_pipeline(StandardScaler(), "passthrough", forest), False, 3),
        (make_pipeline(FunctionTransformer(np.abs), forest), False, 3),
        (make_pipeline(forest), False, 3),
        (make_pipeline(OneHotEncoder(handle_unknown="ignore"), forest), False, 0),  # sparse
        (forest, True, 0),  # in the training rows of two folds, and the test rows of one
    ],
)
def test_a_users_own_forest(model, gap, by_kernel, kernel_fits):
    features, y = own_table()
    features.iloc[0, 0] = np.nan if gap else 0
    scores, splits = own_scores(model, features, y)
    assert scores == pytest.approx(-cross_val_score(model, features, y, cv=splits, scoring="neg_log_loss"), rel=1e-12)
    assert len(kernel_fits) == by_kernel


def test_an_unseeded_pipeline_draws_alike_on_both_paths(kernel_fits, monkeypatch):
    model = make_pipeline(GaussianRandomProjection(2), RandomForestClassifier(5))
    compiled, _ = own_scores(model, *own_table())
    monkeypatch.setattr("core.running.own_fitter.ensemble_for", lambda *fit: None)
    assert_array_equal(own_scores(model, *own_table())[0], compiled)
    assert len(kernel_fits) == 3


def test_what_scikit_learn_refuses_is_still_refused(kernel_fits):
    features, y = own_table()
    with pytest.raises(InputError, match="string"):
        own_scores(RandomForestClassifier(3), pd.DataFrame({"a": features.a, 1: features.b}), y)


SCRIPT = """
from sklearn.datasets import load_wine
from core import evaluate
from core.learning.shortcuts import trees
result = evaluate(*load_wine(return_X_y=True), "forest", {"n_estimators": 5}, ["kfold"], metric="brier")
told = "slow-fits" in [notice.code for notice in result.notices]
print(bool(trees.KERNEL.load()), told, result.to_dict()["estimates"])
"""
# Numba asks each place for its cache whether it can be written to.
NOWHERE_TO_WRITE = """
import tempfile
def refuse(*args, **options):
    raise PermissionError
tempfile.TemporaryFile = refuse
"""


def printed_after(setting_up, compiles):
    environment = os.environ | {"FOLDWISE_WORKERS": "0"}
    command = [sys.executable, "-c", setting_up + SCRIPT]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.partition(" ")[0]) == (0, "Compiling" if compiles else "")
    return done.stdout.split(maxsplit=2)


@pytest.mark.once
def test_the_result_is_the_same_without_numba_and_from_a_read_only_install():
    has_kernel, told, result = printed_after("import sys; sys.modules['numba'] = None", compiles=False)
    assert (has_kernel, told) == ("False", "True")
    assert printed_after(NOWHERE_TO_WRITE, compiles=True) == ["True", "False", result]
