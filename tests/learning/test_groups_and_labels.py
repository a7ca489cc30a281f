"""An own estimator's inner splitters get the groups, and its classes are numbered if it takes nothing else."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from core import InputError, evaluate, read_table
from core.experiments.decisions import Cut
from core.reporting.refitting.final_model import refit
from core.reporting.scripts.script import evaluation_script
from core.running.runner import Runner
from tests.support.round_trips import printed_by

pytestmark = pytest.mark.once

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(90, 3)).round(3), columns=list("abc"))
Y = (X["a"] + RANDOM.normal(size=90) > 0).to_numpy(int)
WARDS = RANDOM.permutation(np.arange(90) % 15)
HALVES = [(np.arange(45), np.arange(45, 90))]
BOOSTED = XGBClassifier(n_estimators=3)
INNER = {
    "search": GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, cv=GroupKFold(2), scoring="neg_log_loss"),
    "selector": make_pipeline(RFECV(LogisticRegression(), cv=GroupKFold(2)), LogisticRegression()),
    "calibration": make_pipeline(StandardScaler(), CalibratedClassifierCV(LogisticRegression(), cv=GroupKFold(2))),
}


def by_its_script(model, frame, folder, monkeypatch, **options):
    """Return an evaluation, having checked that its script prints the same score."""
    frame.to_csv(path := folder / "rows.csv", index=False)
    result = evaluate(read_table(path), "y", model, **options)
    monkeypatch.setattr("runpy.run_path", lambda _: {"model": model})
    monkeypatch.setattr("sys.path", list(sys.path))
    script = evaluation_script(result, path)
    with config_context(enable_metadata_routing=False):
        assert printed_by(script)["cv"] == pytest.approx(result.recommended.score, abs=1e-4)
    return result


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", INNER)
def test_groups_reach_inner_splitters(name, routing, tmp_path, monkeypatch):
    with config_context(enable_metadata_routing=True):
        expected = cross_validate(INNER[name], X, Y, cv=GroupKFold(2), scoring="neg_log_loss", params={"groups": WARDS})
    with config_context(enable_metadata_routing=routing):
        options = {"group": "ward", "cv": GroupKFold(2), "metric": "log-loss"}
        result = by_its_script(INNER[name], X.assign(y=Y, ward=WARDS), tmp_path, monkeypatch, **options)
    assert result.recommended.scores == pytest.approx(-expected["test_score"])
    assert "inner-splits" not in [notice.code for notice in result.notices]


def test_a_splitter_of_single_rows_is_still_warned_of_and_one_without_groups_is_explained():
    result = evaluate(X, Y, CalibratedClassifierCV(LogisticRegression(), cv=2), group=WARDS, cv=2)
    assert "inner-splits" in [notice.code for notice in result.notices]
    with pytest.raises(InputError, match="Name them with `group`"):
        evaluate(X, Y, INNER["search"], cv=2)


@pytest.mark.parametrize("labels", [["no", "yes"], [1, 2]])
def test_xgboost_takes_any_labels_and_answers_in_them(labels, tmp_path, monkeypatch):
    frame = X.assign(y=np.array(labels)[Y])
    result = by_its_script(BOOSTED, frame, tmp_path, monkeypatch, cv=2)
    assert result.recommended.scores == pytest.approx(cross_val_score(BOOSTED, X, Y, cv=2))
    experiment = result.evaluation.experiment
    for cut in (None, Cut(0.5, on_probabilities=True)):
        (final,) = refit(experiment.dataset, experiment.recipes[0], Runner(workers=False), cut)
        assert set(final.pipeline.predict(X)) == set(labels) == set(final.pipeline.classes_)


def test_xgboost_is_fitted_where_the_training_rows_lack_a_class(tmp_path, monkeypatch):
    y = np.where(np.arange(90) >= 85, 1, 2 * Y)
    result = by_its_script(BOOSTED, X.assign(y=y), tmp_path, monkeypatch, cv=HALVES)
    predicted = 2 * XGBClassifier(n_estimators=3).fit(X[:45], Y[:45]).predict(X[45:])
    assert result.recommended.score == pytest.approx(np.mean(predicted == y[45:]))


class Weighted(LogisticRegression):
    """This is not scikit-learn's own class, so nothing says which labels it takes."""


def test_class_weights_keep_naming_labels():
    model = Weighted(class_weight={1: 9, 2: 1})
    assert evaluate(X, Y + 1, model, cv=2).recommended.scores == pytest.approx(cross_val_score(model, X, Y + 1, cv=2))
    with pytest.raises(InputError, match="Every fit failed"):
        evaluate(X, np.array(["no", "yes"])[Y], Weighted(class_weight={0: 9, 1: 1}), cv=2)
