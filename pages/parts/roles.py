"""Draw the Data page's sidebar: what to predict, from which columns, and which rows belong together."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.data.columns.roles import guess_task
from core.data.problem import Problem
from core.data.spec import ENCODERS, IMPUTERS, SCALERS, TASKS
from core.workspace.open_table import OpenTable
from core.workspace.table_actions import ChangeRoles, change_features

from ..widgets.inputs import bound
from . import session

LISTED_FEATURES = 500
NO_COLUMN = "(none)"
NO_CLASS = "(mean of all classes)"


def role_widget(
    key: str, widget: Callable[..., Any], label: str, field: str, *args: Any, value: Any, **options: Any
) -> None:
    """Draw a widget for one field of the spec of the table that `key` names."""

    def change(new: Any) -> None:
        is_none = new == NO_COLUMN if field in ("group", "time", "weight") else (field, new) == ("positive", NO_CLASS)
        session.act(ChangeRoles(key, {field: None if is_none else new}, control=label.partition(":")[0]))

    bound(widget, label, *args, value=value, change=change, **options)


def positive_widget(key: str, problem: Problem, help_text: str) -> None:
    """Draw the choice of the positive class.

    Of three classes or more, one may be judged against the rest, and none need be.
    """
    has_rest = len(problem.classes) > 2
    role_widget(
        key,
        st.selectbox,
        "Positive class",
        "positive",
        [NO_CLASS, *problem.classes] if has_rest else problem.classes,
        value=problem.spec.positive or NO_CLASS,
        help=f"{help_text} It is judged against all the others." if has_rest else help_text,
    )


def _features(table: OpenTable, others: list[str]) -> None:
    """Draw the choice of features.

    A list of thousands of chosen features takes seconds to draw, so then only changes to it are picked.
    """
    key = table.key
    features = table.spec.features or ()

    def only(names: list[str]) -> None:
        session.act(change_features(key, features, names))

    if len(features) <= LISTED_FEATURES:
        bound(st.multiselect, "Learn from", others, value=list(features), change=only)
        return
    used = set(features)
    unused = [name for name in others if name not in used]
    st.caption(f"Learning from {len(features):,} of {len(others):,} columns.")
    bound(
        st.multiselect,
        "Leave out",
        features,
        value=[],
        change=lambda names: only([each for each in features if each not in names]),
    )
    bound(st.multiselect, "Also learn from", unused, value=[], change=lambda names: only([*features, *names]))
    bound(st.multiselect, "Learn only from", others, value=[], change=only)


def role_widgets(table: OpenTable) -> None:
    """Draw the controls for the columns' roles and the preprocessing.

    They work also while the roles make no usable problem, since they are the way out of it.
    """
    frame = table.source.table.frame
    spec = table.spec
    problem = None if table.refusal else table.dataset.problem
    others = [name for name in frame.columns if name != spec.target]
    role = partial(role_widget, table.key)

    role(st.selectbox, "Target: the column to predict", "target", frame.columns, value=spec.target)
    tasks = {task: task.capitalize() for task in TASKS}
    role(st.segmented_control, "Task", "task", tasks, value=spec.task or guess_task(frame[spec.target]), required=True)
    with st.empty():  # a place of its own, or the expanders below would close as it comes and goes
        if problem and problem.classes:
            positive_widget(table.key, problem, "The class that precision, recall and F1 are about.")
    with st.expander("Features"):
        _features(table, others)
    with st.expander("Groups, time order and weights"):
        columns = [NO_COLUMN, *others]
        help_text = "Rows that share this value, such as one patient's, stay on one side of every split."
        role(st.selectbox, "Group column", "group", columns, value=spec.group or NO_COLUMN, help=help_text)
        if spec.group:
            role(st.checkbox, "Ignore a closing number, as in S01_3", "group_by_prefix", value=spec.group_by_prefix)
        help_text = "Training rows then always come before test rows."
        role(st.selectbox, "Time column", "time", columns, value=spec.time or NO_COLUMN, help=help_text)
        if spec.time:
            help_text = "This many distinct times are left out before the test rows. With daily rows, 7 is a week."
            role(st.number_input, "Gap in time", "gap", 0, value=spec.gap, help=help_text)
        help_text = "Each row then counts by this number, in every fit and every score, as in a survey."
        role(st.selectbox, "Weight column", "weight", columns, value=spec.weight or NO_COLUMN, help=help_text)
        role(st.checkbox, "Keep duplicate rows together", "keep_copies_together", value=spec.keep_copies_together)
    with st.expander("Preprocessing"):
        st.caption("Learned from each split's training rows alone.")
        role(st.selectbox, "Missing numbers", "impute", IMPUTERS, value=spec.impute)
        role(st.selectbox, "Scaling", "scale", SCALERS, value=spec.scale)
        role(st.selectbox, "Encoding of labels", "encode", ENCODERS, value=spec.encode)
