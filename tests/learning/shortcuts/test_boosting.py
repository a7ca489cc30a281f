"""The compiled kernel of boosting against scikit-learn, to the last bit."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from core import evaluate, read_table
from core.learning.recipe import Recipe
from core.learning.shortcuts import boosting
from core.learning.shortcuts.compiled import ensemble_for
from core.resampling.folds import kfold
from core.running.families import fit_family
from core.running.fits import Request
from core.running.threads import one_thread
from core.running.unit import fit_and_predict
from tests.support.awkward_tables import TROUBLES, outputs, outputs_of, problem_of, some_splits, table

EXAMPLES = settings(max_examples=int(os.environ.get("FOLDWISE_EXAMPLES", 40)), derandomize=True, deadline=None)
seeds = st.integers(0, 10**6)
growth = st.fixed_dictionaries(
    {"max_iter": st.integers(1, 4), "min_samples_leaf": st.sampled_from([1, 1, 2, 5, 20])},
    optional={
        "learning_rate": st.sampled_from([0.01, 0.3, 1, 30.0]),  # the last drives probabilities to 0 and 1
        "max_depth": st.integers(1, 8),
        "max_leaf_nodes": st.none() | st.integers(2, 20),
        "l2_regularization": st.sampled_from([0, 0.1, 5.0]),
    },
)


@pytest.fixture(autouse=True, scope="module")
def _loaded():
    assert boosting.KERNEL.load(), boosting.KERNEL.fault
    with one_thread():
        yield


@pytest.fixture
def rounds_run(monkeypatch):
    """The number of rounds in each call of the kernel."""
    monkeypatch.setattr("core.running.runner.shared_pool", lambda: None)
    rounds, real = [], boosting.KERNEL.module.add_rounds
    monkeypatch.setattr(boosting.KERNEL.module, "add_rounds", lambda *args: rounds.append(args[3]) or real(*args))
    return rounds


def tied_table(seed, classes):
    """It may be tiny or a bootstrap resample, and its columns constant, tied, or too fine for 255 bins."""
    random = np.random.default_rng(seed)
    rows = random.choice([3, 12, 60, 255, 256, 500])
    levels = random.choice([1, 2, 3, 10, 300, 10**9], random.integers(1, 7))
    features = random.integers(levels, size=(rows + 30, len(levels))) * random.choice([1, -0.1, 1e-16], len(levels)) + 1
    y = random.integers(classes or 9, size=rows) * (1 if classes else random.choice([1, 0.1, -1e9]))
    drawn = random.integers(rows, size=rows) if random.random() < 0.3 else np.arange(rows)
    return features[drawn], np.r_[0, 1, y[drawn][2:]], features


def assert_same(estimator, features, y, asked):
    ours = next(ensemble_for(estimator, features, y).predictions(asked))
    fitted = clone(estimator).fit(features, y)
    assert_array_equal(ours, fitted.predict_proba(asked) if is_classifier(fitted) else fitted.predict(asked))


@EXAMPLES
@given(seeds, st.sampled_from([2, 2, 3, 9]), growth)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_classes(seed, classes, params):
    assert_same(HistGradientBoostingClassifier(**params), *tied_table(seed, classes))


@EXAMPLES
@given(seeds, st.sampled_from(["squared_error", "absolute_error"]), growth)
def test_amounts(seed, loss, params):
    assert_same(HistGradientBoostingRegressor(loss, **params), *tied_table(seed, 0))


def test_leaves_of_equal_gain_are_split_in_scikit_learns_order():
    features = (np.arange(64)[:, None] >> np.arange(6) & 1).astype(float)
    y = features @ 2.0 ** np.arange(6)  # so all leaves of one depth gain the same
    for leaves in range(3, 32, 2):
        estimator = HistGradientBoostingRegressor(max_iter=1, max_leaf_nodes=leaves, min_samples_leaf=1)
        assert_same(estimator, features, y, features)


def test_a_table_with_several_groups_of_features():
    features = np.random.default_rng(0).normal(size=(300, 40))
    assert_same(HistGradientBoostingRegressor(max_iter=2), features, features[:, ::3].sum(axis=1), features + 0.01)


@settings(EXAMPLES, max_examples=8)
@given(seeds, st.sampled_from([0, 2, 4]), st.sets(st.sampled_from(sorted(TROUBLES)), max_size=4), st.booleans())
def test_boosting_of_the_catalogue_is_a_pipelines(seed, classes, troubles, absent_class):
    frame, params = table(seed, classes, troubles, rare_class=absent_class), {"max_iter": 3, "min_samples_leaf": 3}
    splits = some_splits(len(frame))
    ours = fit_and_predict(problem_of(frame), Recipe("boosting", params, seed), splits)
    estimator = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(**params)
    assert_array_equal(outputs_of(ours), outputs(frame, estimator, splits))


def test_a_search_over_rounds_costs_one_fit_of_the_largest(rounds_run):
    frame, splits = table(0, 3), some_splits(48)[:1]
    recipes = [Recipe("boosting", {"max_iter": size, "min_samples_leaf": 3}) for size in (4, 9, 2)]
    blocks = fit_family(problem_of(frame), recipes, splits, ())
    assert sum(rounds_run) == 9
    for recipe, block in zip(recipes, blocks):
        assert_array_equal(outputs_of(block), outputs(frame, HistGradientBoostingClassifier(**recipe.params), splits))


class Subclass(HistGradientBoostingClassifier):
    pass


@pytest.mark.parametrize(
    "estimator",
    [
        HistGradientBoostingClassifier(class_weight="balanced"),
        HistGradientBoostingClassifier(early_stopping=True),
        HistGradientBoostingClassifier(max_features=0.5),
        HistGradientBoostingClassifier(max_bins=16),
        HistGradientBoostingClassifier(categorical_features=[0]),
        HistGradientBoostingClassifier(loss="squared_error"),
        HistGradientBoostingClassifier(learning_rate=0),
        HistGradientBoostingClassifier(learning_rate=np.float32(0.1)),
        HistGradientBoostingClassifier(max_leaf_nodes=1),
        HistGradientBoostingClassifier(random_state=-1),
        HistGradientBoostingRegressor(loss="poisson"),
        HistGradientBoostingRegressor(monotonic_cst=[1]),
        Subclass(),
    ],
    ids=str,
)
def test_other_parameters_are_left_to_scikit_learn(estimator):
    assert ensemble_for(estimator, np.arange(50.0)[:, None], np.arange(50) % 2) is None


@pytest.mark.parametrize(("stops", "most"), [("auto", 10_000), (False, 200_000)])
def test_so_are_tables_that_it_would_take_a_sample_of(stops, most):
    estimator = HistGradientBoostingRegressor(early_stopping=stops)
    assert ensemble_for(estimator, np.ones((most, 1)), np.ones(most))
    assert ensemble_for(estimator, np.ones((most + 1, 1)), np.ones(most + 1)) is None


def test_so_are_weights_of_rows(rounds_run):
    frame = table(0, 2)
    evaluate(frame.assign(w=frame.b), "y", "boosting", {"max_iter": 2}, ["kfold"], k=2, weight="w")
    assert not rounds_run


OWN = HistGradientBoostingClassifier(max_iter=4, min_samples_leaf=3)


@pytest.mark.parametrize(
    ("model", "gap", "by_kernel"),
    [
        (OWN, False, 3),
        (make_pipeline(StandardScaler(), OWN), False, 3),
        (make_pipeline(FunctionTransformer(lambda frame: frame.round().abs().astype("category")), OWN), False, 0),
        (OWN, True, 0),  # in the training rows of two folds, and the test rows of one
    ],
)
def test_a_users_own_boosting(model, gap, by_kernel, rounds_run):
    frame = table(0, 3, rows=60)
    features, y = frame[["a", "b"]].round(1), frame.y.map({0: "z", 1: "b", 2: "m"})
    features.iloc[0, 0] = np.nan if gap else 0
    (estimate,) = evaluate(features, y, model, methods=["kfold"], k=3, metric="log-loss").estimates
    theirs = cross_val_score(model, features, y, cv=list(estimate.plans[0]), scoring="neg_log_loss")
    assert estimate.scores == pytest.approx(-theirs, rel=1e-12)
    assert len(rounds_run) == by_kernel


def test_a_shared_generator_is_left_as_scikit_learn_leaves_it():
    features, y, _ = tied_table(0, 0)
    ours, theirs = np.random.RandomState(0), np.random.RandomState(0)
    assert ensemble_for(HistGradientBoostingRegressor(max_iter=1, random_state=ours), features, y)
    HistGradientBoostingRegressor(max_iter=1, random_state=theirs).fit(features, y)
    assert ours.random() == theirs.random()


def test_the_guess_at_the_time_follows_the_code_that_will_run():
    problem = problem_of(table(0, 2, rows=300))
    compiled, plain = Recipe("boosting"), Recipe("boosting", {"max_features": 0.9})
    assert compiled.seconds(problem) == plain.seconds(problem)  # which decides the default methods
    quick, slow = (Request(each, kfold(problem, 3, 0)).fit_seconds(problem) for each in (compiled, plain))
    assert 5 * quick < slow


@pytest.mark.once
@pytest.mark.skipif(not os.environ.get("FOLDWISE_REAL_FILES"), reason="needs the real tables")
@pytest.mark.parametrize(
    ("file", "target", "estimator"),
    [
        ("Heart.csv", "AHD", HistGradientBoostingClassifier()),
        ("winequality-red.csv", "quality", HistGradientBoostingClassifier(max_iter=30)),
        ("winequality-red.csv", "alcohol", HistGradientBoostingRegressor("absolute_error")),
        ("housing.csv", "median_house_value", HistGradientBoostingRegressor()),
    ],
)
def test_real_tables(file, target, estimator):
    frame = read_table(Path(os.environ["FOLDWISE_REAL_FILES"], file)).frame.dropna()
    features = pd.get_dummies(frame.drop(columns=target)).to_numpy(float)
    assert_same(estimator, features[::3], frame[target].to_numpy()[::3], features)
