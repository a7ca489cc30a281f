"""What a lesson needs in a room: its place in the URL, next and previous, presentation mode, Share and Reset."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import segno
import streamlit as st

from core.lessons.catalogue import LESSONS, STOPS
from core.lessons.lesson import QUIZ, Control, Lesson

OWN_TABLE = "lesson_own_table"
_DESTINATION = "lesson_destination"
_LAST = "lesson_last"


@cache
def _inline(name: str) -> str:
    tag = "style" if name.endswith(".css") else "script"
    return f"<{tag}>{Path(__file__).with_name(name).read_text(encoding='utf-8')}</{tag}>"


def _cover() -> None:
    st.session_state["reveal"] = False


def _head_for(at: int, reveal_first: bool) -> None:
    """A remote has only Next, which must not skip a hidden answer."""
    if reveal_first and not st.session_state.get("reveal"):
        st.session_state["reveal"] = True
        return
    st.session_state[_DESTINATION] = *STOPS[at], st.session_state.get("present", False)


def _arrive(lesson: Lesson, pages: Mapping[str, st.Page]) -> None:
    """Finish a step of Next or Previous, which may lead into another lesson."""
    slug, stop, presenting = st.session_state[_DESTINATION]
    if slug != lesson.slug:
        st.switch_page(pages[slug])
    del st.session_state[_DESTINATION]
    st.session_state.update(scene=stop, present=presenting, reveal=False)


def _moves(at: int, hides_answer: bool) -> None:
    # Presentation remotes send Page Up and Page Down.
    for to, label, icon, shortcut in ((at - 1, "Previous", "left", "PageUp"), (at + 1, "Next", "right", "PageDown")):
        st.button(
            label, key=f"lesson_{label.lower()}", icon=f":material/chevron_{icon}:", shortcut=shortcut,
            disabled=not 0 <= to < len(STOPS), on_click=_head_for, args=(to, hides_answer and to > at),
        )  # fmt: skip


def toolbar(lesson: Lesson, pages: Mapping[str, st.Page]) -> tuple[str, bool]:
    """Returns the scene (or the quiz) to show, and whether it is being presented."""
    if _DESTINATION in st.session_state:
        _arrive(lesson, pages)
    elif st.session_state.get(_LAST, lesson.slug) != lesson.slug and st.query_params.get("scene") not in lesson.stops:
        # Come by the menu, which would carry over the last lesson's scene and give away this one's answer.
        st.session_state.update(scene=lesson.stops[0], reveal=False)
    st.session_state[_LAST] = lesson.slug
    with st.container(key="lesson_bar", horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{list(LESSONS).index(lesson.slug) + 1} · {lesson.title}**", width="content")
        stop = st.segmented_control(
            "Scene", lesson.stops, default=lesson.stops[0], required=True, key="scene", bind="query-params",
            label_visibility="collapsed", on_change=_cover, wrap=True,
        )  # fmt: skip
        with st.container(key="lesson_moves", horizontal=True, horizontal_alignment="right", gap="xsmall"):
            _moves(STOPS.index((lesson.slug, stop)), stop != QUIZ and lesson.scene(stop).guess is not None)
            presenting = st.toggle("Present", key="present", bind="query-params")
    styles = _inline("lesson.css")
    if presenting:
        styles += _inline("lesson_presenting.css")
    st.html(styles)
    st.container(key="lesson_script").html(_inline("lesson_keys.js"), unsafe_allow_javascript=True)
    return stop, presenting


def show_control(control: Control) -> Any:
    """Returns its setting, which the URL keeps under the control's name."""
    label = control.label
    options = list(control.options)
    bound: dict[str, Any] = {"key": control.name, "bind": "query-params"}
    if control.kind == "slider":
        return st.select_slider(label, options, control.default, **bound)
    if control.kind == "choice":
        return st.segmented_control(label, options, default=control.default, required=True, width="stretch", **bound)
    if control.kind == "switch":
        return st.toggle(label, control.default, **bound)
    return st.number_input(label, min(options), max(options), control.default, **bound)


def _reset(lesson: Lesson) -> None:
    for name, control in lesson.controls.items():
        st.session_state[name] = control.default
    for key in [key for key in st.session_state if str(key).startswith(f"guess_{lesson.slug}")]:
        st.session_state[key] = None
    st.session_state[OWN_TABLE] = False
    _cover()


@st.dialog("Share this lesson")
def _share(link: str, on_own_table: bool) -> None:
    url = urljoin(st.context.url or "", link)
    st.container(horizontal_alignment="center").image(segno.make(url, micro=False).png_data_uri(scale=10), width=320)
    st.code(url, language=None, wrap_lines=True)
    st.caption("The link holds the settings and the seed, and never any of your data.")
    if on_own_table:
        st.caption("It opens the built-in table, so its numbers will differ from those on your screen.")
    if urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
        st.caption("This address works on this computer only. To reach a class, see `docs/serving.md`.")


def share_and_reset(lesson: Lesson, stop: str, settings: Mapping[str, Any], on_own_table: bool) -> None:
    """Two buttons: one shows a link and QR code for these settings, and one restores the lesson's defaults."""
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        sharing = st.button("Share", icon=":material/qr_code_2:", width="stretch")
        st.button("Reset", icon=":material/restart_alt:", width="stretch", on_click=_reset, args=(lesson,))
    if sharing:
        link = lesson.link(stop, settings)
        if st.session_state.get("reveal"):
            link += "&reveal=true"
        _share(link, on_own_table)
