"""Choose the stretch of scores that a chart shows, so that diverged fits do not flatten all the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..inference.scorer import Scorer
from .style import literal, metric_axis

_DIVERGED = 1.5  # times the baseline's loss, or the best fit's if that is worse still
_MARGIN = 0.08  # of the stretch shown


@dataclass(frozen=True, eq=False)
class ScoreScale:
    """A scale places scores on an axis and in colours. A diverged fit, billions of times worse, goes to its edge."""

    scorer: Scorer
    scores: Sequence[float]

    @cached_property
    def _limit(self) -> float:
        """Return the largest loss that is drawn in its true place. A bounded metric has room for all."""
        scorer = self.scorer
        if np.isfinite(scorer.metric.high - scorer.metric.low):
            return np.inf
        least = min((scorer.as_loss(score) for score in self.scores if not np.isnan(score)), default=0)
        return float(_DIVERGED * np.fmax(least, scorer.as_loss(scorer.no_skill)))

    def is_off(self, score: float) -> bool:
        """Say whether a score is too bad to be drawn in its true place."""
        return bool(self.scorer.as_loss(score) > self._limit)

    @cached_property
    def _sound(self) -> list[float]:
        return [score for score in self.scores if not np.isnan(score) and not self.is_off(score)] or [0]

    @property
    def _margin(self) -> float:
        return _MARGIN * float(np.ptp(self._sound) or abs(self._sound[0]) or 1)

    def place(self, score: float) -> float:
        """Return where a score is drawn: at its value or, if it is off the scale, just past the worst that is not."""
        if not self.is_off(score):
            return score
        sign = self.scorer.metric.sign
        return min(self._sound, key=lambda each: sign * each) - sign * self._margin

    def axis(self) -> dict[str, Any]:
        """Return the scores' axis. Lines that lead to a score off the scale leave the chart."""
        extent = {}
        if any(map(self.is_off, self.scores)):
            places = [self.place(score) for score in self.scores]
            extent["range"] = [np.nanmin(places) - self._margin, np.nanmax(places) + self._margin]
        return metric_axis(self.scorer.metric, self.scorer.problem, **extent)

    def colours(self, scores: Sequence[float]) -> dict[str, Any]:
        """Colour scores from dark to light as they improve, which also reads in grey.

        The darkest colour is shared by all that do not beat the baseline, and by the worst tenth of those that do.
        """
        metric = self.scorer.metric
        skilled = [score for score in self._sound if metric.sign * (score - self.scorer.no_skill) > 0]
        spread_over = skilled if len(set(skilled)) > 2 else self._sound
        low, high = np.quantile(spread_over, [0.1, 1] if metric.higher_is_better else [0, 0.9])
        title = {"text": self.scorer.title_with(literal), "side": "right"}
        return {
            "color": [self.place(score) for score in scores],
            "colorscale": "Viridis",
            "reversescale": not metric.higher_is_better,
            "cmin": low,
            "cmax": high,
            "colorbar": {"title": title, "tickformat": metric_axis(metric)["tickformat"], "thickness": 12},
        }
