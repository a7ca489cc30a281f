"""The Calculator, whose intervals the player works out by itself."""

import json
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from scipy import stats

from core.inference import intervals
from core.site import files
from core.site.export import write_site

ALL_OF = """cases => JSON.stringify(JSON.parse(cases).map(([right, total, level, z]) => [
    [normalInterval(right, total, z), wilsonInterval(right, total, z), clopperPearsonInterval(right, total, level)],
    normalConditions(right, total),
]))"""


def test_the_players_intervals_are_the_cores(page):
    cases = [
        (right, total, level, intervals.z_value(level))
        for total in (1, 2, 7, 40, 41, 134, 250, 9_999, 1_000_000)
        for right in {0, 1, 5, 6, total // 3, total // 2, total * 4 // 5, total - 6, total - 5, total - 1, total}
        for level in intervals.LEVELS
        if 0 <= right <= total
    ]
    page.add_script_tag(path=Path(files.__file__).with_name("player") / "intervals.js")
    found = json.loads(page.evaluate(ALL_OF, json.dumps(cases)))
    for (right, total, level, z), (ends, conditions) in zip(cases, found, strict=True):
        share = right / total
        exact = stats.binomtest(right, total).proportion_ci(level)
        expected = [intervals.normal(share, total, level), intervals.wilson(share, total, z), exact]
        np.testing.assert_allclose(ends, [[each.low, each.high] for each in expected], rtol=0, atol=1e-9)
        assert list(map(tuple, conditions)) == intervals.normal_conditions(share, total)


def test_from_disk_it_takes_any_result_and_explains_what_is_none(new_page, tmp_path):
    names = ("lesson-intervals.html", "player.js", "player.css", "plotly.js", "scenes/intervals-4.js")
    write_site(files.Site().files(names), tmp_path)
    page = new_page(offline=True)
    words = page.locator(".lesson-words")

    def enter(label, text):
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")

    page.goto(f"{tmp_path.as_uri()}/lesson-intervals.html?scene=Calculator")
    expect(words).to_contain_text("109 of 134 is 81.34%, and the normal approximation gives 74.75% to 87.94%")
    enter("Right answers", "201")
    expect(words).to_contain_text("201 right answers cannot come from 134 test rows")
    for text in ("", "0", "250.5", "1000001"):
        enter("Test rows", text)
        expect(words).to_have_text("Test rows must be a whole number from 1 to 1,000,000.")
        expect(page.locator(".js-plotly-plot, math")).to_have_count(0)
    enter("Test rows", "250")
    page.reload()
    exact, wilson = (stats.binomtest(201, 250).proportion_ci(method=method) for method in ("exact", "wilson"))
    expected = [f"{each.low:.2%} to {each.high:.2%}" for each in (exact, wilson, intervals.normal(0.804, 250, 0.95))]
    expect(page.locator(".textpoint")).to_have_text(expected)
    expect(page.locator(".lesson-formula")).to_contain_text(f"=0.8040±1.9600.8040×0.1960/250={expected[-1]}")

    enter("Right answers", "19")
    enter("Test rows", "20")
    page.get_by_role("radio", name="99%").check()
    expect(words).to_contain_text("82.45% to 100.00%")
    expect(words).to_contain_text("Two fail, so report Wilson's interval.")
