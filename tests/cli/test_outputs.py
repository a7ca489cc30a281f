"""The command checks its outputs first, and loses neither a file nor a result when one fails."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from core.cli import commands, main
from tests.support.folders import contents_of, fill_the_disk
from tests.support.strangers import patients

SCORE = ["score", "h.csv", "--truth", "ill", "--prediction", "risk"]
EVALUATE = ["evaluate", "h.csv", "--target", "ill", "--feature", "age", "--method", "holdout"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("h.csv", "second.csv"):
        patients(60).assign(risk=lambda frame: frame["age"] / 100).to_csv(name, index=False)
    Path("mine.py").write_text("raise SystemExit('The work has started.')")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--model mine.py:model --script mine.py", "is the model's file"),
        ("--model mine:model --script ./mine.py", "is the model's file"),
        ("--script mine.py", "is no script of Foldwise's"),
        ("--script h.csv", "is the data file"),
        ("--test second.csv --script second.csv", "is the second table"),
        ("--script report.html", "Call it `report.py`"),
        ("--script absent/out.py", "folder does not exist"),
    ],
)
def test_a_bad_script_path_is_refused_before_the_table_is_read(flags, words, capsys, monkeypatch):
    monkeypatch.setattr(commands, "read_table", lambda *_, **__: pytest.fail("The work has started."))
    before = contents_of(".")
    assert main([*EVALUATE, *flags.split()]) == 2
    assert words in capsys.readouterr().err and contents_of(".") == before


def test_each_script_replaces_an_earlier_one():
    for command, words in ((SCORE, "scoring"), (EVALUATE, "comparison"), (SCORE, "scoring")):
        assert main([*command, "--script", "out.py"]) == 0
        assert words in Path("out.py").read_text("utf-8").splitlines()[0]


def test_a_refused_requirement_writes_no_script():
    assert main([*SCORE, "--require", "80", "--script", "out.py"]) == 2
    assert not Path("out.py").exists()


def test_the_result_is_printed_though_the_script_fails_late(capsys, monkeypatch):
    assert main([*SCORE, "--script", "out.py"]) == 0
    before, _ = contents_of("."), capsys.readouterr()
    fill_the_disk(monkeypatch)
    assert main([*SCORE, "--script", "out.py", "--json", "--require", "0.999"]) == 3
    out, error = capsys.readouterr()
    assert json.loads(out)["requirement"]["met"] is False
    assert "The script was not written" in error and "No space left" in error and contents_of(".") == before


def test_a_file_that_appears_during_the_work_is_kept(capsys, monkeypatch):
    read = commands.read_table

    def meanwhile(*arguments, **options):
        Path("out.py").write_text("mine")
        return read(*arguments, **options)

    monkeypatch.setattr(commands, "read_table", meanwhile)
    assert main([*SCORE, "--script", "out.py"]) == 3
    assert "Accuracy" in capsys.readouterr().out and Path("out.py").read_text() == "mine"


def test_a_script_can_go_to_standard_output_above_the_result(capfd):
    assert main([*SCORE, "--script", "/dev/stdout", "--json"]) == 0
    first, *_, last = capfd.readouterr().out.splitlines()
    assert first.startswith('"""Repeats') and json.loads(last)["metric"] == "accuracy"


@pytest.mark.parametrize(("name", "words"), [("out.py", "file for standard output"), ("h.csv", "into the data file")])
def test_standard_output_shares_its_file_with_nothing(name, words, capsys):
    with open(name, "ab") as file, open(os.dup(1), "wb") as usual:
        before = contents_of(".")
        os.dup2(file.fileno(), 1)
        try:
            status = main([*SCORE, "--script", "out.py"])
        finally:
            os.dup2(usual.fileno(), 1)
    assert status == 2 and words in capsys.readouterr().err and contents_of(".") == before


@pytest.mark.parametrize("arguments", [SCORE, ["--version"]])
def test_a_closed_standard_output_is_reported(arguments, capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        assert main(arguments) == 3
    assert "Standard output cannot be written" in capsys.readouterr().err


def in_a_process(stdout, stderr):
    """Run the command for real, since Python flushes its streams once more as it exits."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-m", "core.cli", *SCORE, "--require", "0.999"]
    return subprocess.run(command, env=environment, stdout=stdout, stderr=stderr, text=True, timeout=120)


@pytest.mark.once
def test_a_closed_pipe_gets_a_message_and_its_own_status():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = in_a_process(pipe, subprocess.PIPE)
    assert done.returncode == 3
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["Standard", "Requirement"]


@pytest.mark.once
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_both_streams_is_not_taken_for_a_verdict():
    with open("/dev/full", "wb") as full:
        assert in_a_process(full, full).returncode == 3
