"""What every split plan promises."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, train_test_split

from core.data.problem import Problem
from core.notices import InputError
from core.resampling.bootstrap import bootstrap, bootstrap_one_aside
from core.resampling.folds import fold_pairs, kfold, leave_one_out
from core.resampling.holdouts import holdouts, holdouts_in_halves

EXAMPLES = settings(max_examples=30, derandomize=True, deadline=None)
SCHEMES = {
    "holdouts": lambda problem, seed: holdouts(problem, 0.3, 3, seed),
    "holdout in file order": lambda problem, seed: holdouts(problem, 0.3, 1, seed, shuffle=False),
    "halves": lambda problem, seed: holdouts_in_halves(problem, 0.1, 2, 2, seed),
    "k-fold": lambda problem, seed: kfold(problem, 4, seed, repeats=2),
    "k-fold in file order": lambda problem, seed: kfold(problem, 3, seed, shuffle=False),
    "pairs": lambda problem, seed: fold_pairs(problem, 4, seed, 2),
    "leave-one-out": lambda problem, seed: leave_one_out(problem),
    "bootstrap": lambda problem, seed: bootstrap(problem, 5, seed),
    "one aside": lambda problem, seed: bootstrap_one_aside(problem, 5, seed),
}


def problem_with(y, classes=0, groups=None, time=None):
    return replace(Problem.from_arrays(np.zeros((len(y), 1)), np.array(y), classes, groups), time=time)


@st.composite
def problems(draw):
    """From four units up, with rare classes, and often with groups of unequal size and mixed class."""
    rng, units = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(4, 30))
    groups = (
        rng.permutation(np.repeat(3 * np.arange(units), rng.integers(1, 5, units))) if draw(st.booleans()) else None
    )
    classes, rows = draw(st.sampled_from([0, 2, 6])), units if groups is None else len(groups)
    return problem_with(np.minimum(rng.geometric(0.5, rows), classes) - 1, classes, groups)


def as_lists(splits):
    return [(sorted(train), sorted(test)) for train, test in splits]


@pytest.mark.parametrize("scheme", SCHEMES)
@EXAMPLES
@given(problems(), st.integers(0, 2**32 - 1))
def test_no_row_or_group_is_on_both_sides_or_divided(scheme, problem, seed):
    plan = SCHEMES[scheme](problem, seed)
    for train, test in plan:
        assert len(train) and (len(test) or scheme == "bootstrap")
        assert not set(problem.units[train]) & set(problem.units[test])
        for side in (train, test):
            assert_array_equal(np.unique(side), np.flatnonzero(np.isin(problem.units, problem.units[side])))
            assert (np.diff(side) >= 0).all()
    again = SCHEMES[scheme](problem, seed)
    assert as_lists(map(again.split, reversed(range(plan.count))))[::-1] == as_lists(plan)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_plans_have_equal_keys_just_when_they_have_equal_splits(scheme):
    problem = problem_with(np.arange(40) % 2, 2)
    first = SCHEMES[scheme](problem, 0)
    for other in (make(problem, 1) for make in SCHEMES.values()):
        assert first.key != other.key or as_lists(first) == as_lists(other)
    seeded = "order" not in scheme and scheme != "leave-one-out"
    assert (as_lists(first) != as_lists(SCHEMES[scheme](problem, 1))) == seeded


@EXAMPLES
@given(problems(), st.data())
def test_each_repeat_tests_every_row_once_for_any_k(problem, data):
    k = data.draw(st.just(problem.unit_count) | st.integers(2, problem.unit_count))
    splits = list(kfold(problem, k, 0, repeats=2))
    assert all(len(test) and len(train) + len(test) == len(problem) for train, test in splits)
    for repeat in (splits[:k], splits[k:]):
        assert sorted(np.concatenate([test for _, test in repeat])) == list(range(len(problem)))


@EXAMPLES
@given(problems())
def test_pairs_leave_out_the_folds_of_kfold(problem):
    folds = [set(test) for _, test in kfold(problem, 3, 5)]
    assert [set(test) for _, test in fold_pairs(problem, 3, 5, 1)] == [
        folds[a] | folds[b] for a, b in ((0, 1), (0, 2), (1, 2))
    ]


@EXAMPLES
@given(problems())
def test_the_halves_of_a_halving_share_nothing(problem):
    used = [set(np.concatenate(split)) for split in holdouts_in_halves(problem, 0.1, 1, 2, 0)]
    assert used[0] == used[1] and used[2] == used[3] and not used[0] & used[2]


def test_splits_are_scikit_learns_for_the_same_seed():
    y = np.random.default_rng(0).integers(3, size=50)
    labelled, amounts = problem_with(y, 3), problem_with(y)
    assert as_lists(kfold(labelled, 5, 3)) == as_lists(StratifiedKFold(5, shuffle=True, random_state=3).split(y, y))
    assert as_lists(kfold(amounts, 5, 3)) == as_lists(KFold(5, shuffle=True, random_state=3).split(y))
    expected = train_test_split(np.arange(50), test_size=0.3, stratify=y, random_state=3)
    assert as_lists(holdouts(labelled, 0.3, 1, 3)) == as_lists([expected])
    assert as_lists(kfold(problem_with(y, time=np.arange(50)), 5, 3)) == as_lists(TimeSeriesSplit(5).split(y))


def test_a_class_of_one_row_still_stratifies_the_others():
    problem = problem_with([0] * 30 + [1] * 10 + [2], 3)
    plan = kfold(problem, 5, 0)
    assert [(problem.y[test] == 1).sum() for _, test in plan] == [2] * 5
    assert "fewer than 5 rows" in plan.notices[0].message
    assert {(problem.y[test] == 1).sum() for _, test in holdouts(problem, 0.29, 20, 0)} == {3}


def test_k_equal_to_n_says_that_it_cannot_stratify_and_more_is_refused():
    problem = problem_with([0, 1] * 4, 2)
    assert "plain 8-fold" in kfold(problem, 8, 0).notices[0].message
    with pytest.raises(InputError, match="between 2 and the number of rows, 8"):
        kfold(problem, 9, 0)


def test_a_bootstrap_draws_n_rows_and_leaves_out_the_known_share():
    plan = bootstrap(problem_with(np.zeros(100)), 500, 0)
    assert {len(train) for train, _ in plan} == {100}
    assert np.mean([len(test) for _, test in plan]) == pytest.approx(100 * 0.99**100, abs=0.5)


@EXAMPLES
@given(problems(), st.integers(3, 12), st.integers(2, 15))
def test_training_precedes_testing_in_time(problem, moments, k):
    problem = replace(problem, time=np.random.default_rng(k).permutation(len(problem)) % moments)
    for make in (lambda: kfold(problem, k, 0), lambda: holdouts(problem, 0.3, 1, 0)):
        try:
            plan = make()
        except InputError:
            assert problem.groups is not None
            continue
        for train, test in plan:
            assert problem.time[train].max() < problem.time[test].min()
            assert not set(problem.units[train]) & set(problem.units[test])
