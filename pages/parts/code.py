"""Show a generated script."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from core.data.dataset import Dataset
from core.notices import InputError

from ..server.downloads import download
from . import session

_SHOWN_LINES = 24


def show_code(datasets: Sequence[Dataset], key: object, write: Callable[[], str], file_name: str) -> None:
    """Show and offer the script that `write` makes, which reads these datasets' files.

    `write` is called again only for another `key`.
    """
    if not datasets[0].has_table:
        st.markdown("A script reads the original file, and the workspace file did not keep this result's.")
        return
    try:
        script = session.desk().derived("script", key, write)
    except InputError as error:
        st.markdown(str(error))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download the script", lambda: script, file_name)
        for label, dataset in zip(("Download its data", "Download the second table"), datasets):
            if dataset.source.exists_only_here:
                download(label, partial(bytes, dataset.source.file or b""), dataset.table.name, icon=":material/table:")
        st.caption(f"Put it beside the data file and run `python {file_name}`. It needs no Foldwise.")
    st.code(script, "python", line_numbers=True, height=480 if script.count("\n") > _SHOWN_LINES else "content")
