"""Scorecards, their curves, and Harrell's bootstrap, against scikit-learn and R's rms."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from core import InputError, compare, evaluate, read_table, score, tune
from core.cli import main
from core.data.samples import load_sample
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.evaluate.assessment import assess
from core.experiments.tune.honest import honest_estimates, winners_scorecard
from core.inference import bands, diagnostics
from core.inference.scorer import View
from core.predictions.metrics import METRICS, metrics_for


def risks(rows=400, seed=0, steepness=1.0):
    """`risk` is the true probability if `steepness` is 1."""
    random = np.random.default_rng(seed)
    x, noise = random.normal(size=(2, rows))
    ill = np.where(random.random(rows) < special.expit(1.5 * x - 1), "yes", "no")
    return pd.DataFrame({"x": x, "noise": noise, "risk": special.expit(steepness * (1.5 * x - 1)), "ill": ill})


FRAME = risks()
ILL = FRAME.ill == "yes"
FEATURES = ["x", "noise"]


@pytest.fixture(scope="module")
def board():
    return compare(FRAME, "ill", ["logistic", "tree"], features=FEATURES)


def test_a_column_of_probabilities_gets_every_metric_with_an_interval_and_a_baseline():
    (model,) = score(FRAME, "ill", "risk").to_dict(scorecard=True)["models"]
    card = model["scorecard"]
    assert set(card) == set(metrics_for("classification"))
    assert all(line["low"] < line["score"] < line["high"] for line in card.values())
    called = FRAME.risk >= 0.5
    assert card["average-precision"]["score"] == approx(metrics.average_precision_score(ILL, FRAME.risk))
    assert card["average-precision"]["baseline"] == approx(ILL.mean())
    assert card["mcc"]["score"] == approx(metrics.matthews_corrcoef(ILL, called))
    assert card["npv"]["score"] == approx((~ILL[~called]).mean())
    assert card["accuracy"]["baseline"] == approx(1 - ILL.mean())


def test_probabilities_that_are_twice_too_bold_have_a_slope_of_a_half():
    found = score(risks(20_000, steepness=2), "ill", "risk", "calibration-slope").to_dict()["models"][0]
    assert found["low"] < 0.5 < found["high"] < 0.53


def test_the_scorecard_is_left_out_unless_it_is_asked_for(board):
    assert "scorecard" not in json.dumps(board.to_dict())
    json.dumps(board.to_dict(scorecard=True), allow_nan=False)


def test_scorecard_leaderboard_and_confusion_matrix_agree(board):
    cards = {card.position: card for card in board.scorecards}
    for name in metrics_for("classification"):
        for entry in leaderboard_of(board.comparison, View(name)).entries:
            if entry.position in cards:
                assert cards[entry.position].line(name).estimate.figures() == entry.estimate.figures(), name
    for card in cards.values():
        (tn, fp), (fn, tp) = diagnostics.confusion(card.scorer.problem, card.run)
        counted = {
            "accuracy": (tp + tn) / (tp + tn + fp + fn),
            "recall": tp / (tp + fn),
            "precision": tp / (tp + fp),
            "specificity": tn / (tn + fp),
            "npv": tn / (tn + fn),
        }
        assert {name: card.line(name).estimate.score for name in counted} == approx(counted)


@pytest.mark.parametrize("metric", ["f1", "calibration-slope"])
def test_a_line_is_what_evaluate_reports_for_that_metric(metric):
    options = {"features": FEATURES, "methods": "recommended"}
    line = evaluate(FRAME, "ill", **options).to_dict(scorecard=True)["scorecard"][metric]
    alone = evaluate(FRAME, "ill", metric=metric, **options).recommended
    assert [line["score"], line["low"], line["high"]] == approx([alone.score, alone.interval.low, alone.interval.high])


def test_a_tuned_models_scorecard_is_free_of_the_luck_of_the_search():
    gains = []
    for seed in range(4):
        tuned = tune(risks(100, seed), "ill", "knn", trials=25, features=["noise"], metric="balanced-accuracy")
        card = winners_scorecard(tuned.search)
        assert card.line("balanced-accuracy").estimate.score == honest_estimates(tuned.search)[0].score
        naive = METRICS["f1"].score(card.run.outcomes(card.scorer.problem))
        gains.append(naive - card.line("f1").estimate.score)
    assert np.mean(gains) > 0.03


def test_three_classes_get_a_row_each():
    penguins = load_sample("penguins").frame
    found = evaluate(penguins, "species", methods="kfold", features=["body_mass_g"]).to_dict(scorecard=True)
    by_class = found["scorecard_by_class"]
    assert list(by_class) == ["Adelie", "Chinstrap", "Gentoo"]
    assert np.mean([lines["recall"]["score"] for lines in by_class.values()]) == approx(
        found["scorecard"]["recall"]["score"]
    )


def test_an_undefined_figure_gives_its_reason_and_never_zero():
    scored = score(FRAME.assign(risk=FRAME.risk / 3), "ill", "risk")
    card = scored.to_dict(scorecard=True)["models"][0]["scorecard"]
    for name in ("precision", "mcc"):
        assert card[name]["score"] is None and card[name]["reason"] in scored.scorecard_text()


def test_probabilities_of_0_and_1_are_clipped_with_a_notice(board):
    assert "clipped" in [notice["code"] for notice in board.to_dict(scorecard=True)["notices"]]
    assert "clip" not in score(FRAME, "ill", "risk").scorecard_text()


def test_calibration_cannot_steer_a_search():
    with pytest.raises(InputError, match="Calibration slope"):
        tune(FRAME, "ill", metric="calibration-slope", features=FEATURES)


@pytest.mark.parametrize(
    "command",
    [["evaluate", "--target", "ill", "--method", "kfold"], ["score", "--truth", "ill", "--prediction", "risk"]],
)
def test_the_flag_prints_it(command, tmp_path, capsys):
    FRAME.to_csv(path := tmp_path / "risks.csv", index=False)
    assert main([command[0], str(path), *command[1:], "--scorecard"]) == 0
    assert "Calibration intercept" in capsys.readouterr().out
    assert main([command[0], str(path), *command[1:], "--scorecard", "--json"]) == 0
    assert '"calibration-intercept"' in capsys.readouterr().out


def test_curves_against_scikit_learn():
    some = FRAME[:140]  # so few that every score is a threshold
    ill, risk = ILL[:140], some.risk
    (card,) = score(some, "ill", "risk").scorecards
    curves = card.curves(1)
    assert all((band.low <= band.y + 1e-12).all() and (band.y <= band.high + 1e-12).all() for band in curves.values())

    alarms, recalls, _ = metrics.roc_curve(ill, risk, drop_intermediate=False)
    assert curves[bands.ROC].y == approx([recalls[alarms <= x].max() for x in bands.GRID])
    precisions, recalls, _ = metrics.precision_recall_curve(ill, risk)
    assert curves[bands.PRECISION_RECALL].y == approx([precisions[recalls >= x][-1] for x in bands.GRID[1:]])
    observed, predicted = calibration_curve(ill, risk, n_bins=7, strategy="quantile")
    assert curves[bands.CALIBRATION].y == approx(observed) and curves[bands.CALIBRATION].x == approx(predicted)
    benefits = [((risk >= t) & ill).mean() - ((risk >= t) & ~ill).mean() * t / (1 - t) for t in bands.THRESHOLDS]
    assert curves[bands.NET_BENEFIT].y == approx(benefits)


def test_copies_of_a_row_do_not_narrow_a_band():
    def width(frame, **options):
        band = score(frame, "ill", "risk", **options).scorecards[0].curves(1)[bands.ROC]
        return np.mean((band.high - band.low)[5:50])

    copied = pd.concat([FRAME.assign(patient=[f"p{row}" for row in FRAME.index])] * 4)
    assert width(copied, group="patient") == approx(width(FRAME), rel=0.15)
    assert width(copied) == width(copied, group="patient")
    assert width(copied, accept=["possible-group", "duplicates"]) == approx(width(FRAME) / 2, rel=0.2)


def test_residuals_show_a_bias_and_only_where_it_is():
    random = np.random.default_rng(0)
    guess = np.linspace(0, 10, 1000)
    frame = pd.DataFrame({"guess": guess, "y": guess + 2 * (guess > 9) + random.normal(size=1000)})
    band = score(frame, "y", "guess").scorecards[0].residuals
    highest = (frame.y - guess)[900:]
    assert [band.low[-1], band.high[-1]] == approx(stats.ttest_1samp(highest, 0).confidence_interval(), abs=0.03)
    assert np.abs(band.y[:-1]).max() < 0.3


@pytest.mark.once
def test_harrells_bootstrap_agrees_with_rms(real_files):
    heart = read_table(real_files / "Heart.csv").frame.dropna()
    options = {"params": {"C": np.inf}, "methods": ["resubstitution", "bootstrap-optimism"], "rounds": 1000}
    evaluation = evaluate(heart, "AHD", **options).evaluation
    assert len(heart) == 297
    for metric, apparent, corrected, slack in [
        ("roc-auc", 0.9335, 0.9105, 0.005),
        ("brier", 0.0995, 0.1197, 0.005),
        ("calibration-slope", 1, 0.803, 0.03),
    ]:
        first, second = assess(evaluation, View(metric)).estimates
        assert first.score == approx(apparent, abs=2e-4) and second.score == approx(corrected, abs=slack)


@pytest.mark.parametrize(("model", "params", "memorises"), [("knn", {"n_neighbors": 1}, True), ("logistic", {}, False)])
def test_harrells_bootstrap_says_when_the_model_memorises(model, params, memorises):
    found = evaluate(FRAME, "ill", model, params, "bootstrap-optimism", features=["noise"], rounds=30)
    (estimate,) = found.estimates
    assert (estimate.score > 0.8) == memorises  # on noise, no model can beat the commoner class's 69%
    assert ("memorise" in estimate.caveat) == memorises
    assert ("memorises" in [notice.code for notice in found.notices]) == memorises
