"""Draw homework: the lecturer's link, the question for the student's number, and the way to hand in."""

from urllib.parse import urlsplit

import streamlit as st

from core.notices import InputError, quoted
from core.workspace.file.saving import save_workspace
from core.workspace.homework.link import STUDENT, TABLE, Homework, StartHomework, link_to, query_for
from core.workspace.student import Student

from ..server.downloads import download
from ..server.sharing import is_loopback
from ..widgets import display
from . import session

_HAND_IN = "Save workspace to hand in"


def _leave_link() -> None:
    """Take the link out of the address, so that a reload keeps what the student has changed since."""
    st.query_params.clear()


def _start(homework: Homework, student: Student) -> None:
    session.desk().act(StartHomework(homework, student))
    _leave_link()


def _ask_for_number(homework: Homework, number: str) -> bool:
    """Draw the question, and return whether the homework has been started."""
    experiment = homework.asked.experiment
    candidate = experiment.candidates[0]
    st.header("Homework", anchor=False)
    st.markdown(f"{experiment.dataset.describe()} · {candidate.in_markdown(candidate.describe())}")
    with st.form("homework", width=480):
        typed = st.text_input("Your student number", number, autocomplete="off")
        st.caption(
            "It gives you random splits of your own. Starting takes up your lecturer's settings; your earlier tables "
            "and results stay, and **Undo** goes back."
        )
        if st.form_submit_button("Start the homework", type="primary"):
            try:
                _start(homework, Student.numbered(typed))
                return True
            except InputError as error:
                display.error(str(error))
    return False


def stands_at_a_link(page: str) -> bool:
    """Take up a link to homework, if the address is one. Return whether that has filled the screen."""
    if TABLE not in st.query_params:
        return False
    query = st.query_params.to_dict()
    desk = session.desk()
    started = desk.workspace.choices.homework_of
    try:
        homework = desk.derived("homework", (page, query), lambda: Homework.in_link(page, query))
        named = Student.numbered(query[STUDENT]) if STUDENT in query else None
        # Whoever follows a link a second time may not mean to have their settings reset, and so is asked.
        if named and not started:
            _start(homework, named)
            return False
    except InputError as error:
        st.header("This homework link does not work", anchor=False)
        display.error(f"{error}\n\nNothing was changed. Copy the whole link again, or ask your lecturer for a new one.")
    else:
        known = named or started
        if _ask_for_number(homework, known.number if known else ""):
            st.rerun()
    st.button("Keep my present settings", on_click=_leave_link)
    return True


def hand_in() -> None:
    """Draw the button that saves a student's work, once they have started some homework."""
    desk = session.desk()
    if not (student := desk.workspace.choices.homework_of):
        return
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**Homework** of {quoted(student.number)}")
        if (seed := desk.workspace.choices.seed) != student.seed:
            st.markdown(f":orange[:material/warning:] The seed is {seed}, and yours is {student.seed}.")
        download(_HAND_IN, lambda: save_workspace(desk.snapshot()), f"{student.number}-workspace.zip")


def _link(page: str) -> None:
    address = st.context.url or f"/{page}"
    st.caption("This link opens the page as it is set up now. Each student's number gives them a seed of their own.")
    place = st.container()
    typed = st.text_input("For one student (optional)", placeholder="Their number", key="homework.student")
    student = Student.numbered(typed) if typed else None
    query = query_for(session.desk().workspace, page, student)
    caveats = Homework.in_link(page, query).caveats  # so a link that would not open is never handed out
    place.code(link_to(address, query), language=None, wrap_lines=True)
    if student:
        st.caption(f"Their seed is {student.seed}.")
    if is_loopback(urlsplit(address).hostname):
        caveats.append("This address means each student's own computer. For a shared server, copy the link there.")
    for caveat in caveats:
        st.caption(f":orange[:material/warning:] {caveat}")


def set_as_homework(page: str) -> None:
    """Draw the expander from which a lecturer copies a link to this page."""
    if (section := st.expander("Set as homework", key="homework.link", on_change="rerun")).open:
        with section:
            try:
                _link(page)
            except InputError as error:
                st.caption(f":orange[:material/warning:] {error}")
