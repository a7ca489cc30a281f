"""The Lessons section: one page for each lesson of the catalogue."""

from functools import partial

import streamlit as st

from core.lessons.catalogue import LESSONS
from core.lessons.lesson import QUIZ, Lesson
from pages.parts.lesson_room import toolbar
from pages.parts.lesson_scene import show_quiz, show_scene


def lesson_pages() -> list[st.Page]:
    """In the catalogue's order. Each page knows the others, since Next can lead into another lesson."""
    pages: dict[str, st.Page] = {}
    for slug, lesson in LESSONS.items():
        script = partial(_show, lesson, pages)
        pages[slug] = st.Page(script, title=lesson.title, icon=f":material/{lesson.icon}:", url_path=lesson.path)
    return list(pages.values())


def _show(lesson: Lesson, pages: dict[str, st.Page]) -> None:
    stop, presenting = toolbar(lesson, pages)
    if stop == QUIZ:
        show_quiz(lesson)
    else:
        show_scene(lesson, lesson.scene(stop), presenting)
