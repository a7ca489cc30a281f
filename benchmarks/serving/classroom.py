"""A hall of students opens the lessons' site while one more visitor runs a long forest search."""

import random
import time
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import requests

from core.lessons.catalogue import LESSONS
from core.lessons.lesson import Lesson
from core.limits import MB
from core.site.files import SCENE_FILES

from .analyst import Analyst
from .server import PATIENCE_SECONDS, Server, serving

MOST_P95_SECONDS, MOST_BYTES = 1.0, 3072 * MB
SEARCH_ROWS = 2_000
MOST_AT_ONCE = 200


def _files_of(lesson: Lesson) -> list[str]:
    """All that a browser with an empty cache needs for the first scene."""
    first = lesson.scenes[0]
    usual = {control.name: control.default for control in first.controls}
    scene = next(name for name, stored in SCENE_FILES.items() if stored.scene is first and usual in stored.settings)
    return [f"{lesson.path}.html", "player.css", "player.js", "plotly.packed", scene]


def _student(server: Server, files: list[str], due: float) -> float:
    """The wait counts from when they were due, so a queue among our own threads counts too."""
    time.sleep(max(due - time.monotonic(), 0))
    with requests.Session() as browser:
        browser.trust_env = False  # no proxy
        for name in files:
            browser.get(f"http://127.0.0.1:{server.port}/lessons/{name}", timeout=PATIENCE_SECONDS).raise_for_status()
    return time.monotonic() - due


def _arrivals(server: Server, threads: ThreadPoolExecutor, visitors: int, seconds: float) -> list[Future[float]]:
    chance = random.Random(0)
    lessons = [_files_of(lesson) for lesson in LESSONS.values()]
    began = time.monotonic()
    delays = sorted(chance.uniform(0, seconds) for _ in range(visitors))
    return [threads.submit(_student, server, chance.choice(lessons), began + delay) for delay in delays]


def classroom(visitors: int, seconds: float, shown: bool) -> tuple[dict[str, str], list[str]]:
    """One row of figures from a fresh server, and the errors. If `shown`, the lecturer has opened each lesson once."""
    errors, memory = [], []
    with serving() as server, Analyst(server, 0, SEARCH_ROWS) as analyst, ThreadPoolExecutor(MOST_AT_ONCE) as threads:
        for lesson in LESSONS.values() if shown else ():
            _student(server, _files_of(lesson), due=0)
        analyst.arrive()
        analyst.start_long_search()
        analyst.watch(lambda: analyst.fits_done)
        began, cpu, fits = time.monotonic(), server.cpu_seconds(), analyst.fits_done
        students = _arrivals(server, threads, visitors, seconds)

        def all_have_it() -> bool:
            memory.append(server.memory())
            return all(student.done() for student in students)

        try:
            analyst.watch(all_have_it, seconds + 120)
        except TimeoutError as error:
            errors.append(f"The search did not last: {error}")
        cpu, took, fits = server.cpu_seconds() - cpu, time.monotonic() - began, analyst.fits_done - fits
        errors += [repr(student.exception()) for student in students if student.exception()]
        errors += analyst.errors + ["A traceback in the log"] * server.log.count('  File "')
    waits = [student.result() for student in students if not student.exception()]
    median, p95, slowest = np.percentile(waits or [np.nan], [50, 95, 100])
    return {
        "Students": f"{visitors:,}",
        "Lessons opened before": "yes" if shown else "no",
        "Within": f"{seconds:.0f} s",
        "Errors": str(len(errors)),
        "Median": f"{median:.2f} s",
        "p95": f"{p95:.2f} s",
        "Slowest": f"{slowest:.1f} s",
        "Peak memory": f"{max(memory) / MB:,.0f} MB",
        "Server CPU": f"{cpu / took:.0%}",
        "Search fits": f"{fits:,}",
        "Holds": "yes" if p95 < MOST_P95_SECONDS and not errors and max(memory) < MOST_BYTES else "**no**",
    }, errors
