"""Make estimates from bootstrap resamples."""

from dataclasses import replace

import numpy as np

from ..predictions.metrics import METRICS
from ..predictions.run import Run
from ..resampling.plan import Plan
from .estimate import Estimate
from .scorer import Scorer
from .splitting import known, mean_of, mean_over_splits

_SPREAD = "t × sd of the rounds"
_NOTICEABLE = 0.02  # of the rows, or of the target's variance

MEMORISES = (
    "Too optimistic: this model memorises its training rows. Most of the original rows are also in each resample, so "
    "the correction misses most of the optimism. Trust k-fold instead."
)
_OVERFITS = "Can be optimistic and too narrow: the model overfits, and so large a correction tends to fall short."


def _with_spread(scorer: Scorer, centre: float, scores: np.ndarray) -> Estimate:
    """Take the sd of the rounds as the standard error. Dividing it by √B would cover about 15% of the time."""
    rounds = known(scores)
    half_width = scorer.t(len(rounds)) * rounds.std(ddof=1) if len(rounds) > 1 else np.nan
    return Estimate(centre, scorer.symmetric(centre, half_width, _SPREAD), scores)


def naive(scorer: Scorer, run: Run) -> Estimate:
    """Score each fit on its own resample, to show how optimistic that is."""
    scores = run.training_scores(scorer.metric)
    caveat = "Optimistic and too narrow: each fit is scored on the rows it saw."
    return replace(_with_spread(scorer, mean_of(scores), scores), caveat=caveat, warning="optimistic", flatters=True)


def out_of_bag(scorer: Scorer, run: Run) -> Estimate:
    """Return the mean over rounds of each fit's score on the rows that its resample missed, about 37% of them."""
    scores = run.scores(scorer.problem, scorer.metric)
    return _with_spread(scorer, mean_over_splits(scorer, run, scores), scores)


def averaged_by_row(scorer: Scorer, run: Run) -> float:
    """Return Efron's Err₁: each row's mean loss over the fits without it, and then the mean over rows."""
    problem = scorer.problem
    metric = scorer.metric
    times = np.bincount(run.rows, minlength=len(problem))
    if metric.statistic or problem.weights is not None:
        return scorer.clip(float(metric.weighted(run.outcomes(problem), 1 / times[run.rows][None])[0]))
    totals = [
        (1 / times[block.rows]) @ metric.terms(block.outcomes(problem)) for block in run.blocks if len(block.rows)
    ]
    if not totals:
        return np.nan
    means = np.sum(totals, axis=0) / np.count_nonzero(times)
    return scorer.clip(float(metric.from_means(means)))


def leave_one_out(scorer: Scorer, run: Run) -> Estimate:
    """Estimate from the same fits as out-of-bag, but weigh every row the same, however often it was left out."""
    centre = averaged_by_row(scorer, run)
    scores = run.scores(scorer.problem, scorer.metric)
    return replace(_with_spread(scorer, centre, scores), pooled=True)


def one_aside(scorer: Scorer, run: Run) -> Estimate:
    """Estimate from rounds that each test one row or group.

    Each round gives a single loss, so the rounds' sd is no standard error; count the distinct rows instead.
    """
    if scorer.metric.root_of:
        return scorer.rooted(one_aside(scorer.squared, run))
    scores = run.scores(scorer.problem, scorer.metric)
    score = scorer.metric.score(run.outcomes(scorer.problem))
    if np.isnan(score):
        return Estimate(score, None, scores)
    units = scorer.units_in(run)
    size = units * scorer.support(run)
    interval = scorer.shaped(score, scorer.row_error(run), scorer.quantile(units), "Wald", size)
    caveat = "Noisy: each round tests a single row or group."
    return Estimate(score, interval, scores, caveat=caveat, pooled=True, warning="noisy")


def point_632(training: float, left_out: float) -> float:
    """Return Efron's blend of an optimistic and a pessimistic score. A resample holds 1 − 1/e = 63.2% of the rows."""
    return 0.368 * training + 0.632 * left_out


