"""`cv` gives scikit-learn's scores, an interval only where one holds, and no number for splits that leak."""

from itertools import repeat

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as splitters
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from core import InputError, compare, evaluate, read_table, tune
from core.inference.scorer import View
from core.reporting.scripts.script import script_for
from core.reporting.subject import subject_of
from core.reporting.wording.methods_text import methods_with_references
from core.workspace.homework.refitting import departures
from tests.support.round_trips import printed_by, reopened

RANDOM = np.random.default_rng(0)
ROWS = np.arange(120)
X = pd.DataFrame(RANDOM.normal(size=(120, 3)).round(3), columns=list("abc"))
Y = pd.Series(np.where(X["a"] + RANDOM.normal(size=120) > 0, "yes", "no"), name="y")
FRAME = X.assign(y=Y)
WARDS = RANDOM.permutation(ROWS % 12)
SHUFFLED = splitters.KFold(4, shuffle=True, random_state=1)
SORTED = FRAME.sort_values("a")


def estimate(frame=FRAME, **options):
    return evaluate(frame, "y", **options).to_dict(splits=True)["recommended"]


@pytest.mark.parametrize(
    ("cv", "groups"),
    [(3, None), (splitters.ShuffleSplit(3, random_state=2), None), (splitters.GroupKFold(3), WARDS)],
)
def test_scores_equal_cross_val_score_even_where_the_order_of_the_rows_matters(cv, groups):
    forest = RandomForestClassifier(3, random_state=0)
    result = evaluate(X, Y, forest, cv=cv, group=groups).to_dict()
    expected = splitters.cross_val_score(forest, X, Y, cv=cv, groups=groups)
    assert [each["method"] for each in result["estimates"]] == ["cv"] == [result["recommended"]["method"]]
    assert result["recommended"]["scores"] == pytest.approx(expected)
    assert result["recommended"]["score"] == pytest.approx(expected.mean())


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"cv": splitters.KFold(4)}, None),
        ({"cv": splitters.RepeatedKFold(n_splits=4, n_repeats=2)}, None),
        ({"cv": splitters.ShuffleSplit(8, test_size=0.1)}, None),
        ({"cv": splitters.LeaveOneOut()}, None),
        ({"cv": splitters.LeaveOneGroupOut(), "group": WARDS}, None),
        ({"cv": [(ROWS < 80, ROWS >= 80)]}, None),
        ({"cv": splitters.LeaveOneGroupOut(), "group": WARDS % 4}, "only 4 of the groups"),
        ({"cv": splitters.TimeSeriesSplit(3)}, "steps in time"),
        ({"cv": 3, "time": ROWS}, "time order"),
        ({"cv": splitters.ShuffleSplit(8, test_size=0.3)}, "too large"),
        ({"cv": [*SHUFFLED.split(X)] * 3}, "again and again"),
        ({"cv": [(ROWS[30:], ROWS[start : start + 10]) for start in range(12)]}, "overlap"),
        ({"cv": splitters.PredefinedSplit(np.digitize(ROWS, [10, 20]))}, "differ too much in size"),
        ({"cv": splitters.KFold(4), "frame": SORTED}, "no random draw"),
        ({"cv": [(X["b"] < 0, X["b"] >= 0)]}, "no random draw"),
    ],
)
def test_the_splits_themselves_decide_whether_there_is_an_interval(options, reason):
    found = estimate(**options, accept=["possible-time"])
    assert found["score"] is not None
    if reason:
        assert found["low"] is None and reason in found["caveat"]
    else:
        assert found["low"] < found["score"] < found["high"]


def test_positions_count_in_the_table_as_it_was_passed():
    frame = FRAME.assign(y=Y.mask(ROWS < 5)).set_axis(ROWS[::-1])
    expected = [{"train": [*range(5, 60)], "test": [*range(60, 120)]}]
    assert estimate(frame, cv=iter([(ROWS[:60], ROWS[60:])]))["splits"] == expected
    assert estimate(frame, cv=splitters.PredefinedSplit(np.where(ROWS < 60, -1, 0)))["splits"] == expected


def test_an_unseeded_splitter_follows_the_seed():
    unseeded = splitters.KFold(3, shuffle=True)
    first, again, other = (estimate(cv=unseeded, seed=seed)["splits"] for seed in (1, 1, 2))
    assert first == again != other and unseeded.random_state is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": [(ROWS[:70], ROWS[60:])]}, "trains on 10 of its own test rows"),
        ({"cv": SHUFFLED, "group": WARDS}, "same `group` on both sides"),
        ({"cv": SHUFFLED, "time": ROWS}, "come after its test rows"),
        ({"cv": splitters.TimeSeriesSplit(3), "time": -ROWS}, "come after its test rows"),
        ({"cv": splitters.GroupKFold(3)}, "Name the groups"),
        ({"cv": [(ROWS[:60], [120])]}, "position 120"),
        ({"cv": [(ROWS[:60], [-1])]}, "position -1"),
        ({"cv": [(ROWS[:60], [70, 70])]}, "more than once"),
        ({"cv": [(ROWS[:60], [])]}, "no test rows"),
        ({"cv": [(ROWS[:60], [70.5])]}, "whole numbers"),
        ({"cv": [([True], [False])]}, "mask of 1"),
        ({"cv": (ROWS[:60], ROWS[60:])}, "no pair"),
        ({"cv": iter([])}, "only once"),
        ({"cv": "kfold"}, "cannot be"),
        ({"cv": 1}, "from 2 to 120"),
        ({"cv": splitters.KFold}, "is a class"),
        ({"methods": "cv"}, "Pass them as `cv`"),
    ],
)
def test_bad_splits_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        estimate(**options)


