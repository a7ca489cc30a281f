import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from core.running.jobs import UNEXPECTED

ROOT = Path(__file__).parents[2]
PATIENCE_MS = 60_000
# No other host resolves, not even an IP address. Intercepting requests instead would slow down every page load.
HOSTS = "MAP distant.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"

# Notes a failure whenever it shows, since a later rerun may clear it.
WATCH_FOR_FAILURES = """
new MutationObserver(() => {
    for (const box of document.querySelectorAll('[data-testid=stException], [data-testid=stAlert]'))
        if (box.dataset.testid === 'stException' || box.textContent.includes('SENTENCE'))
            window.noteFailure(box.textContent)
}).observe(document, {childList: true, subtree: true})
""".replace("SENTENCE", UNEXPECTED)


@contextmanager
def serving(script):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"]
    process = subprocess.Popen([sys.executable, "-m", "streamlit", "run", script, *flags], cwd=ROOT)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if process.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        assert process.poll() is None, "the server did not start"
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        try:
            process.wait(15)
        finally:
            process.kill()


@pytest.fixture(scope="session")
def browser():
    # The full browser builds a window, toolbar and all, for each visitor.
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # Emulating a graphics card, like animating, takes time from the other test worker.
        flags = ["--disable-gpu", "--no-proxy-server", f"--host-resolver-rules={HOSTS}"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="session")
def server(browser):
    with serving(ROOT / "app.py") as url:
        yield url


@pytest.fixture
def new_page(browser):
    """Opens a page as a new visitor. An outside request (which is blocked) or an error on screen fails the test."""
    contexts, outside, failures = [], [], []

    def note_if_outside(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https", "ws", "wss") and address.hostname != "127.0.0.1":
            outside.append(request.url)

    def open_page(**options):
        context = browser.new_context(
            **{"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce", **options}
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", note_if_outside)
        context.on("page", lambda page: page.on("websocket", note_if_outside))
        context.expose_function("noteFailure", lambda text: failures.append(text))
        context.add_init_script(WATCH_FOR_FAILURES)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not outside
    assert not failures


@pytest.fixture
def page(new_page):
    return new_page()
