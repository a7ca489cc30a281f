"""Show a generated script."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.data.samples import sample_csv
from core.experiments.result import ExperimentResult

from ..server.downloads import download
from . import session

_SHOWN_LINES = 24


def show_code(result: ExperimentResult[Any], reading: object, write: Callable[[], str], file_name: str) -> None:
    """`write` makes the script of `result`; it is called again only for another `reading` of it."""
    dataset = result.experiment.dataset
    if not dataset.has_table:
        st.markdown("A script reads the original file, and the workspace file did not keep this result's.")
        return
    script = session.desk().derived("script", (result, reading), write)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download the script", lambda: script, file_name)
        if sample := dataset.source.sample:
            download("Download its data", lambda: sample_csv(sample), f"{sample}.csv", icon=":material/table:")
        st.caption(f"Put it beside the data file and run `python {file_name}`. It needs no Foldwise.")
    st.code(script, "python", line_numbers=True, height=480 if script.count("\n") > _SHOWN_LINES else "content")
