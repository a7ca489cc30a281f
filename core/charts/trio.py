"""Draw holdout, k-fold and the bootstrap on one axis, each with its scores, its estimate and its earlier ones."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..experiments.evaluate.assessment import Assessment
from ..experiments.evaluate.trio import PICTURED_SPLITS, Lane, lanes_of
from ..inference.estimate import Estimate
from ..inference.scorer import Scorer
from ..notices import counted
from .evaluation import bin_edges, method_tooltip
from .heading import titled
from .style import GREY, axis, faded, figure, literal, metric_axis, rule

Trace = dict[str, Any]

# Across a lane, which is 1 wide.
_SCORES = (0.04, 0.33)
_ESTIMATE = 0.44
_GHOSTS = (0.76, 0.98)
_MIDDLE = 0.38  # of the scores and the estimate together
_MOST_DOTS = 300
_HEAD = 70  # pixels above the plot, for a column's name and small print


def _across(lane: int, span: tuple[float, float], count: int) -> np.ndarray:
    return lane + np.linspace(*span, count + 2)[1:-1]


def _dots(place: int, lane: Lane, scores: np.ndarray, scorer: Scorer) -> Trace:
    """Draw a dot for each split with a score, in their order. Under a histogram they wait, unseen, to be lit."""
    is_hidden = lane.method.resamples
    numbers = np.flatnonzero(~np.isnan(scores[: PICTURED_SPLITS if is_hidden else _MOST_DOTS]))
    return {
        "meta": f"splits{place}",
        "x": np.full(len(numbers), place + _SCORES[1]) if is_hidden else _across(place, _SCORES, len(numbers)),
        "y": scores[numbers],
        "customdata": numbers.tolist(),
        "mode": "markers",
        "marker": {
            "color": lane.method.colour,
            "size": 9 if len(numbers) <= 20 else 5,
            "opacity": 0 if is_hidden else 0.8,
        },
        "hovertext": [f"{lane.split_name} {number + 1}: {scorer.metric.format(scores[number])}" for number in numbers],
        "hoverinfo": "skip" if is_hidden else "text",
    }


def dot_positions(lane: Lane) -> list[int | None]:
    """Return, for each pictured split, its place among the lane's dots. One without a score has no dot."""
    scores = lane.estimate.scores[:PICTURED_SPLITS] if lane.estimate else np.empty(0)
    has_dot = ~np.isnan(scores)
    return [int(position) if drawn else None for position, drawn in zip(has_dot.cumsum() - 1, has_dot)]


def _histogram(place: int, lane: Lane, scores: np.ndarray) -> Trace:
    """Draw a histogram that lies on its side, so that it shares the axis."""
    counts, edges = np.histogram(scores, bin_edges(scores, bins=14))
    lengths = counts / counts.max() * np.ptp(_SCORES)
    return {
        "type": "bar",
        "orientation": "h",
        "y": (edges[:-1] + edges[1:]) / 2,
        "x": lengths,
        "base": place + _SCORES[1] - lengths,
        "width": np.diff(edges) * 0.9,
        "marker": {"color": faded(lane.method.colour, 0.55)},
        "hovertext": [f"{count:,} of {len(scores):,} rounds" for count in counts],
        "hoverinfo": "text",
    }


def _estimate(place: int, lane: Lane, estimate: Estimate, scorer: Scorer, warns: bool = True) -> Trace:
    """Draw an estimate with its interval. An interval that is not to be trusted is dotted, around a hollow dot."""
    colour = lane.method.colour
    interval = estimate.interval
    ends = (interval.low, interval.high) if interval else (estimate.score, estimate.score)
    low, score, high = (scorer.metric.format(value) for value in (ends[0], estimate.score, ends[1]))
    warning = f" ⚠ {estimate.warning}" if estimate.caveat and warns else ""
    return {
        "x": [place + _ESTIMATE] * 3,
        "y": [ends[0], estimate.score, ends[1]],
        "mode": "lines+markers+text",
        "line": {"color": colour, "width": 4, "dash": "dot" if estimate.caveat else "solid"},
        "marker": {
            "symbol": ["line-ew", "circle-open" if estimate.caveat else "circle", "line-ew"],
            "size": [12, 15, 12],
            "color": colour,
            "opacity": 1,
            "line": {"color": colour, "width": 3},
        },
        "text": [low if interval else "", f" <b>{score}</b>", f"{high}{warning}" if interval else warning],
        "textposition": ["bottom center", "middle right", "top center"],
        "textfont": {"size": [12, 16, 12]},
        "cliponaxis": False,
        "hovertext": method_tooltip(estimate, scorer),
        "hoverinfo": "text",
    }


