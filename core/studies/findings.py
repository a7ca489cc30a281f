"""Hold what a study found as plain data, and compute its statistics."""

import re
from dataclasses import dataclass

import numpy as np

from ..experiments.differences import Facts
from ..inference import intervals
from ..inference.estimate import Estimate
from ..inference.splitting import known, mean_of
from ..predictions.metrics import METRICS, Metric


def reading(estimate: Estimate | None) -> tuple[float, float, float, float]:
    """Return an estimate's score, low end, high end and fits, with NaN for whatever is missing."""
    if estimate is None:
        return np.nan, np.nan, np.nan, np.nan
    if estimate.interval is None:
        return estimate.score, np.nan, np.nan, estimate.fits
    return estimate.score, estimate.interval.low, estimate.interval.high, estimate.fits


def study_facts(
    source: str, model: str, size: int, samples: int, metric: Metric, level: float, methods: list[str], seed: int | None
) -> Facts:
    """Put the settings of a study in words, by name."""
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
    """Return the sample standard deviation of the known values, or NaN if there are fewer than two."""
    return float(known(values).std(ddof=1)) if len(known(values)) > 1 else np.nan


def error_of_mean(values: np.ndarray) -> float:
    """Return the standard error sd/√n, which is right here because a study's samples are drawn independently."""
    return sd_of(values) / max(len(known(values)), 1) ** 0.5


@dataclass(frozen=True, eq=False)
class Record:
    """A record holds one method's estimates over all samples.

    A sample with no truth, estimate or interval is left out of the statistics that need them.
    """

    label: str
    colour: str
    truths: np.ndarray
    readings: np.ndarray  # samples × the four values of `reading`

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w ,.+-]*", self.label):
            raise ValueError("A label goes into the verdict's Markdown, so it cannot hold markup.")

    @property
    def scores(self) -> np.ndarray:
        """Return the method's estimate on each sample, with NaN where it gave none."""
        return self.readings[:, 0]

    @property
    def lows(self) -> np.ndarray:
        """Return the lower end of each sample's interval, with NaN where there was none."""
        return self.readings[:, 1]

    @property
    def highs(self) -> np.ndarray:
        """Return the upper end of each sample's interval, with NaN where there was none."""
        return self.readings[:, 2]

    @property
    def fits(self) -> float:
        """Return the average number of fits that one estimate cost."""
        return mean_of(self.readings[:, 3])

    @property
    def errors(self) -> np.ndarray:
        """Return the estimate minus the truth, for the samples that have both."""
        return known(self.scores - self.truths)

    @property
    def bias(self) -> float:
        """Return the mean error. A bias above zero is optimistic only where higher scores are better."""
        return mean_of(self.errors)

    @property
    def bias_error(self) -> float:
        """Return the standard error of the bias, which more samples shrink."""
        return error_of_mean(self.errors)

    @property
    def spread(self) -> float:
        """Return the sd of the errors, and not of the estimates, since each sample has a truth of its own."""
        return sd_of(self.errors)

    @property
    def rmse(self) -> float:
        """Return the typical distance from the truth, which is bias and spread in one number."""
        return mean_of(self.errors**2) ** 0.5

    @property
    def judged(self) -> np.ndarray:
        """Mark the samples that have both an interval and a truth."""
        return ~np.isnan(self.lows + self.truths)

    @property
    def covered(self) -> np.ndarray:
        """Mark the samples whose interval holds their truth. A sample that lacks either is not marked."""
        # The slack keeps an interval that ends at a perfect score from missing it by a rounding error.
        return (self.lows - 1e-12 <= self.truths) & (self.truths <= self.highs + 1e-12)

    @property
    def coverage(self) -> float:
        """Return the share of intervals that held the truth, to be set against the confidence level."""
        return mean_of(self.covered[self.judged].astype(float))

    @property
    def coverage_range(self) -> tuple[float, float]:
        """Return the coverage's simulation error as a 95% Wilson interval. A standard error would be 0 at 100%."""
        if not self.judged.any():
            return np.nan, np.nan
        interval = intervals.wilson(self.coverage, self.judged.sum(), intervals.z_value(0.95))
        return interval.low, interval.high

    @property
    def widths(self) -> np.ndarray:
        """Return the widths of the intervals that `coverage` counts, in the metric's unit."""
        return (self.highs - self.lows)[self.judged]

    @property
    def width(self) -> float:
        """Return the mean width of the intervals. Of two intervals that hold, the narrower says more."""
        return mean_of(self.widths)

    @property
    def width_error(self) -> float:
        """Return the standard error of the mean width."""
        return error_of_mean(self.widths)


@dataclass(frozen=True, eq=False)
class Findings:
    """Findings hold a study so far: what was asked, each finished sample's truth, and a record for each method."""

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
        """Look up the study's metric in the catalogue, since only its name is stored."""
        return METRICS[self.metric_name]

    def facts(self) -> Facts:
        """Return the settings that the study was asked with, in words."""
        methods = [record.label for record in self.records]
        return study_facts(
            self.source, self.model, self.size, self.planned, self.metric, self.level, methods, self.seed
        )

    @property
    def true_score(self) -> str:
        """Write the mean of the samples' true scores, with its metric."""
        return f"true {self.metric.label} {self.metric.format(mean_of(self.truths))}"

    def describe(self) -> str:
        """Describe the study in one line: the model, how many samples are done, and the mean true score."""
        done = f"{len(self.truths):,}"
        if len(self.truths) < self.planned:
            done += f" of {self.planned:,}"
        return (
            f"{self.model} · {done} samples of {self.size:,} {self.noun} from {self.source} · "
            f"{self.true_score} on average"
        )

    @property
    def scored(self) -> list[Record]:
        """Return the records of the methods that have enough estimates for a spread."""
        return [record for record in self.records if len(record.errors) > 1]

    @property
    def with_intervals(self) -> list[Record]:
        """Return the scored records whose coverage can be measured on at least one sample."""
        return [record for record in self.scored if record.judged.any()]
