"""Give a presentation mode to the pages that a lecture shows."""

from pathlib import Path

import streamlit as st


def present_switch() -> None:
    """Draw the Present switch, and enlarge the page while it is on.

    The address keeps the switch, as in the lessons, so that a link can open a page for the projector.
    """
    if st.toggle("Present", key="present", bind="query-params", help="Large type, with no menu and no sidebar."):
        st.html(Path(__file__).with_suffix(".css"))
        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        st.container(key="clicker").html(f"<script>{script}</script>", unsafe_allow_javascript=True)
