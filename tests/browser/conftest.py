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
from selenium import webdriver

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


def installed(*names):
    """The path of the first of these programs that is there. With none, CI fails the test, and a laptop skips it."""
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[-1]} is not installed")
    return path


@pytest.fixture(scope="session")
def browser():
    # The full browser builds a window, toolbar and all, for each visitor.
    chromium = installed("chromium-headless-shell", "chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # Emulating a graphics card, like animating, takes time from the other test worker.
        flags = ["--disable-gpu", "--no-proxy-server", f"--host-resolver-rules={HOSTS}"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@contextmanager
def running_firefox():
    """Firefox under Selenium, since Playwright drives only its own build. It reaches files and loopback alone."""
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.enable_bidi = True  # which reports script errors
    # Given the driver's path, Selenium downloads nothing. With this variable, Firefox aborts rather than connect afar.
    environment = os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    service = webdriver.FirefoxService(installed("geckodriver"), env=environment)
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))  # it never listens, so whatever is sent through this proxy fails
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": dead_end.getsockname()[1],
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "network.dns.disabled": True,
        }
        for name, value in preferences.items():
            options.set_preference(name, value)
        with webdriver.Firefox(options, service) as driver:
            yield driver


@pytest.fixture
def firefox():
    with running_firefox() as driver:
        yield driver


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
