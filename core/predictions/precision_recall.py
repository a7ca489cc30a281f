"""Average precision is scikit-learn's step sum: the mean over positive rows of the precision at their score."""

import numpy as np

from .outcomes import Outcomes


def _one_class(scores: np.ndarray, positive: np.ndarray, segments: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.lexsort((-scores, segments))
    score = scores[order]
    segment = segments[order]
    is_positive = positive[order]
    starts_tie = np.r_[True, (score[1:] != score[:-1]) | (segment[1:] != segment[:-1])]
    tie = np.cumsum(starts_tie) - 1
    tie_segment = segment[starts_tie]

    def in_segment(values: np.ndarray) -> np.ndarray:
        return np.bincount(tie_segment, values)[tie_segment]

    def down_to(values: np.ndarray) -> np.ndarray:
        """Sum the values from the segment's highest score down to each tie."""
        return np.cumsum(values) - np.cumsum(np.bincount(tie_segment, values))[tie_segment] + in_segment(values)

    def from_here_down(values: np.ndarray) -> np.ndarray:
        return in_segment(values) - down_to(values) + values

    positives = np.bincount(tie, weights[order] * is_positive)
    rows = np.bincount(tie, weights[order])
    called = down_to(rows)
    called[called <= 1e-12 * in_segment(rows)] = np.inf  # only rows of no weight lie above, and they add nothing
    precision = down_to(positives) / called
    with np.errstate(invalid="ignore", divide="ignore"):
        average = in_segment(positives * precision) / in_segment(positives)
        # Any row lowers the precision at each positive below it. A positive row also raises it, and adds its own.
        of_any = -from_here_down(positives * precision / called)
        of_positive = from_here_down(positives / called) + precision - average
        influence = (of_any[tie] + is_positive * of_positive[tie]) * (in_segment(rows) / in_segment(positives))[tie]
    values = np.empty(len(scores))
    values[order] = average[tie] + influence
    return values


def row_values(outcomes: Outcomes, segments: np.ndarray) -> np.ndarray:
    """Return per-row values whose mean in a segment is its average precision, and whose spread gives its variance."""
    by_class = [
        _one_class(outcomes.ranking(label), outcomes.y == label, segments, outcomes.row_weights)
        for label in outcomes.judged_classes
    ]
    return np.mean(by_class, axis=0)


def weighted(outcomes: Outcomes, weights: np.ndarray) -> np.ndarray:
    """Return the average precision under each row of `weights`."""
    total = np.zeros(len(weights))
    for label in outcomes.judged_classes:
        order = np.argsort(-outcomes.ranking(label))
        rising = -outcomes.ranking(label)[order]
        places = np.flatnonzero(outcomes.y[order] == label)
        # Each positive row is called together with all that tie with it.
        last_row = np.searchsorted(rising, rising[places], "right") - 1
        last_positive = np.searchsorted(places, last_row, "right") - 1
        of_positives = weights[:, order[places]]
        called = np.cumsum(weights[:, order], axis=1, dtype=float)[:, last_row]
        found = np.cumsum(of_positives, axis=1, dtype=float)[:, last_positive]
        precision = np.divide(found, called, out=np.zeros_like(found), where=called > 0)
        with np.errstate(invalid="ignore"):
            total += (of_positives * precision).sum(axis=1) / of_positives.sum(axis=1)
    return total / len(outcomes.judged_classes)
