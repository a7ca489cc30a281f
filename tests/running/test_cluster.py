import json
import os
import socket
import subprocess
import sys
from contextlib import suppress

import chores
import psutil
import pytest
from chores import eventually, gone, pids_in, run, task, work

from core import limits
from core.notices import InputError
from core.running import cluster
from core.running.jobs import Job
from core.running.runner import Task

pytestmark = pytest.mark.once


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A real scheduler and two workers, none of which can import Foldwise."""
    folder = tmp_path_factory.mktemp("dask")
    contact = folder / "scheduler.json"
    common = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={contact}"]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *command, *common],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": "", "DASK_TEMPORARY_DIRECTORY": str(folder)},
        )
        for command in (["scheduler", "--port=0"], ["worker", "--nworkers=2", "--nthreads=1"])
    ]
    try:
        eventually(lambda: contact.exists() and contact.read_text().endswith("}"))
        yield json.loads(contact.read_text())["address"], processes[0]
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                    member.kill()
            process.wait()
        cluster.disconnect()


@pytest.fixture
def client(dask, monkeypatch):
    monkeypatch.setenv("FOLDWISE_SCHEDULER", dask[0])
    client = cluster._client(dask[0])
    client.wait_for_workers(2, timeout=90)
    return client


def test_even_a_small_job_runs_there_with_the_same_numbers(client, monkeypatch):
    assert run([Task(chores.pid, (), 1, 0.001)]) != [os.getpid()]
    assert run([task(chores.threads)]) == [{1}]
    with pytest.raises(InputError, match="No rows"):
        run([task(chores.fail, InputError("No rows."))])
    remote = chores.wine_scores()
    monkeypatch.delenv("FOLDWISE_SCHEDULER")
    assert remote == chores.wine_scores()


def test_data_is_sent_once_for_a_job_and_leaves_with_it(client, tmp_path):
    def steps(runner):
        for _ in range(3):
            yield run([task(chores.scaled, n) for n in range(4)], chores.Counted(tmp_path / "arrivals"), runner)

    job = Job("Work", steps)
    assert job.wait(90) and job.result == [0, 2, 4, 6]
    assert len((tmp_path / "arrivals").read_text().split()) == 1
    eventually(lambda: not any(client.has_what().values()))


def test_a_killed_workers_task_is_retried(client, tmp_path):
    job = Job("Work", work(task(chores.held, tmp_path), task(chores.pid)))
    (victim,) = eventually(lambda: pids_in(tmp_path))
    psutil.Process(victim).kill()
    (tmp_path / "go").touch()
    assert job.wait(90) and job.state == "done" and job.result[0] != victim


def test_cancel_stops_the_running_task(client, tmp_path):
    job = Job("Work", work(task(chores.held, tmp_path)))
    (stuck,) = eventually(lambda: pids_in(tmp_path))
    job.cancel()
    assert job.wait(60) and job.state == "cancelled"
    eventually(lambda: gone(stuck))


def test_a_hang_fails_with_its_reason(client, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FIT_SECONDS", 0.5)
    assert "seconds" in run([task(chores.held, tmp_path)])[0].reason


def test_losing_the_scheduler_ends_the_job_with_a_message(client, dask, tmp_path):
    """Last of the tests that use the cluster."""
    job = Job("Work", work(task(chores.held, tmp_path)))
    eventually(lambda: pids_in(tmp_path))
    dask[1].kill()
    assert job.wait(90) and "cannot be reached" in job.error


def test_an_unreachable_scheduler_or_missing_dask_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("FOLDWISE_SCHEDULER", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(InputError, match="cannot be reached"):
            run([task(chores.pid)])
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match=r"foldwise\[dask\]"):
            run([task(chores.pid)])
