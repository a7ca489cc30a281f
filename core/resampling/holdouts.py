"""Plan random train-test splits: a single one, repeated ones, and ones inside halves of the data."""

from functools import cache
from math import ceil

import numpy as np
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit

from ..data.problem import Problem
from ..notices import Notice
from .ordered import latest_rows
from .plan import Plan, Scheme, Split, described, from_units, unit_classes, unit_noun


def test_size(units: int, share: float) -> int:
    """Return how many units to test on.

    The share is rounded up, as scikit-learn does, but there is at least one unit to test and two to train on.
    """
    return min(max(ceil(round(share * units, 9)), 1), units - 2)


def strata_for(classes: np.ndarray, tested: int) -> np.ndarray | None:
    """Return each unit's stratum, or None if a side of the split is too small to hold every stratum.

    A class of one cannot be divided, so it goes with the largest class.
    """
    counts = np.bincount(classes)
    strata = np.where(counts[classes] < 2, counts.argmax(), classes)
    return strata if len(np.unique(strata)) <= min(tested, len(classes) - tested) else None


def _test_flags(units: int, classes: np.ndarray | None, tested: int, repeats: int, seed: int) -> np.ndarray:
    strata = None if classes is None else strata_for(classes, tested)
    kind = ShuffleSplit if strata is None else StratifiedShuffleSplit
    splitter = kind(repeats, test_size=tested, random_state=seed)
    flags = np.zeros((repeats, units), dtype=bool)
    for row, (_, test) in zip(flags, splitter.split(np.empty((units, 0)), strata)):
        row[test] = True
    return flags


def holdouts(
    problem: Problem, share: float, repeats: int, seed: int, stratify: bool = True, shuffle: bool = True
) -> Plan:
    """Plan splits that each test on `share` of the units. Rows in time order get one split, which tests the latest."""
    if problem.time is not None:
        return latest_rows(problem, share, seed)
    units = problem.unit_count
    tested = test_size(problem.unit_count, share)
    classes = unit_classes(problem) if stratify and shuffle and problem.classes else None
    stratified = classes is not None and strata_for(classes, tested) is not None
    notices: tuple[Notice, ...] = ()
    if classes is not None and not stratified:
        message = (
            f"A test part of {tested} of the {unit_noun(problem)} cannot hold every class, "
            "so it was drawn without stratifying."
        )
        notices = (Notice("splitter", message),)

    @cache
    def flags() -> np.ndarray:
        if shuffle:
            return _test_flags(units, classes, tested, repeats, seed)
        return np.arange(units)[None] >= units - tested

    scheme = f"{1 - share:.0%}/{share:.0%} split".replace("%/", "/")
    if repeats > 1:
        scheme += f" × {repeats}"
    elif problem.has_unequal_groups:
        rows = int(flags()[0][problem.units].sum())
        scheme += f" of the groups ({len(problem) - rows:,} rows to train on and {rows:,} to test)"
    return Plan(
        key=f"holdouts({tested},{repeats},{seed},{stratified},{shuffle})",
        splitter=described(problem, scheme, stratified, shuffle),
        count=repeats,
        split=lambda index: from_units(problem, ~flags()[index], flags()[index]),
        test_share=tested / units,
        train_share=1 - tested / units,
        notices=notices,
        scheme=Scheme("holdouts", tested, repeats, stratified, shuffle),
    )


def holdouts_in_halves(
    problem: Problem, share: float, halvings: int, repeats: int, seed: int, stratify: bool = True
) -> Plan:
    """Plan `repeats` splits of one half of the units and then of the other, for each of several random halvings.

    Every split tests on `share` of the whole, and not of its half.
    """
    units = problem.unit_count
    half = problem.unit_count // 2
    tested = max(min(test_size(units, share), half - 2), 1)
    classes = unit_classes(problem) if stratify and problem.classes else None

    @cache
    def parts() -> list[tuple[np.ndarray, np.ndarray]]:
        # The halves are not stratified: they stand for independent samples, whose class shares differ too.
        rng = np.random.default_rng(seed)
        halves = [
            np.sort(part) for _ in range(halvings) for part in rng.permutation(units)[: 2 * half].reshape(2, half)
        ]
        return [
            (part, _test_flags(half, None if classes is None else classes[part], tested, repeats, seed))
            for part in halves
        ]

    def split(index: int) -> Split:
        members, flags = parts()[index // repeats]
        sides = np.zeros((2, units), dtype=bool)
        sides[flags[index % repeats].astype(int), members] = True
        return from_units(problem, *sides)

    stratified = classes is not None
    return Plan(
        key=f"halves({tested},{halvings},{repeats},{seed},{stratified})",
        splitter=described(problem, f"splits × {repeats} in each half of {halvings} halvings", stratified),
        count=2 * halvings * repeats,
        split=split,
        test_share=tested / units,
        train_share=(half - tested) / units,
        scheme=Scheme("halves"),
    )
