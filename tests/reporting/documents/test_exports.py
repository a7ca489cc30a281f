"""The report, the card, the tables and the model."""

import csv
import html
import io
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import skops.io
from markdown_it import MarkdownIt
from scipy.stats import binomtest
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from core import InputError, evaluate, read_table
from core.data.dataset import Dataset, Source
from core.data.problem import build_problem
from core.data.spec import Spec
from core.data.table import ReadOptions
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.tuned import TunedCandidate
from core.learning.models import MODELS
from core.learning.preprocessing import feature_frame
from core.learning.recipe import Recipe
from core.reporting.documents.card import QUESTIONS, UNFILLED, model_card
from core.reporting.documents.tables import exports, safe_csv
from core.reporting.refitting.final_model import refit
from core.reporting.refitting.new_rows import predict_file
from core.reporting.results import Results
from core.reporting.wording.methods_text import methods_with_references, result_sentence
from core.running.runner import Runner
from tests.support.awkward_workspace import (
    CLASSES,
    FEATURES,
    LABELS,
    MARKED_CELL,
    SOURCE,
    TARGET,
    awkward_frame,
    full_workspace,
    results_of,
)
from tests.support.reports import report_words


@pytest.fixture(scope="module")
def results():
    return results_of(full_workspace())


def rendered(markdown):
    return html.unescape(re.sub("<[^>]+>", "", MarkdownIt().enable("table").render(markdown)))


def test_the_report_states_its_provenance_and_holds_rows_only_on_request(results):
    body = report_words(results, "Compare", appendix=True, factors=["名前"])
    for words in (results.dataset.table.sha256, "opened 2 times", "scikit-learn 1.", "Seed: 0", "Bayle", *LABELS):
        assert words in body
    assert "<b>awkward.csv" in body and str(MARKED_CELL) not in body
    assert str(MARKED_CELL) in report_words(results, "Compare", with_rows=True)


def test_the_methods_paragraph_follows_the_run(results):
    plain, tuned = (methods_with_references(results.subjects[page]) for page in ("Compare", "Search"))
    best = results.assessment.recommended
    assert f"{best.score:.1%}, with a 95% interval of {best.interval.low:.1%} to" in plain
    sentence = result_sentence(results.subjects["Compare"])
    assert f"accuracy was {best.score:.1%} (95% confidence interval {best.interval.low:.1%} to" in sentence
    assert "Bayle, P." in plain and "repeated cross-validation" in plain and "Varma" not in plain
    assert "coarse to fine search" in tuned and "Varma, S." in tuned and "Bayle" not in tuned


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"time": "day"}, "forward chaining (Tashman, 2000)"),
        ({"group": "patient", "group_by_prefix": True}, "(20 groups)"),
    ],
)
def test_groups_and_time_are_reported(options, words):
    table = read_table(SOURCE)
    assessment = evaluate(table, "amount", features=FEATURES, methods=["recommended", "holdout"], **options)
    found = Results(assessment.evaluation.experiment.dataset, assessment.view, assessment.evaluation)
    body = report_words(found, "Compare", appendix=True, factors=["名前"])
    assert words in body and "No rows were set aside" in body and "never opened" not in body
    assert all(export.csv() for export in exports(found, found.subjects["Compare"]))


def test_a_tuned_model_is_quoted_at_its_honest_estimate(results):
    search = results.search
    evaluation = Evaluation.ask(results.dataset, TunedCandidate.of(search), ["kfold"]).completed()
    tuned = replace(results, evaluation=evaluation)
    subject = tuned.subjects["Compare"]
    assert subject.estimate.score == honest_estimates(search)[0].score != tuned.assessment.estimates[0].score
    assert "(tuned)" in subject.name and "scores are optimistic" in model_card(subject, {}, ["名前"])


def test_the_card_has_nine_sections_and_invents_nothing(results):
    typed = "# Mine\n1. <b>x</b> & ![y](http://z) $a$ \\ `b`\n---"
    card = model_card(results.subjects["Compare"], {"ethics": typed}, ["名前"])
    assert re.findall("(?m)^## (.*)", card) == [
        "Model details", "Intended use", "Factors", "Metrics", "Evaluation data", "Training data",
        "Quantitative analyses", "Ethical considerations", "Caveats and recommendations",
    ]  # fmt: skip
    assert card.count(UNFILLED) == len(QUESTIONS) - 1
    assert all(text in rendered(card) for text in (typed, TARGET, *LABELS, *CLASSES))


