"""Compute intervals and paired tests for fixed predictions, where only the sample of rows is uncertain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from ..data.columns.arrays import FEWEST_ROWS
from ..predictions.metric_type import Among
from ..predictions.outcomes import placements
from ..predictions.run import Block, Run
from ..resampling.plan import unit_noun
from . import guards, intervals, splitting
from .estimate import Estimate
from .paired import mcnemar
from .scorer import Scorer

_MOST_RESAMPLED = 5_000  # rows; with more, the delta method gives the same error at a hundredth of the cost
_FEW_IN_A_CLASS = 10  # below this, DeLong's normal quantile finds winners that are not there
_FEW_MISPLACED = 3  # of the rarer class's rows, as the AUC counts them
_PLACED_PER_ROW = 2  # a placement is a share and not a yes or no, so a row is worth more than one trial


@dataclass(frozen=True)
class Gap:
    """A gap is the first model's score minus the second's, on the same rows. It is all NaN if it cannot be told."""

    difference: float
    low: float
    high: float
    p: float
    test: str
    rows: int = 0  # that it was measured on

    def reversed(self) -> "Gap":
        """Return the second model's score minus the first's."""
        return replace(self, difference=-self.difference, low=-self.high, high=-self.low)


def on_rows(scorer: Scorer, runs: Sequence[Run], rows: np.ndarray) -> tuple[Scorer, list[Run]]:
    """Return the scorer and the runs as if the problem had only these rows.

    Each run is one split, and predicts them all.
    """
    narrowed = []
    for run in runs:
        part = run.outcomes(scorer.problem).take(pd.Index(run.rows).get_indexer(rows))
        block = Block(np.array([len(rows)]), np.arange(len(rows)), part.predicted, part.scores, margins=part.margins)
        narrowed.append(Run((block,)))
    return replace(scorer, problem=scorer.problem.subset(rows)), narrowed


def counts_negative_calls(scorer: Scorer) -> bool:
    """Return whether the metric takes every row that is not called positive to be called the other of two classes."""
    return scorer.metric.among in (Among.NEGATIVES, Among.CALLED_NEGATIVE) and len(scorer.problem.classes) == 2


def _as_counted(scorer: Scorer, run: Run) -> Run:
    """Count a label that is neither of two classes as a positive call, where it would pass for a negative one."""
    if not counts_negative_calls(scorer):
        return run
    (block,) = run.blocks
    assert scorer.problem.positive is not None
    return Run((replace(block, predicted=np.where(block.predicted > 1, scorer.problem.positive, block.predicted)),))


def _uses_delong(scorer: Scorer) -> bool:
    return scorer.problem.has_plain_rows and splitting.is_one_auc(scorer)


def _uses_mcnemar(scorer: Scorer) -> bool:
    """Return whether the score is a share of rows that are the same for both runs: all rows, or one class's."""
    return (
        scorer.problem.has_plain_rows
        and splitting.is_one_proportion(scorer)
        and (scorer.metric.per_row or scorer.metric.is_within_a_class)
    )


def _sides(scorer: Scorer, run: Run) -> tuple[np.ndarray, int]:
    """Return which rows are positive, and how many the rarer side has."""
    positive = scorer.problem.y[run.rows] == scorer.problem.positive
    return positive, int(min(positive.sum(), (~positive).sum()))


