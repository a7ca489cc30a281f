"""Draw one model under several resampling methods."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from ..experiments.evaluate.assessment import Assessment
from ..experiments.evaluate.summary import with_recommended
from ..inference import intervals, splitting
from ..inference.baselines import Baseline, baseline_for
from ..inference.estimate import Estimate
from ..inference.methods import ALL_METHODS, FAMILIES
from ..inference.recommended import RECOMMENDABLE
from ..inference.scorer import Scorer
from ..notices import counted
from ..resampling.order import order_of
from .heading import titled
from .style import GREY, RED, axis, faded, figure, literal, metric_axis, rule, thinned, whiskers

# These are names of intervals. A method's formula holds only for its own, and scores that did not vary get neither.
_OWN_INTERVALS = (intervals.CORRECTED_T, splitting.OVER_STEPS, "conservative Z", "t × sd of the rounds")
_OTHER_FORMULAS = {
    splitting.WALD: ALL_METHODS["loocv"].formula,
    intervals.REPEATED_CV: RECOMMENDABLE["repeated-kfold"].formula,
}
_FORMS = {
    intervals.WILSON_FORM: "That standard error goes into Wilson's formula, so the two sides differ.",
    intervals.LOG_SCALE: "It is applied on the log scale, so the two sides differ.",
}


class Bar(NamedTuple):
    """A bar is one row of `bar_chart`. A doubtful estimate is hollow and dotted; a heading has no estimate."""

    name: str
    estimate: Estimate | None = None
    colour: str = GREY
    note: str = ""
    doubtful: bool = False
    tooltip: str = ""


def _extent(values: Sequence[float], margin: float = 0.06) -> list[float]:
    low, high = min(values), max(values)
    padding = margin * (high - low or abs(high) or 1)
    return [low - padding, high + padding]


def bar_chart(
    scorer: Scorer, bars: Sequence[Bar], band: Estimate | None = None, baseline: Baseline | None = None
) -> go.Figure:
    """Draw estimates with their intervals on one axis, each with a note at the right, against the baseline's score."""
    metric = scorer.metric
    traces = []
    shapes = []
    ends = [bar.estimate.score for bar in bars if bar.estimate and bar.estimate.defined]
    for row, (name, estimate, colour, _, doubtful, tooltip) in enumerate(bars):
        if estimate is None:
            continue
        marker = {
            "color": colour,
            "size": 11,
            "symbol": "circle-open" if doubtful else "circle",
            "line": {"width": 2, "color": colour},
        }
        hover = f"{literal(name)}: {metric.format(estimate.score)}<br>Interval: {estimate.interval_text(metric)}"
        trace = {
            "x": [estimate.score],
            "y": [row],
            "mode": "markers",
            "marker": marker,
            "name": literal(name),
            "hovertext": tooltip or hover,
            "hoverinfo": "text",
        }
        if interval := estimate.interval:
            if doubtful:
                dotted = {"color": colour, "dash": "dot", "width": 2.5}
                traces.append(
                    {
                        "x": [interval.low, interval.high],
                        "y": [row, row],
                        "mode": "lines",
                        "line": dotted,
                        "hoverinfo": "skip",
                        "showlegend": False,
                    }
                )
            else:
                trace["error_x"] = whiskers([estimate.score], [interval.low], [interval.high], colour)
            ends += [interval.low, interval.high]
        traces.append(trace | {"showlegend": False})
    if band and band.interval:
        edges = {"x0": band.interval.low, "x1": band.interval.high, "yref": "paper", "y0": 0, "y1": 1}
        shapes.append(
            {"type": "rect", **edges, "fillcolor": faded(bars[0].colour, 0.12), "line": {"width": 0}, "layer": "below"}
        )
    baseline = baseline or Baseline(scorer.no_skill)
    if np.isfinite(no_skill := baseline.score):
        # A baseline far from the estimates would squeeze them into a corner; the legend then gives it alone.
        near = not ends or min(abs(no_skill - end) for end in ends) <= 1.5 * np.ptp(ends)
        name = f"{'Last known value' if baseline.is_last_known else 'Baseline'}: {metric.format(no_skill)}"
        if near:
            ends.append(no_skill)
        else:
            side = "left" if no_skill < min(ends) else "right"
            name += f", off the chart to the {side}"
        shapes.append(rule(no_skill, upright=True, name=name))
    rows = {"tickvals": list(range(len(bars))), "range": [len(bars) - 0.4, -0.6], "zeroline": False, "fixedrange": True}
    notes = {
        **rows,
        "ticktext": [bar.note for bar in bars],
        "overlaying": "y",
        "side": "right",
        "showgrid": False,
        "automargin": True,
    }
    traces.append({"x": [None], "y": [0], "yaxis": "y2", "showlegend": False})
    chart = figure(
        traces,
        metric_axis(metric, scorer.problem, range=_extent(ends or [0, 1]), showgrid=True),
        {
            **rows,
            "ticktext": [literal(bar.name, 50) if bar.estimate else f"<b>{literal(bar.name)}</b>" for bar in bars],
        },
        height=110 + max(24 * len(bars), min(40 * len(bars), 240)),
        shapes=shapes,
        yaxis2=notes,
        showlegend=True,
    )
    return titled(chart, level=scorer.view.level)


