"""Draw the trials of a hyperparameter search."""

from collections.abc import Sequence
from math import log10
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..experiments.tune import insights
from ..experiments.tune.search import Search, Trial
from ..inference.curves import Curve
from ..learning.hyperparameters import Dimension, Value
from ..learning.recipe import show
from ..search.lists import place_among
from ..search.space import Space, has_place, position_of, spanning, value_at
from .heading import titled_as
from .score_scale import ScoreScale
from .style import BLUE, DASHES, GREY, ORANGE, PALETTE, RED, axis, faded, figure, literal, metric_axis, rule, whiskers

_MAP_HEIGHT = 320  # so that it fits under the headline on a laptop's screen
_RIM = {"width": 1, "color": GREY}
# Searches and rounds differ in more than their colour, so that a chart can be printed in grey.
_SYMBOLS = ("diamond-open", "square-open", "star-open", "cross-open", "hexagram-open", "hourglass-open")


def _dimension(search: Search, name: str) -> Dimension:
    return next(dimension for dimension in search.space if dimension.name == name)


def _title(search: Search, dimension: Dimension) -> str:
    return literal(insights.label_of(search, dimension.name)) + (" (log scale)" if dimension.is_log else "")


def _axis(search: Search, dimension: Dimension) -> dict[str, Any]:
    """Return an axis that is fixed to the whole range, so that it holds still while trials arrive."""
    title = _title(search, dimension)
    if choices := dimension.choices:
        labels = [literal(show(value)) for value in choices]
        return axis(title, tickvals=list(range(len(choices))), ticktext=labels, range=[-0.5, len(choices) - 0.5])
    low, high = (log10(end) if dimension.is_log else end for end in (dimension.low, dimension.high))
    extent = [low - 0.05 * (high - low), high + 0.05 * (high - low)]
    if dimension.is_log:
        return axis(
            title,
            type="log",
            range=extent,
            tickformat="~g",
            dtick=1 if high - low > 2.5 else "D2",
            minorloglabels="complete",
        )
    return axis(title, range=extent, dtick=1 if dimension.is_whole and high - low < 8 else None)


def _places(dimension: Dimension, values: Sequence[Value]) -> list[Any]:
    return [dimension.choices.index(value) if dimension.choices else value for value in values]


def _at(dimension: Dimension, trials: Sequence[Trial]) -> list[Any]:
    return _places(dimension, [trial.params[dimension.name] for trial in trials])


def _hover(search: Search, trials: Sequence[Trial]) -> dict[str, Any]:
    show_score = search.scorer.metric.format
    texts = [
        f"Trial {trial.number}: {literal(trial.error or show_score(trial.score), 90)}<br>"
        f"{literal(insights.describe_params(trial), 120)}"
        for trial in trials
    ]
    return {"hovertext": texts, "hoverinfo": "text", "mode": "markers"}


def _scale(*searches: Search) -> ScoreScale:
    """Return one scale for the trials of these searches, and for the first one's default settings."""
    first = searches[0]
    trials = [*filter(None, [first.default]), *(trial for search in searches for trial in search.scored)]
    return ScoreScale(first.scorer, [trial.score for trial in trials])


def _colours(search: Search, trials: Sequence[Trial]) -> dict[str, Any]:
    scores = [trial.score for trial in trials]
    return ScoreScale(search.scorer, scores).colours(scores)


def _overlaid(index: int) -> dict[str, Any]:
    """Return the marker of the overlaid search at this index, from 0."""
    return {"symbol": _SYMBOLS[index % len(_SYMBOLS)], "color": PALETTE[(index + 1) % len(PALETTE)], "size": 9}


