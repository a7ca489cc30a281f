"""A kernel that cannot be trusted is not used, and the result says so."""

import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.pipeline import make_pipeline

from core import evaluate, tune
from core.learning.shortcuts import boosting, kernels, trees
from tests.support.awkward_tables import table

FRAME = table(0, 2, rows=90).drop(columns="kind")


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setattr("core.running.runner.shared_pool", lambda: None)


def unload(kernel, monkeypatch):
    monkeypatch.setattr(kernel, "module", None)
    monkeypatch.setattr(kernel, "fault", "")


def slow_fits(result):
    return [notice["message"] for notice in result.to_dict()["notices"] if notice["code"] == "slow-fits"]


@pytest.mark.parametrize(
    ("kernel", "model", "params"),
    [
        (trees.KERNEL, "forest", {"n_estimators": 3}),
        (boosting.KERNEL, "boosting", {"max_iter": 3}),
        (boosting.KERNEL, make_pipeline(HistGradientBoostingClassifier(max_iter=3)), None),
    ],
)
def test_a_kernel_that_fails_to_load_costs_no_score_and_is_named_in_a_notice(kernel, model, params, monkeypatch):
    def run():
        return evaluate(FRAME, "y", model, params, ["kfold"], k=3, metric="brier")

    def refuse(name, package):
        raise ModuleNotFoundError("No module named 'llvmlite'")

    assert kernel.load()
    sound = run()
    unload(kernel, monkeypatch)
    monkeypatch.setattr(kernels, "import_module", refuse)
    slow = run()
    assert list(slow.estimates[0].scores) == list(sound.estimates[0].scores)
    assert not slow_fits(sound)
    (message,) = slow_fits(slow)
    assert "No module named 'llvmlite'" in message
    assert not slow_fits(evaluate(FRAME, "y", "logistic", methods=["kfold"]))


@pytest.mark.parametrize(
    ("kernel", "kind", "model", "size"),
    [
        (trees.KERNEL, RandomForestClassifier, "forest", "n_estimators"),
        (boosting.KERNEL, HistGradientBoostingClassifier, "boosting", "max_iter"),
    ],
)
def test_so_is_a_scikit_learn_that_grows_other_trees(kernel, kind, model, size, monkeypatch):
    unload(kernel, monkeypatch)
    fit = kind.fit
    monkeypatch.setattr(kind, "fit", lambda self, X, y: fit(self, X[1:], y[1:]))
    (message,) = slow_fits(tune(FRAME, "y", model, "grid", space={size: [2, 3]}, params={size: 1}, k=3))
    assert "grows other trees" in message
    assert kernel.load() is None


def test_a_kernel_is_not_loaded_for_fits_that_it_would_hand_over(monkeypatch):
    unload(boosting.KERNEL, monkeypatch)
    evaluate(FRAME, "y", "boosting", {"max_iter": 1, "max_features": 0.5}, ["kfold"], k=4)
    assert boosting.KERNEL.module is None
