import json
import sys
import threading
import time
import types

import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse, stats
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, make_classification, make_regression
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, StackingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from core import InputError, compare, evaluate, read_table, tune
from core.api import ask_evaluation
from core.experiments.evaluate.assessment import assess
from core.running.runner import Runner
from core.running.shared_pool import shared_pool
from tests.support.strangers import Cautious, by_method, codes, patients, pipeline, splits_of

FRAME = patients()
X, Y = make_classification(120, 6, flip_y=0.1, random_state=0)
SCORING = {
    "accuracy": "accuracy",
    "roc-auc": "roc_auc",
    "log-loss": "neg_log_loss",
    "rmse": "neg_root_mean_squared_error",
}


def assert_like_scikit_learn(result, model, features, target, metric):
    for estimate in result.to_dict(splits=True)["estimates"]:
        theirs = cross_val_score(model, features, target, cv=splits_of(estimate), scoring=SCORING[metric])
        assert estimate["scores"] == pytest.approx(np.abs(theirs), rel=1e-6)


@pytest.mark.parametrize("metric", ["accuracy", "roc-auc", "log-loss"])
@pytest.mark.parametrize("model", [pipeline(), Cautious()], ids=["text and labels", "own predict"])
def test_it_gets_every_column_and_scores_as_in_cross_val_score(model, metric):
    result = evaluate(FRAME, "ill", model, methods=["kfold", "bootstrap-oob"], k=3, rounds=2, metric=metric)
    assert_like_scikit_learn(result, model, FRAME.drop(columns="ill"), FRAME["ill"], metric)
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    ("model", "features", "target", "metric"),
    [
        (
            LGBMClassifier(n_estimators=5, subsample=0.5, subsample_freq=1, verbose=-1, n_jobs=1),
            FRAME[["age", "ward"]],
            FRAME["ill"],
            "roc-auc",
        ),
        (LGBMRegressor(n_estimators=5, verbose=-1, n_jobs=1), FRAME[["dose", "ward"]], FRAME["age"].round(), "rmse"),
        (
            XGBClassifier(n_estimators=5, subsample=0.5, enable_categorical=True, n_jobs=1),
            FRAME[["age", "ward"]],
            FRAME["ill"] == "yes",
            "accuracy",
        ),
        (XGBClassifier(n_estimators=5, n_jobs=1), *load_iris(return_X_y=True), "log-loss"),
        (make_sampling_pipeline(SMOTE(random_state=0), LogisticRegression()), X, Y, "roc-auc"),
        (GridSearchCV(LogisticRegression(), {"fit_intercept": [True, False]}, cv=2), X, Y * 10 + 2, "accuracy"),
        (LogisticRegression(), sparse.coo_matrix(X), list(Y), "roc-auc"),
        (make_pipeline(CountVectorizer(), MultinomialNB()), FRAME["note"], FRAME["ill"], "log-loss"),
        (make_pipeline(CountVectorizer(), LinearSVC()), list(FRAME["note"]), FRAME["ill"], "roc-auc"),
        (make_pipeline(FunctionTransformer(lambda cubes: cubes[:, 0]), SVC()), X.reshape(-1, 2, 3), Y, "accuracy"),
        (KNeighborsClassifier(4), pd.DataFrame(X), Y, "accuracy"),
        (
            make_pipeline(
                FunctionTransformer(lambda rows: rows * 30),
                sklearn.linear_model.SGDClassifier("log_loss", random_state=0),
            ),
            X,
            Y,
            "roc-auc",
        ),
        (StackingClassifier([("inner", LogisticRegression())], cv=2), X, Y, "log-loss"),
        (GridSearchCV(Pipeline([("last", None)]), {"last": [LinearSVC()]}, scoring="accuracy", cv=2), X, Y, "accuracy"),
        (SVC(kernel="precomputed"), X @ X.T, Y, "accuracy"),
        (Ridge(), *make_regression(60, 3, noise=5, random_state=0), "rmse"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_libraries_and_other_kinds_of_x(model, features, target, metric):
    result = evaluate(features, target, model=model, methods="kfold", k=3, metric=metric)
    assert_like_scikit_learn(result, model, features, target, metric)
    json.dumps(result.to_dict(), allow_nan=False)


def test_preprocess_puts_ours_in_front():
    options = {"methods": "kfold", "k": 3}
    ours = evaluate(FRAME, "ill", "tree", **options)
    theirs = evaluate(FRAME, "ill", DecisionTreeClassifier(random_state=0), preprocess=True, **options)
    assert by_method(theirs)["kfold"]["scores"] == by_method(ours)["kfold"]["scores"]


def test_the_catalogue_takes_arrays_sparse_matrices_and_groups_as_values():
    frame = pd.DataFrame(X).assign(y=Y, patient=np.arange(120) // 4)
    expected = by_method(evaluate(frame, "y", methods="kfold", group="patient"))
    for features in (X, sparse.csr_array(X)):
        assert by_method(evaluate(features, Y, methods="kfold", group=frame["patient"])) == expected


def test_rows_without_a_target_do_not_shift_the_others():
    gappy = FRAME.assign(ill=FRAME["ill"].mask(np.arange(120) % 7 == 0))
    result = evaluate(gappy, "ill", Cautious(), methods="kfold", k=3)
    assert_like_scikit_learn(result, Cautious(), gappy, gappy["ill"], "accuracy")
    assert "missing-target" in codes(result)


def test_the_users_configuration_reaches_the_fits():
    model = make_pipeline(StandardScaler(), make_column_transformer(("passthrough", ["age"])), LogisticRegression())
    with sklearn.config_context(transform_output="pandas"):
        result = evaluate(FRAME[["age", "ill"]], "ill", model, methods="holdout")
    assert by_method(result)["holdout"]["score"] > 0.6


def workers_are_ready():
    for _ in range(600):
        if shared_pool().pids:
            return True
        time.sleep(0.1)
    return False


def stranded_class(monkeypatch):
    """In a module that only this process has."""
    module = types.ModuleType("only_here")
    module.Stranded = type("Stranded", (DecisionTreeClassifier,), {"__module__": "only_here"})
    monkeypatch.setitem(sys.modules, "only_here", module)
    return module.Stranded


@pytest.mark.once
def test_the_same_seed_gives_the_same_numbers_wherever_the_fits_run(monkeypatch):
    lock = threading.Lock()

    class FromANotebook(DecisionTreeClassifier):
        pass

    class Unpicklable(DecisionTreeClassifier):
        def fit(self, X, y):
            with lock:
                return super().fit(X, y)

    def scores(kind, runner, seed=0):
        asked, view = ask_evaluation(X, Y, kind(splitter="random"), methods="kfold", seed=seed, shuffle=False)
        return by_method(assess(asked.completed(runner), view))["kfold"]["scores"]

    before = np.random.get_state()[1].copy()
    expected = scores(DecisionTreeClassifier, Runner(workers=False))
    assert (np.random.get_state()[1] == before).all()
    assert expected != scores(DecisionTreeClassifier, Runner(workers=False), seed=1)
    assert workers_are_ready()
    for kind in (FromANotebook, Unpicklable, stranded_class(monkeypatch)):
        assert scores(kind, Runner()) == expected


def test_the_choice_of_methods_fits_nothing_and_reads_no_clock():
    class Untouchable(Cautious):
        def fit(self, X, y):
            pytest.fail("fitted")

    designs = [ask_evaluation(FRAME, "ill", model)[0].experiment.design for model in (Untouchable(), pipeline())]
    assert [design.methods for design in designs] == [("holdout", "kfold", "bootstrap-oob")] * 2
    assert [design.recommended for design in designs] == ["kfold-twice", "repeated-kfold"]


def test_an_estimator_that_splits_rows_is_said_to_leak_under_the_bootstrap_only():
    search = make_pipeline(StandardScaler(), GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9]}, cv=2))
    leaking = evaluate(X, Y, search, methods=["kfold", "bootstrap-oob"], k=2, rounds=2)
    assert "bootstrap-leak" in codes(leaking)
    assert ["leak" in (each["caveat"] or "") for each in by_method(leaking).values()] == [False, True]
    assert "bootstrap-leak" not in codes(evaluate(X, Y, search, methods="holdout"))
    assert "bootstrap-leak" not in codes(evaluate(X, Y, SVC(), methods="bootstrap-oob", rounds=2))