def _off_the_scale(scale: ScoreScale, x: Sequence[Any], scores: Sequence[float]) -> list[dict[str, Any]]:
    """Put a cross at the chart's edge for each score that is too bad to be drawn in its true place."""
    if not (off := [(across, scale.place(score)) for across, score in zip(x, scores) if scale.is_off(score)]):
        return []
    across, up = zip(*off)
    marker = {"symbol": "x-thin-open", "color": RED, "size": 11, "line": {"width": 2}}
    return [{"x": across, "y": up, "mode": "markers", "name": "Off the scale", "marker": marker, "hoverinfo": "skip"}]


def _winner(search: Search, x: list[Any], y: list[Any]) -> dict[str, Any]:
    marker = {"symbol": "circle-open", "size": 22, "color": RED, "line": {"width": 2.5}}
    return {"x": x, "y": y, "mode": "markers", "name": "Winner", "marker": marker, "hoverinfo": "skip"}


def _by_space(search: Search) -> go.Figure:
    """Draw each trial's score over the space that it came from, since a list of spaces shares no two axes."""
    scale, trials = _scale(search), search.scored
    places = [place_among(search.listed, trial.params) for trial in trials]
    # Side by side within a space, so that equal scores do not hide one another.
    x = [
        place + 0.6 * ((places[:at].count(place) + 0.5) / places.count(place) - 0.5) for at, place in enumerate(places)
    ]
    scores = [trial.score for trial in trials]
    marker = {**_colours(search, trials), "showscale": False, "size": 10, "line": _RIM}
    traces = [{"x": x, "y": [*map(scale.place, scores)], "name": "Trial", "marker": marker, **_hover(search, trials)}]
    traces += _off_the_scale(scale, x, scores)
    if best := search.best:
        traces.append(_winner(search, [x[trials.index(best)]], [best.score]))
    names = [_space_name(number, space) for number, space in enumerate(search.listed, 1)]
    across = axis("Space", tickvals=list(range(len(names))), ticktext=names, range=[-0.5, len(names) - 0.5])
    return figure(traces, across, scale.axis(), _MAP_HEIGHT, shapes=_default_line(search, scale), showlegend=True)


def _space_name(number: int, space: Space) -> str:
    """Name a space of a list by its number, and by the values that it holds fixed."""
    fixed = [show(each.choices[0]).partition("(")[0] for each in space if len(each.choices) == 1]
    return literal(f"{number}: {', '.join(fixed)}" if fixed else str(number))


@titled_as("The trials of the search")
def trial_scatter(
    search: Search, x: str | None = None, y: str | None = None, earlier: Sequence[Search] = ()
) -> go.Figure:
    """Draw trials on two hyperparameters (by default the first two), coloured by score. With one, the score goes up."""
    if search.listed:
        return _by_space(search)
    x = x or search.space[0].name
    y = y or search.space[min(1, len(search.space) - 1)].name
    if x == y:
        return score_against(search, x, _MAP_HEIGHT, earlier)
    across = _dimension(search, x)
    up = _dimension(search, y)
    traces = []

    def points(trials: Sequence[Trial], name: str, marker: dict[str, Any], source: Search = search) -> dict[str, Any]:
        return {
            "x": _at(across, trials),
            "y": _at(up, trials),
            "name": name,
            "marker": marker,
            **_hover(source, trials),
        }

    for index, other in enumerate(earlier):
        placeable = [trial for trial in other.scored if has_place(across, trial.params) and has_place(up, trial.params)]
        traces.append(points(placeable, other.title, _overlaid(index), other))
    for stage, box in enumerate(search.boxes, 2):
        sides = {part.name: _sides(part) for part in box}
        left, right = sides[x]
        bottom, top = sides[y]
        outline = {
            "x": [left, right, right, left, left],
            "y": [bottom, bottom, top, top, bottom],
            "mode": "lines",
            "hoverinfo": "skip",
        }
        line = {"color": PALETTE[stage - 1], "dash": DASHES[stage % len(DASHES)]}
        traces.append({**outline, "name": f"Round {stage} box", "line": line})
    traces.append(points(search.scored, "Trial", {**_colours(search, search.scored), "size": 13, "line": _RIM}))
    if failed := [trial for trial in search.trials if trial.error]:
        traces.append(points(failed, "Failed", {"symbol": "x", "color": GREY, "size": 9}))
    if best := search.best:
        traces.append(_winner(search, _at(across, [best]), _at(up, [best])))
    across, up = (spanning(each, insights.settings_tried(earlier)) for each in (across, up))
    return figure(traces, _axis(search, across), _axis(search, up), _MAP_HEIGHT, dragmode="select", showlegend=True)


