"""Work out the score to beat: that of a constant guess or, for rows in time order, of the last known value.

A series that changes slowly is far easier to predict from the moment before than from its mean, so a model that only
beats the mean may have learned nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..data.problem import Problem
from ..predictions.run import Block, Run
from ..resampling.order import order_of
from ..resampling.plan import Plan, Split
from .scorer import Scorer
from .splitting import centre_of

LAST_KNOWN = "The baseline repeats the last known value of the target."


def _moments(problem: Problem) -> np.ndarray:
    return np.unique(order_of(problem).moments(problem), return_inverse=True)[1]


def _has_a_past(problem: Problem) -> np.ndarray:
    return _moments(problem) > problem.spec.gap


def _last_known_values(problem: Problem) -> np.ndarray:
    """Return, for each row, the mean target or the commonest class at the moment before its own and any gap.

    Nothing is known at first, so only the rows of `_has_a_past` may be scored.
    """
    moments = _moments(problem)
    if problem.classes:
        counts = sparse.coo_array((np.ones(len(problem)), (moments, problem.y))).tocsr()
        by_moment = np.ravel(counts.argmax(axis=1)).astype(problem.y.dtype)
    else:
        by_moment = np.bincount(moments, problem.y) / np.bincount(moments)
    return by_moment[np.maximum(moments - 1 - problem.spec.gap, 0)]


def repeats_itself(problem: Problem) -> bool:
    """Say whether the last known value predicts these rows better than any constant does.

    Where it does not, the constant is the harder baseline to beat, and stays.
    """
    if order_of(problem).is_exchangeable or not (is_later := _has_a_past(problem)).any():
        return False
    y, last = problem.y[is_later], _last_known_values(problem)[is_later]
    if problem.classes:
        return bool(np.sum(y == last) > np.bincount(y).max())
    return bool(np.mean((y - last) ** 2) < y.var())


def _chances_after(problem: Problem, last: np.ndarray, learned: np.ndarray) -> np.ndarray:
    """Return how often each class followed each other in the `learned` rows. One more of each keeps a share above 0."""
    counts = np.ones((len(problem.classes),) * 2)
    np.add.at(counts, (last[learned], problem.y[learned]), 1)
    return counts / counts.sum(axis=1, keepdims=True)


def last_known_run(problem: Problem, splits: Sequence[Split] | Plan) -> Run:
    """Predict each split's test rows by the last known value. Classes get probabilities from the training rows."""
    last = _last_known_values(problem)
    is_later = _has_a_past(problem)
    blocks = []
    for train, test in splits:
        scores = _chances_after(problem, last, train[is_later[train]])[last[test]] if problem.classes else None
        blocks.append(Block(np.array([len(test)]), test, last[test], scores))
    return Run(tuple(blocks))


class Baseline(NamedTuple):
    """A baseline is the score of a guess that ignores the features."""

    score: float
    is_last_known: bool = False


def baseline_for(scorer: Scorer, plans: Sequence[Plan] = ()) -> Baseline:
    """Return the score to beat. The last known value is scored on the first plan's splits, or else on all the rows."""
    problem = scorer.problem
    if scorer.metric.ideal is not None or not repeats_itself(problem):
        return Baseline(scorer.no_skill)
    later = np.flatnonzero(_has_a_past(problem))
    run = last_known_run(problem, plans[0] if plans else [Split(later, later)])
    score, _ = centre_of(scorer, run, run.scores(problem, scorer.metric))
    return Baseline(score, is_last_known=True)


def baseline_score(scorer: Scorer, plans: Sequence[Plan] = ()) -> float:
    """Return the baseline's own score. One answer for every row has no MCC, though the score to beat is chance's 0."""
    baseline = baseline_for(scorer, plans)
    return baseline.score if baseline.is_last_known else scorer.metric.score(scorer.constant_guess)
