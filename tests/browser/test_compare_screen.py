"""Compare's first screen, in a real browser: it holds all that a lecture needs, and shows the working."""

from playwright.sync_api import expect

from core import evaluate, read_table
from core.data.samples import sample_csv
from tests.browser.test_dashboard import press, settle


def test_the_working_and_all_controls_are_on_the_first_screen(server, page):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(f"{server}/compare")
    folds = page.get_by_role("spinbutton", name="Folds")
    folds.fill("1")
    page.get_by_role("button", name="Run comparison").click()
    expect(page.locator(".st-key-refusal")).to_contain_text("Folds cannot be 1. Enter 2 or more.")
    expect(folds).to_have_value("10")
    expect(page.get_by_text("Report this")).to_have_count(0)  # it did not run with the old value

    press(page, "Run comparison")
    shuffle = page.get_by_role("button", name="Shuffle again")
    expect(shuffle).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("tested on out-of-bag rows")).to_be_in_viewport()

    page.set_viewport_size({"width": 1280, "height": 720})
    (holdout,) = evaluate(read_table(sample_csv("pima")), "diabetes", methods="holdout").estimates
    press(page, "Show the working")
    board = page.get_by_role("dialog")
    expect(board).to_contain_text(f"{round(holdout.score * 118)} of 118 right")
    expect(board).to_contain_text(f"{holdout.interval.low:.1%} to {holdout.interval.high:.1%}")
    lesson = board.get_by_role("link", name="Lesson: Confidence intervals")
    expect(lesson).to_be_in_viewport(ratio=1)
    assert lesson.evaluate("link => link.href") == f"{server}/lesson-intervals"
    page.keyboard.press("Escape")

    page.get_by_role("spinbutton", name="Rounds").fill("2000")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Comparison 2")).to_be_visible()
    expect(shuffle).to_be_visible()
    settle(page)
    press(page, "× 20")
    expect(page.get_by_role("progressbar")).to_be_in_viewport(ratio=1)
    cancel = page.get_by_role("button", name="Cancel")
    expect(cancel).to_be_in_viewport(ratio=1)
    cancel.click()
    expect(shuffle).to_be_in_viewport(ratio=1)