def _sides(part: Dimension) -> tuple[float, float]:
    return (-0.4, len(part.choices) - 0.6) if part.choices else (part.low, part.high)


def _default_line(search: Search, scale: ScoreScale) -> list[dict[str, Any]]:
    default = search.default
    if default is None or default.error:
        return []
    name = "Default settings, off the scale" if scale.is_off(default.score) else "Default settings"
    return [rule(scale.place(default.score), upright=False, name=name)]


@titled_as("Each trial's score against one hyperparameter")
def score_against(search: Search, name: str, height: int = 300, earlier: Sequence[Search] = ()) -> go.Figure:
    """Draw every trial's score against one hyperparameter. The others vary too, unlike in a validation curve."""
    dimension = _dimension(search, name)
    scale = _scale(search, *earlier)

    def points(source: Search, trials: Sequence[Trial], name: str, marker: dict[str, Any]) -> dict[str, Any]:
        heights = [scale.place(trial.score) for trial in trials]
        return {"x": _at(dimension, trials), "y": heights, "name": name, "marker": marker, **_hover(source, trials)}

    drawn = [trial for trial in search.scored if has_place(dimension, trial.params)]
    traces = [points(search, drawn, "Trial", {**_colours(search, drawn), "showscale": False, "size": 10, "line": _RIM})]
    for index, other in enumerate(earlier):
        placeable = [trial for trial in other.scored if has_place(dimension, trial.params)]
        traces.append(points(other, placeable, other.title, _overlaid(index)))
        drawn += placeable
    traces += _off_the_scale(scale, _at(dimension, drawn), [trial.score for trial in drawn])
    if (best := search.best) and best in drawn:
        traces.append(_winner(search, _at(dimension, [best]), [best.score]))
    return figure(
        traces,
        _axis(search, spanning(dimension, insights.settings_tried(earlier))),
        scale.axis(),
        height,
        shapes=_default_line(search, scale),
        dragmode="select",
        showlegend=True,
    )


@titled_as("Best score so far")
def best_so_far(search: Search, earlier: Sequence[tuple[str, Search]] = ()) -> go.Figure:
    """Draw the best score after each trial, as a staircase, beside those of `earlier` searches under their names."""
    trials = search.scored
    scores = [trial.score for trial in trials]
    places = [trial.number for trial in trials]
    scale = _scale(search, *(other for _, other in earlier))
    dots = {"x": places, "y": [*map(scale.place, scores)], "name": "Trial", "marker": {"color": faded(BLUE, 0.5)}}
    traces = [{**dots, **_hover(search, trials)}, *_off_the_scale(scale, places, scores)]
    for index, (name, shown) in enumerate([(search.title if earlier else "Best so far", search), *earlier]):
        dash = DASHES[index % len(DASHES)]
        line = {"shape": "hv", "color": PALETTE[index % len(PALETTE)], "width": 3, "dash": dash}
        numbers = [trial.number for trial in shown.trials]
        traces.append(
            {"x": numbers, "y": insights.best_so_far(shown), "mode": "lines", "name": literal(name), "line": line}
        )
    most = max(shown.size for _, shown in [("", search), *earlier])
    return figure(
        traces,
        axis("Trials", range=[0, most + 1]),
        scale.axis(),
        height=350,
        shapes=_default_line(search, scale),
        showlegend=True,
    )


