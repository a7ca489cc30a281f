"""Make estimates from holdouts and folds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..predictions.run import Run
from ..resampling.order import order_of
from ..resampling.plan import Plan
from . import guards, intervals
from .estimate import Estimate
from .scorer import Scorer

DELONG = "DeLong"
WALD = "Wald CV"
RESAMPLED = "bootstrap of the test rows"
WEIGHTED = "effective rows"
OVER_STEPS = "t over the steps, no coverage claimed"
RESAMPLES = 1000
_SMALLEST_FOLD = 5  # below this many rows, a fold's own F1 or R² is mostly noise
_UNSTABLE = "Can be too narrow, above all for unstable models such as trees: it ignores how much the fit varies."


def known(scores: np.ndarray) -> np.ndarray:
    """Return the scores without the NaN that stands for a failed fit or an undefined score."""
    return scores[~np.isnan(scores)]


def mean_of(scores: np.ndarray) -> float:
    """Return the mean of the known scores. It is NaN, with no warning, if there are none."""
    return float(known(scores).mean()) if len(known(scores)) else np.nan


def by_their_rows(scorer: Scorer, run: Run, scores: np.ndarray) -> np.ndarray:
    """Return the splits' scores, moved so that their mean and spread count each split by its rows, where groups are
    unequal.

    Otherwise nine folds of one small site each would outvote the fold that holds most of the rows.
    """
    is_known = ~np.isnan(scores)
    if not (scorer.problem.has_unequal_groups and is_known.any()):
        return scores
    weights = run.sizes / run.sizes[is_known].mean()
    centre = np.average(scores[is_known], weights=weights[is_known])
    return centre + weights * (scores - centre)


def mean_over_splits(scorer: Scorer, run: Run, scores: np.ndarray) -> float:
    """Return the mean of the splits' known scores. With unequal groups, each split counts by its rows."""
    return mean_of(by_their_rows(scorer, run, scores))


def training_score(scorer: Scorer, run: Run) -> Estimate:
    """Score one fit on the rows that it learned from. It gets no interval."""
    scores = run.scores(scorer.problem, scorer.metric)
    caveat = "Optimistic: the model has seen every row that it is scored on."
    return Estimate(scores[0], None, scores, caveat, warning="optimistic", flatters=True)


def is_one_proportion(scorer: Scorer) -> bool:
    """Return whether a test set's score is a count of successes over a count of trials."""
    metric = scorer.metric
    if not metric.proportion:
        return False
    return metric.per_row or (metric.counts_one_class and scorer.problem.positive is not None)


def is_one_auc(scorer: Scorer) -> bool:
    """Return whether the score is the AUC of one class against the rest, which DeLong's variance is for."""
    return scorer.metric.has_delong_variance and scorer.problem.positive is not None


def delong_error(scorer: Scorer, run: Run) -> float:
    """Return DeLong's standard error of one test set's AUC."""
    positive = scorer.problem.positive
    assert positive is not None
    outcomes = run.outcomes(scorer.problem)
    return intervals.delong_variance(outcomes.ranking(positive), outcomes.y == positive) ** 0.5


def _holdout_interval(scorer: Scorer, run: Run, score: float) -> intervals.Interval | None:
    """Return the first interval that applies: Wilson or normal for a proportion, normal for a mean loss, DeLong, the
    bootstrap.
    """
    problem = scorer.problem
    metric = scorer.metric
    units = scorer.units_in(run)
    size = units * scorer.support(run)
    if is_one_proportion(scorer):
        if scorer.view.holdout_interval == "normal":
            return scorer.bounded(intervals.normal(score, size, scorer.view.level), score, size)
        if problem.weights is not None:  # errors may gather in the heavy rows, which leaves fewer still
            return scorer.shaped(score, scorer.row_error(run), scorer.z, WEIGHTED, size)
        return scorer.bounded(intervals.wilson(score, size, scorer.z), score, size)
    if metric.per_row:
        return scorer.symmetric(score, scorer.quantile(units) * scorer.row_error(run), "normal approximation", size)
    outcomes = run.outcomes(problem)
    rows_are_independent = problem.has_plain_rows and len(outcomes) == units
    if is_one_auc(scorer) and rows_are_independent:
        return scorer.symmetric(score, scorer.z * delong_error(scorer, run), DELONG, size)
    if metric.ideal is not None:
        return scorer.symmetric(score, scorer.t(units) * scorer.row_error(run), "delta method", size)
    resamples = resample_weights(problem.units[run.rows])
    resampled = known(np.concatenate([metric.weighted(outcomes, weights) for weights in resamples]))
    if not len(resampled):
        return None
    low, high = intervals.percentile_range(resampled, scorer.view.level)
    return scorer.bounded(intervals.Interval(low, high, RESAMPLED), score, size)


