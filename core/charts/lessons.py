"""Draws any lesson's panel. Figures are plain dictionaries: Plotly's own checks would cost more than the lesson."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..lessons.picture import BAD, FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, Step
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
_PLAY_MILLISECONDS = 5000
_AT_ONCE = {"mode": "immediate", "frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}


@dataclass(frozen=True)
class Look:
    """The colour and size of a figure's text, which lines and dots grow with."""

    ink: str  # the page's text colour
    font: int = 14

    @property
    def scale(self) -> float:
        """The factor for line widths and dot sizes: 1 at a font of 16 pixels."""
        return self.font / 16

    def colour(self, role: str) -> str:
        """The colour for one of `picture`'s roles. Anything else is taken to be a colour already."""
        return self.ink if role == TRUTH else _ROLES.get(role, role)

    def type(self, times: float = 1.0) -> Spec:
        """A Plotly font, at a multiple of the usual size."""
        return {"size": round(self.font * times), "color": self.ink}


def _text(text: str) -> str:
    return style.literal(text, 120).replace("\n", "<br>")


def _numbers(values: Any) -> list[float | None]:
    return [None if value != value else float(f"{value:.5g}") for value in np.ravel(values).tolist()]


def _line(mark: Mark, panel: Panel, look: Look) -> Spec:
    line = {"color": look.colour(mark.colour), "width": 3.2 * mark.size * look.scale, "dash": mark.style or "solid"}
    return {"mode": "lines", "line": line, "opacity": mark.opacity}


def _rule(mark: Mark, panel: Panel, look: Look) -> Spec:
    x = [mark.x] * 2 if mark.kind == "upright" else [panel.x.low, panel.x.high]
    y = [mark.y] * 2 if mark.kind == "level" else [panel.y.low, panel.y.high]
    line = {"color": look.colour(mark.colour), "width": 3 if mark.style else 2, "dash": mark.style or "dash"}
    return {"mode": "lines", "line": line, "x": _numbers(x), "y": _numbers(y)}


def _dots(mark: Mark, panel: Panel, look: Look) -> Spec:
    """The axes hold still, so a dot beyond them stays at the edge as an arrowhead."""
    x = np.asarray(mark.x, dtype=float)
    y = np.asarray(mark.y, dtype=float)
    symbol = mark.style or "circle"
    beyond = [y > panel.y.high, y < panel.y.low, x > panel.x.high, x < panel.x.low]
    arrows = np.select(beyond, [f"triangle-{side}" for side in ("up", "down", "right", "left")], symbol)
    marker = {
        "color": look.colour(mark.colour),
        "size": 11 * mark.size * look.scale,
        "symbol": arrows.tolist() if np.any(beyond) else symbol,
        "opacity": mark.opacity,
        "line": {"width": 2.5 if symbol.endswith("open") else 0},
    }
    return {
        "mode": "markers+text" if mark.text else "markers",
        "marker": marker,
        "x": _numbers(x.clip(panel.x.low, panel.x.high)),
        "y": _numbers(y.clip(panel.y.low, panel.y.high)),
        "textfont": {"size": look.font, "color": "white"},
        "cliponaxis": False,
    }


def _bars(mark: Mark, panel: Panel, look: Look) -> Spec:
    return {
        "type": "bar",
        "y": _numbers(np.clip(mark.y, panel.y.low, panel.y.high)),
        "width": mark.size,
        "marker": {"color": look.colour(mark.colour), "opacity": mark.opacity, "line": {"width": 0}},
        "textposition": "outside",
        "textfont": look.type(),
        "constraintext": "none",
        "cliponaxis": False,
    }


def _area(mark: Mark, panel: Panel, look: Look) -> Spec:
    fill = style.faded(look.colour(mark.colour), mark.opacity)
    return {"mode": "lines", "line": {"width": 0}, "fill": "toself", "fillcolor": fill, "hoverinfo": "skip"}


def _labels(mark: Mark, panel: Panel, look: Look) -> Spec:
    font = look.type(mark.size) | {"color": look.colour(mark.colour)}
    return {"mode": "text", "textfont": font, "textposition": mark.style or "middle center", "hoverinfo": "skip"}


def _field(mark: Mark, panel: Panel, look: Look) -> Spec:
    top = style.faded(look.colour(mark.colour), mark.opacity)
    bottom = style.faded(look.colour(mark.style or mark.colour), mark.opacity if mark.style else 0)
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


_KINDS: dict[str, Callable[[Mark, Panel, Look], Spec]] = {
    "line": _line,
    "dots": _dots,
    "bars": _bars,
    "area": _area,
    "labels": _labels,
    "upright": _rule,
    "level": _rule,
    "field": _field,
}


