"""A result's `save` costs no other file, and `print` works in any encoding."""

import io
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from core import InputError, evaluate, read_table, score
from core.workspace.file.opening import open_workspace
from tests.support.folders import contents_of, fill_the_disk
from tests.support.strangers import patients

FRAME = patients(60)[["age", "ill"]].assign(risk=lambda frame: frame["age"] / 100)


def scored(table, seed=0):
    return score(table, "ill", "risk", seed=seed)


@pytest.fixture
def result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("h.csv", index=False)
    return scored(read_table("h.csv"))


@pytest.mark.parametrize(
    ("name", "words"),
    [("h.csv", "is the data file"), ("r.html", "Call it `r.zip`"), ("other.zip", "is no workspace")],
)
def test_save_replaces_no_other_file_and_takes_no_other_ending(result, name, words):
    with zipfile.ZipFile("other.zip", "w") as archive:
        archive.writestr("workspace.json", '{"of": "another program"}')
    before = contents_of(".")
    with pytest.raises(InputError, match=words):
        result.save(name)
    assert contents_of(".") == before


def test_a_workspace_that_was_read_as_the_table_is_an_input(result):
    result.save("work.zip")
    with pytest.raises(InputError, match="is the data file"):
        scored(read_table("work.zip")).save("work.zip")


def test_an_earlier_workspace_is_replaced_whole_or_not_at_all(result, monkeypatch):
    result.save("work.zip")
    scored(FRAME, seed=7).save("work.zip")
    assert open_workspace(Path("work.zip").read_bytes())[0].choices.seed == 7
    before = contents_of(".")
    fill_the_disk(monkeypatch)
    with pytest.raises(InputError, match="No space left"):
        result.save("work.zip")
    assert contents_of(".") == before


def printed(result, encoding):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as stream:
        print(result, flush=True)
    return stream.buffer.getvalue().decode(encoding)


def test_a_result_prints_in_the_characters_that_the_stream_has():
    evaluated = evaluate(FRAME, "ill", features=["age"], methods="recommended")
    assert "★" in printed(evaluated, "utf-8")
    assert printed(evaluated, "cp1252") == printed(evaluated, "utf-8").replace("★", "*")
    assert "é\\u75c5" in printed(score(FRAME.rename(columns={"risk": "é病"}), "ill", "é病"), "cp1252")
