"""Compute curves with pointwise bands: ROC, precision and recall, calibration, net benefit and residuals."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..predictions.run import Run
from . import guards, intervals
from .resampled import Sums, landmarks, resampled_confusions, resampled_sums
from .scorer import Scorer

GRID = np.linspace(0, 1, 101)
THRESHOLDS = GRID[1:-1]

_MOST_BINS = 10
_ROWS_IN_A_BIN = 20


@dataclass(frozen=True, eq=False)
class Band:
    """A band is a curve with an interval at each of its points. The intervals do not all hold at once."""

    x: np.ndarray
    y: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def has_intervals(self) -> bool:
        """Return whether there is a band to draw around the curve."""
        return not np.isnan(self.low).all()

    def without_intervals(self) -> Self:
        """Return the curve alone."""
        unknown = np.full(len(self.x), np.nan)
        return replace(self, low=unknown, high=unknown)


def standard_errors(run: Run, resampled: np.ndarray) -> np.ndarray:
    """Return the standard error at each point. Resampling holds the fits fixed, so several fits need more room."""
    known = np.ma.masked_invalid(resampled)
    return known.std(axis=0, ddof=1).filled(0) * (guards.BAND_OVER_FITS if run.fits > 1 else 1)


def of_shares(scorer: Scorer, x: np.ndarray, shares: np.ndarray, errors: np.ndarray, rows: np.ndarray) -> Band:
    """Return a band for shares, in Wilson form with a correction for continuity.

    `rows` counts those that each point is a share of.
    """
    quantile = scorer.t(scorer.problem.unit_count)
    shares = shares.clip(0, 1)
    rows = np.broadcast_to(np.maximum(rows, 1), x.shape)
    ends = [intervals.wilson_form(share, error, quantile, size, "") for share, error, size in zip(shares, errors, rows)]
    low, high = np.array([(each.low, each.high) for each in ends]).T
    return Band(x, shares, (low - 0.5 / rows).clip(0), (high + 0.5 / rows).clip(max=1))


def is_positive(scorer: Scorer, run: Run) -> np.ndarray:
    """Return whether each prediction's row is of the positive class."""
    return scorer.problem.y[run.rows] == scorer.problem.positive


def risks_of(scorer: Scorer, run: Run) -> np.ndarray:
    """Return each prediction's probability of the positive class."""
    return run.outcomes(scorer.problem).class_scores[:, scorer.problem.positive]


def _along_the_ranking(scorer: Scorer, run: Run) -> Sums:
    """Return the resampled confusions, from calling no row positive to calling all."""
    assert scorer.problem.positive is not None
    actual = is_positive(scorer, run)
    scores = run.outcomes(scorer.problem).ranking(scorer.problem.positive)
    sums = resampled_confusions(scorer.problem, run, actual, scores, np.r_[landmarks(actual, scores), np.inf])
    return Sums(*(each[..., ::-1, :] for each in sums))


def _in_each_round(curve: Callable[[np.ndarray], np.ndarray], sums: Sums) -> np.ndarray:
    """Compute a curve for each resample. One that lacks a class has none."""
    everything = sums.drawn[:, -1]
    return np.array([curve(each) for each in sums.drawn[(everything[:, 1] > 0) & (everything[:, 3] > 0)]])


def _recalls(confusions: np.ndarray) -> np.ndarray:
    """Return the recall at each false positive rate of the grid.

    Between thresholds the curve is straight, as ties make it.
    """
    _, alarms, _, hits = confusions.T
    return np.interp(GRID + 1e-12, alarms / alarms[-1], hits / hits[-1])


def roc(scorer: Scorer, run: Run) -> Band:
    """Return the true positive rate, by the false positive rate. Like all here, it needs rows of both sides."""
    sums = _along_the_ranking(scorer, run)
    errors = standard_errors(run, _in_each_round(_recalls, sums))
    return of_shares(scorer, GRID, _recalls(sums.observed), errors, sums.observed[-1, 3])


def _first_to_reach(confusions: np.ndarray) -> np.ndarray:
    """Return the confusions at the highest threshold that reaches each recall of the grid."""
    hits = confusions[:, 3]
    return confusions[np.searchsorted(hits / hits[-1], GRID[1:] - 1e-12)]


