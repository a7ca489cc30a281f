"""Choosing between models, and looking at one model's errors."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from core import tune
from core.data.dataset import Dataset
from core.data.problem import Problem, build_problem
from core.data.samples import load_sample
from core.data.spec import Spec
from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.experiment import Candidate
from core.experiments.follow_ups.curves import ErrorAnalysis
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.sealing import seal
from core.experiments.tune.tuned import TunedCandidate
from core.inference import curves, diagnostics
from core.inference.scorer import View
from core.learning.recipe import Recipe
from core.reporting.subject import subject_of
from core.resampling.bootstrap import bootstrap
from core.running.fits import Request, run_all
from core.running.runner import Runner

FRAME = load_sample("penguins").frame
PENGUINS = build_problem(FRAME, Spec("species", features=("bill_length_mm", "body_mass_g")))


def asked(problem, *recipes, metric=None):
    return Comparison.ask(Dataset.without_table(problem), [*map(Candidate, recipes)], metric=metric)


def board_of(problem, *recipes, metric=None):
    return leaderboard_of(asked(problem, *recipes, metric=metric).completed())


@pytest.fixture(scope="module")
def board():
    return board_of(PENGUINS, Recipe("logistic"), Recipe("tree"))


def test_models_share_splits_that_leave_the_test_set_out(board):
    tested = PENGUINS.rows[seal(PENGUINS, 0).split.test]
    assert len(tested) == 69
    assert not set(tested) & set(board.scorer.problem.rows)
    assert all(np.array_equal(entry.run.rows, board.entries[0].run.rows) for entry in board.entries)
    assert board.entries[-1].name == "Baseline"


def test_a_real_lead_wins_and_a_tuned_leader_is_not_headlined_by_its_score():
    assert board_of(PENGUINS, Recipe("logistic")).verdict().startswith("**Logistic regression wins.**")
    search = tune(FRAME, "species", features=PENGUINS.features, trials=2, space={"C": [3.0, 5.0]}).search
    tuned = leaderboard_of(Comparison.ask(search.experiment.dataset, [TunedCandidate.of(search)]).completed()).verdict()
    assert "tuned on these rows" in tuned
    assert "%" not in tuned


@pytest.mark.once
def test_two_equally_good_models_seldom_give_a_winner():
    """Each sees one of two exchangeable features, so neither is better."""
    rng, recipe, winners = np.random.default_rng(0), Recipe("logistic"), []
    for _ in range(200):
        y = rng.integers(2, size=125)
        x = rng.normal(size=(125, 2)) + y[:, None]
        first, second = (asked(Problem.from_arrays(x[:, [column]], y, 2), recipe) for column in (0, 1))
        runs = [run_all(each.experiment.rows, [Request(recipe, each.plan)])[0] for each in (first, second)]
        winners.append(leaderboard_of(replace(first, runs=dict(enumerate(runs)))).winner is not None)
    assert np.mean(winners) <= 0.07


def test_class_scores_agree_with_the_confusion_matrix_and_scikit_learn(board):
    problem = board.scorer.problem
    run = board.entries[0].run
    outcomes = run.outcomes(problem)
    counts = diagnostics.confusion(problem, run)
    card = board.scorecards[0]
    by_class = list(card.by_class.values())
    assert counts.sum(axis=1) == approx(np.bincount(problem.y))
    assert counts.trace() / counts.sum() == approx(board.entries[0].estimate.score, abs=5e-4)
    assert counts == approx(metrics.confusion_matrix(outcomes.y, outcomes.predicted) / 5)
    assert [lines["recall"].estimate.score for lines in by_class] == approx(
        (counts.diagonal() / counts.sum(axis=1)).tolist()
    )
    assert card.line("precision").estimate.score == approx(
        metrics.precision_score(outcomes.y, outcomes.predicted, average="macro")
    )
    rest = counts[1:, :]
    assert by_class[0]["specificity"].estimate.score == approx(rest[:, 1:].sum() / rest.sum())


def test_slices_count_each_row_once_however_often_it_was_predicted(board):
    problem, run = board.scorer.problem, board.entries[0].run
    right = run.outcomes(problem).predicted == problem.y[run.rows]
    sex = FRAME.sex.iloc[problem.rows[run.rows]].fillna("(missing)").to_numpy()
    parts = diagnostics.slices(board.scorer, run, FRAME.sex, board.comparison.plan)
    assert [part.estimate.warning for part in parts] == ["", "", "too few"]
    assert [(part.label, 5 * part.rows) for part in parts] == [
        (each, sum(sex == each)) for each in ("female", "male", "(missing)")
    ]
    for part in parts:
        share = right[sex == part.label].mean()
        wilson = stats.binomtest(round(share * part.rows), part.rows).proportion_ci(method="wilson")
        width = part.estimate.interval.high - part.estimate.interval.low
        assert part.estimate.score == approx(share)
        assert 0.95 < width / (wilson.high - wilson.low) < 1.5  # five times the rows would give 0.45


def test_there_is_no_verdict_until_every_model_has_a_score():
    unfinished = list(asked(PENGUINS, Recipe("logistic"), Recipe("tree")).steps(Runner(workers=False), None))[1]
    assert len(leaderboard_of(unfinished).entries) == 2
    assert leaderboard_of(unfinished).verdict().startswith("**No verdict:** the run stopped after 2 of 3")
    assert subject_of(unfinished, View()) is None and not leaderboard_of(unfinished).pairs

    by_precision = board_of(PENGUINS, Recipe("logistic"), metric="precision")
    assert by_precision.verdict().startswith("**No verdict.** Precision is undefined for Baseline")
    failing = board_of(PENGUINS, Recipe("logistic"), Recipe("knn", {"n_neighbors": 270}))
    assert failing.verdict().startswith("**No verdict.** Every fit of Nearest neighbours failed")
    assert by_precision.winner is None and failing.winner is None


def test_a_wrong_label_is_among_the_hardest_rows():
    frame = FRAME.copy()
    frame.loc[200, "species"] = "Adelie"
    board = board_of(build_problem(frame, Spec("species")), Recipe("logistic"))
    first = diagnostics.hardest_rows(board.scorer.problem, board.entries[0].run, frame).iloc[0]
    assert first[["Row", "Wrong", "Mistaken for"]].tolist() == [201, "5 of 5", "Gentoo"]


def test_the_test_set_scores_refits_on_all_other_rows():
    models = asked(PENGUINS, Recipe("logistic"))
    opening = FinalTest.ask(models, models.experiment.candidates).completed()
    model, baseline = opening.estimates()
    pair = opening.pair_table().iloc[0]
    assert pair["Difference"] == f"{100 * (model.score - baseline.score):+.1f} points"
    assert (pair["Holm p"], pair["Test"]) == ("< 0.001", "McNemar")
    assert opening.concerns(Dataset.without_table(build_problem(FRAME, Spec("species"))))
    assert not opening.concerns(Dataset.without_table(models.experiment.rows))


def test_bias_and_variance_add_up_and_tell_a_stump_from_a_deep_tree():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, (300, 1))
    amounts = Problem.from_arrays(x, np.sin(2 * x[:, 0]) + rng.normal(0, 0.3, 300))
    for problem in (amounts, Problem.from_arrays(x, amounts.y > 0, 2)):
        requests = [Request(Recipe("tree", {"max_depth": depth}), bootstrap(problem, 30, 0)) for depth in (1, 30)]
        stump, deep = (curves.decompose(problem, run) for run in run_all(problem, requests))
        assert deep.loss == approx(deep.bias + deep.variance - deep.helpful)
        assert stump.bias > 1.5 * deep.bias
        assert stump.variance / stump.loss < deep.variance / deep.loss


@pytest.mark.parametrize(("features", "verdict"), [(60, "would probably help"), (1, "No clear sign")])
def test_more_data_helps_only_a_model_that_is_short_of_it(features, verdict):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(250, features))
    models = asked(Problem.from_arrays(x, x.sum(axis=1) + rng.normal(size=250)), Recipe("ridge"))
    curve = ErrorAnalysis.ask(models, models.experiment.candidates[0], "rmse").completed().curve
    assert (curve.values[0], curve.values[-1]) == (16, 160)
    assert verdict in curves.more_data_verdict(curve)
