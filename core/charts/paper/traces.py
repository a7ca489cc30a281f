"""Draw each kind of Plotly trace on Matplotlib's axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from plotly.colors import get_colorscale

from ..style import INK
from .text import Colour, colour, filled_in, number, plain, weight

_DASHES = {
    "solid": (),
    "dot": (1, 1.4),
    "dash": (4, 3),
    "longdash": (8, 3),
    "dashdot": (4, 1.5, 1, 1.5),
    "longdashdot": (8, 2, 1, 2),
}
_STEPS = {"linear": "default", "hv": "steps-post", "vh": "steps-pre", "hvh": "steps-mid"}
_SYMBOLS = {
    "circle": "o",
    "square": "s",
    "diamond": "D",
    "cross": "P",
    "x": "X",
    "star": "*",
    "triangle-up": "^",
    "triangle-down": "v",
    "triangle-left": "<",
    "triangle-right": ">",
    "pentagon": "p",
    "hexagon": "h",
    "hexagram": (6, 1, 0),
    "hourglass": [(-1, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)],
    "x-thin": "x",
    "cross-thin": "+",
    "line-ew": "_",
    "line-ns": "|",
}
_HATCHES = {"": None, "/": "//", "\\": "\\\\", "x": "xx", "-": "--", "|": "||", "+": "++", ".": ".."}


@dataclass(eq=False)
class Panel:
    """A panel is one pair of axes. The lists hold each axis' categories, in the order of their first use."""

    axes: Axes
    xaxis: go.layout.XAxis
    yaxis: go.layout.YAxis
    x_categories: list[str]
    y_categories: list[str]

    def places(self, letter: str, values: Sequence[Any]) -> np.ndarray:
        """Return where values lie along the axis "x" or "y". A gap is NaN."""
        axis, categories = (self.xaxis, self.x_categories) if letter == "x" else (self.yaxis, self.y_categories)
        if axis.type != "category" and not any(isinstance(value, str) for value in values):
            return np.array(values, dtype=float)
        categories += [name for name in dict.fromkeys(map(str, values)) if name not in [*categories, "None"]]
        return np.array([np.nan if value is None else categories.index(str(value)) for value in values])


def known(table: dict[str, Any], kind: str, what: str) -> Any:
    """Look up how to draw something, and refuse what is not in the table."""
    if kind not in table:
        raise NotImplementedError(f"The {what} {kind!r} cannot be drawn on paper.")
    return table[kind]


def given(value: Any, default: Any) -> Any:
    """Return a property's value, which may be 0, or else Plotly's default."""
    return default if value is None else value


def stroke(line: Any, default: str) -> dict[str, Any]:
    """Return the colour, width and dashes of a trace's or a shape's line."""
    width = given(line.width, 2)
    stretch = max(2 / width, 1) if width else 1  # dashes shrink with their line, and a thin one's would run together
    dashes = [stretch * length for length in known(_DASHES, line.dash or "solid", "dash")]
    return {"color": colour(line.color or default), "linewidth": width, "linestyle": (0, dashes) if dashes else "-"}


def _each(value: Any, default: Any, count: int) -> list[Any]:
    """Return a property for each point, whether it was given once or point by point."""
    value = given(value, default)
    return [value] * count if np.ndim(value) == 0 else list(value)


def _points(panel: Panel, trace: Any) -> tuple[np.ndarray, np.ndarray]:
    count = len(given(trace.x, given(trace.y, ())))
    return panel.places("x", given(trace.x, range(count))), panel.places("y", given(trace.y, range(count)))


def _shades(panel: Panel, scale: Any, values: np.ndarray, low: float | None, high: float | None) -> np.ndarray:
    """Colour numbers by a marker's or a heatmap's scale, and draw its bar if it has one."""
    stops = [(place, colour(css)) for place, css in scale.colorscale or get_colorscale("Viridis")]
    colours = LinearSegmentedColormap.from_list("scale", stops)
    extent = Normalize(given(low, np.nanmin(values)), given(high, np.nanmax(values)))
    mapping = ScalarMappable(extent, colours.reversed() if scale.reversescale else colours)
    if given(scale.showscale, isinstance(scale, go.Heatmap) or bool(scale.colorbar.to_plotly_json())):
        bar = panel.axes.figure.colorbar(
            mapping, ax=panel.axes, label=plain(scale.colorbar.title.text or ""), aspect=25
        )
        bar.ax.yaxis.set_major_formatter(lambda value, _: number(value, scale.colorbar.tickformat or ",.6~g"))
    return np.asarray(mapping.to_rgba(values))


def _fills(panel: Panel, marker: Any, default: str, count: int) -> list[Colour]:
    values = _each(marker.color, default, count)
    if values and not isinstance(values[0], str):
        return list(map(tuple, _shades(panel, marker, np.array(values, dtype=float), marker.cmin, marker.cmax)))
    return list(map(colour, values))