def test_the_bootstrap_is_no_default_where_it_leaks():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9]}, cv=2)
    asked, view = ask_evaluation(X, Y, search)
    assert asked.experiment.design.methods == ("holdout", "kfold")
    (absence,) = assess(asked, view).absences
    assert "inside each fit" in absence.message and not absence.serious
    assert "bootstrap-oob" in ask_evaluation(X, Y, HistGradientBoostingClassifier())[0].experiment.design.methods


class Plain:
    def fit(self, X, y):
        self.cut = X["age"].median()

    def predict(self, X):
        return np.where(X["age"] > self.cut, "yes", "no")


def test_fit_and_predict_are_enough():
    holdout = by_method(evaluate(FRAME, "ill", Plain(), methods="holdout"), splits=True)["holdout"]
    ((train, test),) = splits_of(holdout)
    older = FRAME["age"].iloc[test] > FRAME["age"].iloc[train].median()
    assert holdout["score"] == pytest.approx((older == (FRAME["ill"].iloc[test] == "yes")).mean())


class Renaming(Cautious):
    def __init__(self, cut=0.2):
        self.cut = cut * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": {"C": 1}}, "`dict` is no estimator"),
        ({"model": lambda rows: rows}, "`function` is no estimator"),
        ({"model": LogisticRegression}, r"Pass an instance: `LogisticRegression\(\)`"),
        ({"model": make_pipeline(SimpleImputer())}, "has no `predict`"),
        ({"model": Renaming()}, "cannot be cloned"),
        ({"model": LogisticRegression()}, "Every fit failed: .*could not convert string.*`preprocess=True`"),
        ({"model": Cautious(stretch=3)}, "not probabilities from 0 to 1"),
        ({"model": KMeans(2), "features": ["age"]}, "not one of the target's classes"),
        ({"model": Ridge()}, "holds labels"),
        ({"model": Plain(), "metric": "roc-auc"}, "needs probabilities or margins"),
        ({"model": pipeline(), "params": {"clf__toll": 1}}, "Did you mean `clf__tol`"),
        ({"target": Y[:5]}, "120 rows, but the target has 5"),
        ({"target": X}, r"shape \(120, 6\)"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(FRAME, **{"target": "ill", "methods": "holdout"} | arguments)


def test_splits_that_fail_are_counted_and_left_out():
    class Picky(Cautious):
        def fit(self, X, y):
            if 7 not in set(X["id"]):
                raise RuntimeError("row 7 is needed")
            return super().fit(X, y)

    result = evaluate(FRAME, "ill", Picky(), methods="kfold", k=4)
    kfold = by_method(result)["kfold"]
    assert kfold["scores"].count(None) == 1
    assert kfold["score"] == pytest.approx(np.mean([each for each in kfold["scores"] if each is not None]))
    assert "1 of 4 fits failed" in repr(result) and "RuntimeError: row 7 is needed" in repr(result)


def test_tune_takes_nested_names_distributions_and_objects():
    model = make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=0))
    space = {
        "decisiontreeclassifier__max_depth": stats.randint(1, 4),
        "decisiontreeclassifier__ccp_alpha": stats.expon(scale=0.01),
        "decisiontreeclassifier__min_samples_split": (2, 30),
        "standardscaler": [StandardScaler(), "passthrough"],
    }
    result = tune(X, Y, model, space=space, trials=60, k=2)
    found = json.loads(json.dumps(result.to_dict()))
    tried = pd.DataFrame(trial["params"] for trial in found["trials"]).set_axis(
        ["depth", "alpha", "split", "step"], axis=1
    )
    assert set(tried["depth"]) == {1, 2, 3} and set(tried["step"]) == {"StandardScaler()", "passthrough"}
    assert tried["split"].dtype.kind == "i" and stats.kstest(tried["alpha"], stats.expon(scale=0.01).cdf).pvalue > 0.05
    rows = result.search.rows.rows
    winner = sklearn.clone(model).set_params(**result.search.best.params)
    assert found["best"]["score"] == pytest.approx(
        cross_val_score(winner, X[rows], Y[rows], cv=list(result.search.plan)).mean()
    )


