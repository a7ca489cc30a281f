"""Make two plans that differ only in the matter of one doubt.

Training on fewer rows lowers a score by itself, so the lenient plan's fits get as many rows as the cautious plan's.
"""

import numpy as np

from ..data.problem import Problem
from .folds import kfold
from .plan import Plan, Split, fixed

FOLDS = 5


def quick_folds(problem: Problem, seed: int, repeats: int = 1) -> Plan:
    """Plan the k-fold by which doubts are measured. For rows in time order, it is forward chaining."""
    return kfold(problem, min(FOLDS, problem.unit_count), seed, repeats)


def _halves(lenient: Problem, test: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Halve a stretch of time's units at random, so that each half is tested while the other may be learned from."""
    side = random.permutation(lenient.unit_count)[lenient.units[test]] % 2
    return [half for half in (test[side == 0], test[side == 1]) if len(half)]


def _control(lenient: Problem, test: np.ndarray, size: int, random: np.random.Generator) -> Split:
    """Return a split that trains on `size` of the rows that the lenient problem allows beside these test rows."""
    is_allowed = ~np.isin(lenient.units, lenient.units[test])
    if lenient.time is not None:
        is_allowed &= lenient.time < lenient.time[test].min() - lenient.spec.gap
    return Split(np.sort(random.permutation(np.flatnonzero(is_allowed))[:size]), test)


def both_ways(cautious: Problem, lenient: Problem, seed: int, repeats: int) -> tuple[Plan, Plan]:
    """Return a plan for the cautious problem and one for the lenient problem, which has the same rows.

    Both plans test the same rows. In time order, only the lenient plan's splits (the controls) are repeated.
    """
    plan = quick_folds(cautious, seed, repeats)
    if cautious.time is None:
        return plan, quick_folds(lenient, seed, repeats)
    steps = list(plan)[plan.count // 3 :]  # the first step has too few rows for a steady fit
    random = np.random.default_rng(seed)
    controls = []
    for train, test in steps:
        parts = [test]
        if lenient.time is None:
            parts = [half for _ in range(repeats) for half in _halves(lenient, test, random)]
        controls += [_control(lenient, part, len(train), random) for part in parts]
    key = f"{cautious.fingerprint},{seed},{repeats}"
    return fixed(f"later({key})", "", steps, len(cautious)), fixed(f"controls({key})", "", controls, len(lenient))
