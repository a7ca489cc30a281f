"""What uploads do to a server's memory: many large ones at once, and a long series of them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

import numpy as np
import pandas as pd

from core import limits
from core.limits import MB
from pages.server.admission import BUSY, FULL

from .analyst import Analyst
from .neighbours import Finding
from .server import PATIENCE_SECONDS, Server, serving
from .visitor import Visitor

LARGE_BYTES = 135 * MB
BLOCK_ROWS = 20_000
SERIES_ROWS = (500, 1_000, 2_000, 4_000)
LOOK_SECONDS = 0.05


class PeakMemory:
    """Watches a server's memory for the length of a `with` block."""

    def __init__(self, server: Server, look_seconds: float = LOOK_SECONDS) -> None:
        self.bytes = 0
        self._look_seconds = look_seconds
        self._server = server
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._watcher.join()

    def _watch(self) -> None:
        while not self._ended.wait(self._look_seconds):
            self.bytes = max(self.bytes, self._server.memory())


def large_table(size: int) -> bytes:
    """A CSV of about this many bytes: one block of random rows, repeated."""
    random = np.random.default_rng(0)
    block = pd.DataFrame(random.normal(50, 20, (BLOCK_ROWS, 20)).round(4)).add_prefix("x")
    block["target"] = random.choice(["yes", "no"], BLOCK_ROWS)
    header, rows = block.to_csv(index=False).encode().split(b"\n", 1)
    return header + b"\n" + rows * max(round(size / len(rows)), 1)


def large_uploads_at_once(visitors: int) -> list[Finding]:
    """Each must be read or be told why not, and the whole server must stay under the limit for workspaces."""
    file = large_table(LARGE_BYTES)
    rows = file.count(b"\n") - 1
    together = threading.Barrier(visitors, timeout=PATIENCE_SECONDS)

    def send(visitor: Visitor) -> None:
        visitor.open()
        together.wait()
        visitor.upload("large.csv", file)

    with serving() as server, PeakMemory(server) as peak, ExitStack() as stack:
        crowd = [stack.enter_context(Visitor(server)) for _ in range(visitors)]
        began = time.monotonic()
        with ThreadPoolExecutor(visitors) as threads:
            list(threads.map(send, crowd))
        took = time.monotonic() - began
        for visitor in crowd:
            visitor.rerun()  # a table that was cleared for a later one would be gone now
    kept = sum(f"{rows:,} rows" in visitor.text for visitor in crowd)
    told = sum(visitor.errors in ([FULL], [BUSY]) for visitor in crowd)
    return [
        (
            f"{visitors} uploads of {len(file) / MB:.0f} MB at once are each kept or refused with a reason",
            f"{kept} kept and {told} refused, in {took:.0f} s",
            kept > 0 and kept + told == visitors,
        ),
        _under_the_limit(peak),
    ]


def uploads_in_a_row(count: int) -> list[Finding]:
    """One server takes a different table from each visitor in turn, and compares methods on it."""
    failures = []
    finished = 0
    began = time.monotonic()
    with serving() as server, PeakMemory(server) as peak:
        for number in range(count):
            try:
                failure = _compare_own_table(server, number)
            except (OSError, LookupError) as error:  # a wait in vain is an OSError too
                failures.append(f"number {number + 1} stopped the series: {str(error).splitlines()[0]}")
                break
            if failure:
                failures.append(f"number {number + 1}: {failure}")
            else:
                finished += 1
    found = "; ".join([f"{finished} of {count} in {time.monotonic() - began:.0f} s", *failures])
    return [
        (f"{count} different uploads in a row each get their comparison", found, not failures),
        _under_the_limit(peak),
    ]


def _compare_own_table(server: Server, number: int) -> str:
    """What went wrong, if anything did."""
    with Analyst(server, number, SERIES_ROWS[number % len(SERIES_ROWS)]) as analyst:
        analyst.prepare_evaluation()
        analyst.set("Run comparison")
        analyst.finish()
    if analyst.errors:
        return analyst.errors[0]
    return "" if analyst.tables() else "no scores on the page"


def _under_the_limit(peak: PeakMemory) -> Finding:
    found = f"{peak.bytes / MB:,.0f} MB of {limits.WORKSPACES_BYTES / MB:,.0f} MB"
    return "Peak memory meanwhile, workers included, is under the limit", found, peak.bytes <= limits.WORKSPACES_BYTES