def _precisions(confusions: np.ndarray) -> np.ndarray:
    _, alarms, _, hits = _first_to_reach(confusions).T
    return hits / (hits + alarms)


def precision_recall(scorer: Scorer, run: Run) -> Band:
    """Return the precision at which each recall is first reached."""
    sums = _along_the_ranking(scorer, run)
    errors = standard_errors(run, _in_each_round(_precisions, sums))
    _, alarms, _, hits = _first_to_reach(sums.observed).T
    return of_shares(scorer, GRID[1:], _precisions(sums.observed), errors, hits + alarms)


def _benefits(confusions: np.ndarray) -> np.ndarray:
    odds = THRESHOLDS / (1 - THRESHOLDS)
    return (confusions[..., 3] - odds * confusions[..., 1]) / confusions.sum(axis=-1)


def net_benefit(scorer: Scorer, run: Run) -> Band:
    """Return Vickers and Elkin's net benefit: true positives for each row, less false ones at the odds of the
    threshold.
    """
    sums = resampled_confusions(scorer.problem, run, is_positive(scorer, run), risks_of(scorer, run), THRESHOLDS)
    benefits = _benefits(sums.observed)
    errors = standard_errors(run, _benefits(sums.drawn))
    quantile = scorer.t(scorer.problem.unit_count)
    # Resamples never hold a kind of row that the table lacks, so each side allows for one more.
    one_row = 1 / sums.observed.sum(axis=-1)
    below = quantile * np.hypot(errors, one_row * THRESHOLDS / (1 - THRESHOLDS))
    return Band(THRESHOLDS, benefits, benefits - below, benefits + quantile * np.hypot(errors, one_row))


def benefit_of_all(share: float) -> np.ndarray:
    """Return the net benefit, at each of THRESHOLDS, of treating every row when this share of them is positive."""
    return share - (1 - share) * THRESHOLDS / (1 - THRESHOLDS)


def bin_edges(run: Run, predicted: np.ndarray) -> np.ndarray:
    """Return the lower ends of up to ten bins of about equal size, none of them empty."""
    count = int(np.clip(len(np.unique(run.rows)) // _ROWS_IN_A_BIN, 2, _MOST_BINS))
    return np.unique(np.quantile(predicted, np.arange(count) / count, method="higher"))


def _binned_means(scorer: Scorer, run: Run, predicted: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return each bin's mean prediction, its mean value, that mean's standard error, and the rows in the bin."""
    edges = bin_edges(run, predicted)
    bins = np.searchsorted(edges, predicted, "right") - 1
    rows = resampled_sums(scorer.problem, run, bins, len(edges))
    sums = resampled_sums(scorer.problem, run, bins, len(edges), values)
    with np.errstate(invalid="ignore"):
        errors = standard_errors(run, sums.drawn / rows.drawn)
        weights = scorer.problem.weights_of(run.rows)
        centres = np.bincount(bins, weights * predicted) / np.bincount(bins, weights)
        by_bin = centres, sums.observed / rows.observed, errors, rows.observed
    return tuple(values[rows.observed > 0] for values in by_bin)  # a bin may hold only rows of no weight


def calibration(scorer: Scorer, run: Run) -> Band:
    """Return the observed share of the class, by its predicted probability."""
    return of_shares(scorer, *_binned_means(scorer, run, risks_of(scorer, run), is_positive(scorer, run)))


def residuals(scorer: Scorer, run: Run) -> Band:
    """Return the mean of actual minus predicted, by the predicted amount."""
    outcomes = run.outcomes(scorer.problem)
    x, means, errors, rows = _binned_means(scorer, run, outcomes.predicted, outcomes.y - outcomes.predicted)
    half_widths = errors * [scorer.t(min(size, scorer.problem.unit_count)) for size in rows]
    return Band(x, means, means - half_widths, means + half_widths)


ROC, PRECISION_RECALL, CALIBRATION, NET_BENEFIT = "ROC curve", "Precision and recall", "Calibration", "Net benefit"
OF_RANKINGS = {ROC: roc, PRECISION_RECALL: precision_recall}
OF_PROBABILITIES = {CALIBRATION: calibration, NET_BENEFIT: net_benefit}