def test_tune_finds_the_usual_hyperparameters_or_asks_for_a_space():
    found = tune(X, Y, make_pipeline(RandomForestClassifier(3)), trials=1, k=2).to_dict()
    assert found["default"]["params"] == {
        "randomforestclassifier__max_depth": None,
        "randomforestclassifier__n_estimators": 3,
    }
    with pytest.raises(InputError, match="Name some in `space`"):
        tune(FRAME, "ill", Cautious())
    with pytest.raises(InputError, match="Did you mean `cut`"):
        tune(FRAME, "ill", Cautious(), space={"cutt": (0, 1)})


def test_compare_keeps_the_order_given_and_tests_the_difference_on_shared_splits():
    result = compare(FRAME, "ill", {"*old*": Cautious(cut=0.01), "new": "logistic"}, level=0.9)
    found = result.to_dict()
    old, new = found["models"]
    (pair,) = found["pairs"]
    assert (old["name"], new["name"], pair["a"], pair["b"], found["winner"]) == ("*old*", "new", "*old*", "new", "new")
    by_name = {entry.name: entry.estimate.scores for entry in result.entries}
    development = FRAME.iloc[result.scorer.problem.rows]
    theirs = cross_val_score(Cautious(cut=0.01), development, development["ill"], cv=list(result.comparison.plan))
    assert by_name["*old*"] == pytest.approx(theirs)
    apart = theirs - by_name["new"]
    mean = np.average(apart, weights=[len(test) for _, test in result.comparison.plan])  # every row counts alike
    assert pair["difference"] == pytest.approx(old["score"] - new["score"]) == mean
    assert pair["low"] + pair["high"] == pytest.approx(2 * mean) and pair["high"] < 0 and pair["p"] < 0.1
    assert pair["test"] == "repeated CV"


