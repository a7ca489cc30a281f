"""Draw the forest plot of the sites: a line for each, and a panel for each metric."""

from textwrap import wrap
from typing import Any

import plotly.graph_objects as go

from ..experiments.site_by_site import cell
from ..inference.sites import Site, Sites
from ..notices import counted
from ..predictions.metrics import Metric
from .heading import titled
from .style import BLUE, GREY, figure, literal, metric_axis, rule, whiskers

_LETTERS = 14  # in a line of a panel's title, which must fit four times across a sheet of paper
_GAP = 0.04  # between two panels, as a share of the width


def _name(site: Site) -> str:
    events = "" if site.events is None else f", {counted(site.events, 'event')}"
    return f"{literal(site.name, 24)} ({counted(site.rows, 'row')}{events})"


def _dots(sites: Sites, metric: Metric) -> dict[str, Any]:
    """Draw the sites that have a score. A dot is hollow if its interval is only a rough guide."""
    scored = sites.scored(metric)
    scores = [estimate.score for _, estimate in scored]
    lows = [each.interval.low if each.interval else each.score for _, each in scored]
    highs = [each.interval.high if each.interval else each.score for _, each in scored]
    symbols = ["circle-open" if site.line(metric).caveat else "circle" for site, _ in scored]
    return {
        "x": scores,
        "y": [sites.each.index(site) for site, _ in scored],
        "mode": "markers",
        "marker": {"color": BLUE, "size": 10, "symbol": symbols, "line": {"width": 2, "color": BLUE}},
        "error_x": whiskers(scores, lows, highs, BLUE, thickness=2),
        "hovertext": [f"{literal(site.name)}: {cell(site.line(metric))}" for site, _ in scored],
        "hoverinfo": "text",
    }


def forest_plot(sites: Sites) -> go.Figure:
    """Draw each site's scores with the intervals of its own rows. A dashed line marks perfect calibration."""
    traces, shapes, gaps, axes = [], [], [], {}
    width = (1 + _GAP) / len(sites.metrics)
    for place, metric in enumerate(sites.metrics):
        x = f"x{place + 1}" if place else "x"
        traces.append(_dots(sites, metric) | {"xaxis": x})
        domain = [place * width, min((place + 1) * width - _GAP, 1)]
        label = {"text": "<br>".join(map(literal, wrap(metric.label, _LETTERS)))}
        ruler = metric_axis(metric, title=label, domain=domain, anchor="y", nticks=4, showgrid=True, automargin=True)
        axes[f"xaxis{x[1:]}"] = ruler
        if metric.ideal is not None:
            shapes.append(rule(metric.ideal, upright=True) | {"xref": x})
        note = {"text": "no score", "xref": f"{x} domain", "x": 0.5, "showarrow": False, "font": {"color": GREY}}
        gaps += [note | {"y": row} for row, site in enumerate(sites.each) if not site.line(metric).estimate.defined]
    count = len(sites.each)
    rows = {"tickvals": list(range(count)), "ticktext": [*map(_name, sites.each)], "range": [count - 0.4, -0.6]}
    chart = figure(
        traces,
        {},
        rows | {"zeroline": False, "fixedrange": True, "anchor": "x"},
        height=90 + max(22 * count, 150),
        margin={"l": 64, "r": 10, "t": 10, "b": 66},
        showlegend=False,
        shapes=shapes,
        annotations=gaps,
        **axes,
    )
    problem = sites.scorer.problem
    remarks = [f"sites: {problem.spec.group}"]
    if problem.positive is not None:
        remarks.append(f"events: {problem.spec.positive}")
    if sites.is_tuned:
        remarks.append("tuned on these sites, so optimistic")
    title = "Each site, scored by a fit on the others"
    return titled(
        chart, title, sites.dataset, sites.model, sites.scorer.view.level, remark=" · ".join(remarks), y="Site"
    )