def _label(panel: Panel, markup: str, point: tuple[float, float], position: str, gap: float, **font: Any) -> None:
    """Write a text beside a point. `position` is Plotly's, such as "top center"."""
    vertical, horizontal = position.split()
    up, va = {"top": (1, "bottom"), "middle": (0, "center_baseline"), "bottom": (-1, "top")}[vertical]
    right, ha = {"left": (-1, "right"), "center": (0, "center"), "right": (1, "left")}[horizontal]
    if markup and np.isfinite(point).all():
        offset = {"xytext": (right * gap, up * gap), "textcoords": "offset points"}
        panel.axes.annotate(plain(markup), point, ha=ha, va=va, weight=weight(markup), **offset, **font)


def _texts(trace: Any, count: int, **fields: np.ndarray) -> list[str]:
    texts = _each(trace.text, "", count)
    if not trace.texttemplate:
        return [str(given(text, "")) for text in texts]
    return [filled_in(trace.texttemplate, **dict(zip(["text", *fields], row))) for row in zip(texts, *fields.values())]


def _error_bars(panel: Panel, trace: Any, x: np.ndarray, y: np.ndarray, default: str) -> None:
    for name, error in (("xerr", trace.error_x), ("yerr", trace.error_y)):
        if error.array is not None:
            lengths = np.array([given(error.arrayminus, error.array), error.array], dtype=float).clip(0)
            thickness = given(error.thickness, 2)
            look = {"elinewidth": thickness, "capthick": thickness, "capsize": given(error.width, 4)}
            panel.axes.errorbar(x, y, fmt="none", ecolor=colour(error.color or default), **look, **{name: lengths})


def _markers(panel: Panel, trace: go.Scatter, x: np.ndarray, y: np.ndarray, default: str) -> dict[str, Any]:
    """Draw the markers, and return the first one's look for the legend."""
    marker = trace.marker
    symbols = np.array(_each(marker.symbol, "circle", len(x)))
    sizes = np.array(_each(marker.size, 6, len(x)), dtype=float)
    fills = np.array(_fills(panel, marker, default, len(x))).reshape(-1, 4)
    rims = np.array([colour(css) for css in _each(marker.line.color, INK, len(x))]).reshape(-1, 4)
    for colours in (fills, rims):
        colours[:, 3] *= np.array(given(marker.opacity, 1)) * given(trace.opacity, 1)
    looks = []
    for symbol in dict.fromkeys(symbols.tolist()):
        chosen = symbols == symbol
        shape = known(_SYMBOLS, symbol.removesuffix("-open"), "marker")
        is_open = symbol.endswith("-open")
        rim = (fills if is_open else rims)[chosen]
        width = marker.line.width or int(is_open)
        if shape in ("_", "|", "x", "+"):
            paint = {"facecolors": rim}  # a stroke has no inside
        else:
            paint = {"facecolors": "none" if is_open else fills[chosen], "edgecolors": rim}
        dots = panel.axes.scatter(x[chosen], y[chosen], sizes[chosen] ** 2, marker=shape, linewidths=width, **paint)
        dots.set(zorder=2, clip_on=trace.cliponaxis is not False)
        face = "none" if is_open else fills[chosen][0]
        looks.append({"marker": shape, "ms": min(sizes[chosen][0], 12), "mfc": face, "mec": rim[0], "mew": width})
    return looks[0] if looks else {}


def _scatter(panel: Panel, trace: go.Scatter, default: str) -> Artist | None:
    x, y = _points(panel, trace)
    mode = trace.mode or ("lines+markers" if len(x) < 20 else "lines")
    own = trace.line.color or (trace.marker.color if isinstance(trace.marker.color, str) else default)
    look: dict[str, Any] = {"linestyle": "none"}
    if trace.fill not in (None, "none"):
        outline = {"toself": (x, y), "tozeroy": (np.r_[x, x[::-1]], np.r_[y, np.zeros(len(y))])}
        shade = colour(trace.fillcolor) if trace.fillcolor else (*colour(own)[:3], 0.5)
        panel.axes.fill(*known(outline, trace.fill, "fill"), facecolor=shade, linewidth=0)
    if "lines" in mode and trace.line.width != 0:
        look = stroke(trace.line, own)
        steps = known(_STEPS, trace.line.shape or "linear", "line shape")
        panel.axes.plot(x, y, drawstyle=steps, alpha=trace.opacity, **look)
    _error_bars(panel, trace, x, y, own)
    if "markers" in mode:
        look |= _markers(panel, trace, x, y, own)
    if "text" in mode:
        panel.axes.plot(x, y, linestyle="none")  # so that the axes reach the texts
        gaps = _each(trace.marker.size, 6, len(x)) if "markers" in mode else [0] * len(x)
        positions = _each(trace.textposition, "middle center", len(x))
        fonts = zip(_each(trace.textfont.size, 12, len(x)), _each(trace.textfont.color, INK, len(x)))
        for text, point, position, gap, (size, ink) in zip(
            _texts(trace, len(x), x=x, y=y), zip(x, y), positions, gaps, fonts
        ):
            _label(panel, text, point, position, gap / 2 + 2, size=size, color=colour(ink))
    return Line2D([], [], **look) if len(x) else None


