"""What is handed out opens in Firefox too: a lesson and a report, both from disk."""

from selenium.webdriver.support.wait import WebDriverWait

from core.reporting.documents.formats import as_web_page
from core.reporting.documents.report import Contents, report_of
from core.site.export import write_site
from core.site.files import Site
from tests.support.awkward_workspace import full_workspace, results_of

PATIENCE_SECONDS = 60
EVERY_CHART_IS_DRAWN = """
const isDrawn = chart => chart.naturalWidth || chart.querySelector(".trace")
const charts = [...document.querySelectorAll("img, .js-plotly-plot")]
return document.readyState === "complete" && charts.length > 0 && charts.every(isDrawn)
"""
TOO_WIDE = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"


def test_a_lesson_and_the_report_draw_their_charts_within_the_window(firefox, tmp_path):
    names = ("lesson-intervals.html", "player.js", "player.css", "plotly.js", "scenes/intervals-4.js")
    write_site(Site().files(names), tmp_path)
    results = results_of(full_workspace())
    report = report_of(results, results.subjects["Compare"], Contents())
    (tmp_path / "report.html").write_bytes(as_web_page(report))
    errors = []
    firefox.script.add_javascript_error_handler(lambda error: errors.append(error.text))
    firefox.set_window_size(1024, 768)

    for name in ("report.html", "lesson-intervals.html?scene=Calculator&right=201&total=250"):
        firefox.get(f"{tmp_path.as_uri()}/{name}")
        WebDriverWait(firefox, PATIENCE_SECONDS).until(lambda _: errors or firefox.execute_script(EVERY_CHART_IS_DRAWN))
        assert not errors
        assert firefox.execute_script(TOO_WIDE) == 0
    assert "75.48% to 85.32%" in firefox.find_element("css selector", ".lesson-words").text
