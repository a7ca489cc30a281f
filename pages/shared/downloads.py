"""The Report page's download buttons."""

import time
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from .data import current_table

CARD_TAB, SETTLING_SECONDS = "Model card", 0.8


def download(label: str, make: Callable[[], str | bytes], ending: str, primary: bool = False) -> None:
    """The file is made on the click, in a thread that has no workspace of its own."""
    editing = st.session_state.get("report.tab") == CARD_TAB

    def settled() -> str | bytes:
        # A text field sends its text as it loses the focus, which may be to this very click.
        time.sleep(SETTLING_SECONDS * editing)
        return make()

    st.download_button(
        label, settled, f"{Path(current_table().name).stem}-{ending}", key=f"download.{ending}", on_click="ignore",
        icon=":material/download:", type="primary" if primary else "secondary",
    )  # fmt: skip
