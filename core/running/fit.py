"""Define what fits a recipe, and what one fit predicted, with a column for every class whether or not it saw them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..resampling.plan import Split

_LOWEST_MARGIN = -1e30


class Fit(NamedTuple):
    """A fit holds the predictions for a split's test rows, after those for its training rows if they were wanted."""

    predicted: np.ndarray
    scores: np.ndarray | None
    converged: bool = True
    margins: np.ndarray | None = None

    @property
    def finite(self) -> bool:
        """Tell whether the outputs are usable numbers, which they are not if the fit diverged."""
        outputs = self.predicted if self.scores is None else self.scores
        return bool(np.abs(outputs).max(initial=0) < 1e70)


class Fitter(ABC):
    """A fitter fits one recipe on a problem's rows. Each kind of recipe has its own.

    `fit` and `fit_together` keep only predictions. The other methods serve a caller who fits the recipe's pipeline.
    """

    problem: Problem
    recipe: Recipe

    @abstractmethod
    def fit(self, split: Split, with_train: bool) -> Fit:
        """Fit on a split's training rows and predict its test rows, after the training rows if those are wanted."""

    def fit_together(self, splits: Sequence[Split], with_train: bool) -> dict[int, Fit]:
        """Return, by position, the fits of those splits that can be solved all at once."""
        return {}

    @abstractmethod
    def kernel_fault(self) -> str:
        """Say why the compiled kernel that this recipe's fits asked for could not be used, or nothing."""

    @abstractmethod
    def features(self, positions: np.ndarray) -> Any:
        """Return these rows' features as the recipe's pipeline takes them."""

    @abstractmethod
    def target(self, positions: np.ndarray) -> Any:
        """Return these rows' target as the recipe's pipeline takes it."""

    def surroundings(self) -> AbstractContextManager[None]:
        """Return the context in which the pipeline must be fitted and asked."""
        return nullcontext()

    @abstractmethod
    def predict(self, fitted: Any, target: Any, features: Any, rows: int) -> Fit:
        """Predict `rows` rows of features with the fitted pipeline. `target` is what it was fitted on."""


def in_all_classes(problem: Problem, scores: np.ndarray, known: np.ndarray, absent: float = 0.0) -> np.ndarray:
    """Widen `scores` to a column for every class.

    `known` numbers the columns that it has, and a class that the fit never saw gets `absent`.
    """
    if known.tolist() == list(range(len(problem.classes))):
        return scores
    full = np.full((len(scores), len(problem.classes)), absent)
    full[:, known] = scores
    return full


def from_margins(problem: Problem, margins: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Turn a `decision_function` into scores. With two classes it has one column, which speaks for the second."""
    if margins.ndim == 1:
        margins = np.column_stack([-margins, margins])
    return in_all_classes(problem, margins, known, absent=_LOWEST_MARGIN)


def from_outputs(problem: Problem, outputs: np.ndarray, known: np.ndarray | None) -> Fit:
    """Make a fit from amounts, or from the probabilities of the `known` classes, predicting the likeliest."""
    if not problem.classes:
        return Fit(outputs, None)
    assert known is not None
    scores = in_all_classes(problem, outputs, known)
    return Fit(scores.argmax(axis=1), scores)
