"""Write the lines of each method's calculation. They follow the formulas of `core/inference`, and tests tie the two."""

from math import sqrt

import numpy as np

from ....inference import intervals, splitting
from ....inference.estimate import Estimate
from ....predictions.metric_type import Among
from ....predictions.run import Run
from ....resampling.plan import unit_noun
from .board import ALL_DIGITS, Board, Number

MOST_LISTED = 30
TAUGHT = "The lecture's interval"
_TRIALS = {
    None: "Test rows",
    Among.POSITIVES: "Positive test rows",
    Among.NEGATIVES: "Negative test rows",
    Among.CALLED_POSITIVE: "Test rows called positive",
    Among.CALLED_NEGATIVE: "Test rows called negative",
}


def _plus_or_minus(board: Board, centre: Number, letter: str, quantile: Number, error: Number) -> None:
    margin = board.step("Margin", f"{letter} · SE = {quantile} · {error}", quantile * error)
    board.conclude(f"{centre} ± {margin}", centre - margin, centre + margin)


def _wilson(board: Board, p: Number, n: Number, letter: str, quantile: Number) -> None:
    c = board.step("Correction", f"c = {letter}² / n = {quantile}² / {n}", quantile**2 / n)
    centre = board.step("Centre", f"(p + c/2) / (1 + c) = ({p} + {c}/2) / (1 + {c})", (p + c / 2) / (1 + c))
    margin = board.step(
        "Margin",
        f"√(c·p(1 − p) + c²/4) / (1 + c) = √({c} · {p} · (1 − {p}) + {c}²/4) / (1 + {c})",
        sqrt(c * p * (1 - p) + c**2 / 4) / (1 + c),
    )
    if board.scorer.metric.low == 0:
        board.conclude(f"{centre} ± {margin}", centre - margin, centre + margin)
    else:
        board.conclude(f"2 · ({centre} ± {margin}) − 1", 2 * (centre - margin) - 1, 2 * (centre + margin) - 1)


def _rows_for(board: Board, p: Number, error: Number, most: float) -> Number:
    """Write the size of a plain test set that would give this standard error, unless there are fewer rows."""
    noun = unit_noun(board.scorer.problem).capitalize()
    if error > 0 and 0 < p * (1 - p) / error**2 < most:
        formula = f"n = p(1 − p) / SE² = {p} · (1 − {p}) / {error}²"
        return board.step(f"{noun} that would give this SE", formula, p * (1 - p) / error**2)
    return board.step(f"{noun} that the score rests on", "n", most)


def _proportion(board: Board, run: Run, score: float) -> None:
    scorer = board.scorer
    metric = scorer.metric
    size = scorer.units_in(run) * scorer.support(run)
    if scorer.problem.weights is None:
        trials = round(len(run.rows) * scorer.support(run))
        counted = round(score * trials)
        verdict = "right" if metric.higher_is_better else "wrong"
        board.say(_TRIALS[metric.among], f"{counted:,} of {trials:,} {verdict}")
        p = board.score(metric.label, f"p = {counted:,} / {trials:,}", counted / trials)
    else:
        p = board.score(f"{metric.label}, with rows counted by their weight", "p", score)
    n = Number(round(size), ALL_DIGITS)
    if not scorer.problem.has_plain_rows:
        n = board.step(f"Effective number of {unit_noun(scorer.problem)}", "n", size)
    z = board.quantile("z", scorer.z)

    board.begin(f"{TAUGHT}: p ± z · √(p(1 − p)/n)")
    for condition, holds in intervals.normal_conditions(score, size, letter="n"):
        board.say("Condition", f"{condition} {'holds' if holds else 'fails'}")
    error = board.step("Standard error", f"SE = √({p} · (1 − {p}) / {n})", sqrt(p * (1 - p) / n))
    _plus_or_minus(board, p, "z", z, error)

    board.begin("Wilson's interval")
    if scorer.problem.weights is not None and 0 < p < 1 and (exact_error := scorer.row_error(run)) > 0:
        error = board.step("Standard error of the weighted mean", "SE", exact_error)
        n = _rows_for(board, p, error, n)
    _wilson(board, p, n, "z", z)


def _row_quantile(board: Board, units: int) -> tuple[str, Number]:
    if board.scorer.problem.groups is None:
        return "z", board.quantile("z", board.scorer.z)
    return "t", board.quantile("t", board.scorer.t(units), max(units - 1, 1))


def _from_rows(board: Board, run: Run, score: float) -> None:
    """Write the interval that the spread of the rows' losses gives. For a root, it is that of the mean under it."""
    scorer = board.scorer
    metric = scorer.metric
    units = scorer.units_in(run)
    exact_error = scorer.squared.row_error(run)
    if metric.root_of:
        centre = board.step("Mean squared error", "mean", score**2)
    else:
        centre = board.score(f"{metric.label} of all the test rows", "score", score)
    if metric.per_row and scorer.problem.has_plain_rows:
        losses = "squared errors" if metric.root_of else "own scores"
        sd = board.step(f"Spread of the {units:,} rows' {losses}", "sd", exact_error * sqrt(units))
        error = board.step("Standard error", f"SE = sd / √n = {sd} / √{units:,}", sd / sqrt(units))
    else:
        error = board.step(f"Standard error over the {units:,} {unit_noun(scorer.problem)}", "SE", exact_error)
    letter, quantile = _row_quantile(board, units)
    if not metric.root_of:
        _plus_or_minus(board, centre, letter, quantile, error)
        return
    margin = board.step("Margin", f"{letter} · SE = {quantile} · {error}", quantile * error)
    board.conclude(f"√({centre} ± {margin})", sqrt(max(centre - margin, 0)), sqrt(centre + margin))


