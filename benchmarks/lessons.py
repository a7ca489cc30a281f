"""How long a lesson takes to open and to answer a control, by Chromium's clock, and what it costs the server."""

import shutil
import sys
import time
from statistics import median

from playwright.sync_api import Page, sync_playwright
from threadpoolctl import threadpool_limits

from core.charts.lessons import Look, panel_figure
from core.lessons.catalogue import LESSONS
from core.lessons.lesson import SEED, Lesson, Scene

from .serving.server import Server, serving

OPEN_SECONDS, CONTROL_SECONDS = 2.0, 1.0
_PATIENCE_MS = 60_000
_IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"

# Resolves at the first frame that shows a chart other than the present one, timed from a key or the start.
_STOPWATCH = """(fromKey) => {
    const drawn = () => [...document.querySelectorAll('.stPlotlyChart .trace path')].map(p => p.outerHTML).join('')
    const before = drawn()
    window.waited = new Promise((resolve, reject) => {
        const look = start => {
            const waited = (performance.now() - start) / 1000, now = drawn()
            if (now && now !== before) resolve(waited)
            else if (waited > 60) reject(new Error('No chart came'))
            else requestAnimationFrame(() => look(start))
        }
        if (fromKey) addEventListener('keydown', key => look(key.timeStamp), {once: true, capture: true})
        else look(0)
    })
}"""


def _uncached_seconds(scene: Scene) -> float:
    """CPU time for a seed that nobody has asked for, which is the most that any control recomputes."""
    scene.run()
    costs = []
    for seed in (1, 2, 3):
        began = time.process_time()
        for panel in scene.run({SEED.name: seed}).panels:
            panel_figure(panel, Look("black"))
        costs.append(time.process_time() - began)
    return median(costs)


def _waited(page: Page) -> float:
    seconds = float(page.evaluate("window.waited"))
    page.wait_for_selector(_IDLE)
    page.wait_for_timeout(500)
    return seconds


def _open(page: Page, server: Server, lesson: Lesson) -> float:
    page.goto(f"http://127.0.0.1:{server.port}/{lesson.link(lesson.stops[0])}&present=true&reveal=true")
    return _waited(page)


def _moves(page: Page, server: Server) -> tuple[float, float]:
    """The wait for a new setting, and the server's CPU time for one that it has seen."""
    slider, waits, costs = page.get_by_role("slider").first, [], []
    for key in ("ArrowLeft", "ArrowRight") * 2:
        page.evaluate(_STOPWATCH, True)
        before = server.cpu_seconds()
        slider.press(key)
        waits.append(_waited(page))
        costs.append(server.cpu_seconds() - before)
    return waits[0], median(costs[1:])


def main() -> int:
    with threadpool_limits(1):
        dearest = {slug: max(map(_uncached_seconds, lesson.scenes)) for slug, lesson in LESSONS.items()}
    slow = False
    with serving() as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(_PATIENCE_MS)
        page.add_init_script(f"({_STOPWATCH})(false)")
        first = _open(page, server, next(iter(LESSONS.values())))
        print(f"First visit, with a new server and an empty browser cache: {first:.2f} s\n")
        print("| Lesson | Opens by link | Answers a control | CPU, cached | CPU, dearest scene uncached |")
        print("|---|---|---|---|---|")
        for slug, lesson in LESSONS.items():
            opening, (control, cached) = _open(page, server, lesson), _moves(page, server)
            slow |= opening > OPEN_SECONDS or control > CONTROL_SECONDS
            costs = f"{cached * 1000:.0f} ms | {dearest[slug] * 1000:.0f} ms"
            print(f"| {lesson.title} | {opening:.2f} s | {control:.2f} s | {costs} |", flush=True)
    print(f"\nTargets: {OPEN_SECONDS:g} s to open, {CONTROL_SECONDS:g} s for a control: {'missed' if slow else 'met'}")
    return int(slow)


if __name__ == "__main__":
    sys.exit(main())
