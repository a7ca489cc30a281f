"""From a notebook or a terminal to a file, a report and a script."""

import io
import json
import re
import runpy
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

from core import InputError, compare, evaluate, read_table, score, tune
from core.api import progress
from core.cli import main
from core.experiments.compare.comparison import Comparison
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.score.values import plain_values
from core.experiments.tune.search import Search
from core.learning.own import NotKept
from core.reporting.documents.card import model_card
from core.reporting.documents.html_file import html_of
from core.reporting.documents.report import Contents, report_of, report_of_scoring
from core.reporting.documents.scoring_report import scoring_card
from core.reporting.documents.tables import exports
from core.reporting.scripts.scoring_script import scoring_script
from core.reporting.scripts.script import script_for
from core.workspace import questions
from core.workspace.file.opening import open_workspace
from tests.support.reports import without_figures, words_of
from tests.support.strangers import Cautious, by_method, patients, pipeline

pytestmark = pytest.mark.once

FRAME = patients(60)
SECOND = patients(40, seed=1)
NAME = "<img src=x>![a](b)\n$x$"
RISKS = FRAME.assign(**{NAME: (FRAME["age"] / 100).round(3), "guess": np.roll(FRAME["ill"], 1), "points": FRAME["age"]})
SPARSE = sparse.csr_array(FRAME[["age"]].to_numpy())
TYPED = FRAME[["id", "ward"]].assign(old=FRAME["age"] > 50, ill=FRAME["ill"] == "yes")
FEW = {"methods": ["recommended", "kfold"], "k": 3}
CALLS = {
    "own": lambda: evaluate(FRAME, "ill", Cautious(), {"cut": 0.4}, metric="f1", test=SECOND, **FEW),
    "sparse": lambda: evaluate(SPARSE, FRAME["ill"], Slow(), metric="roc-auc", **FEW),
    "preprocessed": lambda: evaluate(
        FRAME, "ill", Slow(), preprocess=True, metric="brier", group=FRAME["id"] // 2, **FEW
    ),
    "types": lambda: evaluate(
        TYPED[:45], "ill", XGBClassifier(n_estimators=2, enable_categorical=True), time="id", test=TYPED[45:], k=3
    ),
    "texts": lambda: evaluate(
        FRAME["note"],
        FRAME["ill"],
        make_pipeline(CountVectorizer(), Slow()),
        {"slow__class_weight": {"no": 2}},
        time=FRAME["id"],
        k=3,
    ),
    "file": lambda: evaluate(
        read_table("rows.csv"), "age", "ridge", {"alpha": 3.0}, features=["ward", "dose"], time="id", test=SECOND
    ),
    "tune": lambda: tune(FRAME, "ill", pipeline(), space={"clf__tol": (1e-4, 1, "log")}, trials=2, k=2),
    "compare": lambda: compare(FRAME, "ill", {NAME: Cautious(0.5), "worse": Cautious(0)}),
    "score": lambda: score(RISKS, "ill", [NAME, "guess"], "f1", threshold=0.55),
    "ranking": lambda: score(RISKS, "ill", ["points", NAME], positive="no"),
}
OWN_MODEL = {
    "own": "from tests.support.strangers import Cautious; model = Cautious()",
    "sparse": "from test_results_travel import SPARSE as X, Slow; model = Slow()",
    "preprocessed": "from test_results_travel import Slow; model = Slow()",
    "types": "from xgboost import XGBClassifier; model = XGBClassifier(n_estimators=2, enable_categorical=True)",
    "texts": "from test_results_travel import *; model = make_pipeline(CountVectorizer(), Slow())",
    "tune": "from tests.support.strangers import pipeline; model = pipeline()",
    "compare": "from tests.support.strangers import Cautious; model = Cautious(0.5)",
}


