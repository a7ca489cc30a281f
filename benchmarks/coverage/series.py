"""Generated series, on which forward chaining is measured. The truth is the score on the rows that come next."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import signal

from core.data.dataset import Dataset
from core.data.problem import Problem
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.inference.methods import RECOMMENDED
from core.resampling.plan import Split
from core.running.unit import fit_and_predict

from .cells import Readings
from .figures import card_readings
from .situations import Situation

_FEATURES = 5
_FUTURE = 10_000
_RUN_IN = 200  # rows that are thrown away, so that the first ones vary as much as the later


@dataclass(frozen=True)
class Series:
    """A series has a linear target. Its features and noise remember the row before, and its weights may wander."""

    memory: float  # the correlation of neighbouring rows
    drift: float = 0.0  # how far each weight wanders over the sample, as a share of its size

    def drawn(self, size: int, has_classes: bool, rng: np.random.Generator) -> Problem:
        """Return `size` rows, followed by a long future in which the weights stay where they have come to."""
        shocks = rng.standard_normal((_RUN_IN + size + _FUTURE, _FEATURES + 1)) * (1 - self.memory**2) ** 0.5
        columns = signal.lfilter([1], [1, -self.memory], shocks, axis=0)[_RUN_IN:]
        features, noise = columns[:, :-1], columns[:, -1]
        steps = rng.standard_normal((size, _FEATURES)) * self.drift / size**0.5
        weights = np.pad(1 + steps.cumsum(axis=0), ((0, _FUTURE), (0, 0)), mode="edge") / _FEATURES**0.5
        y = (features * weights).sum(axis=1) + noise
        problem = Problem.from_arrays(features, y > 0, classes=2) if has_classes else Problem.from_arrays(features, y)
        return replace(problem, time=np.arange(len(y)))


SERIES = {"no memory": Series(0.0), "memory": Series(0.9), "memory and drift": Series(0.9, drift=1.0)}


def forecast(series: Series, situation: Situation, seed: int, index: int) -> Readings:
    """Read the number to report for rows in time order."""
    whole = series.drawn(situation.size, situation.has_classes, np.random.default_rng([seed, index]))
    split = Split(*np.split(np.arange(len(whole)), [situation.size]))
    recipe = situation.recipe(index)
    truth = fit_and_predict(whole, recipe, [split]).outcomes(whole)
    dataset = Dataset.without_table(whole.subset(split.train))
    card = assess(Evaluation.ask(dataset, Candidate(recipe), [RECOMMENDED]).completed()).scorecard
    assert card is not None
    readings = card_readings("evaluate, time order", replace(card, metrics=situation.metrics), truth)
    return {figure: replace(reading, warned=bool(card.caveat)) for figure, reading in readings.items()}
