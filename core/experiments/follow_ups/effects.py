"""Read how a model's prediction moves with one column. This is partial dependence (Friedman 2001)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...inference.effect_grids import MOST_VALUES, Grid
from ...learning.tree_questions import number_text
from ...notices import InputError, counted, in_words, quoted
from ...predictions.metrics import LABELS, PROBABILITIES, RANKING
from ...resampling.order import order_of
from .shapes import Shapes

_OUTPUTS = {PROBABILITIES: "probability of", RANKING: "margin for", LABELS: "share of rows called"}
_NAMED_PARTNERS = 3
_ROUNDING = 1e-9  # of the predictions' size, below which a line is flat


def amount_text(value: float) -> str:
    """Write a predicted amount with four digits, or as a whole number if it has more."""
    return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.4g}"


def about_the_fits(shapes: Shapes) -> str:
    """Say in Markdown which rows the fits learned from."""
    experiment = shapes.experiment
    text = f"The model was refitted on all {len(experiment.problem):,} rows"
    if experiment.sealed:
        text += ", the test set's too, so change nothing because of it before you have opened that set. It was refitted"
    text += f" {'also' if experiment.sealed else 'and'} on the training rows of {counted(shapes.plan.count, 'fold')}"
    if failed := shapes.plan.count - len(shapes.folds):
        text += f", of which {failed} failed"
    if not order_of(experiment.rows).is_exchangeable:
        text += ". Each fold learns from earlier rows only, so they also differ by their size and by change over time"
    return f"{text}."


def about_the_effects(shapes: Shapes) -> str:
    """Say in Markdown how the effects were worked out."""
    rows, averaged = shapes.experiment.rows, len(shapes.averaged)
    which = f"all {averaged:,} rows" if averaged == len(rows) else f"a random {averaged:,} of the {len(rows):,} rows"
    weighted = f", weighted by {quoted(rows.spec.weight)}" if rows.spec.weight else ""
    text = (
        f"The column is set to one value in {which}, and the predictions are averaged{weighted}. A column of over "
        f"{MOST_VALUES} different numbers is tried from its 5th to its 95th percentile."
    )
    if not shapes.only and len(shapes.columns) < len(rows.features):
        text += f" Of {len(rows.features):,} columns, the {len(shapes.columns)} closest to the target were tried."
    return text


@dataclass(frozen=True, eq=False)
class Effect:
    """An effect is the mean prediction at each of a column's values, with the other columns as they are."""

    shapes: Shapes
    column: str
    label: int | None = None  # the class that was asked for

    def __post_init__(self) -> None:
        """Refuse a column that does not vary."""
        if self.column not in self.shapes.grids:
            raise InputError(f"{quoted(self.column)} has one value at most, so it has no effect. Choose another.")

    @property
    def grid(self) -> Grid:
        """Return the values that were tried."""
        return self.shapes.grids[self.column]

    @property
    def _means(self) -> np.ndarray:
        assert self.shapes.whole is not None
        return self.shapes.whole.effects[self.column]

    @cached_property
    def _spreads(self) -> np.ndarray:
        """Return each output's sd along the column. A value counts as often as it occurs, so no rare one decides."""
        centred = self._means - np.average(self._means, axis=0, weights=self.grid.counts)
        spreads = np.sqrt(np.average(centred**2, axis=0, weights=self.grid.counts))
        return np.where(spreads > _ROUNDING * np.abs(self._means).max(), spreads, 0)

    @property
    def strength(self) -> float:
        """Return how much the column moves the prediction, over all classes."""
        return float(self._spreads.sum())

    @property
    def output(self) -> int:
        """Return the class that is shown: the one asked for, the positive one, or the one that moves most."""
        choices = (self.label, self.shapes.experiment.problem.positive, int(self._spreads.argmax()))
        return next(each for each in choices if each is not None)

    @property
    def line(self) -> np.ndarray:
        """Return the refitted model's mean prediction at each value."""
        return self._means[:, self.output]

    @property
    def fold_lines(self) -> list[np.ndarray]:
        """Return the same for each fold's fit, but for one that never saw the class."""
        lines = (fit.effects[self.column][:, self.output] for fit in self.shapes.folds.values())
        return [line for line in lines if not np.isnan(line).any()]

    @property
    def quantity(self) -> tuple[str, str]:
        """Return what is averaged in our words and the user's, as in "probability of" and "Yes"."""
        problem = self.shapes.experiment.problem
        if not problem.classes:
            return "predicted", problem.spec.target
        return _OUTPUTS[self.shapes.candidate.recipe.gives(problem.task)], problem.classes[self.output]

    @property
    def is_share(self) -> bool:
        """Say whether the predictions lie from 0 to 1."""
        problem = self.shapes.experiment.problem
        return bool(problem.classes) and self.shapes.candidate.recipe.gives(problem.task) != RANKING

    def value_text(self, value: float) -> str:
        """Write one of the column's numbers for a reader."""
        is_date = self.column in self.shapes.dates
        return number_text(value if is_date else float(f"{value:.7g}"), is_date)

    @property
    def names(self) -> list[str]:
        """Return the values that were tried, as text."""
        return list(self.grid.labels or map(self.value_text, self.grid.values))

    def _written(self, value: float, unit: str = "%") -> str:
        return f"{100 * value:.1f}{unit}" if self.is_share else amount_text(value)

    def sentence(self) -> str:
        """Say in Markdown how far the prediction moves, and how far it does in the folds' fits."""
        what, column = f"{self.quantity[0]} {quoted(self.quantity[1])}", quoted(self.column)
        if not self._spreads[self.output]:
            return f"**The mean {what} does not move with {column}** in the model that was fitted on all rows."
        start, end = sorted([int(self.line.argmin()), int(self.line.argmax())])
        text = (
            f"**The mean {what} goes from {self._written(self.line[start])} where {column} is "
            f"{quoted(self.names[start])} to {self._written(self.line[end])} where it is {quoted(self.names[end])}.**"
        )
        if changes := [line[end] - line[start] for line in self.fold_lines]:
            low, high = ("+" * bool(each > 0) + self._written(each, "") for each in (min(changes), max(changes)))
            text += f" In the folds' fits that change is {low} to {high}{' points' * self.is_share}."
        return text

    def caution(self) -> str:
        """Say in Markdown what the line does not mean, and name the columns that go closely with this one."""
        column = quoted(self.column)
        text = f"This is how the model behaves, not what changing {column} would cause."
        partners = [each for pair in self.shapes.related if self.column in pair for each in pair if each != self.column]
        if partners:
            text += (
                f" {column} is strongly correlated with {in_words(map(quoted, partners[:_NAMED_PARTNERS]))}, so they "
                "share their effect, and moving one alone makes rows that may never occur."
            )
        if self.grid.left_out:
            text += f" {counted(self.grid.left_out, 'rarer label is', 'rarer labels are')} left out."
        return text


def effects_of(shapes: Shapes) -> list[Effect]:
    """Return the effect of each column that was tried, the one that moves the prediction most first."""
    return sorted((Effect(shapes, column) for column in shapes.grids), key=lambda effect: -effect.strength)
