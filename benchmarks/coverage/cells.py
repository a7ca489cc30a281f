"""From what each sample gave to a line of docs/coverage.csv."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from core.inference.estimate import Estimate
from core.inference.splitting import mean_of

Ends = tuple[float, float]
NO_ENDS = (np.nan, np.nan)
MOST_WIDTH_RATIO = 1.25
MOST_FALSE_WINNERS = 0.06


def ends_of(estimate: Estimate | None) -> Ends:
    return (estimate.interval.low, estimate.interval.high) if estimate and estimate.interval else NO_ENDS


class Figure(NamedTuple):
    """A figure says which number a cell is about."""

    interval: str  # where in Foldwise it is shown
    metric: str


@dataclass(frozen=True)
class Reading:
    """A reading is one figure of one sample."""

    truth: float
    ends: Ends
    warned: bool = False
    rivals: dict[str, Ends] = field(default_factory=dict)  # other intervals for the same truth
    winner: bool | None = None  # between equally good models: whether one was declared
    lead: float = np.nan  # between models that differ: the sign of a declared winner's difference, or 0 for none


Readings = dict[Figure, Reading]


def _coverage(truths: np.ndarray, ends: np.ndarray) -> float:
    # The slack keeps an interval that ends at a perfect score from missing it by a rounding error.
    return mean_of(((ends[:, 0] - 1e-12 <= truths) & (truths <= ends[:, 1] + 1e-12)).astype(float))


@dataclass(frozen=True)
class Cell:
    """A cell holds one figure in one situation, over the samples that have both a truth and an interval."""

    figure: Figure
    readings: list[Reading]

    @classmethod
    def of(cls, figure: Figure, samples: list[Readings]) -> "Cell":
        found = [sample[figure] for sample in samples if figure in sample]
        return cls(figure, [each for each in found if np.isfinite([each.truth, *each.ends]).all()])

    @property
    def target(self) -> float:
        return 0.93 if self.figure.metric.split(",")[0] == "accuracy" else 0.90

    @property
    def truths(self) -> np.ndarray:
        return np.array([each.truth for each in self.readings])

    @property
    def ends(self) -> np.ndarray:
        return np.array([each.ends for each in self.readings]).reshape(-1, 2)

    @property
    def coverage(self) -> float:
        return _coverage(self.truths, self.ends)

    @property
    def warned(self) -> np.ndarray:
        return np.array([each.warned for each in self.readings], dtype=bool)

    @property
    def silent_misses(self) -> float:
        """Return the share of all samples whose interval missed with no warning beside it."""
        silent = ~self.warned
        return float(silent.mean() * (1 - _coverage(self.truths[silent], self.ends[silent]))) if silent.any() else 0.0

    @property
    def false_winners(self) -> float:
        return mean_of(np.array([each.winner for each in self.readings], dtype=float))

    @property
    def power(self) -> float:
        """Return the share of samples in which the model that is truly better, on average, was declared the winner."""
        leads = np.array([each.lead for each in self.readings])
        return mean_of(np.where(np.isnan(leads), np.nan, leads == np.sign(self.truths.mean())))

    def narrowest(self) -> tuple[str, float]:
        """Return the narrowest of the intervals that reach the target here, and our width over its mean width on the
        same samples.
        """
        ratios = {"this one": 1.0} if self.coverage >= self.target else {}
        for name in {name for each in self.readings for name in each.rivals}:
            ends = np.array([each.rivals.get(name, NO_ENDS) for each in self.readings])
            has = np.isfinite(ends).all(axis=1)
            if has.mean() > 0.9 and _coverage(self.truths[has], ends[has]) >= self.target:
                ratios[name] = np.diff(self.ends[has]).mean() / np.diff(ends[has]).mean()
        return max(sorted(ratios.items()), key=lambda each: each[1], default=("", np.nan))

    def line(self) -> dict[str, object]:
        rival, ratio = self.narrowest()
        return {
            "interval": self.figure.interval,
            "metric": self.figure.metric,
            "samples": len(self.readings),
            "mean_truth": float(f"{mean_of(self.truths):.4g}"),
            "target": self.target,
            "coverage": round(self.coverage, 4),
            "warned": round(self.warned.mean(), 3),
            "silent_misses": round(self.silent_misses, 4),
            "narrowest": rival,
            "width_ratio": round(ratio, 3),
            "false_winners": round(self.false_winners, 4),
            "power": round(self.power, 4),
        }
