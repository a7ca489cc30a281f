"""The Lessons section: one page for each lesson of the catalogue."""

from functools import partial

import streamlit as st

from core.lessons.catalogue import LESSONS
from pages.parts.lesson_host import show_lesson


def lesson_pages() -> list[st.Page]:
    """In the catalogue's order. Each page knows the others, since Next can lead into another lesson."""
    pages: dict[str, st.Page] = {}
    for lesson in LESSONS.values():
        script = partial(show_lesson, lesson, pages)
        pages[lesson.path] = st.Page(script, title=lesson.title, icon=f":material/{lesson.icon}:", url_path=lesson.path)
    return list(pages.values())
