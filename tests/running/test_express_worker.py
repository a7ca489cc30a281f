"""Quick jobs get past slow fits that hold every worker."""

import chores
import psutil
import pytest
from chores import eventually, gone, pids_in, run, work

from core.running import runner as running
from core.running.jobs import Job
from core.running.pool import QUICK_SECONDS, Pool
from core.running.runner import Task


def quick(function, *args):
    return Task(function, args, fits=1, seconds=0.3)


def slow(function, *args):
    return Task(function, args, fits=1, seconds=10 * QUICK_SECONDS)


@pytest.fixture(scope="module")
def own_pool():
    pool = Pool(1, express=True)
    eventually(lambda: pool.pids)
    yield pool
    pids = pool.pids
    pool.stop()
    assert all(map(gone, pids))


@pytest.fixture
def blocked(own_pool, monkeypatch, tmp_path):
    """Give the id of the only usual worker, which a slow job holds until the test is over."""
    monkeypatch.setattr(running, "shared_pool", lambda: own_pool)
    job = Job("Slow", work(*[slow(chores.held, tmp_path)] * 3))
    (usual,) = eventually(lambda: pids_in(tmp_path))
    yield usual
    assert job.running
    (tmp_path / "go").touch()
    assert job.wait(90) and list(job.result.values()) == [usual] * 3


def test_a_quick_job_ends_while_a_slow_fit_holds_every_worker(blocked):
    job = Job("Quick", work(*[quick(chores.pid)] * 10))
    assert job.wait(60) and len(job.result) == 10
    (express,) = set(job.result.values())
    assert psutil.Process(express).nice() == psutil.Process().nice() != psutil.Process(blocked).nice()


def test_a_task_that_is_slow_or_of_unknown_cost_waits_and_is_passed(blocked):
    unknown = Task(chores.pid, (), fits=1, seconds=0.3, cost_is_known=False)
    waiting = [Job("Waiting", work(task)) for task in (slow(chores.pid), unknown)]
    eventually(lambda: all(job.place for job in waiting))
    assert run([quick(chores.pid)]) != [blocked]
    assert all(job.result is None for job in waiting)
    for job in waiting:
        job.cancel()


def test_a_job_that_is_alone_leaves_the_express_worker_free(own_pool, monkeypatch):
    monkeypatch.setattr(running, "shared_pool", lambda: own_pool)
    (usual,) = run([slow(chores.pid)])
    eventually(lambda: len(own_pool.pids) == 2)
    assert run([quick(chores.pid)] * 20) == [usual] * 20


@pytest.mark.once
def test_a_killed_express_worker_is_replaced_and_its_task_runs_again(blocked, tmp_path):
    (folder := tmp_path / "quick").mkdir()
    job = Job("Quick", work(quick(chores.held, folder)))
    (express,) = eventually(lambda: pids_in(folder))
    psutil.Process(express).kill()
    (folder / "go").touch()
    assert job.wait(90) and job.result[0] not in (express, blocked)
