"""Formulas against published values and SciPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from core.data.problem import Problem
from core.inference import bootstraps, intervals, splitting
from core.inference.paired import holm, mcnemar, paired_difference
from core.inference.scorer import Scorer, View
from core.predictions.metrics import METRICS
from core.predictions.run import Block, Run
from core.resampling.folds import kfold

Z = intervals.z_value(0.95)


def ends(interval):
    return interval.low, interval.high


def judged(rows, metric="accuracy", **view):
    return Scorer(Problem.from_arrays(np.zeros((rows, 1)), np.ones(rows), classes=2), METRICS[metric], View(**view))


def run_of(*splits):
    """Each split maps a row to whether it was predicted rightly."""
    rows = np.array([row for split in splits for row in split])
    right = np.array([hit for split in splits for hit in split.values()], dtype=int)
    return Run((Block(np.array([len(split) for split in splits]), rows, right, np.eye(2)[right]),))


def test_holdout_of_109_in_134():
    run = run_of({row: row < 109 for row in range(134)})
    normal = splitting.holdout(judged(134, holdout_interval="normal"), run)
    assert ends(normal.interval) == approx((0.7475, 0.8794), abs=5e-5)
    assert not normal.caveat
    assert ends(splitting.holdout(judged(134), run).interval) == approx((0.739080, 0.870315), abs=1e-6)


def test_a_perfect_holdout_has_no_zero_width_normal_interval():
    estimate = splitting.holdout(judged(20, holdout_interval="normal"), run_of(dict.fromkeys(range(20), True)))
    assert ends(estimate.interval) == approx((1 - 0.1611, 1), abs=1e-4)
    assert "Wilson" in estimate.interval.name
    assert "do not hold" in estimate.caveat


@pytest.mark.parametrize(("hits", "size", "expected"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))])
def test_wilson_matches_newcombe(hits, size, expected):
    assert ends(intervals.wilson(hits / size, size, Z)) == approx(expected, abs=5e-5)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 500), st.floats(0, 1), st.sampled_from(intervals.LEVELS))
def test_wilson_matches_scipy(size, share, level):
    hits = round(share * size)
    expected = stats.binomtest(hits, size).proportion_ci(level, "wilson")
    assert ends(intervals.wilson(hits / size, size, intervals.z_value(level))) == approx(tuple(expected), abs=1e-9)


def test_normal_conditions():
    assert [holds for _, holds in intervals.normal_conditions(0.87, 41)] == [True, True, True]
    assert [holds for _, holds in intervals.normal_conditions(35 / 40, 40)] == [False, True, False]


def test_five_folds_of_twenty():
    hits = (11, 17, 16, 13, 16)
    run = run_of(*({20 * fold + row: row < right for row in range(20)} for fold, right in enumerate(hits)))
    assert ends(splitting.wald(judged(100), run).interval) == approx((0.642984, 0.817016), abs=5e-4)
    error, t = intervals.corrected_error(np.array(hits) / 20, 1 / 4), intervals.t_value(0.95, 4)
    assert (0.73 - t * error, 0.73 + t * error) == approx((0.496259, 0.963741), abs=1e-6)
    estimate = splitting.corrected_t(judged(100), kfold(judged(100).problem, 5, 0), run)
    assert estimate.score == approx(0.73)
    assert ends(estimate.interval) == approx(ends(intervals.wilson(0.73, 0.73 * 0.27 / error**2, t)))


def test_bootstrap_t_quantiles():
    assert (judged(4).t(200), judged(4).t(100)) == approx((1.971957, 1.984217), abs=1e-6)


def test_paired_difference_matches_the_scikit_learn_example():
    noise = stats.zscore(np.random.default_rng(0).normal(size=100), ddof=1)
    difference = paired_difference(0.01 + 0.0382970843 * noise, 1 / 9, rope=0.01)
    assert (difference.p / 2, difference.equal) == approx((0.227, 0.432), abs=1e-3)
    assert difference.better + difference.equal + difference.worse == approx(1)
    assert paired_difference(0.01 + 0.0382970843 * noise, 1 / 9, 0.01, sign=-1).worse == approx(difference.better)


def test_delong_matches_proc():
    scores = np.repeat([1, 2, 3, 4, 5] * 2, [37, 20, 3, 8, 4, 2, 12, 1, 8, 18]).astype(float)
    y = np.repeat([0, 1], [72, 41])
    assert intervals.delong_variance(scores, y == 1) == approx(0.00146991470882)
    scorer = Scorer(Problem.from_arrays(scores[:, None], y, classes=2), METRICS["roc-auc"])
    run = Run((Block(np.array([113]), np.arange(113), y, np.column_stack([-scores, scores])),))
    estimate = splitting.holdout(scorer, run)
    assert (estimate.score, estimate.interval.name) == (approx(0.8236788618), "DeLong")
    assert estimate.interval.high == approx(0.8236788618 + Z * 0.00146991470882**0.5)


def test_mcnemar_and_holm():
    assert (mcnemar(11, 1), mcnemar(0, 0)) == approx((26 / 4096, 1))
    assert holm([0.01, 0.04, 0.03, 0.005]) == approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize(
    ("errors", "plain", "plus"),
    [
        ((0, 0.5, 0.5), 0.316, 0.5),
        ((0.05, 0.2, 0.5), 0.1448, 0.158055),
        ((0.2, 0.15, 0.5), 0.1684, 0.1684),
        ((0, 0.6, 0.5), 0.3792, 0.5632),
    ],
)
def test_point_632(errors, plain, plus):
    assert (bootstraps.point_632(*errors[:2]), bootstraps.point_632_plus(*errors)) == approx((plain, plus), abs=1e-6)


def test_out_of_bag_averages_by_round_and_leave_one_out_by_row():
    run, scorer = run_of({0: False}, {0: True, 1: True, 2: True}), judged(3, "error")
    assert bootstraps.out_of_bag(scorer, run).score == approx(1 / 2)
    assert bootstraps.leave_one_out(scorer, run).score == approx(1 / 6)


def test_conservative_z_error():
    assert intervals.conservative_error(np.array([[0.10, 0.14], [0.12, 0.10]])) == approx(0.0223607, abs=1e-7)


def test_copies_of_a_unit_do_not_shrink_the_error():
    values = np.random.default_rng(0).normal(size=30)
    assert intervals.clustered_error(values.repeat(4), np.arange(30).repeat(4)) == approx(stats.sem(values))
