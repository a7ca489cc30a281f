"""The number to report: repeated 10-fold, with a variance that the repeats measure."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.datasets import make_classification, make_regression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.coverage.situations import Situation
from benchmarks.coverage.study import measure
from core import compare, evaluate
from core.data.problem import Problem
from core.experiments.evaluate.defaults import recommended_method
from core.experiments.headlines import origin
from core.inference import repeated
from core.inference.repeated import Variances
from core.inference.scorer import Scorer
from core.learning.recipe import Recipe
from core.predictions.metrics import METRICS
from core.predictions.run import Block, Run
from core.resampling.folds import kfold
from core.running.fits import Request, run_all
from core.running.runner import Runner
from core.studies.populations import Synthetic


def rows_of(count, classes=0, columns=1):
    return Problem.from_arrays(np.zeros((count, columns)), np.arange(count) % (classes or count), classes)


def laid_out(plan):
    """Return the row and the split of every prediction that a plan asks for."""
    tests = [test for _, test in plan]
    return np.concatenate(tests), np.repeat(np.arange(plan.count), [len(test) for test in tests])


def test_the_variances_are_those_of_the_manual_worked_out_in_loops():
    n, k, repeats = 23, 4, 3
    plan = kfold(rows_of(n), k, seed=1, repeats=repeats)
    rows, splits = laid_out(plan)
    loss = np.random.default_rng(0).lognormal(size=(repeats, n)) ** 2
    found = Variances.of(loss[splits // k, rows], rows, splits, plan)

    change = loss - loss.mean(axis=0)
    by_fold = [sum(change[index // k, row] for row in test) for index, (_, test) in enumerate(plan)]
    assert found.rows == approx(loss.var() / (n - 1))
    assert found.instability == approx(loss.var(axis=0, ddof=1).mean() / n)
    assert found.shuffles == approx(sum(each**2 for each in by_fold) / (repeats - 1) / n**2)
    assert found.df == approx(2 * n / (stats.kurtosis(loss.mean(axis=0), fisher=False) - 1))


def test_the_interplay_is_found_where_it_doubles_the_variance():
    """Predicting noise by its training mean, against predicting 0: the rows' differences pair up exactly."""
    n, naive, ours = 200, [], []
    plan = kfold(rows_of(n), 10, seed=0, repeats=5)
    rows, splits = laid_out(plan)
    for y in np.random.default_rng(0).normal(size=(400, n)):
        learned = (y.sum() - np.bincount(splits, y[rows])) / (0.9 * n)
        differences = -2 * y[rows] * learned[splits]  # the part of the squared errors' difference with mean 0
        found = Variances.of(differences, rows, splits, plan)
        naive.append(found.rows)
        ours.append(found.of_difference)
    truth = 8 / n**2  # the mean is about −2 (χ² − 1) / n, with one degree of freedom
    assert np.mean(naive) / truth == approx(0.55, abs=0.1)
    assert np.mean(ours) / truth == approx(1, abs=0.15)


def test_losses_that_no_shuffle_changes_give_the_textbook_standard_error():
    plan = kfold(rows_of(50), 10, seed=0, repeats=5)
    rows, splits = laid_out(plan)
    loss = np.random.default_rng(0).normal(size=50)
    found = Variances.of(loss[rows], rows, splits, plan)
    assert found.of_score**0.5 == approx(stats.sem(loss)) == found.of_difference**0.5


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(2, 5), st.sampled_from([1e-60, 1.0, 1e60]))
def test_copies_of_a_row_within_its_group_add_no_evidence_in_any_unit(seed, copies, unit):
    plan = kfold(rows_of(20), 5, seed, repeats=2)
    rows, splits = laid_out(plan)
    loss = np.random.default_rng(seed).exponential(size=len(rows))
    once = Variances.of(loss, rows, splits, plan)
    often = Variances.of(unit * loss.repeat(copies), rows.repeat(copies), splits.repeat(copies), plan)
    assert (often.of_score / unit**2, often.df) == approx((once.of_score, once.df))
    assert once.of_score >= once.of_difference >= once.rows


def test_the_headline_is_scikit_learns_repeated_ten_fold_and_costs_no_fit_of_its_own():
    X, y = make_classification(600, 6, random_state=0)
    result = evaluate(X, y, seed=3)
    best = result.recommended
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    theirs = cross_val_score(model, X, y, cv=RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=3))
    by_name = {estimate.method: estimate for estimate in result.estimates}
    assert best.score == approx(theirs.mean()) == by_name["repeated-kfold"].score
    assert best.scores[:10] == approx(by_name["kfold"].scores)
    assert best.plans[0].key == by_name["repeated-kfold"].plans[0].key
    assert origin(best) == "repeated 10-fold"
    assert evaluate(X, y, seed=3, k=3, methods=["recommended"]).recommended.interval == best.interval


@pytest.mark.parametrize(("make", "metric"), [(make_classification, "f1"), (make_regression, "rmse")])
def test_models_uses_the_estimator_of_the_headline(make, metric):
    X, y = make(200, 5, random_state=0)
    board = compare(X, y, ["knn"], metric=metric, accept=["leak"])
    rows = board.scorer.problem.rows
    ours = next(entry.estimate for entry in board.entries if not entry.is_baseline)
    best = evaluate(X[rows], y[rows], "knn", methods=["recommended"], metric=metric, accept=["leak"]).recommended
    assert ours.figures() == approx(best.figures())


