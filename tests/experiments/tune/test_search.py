import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from core import InputError, tune
from core.data.samples import load_sample
from core.experiments.follow_ups.curves import ValidationCurve
from core.experiments.tune import insights
from core.experiments.tune.honest import honest_estimates
from core.learning.hyperparameters import Dimension
from core.search.space import position_of, value_at, within
from core.search.strategies import STRATEGIES, grid_axes

MOONS = load_sample("moons").frame
SPACE = (Dimension("rate", "log", 1e-3, 1), Dimension("depth", "integer", 1, 20))


def proposals(strategy, trials, score=lambda candidate: -abs(np.log(candidate["rate"] / 0.02)), seed=0):
    generator = STRATEGIES[strategy].propose(SPACE, trials, seed)
    rounds = [next(generator)]
    try:
        while True:
            rounds.append(generator.send([score(candidate) for candidate in rounds[-1].candidates]))
    except StopIteration:
        return rounds


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.sampled_from(["linear", "log", "integer", "log-integer"]),
    st.integers(1, 50),
    st.integers(1, 500),
    st.floats(0, 1),
)
def test_values_stay_in_their_range(scale, low, width, position):
    dimension = Dimension("x", scale, low, low + width)
    value = value_at(dimension, position)
    assert 0 <= position_of(dimension, value) <= 1
    assert isinstance(value, int) == dimension.is_whole


def test_a_log_scale_draws_each_decade_alike():
    rates = [candidate["rate"] for candidate in proposals("random", 900)[0].candidates]
    assert np.histogram(np.log10(rates), [-3, -2, -1, 0.01])[0] == approx([300] * 3, abs=45)


def test_a_grid_is_even_and_within_budget():
    assert grid_axes(SPACE, 16) == [[0.001, 0.01, 0.1, 1.0], [1, 7, 14, 20]]
    assert [len(axis) for axis in grid_axes((SPACE[0], Dimension("degree", "integer", 1, 3)), 40)] == [13, 3]


def test_coarse_to_fine_shrinks_around_the_best():
    first, second, third = proposals("coarse-to-fine", 30)
    wide, narrow = second.box[0], third.box[0]
    assert not first.box
    assert narrow.high / narrow.low < wide.high / wide.low < 1000
    assert narrow.low < 0.02 < narrow.high
    assert all(narrow.low <= candidate["rate"] <= narrow.high for candidate in third.candidates)


def test_tpe_moves_towards_the_best_and_survives_failures():
    def late_miss(strategy):
        runs = [
            [candidate for batch in proposals(strategy, 40, seed=seed) for candidate in batch.candidates]
            for seed in range(3)
        ]
        return np.median([abs(np.log(candidate["rate"] / 0.02)) for run in runs for candidate in run[20:]])

    assert late_miss("tpe") < 0.6 * late_miss("random")
    assert sum(len(batch.candidates) for batch in proposals("tpe", 15, lambda candidate: np.nan)) == 15


def test_a_dragged_box_becomes_a_space():
    space = (*SPACE, Dimension("loss", "choice", choices=("a", "b", "c")))
    rate, depth, loss = within(space, {"rate": [5, 0.01234], "depth": [3.9, 4.2], "loss": [0.6, 2.4]})
    assert (rate.low, rate.high, depth.choices, loss.choices) == (0.0123, 1, (4,), ("b", "c"))


def test_a_box_over_an_overlay_is_searched_where_it_was_dragged():
    box = {"rate": [2, 80], "depth": [24.4, 35.7]}
    rate, depth = within(SPACE, box, [{"rate": 50.0, "depth": 40}])
    assert (rate.low, rate.high, depth.low, depth.high) == (2, 50, 25, 35)
    assert within(SPACE, box) is None  # beside the only trials that are drawn
    assert within(SPACE, {"depth": [3.2, 3.8]}) is None  # between two whole numbers
    assert within(SPACE[1:], {"depth": [3.2, 4.8]}) is None  # around one setting


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_search_repeats_with_its_seed(strategy):
    first, second = (tune(MOONS, "moon", "tree", strategy, 12).to_dict() for _ in range(2))
    assert json.dumps(first, allow_nan=False) == json.dumps(second)
    assert len(first["trials"]) == 12
    assert first["best"]["score"] == max(trial["score"] for trial in first["trials"])
    assert first["recommended"]["low"] < first["recommended"]["score"] < first["recommended"]["high"]


@pytest.mark.parametrize(("scoring", "sizes"), [("kfold", (192, 48)), ("dev", (210, 30))])
def test_trials_score_as_scikit_learn_does(scoring, sizes):
    search = tune(MOONS, "moon", "tree", trials=3, scoring=scoring).search
    assert tuple(map(len, search.plan.split(0))) == sizes
    for trial in (search.default, *search.trials):
        model = make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=0, **trial.params))
        assert trial.score == approx(
            cross_val_score(model, search.rows.numeric, search.rows.y, cv=list(search.plan)).mean()
        )