class _Errors:
    """This gives the standard errors of runs on the same rows, and of their differences. Whole groups count as one."""

    def __init__(self, scorer: Scorer, runs: Sequence[Run], seed: int) -> None:
        self._units = scorer.problem.units[runs[0].rows]
        self._count = scorer.problem.unit_count
        # A resample can separate the classes, and then has no calibration slope.
        self._resamples = len(self._units) <= _MOST_RESAMPLED and scorer.metric.ideal is None
        self.name = f"resampled {unit_noun(scorer.problem)}" if self._resamples else "delta method"
        outcomes = [run.outcomes(scorer.problem) for run in runs]
        if self._resamples:
            weights = np.concatenate([*splitting.resample_weights(self._units, seed=seed)])
            self._values = [scorer.metric.weighted(each, weights) for each in outcomes]
        else:
            self._values = [scorer.metric.row_values(each, runs[0].segments) for each in outcomes]

    def of(self, first: int, minus: int | None = None) -> float:
        """Return the standard error of the run at one position, or of its difference from another.

        All meet the same resamples, which pairs them.
        """
        values = self._values[first] if minus is None else self._values[first] - self._values[minus]
        return self._error_of(values) * (guards.FIXED_ON_SMALL_DATA if self._count < guards.SMALL_DATA else 1)

    def _error_of(self, values: np.ndarray) -> float:
        if not self._resamples:
            return intervals.clustered_error(values, self._units)
        scores = splitting.known(values)
        if len(scores) < 2 or self._count < 2:
            return np.nan
        # The bootstrap's variance is too small by (n − 1)/n, which matters with few groups.
        return float(scores.std(ddof=1) * (self._count / (self._count - 1)) ** 0.5)


def _from_spread(scorer: Scorer, run: Run, error: float, name: str) -> Estimate:
    scores = run.scores(scorer.problem, scorer.metric)
    score = float(scores[0])
    if np.isnan(score):
        return Estimate(score, None, scores)
    units = scorer.problem.unit_count
    # With no spread to go by, a group's rows may all be one and the same.
    size = (len(run.rows) if error > 1e-12 else units) * scorer.support(run)
    interval = scorer.shaped(score, error, scorer.t(units), name, size, skewed=True, tail=guards.tail(scorer, run))
    return Estimate(score, interval, scores)


def _auc(scorer: Scorer, run: Run) -> Estimate:
    """Return DeLong's interval as published or, where it would rest on a few misplaced rows, in Wilson form."""
    estimate = splitting.holdout(scorer, run)
    _, rarer = _sides(scorer, run)
    if not (estimate.interval and rarer * min(estimate.score, 1 - estimate.score) < _FEW_MISPLACED):
        return estimate
    error = splitting.delong_error(scorer, run)
    interval = scorer.shaped(estimate.score, error, scorer.z, splitting.DELONG, _PLACED_PER_ROW * rarer)
    return replace(estimate, interval=interval)


def estimates_of(scorer: Scorer, runs: Sequence[Run], seed: int = 0) -> list[Estimate]:
    """Estimate each run, which is one split.

    A share of independent rows gets Wilson's interval, their AUC gets DeLong's, and the rest are resampled.
    """
    runs = [_as_counted(scorer, run) for run in runs]
    if _uses_delong(scorer):
        return [_auc(scorer, run) for run in runs]
    if scorer.problem.has_plain_rows and splitting.is_one_proportion(scorer):
        return [splitting.holdout(scorer, run) for run in runs]
    errors = _Errors(scorer, runs, seed)
    return [_from_spread(scorer, run, errors.of(position), errors.name) for position, run in enumerate(runs)]


def _from_error(scorer: Scorer, difference: float, error: float, size: float, quantile_size: float, test: str) -> Gap:
    """Test a difference by its standard error.

    `size` counts the units that the metric rests on. The t quantile is that of a mean of `quantile_size` values.
    """
    if error < 1e-12 * abs(difference):
        error = abs(difference) / size**0.5  # every unit agrees, which is no more than so many can show
    half_width = scorer.t(quantile_size) * error
    p = 2 * float(special.stdtr(max(quantile_size - 1, 1), -abs(difference) / error if error else 0.0))
    widest = scorer.metric.high - scorer.metric.low
    low, high = np.clip([difference - half_width, difference + half_width], -widest, widest).tolist()
    return Gap(difference, low, high, p, test)


def _delong(scorer: Scorer, first: Run, second: Run, difference: float) -> Gap:
    """Test two AUCs as DeLong et al. do, by the variance of the differences of the rows' placements."""
    problem = scorer.problem
    assert problem.positive is not None
    positive, rarer = _sides(scorer, first)
    if rarer < 2:
        return Gap(difference, np.nan, np.nan, np.nan, "DeLong")
    one_segment = np.zeros(len(positive), dtype=int)
    placed = [
        placements(run.outcomes(problem).ranking(problem.positive), positive, one_segment) for run in (first, second)
    ]
    apart = placed[0] - placed[1]
    variance = sum(apart[side].var(ddof=1) / side.sum() for side in (positive, ~positive))
    return _from_error(scorer, difference, variance**0.5, rarer, rarer if rarer < _FEW_IN_A_CLASS else np.inf, "DeLong")


