"""Features with more labels than one-hot columns can serve."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from core import compare, evaluate, read_table, tune
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.follow_ups.importance import Importance
from core.learning.models import BASELINE, models_for
from core.learning.preprocessing import encoded_width, feature_frame, preprocessor
from core.learning.recipe import Recipe
from core.learning.shortcuts.features import preprocess
from core.reporting.refitting.final_model import refit
from core.reporting.scripts.script import evaluation_script, search_script
from core.running.runner import Runner
from core.running.unit import fit_and_predict
from core.workspace.file.opening import open_workspace
from tests.reporting.scripts.test_scripts import run, to_four_decimals
from tests.support.awkward_tables import fitted, outputs_of, problem_of, some_splits, table

SMALL = {"forest": {"n_estimators": 10}, "boosting": {"max_iter": 30}, "lasso": {"alpha": 0.1}, "mlp": {"max_iter": 40}}


def shops(count=100, rows=1200, classes=0, seed=0):
    """The shop explains nine tenths of the variance. The rows are in order of shop."""
    rng = np.random.default_rng(seed)
    shop = np.sort(rng.integers(count, size=rows))
    y = rng.normal(0, 3, count)[shop] + rng.normal(size=rows)
    if classes:
        y = np.array(list("abc"))[y.argsort().argsort() * classes // rows]
    return pd.DataFrame({"shop": [f"S{each}" for each in shop], "x": rng.normal(size=rows).round(3), "y": y})


def codes(result):
    return {notice["code"] for notice in result.to_dict()["notices"]}


@pytest.mark.parametrize(("task", "classes"), [("regression", 0), ("classification", 2)])
def test_every_model_learns_every_level(task, classes):
    frame = shops(60, 600, classes)
    metric = "accuracy" if classes else "r2"
    for model in set(models_for(task)) - {BASELINE}:
        result = evaluate(frame, "y", model, SMALL.get(model), methods="holdout", metric=metric)
        assert result.estimates[0].score > 0.72, model


def test_thousands_of_levels_take_one_column_and_are_learned():
    result = evaluate(shops(3000, 30_000), "y", methods="holdout", metric="r2")
    assert encoded_width(result.scorer.problem) == 2 and result.estimates[0].score > 0.85


@pytest.mark.parametrize("options", [{"methods": "bootstrap-oob", "rounds": 5}, {"methods": "kfold", "group": "visit"}])
def test_no_row_finds_its_own_target_in_a_copy_or_in_its_group(options):
    """The shop is noise, and a model that is shown the answer in it neglects `x`."""
    frame = shops(300, 700).assign(visit=range(700), y=lambda f: f.x + np.random.default_rng(1).normal(size=700))
    if "group" in options:
        frame = frame.loc[frame.index.repeat(3)]
    with_shop, without = (
        evaluate(frame, "y", features=names, metric="r2", **options).estimates[0].score
        for names in (["shop", "x"], ["x"])
    )
    assert with_shop == pytest.approx(without, abs=0.015)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_shortcut_gives_scikit_learns_features_to_the_last_bit(classes):
    frame = table(0, classes, ["pooled levels"], rows=90)
    problem = problem_of(frame.assign(berth=frame.cabin[::-1].to_numpy(), cabin=frame.cabin.mask(frame.index < 5)))
    features = feature_frame(problem)
    for train, test in some_splits(90):
        prepare = preprocessor(problem, train)
        learned = prepare.fit_transform(features.iloc[train], frame.y[train])
        assert_array_equal(
            preprocess(problem, train, test), np.vstack([learned, prepare.transform(features.iloc[test])])
        )


def test_training_rows_are_predicted_as_a_pipeline_predicts_them():
    frame = table(0, 0, ["pooled levels"], rows=90)
    train, test = split = some_splits(90)[0]
    pipeline = fitted(frame, KNeighborsRegressor(), train)
    block = fit_and_predict(problem_of(frame), Recipe("knn"), [split], ["mae"])
    assert_allclose(outputs_of(block), pipeline.predict(frame.iloc[test]))
    assert_allclose(block.training["mae"], np.abs(pipeline.predict(frame.iloc[train]) - frame.y[train]).mean())


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (0, {"model": "tree"}),
        (3, {"group": "town", "metric": "log-loss", "accept": "possible-group"}),
        (0, {"model": Ridge(), "preprocess": True}),
    ],
)
def test_the_script_prints_the_same_scores(classes, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own_model.py").write_text("from sklearn.linear_model import Ridge\nmodel = Ridge()")
    for name, count in (("first.csv", 40), ("second.csv", 45)):
        shops(count, 200, classes).assign(town=np.arange(200) % 23, kind=["p", "q"] * 100).to_csv(name, index=False)
    methods = ["kfold", "bootstrap-632"]
    result = evaluate(
        read_table("first.csv"), "y", methods=methods, k=3, rounds=3, test=read_table("second.csv"), **options
    )
    expected = {estimate.method: estimate.score for estimate in result.with_external}
    assert run(evaluation_script(result, "first.csv", "second.csv"))[1] == to_four_decimals(expected)


def test_the_script_of_a_search_and_the_downloaded_model_agree_too(tmp_path):
    shops(40, 200).to_csv(path := tmp_path / "shops.csv", index=False)
    search = tune(read_table(path), "y", trials=2, k=2).search
    assert run(search_script(search, path))[1]["best"] == to_four_decimals(search.best.score)
    (final,) = refit(search.experiment.dataset, Recipe("ridge"), Runner(workers=False))
    frame, new = pd.read_csv(path), shops(45, 60)
    expected = fitted(frame, Ridge(), np.arange(200)).predict(new)
    assert_allclose(skops.io.loads(final.file, trusted=final.trusted).predict(new), expected)


def test_importance_and_an_own_model_take_classes_in_short_integers():
    frame = shops(40, 300, classes=3).assign(y=lambda f: pd.factorize(f.y)[0].astype("int8"))
    board = compare(frame, "y", ["logistic"]).comparison
    losses = Importance.ask(board, board.experiment.candidates[0]).completed().losses["accuracy"].mean(axis=1)
    assert losses[0] > 0.3 > losses[1]
    assert evaluate(frame, "y", GaussianNB(), preprocess=True, methods="holdout").estimates[0].score > 0.6


def test_a_second_tables_new_labels_do_not_change_the_encoding():
    first, second = shops(30, 300), shops(35, 100, seed=1)
    result = evaluate(first, "y", methods="holdout", metric="mae", test=second)
    expected = np.abs(fitted(first, Ridge(), np.arange(300)).predict(second) - second.y).mean()
    assert result.external.score == pytest.approx(expected)


def test_levels_are_said_to_be_pooled_only_where_they_are():
    frame = shops(60, 400)
    own = make_pipeline(make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["shop"])), Ridge())
    about = {"pooled-levels", "target-encoded"}
    assert codes(evaluate(frame, "y", methods="holdout")) & about == {"target-encoded"}
    assert codes(evaluate(frame, "y", methods="holdout", encode="onehot")) & about == {"pooled-levels"}
    assert codes(tune(frame, "y", trials=1, encode="onehot")) & about == {"pooled-levels"}
    assert codes(compare(frame, "y", ["ridge"], encode="onehot")) & about == {"pooled-levels"}
    assert not codes(evaluate(frame, "y", own, methods="holdout")) & about


def test_a_saved_result_keeps_its_encoding(tmp_path):
    evaluate(shops(60, 400), "y", methods="holdout", encode="onehot").save(tmp_path / "pooled.zip")
    workspace, _ = open_workspace((tmp_path / "pooled.zip").read_bytes())
    assert "max_categories=30" in evaluation_script(assess(workspace.shown(Evaluation)))
    assert workspace.dataset.problem.spec.encode == "onehot"
