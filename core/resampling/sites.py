"""Tell when groups are sites, which are few or large enough to be scored one by one, and which splits do that."""

from dataclasses import replace

import numpy as np

from ..data.problem import FEWEST_GROUPS, Problem
from .order import order_of
from .plan import Plan

MOST_SITES = 30
USUAL_SITE_ROWS = 30  # the least for the median group, unless the groups are too few for anything else


def has_sites(problem: Problem) -> bool:
    """Say whether the rows have a group column whose groups are worth a score each."""
    if not problem.spec.group or not order_of(problem).is_exchangeable or problem.unit_count > MOST_SITES:
        return False
    return problem.unit_count < FEWEST_GROUPS or bool(np.median(np.bincount(problem.units)) >= USUAL_SITE_ROWS)


def has_few_sites(problem: Problem) -> bool:
    """Say whether the rows have sites, and too few of them for one interval."""
    return has_sites(problem) and problem.unit_count < FEWEST_GROUPS


def leaves_each_site_out(problem: Problem, plan: Plan) -> bool:
    """Say whether a plan's first splits test each site in turn, with a fit on all the rows of the others."""
    count = problem.unit_count
    if plan.count < count or plan.scheme.name not in ("kfold", "leave-one-out", "own"):
        return False
    tested = set()
    for train, test in map(plan.split, range(count)):
        site = problem.units[test[0]]
        is_site = problem.units == site
        for rows, wanted in ((test, is_site), (train, ~is_site)):
            if not np.array_equal(np.sort(rows), np.flatnonzero(wanted)):
                return False
        tested.add(site)
    return len(tested) == count


def within_sites(problem: Problem) -> Problem:
    """Return the problem with rows as its units, if it has few sites. An interval then holds at those sites only."""
    return replace(problem, groups=None) if has_few_sites(problem) else problem