def holdout(board: Board, run: Run, estimate: Estimate) -> None:
    """Write the holdout's score, and its interval where a calculator can give it."""
    scorer = board.scorer
    if splitting.is_one_proportion(scorer):
        _proportion(board, run, estimate.score)
        return
    score = board.score(f"{scorer.metric.label} of the {len(run.rows):,} test rows", "score", estimate.score)
    if estimate.interval and scorer.metric.per_row:
        board.begin(f"{TAUGHT}: mean ± {'z' if scorer.problem.groups is None else 't'} · SE")
        _from_rows(board, run, estimate.score)
    elif estimate.interval and estimate.interval.method == splitting.DELONG:
        board.begin("DeLong's interval: score ± z · SE")
        error = board.step("Standard error, from the rows' ranks", "SE", splitting.delong_error(scorer, run))
        _plus_or_minus(board, score, "z", board.quantile("z", scorer.z), error)


def _mean_and_spread(board: Board, scores: np.ndarray, noun: str) -> tuple[Number, Number]:
    """Write the splits' scores, unless they are many, with their mean and their standard deviation."""
    count = len(scores)
    if count > MOST_LISTED:
        mean = board.score(f"Mean of the {count:,} {noun}' scores", "mean", scores.mean())
    else:
        listed = [board.rounded(score) for score in scores]
        board.say(f"The {count} {noun}' scores", "; ".join(map(str, listed)))
        scores = np.array(listed)
        total = Number(scores.sum(), ALL_DIGITS)
        mean = board.score("Their mean", f"mean = {total} / {count}", total / count)
    sd = board.step("Their standard deviation", f"sd = √(Σ(score − mean)² / {count - 1:,})", scores.std(ddof=1))
    return mean, sd


def _corrected_t(board: Board, run: Run, estimate: Estimate, mean: Number, sd: Number, t: Number) -> None:
    scorer = board.scorer
    metric = scorer.metric
    count = len(estimate.known_scores)
    if scorer.problem.has_unequal_groups:
        by_rows = splitting.known(splitting.by_their_rows(scorer, run, estimate.scores))
        mean = board.score("Mean, with folds counted by their rows", "mean", by_rows.mean())
        sd = board.step("Standard deviation, likewise", "sd", by_rows.std(ddof=1))
    others = estimate.plans[0].count - 1
    error = board.step(
        "Standard error",
        f"SE = sd · √(1/k + 1/(k − 1)) = {sd} · √(1/{count:,} + 1/{others:,})",
        sd * sqrt(1 / count + 1 / others),
    )
    if not metric.proportion:
        _plus_or_minus(board, mean, "t", t, error)
        return
    p = mean
    if metric.low == 0:
        board.say("Wilson's form keeps it in range", f"p = mean = {p}")
    else:
        p = board.step("Wilson's form needs 0 to 1", f"p = (mean + 1) / 2 = ({mean} + 1) / 2", (mean + 1) / 2)
        error = board.step("Its standard error", f"SE = {error} / 2", error / 2)
    most = max(scorer.problem.unit_count * scorer.support(run), 1)
    _wilson(board, p, _rows_for(board, p, error, most), "t", t)


def folds(board: Board, run: Run, estimate: Estimate, noun: str) -> None:
    """Write the mean of the folds' scores with its textbook interval, and then the interval that the chart shows."""
    count = len(estimate.known_scores)
    method = estimate.interval.method if estimate.interval else ""
    if count > 1:
        mean, sd = _mean_and_spread(board, estimate.known_scores, noun)
        t = board.quantile("t", board.scorer.t(count), count - 1)
        board.begin(f"{TAUGHT}: mean ± t · sd/√k")
        error = board.step("Standard error", f"SE = {sd} / √{count:,}", sd / sqrt(count))
        _plus_or_minus(board, mean, "t", t, error)
        if method == intervals.CORRECTED_T:
            board.begin("The corrected t interval")
            _corrected_t(board, run, estimate, mean, sd, t)
    if method == splitting.WALD:
        board.begin("The Wald interval, over all the rows")
        _from_rows(board, run, estimate.score)


def bootstrap(board: Board, run: Run, estimate: Estimate) -> None:
    """Write the mean of the rounds' out-of-bag scores, and the interval that their spread gives."""
    count = len(estimate.known_scores)
    board.step("Out-of-bag rows in a round, on average", "rows", run.sizes[run.sizes > 0].mean())
    if count < 2:
        return
    mean, sd = _mean_and_spread(board, estimate.known_scores, "rounds")
    if board.scorer.problem.has_unequal_groups:
        mean = board.score("Mean, with rounds counted by their rows", "mean", estimate.score)
    t = board.quantile("t", board.scorer.t(count), count - 1)
    board.begin(f"{TAUGHT}: mean ± t · sd")
    board.say("Standard error", f"SE = sd = {sd}")
    _plus_or_minus(board, mean, "t", t, sd)
