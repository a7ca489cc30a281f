"""Estimate a score, or two models' difference, by repeated k-fold, with a variance that the repeats measure.

The variance of the rows' losses is not enough, because the losses are not independent: row i helps to train the fit
that is tested on row j, and j helps the fit that is tested on i. Rows that share a fold lose that help together. So
the more a fold's rows move together from one repeat to the next, the more the losses depend on one another.

docs/coverage.md derives the rule and reports how often it holds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..predictions.metrics import LABELS
from ..predictions.run import Run
from ..resampling.plan import Plan
from . import guards, intervals
from .estimate import Estimate
from .scorer import Scorer
from .splitting import known, mean_of, mean_over_splits

FOLDS = 10
REPEATS = 5
FEWEST_REPEATS = 2  # with one, nothing shows how a row's loss changes with the training rows
_FEWEST_DF = 3
_FEW_UNITS = 50
_TRUSTED_ERRORS = 10  # as many as the normal approximation asks for


@dataclass(frozen=True)
class Variances:
    """These are the variances that repeated k-fold measures. Each is scaled as the variance of a mean over all rows."""

    rows: float  # V: of one repeat's score, if its losses were independent
    instability: float  # U: the part of V that comes from which rows the fit learned from
    shuffles: float  # B: of one repeat's score from shuffle to shuffle; it equals U if the rows move independently
    df: float  # Satterthwaite's degrees of freedom, which are few if a few rows make most of V
    folds: int
    repeats: int

    @classmethod
    def of(cls, values: np.ndarray, units: np.ndarray, splits: np.ndarray, plan: Plan) -> Self:
        """Measure them from each prediction's loss, unit and split. The rows of a group count as one unit."""
        folds, repeats = plan.scheme.size, plan.scheme.repeats
        is_known = ~np.isnan(values)
        if not is_known.any():
            return cls(np.nan, np.nan, np.nan, np.nan, folds, repeats)
        values, units, splits = values[is_known], units[is_known], splits[is_known]

        # A cell is one unit in one repeat. It holds what that unit adds to the repeat's score, beyond the mean.
        shape = (repeats, units.max() + 1)
        cells = np.ravel_multi_index((splits // folds, units), shape)
        split_of_cell = np.full(shape, -1)
        split_of_cell.flat[cells] = splits
        is_tested = split_of_cell >= 0  # all are, unless a fit failed
        added = np.bincount(cells, values - values.mean(), is_tested.size).reshape(shape) * repeats / len(values)

        usual = added.sum(axis=0) / np.maximum(is_tested.sum(axis=0), 1)
        changes = (added - usual)[is_tested]
        count = int(is_tested.any(axis=0).sum())
        return cls(
            rows=np.sum(added**2) / repeats * count / max(count - 1, 1),
            instability=np.sum(changes**2) / (repeats - 1),
            shuffles=np.sum(np.bincount(split_of_cell[is_tested], changes) ** 2) / (repeats - 1),
            df=_degrees_of_freedom(usual, count),
            folds=folds,
            repeats=repeats,
        )

    @property
    def interplay(self) -> float:
        """Return the variance that rows add by training one another's fits.

        One in k pairs of rows shares a fold, so B − U measures a part of it, and k − 1 times that is the whole. One
        more U is taken off, since B is noisy and only its excess counts.
        """
        return max((self.folds - 1) * self.shuffles - self.folds * self.instability, 0.0)

    @property
    def of_difference(self) -> float:
        """Return the variance of two models' difference, if the values were their rows' differences."""
        return self.rows + self.interplay

    @property
    def of_score(self) -> float:
        """Return the variance of one model's score about the true score of its fit on all rows.

        To a difference's terms it adds the luck of these shuffles, and the luck of that last fit.
        """
        steady_share = max(1 - self.instability / self.rows, 0.0) if self.rows else 0.0
        return self.of_difference + self.shuffles / self.repeats + self.instability * steady_share


def _degrees_of_freedom(added: np.ndarray, count: int) -> float:
    """Return how well a sum of squares is known. Normal losses give about count − 1, and one huge loss the fewest."""
    most = max(count - 1, 1)
    largest = np.abs(added).max()
    if not largest > 0:
        return most
    squares = (added / largest) ** 2  # scaled, so that fourth powers cannot overflow
    unevenness = np.sum(squares**2) / np.sum(squares) ** 2 - 1 / count
    return min(max(2 / unevenness, _FEWEST_DF), most) if unevenness > 0 else most


def _influences(scorer: Scorer, plan: Plan, run: Run) -> np.ndarray:
    """Return each prediction's loss or, for a metric that is no mean of losses, its influence on the score."""
    outcomes = run.outcomes(scorer.problem)
    values = scorer.metric.row_values(outcomes, run.segments)
    if scorer.metric.poolable:
        return values
    if len(np.unique(known(values))) == 1:
        return values  # the baseline ties the rows of each fold, and ranking across folds would make up a spread
    # A fold may hold too few rows of a class to show their spread, so each row is ranked within its whole repeat.
    return scorer.metric.row_values(outcomes, run.segments // plan.scheme.size)


def _trials(scorer: Scorer, run: Run) -> float:
    """Return how many units a proportion is a share of: all for accuracy, the positive ones for recall."""
    return max(scorer.units_in(run) * scorer.support(run), 1.0)


def interval_of(scorer: Scorer, plan: Plan, run: Run, score: float) -> intervals.Interval | None:
    """Return the interval around a run's score: in Wilson form for a proportion, and on the log scale for a loss.

    The run may hold only some of the rows. There is no interval unless two of its folds were tested.
    """
    if np.isnan(score) or np.count_nonzero(run.sizes) < 2:
        return None
    metric = scorer.metric
    if metric.root_of:
        squared = Estimate(score**2, interval_of(scorer.squared, plan, run, score**2))
        return scorer.rooted(squared).interval
    variances = Variances.of(_influences(scorer, plan, run), scorer.problem.units[run.rows], run.segments, plan)
    error = variances.of_score**0.5
    if (metric.ranks_rows or not metric.poolable) and guards.near_no_skill(scorer, score, error):
        error *= guards.T_NEAR_NO_SKILL  # or a chance pattern in the sample would too often pass for skill
    trials = _trials(scorer, run)
    if not metric.proportion:
        quantile = intervals.t_value(scorer.view.level, variances.df)
        tail = 0.0 if scorer.problem.classes else guards.tail(scorer, run)
        return scorer.shaped(score, error, quantile, intervals.REPEATED_CV, trials, skewed=True, tail=tail)
    # The error may imply more trials than there are, as where groups hold many rows. That is believed only as far as
    # errors have been seen: with few, the size stays near the number of trials.
    span = metric.high - metric.low
    share = (score - metric.low) / span
    unseen = _TRUSTED_ERRORS / trials
    size = (share * (1 - share) + unseen) / ((error / span) ** 2 + unseen / trials)
    return scorer.shaped(score, error, scorer.t(scorer.units_in(run)), intervals.REPEATED_CV, size)


def repeated_cv(scorer: Scorer, plan: Plan, run: Run, pooled: bool = False) -> Estimate:
    """Return the mean over all folds of repeated k-fold, with the recommended interval.

    Ratios such as R² and F1, which small folds bias, are scored on all predictions together. With `pooled`, means of
    losses are too, so that every row counts alike whatever the size of its fold.
    """
    if scorer.metric.root_of:
        return replace(scorer.rooted(repeated_cv(scorer.squared, plan, run, pooled)), pooled=True)
    problem, metric = scorer.problem, scorer.metric
    scores = run.scores(problem, metric)
    pooled = metric.poolable and (pooled or problem.has_unequal_folds or not metric.per_row)
    score = metric.score(run.outcomes(problem)) if pooled else mean_over_splits(scorer, run, scores)
    return Estimate(score, interval_of(scorer, plan, run, score), scores, pooled=pooled)


def _may_be_guessing(scorer: Scorer, plan: Plan, run: Run) -> bool:
    """Say whether a classifier is near no skill, on a metric that is no mean of losses.

    On such a metric, two classifiers that guess were measured to differ by more than their rows show.
    """
    if scorer.metric.per_row or not scorer.problem.classes:
        return False
    if scorer.metric.needs == LABELS:  # a guess can have any recall or F1, but only one balanced accuracy
        scorer = scorer.on("balanced-accuracy")
    values = _influences(scorer, plan, run)
    error = Variances.of(values, scorer.problem.units[run.rows], run.segments, plan).of_score ** 0.5
    return guards.near_no_skill(scorer, mean_of(values), error)


def _has_noisy_differences(scorer: Scorer) -> bool:
    """Say whether a difference hangs on so few rows that winners were declared too often. For accuracy none were."""
    problem, metric = scorer.problem, scorer.metric
    fewest = problem.units_by_class.min() if problem.classes else problem.unit_count
    is_share_of_rows = metric.per_row and metric.proportion
    return metric.has_noisy_differences or (fewest <= _FEW_UNITS and not is_share_of_rows)


class PairedErrors:
    """This gives the standard error of any two runs' difference, for runs of one plan."""

    def __init__(self, scorer: Scorer, plan: Plan, runs: Sequence[Run]) -> None:
        self._scorer = scorer
        self._plan = plan
        self._values = {run: _influences(scorer, plan, run) for run in runs}
        self._trials = {run: _trials(scorer, run) for run in runs}
        self._unskilled = {run for run in runs if _may_be_guessing(scorer, plan, run)}

    def between(self, first: Run, second: Run) -> tuple[float, float] | None:
        """Return the standard error and its degrees of freedom, or None if the runs share fewer than two folds."""
        metric = self._scorer.metric
        is_shared = (first.sizes > 0) & (second.sizes > 0)
        if np.count_nonzero(is_shared) < 2:
            return None
        of_first, of_second = is_shared[first.segments], is_shared[second.segments]
        differences = self._values[first][of_first] - self._values[second][of_second]
        units = self._scorer.problem.units[first.rows[of_first]]
        variances = Variances.of(differences, units, first.segments[of_first], self._plan)
        variance = variances.of_difference
        if np.isnan(variance) and metric.is_black_box:
            return None
        if metric.proportion:  # two models that agree on these rows may still differ on one more
            variance += ((metric.high - metric.low) / max(self._trials[first], self._trials[second])) ** 2
        if {first, second} <= self._unskilled:
            variance *= guards.T_NEAR_NO_SKILL**2
        elif _has_noisy_differences(self._scorer):
            variance *= guards.NOISY_DIFFERENCES**2
        return variance**0.5, variances.df
