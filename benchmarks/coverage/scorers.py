"""One sample's readings on scikit-learn scorers, which Foldwise knows only by calling them."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import make_scorer

from core.data.dataset import Dataset
from core.data.problem import Problem
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.experiments.tune.design import SearchDesign
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.search import Search
from core.inference.methods import RECOMMENDED
from core.predictions.metrics import metric_named, name_for
from core.search.settings import SearchSettings
from core.search.space import default_space
from core.studies.populations import take_sample

from .cells import Figure, Reading, Readings, ends_of
from .compared import differences, on_folds
from .situations import Situation, halves


# These give what scikit-learn's functions do, without the checks of input that would take most of the study's time.
def _f2(y: np.ndarray, predicted: np.ndarray, sample_weight: np.ndarray | None = None) -> float:
    hits, actual, called = np.average([y * predicted, y, predicted], axis=1, weights=sample_weight)
    return 5 * hits / (4 * actual + called)


def _cost(y: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(5.0 * (predicted < y) + (predicted > y)))


def _top_2(y: np.ndarray, chances: np.ndarray) -> float:
    return np.mean((chances > chances[np.arange(len(y)), y, None]).sum(axis=1) < 2)


def _pinball(y: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(np.maximum(0.9 * (y - predicted), 0.1 * (predicted - y))))


SCORERS: dict[str, Any] = {
    "F2": make_scorer(_f2),
    "cost": make_scorer(_cost, greater_is_better=False),
    "pinball loss": make_scorer(_pinball, greater_is_better=False),
    "median error": make_scorer(lambda y, predicted: np.median(np.abs(y - predicted)), greater_is_better=False),
    "top-2 accuracy": make_scorer(_top_2, response_method="predict_proba"),
}


def _on(result: Any, name: str) -> Any:
    """Return the result as if it had been run for this scorer."""
    experiment = result.experiment
    return replace(result, experiment=replace(experiment, metric=name_for(SCORERS[name], experiment.rows)))


def evaluated(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read the number to report."""
    recipe = situation.recipe(index)
    sample = take_sample(population, recipe, situation.size, seed, index)
    dataset = Dataset.without_table(sample.problem)
    evaluation = Evaluation.ask(dataset, Candidate(recipe), [RECOMMENDED], seed=sample.seed).completed()
    readings = {}
    for name in situation.scorers:
        assessment = assess(_on(evaluation, name))
        warned = any(notice.code == "coverage" for notice in assessment.own_notices)
        truth = assessment.metric.score(sample.truth)
        readings[Figure("evaluate, scorer", name)] = Reading(truth, ends_of(assessment.recommended), warned)
    return readings


def compared(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read one learner on two equally useful sets of features."""
    recipe = situation.recipe(index)
    samples = [take_sample(each, recipe, situation.size, seed, index) for each in halves(population)]
    runs = [on_folds(each.problem, [recipe], each.seed).completed().runs[0] for each in samples]
    both = replace(on_folds(samples[0].problem, [recipe] * 2, samples[0].seed), runs=dict(enumerate(runs)))
    readings = {}
    for name in situation.scorers:
        comparison = _on(both, name)
        board = leaderboard_of(comparison)
        first, second = (board.scorer.metric.score(each.truth) for each in samples)
        entry = next(entry for entry in board.entries if entry.position == 0)
        readings[Figure("compare, scorer", name)] = Reading(first, ends_of(entry.estimate), bool(board.caveats))
        for reading in differences("", comparison, situation, {board.scorer.metric.name: first - second}).values():
            readings[Figure("compare, difference by scorer", name)] = reading
    return readings


def tuned(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read a random search that the scorer steers."""
    (name,) = situation.scorers
    recipe = situation.recipe(index)
    default = take_sample(population, recipe, situation.size, seed, index)
    design = SearchDesign(default_space(recipe.model, population.task), SearchSettings(trials=situation.trials))
    metric = name_for(SCORERS[name], default.problem)
    dataset = Dataset.without_table(default.problem)
    search = Search.ask(dataset, recipe, design, default.seed, metric, test_share=0).completed()
    winner = take_sample(population, search.recipe_for(search.ranked[0].params), situation.size, seed, index)
    truth = metric_named(metric).score(winner.truth)
    return {Figure("tune, scorer", name): Reading(truth, ends_of(honest_estimates(search)[0]))}


MEASURES: dict[str, Any] = {"evaluate": evaluated, "compare": compared, "tune": tuned}
