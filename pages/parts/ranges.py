"""The editor of a search's hyperparameters, ranges and scales."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.learning.hyperparameters import Dimension, Hyperparameter
from core.learning.models import MODELS
from core.search.space import on_scale, parse_values, scales_for, with_end
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.value import Workspace

from ..widgets.inputs import bound
from . import session


def _edit(entry: Hyperparameter, dimension: Dimension, path: tuple[str, ...]) -> None:
    def field(widget: Any, label: str, *args: Any, value: Any, changed: Any) -> None:
        def change(new: Any) -> None:
            with session.refusals():
                session.act(Choose(path, changed(new), f"the range of {entry.label}"))

        bound(widget, label, *args, value=value, change=change, key=".".join([*path, label]))

    about, inputs = st.columns([2, 3], vertical_alignment="center")
    about.markdown(f"**{entry.label}** `{entry.name}`  \n:small[{entry.explanation}]")
    with inputs, st.container(horizontal=True):
        if entry.usual.choices:
            chosen = list(dimension.choices)
            field(
                st.multiselect,
                "Choices",
                entry.usual.choices,
                value=chosen,
                changed=lambda new: replace(dimension, choices=tuple(new)),
            )
            return
        field(
            st.selectbox,
            "Scale",
            scales_for(entry),
            value=dimension.scale,
            changed=lambda scale: on_scale(dimension, entry, scale),
        )
        if dimension.scale == "choice":
            text = ", ".join(map(str, dimension.choices))
            label = "Values, with commas between"
            field(st.text_input, label, value=text, changed=lambda new: replace(dimension, choices=parse_values(new)))
            return
        field(st.text_input, "From", value=f"{dimension.low:.12g}", changed=partial(with_end, dimension, "low"))
        field(st.text_input, "To", value=f"{dimension.high:.12g}", changed=partial(with_end, dimension, "high"))


def edit_ranges(workspace: Workspace) -> None:
    """Of the model that the Search page has chosen."""
    task = questions.task_of(workspace)
    model = workspace.choices.of(task).searched_model
    tunable = MODELS[model].tunable(task)
    space = questions.searched_space(workspace)
    session.choice(
        st.multiselect,
        "Hyperparameters to search",
        {name: entry.label for name, entry in tunable.items()},
        path=(task, "searched", model),
        value=[dimension.name for dimension in space],
    )
    for dimension in space:
        _edit(tunable[dimension.name], dimension, (task, "ranges", model, dimension.name))
