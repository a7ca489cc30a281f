"""What a student waits for, by Chromium's clock, on an exported site behind a host that compresses nothing."""

import shutil
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from core.lessons.catalogue import LESSONS
from core.lessons.lesson import Lesson, Scene
from core.site.export import write_site
from core.site.files import Site

MOST_BYTES, CONTROL_SECONDS = 2_000_000, 0.1
_DRAWN = ".lesson-scene[aria-busy=false]"
_TRANSFERRED = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"

# From a key or a click until the frame that holds the new scene has been painted.
_STOPWATCH = """() => {
    const scene = document.querySelector('.lesson-scene')
    let start
    for (const kind of ['keydown', 'click']) addEventListener(kind, event => start ??= event.timeStamp, true)
    window.waited = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error('The control changed nothing.')), 10000)
        new MutationObserver(() => {
            if (scene.ariaBusy !== 'false') return
            requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)))
        }).observe(scene, {attributeFilter: ['aria-busy']})
    })
}"""


class _QuietHost(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def _control_waits(page: Page, scene: Scene) -> list[float]:
    """For each control, moved once to a setting that has not been shown."""
    waits = []
    controls = page.locator(".lesson-controls")
    for control in scene.controls:
        page.evaluate(_STOPWATCH)
        if control.kind == "choice":
            other = next(setting for setting in control.stored if setting != control.default)
            controls.get_by_role("radio", name=other, exact=True).click()
        elif control.kind == "switch":
            controls.get_by_label(control.label).click()
        else:
            is_last = control.default == control.stored[-1]
            keys = ("ArrowRight", "ArrowLeft") if control.kind == "slider" else ("ArrowDown", "ArrowUp")
            controls.get_by_label(control.label, exact=True).last.press(keys[is_last])
        waits.append(float(page.evaluate("window.waited")))
    return waits


def _visit(browser: Browser, site: str, lesson: Lesson, scene: Scene) -> tuple[int, float, list[float]]:
    """By a new student: the bytes and the seconds until the scene shows, and the waits for its controls."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.goto(f"{site}/{lesson.link(scene.label).replace('?', '.html?')}&present=true&reveal=true")
        page.wait_for_selector(_DRAWN)
        seconds, size = page.evaluate("performance.now() / 1000"), page.evaluate(_TRANSFERRED)
        page.wait_for_timeout(300)
        return size, seconds, _control_waits(page, scene)


def _table(browser: Browser, site: str) -> bool:
    print("| Lesson | Largest first load | Slowest opening | Control, median | Control, slowest |\n" + "|---" * 5 + "|")
    met = True
    for lesson in LESSONS.values():
        sizes, openings, by_scene = zip(*(_visit(browser, site, lesson, scene) for scene in lesson.scenes))
        waits = [wait for of_scene in by_scene for wait in of_scene]
        met &= max(sizes) <= MOST_BYTES and max(waits) <= CONTROL_SECONDS
        opening = f"{max(sizes) / 1e6:.2f} MB | {max(openings):.1f} s"
        print(f"| {lesson.title} | {opening} | {median(waits):.3f} s | {max(waits):.3f} s |", flush=True)
    return met


def main() -> int:
    site = Site()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_site(site.files(site.names), Path(folder))
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium"), args=["--disable-gpu"]
        )
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHost, directory=folder)) as host:
            threading.Thread(target=host.serve_forever, daemon=True).start()
            met = _table(browser, f"http://127.0.0.1:{host.server_port}")
            host.shutdown()
    print(f"\nTargets: {MOST_BYTES / 1e6:g} MB, and {CONTROL_SECONDS:g} s for a control: {'met' if met else 'missed'}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
