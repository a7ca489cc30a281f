import numpy as np
import pytest

from core import limits
from core.notices import InputError
from core.running.jobs import UNEXPECTED, Job
from core.workspace.actions import AnswerCard
from core.workspace.kept.kept_desk import KeptDesk
from core.workspace.kept.policy import Policy
from core.workspace.kept.store import Store
from pages.server import news
from pages.server.visitors import EVICTED, EXPIRED, Registry


def until_cancelled(runner):
    runner.expect(4, 4.0)
    runner.count(1, 1.0)
    yield "first part"
    runner.cancelled.wait(30)
    runner.check()


@pytest.mark.parametrize(
    "error, shown", [(InputError("Too few rows."), "Too few rows."), (KeyError("Ada"), UNEXPECTED)]
)
def test_a_failed_job_keeps_its_result_and_logs_no_data(error, shown, caplog):
    def work(_):
        yield 1
        raise error

    job = Job("Work", work)
    assert job.wait(30)
    assert (job.state, job.result, job.error) == ("failed", 1, shown)
    assert "Ada" not in caplog.text
    assert ("KeyError" in caplog.text) == (shown == UNEXPECTED)


class Server:
    """A registry with a clock that the test moves. With no policy, it keeps nothing on disk."""

    def __init__(self, policy=None):
        self.now = 0.0
        self._store = policy and Store(policy)
        self.desks = Registry(self._pick_up, lambda: bool(policy), clock=lambda: self.now)

    def _pick_up(self, visitor):
        return KeptDesk(self._store and self._store.place_of(visitor), lambda message: None)

    def working(self, visitor):
        desk = self.desks.get(visitor)
        desk.act(AnswerCard("uses", visitor, ""))
        return desk

    def wait_long(self):
        self.now += limits.IDLE_HOURS * 3600 + 1
        self.desks.sweep()


def test_idle_work_is_set_down_and_picked_up_again_with_no_message(tmp_path):
    server = Server(Policy(tmp_path))
    before = server.working("idle")
    server.wait_long()
    assert not server.desks.sizes()
    after = server.desks.get("idle")
    server.desks.note_restart("from before a restart")
    assert after is not before and after.workspace.card == {"uses": "idle"}
    assert news.take("idle") is news.take("from before a restart") is None


def test_idle_work_that_the_disk_refuses_stays_in_memory(tmp_path):
    (tmp_path / "a file").touch()
    server = Server(Policy(tmp_path / "a file"))
    desk = server.working("idle")
    server.wait_long()
    assert server.desks.get("idle") is desk and "not being kept" in desk.trouble


def test_a_running_job_is_never_ended_for_time_or_room(monkeypatch):
    monkeypatch.setattr(limits, "WORKSPACES_BYTES", 1000)
    server = Server()
    desk = server.working("running")
    job = desk.jobs["search"] = Job("Work", until_cancelled)
    server.wait_long()
    assert job.running and server.desks.get("running") is desk
    job.cancel()


def test_where_nothing_is_kept_idle_work_expires_and_its_owner_is_told_once():
    server = Server()
    server.working("idle")
    server.desks.get("reader")
    server.wait_long()
    assert [news.take(visitor) for visitor in ("idle", "idle", "reader")] == [EXPIRED, None, None]
    assert not server.desks.get("idle").holds_work


@pytest.mark.parametrize("keeps", [False, True])
def test_over_the_cap_caches_go_before_the_longest_idle_workspace(monkeypatch, tmp_path, keeps):
    server = Server(Policy(tmp_path) if keeps else None)
    old, new = server.working("old"), server.working("new")
    old.new_rows = new.new_rows = "rows.csv", bytes(limits.MB)
    old.derived("large", 1, lambda: np.zeros(limits.MB))
    monkeypatch.setattr(limits, "WORKSPACES_BYTES", 3 * limits.MB)
    server.desks.sweep()
    assert old.derived("large", 1, lambda: "made again") == "made again"
    assert server.desks.sizes().keys() == {"old", "new"}
    whole = np.zeros(limits.MB * 3 // 2, dtype=np.int8)
    new.new_rows = (new.new_rows, whole[1:], whole[2:])  # two views of one array count once
    server.desks.sweep()
    assert server.desks.sizes().keys() == {"new"}
    assert news.take("old") == (None if keeps else EVICTED)
    assert server.desks.get("old").holds_work == keeps
