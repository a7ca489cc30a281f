"""Fit a recipe on splits and predict, by the fitter that suits its kind."""

import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from sklearn import config_context

from ..data.problem import Problem
from ..learning.own import OwnRecipe
from ..learning.recipe import Recipe
from ..notices import first_line
from ..predictions.metrics import metric_named
from ..predictions.run import Block, ranking_of
from ..resampling.plan import Split
from .catalogue_fitter import CatalogueFitter
from .fit import Fit, Fitter
from .own_fitter import OwnFitter


def fitter_for(problem: Problem, recipe: Recipe) -> Fitter:
    """Return what fits this recipe. No other code in this folder tells the kinds of recipe apart."""
    if isinstance(recipe, OwnRecipe):
        return OwnFitter(problem, recipe)
    return CatalogueFitter(problem, recipe)


def _fit_or_refuse(problem: Problem, fitter: Fitter, split: Split, with_train: bool) -> Fit:
    if not (with_train or len(split.test)):  # a resample that drew every row
        return Fit(problem.y[:0], np.empty((0, len(problem.classes))) if problem.classes else None)
    fit = fitter.fit(split, with_train)
    if not fit.finite:
        raise ValueError("The predictions are not finite numbers: the fit diverged, or no feature varies.")
    return fit


def _margins(done: list[tuple[np.ndarray, Fit, slice]]) -> np.ndarray | None:
    if all(fit.margins is None for _, fit, _ in done):
        return None
    return np.concatenate([ranking_of(fit.scores, fit.margins)[part] for _, fit, part in done])


def _stack(problem: Problem, parts: list[tuple[np.ndarray, Fit | None, slice]]) -> Block:
    done = [(rows, fit, part) for rows, fit, part in parts if fit is not None]
    scores = [fit.scores[part] for _, fit, part in done if fit.scores is not None]
    return Block(
        sizes=np.array([0 if fit is None else len(rows) for rows, fit, _ in parts]),
        rows=np.concatenate([np.empty(0, int), *(rows for rows, _, _ in done)], dtype=np.int32),
        predicted=np.concatenate(
            [problem.y[:0], *(fit.predicted[part] for _, fit, part in done)], dtype=problem.y.dtype
        ),
        scores=np.concatenate([np.empty((0, len(problem.classes))), *scores]) if problem.classes else None,
        margins=_margins(done),
    )


def failed_block(problem: Problem, splits: int, reason: str) -> Block:
    """Make the block of a batch whose worker gave no answer: it has no predictions, and the reason for each split."""
    empty = _stack(problem, [(problem.rows, None, slice(0))] * splits)
    return replace(empty, errors=(reason,) * splits)


@contextmanager
def quietly() -> Iterator[None]:
    """Silence warnings during fits, and skip the checks of data and parameters, which were made beforehand."""
    with (
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        yield


def fit_and_predict(
    problem: Problem,
    recipe: Recipe,
    splits: Sequence[Split],
    training_metrics: Sequence[str] = (),
    ready: dict[int, Fit] | None = None,
) -> Block:
    """Fit on each split's training rows and predict its test rows. A failure comes back as data.

    `ready` holds, by position, the fits that came out of a larger model's.
    """
    with_train = bool(training_metrics)
    fitter = fitter_for(problem, recipe)
    started = time.perf_counter()  # only now: unpacking an own estimator may have loaded its library
    errors = []
    with quietly():
        fits = fitter.fit_together(splits, with_train) | (ready or {})
        for index, split in enumerate(splits):
            if index not in fits:
                try:
                    fits[index] = _fit_or_refuse(problem, fitter, split, with_train)
                except Exception as error:
                    errors.append(first_line(error))

    test_parts = []
    for index, (train, test) in enumerate(splits):
        first = len(train) if with_train else 0
        test_parts.append((test, fits.get(index), slice(first, None)))
    tested = _stack(problem, test_parts)
    training = {}
    if with_train:
        train_parts = [(train, fits.get(index), slice(len(train))) for index, (train, _) in enumerate(splits)]
        trained = _stack(problem, train_parts)
        outcomes = trained.outcomes(problem)
        training = {str(name): metric_named(name).by_split(outcomes, trained.sizes) for name in training_metrics}
    return replace(
        tested,
        training=training,
        errors=tuple(errors),
        unconverged=sum(not fit.converged for fit in fits.values()),
        kernel_fault=fitter.kernel_fault(),
        seconds=time.perf_counter() - started,
    )


def fit_and_score(
    problem: Problem, recipe: Recipe, splits: Sequence[Split], training_metrics: Sequence[str], metrics: Sequence[str]
) -> Block:
    """Fit as `fit_and_predict` does, but return only each split's scores, and not its rows."""
    block = fit_and_predict(problem, recipe, splits, training_metrics)
    outcomes = block.outcomes(problem)
    empty = _stack(problem, [])
    tested = {str(name): metric_named(name).by_split(outcomes, block.sizes) for name in metrics}
    return replace(block, rows=empty.rows, predicted=empty.predicted, scores=empty.scores, margins=None, tested=tested)