def test_another_seed_moves_the_headline_by_under_an_eighth_of_its_half_width():
    problem = Synthetic().population(100).subset(np.arange(600))
    found = []
    for seed in range(12):
        plan = kfold(problem, repeated.FOLDS, seed, repeated.REPEATS)
        (run,) = run_all(problem, [Request(Recipe("logistic"), plan)])
        found.append(repeated.repeated_cv(Scorer(problem, METRICS["accuracy"]), plan, run))
    half_width = np.mean([each.interval.high - each.interval.low for each in found]) / 2
    assert 0 < np.std([each.score for each in found], ddof=1) < half_width / 8


def predicting(problem, plan, predicted, failed=()):
    rows, splits = laid_out(plan)
    kept = ~np.isin(splits, failed)
    sizes = np.bincount(splits[kept], minlength=plan.count)
    return Run((Block(sizes, rows[kept], predicted[rows[kept]], None),))


def test_two_models_are_compared_on_the_folds_that_both_could_fit():
    problem = rows_of(100)
    plan = kfold(problem, 10, seed=0, repeats=5)
    noise = np.random.default_rng(0).normal(size=(2, 100))
    whole, other = (predicting(problem, plan, problem.y + each) for each in noise)
    holed = predicting(problem, plan, problem.y + noise[1], failed=[3, 17])
    nearly_empty = predicting(problem, plan, problem.y + noise[1], failed=range(1, 50))
    errors = repeated.PairedErrors(Scorer(problem, METRICS["mae"]), plan, [whole, other, holed, nearly_empty])
    expected = stats.sem(np.abs(noise[0]) - np.abs(noise[1]))
    assert errors.between(whole, other)[0] == approx(expected)
    assert errors.between(whole, holed)[0] == approx(expected, rel=0.05) == errors.between(holed, whole)[0]
    assert errors.between(whole, nearly_empty) is None


def test_two_classifiers_that_agree_on_every_row_are_not_known_to_be_equal():
    problem = rows_of(50, classes=2)
    plan = kfold(problem, 10, seed=0, repeats=5)
    runs = [predicting(problem, plan, problem.y) for _ in range(2)]
    error, _ = repeated.PairedErrors(Scorer(problem, METRICS["accuracy"]), plan, runs).between(*runs)
    assert error == approx(1 / 50)


def test_a_difference_on_few_rows_is_widened():
    problem = rows_of(50)
    plan = kfold(problem, 10, seed=0, repeats=5)
    noise = np.random.default_rng(0).normal(size=(2, 50))
    runs = [predicting(problem, plan, problem.y + each) for each in noise]
    error, _ = repeated.PairedErrors(Scorer(problem, METRICS["mae"]), plan, runs).between(*runs)
    assert error == approx(1.15 * stats.sem(np.abs(noise[0]) - np.abs(noise[1])))


@pytest.mark.once
def test_two_models_of_pure_noise_seldom_have_a_winner_by_auc():
    cells = measure(
        Situation("compare", "pure noise", 100, "logistic", 60, every_metric=False), 5, 1, Runner(workers=False)
    )
    (cell,) = [each for each in cells if each.figure == ("compare, difference", "roc-auc")]
    assert len(cell.readings) == 60 and cell.false_winners <= 0.06


def test_pure_noise_is_seldom_ranked_clearly_better_than_at_random():
    lows = []
    for seed in range(150):
        problem = Problem.from_arrays(np.random.default_rng(seed).normal(size=(80, 3)), np.arange(80) % 2, 2)
        plan = kfold(problem, 10, seed, repeats=5)
        (run,) = run_all(problem, [Request(Recipe("logistic"), plan)])
        lows.append(repeated.repeated_cv(Scorer(problem, METRICS["roc-auc"]), plan, run).interval.low)
    assert np.mean(np.array(lows) > 0.5) <= 0.03


def test_an_auc_with_one_positive_row_in_each_fold_is_as_uncertain_as_delong_says():
    random = np.random.default_rng(0)
    y = np.arange(200) < 10
    x = random.normal(size=(200, 1)) + 1.2 * y[:, None]
    best = evaluate(x, y, methods=["recommended"], metric="roc-auc").recommended
    placed = (x[y] > x[~y].T).astype(float)
    delong = np.hypot(stats.sem(placed.mean(axis=1)), stats.sem(placed.mean(axis=0)))
    assert (best.interval.high - best.interval.low) / (2 * 1.96 * delong) == approx(1.1, abs=0.25)


def test_the_earlier_rule_stays_only_where_a_tenth_fewer_rows_cost_much():
    cases = product((20, 60, 600), (("logistic", 2), ("ridge", 0)))
    found = [recommended_method(rows_of(n, classes, columns=20), Recipe(model)) for n, (model, classes) in cases]
    assert found == ["nested-cv", "nested-cv", "repeated-kfold", "nested-cv", "repeated-kfold", "repeated-kfold"]
    assert recommended_method(rows_of(10_000, 2, columns=50), Recipe("mlp")) == "kfold-twice"
