"""On the Data page a visitor loads a table, says what to predict, and sees what could make a score lie."""

import pandas as pd
import streamlit as st

from core.charts.data import target_distribution
from core.data.problem import Problem
from core.data.profile import describe_columns
from core.data.samples import SAMPLES
from core.notices import Notice, counted, quoted
from core.workspace import questions
from core.workspace.open_table import OpenTable
from core.workspace.table_actions import apply_remedy
from pages.parts import doubts, reading, roles, saving, session, table_one
from pages.widgets import display

PREVIEW_ROWS = 200
PREVIEW_COLUMNS = 100


def file_line(table: OpenTable) -> None:
    """Show the file's name and shape, and how it was read."""
    read = table.source.table
    line = f"{quoted(read.name)}: {counted(len(read.frame), 'row')}, {counted(read.frame.shape[1], 'column')}."
    line += f" {read.reading.summary()}"
    if sample := table.source.sample:
        line += f" Sample data: {SAMPLES[sample].credit}. Upload your own table in the sidebar."
    st.caption(line)


def overview(problem: Problem) -> None:
    """Say in one sentence what is to be learned."""
    what = f"one of {len(problem.classes)} classes" if problem.classes else "an amount"
    groups = "" if problem.groups is None else f" in {counted(problem.unit_count, 'group')}"
    st.markdown(
        f"#### Predicting {quoted(problem.spec.target)}, {what}, from {counted(len(problem.features), 'feature')} "
        f"and {counted(len(problem), 'row')}{groups}"
    )


def notice_box(table: OpenTable, notices: list[Notice]) -> None:
    """Draw each notice with the button that settles it, if it has one."""
    with st.empty():
        box = st.container(border=True, gap="xsmall") if notices else st
    for number, notice in enumerate(notices):
        message, action = box.columns([3, 1], vertical_alignment="center")
        icon = ":orange[:material/warning:]" if notice.serious else ":gray[:material/info:]"
        message.markdown(f"{icon} {notice.message}")
        if remedy := notice.remedy:
            key = f"remedy.{number}.{notice.code}.{notice.column}"
            action.button(
                remedy.label, key=key, on_click=session.act, args=(apply_remedy(table, remedy),), width="stretch"
            )


def column_table(table: OpenTable, problem: Problem | None) -> None:
    """Draw a table of each column's type, missing values and role."""
    read = table.source.table
    columns = session.desk().derived(
        "columns", table, lambda: pd.DataFrame(describe_columns(read.frame, problem, read.kinds))
    )
    headings = {"name": "Column", "kind": "Type", "missing": "Missing", "role": "Role"}
    display.table(columns.rename(columns=headings), height=260, row_height=28)


def page() -> None:
    """Draw the Data page from top to bottom."""
    workspace = session.draw()
    table = workspace.table
    dataset = workspace.dataset
    question = table.question
    with st.sidebar:
        reading.source_widgets(workspace)
        roles.role_widgets(table)
        if session.desk().holds_work:
            saving.where_it_is_kept()

    session.title_bar("How good is my model, really?").button(
        "Compare methods on this data",
        type="primary",
        icon=":material/arrow_forward:",
        disabled=dataset is None,
        on_click=session.run,
        args=(questions.evaluation, "compare"),
    )
    reading.unread_widgets()
    file_line(table)
    if dataset:
        overview(dataset.problem)
    elif question:
        reading.question_box(table, question)
    else:
        display.error(table.refusal)
    notices = [*table.waiting_choices, *(dataset.plain_notices if dataset else table.source.table.notices)]
    notices = [notice for notice in notices if not question or notice.column != question.column]
    notice_box(table, [notice for notice in notices if notice.serious])
    doubts.before_a_run(table)
    left, right = st.columns(2)
    with left:
        if dataset:
            display.chart(target_distribution(dataset.problem), "target", dataset)
    with right:
        column_table(table, dataset.problem if dataset else None)
    notice_box(table, [notice for notice in notices if not notice.serious])
    if dataset:
        table_one.section(workspace, dataset)
    reading.override_widgets(table)
    st.markdown("**Preview**")
    display.table(table.source.table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS])


page()
