"""Estimates from holdouts and folds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..resampling.plan import Plan
from ..running.predictions import Run
from . import guards, intervals
from .estimate import Estimate, Judge

_SMALLEST_FOLD = 5  # below this many rows, a fold's own F1 or R² is mostly noise
_UNSTABLE = "Can be too narrow, above all for unstable models such as trees: it ignores how much the fit varies."
IN_TIME = "Rows in time order are not independent, so no coverage is claimed."


def known(scores: np.ndarray) -> np.ndarray:
    return scores[~np.isnan(scores)]


def mean_of(scores: np.ndarray) -> float:
    return float(known(scores).mean()) if len(known(scores)) else np.nan


def training_score(judge: Judge, run: Run) -> Estimate:
    scores = run.scores(judge.problem, judge.metric)
    return Estimate(scores[0], None, scores, "Optimistic: the model has seen every row that it is scored on.")


def holdout(judge: Judge, run: Run) -> Estimate:
    """One fit, scored on rows that it never saw."""
    if judge.metric.root_of:
        return judge.rooted(holdout(judge.squared, run))
    problem, metric = judge.problem, judge.metric
    scores, units = run.scores(problem, metric), judge.units_in(run)
    score, caveat = float(scores[0]), "" if problem.time is None else IN_TIME
    if np.isnan(score):
        return Estimate(score, None, scores)
    outcomes, size = run.outcomes(problem), units * judge.support(run)
    one_ratio = metric.per_row or (
        metric.name in ("precision", "recall", "specificity") and problem.positive is not None
    )
    if metric.proportion and one_ratio:
        if judge.view.holdout_interval == "normal":
            interval = judge.bounded(intervals.normal(score, size, judge.view.level), score, size)
            if not all(holds for _, holds in intervals.normal_conditions(score, size)):
                caveat = "Too narrow: the conditions of the normal approximation do not hold."
        else:
            interval = judge.bounded(intervals.wilson(score, size, judge.z), score, size)
    elif not metric.poolable and problem.positive is not None and problem.groups is None:
        variance = intervals.delong_variance(outcomes.class_scores[:, problem.positive], outcomes.y == problem.positive)
        interval = judge.symmetric(score, judge.z * variance**0.5, "DeLong", size)
    elif metric.per_row:
        interval = judge.symmetric(score, judge.quantile(units) * judge.row_error(run), "normal approximation", size)
    else:
        resampled = known(
            np.concatenate(
                [metric.weighted(outcomes, weights) for weights in resample_weights(problem.units[run.rows])]
            )
        )
        ends = intervals.percentile_range(resampled, judge.view.level) if len(resampled) else (np.nan, np.nan)
        interval = judge.bounded(intervals.Interval(*ends, "bootstrap of the test rows"), score, size)
    return Estimate(score, interval, scores, caveat)


def resample_weights(units: np.ndarray, rounds: int = 1000, seed: int = 0) -> Iterator[np.ndarray]:
    """How often each row is drawn when whole units are resampled; rounds × rows, some rounds at a time."""
    distinct, members = np.unique(units, return_inverse=True)
    count = len(distinct)
    random = np.random.default_rng(seed)
    # Never just a few: whoever reads these prepares every row anew for each batch.
    at_once = max(2_000_000 // len(units), 50)
    for start in range(0, rounds, at_once):
        weights = np.empty((min(at_once, rounds - start), len(units)), dtype=np.uint8)
        for row in weights:
            row[:] = np.bincount(random.integers(count, size=count), minlength=count)[members]
        yield weights


def centre_of(judge: Judge, run: Run, scores: np.ndarray) -> tuple[float, bool]:
    """The mean of the splits' scores or, where single splits are too small to score, the score of all pooled."""
    metric, sizes = judge.metric, run.sizes
    too_small = sizes.mean() < _SMALLEST_FOLD or len(known(scores)) < np.count_nonzero(sizes) / 2
    if too_small and metric.poolable and (metric.root_of or not metric.per_row):
        return metric.score(run.outcomes(judge.problem)), True
    return mean_of(scores), False


def wald(judge: Judge, run: Run) -> Estimate:
    """Bayle et al.: the out-of-fold losses, taken as independent."""
    if judge.metric.root_of:
        return replace(judge.rooted(wald(judge.squared, run)), pooled=True)
    scores, units = run.scores(judge.problem, judge.metric), judge.units_in(run)
    pooled = judge.metric.poolable and (not judge.metric.per_row or np.ptp(run.sizes) > 0)
    score = judge.metric.score(run.outcomes(judge.problem)) if pooled else mean_of(scores)
    if np.isnan(score):
        return Estimate(score, None, scores)
    interval = judge.symmetric(
        score, judge.quantile(units) * judge.row_error(run), "Wald CV", units * judge.support(run)
    )
    return Estimate(score, interval, scores, _UNSTABLE, bool(pooled))


