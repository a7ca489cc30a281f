"""The forecast, on a stopwatch that the test sets."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.api import ask_comparison, ask_evaluation
from core.experiments import timing
from core.experiments.timing import Forecaster, reading_seconds, timed_forecast
from core.running import fits
from core.running.fits import Cache, Request
from core.running.jobs import Job
from core.running.runner import Runner


@pytest.fixture
def slowness(monkeypatch):
    """Make each model's fits seem to take so many times their guess, on one core."""
    by_model = {}
    fit_and_predict = fits.fit_and_predict

    def on_the_stopwatch(problem, recipe, splits, training_metrics):
        block = fit_and_predict(problem, recipe, splits, training_metrics)
        return replace(block, seconds=by_model.get(recipe.name, 1) * 0.1 * len(splits))

    monkeypatch.setenv("FOLDWISE_WORKERS", "0")
    monkeypatch.setattr(fits, "fit_and_predict", on_the_stopwatch)
    monkeypatch.setattr(Request, "fit_seconds", lambda *_: 0.1)
    return by_model


def forecast_of(asked, cache=None):
    (forecast,) = timed_forecast(asked, Cache() if cache is None else cache, Runner())
    return forecast


def bootstrap(frame, methods="bootstrap-oob"):
    return ask_evaluation(frame, "ill", "logistic", methods=methods, rounds=50)[0]


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    return pd.DataFrame({"dose": random.normal(size=120), "ill": random.choice(["no", "yes"], 120)})


def settled(forecaster):
    forecaster.start(Cache())
    while not forecaster.is_settled:
        threading.Event().wait(0.01)
    return forecaster.forecast


def test_the_forecast_follows_the_stopwatch_and_changes_nothing_that_runs(slowness, frame):
    slowness["logistic"] = 7
    asked, forecaster = bootstrap(frame), Forecaster()
    forecaster.consider(asked, asked.cost())
    assert not forecaster.is_settled
    assert forecaster.forecast.seconds == pytest.approx(5 + reading_seconds(asked))
    assert settled(forecaster) == (50, pytest.approx(35 + reading_seconds(asked)))
    assert asked.cost() == (50, pytest.approx(5))
    forecaster.consider(bootstrap(frame), asked.cost())  # as each drawing of the page does
    assert forecaster.is_settled and forecaster.forecast.seconds > 35
    other = bootstrap(frame.assign(dose=frame.dose**2))
    forecaster.consider(other, other.cost())
    assert not forecaster.is_settled and forecaster.forecast.seconds < 6


def test_each_compared_model_is_timed(slowness, frame):
    slowness.update(logistic=0.5, tree=10, baseline=1.5)
    asked = ask_comparison(frame, "ill", ["logistic", "tree"])[0]
    assert forecast_of(asked).seconds == pytest.approx(4 * asked.cost().seconds)


def test_the_forecast_is_of_the_run_that_the_doubts_leave_and_spares_that_run_their_fits(slowness, frame):
    visits = frame[:30].loc[np.repeat(range(30), 4)].assign(patient=lambda rows: "P" + rows.index.astype(str))
    visits["dose"] += frame.dose.to_numpy() / 1e4
    asked, cache = ask_evaluation(visits, "ill", "tree", methods="loocv")[0], Cache()
    forecast = forecast_of(asked, cache)
    runner = Runner()
    examined = asked.examined(runner, cache)
    assert forecast.fits == examined.cost().fits == 30 < asked.cost().fits
    assert runner.fits_done and not runner.seconds_done


def test_nothing_is_timed_for_a_quick_run_or_once_a_run_needs_the_workers(slowness, frame, monkeypatch):
    monkeypatch.setattr(timing, "_Timing", lambda *_: pytest.fail("timed"))
    quick, slow, forecaster = bootstrap(frame, methods="holdout"), bootstrap(frame), Forecaster()
    forecaster.consider(quick, quick.cost())
    settled(forecaster)
    forecaster.consider(slow, slow.cost())
    ended = threading.Event()
    Job("Another visitor's", lambda _: iter([ended.wait(60)]))
    try:
        settled(forecaster)
    finally:
        ended.set()
    forecaster.give_way()
    monkeypatch.setattr(timing, "jobs_running", lambda: 0)
    settled(forecaster)
