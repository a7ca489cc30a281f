"""A workspace that a program saved with a scorer opens on the pages, although the scorer's code is not in it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import fbeta_score, make_scorer

from core import evaluate, tune
from core.workspace.file.opening import open_workspace

X = np.random.default_rng(0).normal(size=(80, 2))
TABLE = pd.DataFrame({"x": X[:, 0], "y": (X.sum(axis=1) > 0).astype(int)})


@pytest.mark.once
def test_a_search_by_a_lost_scorer_shows_its_winner_and_no_number(visitor, desk, tmp_path):
    tune(TABLE, "y", model="knn", trials=3, metric=make_scorer(fbeta_score, beta=2)).save(tmp_path / "work.zip")
    desk.replace_with(open_workspace((tmp_path / "work.zip").read_bytes())[0])
    visitor.visit("search")
    assert "holds no code" in visitor.text and "**Winner:** Nearest neighbours" in visitor.text


@pytest.mark.once
def test_a_scorers_name_stays_the_chosen_metric(visitor, desk, tmp_path):
    result = evaluate(TABLE, "y", metric="f1_weighted", methods="recommended")
    result.save(tmp_path / "work.zip")
    desk.replace_with(open_workspace((tmp_path / "work.zip").read_bytes())[0])
    visitor.visit("compare")
    assert visitor.headline.startswith(f"f1_weighted {result.recommended.score:.3f}")
    assert visitor.widget("selectbox", "Metric").value == "f1_weighted"
    visitor.visit("truth_lab")
