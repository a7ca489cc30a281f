"""A result gives its predictions, its model, its charts and a threshold, and each agrees with scikit-learn."""

import doctest
import pickle
import pickletools
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import core
from core import InputError, compare, evaluate, load, read_table, score, tune
from core.api import follow_up_log
from core.api.results import TuneResult
from core.inference.methods import METHODS

OWN = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
FEATURES = ["a", "b"]


def table(rows=90):
    """The index is text, unsorted, and has each label twice."""
    rng = np.random.default_rng(3)
    a, b = rng.normal(size=(2, rows))
    ill = np.where(2 * a + rng.normal(size=rows) > 0.5, "yes", "no")
    return pd.DataFrame({"a": a, "b": b, "ill": ill}, index=[f"p{7 * row % (rows // 2)}" for row in range(rows)])


def splits_of(result, method="kfold"):
    (found,) = [each for each in result.to_dict(splits=True)["estimates"] if each["method"] == method]
    return [(each["train"], each["test"]) for each in found["splits"]]


def needs_foldwise(model):
    words = [word for _, word, _ in pickletools.genops(pickle.dumps(model)) if isinstance(word, str)]
    return any(word.startswith(("core.", "foldwise.")) for word in words)


@pytest.mark.parametrize("model", ["logistic", OWN], ids=["catalogue", "own"])
@pytest.mark.parametrize("apart", [False, True])
def test_predictions_equal_cross_val_predict_under_the_callers_index(model, apart):
    frame = table().assign(ill=lambda rows: (rows.ill == "yes").astype(object).mask(np.arange(90) % 10 == 0))
    if model is OWN:  # scikit-learn takes no booleans that are stored as objects
        frame["ill"] = frame.ill.astype(float)
    data = (frame[FEATURES], frame.ill) if apart else (frame, "ill")
    result = evaluate(*data, model=model, methods=["holdout", "kfold"], k=3)
    found = result.predictions()

    kept = np.flatnonzero(frame.ill.notna())
    splits = [tuple(np.searchsorted(kept, side) for side in split) for split in splits_of(result)]
    X, y = frame[FEATURES].iloc[kept], frame.ill.iloc[kept].infer_objects()
    assert found.index.equals(X.index) and found.row.tolist() == kept.tolist()
    assert found.actual.equals(y) and found.predicted.dtype == y.dtype
    assert found.predicted.tolist() == cross_val_predict(OWN, X, y, cv=splits).tolist()
    assert np.allclose(found.iloc[:, 4:], cross_val_predict(OWN, X, y, cv=splits, method="predict_proba"), atol=1e-5)
    assert result.predictions("holdout").row.tolist() == sorted(splits_of(result, "holdout")[0][1])


def test_predictions_of_seen_rows_give_no_table_curves_or_threshold():
    result = evaluate(table(), "ill", methods=["resubstitution", "bootstrap-optimism"], rounds=20)
    for ask in (result.predictions, lambda: result.plot("roc"), lambda: result.threshold(recall=0.9)):
        with pytest.raises(InputError):
            ask()


@pytest.mark.once
def test_no_method_gives_predictions_of_rows_that_their_fit_has_seen():
    """One nearest neighbour is right on every row that it has seen, and on only half of the others here."""
    noise = table(60).assign(ill=np.random.default_rng(0).permutation(["yes", "no"] * 30))
    names = [name for name in METHODS if name.startswith("bootstrap") or name in ("holdout", "nested-cv")]
    result = evaluate(noise, "ill", "knn", {"n_neighbors": 1}, names, rounds=40)
    for name in set(names) - {"bootstrap-naive", "bootstrap-optimism"}:
        found = result.predictions(name)
        assert np.mean(found.actual == found.predicted) < 0.7, name


def test_a_second_tables_predictions_have_its_own_index():
    first, second = table()[:60], table()[60:]
    found = evaluate(first, "ill", OWN, methods="holdout", test=second).predictions("external")
    assert found.index.equals(second.index)
    assert found.predicted.tolist() == clone(OWN).fit(first[FEATURES], first.ill).predict(second[FEATURES]).tolist()


@pytest.mark.parametrize("model", ["logistic", OWN], ids=["catalogue", "own"])
def test_the_refitted_model_is_scikit_learns_with_weights_and_takes_any_such_table(model):
    frame = table().assign(w=np.tile([0.5, 1.5], 45))
    fitted = evaluate(frame, "ill", model, methods="holdout", weight="w").refit()
    expected = clone(OWN).fit(frame[FEATURES], frame.ill, logisticregression__sample_weight=frame.w)
    assert not needs_foldwise(fitted)
    for rows in (frame, frame[["b", "a"]]):
        assert np.allclose(fitted.predict_proba(rows), expected.predict_proba(frame[FEATURES]), atol=1e-5)
    assert fitted.predict(frame).tolist() == expected.predict(frame[FEATURES]).tolist()
    assert [name[-1] for name in fitted[:-1].get_feature_names_out()] == FEATURES


