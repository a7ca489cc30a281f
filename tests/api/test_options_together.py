"""The user's own splitter, scorer, weights and estimator work together, and with all that a result can give."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_predict, cross_val_score
from xgboost import XGBClassifier

from core import compare, evaluate, load, score, tune
from tests.api.test_row_weights import survey

FRAME = survey(150).set_axis([f"p{number}" for number in range(150, 0, -1)])
X, Y, W = FRAME[["a", "b"]], FRAME.y, FRAME.w.to_numpy() / 100
F2 = make_scorer(fbeta_score, beta=2, pos_label="yes")
CV = KFold(5, shuffle=True, random_state=1)


def test_a_splitter_a_scorer_and_weights_at_once(tmp_path):
    model = LogisticRegression()
    result = evaluate(X, Y, model, cv=CV, metric=F2, weight=W)
    fits = [(clone(model).fit(X.iloc[train], Y.iloc[train], W[train]), test) for train, test in CV.split(X)]
    expected = [F2(fit, X.iloc[test], Y.iloc[test], sample_weight=W[test]) for fit, test in fits]
    assert result.recommended.scores == pytest.approx(expected)
    assert result.recommended.covers(np.mean(expected))

    predicted = cross_val_predict(model, X, Y, cv=CV, params={"sample_weight": W})
    assert result.predictions().predicted.to_dict() == dict(zip(X.index, predicted))
    assert result.refit().predict_proba(X) == pytest.approx(clone(model).fit(X, Y, W).predict_proba(X))
    assert result.threshold(recall=0.9).to_frame().naive["recall"] >= 0.9
    result.report(tmp_path / "report.html")
    result.save(tmp_path / "work.zip")
    assert load(tmp_path / "work.zip")[0].predictions().predicted.tolist() == predicted.tolist()


def test_importance_is_scikit_learns_on_the_users_splits():
    model = LogisticRegression()
    cv = TimeSeriesSplit(3)
    turned = X.assign(a=X.a.where(np.arange(150) < 75, -X.a))  # what the early rows teach is wrong for the later
    ours = evaluate(turned, Y, model, cv=cv, metric="neg_log_loss").importance()["mean"]
    theirs = []
    for train, test in cv.split(X):
        fit = clone(model).fit(turned.iloc[train], Y.iloc[train])
        found = permutation_importance(fit, turned.iloc[test], Y.iloc[test], scoring="neg_log_loss", random_state=0)
        theirs.append(found.importances_mean)
    assert ours[["a", "b"]].tolist() == pytest.approx(np.mean(theirs, axis=0), abs=0.08)


def test_with_nothing_sealed_a_search_is_scikit_learns():
    grid = [{"C": [0.001, 1]}, {"fit_intercept": [False]}]
    ours = tune(X, Y, LogisticRegression(), space=grid, strategy="grid", cv=CV, metric=F2, test_share=0)
    theirs = GridSearchCV(LogisticRegression(), grid, cv=CV, scoring=F2).fit(X, Y)
    assert [trial.score for trial in ours.search.trials] == pytest.approx(theirs.cv_results_["mean_test_score"])
    assert ours.refit().predict_proba(X) == pytest.approx(theirs.predict_proba(X))


def test_the_gate_reads_own_splits_and_scorers():
    models = {"old": LogisticRegression(), "new": XGBClassifier(n_estimators=3)}
    result = compare(X, Y, models, cv=CV, metric=F2, test_share=0)
    assert result.to_frame().score[0] == pytest.approx(cross_val_score(models["old"], X, Y, cv=CV, scoring=F2).mean())
    assert result.no_worse_than("old", margin=0.4) and not result.no_worse_than("old", margin=0.001)
    assert set(result.refit("new").predict(X)) == {"no", "yes"}

    for options in ({"cv": TimeSeriesSplit(3)}, {"metric": make_scorer(lambda y, called: (y == called).sum())}):
        without_interval = compare(X, Y, {"old": "logistic", "new": "naive-bayes"}, test_share=0, **options)
        assert not without_interval.no_worse_than("old", margin=0.4)


def test_predictions_can_be_scored_again():
    frame = FRAME.assign(grade=pd.qcut(FRAME.amount, 3, labels=["low", "mid", "high"]).astype(str))
    result = evaluate(frame, "grade", features=["a", "b"], methods="kfold", metric="log-loss")
    found = result.predictions()
    again = score(found, "actual", found.filter(like="probability of"), metric="log-loss")
    assert again.to_frame().score[0] == pytest.approx(result.estimates[0].score)
