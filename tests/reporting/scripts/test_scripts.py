"""Generated scripts are run, and must print Foldwise's own numbers."""

import ast
import contextlib
import io
import json
import re
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest

from core import evaluate, read_table, tune
from core.cli import main
from core.data.problem import build_problem
from core.data.spec import Spec
from core.experiments.compare.comparison import Comparison
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.tuned import TunedCandidate
from core.inference import methods, nested
from core.inference.scorer import View
from core.learning.models import MODELS
from core.learning.recipe import Recipe
from core.reporting.scripts.linking import link
from core.reporting.scripts.script import evaluation_script, script_for, search_script
from core.reporting.scripts.script_reading import reading_code, reading_parts
from core.reporting.subject import subject_of
from core.resampling.settings import Settings
from tests.support.awkward_workspace import FEATURES, SOURCE, TARGET, awkward_frame

QUICK = {"rounds": 4, "k": 3, "holdout_repeats": 2, "kfold_repeats": 2, "features": FEATURES}
TARGETS = {"classification": TARGET, "regression": "amount"}
SMALL = {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 5, "min_samples_leaf": 5}, "mlp": {"max_iter": 10}}
MESSY = """Survey export
made on Monday

id;"weight
(kg)";price ;when;kind;kind;code;y
1;1,5;1.200,50 €;03.02.2024; a ;x;NA;yes
2;?;(30,00 €);04.02.2024;b;x;US;no
# a comment
3;-200;7,25 €;14.02.2024;A;?;DE;yes

4;2,25;2.000,00 €;;b;y;FR;no
5;oops;15,00 €;20.02.2024;N/A;y;NA;
6;3,5;16,00 €;21.02.2024;café;y;US;no
7;4,5;17,00 €;22.02.2024;a;x;US;yes
8;5,5;18,00 €;23.02.2024;a;x;US;yes
"""


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr(nested, "REPEATS", 1)
    monkeypatch.setattr(methods, "CORRECTED_T_SPLITS", 3)
    monkeypatch.setattr(methods, "HALVINGS", 2)
    monkeypatch.setattr(methods, "SPLITS_PER_HALF", 2)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "it's odd.csv").write_bytes(SOURCE)
    return path


def run(script):
    names, printed = {}, io.StringIO()
    with contextlib.redirect_stdout(printed), warnings.catch_warnings(action="ignore", category=UserWarning):
        exec(script, names)
    return names, {name: float(value) for name, value in re.findall(r"(?m)^([\w-]+): (\S+)$", printed.getvalue())}


def to_four_decimals(scores):
    return pytest.approx(scores, abs=0.51e-4, nan_ok=True)


def check_evaluation(path, target, **options):
    table = read_table(path)
    assessment = evaluate(table, target, **QUICK | options)
    expected = {estimate.method: estimate.score for estimate in assessment.estimates}
    if best := assessment.recommended:
        expected |= {"recommended": best.score}
    assert run(evaluation_script(assessment, path))[1] == to_four_decimals(expected)
    return expected


@pytest.mark.once
@pytest.mark.parametrize(
    ("target", "options"),
    [
        (TARGET, {"model": "tree"}),
        ("amount", {"group": "patient", "group_by_prefix": True}),
        ("grade", {"task": "classification", "metric": "roc-auc", "model": "svm", "group": "day"}),
    ],
)
def test_every_method(file, target, options):
    scores = check_evaluation(file, target, methods=["recommended", *methods.METHODS], **options)
    assert len(scores) >= len(methods.METHODS) - 2  # AUC declines the three that pool single rows


@pytest.mark.parametrize(("model", "task"), [(name, task) for name in MODELS for task in MODELS[name].estimators])
def test_every_model(file, model, task):
    check_evaluation(file, TARGETS[task], model=model, params=SMALL.get(model), methods=["holdout"], seed=3)


