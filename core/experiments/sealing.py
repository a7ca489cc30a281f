"""Seal the test set: a share of the rows, kept out of every search and every choice between models."""

from dataclasses import dataclass
from numbers import Real
from weakref import WeakKeyDictionary

from ..data.problem import Problem
from ..notices import InputError, quoted
from ..resampling.holdouts import holdouts
from ..resampling.plan import Plan, Split, unit_noun
from ..resampling.sites import has_few_sites

TEST_SHARE = 0.2
_FEWEST_UNITS = 8


@dataclass(frozen=True, eq=False)
class SealedRows:
    """This record holds a test set, and the rows that are left to develop a model on."""

    seed: int
    split: Split
    development: Problem
    share: float = TEST_SHARE

    @classmethod
    def of(cls, problem: Problem, seed: int, split: Split, share: float = TEST_SHARE) -> "SealedRows":
        """Seal the test rows of a split, and leave its training rows for development."""
        return cls(seed, split, problem.subset(split.train), share)


_latest: "WeakKeyDictionary[Problem, SealedRows]" = WeakKeyDictionary()


def rows_in_use(sealed: SealedRows | None) -> str:
    """Return the words that follow a count of the rows on which models were chosen."""
    return "rows outside the test set" if sealed else "rows"


def sealing_plan(problem: Problem, seed: int, share: float = TEST_SHARE) -> Plan:
    """Return the one holdout whose test part is the test set. Refuse a problem with too few units."""
    if problem.unit_count < _FEWEST_UNITS:
        by_site = ", which scores each site by a fit on the others" if has_few_sites(problem) else ""
        raise InputError(
            f"{problem.unit_count} {unit_noun(problem)} are too few to set a test set aside; at least {_FEWEST_UNITS} "
            f"are needed. Use more data, or compare methods on one model instead{by_site}."
        )
    return holdouts(problem, share, 1, seed)


def seal(problem: Problem, seed: int, share: float = TEST_SHARE) -> SealedRows | None:
    """Draw the test set, or none if its share is 0. The latest is remembered, since a page asks for it at each draw."""
    if not (isinstance(share, Real) and 0 <= share < 1):
        raise InputError(f"The test share must be at least 0 and under 1, not {quoted(share)}. For a fifth, give 0.2.")
    if not share:
        return None
    sealed = _latest.get(problem)
    if sealed is None or (sealed.seed, sealed.share) != (seed, share):
        sealed = SealedRows.of(problem, seed, sealing_plan(problem, seed, float(share)).split(0), float(share))
        if share > TEST_SHARE and sealed.development.unit_count < _FEWEST_UNITS:
            raise InputError(
                f"A test share of {share:g} leaves only {sealed.development.unit_count} {unit_noun(problem)} to "
                "choose a model on. Give a smaller share."
            )
        _latest[problem] = sealed
    return sealed
