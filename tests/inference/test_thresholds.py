"""Choosing a threshold, correcting for the choice, and taking it along."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from core import InputError, compare, read_table, score
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.decisions import Decision
from core.experiments.follow_ups.final_test import FinalTest
from core.inference import diagnostics
from core.inference.scorer import View
from core.inference.thresholds import BY_COSTS, BY_RECALL, Rule
from core.predictions.metrics import METRICS
from core.reporting.documents.card import model_card
from core.reporting.refitting.final_model import refit
from core.reporting.scripts.scoring_script import scoring_script
from core.reporting.scripts.script import script_for
from core.running.runner import Runner
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.choices import Pick
from core.workspace.desk import Desk
from core.workspace.table_actions import ChangeRoles, ChooseRule, Upload, change_features
from tests.inference.test_scorecard import FEATURES, FRAME, ILL, risks
from tests.reporting.scripts.test_scripts import run
from tests.support.awkward_workspace import finish, results_of
from tests.support.reports import report_words


def decided(frame, rule):
    return Decision(score(frame, "ill", "risk").scorecards[0], rule)


def test_costs_lead_to_the_bayes_threshold_of_true_probabilities():
    decision = decided(risks(50_000), Rule(BY_COSTS, miss_cost=4, alarm_cost=1))
    assert decision.threshold == approx(1 / (1 + 4), abs=0.03)


@pytest.mark.parametrize("recall", [0.5, 0.9, 1.0])
def test_a_recall_is_reached_and_hardly_passed(recall):
    decision = decided(FRAME, Rule(BY_RECALL, recall=recall))
    reached = metrics.recall_score(ILL, FRAME.risk >= decision.threshold)
    assert recall <= reached < recall + 0.02 and decision.naive("recall") == approx(reached)


def test_on_noise_the_best_threshold_flatters_and_the_correction_does_not():
    """Every threshold's true balanced accuracy is one half."""
    naive, corrected = [], []
    for seed in range(40):
        frame = risks(80, seed).assign(risk=np.random.default_rng([seed, 1]).random(80))
        (card,) = score(frame, "ill", "risk").scorecards
        decision = Decision(card, Rule(threshold=card.cuts.threshold_for(METRICS["balanced-accuracy"])))
        naive.append(decision.naive("balanced-accuracy"))
        corrected.append(decision.corrected("balanced-accuracy").score)
    assert np.mean(naive) > 0.55 and np.mean(corrected) == approx(0.5, abs=0.02)


@pytest.mark.parametrize(("signal", "is_doubted"), [(0, True), (2, False)])
def test_the_recall_at_a_threshold_is_doubted_for_a_model_with_no_skill(signal, is_doubted):
    ill = np.arange(100) % 2
    features = np.random.default_rng(2).normal(size=(100, 3)) + signal * ill[:, None]
    (card,) = compare(features, ill, ["logistic"]).scorecards
    assert ("no better than chance" in " ".join(Decision(card, Rule(BY_RECALL)).notes())) == is_doubted


@pytest.mark.parametrize("wrong", [{"miss_cost": 0}, {"recall": 1.5}, {"threshold": np.inf}, {"way": "luck"}])
def test_a_senseless_rule_is_refused(wrong):
    with pytest.raises(InputError):
        Rule(**wrong)


def desk_with(model, balanced=False):
    desk = Desk()
    desk.act(Upload("risks.csv", FRAME.to_csv(index=False).encode()))
    key = desk.workspace.table.key
    desk.act(ChangeRoles(key, {"target": "ill"}))
    desk.act(change_features(key, desk.workspace.table.spec.features, FEATURES))
    desk.act(Choose(("classification", "rivals"), (Pick(model),)))
    desk.act(Choose(("balanced",), balanced))
    return desk, leaderboard_of(finish(desk, questions.comparison(desk.workspace)))


