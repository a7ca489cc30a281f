"""A probability for each class is scored as scikit-learn scores it, in whatever shape it comes."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, brier_score_loss, log_loss, recall_score, roc_auc_score

from core import InputError, read_table, score
from core.cli import main
from core.reporting.scripts.scoring_script import scoring_script
from core.workspace import questions
from core.workspace.file.opening import open_workspace
from core.workspace.prediction_actions import ChooseClassColumns, ChooseScored, UploadPredictions
from core.workspace.value import first_workspace
from tests.reporting.scripts.test_scripts import run
from tests.support.awkward_workspace import file_of

PETS = ["cat", "dog", "sea lion"]
NAMES = [f"p_{pet}" for pet in PETS]


def model(classes, seed=0, rows=90):
    y = np.arange(rows) % len(classes)
    odds = np.exp(np.random.default_rng(seed).normal(size=(rows, len(classes))) + 1.5 * np.eye(len(classes))[y])
    return np.array(classes)[y], odds / odds.sum(axis=1, keepdims=True)


Y, P = model(PETS)
FRAME = pd.DataFrame(P, columns=NAMES).assign(actual=Y, w=np.arange(len(Y)) % 4 + 0.5)
UNNAMED = FRAME.rename(columns=dict(zip(NAMES, "abc")))


def scores(result):
    return result.to_frame().score.tolist()


def notices(result):
    return " ".join(notice.message for notice in result.remarks())


@pytest.mark.parametrize("classes", [PETS, ["no", "yes"], [9, 10, 11], ["10", "11", "9"]])
@pytest.mark.parametrize("weights", [None, FRAME.w.to_numpy()])
def test_the_array_of_predict_proba_gets_the_scores_of_scikit_learn(classes, weights):
    y, chances = model(classes)
    chances[:5] = [0.5, 0.5] if len(classes) == 2 else [0.4, 0.4, 0.2]  # a tie goes to the first class
    card = score(pd.DataFrame({"y": y}), "y", chances, weight=weights).scorecards[0]
    ranked = chances if len(classes) > 2 else chances[:, 1]
    expected = {
        "accuracy": accuracy_score(y, np.array(classes)[chances.argmax(axis=1)], sample_weight=weights),
        "log-loss": log_loss(y, chances, sample_weight=weights),
        "brier": brier_score_loss(y, chances, sample_weight=weights),
        "roc-auc": roc_auc_score(y, ranked, multi_class="ovr", sample_weight=weights),
    }
    assert {name: card.line(name).estimate.score for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("frame", "given"),
    [
        (FRAME, NAMES[::-1]),
        (FRAME, FRAME[NAMES[::-1]]),
        (FRAME, pd.DataFrame(P)),
        (FRAME, 100 * P),
        (FRAME, [P, P]),
        (FRAME.rename(columns={"p_sea lion": "P_Sea_Lion"}).rename(columns=str.lower), [*NAMES[:2], "p_sea_lion"]),
        (UNNAMED, {"dog": "b", "sea lion": "c", "cat": "a"}),
        (UNNAMED, {"old": ["a", "b", "c"], "new": pd.DataFrame(P, columns=PETS)}),
    ],
)
def test_every_shape_gives_the_same_score(frame, given):
    assert set(np.round(scores(score(frame, "actual", given, "log-loss")), 9)) == {round(log_loss(Y, P), 9)}


def test_rounding_is_allowed_and_a_row_with_a_gap_is_left_out():
    rounded = P.round(2)
    rounded[0, 1] = np.nan
    result = score(FRAME, "actual", rounded)
    assert scores(result) == pytest.approx([np.mean(rounded[1:].argmax(axis=1) == np.arange(1, 90) % 3)])
    assert "1 of 90 rows lack" in notices(result)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (P * np.where(np.arange(90) == 6, 0.9, 1)[:, None], "in 1 of 90 rows they do not: row 7 adds up to 0.9"),
        (P + np.array([-1, 1, 0]), "must be 0 or more"),
        (P[:, :2], "2 columns of probabilities, and the truth has 3 classes"),
        (FRAME[NAMES[:2]], "no column for `sea lion`"),
        (NAMES[:2], "need a column for each of"),
        (P[:, [1, 0, 2]], "wrong order: that for `dog` fits `cat` and that for `cat` fits `dog`"),
        (np.where(np.arange(90)[:, None] < 9, [0.5, 0.5, np.nan], P), "If a gap means 0"),
        ({"cat": "p_cat", "dog": "p_cat"}, "twice"),
    ],
)
def test_what_is_no_probability_of_each_class_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        score(FRAME, "actual", given)


def test_names_are_followed_with_a_warning_and_a_useless_model_is_not_called_misordered():
    swapped = score(FRAME, "actual", pd.DataFrame(P[:, [1, 0, 2]], columns=PETS), "log-loss")
    assert scores(swapped) == pytest.approx([log_loss(Y, P[:, [1, 0, 2]])])
    assert "wrong order" in notices(swapped)
    assert "wrong order" not in notices(score(FRAME, "actual", np.random.default_rng(0).permutation(P)))


def test_a_class_that_never_occurs_keeps_its_probability():
    kept = Y != "dog"
    result = score(FRAME[kept], "actual", NAMES, "brier")
    assert scores(result) == pytest.approx([brier_score_loss(Y[kept], P[kept], labels=PETS)])
    assert "No row is of the class `dog`" in notices(result)
    assert result.to_dict(scorecard=True)["models"][0]["scorecard"]["roc-auc"]["score"] is None


def test_grades_with_a_probability_each_are_never_scored_as_amounts():
    y, chances = model([3, 4, 5, 6, 7, 8], rows=300)
    frame = pd.DataFrame(chances, columns=[f"p_{grade}" for grade in range(3, 9)])
    assert scores(score(frame, y, list(frame))) == pytest.approx([np.mean(chances.argmax(axis=1) + 3 == y)])
    with pytest.raises(InputError, match="need a column for each"):
        score(frame, y, list(frame)[1:])


def test_columns_that_stay_several_models_say_that_they_look_like_one():
    result = score(UNNAMED, "actual", ["a", "b", "c"], positive="cat")
    assert len(result.columns) == 3
    assert "add up to 1, like one model's" in notices(result)
    with pytest.raises(InputError, match="add up to 1, like one model's"):
        score(UNNAMED, "actual", ["a", "b", "c"])


def test_two_classes_take_a_threshold(tmp_path):
    y, chances = model(["no", "yes"])
    pd.DataFrame(100 * chances, columns=["a", "b"]).assign(y=y).to_csv(path := tmp_path / "two.csv", index=False)
    result = score(read_table(path), "y", {"m": ["a", "b"]}, "recall", threshold={"m": 80})
    expected = recall_score(y == "yes", chances[:, 1] >= 0.8)
    result.save(tmp_path / "w.zip")
    reopened = questions.scoring(open_workspace((tmp_path / "w.zip").read_bytes())[0])
    scripted = run(scoring_script(result, path))[0]["scores"]["m"]
    assert [*scores(result), reopened.estimates[0].score, scripted] == pytest.approx([expected] * 3)


@pytest.mark.parametrize("metric", ["f1", "log-loss", "roc-auc"])
@pytest.mark.parametrize("beside", [{}, {"p_dog": "p_dog"}], ids=["alone", "beside one class's column"])
def test_the_script_and_the_saved_workspace_give_the_same_scores(tmp_path, metric, beside):
    FRAME.assign(**UNNAMED[["a", "b", "c"]]).to_csv(path := tmp_path / "pets.csv", index=False)
    result = score(read_table(path), "actual", {"m": ["a", "b", "c"], **beside}, metric, weight="w")
    assert list(run(scoring_script(result, path))[0]["scores"].values()) == pytest.approx(scores(result))
    result.save(tmp_path / "w.zip")
    reopened = questions.scoring(open_workspace((tmp_path / "w.zip").read_bytes())[0])
    assert [estimate.score for estimate in reopened.estimates] == pytest.approx(scores(result))


def test_an_array_is_saved_with_its_classes(tmp_path):
    result = score(FRAME[Y != "dog"], "actual", pd.DataFrame(P[Y != "dog"], columns=PETS), "log-loss")
    result.save(tmp_path / "w.zip")
    reopened = questions.scoring(open_workspace((tmp_path / "w.zip").read_bytes())[0])
    assert reopened.estimates[0].score == pytest.approx(log_loss(Y[Y != "dog"], P[Y != "dog"], labels=PETS))


def test_the_command_takes_named_and_mapped_columns(tmp_path, capsys):
    FRAME.assign(**UNNAMED[["a", "b", "c"]]).to_csv(path := tmp_path / "pets.csv", index=False)
    flags = ["--prediction", *NAMES, "--probabilities", "new", "c=sea lion", "a=cat", "b=dog", "--metric", "log-loss"]
    assert main(["score", str(path), "--truth", "actual", *flags, "--json"]) == 0
    found = {each["name"]: each["score"] for each in json.loads(capsys.readouterr().out)["models"]}
    assert found == pytest.approx(dict.fromkeys(["p", "new"], log_loss(Y, P)))


def uploaded(frame):
    return UploadPredictions("pets.csv", frame.to_csv(index=False).encode()).apply(first_workspace())


def test_the_page_finds_named_columns_and_can_be_told_of_others():
    named = uploaded(FRAME.rename(columns={"actual": "pet"}))
    told = uploaded(UNNAMED.rename(columns={"a": "z"}))
    told = ChooseScored(told.table.key, {"predictions": ("b", "c", "z")}).apply(told)
    told = ChooseClassColumns(told.table.key, "Model 1", ("z", "b", "c")).apply(told)
    for workspace in (named, told, open_workspace(file_of(told))[0]):
        (estimate,) = questions.scoring(workspace).estimates
        assert estimate.score == pytest.approx(accuracy_score(Y, np.array(PETS)[P.argmax(axis=1)]))
