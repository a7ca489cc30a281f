import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, limits
from core.data.problem import build_problem
from core.learning.recipe import Recipe
from core.reporting.card import model_card
from core.resampling import folds
from core.running.runner import Runner
from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import save_workspace
from pages.parts.saving import restore, snapshot
from pages.parts.session import Workspace
from tests.reporting.awkward import SOURCE, full_workspace, results_of

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "workspace-v1.zip"


@pytest.fixture(scope="module")
def file():
    return save_workspace(full_workspace())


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


def numbers_shown(saved):
    results = results_of(saved)
    scores = [estimate.score for estimate in results.evaluation.estimates]
    scores += [subject.estimate.score for subject in results.subjects] + [results.openings[0].estimates()[0].score]
    return scores + [entry.estimate.score for entry in results.standings.entries]


def test_it_reopens_whole_without_a_fit(file, monkeypatch):
    saved = full_workspace()
    monkeypatch.setattr(Runner, "map", lambda *_: pytest.fail("refitted"))
    space = Workspace()
    restore(space, open_workspace(file))
    again = snapshot(space, space.table)
    pd.testing.assert_frame_equal(again.table.frame, saved.table.frame)
    assert (again.table.reading, again.source) == (saved.table.reading, SOURCE)
    for name in ("read_options", "spec", "settings", "card"):
        assert getattr(again.work, name) == getattr(saved.work, name)
    assert build_problem(space.table.frame, space.spec).fingerprint == space.jobs["compare"].result.problem.fingerprint
    assert numbers_shown(again) == numbers_shown(saved)
    assert (space.jobs["compare"].state, space.jobs["validation"].state) == ("done", "cancelled")
    assert members(save_workspace(again)) == members(file)
    cards = [model_card(found, found.subjects[1], {}, ["名前"]) for found in map(results_of, (saved, again))]
    assert cards[0] == cards[1]


def test_it_is_strict_json_and_parquet_with_each_problem_once(file):
    found = members(file)
    index = json.loads(found.pop("workspace.json"), parse_constant=pytest.fail)
    assert len(index["problems"]) == 1
    assert all(pq.read_table(io.BytesIO(data)).num_rows for data in found.values())


def test_version_1_still_opens():
    expected = json.loads(VERSION_1.with_suffix(".json").read_text())
    assert numbers_shown(open_workspace(VERSION_1.read_bytes())) == pytest.approx(expected)


def test_the_stored_keys_are_those_of_version_1():
    """A field that is added, renamed or removed changes the format: raise VERSION, and translate version 1."""
    old = VERSION_1.read_bytes()
    assert set(paths(index_of(save_workspace(open_workspace(old))))) == set(paths(index_of(old)))


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.sampled_from(["tuple", "a"]), inner),
    max_leaves=5,
)  # fmt: skip


@settings(derandomize=True, deadline=None, max_examples=40)
@given(values)
def test_parameters_keep_their_types(value):
    recipe = Recipe("mlp", {"value": value})
    stored = json.loads(json.dumps(Writer().write(recipe), allow_nan=False))
    assert Reader({}, []).read(stored, Recipe).key == recipe.key


def test_damaged_files_are_refused(file):
    flipped = bytearray(file)
    flipped[len(file) // 2] ^= 1
    cases = [b"", SOURCE, file[:-40], bytes(flipped), rewritten(file, {"workspace.json": b"[" * 100_000})]
    cases += [rewritten(file, {name: None}) for name in members(file)]
    for case in cases:
        with pytest.raises(InputError, match=r"damaged.*unchanged"):
            open_workspace(case)


def test_a_newer_file_says_so(file):
    with pytest.raises(InputError, match="version 2, from a newer Foldwise"):
        open_workspace(rewritten(file, {"workspace.json": {"format": "foldwise-workspace", "version": 2}}))


def test_oversized_files_are_refused_before_they_are_unpacked(file, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 4 * limits.MB)
    zeros = io.BytesIO()
    pq.write_table(pa.table({"values": np.zeros(1_000_000)}), zeros)
    for changes in ({"padding": bytes(5 * limits.MB)}, {"arrays/float64.parquet": zeros.getvalue()}):
        with pytest.raises(InputError, match=r"unpacks to \d MB; the limit is 4 MB"):
            open_workspace(rewritten(file, changes))
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    for refused in (lambda: open_workspace(file), lambda: save_workspace(full_workspace())):
        with pytest.raises(InputError, match="the limit is"):
            refused()


def test_other_splits_are_noticed(file, monkeypatch):
    index, splitter = index_of(file), folds.RepeatedStratifiedKFold
    index["saved_with"]["scikit-learn"] = "0.1"
    older = rewritten(file, {"workspace.json": index})
    restore(space := Workspace(), open_workspace(older))
    assert "scikit-learn 0.1" in space.settings["saved_with"]
    monkeypatch.setattr(folds, "RepeatedStratifiedKFold", lambda **given: splitter(**given | {"random_state": 99}))
    with pytest.raises(InputError, match=r"splits the rows differently.*scikit-learn `0.1`"):
        open_workspace(older)


def test_an_edited_file_is_refused_or_can_be_shown(file, edits=25):
    random, places = np.random.default_rng(0), list(paths(index_of(file)))[1:]
    refused = 0
    for _ in range(edits):
        parent = index = index_of(file)
        *above, key = places[random.integers(len(places))]
        for step in above:
            parent = parent[step]
        parent[key] = [None, -1, 0, 3, 10**12, "x", [], {}, 0.5, True][random.integers(10)]
        try:
            saved = open_workspace(rewritten(file, {"workspace.json": index}))
        except InputError:
            refused += 1
        else:
            assert numbers_shown(saved)
    assert refused
