"""Weights of rows: fits and scores are scikit-learn's, and intervals count the effective rows."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, recall_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import InputError, compare, evaluate, read_table, score, tune
from core.cli import main
from core.experiments.tune.honest import honest_estimates
from core.inference.intervals import wilson
from core.learning.models import MODELS
from core.learning.preprocessing import feature_frame
from core.learning.weighting import weight_argument
from core.predictions.metrics import METRICS, metrics_for
from core.predictions.outcomes import Outcomes
from core.reporting.scripts.scoring_script import scoring_script
from core.reporting.scripts.script import evaluation_script, search_script
from core.workspace.file.opening import open_workspace
from tests.reporting.scripts.test_scripts import few_repeats, run, to_four_decimals  # noqa: F401
from tests.support.reference_metrics import REFERENCES

SMALL = {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 5, "min_samples_leaf": 5}, "mlp": {"max_iter": 10}}


def survey(rows=120, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, rows))
    amount = 9 + a + b * (a > 0) + random.normal(size=rows)
    weights = np.round(100 * np.exp(a / 2 + random.normal(size=rows) / 2)) * (np.arange(rows) % 17 > 0)
    return pd.DataFrame({"a": a, "b": b, "amount": amount, "y": np.where(amount > 9.3, "yes", "no"), "w": weights})


FRAME = survey()
AB = ["a", "b"]


def outcomes(task, seed, classes=2):
    random = np.random.default_rng(seed)
    weights = random.integers(0, 5, 90) * 0.37
    if task == "regression":
        y = random.uniform(1, 9, 90)
        return Outcomes(y, y + random.uniform(-1, 2, 90), None, 0, None, 5.0, weights=weights)
    y = np.arange(90) % classes
    chances = random.dirichlet(np.ones(classes) * 3, 90).round(1) + 0.1 + 0.1 * np.eye(classes)[y]
    chances /= chances.sum(axis=1, keepdims=True)
    return Outcomes(y, chances.argmax(axis=1), chances, classes, 1 if classes == 2 else None, 0.0, weights=weights)


@settings(max_examples=3, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.sampled_from([2, 3]))
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_metric_is_the_weighted_one(task, seed, classes):
    weighted = outcomes(task, seed, classes)
    copies = replace(
        weighted.take(np.repeat(np.arange(90), np.rint(weighted.weights / 0.37).astype(int))), weights=None
    )
    for name in metrics_for(task):
        metric = METRICS[name]
        halves = [weighted.take(part) for part in (slice(45), slice(45, 90))]
        expected = [REFERENCES[name](half, half.weights) for half in halves]
        assert metric.by_split(weighted, np.array([45, 45])) == pytest.approx(expected, rel=1e-5, abs=1e-7), name
        assert metric.no_information(weighted) == pytest.approx(metric.no_information(copies), abs=1e-6), name

        # A row's value says how far the score moves with that row's weight.
        values = metric.row_values(weighted, np.zeros(90, int))
        row = int(weighted.weights.argmax())
        more, less = (weighted.weights * (1 + step * (np.arange(90) == row)) for step in (0.01, -0.01))
        slope = (REFERENCES[name](weighted, more) - REFERENCES[name](weighted, less)) / 0.02
        assert (values[row] - metric.score(weighted)) / 90 == pytest.approx(slope, rel=0.01, abs=1e-5), name


def by_scikit_learn(result, make, X, y, weights, measure):
    (estimate,) = result.estimates
    scores = []
    for train, test in estimate.plans[0]:
        model = make(train)
        model.fit(X.iloc[train], y[train], **{weight_argument(model): weights(train)})
        scores.append(measure(y[test], model.predict(X.iloc[test]), sample_weight=FRAME.w.to_numpy()[test]))
    return estimate.scores, scores


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("model", "task"), [(name, task) for name in MODELS if name != "knn" for task in MODELS[name].estimators]
)
def test_a_model_of_the_catalogue_is_fitted_with_weights_of_mean_one(model, task):
    target, measure = ("y", accuracy_score) if task == "classification" else ("amount", root_mean_squared_error)
    result = evaluate(FRAME, target, model, SMALL.get(model), "kfold", features=AB, weight="w", k=3)
    problem, recipe, w = result.scorer.problem, result.evaluation.candidate.recipe, FRAME.w.to_numpy()
    make = lambda train: recipe.pipeline(problem, train)  # noqa: E731
    scaled = lambda train: w[train] / w[train].mean()  # noqa: E731
    ours, theirs = by_scikit_learn(result, make, feature_frame(problem), problem.y, scaled, measure)
    assert ours == pytest.approx(theirs, rel=1e-4)


@pytest.mark.parametrize(
    ("model", "argument"),
    [
        (make_pipeline(StandardScaler(), LogisticRegression(C=0.001)), "logisticregression__sample_weight"),
        (RandomForestClassifier(5, random_state=0), "sample_weight"),
        (GridSearchCV(make_pipeline(LogisticRegression()), {}, cv=2), "logisticregression__sample_weight"),
        (VotingClassifier([("one", LogisticRegression())]), "sample_weight"),
    ],
)
def test_an_own_model_gets_the_weights_as_they_are(model, argument):
    assert weight_argument(model) == argument
    w = FRAME.w.to_numpy()
    result = evaluate(FRAME[AB], FRAME.y, model, methods="kfold", weight=w, k=3)
    ours, theirs = by_scikit_learn(
        result, lambda _: clone(model), FRAME[AB], FRAME.y.to_numpy(), w.take, accuracy_score
    )
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("knn", "neighbours"),
        (make_pipeline(StandardScaler(), KNeighborsClassifier()), "Pipeline"),
        (CalibratedClassifierCV(KNeighborsClassifier()), "CalibratedClassifierCV"),
    ],
)
def test_a_model_that_cannot_take_weights_is_refused_by_name(model, name):
    with pytest.raises(InputError, match=f"{name}`? cannot take weights"):
        compare(FRAME, "y", ["logistic", model], features=AB, weight="w")


@pytest.mark.parametrize(
    ("values", "cause"),
    [(FRAME.w.mask(FRAME.index < 2), "no value in 2 rows"), (FRAME.w - 1, "below 0"), (FRAME.y, "no numbers")],
)
def test_bad_weights_are_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(FRAME.assign(w=values), "amount", features=AB, weight="w")


@pytest.mark.parametrize("target", ["y", "amount"])
def test_the_unit_of_the_weights_changes_nothing(target):
    options = {"features": AB, "weight": "w", "rounds": 20, "holdout_repeats": 3}
    first, second = (evaluate(FRAME.assign(w=FRAME.w * unit), target, **options).to_frame() for unit in (1, 1e-5))
    assert first[["score", "low", "high"]].to_numpy() == pytest.approx(second[["score", "low", "high"]], nan_ok=True)
    alike = evaluate(FRAME.assign(w=7), target, **options)
    plain = evaluate(FRAME, target, **options | {"weight": None})
    assert alike.recommended.figures() == pytest.approx(plain.recommended.figures())


def test_an_interval_counts_the_effective_rows_of_its_own_class():
    # Each class has one kind of weight, so recall rests on 40 equal rows, however light they are.
    frame = pd.DataFrame({"ill": ["yes"] * 40 + ["no"] * 60, "test": ["yes"] * 30 + ["no"] * 70})
    weights = np.where(frame.ill == "yes", 1.0, 50.0)
    plain, weighted = (score(frame, "ill", "test", "recall", weight=each).to_frame() for each in (None, weights))
    assert weighted.score[0] == recall_score(frame.ill, frame.test, pos_label="yes", sample_weight=weights)
    assert (weighted.low[0], weighted.high[0]) == pytest.approx((plain.low[0], plain.high[0]), abs=0.025)

    frame = pd.DataFrame({"x": np.tile([0, 1], 200), "y": np.tile(["a", "b"], 200), "w": np.tile([1, 1, 1, 1, 20], 80)})
    (holdout,) = evaluate(frame, "y", methods="holdout", weight="w", accept="leak").estimates
    w = frame.w.to_numpy()[holdout.plans[0].split(0).test]
    assert holdout.interval.low == pytest.approx(wilson(1, w.sum() ** 2 / (w**2).sum(), 1.959964).low)


def test_declared_weights_are_used_unless_declined(tmp_path, capsys):
    rows = FRAME[["a", "b", "y", "w"]].itertuples(index=False)
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute y {no,yes}\n@data\n% a comment\n"
    (arff := tmp_path / "s.arff").write_text(head + "".join(f"{a!r},{b!r},{y},{{{w}}}\n" for a, b, y, w in rows))
    cells = FRAME[["w", "a", "b", "y"]].to_csv(sep="\t", index=False, header=False)
    (orange := tmp_path / "s.tab").write_text(f"w\ta\tb\ty\nc\tc\tc\td\nweight\t\t\tclass\n{cells}")
    for flags, weight in (([], "w"), (["--no-weight"], None)):
        expected = evaluate(FRAME, "y", methods="kfold", features=AB, weight=weight).estimates[0].score
        for file in (arff, orange):
            script = tmp_path / "s.py"
            main(["evaluate", str(file), "--target=y", "--method=kfold", "--json", f"--script={script}", *flags])
            assert json.loads(capsys.readouterr().out)["estimates"][0]["score"] == pytest.approx(expected)
            assert run(script.read_text())[1] == to_four_decimals({"kfold": expected})


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("y", {"params": {"l1_ratio": 0.5}, "metric": "log-loss"}),
        ("y", {"model": "tree", "metric": "roc-auc"}),
        ("amount", {"model": "polynomial", "metric": "mae"}),
        ("amount", {"test": "with weights"}),
    ],
)
def test_a_script_prints_the_weighted_scores(tmp_path, target, options):
    FRAME.to_csv(path := tmp_path / "first.csv", index=False)
    survey(40, seed=1).to_csv(second := tmp_path / "second.csv", index=False)
    options = options | ({"test": read_table(second)} if "test" in options else {})
    methods = [
        "recommended",
        "holdout",
        "kfold",
        "bootstrap-loo",
        "bootstrap-632plus",
        "bootstrap-optimism",
        "nested-cv",
    ]
    result = evaluate(read_table(path), target, methods=methods, features=AB, weight="w", rounds=4, k=3, **options)
    expected = {each.method: each.score for each in result.with_external} | {"recommended": result.recommended.score}
    assert run(evaluation_script(result, path, second))[1] == to_four_decimals(expected)


def test_a_weighted_search_and_scoring_are_saved_and_scripted(tmp_path):
    FRAME.assign(guess=FRAME.a + 9).to_csv(path := tmp_path / "first.csv", index=False)
    table = read_table(path)
    tuned = tune(table, "y", "forest", space={"n_estimators": [2, 4]}, strategy="grid", features=AB, weight="w")
    printed = run(search_script(tuned.search, path))[1]
    assert printed["bbc-cv"] == pytest.approx(honest_estimates(tuned.search)[0].score, abs=1e-4)

    tuned.save(tmp_path / "w.zip")
    workspace, _ = open_workspace((tmp_path / "w.zip").read_bytes())
    (search,) = workspace.history.results
    assert search.experiment.problem.fingerprint == tuned.search.experiment.problem.fingerprint
    assert workspace.table.dataset.is_same_as(search.experiment.dataset)

    scored = score(table, "amount", "guess", weight="w")
    expected = root_mean_squared_error(FRAME.amount, FRAME.a + 9, sample_weight=FRAME.w)
    assert run(scoring_script(scored, path))[0]["scores"]["guess"] == pytest.approx(expected)
    assert scored.to_frame().score[0] == pytest.approx(expected)
