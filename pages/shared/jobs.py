"""Start background work from a page, and show how it is going."""

from collections.abc import Callable, Iterator
from typing import Any

import streamlit as st

from core.running.jobs import CANCEL_SECONDS, Job, Outcome, duration, jobs_running
from core.running.runner import Runner

from .state import workspace

GLANCE_SECONDS, QUICK_SECONDS = 0.05, 1.5
# A changed chart is built anew in the browser, which a slow one cannot do twice a second.
REDRAW_SECONDS = 2.5
# By the number of jobs on the server: a class that redrew its live charts twice a second would use up a core.
REFRESH_SECONDS = {0: 0.5, 4: 1.5, 12: 4.0}


def start(slot: str, label: str, work: Callable[[Runner], Iterator[Outcome]], inputs: Any = None) -> Job[Outcome]:
    """Replace the slot's job. Waits a moment: for a quick job to end, or for a long one's first result."""
    jobs = workspace().jobs
    if slot in jobs:
        jobs[slot].cancel()
    job = jobs[slot] = Job(label, work, inputs)
    while not job.wait(GLANCE_SECONDS) and job.elapsed < QUICK_SECONDS:
        if job.result is not None and job.runner.seconds_expected > 2 * QUICK_SECONDS:
            break
    return job


def follow(slot: str, live: Callable[[Any], object] | None = None) -> Job[Any] | None:
    """Show the slot's progress, with `live` drawing partial results; or how the job ended, unless it ended well."""
    job = workspace().jobs.get(slot)
    if job is None:
        return None
    if not job.running:
        st.session_state.pop(f"drawn.{slot}", None)
    if job.running:
        pace = _pace()
        st.fragment(_watch, run_every=pace)(slot, live, pace)
        if not job.running:  # it ended while being drawn, and the page would draw the result a second time
            st.rerun()
    elif job.state == "failed":
        st.error(job.error, icon=":material/error:")
    elif job.state == "cancelled":
        kept = " before anything had finished." if job.result is None else ". The finished work is kept."
        st.info(f"Cancelled{kept}", icon=":material/stop_circle:")
    return job


def _status(job: Job[Any]) -> str:
    parts, runner = [f"**{job.label}**"], job.runner
    if runner.fits_expected:
        parts.append(f"{min(runner.fits_done, runner.fits_expected):,} of {runner.fits_expected:,} fits")
    if place := job.place:
        parts.append(f"waiting for a worker, number {place} in the queue")
    elif left := job.seconds_left:
        parts.append(f"about {duration(left)} left")
    return " · ".join(parts)


def _pace() -> float:
    running = jobs_running()
    return max(seconds for least, seconds in REFRESH_SECONDS.items() if running >= least)


def _cancel(job: Job[Any]) -> None:
    job.cancel()
    job.wait(2 * CANCEL_SECONDS)  # so that this very click shows the end


def _watch(slot: str, live: Callable[[Any], object] | None, pace: float) -> None:
    job = workspace().jobs.get(slot)
    if job is None or not job.running or pace != _pace():
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, _status(job))
        st.button("Cancel", key=f"cancel.{slot}", icon=":material/stop_circle:", on_click=_cancel, args=(job,))
    if live and job.result is not None:
        started, at, result = st.session_state.get(f"drawn.{slot}", (None, 0.0, None))
        if started is not job.runner or job.elapsed - at > REDRAW_SECONDS:
            _, _, result = st.session_state[f"drawn.{slot}"] = (job.runner, job.elapsed, job.result)
        live(result)
