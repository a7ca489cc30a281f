"""Show a generated script."""

import streamlit as st

from core.data.samples import sample_csv

from .state import workspace

_SHOWN_LINES = 24


def show_code(script: str, file_name: str) -> None:
    sample = workspace().sample
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the script", script, file_name, "text/x-python",
            key=f"script.{file_name}", icon=":material/download:", on_click="ignore",
        )  # fmt: skip
        if sample:
            st.download_button(
                "Download its data", lambda: sample_csv(sample), f"{sample}.csv", "text/csv",
                key=f"script.{file_name}.data", icon=":material/table:", on_click="ignore",
            )  # fmt: skip
        st.caption(f"Put it beside the data file and run `python {file_name}`. It needs no Foldwise.")
    st.code(script, "python", line_numbers=True, height=480 if script.count("\n") > _SHOWN_LINES else "content")
