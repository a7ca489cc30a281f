"""Host the lessons' player in the dashboard, and compute the views that the site does not store."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from core.lessons.lesson import Lesson
from core.lessons.tables import Data, cautious_rows, own_table
from core.site.requests import answer

from . import session


@cache
def _source(suffix: str) -> str:
    return Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")


def _own_table() -> Data:
    dataset = session.desk().workspace.table.dataset
    data: Data = session.desk().derived("lessons", dataset, lambda: own_table(cautious_rows(dataset), dataset.source))
    return data


def _nothing() -> None:
    """Do nothing. A component reports only those values for which it has a callback."""


def show_lesson(lesson: Lesson) -> None:
    """Draw a lesson's player, and compute the view that it asks for.

    The player keeps the address and the answers itself. lesson_host.js says what it sends.
    """
    key = f"player_{lesson.slug}"
    sent: Mapping[str, Any] = st.session_state.get(key) or {}
    data: dict[str, Any] = {"slug": lesson.slug}
    if request := sent.get("request"):
        data |= {"request": request, "view": answer(lesson, request, _own_table)}
    host = st.components.v2.component("lesson", js=_source(".js"), css=_source(".css"), isolate_styles=False)
    mounted = host(key=key, data=data, on_request_change=_nothing)
    # After a restart the tab has a new session, which learns of the request only once the component is drawn.
    if mounted.get("request") != request:
        st.rerun()