def _mcnemar(scorer: Scorer, first: Run, second: Run, difference: float) -> Gap:
    """Run McNemar's exact test. Bonett and Price's interval adds one row to each kind of disagreement."""
    problem = scorer.problem
    y = problem.y[first.rows]
    counted = np.ones(len(y), dtype=bool)
    if scorer.metric.among is Among.POSITIVES:
        counted = y == problem.positive
    elif scorer.metric.among is Among.NEGATIVES:
        counted = y != problem.positive
    first_right, second_right = ((run.outcomes(problem).predicted == y)[counted] for run in (first, second))
    if np.isnan(difference):
        return Gap(difference, np.nan, np.nan, np.nan, "McNemar")
    only_first = int((first_right & ~second_right).sum())
    only_second = int((second_right & ~first_right).sum())
    size = len(first_right) + 2
    wins = (only_first + 1) / size
    losses = (only_second + 1) / size
    centre = scorer.metric.sign * (wins - losses)
    half_width = scorer.z * ((wins + losses - centre**2) / size) ** 0.5
    low = min(max(centre - half_width, -1), difference)
    high = max(min(centre + half_width, 1), difference)
    return Gap(difference, low, high, mcnemar(only_first, only_second), "McNemar")


def _gaps_on_all_rows(scorer: Scorer, runs: Sequence[Run], seed: int) -> dict[tuple[int, int], Gap]:
    runs = [_as_counted(scorer, run) for run in runs]
    scores = [float(run.scores(scorer.problem, scorer.metric)[0]) for run in runs]
    pairs = list(combinations(range(len(runs)), 2))
    if _uses_delong(scorer) or _uses_mcnemar(scorer) or not pairs:
        test = _delong if _uses_delong(scorer) else _mcnemar
        return {(a, b): test(scorer, runs[a], runs[b], scores[a] - scores[b]) for a, b in pairs}
    errors = _Errors(scorer, runs, seed)
    units = scorer.problem.unit_count
    gaps = {}
    for a, b in pairs:
        size = max(min(units, len(runs[a].rows) * min(scorer.support(runs[a]), scorer.support(runs[b]))), 2)
        error = errors.of(a, minus=b)
        if scorer.metric.proportion:  # resamples hold no disagreement that the rows lack, so allow for one more
            error = np.hypot(error, (scorer.metric.high - scorer.metric.low) / size)
        gap = _from_error(scorer, scores[a] - scores[b], error, size, size, errors.name)
        gaps[a, b] = gap if np.isfinite(gap.difference + error) else replace(gap, p=np.nan)
    return gaps


def _gap_on_shared_rows(scorer: Scorer, first: Run, second: Run, seed: int) -> Gap:
    rows = np.intersect1d(first.rows, second.rows)
    if len(rows) < FEWEST_ROWS:
        return Gap(np.nan, np.nan, np.nan, np.nan, "none", len(rows))
    return replace(_gaps_on_all_rows(*on_rows(scorer, [first, second], rows), seed)[0, 1], rows=len(rows))


def gaps_between(scorer: Scorer, runs: Sequence[Run], seed: int = 0) -> dict[tuple[int, int], Gap]:
    """Return the gap between every two runs, by their positions, the earlier first.

    Each is measured on the rows that both predict.
    """
    rows = runs[0].rows
    if all(np.array_equal(run.rows, rows) for run in runs):
        gaps = _gaps_on_all_rows(*on_rows(scorer, runs, rows), seed)
        return {pair: replace(gap, rows=len(rows)) for pair, gap in gaps.items()}
    return {(a, b): _gap_on_shared_rows(scorer, runs[a], runs[b], seed) for a, b in combinations(range(len(runs)), 2)}


def estimate_of(run: Run, seed: int, scorer: Scorer) -> Estimate:
    """Estimate the score of one set of predictions. The scorer comes last, so that a scorecard can vary it."""
    return estimates_of(scorer, [run], seed)[0]
