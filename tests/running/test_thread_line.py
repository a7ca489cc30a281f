"""A program without workers spreads compiled fits over threads."""

import threading
import warnings

import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, make_scorer

from core import evaluate
from core.learning.shortcuts import boosting, trees
from core.running import catalogue_fitter, own_fitter
from core.running import runner as running
from core.running.runner import Runner, Task

WINE = load_wine(as_frame=True).frame


@pytest.fixture(autouse=True)
def a_new_program(monkeypatch):
    assert trees.KERNEL.load() and boosting.KERNEL.load()
    monkeypatch.setenv("FOLDWISE_WORKERS", "3")
    monkeypatch.setattr(running, "has_pool", lambda: False)
    monkeypatch.setattr(running, "shared_pool", lambda: None)
    monkeypatch.setattr(running, "WORTH_STARTING_SECONDS", 4)
    monkeypatch.setattr(Runner, "_seconds_without_pool", 0)


@pytest.fixture
def on_threads(monkeypatch):
    """For each fit, whether one of the line's threads made it."""
    seen = []

    def watched(fit):
        return lambda *args: seen.append(threading.current_thread().name.startswith("foldwise-fit")) or fit(*args)

    for fitter in (catalogue_fitter.CatalogueFitter, own_fitter.OwnFitter):
        monkeypatch.setattr(fitter, "fit", watched(fitter.fit))
    return seen


@pytest.mark.parametrize("model", ["forest", "boosting"])
def test_threads_give_the_numbers_of_one_and_leave_the_warnings_alone(model, on_threads, monkeypatch):
    def estimates():
        return evaluate(WINE, "target", model, methods="bootstrap-oob", metric="log-loss").to_dict()["estimates"]

    filters = list(warnings.filters)
    spread = estimates()
    assert any(on_threads) and warnings.filters == filters
    on_threads.clear()
    monkeypatch.setenv("FOLDWISE_WORKERS", "0")
    assert spread[0]["scores"] == estimates()[0]["scores"] and not any(on_threads)


def test_an_own_model_is_never_fitted_on_two_threads_at_once(on_threads):
    evaluate(WINE, "target", RandomForestClassifier(random_state=0), methods="bootstrap-oob", rounds=60)
    assert on_threads and not any(on_threads)


def test_an_own_scorer_is_never_called_on_the_threads():
    callers = set()

    def accuracy(truth, predicted):
        callers.add(threading.current_thread().name)
        return accuracy_score(truth, predicted)

    evaluate(WINE, "target", "forest", methods="bootstrap-optimism", metric=make_scorer(accuracy))
    assert callers and not [name for name in callers if name.startswith("foldwise-fit")]


def test_an_error_reaches_the_caller_and_the_waiting_tasks_are_dropped():
    begun = []

    def fail(_):
        begun.append(1)
        raise KeyError("lost")

    with pytest.raises(KeyError, match="lost"):
        runner = Runner()
        runner.expect(50, 5)
        list(runner.map(None, [Task(fail, (), 1, 0.1)] * 50, trees.KERNEL))
    assert len(begun) <= 6
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("foldwise-fit")]


@pytest.mark.parametrize("seconds, count", [(0.1, 300), (5, 1)])
def test_long_work_and_a_long_fit_go_to_the_workers(seconds, count, monkeypatch):
    asked = []
    monkeypatch.setattr(running, "shared_pool", lambda: asked.append(1))
    runner = Runner()
    runner.expect(count, seconds * count)
    next(runner.map(None, [Task(repr, (), 1, seconds)] * count, trees.KERNEL))
    assert asked