@pytest.mark.parametrize("model", ["logistic", "svm"])
def test_it_travels_into_the_card_the_script_and_predictions_for_new_rows(model, tmp_path):
    desk, board = desk_with(model)
    desk.act(ChooseRule(desk.workspace.table.key, next(iter(board.by_rule)), {"way": BY_RECALL, "recall": 0.95}))
    subject = results_of(desk.workspace).subjects["Models"]
    threshold = subject.decision.threshold
    assert f"of {threshold:g} on" in model_card(subject, {}, [])

    (final,) = refit(subject.dataset, subject.candidate.recipe, Runner(workers=False), subject.cut)
    new = risks(2000, seed=1)
    called = final.predictions(new[FEATURES])["predicted ill"] == "yes"
    assert metrics.recall_score(new.ill == "yes", called) > 0.85  # about a half at the usual cut

    FRAME.to_csv(path := tmp_path / "risks.csv", index=False)
    counts = run(script_for(subject, path))[0]["counts"]
    assert np.allclose(counts, diagnostics.confusion(subject.scorer.problem, subject.decision.run))


def test_the_test_set_is_read_at_the_chosen_threshold_and_tested_on_the_chosen_metric():
    desk, board = desk_with("logistic")
    desk.act(ChooseRule(desk.workspace.table.key, next(iter(board.by_rule)), {"way": BY_RECALL, "recall": 0.9}))
    desk.act(Choose(("classification", "metric"), "recall"))
    look = finish(desk, FinalTest.ask(board.comparison, board.comparison.experiment.candidates))
    results = results_of(desk.workspace)
    threshold = results.subjects["Models"].decision.threshold
    outcomes = look.runs[0].outcomes(look.experiment.problem)
    found = outcomes.scores[outcomes.y == 1, 1] >= threshold
    view = View("recall")

    cut = look.at_thresholds(board, desk.workspace.table.rules)
    assert cut.estimates(view)[0].score == approx(found.mean()) and found.mean() > look.estimates(view)[0].score
    pair = cut.pair_table(view).iloc[0]  # against the baseline, which finds none
    assert pair["Difference"] == f"{100 * found.mean():+.1f} points"
    assert pair["Holm p"] == "< 0.001" and stats.binomtest(0, int(found.sum())).pvalue < 0.001
    section = report_words(results, "Models").partition(f"cut at {threshold:g}")[2]
    assert f"{found.mean():.1%}" in section[:200]


def test_no_threshold_for_probabilities_is_negative():
    frame = FRAME.assign(risk=FRAME.risk.mask(FRAME.index % 9 == 0, 0))
    assert decided(frame, Rule(BY_COSTS, miss_cost=1000)).threshold == 0


@pytest.mark.parametrize(("rule", "rows"), [({"miss_cost": 1000}, "Every row"), ({"alarm_cost": 1000}, "No row")])
def test_a_threshold_that_no_probability_could_miss_or_reach_is_put_in_words(rule, rows):
    decision = decided(FRAME.assign(risk=FRAME.risk.round()), Rule(BY_COSTS, **rule))
    assert decision.sentence().startswith(f"**{rows} is called")
    assert decision.naive("recall") == (rows == "Every row")


def test_the_threshold_for_a_recall_is_the_highest_of_those_tried():
    decision = decided(FRAME, Rule(BY_RECALL, recall=0.8))
    tried = decision.card.cuts.candidates
    assert f"Of the {len(tried)} thresholds tried" in decision.sentence()
    assert metrics.recall_score(ILL, FRAME.risk >= tried[tried > decision.threshold][0]) < 0.8


def test_it_travels_into_the_script_for_a_column(tmp_path):
    FRAME.to_csv(path := tmp_path / "risks.csv", index=False)
    scored = score(read_table(path), "ill", "risk")
    decision = Decision(scored.scorecards[0], Rule(BY_COSTS))
    counts = run(scoring_script(scored, path, [decision]))[0]["counts"]
    assert counts.tolist() == metrics.confusion_matrix(ILL, FRAME.risk >= decision.threshold).ravel().tolist()


def test_balanced_weights_raise_the_recall_and_spoil_the_calibration_and_say_so():
    plain, balanced = (desk_with("logistic", switch)[1] for switch in (False, True))
    first, second = (board.scorecards[0].lines for board in (plain, balanced))
    assert second["recall"].estimate.score > first["recall"].estimate.score + 0.1
    assert first["calibration-intercept"].estimate.covers(0) and second["calibration-intercept"].estimate.score < -0.5
    assert [any(each.code == "class-weights" for each in board.notices) for board in (plain, balanced)] == [False, True]
