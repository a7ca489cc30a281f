"""One sample's readings where Foldwise fits the model. The truth is the score of that model fitted on the sample."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.data.problem import Problem
from core.experiments.compare.comparison import Comparison, FoldsDesign
from core.experiments.compare.leaderboard import leaderboard_of, scorecards_of
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate, Experiment
from core.experiments.tune.honest import gain_of, winners_scorecard
from core.experiments.tune.search import Search, SearchDesign
from core.inference import splitting
from core.inference.guards import SMALL_DATA
from core.inference.methods import METHODS, RECOMMENDED
from core.inference.recommended import coverage_warnings
from core.inference.scorer import View
from core.learning.recipe import Recipe
from core.search.settings import SearchSettings
from core.search.space import default_space
from core.studies.populations import take_sample

from .cells import Figure, Reading, Readings, ends_of
from .figures import bands_of, card_readings, thresholds_of
from .situations import Situation, halves

_OPTIMISM_METRICS = ("accuracy", "roc-auc", "brier", "calibration-slope")


def evaluated(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read the number to report, what a slow model would get instead, and Harrell's bootstrap."""
    recipe = situation.recipe(index)
    sample = take_sample(population, recipe, situation.size, seed, index)
    methods = [RECOMMENDED, "corrected-t", "kfold", *["bootstrap-optimism"] * situation.optimism]
    dataset = Dataset.without_table(sample.problem)
    evaluation = Evaluation.ask(dataset, Candidate(recipe), methods, seed=sample.seed).completed()
    is_nested = evaluation.experiment.design.recommended == "nested-cv"
    (holdouts,) = evaluation.plans_of(METHODS["corrected-t"])
    (folds,) = evaluation.plans_of(METHODS["kfold"])
    card = assess(evaluation).scorecard
    assert card is not None
    readings = card_readings("evaluate", replace(card, metrics=situation.metrics), sample.truth)
    for name in situation.metrics:
        assessment = assess(evaluation, View(name))
        scorer = assessment.scorer
        ours = readings[Figure("evaluate", name)]
        for method in ["corrected-t", "kfold", *["nested-cv"] * is_nested]:
            ours.rivals[method] = ends_of(assessment.estimate_by(METHODS[method]))
        ours.rivals["wald"] = ends_of(splitting.wald(scorer, evaluation.runs[folds.key]))
        if is_nested and situation.size < SMALL_DATA:
            run = evaluation.runs[holdouts.key]
            slow = replace(splitting.corrected_t(scorer, holdouts, run, guarded=True), method="corrected-t")
            warned = any(notice.code == "coverage" for notice in coverage_warnings(scorer, slow, [run]))
            readings[Figure("evaluate, slow model", name)] = replace(ours, ends=ends_of(slow), warned=warned)
        if situation.optimism and name in _OPTIMISM_METRICS:
            harrell = assessment.estimate_by(METHODS["bootstrap-optimism"])
            readings[Figure("bootstrap-optimism", name)] = replace(
                ours, ends=ends_of(harrell), warned=bool(harrell.caveat)
            )
    return readings


def _on_folds(problem: Problem, recipes: list[Recipe], seed: int) -> Comparison:
    """Set up a comparison as the Models page runs it on the rows outside the test set."""
    design = FoldsDesign(k=min(len(problem) // 5, 10), repeats=3)
    candidates = tuple(map(Candidate, recipes))
    metric = "accuracy" if problem.classes else "rmse"
    return Comparison(Experiment(Dataset.without_table(problem), candidates, design, seed, metric))


def compared(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read the Models page. With no rival named, one learner runs on two equally useful sets of features."""
    recipes = [
        situation.recipe(index),
        Recipe(situation.rival, seed=index) if situation.rival else situation.recipe(index),
    ]
    populations = [population, population] if situation.rival else halves(population)
    samples = [take_sample(each, recipe, situation.size, seed, index) for each, recipe in zip(populations, recipes)]
    runs = [_on_folds(each.problem, [recipe], each.seed).completed().runs[0] for each, recipe in zip(samples, recipes)]
    first = samples[0]
    comparison = replace(_on_folds(first.problem, recipes, first.seed), runs=dict(enumerate(runs)))

    card = replace(scorecards_of(comparison, 0.95)[0], metrics=situation.metrics)
    readings = card_readings("compare", card, first.truth)
    readings |= bands_of("compare", card, first.truth) | thresholds_of("compare", card, first.truth)
    for name in situation.metrics:
        board = leaderboard_of(comparison, View(name))
        scorer = board.scorer
        rivals = readings[Figure("compare", name)].rivals
        rivals["corrected-t"] = ends_of(splitting.corrected_t(scorer, comparison.plan, runs[0]))
        rivals["wald"] = ends_of(splitting.wald(scorer, runs[0]))
        for pair in board.pairs:
            truths = [scorer.metric.score(each.truth) for each in samples]
            readings[Figure("compare, difference", name)] = Reading(
                truths[pair.first.position] - truths[pair.second.position],
                (pair.difference.low, pair.difference.high),
                warned=bool(board.caveats),
                winner=None if situation.rival or scorer.metric.ideal is not None else board.winner is not None,
            )
    return readings


def tuned(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read a random search. The truth is that of its winner, refitted on the rows that the search saw."""
    recipe = situation.recipe(index)
    default = take_sample(population, recipe, situation.size, seed, index)
    space = tuple(each for each in default_space(recipe.model, population.task) if each.name not in recipe.params)
    design = SearchDesign(space, SearchSettings(trials=situation.trials))
    dataset = Dataset.without_table(default.problem)
    search = Search.ask(dataset, recipe, design, default.seed, sealing=False).completed()
    winner = take_sample(population, search.recipe_for(search.ranked[0].params), situation.size, seed, index)
    readings = card_readings("tune", replace(winners_scorecard(search), metrics=situation.metrics), winner.truth)
    metric = search.scorer.metric
    gain = metric.score(winner.truth) - metric.score(default.truth)
    return readings | {Figure("tune, gain", metric.name): Reading(gain, ends_of(gain_of(search)))}
