"""Set the training score against the held-out score along one axis, and split the error into bias and variance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.problem import Problem
from ..notices import InputError
from ..predictions.metrics import metric_named
from ..predictions.run import Run
from . import splitting
from .scorer import Scorer

TRAINING_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)  # the points of a learning curve

Value = bool | int | float | str | None


@dataclass(frozen=True, eq=False)
class Curve:
    """A curve holds the mean scores at each of `values`."""

    metric: str
    values: tuple[Value, ...]
    training: np.ndarray
    held_out: np.ndarray
    errors: np.ndarray  # sd of the held-out scores over √folds: a spread to read the curve by, not an interval

    @property
    def best(self) -> int:
        """Return the position of the best held-out score, or the first of several that tie."""
        return int(np.nanargmax(metric_named(self.metric).sign * self.held_out))


def curve_of(scorer: Scorer, values: Sequence[Value], runs: Sequence[Run]) -> Curve:
    """Make a curve with a point for each run, which must hold its training scores too."""
    scores = [splitting.known(run.scores(scorer.problem, scorer.metric)) for run in runs]
    if not any(map(len, scores)):
        raise InputError(
            f"{scorer.metric.label} is undefined on every split: {scorer.metric.undefined}. Choose another metric."
        )
    return Curve(
        metric=scorer.metric.name,
        values=tuple(values),
        training=np.array([splitting.mean_of(run.training_scores(scorer.metric)) for run in runs]),
        held_out=np.array([splitting.mean_of(part) for part in scores]),
        errors=np.array([part.std(ddof=1) / len(part) ** 0.5 if len(part) > 1 else np.nan for part in scores]),
    )


def more_data_verdict(curve: Curve) -> str:
    """Say whether a learning curve's last doubling of the rows gained more than the folds' noise, in Markdown."""
    metric = metric_named(curve.metric)
    half = TRAINING_SHARES.index(0.5)
    change = curve.held_out[-1] - curve.held_out[half]
    doubled = (
        f"Going from {curve.values[half]:,} to {curve.values[-1]:,} training rows moved the held-out score by "
        f"{metric.format(change, signed=True)}"
    )
    if metric.sign * change > np.hypot(curve.errors[-1], curve.errors[half]):
        return f"**More data would probably help.** {doubled}."
    return f"**No clear sign that more data would help.** {doubled}, which is no gain beyond the folds' noise."


@dataclass(frozen=True)
class Decomposition:
    """The loss splits into bias + variance − helpful. Without the true function, noise counts as bias."""

    loss: float
    bias: float
    variance: float
    helpful: float = 0.0  # 0-1 loss only: variance that lands on the right class where the usual one is wrong

    def verdict(self) -> str:
        """Say what to try next, in Markdown. Variance is blamed once it makes over a third of the loss."""
        if self.loss == 0:
            return "**No errors to split.**"
        share = min(max((self.variance - self.helpful) / self.loss, 0), 1)
        if share > 1 / 3:
            return (
                f"**Variance makes {share:.0%} of the error.** A simpler model, averaging or more rows would reduce it."
            )
        return f"**Bias and noise make {1 - share:.0%} of the error.** Try better features or another model."


def decompose(problem: Problem, run: Run) -> Decomposition:
    """Split many fits' loss on the same rows into bias and variance: squared loss, or 0-1 loss as Domingos does."""
    outcomes = run.outcomes(problem)
    rows = run.rows
    times = np.bincount(rows, minlength=len(problem))
    weights = outcomes.row_weights / times[rows]
    weights /= weights.sum()
    if not problem.classes:
        usual = (np.bincount(rows, outcomes.predicted, len(problem)) / np.maximum(times, 1))[rows]
        bias = weights @ (usual - outcomes.y) ** 2
        variance = weights @ (outcomes.predicted - usual) ** 2
        return Decomposition(float(bias + variance), float(bias), float(variance))
    votes = np.zeros((len(problem), len(problem.classes)))
    np.add.at(votes, (rows, outcomes.predicted), 1)
    usual = votes.argmax(axis=1)[rows]
    biased = usual != outcomes.y
    wrong = outcomes.predicted != outcomes.y
    return Decomposition(
        loss=float(weights @ wrong),
        bias=float(weights @ biased),
        variance=float(weights @ (wrong & ~biased)),
        helpful=float(weights @ (biased & ~wrong)),
    )
