"""Predictions: judge labels, probabilities, scores or amounts that were made elsewhere."""

from functools import partial
from typing import Any

import streamlit as st

from core.charts import models as charts
from core.data.samples import example_predictions
from core.data.spec import TASKS
from core.experiments.scoring import Scoring
from core.notices import InputError
from core.predictions.columns import USUAL_THRESHOLD
from core.predictions.metrics import LABELS, METRICS, metrics_for
from core.workspace import questions
from core.workspace.table_actions import ChooseScored, UploadPredictions
from core.workspace.value import Workspace
from pages.parts import choosing, reading, scorecard_tabs, session
from pages.parts.predictions import scoring_of
from pages.parts.roles import NO_COLUMN, positive_widget, role_widget
from pages.server.uploads import uploader
from pages.widgets import display
from pages.widgets.inputs import bound, look_at

COLUMN = "predictions.column"


def upload(name: str, data: bytes) -> None:
    """It becomes the table in use."""
    session.act(UploadPredictions(name, data))


def sidebar(workspace: Workspace, scoring: Scoring | None) -> None:
    """It works also while nothing can be scored, since it is the way out of that."""
    table = workspace.table
    key = table.key
    spec = table.spec
    columns = table.source.table.frame.columns
    others = [name for name in columns if name != spec.target]
    task = questions.scored_task(workspace)
    role = partial(role_widget, key)

    def scored(widget: Any, label: str, field: str, *args: Any, **options: Any) -> None:
        def change(new: Any) -> None:
            session.act(ChooseScored(key, {field: tuple(new) if isinstance(new, list) else new}, label))

        bound(widget, label, *args, change=change, **options)

    uploader("Upload predictions", upload, "A table with the truth in one column, and predictions in others.")
    role(st.selectbox, "Truth: what really happened", "target", columns, value=spec.target)
    scored(st.multiselect, "Predictions", "predictions", others, value=list(table.predictions))
    metrics = {name: METRICS[name].label for name in metrics_for(task)}
    metric = scoring.scorer.metric.name if scoring else table.scored.metric
    scored(st.selectbox, "Metric", "metric", metrics, value=metric if metric in metrics else None)
    with st.container():
        problem = workspace.dataset.problem if workspace.dataset else None
        if problem and problem.classes:
            positive_widget(table.key, problem, "The class that probabilities and scores speak for.")
        has_positive = problem is not None and problem.positive is not None
        if has_positive and (scoring is None or scoring.scorer.metric.needs == LABELS):
            scored(
                st.number_input,
                "Threshold",
                "threshold",
                value=table.scored.threshold,
                format="%g",
                step=0.05,
                placeholder=f"{USUAL_THRESHOLD} for probabilities",
                help="A row is called positive from this value on. "
                "This is for a threshold that was fixed beforehand; "
                "to choose one on these rows, use the Threshold tab.",
            )
    with st.expander("Groups, task and confidence"):
        help_text = "Rows that share this value, such as one patient's, count as one in the intervals."
        role(st.selectbox, "Group column", "group", [NO_COLUMN, *others], value=spec.group or NO_COLUMN, help=help_text)
        role(
            st.segmented_control, "Task", "task", {each: each.capitalize() for each in TASKS}, value=task, required=True
        )
        choosing.level(workspace.choices)


def errors_tab(scoring: Scoring) -> None:
    """Where one column is right and wrong."""
    columns = {column.name: column for column, _ in scoring.ranked if column.has_decisions}
    if not columns:
        st.markdown("Ranking scores call no row right or wrong until they have a threshold.")
        return
    column = columns[look_at("Look at", {name: name for name in columns}, COLUMN, width=260)]
    with st.container(width=420 + 30 * len(scoring.scorer.problem.classes)):
        display.chart(charts.confusion_matrix(scoring.scorer.problem, column.run), "confusion-matrix")


def numbers_tab(scoring: Scoring) -> None:
    """Each column, and each pair."""
    display.small_table(scoring.table())
    if scoring.pairs:
        display.small_table(scoring.pair_table())
        st.caption("Each difference is measured on the same rows. Holm's p allows for testing every pair.")


def tabs(workspace: Workspace, scoring: Scoring) -> None:
    """Only two classes have a threshold, and only classes a confusion matrix."""
    cards = scoring.ranked_scorecards
    classes = scoring.scorer.problem.classes
    travels = "It goes into the model card and the script, on the Report page."
    found = {
        "Scorecard": partial(scorecard_tabs.scorecard, cards, COLUMN),
        "Numbers": partial(numbers_tab, scoring),
        "Curves": partial(scorecard_tabs.curves, cards, COLUMN),
    }
    if len(classes) == 2:
        found["Threshold"] = partial(scorecard_tabs.threshold, workspace.table, scoring.by_rule, COLUMN, travels)
    if classes:
        found["Errors"] = partial(errors_tab, scoring)
    display.open_tab(found, "predictions.tab")


def show(scoring: Scoring) -> None:
    """The verdict first."""
    st.caption(scoring.dataset.describe())
    with st.spinner("Scoring"):
        verdict = scoring.verdict()
    st.container(border=True, key="verdict").markdown(verdict)
    display.chart(charts.prediction_bars(scoring), "predictions")
    display.show_notices(scoring.notices)
    st.caption(scoring.method_note())


def introduction() -> None:
    """What the page is for, and the quickest way to see it."""
    st.markdown(
        "Judge a model that Foldwise did not fit: a published risk score, a colleague's network, last year's forecast."
        "\n\n1. **Upload** a table in the sidebar, with the truth in one column and predictions in others."
        "\n2. **Pick** those columns: labels, probabilities, ranking scores or amounts."
        "\n3. **Read** each one's score with its interval, and whether any lead is more than chance."
    )
    st.button(
        "Try it on simulated patients",
        type="primary",
        icon=":material/play_arrow:",
        on_click=lambda: upload("simulated-patients.csv", example_predictions()),
    )


def page() -> None:
    """From top to bottom."""
    workspace = session.draw()
    session.title_bar("Judge predictions")
    reading.unread_widgets()
    scoring = None
    try:
        scoring = scoring_of(workspace)
    except InputError as error:
        display.error(str(error))
    with st.sidebar:
        sidebar(workspace, scoring)
    if scoring:
        show(scoring)
        tabs(workspace, scoring)
    elif not workspace.table.predictions:
        introduction()


page()