class Slow(LogisticRegression):
    """An unknown class gets 25 fits for its number to report, not 375."""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    FRAME.to_csv("rows.csv", index=False)
    SECOND.to_csv("second.csv", index=False, sep=";", decimal=",")
    RISKS.rename(columns={NAME: "risk"}).to_csv("risks.csv", index=False)
    return tmp_path


def scores_of(script, capsys):
    Path("script.py").write_text(script, encoding="utf-8")
    capsys.readouterr()
    runpy.run_path("script.py")
    lines = (line.rpartition(": ") for line in capsys.readouterr().out.splitlines())
    return {name: float(value) for name, _, value in lines if re.fullmatch(r"-?[\d.]+", value)}


@pytest.mark.parametrize("call", CALLS)
def test_a_result_shows_itself_and_reopens_with_its_report_card_and_script(call, folder, capsys):
    result = CALLS[call]()
    metric, claims = result.claims()
    best = max(claims.values(), key=lambda each: (each.method != "external", metric.sign * each.score))
    figure = metric.format(best.score)
    assert figure in repr(result) and figure in result._repr_html_() and "<img" not in result._repr_html_()
    assert result.plot().data and result.to_frame()["score"].notna().all()

    result.save("saved.zip")
    workspace, remarks = open_workspace(Path("saved.zip").read_bytes())
    assert not remarks
    assert {Path(name).suffix for name in zipfile.ZipFile("saved.zip").namelist()} <= {".json", ".npy", ".parquet", ""}
    for source in filter(None, [workspace.table.source, workspace.table.second]):
        if source.exists_only_here:
            Path(source.table.name).write_bytes(source.file)
    Path("own_model.py").write_text(OWN_MODEL.get(call, ""))
    if scoring := questions.scoring(workspace):
        assert plain_values(scoring) == result.to_dict()
        card, report = scoring_card(scoring, {}, ["ward"]), report_of_scoring(scoring, Contents(True, factors=["ward"]))
        printed = list(scores_of(scoring_script(scoring), capsys).values())
        assert printed == pytest.approx([each.score for each in claims.values()], abs=1e-4)
    else:
        results, elsewhere = questions.report(workspace)
        (subject,) = results.subjects.values()
        assert not elsewhere and subject.estimate.interval == best.interval
        card, report = model_card(subject, {}, []), report_of(results, subject, Contents(True))
        assert all(export.csv() for export in exports(results, subject))
        printed = scores_of(script_for(subject), capsys)
        assert printed["recommended"] == pytest.approx(best.score, abs=1e-4)
        if external := claims.get("Second table"):
            assert printed["external"] == pytest.approx(external.score, abs=1e-4)
            assert all(external.interval_text(metric) in text for text in (card, words_of(report)))
    assert figure in card and figure in words_of(report)
    assert "<img src=x>" not in html_of(without_figures(report))


@pytest.mark.parametrize(
    ("call", "kind", "ask"),
    [
        ("own", Evaluation, questions.evaluation),
        ("tune", Search, questions.search),
        ("compare", Comparison, questions.comparison),
    ],
)
def test_a_reopened_own_model_cannot_run(call, kind, ask, folder):
    CALLS[call]().save("saved.zip")
    workspace, _ = open_workspace(Path("saved.zip").read_bytes())
    assert workspace.shown(kind).experiment.recipes[0].template is None
    with pytest.raises(NotKept):
        ask(workspace).cost()


def test_a_reopened_catalogue_result_is_not_stale(folder):
    CALLS["file"]().save("saved.zip")
    workspace, _ = open_workspace(Path("saved.zip").read_bytes())
    assert not workspace.shown(Evaluation).differences(questions.evaluation(workspace))
    with pytest.raises(InputError, match="cannot be written"):
        CALLS["score"]().save(folder / "nowhere" / "saved.zip")


