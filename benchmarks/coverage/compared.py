"""One sample's readings of the Models page: each model's score, its slices, and two models' difference."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.data.problem import Problem
from core.experiments.compare.comparison import Comparison, FoldsDesign
from core.experiments.compare.leaderboard import leaderboard_of, scorecards_of
from core.experiments.experiment import Candidate, Experiment
from core.inference import repeated, splitting
from core.inference.diagnostics import slices
from core.inference.scorer import Scorer, View
from core.learning.recipe import Recipe
from core.studies.populations import Sample, take_sample

from .cells import Figure, Reading, Readings, ends_of
from .figures import bands_of, card_readings, thresholds_of
from .fitted import first_repeats
from .situations import Situation, halves

# The other designs that a difference is measured under, on the first repeats of the same fits.
_VARIANTS: dict[str, dict[str, Any]] = {
    "compare, difference of slow models": {"repeats": repeated.FEWEST_REPEATS},
    "compare, difference by corrected t": {"repeats": 3, "corrected_t": True},
}
_SLICED_METRICS = ("accuracy", "f1", "roc-auc", "log-loss", "rmse", "mae", "r2")


def on_folds(problem: Problem, recipes: list[Recipe], seed: int) -> Comparison:
    """Set up a comparison as the Models page runs it on the rows outside the test set."""
    design = FoldsDesign(k=min(len(problem) // 5, repeated.FOLDS), repeats=repeated.REPEATS)
    candidates = tuple(map(Candidate, recipes))
    metric = "accuracy" if problem.classes else "rmse"
    return Comparison(Experiment(Dataset.without_table(problem), candidates, design, seed, metric))


def _redesigned(comparison: Comparison, changes: dict[str, Any]) -> Comparison:
    experiment = comparison.experiment
    design = replace(experiment.design, **changes)
    fits = design.k * design.repeats
    runs = {position: first_repeats(experiment.rows, run, fits) for position, run in comparison.runs.items()}
    return replace(comparison, experiment=replace(experiment, design=design), runs=runs)


def differences(where: str, comparison: Comparison, situation: Situation, truths: dict[str, float]) -> Readings:
    """Read the first model's score minus the second's. `truths` holds that difference for each metric."""
    readings = {}
    for name, truth in truths.items():
        board = leaderboard_of(comparison, View(name))
        for pair in board.pairs:
            sign = 1 if pair.first.position == 0 else -1
            low, high = sorted((sign * pair.difference.low, sign * pair.difference.high))
            reading = Reading(truth, (low, high), warned=bool(board.caveats))
            has_winner = board.winner is not None
            if board.scorer.metric.ideal is None and situation.rival:
                reading = replace(reading, lead=has_winner * np.sign(low + high))
            elif board.scorer.metric.ideal is None:
                reading = replace(reading, winner=has_winner)
            readings[Figure(where, name)] = reading
    return readings


def _slices(population: Problem, sample: Sample, scorer: Scorer, comparison: Comparison) -> Readings:
    """Read By column, for a column that sets apart the fifth of the rows with the highest first feature."""
    feature = population.numeric[:, 0]
    is_high = feature > np.nanquantile(feature, 0.8)
    column = pd.Series(np.where(is_high, "a fifth", "the rest"), population.rows).reindex(
        range(population.rows[-1] + 1)
    )
    readings = {}
    for each in slices(scorer, comparison.runs[0], column, comparison.plan):
        truth = sample.truth.take(np.flatnonzero(is_high[sample.truth_units] == (each.label == "a fifth")))
        figure = Figure("compare, by column", f"{scorer.metric.name}, {each.label}")
        readings[figure] = Reading(scorer.metric.score(truth), ends_of(each.estimate), bool(each.estimate.caveat))
    return readings


def compared(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read the Models page. With no rival named, one learner runs on two equally useful sets of features."""
    recipes = [
        situation.recipe(index),
        Recipe(situation.rival, seed=index) if situation.rival else situation.recipe(index),
    ]
    populations = [population, population] if situation.rival else halves(population)
    samples = [take_sample(each, recipe, situation.size, seed, index) for each, recipe in zip(populations, recipes)]
    runs = [on_folds(each.problem, [recipe], each.seed).completed().runs[0] for each, recipe in zip(samples, recipes)]
    first, second = samples
    comparison = replace(on_folds(first.problem, recipes, first.seed), runs=dict(enumerate(runs)))

    card = replace(scorecards_of(comparison, 0.95)[0], metrics=situation.metrics)
    readings = card_readings("compare", card, first.truth)
    if situation.every_metric:
        readings |= bands_of("compare", card, first.truth) | thresholds_of("compare", card, first.truth)
    truths = {}
    for name in situation.metrics:
        scorer = card.scorer.on(name)
        truths[name] = scorer.metric.score(first.truth) - scorer.metric.score(second.truth)
        rivals = readings[Figure("compare", name)].rivals
        rivals["corrected-t"] = ends_of(splitting.corrected_t(scorer, comparison.plan, runs[0]))
        rivals["wald"] = ends_of(splitting.wald(scorer, runs[0]))
        if name in _SLICED_METRICS and population.groups is None and population.numeric_names:
            readings |= _slices(populations[0], first, scorer, comparison)
    readings |= differences("compare, difference", comparison, situation, truths)
    for where, changes in _VARIANTS.items():
        readings |= differences(where, _redesigned(comparison, changes), situation, truths)
    return readings
