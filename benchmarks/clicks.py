"""How long a visitor waits on the Compare page and in the Truth lab."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from timeit import timeit

from playwright.sync_api import Locator, Page, sync_playwright

from .serving.server import Server, serving, wait_for
from .serving.visitor import Visitor

_VISITORS = 5
_PATIENCE_MS = 90_000
_IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"

# By Chromium's own clock: seconds from the click to the first frame that has the words and a new chart.
_STOPWATCH = """([words, patience]) => {
    const drawn = () => document.querySelector('.cartesianlayer:has(.point)')?.innerHTML ?? ''
    const before = drawn()
    window.waited = new Promise((resolve, reject) => addEventListener('click', click => {
        const look = () => {
            const waited = performance.now() - click.timeStamp
            const text = document.querySelector('[data-testid=stMain]').textContent
            if (words.every(word => text.includes(word)) && ![before, ''].includes(drawn())) resolve(waited / 1000)
            else if (waited > patience) reject(new Error('No chart came'))
            else requestAnimationFrame(look)
        }
        window.clicked = click.timeStamp
        look()
    }, {once: true, capture: true}))
}"""


@contextmanager
def _visitors() -> Iterator[tuple[Server, Callable[[str], Iterator[Page]]]]:
    """A server, and a way to bring new visitors to a page: by way of the home page, with nothing cached."""
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        wait_for(lambda: not any(worker.cpu_percent(0.3) for worker in server.workers()), "the workers to start")

        def arriving(title: str) -> Iterator[Page]:
            for _ in range(_VISITORS):
                with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
                    page = context.new_page()
                    page.set_default_timeout(_PATIENCE_MS)
                    page.goto(f"http://127.0.0.1:{server.port}")
                    page.wait_for_selector(".js-plotly-plot")
                    page.get_by_role("link", name=title).first.click()
                    yield page

        yield server, arriving


def _wait_after(page: Page, target: Locator, *words: str) -> float:
    target.wait_for()
    page.wait_for_selector(_IDLE)
    page.wait_for_timeout(1000)  # as a visitor reads before clicking
    page.evaluate(_STOPWATCH, [words, _PATIENCE_MS])
    target.click()
    return float(page.evaluate("window.waited"))


def _rerun_seconds(server: Server) -> float:
    with Visitor(server) as visitor:
        visitor.open("compare")
        visitor.set("Run comparison")
        visitor.watch(lambda: not visitor.busy)
        seconds = timeit(lambda: visitor.set("Confidence", "99%"), number=1)
        if "99% interval" not in visitor.text:
            raise RuntimeError("The confidence level did not change")
    return seconds


def on_compare() -> tuple[float, float, float]:
    """Median seconds from Run comparison to the final chart; for another level, of the rerun and to its chart."""
    runs, redraws = [], []
    with _visitors() as (server, arriving):
        for page in arriving("Compare"):
            run = page.get_by_role("button", name="Run comparison")
            runs.append(_wait_after(page, run, "95% interval", "Why the methods differ"))  # a finished run's heading
            redraws.append(_wait_after(page, page.get_by_test_id("stSidebar").get_by_text("99%"), "99% interval"))
        return median(runs), median(_rerun_seconds(server) for _ in range(_VISITORS)), median(redraws)


def in_truth_lab() -> tuple[float, float]:
    """Median seconds from Run study to its first chart, and to its last sample."""
    firsts, ends = [], []
    with _visitors() as (_, arriving):
        for page in arriving("Truth lab"):
            firsts.append(_wait_after(page, page.get_by_role("button", name="Run study"), "samples of"))
            page.wait_for_function("() => document.body.textContent.includes('· 100 samples of')", polling=200)
            ends.append(page.evaluate("performance.now() - window.clicked") / 1000)
    return median(firsts), median(ends)
