"""Own models, a second table and predictions, on the dashboard."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from tab import Tab

from core import evaluate, score
from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.evaluate.evaluation import Evaluation
from core.learning.named import VARIABLE
from core.workspace.actions import Choose
from core.workspace.file.opening import open_workspace
from tests.support.awkward_workspace import file_of
from tests.support.strangers import patients

pytestmark = pytest.mark.once

FRAME = patients(60).drop(columns=["id", "note"])
NAME = "*my* ridge"
FILE = f"from sklearn.linear_model import RidgeClassifier\nMODELS = {{{NAME!r}: RidgeClassifier()}}\n"


@pytest.fixture
def visitor(desk, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(FILE)
    monkeypatch.setenv(VARIABLE, str(tmp_path / "mine.py"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    desk.act(Choose(("methods",), ("holdout",)))
    desk.act(Choose(("search", "trials"), 3))
    tab = Tab(desk)
    tab.upload(FRAME)
    return tab


def test_a_served_model_joins_every_list_and_outlives_its_server_as_a_description(visitor, monkeypatch):
    visitor.visit("compare")
    visitor.set("selectbox", "Model", f"own:{NAME}")
    visitor.press("Run comparison")
    assert "Every fit failed" in visitor.text and "**Preprocess**" in visitor.text
    visitor.set("checkbox", "Preprocess", True)
    visitor.upload(FRAME.assign(age=FRAME["age"] + 30), "later.csv")
    visitor.press("Run comparison")
    expected = evaluate(FRAME, "ill", RidgeClassifier(), methods="recommended", preprocess=True).recommended
    assert f"{expected.score:.1%}" in visitor.headline and f"`{NAME}," in visitor.text
    assert "On the second table" in visitor.text and "`age` has shifted" in visitor.text
    headline = visitor.headline

    visitor.visit("search")
    visitor.set("selectbox", "Model", f"own:{NAME}")
    visitor.press("Run search")
    assert f"**Winner:** `{NAME} (alpha=" in visitor.text
    visitor.visit("models")
    visitor.set("multiselect", "Models", ["logistic", f"own:{NAME}"])
    visitor.press("Compare models")
    assert len(leaderboard_of(visitor.desk.workspace.shown(Comparison)).scored) == 3
    visitor.visit("truth_lab")
    assert NAME in visitor.widget("selectbox", "Model").options
    visitor.visit("report", "Model and new rows")
    visitor.press("Refit on all rows", "Model and new rows")
    assert visitor.desk.refit_of(
        visitor.table.dataset, visitor.desk.workspace.shown(Evaluation).candidate.recipe
    ).result

    file = file_of(visitor.desk.workspace)
    monkeypatch.delenv(VARIABLE)
    visitor.desk.replace_with(open_workspace(file)[0])
    for page in ("search", "models", "report", "compare"):
        visitor.visit(page)
        assert not [each.value for each in visitor.app.error] and "Stale" not in visitor.text
    assert visitor.headline == headline and "On the second table" in visitor.text
    assert visitor.widget("button", "Shuffle again").disabled
    visitor.press("Run comparison")
    assert "keeps a model's predictions but not the model" in visitor.app.error[0].value


def test_a_second_table_that_does_not_fit_changes_nothing(visitor):
    visitor.visit("compare")
    visitor.upload(FRAME.drop(columns="age"), "later.csv")
    assert "missing 1 column" in visitor.text and visitor.table.second is None


def test_predictions_are_uploaded_judged_and_reported(desk):
    visitor = Tab(desk)
    visitor.visit("predictions")
    frame = pd.DataFrame({"ill": FRAME["ill"], "risk": FRAME["age"] / 100, "points": np.arange(60) % 7 * 10})
    visitor.upload(frame, "risks.csv")
    assert score(frame, "ill", "risk", "roc-auc").verdict() in visitor.text
    visitor.set("multiselect", "Predictions", ["risk", "points"])
    assert score(frame, "ill", ["risk", "points"]).verdict() in visitor.text
    visitor.set("selectbox", "Metric", "recall")
    assert "give a threshold" in visitor.app.error[0].value
    visitor.set("number_input", "Threshold for `points`", 30)
    visitor.set("selectbox", "Metric", "roc-auc")
    assert visitor.widget("number_input", "Threshold for `points`").value == 30
    visitor.set("selectbox", "Metric", "recall")
    verdict = score(frame, "ill", ["risk", "points"], "recall", threshold={"points": 30}).verdict()
    visitor.visit("predictions", "Curves")
    assert verdict in visitor.text and "ROC curve" in visitor.text
    desk.replace_with(open_workspace(file_of(desk.workspace))[0])
    visitor.visit("report")
    assert verdict in visitor.text and "McNemar" in visitor.text


def test_predictions_ask_what_the_table_does_not_settle(desk):
    random = np.random.default_rng(0)
    smokes = random.random(200) < 0.5
    risk = (20 + 45 * smokes + random.uniform(0, 20, 200)).round()
    kind = np.where(100 * random.random(200) < risk, "viral", "other")
    frame = pd.DataFrame({"smokes": smokes, "kind": kind, "risk": risk})
    visitor = Tab(desk)
    visitor.visit("predictions")
    visitor.upload(frame, "risks.csv")
    assert "says what really happened" in visitor.text and visitor.widget("selectbox", "Truth").value is None
    visitor.set("selectbox", "Truth", "kind")
    assert "Which class do high values" in visitor.text and visitor.widget("selectbox", "Positive").value is None
    visitor.set("selectbox", "Positive", "viral")
    visitor.set("checkbox", "`risk` is in percent", True)
    visitor.set("selectbox", "Metric", "brier")
    assert f"Brier score {np.mean((risk / 100 - (kind == 'viral')) ** 2):.3f}" in visitor.text