def _bar(panel: Panel, trace: go.Bar, default: str) -> Artist | None:
    x, y = _points(panel, trace)
    lies = trace.orientation == "h"
    places, lengths = (y, x) if lies else (x, y)
    spacing = np.diff(np.unique(places)).min() if len(np.unique(places)) > 1 else 1
    bases = np.array(_each(trace.base, 0, len(x)), dtype=float)
    fills = _fills(panel, trace.marker, default, len(x))
    hatches = [known(_HATCHES, shape, "pattern") for shape in _each(trace.marker.pattern.shape, "", len(x))]
    rim = {"edgecolor": colour(trace.marker.line.color or INK), "linewidth": trace.marker.line.width or 0}
    draw = panel.axes.barh if lies else panel.axes.bar
    widths = given(trace.width, 0.85 * spacing)
    bars = draw(places, lengths, widths, bases, color=fills, hatch=hatches, alpha=trace.opacity, **rim)
    if trace.base is not None:
        for bar in bars:  # only a bar that stands on zero holds the axis there
            bar.sticky_edges.x.clear()
            bar.sticky_edges.y.clear()
    ends = (bases + lengths, places) if lies else (places, bases + lengths)
    _error_bars(panel, trace, ends[0], ends[1], INK)
    if trace.textposition != "none":
        for text, point, length in zip(_texts(trace, len(x), x=x, y=y), zip(*ends), lengths):
            positions = ("middle right", "middle left") if lies else ("top center", "bottom center")
            _label(panel, text, point, positions[int(length < 0)], 3)
    return Patch(facecolor=fills[0], hatch=hatches[0], **rim) if fills else None


def _histogram(panel: Panel, trace: go.Histogram, default: str) -> Artist | None:
    lies = trace.x is None
    values, bins, most = (trace.y, trace.ybins, trace.nbinsy) if lies else (trace.x, trace.xbins, trace.nbinsx)
    values = np.array(values, dtype=float)
    values = values[np.isfinite(values)]
    cuts = most or "auto"
    if bins.size:
        start = given(bins.start, values.min())
        cuts = start + bins.size * np.arange(np.ceil((given(bins.end, values.max()) - start) / bins.size - 1e-9) + 1)
    counts, edges = np.histogram(values, cuts)
    heights = counts * known({"": 1, "probability": 1 / len(values)}, trace.histnorm or "", "histogram's scale")
    middles = (edges[:-1] + edges[1:]) / 2
    sides = {"x": heights, "y": middles, "orientation": "h"} if lies else {"x": middles, "y": heights}
    bars = go.Bar(**sides, width=np.diff(edges), marker=trace.marker.to_plotly_json(), opacity=trace.opacity)
    return _bar(panel, bars, default)


def _waterfall(panel: Panel, trace: go.Waterfall, default: str) -> Artist | None:
    is_total = np.array(trace.measure) == "total"
    ends = np.where(is_total, 0, trace.y).cumsum()
    steps = np.where(is_total, ends, trace.y)
    kinds = [
        trace.totals if total else trace.decreasing if step < 0 else trace.increasing
        for total, step in zip(is_total, steps)
    ]
    places = panel.places("x", trace.x)
    panel.axes.hlines(ends[:-1], places[:-1], places[1:], colour(trace.connector.line.color or INK), lw=1, zorder=0.9)
    marker = {"color": [kind.marker.color or default for kind in kinds]}
    texts = _texts(trace, len(steps), delta=steps)
    return _bar(panel, go.Bar(x=trace.x, y=steps, base=ends - steps, text=texts, marker=marker), default)


def _heatmap(panel: Panel, trace: go.Heatmap, default: str) -> None:
    z = np.array(trace.z, dtype=float)
    x = panel.places("x", given(trace.x, range(z.shape[1])))
    y = panel.places("y", given(trace.y, range(z.shape[0])))
    shades = _shades(panel, trace, z, trace.zmin, trace.zmax)
    panel.axes.pcolormesh(x, y, shades, shading="nearest", edgecolors="white", linewidth=trace.xgap or 0)
    if trace.texttemplate:
        texts = np.array(given(trace.text, z), dtype=object)
        for (row, column), value in np.ndenumerate(z):
            text = filled_in(trace.texttemplate, z=value, text=texts[row, column])
            ink = trace.textfont.color or ("white" if shades[row, column, :3].mean() < 0.45 else INK)
            font = {"size": trace.textfont.size or 12, "color": colour(ink)}
            _label(panel, text, (x[column], y[row]), "middle center", 0, **font)


_KINDS: dict[str, Callable[[Panel, Any, str], Artist | None]] = {
    "scatter": _scatter,
    "bar": _bar,
    "histogram": _histogram,
    "waterfall": _waterfall,
    "heatmap": _heatmap,
}


def drawer_of(trace: Any) -> Callable[[Panel, Any, str], Artist | None]:
    """Return the function that draws a trace on a panel, given a default colour. It returns the legend's sample."""
    drawer: Callable[[Panel, Any, str], Artist | None] = known(_KINDS, trace.type, "trace")
    return drawer