def awkward_inputs():
    frame = table()
    X, y = frame[FEATURES], frame.ill
    days = pd.Timestamp("2020") + pd.to_timedelta((X.a * 100).round(), "D")
    gaps = np.arange(90) % 9 == 0
    return {
        "array": (X.to_numpy(), y.to_numpy()),
        "sparse": (sparse.csr_array(X.to_numpy()), y),
        "list": (X.to_numpy().tolist(), y.tolist()),
        "series": (X.a, y),
        "numbered": (X.set_axis([5, 3], axis=1), y),
        "spaces": (X.assign(a=np.where(X.a > 0, "high", "low")).set_axis([" a", "b "], axis=1), y.astype("category")),
        "dates": (X.assign(a=days.mask(gaps)), y),
        "text dates": (X.assign(a=days.dt.strftime("%d/%m/%Y").mask(gaps)), y),
        "nullable": (X.assign(b=(X.b * 9).round().mask(gaps), c=(X.b > 0).mask(gaps)).convert_dtypes(), y),
        "infinite": (X.assign(b=X.b.mask(gaps, np.inf)), y),
        "labels": (X.assign(b=pd.cut(X.b, 3), c=np.where(gaps, "?", np.where(X.a > 0, " x", "y"))), y),
        "money": (X.assign(a=(X.a * 1000 + 5000).map("${:,.0f}".format)), y),
    }


@pytest.mark.parametrize("name", awkward_inputs())
def test_the_refitted_model_reads_the_callers_cells_as_foldwise_did(name):
    """One nearest neighbour gives back each training row's label only if the row is read as it was in training."""
    X, y = awkward_inputs()[name]
    model = evaluate(X, y, "knn", {"n_neighbors": 1}, methods="holdout").refit()
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == list(y)
    assert needs_foldwise(model) == (name == "money")
    assert len(model[:-1].get_feature_names_out()) == model[-1].n_features_in_


@pytest.mark.parametrize("model", ["logistic", OWN], ids=["catalogue", "own"])
def test_a_feature_may_be_a_level_of_the_index(model):
    frame = table().set_index("a")
    fitted = evaluate(frame, "ill", model, methods="holdout", features=FEATURES).refit()
    assert fitted.score(frame, frame.ill) > 0.8


def test_an_own_model_behind_the_preprocessing_takes_a_files_table():
    read = read_table(
        table().assign(b=lambda rows: rows.b > 0, ill=lambda rows: rows.ill == "yes").to_csv(index=False).encode()
    )
    for preprocess in (False, True):
        model = evaluate(read, "ill", LogisticRegression(), methods="holdout", preprocess=preprocess).refit(
            threshold=0.5
        )
        assert model.predict(read.frame).dtype == bool
        assert np.mean(model.predict(read.frame) == (table().ill == "yes")) > 0.8


@pytest.fixture(scope="module")
def board():
    return compare(table(), "ill", {"mine": OWN, "bayes": "naive-bayes"}, test_share=0)


def test_a_threshold_reaches_its_recall_and_is_built_into_its_own_model(board):
    cut = board.threshold(recall=0.98, model="bayes")
    held_out = board.predictions(model="bayes")
    called = held_out["probability of yes"] >= cut.value
    assert cut.to_frame().naive["recall"] == pytest.approx(recall_score(held_out.actual == "yes", called))
    assert recall_score(held_out.actual == "yes", called) >= 0.98 and cut.value < 0.3

    model, frame = board.refit(threshold=cut), table()
    assert ((model.predict(frame) == "yes") == (board.refit("bayes").predict_proba(frame)[:, 1] >= cut.value)).all()
    assert len(model[:-1].get_feature_names_out()) == 2
    with pytest.raises(InputError, match="another model"):
        board.refit("mine", threshold=cut)
    assert board.threshold(miss_cost=10).value < board.threshold(alarm_cost=10).value


@pytest.mark.parametrize("options", [{}, {"recall": 0.9, "miss_cost": 2}, {"recall": "most"}, {"miss_cost": 0}])
def test_a_threshold_that_is_asked_for_wrongly_is_refused(board, options):
    with pytest.raises(InputError):
        board.threshold(**options)


@pytest.mark.once
def test_every_chart_that_a_refusal_lists_is_drawn_under_a_heading(board):
    frame = table().assign(side=lambda rows: np.where(rows.b > 0, "left", "right"))
    results = [
        board,
        evaluate(frame.drop(columns="ill"), "a", methods=["kfold", "bootstrap-oob"], rounds=20),
        tune(frame, "ill", "tree", trials=12),
        score(frame.assign(risk=1 / (1 + np.exp(-frame.a))), "ill", "risk"),
    ]
    drawn = set()
    for result in results:
        with pytest.raises(InputError, match="Choose from") as refusal:
            result.plot("pie")
        names = str(refusal.value).partition("Choose from")[2].split("`")[1::2]
        for name in names:
            assert "predicting" in result.plot(name).layout.title.subtitle.text
        drawn |= set(names)
    reference = (Path(__file__).parents[2] / "docs" / "reference.md").read_text("utf-8")
    assert len(drawn) == 23 and all(f"`{name}`" in reference for name in drawn)


@pytest.mark.once
def test_tab_completion_offers_only_documented_methods_whose_examples_run(board, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "foldwise", core)
    monkeypatch.setattr(follow_up_log, "LOOKS_OF_THIS_PROCESS", [])
    assert "refit" in dir(board) and "claims" not in dir(board)
    names = ["predictions", "refit", "plot", "threshold", "importance", "open_test_set"]
    names += ["coefficients", "equation", "table_one"]
    methods = [getattr(TuneResult, name) for name in names]
    for function in (*methods, load):
        (test,) = doctest.DocTestFinder().find(function, globs={})
        outcome = doctest.DocTestRunner().run(test)
        assert outcome.attempted and not outcome.failed, function.__name__
