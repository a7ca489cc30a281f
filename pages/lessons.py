"""The Lessons section has one page for each lesson of the catalogue."""

from functools import partial

import streamlit as st

from core.lessons.catalogue import LESSONS
from pages.parts.lesson_host import show_lesson


def lesson_pages() -> list[st.Page]:
    """Return a page for each lesson, in the catalogue's order."""
    return [
        st.Page(
            partial(show_lesson, lesson), title=lesson.title, icon=f":material/{lesson.icon}:", url_path=lesson.path
        )
        for lesson in LESSONS.values()
    ]