def test_compare_names_a_list_and_declares_no_winner_between_equals():
    found = compare(X, Y, [SVC(), SVC(), "baseline"]).to_dict()
    assert [model["name"] for model in found["models"]] == ["SVC", "SVC 2", "baseline"]
    assert (found["winner"], found["pairs"][0]["difference"], len(found["pairs"])) == (None, 0, 3)


def test_compare_has_no_winner_if_a_model_never_fits():
    found = compare(FRAME, "ill", ["logistic", LogisticRegression()]).to_dict()
    assert (found["winner"], found["models"][1]["score"]) == (None, None)
    assert "fit-failed" in [notice["code"] for notice in found["notices"]]


def test_booleans_in_a_file_reach_it_as_pandas_would_read_them():
    frame = pd.DataFrame({"old": FRAME["age"] > 50, "dose": FRAME["dose"], "ill": FRAME["ill"] == "yes"})
    model = XGBClassifier(n_estimators=3, n_jobs=1)
    result = evaluate(read_table(frame.to_csv(index=False).encode()), "ill", model, methods="kfold", k=2)
    assert_like_scikit_learn(result, model, frame.drop(columns="ill"), frame["ill"], "accuracy")


def test_features_pick_from_a_list_of_lists_and_fractions_stay_fractions():
    picked = [by_method(evaluate(rows, Y, SVC(), features=[1], methods="holdout")) for rows in (X, X.tolist())]
    assert picked[0] == picked[1]
    trials = tune(X, Y, DecisionTreeClassifier(), space={"min_samples_leaf": (0.05, 0.3)}, trials=3, k=2).to_frame()
    assert trials["min_samples_leaf"].between(0.05, 0.3).all()
