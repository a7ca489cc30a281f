"""A visitor's work in a real browser: behind a base path, in another site's frame, and over a restart."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.serving.server import ON_LOOPBACK, serving, wait_for
from core import limits
from core.data.samples import sample_csv
from pages.server.cookie import COOKIE, NO_WORK

BASE = "stats/v1.2"
COMMAND = [*ON_LOOPBACK, f"--server.baseUrlPath={BASE}"]
NO_WORKERS = {"FOLDWISE_WORKERS": "0"}
MINE = "mine.csv: 150 rows"
RESTARTED = "The server has restarted"


def upload(page):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": sample_csv("iris")}
    expect(page.get_by_text("Sample data:")).to_be_visible()
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text(MINE)).to_be_visible()


def saved_workspace(page, inside):
    inside.get_by_role("link", name="Report").click()
    with page.expect_download() as started:
        inside.get_by_role("link", name="Save workspace").click()
    assert started.value.suggested_filename == "mine-workspace.zip"
    return Path(started.value.path()).read_bytes()


def test_work_outlives_the_browser_behind_a_base_path_and_where_none_is_kept_a_restart_is_announced(new_page, tmp_path):
    keeping_nothing = NO_WORKERS | {"FOLDWISE_KEEP_DAYS": "0", "FOLDWISE_HOME": str(tmp_path)}
    with serving(COMMAND, keeping_nothing) as server:
        url = f"http://127.0.0.1:{server.port}/{BASE}"
        first = new_page()
        first.goto(url)
        upload(first)
        wait_for(lambda: all(NO_WORK not in each["value"] for each in first.context.cookies()), "a note of the work")
        # Only cookies with a date survive closing a browser.
        (cookie,) = [cookie for cookie in first.context.cookies() if cookie["expires"] > 0]
        assert cookie["name"] == COOKIE
        assert cookie["expires"] > first.evaluate("Date.now() / 1000") + limits.IDLE_HOURS * 3600
        first.close()
        left_open = new_page(storage_state={"cookies": [cookie]})
        left_open.goto(url)
        expect(left_open.get_by_text(MINE)).to_be_visible()
        assert saved_workspace(left_open, left_open).startswith(b"PK")
        idle = new_page()
        idle.goto(url)
        expect(idle.get_by_text("Sample data:")).to_be_visible()
        idle.goto("about:blank")
    with serving(COMMAND, keeping_nothing, server.port):
        idle.goto(url)
        expect(idle.get_by_text("Sample data:")).to_be_visible()
        expect(idle.get_by_text(RESTARTED)).to_be_hidden()
        lecture = new_page(storage_state={"cookies": [{**cookie, "value": cookie["value"][:-8] + "0" * 8}]})
        lecture.goto(f"{url}/lesson-holdout?present=true")
        expect(lecture.locator(".js-plotly-plot").first).to_be_visible()
        expect(lecture.get_by_text(RESTARTED)).to_be_hidden()
        lecture.goto(url)
        expect(lecture.get_by_text(RESTARTED)).to_be_visible()
        # The tab connects again by itself, which turns its buttons back on.
        left_open.get_by_role("button", name="Run the default comparison").click()
        expect(left_open.get_by_text(RESTARTED)).to_be_visible()
        left_open.get_by_role("button", name="Dismiss").click()
        expect(left_open.get_by_text(RESTARTED)).to_be_hidden()
        left_open.goto(url)
        expect(left_open.get_by_text("Sample data:")).to_be_visible()
        expect(left_open.get_by_text(RESTARTED)).to_be_hidden()
    assert not any(tmp_path.iterdir())


OWN_MODEL = """
from sklearn.neighbors import NearestCentroid

MODELS = {"centroids": NearestCentroid()}
"""


def test_tables_and_an_own_models_result_outlast_a_kill_until_they_are_forgotten(new_page, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_MODEL)
    home = tmp_path / "home"
    variables = NO_WORKERS | {"FOLDWISE_HOME": str(home), "FOLDWISE_MODELS": str(tmp_path / "mine.py")}
    page = new_page()
    headline = page.get_by_role("heading", name="95% interval")
    with serving(environment=variables) as server:
        url = f"http://127.0.0.1:{server.port}"
        page.goto(url)
        upload(page)
        expect(page.get_by_text("Your work is kept for this browser on this computer")).to_contain_text(str(home))
        page.get_by_role("link", name="Compare").click()
        page.get_by_role("combobox", name="Model").fill("centroids")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Preprocess for")).to_be_visible()
        page.get_by_role("button", name="Run comparison").click()
        before = headline.inner_text()
        wait_for(lambda: any(b'"complete"' in path.read_bytes() for path in home.rglob("workspace.json")), "a save")
        server.process.kill()
    with serving(environment=variables, port=server.port):
        page.goto(f"{url}/compare")
        expect(headline).to_have_text(before)
        expect(page.get_by_text(RESTARTED)).to_be_hidden()
        page.get_by_role("button", name="Run comparison").click()
        expect(page.get_by_text("Comparison 2").first).to_be_visible()
        expect(headline).to_have_text(before)

        stranger = new_page()
        stranger.goto(url)
        expect(stranger.get_by_text("Sample data:")).to_be_visible()

        page.get_by_role("link", name="Data").click()
        page.get_by_role("button", name="Forget my work").click()
        page.get_by_role("button", name="Forget", exact=True).click()
        expect(page.get_by_text("Sample data:")).to_be_visible()
    assert not [path for path in home.rglob("*") if path.is_file()]


@contextmanager
def course_page():
    """Another site, whose page frames the address that follows its first slash."""

    class Course(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="http://{self.path[1:]}" width="1240" height="680"></iframe>'.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Course) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()


def test_a_frame_in_another_site_keeps_work_or_says_why_not(browser, server):
    address = server.removeprefix("http://")
    with course_page() as course, browser.new_context() as context:
        page = context.new_page()
        frame = page.frame_locator("iframe")
        page.goto(f"{course}/{address}")
        upload(frame)
        expect(frame.locator(".js-plotly-plot", has_text="setosa")).to_be_visible()
        page.reload()
        expect(frame.get_by_text(MINE)).to_be_visible()
        assert saved_workspace(page, frame).startswith(b"PK")
        expect(frame.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        # The link needs no cookie, so it works once, and the button gets a new one.
        link = frame.get_by_role("link", name="Save workspace")
        used = link.get_attribute("href")
        with page.expect_download() as again:
            link.click()
        assert Path(again.value.path()).read_bytes().startswith(b"PK")
        expect(link).not_to_have_attribute("href", used)
        assert context.request.get(f"{server}/{used}").status == 404

        # To the browser this name is plain HTTP from afar, for which a frame gets no cookies.
        distant = address.replace("127.0.0.1", "distant.test")
        page.goto(f"{course}/{distant}")
        expect(frame.get_by_text("keeps no cookie")).to_be_visible()
        with page.expect_popup() as opened:
            frame.get_by_role("link", name="Open in its own tab").click()
        upload(opened.value)
        expect(opened.value.get_by_text("keeps no cookie")).to_be_hidden()
