"""Things go wrong in the middle of a job."""

import time

import psutil

from .analyst import Analyst
from .neighbours import Finding
from .server import Server, alive, serving, wait_for

MOST_CANCEL_SECONDS = 2.0
MOST_ORPHAN_SECONDS = 10.0
ROWS = 4_000  # a comparison of several seconds


def _comparing(analyst: Analyst) -> None:
    analyst.prepare_evaluation()
    analyst.set("Run comparison")
    analyst.watch(lambda: analyst.fits_done)


def killed_worker_and_closed_tab(server: Server) -> list[Finding]:
    """Neither may change a comparison's numbers."""
    with Analyst(server, 70, ROWS) as staying, Analyst(server, 71, ROWS) as leaving:
        _comparing(leaving)
        leaving.close_tab()
        _comparing(staying)
        workers = server.workers()
        victim = max(workers, key=lambda worker: worker.cpu_percent(0.05))  # the express worker may be idle
        victim.kill()
        staying.rerun()
        in_mid_run = staying.busy
        staying.finish()
        leaving.open("compare")
        leaving.finish()
        wait_for(lambda: len(set(server.workers()) - {victim}) >= len(workers), "a new worker")
        findings = []
        for what, analyst, happened in (
            ("A worker is killed in mid-run", staying, in_mid_run),
            ("A tab is closed in mid-run and opened again", leaving, True),
        ):
            same = not analyst.errors and analyst.shown_numbers() == analyst.right_numbers()
            findings.append((what, "the numbers equal `evaluate`" if same else "wrong numbers", same and happened))
    return findings


def cancel(server: Server) -> list[Finding]:
    """Cancel must be quick and keep the finished trials."""
    with Analyst(server, 72, 2_000) as analyst:
        analyst.arrive()
        analyst.start_long_search()
        analyst.watch(lambda: analyst.all("plotly_chart") and analyst.fits_done >= 10)
        began = time.monotonic()
        analyst.set("Cancel")
        analyst.finish()
        took, kept = time.monotonic() - began, "Winner" in analyst.text and not analyst.errors
    finding = f"{took:.1f} s to the redrawn page, finished trials {'kept' if kept else 'lost'}"
    return [("Cancel ends a forest search", finding, kept and took < MOST_CANCEL_SECONDS)]


def stopped_server(killed: bool) -> list[Finding]:
    """Whether asked to end or killed in mid-search, the server must leave no worker behind."""
    with serving() as server, Analyst(server, 73, 2_000) as analyst:
        analyst.arrive()
        analyst.start_long_search()
        analyst.watch(lambda: analyst.fits_done)
        processes, began = server.tree(), time.monotonic()
        stop = server.process.kill if killed else server.process.terminate
        stop()
        while (left := list(filter(alive, processes))) and time.monotonic() - began < MOST_ORPHAN_SECONDS:
            time.sleep(0.05)
        took = time.monotonic() - began
        for process in left:
            process.kill()
        psutil.wait_procs(left, 5)
    finding = f"{len(processes) - len(left)} of {len(processes)} processes gone in {took:.1f} s"
    how = "is killed" if killed else "is asked to end"
    return [(f"No worker outlives a server that {how}", finding, not left)]
