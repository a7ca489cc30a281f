"""Made-up tables with one fault of a known strength. At strength 0 the check still fires, but nothing is wrong."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

ROWS = 300
Random = np.random.Generator


def _table(features: np.ndarray, hidden: np.ndarray) -> pd.DataFrame:
    """The class depends on the first feature, and on something that no column shows."""
    frame = pd.DataFrame(features.round(3)).add_prefix("x")
    return frame.assign(y=np.where(0.7 * features[:, 0] + hidden > 0, "yes", "no"))


def _independent(random: Random, rows: int = ROWS) -> pd.DataFrame:
    return _table(random.normal(size=(rows, 4)), random.normal(size=rows))


def _patients(random: Random, shared: float) -> pd.DataFrame:
    patient = np.repeat(np.arange(ROWS // 6), 6)
    values = shared**0.5 * random.normal(size=(ROWS, 5))[patient] + (1 - shared) ** 0.5 * random.normal(size=(ROWS, 5))
    return _table(values[:, :4], values[:, 4]).assign(patient=[f"P{number}" for number in patient])


def _unnamed(random: Random, shared: float) -> pd.DataFrame:
    return _patients(random, shared).rename(columns={"patient": "donor"})


def _copies(random: Random, share: float) -> pd.DataFrame:
    frame = _independent(random, round(ROWS * (1 - share)))
    return pd.concat([frame, frame.sample(ROWS - len(frame), replace=True, random_state=random)], ignore_index=True)


def _drift(random: Random, shared: float) -> pd.DataFrame:
    walks = random.normal(size=(ROWS, 5)).cumsum(axis=0)
    walks = (walks - walks.mean(axis=0)) / walks.std(axis=0)
    values = shared**0.5 * walks + (1 - shared) ** 0.5 * random.normal(size=(ROWS, 5))
    frame = _table(values[:, :4], values[:, 4]).assign(y=0.7 * values[:, 0] + values[:, 4])
    return frame.assign(day=pd.date_range("2021-01-01", periods=ROWS))


def _leak(random: Random, right: float) -> pd.DataFrame:
    frame = _independent(random)
    return frame.assign(refund=np.where((frame.y == "yes") == (random.random(ROWS) < right), "paid", "unpaid"))


def _follow_up(random: Random, shortest: float) -> pd.DataFrame:
    """Follow-up ends with the event, or else between `shortest` of the study's length and all of it."""
    event, censored = random.exponential(1.0, ROWS), random.uniform(shortest, 1, ROWS)
    days = (1000 * np.minimum(event, censored)).round()
    return _independent(random).assign(followup_days=days, y=(event < censored).astype(int))


class Fault(NamedTuple):
    code: str
    strength: str  # what the number means
    strengths: tuple[float, ...]
    make: Callable[[Random, float], pd.DataFrame]


FAULTS = {
    "Six visits a `patient`": Fault("possible-group", "of the variance shared", (0, 0.3, 0.6, 0.9, 0.99), _patients),
    "The same, called `donor`": Fault("possible-group", "of the variance shared", (0, 0.6, 0.9, 0.99), _unnamed),
    "Copies": Fault("duplicates", "of the rows", (0.02, 0.1, 0.3, 0.67), _copies),
    "Random walks": Fault("possible-time", "of the variance drifts", (0, 0.3, 0.6, 0.9, 1), _drift),
    "A restated class": Fault("leak", "of the rows agree", (0.9, 0.95, 0.98, 1), _leak),
    "Follow-up time": Fault("follow-up", "of the study as the least follow-up", (0, 0.3, 0.7), _follow_up),
}