@pytest.mark.filterwarnings("ignore:The line search")  # unscaled dates
@pytest.mark.parametrize(
    "options",
    [
        {"time": "day", "methods": ["recommended", "holdout"]},
        {"time": "day", "group": FEATURES[2], "features": FEATURES[:2], "methods": ["kfold", "holdout"]},
        {"shuffle": False, "stratify": False, "impute": "mean", "scale": "minmax", "encode": "ordinal"},
        {"features": ["day", FEATURES[3]], "keep_copies_together": True, "group": "patient", "scale": "none"},
        {"metric": "precision", "positive": "<=50K", "k": 15, "methods": ["kfold"]},
        {"params": {"C": np.inf, "class_weight": {"<=50K": 1, ">50K": 3}}},
    ],
)
def test_options(file, options):
    check_evaluation(file, TARGET, **{"methods": ["holdout", "kfold"]} | options)


def test_a_class_of_one_and_failed_fits(tmp_path):
    frame = awkward_frame(20)
    frame.loc[0, TARGET] = "rare"
    frame.to_csv(path := tmp_path / "rare.csv", index=False)
    check_evaluation(path, TARGET, metric="log-loss", methods=["repeated-holdout", "kfold", "bootstrap-oob"])
    check_evaluation(path, TARGET, model="knn", params={"n_neighbors": 14}, methods=["kfold"])


@pytest.mark.parametrize(
    ("target", "options"),
    [
        (TARGET, {"strategy": "coarse-to-fine"}),
        ("grade", {"task": "classification", "metric": "log-loss", "space": {"C": [900], "l1_ratio": [0, 0.5, 1]}}),
        ("amount", {"model": "polynomial", "strategy": "grid", "nested": True, "group": "day", "trials": 2, "k": 2}),
        (TARGET, {"model": "sgd", "metric": "roc-auc", "space": {"loss": None}, "scoring": "dev", "trials": 2}),
        (TARGET, {"model": "knn", "metric": "f1", "space": {"n_neighbors": [3, 5, 99]}, "time": "day"}),
    ],
)
def test_searches(file, target, options):
    table = read_table(file)
    search = tune(table, target, **{"trials": 3, "k": 3, "features": FEATURES} | options).search
    expected = {estimate.method: estimate.score for estimate in honest_estimates(search)}
    expected |= {
        "best": search.best.score,
        "default": search.default.score,
        "recommended": honest_estimates(search)[0].score,
    }
    names, printed = run(search_script(search, file))
    assert printed == to_four_decimals(expected)
    assert names["scores"] == pytest.approx([trial.score for trial in search.scored], abs=2e-5)


def check_reading(path, target, with_source=False, **options):
    table = read_table(path, **options)
    features = tuple(name for name in table.frame if name != target)
    problem = build_problem(table.frame, Spec(target, features=features))
    code = reading_code(table, problem, str(path), path.read_bytes() if with_source else None)
    read = run(link("Reads.", [code], reading_parts(table)))[0]["table"].reset_index(drop=True)
    again = build_problem(read, problem.spec)
    assert (again.classes, again.levels, again.numeric_names) == (
        problem.classes,
        problem.levels,
        problem.numeric_names,
    )
    for name in ("rows", "y", "numeric", "codes"):
        np.testing.assert_allclose(getattr(again, name), getattr(problem, name), rtol=1e-13)
    return code


def test_a_messy_file(tmp_path):
    (path := tmp_path / "messy.csv").write_bytes(MESSY.encode("cp1252"))
    assert "amounts(" in check_reading(path, "y", True, missing=["-200"], merge_labels=("kind",))
    check_evaluation(path, "y", features=None, methods=["kfold", "loocv"], metric="brier")


def test_other_formats(tmp_path):
    frame = awkward_frame().assign(day=pd.date_range("2024-01-01", periods=60), flag=np.arange(60) % 2 == 0)
    frame.to_parquet(path := tmp_path / "table.parquet")
    check_reading(path, TARGET)
    (path := tmp_path / "table.arff").write_text(
        "@relation r\n@attribute 'a b' numeric\n@attribute d date \"yyyy/MM/dd\"\n@attribute c {NA,u}\n@data\n"
        "1,2024/01/02,NA\n?,2024/01/03,u\n3,?,u\n4.5,2024/02/03,NA\n"
    )
    check_reading(path, "c")
    (path := tmp_path / "spaces.data").write_text(
        '\ufeff 1.5  2\t"a b"\n2.5  ?\t"c"\n3.5  4\t"a b"\n4.5  5\t"c"\n', "utf_8"
    )
    check_reading(path, "column_2")