def _traces(marks: Sequence[Mark], panel: Panel, look: Look, revealed: bool) -> list[Spec]:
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
        }
        | {key: value for key, value in _KINDS[mark.kind](mark, panel, look).items() if value != []}
        for mark in marks
        if revealed or not mark.secret
    ]


def _axis(axis: Axis, look: Look, grid: bool) -> Spec:
    ends = np.log10([axis.low, axis.high]) if axis.log else [axis.low, axis.high]
    spec: Spec = {
        "title": {"text": _text(axis.title), "font": look.type(), "standoff": 8},
        "type": "log" if axis.log else "linear",
        "range": _numbers(ends),
        "tickformat": axis.format,
        "tickfont": look.type(0.94),
        "tickangle": 0,
        "nticks": 7,
        "fixedrange": True,
        "automargin": True,
        "zeroline": False,
        "showgrid": grid and axis.ticks is None,
    }
    if axis.ticks is not None:
        spec |= {"tickvals": list(axis.ticks), "ticktext": [_text(text) for text in axis.ticks.values()]}
        spec |= {"showticklabels": bool(axis.ticks), "tickangle": 0 if len(axis.ticks) < 6 else None}
    return spec


def _title(text: str, look: Look) -> Spec:
    return {
        "text": f"<b>{_text(text)}</b>",
        "font": look.type(1.03),
        "x": 0,
        "xanchor": "left",
        "y": 1,
        "yanchor": "top",
        "pad": {"t": 8, "l": 4},
    }


def _player(steps: Sequence[Step], at: int, look: Look) -> Spec:
    """Each frame carries its own buttons, because Plotly has no "next frame" of its own."""
    pace = {"duration": min(_PLAY_MILLISECONDS // len(steps), 1200), "redraw": True}
    buttons = [
        {"label": "Play", "method": "animate", "args": [None, _AT_ONCE | {"frame": pace, "fromcurrent": True}]},
        {"label": "Step", "method": "animate", "args": [[steps[(at + 1) % len(steps)].label], _AT_ONCE]},
    ]
    return {
        "type": "buttons",
        "direction": "right",
        "buttons": buttons,
        "showactive": False,
        "x": 0,
        "xanchor": "left",
        "y": 0,
        "yanchor": "top",
        "pad": {"t": 3.6 * look.font},
        "font": look.type(0.9),
        "bordercolor": style.GREY,
        "bgcolor": style.faded(style.GREY, 0.12),
    }


def _slider(steps: Sequence[Step], at: int, look: Look) -> Spec:
    return {
        "active": at,
        "x": 1,
        "xanchor": "right",
        "len": 0.56,
        "y": 0,
        "yanchor": "top",
        "pad": {"t": 3.2 * look.font, "r": 14},
        "currentvalue": {"visible": False},
        "font": look.type(0.8),
        "ticklen": 0,
        "minorticklen": 0,
        "borderwidth": 0,
        "bgcolor": style.GREY,
        "activebgcolor": style.BLUE,
        "transition": {"duration": 0},
        "steps": [{"label": step.label, "method": "animate", "args": [[step.label], _AT_ONCE]} for step in steps],
    }


def panel_figure(panel: Panel, look: Look, revealed: bool = True) -> Spec:
    """Until `revealed`, secret marks are left out, and an animation stands at its first step."""
    still = _traces(panel.marks, panel, look, revealed)
    layout = {
        "title": _title(panel.title, look),
        "margin": {"l": 10, "r": 14, "t": 3.6 * look.font, "b": (6.2 if panel.steps else 3.4) * look.font},
        "legend": {
            "orientation": "h",
            "x": 0,
            "xref": "container",
            "y": 0.925,
            "yref": "container",  # so that a legend that wraps pushes the plot down, not the title
            "yanchor": "top",
            "font": look.type(0.9),
            "itemclick": False,
            "itemdoubleclick": False,
            "traceorder": "normal",
            "bgcolor": "rgba(0, 0, 0, 0)",
        },
        "showlegend": True,
        "xaxis": _axis(panel.x, look, grid=bool(panel.y.ticks)),
        "yaxis": _axis(panel.y, look, grid=True),
        "barmode": "overlay",
        "dragmode": False,
    }
    if not panel.steps:
        return {"data": still, "layout": layout}
    frames: list[Spec] = []
    for at, step in enumerate(panel.steps):
        moving = _traces(step.marks, panel, look, revealed)
        changes = {"title": _title(step.caption, look), "updatemenus": [_player(panel.steps, at, look)]}
        frames.append({"name": step.label, "data": moving, "traces": list(range(len(moving))), "layout": changes})
    first = len(frames) - 1 if revealed and panel.opens_on_last else 0
    layout |= frames[first]["layout"] | {"sliders": [_slider(panel.steps, first, look)]}
    return {"data": frames[first]["data"] + still, "layout": layout, "frames": frames}
