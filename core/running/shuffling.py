"""Fit once, and score the held-out rows again and again, each time with one column shuffled."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

import numpy as np
import pandas as pd

from ..data.problem import Problem
from ..learning.own import OwnRecipe
from ..learning.preprocessing import feature_frame, widened
from ..learning.recipe import Recipe
from ..notices import first_line
from ..predictions.metrics import METRICS
from ..predictions.outcomes import Outcomes
from ..resampling.plan import Split
from .fit import Fit
from .own_unit import Inputs, as_its_author_runs_it, predict_own
from .tasks import Failed
from .unit import predict_with

SHUFFLES = 5


def _fitted(problem: Problem, recipe: Recipe, split: Split) -> tuple[pd.DataFrame, Callable[[pd.DataFrame], Fit]]:
    """Fit on a split, and return its held-out rows as the model takes them, with a function that predicts them."""
    pipeline = recipe.pipeline(problem, split.train)
    if isinstance(recipe, OwnRecipe):
        inputs = Inputs(problem, recipe)
        target = inputs.target(split.train)
        pipeline.fit(inputs.features(split.train), target)
        return inputs.features(split.test), lambda rows: predict_own(problem, recipe, pipeline, target, rows, len(rows))
    features = feature_frame(problem)
    pipeline.fit(features.iloc[split.train], widened(problem.y[split.train]))
    return features.iloc[split.test], partial(predict_with, problem, recipe, pipeline)


def _losses(
    problem: Problem, recipe: Recipe, split: Split, columns: Sequence[str], metrics: Sequence[str], seed: Sequence[int]
) -> np.ndarray:
    held_out, predict = _fitted(problem, recipe, split)
    count = len(held_out)

    def merits(rows: pd.DataFrame) -> np.ndarray:
        """Score stacked copies of the held-out rows, as metrics × copies, with higher always better."""
        fit = predict(rows)
        copies = len(rows) // count
        outcomes = Outcomes.of(problem, np.tile(split.test, copies), fit.predicted, fit.scores, fit.margins)
        return np.array(
            [METRICS[name].sign * METRICS[name].by_split(outcomes, np.full(copies, count)) for name in metrics]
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
    recipe.check(problem)
    own = as_its_author_runs_it(recipe) if isinstance(recipe, OwnRecipe) else nullcontext()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), own:
            return _losses(problem, recipe, split, columns, metrics, seed)
    except Exception as error:
        return Failed(first_line(error))
