"""A downloaded chart has the heading that its page leaves out."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect


def saved(page, key):
    chart = page.locator(f".st-key-chart-{key} .js-plotly-plot")
    expect(chart.locator(".xtitle")).to_be_attached()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    chart.hover()
    with page.expect_download() as started:
        chart.get_by_label("Download plot").click()
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


def test_a_download_has_its_heading_and_is_white_even_from_a_dark_page(server, new_page):
    page, downloads = new_page(color_scheme="dark"), []
    page.on("download", lambda download: downloads.append(download))
    page.goto(server)
    name, content = saved(page, "target")
    picture = np.array(Image.open(io.BytesIO(content)).convert("RGBA"))
    assert name == "target.png" and (picture[0] == 255).all() and picture[:100, :, 0].min() < 50
    expect(page.get_by_text("Distribution of diabetes")).to_have_count(0)

    # As the Report page's setting would, so that the words can be read back.
    page.locator(".js-plotly-plot").evaluate("chart => chart.layout.meta.file.format = 'svg'")
    name, content = saved(page, "target")
    words = " ".join(ElementTree.fromstring(content).itertext())
    assert name == "target.svg" and "Distribution of diabetes" in words and ".csv, predicting diabetes" in words
    assert len(downloads) == 2
