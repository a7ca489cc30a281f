"""Put an evaluation into words and tables, all computed from the result."""

import numpy as np
import pandas as pd

from ...inference.estimate import Estimate
from ...inference.methods import ALL_METHODS
from ...notices import quoted
from ...predictions.metrics import Metric
from ..headlines import headline
from .assessment import Assessment

FIGURE_COLUMNS = 6  # of the estimate table; the others hold sentences


def _is_repeat(estimate: Estimate, best: Estimate | None) -> bool:
    return best is not None and (estimate.method, estimate.interval) == (best.method, best.interval)


def with_recommended(assessment: Assessment) -> list[tuple[str, Estimate]]:
    """Return every estimate with the name that tables give it. The recommended one comes first, and only once."""
    best = assessment.recommended
    first = [(f"★ {best.label}", best)] if best else []
    return first + [(each.label, each) for each in assessment.estimates if not _is_repeat(each, best)]


def why_no_number(assessment: Assessment) -> str:
    """Explain in Markdown why an evaluation's recommended estimate is missing or undefined."""
    if assessment.evaluation.experiment.design.recommended is None:
        return "Only the methods that were named have run."
    if (best := assessment.recommended) is None:
        return "The run stopped before the method that gives it had finished."
    if best.is_withheld:
        return best.reason
    if errors := [error for run in assessment.runs_of(best.plans) for error in run.errors]:
        return f"Its fits failed: {quoted(errors[0])}"
    return f"{assessment.metric.label} is undefined, because {assessment.metric.undefined}. Choose another metric."


def _side(gap: float, metric: Metric) -> str:
    if metric.ideal is not None:
        return "higher" if gap > 0 else "lower"
    return "better" if metric.sign * gap > 0 else "worse"


def on_second_table(assessment: Assessment) -> str:
    """Set the external score beside the internal one, in Markdown. The text is empty if there is no such score."""
    external = assessment.external
    second = assessment.evaluation.experiment.design.second
    if external and external.is_withheld:
        return f"**No number for the second table.** {external.reason}"
    if not (second and external and external.defined):
        return ""
    metric = assessment.metric
    figure = headline(external, assessment.scorer, assessment.view.level)
    text = f"**On the second table,** {quoted(second.dataset.source.name)}: {figure}."
    best = assessment.recommended
    if not (best and best.interval and external.interval):
        return text
    if best.interval.low <= external.interval.high and external.interval.low <= best.interval.high:
        return f"{text} That overlaps the first table's interval."
    side = _side(external.score - best.score, metric)
    return f"{text} That is clearly {side} than the first table suggests."


def estimate_table(assessment: Assessment) -> pd.DataFrame:
    """Return a table with a row for each method, the recommended one first.

    Scores are text, formatted as the metric is shown.
    """
    metric = assessment.metric
    external = [(assessment.external.label, assessment.external)] if assessment.external else []
    return pd.DataFrame(
        {
            "Method": name,
            metric.label: metric.format(estimate.score),
            f"{assessment.scorer.view.level:.0%} interval": estimate.interval_text(metric),
            "Interval": estimate.interval.name if estimate.interval else "",
            "Fits": estimate.fits,
            "Seconds": round(estimate.seconds, 3),
            "Beware": estimate.caveat,
            "Estimates": estimate.meaning,
            "Splitter": estimate.plans[0].splitter,
        }
        for name, estimate in with_recommended(assessment) + external
    )


def meanings(assessment: Assessment) -> list[str]:
    """Return a paragraph of Markdown for each method, which says how it splits and what it estimates."""
    problem = assessment.scorer.problem
    return [
        f"**{name}** ({estimate.plans[0].splitter}). {ALL_METHODS[estimate.method].on(problem).explanation} "
        f"It estimates {estimate.meaning}. {estimate.caveat}".strip()
        for name, estimate in with_recommended(assessment)
    ]


def charted(assessment: Assessment, chart: str) -> list[Estimate]:
    """Return the estimates whose splits' scores suit this chart, which is "folds" or "distribution"."""
    return [
        estimate
        for estimate in assessment.estimates
        if ALL_METHODS[estimate.method].chart == chart and len(estimate.known_scores) > 1
    ]


