"""The Predictions page judges labels, probabilities, scores or amounts that were made elsewhere."""

from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from core.charts import models as charts
from core.data.samples import example_predictions
from core.data.spec import TASKS
from core.experiments import outlooks
from core.experiments.score.notices import notices_of
from core.experiments.score.prediction_table import PredictionTable
from core.experiments.score.scoring import Scoring
from core.notices import InputError, quoted
from core.predictions.columns import USUAL_THRESHOLD, with_strays
from core.predictions.direction import UnknownDirection
from core.predictions.forms import SCORES
from core.predictions.metrics import METRICS, metrics_for
from core.workspace import questions
from core.workspace.open_table import OpenTable
from core.workspace.prediction_actions import (
    ChooseClassColumns,
    ChoosePercent,
    ChooseScored,
    ChooseTruth,
    FixThreshold,
    UploadPredictions,
)
from core.workspace.value import Workspace
from pages.parts import choosing, doubts, reading, rows_needed, scorecard_tabs, session
from pages.parts.predictions import readable_predictions, scoring_of
from pages.parts.roles import NO_COLUMN, positive_widget, role_widget
from pages.server.uploads import uploader
from pages.widgets import display
from pages.widgets.inputs import bound, look_at

COLUMN = "predictions.column"


def upload(name: str, data: bytes) -> None:
    """Make an uploaded file of predictions the table in use."""
    session.act(UploadPredictions(name, data))


def column_widgets(table: OpenTable, predictions: PredictionTable, name: str) -> None:
    """Draw what can be said of one column of probabilities or scores. A threshold that is in force is always shown."""
    form = predictions.forms[name]
    if predictions.could_be_percent(name):
        bound(
            st.checkbox,
            f"{quoted(name)} is in percent",
            value=form.in_percent,
            change=lambda new: session.act(ChoosePercent(table.key, name, new)),
            help="Then 20 is a probability of 0.2, and calibration is judged too. Otherwise it only ranks the rows.",
        )
    usual, step = ("None", 1.0)
    if form.kind != SCORES:
        usual, step = (f"{USUAL_THRESHOLD}", 0.05)
    if form.in_percent and not predictions.has_percent_sign(name):
        usual, step = (f"{USUAL_THRESHOLD:.0%}", 5.0)
    bound(
        st.number_input,
        f"Threshold for {quoted(name)}",
        value=table.scored.fixed_thresholds.get(name),
        change=lambda new: session.act(FixThreshold(table.key, name, new)),
        format="%g",
        step=step,
        placeholder=usual,
        help="A row is called positive from this value on, for accuracy, recall and their like. This is for a "
        "threshold that was fixed beforehand; to choose one on these rows, use the Threshold tab.",
    )


def class_widgets(workspace: Workspace, scoring: Scoring | None, asks_direction: bool) -> None:
    """Draw the positive class, and the controls of each column that speaks for it."""
    predictions = scoring.predictions if scoring else readable_predictions(workspace)
    if predictions is None or not predictions.problem.classes:
        return
    problem = scoring.dataset.problem if scoring else predictions.problem
    if asks_direction and problem.assumes_positive:  # show no class, so that either can be picked
        problem = replace(problem, spec=replace(problem.spec, positive=None))
    positive_widget(workspace.table.key, problem, "The class that probabilities and scores speak for.")
    for name in predictions.cuttable:
        column_widgets(workspace.table, predictions, name)


def class_column_widgets(table: OpenTable) -> None:
    """Draw the columns of each model that has one for each class, and an empty field for one more such model."""
    models = table.scored.class_columns
    another = next(name for number in count(1) if (name := f"Model {number}") not in models)
    st.caption(
        "Pick one model's probabilities. Unless their names tell the classes, pick them in the classes' sorted order."
    )

    def choose(model: str, names: list[str]) -> None:
        session.act(ChooseClassColumns(table.key, model, tuple(names)))

    for model in [*models, another]:
        bound(
            st.multiselect,
            f"Columns of {quoted(model)}",
            table.predictions,
            value=[name for name in models.get(model, ()) if name in table.predictions],
            change=partial(choose, model),
        )


