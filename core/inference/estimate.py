"""An estimate is a score with its interval, and says what it is an estimate of."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..predictions.metrics import Metric
from ..resampling.plan import Plan
from .intervals import Interval


def plain_number(value: float | None) -> float | None:
    """Return a number for JSON, which has neither NaN nor infinity: both become None."""
    return float(value) if value is not None and np.isfinite(value) else None


@dataclass(frozen=True, eq=False)
class Estimate:
    """An estimate is what one method says of one model.

    The formulas fill in the numbers, and their caller the names and costs.
    """

    score: float  # NaN if undefined
    interval: Interval | None = None
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))  # one for each split
    caveat: str = ""  # why the interval, or the score, should not be taken at its word
    pooled: bool = False
    warning: str = ""  # the caveat in a word or two, for a chart
    method: str = ""
    label: str = ""
    fits: int = 0
    seconds: float = 0.0
    meaning: str = ""  # what it estimates
    reason: str = ""  # why a recommended estimate has this method, or why a withheld one has no score
    is_withheld: bool = False  # a score could be computed, but it would not be sound
    flatters: bool = False  # its method is known to give too good a score here, or too narrow an interval
    plans: tuple[Plan, ...] = ()

    @property
    def defined(self) -> bool:
        """Return whether the metric has a value. Precision has none, for example, when nothing is called positive."""
        return bool(np.isfinite(self.score))

    @property
    def known_scores(self) -> np.ndarray:
        """Return the splits' scores, without those of splits that failed or could not be scored."""
        return self.scores[~np.isnan(self.scores)]

    def covers(self, truth: float) -> bool:
        """Return whether the interval holds this value, ends included. With no interval it does not."""
        return self.interval is not None and self.interval.low <= truth <= self.interval.high

    def interval_text(self, metric: Metric) -> str:
        """Write the interval as "81.2% to 88.0%", or as "none"."""
        if self.interval is None:
            return "none"
        return f"{metric.format(self.interval.low)} to {metric.format(self.interval.high)}"

    def figures(self) -> dict[str, Any]:
        """Return the score, the interval's ends and its name, for JSON."""
        interval = self.interval
        return {
            "score": plain_number(self.score),
            "low": interval and float(interval.low),
            "high": interval and float(interval.high),
            "interval": interval and interval.name,
        }

    def to_dict(self, rows: np.ndarray | None = None) -> dict[str, Any]:
        """Return the estimate as plain values.

        With `rows`, each problem row's position in the table, the splits are included.
        """
        result: dict[str, Any] = {
            "method": self.method,
            **self.figures(),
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
