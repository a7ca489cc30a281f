"""Store per-row predictions flat. Every estimate is computed from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..data.problem import Problem
from .metrics import Metric
from .outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class Block:
    """A block holds the test predictions of a batch of consecutive splits, end to end. A failed split has none."""

    sizes: np.ndarray
    rows: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None
    training: dict[str, np.ndarray] = field(default_factory=dict)  # each split's score on its own training rows
    errors: tuple[str, ...] = ()
    unconverged: int = 0
    seconds: float = 0.0
    tested: dict[str, np.ndarray] = field(default_factory=dict)  # each split's score, kept in place of its rows
    margins: np.ndarray | None = None  # of an own estimator that gives them beside its probabilities
    kernel_fault: str = ""  # why compiled code could not be used. It is about one machine, so it is never saved.

    @property
    def nbytes(self) -> int:
        """Return the memory that the per-row arrays take, which caches and workspaces are limited by."""
        return sum(each.nbytes for each in (self.rows, self.predicted, self.scores, self.margins) if each is not None)

    def outcomes(self, problem: Problem) -> Outcomes:
        """Return the block's predictions beside the targets, which it does not store."""
        return Outcomes.of(problem, self.rows, self.predicted, self.scores, self.margins)


def ranking_of(scores: np.ndarray | None, margins: np.ndarray | None) -> np.ndarray:
    """Return the margins or, for a fit that gave none, the scores of the second class."""
    assert scores is not None
    return scores[:, 1] if margins is None else margins


def _joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


@dataclass(frozen=True, eq=False)
class Run:
    """A run holds the predictions of one recipe on every split of one plan."""

    blocks: tuple[Block, ...]

    @property
    def sizes(self) -> np.ndarray:
        """Return how many predictions each split has, which is 0 if its fit failed."""
        return _joined([block.sizes for block in self.blocks])

    @property
    def rows(self) -> np.ndarray:
        """Return each prediction's position in the problem. A row appears as often as it was tested."""
        return _joined([block.rows for block in self.blocks])

    @property
    def margins(self) -> np.ndarray | None:
        """Return the margins of all splits, if any gave them."""
        if all(block.margins is None for block in self.blocks):
            return None
        return _joined([ranking_of(block.scores, block.margins) for block in self.blocks])

    @property
    def has_rows(self) -> bool:
        """Return whether single predictions were kept. A very large run keeps only its splits' scores."""
        return not any(block.tested for block in self.blocks)

    @property
    def segments(self) -> np.ndarray:
        """Return the split that each prediction came from."""
        return np.repeat(np.arange(self.fits), self.sizes)

    @property
    def fits(self) -> int:
        """Count the splits, failed ones included."""
        return sum(len(block.sizes) for block in self.blocks)

    @property
    def seconds(self) -> float:
        """Return the time spent on fits. It is summed over the workers, so it is more than the time waited."""
        return sum(block.seconds for block in self.blocks)

    @property
    def errors(self) -> list[str]:
        """Return one message for each fit that failed."""
        return [error for block in self.blocks for error in block.errors]

    @property
    def unconverged(self) -> int:
        """Return how many fits stopped at their limit of iterations. Their predictions count all the same."""
        return sum(block.unconverged for block in self.blocks)

    def outcomes(self, problem: Problem) -> Outcomes:
        """Return the predictions of all splits, end to end, beside the targets."""
        scores = [block.scores for block in self.blocks if block.scores is not None]
        predicted = _joined([block.predicted for block in self.blocks])
        return Outcomes.of(problem, self.rows, predicted, _joined(scores) if scores else None, self.margins)

    def scores(self, problem: Problem, metric: Metric) -> np.ndarray:
        """Return each split's score. It is NaN where the fit failed or the score is undefined."""
        if metric.why_ruled_out(problem):  # the splits that lack such a target are no fair sample
            return np.full(self.fits, np.nan)
        if not self.has_rows:
            return self.kept_scores(metric)
        if sum(len(block.rows) for block in self.blocks) < 100_000:
            return metric.by_split(self.outcomes(problem), self.sizes)
        return _joined([metric.by_split(block.outcomes(problem), block.sizes) for block in self.blocks])

    def kept_scores(self, metric: Metric) -> np.ndarray:
        """Return each split's score, from a run that kept them in place of its rows."""
        return _joined([block.tested.get(metric.name, np.full(len(block.sizes), np.nan)) for block in self.blocks])

    def training_scores(self, metric: Metric) -> np.ndarray:
        """Return each split's score on its own training rows. It is NaN unless it was asked for."""
        return _joined([block.training.get(metric.name, np.full(len(block.sizes), np.nan)) for block in self.blocks])
