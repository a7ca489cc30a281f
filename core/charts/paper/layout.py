"""Draw a Plotly figure's panels, axes, shapes, annotations, legend and title with Matplotlib."""

from collections import defaultdict
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, Patch, Rectangle
from matplotlib.ticker import LogLocator, MaxNLocator, MultipleLocator, NullLocator
from matplotlib.transforms import Affine2D, Transform, blended_transform_factory

from ..style import INK, PALETTE, PAPER_WIDTH
from .text import colour, number, plain, weight
from .traces import Panel, drawer_of, given, known, stroke

STYLE = {
    "text.parse_math": False,  # a dollar sign is only that
    "font.size": 12,
    "text.color": INK,
    "axes.labelsize": 13,
    "axes.labelpad": 8,
    "axes.edgecolor": "#8C8C8C",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.ymargin": 0.08,
    "grid.color": "#E3E6EA",
    "legend.frameon": False,
    "lines.solid_capstyle": "butt",
}
_PADDING = 8

Panels = dict[tuple[str, str], Panel]  # by the names of their axes, such as ("x", "y2")


def _axis(layout: go.Layout, name: str) -> Any:
    """Return the axis that traces call "x" or "y2"."""
    key = f"{name[0]}axis{name[1:]}"
    return layout[key] if key in layout else go.Layout()[f"{name[0]}axis"]


def _domain(axis: Any) -> tuple[float, float]:
    return axis.domain or (0, 1)


def _cells(domains: list[tuple[float, float]]) -> tuple[list[float], dict[tuple[float, float], slice]]:
    """Return the sizes of a grid's cells along one side, and the cells that each domain spans."""
    starts = sorted({start for start, _ in domains})
    sizes = [min(end for begin, end in domains if begin == start) - start for start in starts]
    return sizes, {
        (start, end): slice(starts.index(start), sum(each < end for each in starts)) for start, end in domains
    }


def _panels(sheet: Figure, figure: go.Figure) -> Panels:
    layout = figure.layout
    pairs = list(dict.fromkeys((trace.xaxis or "x", trace.yaxis or "y") for trace in figure.data)) or [("x", "y")]
    overlays = [(x, y) for x, y in pairs if _axis(layout, y).overlaying]
    pairs = list(dict.fromkeys((x, _axis(layout, y).overlaying or y) for x, y in pairs))
    across = [_domain(_axis(layout, x)) for x, _ in pairs]
    down = [(1 - top, 1 - bottom) for bottom, top in (_domain(_axis(layout, y)) for _, y in pairs)]
    (widths, columns), (heights, rows) = _cells(across), _cells(down)
    grid = sheet.add_gridspec(len(heights), len(widths), width_ratios=widths, height_ratios=heights)
    categories: dict[str, list[str]] = defaultdict(list)
    shared: dict[str, Any] = {}
    panels: Panels = {}
    for (x, y), column, row in zip(pairs, across, down):
        xaxis, yaxis = _axis(layout, x), _axis(layout, y)
        x_root, y_root = xaxis.matches or x, yaxis.matches or y
        axes = sheet.add_subplot(grid[rows[row], columns[column]], sharex=shared.get(x_root), sharey=shared.get(y_root))
        shared = {x_root: axes, y_root: axes} | shared
        panels[x, y] = Panel(axes, xaxis, yaxis, categories[x_root], categories[y_root])
    for x, y in overlays:
        under = panels[x, _axis(layout, y).overlaying]
        panels[x, y] = Panel(under.axes.twinx(), under.xaxis, _axis(layout, y), under.x_categories, categories[y])
    return panels


def _ticks(ruler: Any, axis: Any, categories: list[str]) -> None:
    ruler.set_minor_locator(NullLocator())
    ruler.set_major_formatter(lambda value, _: number(round(value, 12), axis.tickformat or ",.8~g"))
    if categories or axis.ticktext is not None:
        names = list(categories or axis.ticktext)
        ruler.set_ticks(range(len(names)) if categories else axis.tickvals, [plain(name) for name in names])
        ruler.set_tick_params(length=0, pad=6)
        for label, name in zip(ruler.get_majorticklabels(), names):
            label.set_weight(weight(name))
    elif axis.tickvals is not None:
        ruler.set_ticks(axis.tickvals)
    elif axis.type == "log":
        decades = np.ptp(np.log10(ruler.get_view_interval()))
        ruler.set_major_locator(LogLocator(subs=(1,) if decades > 2.5 else (1, 2, 5)))
    elif axis.dtick:
        ruler.set_major_locator(MultipleLocator(axis.dtick))
    else:
        ruler.set_major_locator(MaxNLocator(axis.nticks or "auto", steps=[1, 2, 5, 10]))


