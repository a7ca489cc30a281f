"""Save a visitor's workspace to a file, and open one from a file."""

import streamlit as st

from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import save_workspace
from core.workspace.value import Workspace

from ..server.downloads import download
from ..server.receiving import WORKSPACE_FILE_BYTES
from ..server.tab import this_tab
from ..server.uploads import uploader
from ..server.visitors import RULE
from . import session


def _open(name: str, data: bytes) -> None:
    with session.refusals():
        opened, remarks = open_workspace(data)
        session.desk().replace_with(opened)
        this_tab().news += remarks
        st.toast("The workspace is open.", icon=":material/check_circle:")


def _clear() -> None:
    session.desk().clear_earlier_work()
    st.toast("Earlier work is cleared.", icon=":material/check_circle:")


def workspace_box(workspace: Workspace) -> None:
    """Draw the sidebar's controls that save the workspace, open another, and make room."""
    desk = session.desk()
    st.subheader("Workspace file", anchor=False)
    st.caption(
        f"{RULE} This file keeps all your tables, earlier ones too, with your settings, results and card text, to "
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
