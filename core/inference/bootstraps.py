"""Estimates from bootstrap resamples."""

from dataclasses import replace

import numpy as np

from ..predictions.run import Run
from .estimate import Estimate
from .scorer import Scorer
from .splitting import known, mean_of

_SPREAD = "t × sd of the rounds"


def _with_spread(scorer: Scorer, centre: float, scores: np.ndarray) -> Estimate:
    """The sd of the rounds is the standard error. Dividing it by √B would cover about 15% of the time."""
    rounds = known(scores)
    half_width = scorer.t(len(rounds)) * rounds.std(ddof=1) if len(rounds) > 1 else np.nan
    return Estimate(centre, scorer.symmetric(centre, half_width, _SPREAD), scores)


def naive(scorer: Scorer, run: Run) -> Estimate:
    scores = run.training_scores(scorer.metric)
    caveat = "Optimistic and too narrow: each fit is scored on the rows it saw."
    return replace(_with_spread(scorer, mean_of(scores), scores), caveat=caveat, warning="optimistic")


def out_of_bag(scorer: Scorer, run: Run) -> Estimate:
    scores = run.scores(scorer.problem, scorer.metric)
    return _with_spread(scorer, mean_of(scores), scores)


def averaged_by_row(scorer: Scorer, run: Run) -> float:
    """Efron's Err₁: each row's mean loss over the fits without it, and then the mean over rows."""
    problem, metric = scorer.problem, scorer.metric
    times = np.bincount(run.rows, minlength=len(problem))
    totals = [
        (1 / times[block.rows]) @ metric.terms(block.outcomes(problem)) for block in run.blocks if len(block.rows)
    ]
    return scorer.clip(float(metric.from_means(np.sum(totals, axis=0) / np.count_nonzero(times)))) if totals else np.nan


def leave_one_out(scorer: Scorer, run: Run) -> Estimate:
    return replace(
        _with_spread(scorer, averaged_by_row(scorer, run), run.scores(scorer.problem, scorer.metric)), pooled=True
    )


def one_aside(scorer: Scorer, run: Run) -> Estimate:
    """Each round gives a single loss, so the rounds' sd is no standard error; count the distinct rows instead."""
    if scorer.metric.root_of:
        return scorer.rooted(one_aside(scorer.squared, run))
    scores, score = run.scores(scorer.problem, scorer.metric), scorer.metric.score(run.outcomes(scorer.problem))
    if np.isnan(score):
        return Estimate(score, None, scores)
    units = scorer.units_in(run)
    interval = scorer.shaped(score, scorer.row_error(run), scorer.quantile(units), "Wald", units * scorer.support(run))
    return Estimate(
        score, interval, scores, "Noisy: each round tests a single row or group.", pooled=True, warning="noisy"
    )


def point_632(training: float, left_out: float) -> float:
    return 0.368 * training + 0.632 * left_out


def point_632_plus(training: float, left_out: float, no_information: float) -> float:
    """Efron and Tibshirani, for errors: lower is better."""
    capped = min(left_out, no_information)
    overfitting = (capped - training) / (no_information - training) if min(left_out, no_information) > training else 0.0
    return point_632(training, left_out) + (capped - training) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)


def blended(scorer: Scorer, run: Run, on_all_rows: Run, plus: bool) -> Estimate:
    loss = scorer.squared
    outcomes, scores = on_all_rows.outcomes(scorer.problem), run.scores(scorer.problem, scorer.metric)
    training = loss.metric.score(outcomes)
    left_out = averaged_by_row(loss, run) if loss.metric.poolable else mean_of(scores)
    if np.isnan(training + left_out):
        return Estimate(np.nan, None, scores)
    sign = -loss.metric.sign
    if plus:
        centre = sign * point_632_plus(sign * training, sign * left_out, sign * loss.metric.no_information(outcomes))
    else:
        centre = point_632(training, left_out)
    estimate = _with_spread(scorer, scorer.rooted(Estimate(loss.clip(centre))).score, scores)
    if plus:
        return estimate
    caveat = "Can be optimistic, above all for models that memorise their training rows."
    return replace(estimate, caveat=caveat, warning="can be optimistic")
