"""A file chooser that hands its file over and keeps nothing."""

from collections.abc import Callable

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx


def uploader(label: str, receive: Callable[[str, bytes], None], help_text: str | None = None) -> None:
    """`receive` is called with the file's name and content before the page is drawn again."""
    count = st.session_state.setdefault("uploads", 0)
    key = f"upload.{count}.{label}"

    def hand_over() -> None:
        st.session_state["uploads"] += 1  # a new key empties the widget, so the same file can be chosen again
        if (file := st.session_state[key]) is None:
            return
        # Streamlit would keep its own copy until the tab closes, outside the cap on workspaces.
        if (context := get_script_run_ctx()) and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
        receive(file.name, file.getvalue())

    st.file_uploader(label, key=key, on_change=hand_over, help=help_text)
