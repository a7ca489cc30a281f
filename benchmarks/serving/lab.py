"""A lab of students each upload a table of their own and compare methods on it, beside one visitor's slow SVM."""

import random
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.learning.models import MODELS
from core.limits import MB

from ..tables import districts, passenger_list
from .memory import PeakMemory
from .server import PATIENCE_SECONDS, Server, serving
from .visitor import Visitor

MOST_P95_SECONDS = 5.0
SECONDS_PER_STUDENT = 1.5  # 200 students in five minutes
SLOW_TARGET = "median_house_value"
_LOOK_SECONDS = 0.25  # between two memory readings, which take their time from the server's own cores


class Waits(NamedTuple):
    """These are one student's seconds until the whole result is on the page."""

    from_click: float
    from_upload: float


class SlowJob:
    """One visitor compares methods on an SVM, and starts again with the next seed whenever that ends."""

    def __init__(self, visitor: Visitor, file: bytes) -> None:
        self.visitor = visitor
        self._seed = 0
        self._earlier_fits = 0
        visitor.open()
        visitor.upload("housing.csv", file)
        visitor.set("Target", SLOW_TARGET)
        visitor.go("compare")
        visitor.set("Model", MODELS["svm"].label)
        visitor.set("Run comparison")

    @property
    def fits_done(self) -> int:
        """Count the fits of all its runs so far."""
        return self._earlier_fits + self.visitor.fits_done

    def watch(self, until: Callable[[], object], seconds: float) -> None:
        """Keep the job going and its page refreshed until the condition holds."""
        deadline = time.monotonic() + seconds
        while True:
            self.visitor.watch(lambda: until() or not self.visitor.busy, deadline - time.monotonic())
            if self.visitor.busy or self.visitor.errors:
                return
            self._earlier_fits += int(re.findall(r"([\d,]+) fits", self.visitor.text)[0].replace(",", ""))
            self._seed += 1
            self.visitor.set("Seed", self._seed)
            self.visitor.set("Run comparison")


def _student(visitor: Visitor, file: bytes, due: float) -> Waits:
    """Open the Data page, upload, press its button at once, and watch Compare until the result is whole."""
    time.sleep(max(due - time.monotonic(), 0))
    visitor.open()
    uploaded = time.monotonic()
    visitor.upload("passengers.csv", file)
    clicked = time.monotonic()
    visitor.set("Compare methods on this data")
    visitor.watch(lambda: not visitor.busy)
    ended = time.monotonic()
    if visitor.errors or not all(words in visitor.text for words in ("Report this.", "passengers.csv")):
        raise LookupError(f"No result: {visitor.errors or visitor.text}")
    return Waits(ended - clicked, ended - uploaded)


def _spread(seconds: list[float]) -> str:
    return ", ".join(f"{each:.1f} s" for each in np.percentile(seconds or [np.nan], [50, 95, 100]))


def _worker_seconds(server: Server, before: dict[int, float]) -> float:
    return sum(seconds - before.get(pid, 0) for pid, seconds in server.worker_cpu_seconds().items())


def lab(students: int, seconds: float, slow_table: Path | None) -> tuple[dict[str, str], list[str]]:
    """Return the figures from a fresh server, and the failures. With no `slow_table`, the SVM gets a generated one."""
    files = [passenger_list(seed).to_csv(index=False).encode() for seed in range(students + 1)]
    slow_file = slow_table.read_bytes() if slow_table else districts().to_csv(index=False).encode()
    chance = random.Random(0)
    delays = sorted(chance.uniform(0, seconds) for _ in range(students))
    with serving() as server, ExitStack() as tabs, ThreadPoolExecutor(students) as threads:
        lecturer, neighbour, *visitors = (tabs.enter_context(Visitor(server)) for _ in range(students + 2))
        _student(lecturer, files.pop(), due=0)
        slow = SlowJob(neighbour, slow_file)
        slow.watch(lambda: slow.fits_done, PATIENCE_SECONDS)
        began = time.monotonic()
        fits, server_cpu, worker_cpu = slow.fits_done, server.cpu_seconds(), server.worker_cpu_seconds()
        with PeakMemory(server, _LOOK_SECONDS) as peak:
            visits = [threads.submit(_student, *each) for each in zip(visitors, files, np.add(began, delays))]
            slow.watch(lambda: all(visit.done() for visit in visits), seconds + 2 * PATIENCE_SECONDS)
        took = time.monotonic() - began
        server_cpu = server.cpu_seconds() - server_cpu
        workers_cpu = _worker_seconds(server, worker_cpu)
        failures = [repr(visit.exception()) for visit in visits if visit.exception()]
        failures += neighbour.errors + ["A traceback in the log"] * server.log.count('  File "')
    waits = [visit.result() for visit in visits if not visit.exception()]
    from_click = [wait.from_click for wait in waits]
    holds = not failures and np.percentile(from_click, 95) <= MOST_P95_SECONDS and slow.fits_done > fits
    return {
        "Students": f"{students:,} within {seconds:.0f} s",
        "Failures": str(len(failures)),
        "Click to result: median, p95, slowest": _spread(from_click),
        "Upload to result: median, p95, slowest": _spread([wait.from_upload for wait in waits]),
        "Server CPU per student": f"{server_cpu / students:.2f} s",
        "Workers' CPU per student, with the SVM's": f"{workers_cpu / students:.2f} s",
        "SVM fits finished meanwhile": f"{slow.fits_done - fits:,} in {took:.0f} s",
        "Peak memory": f"{peak.bytes / MB:,.0f} MB",
        "Holds": "yes" if holds else "**no**",
    }, failures
