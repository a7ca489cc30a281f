import io
import json
import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from core import InputError, limits
from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.follow_ups.curves import ErrorAnalysis, ValidationCurve
from core.experiments.tune.search import Search
from core.learning.recipe import Recipe
from core.reporting.documents.card import model_card
from core.resampling import folds
from core.running.runner import Runner
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.desk import Desk
from core.workspace.file import opening, schema
from core.workspace.file.opening import open_workspace
from tests.support.awkward_workspace import SOURCE, file_of, finish, full_workspace, results_of
from tests.support.described import described, figures

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def file():
    return file_of(full_workspace())


@pytest.fixture
def no_fit_and_no_cost(file, monkeypatch):
    monkeypatch.setattr(Runner, "map", lambda *_: pytest.fail("refitted"))
    monkeypatch.setattr(Recipe, "seconds", lambda *_: pytest.fail("consulted a cost formula"))


def members(file):
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def index_of(file):
    return json.loads(members(file)["workspace.json"])


def rewritten(file, changes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (members(file) | changes).items():
            if data is not None:
                archive.writestr(name, json.dumps(data) if isinstance(data, dict) else data)
    return buffer.getvalue()


def paths(value, above=()):
    yield above
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths(item, (*above, key))


def test_it_reopens_whole(file, no_fit_and_no_cost):
    again, remarks = open_workspace(file)
    assert described(again) == described(full_workspace()) and not remarks
    cards = [model_card(results_of(each).subjects["Search"], {}, ["名前"]) for each in (full_workspace(), again)]
    assert cards[0] == cards[1]


def test_it_is_strict_json_with_members_that_other_tools_read(file):
    found = members(file)
    index = json.loads(found["workspace.json"], parse_constant=pytest.fail)
    (dataset,) = index["datasets"]
    table = index["tables"][dataset["table"]]
    assert found[table["upload"]] == SOURCE
    assert (
        pq.read_table(io.BytesIO(found[table["frame"]])).num_rows == len(np.load(io.BytesIO(found[dataset["y"]]))) == 60
    )
    assert index["comparisons"][0]["recommended"] == "repeated-kfold"
    assert index["comparisons"][0]["shown"]["kfold"] == list(figures(full_workspace())["comparison 1"]["kfold"])


def test_no_field_of_a_stored_group_is_left_out_unnoticed():
    for kind, keys in schema.KEYS.items():
        assert keys.split() == [entry.name for entry in fields(kind)], kind


@pytest.mark.parametrize(
    "name", ["workspace-v1-used", "workspace-v8-library", *(f"workspace-v{n}" for n in range(1, 9))]
)
def test_files_of_every_format_show_the_scores_and_intervals_that_they_did(name, no_fit_and_no_cost):
    workspace, remarks = open_workspace((FIXTURES / f"{name}.zip").read_bytes())
    expected = json.loads((FIXTURES / f"{name}.json").read_text())
    assert figures(workspace) == {
        title: {method: pytest.approx(tuple(numbers)) for method, numbers in shown.items()}
        for title, shown in expected.items()
    }
    assert not remarks
    assert described(open_workspace(file_of(workspace))[0]) == described(workspace)


@pytest.mark.parametrize("name", ["workspace-v8.zip", "workspace-v8-library.zip"])
def test_the_stored_keys_are_those_of_format_8(name):
    """A key that is added, renamed or removed changes the format: raise VERSION, and migrate format 8."""
    old = (FIXTURES / name).read_bytes()
    assert set(paths(index_of(file_of(open_workspace(old)[0])))) == set(paths(index_of(old)))


def test_format_1_keeps_its_choices_and_what_each_result_rests_on():
    workspace, _ = open_workspace((FIXTURES / "workspace-v1-used.zip").read_bytes())
    assert (workspace.table.spec.group, workspace.table.spec.features) == ("patient", ("ward", "x"))
    assert workspace.choices.regression.params == {"ridge": {"alpha": 2.5}}
    for kind, ask in (
        (Evaluation, questions.evaluation),
        (Search, questions.search),
        (Comparison, questions.comparison),
    ):
        assert workspace.shown(kind).differences(ask(workspace)) == []
    assert questions.shown_study(workspace).differences(questions.study(workspace)) == []

    of_the_sample, search = workspace.history.of(Search)
    assert not of_the_sample.experiment.dataset.has_table and search.experiment.dataset.has_table
    compared = workspace.shown(Evaluation)
    assert compared.candidate.search is search and compared.experiment.sealed is search.experiment.sealed
    assert workspace.history.answering(ValidationCurve.ask(search, "max_depth")).curve
    models = workspace.shown(Comparison)
    leader = leaderboard_of(models).entries[0].candidate
    assert workspace.history.answering(ErrorAnalysis.ask(models, leader, "rmse")).decomposition


HEART = {
    "recommended": "85.0% 79.0% 89.5%", "resubstitution": "87.1%", "holdout": "84.6% 75.8% 90.6%",
    "repeated-holdout": "83.1% 77.8% 87.4%", "kfold": "84.2% 78.9% 88.3%", "repeated-kfold": "84.6% 79.4% 88.7%",
    "loocv": "84.2% 80.0% 88.3%", "bootstrap-naive": "88.0% 83.7% 92.4%", "bootstrap-oob": "82.2% 76.0% 88.4%",
    "bootstrap-loo": "82.4% 76.2% 88.6%", "bootstrap-loo-single": "82.5% 74.9% 88.2%",
    "bootstrap-632": "84.1% 77.9% 90.3%", "bootstrap-632plus": "84.0% 77.8% 90.2%",
}  # fmt: skip
WINE = {
    "recommended": "0.6062 0.5746 0.651", "resubstitution": "0.592", "holdout": "0.5624 0.5112 0.6093",
    "repeated-holdout": "0.5979 0.5688 0.627", "kfold": "0.5976 0.5567 0.6385",
    "repeated-kfold": "0.5975 0.5679 0.6271",
    "bootstrap-naive": "0.5872 0.5601 0.6142", "bootstrap-oob": "0.6022 0.5659 0.6385",
    "bootstrap-loo": "0.6008 0.5645 0.6372", "bootstrap-loo-single": "0.6484 0.5668 0.7208",
    "bootstrap-632": "0.5976 0.5612 0.6339", "bootstrap-632plus": "0.5976 0.5613 0.6339",
}  # fmt: skip


def as_shown(found, pattern):
    return {
        name: " ".join(format(each, pattern) for each in numbers if each is not None) for name, numbers in found.items()
    }


def test_the_dashboards_own_files_of_format_1(real_files):
    heart, wine = (
        open_workspace((real_files.parent / "workspaces" / f"{name}-v1.zip").read_bytes())[0]
        for name in ("heart", "wine")
    )
    assert as_shown(figures(heart)["comparison 1"], ".1%") == HEART
    assert as_shown(figures(wine)["comparison 1"], ".4g") == WINE
    assert as_shown(figures(heart)["search 1"], ".1%") == {"bbc-cv": "77.4% 69.6% 83.6%", "best": "79.4%"}
    board = leaderboard_of(heart.shown(Comparison))
    assert [f"{entry.estimate.score:.1%}" for entry in board.entries] == ["83.6%", "81.7%", "76.6%", "73.3%", "54.1%"]
    assert board.pair_table().iloc[0, 2:4].tolist() == ["+1.9 points", "-4.0 to +7.9 points"]
    for workspace in (heart, wine):
        assert workspace.shown(Evaluation).differences(questions.evaluation(workspace)) == []


def test_a_run_that_kept_only_its_scores_is_saved_too(monkeypatch):
    monkeypatch.setattr("core.experiments.evaluate.evaluation._KEPT_BYTES", 0)
    desk = Desk()
    desk.act(Choose(("methods",), ("bootstrap-oob",)))
    assert not finish(desk, questions.evaluation(desk.workspace)).runs["bootstrap(200,0)"].has_rows
    assert described(open_workspace(file_of(desk.workspace))[0]) == described(desk.workspace)


def test_damaged_files_are_refused(file):
    flipped = bytearray(file)
    flipped[200] ^= 1
    cases = [b"", SOURCE, file[:-40], bytes(flipped), rewritten(file, {"workspace.json": b"[1"})]
    cases += [rewritten(file, {name: None}) for name in list(members(file))[:6]]
    for case in cases:
        with pytest.raises(InputError, match=r"damaged.*unchanged"):
            open_workspace(case)


def test_a_fault_of_our_own_is_not_blamed_on_the_file(file, monkeypatch):
    monkeypatch.setattr(opening, "unpack", lambda stored: stored.no_such_field)
    with pytest.raises(InputError, match=r"^Something went wrong inside Foldwise.*unchanged"):
        open_workspace(file)


def test_a_newer_file_says_so(file):
    with pytest.raises(InputError, match="version 99, from a newer Foldwise"):
        open_workspace(rewritten(file, {"workspace.json": {"format": "foldwise-workspace", "version": 99}}))


def test_oversized_files_are_refused_before_they_are_unpacked(file, monkeypatch):
    monkeypatch.setattr(limits, "WORKSPACES_BYTES", 4 * limits.MB)
    with pytest.raises(InputError, match=r"unpacks to \d MB; the limit is 4 MB"):
        open_workspace(rewritten(file, {"padding": bytes(5 * limits.MB)}))
    monkeypatch.setattr(limits, "WORKSPACES_BYTES", 1000)
    with pytest.raises(InputError, match="Clear earlier work"):
        file_of(full_workspace())


def test_other_splits_or_figures_are_pointed_out_and_the_file_still_opens(file, monkeypatch):
    index = index_of(file)
    index["searches"][0]["shown"]["bbc-cv"][1] -= 0.01
    index["searches"][0]["computed_with"] = "scikit-learn 0.1"
    workspace, (remark,) = open_workspace(rewritten(file, {"workspace.json": index}))
    assert "of search 1, this version computes other figures" in remark
    assert workspace.history.of(Search)[0].computed_with == "scikit-learn 0.1"

    splitter = folds.RepeatedStratifiedKFold
    monkeypatch.setattr(folds, "RepeatedStratifiedKFold", lambda **given: splitter(**given | {"random_state": 99}))
    workspace, (remark,) = open_workspace(file)
    assert "draws other splits" in remark and figures(workspace) == figures(full_workspace())
    with pytest.raises(InputError, match="splits the rows differently"):
        open_workspace((FIXTURES / "workspace-v1.zip").read_bytes())


def test_an_edited_file_is_refused_or_can_be_shown(file, edits=30):
    random, places = np.random.default_rng(0), list(paths(index_of(file)))[1:]
    refused = 0
    for _ in range(edits):
        parent = index = index_of(file)
        *above, key = places[random.integers(len(places))]
        for step in above:
            parent = parent[step]
        parent[key] = [None, -1, 0, 3, 10**12, "x", [], {}, 0.5, True][random.integers(10)]
        try:
            workspace, _ = open_workspace(rewritten(file, {"workspace.json": index}))
        except InputError:
            refused += 1
        else:
            assert figures(workspace)
    assert edits / 2 < refused < edits
