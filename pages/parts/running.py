"""Draw what surrounds a result: the button that runs it, its progress, how it ended, and what it is about."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from core.data.spec import TASKS
from core.experiments.differences import dataset_differences
from core.experiments.experiment_result import ExperimentResult
from core.experiments.result import Result, SomeResult, Status
from core.learning.shortcuts.compiler_turns import COMPILING
from core.notices import InputError, counted, quoted
from core.running.fits import Cost
from core.running.jobs import CANCEL_SECONDS, Job, duration, jobs_running
from core.workspace.actions import Show
from core.workspace.entries import entries
from core.workspace.history import OnATable, how_it_ended
from core.workspace.value import Workspace

from ..widgets import display
from ..widgets.inputs import bound
from . import session

SLOW_SECONDS = 120
# A changed chart is built anew in the browser, which a slow one cannot do twice a second.
REDRAW_SECONDS = 2.5
# By the number of jobs on the server: a class that redrew its live charts twice a second would use up a core.
REFRESH_SECONDS = {0: 0.5, 4: 1.5, 12: 4.0}


def _await_timing(kind: str, text: str, looks: Iterator[int]) -> None:
    """Show the formulas' guess until fits have been timed. That starts at the second look, once the page has rested."""
    st.caption(text, width="content")
    if next(looks) and session.desk().time_fits(kind):
        st.rerun()


def _show_forecast(asked: Result, cost: Cost) -> float:
    """Show what a run would take, and return its seconds, or 0 while nothing is known of them."""
    forecaster = session.desk().forecaster(asked, cost)
    is_settled = forecaster.is_settled
    fits, seconds = forecaster.forecast
    text = f"{counted(fits, 'fit')} · about {duration(seconds)}"
    if is_settled:
        st.caption(text, width="content")
        return seconds
    if isinstance(asked, ExperimentResult) and not asked.cost_is_known:
        text, seconds = f"{counted(fits, 'fit')} · timing one…", 0
    with st.container(width="content"):
        st.fragment(_await_timing, run_every=1)(asked.kind, text, count())
    return seconds


def run_button(bar: Any, label: str, workspace: Workspace, ask: Callable[[Workspace], SomeResult]) -> SomeResult | None:
    """Draw a Run button with what the run would take, and return what it would run.

    If nothing can run, say why and return None.
    """
    button = partial(
        bar.button, label, key=label, type="primary", icon=":material/play_arrow:", on_click=session.run, args=(ask,)
    )
    try:
        asked = ask(workspace)
        cost: Cost = session.desk().derived(label, workspace, asked.cost)
    except InputError as error:
        button()  # not disabled: the click that leaves a corrected field must count
        session.show_obstacle(error)
        return None
    with bar:
        seconds = _show_forecast(asked, cost)
    is_running = asked.kind in session.desk().jobs
    button(disabled=is_running)
    if seconds > SLOW_SECONDS and not is_running:
        st.warning(
            f"This will take about {duration(seconds)}. You can leave the page meanwhile, or cancel.",
            icon=":material/schedule:",
        )
    return asked


def _status(job: Job[Any]) -> str:
    parts = [f"**{job.label}**"]
    if job.runner.fits_expected:
        parts.append(job.fits_done)
    if job.runner.awaits_compiler():
        parts.append(COMPILING)
    elif place := job.place:
        parts.append(f"waiting for a worker, number {place} in the queue")
    elif left := job.seconds_left:
        parts.append(f"about {duration(left)} left")
    return " · ".join(parts)


def pace() -> float:
    """Return the seconds between two looks at a running job. They grow as the server gets busier."""
    running = jobs_running()
    return max(seconds for least, seconds in REFRESH_SECONDS.items() if running >= least)


def _cancel(job: Job[Any]) -> None:
    job.cancel()
    job.wait(2 * CANCEL_SECONDS)  # so that this very click shows the end


def progress_bar(job: Job[Any]) -> None:
    """Draw how far a job is just now, and its Cancel button."""
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, _status(job))
        st.button("Cancel", key=f"cancel.{job.label}", icon=":material/stop_circle:", on_click=_cancel, args=(job,))


