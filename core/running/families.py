"""Let trials that differ only in size share one fit.

A forest holds every smaller forest, boosting holds its shorter runs, and the nearest 50 rows hold the nearest 5.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..learning.shortcuts import neighbours
from ..learning.shortcuts.features import preprocess_split
from ..predictions.run import Block
from ..resampling.plan import Split
from .catalogue_fitter import grown, predict_with
from .fit import Fit, from_outputs
from .unit import fit_and_predict, quietly


class _Work(NamedTuple):
    """This is the work of one split, for the largest recipe of a family."""

    problem: Problem
    recipe: Recipe
    estimator: Any
    learned: np.ndarray
    y: np.ndarray
    asked: np.ndarray
    sizes: list[int]  # rising
    train: np.ndarray

    def fitted(self) -> Any:
        arguments = self.recipe.fit_arguments(self.problem, self.estimator, self.train)
        return self.estimator.fit(self.learned, self.y, **arguments)

    def predicted_by(self, fitted: Any) -> Fit:
        return predict_with(self.problem, self.recipe, fitted, self.asked)


def _smaller_forests(work: _Work) -> Iterator[Fit]:
    forest = work.fitted()
    trees = forest.estimators_
    for size in work.sizes:
        forest.estimators_, forest.n_estimators = trees[:size], size
        yield work.predicted_by(forest)


def _shorter_runs(work: _Work) -> Iterator[Fit]:
    fitted = work.fitted()
    stages = fitted.staged_predict_proba if work.problem.classes else fitted.staged_predict
    for size, outputs in enumerate(stages(work.asked), 1):
        if size in work.sizes:
            yield from_outputs(work.problem, outputs, getattr(fitted, "classes_", None))


def _fewer_neighbours(work: _Work) -> Iterator[Fit]:
    if fitted := neighbours.searched(work.estimator, work.learned, work.y, work.asked):
        for fitted.n_neighbors in work.sizes:
            yield work.predicted_by(fitted)


class _Kind(NamedTuple):
    size: str  # the parameter in which a family's members differ
    fits: Callable[[_Work], Iterator[Fit]]  # by scikit-learn: one for each size, or none


_KINDS = {
    "forest": _Kind("n_estimators", _smaller_forests),
    "boosting": _Kind("max_iter", _shorter_runs),
    "knn": _Kind("n_neighbors", _fewer_neighbours),
}


def _size_of(recipe: Recipe, task: str) -> int:
    return int(recipe.value_of(_KINDS[recipe.name].size, task))


def family_of(recipe: Recipe, task: str) -> str | None:
    """Return a name that is equal for recipes that can share their fits, or None for one that is fitted alone."""
    if recipe.name not in _KINDS:
        return None
    size = _KINDS[recipe.name].size
    others = {name: value for name, value in recipe.params.items() if name != size}
    is_seeded = isinstance(recipe.settings(task).get("random_state", 0), Integral)
    searches_otherwise = recipe.name == "knn" and others.keys() - {"weights"}
    return Recipe(recipe.name, others, recipe.seed).key if is_seeded and not searches_otherwise else None


def _fits_by_size(
    problem: Problem, largest: Recipe, sizes: list[int], split: Split, with_train: bool
) -> dict[int, Fit]:
    y = problem.y[split.train]
    if problem.classes and y.min() == y.max():
        return {}
    features, first = preprocess_split(problem, *split, with_train)
    estimator = largest.for_fit(problem).estimator(problem.task)
    work = _Work(problem, largest, estimator, features[: len(y)], y, features[first:], sizes, split.train)
    fits = grown(problem, estimator, work.learned, y, work.asked, sizes) or _KINDS[largest.name].fits(work)
    return {size: fit for size, fit in zip(sizes, fits) if fit.finite}


def fit_family(
    problem: Problem, recipes: Sequence[Recipe], splits: Sequence[Split], training_metrics: Sequence[str]
) -> list[Block]:
    """Return what `fit_and_predict` gives for each of the recipes, sharing the fits of the largest."""
    started = time.perf_counter()
    sizes = [_size_of(recipe, problem.task) for recipe in recipes]
    largest = recipes[int(np.argmax(sizes))]
    ready: dict[int, dict[int, Fit]] = {size: {} for size in sorted(sizes)}
    for index, split in enumerate(splits):
        with quietly(), suppress(Exception):  # each is then fitted alone, and fails for its own reason
            for size, fit in _fits_by_size(problem, largest, list(ready), split, bool(training_metrics)).items():
                ready[size][index] = fit
    share = (time.perf_counter() - started) / len(recipes)
    blocks = [
        fit_and_predict(problem, each, splits, training_metrics, ready[size]) for each, size in zip(recipes, sizes)
    ]
    return [replace(block, seconds=block.seconds + share) for block in blocks]
