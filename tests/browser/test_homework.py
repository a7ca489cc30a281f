"""From the lecturer's link to the hand-in, and the Data page's fields, in a real browser."""

from pathlib import Path

from playwright.sync_api import expect
from test_dashboard import choose, press, settle, upload

from core.workspace.homework.marks import rows_of


def type_in(page, label, text):
    settle(page)
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_a_copied_link_leads_a_student_to_a_hand_in_that_reproduces(server, new_page):
    lecturer = new_page()
    lecturer.goto(f"{server}/compare")
    type_in(lecturer, "Rounds", "20")
    lecturer.get_by_text("Set as homework").click()
    link = lecturer.locator("code", has_text="rounds=20").inner_text()

    page = new_page()
    page.goto(link.replace("rounds=20", "rounds=1"))
    expect(page.get_by_test_id("stAlert")).to_contain_text("from 2 to 10,000")
    page.goto(link)
    type_in(page, "Your student number", "2026 1234")
    press(page, "Run comparison")
    expect(page.get_by_text("Report this")).to_be_visible()

    slider = page.locator(".st-key-shuffling")
    slider.get_by_role("slider").press("ArrowLeft")
    expect(slider).to_contain_text("200 rows")
    type_in(page, "Folds", "5")
    expect(page.get_by_text("Comparison 2").first).to_be_visible()
    settle(page)
    expect(slider.get_by_role("slider")).to_have_attribute("aria-valuetext", "200 rows")

    page.reload()
    expect(page.get_by_label("Folds", exact=True)).to_have_value("5")
    with page.expect_download() as started:
        page.get_by_role("link", name="Save workspace to hand in").click()
    assert started.value.suggested_filename == "20261234-workspace.zip"
    *_, (row,) = rows_of(Path(started.value.path()))
    assert (row["student"], row["seed"], row["reproduces"], row["rows"]) == ("20261234", 20261234, "yes", 392)
    assert "folds: 5" in row["settings"] and "rounds: 20" in row["settings"]


def test_the_data_pages_fields_show_what_is_in_force(server, page):
    rows = (
        f"{row % 28 + 1:02}/02/2024;S{row // 4}_{row % 4};W-{row % 10};{-200 if row % 9 == 0 else row},0;{row % 2}\n"
        for row in range(20, 80)
    )
    page.goto(server)
    expect(page.get_by_text("Sample data:")).to_be_visible()
    upload(page, "air.csv", ("day;visit;ward;gas;y\n" + "".join(rows)).encode())
    page.get_by_role("button", name="Read -200 as missing").click()
    settle(page)
    page.get_by_text("Change how the file is read").click()
    expect(page.get_by_label("Also read as missing")).to_have_value("-200")
    type_in(page, "Also read as missing", "-200,0")
    expect(page.get_by_text("-200,0 as missing")).to_be_visible()
    choose(page, "Dates", "Month first")
    expect(page.get_by_text("is no date with the month first")).to_be_visible()

    page.get_by_text("Groups, time order and weights").click()
    choose(page, "Group column", "visit")
    page.get_by_text("Ignore a closing number").click()
    expect(page.get_by_text("in 15 groups")).to_be_visible()
    choose(page, "Group column", "ward")
    expect(page.get_by_text("in 10 groups")).to_be_visible()