def _watch(job: Job[Any], live: Callable[[Any], object] | None, seconds: float, drawn: dict[str, Any]) -> None:
    session.desk()  # watching counts as being there
    if not job.running or seconds != pace():
        st.rerun()
    progress_bar(job)
    if live and job.result is not None and job.result.has_numbers:
        if not drawn or job.elapsed - drawn["at"] > REDRAW_SECONDS:
            drawn.update(at=job.elapsed, result=job.result)
        live(drawn["result"])


def progress(job: Job[Any], live: Callable[[Any], object] | None = None) -> None:
    """Keep drawing a running job's bar and Cancel button, while `live` draws its partial results.

    The whole page is drawn again when the job ends.
    """
    seconds = pace()
    st.fragment(_watch, run_every=seconds)(job, live, seconds, {})
    if not job.running:
        st.rerun()


def follow(workspace: Workspace, kind: type[SomeResult], live: Callable[[SomeResult], object] | None = None) -> bool:
    """Show the progress of the run of this kind, and say whether there is one."""
    desk = session.desk()
    if job := desk.jobs.get(kind.kind):
        progress(job, live)
    elif len(desk.workspace.history.of(kind)) != len(workspace.history.of(kind)):
        st.rerun()  # it ended while the page was being drawn
    return job is not None


def show_ending(latest: Result | None, shown: Result | None) -> None:
    """Say so if the latest run was cancelled or failed."""
    if latest and latest.status is Status.FAILED:
        display.error(how_it_ended(latest, shown))
    elif latest and latest.status is Status.CANCELLED:
        st.info(how_it_ended(latest, shown), icon=":material/stop_circle:")


def entries_of(workspace: Workspace, kind: type[Result]) -> dict[int, str]:
    """Return the line for each earlier result of this kind, by its number. The lines are kept between two drawings."""
    metrics = [workspace.choices.metric(task) for task in TASKS]
    key = (workspace.history.results, metrics, workspace.uploads)
    return session.desk().derived(f"entries of {kind.kind}", key, partial(entries, workspace, kind))


def history_picker(workspace: Workspace, shown: Result | None) -> None:
    """Draw the sidebar's list of earlier results, once there is more than one to choose from."""
    if shown is None or len(workspace.history.showable(type(shown))) < 2:
        return
    kind = shown.kind
    labels = entries_of(workspace, type(shown))
    bound(
        st.selectbox, f"Show {kind}", labels, value=shown.number, change=lambda number: session.act(Show(kind, number))
    )


def subject_line(workspace: Workspace, result: ExperimentResult[Any] | None) -> None:
    """Name the file, target and seed of the result on screen or, with none, of the next run."""
    dataset = result.experiment.dataset if result else workspace.table.dataset
    parts = [dataset.describe(), f"seed {result.experiment.seed if result else workspace.choices.seed}"]
    if result:
        parts.insert(0, result.title)
    is_in_use = dataset.is_same_as(workspace.table.dataset)
    if is_in_use and (serious := sum(notice.serious for notice in workspace.table.dataset.plain_notices)):
        parts.append(f":orange[:material/warning: {counted(serious, 'warning')} on the Data page]")
    st.caption(" · ".join(parts))


def result_frame(
    workspace: Workspace,
    kind: type[OnATable],
    asked: OnATable | None,
    live: Callable[[OnATable], object] | None = None,
) -> OnATable | None:
    """Draw all that stands above a page's result. Return the result to draw below it, unless one is running."""
    job = session.desk().jobs.get(kind.kind)
    shown = workspace.shown(kind)
    subject_line(workspace, job.inputs if job else shown)
    if follow(workspace, kind, live):
        return None
    show_ending(workspace.history.latest(kind), shown)
    if shown and asked and not shown.experiment.own_splits:
        display.stale_banner(shown.differences(asked))
    elif shown:
        display.stale_banner(dataset_differences(shown.experiment.dataset, workspace.table.dataset))
    if shown and (own := shown.experiment.own_splits):
        st.caption(f"A program ran this on {quoted(own.describe())}. A run here takes the page's settings and splits.")
    return shown
