"""Workspaces on disk: over a restart, a kill at any step of a save, a full disk, damage and a second server."""

import errno
import io
import json
import os
import shutil
import sys
import time
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from core import InputError
from core.data.samples import sample_csv
from core.experiments.tune.search import Search
from core.search.settings import SearchSettings
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.file.opening import open_workspace
from core.workspace.history import how_it_ended
from core.workspace.kept.kept_desk import EXPIRED, IN_USE, OVERTAKEN, KeptDesk
from core.workspace.kept.policy import IN_MEMORY, Policy
from core.workspace.kept.store import Store
from core.workspace.table_actions import Upload
from core.workspace.value import first_workspace
from tests.support.awkward_workspace import finish, full_workspace
from tests.support.described import described

ADA, BOB = "a" * 64, "b" * 64
IRIS, PENGUINS = (Upload(f"{name}.csv", sample_csv(name)) for name in ("iris", "penguins"))


@dataclass
class Server:
    policy: Policy
    told: list[str] = field(default_factory=list)

    def __post_init__(self):
        self.store = Store(self.policy)

    def desk(self, visitor=ADA):
        return KeptDesk(self.store.place_of(visitor), self.told.append)

    def left_with(self, *actions, visitor=ADA):
        desk = self.desk(visitor)
        for action in actions:
            desk.act(action)
        desk.set_down()
        return desk.workspace

    def files(self, pattern="*"):
        return {path: path.read_bytes() for path in self.policy.folder.rglob(pattern) if path.is_file()}


@pytest.fixture
def server(tmp_path):
    return Server(Policy(tmp_path / "home" / "workspaces"))


def test_every_kind_of_result_comes_back_and_the_folder_zipped_is_a_workspace_file(server):
    desk = server.desk()
    desk.replace_with(full_workspace())
    desk.set_down()
    again = server.desk()
    assert described(again.workspace) == described(full_workspace()) and not server.told
    assert again.seen_in("a tab that stayed open") is again.workspace

    (index,) = server.files("workspace.json")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path in filter(Path.is_file, index.parent.rglob("*")):
            archive.write(path, path.relative_to(index.parent))
    assert described(open_workspace(file.getvalue())[0]) == described(full_workspace())


def test_nothing_is_written_for_a_visitor_who_only_looks_and_no_name_or_file_holds_a_cookie(server):
    server.left_with(visitor=BOB)
    assert not server.policy.folder.exists()
    server.left_with(IRIS)
    assert all(ADA not in str(path) and ADA.encode() not in content for path, content in server.files().items())
    assert server.desk(BOB).workspace is first_workspace()
    if sys.platform != "win32":
        assert not any(path.stat().st_mode & 0o077 for path in [server.policy.folder, *server.policy.folder.rglob("*")])


def test_a_table_is_written_once_and_what_the_workspace_lets_go_is_deleted(server):
    def stamps():
        members = [path for path in server.files() if path.parent.name in ("tables", "uploads")]
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in members}

    server.left_with(IRIS)
    before = stamps()
    desk = server.desk()
    finish(desk, questions.evaluation(desk.workspace))
    assert desk.keep() and stamps() == before
    desk.act(PENGUINS)
    desk.clear_earlier_work()
    assert desk.keep() and IRIS.data not in server.files().values() and PENGUINS.data in server.files().values()


def test_a_run_that_was_interrupted_comes_back_as_far_as_it_had_come(server, tmp_path):
    desk = server.desk()
    desk.act(Choose(("search",), SearchSettings(trials=2000)))
    job = desk.start(questions.search(desk.workspace))
    while not (job.result and job.result.trials):
        assert not job.wait(0.01)
    done = len(job.result.trials)
    assert desk.keep() and job.running
    shutil.copytree(server.policy.folder, tmp_path / "as killed")
    desk.set_down()
    search = Server(Policy(tmp_path / "as killed")).desk().workspace.history.latest(Search)
    assert done <= len(search.trials) < 2000 and search.has_numbers
    assert how_it_ended(search, search) == "Search 1 was interrupted. The finished work is kept."


def test_killed_at_any_step_of_a_save_the_folder_holds_the_old_workspace_or_the_new(server, tmp_path, monkeypatch):
    old = server.left_with(IRIS)
    desk = server.desk()
    desk.act(PENGUINS)
    desk.clear_earlier_work()
    copies = []

    def after_a_copy(step):
        def copying(*arguments, **options):
            copies.append(shutil.copytree(server.policy.folder, tmp_path / str(len(copies))))
            return step(*arguments, **options)

        return copying

    with monkeypatch.context() as patched:
        for name in ("replace", "unlink"):
            patched.setattr(Path, name, after_a_copy(getattr(Path, name)))
        assert desk.keep()
    found = [described(Server(Policy(copy)).desk().workspace) for copy in copies]
    assert found[0] == described(old) and found[-1] == described(desk.workspace)
    assert all(each in (found[0], found[-1]) for each in found)


