"""Hand-ins are refitted, and no file stops the marking."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import limits
from core.cli import BAD_INPUT, main
from core.experiments.evaluate.assessment import assess
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.tune.tuned import TunedCandidate
from core.notices import InputError
from core.workspace import questions
from core.workspace.actions import Choose, begin, record
from core.workspace.file.saving import save_workspace
from core.workspace.homework.collecting import collect
from core.workspace.homework.link import Homework, StartHomework
from core.workspace.homework.marks import rows_of
from core.workspace.student import Student
from core.workspace.value import first_workspace

FIXTURES = Path(__file__).parents[2] / "fixtures"
QUERY = {"homework": "pima", "methods": '["holdout","kfold"]', "level": "0.9", "target": "diabetes"}


def ran(workspace, asked):
    workspace, numbered = begin(workspace, asked)
    return record(workspace, numbered.completed())


@pytest.fixture(scope="module")
def workspace():
    start = StartHomework(Homework.in_link("compare", QUERY), Student("4000000001"))
    workspace = Choose(("search", "trials"), 3).apply(start.apply(first_workspace()))
    workspace = ran(workspace, questions.evaluation(workspace))
    workspace = ran(workspace, questions.search(workspace))
    search = workspace.history.results[-1]
    return ran(workspace, FinalTest.ask(search, [TunedCandidate.of(search)]))


@pytest.fixture(scope="module")
def saved(workspace):
    return b"".join(save_workspace(workspace))


def edited(saved, path, edit):
    """Write a copy of a file. `edit` changes its index, and may return the name of an array to reverse."""
    with zipfile.ZipFile(io.BytesIO(saved)) as original, zipfile.ZipFile(path, "w") as copy:
        members = {name: original.read(name) for name in original.namelist()}
        index = json.loads(members["workspace.json"])
        if name := edit(index):
            reversed_array = io.BytesIO()
            np.save(reversed_array, np.load(io.BytesIO(members[name]))[::-1])
            members[name] = reversed_array.getvalue()
        for name, content in (members | {"workspace.json": json.dumps(index)}).items():
            copy.writestr(name, content)
    return path


def finished(path, **options):
    return list(rows_of(path, **options))[-1]


def holdout_of(index):
    return next(run for key, run in index["comparisons"][0]["runs"].items() if key.startswith("holdout"))


@pytest.mark.parametrize(
    ("edit", "verdicts", "words"),
    [
        (lambda index: holdout_of(index)["predicted"], ["no", "yes"], "differs in Holdout."),
        (lambda index: index["searches"][0]["trials"][-1].update(score=0.99), ["yes", "no"], "trial 3"),
        (lambda index: index["final_tests"][0]["runs"][0]["predicted"], ["yes", "no"], "the test set"),
        (lambda index: index["datasets"][0]["numeric"], ["no", "no"], "the rows that were learned from"),
        (lambda index: index["comparisons"][0]["settings"].update(test_share=0.5), ["no", "yes"], "the splits"),
        (lambda index: index["comparisons"][0]["experiment"].update(seed=6), ["no"], "its seed"),
    ],
)
def test_what_was_edited_does_not_reproduce(saved, tmp_path, edit, verdicts, words):
    rows = finished(edited(saved, tmp_path / "edited.zip", edit))
    assert [row["reproduces"] for row in rows] == verdicts
    assert words in rows[verdicts.index("no")]["note"]


@pytest.mark.once
@pytest.mark.parametrize("version", range(1, 8))
def test_every_format_is_read_and_refitted(version):
    rows = finished(FIXTURES / f"workspace-v{version}.zip", every_result=version == 3)
    own = [row for row in rows if "own model cannot be run again" in row["note"]]
    assert [row["reproduces"] for row in own] == ["not checked"] * (version == 3)
    assert {row["reproduces"] for row in rows if row not in own} == {"yes"}


@pytest.mark.parametrize("number, is_own", [("4000000001", "yes"), ("S77", "no")])
def test_a_row_names_the_student_and_tells_a_borrowed_seed(saved, tmp_path, number, is_own):
    edited(saved, tmp_path / "in.zip", lambda index: index["choices"].update(student=number))
    row = next(rows_of(tmp_path / "in.zip"))[0]
    assert (row["student"], row["own seed"]) == (number, is_own)


def test_a_file_whose_student_has_no_number_is_refused(saved, tmp_path):
    edited(saved, tmp_path / "in.zip", lambda index: index["choices"].update(student="<b>1</b>"))
    with pytest.raises(InputError, match="damaged"):
        next(rows_of(tmp_path / "in.zip"))


def test_a_file_that_unpacks_to_too_much_is_not_opened(saved, tmp_path, monkeypatch):
    (tmp_path / "large.zip").write_bytes(saved)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", len(saved) + 1)
    with pytest.raises(InputError, match="the limit for a hand-in"):
        finished(tmp_path / "large.zip")


@pytest.mark.once
def test_a_folder_becomes_one_table_that_is_not_overwritten_once_marked(workspace, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("=class/late").mkdir(parents=True)
    Path("=class/a-cut-short.zip").write_bytes(saved[:2000])
    Path("=class/b.zip").write_bytes(saved)
    shutil.copy("=class/b.zip", "=class/late/copy.ZIP")
    Path("=class/nothing-run.zip").write_bytes(b"".join(save_workspace(first_workspace())))
    command = ["collect", "=class", "absent.zip", "--out", "marks.csv"]
    assert main(command) == 0

    marks = pd.read_csv("marks.csv", dtype={"seed": str})
    assert marks["reproduces"].tolist() == ["not checked", *["yes"] * 4, "not checked", "not checked"]
    for note, words in zip(marks["note"].dropna(), ["damaged", "no result", "no such file"], strict=True):
        assert words in note
    row = marks.iloc[1]
    assert row["file"] == "'" + str(Path("=class/b.zip")) and "copy.ZIP" in row["same seed as"]
    assert (row["seed"], row["level"], row["test set opened"]) == ("4000000001", 0.9, 1)
    for estimate in assess(workspace.history.results[0], workspace.choices.view("classification")).estimates:
        figures = [row[estimate.method + end] for end in ("", " low", " high")]
        assert figures == pytest.approx([estimate.score, estimate.interval.low, estimate.interval.high])

    marks.assign(mark=10).to_csv("marks.csv", index=False)
    assert main(command) == BAD_INPUT and "mark" in pd.read_csv("marks.csv")


@pytest.mark.once
def test_absurd_settings_cost_only_their_own_verdict(saved, tmp_path):
    def endless(index):
        params = {"max_iter": 5000, "max_features": 0.9}  # the second keeps it from the compiled kernel
        index["comparisons"][0]["experiment"]["models"][0].update(model="boosting", params=params)

    (tmp_path / "empty.zip").touch()
    comparison, search, after = collect([edited(saved, tmp_path / "slow.zip", endless), tmp_path / "empty.zip"], 3)
    assert (comparison["reproduces"], search["reproduces"]) == ("not checked",) * 2
    assert "over 3 s" in comparison["note"] and comparison["holdout"] > 0.5
    assert "damaged" in after["note"]
