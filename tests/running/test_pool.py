import itertools
import os
import subprocess
import sys
import threading
from pathlib import Path

import chores
import psutil
import pytest
from chores import eventually, gone, pids_in, run, task, work

from core import limits, machine
from core.notices import InputError
from core.running import process
from core.running import runner as running
from core.running.jobs import Job
from core.running.pool import Pool
from core.running.runner import Failed, Runner, Task
from core.running.shared_pool import worker_count

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def own_pool():
    pool = Pool(2)
    yield pool
    pids = pool.pids
    pool.stop()
    assert all(map(gone, pids))


@pytest.fixture
def pool(own_pool, monkeypatch):
    monkeypatch.setattr(running, "shared_pool", lambda: own_pool)
    eventually(lambda: len(own_pool.pids) == 2)
    return own_pool


def test_data_reaches_each_worker_once(pool, tmp_path):
    runner, log = Runner(), tmp_path / "arrivals"
    for _ in range(2):
        tasks = [Task(chores.scaled, (n,), 3, 0.3) for n in range(50)]
        assert run(tasks, chores.Counted(log), runner) == list(range(0, 100, 2))
    assert sorted(map(int, log.read_text().split())) == sorted(pool.pids)
    assert runner.fits_done == 300


def test_the_numbers_do_not_depend_on_the_workers(pool, monkeypatch):
    monkeypatch.setattr(running, "SHORT_SECONDS", 0)
    pooled = chores.wine_scores()
    monkeypatch.setattr(running, "shared_pool", lambda: None)
    assert pooled == chores.wine_scores()


def test_workers_are_started_only_for_work_that_repays_it(pool, monkeypatch):
    monkeypatch.setattr(running, "has_pool", lambda: False)
    monkeypatch.setattr(running, "WORTH_STARTING_SECONDS", 4)
    monkeypatch.setattr(Runner, "_seconds_without_pool", 0)
    assert run([Task(chores.pid, (), 1, 2)]) == [os.getpid()]
    assert run([Task(chores.pid, (), 1, 5)])[0] in pool.pids
    monkeypatch.setattr(Runner, "_seconds_without_pool", 3)  # as after earlier short jobs
    assert run([Task(chores.pid, (), 1, 2)])[0] in pool.pids


def test_small_jobs_stay_in_process_and_all_arithmetic_takes_one_thread(pool):
    assert run([Task(chores.pid, (), 1, 0.01)]) == run([task(chores.pid)], runner=Runner(False)) == [os.getpid()]
    assert psutil.Process(*run([task(chores.pid)])).nice() > psutil.Process().nice()
    before = chores.threads(None)
    assert run([task(chores.threads)]) == run([task(chores.threads)], runner=Runner(False)) == [{1}]
    assert chores.threads(None) == before


def test_tasks_are_drawn_lazily_and_maps_may_nest(pool):
    drawn = itertools.count()
    outer = Runner().map(1, (task(chores.scaled, n) for n in drawn))
    next(outer)
    assert run([task(chores.scaled, 3)], 2) == [6]
    outer.close()
    assert next(drawn) < 10


def test_an_error_reaches_the_caller_and_spares_the_worker(pool):
    pids = pool.pids
    with pytest.raises(InputError, match="No rows"):
        run([task(chores.fail, InputError("No rows."))])
    assert "memory" in run([task(chores.fail, MemoryError())])[0].reason
    assert pool.pids == pids


def test_jobs_queue_and_a_small_one_passes_a_large_one(pool, tmp_path):
    first, rest = tmp_path / "first", tmp_path / "rest"
    first.mkdir(), rest.mkdir()
    large = Job("Large", work(task(chores.held, first), *[task(chores.held, rest)] * 20))
    eventually(lambda: pids_in(first) and pids_in(rest))
    small = []
    for place in (1, 2):
        small.append(Job("Small", work(task(chores.pid))))
        eventually(lambda place=place: small[-1].place == place)
    (first / "go").touch()
    assert all(job.wait(60) and job.state == "done" for job in small)
    assert large.running
    (rest / "go").touch()
    assert large.wait(60) and len(large.result) == 21


