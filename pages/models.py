"""The Models page compares several models on identical splits, and takes a closer look at one."""

import streamlit as st

from core.charts import models as charts
from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import Leaderboard
from core.experiments.follow_ups.final_test import rows_note
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.value import Workspace
from pages.parts import choosing, doubts, model_tabs, running, session
from pages.widgets import display
from pages.widgets.inputs import bound


def sidebar(workspace: Workspace) -> None:
    """Draw the controls that choose the models, and how their scores are read."""
    choices = workspace.choices
    task = questions.task_of(workspace)
    labels, picks = choosing.model_options(questions.offered_rivals(workspace))
    bound(
        st.multiselect,
        "Models",
        labels,
        value=[choosing.option_of(pick) for pick in questions.rival_picks(workspace)],
        change=lambda options: session.act(Choose((task, "rivals"), tuple(picks[each] for each in options), "Models")),
    )
    with st.container():
        st.caption("The baseline always takes part. Models tuned on this data are listed too.")
        display.show_notices(questions.waiting_picks(workspace, choices.of(task).rivals))
        rivals = questions.offered_rivals(workspace)
        untuned = [rivals[pick].recipe for pick in questions.rival_picks(workspace) if not pick.search]
        choosing.preprocessing_switches(untuned, choices)
    choosing.metric(choices, task)
    choosing.class_weights(choices, task)
    choosing.level(choices)
    choosing.seed(choices)
    running.history_picker(workspace, workspace.shown(Comparison))


def show(workspace: Workspace, board: Leaderboard) -> None:
    """Draw the leaderboard's verdict, and the chart behind it."""
    with st.container(border=True, gap="xxsmall"):
        st.markdown(board.verdict())
        for remark in board.tuning_remarks():
            st.caption(remark)
    doubts.beside(workspace, board.comparison, board.scorer.metric, questions.comparison)
    display.chart(charts.leaderboard(board), "leaderboard")
    st.caption(f"{board.view.level:.0%} intervals. {rows_note(board.comparison.experiment)}", help=board.method_note())
    display.show_notices([*board.notices, *board.comparison.experiment.dataset.quiet_doubts])


def page() -> None:
    """Draw the Models page from top to bottom."""
    workspace = session.draw()
    bar = session.title_bar("Choose a model")
    session.require_dataset(workspace)
    with st.container():
        asked = running.run_button(bar, "Compare models", workspace, questions.comparison)
    with st.sidebar:
        sidebar(workspace)
    if shown := running.result_frame(workspace, Comparison, asked):
        leaderboard = questions.leaderboard(workspace, shown)
        show(workspace, leaderboard)
        display.open_tab(model_tabs.tabs_for(leaderboard), "models.tab", workspace, leaderboard)
    elif asked and Comparison.kind not in session.desk().jobs:
        st.markdown(
            "**Compare models** scores these on identical splits, and says whether any lead is more than chance."
        )
        display.bullets(
            [
                f"**{each.in_markdown(each.name)}.** {asked.explanation_of(each.recipe)}"
                for each in asked.experiment.candidates
            ]
        )


page()
