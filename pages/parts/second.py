"""Offer the upload of a second table, on which the model is validated."""

import streamlit as st

from core.notices import counted, quoted
from core.workspace.open_table import OpenTable
from core.workspace.table_actions import UseSecond

from ..server.uploads import uploader
from . import session


def second_table_widgets(table: OpenTable) -> None:
    """Draw the sidebar's controls that upload or remove a second table."""
    key = table.key
    with st.expander("Second table", expanded=table.second is not None):
        st.caption(
            "Rows from another site or a later time. The model is fitted on the first table and scored on these."
        )
        uploader("Upload a second table", lambda name, data: session.act(UseSecond(key, name, data)))
        if second := table.second:
            st.caption(f"{quoted(second.name)}: {counted(len(second.table.frame), 'row')}.")
            st.button("Remove it", on_click=session.act, args=(UseSecond(key),))
