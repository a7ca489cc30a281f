"""Columns of predictions are read as they are meant, or refused by name. Each script must give the same numbers."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats
from sklearn import metrics

from core import InputError, read_table, score
from core.cli import main
from core.data.columns.positive import class_in_name
from core.experiments.score.values import plain_values
from core.predictions.guesses import guess_predictions, guess_truth
from core.predictions.risk_bands import bands_in_order
from core.reporting.documents.scoring_report import scoring_card, scoring_methods
from core.reporting.scripts.scoring_script import scoring_script
from core.workspace import questions
from core.workspace.desk import Desk
from core.workspace.file.opening import open_workspace
from core.workspace.prediction_actions import ChooseScored, UploadPredictions
from tests.reporting.scripts.test_scripts import run
from tests.support.strangers import codes

RANDOM = np.random.default_rng(0)
RISK = special.expit(RANDOM.normal(1, 1.5, 300)).round(3)
EVENT = RANDOM.random(300) < RISK
WEAK = special.expit(special.logit(RISK.clip(0.01, 0.99)) + RANDOM.normal(0, 3, 300)).round(3)
POINTS = (5 * RISK).round()
AGE = (50 + 10 * RISK + RANDOM.normal(0, 10, 300)).round()
SEX = RANDOM.choice(["F", "M"], 300)
YES = np.where(EVENT, "yes", "no")
PASSED = np.where(EVENT, "passed", "failed")
ACCURACY = metrics.accuracy_score(EVENT, RISK >= 0.5)


@pytest.fixture
def scored(tmp_path):
    """Scores a file whose first column is the truth, and checks that its script and its saved workspace agree."""

    def of(columns, *args, **options):
        pd.DataFrame(columns).to_csv(path := tmp_path / "predictions.csv", index=False)
        truth, *predictions = columns
        result = score(read_table(path), truth, predictions, *args, **options)
        assert run(scoring_script(result, path))[0]["scores"] == approx(dict(zip(predictions, scores_of(result))))
        result.save(tmp_path / "saved.zip")
        reopened = questions.scoring(open_workspace((tmp_path / "saved.zip").read_bytes())[0])
        assert plain_values(reopened)["models"] == result.to_dict()["models"]
        return result

    return of


def scores_of(result):
    return [model["score"] for model in result.to_dict()["models"]]


@pytest.mark.parametrize(
    ("classes", "name", "label"),
    [
        (("failed", "passed"), "P(pass)", "passed"),
        (("failed", "passed"), "xgbFailureProb", "failed"),
        (("failed", "passed"), "p_not_passed", "failed"),
        (("failed", "passed"), "passed_or_failed", None),
        (("alive", "dead"), "risk of death", "dead"),
        (("female", "male"), "p_female", "female"),
        (("not spam", "spam"), "p_not_spam", "not spam"),
        (("normal", "tumour"), "normalised score", None),
        (("1", "2"), "proba_2", "2"),
        (("1", "2"), "model_2", None),
        (("no", "yes"), "risk_no_age", None),
    ],
)
def test_the_class_in_a_name(classes, name, label):
    assert class_in_name(classes, name) == label


def test_a_probability_speaks_for_the_class_that_it_names(scored):
    assert scores_of(scored({"y": PASSED, "p_passed": RISK})) == approx([ACCURACY])
    both = scored({"y": PASSED, "p_passed": RISK, "p_failed": 1 - RISK}, "brier")
    assert scores_of(both) == approx([metrics.brier_score_loss(EVENT, RISK)] * 2)
    of_failing = scored({"y": PASSED, "p_passed": RISK}, "recall", positive="failed", threshold=0.7)
    assert scores_of(of_failing) == approx([metrics.recall_score(~EVENT, RISK < 0.7)])
    by_class = scored({"y": EVENT * 1, "prob_0": 1 - RISK, "prob_1": RISK}, "roc-auc")
    assert scores_of(by_class) == approx([metrics.roc_auc_score(EVENT, RISK)] * 2)
    three = np.where(EVENT, "cat", np.where(SEX == "F", "dog", "fox"))
    assert scores_of(scored({"y": three, "p_cat": RISK})) == approx([ACCURACY])


def test_numbered_models_are_not_taken_for_classes(scored):
    found = scored({"y": EVENT + 1, "p1": RISK, "p2": WEAK}, positive=2)
    assert scores_of(found) == approx([ACCURACY, metrics.accuracy_score(EVENT, WEAK >= 0.5)])


@pytest.mark.parametrize("columns", [{"risk": RISK}, {"points": POINTS}, {"p_failed": RISK}])
def test_an_unsettled_class_is_asked_for(columns):
    frame = pd.DataFrame(columns).assign(y=PASSED)
    with pytest.raises(InputError, match="`positive`"):
        score(frame, "y", list(columns))
    assert scores_of(score(frame, "y", list(columns), positive="passed"))[0] > 0.7


def test_gaps_change_no_other_score_and_win_nothing(scored):
    is_easy = (WEAK >= 0.5) == EVENT
    kept = is_easy | (np.arange(300) % 8 == 0)
    result = scored({"y": YES, "full": RISK, "picky": np.where(kept, WEAK, np.nan)})
    found = result.to_dict()
    assert scores_of(result) == approx([ACCURACY, is_easy[kept].mean()])
    assert found["models"][0] == score(pd.DataFrame({"y": YES, "full": RISK}), "y", "full").to_dict()["models"][0]
    assert [model["rows"] for model in found["models"]] == [300, kept.sum()]
    only_full, only_picky = (
        np.sum(kept & (((RISK >= 0.5) == EVENT) != is_easy) & side) for side in (~is_easy, is_easy)
    )
    assert found["pairs"][0]["p"] == approx(stats.binomtest(only_full, only_full + only_picky).pvalue)

    # On the rows that it skips, `picky` would be wrong with the other; where they differ, it is the one that errs.
    right = np.repeat([[1, 1], [1, 0], [0, -1]], [180, 20, 100], axis=0)
    calls = np.where(right < 0, np.nan, np.where(right == 1, EVENT[:, None], ~EVENT[:, None]))
    result = scored({"y": EVENT * 1, "full": calls[:, 0], "picky": calls[:, 1]})
    assert scores_of(result) == approx([2 / 3, 0.9]) and result.to_dict()["winner"] == "full"


def test_columns_that_share_no_rows_have_no_verdict(scored):
    is_early = np.arange(300) < 150
    result = scored({"y": YES, "a": np.where(is_early, RISK, np.nan), "b": np.where(is_early, np.nan, RISK)})
    assert result.to_dict()["winner"] is None and "shares too few rows" in repr(result) + scoring_methods(result)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": [f"{age} kg" for age in AGE], "guess": [f"{age * 2.2:.1f} lb" for age in AGE]}, "in `kg` and"),
        ({"Weight (kg)": AGE, "guess_lb": AGE * 2.2}, "in `kg` and"),
        ({"y": AGE, "guess": AGE * 1000 + 900}, "1,000 times as high"),
        ({"y": YES, "risk": np.where(np.arange(300) < 9, -999, RISK)}, "-999 in 9 rows"),
        ({"y": YES, "band": np.where(RISK > 0.5, "B", "A")}, "bands of risk"),
    ],
)
def test_what_would_be_a_score_of_something_else_is_refused(columns, message, scored):
    with pytest.raises(InputError, match=message):
        scored(columns)


def test_a_poor_prediction_is_no_other_unit(scored):
    assert scores_of(scored({"y": AGE, "guess": 3 * AGE}, "mae")) == approx([2 * AGE.mean()])


@pytest.mark.parametrize(
    ("metric", "theirs"),
    [
        ("accuracy", metrics.accuracy_score),
        ("mcc", metrics.matthews_corrcoef),
        ("precision", lambda y, called: np.mean(y[called == "yes"] == "yes")),
        ("specificity", lambda y, called: np.mean(called[y == "no"] == "no")),
        ("npv", lambda y, called: np.mean(y[called == "no"] == "no")),
    ],
)
def test_a_class_that_the_truth_lacks_is_an_error(metric, theirs, scored):
    called = np.select([RISK > 0.6, RISK < 0.4], ["yes", "no"], "unsure")
    result = scored({"y": YES, "called": called}, metric)
    assert scores_of(result) == approx([theirs(YES, called)]) and "stray-class" in codes(result)


def test_numbered_classes_and_other_spellings(scored):
    truth, called = np.arange(300) % 3, np.where(np.arange(300) < 30, 7, np.arange(300) % 3)
    assert scores_of(scored({"y": truth, "called": called})) == approx([0.9])
    spelled = {"title": np.where(RISK >= 0.5, "Yes", "No"), "flag": RISK >= 0.5}
    assert scores_of(scored({"y": YES, **spelled})) == approx([ACCURACY] * 2)


@pytest.mark.parametrize(
    "bands",
    [
        ("Low risk", "Moderate risk", "High risk"),
        ("green", "amber", "red"),
        ("<5%", "5-20%", "20%+"),
        ("I", "II", "IV"),
    ],
)
def test_bands_are_put_in_order(bands):
    assert bands_in_order(sorted(bands)) == bands_in_order(sorted(bands, reverse=True)) == bands


def test_bands_are_a_ranking_score(scored):
    rank = np.digitize(RISK, [0.5, 0.8])
    columns = {"y": YES, "band": np.array(["low", "medium", "high"])[rank]}
    assert scores_of(scored(columns)) == approx([metrics.roc_auc_score(EVENT, rank)])
    assert scores_of(scored(columns, "recall", threshold=3)) == approx([metrics.recall_score(EVENT, rank == 2)])
    declared = pd.DataFrame({"y": YES, "band": pd.Categorical.from_codes(rank, ["wait", "call", "admit"], True)})
    assert scores_of(score(declared, "y", "band")) == approx([metrics.roc_auc_score(EVENT, rank)])


def test_risks_from_0_to_100_can_be_percentages(scored):
    brier = metrics.brier_score_loss(EVENT, RISK)
    assert scores_of(scored({"y": YES, "risk": 100 * RISK, "p": RISK}, "brier", percent=True)) == approx([brier] * 2)
    assert scores_of(scored({"y": YES, "Risk (%)": 100 * RISK}, "brier")) == approx([brier])
    at_20 = scored({"y": YES, "risk": (100 * RISK).round(1)}, percent="risk", threshold=20)
    assert scores_of(at_20) == approx([metrics.accuracy_score(EVENT, RISK >= 0.2)]) and "cut at 20%" in repr(at_20)
    with pytest.raises(InputError, match="say so with `percent`"):
        scored({"y": YES, "risk": 100 * RISK}, "brier")


def test_each_scale_has_its_own_threshold_and_every_export_names_it(scored, tmp_path):
    columns = {"y": YES, "points": POINTS, "risk": RISK}
    with pytest.raises(InputError, match="different scales"):
        scored(columns, threshold=0.6)
    thresholds = {"points": 3, "risk": 0.65}
    expected = [metrics.accuracy_score(EVENT, POINTS >= 3), metrics.accuracy_score(EVENT, RISK >= 0.65)]
    assert scores_of(scored(columns, threshold=thresholds)) == approx(expected)
    by_auc = scored(columns, "roc-auc", threshold=thresholds)
    for text in (scoring_methods(by_auc), scoring_script(by_auc), by_auc.scorecard_text(), repr(by_auc)):
        assert "0.65" in text
    assert "threshold 0.65" in scoring_card(by_auc, {}, [])
    assert [model["threshold"] for model in by_auc.to_dict()["models"]] == [3, 0.65]


def test_the_command_takes_percentages_and_a_threshold_for_each_column(tmp_path, capsys):
    pd.DataFrame({"y": YES, "points": POINTS, "risk": 100 * RISK}).to_csv(path := tmp_path / "t.csv", index=False)
    flags = "--truth y --prediction points risk --percent risk --threshold points=3 --threshold risk=65 --json"
    main(["score", str(path), *flags.split()])
    models = json.loads(capsys.readouterr().out)["models"]
    assert [(each["kind"], each["threshold"]) for each in models] == [("ranking scores", 3), ("probabilities", 0.65)]


@pytest.mark.parametrize(
    ("columns", "truth", "predictions"),
    [
        ({"sex": SEX, "age": AGE, "died": YES, "old": WEAK, "new": RISK}, "died", ("old", "new")),
        ({"sex": SEX, "age": AGE, "stroke": EVENT * 1, "risk A": WEAK, "risk B": RISK}, "stroke", ("risk A", "risk B")),
        ({"class": SEX, "late": YES, "p_late": RISK}, "late", ("p_late",)),
        ({"age": AGE, "y_pred": (RISK > 0.5) * 1, "y_true": EVENT * 1}, "y_true", ("y_pred",)),
        ({"sex": SEX, "rooms": POINTS[::-1], "rent": AGE, "forecast": AGE + WEAK}, "rent", ("forecast",)),
        ({"age": AGE, "sex": SEX, "died": YES}, "died", ()),
        ({"smokes": (RISK > 0.7) * 1, "stroke": EVENT * 1, "risk": RISK}, None, None),
    ],
)
def test_an_upload_is_guessed_only_where_that_is_plain(columns, truth, predictions):
    frame = pd.DataFrame(columns).assign(patient_id=range(300))
    assert guess_truth(frame) == truth
    assert truth is None or guess_predictions(frame, truth) == predictions


def test_two_risks_of_a_rare_event_open_on_their_auc_and_tie_on_accuracy():
    frame = pd.DataFrame({"sex": SEX, "died": np.where(EVENT, "no", "yes"), "old": 1 - WEAK, "new": 1 - RISK})
    frame[["old", "new"]] /= 3
    desk = Desk()
    desk.act(UploadPredictions("risks.csv", frame.to_csv(index=False).encode()))
    opened = plain_values(questions.scoring(desk.workspace))
    assert (opened["metric"], opened["winner"]) == ("roc-auc", "new")
    desk.act(ChooseScored(desk.workspace.table.key, {"metric": "accuracy"}))
    by_accuracy = questions.scoring(desk.workspace)
    assert " tie" in by_accuracy.verdict() and "lead" not in by_accuracy.verdict()
    assert "winner-by-auc" in [notice["code"] for notice in plain_values(by_accuracy)["notices"]]
