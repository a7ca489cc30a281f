"""Undo and Redo lose nothing, and the result on screen follows them."""

import pytest

from core import InputError
from core.experiments.evaluate.evaluation import Evaluation
from core.workspace.actions import Choose, Show
from core.workspace.table_actions import Upload, UseSecond, UseTable
from core.workspace.value import first_workspace
from tests.support.at_the_desk import reopened, run, upload, wards


def names(workspace):
    return sorted(workspace.uploads.values())


def shown(desk):
    return desk.workspace.shown(Evaluation).number


def test_redo_retraces_undo_until_a_new_action(desk):
    for seed in (1, 2):
        desk.act(Choose(("seed",), seed, "Seed"))
    seeds = []
    for step in (desk.undo, desk.undo, desk.redo, desk.redo, desk.redo, desk.undo):
        step()
        seeds.append(desk.workspace.choices.seed)
    assert seeds == [1, 0, 1, 2, 2, 1] and desk.redoable == "the change to Seed"
    desk.act(Choose(("level",), 0.9))
    assert not desk.redoable


def test_an_undone_upload_outlives_redo_and_a_restart(desk):
    second = wards(1).to_csv(index=False).encode()
    desk.act(UseSecond(desk.workspace.table.key, "later.csv", second))
    while desk.undoable:
        desk.undo()
    desk.act(Choose(("seed",), 1))
    assert desk.workspace.table.source.sample and names(reopened(desk.workspace)) == ["later.csv", "wards.csv"]


def test_undo_after_a_refused_file_keeps_the_good_one_in_use(desk):
    good = desk.workspace
    with pytest.raises(InputError):
        desk.act(Upload("header.csv", b"a,b\n"))
    assert desk.undoable == "the attempt to upload `header.csv`" and desk.unread
    desk.undo()
    assert desk.workspace is good and desk.unread is None and desk.undoable == "the upload of `wards.csv`"


def test_undoing_the_opening_of_a_file_keeps_what_was_uploaded_since(desk):
    desk.replace_with(first_workspace())
    upload(desk, wards(1), "since.csv")
    desk.undo()
    desk.undo()
    assert names(desk.workspace) == ["since.csv", "wards.csv"]
    desk.redo()
    assert names(desk.workspace) == ["since.csv"]
    desk.undo()
    run(desk)
    assert not desk.redoable  # it would erase the run


def test_redo_leaves_alone_what_another_tab_changed_unseen(desk):
    desk.draw("old")
    desk.undo()
    with pytest.raises(InputError, match="nothing was redone"):
        desk.redo("old")


def test_the_result_on_screen_follows_the_folds(desk):
    run(desk)
    desk.act(Choose(("splits", "k"), 4))
    run(desk)
    desk.undo()
    assert shown(desk) == 1
    desk.redo()
    assert shown(desk) == 2
    desk.act(Choose(("splits", "k"), 3))
    assert shown(desk) == 1
    assert run(desk).number == shown(desk) == 3


def test_a_pick_lasts_until_the_data_changes(desk):
    first = desk.workspace.table.key
    run(desk)
    upload(desk, wards(1), "other.csv")
    run(desk)
    desk.act(Choose(("seed",), 1))  # so that no result fits the settings
    desk.act(UseTable(first))
    desk.act(Show(Evaluation.kind, 1))
    upload(desk, wards(1), "other.csv")
    assert shown(desk) == 2
    desk.act(Show(Evaluation.kind, 1))
    desk.act(Choose(("classification", "metric"), "f1"))
    assert shown(desk) == 1
    desk.undo()
    desk.undo()
    assert shown(desk) == 2
