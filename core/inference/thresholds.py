"""Choose where to cut a model's scores, and estimate that cut's worth on new rows, less the luck of choosing it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from math import floor, isfinite, log10

import numpy as np

from ..notices import InputError, look_up, quoted
from ..predictions.metrics import Metric
from ..predictions.outcomes import Outcomes
from ..predictions.run import Block, Run
from .bbc_cv import Rounds, bbc_cv
from .estimate import Estimate
from .resampled import Sums, landmarks, resampled_confusions
from .scorer import Scorer

BY_HAND, BY_COSTS, BY_RECALL = "hand", "costs", "recall"
WAYS = {BY_HAND: "Drag it", BY_COSTS: "Two costs", BY_RECALL: "A recall"}

# One row of each cell of the confusion matrix, in the order of `resampled_confusions`.
_CELLS = Outcomes(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), None, classes=2, positive=1, centre=0.0)


@dataclass(frozen=True)
class Rule:
    """A rule says how a threshold is chosen. The values of the other ways wait."""

    way: str = BY_HAND
    threshold: float | None = None  # by hand; None leaves the model's own decisions
    miss_cost: float = 5.0
    alarm_cost: float = 1.0
    recall: float = 0.9

    def __post_init__(self) -> None:
        look_up(WAYS, self.way, "way to choose a threshold")
        if not isfinite(self.threshold or 0):
            raise InputError(f"The threshold must be a number, not {quoted(self.threshold)}.")
        if not all(0 < cost < np.inf for cost in (self.miss_cost, self.alarm_cost)):
            raise InputError("Both costs must be above 0, or the cheapest choice is to call every row the same.")
        if not 0 < self.recall <= 1:
            raise InputError(f"The recall to reach must be above 0 and at most 1, not {quoted(self.recall)}.")

    @property
    def is_set(self) -> bool:
        """Return whether the rule replaces the model's own decisions."""
        return self.way != BY_HAND or self.threshold is not None

    def costs(self, confusions: np.ndarray) -> np.ndarray:
        """Return the mean cost of a row, for each confusion matrix."""
        return confusions @ [0, self.alarm_cost, self.miss_cost, 0] / confusions.sum(axis=-1)


def _on_confusions(metric: Metric, confusions: np.ndarray) -> np.ndarray:
    return metric.weighted(_CELLS, confusions.reshape(-1, 4)).reshape(confusions.shape[:-1])


def _best(merits: np.ndarray) -> np.ndarray:
    """Return the best position along the last axis. Rounding keeps the last bit of a sum from deciding a tie."""
    return np.nan_to_num(merits.astype(np.float32), nan=-np.inf).argmax(axis=-1)