def point_632_plus(training: float, left_out: float, no_information: float) -> float:
    """Return Efron and Tibshirani's .632+ blend. It takes errors, for which lower is better."""
    capped = min(left_out, no_information)
    # The relative overfitting rate: 0 if new rows go as well as training rows, 1 if no better than chance.
    overfitting = (capped - training) / (no_information - training) if capped > training else 0.0
    return point_632(training, left_out) + (capped - training) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)


def blended(scorer: Scorer, run: Run, on_all_rows: Run, plus: bool) -> Estimate:
    """Return the .632 estimate or, with `plus`, the .632+. The training score is that of one fit on all rows."""
    loss = scorer.squared
    outcomes = on_all_rows.outcomes(scorer.problem)
    scores = run.scores(scorer.problem, scorer.metric)
    training = loss.metric.score(outcomes)
    left_out = averaged_by_row(loss, run) if loss.metric.poolable else mean_over_splits(scorer, run, scores)
    if np.isnan(training + left_out):
        return Estimate(np.nan, None, scores)
    if plus:
        to_error = -loss.metric.sign  # the formula wants lower to be better
        no_information = loss.metric.no_information(outcomes)
        centre = to_error * point_632_plus(to_error * training, to_error * left_out, to_error * no_information)
    else:
        centre = point_632(training, left_out)
    score = scorer.rooted(Estimate(loss.clip(centre))).score
    estimate = _with_spread(scorer, score, scores)
    if plus:
        return estimate
    caveat = "Can be optimistic, above all for models that memorise their training rows."
    return replace(estimate, caveat=caveat, warning="can be optimistic", flatters=True)


def _memorises(scorer: Scorer, run: Run, on_all_rows: Run) -> bool:
    """Return whether leaving a third of the rows out of a fit doubles the error on all of them."""
    error = replace(scorer, metric=METRICS["accuracy" if scorer.problem.classes else "r2"])
    apparent, original = (1 - mean_of(each.scores(error.problem, error.metric)) for each in (on_all_rows, run))
    return bool(original > max(2 * apparent, apparent + _NOTICEABLE))


def _on_own_resamples(scorer: Scorer, plan: Plan, run: Run) -> np.ndarray:
    """Score each fit on its own resample. Each fit predicted every row, so those of its resample are among them."""
    scores = []
    splits = iter(plan)
    for block in run.blocks:
        starts = np.cumsum(block.sizes) - block.sizes
        drawn = [
            start + train[: len(train) * bool(size)] for start, size, (train, _) in zip(starts, block.sizes, splits)
        ]
        outcomes = block.outcomes(scorer.problem).take(np.concatenate(drawn))
        scores.append(scorer.metric.by_split(outcomes, np.array([len(rows) for rows in drawn])))
    return np.concatenate(scores)


def optimism_corrected(scorer: Scorer, plan: Plan, run: Run, on_all_rows: Run) -> Estimate:
    """Estimate as Harrell does: the apparent score, less what fits gain on their own resample over the original rows.

    That gain is a resample's own error of estimate, so its sd over the rounds is the standard error.
    """
    scores = run.scores(scorer.problem, scorer.metric)
    optimism = known(_on_own_resamples(scorer, plan, run) - scores)
    apparent = on_all_rows.scores(scorer.problem, scorer.metric)[0]
    if len(optimism) < 2 or np.isnan(apparent):
        return Estimate(np.nan, None, scores)
    centre = scorer.clip(apparent - optimism.mean())
    units = scorer.problem.unit_count
    size = units * scorer.support(on_all_rows)
    interval = scorer.shaped(centre, optimism.std(ddof=1), scorer.t(len(optimism)), "sd of the optimism", size, True)
    if _memorises(scorer, run, on_all_rows):
        return Estimate(centre, interval, scores, caveat=MEMORISES, warning="optimistic", flatters=True)
    if abs(optimism.mean()) > optimism.std(ddof=1):
        return Estimate(centre, interval, scores, caveat=_OVERFITS, warning="can be too narrow", flatters=True)
    return Estimate(centre, interval, scores)
