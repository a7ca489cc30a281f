"""BBC-CV (Tsamardinos et al.): an estimate for a search's winner that is free of selection bias, with no refits."""

from collections.abc import Sequence

import numpy as np

from ..evaluation.estimate import Estimate, Judge
from ..evaluation.splitting import known, resample_weights
from ..learning.outcomes import Outcomes
from ..running.predictions import Run

_ROUNDS = 1000
_CELLS = 4_000_000


def _scores(judge: Judge, candidates: Sequence[Outcomes], folds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Rounds × candidates."""
    metric = judge.metric
    if not metric.poolable:
        members = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        by_fold = np.array(
            [[metric.weighted(outcomes.take(rows), weights[:, rows]) for outcomes in candidates] for rows in members]
        )
        return (np.nansum(by_fold, axis=0) / (~np.isnan(by_fold)).sum(axis=0)).T
    shares, parts = weights / weights.sum(axis=1, keepdims=True), []
    step = max(_CELLS // metric.terms(candidates[0]).size, 1)
    for start in range(0, len(candidates), step):
        terms = np.stack([metric.terms(outcomes) for outcomes in candidates[start : start + step]], axis=1, dtype=float)
        parts.append(metric.from_means(np.tensordot(shares, terms, axes=1)))
    return np.hstack(parts)


def bbc_cv(judge: Judge, runs: Sequence[Run], seed: int) -> Estimate:
    """Again and again: resample the rows, pick the best candidate on them, and score it on the rows not drawn."""
    if judge.metric.root_of:
        return judge.rooted(bbc_cv(judge.squared, runs, seed))
    problem, first = judge.problem, runs[0]
    candidates, picked = [run.outcomes(problem) for run in runs], []
    rounds = int(np.clip(2e10 / (len(first.rows) * len(runs) * (1 if judge.metric.poolable else 50)), 200, _ROUNDS))
    for weights in resample_weights(problem.units[first.rows], rounds, seed):
        with np.errstate(invalid="ignore", divide="ignore"):
            drawn, left_out = (
                _scores(judge, candidates, first.segments, part) for part in (weights, (weights == 0) * 1.0)
            )
        # Rounding keeps the last bit of a sum from deciding between candidates that tie.
        winners = np.nan_to_num(judge.metric.sign * drawn.astype(np.float32), nan=-np.inf).argmax(axis=1)
        picked.append(left_out[np.arange(len(weights)), winners])
    scores = known(np.concatenate(picked))
    if len(scores) < 2:
        return Estimate(np.nan)
    centre, units = judge.clip(scores.mean()), judge.units_in(first)
    interval = judge.shaped(
        centre, scores.std(ddof=1), judge.quantile(units), "BBC-CV", units * judge.support(first), skewed=True
    )
    return Estimate(centre, interval)