def test_a_long_call_is_announced_from_the_time_of_its_first_fits(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LONG_SECONDS", 0)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0.001)
    evaluate(FRAME, "ill", Cautious(), methods="kfold", progress=False)
    assert not capsys.readouterr().err
    evaluate(FRAME, "ill", Cautious(), methods="bootstrap-oob", rounds=40)
    assert re.match(r"Comparing: 40 fits, about \d+ s", capsys.readouterr().err)


@pytest.fixture
def command(folder, capsys):
    Path("mine.py").write_text(
        "from tests.support.strangers import Cautious, pipeline\nprint('loading')\nmodel = Cautious(0.5)\nnumber = 3\n"
    )

    def run(*arguments):
        status = main(list(arguments))
        return status, *capsys.readouterr()

    yield run
    sys.modules.pop("mine", None)


@pytest.mark.parametrize("name", ["mine:model", "mine.py:model", "mine:pipeline"])
def test_the_command_takes_an_own_model_and_a_second_table(name, command, capsys):
    flags = ["--model", name, "--method", "kfold", "--k", "3", "--test", "second.csv", "--script", "out.py", "--json"]
    status, out, _ = command("evaluate", "rows.csv", "--target", "ill", *flags)
    found = {each["method"]: each["score"] for each in json.load(io.StringIO(out))["estimates"]}
    model = pipeline() if "pipeline" in name else Cautious(0.5)
    expected = by_method(evaluate(FRAME, "ill", model, methods="kfold", k=3, test=SECOND))
    assert (status, found) == (0, {method: pytest.approx(each["score"]) for method, each in expected.items()})
    assert scores_of(Path("out.py").read_text(encoding="utf-8"), capsys) == pytest.approx(found, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent:model", "cannot be imported"),
        ("mine:modle", "Did you mean `model`"),
        ("mine:number", "no estimator"),
        ("no.py:model", "no file"),
    ],
)
def test_a_bad_name_is_bad_input(name, message, command):
    status, out, error = command("evaluate", "rows.csv", "--target", "ill", "--model", name)
    assert (status, out) == (2, "") and message in error


def test_the_commands_compare_and_score_give_the_functions_numbers(command):
    _, out, _ = command("compare", "rows.csv", "--target", "ill", "--model", "tree", "--model", "mine:model", "--json")
    assert (
        json.loads(out)["pairs"]
        == compare(FRAME, "ill", {"tree": "tree", "mine:model": Cautious(0.5)}).to_dict()["pairs"]
    )
    _, out, _ = command(
        "score", "risks.csv", "--truth", "ill", "--prediction", "risk", "--prediction", "guess", "--json"
    )
    assert json.loads(out) == score(read_table("risks.csv"), "ill", ["risk", "guess"]).to_dict()


@pytest.mark.parametrize(
    "arguments",
    [
        "evaluate rows.csv --target ill --method recommended",
        "evaluate rows.csv --target age --method kfold",
        "tune rows.csv --target ill --trials 2",
        "compare rows.csv --target ill --model logistic",
        "score risks.csv --truth ill --prediction risk --metric brier",
    ],
)
def test_require_judges_the_bad_end_of_the_interval(arguments, command):
    found = json.loads(command(*arguments.split(), "--json")[1])
    estimate = found.get("recommended") or found.get("models", found.get("estimates"))[0]
    worst, step = (estimate["low"], 1e-6) if found["metric"] == "accuracy" else (estimate["high"], -1e-6)
    assert command(*arguments.split(), "--require", str(worst - step))[0] == 0
    status, out, error = command(*arguments.split(), "--require", str(worst + step), "--json")
    assert (status, json.loads(out)["requirement"]["met"]) == (1, False) and "not met" in error


def test_require_also_judges_the_second_table_and_refuses_a_percentage(command):
    SECOND.assign(ill=SECOND["ill"].map({"yes": "no", "no": "yes"})).to_csv("second.csv", index=False)
    arguments = ["evaluate", "rows.csv", "--target", "ill", "--method", "recommended", "--require"]
    assert command(*arguments, "0.4")[0] == 0
    assert command(*arguments, "0.4", "--test", "second.csv")[0] == 1
    assert command(*arguments, "80")[0] == 2