def test_the_test_set_has_no_say():
    first = tune(MOONS, "moon", "knn", trials=8, nested=True)
    changed = MOONS.copy()
    changed.loc[first.search.experiment.sealed.split.test, "x1"] += 1000
    second = tune(changed, "moon", "knn", trials=8, nested=True)
    assert all(first.to_dict()[key] == second.to_dict()[key] for key in ("trials", "recommended"))
    assert first.to_dict()["recommended"]["method"] == "search-in-each-split"


@pytest.mark.once
def test_on_pure_noise_the_winner_flatters_and_the_recommended_estimate_does_not():
    best, honest = [], []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(200, 6))).assign(y=rng.permutation(200) % 2)
        result = tune(frame, "y", "tree", trials=60, seed=seed, k=3).to_dict()
        best.append(result["best"]["score"])
        honest.append(result["recommended"]["score"])
    assert np.mean(honest) == approx(0.5, abs=0.02)
    assert np.mean(best) > 0.55


def test_failed_trials_rank_last_with_their_reason():
    tuning = tune(MOONS, "moon", "knn", "grid", space={"n_neighbors": [900, 5, -1]})
    assert [trial.params["n_neighbors"] for trial in tuning.search.ranked] == [5, 900, -1]
    assert "n_neighbors" in tuning.to_dict()["trials"][0]["error"]
    assert tuning.to_dict()["trials"][0]["score"] is None
    with pytest.raises(InputError, match="Every trial failed"):
        tune(MOONS, "moon", "knn", "grid", space={"n_neighbors": [900]})


def test_it_says_when_tuning_did_not_help_and_widens_a_range_that_ends_at_the_best():
    tuning = tune(MOONS, "moon", "svm", "grid", 3, space={"gamma": (1e-4, 0.2)})
    assert {"tuning-did-not-help", "best-on-edge"} <= {notice.code for notice in tuning.notices}
    (edge,) = insights.edges(tuning.search)
    assert (edge.wider.low, edge.wider.high) == (1e-4, 8.94)
    assert not insights.edges(tune(MOONS, "moon", "svm", "grid", 9, space={"gamma": (1e-3, 1e4)}).search)


def test_the_simplest_candidate_the_validation_curve_and_what_mattered():
    search = tune(MOONS, "moon", "svm", trials=40, space={"gamma": (1e-3, 1e4), "C": (0.9, 1.1)}).search
    assert insights.importances(search)["gamma"] > 0.8
    curve = ValidationCurve.ask(search, "gamma").completed().curve
    labels = insights.fit_labels(search, "gamma", curve)
    assert (labels[0], labels[curve.best], labels[-1]) == ("underfitting", "", "overfitting")

    search = tune(MOONS, "moon", "knn", "grid", 30, space={"n_neighbors": None}).search
    error = insights.standard_error(search, search.best)
    close = [trial for trial in search.trials if trial.score >= search.best.score - error]
    assert insights.simplest(search) is max(close, key=lambda trial: trial.params["n_neighbors"])


def test_a_time_budget_stops_the_search_and_says_so():
    result = tune(MOONS, "moon", "tree", trials=500, seconds=1e-9).to_dict()
    assert 0 < len(result["trials"]) < 500
    assert "stopped-early" in [notice["code"] for notice in result["notices"]]


def test_ranges_set_after_an_earlier_search_are_flagged():
    first = tune(MOONS, "moon", "tree", trials=3).search
    assert not honest_estimates(first)[0].caveat
    assert "earlier search" in honest_estimates(first.again_over(first.space[:1]).completed())[0].caveat


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "baseline"}, "no hyperparameter"),
        ({"space": {"max_depth": (5, 2)}}, "lower number to a higher"),
        ({"model": "svm", "space": {"gamma": (0, 1)}}, "log scale cannot reach"),
        ({"space": {"max_depth": (1, 9, "linear")}}, "whole numbers"),
        ({"trials": 0}, "number of trials"),
        ({"strategy": "luck"}, "no strategy"),
    ],
)
def test_bad_searches_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        tune(MOONS, "moon", **{"model": "tree", **options})


@pytest.mark.parametrize(("depths", "in_vain"), [((1, 5), False), ((1, 8), True)])
def test_a_widening_that_gained_nothing_is_told_from_one_that_did(depths, in_vain):
    first = tune(MOONS, "moon", "tree", "grid", 3, space={"max_depth": depths}).search
    (wider,) = insights.widened(first, insights.edges(first))
    assert wider.high > depths[1]
    second = tune(MOONS, "moon", "tree", "grid", 3, space={"max_depth": (wider.low, wider.high)}).search
    assert insights.widened_in_vain(second, [first, second]) == in_vain
