"""The two-page report, its two kinds of file, and its tables."""

import csv
import io
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import docx
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import InputError, evaluate, read_table, score
from core.api.reporting import report_about
from core.cli import main
from core.data.second_table.rows import read_second, second_table
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.tune.tuned import TunedCandidate
from core.learning.own import own_recipe
from core.learning.recipe import Recipe
from core.reporting.documents.blocks import Bullets, Figure, Heading, Paragraph, Report, Table, spans
from core.reporting.documents.formats import as_web_page, as_word
from core.reporting.documents.report import Contents, report_of
from core.reporting.markup import MARKDOWN, escaped, escaped_lines
from core.reporting.scripts.script import script_for
from core.workspace import questions
from core.workspace.around import workspace_around
from tests.support.awkward_workspace import FEATURES, SOURCE, TARGET, awkward_frame, full_workspace, results_of
from tests.support.reports import report_words, without_figures, words_of

HOMEWORK = ["holdout", "kfold", "bootstrap-oob"]
HOSTILE = "<b>*a*</b> $x$ =1+1 \\input{y} [z](w) &amp; 5% #_^~ \x00\x1b\u202e 名前"
SHOWN = HOSTILE.translate(dict.fromkeys([0, 0x1B, 0x202E], "\ufffd"))


@pytest.fixture(scope="module")
def results():
    return results_of(full_workspace())


def evaluated(**options):
    usual = {"features": FEATURES, "rounds": 10, "k": 5, "methods": ["recommended", *HOMEWORK]}
    return evaluate(read_table(SOURCE), TARGET, **usual | options)


def word_text(content):
    body = docx.Document(io.BytesIO(content)).element.body
    return "".join(node.text for node in body.xpath(".//w:t"))


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize(
    ("page", "section"), [("Compare", "Why they differ"), ("Search", "The search"), ("Models", "The models compared")]
)
def test_a_short_report_has_one_figure_and_one_table(results, page, section):
    blocks = report_of(results, results.subjects[page], Contents()).blocks
    assert [type(block) for block in blocks if isinstance(block, Figure | Table)] == [Figure, Table]
    assert [block.text for block in blocks if isinstance(block, Heading)][-3:] == [section, "Method", "References"]


def test_word_and_html_say_the_same(results):
    report = without_figures(report_of(results, results.subjects["Models"], Contents(appendix=True, with_rows=True)))
    page = BeautifulSoup(as_web_page(report), "html.parser")
    assert squeezed(word_text(as_word(report))) == squeezed(page.body.text)
    assert len(page("table")) == len(report.tables) > 10 and not page("script")


def test_users_text_stays_text_in_every_file():
    table = Table(HOSTILE, pd.DataFrame({HOSTILE: ["=1+1", HOSTILE]}))
    title = HOSTILE + "long" * 80
    report = Report.of(title, [Heading(HOSTILE), Paragraph(escaped(HOSTILE)), Bullets([escaped(HOSTILE)]), table])
    assert word_text(as_word(report)).count(SHOWN) == 7
    assert BeautifulSoup(as_web_page(report), "html.parser").body.text.count(SHOWN) == 7
    assert list(csv.reader(io.StringIO(table.to_csv().decode("utf_8_sig"))))[1] == ["'=1+1"]


def test_the_homework_is_explained_with_its_own_numbers():
    result = evaluated(methods=HOMEWORK)
    holdout, kfold, bagged = result.estimates
    words = words_of(report_about(result, appendix=False))
    scores = [round(each.score, 3) for each in result.estimates]
    assert f"at most {100 * (max(scores) - min(scores)):.1f} points apart, and their intervals overlap" in words
    assert "trains once, on 42 rows, and tests on the other 18" in words
    assert f"Single folds scored from {kfold.scores.min():.1%} to {kfold.scores.max():.1%}" in words
    side = "worse" if bagged.score < kfold.score else "better"
    assert f"{100 * abs(scores[2] - scores[1]):.1f} points {side} than k-fold" in words
    assert f"Holdout: Accuracy {holdout.score:.1%}" in words
    assert "none is singled out" in words and "Wilson, E." in words


