import html
import io
import re
from pathlib import Path

import docx
import pandas as pd
from playwright.sync_api import expect

from core.reporting.documents.formats import as_web_page
from core.reporting.documents.report import Contents, report_of
from tests.support.awkward_workspace import CLASSES, LABELS, SOURCE, TARGET, file_of, full_workspace, results_of

HEADLINE = ".st-key-headline h3"


def saved_by(page, button):
    with page.expect_download() as started:
        page.get_by_role("link", name=button).click()
    return Path(started.value.path()).read_bytes()


def upload(page, label, name, data):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label)
    box.locator("input").set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def test_the_report_works_offline(new_page, tmp_path):
    results = results_of(full_workspace())
    report = report_of(results, results.subjects["Compare"], Contents(appendix=True, factors=["名前"]))
    (path := tmp_path / "report.html").write_bytes(as_web_page(report))
    page, complaints = new_page(offline=True), []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.goto(path.as_uri())
    pictures = page.get_by_role("img").all()
    assert len(pictures) > 10 and all(picture.evaluate("picture => picture.naturalWidth") for picture in pictures)
    text = page.locator("body").inner_text()
    assert all(words in text for words in (TARGET, *CLASSES, *LABELS))
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert not complaints


def test_one_click_gives_a_report_that_another_visitor_reopens(new_page, server):
    page, other = new_page(), new_page()
    page.goto(f"{server}/report")
    page.get_by_role("button", name="Run the default comparison").click()
    expect(page.locator(HEADLINE)).to_contain_text("95% interval")
    shown, file = page.locator(HEADLINE).inner_text(), saved_by(page, "Save workspace")
    document = docx.Document(io.BytesIO(saved_by(page, "Download the report (Word)")))
    assert shown in [paragraph.text for paragraph in document.paragraphs]
    assert len(document.tables) == len(document.inline_shapes) == 1
    printed = new_page()
    printed.set_content(saved_by(page, "Report (HTML)").decode())
    expect(printed.get_by_text(shown)).to_be_visible()
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", printed.pdf(format=paper))) == 2
    page.get_by_role("tab", name="Tables").click()
    assert rb"\toprule" in saved_by(page, "LaTeX")

    upload(page, "Open a workspace", "work.zip", file[:-50])
    expect(page.get_by_text("This file is damaged")).to_be_visible()
    expect(page.locator(HEADLINE)).to_have_text(shown)

    other.goto(f"{server}/report")
    upload(other, "Open a workspace", "work.zip", file)
    expect(other.locator(HEADLINE)).to_have_text(shown)
    other.get_by_role("link", name="Compare").click()
    expect(other.get_by_text("All methods, and why")).to_be_visible()
    expect(other.locator(HEADLINE)).to_have_text(shown)
    assert not other.get_by_text("Stale:").count()


def test_a_workspace_reopens_and_its_model_predicts(page, server):
    page.goto(f"{server}/report")
    upload(page, "Open a workspace", "work.zip", file_of(full_workspace()))
    expect(page.locator(HEADLINE)).to_contain_text("95% interval")

    page.get_by_text("Add the appendix").click()
    expect(page.get_by_text("and then the appendix")).to_be_visible()
    page.get_by_role("tab", name="Model card").click()
    expect(page.get_by_label("Intended uses and users")).to_have_value("Teaching <b>only</b>")
    page.get_by_label("Out-of-scope uses").fill("Not for $hiring$")
    assert "Not for $hiring$" in html.unescape(saved_by(page, "Report (HTML)").decode())  # the click sends the text
    expect(page.get_by_text("Out-of-scope uses: Not for $hiring$")).to_be_visible()

    page.get_by_role("tab", name="Model and new rows").click()
    page.get_by_role("button", name="Refit on all rows").click()
    upload(page, "New rows to predict", "new.csv", SOURCE)
    predictions = pd.read_csv(io.BytesIO(saved_by(page, "Predictions for 60 rows")))
    assert set(predictions[f"predicted {TARGET}"]) == set(CLASSES)