def sklearn_predictions(results):
    problem, folds = results.dataset.problem, StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_predict(Recipe("logistic").pipeline(problem), feature_frame(problem), problem.y, cv=folds)


def test_subgroup_scores_match_scikit_learn_and_scipy(results):
    right = (sklearn_predictions(results) == results.dataset.problem.y)[results.dataset.table.frame["名前"] == "$x$"]
    low, high = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    card = model_card(results.subjects["Compare"], {}, ["名前"])
    assert f"| `$x$` | {len(right)} † | {right.mean():.1%} | {low:.1%} to {high:.1%} |" in card


def test_tables_agree_with_scikit_learn(results):
    tables = {
        export.file_name: pd.read_csv(io.BytesIO(export.csv()))
        for export in exports(results, results.subjects["Compare"])
    }
    predictions, folds = tables["predictions.csv"], tables["folds.csv"]
    assert predictions["predicted"].tolist() == [CLASSES[code] for code in sklearn_predictions(results)]
    assert predictions["split"].tolist() == folds["kfold"].tolist()
    by_fold = (predictions["actual"] == predictions["predicted"]).groupby(predictions["split"]).mean()
    scores = tables["split-scores.csv"].query("page == 'Compare' and method == 'kfold'")["score"]
    assert scores.tolist() == pytest.approx(by_fold.tolist())
    assert ((folds["search"] == "test set").sum(), (folds["holdout"] == "test").sum()) == (12, 18)
    assert len(tables["trials.csv"]) == 6