@dataclass(frozen=True, eq=False)
class Cuts:
    """This holds one model's held-out scores for the positive class of two, and the thresholds that they could be cut
    at.
    """

    scorer: Scorer
    run: Run
    seed: int = 0

    @cached_property
    def scores(self) -> np.ndarray:
        """Return probabilities, or whatever else the model ranks by."""
        return self.run.outcomes(self.scorer.problem).class_scores[:, self.scorer.problem.positive]

    @cached_property
    def _actual(self) -> np.ndarray:
        return self.scorer.problem.y[self.run.rows] == self.scorer.problem.positive

    @cached_property
    def decimals(self) -> int:
        """Return enough decimals to tell the scores apart, so that the threshold as printed is the one in use."""
        spread = np.ptp(np.quantile(self.scores, [0.02, 0.98])) or np.ptp(self.scores) or 0.5
        return 2 - floor(log10(0.999 * spread))

    @cached_property
    def candidates(self) -> np.ndarray:
        """Return rising thresholds, from one that calls every row positive to one that calls none."""
        scale = 10.0**self.decimals
        steps = np.floor(landmarks(self._actual, self.scores) * scale)
        # Rounding may lift the first step above the lowest score, which only then needs a step below it.
        below = [steps[0] - 1] if steps[0] / scale > self.scores.min() else []
        return np.unique(np.r_[below, steps, steps[-1] + 1] / scale).round(self.decimals)

    @cached_property
    def _sums(self) -> Sums:
        return resampled_confusions(
            self.scorer.problem, self.run, self._actual, self.scores, self.candidates, self.seed
        )

    @cached_property
    def _sums_at(self) -> Callable[[float], Sums]:
        """Return a function that resamples at one threshold. It remembers the latest, which every metric asks for."""
        resample = partial(resampled_confusions, self.scorer.problem, self.run, self._actual, self.scores)
        return lru_cache(1)(lambda threshold: resample(np.array([threshold]), self.seed))

    def curve(self, metric: Metric) -> np.ndarray:
        """Return the metric's value at each candidate."""
        return _on_confusions(metric, self._sums.observed)

    def at(self, threshold: float) -> Run:
        """Return the same predictions, called positive from this score on."""
        positive = self.scorer.problem.positive
        assert positive is not None
        predicted = np.where(self.scores >= threshold, positive, 1 - positive)
        scores = self.run.outcomes(self.scorer.problem).scores
        return Run((Block(self.run.sizes, self.run.rows, predicted, scores, margins=self.run.margins),))

    def _picks(self, goal: Rule | Metric, confusions: np.ndarray) -> np.ndarray:
        """Return the position of the candidate that serves the goal best on these rows."""
        if isinstance(goal, Metric):
            return _best(goal.merit(_on_confusions(goal, confusions)))
        if goal.way == BY_COSTS:
            return _best(-goal.costs(confusions))
        misses, hits = confusions[..., 2], confusions[..., 3]
        return np.sum(hits >= goal.recall * (hits + misses) - 1e-9, axis=-1) - 1

    def threshold_for(self, goal: Rule | Metric) -> float:
        """Return the cheapest threshold, the highest that reaches a recall, or the best on a metric."""
        return float(self.candidates[self._picks(goal, self._sums.observed)])

    def _left_out(self, goal: Rule | Metric) -> np.ndarray:
        """Return, for each round, the confusions, on the rows not drawn, of the threshold picked on those drawn."""
        sums = self._sums
        return sums.left_out[np.arange(len(sums.drawn)), self._picks(goal, sums.drawn)]

    def corrected(self, goal: Rule | Metric, metric: str) -> Estimate:
        """Estimate a metric by BBC-CV, with the thresholds as its candidates."""
        scorer = self.scorer.on(metric)
        rounds = Rounds(_on_confusions(scorer.metric, self._left_out(goal)))
        threshold = self.threshold_for(goal)
        estimate = bbc_cv(scorer, self.at(threshold), rounds)
        # Resamples pick other thresholds than the table does, and its own pick may be as good as it looks.
        as_it_looks = self.fixed(threshold, metric).interval
        if not (estimate.interval and as_it_looks):
            return estimate
        low = min(estimate.interval.low, as_it_looks.low)
        high = max(estimate.interval.high, as_it_looks.high)
        return replace(estimate, interval=replace(estimate.interval, low=low, high=high))

    def fixed(self, threshold: float, metric: str) -> Estimate:
        """Estimate a metric at a threshold that these rows did not choose, with an interval like BBC-CV's."""
        scorer = self.scorer.on(metric)
        sums = self._sums_at(threshold)
        score = float(_on_confusions(scorer.metric, sums.observed)[0])
        rounds = Rounds(_on_confusions(scorer.metric, sums.left_out[:, 0]))
        return bbc_cv(scorer, self.at(threshold), rounds, centre=score)

    def cost(self, rule: Rule) -> tuple[float, float]:
        """Return a row's mean cost at the cheapest threshold: on these rows, and corrected for the choice."""
        left_out = self._left_out(rule)
        naive = rule.costs(self._sums.observed).min()
        return float(naive), float(rule.costs(left_out[left_out.any(axis=1)]).mean())
