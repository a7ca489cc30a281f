"""Which class the figures are about, that they say so, and parameters that name classes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from core import InputError, compare, evaluate, read_table, score, tune
from core.cli import main
from core.data.dataset import Dataset, Source
from core.data.problem import build_problem
from core.data.spec import Spec
from core.experiments.evaluate.evaluation import Evaluation
from core.learning.recipe import Recipe
from core.reporting.refitting.final_model import refit
from core.reporting.scripts.scoring_script import scoring_script
from core.reporting.wording.methods_text import result_sentence
from core.running.runner import Runner
from core.studies.designs import method_arm
from core.studies.study import Study
from core.workspace import questions
from core.workspace.file.opening import open_workspace
from core.workspace.roles import Roles
from tests.reporting.scripts.test_scripts import check_evaluation, run
from tests.support.awkward_workspace import results_of

FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)


def cases(rare="fraud", common="legit"):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 200)).round(3)
    return pd.DataFrame({"a": a, "b": b, "y": np.where(a + rng.normal(size=200) > 1.2, rare, common)})


def graded():
    return cases("mild", "well").assign(y=lambda frame: frame.y.mask(frame.b > 1, "severe"))


def predictions(frame, model):
    return cross_val_predict(make_pipeline(StandardScaler(), model), frame[["a", "b"]], frame.y, cv=FOLDS)


def by_scikit_learn(frame, model, measure, label):
    predicted = predictions(frame, model).astype(str) == str(label)
    actual = frame.y.astype(str).to_numpy() == str(label)
    return np.mean([measure(actual[test], predicted[test]) for _, test in FOLDS.split(frame, frame.y)])


def kfold(frame, **options):
    return evaluate(frame, "y", methods="kfold", **options)


@pytest.mark.parametrize(
    ("rare", "common", "positive", "assumed"),
    [
        ("fraud", "legit", "fraud", True),
        ("zeta", "alpha", "zeta", True),
        ("normal", "tumour", "normal", True),
        (1, 2, "1", True),
        ("No", "Yes", "Yes", False),
        (0, 1, "1", False),
        (-1, 1, "1", False),
        (False, True, "True", False),
        ("not spam", "spam", "spam", False),
        ("neg", "pos", "pos", False),
    ],
)
def test_the_yes_or_else_the_rarer_class_with_a_notice(rare, common, positive, assumed):
    frame = cases(rare, common)
    found = kfold(frame, metric="recall")
    assert found.to_dict()["positive"] == positive
    expected = by_scikit_learn(frame, LogisticRegression(), recall_score, positive)
    assert found.estimates[0].score == pytest.approx(expected)
    assert any(each.code == "positive-assumed" for each in found.notices) == assumed


def test_a_named_class_needs_no_notice():
    assert all(each.code != "positive-assumed" for each in kfold(cases(), positive="fraud").notices)


def test_every_answer_names_the_class():
    frame = cases()
    answers = [
        evaluate(frame, "y", metric="recall", methods="kfold"),
        tune(frame, "y", metric="recall", trials=3),
        compare(frame, "y", ["logistic", "tree"], "recall"),
        score(frame.assign(called=np.where(frame.a > 1, "fraud", "legit")), "y", "called", "recall"),
    ]
    for answer in answers:
        assert "Recall for `fraud`" in " ".join(answer.sentences())
        assert answer.to_dict()["positive"] == "fraud"
        assert "positive-assumed" in [each["code"] for each in answer.to_dict()["notices"]]


@pytest.mark.parametrize("label", ["mild", "severe"])
def test_one_of_three_classes_against_the_rest(label, tmp_path):
    frame = graded()
    found = kfold(frame, metric="recall", positive=label)
    assert found.estimates[0].score == pytest.approx(by_scikit_learn(frame, LogisticRegression(), recall_score, label))
    assert f"Recall for `{label}` against the rest" in " ".join(found.sentences())
    assert (
        found.to_dict(scorecard=True)["scorecard"]["accuracy"]
        == kfold(frame).to_dict(scorecard=True)["scorecard"]["accuracy"]
    )
    frame.to_csv(tmp_path / "graded.csv", index=False)
    check_evaluation(tmp_path / "graded.csv", "y", features=None, metric="roc-auc", positive=label)


def test_one_class_s_probabilities_are_scored_against_the_rest(tmp_path):
    frame = graded().assign(p=lambda frame: (1 / (1 + np.exp(-frame.a))).round(3))
    frame["called"] = predictions(frame, LogisticRegression())
    actual = frame.y == "mild"
    frame.to_csv(path := tmp_path / "graded.csv", index=False)
    for metric, expected in {
        "roc-auc": {"p": roc_auc_score(actual, frame.p)},
        "recall": {"p": recall_score(actual, frame.p >= 0.5), "called": recall_score(actual, frame.called == "mild")},
        "specificity": {"called": recall_score(~actual, frame.called != "mild")},
    }.items():
        found = score(read_table(path), "y", list(expected), metric, positive="mild")
        models = found.to_dict(scorecard=True)["models"]
        assert {each["name"]: each["score"] for each in models} == pytest.approx(expected)
        assert run(scoring_script(found, path))[0]["scores"] == pytest.approx(expected)


@pytest.mark.parametrize(("rare", "common"), [(1, 2), (1, 0), ("ill", "well"), ("well", "ill")])
@pytest.mark.parametrize("model", ["logistic", "tree"])
def test_class_weights_go_to_the_labels_that_they_name(rare, common, model):
    frame = cases(rare, common)
    params = {"class_weight": {rare: 20}} | ({"max_depth": 2} if model == "tree" else {})
    own = (DecisionTreeClassifier if model == "tree" else LogisticRegression)(**params, random_state=0)
    expected = by_scikit_learn(frame, own, recall_score, rare)
    assert kfold(frame, model=model, metric="recall", params=params).estimates[0].score == pytest.approx(expected)


def test_class_weights_in_the_script_the_command_and_the_final_model(tmp_path, capsys):
    frame = cases("well", "ill")
    frame.to_csv(path := tmp_path / "cases.csv", index=False)
    weights = {"class_weight": {"well": 20}}
    recall = check_evaluation(path, "y", features=None, metric="recall", params=weights)["holdout"]
    assert recall > 0.8
    flags = ["--target", "y", "--metric", "recall", "--method", "holdout", "--param", "class_weight={'well': 20}"]
    main(["evaluate", str(path), *flags])
    assert f"{recall:.1%}" in capsys.readouterr().out

    table = read_table(path)
    dataset = Dataset(Source(table), build_problem(table.frame, Spec("y")))
    model = next(refit(dataset, Recipe("logistic", weights), Runner(workers=False))).pipeline
    assert model[-1].class_weight == {"ill": 1, "well": 20}


def test_weights_for_no_class_are_refused_and_so_are_positions():
    with pytest.raises(InputError, match="no class named `0`"):
        kfold(cases(1, 2), params={"class_weight": {0: 20, 1: 1}})
    with pytest.raises(InputError, match="Did you mean `fraud`"):
        kfold(cases(), params={"class_weight": {"Fraud": 20}})
    with pytest.raises(InputError, match=r"`class_weight` goes by the target's own labels.*`fraud`, `legit`"):
        kfold(cases(), params={"class_weight": {0: 20, 1: 1}})


def test_an_older_workspace_keeps_the_class_that_its_results_are_about(tmp_path, monkeypatch):
    monkeypatch.setattr("core.workspace.file.archive.VERSION", 4)
    monkeypatch.setattr("core.workspace.around._roles", lambda spec, frame: Roles(spec.target))
    kfold(cases(), metric="recall", positive="legit").save(tmp_path / "old.zip")
    workspace, _ = open_workspace((tmp_path / "old.zip").read_bytes())
    assert workspace.dataset.problem.spec.positive == "legit"
    assert workspace.shown(Evaluation).differences(questions.evaluation(workspace)) == []


@pytest.mark.parametrize(("positive", "words"), [("b", "for “b” against the rest"), (None, "(mean over 3 classes)")])
def test_the_sentence_for_an_abstract_says_which_class(positive, words, tmp_path):
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=60), "y": list("abc") * 20})
    evaluate(frame, "y", metric="recall", positive=positive).save(tmp_path / "saved.zip")
    results = results_of(open_workspace((tmp_path / "saved.zip").read_bytes())[0])
    assert f"recall {words} was" in result_sentence(results.subjects["Compare"])


def test_a_study_says_which_class():
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=200), "y": ["fraud", *["legit"] * 3] * 50})
    study = Study("methods", Recipe("logistic"), (method_arm("holdout"),), size=40, samples=5, metric="recall")
    assert "The scores are Recall for “fraud”." in study.completed(build_problem(frame, Spec("y"))).notes