def corrected_t(judge: Judge, plan: Plan, run: Run, guarded: bool = False) -> Estimate:
    """Nadeau and Bengio. `guarded` gives the form that is recommended."""
    if guarded:
        return _guarded_t(judge, plan, run)
    scores = run.scores(judge.problem, judge.metric)
    score, pooled = centre_of(judge, run, scores)
    if pooled or len(known(scores)) < 2:
        return wald(judge, run) if pooled else Estimate(score, None, scores)
    error = intervals.corrected_error(known(scores), plan.test_share / plan.train_share)
    units = judge.problem.unit_count
    quantile = judge.t(min(len(known(scores)), units))
    return Estimate(score, judge.shaped(score, error, quantile, "corrected t", units * judge.support(run)), scores)


def _guarded_t(judge: Judge, plan: Plan, run: Run) -> Estimate:
    """Pools ratios such as R² and F1, which small test parts bias, and never goes below the per-row error."""
    if judge.metric.root_of:
        return replace(judge.rooted(_guarded_t(judge.squared, plan, run)), pooled=True)
    problem, metric = judge.problem, judge.metric
    scores, pooled = run.scores(problem, metric), metric.poolable and not metric.per_row
    score = metric.score(run.outcomes(problem)) if pooled else mean_of(scores)
    if np.isnan(score):
        return Estimate(score, None, scores)
    values, units = metric.row_values(run.outcomes(problem), run.segments), problem.unit_count
    with np.errstate(invalid="ignore"):
        by_split = known(np.bincount(run.segments, values, run.fits) / run.sizes)
    if len(by_split) < 2:
        return Estimate(score, None, scores, pooled=pooled)
    error = intervals.corrected_error(by_split, plan.test_share / plan.train_share)
    floor = intervals.clustered_error(values, problem.units[run.rows]) * (judge.units_in(run) / units) ** 0.5
    quantile = judge.t(min(len(by_split), units))
    floor *= judge.quantile(units) / quantile  # it rests on all the units, not on a few splits
    if guards.near_no_skill(judge, score, np.fmax(error, floor)):
        error *= guards.T_NEAR_NO_SKILL
    elif units < guards.SMALL_DATA:
        error *= guards.T_ON_SMALL_DATA
    interval = judge.shaped(
        score, np.fmax(error, floor), quantile, "corrected t", units * judge.support(run),
        skewed=True, tail=guards.tail(judge, run),
    )  # fmt: skip
    return Estimate(score, interval, scores, pooled=pooled)


def repeated_holdout(judge: Judge, plan: Plan, run: Run) -> Estimate:
    caveat = (
        "Too narrow with so large a test share: the correction needs splits near 90/10."
        if plan.test_share > 0.15
        else ""
    )
    return replace(corrected_t(judge, plan, run), caveat=caveat)


def cross_validation(judge: Judge, plan: Plan, run: Run) -> Estimate:
    if judge.problem.time is not None:
        return forward_chaining(judge, run)
    estimate = corrected_t(judge, plan, run)
    if judge.view.kfold_interval == "wald":
        return replace(wald(judge, run), scores=estimate.scores)
    return estimate


def forward_chaining(judge: Judge, run: Run) -> Estimate:
    scores = run.scores(judge.problem, judge.metric)
    (score, pooled), steps = centre_of(judge, run, scores), known(scores)
    half_width = judge.t(len(steps)) * steps.std(ddof=1) / len(steps) ** 0.5 if len(steps) > 1 else np.nan
    return Estimate(
        score, judge.symmetric(score, half_width, "t over the steps, no coverage claimed"), scores, IN_TIME, pooled
    )


def conservative_z(judge: Judge, whole: Run, halves: Run, guarded: bool = False) -> Estimate:
    """Nadeau and Bengio: how far estimates on two disjoint halves of the rows fall apart."""
    problem, metric = judge.problem, judge.metric
    scores = whole.scores(problem, metric)
    score, pooled = centre_of(judge, whole, scores)
    if pooled:
        in_halves = metric.by_split(halves.outcomes(problem), halves.sizes.reshape(-1, whole.fits).sum(axis=1))
    else:
        in_halves = np.array([mean_of(half) for half in halves.scores(problem, metric).reshape(-1, whole.fits)])
    pairs = in_halves.reshape(-1, 2)
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    if np.isnan(score) or not len(pairs):
        return Estimate(score, None, scores)
    units = problem.unit_count
    interval = judge.shaped(
        score,
        intervals.conservative_error(pairs),
        judge.quantile(units),
        "conservative Z",
        units * judge.support(whole),
        guarded,
    )
    return Estimate(score, interval, scores, pooled=pooled)
