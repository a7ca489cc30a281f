"""An estimate, and the context in which stored predictions are read to make one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import limits
from ..data.problem import Problem
from ..notices import InputError, look_up, quoted
from ..predictions.metrics import METRICS, Metric
from ..predictions.outcomes import Outcomes
from ..predictions.run import Run
from ..resampling.plan import Plan
from . import intervals
from .intervals import Interval

HOLDOUT_INTERVALS = {"wilson": "Wilson", "normal": "Normal approximation"}
KFOLD_INTERVALS = {"corrected-t": "Corrected t", "wald": "Wald CV"}


def require_share(value: object, name: str) -> None:
    if not isinstance(value, float) or not 0 < value < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {quoted(value)}.")


@dataclass(frozen=True)
class Settings:
    """How rows are split. A change means new fits."""

    seed: int = 0
    k: int | None = None  # 10, or every unit if there are fewer
    test_share: float = 0.3
    holdout_repeats: int = 50
    kfold_repeats: int = 5
    rounds: int = 200
    stratify: bool = True
    shuffle: bool = True

    def __post_init__(self) -> None:
        limits.require_seed(self.seed)
        limits.require_whole(2 if self.k is None else self.k, "k", 2, limits.ROWS)
        limits.require_whole(self.holdout_repeats, "The number of holdout repeats", 2, limits.REPEATS)
        limits.require_whole(self.kfold_repeats, "The number of k-fold repeats", 1, limits.REPEATS)
        limits.require_whole(self.rounds, "The number of bootstrap rounds", 2, limits.ROUNDS)
        require_share(self.test_share, "The test share")

    def folds(self, problem: Problem) -> int:
        return self.k or min(10, problem.unit_count)


@dataclass(frozen=True)
class View:
    """How stored predictions are read. A change refits nothing."""

    metric: str | None = None
    level: float = 0.95
    holdout_interval: str = "wilson"
    kfold_interval: str = "corrected-t"

    def __post_init__(self) -> None:
        require_share(self.level, "The confidence level")
        look_up(HOLDOUT_INTERVALS, self.holdout_interval, "holdout interval")
        look_up(KFOLD_INTERVALS, self.kfold_interval, "k-fold interval")


def plain_number(value: float | None) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None


@dataclass(frozen=True, eq=False)
class Estimate:
    score: float  # NaN if undefined
    interval: Interval | None = None
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))  # one for each split
    caveat: str = ""  # why the interval, or the score, should not be taken at its word
    pooled: bool = False
    method: str = ""
    label: str = ""
    fits: int = 0
    seconds: float = 0.0
    meaning: str = ""  # what it estimates
    reason: str = ""  # of a recommended estimate: why this method
    plans: tuple[Plan, ...] = ()

    @property
    def defined(self) -> bool:
        return bool(np.isfinite(self.score))

    @property
    def known_scores(self) -> np.ndarray:
        return self.scores[~np.isnan(self.scores)]

    def covers(self, truth: float) -> bool:
        return self.interval is not None and self.interval.low <= truth <= self.interval.high

    def interval_text(self, metric: Metric) -> str:
        return (
            "none"
            if self.interval is None
            else f"{metric.format(self.interval.low)} to {metric.format(self.interval.high)}"
        )

    def to_dict(self, rows: np.ndarray | None = None) -> dict[str, Any]:
        """With `rows`, each problem row's position in the table, the splits are included."""
        interval = self.interval
        result: dict[str, Any] = {
            "method": self.method,
            "score": plain_number(self.score),
            "low": interval and float(interval.low),
            "high": interval and float(interval.high),
            "interval": interval and interval.name,
            "fits": self.fits,
            "scores": [plain_number(score) for score in self.scores.tolist()],
            "estimates": self.meaning,
            "caveat": self.caveat or None,
            "reason": self.reason or None,
        }
        if rows is not None:
            splits = self.plans[0] if self.plans else ()
            result["splits"] = [{"train": rows[train].tolist(), "test": rows[test].tolist()} for train, test in splits]
        return result


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores predictions for one problem, on one metric, at one confidence level."""

    problem: Problem
    metric: Metric
    view: View = field(default_factory=View)

    @property
    def z(self) -> float:
        return intervals.z_value(self.view.level)

    def t(self, count: float) -> float:
        """The quantile for the mean of `count` values."""
        return intervals.t_value(self.view.level, max(count - 1, 1))

    def quantile(self, units: int) -> float:
        """Groups are usually few, so their spread is itself uncertain."""
        return self.z if self.problem.groups is None else self.t(units)

    @cached_property
    def no_skill(self) -> float:
        """The score of always answering with the commonest class, or the mean."""
        y, rows = self.problem.y, np.arange(len(self.problem))
        if not self.problem.classes:
            return self.metric.score(Outcomes.of(self.problem, rows, np.full(len(y), y.mean()), None))
        shares = np.bincount(y, minlength=len(self.problem.classes)) / len(y)
        scores = np.broadcast_to(shares, (len(y), len(shares)))
        return self.metric.score(Outcomes.of(self.problem, rows, np.full(len(y), shares.argmax()), scores))

    @cached_property
    def squared(self) -> "Scorer":
        """RMSE is estimated as MSE, and `rooted` afterwards."""
        return replace(self, metric=METRICS[self.metric.root_of]) if self.metric.root_of else self

    def rooted(self, estimate: Estimate) -> Estimate:
        if not self.metric.root_of:
            return estimate
        interval = estimate.interval and replace(
            estimate.interval, low=estimate.interval.low**0.5, high=estimate.interval.high**0.5
        )
        return replace(estimate, score=estimate.score**0.5, interval=interval, scores=estimate.scores**0.5)

    def units_in(self, run: Run) -> int:
        seen = np.zeros(self.problem.unit_count, dtype=bool)
        for block in run.blocks:
            seen[self.problem.units[block.rows]] = True
        return int(seen.sum())

    def support(self, run: Run) -> float:
        """The share of rows that a proportion is a share of: all for accuracy, the positive ones for recall."""
        if not self.metric.proportion:
            return 1.0
        blocks = [block for block in run.blocks if len(block.rows)]
        means = [self.metric.means(block.outcomes(self.problem)) for block in blocks]
        return min(self.metric.support(np.average(means, axis=0, weights=[len(block.rows) for block in blocks])), 1.0)

    def row_error(self, run: Run) -> float:
        """The standard error that the spread of the per-row losses alone implies."""
        values = self.metric.row_values(run.outcomes(self.problem), run.segments)
        return intervals.clustered_error(values, self.problem.units[run.rows])

    def clip(self, score: float) -> float:
        return float(np.clip(score, self.metric.low, self.metric.high))

    def bounded(self, interval: Interval, centre: float, units: float) -> Interval | None:
        """Keep an interval inside the metric's range and around its estimate, and never of zero width."""
        if not np.isfinite([interval.low, interval.high, centre]).all():
            return None
        scale = 1.0 if self.metric.high <= 1 else self.no_skill or 1.0
        if interval.high - interval.low <= 1e-9 * scale:
            if self.metric.proportion:
                interval = intervals.wilson(centre, max(units, 1), self.z, "Wilson (the scores did not vary)")
            else:
                # So many rows could still hide this share of others, each as wrong as the no-skill answer.
                unseen = self.z**2 / (units + self.z**2)
                interval = intervals.around(
                    centre, scale * (unseen**0.5 if self.metric.root_of else unseen), "bound for unseen errors"
                )
        return Interval(self.clip(min(interval.low, centre)), self.clip(max(interval.high, centre)), interval.name)

    def symmetric(self, centre: float, half_width: float, name: str, units: float | None = None) -> Interval | None:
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
        """The Wilson form for a proportion of at most `size` trials; for a loss, the log scale if `skewed`.

        On the log scale, `tail` lengthens the side of the larger losses by that share.
        """
        if not np.isfinite([centre, error]).all():
            return None
        if self.metric.proportion:
            interval = intervals.wilson_form(centre, error, quantile, max(size, 1), name)
        elif not skewed:
            interval = intervals.around(centre, quantile * error, name)
        else:
            loss = 1 - centre if self.metric.higher_is_better else centre
            usual, longer = (intervals.log_form(loss, error, quantile * more, name) for more in (1, 1 + tail))
            ends = (1 - longer.high, 1 - usual.low) if self.metric.higher_is_better else (usual.low, longer.high)
            interval = Interval(*ends, usual.name)
        return self.bounded(interval, centre, size)
