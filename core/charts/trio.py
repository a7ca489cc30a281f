"""Draw holdout, k-fold and the bootstrap on one axis, each with its scores, its estimate and its earlier ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..experiments.evaluate.trio import PICTURED_SPLITS, Lane
from ..inference.estimate import Estimate
from ..inference.scorer import Scorer
from .evaluation import bin_edges, method_tooltip
from .style import GREY, faded, figure, literal, metric_axis, rule

Trace = dict[str, Any]

# Across a lane, which is 1 wide.
_SCORES = (0.04, 0.33)
_ESTIMATE = 0.44
_GHOSTS = (0.76, 0.98)
_MOST_DOTS = 300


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


def _estimate(place: int, lane: Lane, estimate: Estimate, scorer: Scorer) -> Trace:
    """Draw an estimate with its interval. An interval that is not to be trusted is dotted, around a hollow dot."""
    colour = lane.method.colour
    interval = estimate.interval
    ends = (interval.low, interval.high) if interval else (estimate.score, estimate.score)
    low, score, high = (scorer.metric.format(value) for value in (ends[0], estimate.score, ends[1]))
    warning = f" ⚠ {estimate.warning}" if estimate.caveat else ""
    has_room = ends[0] < estimate.score < ends[1]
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
        "text": [low if has_room else "", f" <b>{score}</b>", f"{high}{warning}" if has_room else warning],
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


def side_by_side(
    lanes: Sequence[Lane],
    scorer: Scorer,
    ghosts: Mapping[str, np.ndarray] | None = None,
    keep_in_view: Sequence[Lane] = (),
    waiting: str = "",
) -> go.Figure:
    """Draw the methods side by side.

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
        if lane.method.resamples and len(estimate.known_scores):
            traces.append(_histogram(place, lane, estimate.known_scores))
        if len((dots := _dots(place, lane, estimate.scores, scorer))["y"]):
            traces.append(dots)
        traces.append(_estimate(place, lane, estimate, scorer))
        labels[place + np.mean(_SCORES)] = f"{lane.split_name}s".lower() if len(estimate.scores) > 1 else "one score"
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
    return figure(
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
