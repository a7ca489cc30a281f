"""The site's files, the command that writes them, and what the dashboard computes beside them."""

import base64
import gzip
import io
import json
import re
import zipfile

import pytest

from core.cli import main
from core.data.problem import build_problem
from core.data.samples import load_sample, sample_csv
from core.data.spec import Spec
from core.lessons.catalogue import LESSONS
from core.lessons.tables import own_table
from core.notices import InputError
from core.site import files
from core.site.requests import answer
from tests.support.folders import contents_of, fill_the_disk

HOLDOUT = LESSONS["holdout"]
LOTTERY = {"scene": "Lottery", "settings": {"share": "30%", "deep": False, "seed": 7}}


def views_in(content):
    return json.loads(gzip.decompress(base64.b64decode(content.split(b'"')[1])))


def diabetes():
    return own_table(build_problem(load_sample("diabetes").frame, Spec("progression")))


@pytest.fixture
def few_scenes(monkeypatch):
    kept = {name: files.SCENE_FILES[name] for name in ("scenes/holdout-1-0.js", "scenes/holdout-2-0.js")}
    monkeypatch.setattr(files, "SCENE_FILES", kept)


def test_each_stored_setting_is_in_one_file():
    for lesson in LESSONS.values():
        for scene in lesson.scenes:
            filed = [each for stored in files.SCENE_FILES.values() if stored.scene is scene for each in stored.settings]
            assert sorted(map(str, filed)) == sorted(map(str, scene.stored_settings()))


@pytest.mark.once
def test_a_scene_opens_within_two_megabytes():
    site = files.Site()
    shared = sum(len(site.file(name)) for name in ("lesson-holdout.html", "player.js", "player.css", "plotly.packed"))
    largest = ("scenes/intervals-3.js", "scenes/bias-variance-0-2-2-0.js")
    assert shared + max(len(content) for _, content in site.files(largest)) < 2_000_000


def test_the_command_writes_a_site_on_the_lecturers_table(few_scenes, tmp_path, capsys):
    (table := tmp_path / "penguins.csv").write_bytes(sample_csv("penguins").replace(b"Gentoo", b"<img src=x>"))
    folder = tmp_path / "site"
    assert main(["lessons", "--export", str(folder), "--data", str(table), "--target", "species"]) == 0
    assert "figures computed from these rows" in capsys.readouterr().out
    assert len(list(folder.glob("lesson-*.html"))) == len(LESSONS)
    views = json.dumps(views_in((folder / "scenes/holdout-1-0.js").read_bytes()))
    assert "Adelie" in views and "&lt;img" in views and "<img" not in views
    assert "penguins.csv</code>, predicting <code>species" in (folder / "player.js").read_text(encoding="utf-8")
    for name in ("index.html", "lesson-kfold.html", "player.js", "player.css"):
        assert not re.search("https?://", (folder / name).read_text(encoding="utf-8"))


def test_the_command_overwrites_only_its_own_export(few_scenes, tmp_path, capsys):
    for _ in range(2):
        assert main(["lessons", "--export", str(tmp_path / "site")]) == 0
    (tmp_path / "index.html").write_text("mine")
    assert main(["lessons", "--export", str(tmp_path)]) != 0
    assert "index.html of its own" in capsys.readouterr().err and (tmp_path / "index.html").read_text() == "mine"
    assert main(["lessons", "--export", str(tmp_path / "site"), "--target", "y"]) != 0
    assert "both --data FILE and --target" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["player.js", "lesson-kfold.html", "scenes", "scenes/holdout-1-0.js"])
@pytest.mark.parametrize("beside_an_export", [False, True])
def test_a_users_file_stops_an_export_before_it_starts(name, beside_an_export, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(files.Site, "files", lambda *_: pytest.fail("The work has started."))
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    if beside_an_export:
        (tmp_path / "plotly.packed").write_bytes(gzip.compress(b""))
    before = contents_of(tmp_path)
    assert main(["lessons", "--export", str(tmp_path)]) == 2
    assert name.split("/")[-1] in capsys.readouterr().err and contents_of(tmp_path) == before


def test_an_export_that_fails_leaves_the_earlier_one(few_scenes, tmp_path, capsys, monkeypatch):
    (tmp_path / "syllabus.html").write_text("mine")
    assert main(["lessons", "--export", str(tmp_path)]) == 0
    for page in tmp_path.glob("lesson-*.html"):
        page.write_bytes(page.read_bytes() + b"of an earlier version")
    before = contents_of(tmp_path)
    fill_the_disk(monkeypatch, after=5)
    assert main(["lessons", "--export", str(tmp_path)]) == 3
    assert "No space left" in capsys.readouterr().err and contents_of(tmp_path) == before
    assert before[tmp_path / "syllabus.html"] == b"mine"


def test_the_zip_unpacks_into_one_folder():
    archive = zipfile.ZipFile(io.BytesIO(files.zipped([("scenes/a.js", b"1")])))
    assert archive.read("foldwise-lessons/scenes/a.js") == b"1"


def test_a_computed_view_equals_the_stored_one():
    stored = views_in(files.Site().file("scenes/holdout-2-1.js"))[3]
    computed = answer(HOLDOUT, {"scene": "Rare class", "settings": stored["settings"]}, diabetes)
    assert json.loads(json.dumps(computed)) == stored


@pytest.mark.parametrize(
    "request_",
    [None, [], {"scene": "Quiz", "settings": {}}, {"scene": "Lottery", "settings": {"share": ["30%"]}},
     LOTTERY | {"settings": LOTTERY["settings"] | {"seed": 10**9}}],
)  # fmt: skip
def test_a_request_that_makes_no_sense_is_refused(request_):
    assert "no such scene" in answer(HOLDOUT, request_, diabetes)["refusal"]


def test_a_table_that_cannot_be_used_gives_way_and_says_why():
    def refused():
        raise InputError("Too few rows.")

    assert "Your table" in answer(HOLDOUT, LOTTERY | {"own": True}, diabetes)["table"]
    view = answer(HOLDOUT, LOTTERY | {"own": True}, refused)
    assert "built-in table is shown" in view["notice"] and "Too few rows." in view["notice"]
    assert view["takeaway"] == answer(HOLDOUT, LOTTERY, refused)["takeaway"]
