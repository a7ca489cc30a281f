"""One sample's readings where Foldwise fits the model. The truth is the score of that model fitted on the sample."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.data.problem import Problem
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.experiments.tune.design import SearchDesign
from core.experiments.tune.honest import gain_of, winners_scorecard
from core.experiments.tune.search import Search
from core.inference import splitting
from core.inference.guards import SMALL_DATA
from core.inference.methods import METHODS, RECOMMENDED
from core.inference.scorer import View
from core.predictions.outcomes import Outcomes
from core.predictions.run import Block, Run
from core.search.settings import SearchSettings
from core.search.space import default_space
from core.studies.populations import take_sample

from .cells import Figure, Reading, Readings, ends_of
from .figures import card_readings
from .situations import Situation

_OPTIMISM_METRICS = ("accuracy", "roc-auc", "brier", "calibration-slope")


def first_repeats(problem: Problem, run: Run, fits: int) -> Run:
    """Return the run that fewer repeats would have given: with one seed, they are the first of more."""
    sizes = run.sizes[:fits]
    outcomes = run.outcomes(problem).take(slice(sizes.sum()))
    return Run((Block(sizes, run.rows[: sizes.sum()], outcomes.predicted, outcomes.scores),))


def _if_slow(evaluation: Evaluation) -> Evaluation:
    """Return the evaluation as it would be for a model too slow for all its fits."""
    experiment = evaluation.experiment
    is_nested = experiment.design.recommended == "nested-cv"
    design = replace(experiment.design, recommended="corrected-t" if is_nested else "kfold-twice")
    slow = replace(evaluation, experiment=replace(experiment, design=design))
    if is_nested:
        return slow
    assert evaluation.recommended and slow.recommended
    (full,), (short,) = evaluation.plans_of(evaluation.recommended), slow.plans_of(slow.recommended)
    run = first_repeats(experiment.rows, evaluation.runs[full.key], short.count)
    return replace(slow, runs=slow.runs | {short.key: run})


def _headlines(where: str, evaluation: Evaluation, situation: Situation, truth: Outcomes) -> Readings:
    card = assess(evaluation).scorecard
    assert card is not None
    return card_readings(where, replace(card, metrics=situation.metrics), truth)


def evaluated(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read the number to report, what a slow model would get instead, and Harrell's bootstrap."""
    recipe = situation.recipe(index)
    sample = take_sample(population, recipe, situation.size, seed, index)
    rivals = ["corrected-t", "kfold", *["nested-cv"] * (situation.nested and situation.size < SMALL_DATA)]
    methods = [RECOMMENDED, *rivals, *["bootstrap-optimism"] * situation.optimism]
    dataset = Dataset.without_table(sample.problem)
    evaluation = Evaluation.ask(dataset, Candidate(recipe), methods, seed=sample.seed).completed()
    (folds,) = evaluation.plans_of(METHODS["kfold"])
    readings = _headlines("evaluate", evaluation, situation, sample.truth)
    readings |= _headlines("evaluate, slow model", _if_slow(evaluation), situation, sample.truth)
    for name in situation.metrics:
        assessment = assess(evaluation, View(name))
        ours = readings[Figure("evaluate", name)]
        ours.rivals.update({method: ends_of(assessment.estimate_by(METHODS[method])) for method in rivals})
        ours.rivals["wald"] = ends_of(splitting.wald(assessment.scorer, evaluation.runs[folds.key]))
        readings[Figure("evaluate, slow model", name)].rivals.update(ours.rivals)
        if situation.optimism and name in _OPTIMISM_METRICS:
            harrell = assessment.estimate_by(METHODS["bootstrap-optimism"])
            readings[Figure("bootstrap-optimism", name)] = replace(
                ours, ends=ends_of(harrell), warned=bool(harrell.caveat)
            )
    return readings


def tuned(population: Problem, situation: Situation, seed: int, index: int) -> Readings:
    """Read a random search. The truth is that of its winner, refitted on the rows that the search saw."""
    recipe = situation.recipe(index)
    default = take_sample(population, recipe, situation.size, seed, index)
    space = tuple(each for each in default_space(recipe.model, population.task) if each.name not in recipe.params)
    design = SearchDesign(space, SearchSettings(trials=situation.trials))
    dataset = Dataset.without_table(default.problem)
    search = Search.ask(dataset, recipe, design, default.seed, test_share=0).completed()
    winner = take_sample(population, search.recipe_for(search.ranked[0].params), situation.size, seed, index)
    readings = card_readings("tune", replace(winners_scorecard(search), metrics=situation.metrics), winner.truth)
    metric = search.scorer.metric
    gain = metric.score(winner.truth) - metric.score(default.truth)
    return readings | {Figure("tune, gain", metric.name): Reading(gain, ends_of(gain_of(search)))}
