"""Set predictions beside the truth, and compute the rank statistics of the ROC curve."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.problem import Problem

_CACHED_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Outcomes are all that a metric reads: a row's target, and what was predicted for it.

    Classes are numbered from 0.
    """

    y: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None  # rows × classes: probabilities, or margins for models without them
    classes: int
    positive: int | None
    centre: float  # near the mean target, so that its variance loses no digits
    margins: np.ndarray | None = None  # for the second of two classes; if given, rows are ranked by these
    weights: np.ndarray | None = None  # None where all rows count alike

    @classmethod
    def of(
        cls,
        problem: Problem,
        rows: np.ndarray,
        predicted: np.ndarray,
        scores: np.ndarray | None,
        margins: np.ndarray | None = None,
    ) -> "Outcomes":
        """Join predictions for these positions in the problem to their targets."""
        centre = 0.0 if problem.classes else float(problem.y.mean())
        weights = None if problem.weights is None else problem.weights[rows]
        return cls(problem.y[rows], predicted, scores, len(problem.classes), problem.positive, centre, margins, weights)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, positions: np.ndarray | slice) -> "Outcomes":
        """Return some of the rows. The positions count within these outcomes, not within the problem."""
        arrays = {name: getattr(self, name) for name in ("y", "predicted", "scores", "margins", "weights")}
        return replace(self, **{name: array[positions] for name, array in arrays.items() if array is not None})

    @property
    def row_weights(self) -> np.ndarray:
        """Return `weights`, or 1 for every row."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def judged_classes(self) -> np.ndarray:
        """Return the positive class of two; of more, all of them, to be averaged with equal weight."""
        return np.arange(self.classes) if self.positive is None else np.array([self.positive])

    @property
    def class_scores(self) -> np.ndarray:
        """Return `scores`, for callers that know this to be a classification."""
        assert self.scores is not None
        return self.scores

    def ranking(self, label: int) -> np.ndarray:
        """Return values that are higher for the rows that seem more likely to be of this class."""
        if self.margins is None:
            return self.class_scores[:, label]
        return self.margins if label == 1 else -self.margins


def placements(
    scores: np.ndarray, positive: np.ndarray, segments: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return, for each row, the share of its segment's other class that it is rightly ranked against.

    Ties count half.
    """
    order = np.lexsort((scores, segments))
    score = scores[order]
    segment = segments[order]
    is_positive = positive[order]
    starts_tie = np.r_[True, (score[1:] != score[:-1]) | (segment[1:] != segment[:-1])]
    tie = np.cumsum(starts_tie) - 1
    tie_segment = segment[starts_tie]
    weight = 1 if weights is None else weights[order]
    positives = np.bincount(tie, weight * is_positive)
    negatives = np.bincount(tie, weight * ~is_positive)
    all_positives = np.bincount(tie_segment, positives)
    all_negatives = np.bincount(tie_segment, negatives)
    below = np.cumsum(negatives) - negatives / 2 - (np.cumsum(all_negatives) - all_negatives)[tie_segment]
    above = np.cumsum(all_positives)[tie_segment] - np.cumsum(positives) + positives / 2
    result = np.empty(len(scores))
    with np.errstate(invalid="ignore"):
        result[order] = np.where(
            is_positive, (below / all_negatives[tie_segment])[tie], (above / all_positives[tie_segment])[tie]
        )
    return result


def auc_row_values(outcomes: Outcomes, segments: np.ndarray) -> np.ndarray:
    """Return per-row values whose mean in a segment is its AUC and whose spread gives DeLong's variance."""
    weights = outcomes.row_weights
    sizes = np.bincount(segments, weights)
    total = np.zeros(len(outcomes))
    for label in outcomes.judged_classes:
        positive = outcomes.y == label
        placed = placements(outcomes.ranking(label), positive, segments, outcomes.weights)
        positives = np.bincount(segments, weights * positive)
        with np.errstate(invalid="ignore", divide="ignore"):
            auc = (np.bincount(segments, weights * placed * positive) / positives)[segments]
            share = (positives / sizes)[segments]
            total += auc + (placed - auc) / np.where(positive, share, 1 - share)
    return total / len(outcomes.judged_classes)


def weighted_auc(outcomes: Outcomes, weights: np.ndarray) -> np.ndarray:
    """Return the AUC under each row of `weights`."""
    total = np.zeros(len(weights))
    for label in outcomes.judged_classes:
        scores = outcomes.ranking(label)
        positive = outcomes.y == label
        negatives = np.flatnonzero(~positive)[np.argsort(scores[~positive])]
        left, right = (np.searchsorted(scores[negatives], scores[positive], side) for side in ("left", "right"))
        positives = np.flatnonzero(positive)
        step = max(_CACHED_CELLS // max(len(scores), 1), 1)
        for start in range(0, len(weights), step):
            some = weights[start : start + step]
            below = np.zeros((len(some), len(negatives) + 1))
            np.cumsum(some.take(negatives, axis=1), axis=1, dtype=float, out=below[:, 1:])
            of_positives = some.take(positives, axis=1)
            wins = (of_positives * (below.take(left, axis=1) + below.take(right, axis=1))).sum(axis=1) / 2
            with np.errstate(invalid="ignore"):
                total[start : start + step] += wins / (of_positives.sum(axis=1) * below[:, -1])
    return total / len(outcomes.judged_classes)