def test_a_workbook(tmp_path):
    frame = awkward_frame().assign(day=pd.date_range("2024-01-01", periods=60)).drop(columns="名前")
    frame.to_excel(path := tmp_path / "table.xlsx", startrow=2, startcol=1, index=False)
    check_reading(path, TARGET)


@pytest.mark.once
def test_real_files(real_files):
    for entry in json.loads((real_files / "manifest.json").read_text()):
        frame = read_table(path := real_files / entry["name"]).frame
        for with_source in (False, True):
            check_reading(path, entry["target"] if entry["target"] in frame else frame.columns[-2], with_source)


def test_a_clean_file_is_read_in_one_line(file, monkeypatch):
    assert check_reading(file, TARGET, True, kinds={"day": "categorical"}).count("read_csv") == 1
    table = read_table(file)
    monkeypatch.chdir(file.parent)  # a long path would be wrapped, and add lines
    script = evaluation_script(evaluate(table, TARGET, features=FEATURES, methods="kfold"), file.name)
    assert "table = pd.read_csv(" in script and script.count("read_csv") == 1
    assert script.count("\n") < 70 and "resamples" not in script


def test_the_command_writes_a_script_that_needs_no_foldwise(file, tmp_path, capsys):
    out, command = tmp_path / "out.py", ["evaluate", str(file), "--target", TARGET, "--method", "kfold", "--json"]
    assert main([*command, "--script", str(out)]) == 0
    score = json.loads(capsys.readouterr().out)["estimates"][0]["score"]
    done = subprocess.run([sys.executable, "-I", out], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == f"kfold: {score:.4f}\n"
    imports = [node for node in ast.parse(out.read_text("utf_8")).body if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = {getattr(node, "module", node.names[0].name).split(".")[0] for node in imports}
    assert modules <= {"io", "warnings", "numpy", "pandas", "scipy", "sklearn"}

    for unusable, words in ((file, "is the data file"), (tmp_path / "absent" / "out.py", "cannot be written")):
        assert main([*command, "--script", str(unusable)]) == 2
        assert words in capsys.readouterr().err
    assert file.read_bytes() == SOURCE


def test_a_sheet_with_typed_commas_merged_cells_short_years_and_zones(tmp_path):
    frame = pd.DataFrame(
        {
            "size": [1.125, "3,5", 2.375, 4],
            "born": ["15/03/60", "16/03/89", "17/03/04", "18/03/55"],
            "sent": [f"2024/03/1{day} 1:05:11 PM EST" for day in range(3, 7)],
            "y": [*"abab"],
        }
    )
    with pd.ExcelWriter(path := tmp_path / "sheet.xlsx", engine="openpyxl") as writer:
        frame.to_excel(writer, index=False)
        writer.book.active.merge_cells("B2:B3")
    assert 'decimal=","' in check_reading(path, "y").replace("'", '"')


@pytest.mark.parametrize(
    "roles",
    [{}, {"group": "patient", "group_by_prefix": True}, {"time": "day", "group": "patient", "group_by_prefix": True}],
)
def test_scripts_for_a_tuned_model_and_for_the_leader_leave_the_test_set_out(file, roles):
    features = FEATURES[:2]
    search = tune(read_table(file), "amount", "tree", trials=3, seed=4, features=features, **roles).search
    dataset = search.experiment.dataset
    sealed = set(dataset.problem.rows[search.experiment.sealed.split.test])

    names = ["holdout", "kfold", "bootstrap-oob"]
    tuned = Evaluation.ask(dataset, TunedCandidate.of(search), names, Settings(k=3, rounds=4), seed=1).completed()
    variables, printed = run(evaluation_script(assess(tuned), file))
    assert printed == to_four_decimals({estimate.method: estimate.score for estimate in assess(tuned).estimates})
    assert sealed and not sealed & set(variables["X"].index)

    models = Comparison.ask(dataset, [Candidate(Recipe("ridge"))], seed=4).completed()
    subject = subject_of(models, View())
    variables, printed = run(script_for(subject, file))
    assert printed["recommended"] == to_four_decimals(subject.estimate.score)
    assert type(variables["estimator"]) is type(subject.candidate.recipe.estimator("regression"))
    assert not sealed & set(variables["X"].index)