def _formula(estimate: Estimate, scorer: Scorer) -> str:
    """Give the method's formula or, if another interval took the place of its own, that interval's."""
    if not (method := ALL_METHODS.get(estimate.method)):
        return ""
    formula = method.on(scorer.problem).formula
    interval = estimate.interval
    if "±" not in formula:  # it is that of the score alone
        return f"Formula: {formula}."
    if interval is None or interval.method not in {*_OWN_INTERVALS, *_OTHER_FORMULAS}:
        return ""
    text = f"Formula: {_OTHER_FORMULAS.get(interval.method, formula)}."
    if interval.method == intervals.CORRECTED_T and estimate.reason:
        text += " For the number to report, it is widened where it is known to fall short."
    return f"{text} {_FORMS.get(interval.form, '')}".strip()


def method_tooltip(estimate: Estimate, scorer: Scorer) -> str:
    """Say what the page leaves out: the method's name in the papers, its formula, and its interval's."""
    lines = [f"<b>{estimate.label}: {scorer.metric.format(estimate.score)}</b>"]
    if interval := estimate.interval:
        lines.append(f"{scorer.view.level:.0%} interval {estimate.interval_text(scorer.metric)}, by {interval.name}")
    for sentence in filter(None, [_formula(estimate, scorer), f"It estimates {estimate.meaning}.", estimate.caveat]):
        lines += wrap(sentence, 60)
    return "<br>".join(lines)


def _method_bar(name: str, estimate: Estimate, colour: str, scorer: Scorer) -> Bar:
    warning = f" <b>⚠</b> {estimate.warning}" if estimate.warning else ""
    note = f"<b>{scorer.metric.format(estimate.score)}</b>{warning}"
    return Bar(name, estimate, colour, note, bool(estimate.caveat), method_tooltip(estimate, scorer))


def interval_bars(assessment: Assessment, honest: Estimate | None = None) -> go.Figure:
    """Draw every method under its family. `honest` is a search's estimate for a tuned model, on the same metric."""
    scorer = assessment.scorer
    best = honest or assessment.recommended
    bars = []
    if best:
        colour = ALL_METHODS.get(best.method, ALL_METHODS["nested-cv"]).colour
        bars.append(_method_bar("★ The number to report", best, colour, scorer))
    if external := assessment.external:
        bars.append(_method_bar(external.label, external, RED, scorer))
    others = [estimate for _, estimate in with_recommended(assessment) if estimate is not best]
    for family in FAMILIES:
        members = [
            (ALL_METHODS[each.method].on(scorer.problem), each)
            for each in others
            if ALL_METHODS[each.method].family == family
        ]
        bars += [Bar(members[0][0].family)] if members else []
        bars += [_method_bar(method.plain, estimate, method.colour, scorer) for method, estimate in members]
    chart = bar_chart(scorer, bars, best, baseline_for(scorer, best.plans if best else ()))
    evaluation = assessment.evaluation
    title = f"{scorer.title_with(str)} by every method"
    return titled(chart, title, evaluation.experiment.dataset, evaluation.candidate.describe(), y="Method")


