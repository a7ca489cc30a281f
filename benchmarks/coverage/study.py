"""Run one situation, and sum up many."""

from typing import Any

import pandas as pd

from core.running.runner import Runner, Task

from . import compared, fitted, given, scorers, series
from .cells import MOST_FALSE_WINNERS, MOST_WIDTH_RATIO, Cell
from .situations import Situation, twinned

_MEASURES: dict[str, Any] = {
    "evaluate": fitted.evaluated,
    "compare": compared.compared,
    "tune": fitted.tuned,
    "score": given.scored,
    "forecast": series.forecast,
}
_FEWEST_JUDGED = 0.25  # of the samples; a figure that is nearly always undefined has no coverage to speak of


def measure(situation: Situation, seed: int, share: float, runner: Runner) -> list[Cell]:
    """Measure a situation's cells. A real table that is not at hand has none."""
    shared: Any = series.SERIES.get(situation.population) or situation.problem(seed)
    if shared is None:
        return []
    if situation.command == "compare" and not situation.rival:
        shared = twinned(shared, seed)
    if situation.command == "score":
        shared = given.Predicted.of(shared, situation, seed)
    count = max(round(share * situation.samples), 2)
    measures = scorers.MEASURES if situation.scorers else _MEASURES
    tasks = [Task(measures[situation.command], (situation, seed, index), 1, 0.2) for index in range(count)]
    samples = [readings for _, readings in sorted(runner.map(shared, tasks), key=lambda each: each[0])]
    cells = [Cell.of(figure, samples) for figure in dict.fromkeys(figure for each in samples for figure in each)]
    return [cell for cell in cells if len(cell.readings) >= _FEWEST_JUDGED * count]


def summary(cells: pd.DataFrame) -> pd.DataFrame:
    """Return a line for each kind of interval."""
    is_short = cells.coverage < cells.target
    cells = cells.assign(
        interval=cells.interval.str.replace(", threshold .*", ", threshold", regex=True),
        short=is_short,
        short_and_silent=is_short & (cells.silent_misses > 1 - cells.target + 1e-9),
        wide=cells.width_ratio > MOST_WIDTH_RATIO,
        too_many_winners=cells.false_winners > MOST_FALSE_WINNERS,
    )
    return (
        cells.groupby("interval")
        .agg(
            cells=("coverage", "size"),
            mean=("coverage", "mean"),
            lowest=("coverage", "min"),
            short=("short", "sum"),
            short_and_silent=("short_and_silent", "sum"),
            width_ratio=("width_ratio", "median"),
            wide=("wide", "sum"),
            most_false_winners=("false_winners", "max"),
            too_many_winners=("too_many_winners", "sum"),
            power=("power", "mean"),
        )
        .round(3)
    )
