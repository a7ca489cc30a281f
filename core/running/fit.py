"""Hold what one fit predicted, with a column for every class of the problem, whichever of them the fit saw."""

from typing import NamedTuple

import numpy as np

from ..data.problem import Problem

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


def in_all_classes(problem: Problem, scores: np.ndarray, known: np.ndarray, absent: float = 0.0) -> np.ndarray:
    """Widen `scores` to a column for every class.

    `known` numbers the columns that it has, and a class that the fit never saw gets `absent`.
    """
    if np.array_equal(known, range(len(problem.classes))):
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
