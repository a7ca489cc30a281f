"""Figures drawn for paper, with no browser."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import plotly.graph_objects as go
import pytest
from matplotlib.text import Text
from PIL import Image
from plotly.subplots import make_subplots

from core.charts.heading import headed
from core.charts.paper import layout, text
from core.charts.still import png
from core.charts.style import axis, figure, literal, rule, whiskers
from tests.support.every_chart import every_chart

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # of a missing glyph, or a layout that collapsed


def drawn(chart):
    with matplotlib.rc_context(layout.STYLE | text.fonts_for(chart)):
        sheet = layout.draw(chart)
        sheet.draw_without_rendering()
    return sheet


def words_in(sheet):
    return {each.get_text() for each in sheet.findobj(Text) if each.get_visible()}


@pytest.mark.once
def test_every_chart_fits_its_sheet_under_its_heading():
    for name, chart in every_chart().items():
        if name != "search.parallel_coordinates":
            sheet = drawn(headed(chart))
            assert text.plain(literal(chart.layout.meta["title"], 68)) in words_in(sheet), name
            reach = sheet.get_tightbbox()
            assert sheet.bbox_inches.contains(*reach.min) and sheet.bbox_inches.contains(*reach.max), name


def test_a_picture_is_16_cm_wide_and_the_same_from_any_thread_under_any_settings():
    chart = every_chart()["search.trial_scatter"]
    alone = png(chart)
    picture = Image.open(io.BytesIO(alone))
    assert 2.54 * picture.width / picture.info["dpi"][0] == pytest.approx(16, abs=0.01)
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}), ThreadPoolExecutor(2) as threads:
        assert list(threads.map(png, [chart] * 2)) == [alone] * 2


def test_marks_stand_where_their_numbers_are():
    dots = {"x": [10, 100], "y": ["b", "a"], "error_x": whiskers([10, 100], [5, 80], [30, 400], "#000000")}
    chart = figure([dots], axis("x", type="log", range=[0, 3]), {"autorange": "reversed"}, shapes=[rule(20, True)])
    (axes,) = drawn(chart).axes
    bars, points = axes.collections
    assert points.get_offsets().tolist() == [[10, 0], [100, 1]]
    assert [segment[:, 0].tolist() for segment in bars.get_segments()] == [[5, 30], [80, 400]]
    assert axes.get_xscale() == "log" and axes.get_xlim() == (1, 1000) and axes.yaxis_inverted()
    assert [label.get_text() for label in axes.get_yticklabels()] == ["b", "a"]
    ends = axes.lines[-1].get_transform().transform(axes.lines[-1].get_xydata())
    assert ends[:, 0] == pytest.approx(axes.transData.transform((20, 0))[0])
    assert ends[:, 1] == pytest.approx(axes.bbox.intervaly)


def test_a_curve_stands_over_a_histogram_on_one_axis():
    chart = make_subplots(2, 1, shared_xaxes=True, row_heights=[3, 1], subplot_titles=["Curve", "Counts"])
    chart.add_scatter(x=[0, 2], y=[0, 1], row=1, col=1)
    chart.add_histogram(x=[0.1, 0.2, 0.7], xbins={"start": 0, "end": 1, "size": 0.5}, row=2, col=1)
    sheet = drawn(chart.update_xaxes(tickformat=".0%"))
    curve, counts = sheet.axes
    assert [(bar.get_x(), bar.get_height()) for bar in counts.patches] == [(0, 2), (0.5, 1)]
    assert curve.get_xlim() == counts.get_xlim() and curve.bbox.y0 > counts.bbox.y1
    assert curve.bbox.height == pytest.approx(3 * counts.bbox.height, rel=0.01)
    assert [[note.get_text() for note in axes.texts] for axes in sheet.axes] == [["Curve"], ["Counts"]]
    assert "100%" in words_in(sheet)


def test_users_text_stays_text():
    names = ["$\\nonsense$", "<b>bold</b>", "a &amp; b", "_hidden", "%{x}"]
    traces = [{"x": [literal(name)], "y": [1], "name": literal(name)} for name in names]
    sheet = drawn(figure(traces, axis(literal(names[0])), {}))
    assert [label.get_text() for label in sheet.legends[0].get_texts()] == names
    assert [label.get_text() for label in sheet.axes[0].get_xticklabels()] == names


def test_a_character_is_drawn_by_any_font_that_has_it_and_otherwise_as_its_code():
    # Of Matplotlib's own fonts only STIX has the first, and no font has the second.
    assert "ⓐ[U+40000]" in words_in(drawn(figure([], axis("ⓐ\U00040000"), {})))


@pytest.mark.parametrize(
    ("value", "d3_format", "written"),
    [
        (0.8, ".1~%", "80%"),
        (1, ".1~%", "100%"),
        (0.125, ".1~%", "12.5%"),
        (-1200, ",.6~g", "−1,200"),
        (123456, ",.4~r", "123,500"),
        (0.001, "~g", "0.001"),
        (20.0, ",", "20"),
        (-0.0, ".0%", "0%"),
    ],
)
def test_numbers_are_written_as_plotly_writes_them(value, d3_format, written):
    assert text.number(value, d3_format) == written


@pytest.mark.parametrize(
    "traces",
    [[go.Pie(values=[1])], [go.Scatter(y=[1], fill="tonexty")], [go.Bar(y=[1]), go.Bar(y=[2])]],
)
def test_what_cannot_be_drawn_is_refused_and_not_dropped(traces):
    with pytest.raises(NotImplementedError, match="on paper"):
        png(go.Figure(traces))


@pytest.mark.once
def test_matplotlib_is_not_imported_until_a_picture_is_drawn():
    code = "import sys, core.charts.still; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).returncode == 0