def test_formulas_stay_text():
    cells = ["=1+1", "+1", "-1+1", "@SUM(A1)", " =2", "\t3", "-1", "-1.5e-3", "a;b", "名前", 'a"b']
    data = safe_csv(pd.DataFrame({"=name": cells, "number": -1.5}))
    rows = list(csv.reader(io.StringIO(data.decode("utf_8_sig"), newline="")))
    assert [row[0] for row in rows] == ["'=name", *(f"'{cell}" for cell in cells[:6]), *cells[6:]]
    assert rows[1][1] == "-1.5"


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("before", ["", ";", "a;", "a,b; ", 'a;"', "a\t", "\t\t", "a\n", "a\r", "a\r\n", "=a;"])
def test_no_separator_makes_a_formula_of_the_middle_of_a_text(before, separator):
    texts = [f"{before}{sign}1+1" for sign in "=+-@"]
    data = safe_csv(pd.DataFrame({"row": 1, texts[0]: texts, "label": pd.Categorical(texts)}))
    rows = csv.reader(io.StringIO(data.decode("utf_8_sig"), newline=""), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@"))]
    assert data.count(b"1+1") == 9


def fitted(table, target, recipe, options=None, **spec):
    dataset = Dataset(Source(table, options or ReadOptions()), build_problem(table.frame, Spec(target, **spec)))
    return next(refit(dataset, recipe, Runner(workers=False)))


@pytest.mark.parametrize("name", MODELS)
def test_every_model_survives_its_file(name):
    target = "grade" if "classification" in MODELS[name].estimators else "amount"
    params = {"forest": {"n_estimators": 3}, "boosting": {"max_iter": 3}, "mlp": {"max_iter": 5}}.get(name, {})
    task = "classification" if target == "grade" else "regression"
    model, rows = (
        fitted(read_table(SOURCE), target, Recipe(name, params), features=FEATURES, task=task),
        awkward_frame(),
    )
    loaded = skops.io.loads(model.file, trusted=model.trusted)
    assert len(loaded[:-1].get_feature_names_out()) == loaded[:-1].transform(rows).shape[1]
    predicted = loaded.predict(rows)
    assert predicted.tolist() == model.pipeline.predict(feature_frame(model.problem)).tolist()
    assert target == "amount" or set(predicted.tolist()) <= {0, 5, 10}
    assert all(
        kind.split(".")[0] in ("numpy", "sklearn", "scipy", "builtins", "functools", "operator")
        for kind in model.trusted
    )


@pytest.mark.once
def test_the_model_loads_without_foldwise(tmp_path):
    model = fitted(read_table(SOURCE), TARGET, Recipe("tree"), features=FEATURES)
    (tmp_path / "model.skops").write_bytes(model.file)
    (tmp_path / "rows.csv").write_bytes(SOURCE)
    code = f"import pandas\nnew_rows = pandas.read_csv('rows.csv')\n{model.usage()}\nprint(*model.predict(new_rows))"
    done = subprocess.run([sys.executable, "-I", "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split() == awkward_frame()[TARGET].tolist()


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("encode", ["onehot", "ordinal"])
def test_the_model_takes_the_columns_that_pandas_reads_from_the_same_file(gaps, encode):
    random = np.random.default_rng(0)
    cells = {
        "flag": ["TRUE", "FALSE"],
        "code": ["1", "2", "3"],
        "ward": ["a", " a", "b", "?"],
        "dose": ["1.5", "4", "?", " "],
    }
    cells["level"] = ["-200", "3", "7.5"]
    frame = pd.DataFrame({name: random.choice(values + [""] * gaps, 90) for name, values in cells.items()})
    frame["y"] = 3.0 * (frame.flag == "TRUE") + 2 * (frame.code == "2") + (frame.ward == "b") + random.normal(size=90)
    data = frame.to_csv(index=False).encode()
    options = {"kinds": {"code": "categorical"}, "missing": ("-200",)}
    model = fitted(read_table(data, **options), "y", Recipe("ridge"), ReadOptions(**options), encode=encode)
    loaded = skops.io.loads(model.file, trusted=model.trusted)
    in_the_app = predict_file(model, data, "same.csv").frame["predicted y"]
    assert loaded.predict(pd.read_csv(io.BytesIO(data))) == pytest.approx(in_the_app)
    assert np.corrcoef(in_the_app, frame.y)[0, 1] > 0.5


def test_the_model_takes_a_marker_in_a_column_that_had_no_gaps():
    first = "x,y\n" + "".join(f"{row},{2.5 * row}\n" for row in range(21))
    model = fitted(read_table(first.encode()), "y", Recipe("linear"))
    loaded = skops.io.loads(model.file, trusted=model.trusted)
    assert loaded.predict(pd.read_csv(io.StringIO("x\n?\n4\n"))) == pytest.approx([25, 10])  # the median is 10


FIRST = "weight;when;code;y\n" + "".join(
    f"{row},5 kg;{row + 12}/02/2024;{['007', 'NA', 'US', 'DE'][row % 4]};{row * 2 + row % 4}\n" for row in range(1, 13)
)


def predicted(new, first=FIRST, target="y", **spec):
    table = read_table(first.encode(), missing=["-200"])
    model = fitted(table, target, Recipe("ridge"), ReadOptions(missing=("-200",)), task="regression", **spec)
    return model, predict_file(model, new.encode(), "new.csv")


def test_new_rows_are_read_like_the_first_file():
    model, found = predicted(
        "code;when;weight\n007;01/03/2024;1,250 kg\nNA;;-200\n", features=("weight", "when", "code")
    )
    march_first = (pd.Timestamp("2024-03-01") - pd.Timestamp(0)).days
    meant = pd.DataFrame({"weight": [1.25, np.nan], "when": [march_first, np.nan], "code": ["007", "NA"]})
    assert found.frame["predicted y"].tolist() == pytest.approx(model.pipeline.predict(meant))
    assert [notice.code for notice in found.notices] == ["reading", "missing"]


def test_new_rows_say_what_is_wrong():
    with pytest.raises(InputError, match="lacks 1 column that the model needs: `code`"):
        predicted("weight,when\n1,2024-01-01\n")
    with pytest.raises(InputError, match="`weight` holds `3 lb`"):
        predicted("weight,code\n3 lb,US\n")
    _, found = predicted("weight,code\nheavy,US\n2.5,FR\n")
    assert {"unreadable", "unseen-label"} <= {notice.code for notice in found.notices}


def test_new_rows_with_one_column_or_no_header():
    model, found = predicted("weight\n2,5\n7,5\n", features=("weight",))
    assert found.frame["predicted y"].tolist() == pytest.approx(
        model.pipeline.predict(pd.DataFrame({"weight": [2.5, 7.5]}))
    )
    first = "".join(f"{row * 3.5},{row % 5}.5,{'ab'[row % 2]}\n" for row in range(12))
    without, beside = (predicted(new, first, "column_0")[1].frame for new in ("2.5,a\n", "9,2.5,a\n"))
    assert without.iloc[0, 0] == beside.iloc[0, 0]


def test_new_rows_in_a_workbook_of_one_column():
    model, from_text = predicted("weight\n2,5\n7,5\n", features=("weight",))
    pd.DataFrame({"weight": [2.5, 7.5]}).to_excel(file := io.BytesIO(), index=False)
    from_sheet = predict_file(model, file.getvalue(), "new.xlsx")
    assert from_sheet.frame["predicted y"].tolist() == from_text.frame["predicted y"].tolist()
