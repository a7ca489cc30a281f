"""Shows any scene or quiz. Results on built-in data are shared by all visitors; those on a user's table never are."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core.charts.lessons import Look, Spec, panel_figure
from core.data.problem import Problem
from core.lessons.lesson import QUIZ, Guess, Lesson, Result, Scene
from core.lessons.serving import scene_result
from core.lessons.tables import Data, own_table
from core.notices import InputError

from . import session
from .lesson_room import OWN_TABLE, share_and_reset, show_control

Settings = tuple[tuple[str, Any], ...]
Private = tuple[Data, Callable[[Scene, Settings], Result]]  # a user's table, and the cache of results on it

# lesson.css swaps this grey for the theme's text colour, so one figure serves light and dark.
INK = "rgb(127, 128, 129)"
LOOKS = {False: Look(INK, 14), True: Look(INK, 18)}
SHARED_RESULTS = 512
SHARED_FIGURES = 256
OWN_RESULTS = 16


class _Ready(go.Figure):
    """Hands Streamlit a finished figure, which it would otherwise check and copy on every rerun."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self._spec = spec

    def to_dict(self) -> Spec:
        return self._spec


def _draw(result: Result, presenting: bool, revealed: bool) -> list[go.Figure]:
    return [_Ready(panel_figure(panel, LOOKS[presenting], revealed)) for panel in result.panels]


# Unlike lru_cache, this makes a class that opens one link together wait for a single computation.
@st.cache_resource(max_entries=SHARED_RESULTS, show_spinner=False)
def _shared_result(slug: str, label: str, settings: Settings) -> Result:
    return scene_result(slug, label, dict(settings))


_shared_figures = lru_cache(SHARED_FIGURES)(_draw)


def _private(problem: Problem) -> Private:
    data = own_table(problem)
    return data, lru_cache(OWN_RESULTS)(lambda scene, settings: scene.run(dict(settings), data))


def _own_data(scene: Scene) -> Private | None:
    """Offers the table of the Data page."""
    if not st.toggle("Use my table", key=OWN_TABLE, persist_state="session"):
        return None
    try:
        problem = session.desk().workspace.table.dataset.problem
        if scene.needs_classes and not problem.classes:
            raise InputError("This scene needs classes, and your target is an amount.")
        return session.desk().derived("lessons", problem, lambda: _private(problem))
    except InputError as error:
        st.caption(f":orange[:material/info:] {error} The built-in table is shown.")
        return None


def _predict(guess: Guess, key: str, result: Result, place: Any) -> bool:
    """The question and its answer take turns in one place. Returns whether the answer is out."""
    with place.container(horizontal=True, vertical_alignment="center", key="lesson_guess"):
        words = st.container(width="stretch")
        options = st.empty()
        revealed = st.toggle("Reveal", key="reveal", bind="query-params")
    if not revealed:
        words.markdown(f"**Predict.** {guess.prompt}")
        options.pills(
            "Your prediction", guess.options, key=key, label_visibility="collapsed", persist_state="page", wrap=True
        )
        return False
    said = st.session_state.get(key)
    verdict = ""
    if said is not None:
        right = guess.options.index(said) == result.answer
        verdict = ":green-badge[:material/check: As you predicted] " if right else f":orange-badge[You said: {said}] "
    words.markdown(verdict + result.takeaway)
    return True


def show_scene(lesson: Lesson, scene: Scene, presenting: bool) -> None:
    """Controls beside the charts, and the takeaway below. A scene with a guess hides its answer until asked."""
    st.header(scene.question, anchor=False)
    with st.container(key="lesson_stage"):
        side, stage = st.columns([1, 4.3], gap="medium")
    with side, st.container(key="lesson_controls", gap="xsmall"):
        settings = tuple((control.name, show_control(control)) for control in scene.controls)
        own = _own_data(scene) if scene.table else None
        if scene.table:
            st.caption((own[0] if own else scene.table()).note)
        share_and_reset(lesson, scene.label, dict(settings), own is not None)
    compute = partial(own[1], scene) if own else partial(_shared_result, lesson.slug, scene.label)
    try:
        result = compute(settings)
    except InputError as error:
        stage.warning(str(error), icon=":material/warning:")
        return
    takeaway = st.container(key="lesson_takeaway")
    revealed = True
    if scene.guess:
        revealed = _predict(scene.guess, f"guess_{lesson.slug}_{scene.label}", result, takeaway)
    else:
        takeaway.markdown(result.takeaway)
    draw = _draw if own else _shared_figures
    figures = draw(result, presenting, revealed)
    places = stage.columns([panel.width for panel in result.panels], gap="small")
    for at, (place, figure) in enumerate(zip(places, figures)):
        place.container(key=f"lesson_panel_{at}", height=400, border=False).plotly_chart(
            figure,
            height="stretch",
            key=f"lesson_chart_{at}",
            config={"displayModeBar": False},
            alt=result.panels[at].title or scene.question,
        )
    with st.container(
        key="lesson_formula", horizontal=True, horizontal_alignment="center", vertical_alignment="center"
    ):
        for part in result.formula if revealed else ():
            st.latex(part, width="content")


def show_quiz(lesson: Lesson) -> None:
    """The questions side by side. Any answer, right or wrong, is explained at once."""
    st.header("Check your understanding", anchor=False)
    with st.container(key="lesson_quiz"):
        places = st.columns(len(lesson.quiz), border=True)
    for at, (place, question) in enumerate(zip(places, lesson.quiz)):
        key = f"guess_{lesson.slug}_{at}"
        answer = place.radio(f"**{question.prompt}**", list(question.options), None, key=key, persist_state="session")
        if answer == question.right:
            place.success(f"**Right.** {question.options[answer]}")
        elif answer is not None:
            place.warning(f"**Not quite.** {question.options[answer]}")
    with st.container(width=280):
        share_and_reset(lesson, QUIZ, {}, on_own_table=False)
