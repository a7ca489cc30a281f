"""Between a visitor's workspace and its file."""

from dataclasses import fields
from typing import Any

import streamlit as st

from core.data.table import Table
from core.notices import InputError
from core.running.jobs import Job
from core.version import versions
from core.workspace.saved import Jobs, Kept, Work
from core.workspace.workspace_file import Saved, open_workspace, save_workspace

from ..server.downloads import download
from ..server.receiving import WORKSPACE_FILE_BYTES
from ..server.uploads import uploader
from ..server.visitors import RULE
from .data import current_table, named_after_table
from .state import Workspace, workspace

SAVED_WITH = "saved_with"


def snapshot(space: Workspace, table: Table) -> Saved:
    """A job that is still running is saved as far as it has come."""
    kept: dict[str, Any] = {}
    for slot in (entry.name for entry in fields(Jobs)):
        if job := space.jobs.get(slot):
            complete = job.state == "done"  # first, or a job that ends just now could pass a part off as the whole
            if job.result is not None:
                kept[slot] = Kept(job.label, job.result, job.inputs, complete)
    work = Work(
        space.sample, space.read_options, space.spec, dict(space.settings), dict(space.card), Jobs(**kept),
        list(space.searches), list(space.test_openings),
    )  # fmt: skip
    return Saved(table, space.source, work)


def restore(space: Workspace, saved: Saved) -> None:
    work, jobs = saved.work, {}
    for slot, kept in vars(work.jobs).items():
        if kept:
            jobs[slot] = Job.finished(kept.label, kept.result, kept.inputs)
            jobs[slot].state = "done" if kept.complete else "cancelled"
    settings = dict(work.settings)
    if saved.versions != versions():
        settings.setdefault(SAVED_WITH, ", ".join(f"{name} {number}" for name, number in saved.versions.items()))
    reopened = Workspace(
        table=saved.table, source=saved.source, sample=work.sample, read_options=work.read_options, spec=work.spec,
        settings=settings, jobs=jobs, searches=work.searches, test_openings=work.test_openings, card=work.card,
    )  # fmt: skip
    space.close()
    vars(space).update(vars(reopened))


def open_file(name: str, data: bytes) -> None:
    try:
        restore(workspace(), open_workspace(data))
    except InputError as error:
        st.session_state["report.refusal"] = str(error)
    else:
        st.toast("The workspace is open.", icon=":material/check_circle:")


def workspace_box() -> None:
    space, table = workspace(), current_table()
    st.subheader("Workspace file", anchor=False)
    st.caption(
        f"{RULE} This file keeps your data, settings, results and card text, to reopen on any Foldwise server. Stale "
        "results keep their rows in it too."
    )
    download("Save workspace", lambda: save_workspace(snapshot(space, table)), named_after_table("workspace.zip"))
    uploader("Open a workspace (replaces this one)", open_file, most_bytes=WORKSPACE_FILE_BYTES)
