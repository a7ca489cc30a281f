"""Fit once, and score the held-out rows again and again, each time with one column shuffled."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..notices import first_line
from ..predictions.metrics import metric_named
from ..predictions.outcomes import Outcomes
from ..resampling.plan import Split
from .fit import Fitter
from .tasks import Failed
from .unit import fitter_for

SHUFFLES = 5


def _losses(
    fitter: Fitter, split: Split, columns: Sequence[str], metrics: Sequence[str], seed: Sequence[int]
) -> np.ndarray:
    problem = fitter.problem
    pipeline = fitter.recipe.pipeline(problem, split.train)
    target = fitter.target(split.train)
    pipeline = fitter.recipe.fitted(problem, pipeline, fitter.features(split.train), target, split.train)
    held_out = fitter.features(split.test)
    count = len(held_out)

    def merits(rows: pd.DataFrame) -> np.ndarray:
        """Score stacked copies of the held-out rows, as metrics × copies, with higher always better."""
        fit = fitter.predict(pipeline, target, rows, len(rows))
        copies = len(rows) // count
        outcomes = Outcomes.of(problem, np.tile(split.test, copies), fit.predicted, fit.scores, fit.margins)
        return np.array(
            [each.sign * each.by_split(outcomes, np.full(copies, count)) for each in map(metric_named, metrics)]
        )

    untouched = merits(held_out)
    copies = held_out.iloc[np.tile(np.arange(count), SHUFFLES)].reset_index(drop=True)
    random = np.random.default_rng(seed)
    losses = []
    for name in columns:
        order = np.concatenate([random.permutation(count) for _ in range(SHUFFLES)])
        shuffled = copies.copy()
        shuffled[name] = held_out[name].iloc[order].reset_index(drop=True)
        losses.append(untouched - merits(shuffled))
    return np.stack(losses, axis=1)


def losses_from_shuffling(
    problem: Problem, recipe: Recipe, split: Split, columns: Sequence[str], metrics: Sequence[str], seed: Sequence[int]
) -> np.ndarray | Failed:
    """Return how much shuffling worsens the score, as metrics × columns × shuffles. A failure comes back as data."""
    fitter = fitter_for(problem, recipe)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), fitter.surroundings():
            return _losses(fitter, split, columns, metrics, seed)
    except Exception as error:
        return Failed(first_line(error))
