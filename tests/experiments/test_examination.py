"""A doubt that changes the number decides it, and one that does not changes nothing."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from core import InputError, compare, evaluate, score, tune
from core.data.checks.caution import cautious_problem
from core.experiments.tune.honest import honest_estimates
from core.resampling.controls import both_ways
from core.running.runner import Runner
from tests.support.faulty import drifting, followed_up, noise, pasted, refunded, signal, visits


def folds(frame, model="knn", **options):
    return evaluate(frame, "y", model, methods="kfold", **options).to_dict(splits=True)


def codes(result):
    return [doubt["code"] for doubt in result["doubts"]]


X = ["x0", "x1", "x2", "x3"]
FAULTS = {
    "patients": ("possible-group", visits(), {"group": "patient"}),
    "unnamed subjects": ("possible-group", visits("donor"), {"group": "donor"}),
    "copies": ("duplicates", pasted(), {"keep_copies_together": True}),
    "leak": ("leak", refunded(), {"features": X}),
    "follow-up": ("follow-up", followed_up(), {"features": X}),
    "drift": ("possible-time", drifting(), {"time": "day"}),
}


@pytest.mark.parametrize(("code", "frame", "cautious"), FAULTS.values(), ids=FAULTS)
def test_the_result_is_that_of_a_careful_user_and_the_other_answer_can_be_had(code, frame, cautious):
    found, accepted = folds(frame, "tree"), folds(frame, "tree", accept=code)
    assert found["estimates"] == folds(frame, "tree", **cautious)["estimates"] != accepted["estimates"]
    assert (codes(found), codes(accepted)) == ([code], [])
    assert found["doubts"][0]["score_if_accepted"] == approx(accepted["estimates"][0]["score"], rel=0.2)
    assert not any(notice["serious"] for notice in found["notices"] + accepted["notices"])


@pytest.mark.parametrize("model", ["logistic", "knn"])
def test_harmless_doubts_change_nothing(model):
    frame = signal().assign(patient=np.arange(240) // 4 + 100, seen=pd.date_range("2022", periods=240))
    found = folds(frame, model)
    assert found["estimates"] == folds(signal(), model)["estimates"] and found["doubts"] == []
    assert [notice["serious"] for notice in found["notices"] if "no clear difference" in notice["message"]] == [
        False
    ] * 2


def test_where_no_check_fires_nothing_more_is_fitted():
    runner = Runner(workers=False)
    asked = evaluate(signal(), "y", methods="kfold").evaluation
    type(asked).ask(asked.experiment.dataset, asked.candidate, ["kfold"]).completed(runner)
    assert runner.fits_done == 10


def test_one_fault_does_not_hide_another():
    found = folds(refunded(visits()))
    assert codes(found) == ["leak", "possible-group"] and found["estimates"][0]["score"] < 0.7
    assert codes(folds(refunded(visits()), accept="possible-group")) == ["leak"]


def test_a_sound_score_with_too_narrow_an_interval_is_a_different_answer():
    once, thrice = (folds(pd.concat([signal(400)] * times), "logistic")["estimates"][0] for times in (1, 3))
    assert thrice["high"] - thrice["low"] == approx(once["high"] - once["low"], rel=0.1)


def test_rows_that_name_no_subject_are_left_out_and_counted():
    frame = visits()
    frame.loc[[0, 7, 100], "patient"] = None
    found = folds(frame)
    assert not np.isin([0, 7, 100], found["estimates"][0]["splits"][0]["train"]).any() and found["rows"] == 237
    assert any(notice["message"].startswith("3 of 240 rows have no value for `patient`") for notice in found["notices"])


def test_a_group_that_divides_the_patients_gives_no_number():
    best = evaluate(
        visits().assign(batch=np.arange(240) % 20), "y", "knn", group="batch", methods="recommended"
    ).recommended
    assert not best.defined and "`batch`" in best.reason


def test_a_second_table_from_the_same_period_is_no_forecast():
    def external(first, second):
        return evaluate(first, "y", "knn", methods="holdout", time="day", test=second).external

    frame = drifting()
    assert not external(frame[::2], frame[1:200:2]).defined
    assert external(frame[:200:2], frame[101::2]).score == external(frame[:200:2], frame[199::2]).score


def test_scored_copies_add_no_certainty_and_a_code_is_no_prediction():
    frame = signal().assign(risk=lambda f: f.x0.rank(pct=True))
    once, often = (score(pd.concat([frame] * times), "y", "risk").to_dict()["models"][0] for times in (1, 5))
    assert often["high"] - often["low"] == approx(once["high"] - once["low"], rel=0.2)
    with pytest.raises(InputError, match="-999"):
        score(frame.assign(guess=frame.x1.mask(frame.index % 20 == 0, -999)), "x1", "guess")


def test_an_own_model_that_picks_columns_by_position_never_gets_other_ones():
    frame = refunded(signal(500))[["refund", *X, "y"]]

    def headline(positions):
        model = make_pipeline(make_column_transformer(("passthrough", positions)), LogisticRegression())
        return evaluate(frame, "y", model, methods="recommended").recommended

    assert headline([1, 2]).score > 0.8


def test_both_ways_test_the_same_rows_after_training_on_as_many():
    dataset = evaluate(drifting(), "y", "knn", methods="kfold").evaluation.experiment.dataset
    cautious = cautious_problem(dataset.table, dataset.posed, dataset.doubts, has_own_model=False)
    later, controls = both_ways(cautious, dataset.posed, seed=0, repeats=1)
    size_at = [{row: len(split.train) for split in plan for row in split.test} for plan in (later, controls)]
    assert size_at[0] == size_at[1]
    assert all(split.train.max() < split.test.min() for split in later)
    assert not any(np.isin(split.train, split.test).any() for split in controls)


def test_a_search_is_measured_with_settings_that_memorise_and_seals_whole_patients():
    frame = visits(patients=120, each=2)
    search = tune(frame, "y", "knn", params={"n_neighbors": 60}, space={"n_neighbors": (1, 60)}, trials=6).search
    sealed = search.experiment.sealed.split
    assert set(frame.patient[sealed.train]).isdisjoint(frame.patient[sealed.test])
    assert honest_estimates(search)[0].score < 0.65


def test_one_model_that_memorises_makes_the_whole_comparison_cautious():
    result = compare(visits(), "y", ["logistic", "knn"])
    assert codes(result.to_dict()) == ["possible-group"] and "on new patients" in result.verdict()
    assert max(model["score"] for model in result.to_dict()["models"]) < 0.7


def test_an_own_model_gets_its_columns_without_the_leak():
    frame = refunded()
    features = frame[["refund", *X]].to_numpy()
    found = evaluate(features, frame.y, KNeighborsClassifier(), methods="kfold").to_dict(splits=True)["estimates"][0]
    splits = [(split["train"], split["test"]) for split in found["splits"]]
    assert found["scores"] == approx(cross_val_score(KNeighborsClassifier(), features[:, 1:], frame.y, cv=splits))


def test_an_own_model_that_names_the_leak_has_no_headline_unless_it_only_drops_it():
    def headline(how):
        columns = make_column_transformer((how, ["refund"]), remainder="passthrough")
        model = make_pipeline(columns, LogisticRegression())
        return evaluate(refunded(noise(500)), "y", model, methods="recommended").to_dict()["recommended"]

    assert headline("drop")["score"] < 0.6
    assert headline("passthrough")["score"] is None and "accept `leak`" in headline("passthrough")["reason"]


def test_an_own_model_gets_no_help_from_numbered_rows():
    by_class = noise().sort_values("y", ignore_index=True).assign(id=range(1, 241))
    assert folds(by_class, DecisionTreeClassifier())["estimates"][0]["score"] < 0.65
    assert folds(pasted().assign(id=range(1, 241)), DecisionTreeClassifier())["estimates"][0]["score"] < 0.7


def test_with_no_feature_but_the_leak_nothing_has_a_number():
    frame = refunded()[["refund", "y"]]
    card = evaluate(frame, "y").to_dict(scorecard=True)
    assert card["recommended"]["score"] is card["scorecard"]["accuracy"]["score"] is None
    assert tune(frame, "y", "tree", trials=2).to_dict()["recommended"]["score"] is None
    assert compare(frame, "y", ["tree"]).to_dict()["models"][0]["score"] is None
    assert evaluate(frame, "y", accept="leak").recommended.score == 1


def test_a_cautious_run_that_is_impossible_names_the_way_on():
    with pytest.raises(InputError, match=r"kfold.*accept `possible-time`"):
        evaluate(drifting(), "y", "knn", methods="bootstrap-oob")
    with pytest.raises(InputError, match="Did you mean `possible-group`"):
        evaluate(noise(), "y", accept=["posible-group"])


class Fussy(ClassifierMixin, BaseEstimator):
    """Fits one training set in four, and fails on each other with another message."""

    def fit(self, X, y):
        if (mark := int(abs(np.asarray(X).sum()) * 1000)) % 4:
            raise ValueError(f"step {mark}")
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])


def test_fits_that_mostly_failed_give_no_number_and_are_counted():
    result = evaluate(signal(600), "y", Fussy(), methods="recommended").to_dict()
    failed = result["recommended"]["scores"].count(None)
    assert 13 <= failed < 25 and result["recommended"]["score"] is None
    assert [notice["message"].split()[0] for notice in result["notices"]] == [str(failed)]
    compared = compare(signal(), "y", {"fussy": Fussy(), "tree": "tree"}).to_dict()
    assert compared["models"][0]["score"] is compared["winner"] is None


def test_four_centres_give_no_interval_and_the_holdout_its_true_share():
    frame = signal().assign(centre=np.repeat([*"abcd"], [10, 15, 100, 115]), risk=lambda f: f.x0.rank(pct=True))
    result = evaluate(frame, "y", group="centre", methods=["recommended", "holdout"]).to_dict(splits=True)
    assert result["recommended"]["score"] is None and "4 groups" in result["recommended"]["reason"]
    (holdout,) = result["estimates"]
    assert f"{len(holdout['splits'][0]['train']) / 240:.0%} of the rows" in holdout["estimates"]
    assert score(frame, "y", "risk", group="centre").to_dict()["models"][0]["score"] is None


def test_unequal_groups_count_by_their_rows():
    frame = signal().assign(site=np.r_[np.zeros(150, int), np.repeat(range(1, 10), 10)])
    result = evaluate(frame, "y", group="site", methods=["kfold", "bootstrap-oob"], rounds=20).to_dict(splits=True)
    for estimate in result["estimates"]:
        rows = [len(split["test"]) for split in estimate["splits"]]
        assert estimate["score"] == approx(np.average(estimate["scores"], weights=rows))
    assert not any("test none of" in notice["message"] for notice in result["notices"])


def test_in_time_order_every_group_is_tested():
    frame = signal().assign(unit=np.tile(range(12), 20), week=np.repeat(range(20), 12))
    splits = folds(frame, group="unit", time="week")["estimates"][0]["splits"]
    assert len({unit for split in splits for unit in frame.unit[split["test"]]}) == 12
    assert all(set(frame.unit[split["train"]]).isdisjoint(frame.unit[split["test"]]) for split in splits)
