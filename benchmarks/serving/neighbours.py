"""Visitors with tables of their own run jobs at once. Each scenario returns rows of (check, finding, passed)."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Barrier

from core.limits import MB

from .analyst import MARKER, Analyst
from .server import PATIENCE_SECONDS, WORKERS, Server

Finding = tuple[str, str, bool]

ROWS = 1_000
LARGE_ROWS = 200_000  # far past the 1 MB at which the multipart parser would turn to the disk


def compare_alongside(server: Server, visitors: int) -> list[Finding]:
    """All compare at the same moment, and each must get their own numbers and files."""
    together, workers = Barrier(visitors, timeout=PATIENCE_SECONDS), []

    def work(analyst: Analyst) -> tuple[list[list[str]], dict[str, bytes]]:
        analyst.prepare_evaluation()
        together.wait()
        analyst.set("Run comparison")
        analyst.finish()
        workers.append(len(server.workers()))
        return analyst.shown_numbers(), analyst.download_everything()

    with ExitStack() as stack, ThreadPoolExecutor(visitors) as threads:
        analysts = [stack.enter_context(Analyst(server, number, ROWS)) for number in range(visitors)]
        numbers, files = zip(*threads.map(work, analysts))
    right = sum(shown == analyst.right_numbers() for shown, analyst in zip(numbers, analysts))
    distinct = len({str(shown) for shown in numbers})
    private = sum(analyst.markers_seen() == {analyst.marker} for analyst in analysts)
    marked = [[url for url, file in own.items() if MARKER.encode() in file] for own in files]
    urls = [url for own in marked for url in own]
    errors = sum(len(analyst.errors) for analyst in analysts)
    return [
        (
            "Each visitor's scores and intervals equal `evaluate` on their file",
            f"{right} of {visitors}, {distinct} different",
            right == distinct == visitors,
        ),
        ("Pages and downloads hold their own marker and no other", f"{private} of {visitors}", private == visitors),
        (
            "No two visitors share the URL of a marked download",
            f"{len(set(urls))} URLs for {len(urls)} files",
            all(marked) and len(set(urls)) == len(urls),
        ),
        ("Workers stay capped", f"{max(workers)} of {WORKERS}", max(workers) == WORKERS),
        ("No error on screen", str(errors), not errors),
    ]


def queue_places(server: Server, visitors: int) -> list[Finding]:
    """Fits of a second or so, for quick turns show no place."""
    together = Barrier(visitors, timeout=PATIENCE_SECONDS)

    def work(analyst: Analyst) -> bool:
        analyst.arrive()
        analyst.start_long_search()
        together.wait()
        analyst.watch(lambda: "in the queue" in analyst.text or analyst.fits_done > 20)
        waited = "in the queue" in analyst.text
        together.wait()
        analyst.set("Cancel")
        analyst.finish()
        return waited

    with ExitStack() as stack, ThreadPoolExecutor(visitors) as threads:
        analysts = [stack.enter_context(Analyst(server, number, 2_000)) for number in range(visitors)]
        shown = sum(threads.map(work, analysts))
    return [("Waiting searches show their place", f"{shown} of {visitors} did", shown >= visitors - WORKERS)]


def small_beside_large(server: Server) -> list[Finding]:
    """A long search must not hold up a short comparison."""

    def seconds_to_compare(number: int) -> float:
        with Analyst(server, number, ROWS) as analyst:
            analyst.prepare_evaluation()
            began = time.monotonic()
            analyst.set("Run comparison")
            analyst.finish()
            return time.monotonic() - began

    alone = seconds_to_compare(52)
    with Analyst(server, 50, 2_000) as large:
        large.arrive()
        large.start_long_search()
        large.watch(lambda: large.fits_done)
        beside = seconds_to_compare(51)
        large.rerun()
        outlasted = large.busy
        large.set("Cancel")
        large.finish()
    return [("A small job ends while a long search runs", f"{beside:.1f} s, against {alone:.1f} s alone", outlasted)]


def nothing_left_about(server: Server) -> list[Finding]:
    """Comes last, so that it also finds what other scenarios left."""
    holding: set[str] = set()

    def look() -> None:
        time.sleep(0.3)  # for the server to take in what was sent
        kept = (server.folder / "foldwise" / "workspaces").resolve()
        holding.update(path for path in server.files_holding(MARKER) if kept not in Path(path).parents)

    with Analyst(server, 60, LARGE_ROWS) as analyst:
        analyst.arrive(midway=look)
        was_read = f"{LARGE_ROWS:,} rows" in analyst.text
        analyst.start_long_search()
        look()
        analyst.set("Cancel")
        analyst.finish()
        analyst.go("")
        analyst.upload("broken.xlsx", b"PK\3\4" + analyst.marker.encode() * 1000)
        was_refused = bool(analyst.errors)
        look()
    return [
        (
            f"No marker outside the kept workspaces, with a {len(analyst.file) / MB:.0f} MB upload and a refusal",
            ", ".join(sorted(holding)) or "none found",
            was_read and was_refused and not holding,
        )
    ]
