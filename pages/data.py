"""Data: load a table, say what to predict, and see what could make a score lie."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from core.charts.data import target_distribution
from core.data.problem import Problem, default_features
from core.data.profile import describe_columns
from core.data.roles import guess_task
from core.data.samples import SAMPLES
from core.data.spec import ENCODERS, IMPUTERS, SCALERS, TASKS
from core.notices import InputError, Notice, counted, quoted
from pages.shared import display, reading
from pages.shared.data import change_spec, current_problem, current_spec, current_table, data_notices, derived
from pages.shared.state import workspace
from pages.shared.visitor import RULE

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100
LISTED_FEATURES = 500
NO_COLUMN = "(none)"


def spec_widget(
    widget: Callable[..., Any], label: str, field: str, *args: Any, value: Any = None, **options: Any
) -> None:
    shown = getattr(spec, field) if value is None else value
    reading.bound(widget, label, *args, value=shown, change=lambda new: change_spec(**{field: new}), **options)


def role_widget(label: str, field: str, help_text: str) -> None:
    def change(name: str) -> None:
        change_spec(**{field: None if name == NO_COLUMN else name})

    reading.bound(
        st.selectbox,
        label,
        [NO_COLUMN, *others],
        value=getattr(spec, field) or NO_COLUMN,
        change=change,
        help=help_text,
    )


def chosen_features(problem: Problem | None) -> tuple[str, ...]:
    """Also when the other choices make no problem yet."""
    if problem:
        return problem.features
    if spec.features is None:
        return default_features(frame, spec)
    return spec.features


def feature_widgets(features: tuple[str, ...]) -> None:
    """A list of thousands of chosen features takes seconds to draw, so then only changes to it are picked."""
    if len(features) <= LISTED_FEATURES:
        spec_widget(st.multiselect, "Learn from", "features", others, value=list(features))
        return

    def leave_out(names: list[str]) -> None:
        change_spec(features=[name for name in features if name not in names])

    def add(names: list[str]) -> None:
        change_spec(features=[*features, *names])

    used = set(features)
    unused = [name for name in others if name not in used]
    st.caption(f"Learning from {len(features):,} of {len(others):,} columns.")
    reading.bound(st.multiselect, "Leave out", features, value=[], change=leave_out)
    reading.bound(st.multiselect, "Also learn from", unused, value=[], change=add)
    reading.bound(st.multiselect, "Learn only from", others, value=[], change=lambda names: change_spec(features=names))


def settings(problem: Problem | None) -> None:
    spec_widget(st.selectbox, "Target: the column to predict", "target", frame.columns)
    task = spec.task or guess_task(frame[spec.target])
    spec_widget(st.segmented_control, "Task", "task", TASKS, value=task, format_func=str.capitalize, required=True)
    if problem and problem.positive is not None:
        help_text = "The class that precision, recall and F1 are about."
        spec_widget(
            st.selectbox, "Positive class", "positive", problem.classes, value=problem.spec.positive, help=help_text
        )
    with st.expander("Features"):
        feature_widgets(chosen_features(problem))
    with st.expander("Groups and time order"):
        role_widget(
            "Group column",
            "group",
            "Rows that share this value, such as one patient's, stay on one side of every split.",
        )
        if spec.group:
            spec_widget(st.checkbox, "Ignore a closing number, as in S01_3", "group_by_prefix")
        role_widget("Time column", "time", "Training rows then always come before test rows.")
        spec_widget(st.checkbox, "Keep duplicate rows together", "keep_copies_together")
    with st.expander("Preprocessing"):
        st.caption("Learned from each split's training rows alone.")
        spec_widget(st.selectbox, "Missing numbers", "impute", IMPUTERS, format_func=IMPUTERS.get)
        spec_widget(st.selectbox, "Scaling", "scale", SCALERS, format_func=SCALERS.get)
        spec_widget(st.selectbox, "Encoding of labels", "encode", ENCODERS, format_func=ENCODERS.get)


def notice_row(notice: Notice, key: str) -> None:
    message, action = st.columns([3, 1], vertical_alignment="center")
    icon = ":orange[:material/warning:]" if notice.serious else ":gray[:material/info:]"
    message.markdown(f"{icon} {notice.message}")
    if remedy := notice.remedy:
        action.button(remedy.label, key=key, on_click=reading.apply_remedy, args=(remedy,), width="stretch")


def notice_box(notices: list[Notice]) -> None:
    if notices:
        with st.container(border=True, gap="xsmall"):
            for number, notice in enumerate(notices):
                notice_row(notice, f"remedy.{number}.{notice.code}.{notice.column}")


def overview(problem: Problem) -> None:
    what = f"one of {len(problem.classes)} classes" if problem.classes else "an amount"
    groups = "" if problem.groups is None else f" in {counted(problem.unit_count, 'group')}"
    st.markdown(
        f"#### Predicting {quoted(spec.target)}, {what}, from {counted(len(problem.features), 'feature')} "
        f"and {counted(len(problem), 'row')}{groups}"
    )


table, spec = current_table(), current_spec()
frame = table.frame
others = [name for name in frame.columns if name != spec.target]
problem: Problem | None = None
try:
    problem, unusable = current_problem(), ""
except InputError as error:
    unusable = str(error)

with st.sidebar:
    reading.source_widgets()
    settings(problem)
    if workspace().source:
        st.caption(f"{RULE} To keep it, save it on the Report page.")

with st.container(horizontal=True, vertical_alignment="center"):
    st.header("How good is my model, really?", anchor=False, width="stretch")
    if st.button("Compare methods on this data", type="primary", icon=":material/arrow_forward:", disabled=not problem):
        workspace().settings["compare.now"] = True
        st.switch_page("pages/compare.py")
sample = workspace().sample
credit = f" Sample data: {SAMPLES[sample].credit}. Upload your own table in the sidebar." if sample else ""
shape = f"{counted(len(frame), 'row')}, {counted(len(frame.columns), 'column')}"
st.caption(f"{quoted(table.name)}: {shape}. {table.reading.summary()}{credit}")
if refusal := st.session_state.pop("refusal", None):
    st.error(f"{refusal} The data already loaded stays as it was.", icon=":material/error:")
if unread := "unread" in st.session_state:
    reading.override_widgets()
if unusable:
    st.error(unusable, icon=":material/error:")

notices = data_notices() if problem else table.notices
if problem:
    overview(problem)
notice_box([notice for notice in notices if notice.serious])
left, right = st.columns(2)
with left:
    if problem:
        display.chart(target_distribution(problem), "target")
with right:
    columns = derived("columns", (table, problem), lambda: pd.DataFrame(describe_columns(frame, problem, table.kinds)))
    display.table(
        columns.rename(columns={"name": "Column", "kind": "Type", "missing": "Missing", "role": "Role"}),
        height=260,
        row_height=28,
    )
notice_box([notice for notice in notices if not notice.serious])
if not unread:
    reading.override_widgets()
st.markdown("**Preview**")
display.table(frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS])
