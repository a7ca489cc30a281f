"""The main job, in a real browser."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from core import evaluate, read_table
from core.data.samples import sample_csv
from core.experiments.headlines import headline
from tests.support.faulty import refunded


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def settle(page):
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def choose(page, label, option):
    settle(page)
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def press(page, name, role="button"):
    settle(page)
    page.get_by_role(role, name=name).first.click()


def go_to(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click()
    expect(page).to_have_title(f"{title} · Foldwise")


def chart(page, key):
    return page.locator(f"[class*='st-key-chart-{key}'] .js-plotly-plot").first


def test_upload_search_compare_and_refresh(server, page):
    page.goto(server)
    expect(page.get_by_text("Sample data: the complete records")).to_be_visible()
    upload(page, "birds.csv", sample_csv("penguins"))
    expect(page.get_by_text("birds.csv: 344 rows")).to_be_visible()
    choose(page, "Target", "sex")
    expect(page.get_by_text("333 rows").first).to_be_visible()

    go_to(page, "Search")
    choose(page, "Strategy", "Coarse to fine")
    press(page, "Run search")
    expect(page.get_by_text("Report this")).to_be_visible()
    trials = chart(page, "trials")
    expect(trials.locator(".scatterlayer .point")).to_have_count(41)  # and the ring around the winner
    expect(trials).to_contain_text("Round 3 box")
    press(page, "Use the winner in Compare")
    expect(page.locator(".st-key-headline")).to_contain_text("allows for the tuning")

    choose(page, "Model", "Logistic regression")
    expect(page.get_by_text("Stale:")).to_be_visible()
    press(page, "Run comparison")
    expected = evaluate(read_table(sample_csv("penguins")), "sex", methods=["recommended"])
    sentence = headline(expected.recommended, expected.scorer, 0.95)
    expect(page.get_by_text(sentence)).to_be_visible()
    page.get_by_text("All methods, and why").click()
    expect(chart(page, "intervals").locator(".scatterlayer .point")).to_have_count(13)
    page.get_by_text("Scores split by split").click()
    expect(chart(page, "folds").locator(".scatterlayer .point")).to_have_count(10)
    expect(chart(page, "distribution")).to_contain_text("95% t interval")

    page.reload()
    expect(page.get_by_text(sentence)).to_be_visible()
    page.get_by_text("99%", exact=True).first.click()
    expect(page.locator(".st-key-headline")).to_contain_text("99% interval")
    expect(page.get_by_text("Stale:")).to_have_count(0)


def test_a_deep_link_and_a_job_that_outlives_a_refresh_until_cancelled(server, page, new_page):
    page.goto(f"{server}/search")
    expect(page.get_by_role("heading", name="Search hyperparameters")).to_be_visible()
    expect(page.get_by_test_id("stSidebarNav")).to_have_count(0)
    choose(page, "Model", "Neural network")
    page.get_by_role("spinbutton", name="Trials").fill("2000")
    page.keyboard.press("Enter")
    expect(page.get_by_text("10,005 fits")).to_be_visible()
    press(page, "Run search")
    expect(chart(page, "live-trials").locator(".scatterlayer .point").nth(1)).to_be_attached()

    other = new_page()
    other.goto(f"{server}/search")
    expect(other.get_by_role("button", name="Run search")).to_be_enabled()

    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text(re.compile(r"stopped after \d+ of 2,000 trials"))).to_be_visible()
    expect(page.get_by_text("Report this")).to_be_visible()


def test_a_dragged_box_narrows_the_next_search(server, page):
    page.goto(f"{server}/search")
    choose(page, "Model", "Support vector machine")
    press(page, "Run search")
    expect(page.get_by_text("Drag a box")).to_be_visible()
    settle(page)
    area = chart(page, "trials").locator(".nsewdrag").bounding_box()
    page.mouse.move(area["x"] + 0.4 * area["width"], area["y"] + 0.2 * area["height"])
    page.mouse.down()
    page.mouse.move(area["x"] + 0.8 * area["width"], area["y"] + 0.8 * area["height"], steps=8)
    page.mouse.up()
    press(page, "Search inside the box")
    expect(page.get_by_text("the ranges follow an earlier search")).to_be_visible()
    page.get_by_text("Hyperparameters, ranges and scales").click()
    low, high = (float(page.get_by_role("textbox", name=end).first.input_value()) for end in ("From", "To"))
    assert 0.5 < low < 1.5  # the axis runs from 0.01 to 1,000 on a log scale
    assert 90 < high < 200
    settle(page)
    expect(page.get_by_text("Stale:")).to_have_count(0)  # the fields' old text did not come back as a change
    press(page, "Undo")
    expect(page.get_by_role("textbox", name="From").first).to_have_value("0.01")
    expect(page.get_by_role("textbox", name="To").first).to_have_value("1000")


def test_a_click_that_leaves_a_field_counts(server, page):
    page.goto(f"{server}/compare")
    folds = page.get_by_role("spinbutton", name="Folds")
    run = page.get_by_role("button", name="Run comparison")
    folds.fill("5000")
    run.click()
    expect(page.locator(".st-key-refusal")).to_be_in_viewport()
    settle(page)
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(1)
    folds.fill("5")
    run.click()
    expect(page.locator(".splits").nth(1).locator(".stripe")).to_have_count(5)
    expect(page.get_by_text("Comparison 1")).to_be_visible()
    folds.fill("7")
    press(page, "Undo")
    expect(folds).to_have_value("5")
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_the_lecture_on_compare(server, page):
    page.goto(f"{server}/compare")
    press(page, "Run comparison")
    shuffle = page.get_by_role("button", name="Shuffle again")
    expect(shuffle).to_be_in_viewport(ratio=1)
    headline = page.locator(".st-key-headline").inner_text()
    stage = chart(page, "side-by-side")
    folds = page.locator(".splits").nth(1)
    expected = evaluate(read_table(sample_csv("pima")), "diabetes", methods="kfold").estimates[0].scores

    expect(stage).to_contain_text("K-fold")
    settle(page)
    folds.locator(".stripe").nth(3).hover()
    expect(folds).to_contain_text(f"Fold 4 of 10: {expected[3]:.1%}")
    assert stage.locator(".point.lit").evaluate("dot => [...dot.parentNode.children].indexOf(dot)") == 3
    folds.get_by_role("button", name="Next fold").click()
    expect(folds).to_contain_text(f"Fold 1 of 10: {expected[0]:.1%}")

    press(page, "× 20")
    expect(page.get_by_text("Over 21 shuffles, holdout moved")).to_be_visible()
    settle(page)
    page.get_by_text("Present", exact=True).click()
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    settle(page)
    page.keyboard.press("PageDown")
    expect(page.get_by_text("Over 22 shuffles")).to_be_in_viewport(ratio=1)
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.get_by_text("use only 200 of 392 rows")).to_be_visible()
    assert page.locator(".st-key-headline").inner_text() == headline

    page.get_by_text("Present", exact=True).click()
    page.set_viewport_size({"width": 1024, "height": 720})
    go_to(page, "Report")
    go_to(page, "Predictions")
    press(page, "Try it on simulated patients")
    expect(chart(page, "predictions").locator(".ytick text")).to_have_text(["new risk", "old risk"])
    expect(page.get_by_text("Calibration slope").first).to_be_attached()

    press(page, "Threshold", "tab")
    counts = chart(page, "threshold-confusion")
    usual = counts.text_content()
    page.get_by_role("slider").press("Home")
    expect(page.get_by_text("It was set by hand.")).to_be_visible()
    expect(page.get_by_text("Corrected", exact=True)).to_be_visible()
    expect(counts).not_to_have_text(usual)
    press(page, re.compile("^Reset$"))
    expect(counts).to_have_text(usual)


def test_awkward_text_stays_text(server, page):
    labels, rng = [">50K", "<script>", "$x$", 'a"b', "名前"], np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.normal(size=100), "**<i>$g$": rng.choice(labels, 100), "![y](http://y/y.png)": labels * 20}
    )
    page.goto(server)
    upload(page, "odd.csv", frame.to_csv(index=False).encode())
    expect(page.get_by_role("heading", name="![y](http://y/y.png)")).to_be_visible()
    expect(chart(page, "target").locator(".xtick text")).to_have_text(sorted(labels))
    expect(chart(page, "target").locator(".xtitle")).to_have_text("![y](http://y/y.png)")
    go_to(page, "Models")
    press(page, "Compare models")
    press(page, "Errors", "tab")
    expect(chart(page, "confusion").locator(".xtick text")).to_have_text(sorted(labels))
    press(page, "By column", "tab")
    expect(page.get_by_text("intervals for each **<i>$g$")).to_be_visible()
    expect(chart(page, "slices").locator(".ytick text")).to_have_text(sorted(labels))


def test_the_one_button_gives_the_cautious_number_and_one_click_the_other(server, page):
    page.goto(server)
    expect(page.get_by_text("Sample data: the complete records")).to_be_visible()
    upload(page, "refunds.csv", refunded().to_csv(index=False).encode())
    expect(page.get_by_text("Will you know refund when you predict?")).to_be_visible()
    press(page, "Compare methods on this data")
    headline_box = page.locator(".st-key-headline h3")
    expect(headline_box).to_contain_text(re.compile(r"Accuracy without refund: [45]\d\.\d%"))
    press(page, "Yes, use that: about 100.0%")
    expect(headline_box).to_contain_text("Accuracy 100.0%")
    press(page, "Take back")
    expect(headline_box).to_contain_text("without refund")
    expect(page.get_by_role("button", name="Shuffle again")).to_be_in_viewport()


def test_undo_and_redo_bring_back_the_table_and_the_result(server, page):
    page.goto(server)
    upload(page, "flowers.csv", sample_csv("iris"))
    expect(page.get_by_text("flowers.csv: 150 rows")).to_be_visible()
    expect(page.get_by_role("button", name="Redo")).to_be_disabled()
    press(page, "Undo")
    expect(page.get_by_role("combobox", name="Or an earlier upload")).to_be_visible()
    press(page, "Redo")
    expect(page.get_by_text("flowers.csv: 150 rows")).to_be_visible()

    press(page, "Compare methods on this data")
    expect(page.get_by_text("Comparison 1 ·")).to_be_visible()
    settle(page)
    page.get_by_role("spinbutton", name="Folds").fill("4")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Show comparison")).to_have_value(re.compile(r"2: [\d.]+% · 4 folds"))
    for button, number, folds in (("Undo", 1, 10), ("Redo", 2, 4)):
        press(page, button)
        expect(page.get_by_text(f"Comparison {number} ·")).to_be_visible()
        expect(page.locator(".splits").nth(1).locator(".stripe")).to_have_count(folds)
        expect(page.get_by_text("Stale:")).to_have_count(0)

    choose(page, "Metric", "ROC AUC")
    expect(page.get_by_role("combobox", name="Show comparison")).to_have_value(re.compile(r"2: [01]\.\d{3} · 4 folds"))

    for width, height in ((1280, 720), (1024, 768)):
        page.set_viewport_size({"width": width, "height": height})
        settle(page)
        redo, run = (page.get_by_role("button", name=name).first.bounding_box() for name in ("Redo", "Run comparison"))
        assert run["y"] < redo["y"] + redo["height"] / 2 < run["y"] + run["height"]  # the bar is one line
