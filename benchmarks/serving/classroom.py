"""A class works through the lessons while one more visitor runs a long forest search."""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from core.lessons.catalogue import LESSONS
from core.lessons.lesson import Control, Scene
from core.limits import MB

from .analyst import Analyst
from .server import Server, serving
from .visitor import Visitor

PAUSE_SECONDS = 15.0
NEW_SCENE_SHARE = 0.25
MOST_P95_SECONDS, MOST_BYTES = 3.0, 3072 * MB
SEARCH_ROWS = 2_000
SCENES = [(lesson, scene) for lesson in LESSONS.values() for scene in lesson.scenes]


@dataclass
class Tally:
    openings: list[float] = field(default_factory=list)
    reruns: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def _another_setting(control: Control, present: object, chance: random.Random) -> object:
    options = list(control.options)
    if control.kind == "number":
        options = [
            value for value in range(control.default - 9, control.default + 10) if options[0] <= value <= options[1]
        ]
    return chance.choice([option for option in options if option != present])


def _timed(times: list[float], action: Callable[..., None], *args: object) -> None:
    began = time.monotonic()
    action(*args)
    times.append(time.monotonic() - began)


def _moves(student: Visitor, chance: random.Random, tally: Tally) -> Iterator[Scene]:
    """Each step makes one move, and gives the scene that should then be on screen."""
    lesson, scene = chance.choice(SCENES)
    settings: dict[str, object] = {}
    _timed(tally.openings, student.open, lesson.link(scene.label))
    while True:
        settings = {control.name: settings.get(control.name, control.default) for control in scene.controls}
        yield scene
        if chance.random() > NEW_SCENE_SHARE:
            control = chance.choice(scene.controls)
            settings[control.name] = _another_setting(control, settings[control.name], chance)
            _timed(tally.reruns, student.set, control.label, settings[control.name])
            continue
        before, (lesson, scene) = lesson, chance.choice(SCENES)
        if lesson is not before:
            settings = {}
            _timed(tally.reruns, student.go, lesson.path)
        if scene.question not in student.text:
            _timed(tally.reruns, student.set, "Scene", scene.label)


def _student(server: Server, number: int, end: float, tally: Tally) -> None:
    chance = random.Random(number)
    due = time.monotonic() + chance.uniform(0, PAUSE_SECONDS)
    with Visitor(server) as student:
        moves = _moves(student, chance, tally)
        try:
            while max(due, time.monotonic()) < end:
                time.sleep(max(due - time.monotonic(), 0))
                scene = next(moves)
                if scene.question not in student.text or not (student.all("plotly_chart") or student.all("alert")):
                    tally.errors.append(f"The scene {scene.label!r} was not drawn")
                # From when the last move was due, so that a slow answer does not slow the pace.
                due += PAUSE_SECONDS * chance.uniform(2 / 3, 4 / 3)
        except Exception as error:
            tally.errors.append(f"{type(error).__name__}: {error}")
        tally.errors += student.errors
        time.sleep(max(end - time.monotonic(), 0))


def classroom(visitors: int, seconds: float) -> tuple[dict[str, str], list[str]]:
    """One row of figures, from a fresh server with nothing cached; and the errors."""
    tally, memory = Tally(), []
    with serving() as server, Analyst(server, 0, SEARCH_ROWS) as analyst, ThreadPoolExecutor(visitors) as threads:
        analyst.arrive()
        analyst.start_long_search()
        analyst.watch(lambda: analyst.fits_done)
        began, cpu, fits = time.monotonic(), server.cpu_seconds(), analyst.fits_done
        students = [threads.submit(_student, server, number, began + seconds, tally) for number in range(visitors)]

        def class_is_over() -> bool:
            memory.append(server.memory())
            return all(student.done() for student in students)

        try:
            analyst.watch(class_is_over, seconds + 120)
        except TimeoutError as error:
            tally.errors.append(f"The search did not last: {error}")
        cpu, took, fits = server.cpu_seconds() - cpu, time.monotonic() - began, analyst.fits_done - fits
        errors = tally.errors + analyst.errors + ["A traceback in the log"] * server.log.count('  File "')
    median, p95, slowest = np.percentile(tally.reruns or [np.nan], [50, 95, 100])
    opening = np.percentile(tally.openings or [np.nan], 95)
    quick = p95 < MOST_P95_SECONDS and opening < MOST_P95_SECONDS
    return {
        "Visitors": str(visitors),
        "Seconds": f"{seconds:.0f}",
        "Reruns": f"{len(tally.reruns):,}",
        "Errors": str(len(errors)),
        "Median": f"{median:.2f} s",
        "p95": f"{p95:.2f} s",
        "Slowest": f"{slowest:.1f} s",
        "First page, p95": f"{opening:.2f} s",
        "Peak memory": f"{max(memory) / MB:,.0f} MB",
        "Server CPU": f"{cpu / took:.0%}",
        "CPU per page": f"{1000 * cpu / max(len(tally.reruns + tally.openings), 1):.0f} ms",
        "Search fits": f"{fits:,}",
        "Holds": "yes" if quick and not errors and max(memory) < MOST_BYTES else "**no**",
    }, errors
