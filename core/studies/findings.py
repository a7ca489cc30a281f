"""What a study found, as plain data, and the statistics of it."""

import re
from dataclasses import dataclass

import numpy as np

from ..experiments.differences import Facts
from ..inference import intervals
from ..inference.estimate import Estimate
from ..inference.splitting import known, mean_of
from ..predictions.metrics import METRICS, Metric


def reading(estimate: Estimate | None) -> tuple[float, float, float, float]:
    """Score, low end, high end and fits; NaN for what there is not."""
    if estimate is None:
        return np.nan, np.nan, np.nan, np.nan
    low, high = (estimate.interval.low, estimate.interval.high) if estimate.interval else (np.nan, np.nan)
    return estimate.score, low, high, estimate.fits


def study_facts(
    source: str, model: str, size: int, samples: int, metric: Metric, level: float, methods: list[str], seed: int | None
) -> Facts:
    """The settings of a study, by name."""
    facts = {
        "the population": source,
        "the model": model,
        "the sample size": str(size),
        "the number of samples": str(samples),
        "the metric": metric.label,
        "the confidence level": f"{level:.0%}",
        "the methods": ", ".join(methods),
    }
    return facts if seed is None else facts | {"the seed": str(seed)}


def sd_of(values: np.ndarray) -> float:
    return float(known(values).std(ddof=1)) if len(known(values)) > 1 else np.nan


def error_of_mean(values: np.ndarray) -> float:
    return sd_of(values) / max(len(known(values)), 1) ** 0.5


@dataclass(frozen=True, eq=False)
class Record:
    """One method over the samples. A sample with no truth, estimate or interval is left out of what needs them."""

    label: str
    colour: str
    truths: np.ndarray
    readings: np.ndarray  # samples × the four values of `reading`

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w ,.+-]*", self.label):
            raise ValueError("A label goes into the verdict's Markdown, so it cannot hold markup.")

    @property
    def scores(self) -> np.ndarray:
        return self.readings[:, 0]

    @property
    def lows(self) -> np.ndarray:
        return self.readings[:, 1]

    @property
    def highs(self) -> np.ndarray:
        return self.readings[:, 2]

    @property
    def fits(self) -> float:
        return mean_of(self.readings[:, 3])

    @property
    def errors(self) -> np.ndarray:
        return known(self.scores - self.truths)

    @property
    def bias(self) -> float:
        return mean_of(self.errors)

    @property
    def bias_error(self) -> float:
        return error_of_mean(self.errors)

    @property
    def spread(self) -> float:
        return sd_of(self.errors)

    @property
    def rmse(self) -> float:
        return mean_of(self.errors**2) ** 0.5

    @property
    def judged(self) -> np.ndarray:
        """The samples that have both an interval and a truth."""
        return ~np.isnan(self.lows + self.truths)

    @property
    def covered(self) -> np.ndarray:
        # The slack keeps an interval that ends at a perfect score from missing it by a rounding error.
        return (self.lows - 1e-12 <= self.truths) & (self.truths <= self.highs + 1e-12)

    @property
    def coverage(self) -> float:
        return mean_of(self.covered[self.judged].astype(float))

    @property
    def coverage_range(self) -> tuple[float, float]:
        """The simulation error, as a 95% Wilson interval: a standard error would be 0 at 100%."""
        if not self.judged.any():
            return np.nan, np.nan
        interval = intervals.wilson(self.coverage, self.judged.sum(), intervals.z_value(0.95))
        return interval.low, interval.high

    @property
    def widths(self) -> np.ndarray:
        return (self.highs - self.lows)[self.judged]

    @property
    def width(self) -> float:
        return mean_of(self.widths)

    @property
    def width_error(self) -> float:
        return error_of_mean(self.widths)


@dataclass(frozen=True, eq=False)
class Findings:
    design: str  # a name in designs.DESIGNS
    metric_name: str
    level: float
    model: str  # plain text, like `source` and `notes`: they can come from a saved file
    size: int
    noun: str  # rows or groups
    planned: int
    source: str  # the population, in words
    population: str  # its fingerprint
    seed: int | None  # None if a saved file did not record it
    truths: np.ndarray
    records: tuple[Record, ...]
    notes: tuple[str, ...] = ()

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_name]

    def facts(self) -> Facts:
        """What was asked."""
        methods = [record.label for record in self.records]
        return study_facts(
            self.source, self.model, self.size, self.planned, self.metric, self.level, methods, self.seed
        )

    def describe(self) -> str:
        done = f"{len(self.truths):,}" + f" of {self.planned:,}" * (len(self.truths) < self.planned)
        return (
            f"{self.model} · {done} samples of {self.size:,} {self.noun} from {self.source} · "
            f"true {self.metric.label} {self.metric.format(mean_of(self.truths))} on average"
        )

    @property
    def scored(self) -> list[Record]:
        """The methods with enough estimates to have a spread."""
        return [record for record in self.records if len(record.errors) > 1]

    @property
    def with_intervals(self) -> list[Record]:
        return [record for record in self.scored if record.judged.any()]