def _scale(panel: Panel, letter: str, is_labelled: bool) -> None:
    """Set the range, the ticks and the title of a panel's axis "x" or "y"."""
    axes = panel.axes
    if letter == "x":
        axis, ruler, categories, set_range = panel.xaxis, axes.xaxis, panel.x_categories, axes.set_xlim
    else:
        axis, ruler, categories, set_range = panel.yaxis, axes.yaxis, panel.y_categories, axes.set_ylim
    if axis.type == "log":
        axes.set(**{f"{letter}scale": "log"})
    axes.autoscale_view()
    _ticks(ruler, axis, categories)
    if axis.range is not None:
        set_range(*(10.0 ** np.array(axis.range) if axis.type == "log" else axis.range))
        if axis.type == "log":
            _ticks(ruler, axis, categories)
    elif axis.rangemode == "tozero":
        set_range(min(0, *ruler.get_view_interval()), max(0, *ruler.get_view_interval()))
    if axis.autorange == "reversed":
        ruler.set_inverted(True)
    ruler.grid(axis.showgrid is not False and axis.visible is not False and not axis.overlaying)
    ruler.set_tick_params(labelsize=axis.tickfont.size or 12)
    if axis.tickangle:
        for label in ruler.get_majorticklabels():
            label.set(rotation=-axis.tickangle, ha="right" if axis.tickangle < 0 else "left", rotation_mode="anchor")
    if axis.showticklabels is False or not is_labelled:
        ruler.set_tick_params(length=0, label1On=False, label2On=False)
    if is_labelled:
        ruler.set_label_text(plain(axis.title.text or ""))
    if axis.visible is False:
        ruler.set_visible(False)
        axes.spines["bottom" if letter == "x" else "left"].set_visible(False)


def _panels_under(panels: Panels, mark: Any) -> list[Panel]:
    """Return the panels that a shape or an annotation refers to."""
    xref, yref = (mark.xref or "x").split()[0], (mark.yref or "y").split()[0]
    return [
        panel
        for (x, y), panel in panels.items()
        if xref in (x, "paper") and (yref == y or (yref == "paper" and not panel.yaxis.overlaying))
    ]


def _transform(panel: Panel, mark: Any) -> Transform:
    """Return the coordinates of a shape or an annotation: the data's, a panel's own or the whole paper's."""
    (left, right), (bottom, top) = _domain(panel.xaxis), _domain(panel.yaxis)
    paper = Affine2D().translate(-left, -bottom).scale(1 / (right - left), 1 / (top - bottom)) + panel.axes.transAxes

    def along(reference: str) -> Transform:
        if reference == "paper":
            return paper
        return panel.axes.transAxes if reference.endswith("domain") else panel.axes.transData

    return blended_transform_factory(along(mark.xref or "x"), along(mark.yref or "y"))


def _is_data(reference: str | None) -> bool:
    return reference is None or not reference.endswith(("paper", "domain"))


def _places(panel: Panel, letter: str, values: list[Any]) -> list[float]:
    return [panel.places(letter, [value])[0] if isinstance(value, str) else value for value in values]


def _shape(panel: Panel, shape: go.layout.Shape) -> Artist:
    """Draw a shape, and return its sample for the legend."""
    x, y = _places(panel, "x", [shape.x0, shape.x1]), _places(panel, "y", [shape.y0, shape.y1])
    look = stroke(shape.line, INK) | {"alpha": shape.opacity}
    place = {"transform": _transform(panel, shape), "zorder": 0.8 if shape.layer == "below" else 2.5}
    # As in Plotly, the axes reach as far as a shape that is placed by them.
    panel.axes.update_datalim(list(zip(x, y)), updatex=_is_data(shape.xref), updatey=_is_data(shape.yref))
    if shape.type == "line":
        panel.axes.add_artist(Line2D(x, y, **look, **place))
        return Line2D([], [], **look)
    look |= {"edgecolor": look.pop("color"), "facecolor": colour(shape.fillcolor or "none")}
    kinds = {"rect": (Rectangle, (x[0], y[0])), "circle": (Ellipse, (np.mean(x), np.mean(y)))}
    patch, anchor = known(kinds, shape.type, "shape")
    panel.axes.add_artist(patch(anchor, x[1] - x[0], y[1] - y[0], **look, **place))
    return Patch(**look)


