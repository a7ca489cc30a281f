"""BBC-CV (Tsamardinos et al.) estimates the score of a search's winner free of selection bias, with no refits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..predictions.metrics import LABELS, Metric
from ..predictions.outcomes import Outcomes
from ..predictions.run import Run
from .estimate import Estimate
from .intervals import around
from .scorer import Scorer
from .soundness import withheld
from .splitting import known, resample_weights

_MOST_ROUNDS = 1000
_FEWEST_ROUNDS = 200
_STEPS = 2e10  # rounds × predictions: a large search gets fewer rounds
_RANKING_STEPS = 50  # weighing a prediction for the AUC, against adding up its loss
_CELLS = 1_000_000  # handled at once
_RESCORED_CELLS = 500_000  # rounds × predictions, for each further metric
_FEWEST_RESCORED = 50


def rounds_for(metric: Metric, runs: Sequence[Run]) -> int:
    """Return how often the rows are resampled."""
    steps_per_prediction = _RANKING_STEPS if metric.statistic else 1
    steps = len(runs[0].rows) * len(runs) * steps_per_prediction
    return int(np.clip(_STEPS / steps, _FEWEST_ROUNDS, _MOST_ROUNDS))


def _pooled_scores(metric: Metric, candidates: Sequence[Outcomes], weights: np.ndarray) -> np.ndarray:
    """Score each candidate in each round.

    Rows go a stretch at a time, so that neither memory nor the time for a row grows with the table.
    """
    if candidates[0].weights is not None:
        weights = weights * candidates[0].weights
    terms_per_row = len(candidates) * metric.terms(candidates[0].take(slice(1))).size
    step = max(_CELLS // max(terms_per_row, len(weights)), 1)
    sums = 0
    for start in range(0, weights.shape[1], step):
        rows = slice(start, start + step)
        terms = np.stack([metric.terms(outcomes.take(rows)) for outcomes in candidates], axis=1, dtype=float)
        sums += np.tensordot(weights[:, rows].astype(float), terms, axes=1)
    return metric.from_means(sums / weights.sum(axis=1)[:, None, None])


def _mean_over_folds(
    metric: Metric, candidates: Sequence[Outcomes], sizes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    by_fold = []
    for end, size in zip(np.cumsum(sizes), sizes):
        rows = slice(end - size, end)
        by_fold.append([metric.weighted(outcomes.take(rows), weights[:, rows]) for outcomes in candidates])
    defined_folds = (~np.isnan(by_fold)).sum(axis=0)
    return (np.nansum(by_fold, axis=0) / defined_folds).T


def _to_first_order(
    metric: Metric, candidates: Sequence[Outcomes], sizes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Score each round by its rows' influences. A call of the scorer for each round and candidate takes minutes."""
    folds = np.repeat(np.arange(len(sizes)), sizes)
    values = np.column_stack([metric.row_values(outcomes, folds) for outcomes in candidates])
    return weights @ np.nan_to_num(values) / (weights @ np.isfinite(values).astype(float))


