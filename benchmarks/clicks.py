"""How long a visitor waits on the Compare page and in the Truth lab."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, Page, sync_playwright

from .serving.server import Server, serving, wait_for

_VISITORS = 5
_PATIENCE_MS = 90_000
_IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"

# By Chromium's own clock: seconds from the click to the paint after the page's last change, once it has the words and a
# new chart. Until the script has ended and the page has then been still for a moment, a later change moves the end.
_STOPWATCH = """([words, patience, untilStill]) => {
    const main = document.querySelector('[data-testid=stMain]')
    const drawn = () => document.querySelector('.cartesianlayer:has(.point)')?.innerHTML ?? ''
    const isIdle = () => document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'
    const before = drawn()
    window.waited = new Promise((resolve, reject) => addEventListener('click', click => {
        window.clicked = click.timeStamp
        let painted = 0
        let isComplete = false
        const afterPaint = () => requestAnimationFrame(() => setTimeout(() => {
            painted = performance.now()
            isComplete ||= words.every(word => main.textContent.includes(word)) && ![before, ''].includes(drawn())
            if (isComplete && !untilStill) resolve((painted - click.timeStamp) / 1000)
        }))
        const observer = new MutationObserver(afterPaint)
        observer.observe(main, {childList: true, characterData: true, subtree: true})
        const timer = setInterval(() => {
            if (isComplete && isIdle() && performance.now() - painted > 700) resolve((painted - click.timeStamp) / 1000)
            else if (performance.now() - click.timeStamp > patience) reject(new Error('No chart came'))
            else return
            observer.disconnect()
            clearInterval(timer)
        }, 100)
    }, {once: true, capture: true}))
}"""


@contextmanager
def _visitors() -> Iterator[tuple[Server, Callable[[str], Iterator[Page]]]]:
    """A server, and a way to bring new visitors to a page: by way of the home page, with nothing cached."""
    with serving() as server, sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-headless-shell")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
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


def _wait_after(page: Page, target: Locator, *words: str, until_still: bool = True) -> float:
    target.wait_for()
    page.wait_for_selector(_IDLE)
    page.wait_for_timeout(1000)  # as a visitor reads before clicking
    page.evaluate(_STOPWATCH, [words, _PATIENCE_MS, until_still])
    target.click()
    return float(page.evaluate("window.waited"))


def on_compare() -> tuple[float, float, float]:
    """Median seconds to the last paint: after Run comparison, after Shuffle again, and after another level."""
    runs, shuffles, redraws = [], [], []
    with _visitors() as (_, arriving):
        for page in arriving("Compare"):
            runs.append(_wait_after(page, page.get_by_role("button", name="Run comparison"), "Shuffle again"))
            shuffles.append(_wait_after(page, page.get_by_role("button", name="Shuffle again"), "Over 2 shuffles"))
            redraws.append(_wait_after(page, page.get_by_test_id("stSidebar").get_by_text("99%"), "99% interval"))
    return median(runs), median(shuffles), median(redraws)


def in_truth_lab() -> tuple[float, float]:
    """Median seconds from Run study to its first chart, and to its last sample."""
    firsts, ends = [], []
    with _visitors() as (_, arriving):
        for page in arriving("Truth lab"):
            firsts.append(
                _wait_after(page, page.get_by_role("button", name="Run study"), "samples of", until_still=False)
            )
            page.wait_for_function("() => document.body.textContent.includes('· 100 samples of')", polling=200)
            ends.append(page.evaluate("performance.now() - window.clicked") / 1000)
    return median(firsts), median(ends)


def forest_on(table: Path) -> float:
    """Median seconds from Run comparison to the last paint, for a forest with the default methods."""
    waits = []
    with _visitors() as (_, arriving):
        for page in arriving("Data"):
            page.locator("input[type=file]").set_input_files(table)
            page.get_by_text(f"{table.name}: ").wait_for()
            page.get_by_role("link", name="Compare").first.click()
            page.get_by_role("button", name="Run comparison").wait_for()
            page.wait_for_selector(_IDLE)
            page.get_by_role("combobox", name="Model").first.click()
            page.get_by_role("option", name="Random forest").click()
            run = page.get_by_role("button", name="Run comparison")
            waits.append(_wait_after(page, run, "Random forest", "Shuffle again"))
    return median(waits)
