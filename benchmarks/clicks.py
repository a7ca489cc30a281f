"""How long a visitor waits on the Compare page, by Chromium's own clock."""

import shutil
from statistics import median

from playwright.sync_api import Locator, Page, sync_playwright

from .serving.server import serving

_VISITORS = 5
_PATIENCE_MS = 60_000
_IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"

# From the click to the first frame in which the headline has the words and the finished page's first chart is redrawn.
_STOPWATCH = """([words, idle, patience]) => {
    const drawn = () => document.querySelector('.st-key-chart-intervals .cartesianlayer')?.innerHTML ?? ''
    const before = drawn()
    window.waited = new Promise((resolve, reject) => addEventListener('click', click => {
        const look = () => {
            const waited = performance.now() - click.timeStamp
            const told = document.querySelector('.st-key-headline')?.textContent.includes(words)
            const finished = document.querySelector(idle) && !document.querySelector('[data-testid=stProgress]')
            const hasPoints = document.querySelector('.st-key-chart-intervals .point')
            if (told && finished && hasPoints && drawn() !== before) resolve(waited / 1000)
            else if (waited > patience) reject(new Error('No chart came'))
            else requestAnimationFrame(look)
        }
        look()
    }, {once: true, capture: true}))
}"""


def _open_compare(page: Page, port: int) -> None:
    """By way of the home page, as a visitor comes."""
    page.goto(f"http://127.0.0.1:{port}")
    page.wait_for_selector(".js-plotly-plot")
    page.get_by_role("link", name="Compare").first.click()


def _wait_after(page: Page, target: Locator, words: str) -> float:
    target.wait_for()
    page.wait_for_selector(_IDLE)
    page.wait_for_timeout(1000)  # as a visitor reads before clicking
    page.evaluate(_STOPWATCH, [words, _IDLE, _PATIENCE_MS])
    target.click()
    return float(page.evaluate("window.waited"))


def waits() -> tuple[float, float]:
    """Median seconds from Run comparison to its chart, and from a change of confidence level to the new chart."""
    runs, redraws = [], []
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(_VISITORS):  # each has a workspace, and a browser cache, of their own
            with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
                page = context.new_page()
                page.set_default_timeout(_PATIENCE_MS)
                _open_compare(page, server.port)
                runs.append(_wait_after(page, page.get_by_role("button", name="Run comparison"), "95%"))
                redraws.append(_wait_after(page, page.get_by_test_id("stSidebar").get_by_text("99%"), "99%"))
    return median(runs), median(redraws)