def _ghosts(place: int, lane: Lane, scores: np.ndarray, scorer: Scorer) -> Trace:
    return {
        "x": _across(place, _GHOSTS, len(scores))[::-1],  # the oldest drift furthest away
        "y": scores,
        "mode": "markers",
        "marker": {
            "color": faded(lane.method.colour, 0.3),
            "size": 10,
            "line": {"color": lane.method.colour, "width": 1},
        },
        "hovertext": [f"Earlier shuffle: {scorer.metric.format(score)}" for score in scores],
        "hoverinfo": "text",
    }


def _values(lanes: Sequence[Lane]) -> list[float]:
    values = []
    for estimate in (lane.estimate for lane in lanes if lane.estimate and lane.estimate.defined):
        values += [estimate.score, *estimate.known_scores]
        values += [estimate.interval.low, estimate.interval.high] if estimate.interval else []
    return values


def _range(values: Sequence[float], scorer: Scorer) -> list[float]:
    if not values:
        return [0.5, 1] if scorer.metric.proportion else [0, 1]
    padding = 0.13 * (np.ptp(values) or abs(values[0]) or 1)  # room for the ends' labels
    return [min(values) - padding, max(values) + padding]


def _note(place: int, text: str) -> dict[str, Any]:
    return {"x": place + 0.5, "yref": "paper", "y": 0.5, "text": text, "showarrow": False, "font": {"color": GREY}}


def _splits(place: int, lane: Lane, estimate: Estimate, scorer: Scorer) -> list[Trace]:
    """Draw the splits' scores, as dots or as a histogram."""
    traces = []
    if lane.method.resamples and len(estimate.known_scores):
        traces.append(_histogram(place, lane, estimate.known_scores))
    if len((dots := _dots(place, lane, estimate.scores, scorer))["y"]):
        traces.append(dots)
    return traces


def _splits_label(lane: Lane, estimate: Estimate) -> str:
    return f"{lane.split_name}s".lower() if len(estimate.scores) > 1 else "one score"


def _title(lanes: Sequence[Lane], scorer: Scorer) -> str:
    return f"{scorer.title_with(str)} by method: {', '.join(lane.title for lane in lanes)}"


def lanes_chart(
    lanes: Sequence[Lane],
    scorer: Scorer,
    ghosts: Mapping[str, np.ndarray] | None = None,
    keep_in_view: Sequence[Lane] = (),
    waiting: str = "",
) -> go.Figure:
    """Draw the methods side by side, to stand under the page's three columns.

    `ghosts` are by method. The axis also spans `keep_in_view`, so that it holds still from shuffle to shuffle.

    `waiting` stands in the place of a method that has not finished.
    """
    traces = []
    notes = []
    values = _values([*lanes, *keep_in_view])
    labels: dict[float, str] = {}
    for place, lane in enumerate(lanes):
        estimate = lane.estimate
        if estimate is None or not estimate.defined:
            notes.append(_note(place, "No score" if estimate else waiting if lane.plan else ""))
            continue
        traces += [*_splits(place, lane, estimate, scorer), _estimate(place, lane, estimate, scorer)]
        labels[place + np.mean(_SCORES)] = _splits_label(lane, estimate)
        labels[place + _ESTIMATE + 0.06] = f"<b>{literal(lane.title)}</b>"
        if len(earlier := (ghosts or {}).get(lane.method.name, np.empty(0))):
            traces.append(_ghosts(place, lane, earlier, scorer))
            labels[place + np.mean(_GHOSTS)] = "earlier"
            values += earlier.tolist()
    across = {
        "range": [0, len(lanes)],
        "tickvals": list(labels),
        "ticktext": list(labels.values()),
        "tickangle": 0,
        "tickfont": {"size": 12},
        "ticklabeloverflow": "allow",
        "automargin": False,
    }
    up = metric_axis(scorer.metric, range=_range(values, scorer), nticks=6, tickfont={"size": 12})
    up["title"] |= {"font": {"size": 13}, "standoff": 30}
    still = {"showgrid": False, "zeroline": False, "fixedrange": True}
    chart = figure(
        traces or [{"x": [None], "y": [None]}],
        across | still,
        up | {"fixedrange": True, "automargin": False, "showgrid": True, "showticklabels": bool(values)},
        height=240,
        margin={"l": 72, "r": 2, "t": 4, "b": 26},
        shapes=[rule(border, upright=True, colour=faded(GREY, 0.25), dash="solid") for border in range(1, len(lanes))],
        annotations=notes,
        showlegend=False,
        barmode="overlay",
        hovermode="closest",
    )
    rows = counted(len(scorer.problem), "row")
    return titled(chart, _title(lanes, scorer), level=scorer.view.level, remark=rows, x="Method", y=scorer.metric.label)


