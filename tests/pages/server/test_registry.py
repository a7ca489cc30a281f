import numpy as np
import pytest

from core import limits
from core.notices import InputError
from core.running.jobs import UNEXPECTED, Job
from core.workspace.desk import Desk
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


def test_an_idle_workspace_expires_with_its_job_and_its_owner_is_told_once():
    now = [0.0]
    store = Registry(Desk, holds_work=lambda desk: desk.busy, clock=lambda: now[0])
    job = store.get("idle").jobs["search"] = Job("Work", until_cancelled)
    active = store.get("active")
    store.get("reader")
    now[0] = limits.IDLE_HOURS * 3600 + 1
    store.get("active")
    store.sweep()
    assert job.wait(30)
    assert (job.state, job.result, job.fraction) == ("cancelled", "first part", 0.25)
    assert [news.take(visitor) for visitor in ("idle", "idle", "reader")] == [EXPIRED, None, None]
    assert store.get("active") is active
    assert not store.get("idle").jobs


def test_over_the_cap_caches_go_before_the_longest_idle_workspace(monkeypatch):
    store = Registry(Desk, shrink=Desk.drop_derived)
    old, new = store.get("old"), store.get("new")
    old.new_rows = new.new_rows = "rows.csv", bytes(limits.MB)
    old.derived("large", 1, lambda: np.zeros(limits.MB))
    monkeypatch.setattr(limits, "WORKSPACES_BYTES", 3 * limits.MB)
    store.sweep()
    assert old.derived("large", 1, lambda: "made again") == "made again"
    assert news.take("old") is None
    whole = np.zeros(limits.MB * 3 // 2, dtype=np.int8)
    new.new_rows = (new.new_rows, whole[1:], whole[2:])  # two views of one array count once
    store.sweep()
    assert news.take("old") == EVICTED
    assert store.get("new") is new