def sidebar(workspace: Workspace, scoring: Scoring | None, asks_direction: bool) -> None:
    """Draw the controls that choose the file, its truth and its predictions.

    They work also while nothing can be scored, since they are the way out of that.
    """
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
    bound(
        st.selectbox,
        "Truth: what really happened",
        columns,
        value=None if table.scored.awaits_truth else spec.target,
        change=lambda name: session.act(ChooseTruth(key, name)) if name else None,
    )
    scored(st.multiselect, "Predictions", "predictions", others, value=list(table.predictions))
    metrics = {name: METRICS[name].label for name in metrics_for(task)}
    metric = scoring.scorer.metric.name if scoring else table.scored.metric
    scored(st.selectbox, "Metric", "metric", metrics, value=metric if metric in metrics else None)
    with st.container():
        class_widgets(workspace, scoring, asks_direction)
    if len(table.predictions) > 1:
        with st.expander("A column for each class"):
            class_column_widgets(table)
    with st.expander("Groups, weights and more"):
        help_text = "Rows that share this value, such as one patient's, count as one in the intervals."
        role(st.selectbox, "Group column", "group", [NO_COLUMN, *others], value=spec.group or NO_COLUMN, help=help_text)
        help_text = "Each row then counts by this number in every score, as in a survey."
        weight = spec.weight or NO_COLUMN
        role(st.selectbox, "Weight column", "weight", [NO_COLUMN, *others], value=weight, help=help_text)
        role(
            st.segmented_control, "Task", "task", {each: each.capitalize() for each in TASKS}, value=task, required=True
        )
        choosing.level(workspace.choices)


def errors_tab(scoring: Scoring) -> None:
    """Draw the confusion matrix that shows where one column is right and wrong."""
    columns = {column.name: column for column, _ in scoring.ranked if column.has_decisions}
    if not columns:
        st.markdown("Ranking scores call no row right or wrong until they have a threshold.")
        return
    column = columns[look_at("Look at", {name: name for name in columns}, COLUMN, width=260)]
    problem = with_strays(scoring.scorer.problem, column)
    with st.container(width=420 + 30 * len(problem.classes)):
        display.chart(charts.confusion_matrix(problem, column.run), "confusion-matrix", scoring.dataset, column.name)


def numbers_tab(scoring: Scoring) -> None:
    """Draw the table of each column's score, and that of each pair's difference."""
    display.small_table(scoring.table())
    if scoring.pairs:
        display.small_table(scoring.pair_table())
        st.caption("Each difference is measured on the rows that both predict. Holm's p allows for testing every pair.")
    rows_needed.section(partial(outlooks.of_scoring, scoring), "predictions.rows")


def tabs(workspace: Workspace, scoring: Scoring) -> None:
    """Draw the tabs under the verdict. Only two classes have a threshold, and only classes a confusion matrix."""
    cards = scoring.ranked_scorecards
    classes = scoring.scorer.problem.classes
    travels = "It goes into the model card and the script, on the Report page."
    found = {
        "Scorecard": partial(scorecard_tabs.scorecard, cards, COLUMN),
        "Numbers": partial(numbers_tab, scoring),
        "Curves": partial(scorecard_tabs.curves, scoring.dataset, cards, COLUMN),
    }
    if len(classes) == 2:
        found["Threshold"] = partial(
            scorecard_tabs.threshold, workspace.table, scoring.dataset, scoring.by_rule, COLUMN, travels
        )
    if classes:
        found["Errors"] = partial(errors_tab, scoring)
    display.open_tab(found, "predictions.tab")


def show(table: OpenTable, scoring: Scoring) -> None:
    """Draw a scoring's verdict first, and then its doubts, chart and notices."""
    st.caption(scoring.dataset.describe())
    with st.spinner("Scoring"):
        verdict = scoring.verdict()
    st.container(border=True, key="verdict").markdown(verdict)
    doubts.questions(table, scoring.scorer.problem.doubts, scoring.scorer.metric)
    display.chart(charts.prediction_bars(scoring), "predictions")
    display.show_notices(session.desk().derived("scoring notices", scoring, partial(notices_of, scoring)))
    st.caption(scoring.method_note())


def introduction() -> None:
    """Say what the page is for, and offer the quickest way to see it."""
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


def ask(question: str) -> None:
    """Put a question that only the user can answer, in place of a score."""
    st.info(question, icon=":material/help:")


def page() -> None:
    """Draw the Predictions page from top to bottom."""
    workspace = session.draw()
    session.title_bar("Judge predictions")
    reading.unread_widgets()
    table = workspace.table
    scoring = None
    asks_direction = False
    try:
        scoring = scoring_of(workspace)
    except UnknownDirection as question:
        asks_direction = True
        ask(str(question))
    except InputError as error:
        display.error(str(error))
    with st.sidebar:
        sidebar(workspace, scoring, asks_direction)
    if scoring:
        show(table, scoring)
        tabs(workspace, scoring)
    elif table.scored.awaits_truth:
        ask(
            f"Which column of {quoted(table.source.name)} says what really happened? Pick the **Truth** in the sidebar."
        )
    elif not table.predictions:
        if table.source.upload:
            ask(f"Which columns predict {quoted(table.spec.target)}? Pick the **Predictions** in the sidebar.")
        introduction()


page()