def _wrapped(text: str) -> str:
    return "<br>".join(map(literal, wrap(text, 34)))


def _column_head(place: int, lane: Lane) -> list[dict[str, Any]]:
    """Write a method's name above its column, with the number of its splits, its interval's name and any warning."""
    at = {"x": place + _MIDDLE, "yref": "paper", "y": 1, "yanchor": "top", "showarrow": False}
    notes = [at | {"text": f"<b>{literal(lane.title)}</b>", "font": {"size": 13}, "yshift": _HEAD}]
    if (estimate := lane.estimate) and estimate.defined:
        splits = counted(len(estimate.known_scores), lane.split_name.lower())
        warning = f" ⚠ {estimate.warning}" if estimate.caveat else ""
        interval = f"Interval: {estimate.interval.name}" if estimate.interval else "No interval"
        small_print = f"{_wrapped(splits + warning)}<br>{_wrapped(interval)}"
        notes.append(at | {"text": small_print, "font": {"size": 11}, "yshift": _HEAD - 20})
    return notes


def _why_no_score(lane: Lane, assessment: Assessment) -> str:
    if lane.plan is None:
        return lane.sentence
    if lane.estimate is None:
        return "Did not finish."
    return "No sound score." if lane.estimate.is_withheld else f"No {assessment.metric.label} on these splits."


def _remark(assessment: Assessment) -> str:
    """Give the rows and the seed, and any warning that the page puts above its columns."""
    experiment = assessment.evaluation.experiment
    parts = [counted(len(experiment.rows), "row"), f"seed {experiment.seed}"]
    if assessment.objection:
        parts.append("⚠ no method gives a sound number on these rows")
    elif assessment.evaluation.candidate.is_tuned:
        parts.append("⚠ these scores do not allow for the tuning, and tend to be optimistic")
    return " · ".join(parts)


def side_by_side(assessment: Assessment) -> go.Figure:
    """Draw the three methods as one figure to hand in: each one's splits, score and interval, on one axis."""
    scorer = assessment.scorer
    lanes = lanes_of(assessment)
    traces = []
    notes = []
    labels: dict[float, str] = {}
    for place, lane in enumerate(lanes):
        notes += _column_head(place, lane)
        if (estimate := lane.estimate) and estimate.defined:
            traces += [*_splits(place, lane, estimate, scorer), _estimate(place, lane, estimate, scorer, warns=False)]
            labels[place + np.mean(_SCORES) - 0.04] = _splits_label(lane, estimate)
            labels[place + _ESTIMATE + 0.06] = "estimate"
        else:
            why = _wrapped(_why_no_score(lane, assessment))
            notes.append(_note(place, why) | {"x": place + _MIDDLE, "font": {"size": 11}})
    # With no earlier shuffles to leave room for, the borders move so that each lane stands in the middle of its column.
    left, *borders, right = np.arange(len(lanes) + 1) + _MIDDLE - 0.5
    ticks = {"tickvals": list(labels), "ticktext": list(labels.values()), "tickangle": 0}
    values = _values(lanes)
    chart = figure(
        traces or [{"x": [None], "y": [None]}],
        axis("Each method's splits, and its estimate with its interval", range=[left, right], showgrid=False, **ticks),
        metric_axis(scorer.metric, scorer.problem, range=_range(values, scorer), showticklabels=bool(values)),
        height=400,
        margin={"l": 72, "r": 10, "t": _HEAD + 4, "b": 56},
        shapes=[rule(border, upright=True, colour=faded(GREY, 0.4), dash="solid") for border in borders],
        annotations=notes,
        showlegend=False,
        barmode="overlay",
    )
    evaluation = assessment.evaluation
    titled(chart, _title(lanes, scorer), evaluation.experiment.dataset, evaluation.candidate.describe())
    return titled(chart, level=scorer.view.level, remark=_remark(assessment))
