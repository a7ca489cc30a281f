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
from .server import PATIENCE_SECONDS, Server, serving, wait_for
from .visitor import Visitor

MOST_P95_SECONDS = 5.0
SECONDS_PER_STUDENT = 1.5  # 200 students in five minutes
SLOW_TARGET = "median_house_value"
_REHEARSALS = 3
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
        while not (until() or self.visitor.errors) and time.monotonic() < deadline:
            if not self.visitor.busy:
                self._start_again()
            self.visitor.watch(lambda: until() or not self.visitor.busy, deadline - time.monotonic())

    def _start_again(self) -> None:
        fits_of_a_run = re.findall(r"([\d,]+) fits · about", self.visitor.text)[0]
        self._earlier_fits += int(fits_of_a_run.replace(",", ""))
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


class CpuMeter:
    """This measures a server's CPU time from the moment that it is made."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._own = server.cpu_seconds()
        self._workers = server.worker_cpu_seconds()

    def read(self) -> tuple[float, float]:
        """Return the seconds of the server's own process, and those of all its workers."""
        workers = (seconds - self._workers.get(pid, 0) for pid, seconds in self._server.worker_cpu_seconds().items())
        return self._server.cpu_seconds() - self._own, sum(workers)


def _file(seed: int) -> bytes:
    return passenger_list(seed).to_csv(index=False).encode()


def _cpu_alone(server: Server, first_seed: int) -> str:
    """Measure what a student costs with nobody else there. The first one only warms the server up."""

    def visit(seed: int) -> None:
        with Visitor(server) as visitor:
            _student(visitor, _file(seed), due=0)

    visit(first_seed)
    wait_for(lambda: not any(worker.cpu_percent(0.3) for worker in server.workers()), "the workers to start")
    meter = CpuMeter(server)
    for number in range(1, _REHEARSALS + 1):
        visit(first_seed + number)
    own, workers = meter.read()
    return f"{own / _REHEARSALS:.2f} s, {workers / _REHEARSALS:.2f} s"


def lab(students: int, seconds: float, slow_table: Path | None) -> tuple[dict[str, str], list[str]]:
    """Return the figures from a fresh server, and the failures. With no `slow_table`, the SVM gets a generated one."""
    files = [_file(seed) for seed in range(students)]
    slow_file = slow_table.read_bytes() if slow_table else districts().to_csv(index=False).encode()
    chance = random.Random(0)
    delays = sorted(chance.uniform(0, seconds) for _ in range(students))
    with serving() as server, ExitStack() as tabs, ThreadPoolExecutor(students) as threads:
        cpu_alone = _cpu_alone(server, first_seed=students)
        neighbour, *visitors = (tabs.enter_context(Visitor(server)) for _ in range(students + 1))
        slow = SlowJob(neighbour, slow_file)
        slow.watch(lambda: slow.fits_done, PATIENCE_SECONDS)
        began = time.monotonic()
        fits = slow.fits_done
        meter = CpuMeter(server)
        with PeakMemory(server, _LOOK_SECONDS) as peak:
            visits = [threads.submit(_student, *each) for each in zip(visitors, files, np.add(began, delays))]
            slow.watch(lambda: all(visit.done() for visit in visits), seconds + 2 * PATIENCE_SECONDS)
        took = time.monotonic() - began
        server_cpu, workers_cpu = meter.read()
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
        "CPU per student alone: server, workers": cpu_alone,
        "Server CPU per student in the lab": f"{server_cpu / students:.2f} s",
        "Cores that the workers kept busy": f"{workers_cpu / took:.2f}",
        "SVM fits finished meanwhile": f"{slow.fits_done - fits:,} in {took:.0f} s",
        "Peak memory": f"{peak.bytes / MB:,.0f} MB",
        "Holds": "yes" if holds else "**no**",
    }, failures
