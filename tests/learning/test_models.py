"""Every model of the catalogue against scikit-learn, and what must hold for all of them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import dummy, ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from core.data.spec import CLASSIFICATION, REGRESSION
from core.learning.models import MODELS
from core.learning.preprocessing import feature_frame
from core.learning.recipe import Recipe
from core.notices import InputError
from core.running.unit import fit_and_predict
from tests.support.awkward_tables import fitted, outputs_of, problem_of, some_splits, table

SEED = 7
TROUBLES = ["gaps", "missing level", "unseen level", "constant"]
QUICK = {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 5}, "mlp": {"max_iter": 10}}
LOGISTIC = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-12)


def scaled(estimator):
    return TransformedTargetRegressor(estimator, transformer=StandardScaler())


CLASSIFIERS = {
    "logistic": LOGISTIC,
    "polynomial": make_pipeline(PolynomialFeatures(include_bias=False), LOGISTIC),
    "sgd": linear_model.SGDClassifier(
        "log_loss", learning_rate="invscaling", eta0=0.1, power_t=0.25, random_state=SEED
    ),
    "knn": neighbors.KNeighborsClassifier(),
    "naive-bayes": naive_bayes.GaussianNB(),
    "tree": tree.DecisionTreeClassifier(random_state=SEED),
    "forest": ensemble.RandomForestClassifier(5, random_state=SEED),
    "boosting": ensemble.HistGradientBoostingClassifier(max_iter=5),
    "svm": svm.SVC(),
    "mlp": neural_network.MLPClassifier(max_iter=10, random_state=SEED),
    "baseline": dummy.DummyClassifier(),
}
REGRESSORS = {
    "ridge": linear_model.Ridge(),
    "linear": linear_model.LinearRegression(),
    "lasso": linear_model.Lasso(),
    "polynomial": make_pipeline(PolynomialFeatures(include_bias=False), linear_model.Ridge()),
    "sgd": scaled(linear_model.SGDRegressor(random_state=SEED)),
    "knn": neighbors.KNeighborsRegressor(),
    "tree": tree.DecisionTreeRegressor(random_state=SEED),
    "forest": ensemble.RandomForestRegressor(5, random_state=SEED),
    "boosting": ensemble.HistGradientBoostingRegressor(max_iter=5),
    "svm": scaled(svm.SVR()),
    "mlp": scaled(neural_network.MLPRegressor(max_iter=10, random_state=SEED)),
    "baseline": dummy.DummyRegressor(),
}
CASES = [(name, 2 * (task == CLASSIFICATION)) for name, model in MODELS.items() for task in model.estimators]


def recipe_for(name, **params):
    return Recipe(name, QUICK.get(name, {}) | params, SEED)


@pytest.mark.parametrize(("name", "classes"), CASES + [(name, 3) for name in CLASSIFIERS])
def test_each_split_matches_scikit_learn(name, classes):
    frame = table(0, classes, TROUBLES, rows=80, rare_class=classes == 3)
    for split in some_splits(80)[:2]:
        block = fit_and_predict(problem_of(frame), recipe_for(name), [split])
        pipeline = fitted(frame, (CLASSIFIERS if classes else REGRESSORS)[name], split.train)
        assert not block.errors
        assert_allclose(block.predicted, pipeline.predict(tested := frame.iloc[split.test]), rtol=1e-7)
        if hasattr(pipeline, "predict_proba"):
            assert_allclose(block.scores[:, pipeline.classes_], pipeline.predict_proba(tested), atol=1e-6)
        elif classes:
            ours = block.scores[:, 1] if classes == 2 else block.scores[:, pipeline.classes_]
            assert_allclose(ours, pipeline.decision_function(tested), atol=1e-6)


@pytest.mark.parametrize(("name", "classes"), [("logistic", 3), ("polynomial", 0), ("svm", 0), ("knn", 2)])
@pytest.mark.parametrize("options", [{}, {"impute": "mean", "scale": "minmax", "encode": "ordinal"}])
def test_the_exported_pipeline_is_the_model_that_was_scored(name, classes, options):
    problem, split = problem_of(table(1, classes, [*TROUBLES, "unseen gap"]), **options), some_splits(48)[0]
    features = feature_frame(problem)
    pipeline = recipe_for(name).pipeline(problem).fit(features.iloc[split.train], problem.y[split.train])
    expected = (pipeline.predict_proba if classes else pipeline.predict)(features.iloc[split.test])
    assert_allclose(outputs_of(fit_and_predict(problem, recipe_for(name), [split])), expected, atol=1e-5)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_changing_test_rows_changes_no_fit(name, classes):
    frame, split = table(2, classes, ["gaps", "missing level"], rows=80), some_splits(80)[0]
    changed, spoiled = frame.copy(), split.test[:-1]
    changed.loc[spoiled, ["a", "b", "gaps", "kind", "y"]] = [1e6, np.nan, -40.0, "new", frame.y.max()]
    before, after = (
        outputs_of(fit_and_predict(problem_of(version), recipe_for(name), [split])) for version in (frame, changed)
    )
    assert_allclose(after[-1], before[-1], rtol=1e-9, atol=1e-12)
    assert name == "baseline" or not np.array_equal(after[:-1], before[:-1])


@pytest.mark.parametrize(
    ("name", "task", "parameter"),
    [(name, task, key) for name, model in MODELS.items() for task in model.estimators for key in model.tunable(task)],
)
def test_every_offered_hyperparameter_has_an_effect(name, task, parameter):
    problem, usual = (
        problem_of(table(3, 2 * (task != REGRESSION), rows=160)),
        MODELS[name].tunable(task)[parameter].usual,
    )
    ends = (usual.low, min(usual.high, 30)) if usual.is_whole else (float(usual.low), float(usual.high))
    results = []
    for value in usual.choices or ends:
        recipe = recipe_for(name, **{parameter: value})
        recipe.check(problem)
        results.append(outputs_of(fit_and_predict(problem, recipe, some_splits(160)[:1])).round(6).tobytes())
    assert len(set(results)) == len(results)


def test_training_scores_come_from_the_same_fits():
    frame, splits = table(4, 2), some_splits(48)
    for name in ("logistic", "knn"):
        block = fit_and_predict(problem_of(frame), Recipe(name), splits, ["accuracy"])
        expected = [
            fitted(frame, CLASSIFIERS[name], train).score(frame.iloc[train], frame.y[train]) for train, _ in splits
        ]
        assert_allclose(block.training["accuracy"], expected)
        assert_array_equal(block.predicted, fit_and_predict(problem_of(frame), Recipe(name), splits).predicted)


def test_only_fits_that_ran_out_of_iterations_count_as_unconverged():
    problem = problem_of(table(5, 0))
    counts = [
        fit_and_predict(problem, recipe_for(name), some_splits(48)).unconverged for name in ("mlp", "boosting", "svm")
    ]
    assert counts == [3, 0, 0]


@pytest.mark.parametrize(
    ("name", "params", "words"),
    [
        ("ridge", {}, "cannot do classification"),
        ("tree", {"depth": 3}, "depth"),
        ("tree", {"max_depth": 0}, "must lie between"),
        ("tree", {"criterion": "luck"}, "cannot be"),
        ("mlp", {"early_stopping": True}, "cannot be switched on"),
        ("polynomial", {"degree": 20}, "terms"),
    ],
)
def test_what_cannot_be_fitted_is_refused(name, params, words):
    with pytest.raises(InputError, match=words):
        Recipe(name, params).check(problem_of(table(6, 2)))


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_only_ensembles_and_networks_count_as_slow_on_small_data(name, classes):
    for rows in (50, 499):
        seconds = Recipe(name).seconds(problem_of(table(0, classes, TROUBLES, rows)))
        assert (seconds > 0.03) == (name in QUICK)