def test_rows_in_time_order_are_not_explained_as_shuffled_ones():
    words = words_of(report_about(evaluated(time="day"), appendix=False))
    assert "on the earliest 42 rows" in words and "Bootstrap was not run" in words and "every row once" not in words


def test_a_result_with_no_sound_number_says_why():
    frame = awkward_frame().head(36).assign(centre=[*"abcd"] * 9)  # each is too small for a score of its own
    result = evaluate(frame, TARGET, features=FEATURES[:2], group="centre", methods=["recommended"])
    words = words_of(report_about(result, appendix=False))
    assert "No number to report" in words and "95% interval" not in words
    assert "".join(span.text for span in spans(result.recommended.reason)) in words


def test_every_warning_stands_before_the_figure():
    result = evaluated(model="knn", params={"n_neighbors": 1}, methods=["recommended", "bootstrap-optimism", *HOMEWORK])
    blocks = report_about(result, appendix=False).blocks
    opening = " ".join(block.text for block in blocks[: [*map(type, blocks)].index(Heading)])
    serious = [notice.message for notice in result.notices if notice.serious]
    assert serious and all(message in opening for message in serious)


def test_the_library_and_the_page_give_one_report():
    result = evaluated()
    on_the_page, _ = questions.report(workspace_around(result))
    assert words_of(report_about(result, appendix=True)) == report_words(on_the_page, "Compare", appendix=True)


def test_a_word_file_is_replaced_until_someone_has_worked_on_it(tmp_path):
    result = score(pd.DataFrame({"y": [0, 1] * 20, "a": [0, 1, 1, 1] * 10, "b": [0, 1] * 19 + [1, 0]}), "y", ["a", "b"])
    for _ in range(2):
        result.report(path := tmp_path / "r.docx")
    document = docx.Document(path)
    assert "Method" in [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert [cell.text for cell in document.tables[0].rows[1].cells][:2] == ["b", "95.0%"]
    assert "b: 95.0%" in document.element.body.xpath(".//wp:docPr/@descr")[0]
    assert "Bonett, D." in word_text(path.read_bytes())
    document.core_properties.last_modified_by = "A student"
    document.save(path)
    with pytest.raises(InputError, match="left as it is"):
        result.report(path)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--report r.pdf", "`.docx` or `.html`"),
        ("--report r", "`.docx` or `.html`"),
        ("--report absent/r.docx", "folder does not exist"),
        ("--report mine.html", "left as it is"),
        ("--appendix", "--report OUT.docx"),
    ],
)
def test_a_bad_path_is_refused_before_the_table_is_read(flags, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("mine.html").write_text("<p>Mine</p>")
    assert main(["tune", "no-such.csv", "--target", "y", *flags.split()]) == 2
    assert words in capsys.readouterr().err and Path("mine.html").read_text() == "<p>Mine</p>"


def test_the_command_writes_a_search_with_its_appendix(tmp_path):
    awkward_frame()[[*FEATURES[:2], "amount"]].to_csv(table := tmp_path / "t.csv", index=False)
    out = tmp_path / "r.html"
    assert main(["tune", str(table), "--target", "amount", "--trials", "3", "--report", str(out), "--appendix"]) == 0
    page = BeautifulSoup(out.read_bytes(), "html.parser")
    assert {"The search", "Appendix", "Model card"} <= {heading.text for heading in page("h2")}
    assert page("img") and all(picture["alt"] for picture in page("img"))


@pytest.mark.once
def test_the_library_loads_no_writer_until_it_is_needed():
    code = "import sys, core.cli.commands; assert not {'docx', 'matplotlib'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], check=True)


SIGNS = pd.DataFrame({"R² ± 5%": ["[a]", "*b_c & d", "-1.5 a--b", "é ★ 名"], "x": HOSTILE})


def test_latex_has_no_command_but_its_own():
    latex = Table("50% of it", SIGNS).to_latex()
    assert latex.isascii() and r"\input" not in latex and r"\caption{50\% of it}" in latex
    for start in (r"R$^2$ $\pm$ 5\%", "{[}a]", r"{*}b\_c \& d", "$-$1.5 a-{}-b", r"\'{e} $\star$ (U+540D)"):
        assert f"\n{start} & " in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles(results, tmp_path):
    everything = pd.DataFrame({"sign": [chr(code) for code in [*range(0x3D0), *range(0x2000, 0x2270)]]})
    tables = [*report_of(results, results.subjects["Compare"], Contents(appendix=True)).tables, Table(HOSTILE, SIGNS)]
    tables += [Table("Signs", everything[start : start + 400]) for start in range(0, len(everything), 400)]
    body = "\\clearpage\n".join(table.to_latex() for table in tables)
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-800:]


