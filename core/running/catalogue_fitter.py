"""Fit a model of the catalogue. Exact shortcuts take the splits that they can, and scikit-learn the rest."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Lasso
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import BaseDecisionTree
from typing_extensions import override

from ..data.problem import Problem
from ..learning.preprocessing import feature_frame, widened
from ..learning.recipe import Recipe
from ..learning.shortcuts.compiled import KERNELS, ensemble_for, fault_of, kernel_for
from ..learning.shortcuts.designs import Designs, shared_designs, single_design
from ..learning.shortcuts.features import preprocess_split
from ..learning.shortcuts.solvers import Solver, solver_for
from ..resampling.plan import Split
from .fit import Fit, Fitter, from_margins, from_outputs, in_all_classes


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


def _weighted(designs: Designs, weights: np.ndarray) -> Designs:
    """Weight the rows of each split's fit, as `Recipe.fit_arguments` does. The preprocessing stays unweighted."""
    weighted = designs.weights * weights
    scale = designs.weights.sum(axis=1, keepdims=True) / weighted.sum(axis=1, keepdims=True)
    return replace(designs, weights=weighted * scale)


def _solve_together(problem: Problem, solver: Solver, splits: Sequence[Split], with_train: bool) -> dict[int, Fit]:
    fits = {}
    for known, trains in _by_classes_seen(problem, splits).items():
        # A row of an unseen class has no weight, so any class number will do for it.
        targets = np.searchsorted(known[:-1], problem.y) if known else problem.y
        classes = np.array(known)
        for members, designs in shared_designs(problem, trains):
            if problem.weights is not None:
                designs = _weighted(designs, problem.weights)
            with suppress(np.linalg.LinAlgError):
                outputs, solved = solver(designs, targets)
                for index, output, done in zip(members, outputs, solved & designs.sound):
                    asked = output[np.concatenate(splits[index]) if with_train else splits[index].test]
                    fit = from_outputs(problem, asked, classes)
                    if done and fit.finite:
                        fits[index] = fit
    return fits


def _solve_alone(
    problem: Problem, recipe: Recipe, solver: Solver, features: np.ndarray, train: np.ndarray, first: int
) -> Fit | None:
    y = problem.y[train]
    if degree := recipe.degree(problem.task):
        features = PolynomialFeatures(degree, include_bias=False, order="F").fit_transform(features)
    known, targets = np.unique(y, return_inverse=True) if problem.classes else (y, y)
    design = single_design(features, len(y))
    design.weights[0, : len(y)] = problem.weights_of(train)
    try:
        outputs, solved = solver(design, np.pad(targets, (0, len(features) - len(y))))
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
    """Predict by a compiled kernel, with the whole model, or with its first `sizes` trees or rounds of boosting.

    The list is empty if no kernel can do it.
    """
    ensemble = ensemble_for(estimator, learned, y) if problem.weights is None else None
    if not (ensemble and ensemble.takes(asked)):
        return []
    return [from_outputs(problem, outputs, ensemble.classes) for outputs in ensemble.predictions(asked, sizes)]


def _fit_estimator(problem: Problem, recipe: Recipe, features: np.ndarray, train: np.ndarray, first: int) -> Fit:
    y = problem.y[train]
    estimator = recipe.for_fit(problem).estimator(problem.task)
    if fits := grown(problem, estimator, features[: len(y)], y, features[first:]):
        return fits[0]
    options = {}
    if isinstance(estimator, BaseDecisionTree):  # on a small table its checks cost as much as its fit
        features = features.astype(np.float32)
        options = {"check_input": False}
    if isinstance(estimator, Lasso) and len(y) > features.shape[1]:
        estimator.set_params(precompute=True)  # the same steps, taken on the columns' products and not on every row
    estimator.fit(features[: len(y)], y, **options, **recipe.fit_arguments(problem, estimator, train))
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
    fit = _solve_alone(problem, recipe, solver, features, split.train, first) if solver else None
    return fit or _fit_estimator(problem, recipe, features, split.train, first)


class CatalogueFitter(Fitter):
    """This fitter always preprocesses, and its models learn the classes' numbers."""

    def __init__(self, problem: Problem, recipe: Recipe) -> None:
        self.problem = problem
        self.recipe = recipe
        self._solver = solver_for(problem, recipe)
        self._kind, _ = recipe.model.estimators[problem.task]

    @override
    def fit_together(self, splits: Sequence[Split], with_train: bool) -> dict[int, Fit]:
        if self._kind in KERNELS and self.problem.weights is None:
            # A batch that is going to load a kernel should have it from its first fit.
            kernel_for(self.recipe.final_estimator(self.problem.task), self.problem.y, fits=len(splits) - 1)
        if self._solver is None or self.recipe.degree(self.problem.task):
            return {}
        return _solve_together(self.problem, self._solver, splits, with_train)

    @override
    def fit(self, split: Split, with_train: bool) -> Fit:
        return _fit_alone(self.problem, self.recipe, self._solver, split, with_train)

    @override
    def kernel_fault(self) -> str:
        return fault_of(self._kind)

    @override
    def features(self, positions: np.ndarray) -> pd.DataFrame:
        return feature_frame(self.problem).iloc[positions]

    @override
    def target(self, positions: np.ndarray) -> np.ndarray:
        return widened(self.problem.y[positions])

    @override
    def predict(self, fitted: Any, target: Any, features: Any, rows: int) -> Fit:
        return predict_with(self.problem, self.recipe, fitted, features)
