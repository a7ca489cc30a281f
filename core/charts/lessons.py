"""Draw any lesson's panel. Figures are plain dictionaries: Plotly's own checks would cost more than the lesson."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..lessons.picture import BAD, FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel
from . import style

Spec = dict[str, Any]

_ROLES = {
    TRAIN: style.BLUE,
    TEST: style.ORANGE,
    GOOD: style.GREEN,
    BAD: style.RED,
    OTHER: style.PINK,
    FAINT: style.GREY,
}
# The player swaps this grey for the page's text colour, so one figure serves light and dark.
_INK = "rgb(127, 128, 129)"
_CLEAR = "rgba(0, 0, 0, 0)"
_FONT_SIZE = 14  # the player enlarges a whole figure for a projector


def _colour(role: str) -> str:
    """Return the colour of one of `picture`'s roles. Anything else is taken to be a colour already."""
    return _INK if role == TRUTH else _ROLES.get(role, role)


def _font(times: float = 1.0) -> Spec:
    return {"size": round(_FONT_SIZE * times), "color": _INK}


def _text(text: str) -> str:
    return style.literal(text, 120).replace("\n", "<br>")


def _numbers(values: Any) -> list[float | None]:
    return [None if value != value else float(f"{value:.5g}") for value in np.ravel(values).tolist()]


def _line(mark: Mark, panel: Panel) -> Spec:
    line = {"color": _colour(mark.colour), "width": 2.8 * mark.size, "dash": mark.style or "solid"}
    return {"mode": "lines", "line": line, "opacity": mark.opacity}


def _rule(mark: Mark, panel: Panel) -> Spec:
    x = [mark.x] * 2 if mark.kind == "upright" else [panel.x.low, panel.x.high]
    y = [mark.y] * 2 if mark.kind == "level" else [panel.y.low, panel.y.high]
    line = {"color": _colour(mark.colour), "width": 3 if mark.style else 2, "dash": mark.style or "dash"}
    return {"mode": "lines", "line": line, "x": _numbers(x), "y": _numbers(y)}


def _dots(mark: Mark, panel: Panel) -> Spec:
    """Draw a mark's dots. The axes hold still, so a dot beyond them stays at the edge as an arrowhead."""
    x = np.asarray(mark.x, dtype=float)
    y = np.asarray(mark.y, dtype=float)
    symbol = mark.style or "circle"
    beyond = [y > panel.y.high, y < panel.y.low, x > panel.x.high, x < panel.x.low]
    arrows = np.select(beyond, [f"triangle-{side}" for side in ("up", "down", "right", "left")], symbol)
    marker = {
        "color": _colour(mark.colour),
        "size": 10 * mark.size,
        "symbol": arrows.tolist() if np.any(beyond) else symbol,
        "opacity": mark.opacity,
        "line": {"width": 2.5 if symbol.endswith("open") else 0},
    }
    return {
        "mode": "markers+text" if mark.text else "markers",
        "marker": marker,
        "x": _numbers(x.clip(panel.x.low, panel.x.high)),
        "y": _numbers(y.clip(panel.y.low, panel.y.high)),
        "textfont": {"size": _FONT_SIZE, "color": "white"},
        "cliponaxis": False,
    }


def _bars(mark: Mark, panel: Panel) -> Spec:
    return {
        "type": "bar",
        "y": _numbers(np.clip(mark.y, panel.y.low, panel.y.high)),
        "width": mark.size,
        "marker": {"color": _colour(mark.colour), "opacity": mark.opacity, "line": {"width": 0}},
        "textposition": "outside",
        "textfont": _font(),
        "constraintext": "none",
        "cliponaxis": False,
    }


def _area(mark: Mark, panel: Panel) -> Spec:
    fill = style.faded(_colour(mark.colour), mark.opacity)
    return {"mode": "lines", "line": {"width": 0}, "fill": "toself", "fillcolor": fill, "hoverinfo": "skip"}