@pytest.mark.parametrize("writes_that_work", [0, 1, 2])
def test_a_full_disk_is_announced_once_loses_nothing_and_is_tried_again(server, monkeypatch, writes_that_work):
    server.left_with(IRIS)
    desk = server.desk()
    before = server.files()
    desk.act(PENGUINS)
    left = iter(range(writes_that_work))

    def fsync(_):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device", "a/secret/path")

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", fsync)
        assert not desk.keep() and not desk.keep(urgent=True)
    assert server.told == [desk.trouble] and "No space left" in desk.trouble and "secret" not in desk.trouble
    assert server.files() == before
    assert desk.keep(urgent=True) and not desk.trouble and PENGUINS.data in server.files().values()


def test_past_its_room_the_server_refuses_new_work_and_deletes_nobodys(server):
    server = Server(replace(server.policy, megabytes=1))
    server.left_with(IRIS)
    bob = server.desk(BOB)
    bob.act(Upload("large.csv", b"x,y\n" + b"".join(b"%d.25,%d\n" % (row, row % 2) for row in range(120_000))))
    assert not bob.keep() and "1 MB, is full" in bob.trouble
    assert server.desk().workspace.table.source.name == "iris.csv"


def cut_short(path):
    path.write_bytes(path.read_bytes()[:40])


def from_the_future(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))


def leading_elsewhere(path):
    path.write_text(path.read_text().replace("uploads/", "../workspace/uploads/"))


@pytest.mark.parametrize(
    ("pattern", "damage", "words"),
    [
        ("workspace.json", cut_short, "damaged"),
        ("workspace.json", lambda path: path.write_bytes(b"\xff\xfe\xfd" * 9), "damaged"),
        ("workspace.json", leading_elsewhere, "damaged"),
        ("workspace.json", from_the_future, "newer Foldwise"),
        ("uploads/*", cut_short, "damaged"),
        ("*.parquet", Path.unlink, "damaged"),
    ],
)
def test_a_workspace_that_cannot_be_opened_is_set_aside_whole_and_new_work_is_kept(server, pattern, damage, words):
    server.left_with(IRIS)
    damage(next(iter(server.files(pattern))))
    before = set(server.files().values())
    server.left_with(PENGUINS)
    (message,) = server.told
    assert words in message and (server.policy.folder / message.split("`")[-2] / "workspace.json").exists()
    assert before <= set(server.files().values())
    assert server.desk().workspace.table.source.name == "penguins.csv"


def test_a_second_server_shows_the_work_and_never_writes_over_the_firsts(server):
    first = server.desk()
    first.act(IRIS)
    first.keep()
    second, third = Server(server.policy).desk(), Server(server.policy).desk()
    assert second.workspace.table.source.name == "iris.csv" and IN_USE in second.trouble
    before = server.files()
    second.act(PENGUINS)
    with pytest.raises(InputError, match="Nothing was forgotten"):
        second.forget()
    assert not second.keep() and server.files() == before

    first.set_down()
    assert second.keep(urgent=True) and not second.trouble  # nothing had changed since it read the workspace
    second.set_down()
    third.act(Choose(("seed",), 5))
    assert not third.keep() and OVERTAKEN in third.trouble
    assert server.desk().workspace.table.source.name == "penguins.csv"


def test_forgetting_leaves_no_file_and_a_late_save_brings_nothing_back(server):
    server.left_with(PENGUINS, visitor=BOB)
    others = server.files()
    desk = server.desk()
    desk.act(IRIS)
    desk.keep()
    desk.act(Choose(("seed",), 5))
    desk.forget()
    desk.keep(urgent=True)
    assert server.files() == others and server.desk().workspace is first_workspace()


def test_a_server_for_others_deletes_old_work_but_none_that_is_open_or_was_promised_no_end(server, monkeypatch):
    server.left_with(IRIS, visitor="the lecturer, at home")
    served = Server(replace(server.policy, days=30))
    served.left_with(PENGUINS)
    served.left_with(Choose(("seed",), 5), visitor=BOB)
    bob = served.desk(BOB)
    now = time.time()
    for days, is_left in ((29, True), (31, False)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 24 * 3600)
        served.store.sweep()
        assert (PENGUINS.data in served.files().values()) == is_left
    bob.set_down()
    assert IRIS.data in served.files().values() and served.desk(BOB).workspace.choices.seed == 5
    assert served.desk().workspace is served.desk().workspace is first_workspace() and served.told == [EXPIRED]


def test_the_policy_follows_the_address_and_the_variables(monkeypatch, tmp_path):
    monkeypatch.setenv("FOLDWISE_HOME", str(tmp_path))
    own, served = Policy.from_environment(False), Policy.from_environment(True)
    assert (own, served) == (Policy(tmp_path / "workspaces"), Policy(tmp_path / "workspaces", 30, 10_000))
    assert str(tmp_path) in own.promise(True) and str(tmp_path) not in own.promise(False)
    assert "30 days after your last visit" in served.promise(False)
    monkeypatch.setenv("FOLDWISE_KEEP_DAYS", "0")
    assert Policy.from_environment(False).promise(True) == IN_MEMORY
    monkeypatch.setenv("FOLDWISE_KEEP_MB", "2 GB")
    with pytest.raises(InputError, match="FOLDWISE_KEEP_MB must be a whole number"):
        Policy.from_environment(True)
