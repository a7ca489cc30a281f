"""One sample's readings where the predictions already exist: `score`, a second table, and the sealed test set."""

from dataclasses import dataclass, replace

import numpy as np

from core.data.problem import Problem
from core.experiments.score.scoring import scorecard_of
from core.inference import splitting
from core.inference.caveats import caveats_about
from core.inference.fixed import gaps_between
from core.inference.scorer import Scorer
from core.predictions.columns import Column
from core.predictions.forms import AMOUNTS, CHANCES, Form
from core.predictions.metrics import choose_metric
from core.predictions.outcomes import Outcomes
from core.predictions.run import Block, Run
from core.resampling.plan import Split
from core.running.unit import fit_and_predict
from core.studies.populations import draw

from .cells import Figure, Reading, Readings, ends_of
from .figures import bands_of, card_readings, thresholds_of
from .situations import Situation, halves, partner_rows, twinned

_LEARNED_FROM = 300


@dataclass(frozen=True, eq=False)
class Predicted:
    """A population with two columns of predictions that are exactly equally good."""

    population: Problem
    columns: tuple[Outcomes, Outcomes]
    shipping_key: str

    @classmethod
    def of(cls, population: Problem, situation: Situation, seed: int) -> "Predicted":
        """Make one fit predict from each row's own features, and from its partner's."""
        first, second = halves(twinned(population, seed))
        learned = draw(first, _LEARNED_FROM, np.random.default_rng(seed)).train
        rest = np.setdiff1d(np.arange(len(first)), np.r_[learned, partner_rows(population, seed)[learned]])
        columns = []
        for half in (first, second):
            arrays = {
                name: np.r_[getattr(first, name)[learned], getattr(half, name)[rest]] for name in ("numeric", "codes")
            }
            both = replace(first.subset(np.r_[learned, rest]), **arrays)
            split = Split(*np.split(np.arange(len(both)), [len(learned)]))
            columns.append(fit_and_predict(both, situation.recipe(seed), [split]).outcomes(both))
        return cls(first.subset(rest), (columns[0], columns[1]), f"{situation.name} {seed}")


def scored(predicted: Predicted, situation: Situation, seed: int, index: int) -> Readings:
    """Read the intervals of predictions that were made elsewhere.

    The truth is the score on the whole population, from which the sample is drawn with replacement.
    """
    population = predicted.population
    units = np.random.default_rng([seed, index]).integers(population.unit_count, size=situation.size)
    rows_in_a_unit = len(population) // population.unit_count
    rows = (units[:, None] * rows_in_a_unit + np.arange(rows_in_a_unit)).ravel()
    groups = None if population.groups is None else np.arange(len(rows)) // rows_in_a_unit
    problem = replace(population.subset(rows), groups=groups)
    parts = [column.take(rows) for column in predicted.columns]
    runs = [Run((Block(np.array([len(rows)]), np.arange(len(rows)), each.predicted, each.scores),)) for each in parts]

    truth = predicted.columns[0]
    scorer = Scorer(problem, choose_metric(None, problem.task, len(problem.classes)))
    card = scorecard_of(scorer, Column("first", Form(CHANCES if problem.classes else AMOUNTS), runs[0]), seed=0)
    card = replace(card, metrics=situation.metrics)
    readings = (
        card_readings("score", card, truth) | bands_of("score", card, truth) | thresholds_of("score", card, truth)
    )
    for name in situation.metrics:
        on_metric = scorer.on(name)
        ours = readings[Figure("score", name)]
        ours.rivals["holdout"] = ends_of(splitting.holdout(on_metric, runs[0]))
        gap = gaps_between(on_metric, runs)[0, 1]
        difference = ours.truth - on_metric.metric.score(predicted.columns[1])
        winner = bool(gap.p < 0.05) if on_metric.metric.ideal is None else None
        warned = any(caveats_about(on_metric, run) for run in runs)
        readings[Figure("score, difference", name)] = Reading(difference, (gap.low, gap.high), warned, winner=winner)
    return readings
