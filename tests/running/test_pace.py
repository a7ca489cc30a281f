"""The time left, on a clock that the test moves."""

from types import SimpleNamespace

import pytest

from core.running import pace
from core.running.runner import Runner


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def work(runner, clock, tasks, guessed, taken):
    for _ in range(tasks):
        clock.now += taken
        runner.count(1, guessed)


@pytest.mark.parametrize("slowness", [0.1, 1, 13])
def test_a_wrong_guess_and_a_slow_start_are_forgotten(clock, slowness):
    runner = Runner()
    assert runner.pace.seconds_for(100) is None
    work(runner, clock, 1, 1, 3 * slowness)
    work(runner, clock, 9, 1, slowness)
    assert runner.pace.seconds_for(90) == pytest.approx(90 * slowness)


def test_two_long_fits_that_end_together_count_as_two(clock):
    runner = Runner()
    work(runner, clock, 1, 1, 10)
    work(runner, clock, 1, 1, 0.01)
    assert runner.pace.seconds_for(10) == pytest.approx(50, rel=0.01)
    clock.now += 4
    assert runner.pace.seconds_for(10) == pytest.approx(46, rel=0.01)


def test_cached_work_does_not_count_as_speed(clock):
    runner = Runner()
    runner.expect(100, 100)
    runner.spare(80, 80)
    work(runner, clock, 2, 1, 2)
    assert runner.pace.seconds_for(runner.seconds_expected - runner.seconds_done) == pytest.approx(36)


def test_a_pace_is_steady_once_the_workers_have_run_for_as_long_as_they_took_to_start(clock):
    measured = pace.Pace()
    steady = []
    for second in range(1, 10):
        clock.now = second
        measured.note(clock.now, is_warm=clock.now >= 4)
        steady += [clock.now] * measured.is_steady
    assert steady == [8, 9]
