"""A link carries a page's whole set-up to a student, or is refused and changes nothing."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from core.data.samples import sample_csv
from core.experiments.evaluate.assessment import assess
from core.inference.methods import TRIO
from core.learning.hyperparameters import Dimension
from core.notices import InputError
from core.workspace import questions
from core.workspace.actions import Choose, ChooseRanges
from core.workspace.choices import Pick
from core.workspace.desk import Desk
from core.workspace.homework.link import PAGES, Homework, StartHomework, link_to, query_for
from core.workspace.homework.served import VARIABLE
from core.workspace.student import Student
from core.workspace.table_actions import ChangeRoles, ReadAgain, Upload, UseSample

TEACHING = Path(__file__).parents[3] / "docs" / "teaching.md"


def opened(link):
    address = urlsplit(link)
    return Homework.in_link(address.path.strip("/"), dict(parse_qsl(address.query, keep_blank_values=True)))


@pytest.mark.parametrize(
    ("typed", "seed"),
    [
        ("20261234", 20261234),
        (" 2026-12 34", 20261234),
        ("s1234567", 1944362413),
        ("S1234567", 1944362413),
        ("4294967296", 3267533297),
    ],
)
def test_a_number_always_gives_the_same_seed(typed, seed):
    assert Student.numbered(typed).seed == seed


@pytest.mark.parametrize("typed", ["", "Ada", "=1+1", "1" * 33, "١٢٣"])
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(InputError, match="student number"):
        Student.numbered(typed)


@pytest.mark.parametrize("page", PAGES)
def test_a_student_gets_the_lecturers_experiment_with_their_own_seed_and_one_undo_goes_back(
    page, tmp_path, monkeypatch
):
    content = sample_csv("penguins").replace(b"island", b'"a & b.c=?"')
    (tmp_path / "birds & co.csv").write_bytes(content)
    monkeypatch.setenv(VARIABLE, str(tmp_path / "birds & co.csv"))
    lecturer = Desk()
    lecturer.act(Upload("birds & co.csv", content))
    key = lecturer.workspace.table.key
    for action in (
        ReadAgain(key, {"missing_in": {"year": ("2007",)}}),
        ChangeRoles(key, {"target": "sex", "scale": "minmax"}, removed=("a & b.c=?",)),
        ChangeRoles(key, {"positive": "male"}),
        Choose(("classification", "model"), Pick("knn")),
        Choose(("classification", "params", "knn", "n_neighbors"), 7),
        Choose(("classification", "metric"), "f1"),
        ChooseRanges("classification", "logistic", (Dimension("C", "log", 0.5, 20),)),
        Choose(("methods",), ("holdout", "loocv")),
        Choose(("splits", "k"), 4),
        Choose(("splits", "test_share"), 0.25),
        Choose(("search", "k"), 3),
        Choose(("level",), 0.9),
    ):
        lecturer.act(action)
    student = Desk()
    for action in (UseSample("iris"), Choose(("splits", "rounds"), 20), Choose(("search", "trials"), 3)):
        student.act(action)
    before = student.workspace

    link = link_to(f"http://host/{page}", query_for(lecturer.workspace, page))
    student.act(StartHomework(opened(link + "&utm_source=mail"), Student("77")))

    assert tmp_path.name not in link
    lecturer.act(Choose(("seed",), 77))
    assert PAGES[page](student.workspace).differences(PAGES[page](lecturer.workspace)) == []
    assert student.workspace.choices.view("classification") == lecturer.workspace.choices.view("classification")
    student.undo()
    assert (student.workspace.table, student.workspace.choices) == (before.table, before.choices)


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("compare?homework=../iris.csv&target=species", "no table on this server"),
        ("compare?homework=iris&rounds=5", "cut short"),
        ("compare?homework=iris&target=spec", "no column named `spec`"),
        ("compare?homework=iris&target=species&round=5", "Did you mean `rounds`"),
        ("compare?homework=iris&target=species&seed=5", "no setting named `seed`"),
        ("compare?homework=iris&target=species&rounds=99999", "from 2 to 10,000"),
        ("compare?homework=iris&target=species&rounds=many", "`rounds` cannot be `many`"),
        ("compare?homework=iris&target=species&k=151", "150"),
        ("compare?homework=iris&target=species&level=NaN", "between 0 and 1"),
        ("compare?homework=iris&target=species&metric=rmse", "no metric named"),
        ("compare?homework=iris&target=species&model=own:absent", "not started with"),
        ("compare?homework=iris&target=species&params=[1]", "`params` cannot be"),
        ('compare?homework=iris&target=species&model=knn&params={"knn":{"n_neighbors":-1}}', "n_neighbors"),
        ('compare?homework=iris&target=species&positives={"species":"rose"}', "`rose`"),
        ("search?homework=iris&target=species&seconds=0.5", "whole number"),
        ('search?homework=iris&target=species&ranges={"tree":{"max_depth":{"name":"x","scale":"log"}}}', "`ranges`"),
        ("models?homework=iris&target=species", "another page"),
    ],
)
def test_a_bad_link_is_refused_in_words(link, words):
    with pytest.raises(InputError, match=re.escape(words)):
        opened(link)


def test_a_lecturer_is_told_what_a_link_cannot_do():
    desk = Desk()
    desk.act(Choose(("splits", "shuffle"), False))
    (caveat,) = Homework.in_link("compare", query_for(desk.workspace, "compare")).caveats
    assert "the same holdout" in caveat
    desk.act(Upload("mine.csv", sample_csv("iris") + b"\n"))
    with pytest.raises(InputError, match=r"--table mine\.csv"):
        query_for(desk.workspace, "compare")


def test_the_ready_assignment_gives_the_numbers_of_its_marking_notes():
    text = TEACHING.read_text(encoding="utf-8")
    (link,) = set(re.findall(r"<(http://\S+homework=\S+)>", text))
    workspace = StartHomework(opened(link), Student("20261234")).apply(Desk().workspace)
    workspace = replace(workspace, choices=replace(workspace.choices, methods=TRIO))
    assessment = assess(questions.evaluation(workspace).completed(), workspace.choices.view("classification"))
    assert len(assessment.estimates) == 3
    for estimate in assessment.estimates:
        assert f"| {estimate.score:.1%} | {estimate.interval_text(assessment.metric)} |" in text
