"""Resamples drawn with replacement. Each round has a random stream of its own."""

import numpy as np

from ..data.problem import Problem
from .plan import Plan, Scheme, Split, unit_noun


def out_of_bag_share(units: int) -> float:
    return (1 - 1 / units) ** units


def _copies(problem: Problem, drawn: np.ndarray) -> np.ndarray:
    return np.bincount(drawn, minlength=problem.unit_count)[problem.units]


def bootstrap(problem: Problem, rounds: int, seed: int) -> Plan:
    units, rows = problem.unit_count, np.arange(len(problem))

    def split(index: int) -> Split:
        copies = _copies(problem, np.random.default_rng([seed, index]).integers(units, size=units))
        return Split(rows.repeat(copies), rows[copies == 0])

    splitter = f"{rounds:,} resamples of the {unit_noun(problem)}, with replacement"
    return Plan(
        f"bootstrap({rounds},{seed})", splitter, rounds, split, out_of_bag_share(units), 1, scheme=Scheme("bootstrap")
    )


def bootstrap_one_aside(problem: Problem, rounds: int, seed: int) -> Plan:
    """Each round sets one unit aside and resamples the others."""
    units, rows = problem.unit_count, np.arange(len(problem))

    def split(index: int) -> Split:
        rng = np.random.default_rng([seed, index])
        aside = rng.integers(units)
        drawn = rng.integers(units - 1, size=units - 1)
        return Split(rows.repeat(_copies(problem, drawn + (drawn >= aside))), rows[problem.units == aside])

    splitter = f"{rounds:,} resamples, each with one of the {unit_noun(problem)} set aside"
    return Plan(f"one-aside({rounds},{seed})", splitter, rounds, split, 1 / units, 1)
