"""Choosing between models, and looking at one model's errors."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from core.data.problem import Problem, build_problem
from core.data.samples import load_sample
from core.data.spec import Spec
from core.experiments.sealing import seal
from core.inference import curves, diagnostics
from core.learning.recipe import Recipe
from core.resampling.bootstrap import bootstrap
from core.running.fits import Request, run_all
from core.running.runner import Runner

FRAME = load_sample("penguins").frame
PENGUINS = build_problem(FRAME, Spec("species", features=("bill_length_mm", "body_mass_g")))


def standings_of(problem, *recipes):
    return list(Contest(problem, (*recipes, Recipe("baseline"))).run(Runner(workers=False)))[-1].read()


@pytest.fixture(scope="module")
def standings():
    return standings_of(PENGUINS, Recipe("logistic"), Recipe("tree"))


def test_models_share_splits_that_leave_the_test_set_out(standings):
    tested = PENGUINS.rows[seal(PENGUINS, 0).split(0).test]
    assert len(tested) == 69
    assert not set(tested) & set(standings.scorer.problem.rows)
    assert all(np.array_equal(entry.run.rows, standings.entries[0].run.rows) for entry in standings.entries)
    assert standings.entries[-1].name == "Baseline"


def test_a_real_lead_wins_and_a_tuned_leader_is_not_headlined_by_its_score():
    assert standings_of(PENGUINS, Recipe("logistic")).verdict().startswith("**Logistic regression wins.**")
    tuned = standings_of(PENGUINS, Recipe("logistic", {"C": 3.0}, tuned=True)).verdict()
    assert "tuned on these rows" in tuned
    assert "%" not in tuned


def test_two_equally_good_models_seldom_give_a_winner():
    """Each sees one of two exchangeable features, so neither is better."""
    rng, recipe, winners = np.random.default_rng(0), Recipe("logistic"), []
    for _ in range(200):
        y = rng.integers(2, size=125)
        x = rng.normal(size=(125, 2)) + y[:, None]
        contests = [Contest(Problem.from_arrays(x[:, [column]], y, 2), (recipe, recipe)) for column in (0, 1)]
        runs = tuple(run_all(contest.rows, [Request(recipe, contest.plan)])[0] for contest in contests)
        winners.append(replace(contests[0], runs=runs).read().winner is not None)
    assert np.mean(winners) <= 0.07


def test_class_scores_agree_with_the_confusion_matrix_and_scikit_learn(standings):
    problem = standings.scorer.problem
    run = diagnostics.once_each(problem, standings.entries[0].run)
    outcomes, counts, table = (
        run.outcomes(problem),
        diagnostics.confusion(problem, run),
        diagnostics.class_table(problem, run),
    )
    assert counts.sum() == len(problem)
    assert np.array_equal(counts, metrics.confusion_matrix(outcomes.y, outcomes.predicted))
    assert table.Recall[:3].tolist() == approx((counts.diagonal() / counts.sum(axis=1)).tolist())
    assert table.Precision[3] == approx(metrics.precision_score(outcomes.y, outcomes.predicted, average="macro"))
    rest = counts[1:, :]
    assert table.Specificity[0] == approx(rest[:, 1:].sum() / rest.sum())


def test_slices_are_wilson_intervals_of_their_own_rows(standings):
    problem = standings.scorer.problem
    run = diagnostics.once_each(problem, standings.entries[0].run)
    right, sex = (
        run.outcomes(problem).predicted == problem.y,
        FRAME.sex.iloc[problem.rows].fillna("(missing)").to_numpy(),
    )
    parts = diagnostics.slices(standings.scorer, run, FRAME.sex)
    assert [part.label for part in parts] == ["female", "male", "(missing)"]
    for part in parts:
        expected = stats.binomtest(right[sex == part.label].sum(), part.rows).proportion_ci(method="wilson")
        assert (part.estimate.interval.low, part.estimate.interval.high) == approx(tuple(expected))


def test_a_wrong_label_is_among_the_hardest_rows():
    frame = FRAME.copy()
    frame.loc[200, "species"] = "Adelie"
    standings = standings_of(build_problem(frame, Spec("species")), Recipe("logistic"))
    first = diagnostics.hardest_rows(standings.scorer.problem, standings.entries[0].run, frame).iloc[0]
    assert first[["Row", "Wrong", "Mistaken for"]].tolist() == [201, "3 of 3", "Gentoo"]


def test_the_test_set_scores_refits_on_all_other_rows():
    (opening,) = Opening(PENGUINS, (Recipe("logistic"), Recipe("baseline")), 0).run(Runner(workers=False))
    model, baseline = opening.estimates()
    wins, losses = opening.disagreement(0, 1)
    assert (wins - losses) / 69 == approx(model.score - baseline.score)
    assert mcnemar_table(opening)["Exact p"][0] == "< 0.001"
    assert opening.concerns(build_problem(FRAME, Spec("species")))
    assert not opening.concerns(development(PENGUINS, 0))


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
    scorer = standings_of(Problem.from_arrays(x, x.sum(axis=1) + rng.normal(size=250)), Recipe("ridge")).scorer
    curve = curves.learning_curve(scorer, Recipe("ridge"), 0, Runner(workers=False))
    assert (curve.values[0], curve.values[-1]) == (16, 160)
    assert verdict in curves.more_data_verdict(curve)