def _scores(metric: Metric, candidates: Sequence[Outcomes], sizes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the scores as rounds × candidates."""
    with np.errstate(invalid="ignore", divide="ignore"):
        if metric.is_black_box:
            return _to_first_order(metric, candidates, sizes, weights)
        if not metric.poolable:
            return _mean_over_folds(metric, candidates, sizes, weights)
        if metric.statistic:
            return np.column_stack([metric.weighted(outcomes, weights) for outcomes in candidates])
        return _pooled_scores(metric, candidates, weights)


def _winners(metric: Metric, candidates: Sequence[Outcomes], sizes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return, for each round, the candidate that is best on the rows drawn."""
    drawn = _scores(metric, candidates, sizes, weights)
    # Rounding keeps the last bit of a sum from deciding between candidates that tie.
    return np.nan_to_num(metric.sign * drawn.astype(np.float32), nan=-np.inf).argmax(axis=1)


def _left_out(
    metric: Metric, candidates: Sequence[Outcomes], sizes: np.ndarray, weights: np.ndarray, winners: np.ndarray
) -> np.ndarray:
    """Return, for each round, its winner's score on the rows not drawn."""
    scores = np.empty(len(weights))
    for winner in np.unique(winners):
        won = winners == winner
        scores[won] = _scores(metric, [candidates[winner]], sizes, weights[won] == 0)[:, 0]
    return scores


def _outcomes(scorer: Scorer, run: Run) -> Outcomes:
    """Return a run's outcomes.

    The probabilities take most of the memory, and are dropped unless the metric reads them.
    """
    outcomes = run.outcomes(scorer.problem)
    return replace(outcomes, scores=None, margins=None) if scorer.metric.needs == LABELS else outcomes


class Rounds(NamedTuple):
    """Each resample has scores on the rows that it left out: that of its winner, and that of a rival that is never
    picked.
    """

    winner: np.ndarray
    rival: np.ndarray | None = None
    picked: np.ndarray | None = None  # each winner's position among the candidates


def resample_search(scorer: Scorer, runs: Sequence[Run], seed: int, rival: Run | None = None) -> Rounds:
    """Resample the rows again and again, pick the best candidate on them, and score it on the rows not drawn."""
    scorer = scorer.squared
    first = runs[0]
    candidates = [_outcomes(scorer, run) for run in runs]
    winners = []
    rivals = []
    picked = []
    for weights in resample_weights(scorer.problem.units[first.rows], rounds_for(scorer.metric, runs), seed):
        picked.append(_winners(scorer.metric, candidates, first.sizes, weights))
        winners.append(_left_out(scorer.metric, candidates, first.sizes, weights, picked[-1]))
        if rival:
            rivals.append(_scores(scorer.metric, [_outcomes(scorer, rival)], first.sizes, weights == 0)[:, 0])
    return Rounds(np.concatenate(winners), np.concatenate(rivals) if rival else None, np.concatenate(picked))


def rescored(scorer: Scorer, runs: Sequence[Run], seed: int, rounds: Rounds) -> Rounds:
    """Score the same winners on the same rows, on another metric than picked them. A long table gets fewer rounds."""
    assert rounds.picked is not None
    scorer = scorer.squared
    first = runs[0]
    picked = rounds.picked[: max(_RESCORED_CELLS // len(first.rows), _FEWEST_RESCORED)]
    weights = np.concatenate([*resample_weights(scorer.problem.units[first.rows], len(picked), seed)])
    distinct, winners = np.unique(picked, return_inverse=True)
    candidates = [_outcomes(scorer, runs[position]) for position in distinct]
    return Rounds(_left_out(scorer.metric, candidates, first.sizes, weights, winners))


def bbc_cv(scorer: Scorer, run: Run, rounds: Rounds, centre: float | None = None) -> Estimate:
    """Estimate the score as the winners' mean, unless the `centre` is known. `run` is that of any candidate."""
    if scorer.metric.root_of:
        return scorer.rooted(bbc_cv(scorer.squared, run, rounds))
    if why := scorer.metric.why_no_interval:
        return withheld(Estimate(np.nan), f"BBC-CV cannot resample {scorer.metric.label}, since {why}.")
    scores = known(rounds.winner)
    if len(scores) < 2:
        return Estimate(np.nan)
    centre = scorer.clip(scores.mean()) if centre is None else centre
    units = scorer.units_in(run)
    error = scores.std(ddof=1)
    size = units * scorer.support(run)
    interval = scorer.shaped(centre, error, scorer.quantile(units), "BBC-CV", size, skewed=True)
    return Estimate(centre, interval)


def gain_over_rival(scorer: Scorer, run: Run, rounds: Rounds) -> Estimate:
    """Return the winner's score minus the rival's, on the same rows, none of which helped to pick the winner."""
    power = 0.5 if scorer.metric.root_of else 1
    gains = np.empty(0) if rounds.rival is None else known(rounds.winner**power - rounds.rival**power)
    if len(gains) < 2:
        return Estimate(np.nan)
    half_width = scorer.quantile(scorer.units_in(run)) * gains.std(ddof=1)
    return Estimate(float(gains.mean()), around(float(gains.mean()), float(half_width), "BBC-CV"))