def score_summary(estimates: list[Estimate], metric: Metric) -> pd.DataFrame:
    """Tabulate how each method's scores spread over its splits. These quantiles are no confidence interval."""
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


def _gap(estimate: Estimate, anchor: Estimate, metric: Metric) -> str:
    gap = estimate.score - anchor.score
    size = metric.format(abs(gap), signed=True).removeprefix("+")
    return f"{size} {_side(gap, metric)} than {anchor.label.lower()}"


def _their_range(fair: list[Estimate], best: Estimate | None, anchor: Estimate, metric: Metric) -> str:
    low = min(estimate.score for estimate in fair)
    high = max(estimate.score for estimate in fair)
    ends = f"{metric.format(low)} to {metric.format(high)}"
    span = f"The {len(fair)} methods that test on unseen rows range from {ends}."
    if best is None or not best.defined or low <= best.score <= high:
        return span
    if best.method == "nested-cv" and metric.sign * (best.score - anchor.score) > 0:
        return (
            f"{span} The headline lies outside that range: its method corrects for fits that see only part of the rows."
        )
    if best.method == "repeated-kfold" and best.pooled:
        return f"{span} The headline lies outside that range: it scores all the folds' predictions together."
    return f"{span} The headline lies outside that range: its method has random splits of its own."


def _overfitting(training: Estimate, anchor: Estimate, metric: Metric) -> str:
    is_better = metric.sign * (training.score - anchor.score) > 0
    if is_better and anchor.interval and not anchor.covers(training.score):
        reading = "the model fits its own rows better than new ones, which is overfitting"
    elif is_better:
        reading = "that is within its interval, so there is no clear sign of overfitting"
    else:
        reading = "there is little sign of overfitting"
    return f"The training score is {_gap(training, anchor, metric)}: {reading}."


def _lottery(holdout: Estimate, repeated: Estimate, metric: Metric) -> str:
    scores = repeated.known_scores
    return (
        f"One holdout is one draw from a lottery: this one gave {metric.format(holdout.score)}, and {len(scores)} "
        f"such splits gave {metric.format(scores.min())} to {metric.format(scores.max())}."
    )


def _pessimism(bagged: Estimate, anchor: Estimate, metric: Metric) -> str:
    if metric.sign * (bagged.score - anchor.score) < 0:
        tendency = "so it tends to be pessimistic"
    else:
        tendency = "which usually costs a little, though not here"
    return (
        f"Out-of-bag is {_gap(bagged, anchor, metric)}. Each of its fits sees only "
        f"{1 - bagged.plans[0].test_share:.0%} of the rows, against {anchor.plans[0].train_share:.0%}, {tendency}."
    )


def why_they_differ(assessment: Assessment) -> list[str]:
    """Return a sentence for each gap between methods that the lectures explain."""
    metric = assessment.metric
    found = {estimate.method: estimate for estimate in assessment.estimates if estimate.defined}
    fair = [estimate for name, estimate in found.items() if ALL_METHODS[name].tests_unseen_rows]
    if not fair:
        return []
    anchor = found.get("repeated-kfold") or found.get("kfold") or fair[0]
    sentences = []
    if len(fair) > 1:
        sentences.append(_their_range(fair, assessment.recommended, anchor, metric))
    if metric.ideal is not None:
        return sentences  # the rest speak of better and worse
    if "resubstitution" in found:
        sentences.append(_overfitting(found["resubstitution"], anchor, metric))
    if "holdout" in found and "repeated-holdout" in found and len(found["repeated-holdout"].known_scores):
        sentences.append(_lottery(found["holdout"], found["repeated-holdout"], metric))
    if found.get("bootstrap-oob", anchor) is not anchor:
        sentences.append(_pessimism(found["bootstrap-oob"], anchor, metric))
    if "bootstrap-632" in found and "bootstrap-632plus" in found:
        plain = metric.format(found["bootstrap-632"].score)
        plus = metric.format(found["bootstrap-632plus"].score)
        if plain != plus:
            sentences.append(
                f".632 gives {plain} and .632+ gives {plus}: "
                "the more a model overfits, the less .632+ trusts its training score."
            )
    return sentences
