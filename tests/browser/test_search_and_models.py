"""The Search and Models pages, in a real browser."""

import re

from playwright.sync_api import expect
from test_dashboard import chart, choose, go_to, press, settle

PAPERS = re.compile("BBC|Wilson|CV")


def type_into(page, field, text):
    settle(page)
    field.fill(text)
    page.keyboard.press("Enter")


def test_the_first_screens_and_a_box_over_an_overlay(server, page):
    page.goto(f"{server}/search")
    rows = page.get_by_text("Scored on 313 rows; 79 are kept as the test set.")
    press(page, "Run search")
    expect(page.get_by_text("Report this")).to_be_visible()
    expect(rows).to_be_in_viewport(ratio=1)
    press(page, "Open the test set")
    expect(page.get_by_text("Test set: Accuracy")).to_be_in_viewport(ratio=1)
    expect(page.locator(".st-key-headline")).to_be_in_viewport(ratio=1)  # so nothing was scrolled

    ranges = page.get_by_text("Hyperparameters, ranges and scales")
    ranges.click()
    type_into(page, page.get_by_role("textbox", name="To").first, "3")
    press(page, "Run search")
    expect(page.get_by_text("the ranges follow an earlier search")).to_be_visible()
    choose(page, "Overlay", "1: ")

    go_to(page, "Models")
    press(page, "Compare models")
    expect(rows).to_be_in_viewport(ratio=1)
    assert not PAPERS.search(page.get_by_test_id("stMain").inner_text().partition("Scorecard")[0])
    press(page, "Test set", "tab")
    press(page, "Open the test set again")
    expect(page.get_by_text("Accuracy on the 79 test rows")).to_be_in_viewport()

    go_to(page, "Search")
    expect(chart(page, "trials").locator(".legend")).to_contain_text("Search 1")
    settle(page)
    area = chart(page, "trials").locator(".nsewdrag").bounding_box()
    page.mouse.move(area["x"] + 0.5 * area["width"], area["y"] + 0.2 * area["height"])
    page.mouse.down()
    page.mouse.move(area["x"] + 0.8 * area["width"], area["y"] + 0.8 * area["height"], steps=4)
    page.mouse.up()
    expect(page.get_by_role("button", name="Search inside the box")).to_be_in_viewport(ratio=1)
    press(page, "Search inside the box")
    expect(page.get_by_text("Search 3 ·")).to_be_visible()
    ranges.click()
    low, high = (int(page.get_by_role("textbox", name=end).first.input_value()) for end in ("From", "To"))
    assert 9 <= low < high <= 17  # the overlay's depths run from 1 to 20, and the search's own stopped at 3
