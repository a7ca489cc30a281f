"""Connect one tab to its visitor's desk. Actions and runs are sent from callbacks, before the page is drawn."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import streamlit as st

from core.experiments.result import Result
from core.learning.own import NotKept
from core.notices import InputError
from core.predictions.metrics import metrics_by_label
from core.workspace.actions import Action, Choose
from core.workspace.desk import Desk
from core.workspace.kept.kept_desk import KeptDesk
from core.workspace.value import Workspace

from ..server.tab import visitor_id
from ..server.visitors import Registry
from ..widgets import display
from ..widgets.inputs import REFUSAL, bound
from .keeping import desk_for, store

Ask = Callable[[Workspace], Result]

DESKS = Registry(desk_for, keeps=lambda: store().policy.keeps)
GLANCE_SECONDS = 0.05
QUICK_SECONDS = 1.5
FOLLOWING_SECONDS = 5.0


def desk() -> KeptDesk:
    """Return this visitor's desk."""
    return DESKS.get(visitor_id())


def _tab() -> str:
    return str(st.session_state.setdefault("session.tab", secrets.token_hex(8)))


@contextmanager
def refusals() -> Iterator[None]:
    """Catch a refusal in a callback, and keep it to be shown under the page's title."""
    try:
        with metrics_by_label():
            yield
    except InputError as error:
        st.session_state[REFUSAL] = str(error)


def act(action: Action) -> None:
    """Send an action to the desk from a callback. A refusal is shown under the page's title."""
    with refusals():
        desk().act(action, _tab())


def run(ask: Ask, page: str | None = None) -> None:
    """From a callback, run what `ask` makes of the workspace that this tab shows, and then go to `page`.

    The run waits for `draw`, since a click may arrive together with a field's new text, whose callback may come second.
    """
    st.session_state["session.run"] = ask
    st.session_state["session.next_page"] = page


def run_if_quick(ask: Ask) -> None:
    """Update the result on screen, unless that would mean a wait. Controls that are played with call this back."""
    workspace = desk().workspace
    with suppress(InputError):  # the page says why nothing can run
        asked = ask(workspace)
        has_result = workspace.history.showable(type(asked)) and asked.kind not in desk().jobs
        if has_result and asked.cost().seconds < FOLLOWING_SECONDS:
            run(ask)


def is_up_to_date() -> bool:
    """Say whether this tab still shows the present workspace. A part that is drawn alone needs to know."""
    try:
        return desk().seen_in(_tab()) == desk().workspace
    except InputError:
        return False


def has_refusal() -> bool:
    """Say whether a callback was refused, and the page has yet to show why."""
    return REFUSAL in st.session_state


def _start(ask: Ask) -> None:
    """Start a run and wait a moment: for a quick job to end, or for a long one's first result."""
    job = desk().start(ask(desk().seen_in(_tab())))
    while not job.wait(GLANCE_SECONDS) and job.elapsed < QUICK_SECONDS:
        if job.result is not None and job.runner.seconds_expected > 2 * QUICK_SECONDS:
            break


def draw() -> Workspace:
    """Carry out a waiting Undo, Redo or run, and return the workspace to draw. Each page calls it first, and once."""
    if take_step := st.session_state.pop("session.step", None):
        with refusals():
            take_step(desk(), _tab())
    ask = st.session_state.pop("session.run", None)
    if ask and not has_refusal():
        with refusals():
            _start(ask)
    workspace = desk().draw(_tab())
    st.session_state[display.PICTURE_FORMAT] = workspace.choices.picture_format
    if page := st.session_state.pop("session.next_page", None):  # only now: a rerun may cut the wait short
        st.switch_page(f"pages/{page}.py")
    return workspace


def choice(
    widget: Callable[..., Any], label: str, *args: Any, path: tuple[str, ...], value: Any, **options: Any
) -> None:
    """Draw a widget for one of the workspace's `Choices`."""

    def change(new: Any) -> None:
        act(Choose(path, tuple(new) if isinstance(new, list) else new, label))

    bound(widget, label, *args, value=value, change=change, key=".".join(path), **options)


def _ask_for(take_step: Callable[[Desk, str], None]) -> None:
    """Ask for an Undo or a Redo. Like a run, it waits for `draw`."""
    st.session_state["session.step"] = take_step


def undo_and_redo() -> None:
    """Draw Undo and Redo. They are always there, so that nothing moves when there is first something to take back."""
    buttons = (
        ("Undo", Desk.undo, "Take back", desk().undoable),
        ("Redo", Desk.redo, "Redo", desk().redoable),
    )
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall", key="steps"):
        for name, take_step, verb, change in buttons:
            st.button(
                name,
                key=name.lower(),
                type="tertiary",
                icon=f":material/{name.lower()}:",
                help=f"{verb} {change}." if change else None,
                disabled=not change,
                on_click=_ask_for,
                args=(take_step,),
            )


def show_refusal() -> None:
    """Show why the last click changed nothing.

    The message has a place even when empty, so that what follows keeps its own.
    """
    refusal = st.session_state["session.shown_refusal"] = st.session_state.pop(REFUSAL, None)
    with st.empty():
        if refusal:
            with st.container(key="refusal"):
                display.error(refusal)


def show_obstacle(error: InputError) -> None:
    """Show why nothing can run, unless a click on Run has just been refused in the same words."""
    if str(error) == st.session_state.get("session.shown_refusal"):
        return
    if isinstance(error, NotKept):
        st.caption(f":material/info: {error}")  # nothing is wrong: the result is there to be read
    else:
        display.error(str(error))


def title_bar(title: str) -> Any:
    """Draw the page's title, Undo and Redo. Return the bar, for more buttons."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        st.header(title, anchor=False, width="stretch")
        undo_and_redo()
    show_refusal()
    return bar


def require_dataset(workspace: Workspace) -> None:
    """End the page with the reason, and the way to the Data page, unless something can be learned from the table."""
    if workspace.table.refusal:
        display.error(workspace.table.refusal)
        if st.button("Go to the Data page", icon=":material/table:"):
            st.switch_page("pages/data.py")
        st.stop()
