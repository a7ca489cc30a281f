"""Judge a user's splits by the rows that they hold, whatever made them: do they leak, and do they allow an interval?"""

from collections.abc import Iterator
from math import log

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from ..data.problem import FEWEST_GROUPS, Problem
from ..notices import quoted
from .plan import OWN, Plan, Scheme, unit_noun

NO_RANDOM_DRAW = "the test rows are no random draw, as when they are picked or a sorted table is not shuffled"

_LARGEST_TEST_TO_TRAIN = 0.18  # 85/15; the corrected t was made for 90/10
_MOST_UNEQUAL = 3  # the largest test part over the smallest
_LEAST_SPREAD = 0.75  # the share that must be tested, of as many units as random test parts would reach
_FALSE_ALARMS = 0.01  # at most this share of random splits is taken for picked ones
_CHECKED_COLUMNS = 100  # of each kind
_CHECKED_LABELS = 10  # the commonest of a column


def leak_in(problem: Problem, plan: Plan) -> str:
    """Say which split first trains on a group that it tests, or on its test rows' future. Empty if none does."""
    spec = problem.spec
    for number, (train, test) in enumerate(plan, 1):
        if problem.groups is not None and np.isin(problem.units[test], problem.units[train]).any():
            what = f"rows of the same {quoted(spec.group)}" if spec.group else "copies of a row"
            return f"split {number} has {what} on both sides"
        if problem.time is not None and problem.time[train].max() > problem.time[test].min():
            return f"split {number} trains on rows that come after its test rows in {quoted(spec.time)}"
    return ""


def scheme_of(problem: Problem, plan: Plan) -> Scheme:
    """Return the splits' scheme. It has a size only if they are k folds, once or repeated, that test each row once."""
    tested = np.zeros(len(problem), dtype=bool)
    ends = []
    for number, (train, test) in enumerate(plan, 1):
        if tested[test].any() or len(train) + len(test) != len(problem):
            return Scheme(OWN)
        tested[test] = True
        if tested.all():
            ends.append(number)
            tested[:] = False
    is_regular = ends and ends == list(range(ends[0], plan.count + 1, ends[0])) and ends[-1] == plan.count
    return Scheme(OWN, ends[0], len(ends)) if is_regular else Scheme(OWN)


def _traits(problem: Problem) -> Iterator[tuple[str, np.ndarray]]:
    """Yield what test rows may differ in, each with its column: the ranks of numbers, and flags for common labels."""
    numbers = list(zip(problem.numeric_names, problem.numeric.T))[:_CHECKED_COLUMNS]
    labels = list(zip(problem.levels, problem.codes.T))[:_CHECKED_COLUMNS]
    for name, values in [(problem.spec.target, problem.y)] * (not problem.classes) + numbers:
        if np.ptp(values - problem.rows) != 0:  # a row's number tells nothing about the row
            yield name, rankdata(np.nan_to_num(values, nan=np.inf))
    for name, codes in [(problem.spec.target, problem.y)] * bool(problem.classes) + labels:
        for label in np.argsort(-np.bincount(codes), kind="stable")[:_CHECKED_LABELS]:
            yield name, codes == label


def _test_units(problem: Problem, plan: Plan) -> list[np.ndarray]:
    return [np.unique(problem.units[test]) for _, test in plan]


def telling_column(problem: Problem, plan: Plan) -> str | None:
    """Name a column in which some split's test units differ from the rest by more than a random draw allows.

    Bernstein's inequality bounds the chance of a sum's departure, however skewed the column and however few the units.
    """
    units, tests = problem.unit_count, _test_units(problem, plan)
    sizes = np.array([len(test) for test in tests])
    members = sparse.csr_array(
        (np.ones(sizes.sum()), np.concatenate(tests), np.r_[0, sizes.cumsum()]), (len(tests), units)
    )
    drawn = np.minimum(sizes, units - sizes)
    rows_in_unit = np.bincount(problem.units)
    surprises = []
    for name, values in _traits(problem):
        by_unit = np.bincount(problem.units, values) / rows_in_unit
        if np.ptp(by_unit):
            by_unit -= by_unit.mean()
            sums = np.abs(members @ by_unit)
            surprises.append((np.max(sums**2 / (2 * (drawn * by_unit.var() + np.abs(by_unit).max() * sums / 3))), name))
    surprise, name = max(surprises, default=(0, ""))
    return name if surprise > log(2 * max(len(surprises), 1) * len(tests) / _FALSE_ALARMS) else None


def _are_unequal(sizes: list[int]) -> bool:
    return max(sizes) > _MOST_UNEQUAL * min(sizes)


def _why_not_comparable(problem: Problem, plan: Plan, tests: list[np.ndarray]) -> str:
    """Say why several splits are neither folds nor small random test parts. `tests` holds each one's test units."""
    if all(train.max() < test.min() for train, test in plan):
        return "each split tests on rows that follow its training rows, and steps in time are not independent"
    if 2 * len({test.tobytes() for test in tests}) <= plan.count:
        return "the same test rows come again and again"
    if _are_unequal([*map(len, tests)]) and _are_unequal([len(test) for _, test in plan]):
        return "the test parts differ too much in size"
    if plan.scheme.size:
        return ""
    if plan.test_share / plan.train_share > _LARGEST_TEST_TO_TRAIN:
        return (
            "the splits are not folds that test each row once, and their test parts are too large for the corrected t, "
            "which needs about 90/10"
        )
    share = np.mean([*map(len, tests)]) / problem.unit_count
    reached = problem.unit_count * (1 - (1 - share) ** plan.count)
    if len(np.unique(np.concatenate(tests))) < _LEAST_SPREAD * reached:
        return "the test parts overlap far more than random ones would"
    return ""


def why_no_interval(problem: Problem, plan: Plan) -> str:
    """Say, as a clause, why no interval is known to hold for these splits. It is empty if one does.

    Intervals hold for one split, for folds and for small test parts, if the test units are as good as drawn at random.
    """
    if problem.time is not None:
        return "rows in time order are not independent"
    tests = _test_units(problem, plan)
    if (tested := len(np.unique(np.concatenate(tests)))) < FEWEST_GROUPS:
        return f"the splits test only {tested} of the {unit_noun(problem)}, and at least {FEWEST_GROUPS} are needed"
    if plan.count > 1 and any(np.bincount(train).max() > 1 for train, _ in plan):
        return "the training rows hold copies, as in a bootstrap"
    if plan.count > 1 and (reason := _why_not_comparable(problem, plan, tests)):
        return reason
    return "" if telling_column(problem, plan) is None else NO_RANDOM_DRAW
