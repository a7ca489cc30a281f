"""Estimates from bootstrap resamples."""

from dataclasses import replace

import numpy as np

from ..running.predictions import Run
from .estimate import Estimate, Judge
from .splitting import known, mean_of

_SPREAD = "t × sd of the rounds"


def _with_spread(judge: Judge, centre: float, scores: np.ndarray, caveat: str = "") -> Estimate:
    """The sd of the rounds is the standard error. Dividing it by √B would cover about 15% of the time."""
    rounds = known(scores)
    half_width = judge.t(len(rounds)) * rounds.std(ddof=1) if len(rounds) > 1 else np.nan
    return Estimate(centre, judge.symmetric(centre, half_width, _SPREAD), scores, caveat)


def naive(judge: Judge, run: Run) -> Estimate:
    scores = run.training_scores(judge.metric)
    return _with_spread(
        judge, mean_of(scores), scores, "Optimistic and too narrow: each fit is scored on the rows it saw."
    )


def out_of_bag(judge: Judge, run: Run) -> Estimate:
    scores = run.scores(judge.problem, judge.metric)
    return _with_spread(judge, mean_of(scores), scores)


def averaged_by_row(judge: Judge, run: Run) -> float:
    """Efron's Err₁: each row's mean loss over the fits without it, and then the mean over rows."""
    problem, metric = judge.problem, judge.metric
    times = np.bincount(run.rows, minlength=len(problem))
    totals = [
        (1 / times[block.rows]) @ metric.terms(block.outcomes(problem)) for block in run.blocks if len(block.rows)
    ]
    return judge.clip(float(metric.from_means(np.sum(totals, axis=0) / np.count_nonzero(times)))) if totals else np.nan


def leave_one_out(judge: Judge, run: Run) -> Estimate:
    return replace(
        _with_spread(judge, averaged_by_row(judge, run), run.scores(judge.problem, judge.metric)), pooled=True
    )


def one_aside(judge: Judge, run: Run) -> Estimate:
    """Each round gives a single loss, so the rounds' sd is no standard error; count the distinct rows instead."""
    if judge.metric.root_of:
        return judge.rooted(one_aside(judge.squared, run))
    scores, score = run.scores(judge.problem, judge.metric), judge.metric.score(run.outcomes(judge.problem))
    if np.isnan(score):
        return Estimate(score, None, scores)
    units = judge.units_in(run)
    interval = judge.shaped(score, judge.row_error(run), judge.quantile(units), "Wald", units * judge.support(run))
    return Estimate(score, interval, scores, "Noisy: each round tests a single row or group.", pooled=True)


def point_632(training: float, left_out: float) -> float:
    return 0.368 * training + 0.632 * left_out


def point_632_plus(training: float, left_out: float, no_information: float) -> float:
    """Efron and Tibshirani, for errors: lower is better."""
    capped = min(left_out, no_information)
    overfitting = (capped - training) / (no_information - training) if min(left_out, no_information) > training else 0.0
    return point_632(training, left_out) + (capped - training) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)


def blended(judge: Judge, run: Run, on_all_rows: Run, plus: bool) -> Estimate:
    loss = judge.squared
    outcomes, scores = on_all_rows.outcomes(judge.problem), run.scores(judge.problem, judge.metric)
    training = loss.metric.score(outcomes)
    left_out = averaged_by_row(loss, run) if loss.metric.poolable else mean_of(scores)
    if np.isnan(training + left_out):
        return Estimate(np.nan, None, scores)
    sign = -loss.metric.sign
    if plus:
        centre = sign * point_632_plus(sign * training, sign * left_out, sign * loss.metric.no_information(outcomes))
    else:
        centre = point_632(training, left_out)
    caveat = "" if plus else "Can be optimistic, above all for models that memorise their training rows."
    return _with_spread(judge, judge.rooted(Estimate(loss.clip(centre))).score, scores, caveat)