def _labels(mark: Mark, panel: Panel) -> Spec:
    font = _font(mark.size) | {"color": _colour(mark.colour)}
    return {"mode": "text", "textfont": font, "textposition": mark.style or "middle center", "hoverinfo": "skip"}


def _field(mark: Mark, panel: Panel) -> Spec:
    top = style.faded(_colour(mark.colour), mark.opacity)
    bottom = style.faded(_colour(mark.style or mark.colour), mark.opacity if mark.style else 0)
    return {
        "type": "heatmap",
        "z": np.round(mark.z, 2).tolist(),
        "zmin": 0,
        "zmax": 1,
        "zsmooth": "best",
        "colorscale": [[0, bottom], [1, top]],
        "showscale": False,
        "hoverinfo": "skip",
    }


_KINDS: dict[str, Callable[[Mark, Panel], Spec]] = {
    "line": _line,
    "dots": _dots,
    "bars": _bars,
    "area": _area,
    "labels": _labels,
    "upright": _rule,
    "level": _rule,
    "field": _field,
}


def _traces(marks: Sequence[Mark], panel: Panel) -> list[Spec]:
    return [
        {
            "type": "scatter",
            # An empty trace would drop out of the legend, and shift the others between frames.
            "x": _numbers(mark.x) or [None],
            "y": _numbers(mark.y) or [None],
            "name": _text(mark.name),
            "showlegend": bool(mark.name),
            "text": [_text(text) for text in mark.text],
            "hoverinfo": "x+y",
            "meta": "secret" if mark.secret else "",
        }
        | {key: value for key, value in _KINDS[mark.kind](mark, panel).items() if value != []}
        for mark in marks
    ]


def _axis(axis: Axis, grid: bool) -> Spec:
    ends = np.log10([axis.low, axis.high]) if axis.log else [axis.low, axis.high]
    spec: Spec = {
        "title": {"text": _text(axis.title), "font": _font(), "standoff": 8},
        "type": "log" if axis.log else "linear",
        "range": _numbers(ends),
        "tickformat": axis.format,
        "tickfont": _font(0.94),
        "tickangle": 0,
        "nticks": 7,
        "fixedrange": True,
        "automargin": True,
        "zeroline": False,
        "gridcolor": style.faded(style.GREY, 0.22),
        "showgrid": grid and axis.ticks is None,
    }
    if axis.ticks is not None:
        spec |= {"tickvals": list(axis.ticks), "ticktext": [_text(text) for text in axis.ticks.values()]}
        spec |= {"showticklabels": bool(axis.ticks), "tickangle": 0 if len(axis.ticks) < 6 else None}
    return spec


def _layout(panel: Panel) -> Spec:
    return {
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "margin": {"l": 10, "r": 14, "t": 26, "b": 48},
        "legend": {
            "orientation": "h",
            "x": 0,
            "xref": "container",
            "y": 1,
            "yref": "container",  # so that a legend that wraps pushes the plot down
            "yanchor": "top",
            "font": _font(0.9),
            "itemclick": False,
            "itemdoubleclick": False,
            "traceorder": "normal",
            "bgcolor": _CLEAR,
        },
        "showlegend": True,
        "xaxis": _axis(panel.x, grid=bool(panel.y.ticks)),
        "yaxis": _axis(panel.y, grid=True),
        "barmode": "overlay",
        "dragmode": False,
    }


def panel_chart(panel: Panel) -> Spec:
    """Return Plotly's `data` and `layout`, and the `steps` that are played over them.

    A secret trace says so in `meta`. Titles are HTML for the player to show, since Plotly would not wrap them.
    """
    return {
        "title": _text(panel.title),
        "data": _traces(panel.marks, panel),
        "layout": _layout(panel),
        "steps": [
            {"label": step.label, "title": _text(step.caption), "data": _traces(step.marks, panel)}
            for step in panel.steps
        ],
        "opensOnLast": panel.opens_on_last,
        "width": panel.width,
    }
