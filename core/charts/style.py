"""All charts share this style. The theme sets backgrounds and text colours, so that light and dark both work."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from ..data.problem import Problem
from ..predictions.metrics import Metric

# Okabe and Ito's colour-blind-safe palette, with the blue lightened to read on a dark page.
BLUE = "#1F83C4"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PINK = "#CC79A7"
SKY = "#56B4E9"
GREY = "#8C8C8C"
INK = "#1C2430"  # of text on paper
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#7183E0", "#A8997F")
DASHES = ("solid", "dot", "dashdot", "longdash", "longdashdot", "dash")  # so that lines differ in grey too
MOST_POINTS = 3_000
PAPER_WIDTH = 720  # in pixels, which makes the usual text 7.5 points high on a page whose text is 16 cm wide


def literal(value: object, most: int = 60) -> str:
    """Return users' text, safe from Plotly's HTML, its hover templates and MathJax."""
    text = str(value)
    if len(text) > most:
        text = text[: most - 1] + "…"
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def faded(colour: str, opacity: float) -> str:
    """Return a hex colour made partly transparent."""
    red, green, blue = hex_to_rgb(colour)
    return f"rgba({red}, {green}, {blue}, {opacity})"


def thinned(count: int, most: int = MOST_POINTS) -> np.ndarray:
    """Return evenly spaced positions, few enough for the browser to stay quick."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def metric_title(metric: Metric, problem: Problem | None = None) -> str:
    """Return a metric's name, with its units or its positive class where they matter."""
    if problem is None:
        return metric.label
    if metric.unit:
        return f"{metric.label} ({metric.unit.format(target=literal(problem.spec.target, 30))})"
    if metric.by_class:
        which = "mean over classes" if problem.positive is None else f"positive: {literal(problem.spec.positive, 30)}"
        return f"{metric.label} ({which})"
    return metric.label


def metric_axis(metric: Metric, problem: Problem | None = None, **more: Any) -> dict[str, Any]:
    """Return an axis that shows a metric in its usual format."""
    return {
        "title": {"text": metric_title(metric, problem)},
        "tickformat": ".1~%" if metric.percent else ",.6~g",
        "zeroline": False,
        **more,
    }


def axis(title: str, **more: Any) -> dict[str, Any]:
    """Return a plain axis with a title."""
    return {"title": {"text": title}, "zeroline": False, **more}


def figure(
    traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], height: int = 380, **layout: Any
) -> go.Figure:
    """Make a figure in the common style. Traces are plain dictionaries, scatter unless they say otherwise."""
    defaults = {
        "height": height,
        "margin": {"l": 64, "r": 10, "t": 36, "b": 56},  # usually enough; outgrowing it means drawing again
        "legend": {"orientation": "h", "x": 0, "y": 1.0, "yanchor": "bottom"},
        "xaxis": {"automargin": True, **x},
        "yaxis": {"automargin": True, **y},
    }
    return go.Figure([{"type": "scatter", **trace} for trace in traces], defaults | layout)


def rule(at: float, upright: bool, colour: str = GREY, dash: str = "dash", name: str = "") -> dict[str, Any]:
    """Return a line across the plot, as a layout shape; with a name it appears in the legend."""
    along, across = ("x", "y") if upright else ("y", "x")
    return {
        "type": "line",
        f"{along}0": at,
        f"{along}1": at,
        f"{across}ref": "paper",
        f"{across}0": 0,
        f"{across}1": 1,
        "line": {"color": colour, "dash": dash, "width": 2},
        "name": name,
        "showlegend": bool(name),
    }


def whiskers(centres: Any, lows: Any, highs: Any, colour: str, thickness: float = 2.5) -> dict[str, Any]:
    """Draw intervals around points, as Plotly's error bars."""
    centres = np.asarray(centres, dtype=float)
    above = np.asarray(highs, dtype=float) - centres
    below = centres - np.asarray(lows, dtype=float)
    return {"array": above.tolist(), "arrayminus": below.tolist(), "color": colour, "thickness": thickness, "width": 4}
