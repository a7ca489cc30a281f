"""Draw a picture of one method's splits. Pointing at a split, or stepping to it, lights its score in the chart."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


@cache
def _source(suffix: str) -> str:
    return Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")


def split_picture(place: int, data: dict[str, Any]) -> None:
    """Draw the splits of the chart's lane number `place`. split_picture.js says what `data` holds."""
    # Registered anew each time: each server, and each test of a page, has a registry of its own.
    component = st.components.v2.component("split_picture", js=_source(".js"), isolate_styles=False)
    component(key=f"picture{place}", data=data | {"place": place})