@pytest.mark.once
def test_cancel_kills_only_that_jobs_worker_and_a_killed_task_is_retried(pool, tmp_path):
    mine, theirs = tmp_path / "mine", tmp_path / "theirs"
    mine.mkdir(), theirs.mkdir()
    other = Job("Other", work(task(chores.held, theirs)))
    (spared,) = eventually(lambda: pids_in(theirs))
    job = Job("Mine", work(task(chores.pid), task(chores.held, mine)))
    (stuck,) = eventually(lambda: job.result and pids_in(mine))
    job.cancel()
    eventually(lambda: gone(stuck))
    assert job.wait(60) and (job.state, job.result) == ("cancelled", {0: stuck})
    assert not gone(spared)
    psutil.Process(spared).kill()
    (theirs / "go").touch()
    assert other.wait(90) and other.state == "done" and other.result[0] != spared


@pytest.mark.once
def test_a_hang_and_a_memory_blow_up_fail_alone(pool, tmp_path, monkeypatch):
    def tasks():
        with monkeypatch.context() as patch:
            patch.setattr(limits, "FIT_SECONDS", 0.5)
            yield task(chores.held, tmp_path)
        with monkeypatch.context() as patch:
            patch.setattr(limits, "WORKER_BYTES", 400 * limits.MB)
            yield task(chores.swell, 400 * limits.MB)
        yield task(chores.scaled, 3)

    hung, swollen, fine = run(tasks(), 2)
    assert "seconds" in hung.reason and "400 MB" in swollen.reason and fine == 6


@pytest.mark.once
def test_a_task_that_always_kills_its_worker_fails_alone(pool, tmp_path):
    job = Job("Work", work(task(chores.die), task(chores.die_while_answering, tmp_path)))
    assert job.wait(90)
    assert isinstance(job.result[0], Failed) and job.result[1] == "answer"


@pytest.mark.once
def test_a_worker_that_has_grown_goes_on_answering(pool):
    (grown,) = run([task(chores.grow, 400 * limits.MB)])
    assert run([task(chores.scaled, n) for n in range(20)], 2) == list(range(0, 40, 2))
    assert grown in pool.pids
    psutil.Process(grown).kill()
    assert run([task(chores.scaled, n) for n in range(20)], 3) == list(range(0, 60, 3))
    eventually(lambda: grown not in pool.pids and len(pool.pids) == 2)


@pytest.mark.once
def test_a_frozen_worker_is_replaced(pool, tmp_path):
    job = Job("Work", work(task(chores.held, tmp_path)))
    (frozen,) = eventually(lambda: pids_in(tmp_path))
    psutil.Process(frozen).suspend()
    (tmp_path / "go").touch()
    assert job.wait(90) and job.state == "done" and job.result[0] != frozen


def test_printing_or_an_answer_that_cannot_travel_does_not_hang_a_job(pool):
    assert run([task(chores.chatter)]) == ["answer"]
    with pytest.raises(TypeError, match="generator"):
        run([task(chores.unpicklable)])


@pytest.mark.once
def test_a_job_that_would_fill_the_memory_goes_on_with_fewer_workers(pool, tmp_path, monkeypatch):
    job = Job("Work", work(*[task(chores.held, tmp_path)] * 4))
    eventually(lambda: len(pids_in(tmp_path)) == 2)
    monkeypatch.setattr(limits, "TOTAL_BYTES", limits.MB)
    eventually(lambda: any(map(gone, pids_in(tmp_path))))
    (tmp_path / "go").touch()
    assert job.wait(90) and [type(answer) for answer in job.result.values()] == [int] * 4