def _misuses_the_normal(scorer: Scorer, run: Run, score: float) -> bool:
    """Say whether a proportion gets the normal approximation although one of its conditions fails."""
    if scorer.view.holdout_interval != "normal" or not is_one_proportion(scorer):
        return False
    return not all(met for _, met in intervals.normal_conditions(score, scorer.units_in(run) * scorer.support(run)))


def holdout(scorer: Scorer, run: Run) -> Estimate:
    """Score one fit on rows that it never saw."""
    if scorer.metric.root_of:
        return scorer.rooted(holdout(scorer.squared, run))
    scores = run.scores(scorer.problem, scorer.metric)
    score = float(scores[0])
    if np.isnan(score):
        return Estimate(score, None, scores)
    estimate = Estimate(score, _holdout_interval(scorer, run, score), scores)
    if _misuses_the_normal(scorer, run, score):
        caveat = "Too narrow: the conditions of the normal approximation do not hold."
        return replace(estimate, caveat=caveat, warning="too narrow", flatters=True)
    order = order_of(scorer.problem)
    return replace(estimate, caveat=order.caveat, warning=order.warning)


def resample_weights(units: np.ndarray, rounds: int = RESAMPLES, seed: int = 0) -> Iterator[np.ndarray]:
    """Yield how often each row is drawn when whole units are resampled, as rounds × rows, some rounds at a time."""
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


def centre_of(scorer: Scorer, run: Run, scores: np.ndarray) -> tuple[float, bool]:
    """Return the mean of the splits' scores or, where single splits are too small to score, the score of all pooled."""
    metric = scorer.metric
    sizes = run.sizes
    mostly_undefined = len(known(scores)) < np.count_nonzero(sizes) / 2
    too_small = sizes.mean() < _SMALLEST_FOLD or mostly_undefined
    # Small splits do not bias a plain mean of losses.
    plain_mean = metric.per_row and not metric.root_of and scorer.problem.weights is None
    if too_small and metric.poolable and not plain_mean:
        return metric.score(run.outcomes(scorer.problem)), True
    return mean_over_splits(scorer, run, scores), False


def wald(scorer: Scorer, run: Run) -> Estimate:
    """Estimate as Bayle et al. do, taking the out-of-fold losses as independent."""
    if scorer.metric.root_of:
        return replace(scorer.rooted(wald(scorer.squared, run)), pooled=True)
    scores = run.scores(scorer.problem, scorer.metric)
    units = scorer.units_in(run)
    folds_differ = np.ptp(run.sizes) > 0 or scorer.problem.weights is not None
    pooled = scorer.metric.poolable and (not scorer.metric.per_row or folds_differ)
    score = scorer.metric.score(run.outcomes(scorer.problem)) if pooled else mean_over_splits(scorer, run, scores)
    if np.isnan(score):
        return Estimate(score, None, scores)
    half_width = scorer.quantile(units) * scorer.row_error(run)
    interval = scorer.symmetric(score, half_width, WALD, units * scorer.support(run))
    return Estimate(score, interval, scores, caveat=_UNSTABLE, pooled=bool(pooled), warning="can be too narrow")


def corrected_t(scorer: Scorer, plan: Plan, run: Run, guarded: bool = False) -> Estimate:
    """Estimate with Nadeau and Bengio's corrected t. `guarded` gives the form that is recommended."""
    if guarded:
        return _guarded_t(scorer, plan, run)
    scores = run.scores(scorer.problem, scorer.metric)
    score, pooled = centre_of(scorer, run, scores)
    if pooled:
        return wald(scorer, run)
    if len(known(scores)) < 2:
        return Estimate(score, None, scores)
    error = intervals.corrected_error(known(by_their_rows(scorer, run, scores)), plan.test_share / plan.train_share)
    units = scorer.problem.unit_count
    quantile = scorer.t(min(len(known(scores)), units))
    interval = scorer.shaped(score, error, quantile, intervals.CORRECTED_T, size=units * scorer.support(run))
    return Estimate(score, interval, scores)


def split_means(values: np.ndarray, run: Run) -> np.ndarray:
    """Return each split's mean of per-row values. It is NaN for a split that has no rows."""
    with np.errstate(invalid="ignore"):
        return np.bincount(run.segments, values, run.fits) / run.sizes