def fold_scores(estimate: Estimate, scorer: Scorer) -> go.Figure:
    """Draw a dot for each fold, or step in time, around their mean. Very many are thinned out."""
    colour = ALL_METHODS[estimate.method].colour
    shown = thinned(len(estimate.scores))
    mean = estimate.known_scores.mean()
    trace = {
        "x": shown + 1,
        "y": estimate.scores[shown],
        "mode": "markers",
        "name": "One fold",
        "marker": {"color": colour, "size": 11 if len(shown) <= 25 else 6},
        "hovertemplate": "Fold %{x}: %{y}<extra></extra>",
    }
    chart = figure(
        [trace],
        axis(order_of(scorer.problem).folds_axis, dtick=1 if len(shown) <= 20 else None),
        metric_axis(scorer.metric, scorer.problem),
        height=330,
        shapes=[rule(mean, upright=False, colour=colour, name=f"Mean: {scorer.metric.format(mean)}")],
        showlegend=True,
    )
    return titled(chart, f"{estimate.label}: the score in each {order_of(scorer.problem).fold_name.lower()}")


def bin_edges(scores: np.ndarray, bins: int = 24) -> np.ndarray:
    """Return a histogram's edges.

    Scores of equal-sized test sets lie on a lattice, and bins that cut across it would show a false comb.
    """
    distinct = np.unique(scores.round(12))
    if len(distinct) == 1:
        return distinct[0] + np.array([-0.005, 0.005]) * (abs(distinct[0]) or 1)
    step = max(np.diff(distinct).min(), np.ptp(distinct) / 1e6)
    width = step * np.ceil(np.ptp(distinct) / bins / step)
    return distinct[0] - step / 2 + width * np.arange(int((np.ptp(distinct) + step / 2) / width) + 2)


def distribution(estimate: Estimate, scorer: Scorer) -> go.Figure:
    """Draw the splits' scores, binned, with their mean, the method's t interval and the percentile range above them."""
    metric = scorer.metric
    level = scorer.view.level
    colour = ALL_METHODS[estimate.method].colour
    scores = estimate.known_scores
    counts, edges = np.histogram(scores, bin_edges(scores))
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "x": (edges[:-1] + edges[1:]) / 2,
            "y": counts,
            "width": np.diff(edges) * 0.94,
            "showlegend": False,
            "marker": {"color": faded(colour, 0.6)},
            "hovertemplate": "%{y} splits near %{x}<extra></extra>",
        }
    ]
    spans = [(f"Middle {level:.0%} of scores", intervals.percentile_range(scores, level), GREY, "dot", 1.08)]
    if interval := estimate.interval:
        kind = "t interval" if "t" in interval.method.split() else "interval"
        spans.insert(0, (f"{level:.0%} {kind}", (interval.low, interval.high), colour, "solid", 1.18))
    for name, ends, shade, dash, height in spans:
        traces.append(
            {
                "x": ends,
                "y": [counts.max() * height] * 2,
                "mode": "lines+markers",
                "hoverinfo": "x",
                "name": f"{name}: {metric.format(ends[0])} to {metric.format(ends[1])}",
                "line": {"color": shade, "width": 3, "dash": dash},
                "marker": {"symbol": "line-ns-open", "size": 10, "line": {"width": 3}},
            }
        )
    mean = rule(scores.mean(), upright=True, colour=colour, name=f"Mean: {metric.format(scores.mean())}")
    chart = figure(traces, metric_axis(metric, scorer.problem), axis("Splits"), 330, shapes=[mean], showlegend=True)
    return titled(chart, f"{estimate.label}: the scores of {counted(len(scores), 'split')}", level=level)
