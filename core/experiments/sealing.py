"""Seal the test set: a fifth of the rows, kept out of every search and every choice between models."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ..data.problem import Problem
from ..notices import InputError
from ..resampling.holdouts import holdouts
from ..resampling.plan import Plan, Split, unit_noun

TEST_SHARE = 0.2
_FEWEST_UNITS = 8


@dataclass(frozen=True, eq=False)
class SealedRows:
    """This record holds a test set, and the rows that are left to develop a model on."""

    seed: int
    split: Split
    development: Problem

    @classmethod
    def of(cls, problem: Problem, seed: int, split: Split) -> "SealedRows":
        """Seal the test rows of a split, and leave its training rows for development."""
        return cls(seed, split, problem.subset(split.train))


_latest: "WeakKeyDictionary[Problem, SealedRows]" = WeakKeyDictionary()


def sealing_plan(problem: Problem, seed: int) -> Plan:
    """Return the one holdout whose test part is the test set. Refuse a problem with too few units."""
    if problem.unit_count < _FEWEST_UNITS:
        raise InputError(
            f"{problem.unit_count} {unit_noun(problem)} are too few to set a test set aside; at least {_FEWEST_UNITS} "
            "are needed. Use more data, or compare methods on one model instead."
        )
    return holdouts(problem, TEST_SHARE, 1, seed)


def seal(problem: Problem, seed: int) -> SealedRows:
    """Draw the test set. The latest is remembered, since a page asks for it each time that it is drawn."""
    sealed = _latest.get(problem)
    if sealed is None or sealed.seed != seed:
        sealed = _latest[problem] = SealedRows.of(problem, seed, sealing_plan(problem, seed).split(0))
    return sealed
