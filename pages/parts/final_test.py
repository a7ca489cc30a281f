"""Draw the button that opens the sealed test set, and what a look at it found."""

from collections.abc import Callable

import streamlit as st

from core.charts.models import final_test_bars
from core.data.dataset import Dataset
from core.experiments.compare.leaderboard import Leaderboard
from core.experiments.follow_ups.final_test import FinalTest, repeated_looks_warning
from core.notices import counted
from core.workspace.history import is_about
from core.workspace.value import Workspace

from ..widgets import display
from . import running, session


def open_button(workspace: Workspace, ask: Callable[[Workspace], FinalTest]) -> None:
    """Draw the button that opens the test set, unless a look has already scored these models.

    Any metric can be read from that earlier look.
    """
    asked = ask(workspace)
    if asked.experiment.sealed is None or workspace.history.look_covering(asked):
        return
    label = "Open the test set"
    help_text = "Refits on all the other rows and scores on the test set. Do it once, when every choice is made."
    if looks := len(workspace.history.looks_at(asked.experiment.dataset)):
        label += " again"
        help_text = (
            f"It has been opened {counted(looks, 'time')}. Every further look is counted and goes into the report."
        )
    is_running = FinalTest.kind in session.desk().jobs
    st.button(
        label, icon=":material/lock_open:", help=help_text, disabled=is_running, on_click=session.run, args=(ask,)
    )


def look(workspace: Workspace, asked: FinalTest) -> FinalTest | None:
    """Return the test set's look at these models, if there was one. Show a look that is under way."""
    found = workspace.history.look_covering(asked)
    if not running.follow(workspace, FinalTest) and not found:
        running.show_ending(workspace.history.answering(asked), None)
    return found


def warn_of_looks(workspace: Workspace, dataset: Dataset) -> None:
    """Warn if this dataset's test set has been opened more than once."""
    if warning := repeated_looks_warning(len(workspace.history.looks_at(dataset))):
        st.warning(warning, icon=":material/visibility:")


def show_scores(workspace: Workspace, board: Leaderboard, found: FinalTest) -> None:
    """Draw each model's score at its chosen threshold, and the paired tests on the same metric."""
    if is_about(board.comparison, workspace.dataset):
        found = found.at_thresholds(board, workspace.table.rules)
    st.markdown(found.summary(board.view))  # where the button stood, so that it needs no scrolling
    warn_of_looks(workspace, found.experiment.dataset)
    display.chart(final_test_bars(found, board.view), "test-set")
    display.notes(found.notes(board.view))
    st.markdown(f"**Differences in {found.scorer(board.view).title}**")
    display.small_table(found.pair_table(board.view))
