"""Stored predictions are read in a context: the rows, the metric and the confidence level."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .. import limits
from ..data.problem import Problem
from ..notices import look_up, quoted
from ..predictions.metrics import Metric, choose_metric
from ..predictions.outcomes import Outcomes
from ..predictions.run import Run
from . import intervals
from .estimate import Estimate
from .intervals import Interval

HOLDOUT_INTERVALS = {"wilson": "Wilson", "normal": "Normal approximation"}
KFOLD_INTERVALS = {"corrected-t": "Corrected t", "wald": "Wald CV"}


@dataclass(frozen=True)
class View:
    """A view says how stored predictions are read. A change refits nothing."""

    metric: str | None = None
    level: float = 0.95
    holdout_interval: str = "wilson"
    kfold_interval: str = "corrected-t"

    def __post_init__(self) -> None:
        limits.require_share(self.level, "The confidence level")
        look_up(HOLDOUT_INTERVALS, self.holdout_interval, "holdout interval")
        look_up(KFOLD_INTERVALS, self.kfold_interval, "k-fold interval")


@dataclass(frozen=True, eq=False)
class Scorer:
    """A scorer scores predictions for one problem, on one metric, at one confidence level."""

    problem: Problem
    metric: Metric
    view: View = field(default_factory=View)

    @property
    def z(self) -> float:
        """Return the two-sided normal quantile at the view's confidence level."""
        return intervals.z_value(self.view.level)

    def t(self, count: float) -> float:
        """Return the quantile for the mean of `count` values."""
        return intervals.t_value(self.view.level, max(count - 1, 1))

    def quantile(self, units: int) -> float:
        """Return z for rows and t for groups, which are usually so few that their spread is itself uncertain."""
        return self.z if self.problem.groups is None else self.t(units)

    @cached_property
    def no_skill(self) -> float:
        """Return the score of always answering with the commonest class, or the mean."""
        if self.metric.ideal is not None:
            return np.nan  # guessing the classes' shares is perfectly calibrated
        if self.metric.why_no_interval:
            return np.nan  # its score on all the rows cannot be set against a score on fewer
        if self.metric.chance is not None:
            return self.metric.chance
        return self.metric.score(self.constant_guess)

    @property
    def constant_guess(self) -> Outcomes:
        """Return the outcomes of always answering with the commonest class, or the mean."""
        y = self.problem.y
        weights = self.problem.weights_of(np.arange(len(y)))
        if self.problem.classes:
            shares = np.bincount(y, weights, minlength=len(self.problem.classes)) / weights.sum()
            predicted = np.full(len(y), shares.argmax())
            scores = np.broadcast_to(shares, (len(y), len(shares)))
        else:
            predicted = np.full(len(y), np.average(y, weights=weights))
            scores = None
        return Outcomes.of(self.problem, np.arange(len(y)), predicted, scores)

    @cached_property
    def squared(self) -> "Scorer":
        """Return the scorer of the mean under a root.

        RMSE, for example, is estimated as MSE and `rooted` afterwards.
        """
        return replace(self, metric=self.metric.squared) if self.metric.root_of else self

    def rooted(self, estimate: Estimate) -> Estimate:
        """Turn an estimate of the mean under a root into one of the root, ends and all.

        Other metrics pass unchanged.
        """
        if not self.metric.root_of:
            return estimate
        interval = estimate.interval
        if interval is not None:
            interval = replace(interval, low=interval.low**0.5, high=interval.high**0.5)
        return replace(estimate, score=estimate.score**0.5, interval=interval, scores=estimate.scores**0.5)

    def on(self, name: str) -> "Scorer":
        """Return a scorer of the same rows and level, on another metric."""
        return replace(self, metric=choose_metric(name, self.problem.task, len(self.problem.classes)))

    @property
    def title(self) -> str:
        """Return the metric's name in Markdown, with the class that it is about."""
        return self.title_with(quoted)

    @property
    def full_title(self) -> str:
        """Return the title, with any scope that a doubt has given the scores, as in "Accuracy on new patients"."""
        return f"{self.title} {self.problem.scope}".strip()

    def figure(self, score: float) -> str:
        """Return a score under its full title, as "Accuracy 84.6%" or "Accuracy on new patients: 47.0%"."""
        return f"{self.full_title}{':' if self.problem.scope else ''} {self.metric.format(score)}"

    def title_with(self, quote: Callable[[str], str]) -> str:
        """Return the title, with the class's label set off by `quote`."""
        spec = self.problem.spec
        has_rest = len(self.problem.classes) > 2
        is_symmetric = self.metric.is_symmetric and not has_rest
        if not self.metric.by_class or is_symmetric:
            return self.metric.label
        if spec.positive is None:
            return f"{self.metric.label} (mean over {len(self.problem.classes)} classes)"
        return f"{self.metric.label} for {quote(spec.positive)}{' against the rest' if has_rest else ''}"

    def for_class(self, label: int) -> "Scorer":
        """Return a scorer with this class as the positive one, against all the others."""
        spec = replace(self.problem.spec, positive=self.problem.classes[label])
        return replace(self, problem=replace(self.problem, spec=spec))

    def units_in(self, run: Run) -> int:
        """Return how many different rows, or groups, were tested. Testing one again adds no evidence."""
        seen = np.zeros(self.problem.unit_count, dtype=bool)
        for block in run.blocks:
            seen[self.problem.units[block.rows]] = True
        return int(seen.sum())

    def support(self, run: Run) -> float:
        """Return the share of rows that a proportion is a share of: all for accuracy, the positive ones for recall.

        Weighted rows count only for their effective number, which is Kish's (Σw)² / Σw² over those same rows.
        """
        if self.problem.weights is None:
            return self._support(run)
        if self.problem.groups is not None:  # weights partly even out within a group
            return self._support(run) * self.problem.effective_units / self.problem.unit_count
        outcomes = run.outcomes(self.problem)
        weights = self.problem.weights_of(run.rows)
        if not weights.any():
            return 0.0
        support = self.metric.support or (lambda means: 1.0)
        of_weights, of_squares = (
            min(support(self.metric.means(replace(outcomes, weights=each))), 1.0) * each.mean()
            for each in (weights, weights**2)
        )
        return min(of_weights**2 / of_squares, 1.0)

    def _support(self, run: Run) -> float:
        if self.metric.support is None:
            return 1.0
        blocks = [block for block in run.blocks if len(block.rows)]
        means = [self.metric.means(block.outcomes(self.problem)) for block in blocks]
        overall = np.average(means, axis=0, weights=[len(block.rows) for block in blocks])
        return min(self.metric.support(overall), 1.0)

    def row_error(self, run: Run) -> float:
        """Return the standard error that the spread of the per-row losses alone implies."""
        values = self.metric.row_values(run.outcomes(self.problem), run.segments)
        return intervals.clustered_error(values, self.problem.units[run.rows])

    def clip(self, score: float) -> float:
        """Return the nearest value that the metric can take."""
        return float(np.clip(score, self.metric.low, self.metric.high))

    def as_loss(self, score: float) -> float:
        """Return the distance from a perfect score: 1 − R², say, or an error as it is."""
        return self.metric.sign * (self.metric.perfect - score)

    def bounded(self, interval: Interval, centre: float, units: float) -> Interval | None:
        """Keep an interval inside the metric's range and around its estimate, and never of zero width."""
        if self.metric.why_no_interval or not np.isfinite([interval.low, interval.high, centre]).all():
            return None
        if interval.high - interval.low <= 1e-9 * self.scale:
            interval = self._without_spread(centre, units)
        return replace(interval, low=self.clip(min(interval.low, centre)), high=self.clip(max(interval.high, centre)))

    @property
    def scale(self) -> float:
        """Return the size of a poor score's loss."""
        if self.metric.high == 1 or self.metric.ideal is not None:
            return 1.0
        return abs(float(np.nan_to_num(self.no_skill))) or 1.0

    def _as_share(self, score: float) -> float:
        """Return a score as a share of the way from the metric's lowest value to its highest.

        MCC and kappa start below 0.
        """
        return (score - self.metric.low) / (self.metric.high - self.metric.low)

    def _from_shares(self, interval: Interval) -> Interval:
        span = self.metric.high - self.metric.low
        return replace(interval, low=self.metric.low + span * interval.low, high=self.metric.low + span * interval.high)

    def _without_spread(self, centre: float, units: float) -> Interval:
        """Return an interval for scores that did not vary, which is no proof of certainty."""
        if self.metric.proportion:
            share = self._as_share(centre)
            return self._from_shares(intervals.wilson(share, max(units, 1), self.z, intervals.UNVARIED))
        # So many rows could still hide this share of others, each as wrong as the no-skill answer.
        unseen = self.z**2 / (units + self.z**2)
        if self.metric.root_of:
            unseen = unseen**0.5
        return intervals.around(centre, self.scale * unseen, intervals.UNSEEN_ERRORS)

    def symmetric(self, centre: float, half_width: float, name: str, units: float | None = None) -> Interval | None:
        """Return centre ± half-width, cut to the metric's range. It is None if either is undefined."""
        return self.bounded(intervals.around(centre, half_width, name), centre, units or self.problem.unit_count)

    def shaped(
        self,
        centre: float,
        error: float,
        quantile: float,
        name: str,
        size: float,
        skewed: bool = False,
        tail: float = 0,
    ) -> Interval | None:
        """Return the Wilson form for a proportion of at most `size` trials; for a loss, the log scale if `skewed`.

        On the log scale, `tail` lengthens the side of the larger losses by that share.
        """
        if not np.isfinite([centre, error]).all():
            return None
        if self.metric.proportion:
            error /= self.metric.high - self.metric.low
            interval = self._from_shares(
                intervals.wilson_form(self._as_share(centre), error, quantile, max(size, 1), name)
            )
        elif not skewed or np.isinf(self.metric.perfect):
            interval = intervals.around(centre, quantile * error, name)
        else:
            interval = self._on_log_scale(centre, error, quantile, name, tail)
        return self.bounded(interval, centre, size)

    def _on_log_scale(self, centre: float, error: float, quantile: float, name: str, tail: float) -> Interval:
        loss = self.as_loss(centre)
        usual = intervals.log_form(loss, error, quantile, name)
        largest_loss = intervals.log_form(loss, error, quantile * (1 + tail), name).high
        if self.metric.higher_is_better:
            return replace(usual, low=self.metric.high - largest_loss, high=self.metric.high - usual.low)
        return replace(usual, high=largest_loss)
