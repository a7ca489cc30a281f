"""The three columns of Compare, Shuffle again, and what tuning gains."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_classification, make_moons

from core import InputError, evaluate, tune
from core.api import ask_evaluation
from core.charts.evaluation import interval_bars
from core.charts.search import trial_scatter
from core.charts.trio import lanes_chart
from core.data.samples import SAMPLES, load_sample
from core.experiments.evaluate import trio
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.shuffles import Shuffles
from core.inference.methods import TRIO
from core.running.runner import Runner
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.choices import Pick
from core.workspace.table_actions import Upload
from core.workspace.value import first_workspace

FIRST = load_sample(next(iter(SAMPLES)))
VISITS = FIRST.frame.assign(patient=np.arange(len(FIRST.frame)) // 4, day=np.arange(len(FIRST.frame))[::-1])


def scores(result):
    return {estimate.method: estimate.score for estimate in result.estimates}


def played(steps):
    *_, last = steps
    return last


def test_the_first_sample_leaves_something_to_see():
    result = assess(questions.evaluation(first_workspace()).completed())
    problem = result.scorer.problem
    assert (len(problem.classes), len(problem) // 100) == (2, 3) and 0.75 < result.recommended.score < 0.85
    assert result.recommended.interval.low > result.scorer.no_skill


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(2, 12), st.sampled_from([{}, {"group": "patient"}, {"time": "day"}]))
def test_the_pictures_are_the_real_splits(seed, k, roles):
    asked, view = ask_evaluation(VISITS, "diabetes", methods=TRIO, seed=seed, k=k, rounds=5, **roles)
    lanes = trio.lanes_of(assess(asked, view))
    rows = trio.pictured_rows(asked.experiment.rows, lanes)
    assert len(set(rows)) == 40 and (lanes[2].plan is None) == ("time" in roles)
    for lane in lanes:
        for (train, test), letters in zip(lane.plan or (), trio.split_cells(lane.plan, rows) if lane.plan else ()):
            assert letters == "".join("t" if row in test else "-122"[min(list(train).count(row), 3)] for row in rows)
    assert abs(trio.split_cells(lanes[0].plan, rows)[0].count("t") - 12) <= 4
    steps = [letters.index("t") for letters in trio.split_cells(lanes[1].plan, rows)]
    assert steps == sorted(steps)


@pytest.mark.parametrize("metric", ["accuracy", "f1", "roc-auc"])
def test_ghosts_are_the_estimates_of_the_next_seeds_on_any_metric(metric):
    options = {"methods": TRIO, "rounds": 10}
    base = evaluate(FIRST, "diabetes", seed=5, **options).evaluation
    shuffles = played(Shuffles.of(base).again(2, Runner(workers=False)))
    expected = [evaluate(FIRST, "diabetes", metric=metric, seed=seed, **options) for seed in (5, 6, 7)]
    chosen = expected[0].metric
    for method in TRIO:
        assert shuffles.earlier_scores(method, chosen) == pytest.approx([scores(each)[method] for each in expected[:2]])
    assert scores(assess(shuffles.latest, expected[0].view)) == scores(expected[2])
    moved = chosen.format(np.ptp([scores(each)["holdout"] for each in expected]), signed=True)[1:]
    assert shuffles.sentence(scores(expected[2]), chosen).startswith(f"Over 3 shuffles, holdout moved **{moved}**")


def test_a_smaller_sample_keeps_groups_whole_and_classes_in_proportion_and_drops_the_ghosts():
    runner = Runner(workers=False)
    base = evaluate(VISITS, "diabetes", methods=TRIO, rounds=2).evaluation
    small = played(played(Shuffles.of(base).again(1, runner)).resized(50, runner))
    assert np.bincount(small.latest.experiment.rows.y).tolist() == [33, 17] and not small.ghosts
    assert "50 of 392 rows" in small.sentence({}, assess(base).metric)
    assert played(small.resized(392, runner)).latest is base
    grouped = evaluate(VISITS, "diabetes", methods=TRIO, rounds=2, group="patient").evaluation
    assert (
        np.bincount(played(Shuffles.of(grouped).resized(30, runner)).latest.experiment.rows.units).tolist() == [4] * 30
    )


def test_the_dashboard_runs_all_three_however_slow_and_the_cheap_first():
    X, y = make_classification(7000, 30, random_state=0)
    frame = pd.DataFrame(X.round(2)).add_prefix("x").assign(y=y)
    workspace = Upload("big.csv", frame.to_csv(index=False).encode()).apply(first_workspace())
    asked = questions.evaluation(Choose(("classification", "model"), Pick("forest")).apply(workspace))
    assert [request.plan.count for request in asked.requests()][:4] == [1, 10, 50, 200]
    assert "bootstrap-oob" not in ask_evaluation(frame, "y", "forest")[0].experiment.design.methods


def test_in_time_order_nothing_is_drawn_twice_and_no_interval_looks_valid():
    result = evaluate(VISITS, "diabetes", time="day")
    bars = interval_bars(result)
    assert [trace.marker.symbol for trace in bars.data if trace.mode == "markers"] == ["circle-open"] * 2
    assert not any(trace.error_x.array for trace in bars.data)
    lines = [trace.line.dash for trace in lanes_chart(trio.lanes_of(result), result.scorer).data if trace.text]
    assert lines == ["dot", "dot"]


def test_too_many_neighbours_are_explained_and_still_give_a_number_where_they_can():
    frame = FIRST.frame[:195]
    for value, message in (("abc", "Give a whole number"), (500, "more than the 195 rows")):
        with pytest.raises(InputError, match=message):
            evaluate(frame, "diabetes", "knn", {"n_neighbors": value})
    result = evaluate(frame, "diabetes", "knn", {"n_neighbors": 160}, ["recommended", "holdout"])
    assert result.recommended.defined and "fewer rows than the 160 neighbours" in repr(result)


def test_a_typed_feature_share_of_1_is_all_features():
    workspace = first_workspace()
    for path, value in {("model",): Pick("forest"), ("params", "forest", "max_features"): 1}.items():
        workspace = Choose(("classification", *path), value).apply(workspace)
    forest = questions.evaluated_model(workspace).recipe.estimator("classification").set_params(n_estimators=1)
    assert forest.fit(np.eye(8), [0, 1] * 4).estimators_[0].max_features_ == 8


def test_an_overlaid_search_is_in_view_under_its_own_name():
    wide, narrow = (
        tune(FIRST, "diabetes", "tree", space={"max_depth": (1, top), "min_samples_leaf": None}, trials=6, k=2).search
        for top in (60, 3)
    )
    figure = trial_scatter(narrow, earlier=[wide])
    assert figure.data[0].name == wide.title and 3 < max(figure.data[0].x) < figure.layout.xaxis.range[1]


def test_a_real_gain_is_found_and_a_trial_that_is_the_default_gains_nothing():
    X, y = make_moons(300, noise=0.1, random_state=0)
    found = tune(X, y, "polynomial", space={"degree": [1, 5]}, params={"C": 100.0}, trials=2).to_dict()
    assert 0 < found["gain"]["low"] < found["best"]["score"] - found["default"]["score"] < found["gain"]["high"]
    same = tune(X, X[:, 0] ** 2, "ridge", space={"alpha": [1.0]}, trials=1).to_dict()["gain"]
    assert same == pytest.approx({"difference": 0, "low": 0, "high": 0}, abs=1e-12)


@pytest.mark.once
def test_on_pure_noise_the_winner_leads_but_the_gain_is_none():
    leads, gains = [], []
    for seed in range(30):
        random = np.random.default_rng(seed)
        found = tune(random.normal(size=(100, 3)), np.arange(100) % 2, "tree", trials=15, k=3, seed=seed).to_dict()
        leads.append(found["best"]["score"] - found["default"]["score"])
        gains.append(found["gain"])
    assert np.mean(leads) > 0.04 and abs(np.mean([gain["difference"] for gain in gains])) < 0.025
    assert sum(gain["low"] > 0 for gain in gains) <= 1
