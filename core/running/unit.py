"""Fit a recipe on splits and predict. Exact shortcuts take the splits that they can, and scikit-learn the rest."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.linear_model import Lasso
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import BaseDecisionTree

from ..data.problem import Problem
from ..learning.own import OwnRecipe
from ..learning.recipe import Recipe
from ..learning.shortcuts.designs import shared_designs, single_design
from ..learning.shortcuts.features import preprocess_split
from ..learning.shortcuts.solvers import Solver, solver_for
from ..learning.shortcuts.trees import grove_for
from ..notices import first_line
from ..predictions.metrics import METRICS
from ..predictions.run import Block, ranking_of
from ..resampling.plan import Split
from .fit import Fit, from_margins, from_outputs, in_all_classes
from .own_unit import Inputs, fit_own


def _by_classes_seen(problem: Problem, splits: Sequence[Split]) -> dict[tuple[int, ...], dict[int, np.ndarray]]:
    """Group the splits' training rows by the classes that they hold, since a fit knows of no others.

    A split with one class needs no solver, and is left out.
    """
    alike: dict[tuple[int, ...], dict[int, np.ndarray]] = {}
    for index, (train, _) in enumerate(splits):
        known = tuple(np.bincount(problem.y[train]).nonzero()[0].tolist()) if problem.classes else ()
        if len(known) != 1:
            alike.setdefault(known, {})[index] = train
    return alike


def _solve_together(problem: Problem, solver: Solver, splits: Sequence[Split], with_train: bool) -> dict[int, Fit]:
    fits = {}
    for known, trains in _by_classes_seen(problem, splits).items():
        # A row of an unseen class has no weight, so any class number will do for it.
        targets = np.searchsorted(known[:-1], problem.y) if known else problem.y
        for members, designs in shared_designs(problem, trains):
            with suppress(np.linalg.LinAlgError):
                outputs, solved = solver(designs, targets)
                for index, output, done in zip(members, outputs, solved & designs.sound):
                    asked = output[np.concatenate(splits[index]) if with_train else splits[index].test]
                    fit = from_outputs(problem, asked, np.array(known))
                    if done and fit.finite:
                        fits[index] = fit
    return fits


def _solve_alone(
    problem: Problem, recipe: Recipe, solver: Solver, features: np.ndarray, y: np.ndarray, first: int
) -> Fit | None:
    if degree := recipe.degree(problem.task):
        features = PolynomialFeatures(degree, include_bias=False, order="F").fit_transform(features)
    known, targets = np.unique(y, return_inverse=True) if problem.classes else (y, y)
    try:
        outputs, solved = solver(single_design(features, len(y)), np.pad(targets, (0, len(features) - len(y))))
    except np.linalg.LinAlgError:
        return None
    if not solved[0]:
        return None
    return from_outputs(problem, outputs[0, first:], known)


def _converged(estimator: Any) -> bool:
    final = getattr(estimator, "regressor_", estimator[-1] if hasattr(estimator, "steps") else estimator)
    most = getattr(final, "max_iter", None)
    used = getattr(final, "n_iter_", None)
    if most is None or used is None or hasattr(final, "n_trees_per_iteration_"):  # boosting runs all its rounds
        return True
    return bool(most < 0 or np.max(used) < most)


def predict_with(problem: Problem, recipe: Recipe, fitted: Any, asked: Any, **options: Any) -> Fit:
    """Predict the `asked` rows with a fitted model of the catalogue."""
    if not problem.classes:
        return Fit(fitted.predict(asked, **options), None)
    if hasattr(fitted, "predict_proba"):
        scores = in_all_classes(problem, fitted.predict_proba(asked, **options), fitted.classes_)
        return Fit(scores.argmax(axis=1) if recipe.model.predicts_likeliest else fitted.predict(asked), scores)
    margins = fitted.decision_function(asked)
    sign_decides = margins.ndim == 1 and margins.all()  # which saves an SVM a second pass over its support vectors
    predicted = fitted.classes_[(margins > 0).astype(int)] if sign_decides else fitted.predict(asked)
    return Fit(predicted, from_margins(problem, margins, fitted.classes_))


def grown(
    problem: Problem, estimator: Any, learned: np.ndarray, y: np.ndarray, asked: np.ndarray, sizes: Sequence[int] = ()
) -> list[Fit]:
    """Predict by the compiled kernel, with the whole tree or forest, or with its first `sizes` trees.

    The list is empty if the kernel cannot do it.
    """
    grove = grove_for(estimator, learned, y)
    if not (grove and grove.takes(asked)):
        return []
    return [from_outputs(problem, outputs, grove.classes) for outputs in grove.predictions(asked, sizes)]


def _fit_estimator(problem: Problem, recipe: Recipe, features: np.ndarray, y: np.ndarray, first: int) -> Fit:
    estimator = recipe.for_fit(problem).estimator(problem.task)
    if fits := grown(problem, estimator, features[: len(y)], y, features[first:]):
        return fits[0]
    options = {}
    if isinstance(estimator, BaseDecisionTree):  # on a small table its checks cost as much as its fit
        features = features.astype(np.float32)
        options = {"check_input": False}
    if isinstance(estimator, Lasso) and len(y) > features.shape[1]:
        estimator.set_params(precompute=True)  # the same steps, taken on the columns' products and not on every row
    estimator.fit(features[: len(y)], y, **options)
    fit = predict_with(problem, recipe, estimator, features[first:], **options)
    return fit._replace(converged=_converged(estimator))


def _fit_alone(problem: Problem, recipe: Recipe, solver: Solver | None, split: Split, with_train: bool) -> Fit:
    y = problem.y[split.train]
    asked = len(split.test) + (len(split.train) if with_train else 0)
    if problem.classes and y.min() == y.max():
        # Shown one class, any model can only answer with it.
        return from_outputs(problem, np.ones((asked, 1)), y[:1])
    if (fewest := recipe.fewest_rows(problem.task)) > len(y):
        raise ValueError(f"Some splits train on fewer rows than the {fewest:,} neighbours of n_neighbors.")
    features, first = preprocess_split(problem, *split, with_train)
    fit = _solve_alone(problem, recipe, solver, features, y, first) if solver else None
    return fit or _fit_estimator(problem, recipe, features, y, first)


def _fit_or_refuse(problem: Problem, fit_one: Callable[[Split, bool], Fit], split: Split, with_train: bool) -> Fit:
    if not (with_train or len(split.test)):  # a resample that drew every row
        return Fit(problem.y[:0], np.empty((0, len(problem.classes))) if problem.classes else None)
    fit = fit_one(split, with_train)
    if not fit.finite:
        raise ValueError("The predictions are not finite numbers: the fit diverged, or no feature varies.")
    return fit


def _fitter(problem: Problem, recipe: Recipe, solver: Solver | None) -> Callable[[Split, bool], Fit]:
    if not isinstance(recipe, OwnRecipe):
        return partial(_fit_alone, problem, recipe, solver)
    recipe.check(problem)  # an estimator that did not reach this worker is no failure of a fit
    return partial(fit_own, problem, recipe, Inputs(problem, recipe))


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
    solver = solver_for(problem, recipe)
    fit_one = _fitter(problem, recipe, solver)
    started = time.perf_counter()  # only now: unpacking an own estimator may have loaded its library
    fits = dict(ready or {})
    errors = []
    with quietly():
        if solver and not recipe.degree(problem.task):
            fits = _solve_together(problem, solver, splits, with_train)
        for index, split in enumerate(splits):
            if index not in fits:
                try:
                    fits[index] = _fit_or_refuse(problem, fit_one, split, with_train)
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
        training = {name: METRICS[name].by_split(outcomes, trained.sizes) for name in training_metrics}
    return replace(
        tested,
        training=training,
        errors=tuple(errors),
        unconverged=sum(not fit.converged for fit in fits.values()),
        seconds=time.perf_counter() - started,
    )


def fit_and_score(
    problem: Problem, recipe: Recipe, splits: Sequence[Split], training_metrics: Sequence[str], metrics: Sequence[str]
) -> Block:
    """Fit as `fit_and_predict` does, but return only each split's scores, and not its rows."""
    block = fit_and_predict(problem, recipe, splits, training_metrics)
    outcomes = block.outcomes(problem)
    empty = _stack(problem, [])
    tested = {name: METRICS[name].by_split(outcomes, block.sizes) for name in metrics}
    return replace(block, rows=empty.rows, predicted=empty.predicted, scores=empty.scores, margins=None, tested=tested)