@pytest.mark.parametrize("text", ["85.0% (81.2% to 88.0%)", "max_iter=5", "-1.5", "<=50K", "R & D #2", "+3 points"])
def test_plain_text_gets_no_backslash(text):
    assert escaped_lines(text) == text


@pytest.mark.parametrize(
    "text", ["1. a", "2)", "- a", "+", "> a", "# a", "===", "_a_ __b__", "<a@b.c>", "&#60;", "~~a~~"]
)
def test_markup_comes_back_as_it_was_typed(text):
    page = BeautifulSoup(MARKDOWN.render(escaped_lines(f"x\n{text}")), "html.parser")
    assert [tag.name for tag in page()] == ["p", "br"] and page.p.text == f"x\n{text}"


def test_a_report_does_not_deny_the_test_set_that_it_shows(results):
    words = report_words(results, "Compare", appendix=True)
    assert "opened 2 times" in words and "No rows were set aside" not in words
    short = report_words(results, "Search")
    assert "On the test set," in short and "Warning: The test set was opened 2 times" in short


def test_a_tuned_models_second_table_is_named_beside_the_answer(results, tmp_path, monkeypatch, capsys):
    other = awkward_frame(90)[60:].to_csv(index=False).encode()
    dataset = results.dataset
    second = second_table(dataset, read_second(dataset.source, other, "later.csv"))
    asked = Evaluation.ask(dataset, TunedCandidate.of(results.search), ["kfold"], second=second)
    tuned = replace(results, evaluation=asked.completed())
    opening, _, rest = report_words(tuned, "Compare").partition("tends to be optimistic")
    assert f"later.csv: Accuracy {tuned.assessment.external.score:.1%}" in opening and "“later.csv”" in rest
    assert "★" not in rest and "(tuned" in rest.partition("Table 1.")[2][:60]
    assert len(tuned.subjects["Compare"].datasets) == 2
    monkeypatch.chdir(tmp_path)
    Path("later.csv").write_bytes(other)
    Path("first.csv").write_bytes(SOURCE)
    Path("search.py").write_text(script_for(tuned.subjects["Compare"], "first.csv"), "utf_8")
    runpy.run_path("search.py")
    assert f"external: {tuned.assessment.external.score:.4f}" in capsys.readouterr().out


def test_a_model_is_described_in_full():
    steps = [*(StandardScaler(with_mean=False) for _ in range(40)), LogisticRegression(tol=0.5)]
    recipe = own_recipe(make_pipeline(*steps))
    text = recipe.describe_estimator("classification")
    assert text.count("StandardScaler(with_mean=False)") == 40 and "tol=0.5" in text and "..." not in text
    shortened = replace(recipe.description, text=f"Pipeline(steps=[...]) {text[text.index('[checksum') :]}")
    assert shortened.matches(recipe.description)
    assert not shortened.matches(own_recipe(make_pipeline(*steps[1:])).description)
    for params, words in (({}, "penalised (L2)"), ({"l1_ratio": 1}, "penalised (L1)"), ({"alpha": 0}, "no penalty")):
        assert words in Recipe("logistic", params).describe_estimator("classification")
