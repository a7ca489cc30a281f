"""Small seeded cells of the coverage benchmark, and the warnings for where no interval holds."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.coverage.cells import Cell, Figure, Reading
from benchmarks.coverage.situations import Situation
from benchmarks.coverage.study import measure
from core.data.dataset import Dataset
from core.data.problem import Problem
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.inference.scorer import View
from core.learning.recipe import Recipe
from core.predictions.metrics import metrics_for
from core.running.runner import Runner
from core.studies.populations import Synthetic


def cells_of(*situation, **more):
    return {cell.figure: cell for cell in measure(Situation(*situation, **more), 11, 1.0, Runner(workers=False))}


def compared(problem, model):
    return Evaluation.ask(Dataset.without_table(problem), Candidate(Recipe(model)), ["recommended"]).completed()


def first_rows(generator, count):
    return generator.population(100).subset(np.arange(count))


@pytest.mark.once
def test_the_recommended_interval_holds_on_small_data_and_so_does_the_one_for_slow_models():
    cells = cells_of("evaluate", "linear", 50, "ridge", 250)
    assert {figure.interval for figure in cells} == {"evaluate", "evaluate, slow model"}
    for cell in cells.values():
        assert len(cell.readings) == 250 and cell.coverage >= 0.9
        nested = np.array([each.rivals["nested-cv"] for each in cell.readings])
        assert 0.8 < np.diff(cell.ends).mean() / np.diff(nested).mean() < 1.25


def test_a_cell_counts_misses_warnings_winners_and_the_narrowest_interval_that_covers():
    rivals = {"narrow and wrong": (2, 2.1), "narrower": (-0.5, 0.5)}
    hit, miss = Reading(0, (-1, 1), rivals=rivals, winner=False), Reading(0, (1, 3), rivals=rivals, winner=True)
    cell = Cell(Figure("score", "f1"), [hit] * 8 + [miss, replace(miss, warned=True)])
    assert (cell.coverage, cell.silent_misses, cell.false_winners) == pytest.approx((0.8, 0.1, 0.2))
    assert cell.narrowest() == ("narrower", 2)


@pytest.mark.once
def test_the_recommended_interval_holds_on_pure_noise_where_the_corrected_t_alone_does_not():
    """With nothing to learn, every model's true accuracy is one half."""
    covers = []
    for seed in range(300):
        random = np.random.default_rng(seed)
        dataset = Dataset.without_table(
            Problem.from_arrays(random.normal(size=(500, 5)), random.integers(2, size=500), 2)
        )
        asked = Evaluation.ask(dataset, Candidate(Recipe("logistic")), ["recommended", "corrected-t"], seed=seed)
        assessment = assess(asked.completed())
        assert assessment.recommended.interval.high - assessment.recommended.interval.low < 0.3
        covers.append([assessment.recommended.covers(0.5), assessment.estimates[0].covers(0.5)])
    recommended, plain = np.mean(covers, axis=0)
    assert plain < 0.92 <= recommended  # the benchmark's target for accuracy


def test_power_counts_only_wins_of_the_truly_better_model():
    readings = [Reading(-0.1, (-1, 1), lead=lead) for lead in (-1, -1, 0, 1)]
    assert Cell(Figure("compare, difference", "f1"), readings).power == 0.5


def test_a_blow_up_of_the_inner_fits_is_not_extrapolated_to_a_perfect_score():
    # 29 features and 30 inner training rows: least squares is at its wildest.
    evaluation = compared(first_rows(Synthetic("regression", 29), 50), "linear")
    rmse, r2 = (assess(evaluation, View(metric)).recommended for metric in ("rmse", "r2"))
    assert rmse.score > 0.6**0.5 and r2.score < 0.4  # no model can beat the noise
    assert [notice.code for notice in assess(evaluation).notices if notice.code == "unstable-fit"]


@pytest.mark.parametrize("rows", [12, 60, 600])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_perfect_model_still_gets_an_interval_of_some_width_inside_the_range(task, rows):
    x = np.arange(rows) % 2
    problem = Problem.from_arrays(x[:, None] * 1.0, x, 2 * (task == "classification"))
    evaluation = compared(problem, "logistic" if problem.classes else "linear")
    for name in set(metrics_for(task)) - {"calibration-slope"}:  # separated classes have no slope
        assessment = assess(evaluation, View(name))
        metric, best = assessment.metric, assessment.recommended
        assert metric.low <= best.interval.low <= best.score <= best.interval.high <= metric.high, name
        assert best.interval.high - best.interval.low > 1e-6, name


@pytest.mark.parametrize(
    ("generator", "rows", "metric", "warning"),
    [
        (Synthetic(), 20, "accuracy", "With 20 rows"),
        (Synthetic(group_rows=5), 100, "accuracy", "With 20 groups"),
        (Synthetic(positive_share=0.03), 100, "f1", "depends on the class"),
        (Synthetic(positive_share=0.03), 100, "accuracy", None),
        (Synthetic(positive_share=0.1), 100, "precision", "predicted for under 10"),
        (Synthetic(noise=0.15), 100, "brier", "predicted wrongly"),
        (Synthetic(), 100, "brier", None),
        (Synthetic("regression", tail_df=3), 600, "rmse", "heavy tails"),
        (Synthetic("regression", tail_df=3), 600, "mae", None),
        (Synthetic("regression"), 600, "rmse", None),
    ],
)
def test_the_user_is_warned_where_no_interval_holds_and_only_there(generator, rows, metric, warning):
    evaluation = compared(first_rows(generator, rows), "ridge" if generator.task == "regression" else "logistic")
    messages = [notice.message for notice in assess(evaluation, View(metric)).notices if notice.code == "coverage"]
    assert [warning in message for message in messages] == [True] * bool(warning)
