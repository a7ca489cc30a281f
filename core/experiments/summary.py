"""An evaluation in words and tables, all computed from the result."""

import numpy as np
import pandas as pd

from ..inference import intervals
from ..inference.estimate import Estimate, Scorer
from ..inference.methods import METHODS
from ..predictions.metrics import Metric
from .comparison import Evaluation

FIGURE_COLUMNS = 6  # of the estimate table; the others hold sentences
_SEEN = ("resubstitution", "bootstrap-naive")


def headline(estimate: Estimate, metric: Metric, level: float) -> str:
    text = f"{metric.label} {metric.format(estimate.score)}"
    return f"{text} ({level:.0%} interval {estimate.interval_text(metric)})" if estimate.interval else text


def provenance(estimate: Estimate) -> str:
    """What the headline estimates, and why by this method."""
    interval = f"Interval: {estimate.interval.name}. " if estimate.interval else ""
    return f"{interval}It estimates {estimate.meaning}. {estimate.reason} {estimate.caveat}".strip()


def against_no_skill(estimate: Estimate, scorer: Scorer) -> str:
    if not (estimate.interval and np.isfinite(scorer.no_skill)):
        return ""
    guess = "the commonest class" if scorer.problem.classes else "the mean"
    nearer_end = estimate.interval.low if scorer.metric.higher_is_better else estimate.interval.high
    verdict = "Clearly better" if scorer.metric.sign * (nearer_end - scorer.no_skill) > 0 else "Not clearly better"
    return f"{verdict} than always guessing {guess} ({scorer.metric.format(scorer.no_skill)})."


def with_recommended(evaluation: Evaluation) -> list[tuple[str, Estimate]]:
    """Every estimate under the name that charts and tables give it."""
    first = [(f"★ {evaluation.recommended.label}", evaluation.recommended)] if evaluation.recommended else []
    return first + [(estimate.label, estimate) for estimate in evaluation.estimates]


def estimate_table(evaluation: Evaluation) -> pd.DataFrame:
    metric = evaluation.metric
    return pd.DataFrame(
        {
            "Method": name,
            metric.label: metric.format(estimate.score),
            f"{evaluation.scorer.view.level:.0%} interval": estimate.interval_text(metric),
            "Interval": estimate.interval.name if estimate.interval else "",
            "Fits": estimate.fits,
            "Seconds": round(estimate.seconds, 3),
            "Beware": estimate.caveat,
            "Estimates": estimate.meaning,
            "Splitter": estimate.plans[0].splitter,
        }
        for name, estimate in with_recommended(evaluation)
    )


def meanings(evaluation: Evaluation) -> list[str]:
    return [
        f"**{name}** ({estimate.plans[0].splitter}). {METHODS[estimate.method].explanation} "
        f"It estimates {estimate.meaning}. {estimate.caveat}".strip()
        for name, estimate in with_recommended(evaluation)
    ]


def charted(evaluation: Evaluation, chart: str) -> list[Estimate]:
    """The estimates whose splits' scores suit a chart of "folds" or of a "distribution"."""
    return [
        estimate
        for estimate in evaluation.estimates
        if METHODS[estimate.method].chart == chart and len(estimate.known_scores) > 1
    ]


def score_summary(estimates: list[Estimate], metric: Metric) -> pd.DataFrame:
    rows = []
    for estimate in estimates:
        scores = estimate.known_scores
        numbers = {"mean": scores.mean(), "sd": scores.std(ddof=1)}
        numbers |= zip(("min", "25%", "median", "75%", "max"), np.quantile(scores, [0, 0.25, 0.5, 0.75, 1]))
        counts = {"count": len(scores), "undefined": len(estimate.scores) - len(scores)}
        rows.append(
            {"Method": estimate.label, **counts, **{name: metric.format(value) for name, value in numbers.items()}}
        )
    return pd.DataFrame(rows)


def holdout_conditions(evaluation: Evaluation) -> list[tuple[str, bool]]:
    """The normal approximation's conditions, where the holdout's score is one proportion."""
    holdout = next((estimate for estimate in evaluation.estimates if estimate.method == "holdout"), None)
    if not (
        holdout
        and holdout.interval
        and evaluation.metric.proportion
        and holdout.interval.name.startswith(("normal", "Wilson"))
    ):
        return []
    scorer, run = evaluation.scorer, evaluation.runs_of(holdout.plans)[0]
    return intervals.normal_conditions(holdout.score, scorer.units_in(run) * scorer.support(run))


def why_they_differ(evaluation: Evaluation) -> list[str]:
    metric, sentences = evaluation.metric, []
    found = {estimate.method: estimate for estimate in evaluation.estimates if estimate.defined}
    fair = [estimate for name, estimate in found.items() if name not in _SEEN]
    anchor = found.get("repeated-kfold") or found.get("kfold") or next(iter(fair), None)
    if anchor is None:
        return []
    show = metric.format

    def against_anchor(estimate: Estimate) -> str:
        gap = estimate.score - anchor.score
        size = show(abs(gap), signed=True).removeprefix("+")
        return f"{size} {'better' if metric.sign * gap > 0 else 'worse'} than {anchor.label.lower()}"

    if len(fair) > 1:
        best = evaluation.recommended
        scores = [estimate.score for estimate in fair]
        outside = best is not None and best.defined and not min(scores) <= best.score <= max(scores)
        others = f"{len(fair)} {'other ' * bool(best)}methods"
        sentences.append(
            f"The {others} that test on unseen rows range from {show(min(scores))} to {show(max(scores))}."
        )
        if best and outside:
            corrects = best.method == "nested-cv" and metric.sign * (best.score - anchor.score) > 0
            why = "corrects for fits that see only part of the rows" if corrects else "has random splits of its own"
            sentences[0] += f" The headline lies outside that range: its method {why}."
    if training := found.get("resubstitution"):
        overfits = (
            anchor.interval and not anchor.covers(training.score) and metric.sign * (training.score - anchor.score) > 0
        )
        reading = (
            "the model fits its own rows better than new ones, which is overfitting"
            if overfits
            else "there is little sign of overfitting"
        )
        sentences.append(f"The training score is {against_anchor(training)}: {reading}.")
    if (holdout := found.get("holdout")) and (repeated := found.get("repeated-holdout")):
        scores = repeated.known_scores.tolist()
        sentences.append(
            f"One holdout is one draw from a lottery: this one gave {show(holdout.score)}, and {len(scores)} such "
            f"splits gave {show(min(scores))} to {show(max(scores))}."
        )
    if (bagged := found.get("bootstrap-oob")) and bagged is not anchor:
        tendency = (
            "so it tends to be pessimistic"
            if metric.sign * (bagged.score - anchor.score) < 0
            else "which usually costs a little, though not here"
        )
        sentences.append(
            f"Out-of-bag is {against_anchor(bagged)}. Each of its fits sees only {1 - bagged.plans[0].test_share:.0%} "
            f"of the rows, against {anchor.plans[0].train_share:.0%}, {tendency}."
        )
    if (
        (plain := found.get("bootstrap-632"))
        and (plus := found.get("bootstrap-632plus"))
        and show(plain.score) != show(plus.score)
    ):
        sentences.append(
            f".632 gives {show(plain.score)} and .632+ gives {show(plus.score)}: "
            "the more a model overfits, the less .632+ trusts its training score."
        )
    return sentences
