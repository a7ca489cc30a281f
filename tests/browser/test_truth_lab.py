import re

from playwright.sync_api import expect


def test_a_study_runs_goes_stale_and_gives_way_to_a_preset(server, page):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(f"{server}/truth-lab")
    run, samples = page.get_by_role("button", name="Run study"), page.get_by_role("spinbutton", name="Samples")
    samples.fill("5")
    samples.press("Enter")
    expect(page.get_by_text("3,065 fits")).to_be_visible()
    run.click()
    expect(page.get_by_text("· 5 samples of 100 rows")).to_be_visible()
    expect(page.get_by_text("Fewer than 30 samples cannot show")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.get_by_text("Stale:")).to_be_hidden()
    expect(page.get_by_text("The most biased is")).to_be_in_viewport()
    heading = page.get_by_role("heading", name="Truth lab").bounding_box()
    for button in (run, page.get_by_role("button", name="Redo")):
        assert button.bounding_box()["y"] < heading["y"] + heading["height"]

    size = page.get_by_role("spinbutton", name="Rows in a sample")
    size.fill("40")
    size.press("Enter")
    expect(page.get_by_text("Stale:")).to_be_visible()
    run.click()
    expect(page.get_by_text("· 5 samples of 40 rows")).to_be_visible()
    expect(page.get_by_role("combobox", name="Show study")).to_have_value(re.compile(r"2: true Accuracy \d\d\.\d%"))
    page.get_by_role("tab", name="Side by side").click()
    expect(page.locator(".legendtext")).to_have_text(["Study 1 · sample size 100", "Study 2 · sample size 40"])

    page.get_by_text("My table").click()
    expect(page.get_by_text("Stale:")).to_be_visible()

    page.get_by_text("Hawkins 2003").click()
    expect(page.get_by_text("is a study of regression")).to_be_visible()
    page.get_by_text("Synthetic", exact=True).click()
    expect(page.get_by_text("7,575 fits")).to_be_visible()
    run.click()
    expect(page.get_by_text("· 75 samples of 100 rows")).to_be_visible()
    expect(page.get_by_text("Published by Hawkins et al., on other data").last).to_be_visible()
