"""Two tabs of one browser share a workspace, and neither can break it for the other."""

from playwright.sync_api import expect

from core.data.samples import sample_csv
from core.workspace.file.opening import open_workspace
from tests.browser.test_dashboard import go_to, press, settle, upload
from tests.browser.test_report import saved_by

WITH_IDS = b"id,x,y\n" + b"".join(b"%d,%d.5,%d\n" % (row + 1, row * 7 % 11, row % 2) for row in range(40))


def test_an_old_tab_catches_up_runs_what_it_shows_and_saves_a_file_that_opens(server, page):
    page.goto(server)
    upload(page, "first.csv", WITH_IDS)
    expect(page.get_by_role("button", name="Use it anyway")).to_be_visible()
    other = page.context.new_page()
    other.goto(server)
    expect(other.get_by_text("first.csv: 40 rows")).to_be_visible()
    upload(other, "second.csv", sample_csv("iris"))
    expect(other.get_by_text("second.csv: 150 rows")).to_be_visible()

    press(page, "Use it anyway")
    expect(page.get_by_text("Another tab has switched to second.csv")).to_be_visible()
    expect(page.get_by_text("second.csv: 150 rows")).to_be_visible()

    go_to(page, "Models")
    go_to(other, "Models")
    settle(page)
    other.get_by_role("spinbutton", name="Seed").fill("7")
    other.get_by_role("button", name="Compare models").click()  # the click sends the number
    expect(other.get_by_text("Model comparison 1 ·")).to_contain_text("seed 7")
    expect(other.get_by_role("tab", name="Pairs")).to_be_visible()
    press(page, "Compare models")
    expect(page.get_by_text("Model comparison 2 ·")).to_contain_text("seed 0")
    expect(page.get_by_text("the seed (0, now 7)")).to_be_visible()

    go_to(page, "Report")
    expect(page.get_by_role("link", name="Report (HTML)")).to_be_visible()
    press(other, "Undo")
    expect(other.get_by_role("spinbutton", name="Seed")).to_have_value("0")
    press(other, "Undo")
    expect(other.get_by_text("the file (second.csv, now first.csv)")).to_be_visible()
    saved, _ = open_workspace(saved_by(page, "Save workspace"))
    assert saved.table.source.name == "first.csv"
    assert [result.experiment.dataset.source.name for result in saved.history.results] == ["second.csv"] * 2
