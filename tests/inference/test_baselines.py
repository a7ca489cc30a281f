"""For rows in time order, the score to beat is that of the last known value."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.model_selection import TimeSeriesSplit

from core import compare, evaluate, score, tune
from core.charts.models import leaderboard
from core.data.samples import load_sample
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.headlines import against_no_skill
from core.inference.scorer import View
from core.reporting.subject import subject_of


def series(memory, rows=330, shuffled=True):
    """A target that remembers the day before, and a feature that is a blurred copy of that day's value."""
    random = np.random.default_rng(0)
    y = np.zeros(rows)
    for day in range(1, rows):
        y[day] = memory * y[day - 1] + random.normal()
    frame = pd.DataFrame({"day": np.arange(rows), "blurred": np.r_[0, y[:-1]] + 1.5 * random.normal(size=rows), "y": y})
    return frame.sample(frac=1, random_state=0) if shuffled else frame


def by_steps(y, metric):
    return np.mean([metric(y[test], y[test - 1]) for _, test in TimeSeriesSplit(10).split(y)])


def test_a_model_that_beats_the_mean_but_not_yesterday_is_not_called_better():
    frame = series(memory=0.97)
    result = evaluate(frame, "y", time="day", features=["blurred"], methods=["recommended"])
    expected = by_steps(frame.sort_values("day").y.to_numpy(), root_mean_squared_error)
    assert result.recommended.interval.high < result.scorer.no_skill
    assert against_no_skill(result.recommended, result.scorer) == (
        f"Not clearly better than repeating the last known value ({expected:.4g})."
    )
    assert result.to_dict(scorecard=True)["scorecard"]["rmse"]["baseline"] == approx(expected)
    assert f"Last known value: {expected:.4g}" in result.plot().to_json()


@pytest.mark.parametrize("has_classes", [False, True])
def test_on_models_the_baseline_is_the_last_known_value_on_the_test_set_too(has_classes):
    frame = series(memory=0.97, shuffled=False)
    if has_classes:
        frame["y"] = (frame.y > frame.y.median()).astype(int)
    y, metric = frame.y.to_numpy(), accuracy_score if has_classes else root_mean_squared_error
    comparison = compare(frame, "y", ["knn"], time="day", features=["blurred"]).comparison
    board = leaderboard_of(comparison)
    searched = len(board.scorer.problem)
    assert board.entries[0].is_baseline and "last known value" in board.method_note()
    assert board.entries[0].estimate.score == approx(by_steps(y[:searched], metric))
    assert board.scorecards[0].line(board.scorer.metric.name).baseline == approx(board.entries[0].estimate.score)
    assert subject_of(comparison, View()).candidate.recipe.name == "knn"  # a report needs a model that was fitted
    look = FinalTest.ask(comparison, comparison.experiment.candidates).completed()
    assert look.estimates()[-1].score == approx(metric(y[searched:], y[searched - 1 : -1]))


def test_rows_of_one_moment_never_tell_one_another_their_target():
    frame = pd.concat([series(memory=0.97)] * 2, ignore_index=True)
    frame["blurred"] += np.arange(len(frame)) / 1000
    result = evaluate(frame, "y", time="day", features=["blurred"], methods=["recommended"])
    expected = by_steps(series(0.97, shuffled=False).y.to_numpy(), root_mean_squared_error)
    assert result.scorecard.line("rmse").baseline == approx(expected)


def test_where_yesterday_says_nothing_the_mean_stays_the_harder_baseline():
    result = evaluate(series(memory=0), "y", time="day", features=["blurred"], methods=["recommended"])
    assert against_no_skill(result.recommended, result.scorer).startswith("Not clearly better than always guessing")


def test_one_answer_for_every_row_has_no_mcc_wherever_the_baseline_is_shown():
    frame = load_sample("pima").frame
    board = compare(frame, "diabetes", ["naive-bayes", "baseline"], metric="mcc").to_dict(scorecard=True)
    model, baseline = board["models"]
    cards = [
        model["scorecard"],
        evaluate(frame, "diabetes", "naive-bayes", methods=["holdout"]).to_dict(scorecard=True)["scorecard"],
        tune(frame, "diabetes", "tree", trials=2, k=2).to_dict(scorecard=True)["scorecard"],
        score(frame.assign(guess=frame.diabetes), "diabetes", "guess").to_dict(scorecard=True)["models"][0][
            "scorecard"
        ],
    ]
    assert baseline["score"] is None
    assert [card["mcc"]["baseline"] for card in cards] == [None] * 4
    assert [card["kappa"]["baseline"] for card in cards] == approx([0] * 4)


def test_the_line_to_beat_runs_through_the_baselines_own_score():
    board = leaderboard_of(compare(load_sample("diabetes").frame, "progression", ["ridge"]).comparison)
    (line,) = leaderboard(board).layout.shapes
    assert line.x0 == board.entries[-1].estimate.score != board.scorer.no_skill
