"""The time beside a Run button, and the line about the compiler."""

import threading

import pytest
from tab import Tab

from core.experiments import timing
from core.experiments.timing import Forecast
from core.learning.shortcuts.compiler_turns import COMPILING
from core.running import runner
from core.running.jobs import Job
from core.workspace.actions import Choose
from core.workspace.table_actions import UseSample
from pages.parts import running


@pytest.mark.once
def test_a_page_is_drawn_without_timing_a_fit_and_shows_the_timed_forecast_once_there_is_one(desk, monkeypatch):
    timed = []
    monkeypatch.setattr(timing, "_WORTH_TIMING", 0)
    monkeypatch.setattr(timing, "jobs_running", lambda: 0)
    monkeypatch.setattr(timing, "timed_forecast", lambda *_: timed.append(True) or iter([Forecast(7, 600.0)]))
    desk.act(UseSample("moons"))
    desk.act(Choose(("methods",), ("kfold",)))
    tab = Tab(desk)
    tab.visit("compare")
    assert " fits · about 1 s" in tab.text and not timed
    while not desk.time_fits("comparison"):
        threading.Event().wait(0.01)
    tab.run()
    assert "7 fits · about 10 min" in tab.text and "This will take about 10 min" in tab.text


def test_the_progress_bar_names_the_compiler_for_a_job_that_waits_for_it(monkeypatch):
    monkeypatch.setattr(runner, "is_compiling", lambda: True)
    job = Job("Comparing", lambda _: iter(()))
    assert COMPILING not in running._status(job)
    job.runner.wants_kernel = True
    assert COMPILING in running._status(job)