def test_endless_splits_are_refused(monkeypatch):
    monkeypatch.setattr("core.api.splits._MOST_SPLITS", 5)
    with pytest.raises(InputError, match="limited to 5 splits"):
        estimate(cv=repeat(([0, 1], [2])))


@pytest.mark.once
def test_a_doubt_withholds_the_number_and_leaves_the_splits():
    patients = ROWS // 4
    frame = pd.DataFrame({"patient": [f"p{each}" for each in patients], "y": RANDOM.integers(2, size=30)[patients]})
    frame[["a", "b"]] = RANDOM.normal(size=(30, 2))[patients] + RANDOM.normal(0, 0.001, (120, 2))
    options = {"model": "knn", "params": {"n_neighbors": 1}, "features": ["a", "b"]}
    found = estimate(frame, cv=SHUFFLED, **options)
    assert found["score"] is None and "splits that were given" in found["reason"]
    model = KNeighborsClassifier(1)
    assert found["scores"] == pytest.approx(
        splitters.cross_val_score(model, frame[["a", "b"]], frame["y"], cv=SHUFFLED)
    )
    assert estimate(frame, cv=SHUFFLED, accept="possible-group", **options)["score"] > 0.9
    assert estimate(frame, cv=splitters.GroupKFold(5).split(frame, groups=patients), **options)["high"] < 0.9


def test_a_search_keeps_the_splits_outside_its_test_set():
    space = {"max_depth": [1, 3]}
    tree = DecisionTreeClassifier(random_state=0)
    search = tune(X, Y, tree, "grid", space=space, cv=SHUFFLED).search
    kept = search.rows.rows
    pairs = [(train[np.isin(train, kept)], test[np.isin(test, kept)]) for train, test in SHUFFLED.split(X)]
    expected = splitters.GridSearchCV(tree, space, cv=pairs).fit(X, Y).cv_results_["mean_test_score"]
    assert len(kept) == 96 and [trial.score for trial in search.trials] == pytest.approx(expected)
    with pytest.raises(InputError, match="cannot be nested"):
        tune(X, Y, tree, space=space, cv=SHUFFLED, nested=True)


def test_splits_without_an_interval_give_no_winner_and_no_gain():
    cv = splitters.TimeSeriesSplit(3)
    compared = compare(FRAME, "y", ["logistic", "tree"], cv=cv)
    assert "no test, because" in compared.verdict() and not compared.pairs and compared.winner is None
    assert all(model["low"] is None for model in compared.to_dict()["models"])
    tuned = tune(FRAME, "y", "tree", trials=3, cv=cv).to_dict()
    assert tuned["recommended"]["low"] is None is tuned["gain"]["low"]


@pytest.mark.parametrize("cv", [SHUFFLED, splitters.RepeatedKFold(n_splits=4, n_repeats=2), [(ROWS < 60, ROWS >= 60)]])
def test_a_clear_lead_is_found_on_any_splits_that_allow_a_test(cv):
    frame = FRAME.assign(y=np.where(X["a"] + X["b"] > 0, "yes", "no"))
    assert compare(frame, "y", {"mine": LogisticRegression()}, cv=cv, accept="leak").to_dict()["winner"] == "mine"


@pytest.mark.once
@pytest.mark.parametrize(
    "call",
    [
        lambda table: evaluate(table, "y", "forest", {"n_estimators": 3}, cv=splitters.ShuffleSplit(3)),
        lambda table: tune(table, "y", "tree", trials=2, cv=SHUFFLED),
        lambda table: compare(table, "y", ["logistic"], cv=splitters.TimeSeriesSplit(3)),
    ],
)
def test_the_splits_travel_to_scripts_paragraphs_and_files(call, tmp_path):
    FRAME.assign(y=Y.mask(ROWS == 7)).to_csv(path := tmp_path / "rows.csv", index=False)
    opened = reopened(call(read_table(path)), tmp_path)
    subject = subject_of(opened, View())
    assert printed_by(script_for(subject, path))["recommended"] == pytest.approx(subject.estimate.score, abs=1e-4)
    assert opened.experiment.own_splits.describe() in methods_with_references(subject)
    assert opened.kind == "model comparison" or departures(opened) == []