def _annotation(panels: list[Panel], note: go.layout.Annotation) -> None:
    def distance(panel: Panel) -> float:
        sides = ((note.xref, note.x, panel.xaxis), (note.yref, note.y, panel.yaxis))
        return float(sum(abs(np.clip(at, *_domain(axis)) - at) for ref, at, axis in sides if ref == "paper"))

    panel = min(panels, key=distance)
    point = []
    for letter, axis, reference, at in (("x", panel.xaxis, note.xref, note.x), ("y", panel.yaxis, note.yref, note.y)):
        is_exponent = axis.type == "log" and _is_data(reference)
        point += _places(panel, letter, [10**at if is_exponent else at])
    has_arrow = note.showarrow is not False
    tail = (given(note.ax, -10), -given(note.ay, -30)) if has_arrow else (0, 0)
    box = {"facecolor": colour(note.bgcolor or "none"), "edgecolor": colour(note.bordercolor or "none")}
    panel.axes.annotate(
        plain(note.text or ""),
        (point[0], point[1]),
        xytext=(tail[0] + (note.xshift or 0), tail[1] + (note.yshift or 0)),
        xycoords=_transform(panel, note),
        textcoords="offset points",
        arrowprops={"arrowstyle": "->", "color": colour(note.arrowcolor or INK)} if has_arrow else None,
        bbox=box | {"pad": given(note.borderpad, 1) + 1},
        ha=note.xanchor if note.xanchor in ("left", "right") else "center",
        va=note.yanchor if note.yanchor in ("top", "bottom") else "center",
        multialignment=note.align or "center",
        rotation=-(note.textangle or 0),
        size=note.font.size or 12,
        color=colour(note.font.color or INK),
        weight=weight(note.text),
        annotation_clip=False,
    )


def _title(sheet: Figure, title: go.layout.Title) -> float:
    """Write the title and the subtitle at the top, and return the share of the sheet that is left below them."""
    top = 1.0
    for markup, size in ((title.text, title.font.size or 16), (title.subtitle.text, title.subtitle.font.size or 12)):
        if markup:
            top -= _PADDING / 72 / sheet.get_figheight()
            line = sheet.text(0.012, top, plain(markup), va="top", size=size, weight=weight(markup), wrap=True)
            top -= line.get_window_extent().height / sheet.bbox.height
    return top


def _legend(sheet: Figure, entries: list[tuple[Artist, str]], top: float) -> float:
    """Draw the legend below `top` in as many columns as fit, and return the share of the sheet that is left."""
    samples, names = [sample for sample, _ in entries], [plain(name) for _, name in entries]
    for columns in range(min(len(entries), 6), 0, -1):
        legend = sheet.legend(
            samples, names, ncols=columns, loc="upper left", bbox_to_anchor=(0, top), handlelength=2.6
        )
        extent = legend.get_window_extent()
        if extent.x1 <= sheet.bbox.width or columns == 1:
            break
        legend.remove()
    return float(extent.y0 / sheet.bbox.height)


def draw(figure: go.Figure) -> Figure:
    """Return a figure as Matplotlib's. Call this under `STYLE`."""
    layout = figure.layout
    drawers = [drawer_of(trace) for trace in figure.data]
    bars = [(trace.xaxis, trace.yaxis) for trace in figure.data if trace.type in ("bar", "histogram")]
    if layout.barmode != "overlay" and len(set(bars)) < len(bars):
        raise NotImplementedError('Several bar traces on one panel can be drawn on paper only with barmode="overlay".')
    sheet = Figure(
        figsize=((layout.width or PAPER_WIDTH) / 72, (layout.height or 450) / 72), dpi=72, layout="constrained"
    )
    FigureCanvasAgg(sheet)
    panels = _panels(sheet, figure)
    entries = []
    for trace, drawer, default in zip(figure.data, drawers, cycle(PALETTE)):
        if trace.visible in (None, True):
            sample = drawer(panels[trace.xaxis or "x", trace.yaxis or "y"], trace, default)
            entries += [(sample, trace.name)] if sample and trace.name and trace.showlegend is not False else []
    for shape in layout.shapes:
        samples = [_shape(panel, shape) for panel in _panels_under(panels, shape)]
        entries += [(samples[0], shape.name)] if shape.showlegend else []
    for note in layout.annotations:
        _annotation(_panels_under(panels, note), note)
    for (x, y), panel in panels.items():
        # An axis that several panels share is labelled on the one that it is anchored to.
        if not panel.yaxis.overlaying:
            _scale(panel, "x", (x, panel.xaxis.anchor) not in panels or panel.xaxis.anchor == y)
        _scale(panel, "y", (panel.yaxis.anchor, y) not in panels or panel.yaxis.anchor == x)
    top = _title(sheet, layout.title)
    if entries and given(layout.showlegend, len(entries) > 1):
        top = _legend(sheet, entries, top)
    sheet.set_layout_engine(ConstrainedLayoutEngine(rect=(0, 0, 1, top), w_pad=_PADDING / 72, h_pad=_PADDING / 72))
    return sheet
