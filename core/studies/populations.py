"""A population makes the truth known: a small sample is drawn, and the other rows score the model fitted on it."""

from dataclasses import dataclass

import numpy as np

from .. import limits
from ..data.problem import Problem
from ..data.spec import CLASSIFICATION
from ..learning.recipe import Recipe
from ..notices import InputError, Notice, counted, quoted
from ..predictions.outcomes import Outcomes
from ..resampling.order import order_of
from ..resampling.plan import Split, from_units, unit_noun
from ..running.unit import fit_and_predict

SMALLEST_SAMPLE = 10
_LARGEST_GENERATED_SAMPLE = 2_000
MOST_FEATURES = 100
_FEWEST_TRUTH_ROWS = 10_000
_TRUTH_PER_SAMPLE_ROW = 25  # so the truth's own error is a fifth of an estimate's, and costs half a point of coverage


@dataclass(frozen=True)
class Synthetic:
    """A synthetic population has two normal classes, or a linear target. Later features matter less and less."""

    task: str = CLASSIFICATION
    features: int = 5
    noise: float = 0.6  # the share of variance that is noise, along the direction of the signal; 1 leaves no signal
    positive_share: float = 0.5
    group_rows: int = 1  # rows of a group share their class and half of their variance
    tail_df: int | None = None  # of Student's t, for noise with heavy tails

    def __post_init__(self) -> None:
        limits.require_whole(self.features, "The number of features", 1, MOST_FEATURES)
        limits.require_whole(self.group_rows, "The number of rows in a group", 1, 20)
        if self.tail_df is not None:
            limits.require_whole(self.tail_df, "The tails' degrees of freedom", 3, 100)
        if not 0 < self.noise <= 1:
            raise InputError(f"The noise must be above 0 and at most 1, not {quoted(self.noise)}.")
        if not 0 < self.positive_share < 1:
            raise InputError(f"The positive share must lie between 0 and 1, not {quoted(self.positive_share)}.")

    @property
    def largest_sample(self) -> int:
        """Return the most independent units that a sample may have. Larger groups allow fewer."""
        return _LARGEST_GENERATED_SAMPLE // self.group_rows

    def describe(self) -> str:
        """Describe the population, as in "synthetic regression, 5 features, 60% noise"."""
        parts = [f"synthetic {self.task}", counted(self.features, "feature"), f"{self.noise:.0%} noise"]
        if self.task == CLASSIFICATION:
            parts.append(f"{self.positive_share:.0%} positive")
        if self.group_rows > 1:
            parts.append(f"groups of {self.group_rows}")
        if self.tail_df:
            parts.append("heavy tails")
        return ", ".join(parts)

    def population(self, size: int, seed: int = 0) -> Problem:
        """Generate a population so large that it is as good as endless for samples of `size` rows, or groups."""
        limits.require_whole(size, "The sample size", SMALLEST_SAMPLE, self.largest_sample)
        rng = np.random.default_rng(seed)
        units = 2 * _truth_units(size, self.group_rows)
        members = np.repeat(np.arange(units), self.group_rows)
        groups = members if self.group_rows > 1 else None

        def varied(columns: int, df: int | None) -> np.ndarray:
            def drawn(count: int) -> np.ndarray:
                shape = (count, columns)
                if df:
                    return rng.standard_t(df, shape) * ((df - 2) / df) ** 0.5  # scaled to unit variance
                return rng.standard_normal(shape)

            if groups is None:
                return drawn(units)
            return (drawn(units)[members] + drawn(len(members))) / 2**0.5

        weights = 1 / np.arange(1, self.features + 1) ** 0.5
        weights *= (1 - self.noise) ** 0.5 / np.linalg.norm(weights)
        if self.task == CLASSIFICATION:
            y = (rng.random(units) < self.positive_share)[members]
            features = np.outer(2 * y - 1, weights) + self.noise**0.5 * varied(self.features, self.tail_df)
            return Problem.from_arrays(features, y, classes=2, groups=groups)
        features = varied(self.features, df=None)
        noise = self.noise**0.5 * varied(1, self.tail_df)[:, 0]
        return Problem.from_arrays(features, features @ weights + noise, groups=groups)


def _truth_units(size: int, rows_per_unit: float) -> int:
    return max(round(_FEWEST_TRUTH_ROWS / rows_per_unit), _TRUTH_PER_SAMPLE_ROW * size)


def largest_sample(population: Problem) -> int:
    """Return the most units that a sample of this table may have. Refuse a table that cannot be a population."""
    if not order_of(population).is_exchangeable:
        raise InputError(
            "Rows in time order cannot be a population: a random sample would mix past and future, so the other rows "
            "would not give a true score. Use synthetic data, or choose no time column on the Data page."
        )
    if population.unit_count < 2 * SMALLEST_SAMPLE:
        raise InputError(
            f"{population.unit_count} {unit_noun(population)} are too few to draw samples from: at least "
            f"{2 * SMALLEST_SAMPLE} are needed. Use synthetic data or a longer table."
        )
    return population.unit_count // 2


def check_population(population: Problem, size: int) -> tuple[Notice, ...]:
    """Refuse a sample size that the population cannot give, and warn if few units are left to find the truth on."""
    noun = unit_noun(population)
    others = population.unit_count - size
    limits.require_whole(size, f"The number of {noun} in a sample", SMALLEST_SAMPLE, largest_sample(population))
    if others >= 10 * size:
        return ()
    message = (
        f"Only {others:,} other {noun} give the true score, so it is noisy too: errors look about "
        f"{(1 + size / others) ** 0.5 - 1:.0%} larger than they are, and coverage lower. Smaller samples lessen this."
    )
    return (Notice("noisy-truth", message),)


def draw(population: Problem, size: int, rng: np.random.Generator) -> Split:
    """Draw a sample of whole units, and other units to find the truth on: all the rest, unless fewer will do."""
    units = population.unit_count
    chosen = rng.choice(units, min(size + _truth_units(size, len(population) / units), units), replace=False)
    sides = np.zeros((2, units), dtype=bool)
    sides[0, chosen[:size]] = sides[1, chosen[size:]] = True
    return from_units(population, *sides)


@dataclass(frozen=True, eq=False)
class Sample:
    """A sample is a small table drawn from the population, with how its model really does on the rest."""

    problem: Problem
    seed: int  # for its splits
    truth: Outcomes  # of the model fitted on the whole sample, on the other rows; empty if the fit failed
    truth_units: np.ndarray
    error: str


def take_sample(population: Problem, recipe: Recipe, size: int, seed: int, index: int) -> Sample:
    """Draw a sample, and test its model on the rest of the population.

    The same seed and index give the same sample, whoever draws it and in whatever order.
    """
    rng = np.random.default_rng([seed, index])
    split = draw(population, size, rng)
    both = population.subset(np.concatenate(split))
    sides = Split(*np.split(np.arange(len(both)), [len(split.train)]))
    block = fit_and_predict(both, recipe, [sides])
    return Sample(
        problem=population.subset(split.train),
        seed=int(rng.integers(2**32)),
        truth=block.outcomes(both),
        truth_units=population.units[split.test],
        error="".join(block.errors),
    )
