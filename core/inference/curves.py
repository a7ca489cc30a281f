"""Training against held-out score along one axis, and the split of error into bias and variance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.problem import Problem
from ..experiments.comparison import require_some_fit
from ..learning.hyperparameters import Value
from ..learning.recipe import Recipe
from ..notices import InputError
from ..predictions.metrics import METRICS
from ..predictions.run import Run
from ..resampling.bootstrap import bootstrap
from ..resampling.folds import kfold
from ..resampling.plan import Plan, Split
from ..running.fits import Cache, Request, run_all
from ..running.runner import Runner
from . import splitting
from .estimate import Scorer

_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
_ROUNDS = 40


@dataclass(frozen=True, eq=False)
class Curve:
    metric: str
    values: tuple[Value, ...]
    training: np.ndarray
    held_out: np.ndarray
    errors: np.ndarray  # sd of the held-out scores over √folds: a spread to scorer the curve by, not an interval

    @property
    def best(self) -> int:
        return int(np.nanargmax(METRICS[self.metric].sign * self.held_out))


def _curve(scorer: Scorer, values: Sequence[Value], runs: Sequence[Run]) -> Curve:
    require_some_fit(runs)
    scores = [splitting.known(run.scores(scorer.problem, scorer.metric)) for run in runs]
    if not any(map(len, scores)):
        raise InputError(
            f"{scorer.metric.label} is undefined on every split: {scorer.metric.undefined}. Choose another metric."
        )
    return Curve(
        scorer.metric.name,
        tuple(values),
        np.array([splitting.mean_of(run.training_scores(scorer.metric)) for run in runs]),
        np.array([splitting.mean_of(part) for part in scores]),
        np.array([part.std(ddof=1) / len(part) ** 0.5 if len(part) > 1 else np.nan for part in scores]),
    )


def validation_curve(
    scorer: Scorer, recipe: Recipe, plan: Plan, name: str, values: Sequence[Value], runner: Runner
) -> Curve:
    """Move one hyperparameter and hold the others. Values that the model refuses are skipped."""
    requests, accepted = [], []
    for value in values:
        moved = replace(recipe, params={**recipe.params, name: value})
        try:
            moved.check(scorer.problem)
        except InputError:
            continue
        if moved.gives(scorer.problem.task) >= scorer.metric.needs:
            requests.append(Request(moved, plan, (scorer.metric.name,)))
            accepted.append(value)
    return _curve(scorer, accepted, run_all(scorer.problem, requests, runner))


def _shrunk(problem: Problem, plan: Plan, share: float, seed: int) -> Plan:
    """The same test rows, trained on a share of the units: random ones or, in time order, the latest."""
    order = (
        np.random.default_rng(seed).permutation(problem.unit_count)[problem.units]
        if problem.time is None
        else -problem.time
    )

    def split(index: int) -> Split:
        train, test = plan.split(index)
        ranks = np.unique(order[train])
        return Split(train[order[train] <= ranks[min(max(round(share * len(ranks)), 2), len(ranks)) - 1]], test)

    return replace(plan, key=f"{plan.key}×{share}", split=split, train_share=plan.train_share * share)


def learning_curve(scorer: Scorer, recipe: Recipe, seed: int, runner: Runner, cache: Cache | None = None) -> Curve:
    problem = scorer.problem
    plans = [_shrunk(problem, kfold(problem, min(5, problem.unit_count), seed), share, seed) for share in _SHARES]
    runs = run_all(problem, [Request(recipe, plan, (scorer.metric.name,)) for plan in plans], runner, cache)
    return _curve(scorer, [round(np.mean([len(split.train) for split in plan])) for plan in plans], runs)


def more_data_verdict(curve: Curve) -> str:
    metric, half = METRICS[curve.metric], _SHARES.index(0.5)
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
    """loss = bias + variance − helpful. Without the true function, noise counts as bias."""

    loss: float
    bias: float
    variance: float
    helpful: float = 0.0  # 0-1 loss only: variance that lands on the right class where the usual one is wrong

    def verdict(self) -> str:
        if self.loss == 0:
            return "**No errors to split.**"
        share = min(max((self.variance - self.helpful) / self.loss, 0), 1)
        if share > 1 / 3:
            return (
                f"**Variance makes {share:.0%} of the error.** A simpler model, averaging or more rows would reduce it."
            )
        return f"**Bias and noise make {1 - share:.0%} of the error.** Try better features or another model."


def decompose(problem: Problem, run: Run) -> Decomposition:
    """From many fits' predictions of the same rows: squared loss, or Domingos's split of 0-1 loss."""
    outcomes, rows = run.outcomes(problem), run.rows
    times = np.bincount(rows, minlength=len(problem))
    weights = 1 / times[rows] / np.count_nonzero(times)
    if not problem.classes:
        usual = (np.bincount(rows, outcomes.predicted, len(problem)) / np.maximum(times, 1))[rows]
        bias, variance = weights @ (usual - outcomes.y) ** 2, weights @ (outcomes.predicted - usual) ** 2
        return Decomposition(float(bias + variance), float(bias), float(variance))
    votes = np.zeros((len(problem), len(problem.classes)))
    np.add.at(votes, (rows, outcomes.predicted), 1)
    biased, wrong = votes.argmax(axis=1)[rows] != outcomes.y, outcomes.predicted != outcomes.y
    return Decomposition(*(float(weights @ part) for part in (wrong, biased, wrong & ~biased, biased & ~wrong)))


@dataclass(frozen=True, eq=False)
class ErrorSources:
    curve: Curve
    decomposition: Decomposition | None = None  # None for rows in time order, which cannot be resampled


def error_sources(
    scorer: Scorer, recipe: Recipe, seed: int, runner: Runner, cache: Cache | None = None
) -> Iterator[ErrorSources]:
    problem, sources = scorer.problem, ErrorSources(learning_curve(scorer, recipe, seed, runner, cache))
    yield sources
    if problem.time is None:
        runs = run_all(problem, [Request(recipe, bootstrap(problem, _ROUNDS, seed))], runner, cache)
        require_some_fit(runs)
        yield replace(sources, decomposition=decompose(problem, runs[0]))