def _guarded_t(scorer: Scorer, plan: Plan, run: Run, pooled: bool = False) -> Estimate:
    """Pool ratios such as R² and F1, which small test parts bias, and never go below the per-row error.

    With `pooled`, means of losses are pooled too, so that every row counts alike whatever the size of its fold.
    """
    if scorer.metric.root_of:
        return replace(scorer.rooted(_guarded_t(scorer.squared, plan, run, pooled)), pooled=True)
    problem = scorer.problem
    metric = scorer.metric
    scores = run.scores(problem, metric)
    pooled = metric.poolable and (pooled or problem.has_unequal_folds or not metric.per_row)
    score = metric.score(run.outcomes(problem)) if pooled else mean_over_splits(scorer, run, scores)
    if np.isnan(score):
        return Estimate(score, None, scores)
    values = metric.row_values(run.outcomes(problem), run.segments)
    units = problem.unit_count
    by_split = known(by_their_rows(scorer, run, split_means(values, run)))
    if len(by_split) < 2:
        return Estimate(score, None, scores, pooled=pooled)
    error = intervals.corrected_error(by_split, plan.test_share / plan.train_share)
    floor = intervals.clustered_error(values, problem.units[run.rows]) * (scorer.units_in(run) / units) ** 0.5
    quantile = scorer.t(min(len(by_split), units))
    floor *= scorer.quantile(units) / quantile  # it rests on all the units, not on a few splits
    if guards.near_no_skill(scorer, score, np.fmax(error, floor)):
        error *= guards.T_NEAR_NO_SKILL
    elif units < guards.SMALL_DATA:
        error *= guards.T_ON_SMALL_DATA
    error = np.fmax(error, floor)
    size = units * scorer.support(run)
    tail = guards.tail(scorer, run)
    interval = scorer.shaped(score, error, quantile, intervals.CORRECTED_T, size, skewed=True, tail=tail)
    return Estimate(score, interval, scores, pooled=pooled)


def repeated_holdout(scorer: Scorer, plan: Plan, run: Run) -> Estimate:
    """Estimate with the corrected t, which was made for small test parts."""
    estimate = corrected_t(scorer, plan, run)
    if plan.test_share <= 0.15:
        return replace(estimate, caveat="", warning="")
    caveat = "Too narrow with so large a test share: the correction needs splits near 90/10."
    return replace(estimate, caveat=caveat, warning="too narrow", flatters=True)


def score_over_folds(scorer: Scorer, plan: Plan, run: Run, pooled: bool) -> float:
    """Return the score of `over_folds`. Where that is pooled, its interval need not be worked out."""
    if pooled and scorer.metric.poolable and order_of(scorer.problem).is_exchangeable:
        return scorer.metric.score(run.outcomes(scorer.problem))
    return over_folds(scorer, plan, run, pooled).score


def over_folds(scorer: Scorer, plan: Plan, run: Run, pooled: bool = False) -> Estimate:
    """Return the most trustworthy interval that plain folds allow."""
    if not order_of(scorer.problem).is_exchangeable:
        return forward_chaining(scorer, run)
    return _guarded_t(scorer, plan, run, pooled)


def cross_validation(scorer: Scorer, plan: Plan, run: Run) -> Estimate:
    """Return the mean over folds, with the interval that the view asks for. Rows in time order get forward chaining."""
    if not order_of(scorer.problem).is_exchangeable:
        return forward_chaining(scorer, run)
    estimate = corrected_t(scorer, plan, run)
    if scorer.view.kfold_interval == "wald":
        return replace(wald(scorer, run), scores=estimate.scores)
    return estimate


def forward_chaining(scorer: Scorer, run: Run) -> Estimate:
    """Return the mean over steps in time. Its t interval shows how the steps differ, and claims no coverage."""
    scores = run.scores(scorer.problem, scorer.metric)
    (score, pooled) = centre_of(scorer, run, scores)
    steps = known(by_their_rows(scorer, run, scores))
    half_width = scorer.t(len(steps)) * steps.std(ddof=1) / len(steps) ** 0.5 if len(steps) > 1 else np.nan
    interval = scorer.symmetric(score, half_width, OVER_STEPS)
    order = order_of(scorer.problem)
    return Estimate(score, interval, scores, caveat=order.caveat, pooled=pooled, warning=order.warning)


def conservative_z(scorer: Scorer, whole: Run, halves: Run) -> Estimate:
    """Estimate as Nadeau and Bengio do, by how far estimates on two disjoint halves of the rows fall apart."""
    problem = scorer.problem
    metric = scorer.metric
    scores = whole.scores(problem, metric)
    score, pooled = centre_of(scorer, whole, scores)
    if pooled:
        rows_in_each_half = halves.sizes.reshape(-1, whole.fits).sum(axis=1)
        in_halves = metric.by_split(halves.outcomes(problem), rows_in_each_half)
    else:
        in_halves = np.array([mean_of(half) for half in halves.scores(problem, metric).reshape(-1, whole.fits)])
    pairs = in_halves.reshape(-1, 2)
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    if np.isnan(score) or not len(pairs):
        return Estimate(score, None, scores)
    units = problem.unit_count
    error = intervals.conservative_error(pairs)
    size = units * scorer.support(whole)
    interval = scorer.shaped(score, error, scorer.quantile(units), "conservative Z", size)
    return Estimate(score, interval, scores, pooled=pooled)
