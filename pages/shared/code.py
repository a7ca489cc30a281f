"""Show a generated script."""

import streamlit as st

from core.data.samples import sample_csv

from ..server.downloads import download
from .state import workspace

_SHOWN_LINES = 24


def show_code(script: str, file_name: str) -> None:
    sample = workspace().sample
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download the script", lambda: script, file_name)
        if sample:
            download("Download its data", lambda: sample_csv(sample), f"{sample}.csv", icon=":material/table:")
        st.caption(f"Put it beside the data file and run `python {file_name}`. It needs no Foldwise.")
    st.code(script, "python", line_numbers=True, height=480 if script.count("\n") > _SHOWN_LINES else "content")