@titled_as("Each trial's settings and score")
def parallel_coordinates(search: Search) -> go.Figure:
    """Draw a line for each trial, through its settings to its score. The best are drawn last, and so on top."""
    trials = search.ranked[: len(search.scored)][::-1]
    metric = search.scorer.metric
    colours = _colours(search, trials)
    axes = []
    for dimension, values in zip(search.space, insights.positions(search, trials).T):
        ticks = dimension.choices or tuple(
            dict.fromkeys(value_at(dimension, float(step)) for step in np.linspace(0, 1, 5))
        )
        marks = {position_of(dimension, tick): literal(show(tick)) for tick in ticks}
        marks |= {insights.NOT_SET: "not set"} if insights.NOT_SET in values else {}
        axes.append(
            {
                "label": literal(insights.label_of(search, dimension.name)),
                "values": values,
                "range": [min(0, *marks), 1],
                "tickvals": list(marks),
                "ticktext": list(marks.values()),
            }
        )
    axes.append(
        {
            "label": metric.label + (" (cut off)" if _scale(search).is_off(trials[0].score) else ""),
            "values": colours["color"],
            "tickformat": metric_axis(metric)["tickformat"],
        }
    )
    trace = {"type": "parcoords", "dimensions": axes, "line": {**colours, "showscale": False}}
    return figure([trace], {}, {}, margin={"l": 70, "r": 60, "t": 50, "b": 24})


@titled_as("Which hyperparameters matter", y="Hyperparameter")
def importance_bars(search: Search, shares: dict[str, float]) -> go.Figure:
    """Draw the shares of `insights.importances`, the largest on top."""
    names = sorted(shares, key=shares.__getitem__)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [shares[name] for name in names],
        "marker": {"color": BLUE},
        "hoverinfo": "skip",
        "y": [literal(insights.label_of(search, name)) for name in names],
        "texttemplate": "%{x:.0%}",
    }
    across = axis("Share of the explained variation", tickformat=".0%", range=[0, 1])
    return figure([trace], across, axis("Hyperparameter", type="category"))


def curve_traces(curve: Curve, x: list[Any]) -> list[dict[str, Any]]:
    """Draw the training and the held-out line, which learning and validation curves share."""
    spread = whiskers(curve.held_out, curve.held_out - curve.errors, curve.held_out + curve.errors, BLUE, thickness=1.5)
    return [
        {
            "x": x,
            "y": curve.training,
            "name": "Training rows",
            "mode": "lines+markers",
            "line": {"color": GREY, "dash": "dot"},
            "marker": {"symbol": "square-open"},
        },
        {
            "x": x,
            "y": curve.held_out,
            "name": "Held-out rows, ± 1 standard error",
            "mode": "lines+markers",
            "line": {"color": BLUE, "width": 3},
            "error_y": spread,
        },
    ]


@titled_as("Validation curve")
def validation_chart(search: Search, name: str, curve: Curve) -> go.Figure:
    """Draw scores along one hyperparameter, with the points that clearly underfit or overfit marked."""
    dimension = _dimension(search, name)
    labels = np.array(insights.fit_labels(search, name, curve))
    x = _places(dimension, curve.values)
    traces = curve_traces(curve, x)
    scale = ScoreScale(search.scorer, [*curve.held_out, *curve.training])
    for label, symbol, colour in (("underfitting", "triangle-down", ORANGE), ("overfitting", "triangle-up", RED)):
        if len(marked := np.flatnonzero(labels == label)):
            marker = {"symbol": symbol, "color": colour, "size": 14}
            traces.append(
                {
                    "x": [x[index] for index in marked],
                    "y": [*map(scale.place, curve.held_out[marked])],
                    "name": label.capitalize(),
                    "mode": "markers",
                    "marker": marker,
                }
            )
    traces.append(_winner(search, [x[curve.best]], [curve.held_out[curve.best]]) | {"name": "Best"})
    traces += _off_the_scale(scale, x, curve.held_out.tolist())
    return figure(traces, _axis(search, dimension), scale.axis())
