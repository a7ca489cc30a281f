"""Draw resamples with replacement. Each round has a random stream of its own."""

from dataclasses import replace

import numpy as np

from ..data.problem import Problem
from .plan import Plan, Scheme, Split, unit_noun


def out_of_bag_share(units: int) -> float:
    """Return the chance that a resample misses a given unit. With many units it nears 1/e, or 36.8%."""
    return (1 - 1 / units) ** units


def _copies(problem: Problem, drawn: np.ndarray) -> np.ndarray:
    return np.bincount(drawn, minlength=problem.unit_count)[problem.units]


def bootstrap(problem: Problem, rounds: int, seed: int) -> Plan:
    """Plan rounds that each train on as many draws as there are units, and test on the units never drawn."""
    units = problem.unit_count
    rows = np.arange(len(problem))

    def split(index: int) -> Split:
        copies = _copies(problem, np.random.default_rng([seed, index]).integers(units, size=units))
        return Split(rows.repeat(copies), rows[copies == 0])

    splitter = f"{rounds:,} resamples of the {unit_noun(problem)}, with replacement"
    return Plan(
        key=f"bootstrap({rounds},{seed})",
        splitter=splitter,
        count=rounds,
        split=split,
        test_share=out_of_bag_share(units),
        train_share=1,
        scheme=Scheme("bootstrap"),
    )


def bootstrap_on_all_rows(problem: Problem, rounds: int, seed: int) -> Plan:
    """Plan the same resamples as `bootstrap`, but test each on every original row, drawn or not."""
    plan = bootstrap(problem, rounds, seed)
    rows = np.arange(len(problem))
    return replace(
        plan,
        key=f"on-all-rows({rounds},{seed})",
        splitter=f"{plan.splitter}, each scored on itself and on all rows",
        split=lambda index: Split(plan.split(index).train, rows),
        test_share=1,
    )


def bootstrap_one_aside(problem: Problem, rounds: int, seed: int) -> Plan:
    """Plan rounds that each set one unit aside to test on, and train on a resample of the others."""
    units = problem.unit_count
    rows = np.arange(len(problem))

    def split(index: int) -> Split:
        rng = np.random.default_rng([seed, index])
        aside = rng.integers(units)
        drawn = rng.integers(units - 1, size=units - 1)
        drawn += drawn >= aside  # step over the unit set aside
        return Split(rows.repeat(_copies(problem, drawn)), rows[problem.units == aside])

    splitter = f"{rounds:,} resamples, each with one of the {unit_noun(problem)} set aside"
    return Plan(f"one-aside({rounds},{seed})", splitter, rounds, split, test_share=1 / units, train_share=1)
