"""`evaluate` against scikit-learn, and against data whose truth is known."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from core import InputError, evaluate, read_table
from core.data.dataset import Dataset
from core.data.problem import Problem
from core.data.samples import load_sample
from core.experiments.evaluate import summary
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.inference.methods import METHODS
from core.inference.scorer import View
from core.learning.recipe import Recipe

PENGUINS = load_sample("penguins").frame
SEEN = ("resubstitution", "bootstrap-naive")


def by_method(frame, target, **options):
    return {entry["method"]: entry for entry in evaluate(frame, target, **options).to_dict(splits=True)["estimates"]}


def noise(rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd")).assign(y=rng.permutation(rows) % 2)


def line(rows):
    frame = noise(rows)
    return frame.assign(y=frame.a + frame.pop("d"))


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("bootstrap-naive", "loocv")])
def test_each_split_scores_as_a_plain_pipeline_does(method):
    frame = PENGUINS.drop(columns="year")
    estimate = by_method(frame, "sex", methods=[method], rounds=5)[method]
    numbers, labels = list(frame.select_dtypes("number")), ["species", "island"]
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), labels),
    )
    splits = [(split["train"], split["test"]) for split in estimate["splits"][:3]]
    pipeline = make_pipeline(prepare, LogisticRegression(tol=1e-10, max_iter=1000))
    assert estimate["scores"][:3] == approx(cross_val_score(pipeline, frame, frame.sex == "male", cv=splits).tolist())
    assert all(frame.sex.iloc[train + test].notna().all() for train, test in splits)


def test_the_nested_interval_follows_its_definition():
    frame = line(40)
    estimate = by_method(frame, "y", model="linear", metric="mse", methods=["nested-cv"])["nested-cv"]
    x, y = frame[list("abc")].to_numpy(), frame.y.to_numpy()

    def losses(without, tested):
        train = np.setdiff1d(range(40), without)
        return (LinearRegression().fit(x[train], y[train]).predict(x[tested]) - y[tested]) ** 2

    inner, outer = [], []
    for start in range(0, 125, 5):
        folds = [split["test"] for split in estimate["splits"][start : start + 5]]
        outer += [losses(fold, fold) for fold in folds]
        inner += [np.concatenate([losses(fold + other, other) for other in folds if other != fold]) for fold in folds]
    inner, outer = np.array(inner), np.array(outer)
    mse = 0.8 * np.mean((inner.mean(axis=1) - outer.mean(axis=1)) ** 2 - outer.var(axis=1, ddof=1) / 8)
    floor = inner.std(ddof=1) / 40**0.5
    centre = inner.mean() - 1.6 * (inner.mean() - outer.mean())
    assert (estimate["score"], estimate["fits"]) == (approx(centre), 375)
    assert estimate["high"] - centre == approx(1.959964 * np.clip(max(mse, 0) ** 0.5, floor, 5**0.5 * floor), rel=1e-3)


def test_corrected_t_and_out_of_bag_intervals_follow_from_the_scores():
    found = by_method(line(200), "y", metric="mae", methods=["corrected-t", "bootstrap-oob"])
    for name, factor in (("corrected-t", (1 / 25 + 1 / 9) ** 0.5), ("bootstrap-oob", 1)):
        scores = found[name]["scores"]
        expected = stats.t.interval(0.95, len(scores) - 1, np.mean(scores), np.std(scores, ddof=1) * factor)
        assert (found[name]["low"], found[name]["high"]) == approx(expected)


@pytest.mark.once
def test_shuffled_labels_score_at_chance_and_only_632_plus_sees_through_a_memoriser():
    runs = [
        by_method(
            noise(150, seed), "y", model="knn", params={"n_neighbors": 1}, rounds=30, holdout_repeats=5, kfold_repeats=1
        )
        for seed in range(4)
    ]
    means = {name: np.mean([run[name]["score"] for run in runs]) for name in runs[0]}
    assert [means.pop(name) for name in SEEN] == [1, 1]
    assert means.pop("bootstrap-632") == approx(0.684, abs=0.04)
    assert means == approx(dict.fromkeys(means, 0.5), abs=0.09)


def test_another_metric_or_level_refits_nothing_and_equals_a_fresh_run():
    first = evaluate(PENGUINS, "sex", methods=["kfold", "bootstrap-632plus"])
    fresh = evaluate(PENGUINS, "sex", methods=["kfold", "bootstrap-632plus"], metric="f1", level=0.9)
    assert assess(first.evaluation, View("f1", 0.9)).to_dict()["estimates"] == fresh.to_dict()["estimates"]


def test_methods_share_their_fits():
    names = [
        "bootstrap-naive",
        "bootstrap-oob",
        "bootstrap-loo",
        "bootstrap-632",
        "bootstrap-632plus",
        "resubstitution",
    ]
    assert evaluate(noise(40), "y", methods=names).evaluation.cost().fits == 201


def test_recommended_comes_by_default_or_by_name_only():
    assert evaluate(noise(40), "y", methods=["kfold"]).to_dict()["recommended"] is None
    named = evaluate(noise(40), "y", methods=["recommended"]).to_dict()["recommended"]
    assert named == evaluate(noise(40), "y").to_dict()["recommended"]
    assert 0 <= named["low"] < named["score"] < named["high"] <= 1


@pytest.mark.once
@pytest.mark.parametrize("metric", ["accuracy", "roc-auc", "f1", "log-loss", "rmse", "mae", "r2"])
def test_perfect_models_still_get_intervals_with_width(metric):
    frame = pd.DataFrame({"x": [0.0, 5.0] * 30, "y": [0, 10] * 30})
    task = "regression" if metric in ("rmse", "mae", "r2") else "classification"
    result = evaluate(
        frame, "y", "tree", metric=metric, task=task, rounds=20, holdout_interval="normal", accept="leak"
    ).to_dict()
    for estimate in [result["recommended"], *result["estimates"][1:]]:
        assert estimate["low"] <= estimate["score"] <= estimate["high"]
        assert estimate["high"] - estimate["low"] > 1e-3, estimate


def test_one_row_folds_pool_r2_and_decline_auc():
    frame = line(30)
    predicted = [
        LinearRegression().fit(frame.drop(row).iloc[:, :3], frame.y.drop(row)).predict(frame.iloc[[row], :3])[0]
        for row in range(30)
    ]
    found = by_method(frame, "y", model="linear", metric="r2", methods=["loocv", "kfold"], k=30)
    expected = 1 - np.mean((frame.y - predicted) ** 2) / frame.y.var(ddof=0)
    assert [found[name]["score"] for name in found] == approx([expected] * 2)
    with pytest.raises(InputError, match="single row has no ROC AUC"):
        evaluate(noise(30), "y", metric="roc-auc", methods=["loocv"])


def test_folds_without_the_rare_class_are_counted_and_not_averaged_as_zero():
    frame = noise(100).assign(y=[1] * 7 + [0] * 93)
    result = evaluate(frame.assign(a=frame.a + 20 * frame.y), "y", metric="recall", methods=["kfold"]).to_dict()
    assert (result["estimates"][0]["score"], result["estimates"][0]["scores"].count(None)) == (1, 3)
    assert any("3 of 10 splits" in notice["message"] for notice in result["notices"])


def test_no_method_puts_a_group_on_both_sides():
    frame = noise(90).assign(patient=np.arange(90) % 15)
    for name, estimate in by_method(frame, "y", group="patient", methods=list(METHODS), rounds=20).items():
        overlaps = [
            set(frame.patient[split["train"]]) & set(frame.patient[split["test"]]) for split in estimate["splits"]
        ]
        assert any(overlaps) == (name in ("resubstitution", "bootstrap-optimism"))


def test_in_time_order_training_comes_first_and_other_methods_are_declined():
    frame = noise(90).assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(90) * 7 % 45, "D"))
    result = evaluate(frame, "y", time="day").to_dict(splits=True)
    assert [estimate["method"] for estimate in result["estimates"]] == ["holdout", "kfold"]
    for estimate in [result["recommended"], *result["estimates"]]:
        assert all(frame.day[split["train"]].max() < frame.day[split["test"]].min() for split in estimate["splits"])
    assert "no coverage claimed" in result["recommended"]["interval"]
    with pytest.raises(InputError, match="before the test rows in time"):
        evaluate(frame, "y", time="day", methods=["bootstrap-oob"])


def test_leave_one_out_is_off_by_default_on_large_data():
    result = evaluate(line(3000), "y", rounds=5).to_dict()
    assert "loocv" not in [estimate["method"] for estimate in result["estimates"]]
    assert any("Leave-one-out" in notice["message"] for notice in result["notices"])


def test_a_default_selection_is_never_hours_of_work():
    problem, recipe = Problem.from_arrays(np.zeros((300_000, 10)), np.arange(300_000)), Recipe("forest")
    asked = Evaluation.ask(Dataset.without_table(problem), Candidate(recipe))
    notices = assess(asked).absences
    assert asked.cost().seconds < 1800
    assert "K-fold" in notices[0].message


def test_the_sentences_follow_the_result():
    def said(model):
        return " ".join(summary.why_they_differ(evaluate(line(200), "y", model, methods=["resubstitution", "kfold"])))

    assert "which is overfitting" in said("tree")
    assert "no clear sign of overfitting" in said("linear")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Species"}, "Did you mean `species`"),
        ({"model": "ridge"}, "cannot do classification"),
        ({"metric": "rmse"}, "metric for regression"),
        ({"model": "svm", "metric": "brier"}, "needs probabilities"),
        ({"methods": ["jackknife"]}, "no method named"),
        ({"params": {"C": -1}}, "must lie between"),
        ({"params": {"depth": 2}}, "no parameter of logistic"),
        ({"model": "knn", "params": {"n_neighbors": 340}, "methods": ["kfold"]}, "Every fit failed"),
        ({"features": ["species"]}, "cannot also be a feature"),
        ({"k": 400}, "number of rows, 344"),
        ({"seed": -1}, "seed must be"),
        ({"rounds": 10**6}, "bootstrap rounds"),
        ({"colour": "red"}, "no option named"),
        ({"model": "polynomial", "params": {"degree": 9}}, "terms"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(PENGUINS, **{"target": "species", **options})


@pytest.mark.once
def test_every_real_file_gets_through(real_files):
    for entry in json.loads((real_files / "manifest.json").read_text()):
        table, rows = read_table(real_files / entry["name"]), entry["rows"]
        if entry["name"] == "AirQualityUCI.csv":
            with pytest.raises(InputError, match=r"-200.*a code for a missing value"):
                evaluate(table, entry["target"])
            rows -= (table.frame[entry["target"]] == -200).sum()
            table = read_table(real_files / entry["name"], missing=[-200])
        result = evaluate(table, entry["target"], methods=["holdout"]).to_dict()
        assert (result["task"], result["rows"]) == (entry["task"], rows), entry["name"]
        assert result["estimates"][0]["score"] is not None


@pytest.mark.once
@pytest.mark.parametrize(("model", "rmse"), [("linear", 68_800), ("tree", 68_000)])
def test_housing(real_files, model, rmse):
    result = evaluate(read_table(real_files / "housing.csv"), "median_house_value", model, methods=["kfold"])
    assert result.estimates[0].score == approx(rmse, rel=0.03)


def test_parkinsons_falls_when_subjects_stay_together(real_files):
    table = read_table(real_files / "parkinsons.data")
    options = {"model": "knn", "params": {"n_neighbors": 1}, "methods": ["repeated-kfold"]}
    assert evaluate(table, "status", accept="possible-group", **options).estimates[0].score == approx(0.94, abs=0.02)
    grouped = evaluate(table, "status", group="name", group_by_prefix=True, **options).estimates[0].score
    assert evaluate(table, "status", **options).estimates[0].score == grouped == approx(0.75, abs=0.04)


def test_rounding_errors_of_an_exact_fit_are_no_heavy_tail():
    x = np.random.default_rng(1).normal(size=(60, 2))
    result = evaluate(
        pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": 2 * x[:, 0]}), "y", "linear", methods="recommended"
    )
    assert [notice.code for notice in result.notices] == ["leak"]


@pytest.mark.parametrize("metric", ["accuracy", "roc-auc"])
def test_a_bootstrap_too_large_to_keep_gives_the_same_scores(metric, monkeypatch):
    wine = load_wine(as_frame=True).frame
    methods = ["kfold", "bootstrap-naive", "bootstrap-oob"]
    whole = evaluate(wine, "target", "tree", methods=methods, metric=metric, rounds=30).to_dict()
    monkeypatch.setattr("core.experiments.evaluate.evaluation._KEPT_BYTES", 0)
    monkeypatch.setattr("core.limits.PREDICTION_BYTES", 10_000)
    assert evaluate(wine, "target", "tree", methods=methods, metric=metric, rounds=30).to_dict() == whole
    with pytest.raises(InputError, match="predictions would take"):
        evaluate(wine, "target", "tree", methods=[*methods, "bootstrap-632"], rounds=30)
