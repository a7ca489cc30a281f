"""Every chart stands alone once it has left its page, in colour or in grey."""

import importlib
import inspect
import pkgutil

import numpy as np
import plotly.graph_objects as go
import pytest

from core import charts
from core.charts.heading import downloadable, headed, titled
from core.charts.paper.text import colour, plain
from tests.support.every_chart import every_chart

NO_CHARTS = ("heading", "style", "lessons")  # the lessons' charts have no toolbar
PARTS = {"evaluation.bar_chart", "scorecard.charts_of"}  # they only serve, or choose among, the others
WITH_INTERVALS = ("distribution", "lanes_chart", "side_by_side", "interval_bars", "slice_bars", "leaderboard")
WITH_INTERVALS += ("final_test_bars", "prediction_bars", "curve_charts", "coverage_chart", "ladder_chart")


def test_no_chart_is_left_out_of_these_tests():
    names = [module.name for module in pkgutil.iter_modules(charts.__path__) if module.name not in NO_CHARTS]
    drawing = {
        f"{name}.{function.__name__}"
        for name in names
        for _, function in inspect.getmembers(importlib.import_module(f"core.charts.{name}"), inspect.isfunction)
        if function.__module__ == f"core.charts.{name}" and not function.__name__.startswith("_")
        if "Figure" in str(function.__annotations__.get("return"))
    }
    assert drawing - PARTS == {name.split()[0] for name in every_chart()}


def test_a_heading_shows_on_paper_and_never_on_the_page():
    for name, chart in every_chart().items():
        layout = headed(chart).layout
        context = plain(layout.title.subtitle.text).replace("\n", " ")
        assert layout.title.text and not chart.layout.title.text, name
        assert any(table in context for table in ("<b>awkward.csv", "synthetic", "data, predicting amount")), name
        assert "<b>" not in layout.title.subtitle.text, name
        assert chart.data[0].type == "parcoords" or (layout.xaxis.title.text and layout.yaxis.title.text), name
        if name.split()[0].split(".")[1] in WITH_INTERVALS:
            assert "95% intervals" in context, name


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("trio.side_by_side", "Logistic regression"),
        ("evaluation.interval_bars", "Logistic regression"),
        ("search.best_so_far", "Nearest neighbours"),
        ("scorecard.importance_bars", "Decision tree"),
        ("scorecard.amount_charts Residuals", "Ridge regression"),
        ("truth.errors_chart", "Logistic regression"),
    ],
)
def test_a_heading_names_the_model_of_its_result(name, model):
    assert model in headed(every_chart()[name]).layout.title.subtitle.text.replace("<br>", " ")


def test_a_figure_with_no_title_or_no_table_cannot_be_offered():
    with pytest.raises(ValueError, match="no title and no table"):
        downloadable(go.Figure())
    with pytest.raises(ValueError, match="has no table"):
        headed(titled(go.Figure(), "A title"))


def without_colour(series):
    if isinstance(series, go.layout.Shape):
        return "across the plot", series.line.dash
    line = (series.line.dash or "solid", series.line.width) if "lines" in series.mode else None
    return line, (series.marker.symbol or "circle") if "markers" in series.mode else None


def test_the_series_of_a_legend_differ_without_their_colours():
    for name, chart in every_chart().items():
        named = [trace for trace in chart.data if trace.name and trace.showlegend is not False]
        named += [shape for shape in chart.layout.shapes if shape.showlegend]
        if chart.layout.showlegend is not False:
            assert len({without_colour(series) for series in named}) == len(named), name


def test_colour_scales_run_one_way_in_lightness():
    traces = [trace for chart in every_chart().values() for trace in chart.data]
    parts = [*traces, *(trace[part] for trace in traces for part in ("marker", "line") if part in trace)]
    scales = {part.colorscale for part in parts if "colorscale" in part and part.colorscale}
    assert len(scales) >= 2
    for scale in scales:
        steps = np.diff([np.dot(colour(css)[:3], (0.299, 0.587, 0.114)) for _, css in scale])
        assert (steps > 0).all() or (steps < 0).all()
