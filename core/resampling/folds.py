"""Plan k-fold, repeated k-fold, leave-one-out, and the pairs of folds that the nested CV interval leaves out."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from itertools import combinations
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from sklearn.model_selection import KFold, RepeatedKFold, RepeatedStratifiedKFold, StratifiedKFold

from ..data.problem import Problem
from ..notices import InputError, Notice, listed
from .ordered import forward_chain
from .plan import Plan, Scheme, Split, described, from_units, unit_classes, unit_noun


def can_stratify(problem: Problem, k: int) -> bool:
    """Say whether k folds can be stratified. For that, scikit-learn needs a class with a unit for every fold."""
    return bool(problem.classes) and int(np.bincount(unit_classes(problem)).max()) >= k


def _assign(problem: Problem, k: int, repeats: int, seed: int, stratified: bool, shuffle: bool) -> np.ndarray:
    if shuffle:
        repeated = RepeatedStratifiedKFold if stratified else RepeatedKFold
        splitter = repeated(n_splits=k, n_repeats=repeats, random_state=seed)
    else:
        splitter = (StratifiedKFold if stratified else KFold)(k)
    folds = np.empty((repeats, problem.unit_count), dtype=np.int32)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # small classes get a notice instead
        strata = unit_classes(problem) if stratified else None
        for index, (_, test) in enumerate(splitter.split(folds[0], strata)):
            repeat, fold = divmod(index, k)
            folds[repeat, test] = fold
    return folds


_assigners: WeakValueDictionary[tuple[int, ...], Callable[[], np.ndarray]] = WeakValueDictionary()


def _assigner(problem: Problem, *how: Any) -> Callable[[], np.ndarray]:
    """Return a function that gives each unit's fold in each repeat.

    The folds are worked out when first needed, and only once for all the plans that use them.
    """
    return _assigners.setdefault((id(problem), *how), cache(partial(_assign, problem, *how)))


def _splitter_notices(problem: Problem, k: int) -> tuple[Notice, ...]:
    noun = unit_noun(problem)
    if not can_stratify(problem, k):
        reason = f"No class has {k} rows" if problem.groups is None else "The groups are too few"
        return (Notice("splitter", f"{reason}, so plain {k}-fold ran instead of stratified."),)
    if small := [label for label, count in zip(problem.classes, problem.units_by_class) if count < k]:
        message = f"Stratified {k}-fold ran, but some folds test none of {listed(small)}: fewer than {k} {noun} each."
        return (Notice("splitter", message, problem.spec.target),)
    return ()


def kfold(problem: Problem, k: int, seed: int, repeats: int = 1, stratify: bool = True, shuffle: bool = True) -> Plan:
    """Plan scikit-learn's k folds, drawn over whole units. Rows in time order get forward chaining instead."""
    if problem.time is not None:
        return forward_chain(problem, k, seed)
    if not 2 <= k <= problem.unit_count:
        raise InputError(
            f"k must lie between 2 and the number of {unit_noun(problem)}, {problem.unit_count:,}; it is {k:,}."
        )
    stratified = stratify and can_stratify(problem, k)
    assignment = _assigner(problem, k, repeats, seed, stratified, shuffle)

    def split(index: int) -> Split:
        repeat, fold = divmod(index, k)
        tested = assignment()[repeat] == fold
        return from_units(problem, ~tested, tested)

    repeated = f" × {repeats}" if repeats > 1 else ""
    return Plan(
        key=f"kfold({k},{repeats},{seed},{stratified},{shuffle})",
        splitter=described(problem, f"{k}-fold{repeated}", stratified, shuffle),
        count=k * repeats,
        split=split,
        test_share=1 / k,
        train_share=1 - 1 / k,
        notices=_splitter_notices(problem, k) if stratify and problem.classes else (),
        scheme=Scheme("kfold", k, repeats, stratified, shuffle),
    )


def pairs_of_folds(k: int) -> list[tuple[int, int]]:
    """List the two folds that each split leaves out, in one repeat of `fold_pairs`."""
    return list(combinations(range(k), 2))


def fold_pairs(problem: Problem, k: int, seed: int, repeats: int, stratify: bool = True) -> Plan:
    """Plan splits that leave out the folds of `kfold` two at a time."""
    stratified = stratify and can_stratify(problem, k)
    pairs = pairs_of_folds(k)
    assignment = _assigner(problem, k, repeats, seed, stratified, True)

    def split(index: int) -> Split:
        repeat, pair = divmod(index, len(pairs))
        folds = assignment()[repeat]
        first, second = pairs[pair]
        tested = (folds == first) | (folds == second)
        return from_units(problem, ~tested, tested)

    splitter = described(problem, f"pairs of {k} folds × {repeats}", stratified)
    key = f"pairs({k},{repeats},{seed},{stratified})"
    return Plan(key, splitter, len(pairs) * repeats, split, test_share=2 / k, train_share=1 - 2 / k)


def leave_one_out(problem: Problem) -> Plan:
    """Plan one split for each unit, so that with groups it leaves one group out. Nothing in it is random."""
    units = problem.unit_count

    def split(index: int) -> Split:
        tested = problem.units == index
        return Split((~tested).nonzero()[0], tested.nonzero()[0])

    return Plan(
        key="leave-one-out",
        splitter=f"each of the {units:,} {unit_noun(problem)} left out once",
        count=units,
        split=split,
        test_share=1 / units,
        train_share=1 - 1 / units,
        scheme=Scheme("leave-one-out"),
    )
