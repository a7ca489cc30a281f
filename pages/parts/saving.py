"""Save a visitor's workspace to a file, open one from a file, and have it forgotten."""

import streamlit as st

from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import save_workspace
from core.workspace.value import Workspace

from ..server.downloads import download
from ..server.receiving import WORKSPACE_FILE_BYTES
from ..server.tab import this_tab, visitor_id
from ..server.uploads import uploader
from . import keeping, session


def _open(name: str, data: bytes) -> None:
    with session.refusals():
        opened, remarks = open_workspace(data)
        session.desk().replace_with(opened)
        this_tab().news += remarks
        st.toast("The workspace is open.", icon=":material/check_circle:")


def _clear() -> None:
    session.desk().clear_earlier_work()
    st.toast("Earlier work is cleared.", icon=":material/check_circle:")


def _forget() -> None:
    with session.refusals():
        session.DESKS.forget(visitor_id())
        st.session_state["saving.forgotten"] = st.session_state.get("saving.forgotten", 0) + 1  # closes the popover
        st.toast("Your work is forgotten.", icon=":material/check_circle:")


def where_it_is_kept() -> None:
    """Say where the visitor's work is kept, and draw the button that has it forgotten."""
    st.caption(keeping.whereabouts(session.desk()))
    key = f"forget.{st.session_state.get('saving.forgotten', 0)}"
    with st.popover("Forget my work", icon=":material/delete_forever:", key=key):
        st.markdown("Deletes all your tables, settings and results from Foldwise, for good. Your own files stay.")
        st.button("Forget", type="primary", on_click=_forget)


def workspace_box(workspace: Workspace) -> None:
    """Draw the sidebar's controls that save the workspace, open another, and make room."""
    desk = session.desk()
    st.subheader("Workspace file", anchor=False)
    st.caption(
        "This file holds all your tables, earlier ones too, with your settings, results and card text, to "
        "reopen on any Foldwise server."
    )
    download("Save workspace", lambda: save_workspace(desk.snapshot()), workspace.table.source.named("workspace.zip"))
    uploader("Open a workspace (replaces this one)", _open, most_bytes=WORKSPACE_FILE_BYTES)
    with st.popover("Clear earlier work", icon=":material/delete_sweep:"):
        st.markdown(
            "Keeps only the table in use, with its latest results, its searches and every look at its test set. "
            "Running jobs are cancelled. This cannot be undone."
        )
        st.button("Clear", type="primary", on_click=_clear)
    where_it_is_kept()