@pytest.mark.parametrize("program", ["raise SystemExit(1)", "print('not a message')"])
def test_workers_that_cannot_start_end_the_job_in_a_message(monkeypatch, program):
    monkeypatch.setattr(process, "_PROGRAM", program)
    broken = Pool(1)
    monkeypatch.setattr(running, "shared_pool", lambda: broken)
    with pytest.raises(InputError, match="could not start"):
        run([task(chores.pid)])
    broken.stop()
    with pytest.raises(InputError, match="shutting down"):
        run([task(chores.pid)])


CHILDREN = """
import multiprocessing, os, sys
from sklearn.datasets import load_wine
from core import evaluate

def score(_=None):
    wine = load_wine(as_frame=True).frame
    return evaluate(wine, "target", "forest", {"n_estimators": 5}, "kfold", k=3).to_dict()["estimates"][0]["scores"]

here = score()
with multiprocessing.get_context("fork").Pool(1) as daemonic:
    assert daemonic.map(score, [0]) == [here]
if os.fork() == 0:
    sys.exit(score() != here)
assert os.wait()[1] == 0
assert score() == here
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_evaluate_works_in_a_daemonic_and_in_a_forked_process():
    environment = os.environ | {"FOLDWISE_WORKERS": "1"}
    script = "import core.running.runner as runner; runner.SHORT_SECONDS = runner.WORTH_STARTING_SECONDS = 0" + CHILDREN
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, timeout=200)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize(
    ("membership", "file"),
    [("0::/box/inner", "box/memory.max"), ("4:cpu,memory:/hidden/from/us", "memory/memory.limit_in_bytes")],
)
def test_a_containers_memory_sets_the_number_of_workers(membership, file, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(machine, "CONTROL_GROUPS", tmp_path)
    assert machine.memory() == psutil.virtual_memory().total
    (tmp_path / "cgroup").write_text(membership)
    (tmp_path / "memory.max").write_text("max")
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text(f"{1600 * limits.MB}\n")
    assert machine.memory() == 1600 * limits.MB

    monkeypatch.delenv("FOLDWISE_WORKERS", raising=False)
    monkeypatch.setattr(limits, "MEMORY", machine.memory())
    monkeypatch.setattr(machine, "cores", lambda: 64)
    assert worker_count() == 2


def test_cancel_does_not_wait_for_a_step_in_the_jobs_own_thread():
    entered, release = threading.Event(), threading.Event()

    def steps(_):
        yield "kept"
        entered.set()
        release.wait(90)
        yield "too late"

    job = Job("Stuck", steps)
    entered.wait(60)
    job.cancel()
    assert job.wait(60) and (job.state, job.result) == ("cancelled", "kept")
    release.set()


UNGUARDED = """
import os, pathlib, sys, time
from {package}.running.jobs import Job
from {package}.running.runner import Task

def hang(_):
    pathlib.Path(str(os.getpid())).touch()
    time.sleep(120)

Job("Hang", lambda runner: runner.map(None, [Task(hang, (), 1, 9.0)]))
sys.stdin.read()
"""


@pytest.mark.parametrize("package, killed", [("core", True), ("foldwise.core", False)])
def test_no_worker_outlives_a_script_without_a_main_guard(package, killed, tmp_path):
    (tmp_path / "foldwise").symlink_to(ROOT)
    (tmp_path / "script.py").write_text(UNGUARDED.format(package=package))
    env = os.environ | {"FOLDWISE_WORKERS": "1", "PYTHONPATH": str(ROOT) if package == "core" else ""}
    script = subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, env=env, stdin=subprocess.PIPE)
    try:
        (worker,) = eventually(lambda: pids_in(tmp_path))
        if not killed:
            script.stdin.close()
            assert script.wait(60) == 0
    finally:
        script.kill()
        script.wait()
        (tmp_path / "foldwise").unlink()
    eventually(lambda: gone(worker))


def test_a_bad_worker_count_is_explained(monkeypatch):
    monkeypatch.setenv("FOLDWISE_WORKERS", "-1")
    with pytest.raises(InputError, match="whole number"):
        worker_count()
